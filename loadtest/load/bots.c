#include "loadtest/load/bots.h"

#include <string.h>

#include "client-sdk/core/park_loader.h"
#include "client-sdk/core/profiles.h"
#include "client-sdk/transports/enet/shared_sockets.h"
#include "loadtest/load/fair_bot.h"
#include "loadtest/load/gameplay_bot.h"
#include "sim/base/alloc.h"
#include "sim/base/prefetch.h"

enum {
    PHASES = 10,
    SOCKETS_AT_ONCE = 16,
    LATE_ROUND_US = 30000,
    UPKEEP_US = 200000,
    LONGEST_SLEEP_US = 200000,
    PLAYING_SLEEP_US = 25000,
    MAX_MISSING_PROFILES = 256
};

/* Bots that share a socket, and so take their turns together. */
typedef struct group {
    bool has_socket; /* False until its first bot joins, and always over WebSocket. */
    int64_t read_us; /* When one of its bots expects a snapshot, or the socket is due to be read anyway. */
} group;

typedef struct bot {
    plaza_person *person; /* NULL while offline. */
    bool awake, welcomed, interrupted;
    group *group;
    plaza_client_session session;

    uint32_t missing_count; /* Avatars in view whose profiles have yet to arrive. */
    struct missing_profile {
        uint32_t slot, asked_in;
    } missing[MAX_MISSING_PROFILES];

    /* In place of the SDK's profile cache: the low bits of the ids that it would hold, and their revisions. */
    uint32_t known[PLAZA_CACHED_PROFILES];
    uint16_t revisions[PLAZA_CACHED_PROFILES];
    plaza_play_sender sender;
    plaza_profile profile;
    char ticket[PLAZA_MAX_TICKET + 1];
} bot;

struct plaza_bots {
    plaza_population *population;
    const plaza_target *target;
    plaza_shared_sockets *sockets;
    plaza_client_config config;
    plaza_park_loader loader; /* Every bot downloads the park, but one copy serves them all. */
    uint32_t count, per_socket, group_count;
    bool returning;
    bool flushes_streams;      /* WebSockets hold messages back. */
    int64_t phase;             /* The millisecond whose sockets are taking their turns. */
    uint32_t next_socket;      /* Of those. */
    int64_t round_us, late_us; /* When the present round of every socket's turn began, and the time of slow rounds. */
    plaza_gameplay_bots *gameplay; /* NULL in a scenario without gameplay. */
    plaza_known_bodies bodies;
    uint64_t bodies_room; /* The room and the server's epoch that they are of. */
    group *groups;
    bot *bots;
    int64_t *wake_us; /* When each bot next needs a turn. It is a dense array, since most turns find nothing to do. */
};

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

static void on_snapshot(bot *self, const Plaza__Snapshot *part) {
    for (size_t i = 0; i < part->n_arrivals; i++) {
        plaza_prefetch_line(&self->known[part->arrivals[i] % PLAZA_CACHED_PROFILES]);
    }
    for (size_t i = 0; i + 1 < part->n_revisions; i += 2) {
        uint16_t *revision = &self->revisions[part->revisions[i] % PLAZA_CACHED_PROFILES];
        if (*revision != part->revisions[i + 1]) add_missing(self, part->revisions[i]);
        *revision = (uint16_t)part->revisions[i + 1];
    }
    for (size_t i = 0; i < part->n_profiles; i++) {
        uint32_t id = (uint32_t)plaza_encoded_profile_id(part->profiles[i]);
        self->known[id % PLAZA_CACHED_PROFILES] = id;
        remove_missing(self, plaza_client_session_slot_of(&self->session, id));
    }
    for (size_t i = 0; i < part->n_departures; i++) remove_missing(self, part->departures[i]);
    for (size_t i = 0; i < part->n_arrivals; i++) {
        uint32_t id = (uint32_t)part->arrivals[i];
        if (self->known[id % PLAZA_CACHED_PROFILES] != id) {
            add_missing(self, plaza_client_session_slot_of(&self->session, id));
        }
    }
}

