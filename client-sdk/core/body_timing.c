#include "client-sdk/core/body_timing.h"
#include <stdlib.h>

enum {
    CLAIM_US = 300000,
    RESPITE_US = 300000, /* For so long after someone else's move is shown, being near does not claim a body. */
    LONGEST_DELAY_US = 1200000,
    STALE_US = 1200000, /* A body that is awake, and lags the snapshots by this, has gone out of range. */
    SLEW_US = 150000,   /* The time in which a difference would be made up at the present rate. */
};
#define FAR 30.0F
#define CLAIM_GAP 1.2F
#define CLAIM_SECONDS 0.5F
#define TRAFFIC 12.0F /* A driver sees other karts this near where it would hit them. */
#define NEXT_KICKER 8.0F
#define SLOWEST 0.7F
#define FASTEST 2.0F
#define BLEND_SECONDS 0.1F
#define LONGEST_BLEND 5.0F

static bool is_moved_by_other(const plaza_body_frame *frame, const plaza_known_body *body) {
    return body->mover.slot &&
           body->mover.slot - 1 != plaza_client_session_slot_of(frame->session, frame->session->params.avatar);
}

/* On a slow link, a prediction is further past someone else's move than the respite by the time that it is heard of. */
static bool is_move_fresh(const plaza_known_body *body) {
    return body->view.must_yield || body->view.shown_us < plaza_step_us(body->mover.step) + RESPITE_US;
}

static const plaza_remote_avatar *find_nearest(const plaza_body_frame *frame, plaza_vec3 center, float within) {
    const plaza_remote_avatar *nearest = NULL;
    for (uint32_t i = 0; i < frame->remotes->count; i++) {
        const plaza_remote_avatar *remote = frame->remotes->list[i];
        float distance = remote->playback.shown ? vec3_distance(remote->avatar.pose.position, center) : INFINITY;
        if (distance < within) nearest = remote;
        within = fminf(within, distance);
    }
    return nearest;
}

static bool is_about_to_touch(const plaza_body_frame *frame, const plaza_known_body *body) {
    const plaza_body_view *view = &body->view;
    if (body->spec.form == PLAZA_KART_FORM) return frame->driven && view->gap < TRAFFIC;
    if (!frame->is_on_foot || body->holder || isinf(body->extent.mass) || body->seats_taken) return false;
    if (is_moved_by_other(frame, body) && is_move_fresh(body)) return false;
    plaza_vec3 way = vec3_flat(vec3_sub(frame->feet, view->exact.center));
    float closing = vec3_dot(view->exact.velocity, way) / fmaxf(vec3_length(way), 0.01F);
    return view->gap < CLAIM_GAP + CLAIM_SECONDS * fmaxf(closing, 0) &&
           (view->gap < 0.3F ||
            !find_nearest(frame, view->exact.center, vec3_distance(frame->feet, view->exact.center)));
}

void plaza_body_timing_claim(const plaza_body_frame *frame, plaza_known_body *body) {
    plaza_body_view *view = &body->view;
    if (!view->has_begun) return;
    plaza_vec3 way = vec3_abs(vec3_sub(view->drawn.center, frame->feet));
    bool is_far = fmaxf(way.x, way.z) > FAR + aabb_size(body->extent.bounds).x + aabb_size(body->extent.bounds).z;
    view->gap = is_far || view->is_stale
                    ? INFINITY
                    : plaza_key_gap(&view->drawn, &body->extent, frame->session->park, frame->feet);
    bool is_own = body->id == frame->held || body->id == frame->driven;
    bool is_awaited = false;
    for (uint32_t i = 0; i < frame->sender->deed_count; i++) is_awaited |= frame->sender->deeds[i].body == body->id;
    if (!is_own && !is_awaited && is_moved_by_other(frame, body) && body->mover.step > view->yielded_step) {
        view->yielded_step = body->mover.step;
        view->claimed_until_us = 0;
        view->must_yield = true;
    }
    if (is_own || is_about_to_touch(frame, body)) {
        view->claimed_until_us = PLAZA_MAX(view->claimed_until_us, frame->now_us + CLAIM_US);
    }
}

/* ---- The shown time */

static const plaza_remote_avatar *find_in_slot(const plaza_body_frame *frame, uint32_t slot) {
    for (uint32_t i = 0; i < frame->remotes->count; i++) {
        if (frame->remotes->list[i]->slot == slot) return frame->remotes->list[i];
    }
    return NULL;
}

