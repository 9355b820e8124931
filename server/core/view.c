/* This runs over every avatar in view for every snapshot, and which of them come and go cannot be predicted. So each
 * long loop sorts without branching, by writing every item and counting only some, and a short loop does the work. */
#include "server/core/view.h"

#include <string.h>

enum {
    MIN_STAY_MS = 5000,
    /* The nearest who get a place at once. With fewer, a runner is near before it is shown. With more, arrivals take
     * the bytes that a lossy link needs for repairs. */
    ENTITLED = 46,
};

/* Metres beyond the radius within which an avatar may keep its place for its five seconds. */
#define SIGHT_MARGIN 10.0F

enum { UNLISTED, IN_VIEW, RANKED };

typedef struct update {
    plaza_view *view;
    plaza_view_listing *listing;
    const plaza_records *records;
    const plaza_vec3 *centers;
    plaza_view_request request;
    uint32_t in_view;
    uint8_t standing[PLAZA_MAX_SIGHTINGS + 1]; /* By place. That of place 0, which is nobody's, stays UNLISTED. */
} update;

static bool is_pinned(const plaza_view_request *request, uint32_t slot) {
    for (uint32_t i = 0; i < request->pin_count; i++) {
        if (request->pins[i] == slot) return true;
    }
    return false;
}

/* Whether the viewer must not learn where the avatar is. The ranking cannot say, because its index is a little old. */
static bool is_out_of_sight(const update *u, uint32_t slot) {
    plaza_vec3 offset = vec3_sub(u->centers[slot], u->centers[u->request.own_slot]);
    float sight = u->request.radius + SIGHT_MARGIN;
    return vec3_dot(offset, offset) > sight * sight && !is_pinned(&u->request, slot);
}

static void list_departure(update *u, uint32_t index) {
    plaza_sighting *sighting = &u->view->sightings[index];
    /* A pending departure carries the avatar's newest path for as long as the viewer does not acknowledge it. */
    if ((sighting->flags & PLAZA_PENDING) && is_out_of_sight(u, sighting->slot)) {
        sighting->flags &= (uint8_t)~PLAZA_PENDING;
    }
    u->standing[index + 1] = UNLISTED;
    u->listing->departing[u->listing->departing_count++] = (uint16_t)index;
    u->in_view--;
}

static void depart(update *u, uint32_t index) {
    u->view->sightings[index].flags |= PLAZA_DEPARTING;
    u->view->sightings[index].told_in = 0;
    list_departure(u, index);
}

/* Forgets what the viewer has acknowledged. */
static void retire(plaza_view *view, uint32_t acknowledged) {
    plaza_sighting *sightings = view->sightings;
    uint16_t done[PLAZA_MAX_SIGHTINGS];
    uint32_t count = 0;
    for (uint32_t i = 0; i < view->count; i++) {
        done[count] = (uint16_t)i;
        count += sightings[i].told_in - 1 < acknowledged;
    }
    while (count > 0) {
        plaza_sighting *sighting = &sightings[done[--count]];
        sighting->told_in = 0;
        sighting->flags &= (uint8_t) ~(PLAZA_PENDING | PLAZA_UNKNOWN);
        if (sighting->flags & PLAZA_DEPARTING) *sighting = sightings[--view->count];
    }
}

static void take_note(update *u, uint32_t index) {
    plaza_sighting *sighting = &u->view->sightings[index];
    const plaza_records *records = &u->records[sighting->slot];
    if (sighting->flags & PLAZA_DEPARTING) {
        list_departure(u, index);
        return;
    }
    sighting->news = records->news;
    sighting->flags |= PLAZA_PENDING;
    sighting->told_in = 0;
    if (!plaza_sighting_is_current(sighting, records) || records->presence != PLAZA_INSIDE ||
        is_out_of_sight(u, sighting->slot)) {
        depart(u, index);
    }
}

