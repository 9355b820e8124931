/* A simulation's memory. A frame has two parts: plaza_secondary_begin poses every character and shares out the budget,
 * and then each job writes only its own character, and reads only what the first part left. */
#ifndef PLAZA_SECONDARY_SIMULATION_H
#define PLAZA_SECONDARY_SIMULATION_H

#include "sim/bvh/bvh.h"
#include "sim/secondary/kernels.h"

typedef struct running_cue {
    uint64_t number;
    plaza_cue is;
    double start;
    plaza_cue_key *keys;
    uint32_t key_count;
    plaza_cue_key then, now; /* At the start and at the end of the frame. */
} running_cue;

typedef struct plaza_scenery {
    const plaza_world *world;
    int64_t time_us;
    float ground;
} plaza_scenery;

enum { RECENT_FRAMES = 5 };

struct plaza_secondary {
    plaza_allocator allocator;
    plaza_secondary_config config;
    const plaza_kernels *kernels;
    double time;
    float recent_seconds[RECENT_FRAMES];

    uint32_t count, job_count;
    plaza_character **by_id, **by_distance, **jobs;
    plaza_character **by_slot; /* With gaps. */
    plaza_bvh *tree;           /* Of the shared colliders of each slot's character. */
    uint32_t in_tree;

    running_cue *cues; /* Sorted by number. */
    uint32_t cue_count, cue_capacity;

    bool has_view;
    plaza_vec3 eye, forward;
    float half_angle;
    plaza_scenery scenery, next_scenery;
};

#endif
