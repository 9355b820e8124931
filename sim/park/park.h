/* Putting a park together. A reader allocates one, fills in its arrays and finishes it. */
#ifndef PLAZA_PARK_INTERNAL_H
#define PLAZA_PARK_INTERNAL_H

#include <plaza/park.h>

#include "sim/collision/world.h"

enum {
    PLAZA_PARK_MAX_ITEMS = 20000, /* Of each kind: venues, solids, zones and spawn points. */
    PLAZA_PARK_REACH = 16000,     /* Metres from the origin. Within it a float resolves a millimetre. */
    PLAZA_PARK_MAX_SPEED = 100,
};

#define PLAZA_GRAVITY 9.81F

/* The gap that the controller keeps between an avatar and a solid. */
#define PLAZA_SKIN 0.02F

typedef struct plaza_spawn {
    plaza_vec3 position;
    float yaw;
    float radius; /* People are scattered over this disc. */
} plaza_spawn;

struct plaza_park {
    plaza_allocator allocator;
    plaza_park_info info;
    plaza_venue *venues;
    plaza_solid *solids;
    plaza_zone *zones;
    plaza_spawn *spawns; /* Only the server knows them. */
    uint32_t spawn_count;
    plaza_world *world; /* A collider's tag is its index among the solids or the zones. */
};

/* A park with zeroed arrays of the lengths that `info` gives. */
plaza_status plaza_park_allocate(const plaza_allocator *allocator, const plaza_park_info *info, uint32_t spawn_count,
                                 plaza_park **out, plaza_error *error);

/* Checks that the park can be simulated, and builds its world. */
plaza_status plaza_park_finish(plaza_park *park, plaza_error *error);

void plaza_park_destroy(plaza_park *park);

static inline plaza_aabb plaza_park_boundary(const plaza_park *park) {
    return (plaza_aabb){park->info.min, park->info.max};
}

static inline plaza_capsule plaza_park_avatar(const plaza_park *park) {
    return (plaza_capsule){park->info.avatar_radius, park->info.avatar_height};
}

/* Whether the feet are within the boundary, or outside it by no more than rounding explains. */
bool plaza_park_contains(const plaza_park *park, plaza_vec3 feet);

/* Whether an avatar may be here: within the boundary and in no solid, by the same measure. */
bool plaza_park_has_room(const plaza_park *park, plaza_vec3 feet);

/* Whether an avatar may go straight from one place to the other, by the same measure. */
bool plaza_park_has_passage(const plaza_park *park, plaza_vec3 from, plaza_vec3 to);

#endif
