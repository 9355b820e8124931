#include "loadtest/load/bots.h"

#include <errno.h>
#include <string.h>

#include "client-sdk/core/profiles.h"
#include "client-sdk/core/stream.h"
#include "client-sdk/transports/line.h"
#include "loadtest/load/revels.h"
#include "protocol/enet/fast_path.h"
#include "sim/base/alloc.h"
#include "sim/base/prefetch.h"

enum { PHASES = 10, PHASE_US = 1000, UPKEEP_US = 100000, LONGEST_SLEEP_US = 200000, MAX_STRANGERS = 256 };

/* Bots that share a socket. */
typedef struct group {
    ENetHost *host; /* NULL until its first bot joins. */
    bool unflushed;
    int64_t service_us; /* When one of them expects a snapshot, or it is time to look anyway. */
} group;

typedef struct bot {
    plaza_line line;      /* First, so that a peer's data is the bot. */
    plaza_person *person; /* NULL while offline. */
    bool awake, welcomed, interrupted;
    group *group;
    const ENetAddress *server;
    const ENetEvent *mail;
    plaza_visit visit;
    uint32_t stranger_count; /* In view, but with no profile yet. */
    struct stranger {
        uint32_t slot, asked_in;
    } strangers[MAX_STRANGERS];
    uint32_t
        known[PLAZA_CACHED_PROFILES]; /* Stands in for the SDK's cache: the low bits of the ids that it would hold. */
    uint16_t revisions[PLAZA_CACHED_PROFILES]; /* And their revisions. */
    plaza_profile profile;
    char ticket[PLAZA_MAX_TICKET + 1];
} bot;

struct plaza_bots {
    plaza_cast *cast;
    const plaza_target *target;
    plaza_pins pins;
    plaza_address_text server_name;
    plaza_client_config config;
    plaza_stream stream; /* Every bot downloads the park, but one copy serves them all. */
    uint32_t count, per_socket, group_count;
    bool returning;
    int64_t next_phase;
    plaza_revels *revels; /* Or NULL. */
    group *groups;
    bot *bots;
    int64_t *wake_us; /* Of each bot, side by side: most turns find nothing to do. */
};

/* ---- A transport on a shared host */

static int32_t receive_mail(void *context, const uint8_t **data, uint32_t *size, plaza_error *error) {
    bot *self = context;
    const ENetEvent *event = self->mail;
    self->mail = NULL;
    return event ? plaza_line_handle(&self->line, event, data, size, error) : PLAZA_TRANSPORT_IDLE;
}

static void send_message(void *context, uint32_t channel, const uint8_t *data, uint32_t size) {
    plaza_line *line = &((bot *)context)->line;
    if (channel == PLAZA_UNRELIABLE && line->peer && plaza_fast_path_send(line->peer, &line->seal, data, size)) return;
    plaza_line_send(line, (plaza_channel)channel, data, size);
}

static void flush(void *context) {
    bot *self = context;
    self->group->unflushed |= self->line.peer && plaza_enet_has_unsent(self->line.peer);
}

static void hang_up(void *context) {
    bot *self = context;
    enet_host_flush(self->group->host);
    plaza_line_hang_up(&self->line);
}

static void dial(void *context, const char *address, uint32_t flags) {
    bot *self = context;
    ENetAddress server = *self->server;
    if (flags & PLAZA_REDIAL_HANG_UP) plaza_line_hang_up(&self->line);
    if (address && (plaza_resolve(address, &server, NULL) != PLAZA_OK ||
                    plaza_pins_check_address(self->line.pins, &server, NULL) != PLAZA_OK)) {
        return;
    }
    plaza_line_dial(&self->line, self->group->host, &server);
    self->group->unflushed = true;
}

/* ---- What a bot makes of its messages */

static void meet_stranger(bot *self, uint32_t slot) {
    uint32_t place = 0;
    while (place < self->stranger_count && self->strangers[place].slot != slot) place++;
    if (place < self->stranger_count || place == MAX_STRANGERS) return;
    self->strangers[self->stranger_count++] = (struct stranger){.slot = slot};
}

static void forget_stranger(bot *self, uint32_t slot) {
    for (uint32_t i = 0; i < self->stranger_count; i++) {
        if (self->strangers[i].slot != slot) continue;
        memmove(&self->strangers[i], &self->strangers[i + 1], (--self->stranger_count - i) * sizeof *self->strangers);
        return;
    }
}

