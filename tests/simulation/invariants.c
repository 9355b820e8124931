#include "tests/simulation/simulation.h"

enum { DESCRIBABLE_US = 2000000 }; /* How much turning and jumping the samples that a client keeps can describe. */

/* ---- After every tick of the server */

static void check_session(const plaza_room *room, const plaza_session *session) {
    const plaza_sessions *sessions = &room->sessions;
    const plaza_interest_set *interest = &room->replication.viewers[session->seat].interest;
    REQUIRE(plaza_sessions_find(sessions, session->identity.account) == session);
    REQUIRE(sessions->now_us - session->heard_us < ((int64_t)sessions->config.timeout_s + 4) * 1000000);
    REQUIRE(session->outbox.size <= PLAZA_OUTBOX_LIMIT && interest->count <= interest->capacity);
    const plaza_connection *connection = session->connection;
    REQUIRE(!connection || (connection->session == session && connection->state != PLAZA_CONNECTION_OPEN));
    plaza_vec3 at = plaza_room_world_pose(&room->world, session).position;
    /* Someone may be small, seated, or in a gate. */
    if (!world.plays && !plaza_park_has_room(room->world.park, at)) {
        testing_fail(__FILE__, __LINE__, "%s is in a solid at [%g, %g, %g]", session->identity.account, at.x, at.y,
                     at.z);
    }
}

static void check_connections(const plaza_net *net, uint32_t connected) {
    uint32_t with_session = 0, unsettled = 0, counted = 0, peers = 0;
    for (const plaza_connection *connection = net->connections; connection < net->connections + net->used;
         connection++) {
        const plaza_session *session = connection->session;
        with_session += session && !session->is_ending;
        unsettled += connection->state != PLAZA_CONNECTION_ADMITTED && !connection->is_released;
    }
    const ENetHost *host = stage_enet_host();
    for (size_t i = 0; i < host->peerCount; i++) {
        REQUIRE(host->peers[i].data || host->peers[i].state == ENET_PEER_STATE_DISCONNECTED);
        peers += host->peers[i].data != NULL;
    }
    for (size_t i = 0; i < PLAZA_ADDRESS_BUCKETS; i++) counted += net->limits.unsettled[i];
    REQUIRE(with_session == connected && counted == unsettled && unsettled <= net->unsettled_count);
    REQUIRE(peers == net->transports[PLAZA_ENET]->connection_count);
}

void check_server(void) {
    const plaza_room *room = stage_room();
    uint32_t active = 0, connected = 0;
    FOR_EACH_SESSION(session, &room->sessions) {
        check_session(room, session);
        active++;
        connected += session->connection != NULL;
    }
    REQUIRE(active == stage_clients() && active <= room->sessions.config.max_clients &&
            stage_counters().bad_messages == 0);
    check_connections(&stage_server()->net, connected);
    REQUIRE(stage_counters().script_errors == 0);
    check_conservation();
    world.ticks++;
}

/* ---- After every frame of a client */

static uint32_t place_in(const uint64_t *set, uint32_t count, uint64_t member) {
    uint32_t at = 0;
    while (at < count && set[at] != member) at++;
    return at;
}

static void pair_up(uint64_t *set, uint32_t *count, uint64_t member, bool enters) {
    uint32_t at = place_in(set, *count, member);
    REQUIRE(enters == (at == *count) && at < MOST_KNOWN);
    set[at] = enters ? member : set[*count - 1];
    *count = enters ? *count + 1 : *count - 1;
}

static void check_ending(player *self, const plaza_event *event) {
    plaza_status why = event->reason;
    REQUIRE(self->zone_count == 0 && self->avatar_count == 0);
    if (why == PLAZA_ERR_PROTOCOL || why == PLAZA_ERR_REPLACED || why == PLAZA_ERR_SERVER_KEY ||
        why == PLAZA_ERR_REFUSED) {
        testing_fail(__FILE__, __LINE__, "%s", plaza_client_disconnect_reason(self->actor->client)->message);
    }
    REQUIRE(event->kind == PLAZA_EVENT_DISCONNECTED || self->interrupted);
    world.restarts += event->kind == PLAZA_EVENT_RESTARTED;
    self->interrupted = self->may_be_corrected = false;
    self->last_announcement = 0;
}

