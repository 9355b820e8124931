/* The things that change in a running park, to and from the wire. */
#ifndef PLAZA_PROTOCOL_CHANGES_H
#define PLAZA_PROTOCOL_CHANGES_H

#include "protocol/messages.h"
#include "sim/park/park.h"

/* Each of these holds a message and what it points to, and so must stay where it was filled. */

typedef struct plaza_wire_patch {
    Plaza__Patch message;
    Plaza__Vec3 launch;
} plaza_wire_patch;

typedef struct plaza_wire_fixture {
    Plaza__Fixture message;
    plaza_wire_patch patch;
} plaza_wire_fixture;

typedef struct plaza_wire_schedule {
    Plaza__Schedule message;
    Plaza__Schedule__Run before, run;
} plaza_wire_schedule;

/* NULL for a patch that changes nothing. */
Plaza__Patch *plaza_patch_to_wire(const plaza_patch *patch, plaza_wire_patch *wire);
/* Accepts NULL. The patch may not be sound. */
plaza_patch plaza_patch_from_wire(const Plaza__Patch *wire);

/* The message borrows from the spec. */
Plaza__Fixture *plaza_fixture_to_wire(const plaza_fixture_spec *spec, plaza_wire_fixture *wire);
/* A kind from a later version is left out. plaza_park_check_fixture refuses whatever else is wrong. */
plaza_fixture_spec plaza_fixture_from_wire(const Plaza__Fixture *wire);

Plaza__Schedule *plaza_schedule_to_wire(const plaza_schedule *schedule, plaza_wire_schedule *wire);
/* Returns false if it is malformed. */
bool plaza_schedule_from_wire(const Plaza__Schedule *wire, plaza_schedule *schedule);

#endif
