#include "sim/dynamics/contacts.h"

#include "sim/dynamics/events.h"

#define SAME_NORMAL 0.9986F /* Three degrees. */
#define KINDRED_NORMAL 0.9F /* Within this cosine, a new manifold starts from an old one's impulses. */
#define HIT_SPEED 1.0F

uint32_t plaza_found_add(plaza_found *list, uint32_t count, uint32_t capacity, const plaza_slot *other,
                         const plaza_manifold *manifold) {
    for (plaza_found *known = list; known < list + count; known++) {
        if (known->other != other || vec3_dot(known->manifold.normal, manifold->normal) < SAME_NORMAL) continue;
        plaza_manifold_merge(&known->manifold, manifold);
        return count;
    }
    if (count < capacity) {
        list[count] = (plaza_found){other, *manifold};
        return count + 1;
    }
    plaza_found *furthest = list;
    for (plaza_found *known = list; known < list + count; known++) {
        if (plaza_manifold_gap(&known->manifold) > plaza_manifold_gap(&furthest->manifold)) furthest = known;
    }
    if (plaza_manifold_gap(manifold) < plaza_manifold_gap(&furthest->manifold)) {
        *furthest = (plaza_found){other, *manifold};
    }
    return count;
}

/* ---- The pool */

uint32_t plaza_contact_take(plaza_dynamics *dynamics) {
    uint32_t number = dynamics->free_contact ? dynamics->free_contact : ++dynamics->contacts_used;
    if (dynamics->free_contact) dynamics->free_contact = dynamics->contacts[number].next;
    dynamics->contact_count++;
    return number;
}

/* The last quarter of the pool is kept for obstacles, so that a crowd of bodies does not fall through the floor. */
static bool has_room(const plaza_dynamics *dynamics, bool is_with_body) {
    uint32_t most = dynamics->config.max_contacts;
    return dynamics->contact_count < (is_with_body ? most - most / 4 : most);
}

static void doubt_rest(plaza_body *body) {
    if (body && body->type == PLAZA_BODY_DYNAMIC) body->now.still_seconds = body->now.confined_seconds = 0;
}

static void drop(plaza_contact_cursor *cursor) {
    plaza_dynamics *dynamics = cursor->dynamics;
    uint32_t number = *cursor->link;
    plaza_contact *contact = &dynamics->contacts[number];
    if (contact->is_touching) {
        plaza_report(dynamics, PLAZA_CONTACT_ENDED, cursor->body, contact->other, contact->other_user);
        /* Either may have lost its support, and one step of a fall can be slow enough to pass for rest. */
        doubt_rest(cursor->body);
        doubt_rest(plaza_body_find(dynamics, contact->other));
    }
    *cursor->link = contact->next;
    contact->next = dynamics->free_contact;
    dynamics->free_contact = number;
    dynamics->contact_count--;
}

/* ---- The lists */

/* The contact at the cursor, if it has this key. */
static plaza_contact *contact_at(const plaza_contact_cursor *cursor, uint32_t key) {
    plaza_contact *contact = &cursor->dynamics->contacts[*cursor->link];
    return *cursor->link && contact->key == key ? contact : NULL;
}

plaza_contact *plaza_contacts_seek(plaza_contact_cursor *cursor, uint32_t key, plaza_collider_id other) {
    while (*cursor->link) {
        plaza_contact *contact = &cursor->dynamics->contacts[*cursor->link];
        if (contact->key > key) return NULL;
        if (contact->other == other) return contact;
        drop(cursor);
    }
    return NULL;
}

void plaza_contacts_keep(plaza_contact_cursor *cursor, uint32_t key) {
    for (plaza_contact *contact; (contact = contact_at(cursor, key));) cursor->link = &contact->next;
}

void plaza_contacts_close(plaza_contact_cursor *cursor) {
    while (*cursor->link) drop(cursor);
}

void plaza_contacts_clear(plaza_dynamics *dynamics, plaza_body *body) {
    for (plaza_contact_list list = 0; list < PLAZA_CONTACT_LISTS; list++) {
        plaza_contact_cursor cursor = plaza_contacts_open(dynamics, body, list);
        plaza_contacts_close(&cursor);
    }
}