/* Indexes the sightings by slot, and notes what is new about each. */
static void review(update *u) {
    plaza_sighting *sightings = u->view->sightings;
    const plaza_records *all = u->records;
    uint16_t *place_of_slot = u->listing->place_of_slot, now_ms = (uint16_t)u->request.now_ms;
    uint32_t count = u->in_view = u->view->count;
    u->standing[0] = UNLISTED;
    memset(u->standing + 1, IN_VIEW, count);
    for (uint32_t i = 0; i < count; i++) {
        plaza_sighting seen = sightings[i];
        const plaza_records *records = &all[seen.slot];
        place_of_slot[seen.slot] = (uint16_t)(i + 1);
        unsigned grown = (uint16_t)(now_ms - seen.entered_ms) >= MIN_STAY_MS;
        sightings[i].flags = (uint8_t)(seen.flags & ~(grown * PLAZA_YOUNG));
        if ((seen.news ^ records->news) | (uint16_t)(seen.generation ^ records->generation) |
            (seen.flags & PLAZA_DEPARTING)) {
            take_note(u, i);
        }
    }
}

/* Marks those in view who are among the nearest. Lists the ranks of the others, and returns how many they are. */
static uint32_t rank_sightings(update *u, plaza_neighbours near, uint16_t *outsiders) {
    const uint16_t *place_of_slot = u->listing->place_of_slot;
    uint32_t count = 0;
    for (uint32_t rank = 0; rank < near.count; rank++) {
        uint32_t place = place_of_slot[near.list[rank].id];
        u->standing[place] = (uint8_t)(u->standing[place] * RANKED);
        outsiders[count] = (uint16_t)rank;
        count += place == 0;
    }
    return count;
}

/* Sends away those who have dropped out of the ranking. Lists the ones too new for that, and returns how many. */
static uint32_t drop_unranked(update *u, uint16_t *lingering) {
    uint32_t unranked = 0, kept = 0, count = u->view->count;
    for (uint32_t i = 0; i < count; i++) {
        lingering[unranked] = (uint16_t)i;
        unranked += u->standing[i + 1] == IN_VIEW ? 1 : 0;
    }
    for (uint32_t i = 0; i < unranked; i++) {
        const plaza_sighting *sighting = &u->view->sightings[lingering[i]];
        if ((sighting->flags & PLAZA_YOUNG) && !is_out_of_sight(u, sighting->slot)) {
            lingering[kept++] = lingering[i];
        } else {
            depart(u, lingering[i]);
        }
    }
    return kept;
}

static void admit(update *u, uint32_t slot) {
    const plaza_records *records = &u->records[slot];
    plaza_view *view = u->view;
    /* The index is a little old. */
    if (slot == u->request.own_slot || records->presence != PLAZA_INSIDE || is_out_of_sight(u, slot)) return;
    view->sightings[view->count++] = (plaza_sighting){.slot = slot,
                                                      .generation = (uint16_t)records->generation,
                                                      .entered_ms = (uint16_t)u->request.now_ms,
                                                      .news = records->news,
                                                      .flags = PLAZA_PENDING | PLAZA_UNKNOWN | PLAZA_YOUNG};
    u->listing->place_of_slot[slot] = (uint16_t)view->count;
    u->standing[view->count] = RANKED;
    u->in_view++;
}

static void admit_outsiders(update *u, plaza_neighbours near, const uint16_t *ranks, uint32_t count) {
    /* Three quarters of a small view are open to the nearest. Were all of it, two who tie for its last place would take
     * turns. The viewer itself has one of the first ranks. */
    uint32_t entitled = PLAZA_MIN(PLAZA_MIN(ENTITLED, u->request.limit * 3 / 4) + 1, near.clear);
    for (uint32_t i = 0; i < PLAZA_MIN(count, ENTITLED); i++) {
        plaza_prefetch_line(&u->records[near.list[ranks[i]].id]);
    }
    for (uint32_t i = 0; i < count && u->view->count < u->view->capacity; i++) {
        if (ranks[i] >= entitled && u->in_view >= u->request.limit) break;
        admit(u, near.list[ranks[i]].id);
    }
}