/* Whose timeline the body follows: its mover's while that move is fresh, and then that of whoever may move it next. It
 * is chosen anew with each piece of news. */
static const plaza_remote_avatar *find_pacer(const plaza_body_frame *frame, plaza_known_body *body) {
    plaza_body_view *view = &body->view;
    const plaza_remote_avatar *pacer = plaza_remote_avatars_find(frame->remotes, view->pacer);
    if (body->has_news) {
        bool is_fresh = !view->has_begun || is_move_fresh(body);
        pacer = is_moved_by_other(frame, body) ? find_in_slot(frame, body->mover.slot - 1) : NULL;
        if (!is_fresh && (body->spec.traits & PLAZA_MAY_KICK) && !plaza_known_head(body)->is_asleep &&
            isfinite(view->gap)) {
            const plaza_remote_avatar *nearest = find_nearest(frame, plaza_known_head(body)->center, NEXT_KICKER);
            if (nearest) pacer = nearest;
        }
        view->pacer = pacer ? pacer->avatar.id : 0;
    }
    return pacer && pacer->playback.shown ? pacer : NULL;
}

/* The time that the body would ideally show. `meets_us` gets the time of a move that it must not reach too soon. */
static int64_t find_goal(const plaza_body_frame *frame, plaza_known_body *body, int64_t *meets_us) {
    *meets_us = 0;
    if (body->view.mirror && frame->now_us < body->view.claimed_until_us) return frame->sender->time_us;
    bool is_near = vec3_distance(plaza_known_head(body)->center, frame->feet) < PLAZA_NEAR_BODIES - 2;
    int64_t goal_us =
        frame->now_us - frame->trip_us - (int64_t)PLAZA_BODY_NEWS_US * (is_near ? 1 : PLAZA_FAR_BODY_TURNS);
    const plaza_remote_avatar *mover = find_pacer(frame, body);
    if (!mover) return goal_us;
    /* A move is known by now, so it may be shown sooner than news can be relied on. */
    int64_t latest_us =
        PLAZA_MAX(goal_us, PLAZA_MIN(plaza_step_us(body->mover.step + 1), goal_us + PLAZA_BODY_NEWS_US));
    if (mover->slot == body->mover.slot - 1) *meets_us = plaza_step_us(body->mover.step);
    return plaza_clamp(mover->playback.shown_us + (int64_t)body->mover.lead_ms * 1000, frame->now_us - LONGEST_DELAY_US,
                       body->holder ? goal_us : latest_us);
}

static int64_t next_time(const plaza_known_body *body, int64_t goal_us, int64_t meets_us, int64_t elapsed_us) {
    int64_t shown_us = body->view.shown_us, from_us, until_us;
    if (llabs(goal_us - shown_us) > 2 * LONGEST_DELAY_US) return goal_us;
    /* Nobody can tell which moment of a rest is shown. */
    bool rests =
        plaza_known_body_is_still(body, shown_us, &from_us, &until_us) && vec3_length(body->view.exact.velocity) < 0.1F;
    if (rests && goal_us <= until_us) return PLAZA_MAX(goal_us, from_us);
    if (rests) return PLAZA_MIN(until_us + elapsed_us, goal_us);
    float rate = plaza_clampf(1 + (float)(goal_us - shown_us - elapsed_us) / SLEW_US, SLOWEST, FASTEST);
    if (shown_us <= meets_us && goal_us < meets_us) {
        rate = fminf((float)(meets_us - shown_us) / (float)(meets_us - goal_us + elapsed_us), FASTEST);
    }
    int64_t next_us = shown_us + (int64_t)(rate * (float)elapsed_us);
    return rate > 1 ? PLAZA_MIN(next_us, PLAZA_MAX(goal_us, shown_us)) : next_us;
}

/* ---- The pose */

static plaza_body_key sample(const plaza_body_frame *frame, plaza_known_body *body, int64_t time_us) {
    plaza_body_key key;
    body->view.is_predicted = frame->prediction && plaza_prediction_sample(frame->prediction, body, time_us, &key);
    return body->view.is_predicted ? key : plaza_known_body_sample(body, frame->session->park->info.gravity, time_us);
}

