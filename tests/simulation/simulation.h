/* The whole system on the virtual network, under faults that one seed decides. */
#ifndef PLAZA_SIMULATION_H
#define PLAZA_SIMULATION_H

#include "tests/support/stage.h"

enum { MOST_PLAYERS = 14, MOST_KNOWN = 64 };

/* An actor, and the state that a host application would build from its events. */
typedef struct player {
    actor *actor;
    bool wants_in, interrupted;
    bool may_be_corrected; /* The player has been cut off for longer than its samples can describe. */
    int64_t troubled_until_us;
    uint32_t zone_count, avatar_count;
    uint64_t zones[MOST_KNOWN], avatars[MOST_KNOWN];
    uint32_t last_announcement;
    uint32_t request_count, offers, begun; /* `begun` counts actions and reaches that have yet to end. */
    struct open_request {
        uint64_t number;
        bool swaps;
    } requests[PLAZA_MAX_ASKS];
    int64_t swaps, doubtful_swaps;
} player;

typedef struct simulation {
    stage *stage;
    plaza_random random;
    uint32_t player_count, announcements;
    bool tells, plays;
    bool changes_park; /* If false, the run restarts the server instead, which needs an unchanged park. */
    int64_t stalled_until_us, partitioned_until_us;
    player players[MOST_PLAYERS];
    uint64_t ticks, faults, resumes, restarts, swaps, deeds, audited_batches, digest;
} simulation;

extern simulation world;

/* Runs a tenth of a second of random behaviour and faults: of people, links, the server and its operator. */
void random_step(void);
/* Clears every fault, brings everyone in and has them stand still. */
void calm(void);

void check_server(void);
void check_player(actor *subject);
void check_convergence(void);

/* The steps and checks of gameplay. */
extern const char trading_rules[];
void step_trading(void);
void check_trading_event(player *self, const plaza_event *event);
void check_conservation(void);
void check_trading_convergence(const player *self);

/* And those of bodies, gates and granted movement. */
void step_playing(void);
void stop_playing(const player *self);
void check_playing_convergence(const player *self);

#endif
