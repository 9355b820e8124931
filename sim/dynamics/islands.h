/* Islands: the dynamic bodies that touch or are joined, which wake, step and sleep together. Each step finds them
 * afresh, and links the bodies of each into a ring. */
#ifndef PLAZA_DYNAMICS_ISLANDS_H
#define PLAZA_DYNAMICS_ISLANDS_H

#include "sim/dynamics/state.h"

/* Wakes a dynamic body's island, and keeps it awake for a while. */
void plaza_island_wake(plaza_dynamics *dynamics, plaza_body *body);

/* Wakes the island, and takes the body out of it. */
void plaza_island_leave(plaza_dynamics *dynamics, plaza_body *body);

/* Puts a body that is in no ring at the end of another's. */
void plaza_island_append(plaza_dynamics *dynamics, plaza_body *first, plaza_body *body);

/* Adds a body and the rest of its ring to `stepping`, unless they are there. */
void plaza_island_enlist(plaza_dynamics *dynamics, uint32_t number);

/* Empties `stepping`. */
void plaza_islands_dismiss(plaza_dynamics *dynamics);

/* Follows a contact, a joint or a wheel from a stepping body to another dynamic body, and enlists that. */
void plaza_island_link(plaza_dynamics *dynamics, const plaza_body *body, uint32_t other);

/* Once all links are made: sorts `stepping` by island and then by number, and makes its bodies members in that order.
 */
void plaza_islands_find(plaza_dynamics *dynamics);

/* Links the bodies that have stepped into their new rings, and marks the islands that have been still for long enough
 * as asleep. */
void plaza_islands_settle(plaza_dynamics *dynamics);

#endif
