#include "server/core/state.h"

#include <assert.h>
#include <stdarg.h>
#include <stdio.h>

void plaza_room_send(plaza_room *room, const plaza_connection *connection, plaza_channel channel,
                     const Plaza__ServerMessage *message) {
    if (!connection->peer) return;
    uint8_t bytes[PLAZA_MAX_DATAGRAM];
    assert(plaza__server_message__get_packed_size(message) <= sizeof bytes);
    room->sink.send(room->sink.context, connection->peer, channel, bytes, plaza__server_message__pack(message, bytes));
}

void plaza_room_log(plaza_room *room, const plaza_connection *connection, plaza_log_level level, const char *format,
                    ...) {
    char text[640];
    int length = connection->session ? snprintf(text, sizeof text, "\"%s\" ", connection->session->name) : 0;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text + length, sizeof text - (size_t)length, format, arguments);
    va_end(arguments);
    room->sink.log(room->sink.context, connection->peer, level, text);
}