static float combine(float a, float b, uint32_t mode_a, uint32_t mode_b, float by_default) {
    switch (mode_a && mode_b ? PLAZA_MIN(mode_a, mode_b) : mode_a | mode_b) {
    case PLAZA_COMBINE_AVERAGE: return (a + b) / 2;
    case PLAZA_COMBINE_MINIMUM: return PLAZA_MIN(a, b);
    case PLAZA_COMBINE_MAXIMUM: return PLAZA_MAX(a, b);
    case PLAZA_COMBINE_MULTIPLY: return a * b;
    default: return by_default;
    }
}

static void fill(const plaza_dynamics *dynamics, const plaza_body *body, const plaza_found *found,
                 plaza_contact *contact) {
    const plaza_slot *slot = found->other;
    const plaza_body *other = slot->collider.flags & PLAZA_COLLIDER_DYNAMIC ? &dynamics->bodies[slot->body - 1] : body;
    plaza_collider_material a = plaza_material_of(dynamics, body->id), b = plaza_material_of(dynamics, slot->id);
    plaza_material own = a.material, theirs = b.material;
    float radius = PLAZA_MIN(body->now.bulk.thickest, other->now.bulk.thickest);
    plaza_contact_constraint *constraint = &contact->constraint;
    *constraint = (plaza_contact_constraint){
        .gaps = {PLAZA_UNUSED_GAP, PLAZA_UNUSED_GAP, PLAZA_UNUSED_GAP, PLAZA_UNUSED_GAP},
        .normal = found->manifold.normal,
        .friction = combine(own.friction, theirs.friction, a.friction_combine, b.friction_combine,
                            sqrtf(own.friction * theirs.friction)),
        .offset = plaza_body_offset(body, other),
        .restitution = combine(own.restitution, theirs.restitution, a.restitution_combine, b.restitution_combine,
                               PLAZA_MAX(own.restitution, theirs.restitution)),
        .rolling_lever = PLAZA_MAX(own.rolling_resistance, theirs.rolling_resistance) * radius};
    for (uint32_t i = 0; i < found->manifold.count; i++) {
        const plaza_manifold_point *point = &found->manifold.points[i];
        constraint->x[i] = point->at.x;
        constraint->y[i] = point->at.y;
        constraint->z[i] = point->at.z;
        constraint->gaps[i] = point->gap;
    }
    contact->point_count = (uint8_t)found->manifold.count;
    contact->other = slot->id;
    contact->other_user = slot->collider.user;
    contact->slack = fminf(plaza_body_slack(body), plaza_body_slack(other));
    contact->is_touching = false;
    contact->is_on_mover = other == body && plaza_slot_is_kinematic(slot);
}

static plaza_vec3 point_of(const plaza_contact_constraint *constraint, uint32_t point) {
    return vec3(constraint->x[point], constraint->y[point], constraint->z[point]);
}

/* Each old point hands its impulse to the nearest new one. So the load carries over even when the features that touch
 * change, as they do from one triangle of a mesh to the next. */
static void inherit(plaza_contact *contact, const plaza_contact *old) {
    plaza_contact_constraint *to = &contact->constraint;
    const plaza_contact_constraint *from = &old->constraint;
    for (uint32_t i = 0; i < old->point_count; i++) {
        if (from->impulses[i] == 0) continue;
        uint32_t nearest = 0;
        float least = INFINITY;
        for (uint32_t j = 0; j < contact->point_count; j++) {
            plaza_vec3 way = vec3_sub(point_of(to, j), point_of(from, i));
            nearest = vec3_dot(way, way) < least ? j : nearest;
            least = PLAZA_MIN(vec3_dot(way, way), least);
        }
        to->impulses[nearest] += from->impulses[i];
    }
    to->friction_impulse = vec3_add(to->friction_impulse, from->friction_impulse);
    to->twist_impulse += from->twist_impulse;
    if (to->rolling_lever > 0) to->rolling_impulse = vec3_add(to->rolling_impulse, from->rolling_impulse);
}

/* Of `count` contacts from `first` on, the one whose normal is nearest, or NULL if none is near. */
static plaza_contact *heir_of(plaza_dynamics *dynamics, uint32_t first, uint32_t count, plaza_vec3 normal) {
    plaza_contact *heir = NULL;
    float nearest = KINDRED_NORMAL;
    for (plaza_contact *contact = &dynamics->contacts[first]; count-- > 0;
         contact = &dynamics->contacts[contact->next]) {
        float cosine = vec3_dot(contact->constraint.normal, normal);
        if (cosine > nearest) heir = contact;
        nearest = PLAZA_MAX(cosine, nearest);
    }
    return heir;
}

