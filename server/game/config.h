/* What a room's game is made from. */
#ifndef PLAZA_GAME_CONFIG_H
#define PLAZA_GAME_CONFIG_H

#include <jansson.h>

#include "server/accounts/store/publisher.h"
#include "server/game/scheduler.h"

typedef struct plaza_game plaza_game;

#define PLAZA_SCRIPT_DEFAULTS                                                                                          \
    { .memory_mb = 32, .instructions = 1000000 }

typedef struct plaza_script_limits {
    uint32_t memory_mb, instructions;
} plaza_script_limits;

/* Where portals can lead. The fleet keeps this up to date. */
typedef struct plaza_portal_targets {
    json_t *parks; /* An object with the parks' names as keys, or NULL if only the fleet's directory knows them. */
    bool is_directory_down;
} plaza_portal_targets;

/* Everything that the config points to must outlive the game. */
typedef struct plaza_game_config {
    plaza_store *store;
    plaza_publisher *stream; /* For the backend's events, or NULL. */
    plaza_script_limits limits;
    uint64_t seed;       /* Also distinguishes this run's events and requests from those of any other run. */
    const char *room_id; /* NULL for a single server's main room. */
    bool is_movable;     /* The save may come from another server, with other rules, and is still restored whole. */
    uint32_t guest_keep_days;          /* Or 0 for the default. */
    plaza_script_scheduler *scheduler; /* Shared by a server's rooms. */
    const plaza_portal_targets *portals;
} plaza_game_config;

#endif
