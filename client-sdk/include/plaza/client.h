/* A client of a Plaza server. docs/sdk.md is the guide.
 *
 * A client does its work inside plaza_client_update, and reads no clock. Use each client from one thread at a time.
 * Structs only ever grow at their ends, so functions that fill one take the size that the caller was compiled with. */
#ifndef PLAZA_CLIENT_H
#define PLAZA_CLIENT_H

#include <plaza/base.h>
#include <plaza/park.h>
#include <plaza/secondary.h>
#include <plaza/tracking.h>
#include <plaza/transport.h>
#include <plaza/values.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct plaza_client plaza_client;

/* Never 0, and never given to another avatar while the server runs. */
typedef uint64_t plaza_avatar_id;

enum {
    PLAZA_NAME_MAX = 47, /* Bytes of UTF-8. */
    PLAZA_OUTFIT_SLOTS = 8,
    PLAZA_OUTFIT_ITEM_MAX = 95,
    PLAZA_TICKET_MAX = 2047,
    PLAZA_CREDENTIAL_MAX = 127
};

/* ---- Creating a client */

enum {
    PLAZA_PLAYBACK_FAITHFUL = 0, /* Replays the path that was taken, behind a delay that follows the connection. */
    PLAZA_PLAYBACK_LIVE = 1      /* Predicts where the avatar is now, and blends its mistakes away. */
};

typedef struct plaza_client_config {
    uint32_t size;               /* Bytes of this struct as the caller knows it. */
    uint32_t connect_timeout_ms; /* The time allowed for joining. Default 15000. */
    uint32_t timeout_ms;         /* Once joined, the time allowed for reconnecting. Default 60000. */
    uint32_t playback;           /* Default PLAZA_PLAYBACK_FAITHFUL. */
} plaza_client_config;

/* Sets config->size and the defaults. Writes at most `size` bytes. */
PLAZA_API void plaza_client_config_defaults(plaza_client_config *config, uint32_t size);

/* `config` and `allocator` may be NULL. */
PLAZA_API plaza_status plaza_client_create(const plaza_client_config *config, const plaza_allocator *allocator,
                                           plaza_client **out, plaza_error *error);

/* Hangs up at once if the client is connected. Accepts NULL. */
PLAZA_API void plaza_client_destroy(plaza_client *client);

/* ---- Connecting */

enum {
    PLAZA_CLIENT_OFFLINE = 0,
    PLAZA_CLIENT_CONNECTING = 1,
    PLAZA_CLIENT_READY = 2, /* The clock is set, and the park has arrived but for far meshes. The avatar is unseen. */
    PLAZA_CLIENT_INSIDE = 3,
    PLAZA_CLIENT_LEAVING = 4
};

/* The name and the outfit that others will see. An outfit is one string for each slot, such as an asset path.
 * Call it while offline. Without it the name is "Guest". What the client sets in the park counts for later joins too.
 */
PLAZA_API plaza_status plaza_client_set_profile(plaza_client *client, const char *name, const char *const *outfit,
                                                uint32_t outfit_slots, plaza_error *error);

/* The ticket for the next join, as the studio's backend made it, or NULL to join as a guest. It is forgotten once it
 * has been spent. Call it before each plaza_client_connect, and on PLAZA_EVENT_TICKET_NEEDED.
 * A client that has had a ticket becomes a guest only by NULL and the plaza_client_connect after that. If it connects
 * without either, it gets the same account back or has PLAZA_EVENT_TICKET_NEEDED. */
PLAZA_API plaza_status plaza_client_set_ticket(plaza_client *client, const char *ticket, plaza_error *error);

/* The secret that makes a guest the same account again, or "" before a server has given one. Save it on
 * PLAZA_EVENT_CREDENTIAL, apart for each server. It has at most PLAZA_CREDENTIAL_MAX characters of ASCII, and is valid
 * until the next call that changes the client. */
PLAZA_API const char *plaza_client_credential(const plaza_client *client);

/* A saved credential for the server of the next plaza_client_connect, or NULL to be a new guest there. Call it while
 * offline. Without this call the client shows the credential that it last had for that host name, if any. */
PLAZA_API plaza_status plaza_client_set_credential(plaza_client *client, const char *credential, plaza_error *error);