/* Keeps what is drawn where it is, while what it is drawn from changes. */
static void absorb(plaza_body_view *view, const plaza_body_key *exact) {
    view->error = vec3_add(view->error, vec3_sub(view->exact.center, exact->center));
    view->turn_error =
        quat_unit(quat_mul(quat_mul(view->turn_error, view->exact.rotation), quat_inverse(exact->rotation)));
    uint8_t jumps = view->exact.jumps;
    view->exact = *exact;
    view->exact.jumps = jumps;
}

/* Whether all that has come is where the body lies now, long after it was seen to lie elsewhere. */
static bool has_moved_unseen(const plaza_known_body *body) {
    const plaza_body_key *head = plaza_known_head(body);
    return body->has_news && body->key_count > 1 && head->is_asleep && head[-1].is_asleep &&
           head->step - head[-1].step > PLAZA_STEP_HZ && body->view.shown_us >= plaza_step_us(head[-1].step) &&
           body->view.shown_us < plaza_step_us(head->step) && vec3_distance(head->center, head[-1].center) > 0.005F;
}

/* Takes in any news, and moves the shown time on. */
static void play_on(const plaza_body_frame *frame, plaza_known_body *body, int64_t goal_us, int64_t meets_us) {
    plaza_body_view *view = &body->view;
    int64_t elapsed_us = frame->session->elapsed_us;
    if (body->has_news || view->is_predicted) {
        plaza_body_key again = sample(frame, body, view->shown_us);
        if (again.jumps == view->exact.jumps) view->correction = vec3_distance(again.center, view->exact.center);
        absorb(view, &again);
    }
    int64_t leap_us =
        view->is_hurried && view->mirror ? PLAZA_MAX(goal_us - elapsed_us, view->shown_us) : view->shown_us;
    if (view->must_yield && goal_us < meets_us) leap_us = PLAZA_MIN(leap_us, meets_us);
    if (goal_us >= meets_us && !body->holder) leap_us = PLAZA_MAX(leap_us, meets_us - elapsed_us / 2);
    if (leap_us != view->shown_us) absorb(view, (plaza_body_key[]){sample(frame, body, view->shown_us = leap_us)});
    view->shown_us = next_time(body, goal_us, meets_us, elapsed_us);
}

void plaza_body_timing_show(const plaza_body_frame *frame, plaza_known_body *body) {
    plaza_body_view *view = &body->view;
    const plaza_body_key *head = plaza_known_head(body);
    int64_t meets_us, goal_us = find_goal(frame, body, &meets_us), elapsed_us = frame->session->elapsed_us;
    bool was_stale = view->is_stale;
    view->is_stale =
        !head->is_asleep && !view->mirror && frame->session->snapshot_us - plaza_step_us(head->step) > STALE_US;
    view->correction = 0;
    bool is_overtaken = has_moved_unseen(body);
    view->has_jumped = !view->has_begun || (was_stale && !view->is_stale) || is_overtaken;
    if (is_overtaken) {
        view->shown_us = plaza_step_us(head->step);
    } else if (view->has_jumped) {
        /* What the client has itself broken is already gone, so its pieces do not wait. */
        view->shown_us = is_moved_by_other(frame, body)
                             ? goal_us
                             : PLAZA_MAX(goal_us, PLAZA_MIN(plaza_step_us(body->keys->step), frame->now_us));
        view->gap = INFINITY;
    } else {
        play_on(frame, body, goal_us, meets_us);
    }
    plaza_body_key key = sample(frame, body, view->shown_us);
    view->has_jumped |= key.jumps != view->exact.jumps || vec3_length(view->error) > LONGEST_BLEND;
    float kept = view->has_jumped || vec3_length(view->error) + vec3_length(quat_vector(view->turn_error)) < 1e-4F
                     ? 0
                     : BLEND_SECONDS / (BLEND_SECONDS + plaza_seconds(elapsed_us));
    view->error = vec3_scale(view->error, kept);
    view->turn_error = kept > 0 ? quat_lerp(quat_identity(), view->turn_error, kept) : quat_identity();
    view->is_returning = view->is_predicted || (view->is_returning && vec3_length(view->error) > 0.002F);
    view->exact = view->drawn = key;
    view->drawn.center = vec3_add(key.center, view->error);
    view->drawn.rotation = quat_mul(view->turn_error, key.rotation);
    view->has_begun = true;
    body->has_news = view->is_hurried = view->must_yield = false;
}
