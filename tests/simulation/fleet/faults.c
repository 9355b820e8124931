/* Injects faults into servers, Redis and the clients' links. */
#include "tests/simulation/fleet/fleet.h"

/* When a fault ends: often after a lease of 5 s has expired, and sometimes after a seat's reservation of 30 s. */
static int64_t some_time_us(void) {
    return plaza_network_now_us() + 1000 * (int64_t)below(below(2) ? 3000 : below(6) ? 12000 : 40000);
}

static bool is_over(int64_t until_us) {
    return fleet.is_calm || plaza_network_now_us() >= until_us;
}

static void tell_fault(const char *victim, const char *fault, int64_t until_us) {
    fleet.outcome.faults++;
    tell("FAULT: %s %s, until %.3f s", victim, fault, (double)until_us * 1e-6);
}

static const char *trouble_server(fleet_server *self) {
    switch (below(11)) {
    case 0:
    case 1:
        fleet.outcome.crashes++;
        server_crash(self);
        return "crashes";
    case 2:
    case 3:
        if (self->hosted.core.fleet.is_stopping) return "goes on draining";
        fleet.outcome.drains++;
        server_drain(self);
        self->troubled_until_us = plaza_network_now_us(); /* A drain is brief, so allow the next fault at once. */
        return "drains";
    case 4: self->paused = true; return "is paused";
    case 5: self->path.fault = REDIS_LOSES_COMMANDS; return "is cut off from Redis";
    case 6: self->path.fault = REDIS_LOSES_REPLIES; return "loses Redis's replies";
    case 7: self->path.fault = REDIS_REFUSES; return "is refused by Redis";
    case 8:
    case 9: self->path.fault = REDIS_FLAKY; return "has a flaky path to Redis";
    default: self->path.latency_us = below(150000); return "is far from Redis";
    }
}

static void step_server_faults(fleet_server *self) {
    if (!is_over(self->troubled_until_us)) return;
    self->paused = false;
    self->path = (redis_path){.latency_us = fleet.redis_latency_us};
    if (!self->running) {
        server_start(self);
    } else if (!fleet.is_calm && every(self->hosted.core.fleet.is_stopping ? 1 : fleet.interval_s.server_fault)) {
        self->troubled_until_us = some_time_us();
        const char *fault = trouble_server(self);
        tell_fault(self->address, fault, self->troubled_until_us);
    }
}

static void step_redis_faults(void) {
    if (!is_over(fleet.redis_troubled_until_us)) return;
    if (fleet.redis_is_down) freeReplyObject(virtual_redis_ask("SCRIPT FLUSH")); /* As a restart of Redis would. */
    fleet.redis_is_down = fleet.redis_is_stalled = false;
    if (fleet.is_calm || !every(fleet.interval_s.redis_fault)) return;
    fleet.redis_troubled_until_us = some_time_us();
    *(below(2) ? &fleet.redis_is_down : &fleet.redis_is_stalled) = true;
    tell_fault("Redis", fleet.redis_is_down ? "is down" : "stalls", fleet.redis_troubled_until_us);
}

static const char *trouble_device(device *self) {
    plaza_link *link = &self->link;
    switch (below(8)) {
    case 0: link->cut[PLAZA_UP] = true; return "cannot send";
    case 1: link->cut[PLAZA_DOWN] = true; return "cannot receive";
    case 2: link->cut[PLAZA_UP] = link->cut[PLAZA_DOWN] = true; return "is cut off";
    case 3:
        link->stalled_until_us = self->troubled_until_us = plaza_network_now_us() + below(3 * SECOND_US);
        return "has a stalled link";
    case 4: self->suspended = true; return "is suspended";
    case 5: link->address = 1 + below(6); return "has another address";
    default:
        link->loss = below(3) ? below(25) / 100.0 : 0;
        link->duplication = below(2) ? below(30) / 100.0 : 0;
        link->latency_us = 5000 + below(150000);
        link->jitter_us = below((uint32_t)link->latency_us / 2);
        return "has another link";
    }
}

static void step_device_faults(device *self) {
    if (!is_over(self->troubled_until_us)) return;
    self->link.cut[PLAZA_UP] = self->link.cut[PLAZA_DOWN] = self->suspended = false;
    self->link.stalled_until_us = 0;
    if (fleet.is_calm) self->link.loss = 0;
    if (fleet.is_calm || !every(fleet.interval_s.link_fault)) return;
    self->troubled_until_us = some_time_us();
    const char *fault = trouble_device(self);
    tell_fault(self->owner->name, fault, self->troubled_until_us);
}

void faults_step(void) {
    step_redis_faults();
    for (fleet_server *server = fleet.servers; server < fleet.servers + SERVERS; server++) step_server_faults(server);
    for (person *at = fleet.people; at < fleet.people + fleet.person_count; at++) step_device_faults(at->devices);
}