/* Returns at once; PLAZA_EVENT_READY or PLAZA_EVENT_DISCONNECTED follows. Takes over the transport, even on failure. */
PLAZA_API plaza_status plaza_client_connect(plaza_client *client, const plaza_transport *transport, plaza_error *error);

/* Steps into the park with the next update, once the client is ready. NULL enters at the server's spawn point; a pose
 * needs a park that has enter_anywhere. With NULL it does no harm to an avatar that has returned by itself. */
PLAZA_API plaza_status plaza_client_enter(plaza_client *client, const plaza_pose *pose, plaza_error *error);

/* Leaves in good order. Keep updating until PLAZA_EVENT_DISCONNECTED, which takes at most three seconds. */
PLAZA_API void plaza_client_disconnect(plaza_client *client);

/* Moves the avatar, exchanges messages and advances playback. Call it once a frame, with the time in microseconds on a
 * clock that never goes back. */
PLAZA_API void plaza_client_update(plaza_client *client, int64_t now_us);

typedef struct plaza_client_info {
    plaza_avatar_id avatar; /* The client's own avatar. */
    int64_t server_time_us; /* The server's time at the last update. */
    uint64_t snapshots;     /* Regular snapshots that have arrived whole. */
    uint32_t state;         /* PLAZA_CLIENT_*. */
    uint32_t max_visible;   /* These four are the server's settings, which may change. */
    float view_radius;
    uint32_t upload_interval_ms;
    uint32_t snapshot_interval_ms;
    uint32_t round_trip_ms;
    uint32_t delay_ms;    /* The delay of faithful playback, for an avatar whose connection is as good as this one. */
    uint32_t held;        /* 1 while the built-in capsule waits for the geometry around it to arrive. */
    uint32_t interrupted; /* 1 from PLAZA_EVENT_INTERRUPTED until the server is back. */
    uint32_t queue_position; /* From 1 while it waits for a seat, or 0. */
    uint64_t room;           /* In a fleet, the room's id, which stays the same on any server. Otherwise 0. */
    /* The park's clock at the last update: microseconds since 1970. The rules and every client agree on it to within
     * milliseconds, on any server. 0 until the client is ready. */
    int64_t park_time_us;
    uint32_t stage_delay_ms; /* Every client draws performers this long behind the park's clock, if its link allows. */
    uint32_t reserved;
} plaza_client_info;

PLAZA_API void plaza_client_get_info(const plaza_client *client, plaza_client_info *info, uint32_t size);

/* Why the last connection ended; its status is PLAZA_OK if the client asked to leave. Never NULL. */
PLAZA_API const plaza_error *plaza_client_disconnect_reason(const plaza_client *client);

/* Valid from PLAZA_EVENT_READY until the client is destroyed, connects again or has PLAZA_EVENT_RESTARTED. It changes
 * only in an update. */
PLAZA_API const plaza_park *plaza_client_park(const plaza_client *client);

/* ---- The client's own avatar. Move it with input or with poses; the last call decides. */

typedef struct plaza_input {
    /* The wanted velocity, in m/s. It is cut to the avatar's max_speed. Its y counts only to climb, swim or fly. */
    plaza_vec3 velocity;
    float yaw;
    uint32_t jump; /* Non-zero jumps once, if there is ground underfoot at the next update. */
    uint32_t user; /* Becomes plaza_pose.user. */
} plaza_input;

/* The built-in capsule follows this input until the next call. It is the controller of <plaza/controller.h>, with
 * the park's limits. A platform that turns the avatar turns the input's yaw along. */
PLAZA_API plaza_status plaza_client_set_input(plaza_client *client, const plaza_input *input, uint32_t size,
                                              plaza_error *error);

/* Where the host's own controller has the avatar at the time of the next update. Give the platform that it
 * stands on, so that others draw it there. */
PLAZA_API plaza_status plaza_client_set_pose(plaza_client *client, const plaza_pose *pose, plaza_error *error);

/* The own avatar's pose as of the last update. An action that faces its target turns this yaw, but not the one that the
 * host steers by. */
PLAZA_API void plaza_client_get_pose(const plaza_client *client, plaza_pose *pose);

