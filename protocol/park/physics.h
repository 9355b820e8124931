/* Descriptions of bodies on the wire: those of a park's file, those of the rules, and who rides them. */
#ifndef PLAZA_PROTOCOL_PHYSICS_H
#define PLAZA_PROTOCOL_PHYSICS_H

#include <plaza/values.h>

#include "protocol/messages.h"
#include "sim/play/terms.h"

static inline plaza_id plaza_body_id_of(uint32_t slot, uint32_t generation) {
    return PLAZA_MAKE_ID(PLAZA_ID_BODY, (uint64_t)generation << PLAZA_BODY_SLOT_BITS | slot);
}

static inline uint32_t plaza_body_slot(plaza_id id) {
    return (uint32_t)id % PLAZA_BODY_SLOTS;
}

/* An item and what it points to. It must stay where it was filled. */
typedef struct plaza_wire_item {
    Plaza__Physics__Item message;
    uint32_t integers[8];
    float numbers[40];
} plaza_wire_item;

/* Calls `write` with Physics messages which, joined, describe it all. A park without physics has none. */
void plaza_physics_to_wire(const plaza_park_physics *physics, void (*write)(void *context, Plaza__Physics *part),
                           void *context);

/* The park has its shapes, and no physics yet. Accepts NULL. */
plaza_status plaza_physics_from_wire(const Plaza__Physics *wire, plaza_park *park, plaza_error *error);

/* The seats go separately. */
Plaza__Physics__Item *plaza_body_spec_to_wire(const plaza_body_spec *spec, const plaza_body_extent *extent,
                                              plaza_wire_item *wire);
/* Returns false if it is malformed. */
bool plaza_body_spec_from_wire(const Plaza__Body *wire, plaza_body_spec *spec, plaza_body_extent *extent);

/* NULL on foot. */
Plaza__Posture *plaza_posture_to_wire(const plaza_posture *posture, Plaza__Posture *wire);
/* Accepts NULL. One that is unknown counts as on foot. */
plaza_posture plaza_posture_from_wire(const Plaza__Posture *wire);

/* The joint's bit in a Body's broken_joints is its place among the joints that have this owner. */
static inline uint32_t plaza_joint_owner(const plaza_park_joint *joint) {
    return (joint->bodies[1] ? joint->bodies[1] : joint->bodies[0]) - 1;
}

#endif
