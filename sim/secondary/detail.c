#include "sim/secondary/detail.h"

#include "sim/secondary/frame.h"
#include "sim/secondary/inertia.h"
#include "sim/secondary/skeleton.h"

/* The next three constants keep a character at a threshold from switching back and forth between details. */

/* A character that has a detail counts as this much nearer, and one that lacks it gets this much of the budget. */
#define HYSTERESIS 0.9F
#define VIEW_MARGIN 0.1F  /* Radians by which a character in view may leave the view. */
#define WAIT_SECONDS 1.0F /* No rise for this long after the budget has lowered a detail. */

#define FADE_SECONDS 0.5F
#define FRAME_JITTER 0.05F

static bool is_new(const plaza_character *self) {
    return self->frame.flags & (CHARACTER_NEW | CHARACTER_DRESSED);
}

static uint32_t detail_wanted(const plaza_secondary *secondary, plaza_character *self) {
    const character_state *state = self->state;
    self->frame.distance = 0;
    if (!secondary->has_view) return state->detail_limit;
    plaza_vec3 way = vec3_sub(pose_point(&state->place, aabb_center(self->rig->bounds)), secondary->eye);
    float distance = vec3_length(way), radius = vec3_length(aabb_size(self->rig->bounds)) * fabsf(state->place.scale);
    float angle = secondary->half_angle + (state->detail == PLAZA_DETAIL_REST ? 0 : VIEW_MARGIN);
    self->frame.distance = distance * (state->detail == PLAZA_DETAIL_FULL ? HYSTERESIS : 1);
    if (distance > radius &&
        acosf(plaza_clampf(vec3_dot(way, secondary->forward) / distance, -1, 1)) > angle + asinf(radius / distance)) {
        return PLAZA_DETAIL_REST;
    }
    if (self->frame.distance <= secondary->config.full_distance) return state->detail_limit;
    if (state->detail != PLAZA_DETAIL_REST) distance *= HYSTERESIS;
    return distance <= secondary->config.spring_distance ? PLAZA_MIN(state->detail_limit, PLAZA_DETAIL_SPRINGS)
                                                         : PLAZA_DETAIL_REST;
}

/* The order changes little from frame to frame, and qsort may allocate. */
static void sort_by_distance(plaza_character **list, uint32_t count) {
    for (uint32_t i = 1, at; i < count; i++) {
        plaza_character *next = list[i];
        for (at = i; at > 0; at--) {
            float lead = list[at - 1]->frame.distance - next->frame.distance;
            if (lead < 0 || (lead == 0 && list[at - 1]->id < next->id)) break;
            list[at] = list[at - 1];
        }
        list[at] = next;
    }
}

typedef struct work_budget {
    uint64_t spent, budget;
    uint32_t steps[SOLVERS]; /* The steps that a usual frame takes. */
} work_budget;

static uint64_t work_of(const plaza_rig *rig, uint32_t detail, const uint32_t steps[SOLVERS]) {
    if (detail == PLAZA_DETAIL_SPRINGS) return (uint64_t)rig->fallback_work * steps[SPRING_SOLVER];
    return (uint64_t)rig->spring_work * steps[SPRING_SOLVER] + (uint64_t)rig->substep_work * steps[ROD_SOLVER] +
           rig->frame_work;
}

static bool spend(work_budget *from, plaza_character *self, uint64_t work, bool is_rise) {
    uint64_t spent = from->spent - self->state->work + work;
    if (work > self->state->work && (double)spent > (double)from->budget * (is_rise ? HYSTERESIS : 1)) return false;
    from->spent = spent;
    self->state->work = (uint32_t)work;
    return true;
}

static void offer(work_budget *from, plaza_character *self, uint32_t detail) {
    character_frame *frame = &self->frame;
    if (frame->idle || frame->wanted_detail < detail || frame->detail + 1 != detail) return;
    bool is_rise = detail > self->state->detail && !is_new(self);
    if (is_rise && self->state->wait > 0) return;
    bool sleeps = self->state->asleep && frame->still && !is_rise;
    if (spend(from, self, sleeps ? 0 : work_of(self->rig, detail, from->steps), is_rise)) {
        frame->detail = detail;
    } else if (!is_rise) {
        self->state->wait = WAIT_SECONDS;
    }
}

