/* The state of one room's game, shared by the files of this folder. */
#ifndef PLAZA_GAME_STATE_H
#define PLAZA_GAME_STATE_H

#include "protocol/timeline.h"
#include "server/accounts/accounts.h"
#include "server/game/config.h"
#include "server/game/schema.h"
#include "server/game/script/sandbox.h"
#include "server/game/values.h"
#include "server/replication/replication.h"
#include "server/world/world.h"
#include "sim/base/alloc.h"
#include "sim/base/hash_index.h"
#include "sim/base/text.h"

#define PLAZA_MOVING_WHY "the room is moving to another server; try again in a moment"
#define PLAZA_GAME_LOG(game, ...) plaza_log_rules(&(game)->runtime->logger, __VA_ARGS__)

enum { PLAZA_MAX_OFFERS = 8 }; /* Open offers to one player. */

typedef struct plaza_player plaza_player;
typedef struct plaza_pending_request plaza_pending_request;
typedef uint64_t plaza_cause; /* See causes.h. */

/* Anything that has attributes. It is the first member of the struct for the kind in its id. */
typedef struct plaza_subject {
    plaza_id id;
    uint32_t version, count;
    uint32_t private_mask;
    plaza_field *attributes;
} plaza_subject;

/* The avatar of a player or of an NPC. */
typedef struct plaza_avatar_state {
    plaza_subject subject;
    uint32_t slot;
    plaza_player *player;     /* NULL for an NPC. */
    plaza_timeline *timeline; /* NULL until its first action. */
    uint32_t watched_action;  /* The number of the action that walking away from `anchor` would interrupt. */
    plaza_vec3 anchor;
    float scale; /* As viewers know it, or 0 for 1. */
} plaza_avatar_state;

/* A token bucket, kept as the time at which it will be full again. */
typedef int64_t plaza_rate_limit;

struct plaza_player {
    plaza_avatar_state avatar;
    plaza_session *session;           /* NULL while the seat is free. */
    plaza_cache_entry *account_entry; /* NULL if memory ran out. */
    bool loaded, has_entered;
    bool joined;    /* The account is loaded, the avatar has entered, and the rules have been told. */
    bool has_moved; /* The player has come from another server or room. */
    plaza_cause leave;
    json_t *carried; /* The state that it has brought, until it has entered. */
    plaza_rate_limit requests, visible_changes, messages;
    uint32_t open_requests;

    uint32_t offer_count;
    plaza_pending_request *offers[PLAZA_MAX_OFFERS];

    uint32_t blocked_count, friend_count;
    uint64_t *blocked; /* Hashes of accounts. */
    struct plaza_friend {
        plaza_account_contact contact;
        plaza_id avatar_id;      /* As last sent to the client. */
        int64_t online_until_ms; /* Until then the friend counts as online in another room. */
        bool online;             /* As last sent to the client. */
    } * friends;
    int64_t presence_sent_ms; /* When friends in other rooms were last told that the player is here, or 0. */

    uint32_t zone_count;
    struct plaza_zone_presence {
        uint32_t zone, venue;
        plaza_cause exit;
    } zones[PLAZA_MAX_OVERLAPS]; /* The zones that the player has been admitted to, in order of entry. */
    bool turned_away;            /* From a full venue, and is about to be put back at `last_outside`. */
    plaza_vec3 last_outside;

    uint64_t travel; /* The id of the pending request for a teleport at `departure_ms`, or 0. */
    int64_t departure_ms;
};

typedef struct plaza_venue_setup {
    plaza_subject subject;
    plaza_global_entry entry, occupancy_entry;
    bool teleport;
    uint32_t capacity; /* 0 for any number. */
    plaza_spawn arrival;
    uint32_t shown_occupancy;
} plaza_venue_setup;

typedef struct plaza_game_venue {
    uint32_t occupancy;
    plaza_rate_limit messages;
    plaza_venue_setup *setup; /* NULL until the rules set the venue up. Only then do clients hear of it. */
} plaza_game_venue;

typedef struct plaza_game_prop {
    plaza_subject subject; /* Its id is 0 while the slot is free. */
    uint32_t generation;
    char name[PLAZA_PARK_NAME_MAX + 1], model[PLAZA_MAX_STRING + 1];
    plaza_vec3 position;
    float yaw, reach;
    plaza_global_entry entry;
} plaza_game_prop;

enum { PLAZA_MAX_ROUTE = 64 };

