/* Rigid bodies, beside Jolt's. */
#include <stdlib.h>

#include <uv.h>

#include "loadtest/bench/contest.h"
#include "loadtest/bench/film.h"
#include "sim/base/rigid.h"
#include "sim/dynamics/state.h"

enum { CONTENDERS = 2, SCENES = PLAZA_PYRAMID, PYRAMID_STEPS = 60 * PLAZA_SCENE_HZ, FILM_EVERY = 15, REWINDS = 200 };

static const char *const names[CONTENDERS] = {"plaza", "jolt"};
static const char *const scene_names[] = {"pile", "mesh", "ragdolls", "cars", "pyramid"};

typedef struct figures {
    double step_ms[SCENES], drift_cm, sink_cm, gap_cm, car_metres;
    uint32_t escaped;
} figures;

typedef struct contender {
    const plaza_engine *engine;
    void *self;
    figures found;
    bool *has_escaped;
    plaza_vec3 *places; /* After the last step. */
    float *gaps;
    size_t gap_count;
} contender;

typedef struct run {
    const plaza_contest *contest;
    plaza_scene scene;
    contender contenders[CONTENDERS];
    const char *instructions;
    double asleep_ms, rewind_us;
    uint64_t rewind_bytes;
} run;

/* NOLINTBEGIN(bugprone-macro-parentheses): it declares its arguments. */
#define FOR_EACH_PRESENT(who, self)                                                                                    \
    for (contender *who = (self)->contenders; (who) < (self)->contenders + CONTENDERS && (who)->engine; (who)++)
/* NOLINTEND(bugprone-macro-parentheses) */

/* Where a joint's anchor has gone with one of its bodies. */
static plaza_vec3 anchor_in(const contender *who, const plaza_scene *scene, uint32_t body, plaza_vec3 anchor) {
    const plaza_body_def *def = &scene->bodies[body].def;
    plaza_bone_pose now = who->engine->locate(who->self, body);
    return pose_point(&now, pose_undo(&(plaza_bone_pose){def->position, def->rotation, 1}, anchor));
}

static void observe(contender *who, const plaza_scene *scene, uint32_t step) {
    for (uint32_t i = 0; i < scene->body_count; i++) {
        const plaza_scene_body *body = &scene->bodies[i];
        plaza_vec3 place = who->engine->locate(who->self, i).position;
        if (!who->has_escaped[i] && plaza_scene_has_escaped(scene, i, place)) {
            who->has_escaped[i] = true;
            who->found.escaped++;
        }
        if (body->is_car && step > 0) {
            who->found.car_metres += vec3_distance(place, who->places[i]) / (float)scene->body_count;
        }
        who->places[i] = place;
        if (!body->has_joint) continue;
        float gap = vec3_distance(anchor_in(who, scene, body->parent, body->joint.anchors[0]),
                                  anchor_in(who, scene, i, body->joint.anchors[1]));
        who->gaps[who->gap_count++] = isnan(gap) ? INFINITY : gap;
    }
}

static int by_size(const void *a, const void *b) {
    return (*(const float *)a > *(const float *)b) - (*(const float *)a < *(const float *)b);
}

/* The pyramid's cubes are all the bodies but the floor, and its top is the last. */
static void measure_pyramid(contender *who, const plaza_scene *scene) {
    for (uint32_t i = 1; i < scene->body_count; i++) {
        plaza_vec3 way = vec3_sub(who->places[i], scene->bodies[i].def.position);
        who->found.drift_cm = fmax(100 * vec3_length(vec3_flat(way)), who->found.drift_cm);
        who->found.sink_cm = -100 * way.y;
    }
}

static double time_steps(const contender *who, uint32_t first, uint32_t count) {
    uint64_t start_ns = uv_hrtime();
    for (uint32_t step = first; step < first + count; step++) who->engine->step(who->self, step);
    return (double)(uv_hrtime() - start_ns) / 1e6;
}

