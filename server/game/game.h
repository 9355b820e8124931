/* Park life: what people do in a room besides moving. It is mechanism only. What happens is told as events to the
 * park's script and to the studio's backend, and both act through the same commands. docs/rules.md describes those.
 *
 * Like the room, it opens nothing and never waits. It does its work inside the room's advance. */
#ifndef PLAZA_GAME_GAME_H
#define PLAZA_GAME_GAME_H

#include <jansson.h>

#include "server/accounts/store/publisher.h"
#include "server/world/world.h"

typedef struct plaza_game plaza_game;

#define PLAZA_SCRIPT_DEFAULTS                                                                                          \
    { .memory_mb = 32, .instructions = 1000000 }

typedef struct plaza_script_limits {
    uint32_t memory_mb, instructions;
} plaza_script_limits;

/* The other rooms of a fleet. */
typedef struct plaza_game_neighbours {
    void *context;
    /* Takes over the letter, for plaza_game_deliver wherever the account is. It may be lost. */
    void (*send)(void *context, const char *account, json_t *message);
    /* `way` has "park", and perhaps "code" or "friend". The baggage is for plaza_game_unpack. Both are borrowed. */
    plaza_status (*portal)(void *context, const plaza_identity *identity, json_t *way, const json_t *carried,
                           plaza_error *error);
} plaza_game_neighbours;

/* What it points to must outlive the life. */
typedef struct plaza_game_config {
    plaza_store *store;
    plaza_publisher *stream; /* For the backend's events, or NULL. */
    plaza_script_limits limits;
    uint64_t seed; /* It also tells this run's events and requests from those of any other. */
    int64_t (*steady_us)(void), (*unix_s)(void);
    void *context;
    void (*log)(void *context, plaza_log_level level, const char *text); /* It may be called very often. */
    const char *room_id;                                                 /* These are NULL outside a fleet. */
    const plaza_game_neighbours *neighbours;
    uint32_t guest_keep_days;                 /* Or 0 for the default. */
    struct plaza_script_scheduler *scheduler; /* Shared by a server's rooms, or NULL. */
} plaza_game_config;

/* For a room that nobody has joined yet. It is destroyed before the room. Several may share the store, but once one
 * has been destroyed while it was busy, that may only be destroyed. */
plaza_status plaza_game_create(plaza_room *room, const plaza_game_config *config, plaza_game **out, plaza_error *error);
void plaza_game_destroy(plaza_game *game);

/* Tells the backend that the room is there. hosting.h opens one from a save instead. */
void plaza_game_open(plaza_game *game);

typedef struct plaza_command plaza_command;

/* NULL if a backend has no such command. */
const plaza_command *plaza_game_find_command(const char *name);

/* Whether it is for accounts only, and so can be run anywhere. */
bool plaza_command_is_roomless(const plaza_command *command);

/* Whether an operator would want it in the log. */
bool plaza_command_is_notable(const plaza_command *command);

/* For a backend. Unless it fails, it gives a promise: an object that stays empty until the command is over, and then
 * has "result", or else "status" and "message". The caller has a reference, and may drop it at any time. */
plaza_status plaza_game_command(plaza_game *game, const plaza_command *command, json_t *arguments, json_t **promise,
                                plaza_error *error);

/* ---- In a fleet */

void plaza_game_deliver(plaza_game *game, const char *account, const json_t *message);

/* A server that dies says no goodbyes, so friends in other rooms must answer afresh to stay online. */
void plaza_game_doubt_friends(plaza_game *game);

/* Before a move: the rules hear everyone leave, timers stop, and clients' requests are refused. */
void plaza_game_quiesce(plaza_game *game);

/* For someone who has just been admitted, from another server or through a portal. The baggage may be NULL. */
void plaza_game_unpack(plaza_game *game, const char *account, const json_t *carried);

/* ---- Watching it */

/* Whether anything is on its way to the rules or the store. */
bool plaza_game_is_busy(const plaza_game *game);

/* The uint64_t fields count from the life's creation. */
typedef struct plaza_game_stats {
    uint64_t requests, refused_requests, messages, transactions, failed_transactions, script_errors, dropped_events;
    uint32_t unsettled;
    size_t script_bytes;
    uint64_t shed_requests;
    uint32_t waiting_events;
    int64_t backlog_ms; /* For how long the oldest of those, or the most overdue timer, has waited. */
} plaza_game_stats;

plaza_game_stats plaza_game_get_stats(const plaza_game *game);

#endif
