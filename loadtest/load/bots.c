#include "loadtest/load/bots.h"

#include <errno.h>
#include <string.h>

#include "client-sdk/core/park_loader.h"
#include "client-sdk/core/profiles.h"
#include "client-sdk/transports/enet/connection.h"
#include "loadtest/load/gameplay_bot.h"
#include "protocol/enet/fast_path.h"
#include "sim/base/alloc.h"
#include "sim/base/prefetch.h"

enum { PHASES = 10, PHASE_US = 1000, UPKEEP_US = 100000, LONGEST_SLEEP_US = 200000, MAX_MISSING_PROFILES = 256 };

/* Bots that share a socket. */
typedef struct group {
    ENetHost *host; /* NULL until its first bot joins. */
    bool unflushed;
    int64_t service_us; /* When one of them expects a snapshot, or it is time to look anyway. */
} group;

typedef struct bot {
    plaza_client_connection connection; /* First, so that a peer's data is the bot. */
    plaza_person *person;               /* NULL while offline. */
    bool awake, welcomed, interrupted;
    group *group;
    const ENetAddress *server;
    const ENetEvent *mail;
    plaza_client_session session;
    uint32_t missing_count; /* In view, but with no profile yet. */
    struct missing_profile {
        uint32_t slot, asked_in;
    } missing[MAX_MISSING_PROFILES];
    uint32_t
        known[PLAZA_CACHED_PROFILES]; /* Stands in for the SDK's cache: the low bits of the ids that it would hold. */
    uint16_t revisions[PLAZA_CACHED_PROFILES]; /* And their revisions. */
    plaza_profile profile;
    char ticket[PLAZA_MAX_TICKET + 1];
} bot;

struct plaza_bots {
    plaza_population *population;
    const plaza_target *target;
    plaza_trusted_keys trusted;
    plaza_address_text server_name;
    plaza_client_config config;
    plaza_park_loader loader; /* Every bot downloads the park, but one copy serves them all. */
    uint32_t count, per_socket, group_count;
    bool returning;
    int64_t next_phase;
    plaza_gameplay_bots *gameplay; /* Or NULL. */
    group *groups;
    bot *bots;
    int64_t *wake_us; /* Of each bot, side by side: most turns find nothing to do. */
};

/* ---- A transport on a shared host */

static int32_t receive_mail(void *context, const uint8_t **data, uint32_t *size, plaza_error *error) {
    bot *self = context;
    const ENetEvent *event = self->mail;
    self->mail = NULL;
    return event ? plaza_client_connection_handle(&self->connection, event, data, size, error) : PLAZA_TRANSPORT_IDLE;
}

static void send_message(void *context, uint32_t channel, const uint8_t *data, uint32_t size) {
    plaza_client_connection *connection = &((bot *)context)->connection;
    if (channel == PLAZA_UNRELIABLE && connection->peer &&
        plaza_fast_path_send(connection->peer, &connection->seal, data, size))
        return;
    plaza_client_connection_send(connection, (plaza_channel)channel, data, size);
}

static void flush(void *context) {
    bot *self = context;
    self->group->unflushed |= self->connection.peer && plaza_enet_has_unsent(self->connection.peer);
}

static void hang_up(void *context) {
    bot *self = context;
    enet_host_flush(self->group->host);
    plaza_client_connection_hang_up(&self->connection);
}

static void dial(void *context, const char *address, uint32_t flags) {
    bot *self = context;
    ENetAddress server = *self->server;
    if (flags & PLAZA_REDIAL_HANG_UP) plaza_client_connection_hang_up(&self->connection);
    if (address && (plaza_resolve(address, &server, NULL) != PLAZA_OK ||
                    plaza_trusted_keys_check_address(self->connection.trusted, &server, NULL) != PLAZA_OK)) {
        return;
    }
    plaza_client_connection_dial(&self->connection, self->group->host, &server);
    self->group->unflushed = true;
}

/* ---- What a bot makes of its messages */

