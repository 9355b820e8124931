/* What acts on a character from outside, found once in a frame and brought into its space. */
#ifndef PLAZA_SURROUNDINGS_H
#define PLAZA_SURROUNDINGS_H

#include "sim/base/bit_ops.h"
#include "sim/secondary/simulation.h"

/* Sets the character's factors, winds and external volumes, and adds them to its input hash. */
void plaza_surroundings_gather(const plaza_secondary *secondary, plaza_character *self);

/* A box in the character's own space that its particles stay in for this frame. */
plaza_aabb plaza_surroundings_reach(const plaza_character *self);

/* Whether things outside the character move smoothly in its space during this frame. */
static inline bool plaza_is_travelling(const plaza_character *self) {
    return !(self->frame.flags & (PLAZA_CHARACTER_TELEPORTED | PLAZA_CHARACTER_CUT));
}

static inline void plaza_hash_input(plaza_character *self, const void *data, size_t size) {
    if (self->frame.still) self->frame.input_hash = self->frame.input_hash * 31 + plaza_hash(data, size);
}

#endif
