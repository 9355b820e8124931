/* A park's scene with room for the bodies that come and go, kept up to date with the park. */
#ifndef PLAZA_PLAYFIELD_H
#define PLAZA_PLAYFIELD_H

#include <plaza/destruction.h>

#include "sim/play/scene.h"
#include "sim/play/terms.h"

/* The `user` of a body is PLAZA_SCENE_FIRST_BODY plus its slot, and that of a walker this plus a number. */
#define PLAZA_FIRST_WALKER (UINT64_C(3) << 32)

typedef struct plaza_playfield {
    plaza_park_scene scene;
    plaza_fracture *fracture; /* The last that was needed, since its pieces come together. */
    plaza_body_spec fractured;
} plaza_playfield;

/* The park has all its meshes. A failure leaves nothing to release. */
plaza_status plaza_playfield_init(plaza_playfield *field, const plaza_park *park, uint32_t walkers, uint32_t contacts,
                                  const plaza_allocator *allocator, plaza_error *error);
/* Accepts a zeroed playfield. */
void plaza_playfield_release(plaza_playfield *field);

bool plaza_body_spec_is_sound(const plaza_body_spec *spec);

/* Adds a body at the origin, disabled. A park's body is there already. */
plaza_status plaza_playfield_add(plaza_playfield *field, const plaza_body_spec *spec, uint32_t slot, plaza_body_id *id,
                                 plaza_error *error);

/* The functions below take the id of a body that is there. */

plaza_shape *plaza_playfield_shape(const plaza_playfield *field, plaza_body_id id);
plaza_body_extent plaza_playfield_extent(const plaza_playfield *field, plaza_body_id id);

/* Leaves the key's step and its count of jumps 0. */
plaza_body_key plaza_playfield_read(const plaza_playfield *field, plaza_body_id id);
/* Enables the body, and makes it forget what it has touched. */
void plaza_playfield_write(plaza_playfield *field, plaza_body_id id, const plaza_body_key *key);

plaza_kart_state plaza_playfield_read_kart(const plaza_playfield *field, plaza_body_id id);
void plaza_playfield_write_kart(plaza_playfield *field, plaza_body_id id, const plaza_kart_state *state);

/* The angle of a kart's front wheels, positive to the left. */
float plaza_kart_steer(const plaza_kart_state *state);

/* Breaks one of the park's joints, or mends it. */
void plaza_playfield_set_broken(plaza_playfield *field, uint32_t joint, bool is_broken);

bool plaza_playfield_is_broken(const plaza_playfield *field, uint32_t joint);

/* Goes through the slots of the bodies that are awake. `*cursor` starts at 0. */
bool plaza_playfield_next_awake(const plaza_playfield *field, uint32_t *cursor, uint32_t *slot);

static inline bool plaza_user_is_body(uint64_t user) {
    return user - PLAZA_SCENE_FIRST_BODY < PLAZA_BODY_SLOTS;
}

static inline bool plaza_user_is_walker(uint64_t user) {
    return user >= PLAZA_FIRST_WALKER;
}

#endif
