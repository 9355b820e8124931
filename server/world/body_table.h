/* Adding, moving, breaking and removing a room's bodies. */
#ifndef PLAZA_BODIES_TABLE_H
#define PLAZA_BODIES_TABLE_H

#include "server/world/body_state.h"

#define PLAZA_USUAL_HIT_SPEED 3.0F
#define PLAZA_HEAVIEST_LOAD 30.0F /* By default, people can carry what is no heavier. */

/* Gives the park's own bodies the first slots. */
plaza_status plaza_bodies_adopt(plaza_room_bodies *bodies, plaza_error *error);

/* The body starts at its home, at rest. */
plaza_status plaza_bodies_add(plaza_room_bodies *bodies, const plaza_body_spec *spec, const plaza_body_terms *terms,
                              plaza_room_body **out, plaza_error *error);

/* Puts a body's origin somewhere, and brings it back if it has gone. */
void plaza_bodies_place(plaza_room_bodies *bodies, plaza_room_body *body, plaza_vec3 position, plaza_quat rotation,
                        plaza_vec3 velocity, plaza_vec3 spin);

/* Puts it at its home, as new. */
void plaza_bodies_reset(plaza_room_bodies *bodies, plaza_room_body *body);

/* Those of the park keep their slots, and so does one that has broken. Riders and holders notice in the next step. */
void plaza_bodies_remove(plaza_room_bodies *bodies, plaza_room_body *body, Plaza__Body__Fate fate);

/* Replaces it by its pieces. */
void plaza_bodies_break(plaza_room_bodies *bodies, plaza_room_body *body);

/* Notes which of its joints are broken, or breaks and mends them to match. */
void plaza_bodies_note_joints(plaza_room_bodies *bodies, plaza_room_body *body);
void plaza_bodies_set_joints(plaza_room_bodies *bodies, plaza_room_body *body, uint32_t broken);

/* NULL if no body has the name, even one that has gone and can be reset. */
plaza_room_body *plaza_bodies_named(const plaza_room_bodies *bodies, const char *name);

#endif
