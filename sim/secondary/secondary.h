/* A simulation's memory. A frame has two parts: plaza_secondary_begin poses every character and shares out the budget,
 * and then each job writes only its own character, and reads only what the first part left. */
#ifndef PLAZA_SECONDARY_INSIDE_H
#define PLAZA_SECONDARY_INSIDE_H

#include "sim/bvh/bvh.h"
#include "sim/secondary/kernels/kernels.h"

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

/* NULL if there is no such character. */
plaza_character *plaza_secondary_find(const plaza_secondary *secondary, plaza_character_id id);

/* As plaza_secondary_find, but an unknown id is an error. */
plaza_status plaza_secondary_expect(const plaza_secondary *secondary, plaza_character_id id,
                                    plaza_character **character, plaza_error *error);

/* A simulation solves with the widest instructions that the processor has. This chooses the set with the given index
 * instead and returns its name, or returns NULL if there are no more. Index 0 is the widest, and the last is scalar. */
const char *plaza_secondary_use_instructions(plaza_secondary *secondary, uint32_t index);

#endif