static void fail_if(bot *self, plaza_status status, const plaza_error *error) {
    if (status != PLAZA_OK) plaza_client_session_end(&self->session, error);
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
    uint64_t room = session->params.room ^ (uint64_t)session->params.epoch_us;
    if (self->welcomed && room != bots->bodies_room) plaza_known_bodies_clear(&bots->bodies);
    bots->bodies_room = room;
    self->sender = (plaza_play_sender){0};
    self->missing_count = 0;
    memset(self->known, 0, sizeof self->known);
    fail_if(self, plaza_park_loader_begin_shared(&bots->loader, session, self->welcomed, &error), &error);
    self->welcomed = true;
}

static void on_news(plaza_bots *bots, bot *self, const Plaza__ServerMessage *message) {
    plaza_error error;
    switch (message->kind_case) {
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
}

static void on_message(plaza_bots *bots, bot *self, const Plaza__ServerMessage *message) {
    plaza_error error;
    if (bots->population->plan->scenario == PLAZA_FAIR) {
        fail_if(self, plaza_fair_bot_receive(&bots->bodies, &self->sender, self->person, message, &error), &error);
    }
    if (message->kind_case == PLAZA__SERVER_MESSAGE__KIND_MOTION ||
        message->kind_case == PLAZA__SERVER_MESSAGE__KIND_BODIES) {
        return;
    }
    if (message->kind_case == PLAZA__SERVER_MESSAGE__KIND_SNAPSHOT) on_snapshot(self, message->snapshot);
    uint64_t snapshots = plaza_client_session_snapshot_count(&self->session);
    pthread_mutex_lock(&bots->population->lock);
    on_news(bots, self, message);
    if (bots->gameplay) {
        plaza_gameplay_bots_receive(bots->gameplay, (uint32_t)(self - bots->bots), &self->session, message);
    }
    plaza_population_count_snapshots(bots->population, self->person, snapshots, self->session.now_us);
    pthread_mutex_unlock(&bots->population->lock);
}

static void receive(plaza_bots *bots, bot *self) {
    plaza_decoder decoder;
    for (const Plaza__ServerMessage *message; (message = plaza_client_session_receive(&self->session, &decoder));) {
        on_message(bots, self, message);
        plaza_decoder_release(&decoder);
    }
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

/* Bots that share a socket enter at the same phase of the upload interval, so that their uploads fall together and
 * share a system call. */
static bool is_on_the_beat(const plaza_bots *bots, const bot *self, int64_t now_us) {
    int64_t interval_ms = self->session.params.upload_interval_ms, beat_ms = (self->group - bots->groups) % interval_ms;
    return (now_us / 1000 + interval_ms - beat_ms) % interval_ms * 1000 <
           PLAZA_MAX(self->session.elapsed_us, PHASES * PLAZA_BOT_PHASE_US);
}

static void begin_turn(plaza_bots *bots, bot *self, int64_t now_us) {
    if (self->awake) return;
    self->awake = true;
    bots->wake_us[self - bots->bots] = now_us;
    plaza_client_session_begin(&self->session, now_us);
    if (self->session.state == PLAZA_CLIENT_READY && is_on_the_beat(bots, self, now_us)) {
        pthread_mutex_lock(&bots->population->lock);
        enter(bots, self, now_us);
        pthread_mutex_unlock(&bots->population->lock);
    }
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

static void end_turn(plaza_bots *bots, uint32_t index, int64_t now_us) {
    bot *self = &bots->bots[index];
    plaza_client_session *session = &self->session;
    plaza_error error;
    if (plaza_client_session_take_lookups_due(session)) {
        for (uint32_t i = 0; i < self->missing_count; i++) {
            plaza_client_session_look_up_profile(session, self->missing[i].slot, &self->missing[i].asked_in);
        }
    }
    if (plaza_client_session_is_downloading(session)) {
        fail_if(self, plaza_park_loader_update_shared(&bots->loader, session, &error), &error);
    }
    if (bots->gameplay) plaza_gameplay_bots_turn(bots->gameplay, index, session);
    bool plays = bots->population->plan->scenario == PLAZA_FAIR && session->state == PLAZA_CLIENT_INSIDE &&
                 plaza_fair_bot_turn(&bots->bodies, &self->sender, self->person, &bots->population->fair, session);
    plaza_client_session_finish(session);
    self->awake = false;

    bool interrupted = plaza_client_session_is_interrupted(session);
    bool is_cut_off = interrupted && !self->interrupted;
    self->interrupted = interrupted;
    plaza_client_deadlines next = plaza_client_session_deadlines(session);
    if (plays) next.update_us = next.receive_us = PLAZA_MIN(next.update_us, now_us + PLAYING_SLEEP_US);
    bots->wake_us[index] = PLAZA_MIN(next.update_us, now_us + LONGEST_SLEEP_US);
    self->group->read_us = PLAZA_MIN(self->group->read_us, next.receive_us);
    if (!is_cut_off && session->state != PLAZA_CLIENT_OFFLINE) return;

    pthread_mutex_lock(&bots->population->lock);
    bots->population->tally.interruptions += is_cut_off;
    if (session->state == PLAZA_CLIENT_OFFLINE) {
        bool returns = bots->returning && self->person->asked_to_leave;
        plaza_population_ended(bots->population, self->person, &session->ending, now_us);
        self->person = NULL;
        if (returns) plaza_bots_join(bots, index);
    }
    pthread_mutex_unlock(&bots->population->lock);
}

static void read_socket(plaza_bots *bots, uint32_t socket, int64_t now_us) {
    plaza_shared_sockets_read(bots->sockets, socket);
    for (uint32_t index; plaza_shared_sockets_next(bots->sockets, socket, &index);) {
        begin_turn(bots, &bots->bots[index], now_us);
        receive(bots, &bots->bots[index]);
    }
}

static void prefetch_first(const plaza_bots *bots, uint32_t index) {
    const bot *self = &bots->bots[index];
    plaza_prefetch_line(&self->person);
    plaza_client_session_prefetch_begin(&self->session);
    plaza_shared_sockets_prefetch_first(bots->sockets, index);
}

/* Follows the pointers that the first stage has fetched, and fetches what the end of a turn needs. */
static void prefetch_second(const plaza_bots *bots, uint32_t index) {
    const bot *self = &bots->bots[index];
    if (!self->person) return;
    plaza_route_prefetch(&self->person->route);
    plaza_shared_sockets_prefetch_second(bots->sockets, index);
    plaza_client_session_prefetch_finish(&self->session);
}

static void prefetch_third(const plaza_bots *bots, uint32_t index) {
    const bot *self = &bots->bots[index];
    if (!self->person) return;
    plaza_route_prefetch_end(&self->person->route);
    plaza_prefetch_line(&self->session.uploads[(self->session.upload + 1) % PLAZA_REMEMBERED_UPLOADS]);
}

static bool is_due(const plaza_bots *bots, uint32_t index, int64_t now_us) {
    return index < bots->count && bots->wake_us[index] <= now_us;
}

/* Ten thousand bots fit no cache, so each one that is due is fetched in stages during the turns before its own. */
static void begin_turns(plaza_bots *bots, uint32_t first, uint32_t end, int64_t now_us) {
    const uint32_t stride = PHASES * bots->per_socket;
    for (uint32_t i = first; i < end; i++) {
        if (is_due(bots, i + 3 * stride, now_us)) prefetch_first(bots, i + 3 * stride);
        if (is_due(bots, i + 2 * stride, now_us)) prefetch_second(bots, i + 2 * stride);
        if (is_due(bots, i + stride, now_us)) prefetch_third(bots, i + stride);
        if (bots->wake_us[i] <= now_us && bots->bots[i].person) begin_turn(bots, &bots->bots[i], now_us);
    }
}

static void take_turn(plaza_bots *bots, uint32_t socket, int64_t now_us) {
    group *shared = &bots->groups[socket];
    if (!shared->has_socket && !bots->population->plan->websocket) return;
    uint32_t first = socket * bots->per_socket, end = PLAZA_MIN(first + bots->per_socket, bots->count);
    begin_turns(bots, first, end, now_us);
    bool active = shared->has_socket && now_us >= shared->read_us;
    if (active) {
        shared->read_us = now_us + UPKEEP_US;
        read_socket(bots, socket, now_us);
    }
    for (uint32_t i = first; i < end; i++) {
        const plaza_transport *transport = &bots->bots[i].session.reconnect.transport;
        if (bots->flushes_streams && bots->bots[i].person && bots->bots[i].session.state != PLAZA_CLIENT_OFFLINE) {
            transport->flush(transport->context);
        }
        if (bots->wake_us[i] > now_us || !bots->bots[i].person) continue;
        if (!shared->has_socket) receive(bots, &bots->bots[i]);
        end_turn(bots, i, now_us);
        active = true;
    }
    if (active) plaza_shared_sockets_flush(bots->sockets, socket);
}

/* Sockets that are over a round behind leave out whole rounds, and so keep their order. */
static void end_phase(plaza_bots *bots, int64_t now_us) {
    bots->phase++;
    bots->phase += PLAZA_MAX(now_us / PLAZA_BOT_PHASE_US - bots->phase, 0) / PHASES * PHASES;
    bots->next_socket = 0;
    if (bots->phase % PHASES) return;
    if (now_us - bots->round_us > LATE_ROUND_US) bots->late_us += now_us - bots->round_us - PHASES * PLAZA_BOT_PHASE_US;
    bots->round_us = now_us;
}

int64_t plaza_bots_late_us(const plaza_bots *bots) {
    return bots->late_us;
}

int64_t plaza_bots_work(plaza_bots *bots, int64_t now_us) {
    for (uint32_t taken = 0; taken < SOCKETS_AT_ONCE && bots->phase * PLAZA_BOT_PHASE_US <= now_us;) {
        uint32_t socket = bots->next_socket * PHASES + (uint32_t)(bots->phase % PHASES);
        if (socket < bots->group_count) {
            take_turn(bots, socket, now_us);
            bots->next_socket++;
            taken++;
        } else {
            end_phase(bots, now_us);
        }
    }
    return bots->phase * PLAZA_BOT_PHASE_US;
}

/* ---- Joining and leaving */

void plaza_bots_join(plaza_bots *bots, uint32_t index) {
    bot *self = &bots->bots[index];
    plaza_error *fatal = &bots->population->fatal;
    plaza_transport transport;
    self->group = &bots->groups[index / bots->per_socket];
    if ((bots->population->plan->websocket
             ? plaza_target_dial(bots->target, &transport, fatal)
             : plaza_shared_sockets_open(bots->sockets, index, &transport, fatal)) != PLAZA_OK) {
        return;
    }
    self->group->has_socket = !bots->population->plan->websocket;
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
                         .count = count,
                         .per_socket = per_socket,
                         .flushes_streams = population->plan->websocket && plaza_plan_delays(population->plan),
                         .group_count = (count + per_socket - 1) / per_socket};
    plaza_client_config_defaults(&bots->config, sizeof bots->config);
    bots->groups = plaza_alloc(NULL, bots->group_count, sizeof *bots->groups);
    bots->bots = plaza_alloc(NULL, count, sizeof *bots->bots);
    bots->wake_us = plaza_alloc(NULL, count, sizeof *bots->wake_us);
    if (plaza_plan_has_gameplay(population->plan)) bots->gameplay = plaza_gameplay_bots_create(population, count);
    bool allocated =
        bots->groups && bots->bots && bots->wake_us && (bots->gameplay || !plaza_plan_has_gameplay(population->plan));
    plaza_status status = allocated ? PLAZA_OK : PLAZA_OUT_OF_MEMORY(&population->fatal);
    if (status == PLAZA_OK) {
        status = plaza_shared_sockets_create(target->address, target->trusted_keys, count, per_socket, &bots->sockets,
                                             &population->fatal);
    }
    if (status == PLAZA_OK) return bots;
    plaza_bots_destroy(bots);
    return NULL;
}

void plaza_bots_destroy(plaza_bots *bots) {
    if (!bots) return;
    for (uint32_t i = 0; bots->bots && i < bots->count; i++) plaza_client_session_end(&bots->bots[i].session, NULL);
    plaza_shared_sockets_destroy(bots->sockets);
    plaza_gameplay_bots_destroy(bots->gameplay);
    plaza_known_bodies_clear(&bots->bodies);
    plaza_park_loader_release(&bots->loader);
    plaza_free(NULL, bots->groups);
    plaza_free(NULL, bots->bots);
    plaza_free(NULL, bots->wake_us);
    plaza_free(NULL, bots);
}
