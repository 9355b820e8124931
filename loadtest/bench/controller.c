#include <string.h>
#include <uv.h>

#include "loadtest/bench/contest.h"
#include "loadtest/bench/workload.h"
#include "sim/base/alloc.h"
#include "sim/base/status.h"

enum { CONTENDERS = 2 };
#define STEP_SECONDS (1.0F / 60)
#define TOLERATED_DIFFERENCE                                                                                           \
    0.05 /* The most difference between the distances that two contenders' characters walk.                            \
          */

static const char *const names[CONTENDERS] = {"plaza", "jolt"};

typedef struct contender {
    const plaza_characters *kind;
    void *crowd;
    plaza_vec3 *feet;
    uint64_t ns;
    double metres;
} contender;

typedef struct run {
    plaza_workload workload;
    plaza_vec3 *velocities, *before;
    contender contenders[CONTENDERS];
} run;

/* A character whose place is taken by a box starts on top of it. */
static plaza_vec3 start_of(const plaza_workload *workload, uint32_t avatar) {
    plaza_vec3 feet = workload->avatars[avatar].feet;
    for (const plaza_bench_box *box = workload->boxes; box < workload->boxes + PLAZA_WORKLOAD_BOXES; box++) {
        plaza_aabb taken = aabb_widen((plaza_aabb){box->min, box->max}, vec3_splat(0.4F));
        if (aabb_contains(taken, vec3_flat(feet))) feet.y = fmaxf(feet.y, box->max.y);
    }
    return feet;
}

static plaza_status prepare(run *self, const plaza_contest *contest, plaza_error *error) {
    self->velocities = plaza_alloc(NULL, contest->avatars, sizeof *self->velocities);
    self->before = plaza_alloc(NULL, contest->avatars, sizeof *self->before);
    if (!plaza_workload_init(&self->workload, contest->avatars, contest->seed) || !self->velocities || !self->before) {
        return PLAZA_OUT_OF_MEMORY(error);
    }
    const float reach = 2 * PLAZA_WORKLOAD_REACH;
    plaza_bench_box boxes[PLAZA_WORKLOAD_BOXES + 1] = {{{-reach, -1, -reach}, {reach, 0, reach}}}; /* The ground. */
    memcpy(boxes + 1, self->workload.boxes, PLAZA_WORKLOAD_BOXES * sizeof *boxes);
    for (contender *next = self->contenders; next < self->contenders + CONTENDERS; next++) {
        next->feet = plaza_alloc(NULL, contest->avatars, sizeof *next->feet);
        if (!next->feet) return PLAZA_OUT_OF_MEMORY(error);
        for (uint32_t i = 0; i < contest->avatars; i++) next->feet[i] = start_of(&self->workload, i);
        if (next->kind) next->crowd = next->kind->create(boxes, PLAZA_COUNT(boxes), next->feet, contest->avatars);
        if (next->kind && !next->crowd) {
            return PLAZA_FAIL(error, PLAZA_ERR_STATE, "%s did not start", names[next - self->contenders]);
        }
    }
    return PLAZA_OK;
}

/* Everyone is given the velocity of an avatar that walks through the boxes, so many of them push against one. */
static void take_step(run *self) {
    uint32_t count = self->workload.avatar_count;
    plaza_workload_step(&self->workload, STEP_SECONDS);
    for (uint32_t i = 0; i < count; i++) self->velocities[i] = self->workload.avatars[i].velocity;
    for (contender *next = self->contenders; next < self->contenders + CONTENDERS; next++) {
        if (!next->crowd) continue;
        memcpy(self->before, next->feet, count * sizeof *next->feet);
        uint64_t start_ns = uv_hrtime();
        next->kind->step(next->crowd, self->velocities, STEP_SECONDS, next->feet);
        next->ns += uv_hrtime() - start_ns;
        for (uint32_t i = 0; i < count; i++) {
            next->metres += vec3_length(vec3_flat(vec3_sub(next->feet[i], self->before[i])));
        }
    }
}

static plaza_status report(const run *self, const plaza_contest *contest, plaza_error *error) {
    const contender *own = self->contenders, *jolt = own + 1;
    if (jolt->crowd && fabs(own->metres - jolt->metres) > TOLERATED_DIFFERENCE * own->metres) {
        return PLAZA_FAIL(error, PLAZA_ERR_STATE, "plaza's characters walked %.0f m and jolt's %.0f", own->metres,
                          jolt->metres);
    }
    if (contest->json) {
        putchar('{');
    } else {
        printf("%u characters among %d boxes for %u steps at 60 Hz\n", contest->avatars, PLAZA_WORKLOAD_BOXES,
               contest->steps);
    }
    for (size_t i = 0; i < CONTENDERS; i++) {
        const contender *who = &self->contenders[i];
        double ns = (double)who->ns / contest->steps / contest->avatars, metres = who->metres / contest->avatars;
        if (contest->json) {
            plaza_print_figure(names[i], "step_ns", who->crowd, ns);
            plaza_print_figure(names[i], "walked_m", who->crowd, metres);
        } else if (who->crowd) {
            printf("%-8s%6.0f ns a step; each walked %.1f m\n", names[i], ns, metres);
        } else {
            printf("%-8snot installed when this was built\n", names[i]);
        }
    }
    if (contest->json) printf("\"clients\":%u,\"steps\":%u}\n", contest->avatars, contest->steps);
    return PLAZA_OK;
}

plaza_status plaza_contest_controller(const plaza_contest *contest, plaza_error *error) {
    run self = {.contenders = {{.kind = &plaza_own_characters}, {.kind = PLAZA_JOLT(plaza_jolt_characters)}}};
    plaza_status status = prepare(&self, contest, error);
    for (uint32_t step = 0; status == PLAZA_OK && step < contest->steps; step++) take_step(&self);
    if (status == PLAZA_OK) status = report(&self, contest, error);
    for (const contender *next = self.contenders; next < self.contenders + CONTENDERS; next++) {
        if (next->crowd) next->kind->destroy(next->crowd);
        plaza_free(NULL, next->feet);
    }
    plaza_free(NULL, self.velocities);
    plaza_free(NULL, self.before);
    plaza_workload_release(&self.workload);
    return status;
}
