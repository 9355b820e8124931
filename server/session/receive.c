#include "server/session/receive.h"

#include <stdio.h>

#include "server/replication/snapshot.h"
#include "server/session/admission.h"
#include "server/world/level_download.h"
#include "server/world/level_sync.h"
#include "server/world/movement.h"

/* Messages in a tick. Long ticks look like jitter to clients, and more Pings in answer would make them longer still. */
enum { CROWDED = 1000 };

/* The handlers return PLAZA_OK, or the reason for which the client is sent away. */

static plaza_status bad_message(plaza_error *error, const char *what) {
    return PLAZA_FAIL(error, PLAZA_ERR_PROTOCOL, "%s", what);
}

static plaza_status on_enter(plaza_room *room, plaza_session *session, const Plaza__Enter *enter, plaza_error *error) {
    if (session->inside) return bad_message(error, "a second Enter");
    if (!session->has_park) return bad_message(error, "an Enter before ParkKnown");
    if (!plaza_movement_enter(room, session, enter->path)) return bad_message(error, "an Enter with a malformed path");
    plaza_snapshots_start(room, session);
    if (room->hooks) room->hooks->enter(room->hooks_context, session);
    return PLAZA_OK;
}

static plaza_status on_upload(plaza_room *room, plaza_session *session, const Plaza__Upload *upload,
                              plaza_error *error) {
    /* An upload can overtake the Enter, or a later upload. Either way its samples come again, or have come. */
    if (!session->inside || upload->sequence <= session->upload) return PLAZA_OK;
    session->upload = upload->sequence;
    session->upload_us = room->now_us;
    room->stats.uploads++;
    if (upload->heard) plaza_outbox_confirm(&session->outbox, &room->allocator, upload->heard);
    plaza_snapshots_hear(room, session, upload);
    return plaza_movement_upload(room, session, upload) ? PLAZA_OK
                                                        : bad_message(error, "an Upload with a malformed path");
}

static plaza_status on_leave(plaza_room *room, plaza_session *session, const Plaza__Leave *leave, plaza_error *error) {
    plaza_status status = leave->last ? on_upload(room, session, leave->last, error) : PLAZA_OK;
    if (status != PLAZA_OK) return status;
    plaza_session_log(room, session, PLAZA_LOG_DEBUG, "left");
    plaza_session_end(room, session, PLAZA_OK, "");
    return PLAZA_OK;
}

static plaza_status on_ping(plaza_room *room, const plaza_connection *connection, const Plaza__Ping *ping) {
    Plaza__Pong pong = PLAZA__PONG__INIT;
    pong.client_time_us = ping->client_time_us;
    pong.time_us = room->now_us;
    pong.crowded = room->messages_in_last_tick > CROWDED;
    plaza_room_send(room, connection->peer, PLAZA_UNRELIABLE, &PLAZA_TO_CLIENT(PONG, pong, &pong));
    return PLAZA_OK;
}

static plaza_status dispatch(plaza_room *room, plaza_connection *connection, const Plaza__ClientMessage *message,
                             plaza_error *error) {
    plaza_session *session = connection->session;

    if (message->kind_case == PLAZA__CLIENT_MESSAGE__KIND_HELLO) {
        return session ? bad_message(error, "a second Hello")
                       : plaza_admission_hello(room, connection, message->hello, error);
    }
    if (!session) return message->kind_case ? bad_message(error, "a message before Hello") : PLAZA_OK;
    session->heard_us = room->now_us;
    if (!session->inside) plaza_movement_await_entry(room, session);
    if (message->number) {
        if (message->number != session->heard + 1) return bad_message(error, "a message out of turn");
        session->heard++;
    }
    switch (message->kind_case) {
    case PLAZA__CLIENT_MESSAGE__KIND_UPLOAD: return on_upload(room, session, message->upload, error);
    case PLAZA__CLIENT_MESSAGE__KIND_PING: return on_ping(room, connection, message->ping);
    case PLAZA__CLIENT_MESSAGE__KIND_FETCH: return plaza_content_fetch(room, session, message->fetch, error);
    case PLAZA__CLIENT_MESSAGE__KIND_PARK_KNOWN:
        return plaza_changes_confirm(room, session, message->park_known, error);
    case PLAZA__CLIENT_MESSAGE__KIND_ENTER: return on_enter(room, session, message->enter, error);
    case PLAZA__CLIENT_MESSAGE__KIND_LEAVE: return on_leave(room, session, message->leave, error);
    case PLAZA__CLIENT_MESSAGE__KIND_ASK:
        if (!message->number) return bad_message(error, "an Ask without a number");
        if (room->hooks) room->hooks->ask(room->hooks_context, session, message->number, message->ask);
        return PLAZA_OK;
    default: return PLAZA_OK; /* From a newer client. */
    }
}

/* A client may send twice its uploads and a burst of pings, and deliver half a minute of that at once. */
static bool take_quota(const plaza_room *room, plaza_connection *connection) {
    int64_t earliest_us = room->now_us - 30000000;
    connection->quota_us = PLAZA_MAX(connection->quota_us, earliest_us) + 1000000 / (2 * room->fastest_upload_hz + 80);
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

    if (status == PLAZA_ERR_PROTOCOL) {
        room->stats.bad_messages++;
        plaza_error_prefix(&error, "the server cannot accept what the client sent");
    } else {
        room->stats.refusals++;
    }
    plaza_session *session = connection->session;
    char text[sizeof error.message + 16];
    snprintf(text, sizeof text, "was sent away: %s", error.message);
    room->sink.log(room->sink.context, connection->peer, session ? &session->identity : NULL, PLAZA_LOG_WARN, text);
    if (session) {
        plaza_session_end(room, session, status, error.message);
    } else {
        plaza_connection_close(room, connection, status, error.message);
    }
}
