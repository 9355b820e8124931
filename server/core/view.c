#include "server/core/view.h"

enum { MIN_STAY_MS = 5000 };

typedef struct update {
    plaza_view *view;
    plaza_view_scratch *scratch;
    const plaza_crowd *crowd;
    const plaza_view_request *request;
} update;

static void raise_news(plaza_sighting *sighting) {
    sighting->pending = true;
    sighting->told_in = 0;
}

static void depart(const update *u, plaza_sighting *sighting) {
    sighting->departing = true;
    sighting->told_in = 0;
    u->scratch->departing[u->scratch->departing_count++] = sighting;
}

static bool has_stayed(const update *u, const plaza_sighting *sighting) {
    return (uint32_t)u->request->now_ms - sighting->entered_ms >= MIN_STAY_MS;
}

/* Forgets what has been acknowledged and notes what is new. Returns how many avatars are still in view. */
static uint32_t settle(const update *u) {
    plaza_view *view = u->view;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < view->count; i++) {
        plaza_sighting *sighting = &view->sightings[i];
        if (sighting->told_in && u->request->acknowledged >= sighting->told_in) {
            if (sighting->departing) continue;
            sighting->pending = false;
            sighting->known = true;
            sighting->told_in = 0;
        }
        if (kept != i) view->sightings[kept] = *sighting;
        sighting = &view->sightings[kept++];
        sighting->ranked = false;
        u->scratch->index_of_slot[sighting->slot] = (uint16_t)kept;
        if (sighting->departing) {
            u->scratch->departing[u->scratch->departing_count++] = sighting;
            continue;
        }
        const plaza_records *records = &u->crowd->records[sighting->slot];
        if (records->news != sighting->news) {
            sighting->news = records->news;
            raise_news(sighting);
        }
        if (records->generation != sighting->generation || records->presence != PLAZA_INSIDE) depart(u, sighting);
    }
    view->count = kept;
    return kept - u->scratch->departing_count;
}

static plaza_sighting *sighting_of(const update *u, uint32_t slot) {
    uint32_t index = u->scratch->index_of_slot[slot];
    return index ? &u->view->sightings[index - 1] : NULL;
}

/* NULL if the avatar cannot be shown now. */
static plaza_sighting *admit(const update *u, uint32_t slot) {
    const plaza_records *records = &u->crowd->records[slot];
    if (slot == u->request->own_slot || records->presence != PLAZA_INSIDE) return NULL; /* The index is a little old. */
    if (u->view->count == u->view->capacity) return NULL;
    plaza_sighting *sighting = &u->view->sightings[u->view->count++];
    *sighting = (plaza_sighting){.slot = slot,
                                 .generation = records->generation,
                                 .entered_ms = (uint32_t)u->request->now_ms,
                                 .news = records->news,
                                 .pending = true,
                                 .ranked = true};
    u->scratch->index_of_slot[slot] = (uint16_t)u->view->count;
    return sighting;
}

/* Sends away the furthest until the limit holds: first those who have had their time, then anyone. */
static void evict(const update *u, uint32_t protected_count) {
    plaza_view_scratch *scratch = u->scratch;
    if (scratch->visible_count <= u->request->limit) return;
    uint32_t excess = scratch->visible_count - u->request->limit;
    for (int patient = 1; patient >= 0; patient--) {
        uint32_t spared = patient ? PLAZA_MAX(protected_count, u->request->limit * 3 / 4) : 0;
        for (uint32_t i = scratch->visible_count; i > spared && excess > 0; i--) {
            plaza_sighting *sighting = scratch->visible[i - 1];
            if (sighting->departing || (patient && !has_stayed(u, sighting))) continue;
            depart(u, sighting);
            excess--;
        }
    }
    uint32_t kept = 0;
    for (uint32_t i = 0; i < scratch->visible_count; i++) {
        if (!scratch->visible[i]->departing) scratch->visible[kept++] = scratch->visible[i];
    }
    scratch->visible_count = kept;
}

void plaza_view_update(plaza_view *view, plaza_view_scratch *scratch, plaza_crowd *crowd,
                       const plaza_view_request *request) {
    const update u = {view, scratch, crowd, request};
    scratch->visible_count = scratch->departing_count = 0;
    uint32_t in_view = settle(&u), old_count = view->count;

    plaza_neighbours near = plaza_nearest_find(crowd->nearest, crowd->centers[request->own_slot], request->radius,
                                               plaza_view_neighbours(request->limit), &view->search_hint);
    for (uint32_t rank = 0; rank < near.count; rank++) {
        plaza_sighting *sighting = sighting_of(&u, near.ids[rank]);
        if (sighting) sighting->ranked = true;
    }
    for (plaza_sighting *sighting = view->sightings; sighting < view->sightings + old_count; sighting++) {
        if (sighting->ranked || sighting->departing || !has_stayed(&u, sighting)) continue;
        depart(&u, sighting);
        in_view--;
    }

    /* Half of a small view is open to the nearest. Were all of it, two who tie for its last place would take turns. */
    uint32_t entitled = PLAZA_MIN(PLAZA_MIN(PLAZA_NEAR, request->limit / 2), near.clear);
    for (uint32_t rank = 0; rank < near.count; rank++) {
        plaza_sighting *sighting = sighting_of(&u, near.ids[rank]);
        if (!sighting && (scratch->visible_count < entitled || in_view < request->limit)) {
            sighting = admit(&u, near.ids[rank]);
            in_view += sighting != NULL;
        }
        if (sighting && !sighting->departing) scratch->visible[scratch->visible_count++] = sighting;
    }
    for (plaza_sighting *sighting = view->sightings; sighting < view->sightings + old_count; sighting++) {
        if (!sighting->ranked && !sighting->departing) scratch->visible[scratch->visible_count++] = sighting;
    }
    evict(&u, entitled);
}

void plaza_view_finish(const plaza_view *view, plaza_view_scratch *scratch) {
    for (uint32_t i = 0; i < view->count; i++) scratch->index_of_slot[view->sightings[i].slot] = 0;
}
