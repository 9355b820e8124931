#include "server/session/session.h"

#include <assert.h>
#include <stdarg.h>
#include <stdio.h>

static size_t pack(const Plaza__ServerMessage *message, uint8_t bytes[PLAZA_MAX_DATAGRAM]) {
    assert(plaza__server_message__get_packed_size(message) <= PLAZA_MAX_DATAGRAM);
    return plaza__server_message__pack(message, bytes);
}

void plaza_room_send(plaza_room *room, void *peer, plaza_channel channel, const Plaza__ServerMessage *message) {
    uint8_t bytes[PLAZA_MAX_DATAGRAM];
    room->sink.send(room->sink.context, peer, channel, bytes, pack(message, bytes));
}

void plaza_session_tell(plaza_room *room, plaza_session *session, Plaza__ServerMessage *message) {
    uint8_t bytes[PLAZA_MAX_DATAGRAM];
    message->number = session->outbox.sent + 1;
    size_t size = pack(message, bytes);
    plaza_outbox_keep(&session->outbox, &room->allocator, bytes, size, PLAZA_OUTBOX_LIMIT);
    if (session->connection) {
        room->sink.send(room->sink.context, session->connection->peer, PLAZA_RELIABLE, bytes, size);
    }
}

Plaza__Rates plaza_room_rates_to_wire(const plaza_room *room) {
    Plaza__Rates wire = PLAZA__RATES__INIT;
    wire.upload_interval_ms = plaza_interval_ms(room->config.rates.upload_hz);
    wire.snapshot_interval_ms = plaza_interval_ms(room->config.rates.snapshot_hz);
    wire.max_visible = room->config.rates.max_visible;
    return wire;
}

void plaza_session_log(plaza_room *room, const plaza_session *session, plaza_log_level level, const char *format, ...) {
    char text[640];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    room->sink.log(room->sink.context, session->connection ? session->connection->peer : NULL, &session->identity,
                   level, text);
}
