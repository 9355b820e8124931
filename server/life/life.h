/* Park life: what people do in a room besides moving. It is mechanism only. What happens is told as events to the
 * park's script and to the studio's backend, and both act through the same commands. docs/rules.md describes those.
 *
 * Like the room, it opens nothing and never waits. It does its work inside the room's advance. */
#ifndef PLAZA_LIFE_H
#define PLAZA_LIFE_H

#include <jansson.h>

#include "server/core/room.h"
#include "server/store/store.h"

typedef struct plaza_life plaza_life;

#define PLAZA_SCRIPT_DEFAULTS                                                                                          \
    { .memory_mb = 32, .instructions = 1000000 }

typedef struct plaza_script_limits {
    uint32_t memory_mb, instructions;
} plaza_script_limits;

/* What it points to must outlive the life. */
typedef struct plaza_life_config {
    plaza_store *store;
    plaza_store *stream; /* For the backend's events, or NULL. */
    plaza_script_limits limits;
    uint64_t seed; /* It also tells this run's events and requests from those of any other. */
    int64_t (*steady_us)(void), (*unix_s)(void);
    void *context;
    void (*log)(void *context, plaza_log_level level, const char *text); /* It may be called very often. */
} plaza_life_config;

/* For a room that nobody has joined yet. It is destroyed before the room, and then the stores may only be destroyed. */
plaza_status plaza_life_create(plaza_room *room, const plaza_life_config *config, plaza_life **out, plaza_error *error);
void plaza_life_destroy(plaza_life *life);

/* Runs this script from now on, with the state and the timers of the last. A failure keeps the last. */
plaza_status plaza_life_load_rules(plaza_life *life, const char *name, const char *source, size_t size,
                                   plaza_error *error);

typedef struct plaza_command plaza_command;

/* NULL if a backend has no such command. */
const plaza_command *plaza_life_find_command(const char *name);

/* Whether an operator would want it in the log. */
bool plaza_command_is_notable(const plaza_command *command);

/* For a backend. Unless it fails, it gives a promise: an object that stays empty until the command is over, and then
 * has "result", or else "status" and "message". The caller has a reference, and may drop it at any time. */
plaza_status plaza_life_command(plaza_life *life, const plaza_command *command, json_t *arguments, json_t **promise,
                                plaza_error *error);

/* Whether anything is on its way to the rules, the store or the stream. */
bool plaza_life_is_busy(const plaza_life *life);

/* All but the last three count from the life's creation. */
typedef struct plaza_life_stats {
    uint64_t asks, refused_asks, messages, transactions, failed_transactions, script_errors, published_events,
        dropped_events;
    uint32_t unsettled, unpublished;
    size_t script_bytes;
} plaza_life_stats;

plaza_life_stats plaza_life_get_stats(const plaza_life *life);

#endif
