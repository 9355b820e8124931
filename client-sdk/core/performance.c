#include "client-sdk/core/performance.h"

#include "sim/base/vec.h"

static void stop(plaza_performance *performance, plaza_events *events, plaza_event event) {
    if (!performance->playing) return;
    performance->playing = false;
    event.kind = PLAZA_EVENT_ACTION_ENDED;
    event.number = performance->booking.action.number;
    plaza_events_push(events, event);
}

void plaza_performance_end(plaza_performance *performance, plaza_events *events, plaza_id id, int64_t now_us) {
    stop(performance, events, (plaza_event){.reason = PLAZA_ACTION_INTERRUPTED, .subject = id, .time_us = now_us});
}

/* The client's own guess at a number can be overtaken by an action that the server gave it. */
static bool is_same(const plaza_booking *a, const plaza_booking *b) {
    return a->action.number == b->action.number && strcmp(a->action.name, b->action.name) == 0;
}

static bool has_finished(const plaza_booking *played, const plaza_timeline *timeline, int64_t time_ms) {
    for (const plaza_booking *at = timeline->list; at < timeline->list + timeline->count; at++) {
        if (is_same(at, played)) played = at;
    }
    return !played->interrupted && time_ms >= played->end_ms;
}

void plaza_performance_advance(plaza_performance *performance, const plaza_timeline *timeline,
                               const plaza_performer *performer) {
    int64_t time_ms = performer->shown_us / 1000;
    const plaza_booking *due = plaza_timeline_at(timeline, time_ms);
    plaza_event event = {.subject = performer->id, .time_us = performer->now_us};
    if (!due || !is_same(due, &performance->booking)) {
        bool finished = has_finished(&performance->booking, timeline, time_ms);
        event.reason = finished ? PLAZA_ACTION_FINISHED : PLAZA_ACTION_INTERRUPTED;
        stop(performance, performer->events, event);
    }
    if (!due) return;
    performance->booking = *due;
    performance->booking.action.played_s =
        (double)(performer->shown_us - (due->start_ms + plaza_turn_ms(&due->action)) * 1000) * 1e-6;
    if (performance->playing) return;
    performance->playing = true;
    plaza_events_push(performer->events, (plaza_event){.kind = PLAZA_EVENT_ACTION_STARTED,
                                                       .subject = performer->id,
                                                       .time_us = performer->now_us,
                                                       .number = due->action.number});
}

float plaza_performance_face(plaza_performance *performance, const plaza_performer *performer, const plaza_pose *pose,
                             const plaza_vec3 *target) {
    float step = plaza_seconds(performer->elapsed_us) / plaza_seconds(PLAZA_TURN_MS * INT64_C(1000));
    bool faces = performance->playing && (performance->booking.action.flags & PLAZA_ACTION_FACE) && target;
    if (faces) {
        plaza_vec3 way = vec3_sub(*target, pose->position);
        float heading = atan2f(way.x, way.z);
        performance->heading =
            performance->turn > 0 ? plaza_lerp_angle(performance->heading, heading, fminf(4 * step, 1)) : heading;
    }
    float turn = performance->turn = plaza_clampf(performance->turn + (faces ? step : -step), 0, 1);
    return turn > 0 ? plaza_lerp_angle(pose->yaw, performance->heading, turn * turn * (3 - 2 * turn)) : pose->yaw;
}
