/* This runs over every avatar in view for every snapshot, and which of them come and go cannot be predicted. So each
 * long loop sorts without branching, by writing every item and counting only some, and a short loop does the work. */
#include "server/replication/interest.h"

#include <string.h>

enum {
    MIN_VISIBLE_MS = 5000,
    /* The nearest who get a place at once. With fewer, a runner is near before it is shown. With more, arrivals take
     * the bytes that a lossy link needs for repairs. */
    ENTITLED = 46,
};

/* Metres beyond the radius within which an avatar may keep its place for its five seconds. */
#define SIGHT_MARGIN 10.0F

enum { UNLISTED, IN_VIEW, RANKED };

typedef struct update {
    plaza_interest_set *interest;
    plaza_interest_list *list;
    const plaza_entity_record *records;
    const struct plaza_entity_place *places;
    plaza_interest_request request;
    uint32_t in_view;
    uint8_t
        standing[PLAZA_MAX_INTEREST_ENTRIES + 1]; /* By place. That of place 0, which is nobody's, stays UNLISTED. */
} update;

static bool is_pinned(const plaza_interest_request *request, uint32_t slot) {
    for (uint32_t i = 0; i < request->pinned_count; i++) {
        if (request->pinned[i] == slot) return true;
    }
    return false;
}

/* Whether the viewer must not learn where the avatar is. The ranking cannot say, because its index is a little old. */
static bool is_out_of_sight(const update *u, uint32_t slot) {
    plaza_vec3 offset = vec3_sub(u->places[slot].center, u->places[u->request.own_slot].center);
    float sight = u->request.radius + SIGHT_MARGIN;
    return vec3_dot(offset, offset) > sight * sight && !is_pinned(&u->request, slot);
}

static void list_departure(update *u, uint32_t index) {
    plaza_interest_entry *entry = &u->interest->entries[index];
    /* A pending departure carries the avatar's newest path for as long as the viewer does not acknowledge it. */
    if ((entry->flags & PLAZA_PENDING) && is_out_of_sight(u, entry->slot)) {
        entry->flags &= (uint8_t)~PLAZA_PENDING;
    }
    u->standing[index + 1] = UNLISTED;
    u->list->departing[u->list->departing_count++] = (uint16_t)index;
    u->in_view--;
}

static void depart(update *u, uint32_t index) {
    u->interest->entries[index].flags |= PLAZA_DEPARTING;
    u->interest->entries[index].sent_in = 0;
    list_departure(u, index);
}

/* Forgets what the viewer has acknowledged. */
static void retire(plaza_interest_set *interest, uint32_t acknowledged) {
    plaza_interest_entry *entries = interest->entries;
    uint16_t done[PLAZA_MAX_INTEREST_ENTRIES];
    uint32_t count = 0;
    for (uint32_t i = 0; i < interest->count; i++) {
        done[count] = (uint16_t)i;
        count += entries[i].sent_in - 1 < acknowledged;
    }
    while (count > 0) {
        plaza_interest_entry *entry = &entries[done[--count]];
        entry->sent_in = 0;
        entry->flags &= (uint8_t) ~(PLAZA_PENDING | PLAZA_UNKNOWN);
        if (entry->flags & PLAZA_DEPARTING) *entry = entries[--interest->count];
    }
}

static void note_change(update *u, uint32_t index) {
    plaza_interest_entry *entry = &u->interest->entries[index];
    const plaza_entity_record *record = &u->records[entry->slot];
    if (entry->flags & PLAZA_DEPARTING) {
        list_departure(u, index);
        return;
    }
    entry->change_count = record->change_count;
    entry->flags |= PLAZA_PENDING;
    entry->sent_in = 0;
    if (!plaza_interest_is_current(entry, record) || record->presence != PLAZA_INSIDE ||
        is_out_of_sight(u, entry->slot)) {
        depart(u, index);
    }
}

