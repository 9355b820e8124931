#include "sim/secondary/frame.h"

#include "sim/base/transform.h"
#include "sim/secondary/scenery.h"
#include "sim/secondary/skeleton.h"
#include "sim/secondary/step.h"
#include "sim/secondary/surroundings.h"

/* Settling moves the body from its rest pose to its present pose and waits, in long steps under heavy drag. The last
 * steps are short. */
enum { MOVING_STEPS = 24, SHORT_STEPS = 12 };
#define SETTLING_STEP (1.0F / 60)
#define SETTLING_DRAG 12.0F

enum { STEPS_PER_LOOK = 5 };

#define EARLIEST_MOMENT 8.0 /* Frames before this one's start, to which the skin is extrapolated. */

/* A character falls asleep when no particle has strayed this far for this long. A test of speed would not do: pressed
 * cloth trembles. */
#define SLEEP_DISTANCE 0.0015F
#define SLEEP_SECONDS 0.5F

typedef struct job {
    const plaza_secondary *secondary;
    plaza_character *self;
    rig_span bundles[SOLVERS];
    bool has_solids;
} job;

static rig_span join(rig_span first, rig_span last) {
    return (rig_span){first.first, last.first + last.count - first.first};
}

/* The seconds by which a solver's particles are older than the start of the frame. */
static float behind(const job *run, solver which) {
    return (float)run->self->state->owed[which] / plaza_solver_hz(run->secondary, which);
}

/* ---- Taking over from the last frame */

static void skin(plaza_character *self, const plaza_transform *drift) {
    const plaza_rig *rig = self->rig;

    bool has_history = self->frame.former_detail == PLAZA_DETAIL_FULL && !(self->frame.flags & PLAZA_CHARACTER_CUT);
    for (uint32_t mesh = 0; mesh < rig->meshes.count; mesh++) {
        if (!rig->meshes.at[mesh].simulated) continue;
        FOR_SPAN(i, rig->meshes.at[mesh].vertices) {
            plaza_vec3 now = plaza_skin_vertex(self, i);
            self->skin_then[i] =
                self->frame.settles ? self->unskinned[i] : transform_point(drift, has_history ? self->skin[i] : now);
            self->skin[i] = now;
        }
    }
}

static void carry_over(const job *run, solver which, const plaza_transform *drift) {
    plaza_character *self = run->self;
    const character_frame *frame = &self->frame;
    const plaza_transform unmoved = transform_identity();
    FOR_SPAN(i, run->bundles[which]) {
        const rig_bundle *bundle = &self->rig->bundles.at[i];
        solver former =
            bundle->kind == STRAND_SPRING || frame->former_detail != PLAZA_DETAIL_FULL ? SPRING_SOLVER : ROD_SOLVER;
        plaza_rebase change = {drift, frame->kick, behind(run, which) - frame->kick_age,
                               behind(run, which) - behind(run, former)};
        if (frame->former_detail == PLAZA_DETAIL_REST || (bundle->kind == STRAND_SHEET && former != ROD_SOLVER)) {
            plaza_step_lay_out(self, (rig_span){i, 1});
            change = (plaza_rebase){&unmoved, frame->velocity, behind(run, which), 0};
        } else if (bundle->center != NONE) {
            self->centers[i] = pose_compose(&frame->drift, &self->centers[i]);
        }
        if (bundle->center != NONE) change.kick = vec3(0, 0, 0);
        run->secondary->kernels->rebase(self, i, &change);
    }
}

/* After a cut the simulation restarts: from the rest pose, where nothing is tangled, or, if it does not settle, from
 * the new pose. */