typedef struct plaza_npc {
    plaza_avatar_state avatar; /* Its id is 0 while the slot is free. */
    char name[PLAZA_PARK_NAME_MAX + 1];
    uint32_t point_count, next;
    plaza_vec3 route[PLAZA_MAX_ROUTE];
    float speed;
    int64_t pause_ms, paused_until_ms, stepped_ms;
    plaza_pose pose;
} plaza_npc;

/* An account or an NPC that is featured whenever it is here. */
typedef struct plaza_performer {
    char name[PLAZA_MAX_ACCOUNT + 1];
    bool is_npc;
} plaza_performer;

typedef struct plaza_timer {
    char name[PLAZA_MAX_ACCOUNT + 33]; /* Long enough for an account and a prefix. */
    int64_t due_ms, period_ms;
    uint64_t serial;
    plaza_cause cause; /* For the next firing. */
    json_t *data;
} plaza_timer;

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
    PLAZA_ON_HIT,
    PLAZA_ON_BROKE,
    PLAZA_ON_LOST,
    PLAZA_ON_BODY_ENTER,
    PLAZA_ON_BODY_EXIT,
    PLAZA_ON_HOLD,
    PLAZA_ON_SEAT,
    PLAZA_EVENT_KINDS
} plaza_event_kind;

typedef struct plaza_handler_times {
    int64_t spent_us[PLAZA_EVENT_KINDS]; /* Since the script was last up to date, or the last warning. */
    uint32_t calls[PLAZA_EVENT_KINDS];
    int64_t next_warning_ms;
    bool warned;
} plaza_handler_times;

struct plaza_game {
    plaza_runtime *runtime;
    plaza_sessions *sessions;
    plaza_room_world *world;
    plaza_entities *entities; /* The world's. */
    plaza_replication *replication;
    json_t *carried_states; /* By account: the carried state of players who are about to be added. */
    json_t *outbound;       /* For the fleet: messages to other rooms, and portals that have been taken. */
    plaza_random random;
    plaza_game_config config;
    plaza_schema schema;
    plaza_accounts *accounts;
    struct plaza_event_queue {
        struct plaza_queued_event *ring;
        uint32_t first, count;
    } events;
    struct plaza_rules *rules;
    uint32_t handlers;      /* A bit for each kind of event that the rules handle. */
    bool has_script_schema; /* The script has called plaza.define. */
    plaza_handler_times handler_times;
    plaza_script_state inherited; /* The script's state from the room's save, until rules have been loaded. */
    struct plaza_loading {
        json_t *next_script;       /* Waits for the worker. */
        struct plaza_rules *rules; /* From when the worker is given them until they start. */
        bool has_outcome;
        plaza_error outcome;
    } loading;
    struct plaza_saving *saving;
    struct plaza_restoring *restoring;
    plaza_time_share share;
    uint64_t built_by;    /* The hash of the script whose on.start has set the park up, or 0. */
    bool opening;         /* The room's save has yet to be restored. */
    bool has_saved_world; /* The props, venues and timers have come from a save. */
    bool changed;         /* Since the last save began. */
    bool retired;         /* The room's last save has begun, so the script runs no more. */
    bool quiesced;

    /* By seat. `due_ms`, `venue_of` and `party_of` have arrays of their own, so that scanning them is fast. */
    plaza_player *players;
    int64_t *due_ms;
    uint32_t *venue_of;
    uint64_t *party_of;           /* 0 for none. */
    plaza_avatar_state **avatars; /* By slot. */

    plaza_subject park;
    plaza_global_entry park_entry;
    plaza_game_venue *venues;
    struct plaza_shaping *shaping; /* NULL until the rules first shape a solid or a zone. */
    json_t *body_arguments;        /* By name: those of the last `body` command, or NULL. */
    int64_t occupancy_ms;
    uint32_t props_used, npcs_used;
    plaza_game_prop props[PLAZA_MAX_PROPS];
    plaza_npc npcs[PLAZA_MAX_NPCS];
    uint32_t performer_count;
    plaza_performer performers[PLAZA_MAX_PERFORMERS];

    struct plaza_pending_requests {
        plaza_pending_request **slots;
        uint32_t used, capacity, count, cursor;
        uint64_t serial;
        int64_t due_ms;
    } pending_requests;

    struct plaza_timers {
        plaza_timer *list;
        uint32_t count, capacity;
        int64_t due_ms;
        uint64_t serial;
    } timers;

    struct plaza_causes {
        plaza_cause current;
        struct plaza_hash_list {
            uint64_t *all;
            uint32_t count, capacity;
        } subjects, used; /* Hashes of what the running handler has acted on; causes with keys in the store. */
        /* How many of the first used causes precede the last stored save, and the last begun save. */
        uint32_t deletable, before_save;
    } causes;

