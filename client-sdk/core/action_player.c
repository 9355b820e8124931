#include "client-sdk/core/action_player.h"

#include "sim/base/vec.h"

static void stop(plaza_action_player *action_player, plaza_events *events, plaza_event event) {
    if (!action_player->playing) return;
    action_player->playing = false;
    event.kind = PLAZA_EVENT_ACTION_ENDED;
    event.number = action_player->booking.action.number;
    plaza_events_push(events, event);
}

void plaza_action_player_end(plaza_action_player *action_player, plaza_events *events, plaza_id id, int64_t now_us) {
    stop(action_player, events, (plaza_event){.reason = PLAZA_ACTION_INTERRUPTED, .subject = id, .time_us = now_us});
}

/* Compares names too, because the number that the client predicted for its own action may have gone to an action that
 * the server started. */
static bool is_same(const plaza_booking *a, const plaza_booking *b) {
    return a->action.number == b->action.number && strcmp(a->action.name, b->action.name) == 0;
}

static bool has_finished(const plaza_booking *played, const plaza_timeline *timeline, int64_t time_ms) {
    for (const plaza_booking *at = timeline->list; at < timeline->list + timeline->count; at++) {
        if (is_same(at, played)) played = at;
    }
    return !played->interrupted && time_ms >= played->end_ms;
}

void plaza_action_player_advance(plaza_action_player *action_player, const plaza_timeline *timeline,
                                 const plaza_action_context *context) {
    int64_t time_ms = context->shown_us / 1000;
    const plaza_booking *due = plaza_timeline_at(timeline, time_ms);
    plaza_event event = {.subject = context->id, .time_us = context->now_us};
    if (!due || !is_same(due, &action_player->booking)) {
        bool finished = has_finished(&action_player->booking, timeline, time_ms);
        event.reason = finished ? PLAZA_ACTION_FINISHED : PLAZA_ACTION_INTERRUPTED;
        stop(action_player, context->events, event);
    }
    if (!due) return;
    action_player->booking = *due;
    action_player->booking.action.played_s =
        (double)(context->shown_us - (due->start_ms + plaza_turn_ms(&due->action)) * 1000) * 1e-6;
    if (action_player->playing) return;
    action_player->playing = true;
    plaza_events_push(context->events, (plaza_event){.kind = PLAZA_EVENT_ACTION_STARTED,
                                                     .subject = context->id,
                                                     .time_us = context->now_us,
                                                     .number = due->action.number});
}

float plaza_action_player_face(plaza_action_player *action_player, const plaza_action_context *context,
                               const plaza_pose *pose, const plaza_vec3 *target) {
    float step = plaza_seconds(context->elapsed_us) / plaza_seconds(PLAZA_TURN_MS * INT64_C(1000));
    bool faces = action_player->playing && (action_player->booking.action.flags & PLAZA_ACTION_FACE) && target;
    if (faces) {
        plaza_vec3 way = vec3_sub(*target, pose->position);
        float heading = atan2f(way.x, way.z);
        action_player->heading =
            action_player->turn > 0 ? plaza_lerp_angle(action_player->heading, heading, fminf(4 * step, 1)) : heading;
    }
    float turn = action_player->turn = plaza_clampf(action_player->turn + (faces ? step : -step), 0, 1);
    return turn > 0 ? plaza_lerp_angle(pose->yaw, action_player->heading, turn * turn * (3 - 2 * turn)) : pose->yaw;
}
