/* Events on their way to the script and to the backend's stream. They wait in a queue, so no handler runs inside
 * another, or while the room is in the middle of a change. */
#ifndef PLAZA_GAME_EVENT_QUEUE_H
#define PLAZA_GAME_EVENT_QUEUE_H

#include "server/game/state.h"

enum { PLAZA_MAX_EVENTS = 65536 };

/* Ends with NULL. */
extern const char *const plaza_event_names[PLAZA_EVENT_KINDS + 1];

typedef struct plaza_queued_event {
    json_t *event;
    uint64_t pending; /* The id of the pending request that the handler's results decide, or 0. */
    plaza_event_kind kind;
    plaza_status status; /* A transaction's outcome, which is the reply unless the handler decides otherwise. */
    plaza_cause cause;
    int64_t added_ms;
    bool restored; /* The event comes from the room's save, and is for the script only. */
} plaza_queued_event;

void plaza_events_release(plaza_game *game);

/* Whether the script or the backend would get an event of this kind. */
bool plaza_events_wanted(const plaza_game *game, plaza_event_kind kind);

/* Takes over `next.event`, which may be NULL for want of memory. */
void plaza_events_add(plaza_game *game, plaza_queued_event next);

/* NULL when out of memory. */
json_t *plaza_start_event(const plaza_game *game, bool reloaded);

/* Takes the oldest event, whose JSON becomes the caller's. The queue must not be empty. */
plaza_queued_event plaza_events_take(plaza_game *game);

/* When the oldest event was added, or INT64_MAX. */
int64_t plaza_events_waiting_since_ms(const plaza_game *game);

/* Lists the queued events for a save, except requests, whose clients are told that they failed. The list shares the
 * events, so none may be handled while it is in use. NULL when out of memory. */
json_t *plaza_events_describe(plaza_game *game);
/* Queues one entry of a list from plaza_events_describe. */
void plaza_events_restore(plaza_game *game, const json_t *saved);

/* Sets the event's "type", "park" and "room", and its "id" unless it has one. It does nothing without a stream. */
void plaza_event_stream_add(plaza_game *game, const char *type, json_t *event);

/* Prepares, before the commit, the `stored` event of an applied transaction: sets its "id" and "time", and gives the
 * text for the outbox, from malloc, as plaza_event_stream_add will publish it. Needs a stream; a full outbox fails. */
plaza_status plaza_event_stream_prepare(plaza_game *game, json_t *event, char **text, plaza_error *error);

plaza_command_handler plaza_command_emit;

#endif
