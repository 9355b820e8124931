#include "server/core/session.h"

#include "server/core/changes.h"
#include "server/core/content.h"
#include "server/core/movement.h"
#include "server/core/snapshot.h"
#include "server/core/zones.h"
#include "sim/base/text.h"

void plaza_session_say_goodbye(plaza_room *room, const plaza_connection *connection, Plaza__Goodbye__Reason reason,
                               const char *why) {
    if (!connection->peer) return;
    char text[256];
    plaza_text_copy(text, sizeof text, why);
    Plaza__Goodbye goodbye = PLAZA__GOODBYE__INIT;
    goodbye.reason = reason;
    goodbye.message = text;
    plaza_room_send(room, connection, PLAZA_RELIABLE, &PLAZA_TO_CLIENT(GOODBYE, goodbye, &goodbye));
    room->sink.close(room->sink.context, connection->peer);
}

void plaza_session_end(plaza_room *room, plaza_connection *connection, Plaza__Goodbye__Reason reason, const char *why) {
    plaza_session *session = connection->session;
    if (session) {
        plaza_zones_leave(room, session);
        plaza_crowd_remove(&room->crowd, session->slot, plaza_room_now_ms(room));
        room->due_us[session - room->sessions] = INT64_MAX;
        session->connection = NULL;
        session->next_free = room->free_session;
        room->free_session = session;
        room->stats.clients--;
    }
    plaza_session_say_goodbye(room, connection, reason, why);
    *connection = (plaza_connection){.next_free = room->free_connection};
    room->free_connection = connection;
}

static void welcome(plaza_room *room, plaza_connection *connection, const Plaza__Hello *hello) {
    plaza_session *session = room->free_session ? room->free_session : &room->sessions[room->sessions_used++];
    room->free_session = session->next_free;
    room->due_us[session - room->sessions] = INT64_MAX;
    *session = (plaza_session){.connection = connection,
                               .slot = plaza_crowd_add(&room->crowd, hello->name, hello->outfit, hello->n_outfit),
                               .knowledge.binding = room->park->info.revision,
                               .spawn = plaza_movement_choose_spawn(room)};
    plaza_text_copy(session->name, sizeof session->name, hello->name);
    connection->session = session;
    room->stats.clients++;
    room->stats.joins++;

    Plaza__Vec3 spawn = plaza_vec3_to_wire(session->spawn.position);
    Plaza__Welcome message = PLAZA__WELCOME__INIT;
    message.avatar_id = plaza_crowd_id(&room->crowd, session->slot);
    message.slot_bits = room->crowd.codec.slot_bits;
    message.upload_interval_ms = plaza_interval_ms(room->config.upload_hz);
    message.snapshot_interval_ms = plaza_interval_ms(room->config.snapshot_hz);
    message.max_visible = room->config.max_visible;
    message.view_radius = (float)room->config.view_radius;
    message.park_hash = room->content.park_hash;
    message.park_size = room->content.park_size;
    message.content_size = room->content.size;
    message.chunk_size = plaza_chunk_size(connection);
    message.park_revision = room->park->info.revision;
    message.spawn = &spawn;
    message.spawn_yaw = session->spawn.yaw;
    plaza_room_send(room, connection, PLAZA_RELIABLE, &PLAZA_TO_CLIENT(WELCOME, welcome, &message));
    plaza_room_log(room, connection, PLAZA_LOG_DEBUG, "joined as avatar %llu", (unsigned long long)message.avatar_id);
}

/* The handlers return PLAZA_OK, or the reason for which the client is sent away. */

static plaza_status bad_message(plaza_error *error, const char *what) {
    return PLAZA_FAIL(error, PLAZA_ERR_PROTOCOL, "%s", what);
}

static plaza_status on_hello(plaza_room *room, plaza_connection *connection, const Plaza__Hello *hello,
                             plaza_error *error) {
    if (connection->session) return bad_message(error, "a second Hello");
    if (hello->protocol_version != PLAZA_PROTOCOL_VERSION) {
        return PLAZA_FAIL(error, PLAZA_ERR_VERSION, "the server speaks protocol version %d, and the client %u",
                          PLAZA_PROTOCOL_VERSION, hello->protocol_version);
    }
    if (room->stats.clients == room->config.max_clients) {
        return PLAZA_FAIL(error, PLAZA_ERR_SERVER_FULL, "the server is full: all %u places are taken",
                          room->config.max_clients);
    }
    plaza_status status = plaza_check_profile(hello->name, (const char *const *)hello->outfit, hello->n_outfit,
                                              PLAZA_ERR_PROTOCOL, error);
    if (status == PLAZA_OK) welcome(room, connection, hello);
    return status;
}

static plaza_status on_enter(plaza_room *room, plaza_session *session, const Plaza__Enter *enter, plaza_error *error) {
    if (session->inside) return bad_message(error, "a second Enter");
    if (!session->has_park) return bad_message(error, "an Enter before ParkKnown");
    if (!plaza_movement_enter(room, session, enter->path)) return bad_message(error, "an Enter with a malformed path");
    plaza_snapshots_start(room, session);
    return PLAZA_OK;
}