void plaza_contacts_replace(plaza_contact_cursor *cursor, uint32_t key, const plaza_found *found, uint32_t count) {
    plaza_dynamics *dynamics = cursor->dynamics;
    const uint32_t *first = cursor->link;
    uint32_t made = 0;
    for (; made < count; made++) {
        /* A pair that has contacts may always renew one, for which the pool has a spare. */
        if (!has_room(dynamics, found->other->collider.flags & PLAZA_COLLIDER_DYNAMIC) &&
            (made > 0 || !contact_at(cursor, key))) {
            dynamics->has_overflowed = true;
            break;
        }
        uint32_t number = plaza_contact_take(dynamics);
        plaza_contact *contact = &dynamics->contacts[number];
        fill(dynamics, cursor->body, &found[made], contact);
        contact->key = key;
        contact->next = *cursor->link;
        *cursor->link = number;
        cursor->link = &contact->next;
    }
    for (plaza_contact *old; (old = contact_at(cursor, key)); drop(cursor)) {
        if (made == 0) continue;
        plaza_contact *heir = heir_of(dynamics, *first, made, old->constraint.normal);
        if (heir) inherit(heir, old);
        dynamics->contacts[*first].is_touching |= old->is_touching;
        old->is_touching = false;
    }
}

/* ---- Events */

/* The manifolds of a pair, taken together. */
typedef struct meeting {
    const plaza_contact *strongest;
    float gap, impulse, speed;
} meeting;

static void describe(plaza_body_event *event, const meeting *pair) {
    const plaza_contact_constraint *constraint = &pair->strongest->constraint;
    plaza_vec3 sum = {0};
    float least = plaza_contact_gap(pair->strongest), count = 0;
    for (uint32_t i = 0; i < pair->strongest->point_count; i++) {
        if (constraint->gaps[i] > least + PLAZA_MARGIN / 4) continue;
        sum = vec3_add(sum, point_of(constraint, i));
        count++;
    }
    event->point = vec3_add_scaled(event->point, sum, 1 / count);
    event->normal = constraint->normal;
    event->speed = pair->speed;
    event->impulse = pair->impulse;
}

/* Returns the first contact of the next pair. */
static plaza_contact *report_pair(plaza_dynamics *dynamics, const plaza_body *body, plaza_contact *first) {
    meeting pair = {first, INFINITY, 0, 0};
    plaza_contact *contact = first;
    for (; contact != dynamics->contacts && contact->key == first->key; contact = &dynamics->contacts[contact->next]) {
        const plaza_contact_constraint *constraint = &contact->constraint;
        if (constraint->total_impulse > pair.strongest->constraint.total_impulse) pair.strongest = contact;
        pair.gap = PLAZA_MIN(plaza_contact_gap(contact), pair.gap);
        pair.impulse += constraint->total_impulse;
        pair.speed = PLAZA_MAX(constraint->speed, pair.speed);
    }
    bool was_touching = first->is_touching;
    first->is_touching = pair.impulse > 0 || pair.gap < (was_touching ? PLAZA_MARGIN / 2 : 0);
    if (first->is_touching != was_touching) {
        uint32_t kind = was_touching ? PLAZA_CONTACT_ENDED : PLAZA_CONTACT_BEGAN;
        plaza_body_event *event = plaza_report(dynamics, kind, body, first->other, first->other_user);
        if (!was_touching) describe(event, &pair);
    }
    if (pair.speed >= HIT_SPEED) {
        describe(plaza_report(dynamics, PLAZA_CONTACT_HIT, body, first->other, first->other_user), &pair);
    }
    return contact;
}

void plaza_contacts_report(plaza_dynamics *dynamics, const plaza_body *body) {
    for (plaza_contact_list list = 0; list < PLAZA_CONTACT_LISTS; list++) {
        plaza_contact *contact = &dynamics->contacts[body->contacts[list]];
        while (contact != dynamics->contacts) contact = report_pair(dynamics, body, contact);
    }
}
