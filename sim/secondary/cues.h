/* Cues: storing them, and playing their keys. */
#ifndef PLAZA_CUES_H
#define PLAZA_CUES_H

#include "sim/secondary/simulation.h"

/* Moves the clock on, and finds what each cue is at both ends of the frame. */
void plaza_cues_advance(plaza_secondary *secondary, float seconds);

/* Removes the cues that are for this character alone. */
void plaza_cues_forget(plaza_secondary *secondary, plaza_character_id id);

static inline bool plaza_cue_is_for(const running_cue *cue, const plaza_character *character) {
    return cue->is.character == 0 || cue->is.character == character->id;
}

/* In a mask of parts or of layers, 0 takes in all. */
static inline bool plaza_mask_has(uint32_t mask, uint32_t number) {
    return mask == 0 || mask >> number & 1;
}

#endif
