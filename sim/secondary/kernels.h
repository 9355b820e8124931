/* The work that is done on several chains at once. One source is compiled for each width of instructions, and all give
 * the same results to the bit. */
#ifndef PLAZA_SECONDARY_KERNELS_H
#define PLAZA_SECONDARY_KERNELS_H

#include "sim/secondary/character.h"

/* What happens to particles between two frames. */
typedef struct plaza_rebase {
    const plaza_transform *drift;
    plaza_vec3 kick; /* Added to the particles' velocities. */
    float behind;    /* Seconds by which their positions are older than the moment at which the kick is due. */
    float rewind;    /* Seconds by which they go back along their own velocities. */
} plaza_rebase;

typedef struct plaza_kernels {
    const char *name;
    /* Each of these takes the number of a bundle. */
    void (*rebase)(plaza_character *self, uint32_t bundle, const plaza_rebase *change);
    /* Sets the goals, from inertia, gravity and wind. */
    void (*predict)(plaza_character *self, uint32_t bundle, const plaza_step *step);
    /* Turns each joint toward its goal in turn. This is the springs' step, and how rods are shown between steps. */
    void (*follow)(plaza_character *self, uint32_t bundle, const plaza_step *step);
    void (*solve_rods)(plaza_character *self, uint32_t bundle, const plaza_step *step);
    /* Presses the goals of links and sheets out of the volumes, from that edge row on. */
    void (*meet_edges)(plaza_character *self, uint32_t first_row, const plaza_step *step);
} plaza_kernels;

extern const plaza_kernels plaza_kernels_avx2, plaza_kernels_quad, plaza_kernels_scalar;

#endif