static void take_over(const job *run) {
    plaza_character *self = run->self;
    const plaza_rig *rig = self->rig;
    const character_frame *frame = &self->frame;
    bool cut = frame->flags & PLAZA_CHARACTER_CUT;
    for (uint32_t i = 0; cut && i < rig->carriers.count; i++) {
        self->carriers[i].old = frame->settles ? rig->bones.at[rig->carriers.at[i].bone].model : self->carriers[i].now;
    }
    const plaza_transform drift = plaza_transform_make(frame->drift.position, frame->drift.rotation, vec3_splat(1));
    if (frame->detail == PLAZA_DETAIL_FULL) skin(self, &drift);
    for (solver which = 0; which < SOLVERS; which++) {
        if (cut) {
            plaza_step_lay_out(self, run->bundles[which]);
        } else {
            carry_over(run, which, &drift);
        }
    }
    if (cut) self->state->owed[SPRING_SOLVER] = self->state->owed[ROD_SOLVER] = 0;
}

/* ---- Stepping */

static plaza_step first_step(const job *run, solver which) {
    const plaza_character *self = run->self;
    plaza_step step = {which, 1 / plaza_solver_hz(run->secondary, which), 1, .commits = true};
    step.from_world = plaza_transform_make(vec3(0, 0, 0), quat_inverse(self->state->place.rotation),
                                           vec3_splat(pose_handedness(&self->state->place)));
    step.gravity = vec3_scale(step.from_world.y, -run->secondary->config.gravity);
    step.has_contact_planes =
        run->has_solids || (which == ROD_SOLVER && self->rig->edge_rows.count + self->rig->probes.count > 0);
    return step;
}

static void find_planes(const job *run, solver which) {
    if (run->has_solids) {
        plaza_scenery_find_planes(&run->secondary->scenery, run->self, run->bundles[which], behind(run, which));
    }
}

static void show(const job *run, plaza_step step, float share) {
    step.commits = false;
    step.share = share;
    step.moment = 1;
    plaza_step_run(run->secondary->kernels, run->self, run->bundles[step.solver], &step);
}

static void settle(const job *run, solver which) {
    plaza_character *self = run->self;
    plaza_step step = first_step(run, which);
    const float usual = step.seconds;
    step.extra_drag = SETTLING_DRAG;

    for (uint32_t i = 0; i < SETTLING_STEPS; i++) {
        if (i % STEPS_PER_LOOK == 0) find_planes(run, which);
        if (which == ROD_SOLVER && (i < MOVING_STEPS || i % 2 == 0)) {
            plaza_step_look_around(self, run->bundles[which], step.moment);
        }
        float share = fminf((float)(i + 1) / MOVING_STEPS, 1);
        step.former_moment = step.moment;
        step.moment = share * share * (3 - 2 * share);
        step.seconds = i + SHORT_STEPS < SETTLING_STEPS ? SETTLING_STEP : usual;
        plaza_step_run(run->secondary->kernels, self, run->bundles[which], &step);
    }
    if (self->frame.blended) show(run, step, 0);
    if (which == ROD_SOLVER) plaza_step_limit_strain(run->secondary->kernels, self, step, true);
}

/* Takes the steps whose ends fall within the frame. The time that is left over is shown, and taken with the next
 * frame. */
static void run_fixed_steps(const job *run, solver which) {
    plaza_character *self = run->self;
    double *owed = &self->state->owed[which];
    const double start = *owed, length = (double)self->frame.seconds * plaza_solver_hz(run->secondary, which);
    uint32_t count = (uint32_t)(start + length + STEP_TOLERANCE);
    if (run->bundles[which].count) find_planes(run, which);
    *owed = start + length - count;
    if (run->bundles[which].count == 0) return;
    bool ends_on_step = count > 0 && *owed < STEP_TOLERANCE;
    plaza_step step = first_step(run, which);
    for (uint32_t i = 0; i < count; i++) {
        step.former_moment = (float)fmax((i - start) / length, -EARLIEST_MOMENT);
        if (which == ROD_SOLVER && i % STEPS_PER_LOOK == 0) {
            plaza_step_look_around(self, run->bundles[which], step.former_moment);
        }
        step.moment = ends_on_step && i + 1 == count ? 1 : (float)((i + 1 - start) / length);
        plaza_step_run(run->secondary->kernels, self, run->bundles[which], &step);
    }
    if (!ends_on_step || self->frame.blended) show(run, step, ends_on_step ? 0 : (float)fmax(*owed, 0));
    if (which == ROD_SOLVER) plaza_step_limit_strain(run->secondary->kernels, self, step, count > 0);
}

