/* The simulation's functions that are internal to the library. */
#ifndef PLAZA_SECONDARY_INSIDE_H
#define PLAZA_SECONDARY_INSIDE_H

#include "sim/secondary/simulation.h"

/* NULL if there is no such character. */
plaza_character *plaza_secondary_find(const plaza_secondary *secondary, plaza_character_id id);

/* As plaza_secondary_find, but an unknown id is an error. */
plaza_status plaza_secondary_expect(const plaza_secondary *secondary, plaza_character_id id,
                                    plaza_character **character, plaza_error *error);

/* A simulation solves with the widest instructions that the processor has. This chooses the set with the given index
 * instead and returns its name, or returns NULL if there are no more. Index 0 is the widest, and the last is scalar. */
const char *plaza_secondary_use_instructions(plaza_secondary *secondary, uint32_t index);

#endif