/* How the avatar may move where it is now. The built-in controller keeps to this, and a host that sets poses must. */
PLAZA_API void plaza_client_get_movement(const plaza_client *client, plaza_movement *movement, uint32_t size);

/* The velocity of the latest launch. A host that sets poses gives it to its own controller. */
PLAZA_API void plaza_client_get_launch(const plaza_client *client, plaza_vec3 *velocity);

/* The own avatar's head, hands and face, from the next update until the next call. NULL ends tracking. Parts that are
 * beyond the body's reach are drawn in. */
PLAZA_API plaza_status plaza_client_set_tracking(plaza_client *client, const plaza_tracking *tracking, uint32_t size,
                                                 plaza_error *error);

/* ---- Other avatars */

enum {
    PLAZA_AVATAR_JUMPED = 1,     /* The avatar did not travel here from where the last update had it. */
    PLAZA_AVATAR_PREDICTED = 2,  /* No data covers this moment, so the pose is a guess. */
    PLAZA_AVATAR_NPC = 4,        /* The park's rules control the avatar. Known once its profile has arrived. */
    PLAZA_AVATAR_CLOSE = 8,      /* It is one of the nearest few, which are drawn soonest. */
    PLAZA_AVATAR_PERFORMER = 16, /* The rules feature it, so everyone sees it. */
    PLAZA_AVATAR_COARSE = 32     /* It is far, so it comes as single poses and not as a path. */
};

typedef struct plaza_avatar {
    plaza_avatar_id id;
    int64_t source_time_us; /* The moment that is shown, on the clock of plaza_client_update. */
    plaza_pose pose;        /* A rider is where it was on its platform then, with the platform where it is now. */
    plaza_vec3 velocity;    /* For animation: relative to its platform, and exactly zero at rest. */
    uint32_t flags;
    uint32_t reserved;
} plaza_avatar;

/* The avatars to draw. Writes up to `capacity` of them, `size` bytes each, and returns how many there are, which can be
 * somewhat more than max_visible while some are on their way out. */
PLAZA_API uint32_t plaza_client_get_avatars(const plaza_client *client, plaza_avatar *avatars, uint32_t capacity,
                                            uint32_t size);

/* Returns 1, or 0 without writing if the avatar is not in view. */
PLAZA_API int32_t plaza_client_get_avatar(const plaza_client *client, plaza_avatar_id id, plaza_avatar *avatar,
                                          uint32_t size);

/* The avatar's head, hands and face at the moment that is shown. Returns 1, or 0 without writing if it is not tracked
 * or not among the nearest. */
PLAZA_API int32_t plaza_client_get_tracking(const plaza_client *client, plaza_avatar_id id, plaza_tracking *tracking,
                                            uint32_t size);

/* NULL if the avatar is not in view, or before its PLAZA_EVENT_AVATAR_PROFILE. The client's own are those that others
 * see. Valid until the next update. An empty outfit slot is "". */
PLAZA_API const char *plaza_client_avatar_name(const plaza_client *client, plaza_avatar_id id);
PLAZA_API const char *plaza_client_avatar_outfit(const plaza_client *client, plaza_avatar_id id, uint32_t slot);

/* Sets the mode for one avatar while it stays in view, or with id 0 for all that have no mode of their own. */
PLAZA_API plaza_status plaza_client_set_playback(plaza_client *client, plaza_avatar_id id, uint32_t playback,
                                                 plaza_error *error);

/* ---- The far crowd: everyone who is not among the avatars, as anonymous figures */

enum { PLAZA_FIGURES_MAX = 200000 };

/* A figure stands for someone in that part of the park, but for nobody in particular. */
typedef struct plaza_figure {
    plaza_vec3 position;
    float yaw;
    plaza_vec3 velocity;
    float opacity;   /* From 0 to 1. A figure fades in and out, and never jumps. */
    uint32_t number; /* Stays with the figure, to choose its looks by. */
} plaza_figure;

/* Asks for up to `capacity` figures, at any time and for later sessions too. A larger crowd is thinned evenly. It costs
 * at most 1 KB/s, and 0, the default, ends it. */
PLAZA_API plaza_status plaza_client_set_far_crowd(plaza_client *client, uint32_t capacity, plaza_error *error);