static void list_visible(update *u, plaza_neighbours near, const uint16_t *lingering, uint32_t lingering_count) {
    const uint16_t *place_of_slot = u->listing->place_of_slot;
    uint16_t *visible = u->listing->visible;
    uint32_t count = 0;
    for (uint32_t rank = 0; rank < near.count; rank++) {
        uint32_t place = place_of_slot[near.list[rank].id];
        visible[count] = (uint16_t)(place - 1);
        count += u->standing[place] == RANKED;
    }
    memcpy(visible + count, lingering, lingering_count * sizeof *visible);
    u->listing->visible_count = count + lingering_count;
}

/* Sends away the furthest, from `spared` on, until the limit holds. Those with any of the flags are passed over. */
static void evict(update *u, uint32_t spared, unsigned passed_over) {
    uint16_t *visible = u->listing->visible;
    uint32_t first = u->listing->visible_count;
    while (first > spared && u->in_view > u->request.limit) {
        if (!(u->view->sightings[visible[--first]].flags & passed_over)) depart(u, visible[first]);
    }
    uint32_t kept = first;
    for (uint32_t i = first; i < u->listing->visible_count; i++) {
        visible[kept] = visible[i];
        kept += u->standing[visible[i] + 1] != UNLISTED;
    }
    u->listing->visible_count = kept;
}

static plaza_neighbours put_pins_first(plaza_neighbours near, const plaza_view_request *request,
                                       plaza_neighbour *list) {
    uint32_t count = 0;
    for (; count < request->pin_count; count++) list[count] = (plaza_neighbour){.id = request->pins[count]};
    for (uint32_t rank = 0; rank < near.count; rank++) {
        list[count] = near.list[rank];
        count += !is_pinned(request, near.list[rank].id);
    }
    return (plaza_neighbours){list, count, near.clear + count - near.count};
}

void plaza_view_update(plaza_view *view, plaza_view_listing *listing, plaza_crowd *crowd,
                       const plaza_view_request *request) {
    retire(view, request->acknowledged);
    for (uint32_t i = 0; i < view->count; i++) plaza_prefetch_line(&crowd->records[view->sightings[i].slot]);
    plaza_neighbours near = plaza_nearest_find(crowd->nearest, crowd->centers[request->own_slot], request->radius,
                                               PLAZA_VIEW_NEIGHBOURS(request->limit), &view->search_hint);
    plaza_neighbour with_pins[PLAZA_VIEW_NEIGHBOURS(PLAZA_MAX_VISIBLE) + PLAZA_MAX_PINNED];
    if (request->pin_count) near = put_pins_first(near, request, with_pins);
    update u; /* Set field by field, because most of `standing` is never used. */
    u.view = view;
    u.listing = listing;
    u.records = crowd->records;
    u.centers = crowd->centers;
    u.request = *request;
    listing->departing_count = 0;
    review(&u);

    uint16_t outsiders[PLAZA_MAX_SIGHTINGS], lingering[PLAZA_MAX_SIGHTINGS];
    uint32_t outsider_count = rank_sightings(&u, near, outsiders), lingering_count = drop_unranked(&u, lingering);
    admit_outsiders(&u, near, outsiders, outsider_count);
    list_visible(&u, near, lingering, lingering_count);
    evict(&u, request->limit - request->limit / 4, PLAZA_YOUNG);
    evict(&u, 0, 0);
}

bool plaza_view_shows(const plaza_view *view, const plaza_crowd *crowd, uint32_t slot) {
    for (uint32_t i = 0; i < view->count; i++) {
        const plaza_sighting *sighting = &view->sightings[i];
        if (sighting->slot != slot) continue;
        return !(sighting->flags & PLAZA_DEPARTING) && plaza_sighting_is_current(sighting, &crowd->records[slot]);
    }
    return false;
}

void plaza_view_finish(const plaza_view *view, plaza_view_listing *listing) {
    for (uint32_t i = 0; i < view->count; i++) listing->place_of_slot[view->sightings[i].slot] = 0;
}