static void add_missing(bot *self, uint32_t slot) {
    uint32_t place = 0;
    while (place < self->missing_count && self->missing[place].slot != slot) place++;
    if (place < self->missing_count || place == MAX_MISSING_PROFILES) return;
    self->missing[self->missing_count++] = (struct missing_profile){.slot = slot};
}

static void remove_missing(bot *self, uint32_t slot) {
    for (uint32_t i = 0; i < self->missing_count; i++) {
        if (self->missing[i].slot != slot) continue;
        memmove(&self->missing[i], &self->missing[i + 1], (--self->missing_count - i) * sizeof *self->missing);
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
    uint32_t mask = (1U << self->session.params.slot_bits) - 1;
    for (size_t i = 0; i + 1 < part->n_revisions; i += 2) {
        uint16_t *revision = &self->revisions[part->revisions[i] % PLAZA_CACHED_PROFILES];
        if (*revision != part->revisions[i + 1]) add_missing(self, part->revisions[i]);
        *revision = (uint16_t)part->revisions[i + 1];
    }
    for (size_t i = 0; i < part->n_profiles; i++) {
        uint32_t id = owner_of(part->profiles[i]);
        self->known[id % PLAZA_CACHED_PROFILES] = id;
        remove_missing(self, id & mask);
    }
    for (size_t i = 0; i < part->n_departures; i++) remove_missing(self, part->departures[i]);
    for (size_t i = 0; i < part->n_arrivals; i++) {
        uint32_t id = (uint32_t)part->arrivals[i];
        if (self->known[id % PLAZA_CACHED_PROFILES] != id) add_missing(self, id & mask);
    }
}

static void fail_if(bot *self, plaza_status status, const plaza_error *error) {
    if (status != PLAZA_OK) plaza_client_session_end(&self->session, error);
}

/* The first bot to have all of the content builds the park from it. */
static void download_park(plaza_bots *bots, bot *self) {
    plaza_client_session *session = &self->session;
    plaza_range all = {0, session->params.content_size};
    plaza_error error;
    plaza_download_request(&session->download, all);
    if (!plaza_download_has(&session->download, all)) return;
    if (bots->loader.park) {
        plaza_client_session_use_park(session, bots->loader.park);
        plaza_download_release(&session->download);
    }
    while (session->download.has_new_chunks) {
        fail_if(self, plaza_park_loader_absorb(&bots->loader, session, &error), &error);
    }
    session->has_ground = true;
}

static void on_welcome(plaza_bots *bots, bot *self) {
    plaza_client_session *session = &self->session;
    plaza_error error;
    if (self->welcomed) {
        fail_if(self,
                plaza_population_restarted(bots->population, self->person, session->params.arrival,
                                           session->params.spawn.position, session->now_us, &error),
                &error);
    }
    if (session->state == PLAZA_CLIENT_OFFLINE) return;
    self->missing_count = 0;
    memset(self->known, 0, sizeof self->known);
    if (self->welcomed && bots->loader.park) { /* The SDK keeps its park too. */
        plaza_client_session_use_park(session, bots->loader.park);
        session->has_ground = true;
        return;
    }
    self->welcomed = true;
    bool started =
        plaza_download_start(&session->download, NULL, session->params.content_size, session->params.chunk_size);
    fail_if(self, started ? PLAZA_OK : PLAZA_OUT_OF_MEMORY(&error), &error);
}

static void receive(plaza_bots *bots, bot *self, const ENetEvent *event) {
    self->mail = event;
    plaza_decoder decoder;
    plaza_error error;
    for (const Plaza__ServerMessage *message; (message = plaza_client_session_receive(&self->session, &decoder));) {
        switch (message->kind_case) {
        case PLAZA__SERVER_MESSAGE__KIND_SNAPSHOT: on_snapshot(self, message->snapshot); break;
        case PLAZA__SERVER_MESSAGE__KIND_WELCOME: on_welcome(bots, self); break;
        case PLAZA__SERVER_MESSAGE__KIND_CHANGES:
            fail_if(self, plaza_apply_changes(bots->loader.park, message->changes, &error), &error);
            break;
        case PLAZA__SERVER_MESSAGE__KIND_PLACEMENT:
            plaza_population_placed(bots->population, self->person, (int32_t)message->placement->reason,
                                    plaza_client_session_placed_pose(&self->session).position, self->session.now_us);
            break;
        case PLAZA__SERVER_MESSAGE__KIND_ZONE_EVENT:
            plaza_population_zone_event(bots->population, self->person, message->zone_event->zone,
                                        message->zone_event->entered);
            break;
        default: break;
        }
        if (bots->gameplay) {
            plaza_gameplay_bots_receive(bots->gameplay, (uint32_t)(self - bots->bots), &self->session, message);
        }
        plaza_decoder_release(&decoder);
    }
    plaza_population_count_snapshots(bots->population, self->person, self->session.receiver.regular_count,
                                     self->session.now_us);
}

/* ---- A turn */

static void enter(plaza_bots *bots, bot *self, int64_t now_us) {
    plaza_client_info info = plaza_client_session_info(&self->session);
    if (!plaza_population_ready(bots->population, self->person, &info, bots->loader.park,
                                self->session.params.spawn.position, now_us)) {
        return;
    }
    plaza_pose pose = plaza_route_at(&self->person->route, now_us).pose;
    plaza_client_session_enter(&self->session, &pose);
    plaza_population_entered(bots->population, self->person, now_us);
}

/* Those who share a socket enter on its beat, so that their uploads fall together and share a system call. */
static bool is_on_the_beat(const plaza_bots *bots, const bot *self, int64_t now_us) {
    int64_t interval_ms = self->session.params.upload_interval_ms, beat_ms = (self->group - bots->groups) % interval_ms;
    return (now_us / 1000 + interval_ms - beat_ms) % interval_ms * 1000 <
           PLAZA_MAX(self->session.elapsed_us, PHASES * PHASE_US);
}

static void begin_turn(plaza_bots *bots, bot *self, int64_t now_us) {
    if (self->awake) return;
    self->awake = true;
    bots->wake_us[self - bots->bots] = now_us;
    plaza_client_session_begin(&self->session, now_us);
    if (self->session.state == PLAZA_CLIENT_READY && is_on_the_beat(bots, self, now_us)) enter(bots, self, now_us);
    if (self->session.state != PLAZA_CLIENT_INSIDE) return;
    plaza_route *route = &self->person->route;
    plaza_route_extend(route, now_us, self->session.clock.offset_us);
    /* A bot goes straight between waypoints, so those since its last turn are the only other frames that matter. */
    for (const plaza_waypoint *next = plaza_route_after(route, now_us - self->session.elapsed_us);; next++) {
        int64_t frame_us = next < route->walk + route->count ? PLAZA_MIN(next->time_us, now_us) : now_us;
        plaza_pose pose = plaza_route_at(route, frame_us).pose;
        plaza_client_session_move(&self->session, &pose, frame_us);
        if (frame_us == now_us) break;
    }
}

static bool is_attentive(const plaza_client_session *session) {
    return session->state != PLAZA_CLIENT_INSIDE || session->reconnect.interrupted ||
           plaza_client_session_is_pinging(session);
}

/* When its next sample or snapshot is due. */
static int64_t next_turn_us(const plaza_client_session *session) {
    if (is_attentive(session)) return session->now_us;
    int64_t sample_us = (session->sampler.frames[0].time_ms + session->sampler.interval_ms) * 1000;
    return PLAZA_MIN(sample_us, session->receiver.next_us) - session->clock.offset_us;
}

static void end_turn(plaza_bots *bots, bot *self, int64_t now_us) {
    for (uint32_t i = 0; self->session.lookups_due && i < self->missing_count; i++) {
        plaza_client_session_look_up_profile(&self->session, self->missing[i].slot, &self->missing[i].asked_in);
    }
    self->session.lookups_due = false;
    if (self->session.download.bytes) download_park(bots, self);
    if (bots->gameplay) plaza_gameplay_bots_turn(bots->gameplay, (uint32_t)(self - bots->bots), &self->session);
    plaza_client_session_finish(&self->session);
    self->awake = false;
    bots->population->tally.interruptions += self->session.reconnect.interrupted && !self->interrupted;
    self->interrupted = self->session.reconnect.interrupted;
    bots->wake_us[self - bots->bots] = PLAZA_MIN(next_turn_us(&self->session), now_us + LONGEST_SLEEP_US);
    int64_t expects_us = self->session.receiver.next_us - self->session.clock.offset_us;
    self->group->service_us = PLAZA_MIN(self->group->service_us, is_attentive(&self->session) ? now_us : expects_us);
    if (self->session.state != PLAZA_CLIENT_OFFLINE) return;
    bool returns = bots->returning && self->person->asked_to_leave;
    plaza_population_ended(bots->population, self->person, &self->session.ending, now_us);
    self->person = NULL;
    if (returns) plaza_bots_join(bots, (uint32_t)(self - bots->bots));
}

static void service(plaza_bots *bots, group *shared, int64_t now_us) {
    plaza_enet_service_client(shared->host);
    for (ENetEvent event; enet_host_check_events(shared->host, &event) > 0;) {
        bot *self = event.peer->data;
        if (self) {
            begin_turn(bots, self, now_us);
            receive(bots, self, &event);
        }
        if (event.type == ENET_EVENT_TYPE_RECEIVE) enet_packet_destroy(event.packet);
    }
}

#define PREFETCH_FIELDS(session, first, end)                                                                           \
    plaza_prefetch(&(session)->first, offsetof(plaza_client_session, end) - offsetof(plaza_client_session, first))

static void prefetch_bot(const bot *self) {
    const plaza_client_session *session = &self->session;
    plaza_prefetch_line(&self->person);
    plaza_prefetch_line(&session->state);
    PREFETCH_FIELDS(session, reconnect, reconnect.token);
    PREFETCH_FIELDS(session, started, clock.up.ring);
    plaza_prefetch_line(&session->clock.down);
    PREFETCH_FIELDS(session, clock.history_us, sampler.frames[3]);
    plaza_prefetch_line(&session->sampler.unacknowledged);
}

/* What the first stage has made known, and what the end of a turn needs. */
static void prefetch_deeper(const bot *self) {
    const plaza_client_session *session = &self->session;
    if (!self->person) return;
    plaza_prefetch(&self->person->route, offsetof(plaza_route, server_offset_us));
    plaza_prefetch_line(&self->connection.seal.out_key);
    if (self->connection.peer) {
        plaza_prefetch(self->connection.peer, offsetof(ENetPeer, channels));
        plaza_prefetch(&self->connection.peer->mtu, offsetof(ENetPeer, unsequencedWindow) - offsetof(ENetPeer, mtu));
    }
    PREFETCH_FIELDS(session, sampler.unacknowledged, sampler.unacknowledged.samples[7]);
    plaza_prefetch_line(&session->upload);
    plaza_prefetch_line(&session->receiver);
    plaza_prefetch_line(&session->lookups);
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
    bool by_enet = !bots->population->plan->websocket;
    if (by_enet && !shared->host) return;
    uint32_t first = index * bots->per_socket, end = PLAZA_MIN(first + bots->per_socket, bots->count);
    begin_turns(bots, first, end, now_us);
    if (by_enet && now_us >= shared->service_us) {
        shared->service_us = now_us + UPKEEP_US;
        service(bots, shared, now_us);
    }
    for (uint32_t i = first; i < end; i++) {
        if (bots->wake_us[i] > now_us || !bots->bots[i].person) continue;
        if (!by_enet) receive(bots, &bots->bots[i], NULL);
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
    if (!self->group->host) self->group->host = plaza_client_connection_host(2 * (size_t)bots->per_socket);
    if (!self->group->host) {
        return PLAZA_FAIL(error, PLAZA_ERR_NETWORK, "cannot open a socket for bot %td: %s", self - bots->bots + 1,
                          strerror(errno));
    }
    self->server = &bots->target->address;
    self->connection.trusted = &bots->trusted;
    dial(self, NULL, 0);
    *transport = (plaza_transport){
        sizeof *transport, 0, self, bots->server_name.text, receive_mail, send_message, flush, hang_up, dial};
    return PLAZA_OK;
}

void plaza_bots_join(plaza_bots *bots, uint32_t index) {
    bot *self = &bots->bots[index];
    plaza_error *fatal = &bots->population->fatal;
    plaza_transport transport;
    self->group = &bots->groups[index / bots->per_socket];
    if ((bots->population->plan->websocket ? plaza_target_dial(bots->target, &transport, fatal)
                                           : open_line(bots, self, &transport, fatal)) != PLAZA_OK) {
        return;
    }
    self->person = plaza_population_add(bots->population, &self->profile);
    bots->wake_us[index] = 0;
    self->welcomed = false;
    plaza_target_mint(bots->target, self->person->serial, self->ticket, fatal);
    plaza_client_session_open(&self->session, (plaza_client_identity){NULL, &self->profile, self->ticket, NULL},
                              &bots->config, &transport);
}

void plaza_bots_leave(plaza_bots *bots, uint32_t index) {
    bot *self = &bots->bots[index];
    if (!self->person || self->person->asked_to_leave || self->session.state == PLAZA_CLIENT_OFFLINE) return;
    plaza_population_leaving(bots->population, self->person, self->session.now_us);
    plaza_client_session_leave(&self->session);
    bots->wake_us[index] = 0;
}

bool plaza_bots_is_inside(const plaza_bots *bots, uint32_t index) {
    return bots->bots[index].session.state == PLAZA_CLIENT_INSIDE;
}

void plaza_bots_set_returning(plaza_bots *bots, bool returning) {
    bots->returning = returning;
}

plaza_bots *plaza_bots_create(plaza_population *population, const plaza_target *target, uint32_t count,
                              uint32_t per_socket) {
    plaza_bots *bots = plaza_alloc(NULL, 1, sizeof *bots);
    if (!bots) {
        (void)PLAZA_OUT_OF_MEMORY(&population->fatal);
        return NULL;
    }
    *bots = (plaza_bots){.population = population,
                         .target = target,
                         .server_name = plaza_describe_address(&target->address),
                         .count = count,
                         .per_socket = per_socket,
                         .group_count = (count + per_socket - 1) / per_socket};
    plaza_client_config_defaults(&bots->config, sizeof bots->config);
    bots->groups = plaza_alloc(NULL, bots->group_count, sizeof *bots->groups);
    bots->bots = plaza_alloc(NULL, count, sizeof *bots->bots);
    bots->wake_us = plaza_alloc(NULL, count, sizeof *bots->wake_us);
    if (plaza_plan_has_gameplay(population->plan)) bots->gameplay = plaza_gameplay_bots_create(population, count);
    bool allocated =
        bots->groups && bots->bots && bots->wake_us && (bots->gameplay || !plaza_plan_has_gameplay(population->plan));
    plaza_status status = allocated ? PLAZA_OK : PLAZA_OUT_OF_MEMORY(&population->fatal);
    if (status == PLAZA_OK) status = plaza_trusted_keys_parse(target->trusted_keys, &bots->trusted, &population->fatal);
    if (status == PLAZA_OK) {
        status = plaza_trusted_keys_check_address(&bots->trusted, &target->address, &population->fatal);
    }
    if (status == PLAZA_OK) return bots;
    plaza_bots_destroy(bots);
    return NULL;
}

void plaza_bots_destroy(plaza_bots *bots) {
    if (!bots) return;
    for (uint32_t i = 0; bots->bots && i < bots->count; i++) plaza_client_session_end(&bots->bots[i].session, NULL);
    for (uint32_t i = 0; bots->groups && i < bots->group_count; i++) {
        if (bots->groups[i].host) enet_host_destroy(bots->groups[i].host);
    }
    plaza_gameplay_bots_destroy(bots->gameplay);
    plaza_park_loader_release(&bots->loader);
    plaza_free(NULL, bots->groups);
    plaza_free(NULL, bots->bots);
    plaza_free(NULL, bots->wake_us);
    plaza_free(NULL, bots);
}
