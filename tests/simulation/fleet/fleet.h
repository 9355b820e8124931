/* A fleet of real servers with a real Redis, on the virtual network, under faults that one seed decides. Visitors use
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

enum { SERVERS = 3, MOST_PEOPLE = 10, MOST_TICKETS = 256, MOST_SESSIONS = 256, MOST_SEEN = 32, SECOND_US = 1000000 };

/* An address, and the process that listens there if there is one. */
struct fleet_server {
    bool running;
    uint32_t generation; /* How many times the server has started. */
    char address[24];
    plaza_virtual_server hosted;
    plaza_shutdown shutdown;
    redis_path path;
    bool paused;               /* As by SIGSTOP. */
    int64_t troubled_until_us; /* When the server's pause or Redis fault ends, or the server restarts. */
};

/* A call of the admin API. It is in flight while `server` is set. */
typedef struct admin_call {
    fleet_server *server;
    uint32_t generation;
    int64_t sent_us;
    plaza_http_response response;
} admin_call;

typedef struct person person;

/* An SDK client, and the state that a host application would build from its events. */
typedef struct device {
    person *owner;
    plaza_client *client;
    plaza_link link;
    int64_t frame_us, next_frame_us, troubled_until_us, queued_since_us;
    double clock_rate;
    bool wants_in, suspended, interrupted;
    bool may_be_corrected;               /* The device has been cut off for longer than its samples can describe. */
    bool may_be_replaced, may_be_kicked; /* Since the device dialled, something has happened that justifies this. */
    uint32_t ticket;                     /* The number of the ticket that has yet to admit the device, or 0. */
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
    char account[PLAZA_MAX_ACCOUNT + 1]; /* For a guest, "" until a server assigns an account. */
    bool is_guest;
    bool may_be_private; /* The person has at some time asked for a private room, or a friend's. */
    device devices[2];   /* The second device connects now and then, with the first one's ticket or a new one. */
    char ticket[PLAZA_MAX_TICKET + 1];
    uint32_t ticket_count;
    bool admitted_by[MOST_TICKETS];
    int64_t swaps, doubtful_swaps, gifts;

    /* The operator repeats an order until it is acknowledged, and only then gives another about the same person. */
    order order;
    admin_call call;
    int64_t order_due_us;
    bool banned, was_ever_banned;
    fleet_server *doubled_on; /* While the person is in two rooms, the server of the first. */
    uint32_t session_count, sessions_at_order,
        kicked_sessions; /* The last two are lengths of a prefix of `sessions`. */
    /* Session ids, in the order in which they were first seen in a room. */
    uint64_t sessions[MOST_SESSIONS];
    /* How long the person has been in two rooms, and in a room despite a kick or ban. */
    int64_t doubled_us, unwanted_us;
};

typedef struct fleet_simulation {
    plaza_random random;
    bool tells, is_calm, redis_is_down, redis_is_stalled;
    int64_t redis_troubled_until_us;
    int64_t redis_latency_us; /* The latency of a path without a fault. A long one widens every race. */
    int redis_port;
    /* The mean seconds between events of each kind. They differ by seed, since some bugs need much of one kind and
     * little else. */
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

/* True once in `seconds` on average, if called ten times a second. */
static inline bool every(uint32_t seconds) {
    return below(10 * seconds) == 0;
}

/* Opens the virtual network, and empties the Redis on this port of loopback. No server runs yet. */
void fleet_open(uint32_t seed, int redis_port);
void fleet_close(void);
/* Advances the network, Redis and the servers by one step. */
void fleet_advance(void);

/* With --tell, prints a line of the trace. */
PLAZA_PRINTF(1) void tell(const char *format, ...);

/* ---- servers.c */

/* The server stays down if it cannot reach Redis. */
void server_start(fleet_server *self);
void server_crash(fleet_server *self);
void server_drain(fleet_server *self);
void server_advance(fleet_server *self);
/* Whether the server and Redis are both running and can reach each other. */
bool server_is_in_touch(const fleet_server *self);

/* Does nothing unless the server is running. A NULL server picks one at random. Takes ownership of the body; without
 * one, the request is a GET. */
void admin_send(admin_call *call, fleet_server *server, const char *path, json_t *body);
/* Returns the HTTP status once, and 0 until there is one. The caller owns `answer`, and may pass NULL for it. */
unsigned admin_receive(admin_call *call, json_t **answer);

/* ---- visitors.c */

void visitors_create(void);
void visitors_destroy(void);
void visitors_advance(void);
/* Runs a tenth of a second of the visitors' behaviour. Once the faults stop, each joins with one device and stands
 * still. */
void visitors_step(void);
plaza_client_info device_info(const device *self);

/* ---- operator.c and faults.c. Each call covers a tenth of a second. */

void operator_step(void);
void faults_step(void);

/* ---- accounts.c */

void accounts_open(void);
void accounts_close(void);
void check_accounts(void);
void check_accounts_converged(void);

/* ---- invariants.c */

/* `elapsed_us` is the time since the previous call. */
void check_places(int64_t elapsed_us);
void check_survey(const json_t *survey);
void check_fleet_converged(const json_t *survey);

#endif