/* The low bits of an encoded Profile's avatar_id, which is the varint after its first tag. A bot needs no more. */
static uint32_t owner_of(ProtobufCBinaryData profile) {
    uint32_t id = 0;
    for (size_t i = 1; i < PLAZA_MIN(profile.len, 6); i++) {
        id |= (profile.data[i] & 0x7FU) << 7 * (i - 1);
        if (profile.data[i] < 0x80) break;
    }
    return id;
}

static void on_snapshot(bot *self, const Plaza__Snapshot *part) {
    for (size_t i = 0; i < part->n_arrivals; i++) {
        plaza_prefetch_line(&self->known[part->arrivals[i] % PLAZA_CACHED_PROFILES]);
    }
    uint32_t mask = (1U << self->visit.terms.slot_bits) - 1;
    for (size_t i = 0; i + 1 < part->n_revisions; i += 2) {
        uint16_t *revision = &self->revisions[part->revisions[i] % PLAZA_CACHED_PROFILES];
        if (*revision != part->revisions[i + 1]) meet_stranger(self, part->revisions[i]);
        *revision = (uint16_t)part->revisions[i + 1];
    }
    for (size_t i = 0; i < part->n_profiles; i++) {
        uint32_t id = owner_of(part->profiles[i]);
        self->known[id % PLAZA_CACHED_PROFILES] = id;
        forget_stranger(self, id & mask);
    }
    for (size_t i = 0; i < part->n_departures; i++) forget_stranger(self, part->departures[i]);
    for (size_t i = 0; i < part->n_arrivals; i++) {
        uint32_t id = (uint32_t)part->arrivals[i];
        if (self->known[id % PLAZA_CACHED_PROFILES] != id) meet_stranger(self, id & mask);
    }
}

static void fail_if(bot *self, plaza_status status, const plaza_error *error) {
    if (status != PLAZA_OK) plaza_visit_end(&self->visit, error);
}

/* The first bot to have all of the content builds the park from it. */
static void download_park(plaza_bots *bots, bot *self) {
    plaza_visit *visit = &self->visit;
    plaza_range all = {0, visit->terms.content_size};
    plaza_error error;
    plaza_download_wish(&visit->download, all);
    if (!plaza_download_has(&visit->download, all)) return;
    if (bots->stream.park) {
        plaza_visit_use_park(visit, bots->stream.park);
        plaza_download_release(&visit->download);
    }
    while (visit->download.has_news) fail_if(self, plaza_stream_absorb(&bots->stream, visit, &error), &error);
    visit->has_ground = true;
}

static void on_welcome(plaza_bots *bots, bot *self) {
    plaza_visit *visit = &self->visit;
    plaza_error error;
    if (self->welcomed) {
        fail_if(self,
                plaza_cast_restarted(bots->cast, self->person, visit->terms.arrival, visit->terms.spawn.position,
                                     visit->now_us, &error),
                &error);
    }
    if (visit->state == PLAZA_CLIENT_OFFLINE) return;
    self->stranger_count = 0;
    memset(self->known, 0, sizeof self->known);
    if (self->welcomed && bots->stream.park) { /* The SDK keeps its park too. */
        plaza_visit_use_park(visit, bots->stream.park);
        visit->has_ground = true;
        return;
    }
    self->welcomed = true;
    bool started = plaza_download_start(&visit->download, NULL, visit->terms.content_size, visit->terms.chunk_size);
    fail_if(self, started ? PLAZA_OK : PLAZA_OUT_OF_MEMORY(&error), &error);
}

static void read_mail(plaza_bots *bots, bot *self, const ENetEvent *event) {
    self->mail = event;
    plaza_decoder decoder;
    plaza_error error;
    for (const Plaza__ServerMessage *message; (message = plaza_visit_receive(&self->visit, &decoder));) {
        switch (message->kind_case) {
        case PLAZA__SERVER_MESSAGE__KIND_SNAPSHOT: on_snapshot(self, message->snapshot); break;
        case PLAZA__SERVER_MESSAGE__KIND_WELCOME: on_welcome(bots, self); break;
        case PLAZA__SERVER_MESSAGE__KIND_CHANGES:
            fail_if(self, plaza_apply_changes(bots->stream.park, message->changes, &error), &error);
            break;
        case PLAZA__SERVER_MESSAGE__KIND_PLACEMENT:
            plaza_cast_placed(bots->cast, self->person, (int32_t)message->placement->reason,
                              plaza_visit_placed_pose(&self->visit).position, self->visit.now_us);
            break;
        case PLAZA__SERVER_MESSAGE__KIND_ZONE_EVENT:
            plaza_cast_zone_event(bots->cast, self->person, message->zone_event->zone, message->zone_event->entered);
            break;
        default: break;
        }
        if (bots->revels) plaza_revels_receive(bots->revels, (uint32_t)(self - bots->bots), &self->visit, message);
        plaza_decoder_release(&decoder);
    }
    plaza_cast_count_snapshots(bots->cast, self->person, self->visit.reception.regular_count, self->visit.now_us);
}

