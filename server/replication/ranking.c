#include "server/replication/ranking.h"

enum {
    /* With fewer guaranteed, a runner is near before it is shown. With more, arrivals take the bytes that a lossy
     * connection needs for repairs. */
    GUARANTEED = 46,
    GUARANTEED_PASSERS = 60,
};
#define USUAL_PACE 3.0F /* How fast two people in a crowd pass each other, in m/s. */
#define CRUSH_PER_M2 50.0F
#define CRUSH_REACH 3.0F

static float reach_squared(plaza_neighbours near, uint32_t rank) {
    return rank < near.count ? near.list[rank].squared : INFINITY;
}

/* In a dense crowd the nearest change within one snapshot's time. So it is ranked by how near each comes at any moment
 * that the snapshot will show. A viewer's time lags the middle of the paths a little. */
static plaza_neighbours by_closest_approach(plaza_neighbours near, plaza_interest_list *list,
                                            const plaza_world_frame *frame, uint32_t own) {
    float interval = (float)frame->snapshot_interval_ms * 1e-3F, earliest = -0.7F * interval, latest = 0.5F * interval;
    plaza_vec3 center = frame->locations[own].center, velocity = frame->motions[own].velocity;
    for (uint32_t rank = 0; rank < near.count; rank++) {
        uint32_t slot = near.list[rank].id;
        plaza_vec3 offset = vec3_sub(frame->locations[slot].center, center),
                   pace = vec3_sub(frame->motions[slot].velocity, velocity);
        float when = plaza_clampf(-vec3_dot(offset, pace) / (vec3_dot(pace, pace) + 1e-6F), earliest, latest);
        offset = vec3_add_scaled(offset, pace, when);
        list->reranked[rank] = (plaza_neighbour){slot, vec3_dot(offset, offset)};
    }
    plaza_neighbours_sort(list->reranked, near.count, list->search);
    return (plaza_neighbours){list->search, near.count, near.clear};
}

/* In a crush, who is nearest is mere chance. So those who are in view stay, for as long as they are in the crush too,
 * and keep their order. The list's entry_of_slot must be filled. */
static plaza_neighbours by_seniority(plaza_neighbours near, const plaza_interest_set *interest,
                                     plaza_interest_list *list, const plaza_world_frame *frame,
                                     const plaza_interest_request *request) {
    plaza_vec3 center = frame->locations[request->own_slot].center;
    uint32_t count = 0, most = PLAZA_INTEREST_NEIGHBOURS(request->limit);
    for (const plaza_interest_entry *entry = interest->entries;
         entry < interest->entries + interest->count && count < most; entry++) {
        plaza_vec3 offset = vec3_sub(frame->locations[entry->slot].center, center);
        list->reranked[count] = (plaza_neighbour){.id = entry->slot};
        count += !(entry->flags & PLAZA_DEPARTING) && vec3_dot(offset, offset) < CRUSH_REACH * CRUSH_REACH;
    }
    for (uint32_t rank = 0; rank < near.count && count < most; rank++) {
        list->reranked[count] = near.list[rank];
        count += !list->entry_of_slot[near.list[rank].id];
    }
    return (plaza_neighbours){list->reranked, count, 0};
}

static plaza_neighbours put_pinned_first(plaza_neighbours near, const plaza_interest_request *request,
                                         plaza_neighbour *list) {
    uint32_t count = 0;
    for (; count < request->pinned_count; count++) list[count] = (plaza_neighbour){.id = request->pinned[count]};
    for (uint32_t rank = 0; rank < near.count; rank++) {
        list[count] = near.list[rank];
        count += !plaza_interest_is_pinned(request, near.list[rank].id);
    }
    return (plaza_neighbours){list, count, near.clear + count - near.count};
}

plaza_ranking plaza_rank(const plaza_interest_set *interest, plaza_interest_list *list, const plaza_world_frame *frame,
                         const plaza_interest_request *request) {
    uint32_t wanted = PLAZA_INTEREST_NEIGHBOURS(request->limit), guaranteed = GUARANTEED;
    float hint = interest->search_hint;
    plaza_neighbours near = plaza_nearest_find(frame->nearest, list->search, frame->locations[request->own_slot].center,
                                               request->radius, wanted, &hint);
    float stride = USUAL_PACE * (float)frame->snapshot_interval_ms * 1e-3F;
    if (reach_squared(near, wanted - 1) * PLAZA_PI * CRUSH_PER_M2 < (float)wanted) {
        near = by_seniority(near, interest, list, frame, request);
    } else if (reach_squared(near, PLAZA_NEAR) < stride * stride) {
        near = by_closest_approach(near, list, frame, request->own_slot);
        guaranteed = GUARANTEED_PASSERS;
    }
    if (request->pinned_count) near = put_pinned_first(near, request, list->with_pinned);
    /* In a small set only three quarters of the entries are guaranteed, or two entities that tie for the last entry
     * would take turns. The viewer itself has one of the first ranks. */
    return (plaza_ranking){near.list, near.count,
                           PLAZA_MIN(PLAZA_MIN(guaranteed, request->limit * 3 / 4) + 1, near.clear), hint};
}
