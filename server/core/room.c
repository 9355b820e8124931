#include "server/core/room.h"

#include "server/core/changes.h"
#include "server/core/movement.h"
#include "server/core/session.h"
#include "server/core/snapshot.h"
#include "sim/base/alloc.h"

enum {
    SWEEP_INTERVAL_US = 1000000,
    MIN_DATAGRAM = 512, /* Holds the longest record or profile. ENet's smallest MTU allows more. */
};

uint32_t plaza_room_connection_limit(const plaza_room_config *config) {
    return config->max_clients + config->max_clients / 4 + 64;
}

static bool allocate_tables(plaza_room *room) {
    const plaza_allocator *allocator = &room->allocator;
    const plaza_room_config *config = &room->config;
    plaza_crowd_config crowd = {.park = room->park,
                                .max_avatars = config->max_clients,
                                .max_neighbours = PLAZA_VIEW_NEIGHBOURS(config->max_visible),
                                .upload_interval_ms = plaza_interval_ms(config->upload_hz),
                                .snapshot_interval_ms = plaza_interval_ms(config->snapshot_hz)};
    if (!plaza_crowd_init(&room->crowd, allocator, &crowd)) return false;
    size_t sightings = PLAZA_VIEW_CAPACITY(config->max_visible);
    room->content = plaza_encode_park(allocator, room->park);
    room->changed = plaza_alloc(allocator, room->park->fixture_limit, sizeof *room->changed);
    room->connections = plaza_alloc(allocator, plaza_room_connection_limit(config), sizeof *room->connections);
    room->sessions = plaza_alloc(allocator, config->max_clients, sizeof *room->sessions);
    room->due_us = plaza_alloc(allocator, config->max_clients, sizeof *room->due_us);
    room->sightings = plaza_alloc(allocator, config->max_clients, sightings * sizeof *room->sightings);
    room->listing.place_of_slot = plaza_alloc(allocator, room->crowd.capacity, sizeof *room->listing.place_of_slot);
    return room->content.bytes && room->changed && room->connections && room->sessions && room->due_us &&
           room->sightings && room->listing.place_of_slot;
}

plaza_status plaza_room_create(const plaza_allocator *allocator, const plaza_room_config *config, plaza_park *park,
                               const plaza_room_sink *sink, plaza_room **out, plaza_error *error) {
    plaza_room *room = plaza_alloc(allocator, 1, sizeof *room);
    if (!room) return PLAZA_OUT_OF_MEMORY(error);
    room->allocator = plaza_allocator_copy(allocator);
    room->config = *config;
    room->park = park;
    room->sink = *sink;
    for (uint32_t i = 0; i < park->info.fixture_count; i++) {
        room->has_moving_zones |= plaza_is_moving_zone(&park->fixtures[i].spec);
    }
    if (!allocate_tables(room)) {
        plaza_room_destroy(room);
        return PLAZA_OUT_OF_MEMORY(error);
    }
    *out = room;
    return PLAZA_OK;
}

void plaza_room_destroy(plaza_room *room) {
    if (!room) return;
    plaza_crowd_release(&room->crowd);
    void *blocks[] = {room->content.bytes, room->changed,   room->connections,           room->sessions,
                      room->due_us,        room->sightings, room->listing.place_of_slot, room};
    for (size_t i = 0; i < PLAZA_COUNT(blocks); i++) plaza_free(&room->allocator, blocks[i]);
}

static int64_t deadline_us(const plaza_room *room) {
    return room->now_us + (int64_t)room->config.timeout_s * 1000000;
}

plaza_connection *plaza_room_open(plaza_room *room, void *peer, uint32_t max_datagram, int64_t now_us) {
    room->now_us = now_us;
    plaza_connection opened = {.open = true,
                               .peer = peer,
                               .max_datagram = (uint32_t)plaza_clamp(max_datagram, MIN_DATAGRAM, PLAZA_MAX_DATAGRAM),
                               .deadline_us = deadline_us(room),
                               .quota_us = INT64_MIN};
    if (room->stopped) {
        plaza_session_say_goodbye(room, &opened, PLAZA__GOODBYE__REASON__SERVER_STOPPED, "the server is stopping");
        return NULL;
    }
    if (!room->free_connection && room->connections_used == plaza_room_connection_limit(&room->config)) {
        room->stats.refusals++;
        plaza_session_say_goodbye(room, &opened, PLAZA__GOODBYE__REASON__SERVER_FULL, "the server is full");
        return NULL;
    }
    plaza_connection *connection =
        room->free_connection ? room->free_connection : &room->connections[room->connections_used++];
    room->free_connection = connection->next_free;
    *connection = opened;
    return connection;
}