/* ---- A turn */

static void enter(plaza_bots *bots, bot *self, int64_t now_us) {
    plaza_client_info info = plaza_visit_info(&self->visit);
    if (!plaza_cast_ready(bots->cast, self->person, &info, bots->stream.park, self->visit.terms.spawn.position,
                          now_us)) {
        return;
    }
    plaza_pose pose = plaza_route_at(&self->person->route, now_us).pose;
    plaza_visit_enter(&self->visit, &pose);
    plaza_cast_entered(bots->cast, self->person, now_us);
}

/* Those who share a socket enter on its beat, so that their uploads fall together and share a system call. */
static bool is_on_the_beat(const plaza_bots *bots, const bot *self, int64_t now_us) {
    int64_t interval_ms = self->visit.terms.upload_interval_ms, beat_ms = (self->group - bots->groups) % interval_ms;
    return (now_us / 1000 + interval_ms - beat_ms) % interval_ms * 1000 <
           PLAZA_MAX(self->visit.elapsed_us, PHASES * PHASE_US);
}

static void begin_turn(plaza_bots *bots, bot *self, int64_t now_us) {
    if (self->awake) return;
    self->awake = true;
    bots->wake_us[self - bots->bots] = now_us;
    plaza_visit_begin(&self->visit, now_us);
    if (self->visit.state == PLAZA_CLIENT_READY && is_on_the_beat(bots, self, now_us)) enter(bots, self, now_us);
    if (self->visit.state != PLAZA_CLIENT_INSIDE) return;
    plaza_route *route = &self->person->route;
    plaza_route_extend(route, now_us, self->visit.clock.offset_us);
    /* A bot goes straight between waypoints, so those since its last turn are the only other frames that matter. */
    for (const plaza_waypoint *next = plaza_route_after(route, now_us - self->visit.elapsed_us);; next++) {
        int64_t frame_us = next < route->walk + route->count ? PLAZA_MIN(next->time_us, now_us) : now_us;
        plaza_pose pose = plaza_route_at(route, frame_us).pose;
        plaza_visit_move(&self->visit, &pose, frame_us);
        if (frame_us == now_us) break;
    }
}

static bool is_attentive(const plaza_visit *visit) {
    return visit->state != PLAZA_CLIENT_INSIDE || visit->tether.interrupted || plaza_visit_is_pinging(visit);
}

/* When its next sample or snapshot is due. */
static int64_t next_turn_us(const plaza_visit *visit) {
    if (is_attentive(visit)) return visit->now_us;
    int64_t sample_us = (visit->sampler.frames[0].time_ms + visit->sampler.interval_ms) * 1000;
    return PLAZA_MIN(sample_us, visit->reception.next_us) - visit->clock.offset_us;
}

static void end_turn(plaza_bots *bots, bot *self, int64_t now_us) {
    for (uint32_t i = 0; self->visit.wishes_due && i < self->stranger_count; i++) {
        plaza_visit_wish_for_profile(&self->visit, self->strangers[i].slot, &self->strangers[i].asked_in);
    }
    self->visit.wishes_due = false;
    if (self->visit.download.bytes) download_park(bots, self);
    if (bots->revels) plaza_revels_turn(bots->revels, (uint32_t)(self - bots->bots), &self->visit);
    plaza_visit_finish(&self->visit);
    self->awake = false;
    bots->cast->tally.interruptions += self->visit.tether.interrupted && !self->interrupted;
    self->interrupted = self->visit.tether.interrupted;
    bots->wake_us[self - bots->bots] = PLAZA_MIN(next_turn_us(&self->visit), now_us + LONGEST_SLEEP_US);
    int64_t expects_us = self->visit.reception.next_us - self->visit.clock.offset_us;
    self->group->service_us = PLAZA_MIN(self->group->service_us, is_attentive(&self->visit) ? now_us : expects_us);
    if (self->visit.state != PLAZA_CLIENT_OFFLINE) return;
    bool returns = bots->returning && self->person->asked_to_leave;
    plaza_cast_ended(bots->cast, self->person, &self->visit.ending, now_us);
    self->person = NULL;
    if (returns) plaza_bots_join(bots, (uint32_t)(self - bots->bots));
}