/* The figures to draw. Writes up to `capacity` of them, `size` bytes each, and returns how many there are. */
PLAZA_API uint32_t plaza_client_get_figures(const plaza_client *client, plaza_figure *figures, uint32_t capacity,
                                            uint32_t size);

/* ---- Hair and cloth */

/* Without this flag, a rider's hair and cloth move as if its platform stood still. */
enum { PLAZA_DRIVE_FEEL_PLATFORMS = 1 };

/* Call it after each update, and before plaza_secondary_update. Every avatar in view, and the client's own, has the
 * character with its id: this places each, keeping its scale, and tells it of jumps and corrections. It dresses one
 * that is missing in `rig` unless that is NULL, removes those of avatars that have gone, and makes the park their
 * world. */
PLAZA_API plaza_status plaza_client_drive(const plaza_client *client, plaza_secondary *secondary, plaza_rig *rig,
                                          uint32_t flags, plaza_error *error);

/* ---- Events */

enum {
    PLAZA_EVENT_READY = 1,
    PLAZA_EVENT_DISCONNECTED = 2, /* `reason` is a plaza_status. Every avatar has left and every zone is exited. */
    PLAZA_EVENT_PLACED = 3,       /* The server has moved the client's avatar; `reason` is a PLAZA_PLACED_*. */
    PLAZA_EVENT_ZONE_ENTERED = 4, /* `reason` is a PLAZA_ZONE_*. Exactly one exit follows. */
    PLAZA_EVENT_ZONE_EXITED = 5,
    PLAZA_EVENT_AVATAR_ENTERED = 6, /* The avatar came into view. Exactly one PLAZA_EVENT_AVATAR_LEFT follows. */
    PLAZA_EVENT_AVATAR_LEFT = 7,
    PLAZA_EVENT_AVATAR_PROFILE = 8,   /* The avatar's name and outfit are known, or have changed. */
    PLAZA_EVENT_AVATAR_JUMPED = 9,    /* As the flag PLAZA_AVATAR_JUMPED. */
    PLAZA_EVENT_OVERFLOW = 10,        /* Events were dropped here, because thousands went unpolled. */
    PLAZA_EVENT_FIXTURE_CHANGED = 11, /* The server has added, changed or removed the fixture. */
    PLAZA_EVENT_PARK_COMPLETE = 12,   /* Every mesh is there. It comes once in a session, after PLAZA_EVENT_READY. */
    PLAZA_EVENT_ANNOUNCEMENT = 13,    /* From the operator; see plaza_client_event_text. */
    /* The connection has failed, and the client is getting another. RESUMED, RESTARTED or DISCONNECTED follows. */
    PLAZA_EVENT_INTERRUPTED = 14,
    PLAZA_EVENT_RESUMED = 15, /* The session goes on, and no event of it has been lost. */
    /* Another session has begun, and `reason` is a PLAZA_RESTART_*. Every avatar has left, every zone is exited, and
     * the client is connecting again: PLAZA_EVENT_READY follows, with a new id and a new park. */
    PLAZA_EVENT_RESTARTED = 16,
    PLAZA_EVENT_TICKET_NEEDED = 17, /* The client cannot get back in until it has plaza_client_set_ticket. */

