/* What has happened, on its way to the script and to the backend's stream. Events wait in a queue, so no handler runs
 * inside another, or while the room is in the middle of something. */
#ifndef PLAZA_GAME_EVENT_QUEUE_H
#define PLAZA_GAME_EVENT_QUEUE_H

#include "server/game/state.h"

typedef enum plaza_event_kind {
    PLAZA_ON_START,
    PLAZA_ON_JOIN,
    PLAZA_ON_LEAVE,
    PLAZA_ON_ENTER,
    PLAZA_ON_EXIT,
    PLAZA_ON_INTERACTION,
    PLAZA_ON_REQUEST,
    PLAZA_ON_MESSAGE,
    PLAZA_ON_STORED,
    PLAZA_ON_TIMER,
    PLAZA_EVENT_KINDS
} plaza_event_kind;

/* Up to a NULL. */
extern const char *const plaza_event_names[PLAZA_EVENT_KINDS + 1];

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

/* Handles those that are waiting and the timers that are due, but begins none after this time. */
void plaza_events_advance(plaza_game *game, int64_t until_us);
void plaza_events_watch_backlog(plaza_game *game);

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