/* Indexes the sightings by slot, and notes what is new about each. */
static void review(update *u) {
    plaza_interest_entry *entries = u->interest->entries;
    const plaza_entity_record *all = u->records;
    uint16_t *entry_of_slot = u->list->entry_of_slot, now_ms = (uint16_t)u->request.now_ms;
    uint32_t count = u->in_view = u->interest->count;
    u->standing[0] = UNLISTED;
    memset(u->standing + 1, IN_VIEW, count);
    for (uint32_t i = 0; i < count; i++) {
        plaza_interest_entry seen = entries[i];
        const plaza_entity_record *record = &all[seen.slot];
        entry_of_slot[seen.slot] = (uint16_t)(i + 1);
        unsigned grown = (uint16_t)(now_ms - seen.entered_ms) >= MIN_VISIBLE_MS;
        entries[i].flags = (uint8_t)(seen.flags & ~(grown * PLAZA_YOUNG));
        if ((seen.change_count ^ record->change_count) | (uint16_t)(seen.generation ^ record->generation) |
            (seen.flags & PLAZA_DEPARTING)) {
            note_change(u, i);
        }
    }
}

/* Marks those in view who are among the nearest. Lists the ranks of the others, and returns how many they are. */
static uint32_t rank_entries(update *u, plaza_neighbours near, uint16_t *outsiders) {
    const uint16_t *entry_of_slot = u->list->entry_of_slot;
    uint32_t count = 0;
    for (uint32_t rank = 0; rank < near.count; rank++) {
        uint32_t place = entry_of_slot[near.list[rank].id];
        u->standing[place] = (uint8_t)(u->standing[place] * RANKED);
        outsiders[count] = (uint16_t)rank;
        count += place == 0;
    }
    return count;
}

/* Sends away those who have dropped out of the ranking. Lists the ones too new for that, and returns how many. */
static uint32_t drop_unranked(update *u, uint16_t *kept_young) {
    uint32_t unranked = 0, kept = 0, count = u->interest->count;
    for (uint32_t i = 0; i < count; i++) {
        kept_young[unranked] = (uint16_t)i;
        unranked += u->standing[i + 1] == IN_VIEW ? 1 : 0;
    }
    for (uint32_t i = 0; i < unranked; i++) {
        const plaza_interest_entry *entry = &u->interest->entries[kept_young[i]];
        if ((entry->flags & PLAZA_YOUNG) && !is_out_of_sight(u, entry->slot)) {
            kept_young[kept++] = kept_young[i];
        } else {
            depart(u, kept_young[i]);
        }
    }
    return kept;
}

static void admit(update *u, uint32_t slot) {
    const plaza_entity_record *record = &u->records[slot];
    plaza_interest_set *interest = u->interest;
    /* The index is a little old. */
    if (slot == u->request.own_slot || record->presence != PLAZA_INSIDE || is_out_of_sight(u, slot)) return;
    interest->entries[interest->count++] = (plaza_interest_entry){.slot = slot,
                                                                  .generation = (uint16_t)record->generation,
                                                                  .entered_ms = (uint16_t)u->request.now_ms,
                                                                  .change_count = record->change_count,
                                                                  .flags = PLAZA_PENDING | PLAZA_UNKNOWN | PLAZA_YOUNG};
    u->list->entry_of_slot[slot] = (uint16_t)interest->count;
    u->standing[interest->count] = RANKED;
    u->in_view++;
}

static void admit_outsiders(update *u, plaza_neighbours near, const uint16_t *ranks, uint32_t count) {
    /* Three quarters of a small view are open to the nearest. Were all of it, two who tie for its last place would take
     * turns. The viewer itself has one of the first ranks. */
    uint32_t entitled = PLAZA_MIN(PLAZA_MIN(ENTITLED, u->request.limit * 3 / 4) + 1, near.clear);
    for (uint32_t i = 0; i < PLAZA_MIN(count, ENTITLED); i++) {
        plaza_prefetch_line(&u->records[near.list[ranks[i]].id]);
    }
    for (uint32_t i = 0; i < count && u->interest->count < u->interest->capacity; i++) {
        if (ranks[i] >= entitled && u->in_view >= u->request.limit) break;
        admit(u, near.list[ranks[i]].id);
    }
}

