/* A body's lists of contacts, and what its manifolds inherit from the step before. */
#ifndef PLAZA_DYNAMICS_CONTACTS_H
#define PLAZA_DYNAMICS_CONTACTS_H

#include "sim/dynamics/state.h"

/* A manifold that has just been made. Its points are from the centre of mass of the body that it will belong to. */
typedef struct plaza_found {
    const plaza_slot *other;
    plaza_manifold manifold;
} plaza_found;

/* Merges a manifold into one with the same collider and much the same normal, or else adds it. In a full list it takes
 * the place of the one that is furthest off. Returns the new count. */
uint32_t plaza_found_add(plaza_found *list, uint32_t count, uint32_t capacity, const plaza_slot *other,
                         const plaza_manifold *manifold);

/* Goes through one of a body's lists in the order of the keys, and ends every pair that it passes over. */
typedef struct plaza_contact_cursor {
    plaza_dynamics *dynamics;
    plaza_body *body;
    uint32_t *link;
} plaza_contact_cursor;

static inline plaza_contact_cursor plaza_contacts_open(plaza_dynamics *dynamics, plaza_body *body,
                                                       plaza_contact_list list) {
    return (plaza_contact_cursor){dynamics, body, &body->contacts[list]};
}

/* Goes on to a pair. Returns its first contact, or NULL if it has none. */
plaza_contact *plaza_contacts_seek(plaza_contact_cursor *cursor, uint32_t key, plaza_collider_id other);

/* After a seek, each of these deals with that pair. */
void plaza_contacts_keep(plaza_contact_cursor *cursor, uint32_t key);
void plaza_contacts_replace(plaza_contact_cursor *cursor, uint32_t key, const plaza_found *found, uint32_t count);

/* Ends the pairs that are left. */
void plaza_contacts_close(plaza_contact_cursor *cursor);

/* Ends all of a body's own contacts. */
void plaza_contacts_clear(plaza_dynamics *dynamics, plaza_body *body);

/* The number of a free contact. The pool must have one. */
uint32_t plaza_contact_take(plaza_dynamics *dynamics);

/* How far a body may move before its manifolds must be made again. Until then the solver's own account of the gaps is
 * good enough, and nothing beyond the margin can have come to touch. */
static inline float plaza_body_slack(const plaza_body *body) {
    float share = 0.05F * body->now.bulk.thickest;
    return PLAZA_MIN(share, PLAZA_MARGIN / 2);
}

static inline float plaza_contact_gap(const plaza_contact *contact) {
    const float *gaps = contact->constraint.gaps;
    float first = PLAZA_MIN(gaps[0], gaps[1]), second = PLAZA_MIN(gaps[2], gaps[3]);
    return PLAZA_MIN(first, second);
}

/* Reports the contacts of a body that have begun, ended or hit in the step that it has just taken. */
void plaza_contacts_report(plaza_dynamics *dynamics, const plaza_body *body);

#endif
