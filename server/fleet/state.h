/* A server's rooms and its part in a fleet, shared by the files of this folder. A single server is a fleet of one. It
 * has no directory in Redis, and local_directory.h answers for its own rooms instead. */
#ifndef PLAZA_FLEET_STATE_H
#define PLAZA_FLEET_STATE_H

#include <stdio.h>

#include "server/fleet/catalog.h"
#include "server/fleet/checkpoints.h"
#include "server/fleet/directory.h"
#include "server/fleet/overload.h"

/* The id of a server, a room or a session. Redis's Lua has no 64-bit integers. */
typedef struct plaza_hex {
    char text[17];
} plaza_hex;

static inline plaza_hex plaza_hex_of(uint64_t number) {
    plaza_hex hex;
    snprintf(hex.text, sizeof hex.text, "%016llx", (unsigned long long)number);
    return hex;
}

typedef enum plaza_room_state {
    PLAZA_ROOM_RESTORING, /* Its save is being read. */
    PLAZA_ROOM_OPEN,
    PLAZA_ROOM_QUIESCING, /* Its rules and its transactions are coming to rest, before a move. */
    PLAZA_ROOM_SAVING,    /* Its last save is on its way to the store. */
    PLAZA_ROOM_MOVING,    /* The directory is finding it a server. */
    PLAZA_ROOM_EMPTYING,  /* Its people are being sent on, and then it closes. */
    PLAZA_ROOM_STAND_IN,  /* Nobody joins it. It runs the commands that need no room. */
} plaza_room_state;

/* One copy of a park, with its part of each stage of the tick. */
typedef struct plaza_room {
    plaza_sessions sessions;
    plaza_room_world world;
    plaza_game *game;
    plaza_replication replication;

    struct plaza_room *next;
    struct plaza_fleet *fleet;
    plaza_room_state state;
    char id[sizeof(plaza_hex)];    /* "" for the main room. */
    char code[PLAZA_MAX_CODE + 1]; /* "" unless it is private. */
    const plaza_catalog_entry *hosted;
    plaza_checkpoints checkpoints;
    bool is_permanent; /* It is a single server's first room of its park, and is saved under the park's name. */
    bool is_reloading; /* Its rules are being read again. */

    json_t *parties; /* The local directory's: the seats that each party holds. */
    uint32_t queued; /* Likewise: the joins that wait for a seat here. */
    int64_t used_us; /* Likewise: when the room was last in use. */

    json_t *expected; /* After a move, by account: the state that people bring from the last server. */
    int64_t expected_until_us, deadline_us;
    uint32_t mismatches;
    bool movable;                 /* While draining: another server has the places for it. */
    plaza_server_address forward; /* Where its people go. Zeroed, it is any other server. */
} plaza_room;

/* What the config points to must outlive the fleet. */
typedef struct plaza_fleet_config {
    plaza_hex id;
    plaza_server_address address;
    const char *redis; /* The URL of the directory, or NULL on a single server. */
    plaza_catalog *catalog;
    plaza_room_config room; /* With the places of the whole server. */
    uint32_t room_size, private_room_size, drain_s;
    bool fresh_room;
    plaza_game_config game; /* What all the rooms' games have in common. */
    plaza_worker *worker;
} plaza_fleet_config;

/* The state of pending_portals.h. Each object is by account. */
typedef struct plaza_pending_portals {
    json_t *entries;  /* "since_us", and "portal" unless the account is known to have none. */
    json_t *reading;  /* Those whose documents are being read. */
    json_t *unstored; /* Those whose entries have changed: true once a write has been given the latest change. */
    plaza_job_queue completions;
    bool writing;
    int64_t retry_us;
} plaza_pending_portals;

typedef struct plaza_fleet {
    plaza_fleet_config config;
    plaza_session_context *context;
    plaza_runtime *runtime;
    plaza_random random;
    int64_t now_us;
    plaza_room *rooms; /* The first is the main room, which is a stand-in if there is a directory. */
    plaza_script_scheduler scheduler;
    plaza_blob_channel saves;
    plaza_portal_targets portals;
    plaza_rates wanted_rates;
    plaza_overload_level overload;
    bool is_stopping;

    struct plaza_queued_join *join_queue;  /* Oldest first. */
    uint32_t reserved;                     /* The places that are held for joins on a single server. */
    uint32_t waiting, authenticating;      /* The joins in the queue, and those among them that wait for the store. */
    plaza_pending_portals pending_portals; /* The local directory's. */
    struct {
        struct plaza_moderation_task *tasks; /* Kicks and bans that wait for the store. */
        uint32_t count;
        bool troubled;
    } moderation;

    plaza_directory *directory; /* NULL on a single server, which uses nothing below. */
    json_t *fetching;           /* The ids of the rooms that the directory is being asked about. */
    json_t *promises;           /* The admin API's, by the id in the operation that each waits for. */
    json_t *relayed, *served;   /* Commands that other servers run for this one, and that it runs for them. */
    struct plaza_ban_migration {
        bool calling, done; /* Nobody gets a seat until it is done. */
        int64_t retry_us;
        json_t *bans;
        plaza_ban_edit *edits;
        uint32_t count;
    } ban_migration;
    uint32_t server_count;  /* This one, and the others that are not draining. */
    uint32_t unsaved_rooms; /* Rooms that have left during the drain without a last save. */
    uint64_t redirects, rooms_moved;
    bool leased, expired, heartbeat_pending, resigning, resigned;
    int64_t heartbeat_us, audit_us, stopping_since_us;
    char inbox[48], news[48], servers_changed[64]; /* Cursors into the directory. */
} plaza_fleet;

#define PLAZA_SHUTDOWN_WHY "the server is shutting down"

#define FOR_EACH_ROOM(room, fleet) for (plaza_room * (room) = (fleet)->rooms; (room); (room) = (room)->next)

#define PLAZA_FLEET_LOG(fleet, ...) plaza_log(&(fleet)->runtime->logger, __VA_ARGS__)

static inline const char *plaza_room_park_name(const plaza_room *room) {
    return room->world.park->info.name;
}

/* NULL for the main room, so that JSON leaves it out. */
static inline const char *plaza_room_id(const plaza_room *room) {
    return *room->id ? room->id : NULL;
}

static inline bool plaza_fleet_store_is_down(const plaza_fleet *fleet) {
    return plaza_store_get_stats(fleet->config.game.store)->trouble.status != PLAZA_OK;
}

/* How much of a stop's time rooms have for finishing their transactions. The rest is for saving them. */
static inline int64_t plaza_settling_us(uint32_t drain_s) {
    return (int64_t)drain_s * 1000000 * 2 / 3;
}

#endif