static void service(plaza_bots *bots, group *shared, int64_t now_us) {
    plaza_enet_service_client(shared->host);
    for (ENetEvent event; enet_host_check_events(shared->host, &event) > 0;) {
        bot *self = event.peer->data;
        if (self) {
            begin_turn(bots, self, now_us);
            read_mail(bots, self, &event);
        }
        if (event.type == ENET_EVENT_TYPE_RECEIVE) enet_packet_destroy(event.packet);
    }
}

#define PREFETCH_FIELDS(visit, first, end)                                                                             \
    plaza_prefetch(&(visit)->first, offsetof(plaza_visit, end) - offsetof(plaza_visit, first))

static void prefetch_bot(const bot *self) {
    const plaza_visit *visit = &self->visit;
    plaza_prefetch_line(&self->person);
    plaza_prefetch_line(&visit->state);
    PREFETCH_FIELDS(visit, tether, tether.token);
    PREFETCH_FIELDS(visit, started, clock.up.ring);
    plaza_prefetch_line(&visit->clock.down);
    PREFETCH_FIELDS(visit, clock.history_us, sampler.frames[3]);
    plaza_prefetch_line(&visit->sampler.unacknowledged);
}

/* What the first stage has made known, and what the end of a turn needs. */
static void prefetch_deeper(const bot *self) {
    const plaza_visit *visit = &self->visit;
    if (!self->person) return;
    plaza_prefetch(&self->person->route, offsetof(plaza_route, server_offset_us));
    plaza_prefetch_line(&self->line.seal.out_key);
    if (self->line.peer) {
        plaza_prefetch(self->line.peer, offsetof(ENetPeer, channels));
        plaza_prefetch(&self->line.peer->mtu, offsetof(ENetPeer, unsequencedWindow) - offsetof(ENetPeer, mtu));
    }
    PREFETCH_FIELDS(visit, sampler.unacknowledged, sampler.unacknowledged.samples[7]);
    plaza_prefetch_line(&visit->upload);
    plaza_prefetch_line(&visit->reception);
    plaza_prefetch_line(&visit->wishes);
}

/* Ten thousand bots fit no cache, so each one that is due is fetched in stages during the turns before its own. */
static void begin_turns(plaza_bots *bots, uint32_t first, uint32_t end, int64_t now_us) {
    const uint32_t stride = PHASES * bots->per_socket;
    for (uint32_t i = first; i < end; i++) {
        if (i + 2 * stride < bots->count && bots->wake_us[i + 2 * stride] <= now_us) {
            prefetch_bot(&bots->bots[i + 2 * stride]);
        }
        if (i + stride < bots->count && bots->wake_us[i + stride] <= now_us) prefetch_deeper(&bots->bots[i + stride]);
        if (bots->wake_us[i] <= now_us && bots->bots[i].person) begin_turn(bots, &bots->bots[i], now_us);
    }
}

static void take_turn(plaza_bots *bots, uint32_t index, int64_t now_us) {
    group *shared = &bots->groups[index];
    bool by_enet = !bots->cast->plan->websocket;
    if (by_enet && !shared->host) return;
    uint32_t first = index * bots->per_socket, end = PLAZA_MIN(first + bots->per_socket, bots->count);
    begin_turns(bots, first, end, now_us);
    if (by_enet && now_us >= shared->service_us) {
        shared->service_us = now_us + UPKEEP_US;
        service(bots, shared, now_us);
    }
    for (uint32_t i = first; i < end; i++) {
        if (bots->wake_us[i] > now_us || !bots->bots[i].person) continue;
        if (!by_enet) read_mail(bots, &bots->bots[i], NULL);
        end_turn(bots, &bots->bots[i], now_us);
    }
    if (shared->unflushed) enet_host_flush(shared->host);
    shared->unflushed = false;
}

void plaza_bots_step(plaza_bots *bots, int64_t now_us) {
    int64_t phase = now_us / PHASE_US;
    for (int64_t due = PLAZA_MAX(bots->next_phase, phase - PHASES + 1); due <= phase; due++) {
        for (uint32_t index = (uint32_t)(due % PHASES); index < bots->group_count; index += PHASES) {
            take_turn(bots, index, now_us);
        }
    }
    bots->next_phase = phase + 1;
}

/* ---- Coming and going */

