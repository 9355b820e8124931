#include "loadtest/bench/workload.h"

#include "sim/base/alloc.h"

enum { HOT_SPOTS = 20 };
#define HOT_SPOT_REACH 15.0F

static plaza_vec3 spot_in(plaza_random *random, plaza_aabb area) {
    float x = plaza_random_range(random, area.min.x, area.max.x);
    return vec3(x, 0, plaza_random_range(random, area.min.z, area.max.z));
}

static plaza_bench_box standing_box(plaza_vec3 foot, plaza_vec3 size) {
    plaza_vec3 low = vec3_add_scaled(foot, vec3_flat(size), -0.5F);
    return (plaza_bench_box){low, vec3_add(low, size)};
}

static float box_side(plaza_random *random) {
    float u = plaza_random_range(random, 0, 1);
    return 0.5F + 7.5F * u * u;
}

bool plaza_workload_init(plaza_workload *workload, uint32_t avatars, uint64_t seed) {
    *workload = (plaza_workload){{seed},
                                 avatars,
                                 plaza_alloc(NULL, avatars, sizeof *workload->avatars),
                                 plaza_alloc(NULL, (size_t)PLAZA_WORKLOAD_BOXES + avatars, sizeof *workload->boxes)};
    if (!workload->avatars || !workload->boxes) return false;
    plaza_random *random = &workload->random;
    plaza_aabb field = aabb_around(vec3(0, 0, 0), vec3_splat(PLAZA_WORKLOAD_REACH)), spots[HOT_SPOTS];
    for (uint32_t i = 0; i < PLAZA_WORKLOAD_BOXES; i++) {
        float x = box_side(random), y = box_side(random), z = box_side(random);
        workload->boxes[i] = standing_box(spot_in(random, field), vec3(x, y, z));
    }
    for (uint32_t i = 0; i < HOT_SPOTS; i++) {
        spots[i] =
            aabb_around(spot_in(random, aabb_widen(field, vec3_splat(-HOT_SPOT_REACH))), vec3_splat(HOT_SPOT_REACH));
    }
    for (uint32_t i = 0; i < avatars; i++) {
        plaza_aabb area = i % 10 < 7 ? spots[plaza_random_below(random, HOT_SPOTS)] : field;
        workload->avatars[i] = (plaza_stroller){.feet = spot_in(random, area), .area = area};
    }
    plaza_workload_step(workload, 0);
    return true;
}

void plaza_workload_release(plaza_workload *workload) {
    plaza_free(NULL, workload->avatars);
    plaza_free(NULL, workload->boxes);
}

void plaza_workload_step(plaza_workload *workload, float seconds) {
    for (uint32_t i = 0; i < workload->avatar_count; i++) {
        plaza_stroller *avatar = &workload->avatars[i];
        if (avatar->seconds_left <= 0) {
            plaza_vec3 way = vec3_sub(spot_in(&workload->random, avatar->area), avatar->feet);
            float speed = plaza_random_range(&workload->random, 1.4F, 5);
            avatar->velocity = vec3_scale(vec3_unit(way), speed);
            avatar->seconds_left = vec3_length(way) / speed;
        }
        avatar->seconds_left -= seconds;
        avatar->feet = vec3_add_scaled(avatar->feet, avatar->velocity, seconds);
        workload->boxes[PLAZA_WORKLOAD_BOXES + i] = standing_box(avatar->feet, vec3(0.6F, 1.8F, 0.6F));
    }
}
