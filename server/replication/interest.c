/* This runs over every interest entry for every snapshot, and which entries come and go cannot be predicted. So each
 * long loop filters without branching, by writing every item and counting only some, and a short loop does the work. */
#include "server/replication/interest.h"

#include <string.h>

#include "server/replication/ranking.h"

enum { MIN_VISIBLE_MS = 5000 };

enum { UNLISTED, UNRANKED, RANKED };

typedef struct update {
    plaza_interest_set *interest;
    plaza_interest_list *list;
    const plaza_entity_record *records;
    const plaza_world_frame *frame;
    plaza_interest_request request;
    uint32_t active; /* The entries that are not departing. */
    /* By entry number, which is the index plus one. Number 0 stands for no entry, and stays UNLISTED. */
    uint8_t status[PLAZA_MAX_INTEREST_ENTRIES + 1];
} update;

/* The ranking cannot say, because its index is a little old. */
static bool is_out_of_range(const update *u, uint32_t slot) {
    return plaza_is_beyond_view(u->frame, u->request.own_slot, slot, u->request.radius) &&
           !plaza_interest_is_pinned(&u->request, slot);
}

static void list_departure(update *u, uint32_t index) {
    plaza_interest_entry *entry = &u->interest->entries[index];
    /* A pending departure carries the avatar's newest path for as long as the viewer does not acknowledge it. */
    if ((entry->flags & PLAZA_PENDING) && is_out_of_range(u, entry->slot)) entry->flags &= (uint8_t)~PLAZA_PENDING;
    u->status[index + 1] = UNLISTED;
    u->list->departing[u->list->departing_count++] = (uint16_t)index;
    u->active--;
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
        entry->flags &= (uint8_t) ~(PLAZA_PENDING | PLAZA_ARRIVING);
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
    bool is_inside = plaza_interest_is_current(entry, record) && record->presence == PLAZA_INSIDE;
    if (!is_inside || is_out_of_range(u, entry->slot)) depart(u, index);
}

/* Indexes the entries by slot, and notes what is new about each. */
static void index_entries(update *u) {
    plaza_interest_entry *entries = u->interest->entries;
    const plaza_entity_record *all = u->records;
    uint16_t *entry_of_slot = u->list->entry_of_slot, now_ms = (uint16_t)u->request.now_ms;
    uint32_t count = u->active = u->interest->count;
    u->status[0] = UNLISTED;
    memset(u->status + 1, UNRANKED, count);
    for (uint32_t i = 0; i < count; i++) {
        plaza_interest_entry entry = entries[i];
        const plaza_entity_record *record = &all[entry.slot];
        entry_of_slot[entry.slot] = (uint16_t)(i + 1);
        unsigned aged = (uint16_t)(now_ms - entry.entered_ms) >= MIN_VISIBLE_MS;
        entries[i].flags = (uint8_t)(entry.flags & ~(aged * PLAZA_RECENT));
        if ((entry.change_count ^ record->change_count) | (uint16_t)(entry.generation ^ record->generation) |
            (entry.flags & PLAZA_DEPARTING)) {
            note_change(u, i);
        }
    }
}

/* Marks the entries that are in the ranking. Lists the ranks that have no entry, and returns their count. */
static uint32_t rank_entries(update *u, plaza_ranking near, uint16_t *candidates) {
    const uint16_t *entry_of_slot = u->list->entry_of_slot;
    uint32_t count = 0;
    for (uint32_t rank = 0; rank < near.count; rank++) {
        uint32_t number = entry_of_slot[near.list[rank].id];
        u->status[number] = (uint8_t)(u->status[number] * RANKED);
        candidates[count] = (uint16_t)rank;
        count += number == 0;
    }
    return count;
}

/* Makes the entries that are out of the ranking depart. Lists those too recent to depart, and returns their count. */
static uint32_t drop_unranked(update *u, uint16_t *recent) {
    uint32_t unranked = 0, kept = 0, count = u->interest->count;
    for (uint32_t i = 0; i < count; i++) {
        recent[unranked] = (uint16_t)i;
        unranked += u->status[i + 1] == UNRANKED ? 1 : 0;
    }
    for (uint32_t i = 0; i < unranked; i++) {
        const plaza_interest_entry *entry = &u->interest->entries[recent[i]];
        if ((entry->flags & PLAZA_RECENT) && !is_out_of_range(u, entry->slot)) {
            recent[kept++] = recent[i];
        } else {
            depart(u, recent[i]);
        }
    }
    return kept;
}

