/* Counts of what happened in one seed's run. */
#ifndef PLAZA_SIMULATION_OUTCOME_H
#define PLAZA_SIMULATION_OUTCOME_H

#include <stdbool.h>
#include <stdint.h>

#define OUTCOME_COUNTS(X)                                                                                              \
    X(ticks, "ticks checked")                                                                                          \
    X(faults, "faults")                                                                                                \
    X(resumes, "interruptions survived")                                                                               \
    X(restarts, "sessions restarted")                                                                                  \
    X(swaps, "swaps acknowledged")                                                                                     \
    X(deeds, "kicks, throws and rides")                                                                                \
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
    uint64_t digest; /* A hash of every client's events. */
} outcome;

/* Both abort at the first check that fails. The fleet's run empties the Redis on this loopback port. */
outcome simulate_server(uint32_t seed, bool tells, bool plays);
outcome simulate_fleet(uint32_t seed, bool tells, int redis_port);

#endif