static void offer_settling(work_budget *from, plaza_character *self) {
    character_frame *frame = &self->frame;
    if (frame->idle || !(frame->flags & PLAZA_CHARACTER_CUT) || frame->detail == PLAZA_DETAIL_REST) return;
    /* VRM has springs start from their animated pose. */
    if (frame->flags & CHARACTER_NEW && (frame->detail != PLAZA_DETAIL_FULL || self->rig->substep_work == 0)) return;
    frame->settles =
        spend(from, self, work_of(self->rig, frame->detail, (const uint32_t[]){SETTLING_STEPS, SETTLING_STEPS}), false);
}

static void take_detail(plaza_character *self, float seconds) {
    character_state *state = self->state;
    const character_frame *frame = &self->frame;
    bool same_solvers =
        self->rig->substep_work == 0 && frame->detail != PLAZA_DETAIL_REST && state->detail != PLAZA_DETAIL_REST;
    bool changes = frame->detail != state->detail && !same_solvers;
    bool restarts = frame->flags & PLAZA_CHARACTER_CUT && frame->detail != PLAZA_DETAIL_REST && !frame->settles;
    if (frame->settles) {
        state->fade = 1;
    } else if ((changes || restarts) && !is_new(self)) {
        plaza_start_fade(self);
        seconds = fminf(seconds, 1.0F / SPRING_HZ);
    }
    plaza_advance_fade(self, seconds / FADE_SECONDS);
    state->asleep &= frame->detail == state->detail;
    state->detail = frame->detail;
    state->wait = fmaxf(state->wait - seconds, 0);
}

/* The median of the last few frames' lengths, so that one slow frame changes nobody's detail. */
static float usual_seconds(plaza_secondary *secondary, float seconds) {
    float *recent = secondary->recent_seconds;
    if (seconds > 0 && seconds <= LONGEST_FRAME) {
        for (int i = RECENT_FRAMES - 1; i > 0; i--) recent[i] = recent[0] > 0 ? recent[i - 1] : seconds;
        recent[0] = seconds;
    }
    float median = LONGEST_FRAME;
    for (int i = 0; i < RECENT_FRAMES; i++) {
        int no_longer = 0;
        for (int j = 0; j < RECENT_FRAMES; j++) no_longer += recent[j] <= recent[i];
        if (no_longer > RECENT_FRAMES / 2) median = fminf(median, recent[i]);
    }
    return median > 0 ? median : 1.0F / SPRING_HZ;
}

void plaza_choose_details(plaza_secondary *secondary, float seconds) {
    plaza_character **list = secondary->by_distance;
    float usual = usual_seconds(secondary, seconds);
    work_budget all = {.budget = secondary->config.budget};
    for (solver i = 0; i < SOLVERS; i++) {
        all.steps[i] = (uint32_t)ceilf(usual * plaza_solver_hz(secondary, i) * (1 - FRAME_JITTER));
    }
    for (uint32_t i = 0; i < secondary->count; i++) {
        if (list[i]->frame.idle) continue;
        list[i]->frame.wanted_detail = detail_wanted(secondary, list[i]);
        list[i]->state->work = 0;
    }
    sort_by_distance(list, secondary->count);
    for (uint32_t i = 0; i < secondary->count; i++) offer(&all, list[i], PLAZA_DETAIL_SPRINGS);
    for (uint32_t i = 0; i < secondary->count; i++) offer(&all, list[i], PLAZA_DETAIL_FULL);
    for (uint32_t i = 0; i < secondary->count; i++) offer_settling(&all, list[i]);
    for (uint32_t i = 0; i < secondary->count; i++) {
        if (list[i]->frame.idle) continue;
        take_detail(list[i], seconds);
        if (list[i]->state->detail != PLAZA_DETAIL_REST) secondary->jobs[secondary->job_count++] = list[i];
    }
}