/* ---- Afterwards */

static bool has_strayed(const plaza_character *self, rig_span rows) {
    FOR_SPAN(row, rows) {
        for (uint32_t lanes = self->rig->rows.at[row].live; lanes; lanes &= lanes - 1) {
            uint32_t particle = row * ROW_LANES + plaza_lowest_bit(lanes);
            plaza_vec3 way =
                vec3_sub(VEC_OF(self->motion, position, particle), VEC_OF(self->motion, still_position, particle));
            if (vec3_dot(way, way) > SLEEP_DISTANCE * SLEEP_DISTANCE) return true;
        }
    }
    return false;
}

static void count_still_time(const job *run, bool undisturbed) {
    plaza_character *self = run->self;
    character_state *state = self->state;
    const rig_span rows = plaza_rig_rows_of(self->rig, join(run->bundles[SPRING_SOLVER], run->bundles[ROD_SOLVER]));
    if (undisturbed && state->still_seconds == 0) {
        FOR_SPAN(row, rows) self->motion[row].still_position = self->motion[row].position;
    }
    state->still_seconds = undisturbed && !has_strayed(self, rows) ? state->still_seconds + self->frame.seconds : 0;
    state->asleep = state->still_seconds >= SLEEP_SECONDS;
}

/* Extreme but finite input can still overflow. The overflow must not outlast the frame. */
static void recover(const job *run) {
    plaza_character *self = run->self;
    const rig_span bundles = join(run->bundles[SPRING_SOLVER], run->bundles[ROD_SOLVER]);
    float_row sums = {0};
    FOR_SPAN(row, plaza_rig_rows_of(self->rig, bundles)) {
        const motion_row *motion = &self->motion[row];
        for (uint32_t i = 0; i < ROW_LANES; i++) {
            sums.lane[i] += motion->position.x.lane[i] + motion->position.y.lane[i] + motion->shown.w.lane[i];
        }
    }
    float sum = 0;
    for (uint32_t i = 0; i < ROW_LANES; i++) sum += sums.lane[i];
    if (isfinite(sum)) return;
    FOR_SPAN(row, plaza_rig_rows_of(self->rig, bundles)) {
        motion_row *motion = &self->motion[row];
        *motion = (motion_row){.pose = motion->pose, .turn = motion->pose};
    }
    plaza_step_lay_out(self, bundles);
}

void plaza_frame_run(const plaza_secondary *secondary, plaza_character *self) {
    const plaza_rig *rig = self->rig;
    character_state *state = self->state;
    character_frame *frame = &self->frame;
    job run = {secondary, self, {rig->springs, join(rig->rods, rig->sheets)}, false};
    if (frame->detail == PLAZA_DETAIL_SPRINGS) {
        run = (job){secondary, self, {join(rig->springs, rig->rods), {rig->sheets.first, 0}}, false};
    }
    bool may_sleep = state->asleep && frame->still;
    if (!may_sleep) take_over(&run);
    plaza_surroundings_gather(secondary, self);
    run.has_solids = plaza_scenery_is_near(&secondary->scenery, self);
    bool undisturbed = frame->still && frame->input_hash == state->input_hash;
    state->input_hash = frame->input_hash;
    if (may_sleep && undisturbed) return;
    if (may_sleep) take_over(&run);

    for (solver which = 0; which < SOLVERS; which++) {
        frame->plane_count = 0;
        if (!(frame->flags & PLAZA_CHARACTER_CUT)) {
            run_fixed_steps(&run, which);
        } else if (run.bundles[which].count && frame->settles) {
            settle(&run, which);
        }
    }
    recover(&run);
    count_still_time(&run, undisturbed);
}