static void list_visible(update *u, plaza_neighbours near, const uint16_t *kept_young, uint32_t young_count) {
    const uint16_t *entry_of_slot = u->list->entry_of_slot;
    uint16_t *visible = u->list->visible;
    uint32_t count = 0;
    for (uint32_t rank = 0; rank < near.count; rank++) {
        uint32_t place = entry_of_slot[near.list[rank].id];
        visible[count] = (uint16_t)(place - 1);
        count += u->standing[place] == RANKED;
    }
    memcpy(visible + count, kept_young, young_count * sizeof *visible);
    u->list->visible_count = count + young_count;
}

/* Sends away the furthest, from `spared` on, until the limit holds. Those with any of the flags are passed over. */
static void evict(update *u, uint32_t spared, unsigned passed_over) {
    uint16_t *visible = u->list->visible;
    uint32_t first = u->list->visible_count;
    while (first > spared && u->in_view > u->request.limit) {
        if (!(u->interest->entries[visible[--first]].flags & passed_over)) depart(u, visible[first]);
    }
    uint32_t kept = first;
    for (uint32_t i = first; i < u->list->visible_count; i++) {
        visible[kept] = visible[i];
        kept += u->standing[visible[i] + 1] != UNLISTED;
    }
    u->list->visible_count = kept;
}

static plaza_neighbours put_pinned_first(plaza_neighbours near, const plaza_interest_request *request,
                                         plaza_neighbour *list) {
    uint32_t count = 0;
    for (; count < request->pinned_count; count++) list[count] = (plaza_neighbour){.id = request->pinned[count]};
    for (uint32_t rank = 0; rank < near.count; rank++) {
        list[count] = near.list[rank];
        count += !is_pinned(request, near.list[rank].id);
    }
    return (plaza_neighbours){list, count, near.clear + count - near.count};
}

void plaza_interest_update(plaza_interest_set *interest, plaza_interest_list *list, const plaza_world_frame *frame,
                           const plaza_interest_request *request) {
    retire(interest, request->acknowledged);
    for (uint32_t i = 0; i < interest->count; i++) plaza_prefetch_line(&frame->records[interest->entries[i].slot]);
    plaza_neighbours near =
        plaza_nearest_find(frame->nearest, list->search, frame->places[request->own_slot].center, request->radius,
                           PLAZA_INTEREST_NEIGHBOURS(request->limit), &interest->search_hint);
    plaza_neighbour with_pinned[PLAZA_INTEREST_NEIGHBOURS(PLAZA_MAX_VISIBLE) + PLAZA_MAX_PINNED];
    if (request->pinned_count) near = put_pinned_first(near, request, with_pinned);
    update u; /* Set field by field, because most of `standing` is never used. */
    u.interest = interest;
    u.list = list;
    u.records = frame->records;
    u.places = frame->places;
    u.request = *request;
    list->departing_count = 0;
    review(&u);

    uint16_t outsiders[PLAZA_MAX_INTEREST_ENTRIES], kept_young[PLAZA_MAX_INTEREST_ENTRIES];
    uint32_t outsider_count = rank_entries(&u, near, outsiders), young_count = drop_unranked(&u, kept_young);
    admit_outsiders(&u, near, outsiders, outsider_count);
    list_visible(&u, near, kept_young, young_count);
    evict(&u, request->limit - request->limit / 4, PLAZA_YOUNG);
    evict(&u, 0, 0);
}

bool plaza_interest_shows(const plaza_interest_set *interest, const plaza_world_frame *frame, uint32_t slot) {
    for (uint32_t i = 0; i < interest->count; i++) {
        const plaza_interest_entry *entry = &interest->entries[i];
        if (entry->slot != slot) continue;
        return !(entry->flags & PLAZA_DEPARTING) && plaza_interest_is_current(entry, &frame->records[slot]);
    }
    return false;
}

void plaza_interest_finish(const plaza_interest_set *interest, plaza_interest_list *list) {
    for (uint32_t i = 0; i < interest->count; i++) list->entry_of_slot[interest->entries[i].slot] = 0;
}
