/* A server and SDK clients on the virtual network, over the real ENet. There is one stage at a time. */
#ifndef PLAZA_STAGE_H
#define PLAZA_STAGE_H

#include <plaza/life.h>

#include "loadtest/network/network.h"
#include "loadtest/network/virtual_server.h"
#include "protocol/enet/host.h"
#include "protocol/fields.h"
#include "server/fleet/rooms.h"
#include "tests/support/keys.h"
#include "tests/support/shaky_store.h"

enum { STAGE_MAX_ACTORS = 200, ACTOR_MAX_EVENTS = 16384, ACTOR_PARCELS = 64 };

/* An event, with copies of its text and fields. */
typedef struct received_event {
    plaza_event event;
    char text[PLAZA_MAX_TEXT + 1], name[PLAZA_KEY_MAX + 1], sender[PLAZA_NAME_MAX + 1];
    plaza_fields fields;
} received_event;

typedef struct actor actor;

/* Where an actor is, this many seconds after it was told to follow the script. */
typedef plaza_pose script(const actor *self, double seconds);

struct actor {
    plaza_client *client;
    plaza_avatar_id id;
    plaza_link *link; /* Shared by all the actor's sockets. */
    char account[32];
    bool has_no_backend; /* If false, the actor gets a ticket whenever it needs one. */
    plaza_vec3 home;     /* Where it entered. */
    plaza_vec3 velocity; /* For the script `straight`. */
    script *script;
    int64_t script_us;
    double clock_rate; /* Relative to the network's clock. */
    int64_t clock_shift_us;
    int64_t frame_us, next_frame_us;
    bool suspended;
    size_t event_count;
    plaza_event events[ACTOR_MAX_EVENTS];
    char announcement[PLAZA_MAX_TEXT + 1]; /* The latest one received. */
    size_t parcel_count;
    received_event parcels[ACTOR_PARCELS]; /* The latest, in a ring. */
};

typedef struct stage {
    plaza_park *park;
    plaza_room_config config;
    plaza_keyring keyring;
    const char *rules;        /* This field and the next two take effect at the next restart. */
    const char *const *flags; /* Of plaza-server, up to a NULL. If they name parks, those replace the stage's. */
    bool has_backend;
    shaky_store store, stream;
    plaza_virtual_server server;
    bool server_stalled;
    void (*after_tick)(void), (*after_frame)(actor *self); /* Optional. */
    plaza_link links[STAGE_MAX_ACTORS];
    size_t actor_count;
    actor *actors[STAGE_MAX_ACTORS];
} stage;

/* What a viewer drew of another actor over some time. */
typedef struct viewing {
    uint32_t frames, drawn, jumps;
    float worst_error;  /* Against the other's script, at the time shown. */
    float longest_step; /* Between two frames, apart from jumps. */
    double mean_delay_ms;
} viewing;

/* 10 Hz up and 2 Hz down without the close tier, for 200. */
plaza_room_config stage_config(void);

/* Takes ownership of the park. Every link has a latency of 20 ms, and every actor an account and tickets for it. */
stage *stage_open(plaza_park *park, plaza_room_config config);
stage *stage_open_seeded(plaza_park *park, plaza_room_config config, uint64_t seed);
int stage_close(void **state);
#define STAGE_TEST(name) cmocka_unit_test_teardown(name, stage_close)

plaza_server *stage_server(void);
plaza_room *stage_room(void); /* The main one. */
ENetHost *stage_enet_host(void);
plaza_counters stage_counters(void);
uint32_t stage_clients(void); /* In all rooms. */
/* Fails the test if the account is in no room. */
plaza_session *stage_session(const char *account);
void stage_kick(const char *account, const char *why);
/* Refuses newcomers as an overloaded server does, but leaves the rates. */
void stage_set_busy(bool busy);

/* The server crashes, and another starts with the stage's keyring as it is then. */
void stage_restart_server(void);

/* Loads `source` as the file rules.lua, and blocks until that is done. */
plaza_status load_source(plaza_game *game, const char *source, plaza_error *error);

/* Mints a ticket, which is valid until the next call. */
const char *stage_ticket(const char *account);

/* Starts to connect. Each actor's clock has an origin of its own. */
actor *stage_connect(const char *name);
void actor_reconnect(actor *self);
/* The two steps of stage_connect: creating the actor, and dialling. */
actor *stage_add_actor(const char *name);
void actor_dial(actor *self, const char *ticket, const char *server_keys);
/* Runs until the actor has entered, at `position` or else at the spawn point. */
void actor_enter(actor *self, const plaza_vec3 *position);
actor *stage_join(const char *name, plaza_vec3 position);

void stage_run(double seconds);
/* Runs until this actor has had its next frame. */
void stage_frame(const actor *self);
viewing stage_watch(const actor *viewer, const actor *other, double seconds);
void stage_teleport(const actor *self, plaza_vec3 position);

void actor_follow(actor *self, script *motion);
void actor_walk(actor *self, plaza_vec3 velocity); /* With the built-in controller. */
plaza_pose straight(const actor *self, double seconds);
plaza_pose circling(const actor *self, double seconds); /* 5 m/s, on a circle of 10 m through its home. */

plaza_client_info actor_info(const actor *self);
/* Checks the disconnect, and that as many zone and avatar exits as entries came before it. */
void assert_ended(const actor *self, plaza_status status, const char *why);
plaza_vec3 actor_position(const actor *self);
/* Fails the test if the other is not drawn. */
plaza_avatar actor_sees(const actor *viewer, const actor *other);
bool actor_can_see(const actor *viewer, const actor *other);
/* Seconds into the other's script that the viewer shows. */
double seconds_shown(const actor *viewer, const actor *other);
size_t count_events(const actor *self, uint32_t kind);
/* Fails the test if there is none. */
plaza_event last_event(const actor *self, uint32_t kind);

#endif
