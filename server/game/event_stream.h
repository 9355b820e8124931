/* A room's events as the backend gets them. The server's publisher takes them to the stream. */
#ifndef PLAZA_GAME_EVENT_STREAM_H
#define PLAZA_GAME_EVENT_STREAM_H

#include "server/game/state.h"

/* Sets the event's "type", "park" and "room", and its "id" unless it has one. It does nothing without a stream. */
void plaza_event_stream_add(plaza_game *game, const char *type, json_t *event);

/* For the `stored` event that a transaction will have if it is applied, before its commit. Sets its "id" and "time",
 * and gives the text for the outbox, which is from malloc and is what plaza_event_stream_add will publish. It needs a
 * stream, and fails while the outbox is full. */
plaza_status plaza_event_stream_prepare(plaza_game *game, json_t *event, char **text, plaza_error *error);

plaza_command_handler plaza_command_emit;

#endif