static void check_event(player *self, const plaza_event *event) {
    world.digest = world.digest * 1000003 + event->kind + (uint64_t)event->time_us * 2;
    if (world.tells && event->kind != PLAZA_EVENT_AVATAR_PROFILE) {
        printf("%.3f s: %s has event %u for reason %d %s\n", (double)plaza_network_now_us() * 1e-6,
               self->actor->account, event->kind, event->reason,
               plaza_client_disconnect_reason(self->actor->client)->message);
    }
    check_trading_event(self, event);
    switch (event->kind) {
    case PLAZA_EVENT_ZONE_ENTERED:
    case PLAZA_EVENT_ZONE_EXITED:
        pair_up(self->zones, &self->zone_count, event->fixture, event->kind == PLAZA_EVENT_ZONE_ENTERED);
        break;
    case PLAZA_EVENT_AVATAR_ENTERED:
    case PLAZA_EVENT_AVATAR_LEFT:
        pair_up(self->avatars, &self->avatar_count, event->subject, event->kind == PLAZA_EVENT_AVATAR_ENTERED);
        break;
    case PLAZA_EVENT_INTERRUPTED:
    case PLAZA_EVENT_RESUMED:
        REQUIRE(self->interrupted == (event->kind == PLAZA_EVENT_RESUMED));
        world.resumes += self->interrupted;
        self->interrupted = !self->interrupted;
        break;
    case PLAZA_EVENT_RESTARTED:
    case PLAZA_EVENT_DISCONNECTED: check_ending(self, event); break;
    case PLAZA_EVENT_ANNOUNCEMENT: self->last_announcement += self->last_announcement != 0; break;
    case PLAZA_EVENT_PLACED:
        REQUIRE(event->reason == PLAZA_PLACED_TELEPORT || event->reason == PLAZA_PLACED_STANCE ||
                self->may_be_corrected);
        break;
    default: REQUIRE(event->kind != PLAZA_EVENT_OVERFLOW);
    }
}

static void check_drawing(const player *self) {
    plaza_avatar avatars[MOST_KNOWN];
    uint32_t count = plaza_client_get_avatars(self->actor->client, avatars, MOST_KNOWN, sizeof *avatars);
    REQUIRE(count == self->avatar_count);
    for (const plaza_avatar *avatar = avatars; avatar < avatars + count; avatar++) {
        REQUIRE(place_in(self->avatars, count, avatar->id) < count && avatar->id != actor_info(self->actor).avatar);
        REQUIRE(vec3_length(avatar->pose.position) < 60 && vec3_is_finite(avatar->velocity));
    }
}

void check_player(actor *subject) {
    player *self = world.players;
    while (self->actor != subject) self++;
    const plaza_session *session = plaza_sessions_find(&stage_room()->sessions, subject->account);
    self->may_be_corrected |= session && plaza_virtual_server_now_us() - session->heard_us > DESCRIBABLE_US;
    bool announced = count_events(subject, PLAZA_EVENT_ANNOUNCEMENT) > 0;
    for (size_t i = 0; i < subject->event_count; i++) check_event(self, &subject->events[i]);
    subject->event_count = 0;
    check_drawing(self);
    if (!announced || actor_info(subject).state == PLAZA_CLIENT_OFFLINE) return;
    /* Announcements are numbered, so one that was lost or repeated within a session would show. */
    uint32_t number = (uint32_t)strtoul(subject->announcement, NULL, 10);
    REQUIRE(self->last_announcement == 0 || number == self->last_announcement);
    self->last_announcement = number;
}

/* ---- Convergence, a while after the faults have stopped */

static void check_own_view(const player *self) {
    const plaza_session *session = plaza_sessions_find(&stage_room()->sessions, self->actor->account);
    plaza_client_info info = actor_info(self->actor);
    REQUIRE(info.state == PLAZA_CLIENT_INSIDE && !info.interrupted && session && session->connection);
    const plaza_overlaps *zones = &stage_room()->world.avatars[session->seat].zones;
    REQUIRE(session->avatar_id == info.avatar && session->outbox.size == 0 && info.snapshot_interval_ms == 500);
    assert_at(plaza_room_world_pose(&stage_room()->world, session).position, actor_position(self->actor), 0.02);
    REQUIRE(plaza_client_park(self->actor->client)->info.revision == stage_room()->world.park->info.revision);
    REQUIRE(self->zone_count == zones->count && self->avatar_count == world.player_count - 1);
    for (uint32_t i = 0; i < self->zone_count; i++) {
        REQUIRE(place_in(self->zones, self->zone_count, zones->list[i].user) < self->zone_count);
    }
    REQUIRE(self->last_announcement == 0 || self->last_announcement == world.announcements);
}

void check_convergence(void) {
    const player *end = world.players + world.player_count;
    assert_int_equal(stage_clients(), world.player_count);
    assert_int_equal(stage_server()->net.unsettled_count, 0);
    for (const player *self = world.players; self < end; self++) self->actor->id = actor_info(self->actor).avatar;
    for (const player *self = world.players; self < end; self++) {
        check_own_view(self);
        check_trading_convergence(self);
        for (const player *other = world.players; other < end; other++) {
            if (other == self) continue;
            plaza_avatar drawn = actor_sees(self->actor, other->actor);
            const char *name = plaza_client_avatar_name(self->actor->client, drawn.id);
            assert_at(drawn.pose.position, actor_position(other->actor), 0.02);
            REQUIRE(vec3_equal(drawn.velocity, vec3(0, 0, 0)) && name && strcmp(name, other->actor->account) == 0);
        }
    }
    for (const player *self = world.players; world.plays && self < end; self++) check_playing_convergence(self);
}
