#include "tests/support/stage.h"

#include <plaza/enet.h>

enum { STEP_US = 1000, FRAME_US = 16667 };

static stage current;

plaza_room_config stage_config(void) {
    plaza_room_config config = PLAZA_ROOM_DEFAULTS;
    config.max_clients = STAGE_MAX_ACTORS;
    config.snapshot_hz = 2;
    return config;
}

stage *stage_open(plaza_park *park, plaza_room_config config) {
    current = (stage){.park = park};
    assert_ok(plaza_network_start(true, &(plaza_link){.latency_us = 20000}, 1, NULL));
    assert_ok(plaza_virtual_server_start(&current.server, &config, park, NULL));
    current.server.logger.level = PLAZA_LOG_ERROR;
    return &current;
}

int stage_close(void **state) {
    (void)state;
    if (!current.park) return 0;
    for (size_t i = 0; i < current.actor_count; i++) {
        plaza_client_destroy(current.actors[i]->client);
        free(current.actors[i]);
    }
    plaza_virtual_server_stop(&current.server);
    plaza_network_stop();
    plaza_park_destroy(current.park);
    current = (stage){0};
    return 0;
}

static int64_t clock_origin(const actor *self) {
    size_t index = 0;
    while (current.actors[index] != self) index++;
    return (int64_t)index * 987654321012 - 1000000000 + self->clock_shift_us;
}

static int64_t local_us(const actor *self, int64_t network_us) {
    return clock_origin(self) + (int64_t)((double)network_us * self->clock_rate);
}

void actor_reconnect(actor *self) {
    plaza_transport transport;
    assert_ok(plaza_enet_open(PLAZA_VIRTUAL_ADDRESS, &transport, sizeof transport, NULL));
    self->link = plaza_network_newest_link();
    assert_ok(plaza_client_connect(self->client, &transport, NULL));
}

actor *stage_connect(const char *name) {
    actor *self = calloc(1, sizeof *self);
    REQUIRE(self && current.actor_count < STAGE_MAX_ACTORS);
    current.actors[current.actor_count++] = self;
    self->clock_rate = 1;
    self->frame_us = FRAME_US;
    self->next_frame_us = plaza_network_now_us() + (int64_t)current.actor_count * 7001 % FRAME_US;
    char own[64];
    snprintf(own, sizeof own, "badges/%s", name);
    assert_ok(plaza_client_create(NULL, NULL, &self->client, NULL));
    assert_ok(plaza_client_set_profile(self->client, name, (const char *[]){"hats/straw", "", own}, 3, NULL));
    actor_reconnect(self);
    return self;
}

static plaza_client_info info_of(const actor *self) {
    plaza_client_info info;
    plaza_client_get_info(self->client, &info, sizeof info);
    return info;
}

void actor_enter(actor *self, const plaza_vec3 *position) {
    while (info_of(self).state == PLAZA_CLIENT_CONNECTING) stage_frame(self);
    assert_ok(plaza_client_enter(self->client, position ? &(plaza_pose){.position = *position} : NULL, NULL));
    stage_frame(self);
    self->id = info_of(self).avatar;
    self->home = actor_position(self);
}

actor *stage_join(const char *name, plaza_vec3 position) {
    actor *self = stage_connect(name);
    actor_enter(self, &position);
    return self;
}

static void play_frame(actor *self, int64_t now_us) {
    while (self->next_frame_us <= now_us) self->next_frame_us += self->frame_us;
    if (self->suspended) return;
    if (self->script) {
        plaza_pose pose = self->script(self, (double)(now_us - self->script_us) * 1e-6);
        plaza_client_set_pose(self->client, &pose, NULL);
    }
    plaza_client_update(self->client, local_us(self, now_us));
    while (plaza_client_poll(self->client, &self->events[self->event_count], sizeof *self->events)) {
        REQUIRE(++self->event_count < ACTOR_MAX_EVENTS);
    }
}

static void step(void) {
    int64_t now_us = plaza_network_now_us() + STEP_US;
    plaza_network_advance(now_us);
    plaza_virtual_server_advance(&current.server);
    for (size_t i = 0; i < current.actor_count; i++) {
        if (current.actors[i]->next_frame_us <= now_us) play_frame(current.actors[i], now_us);
    }
}

