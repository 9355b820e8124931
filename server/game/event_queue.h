/* What has happened, on its way to the script and to the backend's stream. Events wait in a queue, so no handler runs
 * inside another, or while the room is in the middle of something. */
#ifndef PLAZA_GAME_EVENT_QUEUE_H
#define PLAZA_GAME_EVENT_QUEUE_H

#include "server/game/state.h"

/* Up to a NULL. */
extern const char *const plaza_event_names[PLAZA_EVENT_KINDS + 1];

typedef struct plaza_queued_event {
    json_t *event;
    uint64_t pending; /* The id of the request that it decides, or 0. */
    plaza_event_kind kind;
    plaza_status status; /* Of a transaction. */
    plaza_cause cause;
    int64_t added_ms;
    bool restored; /* It was saved with the room, and is for the script only. */
} plaza_queued_event;

/* Returns false when out of memory. Either way, plaza_events_release must follow. */
bool plaza_events_init(plaza_game *game);
void plaza_events_release(plaza_game *game);

/* Whether anyone would hear of it. */
bool plaza_events_wanted(const plaza_game *game, plaza_event_kind kind);

/* Takes over the event, which may be NULL for want of memory. What its handler returns decides the matter, if any. */
void plaza_events_add(plaza_game *game, plaza_event_kind kind, uint64_t pending, json_t *event);
/* For one that a checkpoint may have foretold. */
void plaza_events_add_caused(plaza_game *game, plaza_event_kind kind, plaza_cause cause, json_t *event);
/* Here the matter ends with this outcome, unless the handler decides otherwise. */
void plaza_events_add_stored(plaza_game *game, uint64_t pending, plaza_cause cause, const plaza_error *outcome,
                             json_t *event);

/* NULL when out of memory. */
json_t *plaza_start_event(const plaza_game *game, bool reloaded);

/* The oldest, whose JSON is the caller's. There must be one. */
plaza_queued_event plaza_events_take(plaza_game *game);

bool plaza_events_are_waiting(const plaza_game *game);
uint32_t plaza_events_count(const plaza_game *game);
/* When the oldest was added, or INT64_MAX. */
int64_t plaza_events_waiting_since_ms(const plaza_game *game);

/* For a save: a list of those that wait, without the requests, whose clients are told that they failed. It shares the
 * events, so none may be handled while it is in use. NULL when out of memory. */
json_t *plaza_events_describe(plaza_game *game);
/* Queues one entry of such a list. */
void plaza_events_restore(plaza_game *game, const json_t *saved);

#endif
