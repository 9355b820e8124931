#include "server/world/world.h"

#include "server/replication/snapshot.h"
#include "server/session/admission.h"
#include "server/session/receive.h"
#include "server/session/sessions.h"
#include "server/world/level_sync.h"
#include "sim/base/alloc.h"

enum { MIN_DATAGRAM = 512 }; /* Holds the longest record or profile. ENet's smallest MTU allows more. */

uint32_t plaza_room_connection_limit(const plaza_room_config *config) {
    return config->max_clients + config->max_clients / 4 + 64;
}

static bool allocate_tables(plaza_room *room) {
    const plaza_allocator *allocator = &room->allocator;
    const plaza_room_config *config = &room->config;
    plaza_entities_config entities = {.park = room->park,
                                      .max_avatars = config->max_clients,
                                      .max_neighbours = PLAZA_INTEREST_NEIGHBOURS(config->rates.max_visible),
                                      .upload_interval_ms = plaza_interval_ms(config->rates.upload_hz),
                                      .snapshot_interval_ms = plaza_interval_ms(config->rates.snapshot_hz)};
    if (!plaza_entities_init(&room->entities, allocator, &entities)) return false;
    if (!plaza_global_state_init(&room->global_state, allocator, room->park->info.venue_count)) return false;
    size_t entries = PLAZA_INTEREST_CAPACITY(config->rates.max_visible);
    room->changed = plaza_alloc(allocator, 2 * (size_t)room->park->fixture_limit, sizeof *room->changed);
    room->connections = plaza_alloc(allocator, plaza_room_connection_limit(config), sizeof *room->connections);
    room->sessions = plaza_alloc(allocator, config->max_clients, sizeof *room->sessions);
    room->due_us = plaza_alloc(allocator, config->max_clients, sizeof *room->due_us);
    room->marks = plaza_alloc(allocator, config->max_clients, sizeof *room->marks);
    room->entries = plaza_alloc(allocator, config->max_clients, entries * sizeof *room->entries);
    room->list.place_of_slot = plaza_alloc(allocator, room->entities.capacity, sizeof *room->list.place_of_slot);
    return room->changed && room->connections && room->sessions && room->due_us && room->marks && room->entries &&
           room->list.place_of_slot;
}

plaza_status plaza_room_create(const plaza_allocator *allocator, const plaza_room_config *config, plaza_park *park,
                               const plaza_room_sink *sink, plaza_room **out, plaza_error *error) {
    plaza_status status = plaza_prepare_content(park, error);
    if (status != PLAZA_OK) return status;
    plaza_room *room = plaza_alloc(allocator, 1, sizeof *room);
    if (!room) return PLAZA_OUT_OF_MEMORY(error);
    room->allocator = plaza_allocator_copy(allocator);
    room->config = *config;
    room->most_visible = config->rates.max_visible;
    room->fastest_upload_hz = config->rates.upload_hz;
    room->park = park;
    room->sink = *sink;
    room->content = park->content;
    for (uint32_t i = 0; park->info.platform_count && i < park->info.fixture_count; i++) {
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
    for (uint32_t i = 0; i < room->sessions_used; i++) {
        plaza_outbox_release(&room->sessions[i].outbox, &room->allocator);
    }
    plaza_entities_release(&room->entities);
    plaza_global_state_release(&room->global_state, &room->allocator);
    void *blocks[] = {room->changed, room->connections, room->sessions,           room->due_us,
                      room->marks,   room->entries,     room->list.place_of_slot, room};
    for (size_t i = 0; i < PLAZA_COUNT(blocks); i++) plaza_free(&room->allocator, blocks[i]);
}

plaza_connection *plaza_room_open(plaza_room *room, void *peer, uint32_t max_datagram, int64_t now_us) {
    room->now_us = now_us;
    if (room->stopped) {
        plaza_say_goodbye(room, peer, PLAZA_ERR_SERVER_STOPPED, "the server is stopping");
        return NULL;
    }
    if (!room->free_connection && room->connections_used == plaza_room_connection_limit(&room->config)) {
        room->stats.refusals++;
        plaza_say_goodbye(room, peer, PLAZA_ERR_SERVER_FULL, "the server is full");
        return NULL;
    }
    plaza_connection *connection =
        room->free_connection ? room->free_connection : &room->connections[room->connections_used++];
    room->free_connection = connection->next_free;
    *connection =
        (plaza_connection){.open = true,
                           .peer = peer,
                           .max_datagram = (uint32_t)plaza_clamp(max_datagram, MIN_DATAGRAM, PLAZA_MAX_DATAGRAM),
                           .hello_by_us = now_us + PLAZA_HELLO_TIMEOUT_US,
                           .quota_us = INT64_MIN};
    return connection;
}

/* Each pass follows one more pointer, for all the connections at once. */
void plaza_room_expect(const plaza_room *room, plaza_connection *const *connections, size_t count) {
    enum { RECENT_SAMPLES = 7 };
    const plaza_entities *entities = &room->entities;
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
        plaza_prefetch_line(&entities->avatars[session->slot]);
        plaza_prefetch_line(&entities->records[session->slot]);
        plaza_prefetch_line(&entities->centers[session->slot]);
    }
    for (size_t i = 0; i < count; i++) {
        if (connections[i]->session) {
            plaza_entities_prefetch_history(entities, connections[i]->session->slot, RECENT_SAMPLES);
        }
    }
}

void plaza_room_receive(plaza_room *room, plaza_connection *connection, const uint8_t *data, size_t size,
                        int64_t now_us) {
    room->now_us = now_us;
    room->messages_in_tick++;
    plaza_session_receive(room, connection, data, size);
}

void plaza_room_lost(plaza_room *room, plaza_connection *connection, int64_t now_us) {
    room->now_us = now_us;
    if (connection->session) plaza_session_log(room, connection->session, PLAZA_LOG_DEBUG, "lost its link");
    connection->peer = NULL;
    plaza_connection_close(room, connection, PLAZA_OK, "");
}

void plaza_room_advance(plaza_room *room, int64_t now_us) {
    room->now_us = now_us;
    room->tick++;
    room->messages_in_last_tick = room->messages_in_tick;
    room->chunks_in_tick = room->messages_in_tick = 0;
    if (room->hooks) room->hooks->advance(room->hooks_context);
    plaza_changes_announce(room);
    plaza_entities_advance(&room->entities, plaza_room_now_ms(room));
    plaza_rounds_advance(room);
    plaza_snapshots_send_due(room);
}

void plaza_room_stop(plaza_room *room, const char *why, int64_t now_us) {
    room->now_us = now_us;
    room->stopped = true;
    for (plaza_session *at = room->sessions; at < room->sessions + room->sessions_used; at++) {
        if (at->active) plaza_session_end(room, at, PLAZA_ERR_SERVER_STOPPED, why);
    }
    for (plaza_connection *at = room->connections; at < room->connections + room->connections_used; at++) {
        if (at->open) plaza_connection_close(room, at, PLAZA_ERR_SERVER_STOPPED, why);
    }
}

plaza_room_stats plaza_room_get_stats(const plaza_room *room) {
    return room->stats;
}