static void admit(update *u, uint32_t slot) {
    const plaza_entity_record *record = &u->records[slot];
    plaza_interest_set *interest = u->interest;
    /* The k-d tree is a little old, so the entity may have left or moved away. */
    if (slot == u->request.own_slot || record->presence != PLAZA_INSIDE || is_out_of_range(u, slot)) return;
    interest->entries[interest->count++] = (plaza_interest_entry){
        slot, .generation = (uint16_t)record->generation, .entered_ms = (uint16_t)u->request.now_ms,
        .change_count = record->change_count, .flags = PLAZA_PENDING | PLAZA_ARRIVING | PLAZA_RECENT};
    u->list->entry_of_slot[slot] = (uint16_t)interest->count;
    u->status[interest->count] = RANKED;
    u->active++;
}

static void admit_candidates(update *u, plaza_ranking near, const uint16_t *ranks, uint32_t count) {
    for (uint32_t i = 0; i < PLAZA_MIN(count, near.guaranteed); i++) {
        plaza_prefetch_line(&u->records[near.list[ranks[i]].id]);
    }
    for (uint32_t i = 0; i < count; i++) {
        bool is_pinned = ranks[i] < u->request.pinned_count;
        if (u->interest->count >= u->interest->capacity - (is_pinned ? 0 : PLAZA_MOST_PINNED)) break;
        if (!is_pinned && ranks[i] >= near.guaranteed && u->active >= u->request.limit) break;
        admit(u, near.list[ranks[i]].id);
    }
}

static void list_visible(update *u, plaza_ranking near, const uint16_t *recent, uint32_t recent_count) {
    const uint16_t *entry_of_slot = u->list->entry_of_slot;
    uint16_t *visible = u->list->visible;
    uint32_t count = 0;
    for (uint32_t rank = 0; rank < near.count; rank++) {
        uint32_t number = entry_of_slot[near.list[rank].id];
        visible[count] = (uint16_t)(number - 1);
        count += u->status[number] == RANKED;
    }
    memcpy(visible + count, recent, recent_count * sizeof *visible);
    u->list->visible_count = count + recent_count;
}

/* Makes the furthest entries depart until the limit holds, but not the first `spared`, nor any with these flags. */
static void evict(update *u, uint32_t spared, unsigned passed_over) {
    uint16_t *visible = u->list->visible;
    uint32_t first = u->list->visible_count;
    while (first > spared && u->active > u->request.limit) {
        if (!(u->interest->entries[visible[--first]].flags & passed_over)) depart(u, visible[first]);
    }
    uint32_t kept = first;
    for (uint32_t i = first; i < u->list->visible_count; i++) {
        visible[kept] = visible[i];
        kept += u->status[visible[i] + 1] != UNLISTED;
    }
    u->list->visible_count = kept;
}

void plaza_interest_update(plaza_interest_set *interest, plaza_interest_list *list, const plaza_world_frame *frame,
                           const plaza_interest_request *request) {
    retire(interest, request->acknowledged);
    for (uint32_t i = 0; i < interest->count; i++) plaza_prefetch_line(&frame->records[interest->entries[i].slot]);
    update u; /* Set field by field, because most of `status` is never used. */
    u.interest = interest;
    u.list = list;
    u.records = frame->records;
    u.frame = frame;
    u.request = *request;
    u.request.limit = PLAZA_MAX(request->limit, request->pinned_count);
    list->departing_count = 0;
    index_entries(&u);

    plaza_ranking near = plaza_rank(interest, list, frame, request);
    interest->search_hint = near.search_hint;
    uint16_t candidates[PLAZA_MAX_INTEREST_ENTRIES], recent[PLAZA_MAX_INTEREST_ENTRIES];
    uint32_t candidate_count = rank_entries(&u, near, candidates), recent_count = drop_unranked(&u, recent);
    admit_candidates(&u, near, candidates, candidate_count);
    list_visible(&u, near, recent, recent_count);
    evict(&u, PLAZA_MAX(request->limit - request->limit / 4, request->pinned_count), PLAZA_RECENT);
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