static plaza_status on_upload(plaza_room *room, plaza_session *session, const Plaza__Upload *upload,
                              plaza_error *error) {
    /* An upload can overtake the Enter, or a later upload. Either way its samples come again, or have come. */
    if (!session->inside || upload->sequence <= session->upload) return PLAZA_OK;
    session->upload = upload->sequence;
    session->upload_us = room->now_us;
    room->stats.uploads++;
    plaza_snapshots_hear(room, session, upload);
    return plaza_movement_upload(room, session, upload) ? PLAZA_OK
                                                        : bad_message(error, "an Upload with a malformed path");
}

static plaza_status on_leave(plaza_room *room, plaza_session *session, const Plaza__Leave *leave, plaza_error *error) {
    plaza_status status = leave->last ? on_upload(room, session, leave->last, error) : PLAZA_OK;
    if (status != PLAZA_OK) return status;
    plaza_room_log(room, session->connection, PLAZA_LOG_DEBUG, "left");
    plaza_session_end(room, session->connection, PLAZA__GOODBYE__REASON__ASKED, "");
    return PLAZA_OK;
}

static plaza_status on_ping(plaza_room *room, const plaza_connection *connection, const Plaza__Ping *ping) {
    Plaza__Pong pong = PLAZA__PONG__INIT;
    pong.client_time_us = ping->client_time_us;
    pong.time_us = room->now_us;
    plaza_room_send(room, connection, PLAZA_UNRELIABLE, &PLAZA_TO_CLIENT(PONG, pong, &pong));
    return PLAZA_OK;
}

static plaza_status dispatch(plaza_room *room, plaza_connection *connection, const Plaza__ClientMessage *message,
                             plaza_error *error) {
    plaza_session *session = connection->session;
    if (message->kind_case == PLAZA__CLIENT_MESSAGE__KIND__NOT_SET) return PLAZA_OK; /* From a newer client. */
    if (message->kind_case == PLAZA__CLIENT_MESSAGE__KIND_HELLO) {
        return on_hello(room, connection, message->hello, error);
    }
    if (!session) return bad_message(error, "a message before Hello");
    switch (message->kind_case) {
    case PLAZA__CLIENT_MESSAGE__KIND_UPLOAD: return on_upload(room, session, message->upload, error);
    case PLAZA__CLIENT_MESSAGE__KIND_PING: return on_ping(room, connection, message->ping);
    case PLAZA__CLIENT_MESSAGE__KIND_FETCH: return plaza_content_fetch(room, session, message->fetch, error);
    case PLAZA__CLIENT_MESSAGE__KIND_PARK_KNOWN:
        return plaza_changes_confirm(room, session, message->park_known, error);
    case PLAZA__CLIENT_MESSAGE__KIND_ENTER: return on_enter(room, session, message->enter, error);
    case PLAZA__CLIENT_MESSAGE__KIND_LEAVE: return on_leave(room, session, message->leave, error);
    default: return PLAZA_OK;
    }
}

/* A client may send twice its uploads and a burst of pings, and deliver as much as a time-out's worth at once. */
static bool take_quota(const plaza_room *room, plaza_connection *connection) {
    int64_t earliest_us = room->now_us - (int64_t)room->config.timeout_s * 1000000;
    connection->quota_us = PLAZA_MAX(connection->quota_us, earliest_us) + 1000000 / (2 * room->config.upload_hz + 80);
    return connection->quota_us <= room->now_us;
}

static plaza_status decode_and_dispatch(plaza_room *room, plaza_connection *connection, const uint8_t *data,
                                        size_t size, plaza_error *error) {
    if (size > PLAZA_MAX_CLIENT_MESSAGE) {
        return PLAZA_FAIL(error, PLAZA_ERR_PROTOCOL, "a message of %zu bytes, where the limit is %d", size,
                          PLAZA_MAX_CLIENT_MESSAGE);
    }
    if (!take_quota(room, connection)) return bad_message(error, "too many messages");
    plaza_decoder decoder;
    const Plaza__ClientMessage *message =
        plaza_decode(&decoder, &room->allocator, &plaza__client_message__descriptor, data, size);
    plaza_status status =
        message ? dispatch(room, connection, message, error) : bad_message(error, "a message that is not protobuf");
    plaza_decoder_release(&decoder);
    return status;
}

void plaza_session_receive(plaza_room *room, plaza_connection *connection, const uint8_t *data, size_t size) {
    plaza_error error;
    plaza_status status = decode_and_dispatch(room, connection, data, size, &error);
    if (status == PLAZA_OK) return;

    Plaza__Goodbye__Reason reason = PLAZA__GOODBYE__REASON__BAD_MESSAGE;
    if (status == PLAZA_ERR_PROTOCOL) {
        room->stats.bad_messages++;
        plaza_error_prefix(&error, "the server cannot accept what the client sent");
    } else {
        room->stats.refusals++;
        reason =
            status == PLAZA_ERR_VERSION ? PLAZA__GOODBYE__REASON__WRONG_VERSION : PLAZA__GOODBYE__REASON__SERVER_FULL;
    }
    plaza_room_log(room, connection, PLAZA_LOG_WARN, "was sent away: %s", error.message);
    plaza_session_end(room, connection, reason, error.message);
}