/* The pile gets a minute to fall asleep. If it does not, the figure shows that. */
static void measure_sleep(run *self, uint32_t step) {
    plaza_dynamics *dynamics = ((plaza_own_scene *)self->contenders->self)->dynamics;
    plaza_dynamics_config config = dynamics->config;
    config.can_sleep = 1;
    plaza_dynamics_configure(dynamics, &config, NULL);
    time_steps(self->contenders, step, PYRAMID_STEPS);
    self->asleep_ms = time_steps(self->contenders, step + PYRAMID_STEPS, PLAZA_SCENE_HZ) / PLAZA_SCENE_HZ;
}

/* What a client does after a correction: it saves one car's island, steps it once and restores it. */
static void measure_rewind(run *self) {
    static char buffer[1 << 20];
    const plaza_own_scene *own = self->contenders->self;
    uint64_t start_ns = uv_hrtime();
    for (uint32_t i = 0; i < REWINDS; i++) {
        const plaza_body_id *car = &own->ids[i % self->scene.body_count];
        uint64_t size = plaza_dynamics_save(own->dynamics, car, 1, buffer, sizeof buffer);
        plaza_dynamics_step_islands(own->dynamics, car, 1, 0, NULL);
        plaza_dynamics_restore(own->dynamics, buffer, PLAZA_MIN(size, sizeof buffer), NULL);
        self->rewind_bytes += size;
    }
    self->rewind_us = (double)(uv_hrtime() - start_ns) / 1e3 / REWINDS;
    self->rewind_bytes /= REWINDS;
}

static plaza_status enter(run *self, contender *who, uint32_t steps, plaza_error *error) {
    const plaza_scene *scene = &self->scene;
    size_t joints = 0;
    for (uint32_t i = 0; i < scene->body_count; i++) joints += scene->bodies[i].has_joint;
    who->has_escaped = plaza_alloc(NULL, scene->body_count, sizeof *who->has_escaped);
    who->places = plaza_alloc(NULL, scene->body_count, sizeof *who->places);
    who->gaps = plaza_alloc(NULL, joints * steps, sizeof *who->gaps);
    who->self = who->engine->create(scene);
    if (!who->has_escaped || !who->places || !who->gaps || !who->self) {
        return PLAZA_FAIL(error, PLAZA_ERR_MEMORY, "%s could not be set up", names[who - self->contenders]);
    }
    if (who != self->contenders) return PLAZA_OK;
    self->instructions =
        plaza_solver_use_instructions(&((plaza_own_scene *)who->self)->dynamics->solver, self->contest->instructions);
    return self->instructions ? PLAZA_OK
                              : PLAZA_FAIL(error, PLAZA_ERR_CONFIG, "this processor has no set of instructions %u",
                                           self->contest->instructions);
}

static void leave(contender *who) {
    if (who->self) who->engine->destroy(who->self);
    plaza_free(NULL, who->has_escaped);
    plaza_free(NULL, who->places);
    plaza_free(NULL, who->gaps);
    *who = (contender){who->engine, .found = who->found};
}

static plaza_status play(run *self, plaza_scene_kind kind, uint32_t steps, plaza_error *error) {
    for (uint32_t step = 0; step < steps; step++) {
        FOR_EACH_PRESENT(who, self) {
            double ms = time_steps(who, step, 1);
            if (kind != PLAZA_PYRAMID) who->found.step_ms[kind] += ms / steps;
            observe(who, &self->scene, step);
        }
        if (!*self->contest->film || step % FILM_EVERY || kind == PLAZA_PYRAMID) continue;
        plaza_status status =
            plaza_film_scene(self->contenders->self, self->contest->film, scene_names[kind], step, error);
        if (status != PLAZA_OK) return status;
    }
    FOR_EACH_PRESENT(who, self) {
        if (kind == PLAZA_PYRAMID) measure_pyramid(who, &self->scene);
        if (who->gap_count == 0) continue;
        qsort(who->gaps, who->gap_count, sizeof *who->gaps, by_size);
        who->found.gap_cm = 100 * who->gaps[who->gap_count * 99 / 100];
    }
    if (kind == PLAZA_PILE) measure_sleep(self, steps);
    if (kind == PLAZA_CARS) measure_rewind(self);
    return PLAZA_OK;
}