    uint64_t event_serial; /* Part of the id of the last event for the backend. */
};

/* A command that is being carried out. A command that fails has changed nothing. */
typedef struct plaza_call {
    plaza_game *game;
    const char *name;
    plaza_json body;
    json_t *promise; /* A backend's, or NULL for the script. */
    bool deferred;   /* A transaction will resolve the promise. */
    json_t *result;  /* May stay NULL. */
    plaza_error *error;
} plaza_call;

typedef plaza_status plaza_command_handler(plaza_call *call);

static inline plaza_status plaza_call_status(const plaza_call *call) {
    return call->body.document->status;
}

/* Gives a command again that a room had described, if `arguments` is not NULL. It may fail, since the park can differ.
 */
static inline void plaza_replay(plaza_game *game, plaza_command_handler *command, json_t *arguments) {
    plaza_json_document document = {.root = arguments};
    plaza_call call = {.game = game, .body = *PLAZA_JSON_ROOT(document)};
    if (arguments) command(&call);
    json_decref(call.result);
}

/* A client's request. The status that its function returns is the reply, unless the reply is deferred. */
typedef struct plaza_request_context {
    plaza_game *game;
    plaza_player *player;
    uint32_t number;
    bool deferred; /* A pending request will reply. */
    plaza_error *error;
} plaza_request_context;

static inline int64_t plaza_game_now_ms(const plaza_game *game) {
    return plaza_world_now_ms(game->world);
}

static inline const char *plaza_player_account(const plaza_player *player) {
    return player->session->identity.account;
}

static inline plaza_world_avatar *plaza_player_in_world(const plaza_game *game, const plaza_player *player) {
    return &game->world->avatars[player - game->players];
}

/* Has plaza_players_advance process the player no later than `time_ms`. */
static inline void plaza_player_wake(plaza_game *game, const plaza_player *player, int64_t time_ms) {
    int64_t *due_ms = &game->due_ms[player - game->players];
    *due_ms = PLAZA_MIN(*due_ms, time_ms);
}

/* NULL unless the subject is an avatar. */
static inline const plaza_avatar_state *plaza_subject_avatar(const plaza_subject *subject) {
    return PLAZA_ID_KIND(subject->id) == PLAZA_ID_AVATAR ? (const plaza_avatar_state *)subject : NULL;
}

/* NULL unless the id is that of an avatar that has entered the park. */
static inline plaza_avatar_state *plaza_game_avatar(const plaza_game *game, plaza_id id) {
    uint32_t slot;
    return plaza_entities_find(game->entities, id, &slot) ? game->avatars[slot] : NULL;
}

/* As of the newest sample. The avatar must have entered the park. */
static inline plaza_vec3 plaza_avatar_position(const plaza_game *game, const plaza_avatar_state *avatar) {
    const plaza_sample *latest = plaza_entities_latest(game->entities, avatar->slot);
    return plaza_entities_moment(game->entities, latest, plaza_game_now_ms(game)).position;
}

static inline const char *plaza_avatar_name(const plaza_game *game, const plaza_avatar_state *avatar) {
    return plaza_entities_look(game->entities, avatar->slot, PLAZA_LOOK_NAME);
}

static inline plaza_worker *plaza_game_worker(const plaza_game *game) {
    return game->config.scheduler->worker;
}

/* NULL if the account is not here, or its session is ending. */
static inline plaza_player *plaza_player_named(const plaza_game *game, const char *account) {
    plaza_player *player = plaza_accounts_holder(game->accounts, account);
    return player && !player->session->is_ending ? player : NULL;
}

static inline bool plaza_rules_have_handler(const plaza_game *game, plaza_event_kind kind) {
    return game->handlers >> kind & 1;
}

/* Whether the rules have that handler, and still run. */
static inline bool plaza_rules_handle(const plaza_game *game, plaza_event_kind kind) {
    return !game->retired && plaza_rules_have_handler(game, kind);
}

/* Whether new rules are being compiled, or the room has yet to get its first. */
static inline bool plaza_rules_are_loading(const plaza_game *game) {
    return game->loading.rules || (game->loading.next_script && !game->rules && !game->retired);
}

/* Whether the room lacks its definitions: it is not open yet, or its first rules have yet to start or fail. */
static inline bool plaza_game_is_starting(const plaza_game *game) {
    return game->opening || (!game->rules && plaza_rules_are_loading(game));
}

#endif
