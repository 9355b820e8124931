/* Tells clients of fixtures that have changed, and keeps track of which changes each may be held to.
 *
 * A client gets the present state of whatever changed since the revision that it has, one message at a time. So a
 * latecomer and a slow link cost no memory, however much has happened. */
#ifndef PLAZA_CHANGES_H
#define PLAZA_CHANGES_H

#include "server/core/state.h"

/* Starts on what is new since the last call. */
void plaza_changes_announce(plaza_room *room);

plaza_status plaza_changes_confirm(plaza_room *room, plaza_session *session, const Plaza__ParkKnown *known,
                                   plaza_error *error);

/* The revision whose solids a move from this time is held to: the one that the client had then, or failing that, one
 * that it should have had for some seconds. */
uint32_t plaza_changes_binding(const plaza_room *room, plaza_session *session, int64_t time_ms);

/* Whether the client has left changes unconfirmed for as long as it may be silent. */
bool plaza_changes_are_overdue(const plaza_room *room, const plaza_session *session);

static inline bool plaza_is_moving_zone(const plaza_fixture_spec *spec) {
    return spec->kind == PLAZA_FIXTURE_ZONE && spec->platform;
}

#endif