/* Each pass follows one more pointer, for all the connections at once. */
void plaza_room_expect(const plaza_room *room, plaza_connection *const *connections, size_t count) {
    enum { RECENT_SAMPLES = 7 };
    const plaza_crowd *crowd = &room->crowd;
    for (size_t i = 0; i < count; i++) plaza_prefetch_line(&connections[i]->session);
    for (size_t i = 0; i < count; i++) {
        const plaza_session *session = connections[i]->session;
        if (!session) continue;
        plaza_prefetch(session, offsetof(plaza_session, wanted_profiles));
        plaza_prefetch_line(&session->zones);
    }
    for (size_t i = 0; i < count; i++) {
        const plaza_session *session = connections[i]->session;
        if (!session) continue;
        plaza_prefetch_line(&crowd->avatars[session->slot]);
        plaza_prefetch_line(&crowd->records[session->slot]);
        plaza_prefetch_line(&crowd->centers[session->slot]);
    }
    for (size_t i = 0; i < count; i++) {
        if (connections[i]->session) plaza_crowd_prefetch_history(crowd, connections[i]->session->slot, RECENT_SAMPLES);
    }
}

void plaza_room_receive(plaza_room *room, plaza_connection *connection, const uint8_t *data, size_t size,
                        int64_t now_us) {
    room->now_us = now_us;
    plaza_session_receive(room, connection, data, size);
    if (connection->session) connection->deadline_us = deadline_us(room);
}

void plaza_room_lost(plaza_room *room, plaza_connection *connection, int64_t now_us) {
    room->now_us = now_us;
    if (connection->session) plaza_room_log(room, connection, PLAZA_LOG_INFO, "lost its connection");
    connection->peer = NULL;
    plaza_session_end(room, connection, PLAZA__GOODBYE__REASON__TIMEOUT, "");
}

static void dismiss_the_silent(plaza_room *room) {
    for (uint32_t i = 0; i < room->connections_used; i++) {
        plaza_connection *connection = &room->connections[i];
        if (!connection->open) continue;
        bool heedless = connection->session && plaza_changes_are_overdue(room, connection->session);
        if (room->now_us < connection->deadline_us && !heedless) continue;
        plaza_room_log(room, connection, PLAZA_LOG_INFO, "timed out");
        plaza_session_end(room, connection, PLAZA__GOODBYE__REASON__TIMEOUT, "the client was silent for too long");
    }
}

void plaza_room_advance(plaza_room *room, int64_t now_us) {
    room->now_us = now_us;
    room->tick++;
    room->chunks_in_tick = 0;
    plaza_changes_announce(room);
    plaza_crowd_advance(&room->crowd, plaza_room_now_ms(room));
    plaza_snapshots_send_due(room);
    if (now_us - room->swept_us >= SWEEP_INTERVAL_US) {
        room->swept_us = now_us;
        dismiss_the_silent(room);
    }
}

plaza_status plaza_room_teleport(plaza_room *room, uint64_t avatar_id, plaza_vec3 position, float yaw, int64_t now_us) {
    room->now_us = now_us;
    if (!plaza_park_has_room(room->park, position) || !isfinite(yaw)) return PLAZA_ERR_ARGUMENT;
    for (plaza_session *session = room->sessions; session < room->sessions + room->sessions_used; session++) {
        if (!session->connection || !session->inside || plaza_crowd_id(&room->crowd, session->slot) != avatar_id) {
            continue;
        }
        plaza_movement_teleport(room, session, position, yaw);
        return PLAZA_OK;
    }
    return PLAZA_ERR_STALE_ID;
}

void plaza_room_stop(plaza_room *room, const char *why, int64_t now_us) {
    room->now_us = now_us;
    room->stopped = true;
    for (uint32_t i = 0; i < room->connections_used; i++) {
        if (!room->connections[i].open) continue;
        plaza_session_end(room, &room->connections[i], PLAZA__GOODBYE__REASON__SERVER_STOPPED, why);
    }
}

plaza_room_stats plaza_room_get_stats(const plaza_room *room) {
    return room->stats;
}
