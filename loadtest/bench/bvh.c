#include <stdlib.h>
#include <uv.h>

#include "loadtest/bench/contest.h"
#include "loadtest/bench/workload.h"
#include "sim/base/alloc.h"
#include "sim/base/status.h"
#include "sim/bvh/bvh.h"

enum { UPDATE, AVATAR, NEAR, FAR, RAY, KINDS };
enum { CONTENDERS = 3, BATCH = 100 /* Queries of each kind in a step. */ };
#define RAY_LENGTH 50.0F
#define GRAZE 0.001F /* A box that is touched less than this may be found or not. */

static const char *const names[CONTENDERS] = {"plaza", "jolt", "bullet"};
static const char *const keys[KINDS] = {"update_ns", "avatar_ns", "near_ns", "far_ns", "ray_ns"};

typedef struct query {
    plaza_bench_box box;
    plaza_vec3 delta; /* Of a ray from box.min. */
} query;

typedef struct contender {
    const plaza_broad_phase *kind;
    void *tree;
    uint64_t ns[KINDS], worst_step_ns;
} contender;

typedef struct run {
    plaza_workload workload;
    uint32_t count;
    contender contenders[CONTENDERS];
    query queries[KINDS][BATCH];
    uint32_t *found;
    uint64_t results[KINDS];
    /* `kept` goes through the very changes of the timed tree, and `fresh` is built anew to be compared with it. */
    plaza_bvh *kept, *fresh;
    uint64_t bytes;
    float worst_ratio;
} run;

static void choose_queries(run *self) {
    static const float reaches[KINDS] = {[NEAR] = 3, [FAR] = 30};
    plaza_random *random = &self->workload.random;
    for (int kind = AVATAR; kind < KINDS; kind++) {
        for (query *next = self->queries[kind]; next < self->queries[kind] + BATCH; next++) {
            next->box =
                self->workload.boxes[PLAZA_WORKLOAD_BOXES + plaza_random_below(random, self->workload.avatar_count)];
            if (kind == AVATAR) continue;
            plaza_aabb around = aabb_around(vec3_lerp(next->box.min, next->box.max, 0.5F), vec3_splat(reaches[kind]));
            float angle = plaza_random_range(random, 0, 2 * PLAZA_PI), rise = plaza_random_range(random, -0.02F, 0.02F);
            *next = (query){{around.min, around.max},
                            vec3_scale(vec3_unit(vec3(sinf(angle), rise, cosf(angle))), RAY_LENGTH)};
        }
    }
}

static bool is_touched(const query *asked, int kind, plaza_bench_box box) {
    plaza_aabb inner = aabb_widen((plaza_aabb){box.min, box.max}, vec3_splat(-GRAZE));
    if (kind != RAY) return aabb_touches((plaza_aabb){asked->box.min, asked->box.max}, inner);
    double first = 0, last = 1;
    for (int axis = 0; axis < 3; axis++) {
        double origin = vec3_axis(asked->box.min, axis), step = vec3_axis(asked->delta, axis);
        double a = (vec3_axis(inner.min, axis) - origin) / step, b = (vec3_axis(inner.max, axis) - origin) / step;
        first = fmax(first, fmin(a, b));
        last = fmin(last, fmax(a, b));
    }
    return first <= last;
}

/* Times a batch, and then, off the clock, tests its results exactly. Returns a digest of the results that pass. */
static uint64_t ask(run *self, contender *asker, int kind) {
    const query *queries = self->queries[kind];
    size_t ends[BATCH], at = 0;
    uint64_t start_ns = uv_hrtime(), digest = 0;
    for (size_t i = 0; i < BATCH; i++) {
        at += kind == RAY ? asker->kind->ray(asker->tree, queries[i].box.min, queries[i].delta, self->found + at)
                          : asker->kind->overlap(asker->tree, &queries[i].box, self->found + at);
        ends[i] = at;
    }
    asker->ns[kind] += uv_hrtime() - start_ns;
    for (size_t i = 0, place = 0; i < BATCH; i++) {
        for (; place < ends[i]; place++) {
            if (!is_touched(&queries[i], kind, self->workload.boxes[self->found[place]])) continue;
            digest += plaza_random_next(&(plaza_random){i << 32 | self->found[place]});
            self->results[kind] += asker == self->contenders;
        }
    }
    return digest;
}

static uint64_t take_turn(run *self, contender *next) {
    if (next->kind->prepare) next->kind->prepare(next->tree, self->workload.boxes);
    uint64_t start_ns = uv_hrtime(), digest = 0;
    next->kind->update(next->tree, self->workload.boxes);
    uint64_t step_ns = uv_hrtime() - start_ns;
    next->ns[UPDATE] += step_ns;
    next->worst_step_ns = PLAZA_MAX(next->worst_step_ns, step_ns);
    for (int kind = AVATAR; kind < KINDS; kind++) digest = digest * 31 + ask(self, next, kind);
    return digest;
}

static void compare_costs(run *self) {
    for (uint32_t i = PLAZA_WORKLOAD_BOXES; i < self->count; i++) {
        plaza_aabb bounds = {self->workload.boxes[i].min, self->workload.boxes[i].max};
        plaza_bvh_move(self->kept, i, bounds);
        plaza_bvh_move(self->fresh, i, bounds);
    }
    plaza_bvh_rebuild(self->fresh);
    self->worst_ratio = fmaxf(self->worst_ratio, plaza_bvh_cost(self->kept) / plaza_bvh_cost(self->fresh));
}