static plaza_status run_scene(run *self, plaza_scene_kind kind, plaza_error *error) {
    const plaza_contest *contest = self->contest;
    uint32_t steps = kind == PLAZA_PYRAMID ? PYRAMID_STEPS : contest->steps;
    plaza_status status =
        plaza_scene_init(&self->scene, kind, kind == PLAZA_PYRAMID ? 100 : contest->percent, contest->seed)
            ? PLAZA_OK
            : PLAZA_OUT_OF_MEMORY(error);
    FOR_EACH_PRESENT(who, self) {
        if (status == PLAZA_OK) status = enter(self, who, steps, error);
    }
    if (status == PLAZA_OK) status = play(self, kind, steps, error);
    FOR_EACH_PRESENT(who, self) leave(who);
    plaza_scene_release(&self->scene);
    return status;
}

static bool is_chosen(const plaza_contest *contest, plaza_scene_kind kind) {
    return contest->scene == 0 || contest->scene == kind + 1;
}

/* Plaza's figure has the key itself, or with `plaza_` before it if `is_prefixed`. */
static void print_row(const run *self, plaza_scene_kind kind, const char *key, bool is_prefixed, double own,
                      double jolt) {
    bool has_jolt = self->contenders[1].engine && !isnan(jolt);
    if (kind <= PLAZA_PYRAMID && !is_chosen(self->contest, kind)) return;
    if (!self->contest->json) {
        printf("%-20s%10.3f", key, own);
        if (has_jolt) printf("%10.3f", jolt);
        if (has_jolt && is_prefixed) printf("   %.1f times as fast", jolt / own);
        putchar('\n');
        return;
    }
    printf("\"%s%s\":%.4f,", is_prefixed ? "plaza_" : "", key, fmin(own, 1e9));
    if (has_jolt) printf("\"jolt_%s\":%.4f,", key, jolt);
    if (!has_jolt && !isnan(jolt)) printf("\"jolt_%s\":null,", key);
}

static void report(const run *self) {
    const plaza_contest *contest = self->contest;
    const figures *own = &self->contenders[0].found, *jolt = &self->contenders[1].found;
    if (contest->json) {
        putchar('{');
    } else {
        printf("%u%% of the usual bodies for %u steps at 60 Hz, with %s\n%30s%s\n", contest->percent, contest->steps,
               self->instructions, "plaza", self->contenders[1].engine ? "      jolt" : "      without jolt");
    }
    for (plaza_scene_kind kind = 0; kind < PLAZA_PYRAMID; kind++) {
        char key[32];
        snprintf(key, sizeof key, "%s_ms", scene_names[kind]);
        print_row(self, kind, key, true, own->step_ms[kind], jolt->step_ms[kind]);
    }
    print_row(self, PLAZA_PYRAMID, "pyramid_drift_cm", false, own->drift_cm, jolt->drift_cm);
    print_row(self, PLAZA_PYRAMID, "pyramid_sink_cm", false, own->sink_cm, jolt->sink_cm);
    print_row(self, PLAZA_PYRAMID + 1, "escaped", false, own->escaped, jolt->escaped);
    print_row(self, PLAZA_RAGDOLLS, "joint_gap_cm_p99", false, own->gap_cm, jolt->gap_cm);
    print_row(self, PLAZA_CARS, "driven_m", false, own->car_metres, jolt->car_metres);
    print_row(self, PLAZA_PILE, "asleep_ms", false, self->asleep_ms, NAN);
    print_row(self, PLAZA_CARS, "rewind_us", false, self->rewind_us, NAN);
    print_row(self, PLAZA_CARS, "rewind_bytes", false, (double)self->rewind_bytes, NAN);
    if (contest->json) {
        printf("\"instructions\":\"%s\",\"percent\":%u,\"steps\":%u}\n", self->instructions, contest->percent,
               contest->steps);
    }
}

plaza_status plaza_contest_bodies(const plaza_contest *contest, plaza_error *error) {
    run self = {contest, .contenders = {{.engine = &plaza_own_engine},
                                        {.engine = contest->alone ? NULL : PLAZA_JOLT(plaza_jolt_engine)}}};
    for (plaza_scene_kind kind = 0; kind <= PLAZA_PYRAMID; kind++) {
        plaza_status status = is_chosen(contest, kind) ? run_scene(&self, kind, error) : PLAZA_OK;
        if (status != PLAZA_OK) return status;
    }
    report(&self);
    return PLAZA_OK;
}
