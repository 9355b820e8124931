#include "client-sdk/core/reach.h"

#define MARGIN 0.25F /* A target stays in reach this much further, or a prompt would flicker at the edge. */
#define LEAST_MOVE 0.02F

static bool is_near(plaza_vec3 a, plaza_vec3 b, float distance) {
    plaza_vec3 way = vec3_sub(a, b);
    return vec3_dot(way, way) <= distance * distance;
}

void plaza_reach_update(plaza_reach *reach, const plaza_reach_origin *origin, plaza_id id, plaza_vec3 position,
                        float limit) {
    if (!reach->within && !is_near(origin->position, position, limit)) return;
    uint32_t revision = origin->park->info.revision - origin->park->info.missing_meshes;
    if (limit == reach->limit && revision == reach->revision && is_near(origin->position, reach->from, LEAST_MOVE) &&
        is_near(position, reach->to, LEAST_MOVE)) {
        return;
    }
    bool within = limit > 0 && plaza_park_is_in_reach(origin->park, origin->position, position, limit + MARGIN);
    if (within != reach->within) {
        plaza_events_report(origin->events, within ? PLAZA_EVENT_REACH_ENTERED : PLAZA_EVENT_REACH_LEFT, id,
                            origin->now_us);
    }
    *reach = (plaza_reach){within, origin->position, position, limit, revision};
}

void plaza_reach_end(plaza_reach *reach, plaza_events *events, plaza_id id, int64_t now_us) {
    if (reach->within) plaza_events_report(events, PLAZA_EVENT_REACH_LEFT, id, now_us);
    *reach = (plaza_reach){0};
}
