/* What a seed's run has done. */
#ifndef PLAZA_SIMULATION_OUTCOME_H
#define PLAZA_SIMULATION_OUTCOME_H

#include <stdbool.h>
#include <stdint.h>

#define OUTCOME_COUNTS(X)                                                                                              \
    X(ticks, "ticks checked")                                                                                          \
    X(faults, "faults")                                                                                                \
    X(resumes, "interruptions survived")                                                                               \
    X(restarts, "stays begun again")                                                                                   \
    X(swaps, "swaps acknowledged")                                                                                     \
    X(fleets, "fleets")                                                                                                \
    X(crashes, "crashes in them")                                                                                      \
    X(drains, "drains")                                                                                                \
    X(moves, "people moved with their rooms")                                                                          \
    X(portals, "portals taken")                                                                                        \
    X(expulsions, "kicks and bans")

typedef struct outcome {
#define OUTCOME_FIELD(name, words) uint64_t name;
    OUTCOME_COUNTS(OUTCOME_FIELD)
#undef OUTCOME_FIELD
    uint64_t digest; /* Of every client's events. */
} outcome;

/* Each aborts at the first check that fails. The second empties the Redis on this port of loopback. */
outcome simulate_server(uint32_t seed, bool tells);
outcome simulate_fleet(uint32_t seed, bool tells, int redis_port);

#endif
