#include "sim/collision/contacts.h"

#define SEAM 0.002F /* Metres by which pieces that are meant to be flush may differ. */

typedef struct contact_search {
    plaza_search search;
    const plaza_convex *shape;
    float within;
    plaza_contacts *found;
} contact_search;

static bool hides(const plaza_hit *nearer, const plaza_hit *other) {
    return vec3_dot(vec3_sub(other->point, nearer->point), nearer->normal) <= SEAM;
}

static void add_contact(plaza_search *search, const plaza_convex *piece) {
    contact_search *self = (contact_search *)search;
    plaza_touch touch;
    if (!plaza_convex_gap(self->shape, piece, self->within, &touch)) return;
    plaza_hit contact = plaza_search_hit(search, &touch, touch.gap), *list = self->found->list;
    uint32_t at = 0, count = self->found->count;
    for (; at < count && list[at].distance <= contact.distance; at++) {
        if (hides(&list[at], &contact)) return;
    }
    /* The contact is inserted at this place. It pushes along the later contacts that it does not hide. */
    plaza_hit carried = contact;
    for (uint32_t i = at; i < count; i++) {
        plaza_hit farther = list[i];
        if (hides(&contact, &farther)) continue;
        list[at++] = carried;
        carried = farther;
    }
    if (at < PLAZA_MAX_CONTACTS) list[at++] = carried;
    self->found->count = at;
}

void plaza_find_contacts(const plaza_scope *scope, const plaza_convex *shape, float within, plaza_contacts *contacts) {
    contact_search self = {.search.visit = add_contact, .shape = shape, .within = within, .found = contacts};
    contacts->count = 0;
    plaza_search_run(&self.search, scope, aabb_widen(plaza_convex_bounds(shape), vec3_splat(within)), vec3(0, 0, 0));
}