static plaza_status open_line(plaza_bots *bots, bot *self, plaza_transport *transport, plaza_error *error) {
    if (!self->group->host) self->group->host = plaza_line_host(2 * (size_t)bots->per_socket);
    if (!self->group->host) {
        return PLAZA_FAIL(error, PLAZA_ERR_NETWORK, "cannot open a socket for bot %td: %s", self - bots->bots + 1,
                          strerror(errno));
    }
    self->server = &bots->target->address;
    self->line.pins = &bots->pins;
    dial(self, NULL, 0);
    *transport = (plaza_transport){
        sizeof *transport, 0, self, bots->server_name.text, receive_mail, send_message, flush, hang_up, dial};
    return PLAZA_OK;
}

void plaza_bots_join(plaza_bots *bots, uint32_t index) {
    bot *self = &bots->bots[index];
    plaza_error *fatal = &bots->cast->fatal;
    plaza_transport transport;
    self->group = &bots->groups[index / bots->per_socket];
    if ((bots->cast->plan->websocket ? plaza_target_dial(bots->target, &transport, fatal)
                                     : open_line(bots, self, &transport, fatal)) != PLAZA_OK) {
        return;
    }
    self->person = plaza_cast_add(bots->cast, &self->profile);
    bots->wake_us[index] = 0;
    self->welcomed = false;
    plaza_target_mint(bots->target, self->person->serial, self->ticket, fatal);
    plaza_visit_open(&self->visit, (plaza_papers){NULL, &self->profile, self->ticket, NULL}, &bots->config, &transport);
}

void plaza_bots_leave(plaza_bots *bots, uint32_t index) {
    bot *self = &bots->bots[index];
    if (!self->person || self->person->asked_to_leave || self->visit.state == PLAZA_CLIENT_OFFLINE) return;
    plaza_cast_leaving(bots->cast, self->person, self->visit.now_us);
    plaza_visit_leave(&self->visit);
    bots->wake_us[index] = 0;
}

bool plaza_bots_is_inside(const plaza_bots *bots, uint32_t index) {
    return bots->bots[index].visit.state == PLAZA_CLIENT_INSIDE;
}

void plaza_bots_set_returning(plaza_bots *bots, bool returning) {
    bots->returning = returning;
}

plaza_bots *plaza_bots_create(plaza_cast *cast, const plaza_target *target, uint32_t count, uint32_t per_socket) {
    plaza_bots *bots = plaza_alloc(NULL, 1, sizeof *bots);
    if (!bots) {
        (void)PLAZA_OUT_OF_MEMORY(&cast->fatal);
        return NULL;
    }
    *bots = (plaza_bots){.cast = cast,
                         .target = target,
                         .server_name = plaza_describe_address(&target->address),
                         .count = count,
                         .per_socket = per_socket,
                         .group_count = (count + per_socket - 1) / per_socket};
    plaza_client_config_defaults(&bots->config, sizeof bots->config);
    bots->groups = plaza_alloc(NULL, bots->group_count, sizeof *bots->groups);
    bots->bots = plaza_alloc(NULL, count, sizeof *bots->bots);
    bots->wake_us = plaza_alloc(NULL, count, sizeof *bots->wake_us);
    if (plaza_plan_has_revels(cast->plan)) bots->revels = plaza_revels_create(cast, count);
    bool allocated =
        bots->groups && bots->bots && bots->wake_us && (bots->revels || !plaza_plan_has_revels(cast->plan));
    plaza_status status = allocated ? PLAZA_OK : PLAZA_OUT_OF_MEMORY(&cast->fatal);
    if (status == PLAZA_OK) status = plaza_pins_parse(target->pins, &bots->pins, &cast->fatal);
    if (status == PLAZA_OK) status = plaza_pins_check_address(&bots->pins, &target->address, &cast->fatal);
    if (status == PLAZA_OK) return bots;
    plaza_bots_destroy(bots);
    return NULL;
}

void plaza_bots_destroy(plaza_bots *bots) {
    if (!bots) return;
    for (uint32_t i = 0; bots->bots && i < bots->count; i++) plaza_visit_end(&bots->bots[i].visit, NULL);
    for (uint32_t i = 0; bots->groups && i < bots->group_count; i++) {
        if (bots->groups[i].host) enet_host_destroy(bots->groups[i].host);
    }
    plaza_revels_destroy(bots->revels);
    plaza_stream_release(&bots->stream);
    plaza_free(NULL, bots->groups);
    plaza_free(NULL, bots->bots);
    plaza_free(NULL, bots->wake_us);
    plaza_free(NULL, bots);
}
