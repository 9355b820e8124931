/* One step of one solver over some of a character's bundles. */
#ifndef PLAZA_STEP_H
#define PLAZA_STEP_H

#include "sim/secondary/kernels.h"

/* A step that commits moves the particles on. One that does not only finds what to show. */
void plaza_step_run(const plaza_kernels *kernels, plaza_character *self, rig_span bundles, const plaza_step *step);

/* Finds what the rods and sheets may touch in the next few substeps, from where they are at this moment. */
void plaza_step_look_around(plaza_character *self, rig_span bundles, float moment);

/* Puts the particles at rest where the animation has them at the start of the frame. */
void plaza_step_lay_out(plaza_character *self, rig_span bundles);

/* After the rod solver's last step of a frame: takes the stretch out of what is shown of the sheets. A substep's one
 * pass over the links leaves them springy, and a spin can hang many times a cape's weight from one corner.
 *
 * The particles do not move. The correction does not conserve momentum, so it would whip the hem and make snagged cloth
 * tremble. `has_looked` says whether plaza_step_look_around has run in this frame. */
void plaza_step_limit_strain(const plaza_kernels *kernels, plaza_character *self, plaza_step step, bool has_looked);

#endif
