#include "server/replication/close.h"

enum {
    CANDIDATES = 24, /* Beyond the pinned. */
    NOTICE_MS = 300, /* Until a client has heard that an entity is no longer close, and begun to draw it later. */
};
#define CLOSE_RADIUS 5.0F
/* These shrink an entity's distance: so that a tie does not make two take turns, and for a friend or a party. */
#define INCUMBENT_FACTOR 0.75F
#define COMPANION_FACTOR 0.25F
/* A change of tier takes time, so someone who only passes by is not worth it. */
#define FORESIGHT_S 1.5F

typedef struct candidate {
    float distance;
    uint32_t slot;
} candidate;

static uint32_t find(const plaza_close_entry *entries, uint32_t count, uint32_t slot) {
    uint32_t index = 0;
    while (index < count && entries[index].slot != slot) index++;
    return index;
}

static bool is_performer(const plaza_entities *entities, uint32_t slot) {
    return plaza_slots_contain(entities->performers, entities->performer_count, slot);
}

/* The greater of the distance now and in a moment. */
static float lasting_distance(const plaza_world_frame *frame, uint32_t slot, uint32_t other) {
    plaza_vec3 now = vec3_sub(frame->locations[other].center, frame->locations[slot].center);
    plaza_vec3 soon =
        vec3_add_scaled(now, vec3_sub(frame->motions[other].velocity, frame->motions[slot].velocity), FORESIGHT_S);
    return sqrtf(PLAZA_MAX(vec3_dot(now, now), vec3_dot(soon, soon)));
}

/* Fills `nearest` in order, and returns how many there are. */
static uint32_t rank_candidates(const plaza_close_set *close, const plaza_interest_set *interest,
                                const plaza_interest_list *list, const plaza_world_frame *frame,
                                const plaza_interest_request *request, float radius,
                                candidate nearest[PLAZA_MAX_CLOSE + 1]) {
    bool performs = is_performer(frame->entities, request->own_slot);
    uint32_t count = 0;
    for (uint32_t rank = 0; rank < PLAZA_MIN(list->visible_count, request->pinned_count + CANDIDATES); rank++) {
        const plaza_interest_entry *entry = &interest->entries[list->visible[rank]];
        /* A Motion names only a slot, so the viewer must know who has it. And an audience sees a performer as one. */
        if (entry->flags & PLAZA_ARRIVING || (!performs && is_performer(frame->entities, entry->slot))) continue;
        float distance = lasting_distance(frame, request->own_slot, entry->slot);
        if (find(close->entries, close->chosen, entry->slot) < close->chosen) distance *= INCUMBENT_FACTOR;
        if (plaza_interest_is_pinned(request, entry->slot)) distance *= COMPANION_FACTOR;
        if (distance > radius) continue;
        uint32_t at = count;
        for (; at > 0 && distance < nearest[at - 1].distance; at--) nearest[at] = nearest[at - 1];
        nearest[at] = (candidate){distance, entry->slot};
        count += count < PLAZA_MAX_CLOSE;
    }
    return count;
}

static uint16_t age_ms(const plaza_world_frame *frame, uint16_t time_ms) {
    return (uint16_t)(frame->published_ms - time_ms);
}

static bool still_lingers(const plaza_close_entry *entry, const plaza_interest_set *interest,
                          const plaza_interest_list *list, const plaza_world_frame *frame) {
    int64_t slewing_ms = (frame->snapshot_interval_ms + frame->upload_interval_ms) * 100 / PLAZA_TIER_SLEW_PERCENT;
    uint32_t number = list->entry_of_slot[entry->slot];
    return number && !(interest->entries[number - 1].flags & PLAZA_DEPARTING) &&
           age_ms(frame, entry->chosen_ms) < frame->snapshot_interval_ms + slewing_ms;
}

void plaza_close_choose(plaza_close_set *close, const plaza_interest_set *interest, const plaza_interest_list *list,
                        const plaza_world_frame *frame, const plaza_interest_request *request, float share) {
    /* With so few in view, distance need not decide among them. */
    float radius = share == 1 && list->visible_count <= PLAZA_MAX_CLOSE ? request->radius : CLOSE_RADIUS * share;
    candidate nearest[PLAZA_MAX_CLOSE + 1];
    const plaza_close_set former = *close;
    close->chosen = share > 0 ? (uint16_t)rank_candidates(&former, interest, list, frame, request, radius, nearest) : 0;
    for (close->count = 0; close->count < close->chosen; close->count++) {
        uint32_t slot = nearest[close->count].slot;
        close->entries[close->count] = (plaza_close_entry){slot, (uint16_t)frame->records[slot].generation,
                                                           .chosen_ms = (uint16_t)frame->published_ms};
    }
    for (uint32_t i = 0; i < former.count && close->count < PLAZA_CLOSE_ENTRIES; i++) {
        const plaza_close_entry *entry = &former.entries[i];
        if (find(close->entries, close->chosen, entry->slot) < close->chosen ||
            !still_lingers(entry, interest, list, frame)) {
            continue;
        }
        close->entries[close->count++] = *entry;
    }
    for (plaza_close_entry *entry = close->entries; entry < close->entries + close->count; entry++) {
        entry->newest_ms = frame->records[entry->slot].newest_ms; /* The snapshot has it. */
        entry->sent_ms = (uint16_t)frame->published_ms;
    }
}

/* How much later than the close tier the client draws the entity by now, at least. */
static int64_t slack_ms(const plaza_close_entry *entry, const plaza_world_frame *frame) {
    return (age_ms(frame, entry->chosen_ms) - frame->snapshot_interval_ms - NOTICE_MS) * PLAZA_TIER_SLEW_PERCENT / 100;
}

bool plaza_close_is_watched(const plaza_close_set *close, const plaza_world_frame *frame) {
    return close->count && slack_ms(close->entries, frame) < frame->upload_interval_ms / 4;
}

bool plaza_close_is_due(const plaza_close_set *close, uint32_t index, const plaza_world_frame *frame) {
    const plaza_close_entry *entry = &close->entries[index];
    const plaza_entity_record *record = &frame->records[entry->slot];
    return entry->generation == (uint16_t)record->generation && record->presence != PLAZA_VACANT &&
           (index < close->chosen || age_ms(frame, entry->sent_ms) >= slack_ms(entry, frame));
}
