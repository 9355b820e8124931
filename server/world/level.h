/* A park's geometry, with the order in which it has changed. A server's rooms share one level until a room's rules
 * shape it. From then on that room has a fork, which follows the changes of its base. */
#ifndef PLAZA_WORLD_LEVEL_H
#define PLAZA_WORLD_LEVEL_H

#include "server/world/park_message.h"

/* A change is to the fixture with that index, or from here on to the platform with the number that remains. */
enum { PLAZA_PLATFORM_CHANGES = 1 << 30 };

typedef struct plaza_level {
    plaza_park *park;
    const plaza_content *content;
    uint32_t *changed, changed_count; /* All that has ever changed, in order of revision. */
    bool has_superseded;              /* Some things are in `changed` more than once. */
    bool has_moving_zones;
    struct plaza_level *base; /* Of a fork, which owns its park. */
    uint32_t followed;        /* The base's revision that a fork has. */
} plaza_level;

/* Lifts the park's bodies, and encodes it for download. The park must outlive the level, and from now on only the level
 * may change it. Whatever this returns, plaza_level_release must follow. */
plaza_status plaza_level_init(plaza_level *level, plaza_park *park, plaza_error *error);

/* A fork has PLAZA_RULE_FIXTURES more fixtures than its base can have. A fork of a fork has the same base. Whatever
 * this returns, plaza_level_release must follow. */
plaza_status plaza_level_fork(plaza_level *fork, plaza_level *level, plaza_error *error);
void plaza_level_release(plaza_level *level);

/* The park as its file has it. */
static inline const plaza_park *plaza_level_original(const plaza_level *level) {
    return level->base ? level->base->park : level->park;
}

/* Gives a fork the fixtures that have changed in its base. Returns whether there were any. */
bool plaza_level_follow(plaza_level *level);

/* Adds, changes or removes a fixture, as of the next tick. plaza_park_free_fixture gives a new fixture's index. */
plaza_status plaza_level_set_fixture(plaza_level *level, uint32_t index, const plaza_fixture_spec *spec,
                                     plaza_error *error);
plaza_status plaza_level_schedule(plaza_level *level, uint32_t platform, const plaza_schedule *schedule,
                                  plaza_error *error);

/* The index in `changed` of the first change since a revision. From there on, nothing is listed twice. */
uint32_t plaza_level_first_change(plaza_level *level, uint32_t revision);

static inline uint32_t plaza_level_revision_of(const plaza_level *level, uint32_t change) {
    return change < PLAZA_PLATFORM_CHANGES ? level->park->fixtures[change].revision
                                           : level->park->platforms[change - PLAZA_PLATFORM_CHANGES - 1].revision;
}

#endif
