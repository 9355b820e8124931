/* A fleet of real services with a real Redis, on the virtual network, under faults that one seed decides. Visitors use
 * the SDK, and the operator uses the admin API. */
#ifndef PLAZA_SIMULATION_FLEET_H
#define PLAZA_SIMULATION_FLEET_H

#include <plaza/life.h>

#include "loadtest/network/network.h"
#include "loadtest/network/virtual_server.h"
#include "server/accounts/account.h"
#include "server/admin/routes.h"
#include "server/app/shutdown.h"
#include "server/fleet/fleet.h"
#include "server/fleet/rooms.h"
#include "tests/simulation/fleet/redis.h"
#include "tests/simulation/fleet/threads.h"
#include "tests/simulation/outcome.h"
#include "tests/support/keys.h"

enum { SERVERS = 3, MOST_PEOPLE = 10, MOST_TICKETS = 256, MOST_STAYS = 256, MOST_SEEN = 32, SECOND_US = 1000000 };

/* An address, and the process that listens there if there is one. */
struct fleet_server {
    bool running;
    uint32_t generation; /* Counts its starts. */
    char address[24];
    plaza_virtual_server hosted;
    plaza_shutdown shutdown;
    redis_path path;
    bool paused;               /* As by SIGSTOP. */
    int64_t troubled_until_us; /* When its pause or its path's fault ends, or it is started again. */
};

/* A call of the admin API that is under way, if it has a server. */
typedef struct admin_call {
    fleet_server *server;
    uint32_t generation;
    int64_t sent_us;
    plaza_http_response response;
} admin_call;

typedef struct person person;

/* An SDK client, and what a host would have made of its events. */
typedef struct device {
    person *owner;
    plaza_client *client;
    plaza_link link;
    int64_t frame_us, next_frame_us, troubled_until_us, queued_since_us;
    double clock_rate;
    bool wants_in, suspended, interrupted;
    bool may_be_corrected;               /* It has been out of touch for longer than its samples can describe. */
    bool may_be_replaced, may_be_kicked; /* There has been cause since it dialled. */
    uint32_t ticket;                     /* The number of the one that it has yet to be admitted by, or 0. */
    uint32_t zones, offers, avatar_count, request_count;
    uint64_t avatars[MOST_SEEN];
    struct fleet_request {
        uint64_t number;
        enum { ASKS_OTHER, ASKS_SWAP, ASKS_COUNT } kind;
    } requests[PLAZA_MAX_ASKS];
} device;

typedef enum order { ORDER_NONE, ORDER_KICK, ORDER_BAN, ORDER_UNBAN, ORDER_GRANT } order;

struct person {
    char name[16];
    char account[PLAZA_MAX_ACCOUNT + 1]; /* A guest's is "" until a server has given it one. */
    bool is_guest;
    bool may_be_private; /* It has asked for a private room, or a friend's, at some time. */
    device devices[2];   /* The second comes now and then, with the same ticket as the first or a new one. */
    char ticket[PLAZA_MAX_TICKET + 1];
    uint32_t ticket_count;
    bool admitted_by[MOST_TICKETS];
    int64_t swaps, doubtful_swaps, gifts;

    /* The operator repeats an order until it is acknowledged, and only then gives another about the same person. */
    order order;
    admin_call call;
    int64_t order_due_us;
    bool banned, was_ever_banned;
    fleet_server *doubled_on;                          /* While it is in two places, the server of the first. */
    uint32_t stay_count, stays_at_order, kicked_stays; /* The last two count from the first of `stays`. */
    uint64_t stays[MOST_STAYS];                        /* In the order in which they were first seen in a room. */
    int64_t doubled_us, unwanted_us; /* For how long it has been in two places, or where it may not be. */
};

typedef struct fleet_simulation {
    plaza_random random;
    bool tells, is_calm, redis_is_down, redis_is_stalled;
    int64_t redis_troubled_until_us;
    int64_t redis_latency_us; /* Of a path without a fault. A long one widens every race. */
    int redis_port;
    /* The mean seconds between such things. They differ by seed, since some bugs need much of one and little else. */
    struct {
        uint32_t server_fault, redis_fault, link_fault, portal, second_device, kick;
    } interval_s;
    plaza_keyring keyring;
    fleet_server servers[SERVERS];
    uint32_t person_count;
    person people[MOST_PEOPLE];
    admin_call survey;
    outcome outcome;
} fleet_simulation;

extern fleet_simulation fleet;

static inline uint32_t below(uint32_t bound) {
    return plaza_random_below(&fleet.random, bound);
}

/* For what is tried ten times a second. */
static inline bool every(uint32_t seconds) {
    return below(10 * seconds) == 0;
}

/* Opens the virtual network, and empties the Redis on this port of loopback. No server runs yet. */
void fleet_open(uint32_t seed, int redis_port);
void fleet_close(void);
/* A step of the network, Redis and the servers. */
void fleet_advance(void);

/* With --tell, prints a line of the story. */
PLAZA_PRINTF(1) void tell(const char *format, ...);

/* ---- servers.c */

/* It does not start while it cannot reach Redis. */
void server_start(fleet_server *self);
void server_crash(fleet_server *self);
void server_drain(fleet_server *self);
void server_advance(fleet_server *self);
/* It runs, and so does Redis, and each hears the other. */
bool server_is_in_touch(const fleet_server *self);

/* It does nothing unless the server runs. NULL draws one. It takes over the body, and without one it is a GET. */
void admin_send(admin_call *call, fleet_server *server, const char *path, json_t *body);
/* The HTTP status once, or 0 while there is none. The caller takes over the `answer`, for which it may pass NULL. */
unsigned admin_receive(admin_call *call, json_t **answer);

/* ---- visitors.c */

void visitors_create(void);
void visitors_destroy(void);
void visitors_advance(void);
/* A tenth of a second of what they do. Once it is calm, each comes in with one device and stands still. */
void visitors_stir(void);
plaza_client_info device_info(const device *self);

/* ---- operator.c and faults.c: likewise */

void operator_stir(void);
void faults_stir(void);

/* ---- accounts.c */

void accounts_open(void);
void accounts_close(void);
void check_accounts(void);
void check_accounts_converged(void);

/* ---- invariants.c */

/* Call it each time that `elapsed_us` have passed. */
void check_places(int64_t elapsed_us);
void check_survey(const json_t *survey);
void check_fleet_converged(const json_t *survey);

#endif