    /* These go with <plaza/life.h>. Each event that begins something gets exactly one that ends it, at the latest when
     * the session ends. */
    PLAZA_EVENT_ACCOUNT_READY = 18, /* The avatar is inside, and its holdings and relations have arrived. */
    /* The reply to the request `number`. `reason` is a plaza_status, with a text if it is a failure and with fields if
     * not. After PLAZA_ERR_TIMEOUT the request may still take effect, once. */
    PLAZA_EVENT_REPLY = 19,
    PLAZA_EVENT_ATTRIBUTES_CHANGED = 20,
    PLAZA_EVENT_ACTION_STARTED = 21, /* `number` is the action's. */
    PLAZA_EVENT_ACTION_ENDED = 22,   /* `reason` is a PLAZA_ACTION_*. */
    PLAZA_EVENT_REACH_ENTERED = 23,  /* The client can interact with this avatar or prop. */
    PLAZA_EVENT_REACH_LEFT = 24,
    PLAZA_EVENT_PROP_ADDED = 25,
    PLAZA_EVENT_PROP_CHANGED = 26,
    PLAZA_EVENT_PROP_REMOVED = 27,
    PLAZA_EVENT_VENUE_CHANGED = 28,
    PLAZA_EVENT_OFFER = 29, /* The event has a `number`, a name, a sender and fields. */
    /* `reason` is PLAZA_OK if it was accepted, or else PLAZA_ERR_DECLINED, PLAZA_ERR_TIMEOUT or PLAZA_ERR_STALE_ID. */
    PLAZA_EVENT_OFFER_ENDED = 30,
    PLAZA_EVENT_MESSAGE = 31,         /* The event has a sender and a text. `reason` is a PLAZA_SAY_*. */
    PLAZA_EVENT_NOTICE = 32,          /* From the park's rules. The event has a name and fields. */
    PLAZA_EVENT_HOLDING_CHANGED = 33, /* The event has the holding's name, and `reason` is a PLAZA_HOLDING_*. */
    PLAZA_EVENT_RELATION_CHANGED = 34,

    /* The fleet has no seat yet, and `number` is the client's new position. No time-out runs. */
    PLAZA_EVENT_QUEUED = 35,

    PLAZA_EVENT_CREDENTIAL = 36, /* The server has made a new guest. Save plaza_client_credential. */

    /* The rules or a zone have thrown the avatar; see plaza_client_get_launch. */
    PLAZA_EVENT_LAUNCHED = 37,

    /* ---- Those of <plaza/play.h>. The subject is the body or the avatar. */
    PLAZA_EVENT_BODY_ADDED = 38,
    PLAZA_EVENT_BODY_REMOVED = 39,  /* `reason` is 1 if it broke, for the host to add small debris, and else 0. */
    PLAZA_EVENT_STANCE_CHANGED = 40 /* `reason` is the new PLAZA_STANCE_*. */
};

enum {
    PLAZA_RESTART_LOST = 0,  /* The server had lost the session. */
    PLAZA_RESTART_MOVED = 1, /* The room is on another server. An avatar that was inside returns by itself. */
    PLAZA_RESTART_PORTAL = 2 /* The rules have sent the avatar to another room, perhaps of another park. */
};

enum { PLAZA_ACTION_FINISHED = 0, PLAZA_ACTION_INTERRUPTED = 1 };

enum {
    PLAZA_PLACED_TELEPORT = 0,
    PLAZA_PLACED_TOO_FAST = 1,
    PLAZA_PLACED_BLOCKED = 2,
    PLAZA_PLACED_FLYING = 3,
    PLAZA_PLACED_TOO_STEEP = 4,
    PLAZA_PLACED_VENUE_FULL = 5,
    PLAZA_PLACED_STANCE = 6 /* The avatar has sat down, been knocked down or got up. */
};

enum {
    PLAZA_ZONE_MOVED = 0,  /* The avatar moved, or the zone did. */
    PLAZA_ZONE_PLACED = 1, /* The avatar entered the park there, or was teleported. */
    PLAZA_ZONE_AVATAR_LEFT = 2,
    PLAZA_ZONE_REMOVED = 3,
    PLAZA_ZONE_CONNECTION_LOST = -1 /* The server's own exit never arrived. */
};

typedef struct plaza_event {
    uint32_t kind; /* Skip kinds that you do not know: later versions add some. */
    int32_t reason;
    plaza_id subject; /* The avatar, prop, venue or contact that the event is about or from. */
    int64_t time_us;  /* When it happened, on the clock of plaza_client_update. */
    uint32_t fixture; /* Of zone and fixture events: an index for plaza_park_get_fixture. */
    uint32_t reserved;
    uint64_t number; /* Of a request, an offer or an action. */
} plaza_event;

/* Takes the oldest event. Returns 1, or 0 if there is none. */
PLAZA_API int32_t plaza_client_poll(plaza_client *client, plaza_event *event, uint32_t size);

/* The text of the event that was last polled, valid until the next update. It is "" if the event has none, or if 256
 * more events with texts or fields have come since. */
PLAZA_API const char *plaza_client_event_text(const plaza_client *client);

#ifdef __cplusplus
}
#endif

#endif