void stage_run(double seconds) {
    for (int64_t end_us = plaza_network_now_us() + (int64_t)(seconds * 1e6); plaza_network_now_us() < end_us;) step();
}

void stage_frame(const actor *self) {
    for (int64_t due_us = self->next_frame_us; self->next_frame_us == due_us;) step();
}

double seconds_shown(const actor *viewer, const actor *other) {
    double network_us = (double)(actor_sees(viewer, other).source_time_us - clock_origin(viewer)) / viewer->clock_rate;
    return (network_us - (double)other->script_us) * 1e-6;
}

viewing stage_watch(const actor *viewer, const actor *other, double seconds) {
    viewing seen = {0};
    for (int64_t end_us = plaza_network_now_us() + (int64_t)(seconds * 1e6); plaza_network_now_us() < end_us;) {
        plaza_avatar before, after;
        bool was_drawn = plaza_client_get_avatar(viewer->client, other->id, &before, sizeof before);
        stage_frame(viewer);
        seen.frames++;
        if (!plaza_client_get_avatar(viewer->client, other->id, &after, sizeof after)) continue;
        seen.drawn++;
        double delay_ms = (double)(local_us(viewer, plaza_network_now_us()) - after.source_time_us) * 1e-3;
        seen.mean_delay_ms += (delay_ms - seen.mean_delay_ms) / seen.drawn;
        if (after.flags & PLAZA_AVATAR_JUMPED) {
            seen.jumps++;
        } else if (was_drawn) {
            seen.longest_step = fmaxf(seen.longest_step, vec3_distance(before.pose.position, after.pose.position));
        }
        if (!other->script) continue;
        plaza_pose truth = other->script(other, fmax(seconds_shown(viewer, other), 0));
        seen.worst_error = fmaxf(seen.worst_error, vec3_distance(truth.position, after.pose.position));
    }
    return seen;
}

void stage_teleport(const actor *self, plaza_vec3 position) {
    assert_ok(plaza_room_teleport(current.server.gate.room, self->id, position, 0, plaza_virtual_server_now_us()));
}

void actor_follow(actor *self, script *motion) {
    stage_frame(self);
    self->home = actor_position(self);
    self->script = motion;
    self->script_us = plaza_network_now_us();
}

void actor_walk(actor *self, plaza_vec3 velocity) {
    self->script = NULL;
    assert_ok(plaza_client_set_input(self->client, &(plaza_input){.velocity = velocity}, sizeof(plaza_input), NULL));
}

plaza_pose straight(const actor *self, double seconds) {
    return (plaza_pose){.position = vec3_add_scaled(self->home, self->velocity, (float)seconds)};
}

plaza_pose circling(const actor *self, double seconds) {
    double angle = fmod(seconds / 2, 2 * M_PI);
    plaza_vec3 offset = vec3((float)(10 - 10 * cos(angle)), 0, (float)(10 * sin(angle)));
    return (plaza_pose){.position = vec3_add(self->home, offset), .yaw = (float)angle};
}

plaza_vec3 actor_position(const actor *self) {
    plaza_pose pose;
    plaza_client_get_pose(self->client, &pose);
    return pose.position;
}

bool actor_can_see(const actor *viewer, const actor *other) {
    return plaza_client_get_avatar(viewer->client, other->id, &(plaza_avatar){0}, sizeof(plaza_avatar));
}

plaza_avatar actor_sees(const actor *viewer, const actor *other) {
    plaza_avatar avatar;
    REQUIRE(plaza_client_get_avatar(viewer->client, other->id, &avatar, sizeof avatar));
    return avatar;
}

size_t count_events(const actor *self, uint32_t kind) {
    size_t count = 0;
    for (size_t i = 0; i < self->event_count; i++) count += self->events[i].kind == kind;
    return count;
}

plaza_event last_event(const actor *self, uint32_t kind) {
    size_t at = self->event_count;
    while (at > 0 && self->events[at - 1].kind != kind) at--;
    REQUIRE(at > 0);
    return self->events[at - 1];
}