static void *count_bytes(void *total, uint64_t size) {
    *(uint64_t *)total += size;
    return malloc(size);
}

static plaza_status prepare(run *self, const plaza_contest *contest, plaza_error *error) {
    self->count = PLAZA_WORKLOAD_BOXES + contest->avatars;
    self->found = plaza_alloc(NULL, (size_t)self->count * BATCH, sizeof *self->found);
    self->kept = plaza_bvh_create(&(plaza_allocator){count_bytes, NULL, &self->bytes}, self->count);
    self->fresh = plaza_bvh_create(NULL, self->count);
    if (!plaza_workload_init(&self->workload, contest->avatars, contest->seed) || !self->found || !self->kept ||
        !self->fresh) {
        return PLAZA_OUT_OF_MEMORY(error);
    }
    for (uint32_t i = 0; i < self->count; i++) {
        plaza_aabb bounds = {self->workload.boxes[i].min, self->workload.boxes[i].max};
        plaza_bvh_insert(self->kept, i, bounds);
        plaza_bvh_insert(self->fresh, i, bounds);
    }
    plaza_bvh_rebuild(self->kept);
    for (contender *next = self->contenders; next < self->contenders + CONTENDERS; next++) {
        if (next->kind) next->tree = next->kind->create(self->workload.boxes, PLAZA_WORKLOAD_BOXES, self->count);
        if (next->kind && !next->tree) {
            return PLAZA_FAIL(error, PLAZA_ERR_STATE, "%s did not start", names[next - self->contenders]);
        }
    }
    return PLAZA_OK;
}

static plaza_status take_step(run *self, uint32_t step, plaza_error *error) {
    plaza_workload_step(&self->workload, 0.1F);
    choose_queries(self);
    uint64_t digest = take_turn(self, self->contenders);
    for (size_t i = 1; i < CONTENDERS; i++) {
        if (!self->contenders[i].tree || take_turn(self, &self->contenders[i]) == digest) continue;
        return PLAZA_FAIL(error, PLAZA_ERR_STATE, "at step %u, plaza and %s found different boxes", step, names[i]);
    }
    compare_costs(self);
    return PLAZA_OK;
}

static double mean_ns(const contender *who, const plaza_contest *contest, int kind) {
    return (double)who->ns[kind] / contest->steps / (kind == UPDATE ? contest->avatars : BATCH);
}

static void print_json(const run *self, const plaza_contest *contest, const char *instructions) {
    putchar('{');
    for (size_t i = 0; i < CONTENDERS; i++) {
        const contender *who = &self->contenders[i];
        for (int kind = 0; kind < KINDS; kind++) {
            plaza_print_figure(names[i], keys[kind], who->tree, mean_ns(who, contest, kind));
        }
        plaza_print_figure(names[i], "worst_step_ms", who->tree, (double)who->worst_step_ns * 1e-6);
    }
    printf("\"sah_ratio_worst\":%.4f,\"bytes_per_proxy\":%.1f,\"clients\":%u,\"steps\":%u,\"instructions\":\"%s\"}\n",
           self->worst_ratio, (double)self->bytes / self->count, contest->avatars, contest->steps, instructions);
}

static void print_table(const run *self, const plaza_contest *contest, const char *instructions) {
    printf("%u avatars among %d boxes for %u steps; nanoseconds an operation\n", contest->avatars, PLAZA_WORKLOAD_BOXES,
           contest->steps);
    printf("%-8s%10s%10s%10s%10s%10s%14s\n", "", "update", "avatar", "3 m", "30 m", "50 m ray", "worst step");
    for (size_t i = 0; i < CONTENDERS; i++) {
        const contender *who = &self->contenders[i];
        printf("%-8s", names[i]);
        for (int kind = 0; who->tree && kind < KINDS; kind++) printf("%10.0f", mean_ns(who, contest, kind));
        if (who->tree) printf("%11.2f ms", (double)who->worst_step_ns * 1e-6);
        puts(who->tree ? "" : "    not installed when this was built");
    }
    printf("%-18s", "boxes found");
    for (int kind = AVATAR; kind < KINDS; kind++) {
        printf("%10.1f", (double)self->results[kind] / contest->steps / BATCH);
    }
    printf("\nPlaza used %s and %.1f bytes a proxy; its SAH cost was at most %.3f times a fresh build's\n",
           instructions, (double)self->bytes / self->count, self->worst_ratio);
}

plaza_status plaza_contest_bvh(const plaza_contest *contest, plaza_error *error) {
    run self = {.contenders = {{.kind = &plaza_own_broad_phase},
                               {.kind = PLAZA_JOLT(plaza_jolt_broad_phase)},
                               {.kind = PLAZA_BULLET(plaza_bullet_broad_phase)}}};
    plaza_status status = prepare(&self, contest, error);
    for (uint32_t step = 1; status == PLAZA_OK && step <= contest->steps; step++) {
        status = take_step(&self, step, error);
    }
    if (status == PLAZA_OK) {
        (contest->json ? print_json : print_table)(&self, contest, plaza_bvh_use_instructions(self.kept, 0));
    }
    for (const contender *next = self.contenders; next < self.contenders + CONTENDERS; next++) {
        if (next->tree) next->kind->destroy(next->tree);
    }
    plaza_bvh_destroy(self.kept);
    plaza_bvh_destroy(self.fresh);
    plaza_free(NULL, self.found);
    plaza_workload_release(&self.workload);
    return status;
}
