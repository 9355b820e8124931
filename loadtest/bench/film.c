#include "loadtest/bench/film.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

#include <plaza/query.h>

#include "sim/base/random.h"
#include "sim/base/rigid.h"

enum { WIDTH = 640, HEIGHT = 400 };

static plaza_vec3 color_of(const plaza_own_scene *own, plaza_collider_id id) {
    plaza_body_state body;
    if (!plaza_body_get(own->dynamics, id, &body, sizeof body) || body.type != PLAZA_BODY_DYNAMIC) {
        return vec3(0.72F, 0.74F, 0.7F);
    }
    plaza_random random = {id};
    float hue = plaza_random_range(&random, 0, 2 * PLAZA_PI);
    return vec3_add_scaled(vec3_splat(0.6F),
                           vec3(plaza_sincos(hue).sine, plaza_sincos(hue + 2).sine, plaza_sincos(hue + 4).sine), 0.35F);
}

static plaza_vec3 trace(const plaza_own_scene *own, plaza_vec3 direction) {
    const plaza_vec3 sun = vec3_unit(vec3(0.35F, 1, 0.5F));
    plaza_probe ray = plaza_probe_point(own->scene->eye);
    plaza_hit hit;
    if (!plaza_world_cast(own->world, &ray, vec3_scale(direction, 400), NULL, &hit)) return vec3(0.8F, 0.88F, 0.96F);
    ray.center = vec3_add_scaled(hit.point, hit.normal, 0.002F);
    bool is_lit = !plaza_world_cast_any(own->world, &ray, vec3_scale(sun, 100), NULL);
    return vec3_scale(color_of(own, hit.collider),
                      0.4F + 0.12F * hit.normal.y + (is_lit ? 0.48F * fmaxf(vec3_dot(hit.normal, sun), 0) : 0));
}

plaza_status plaza_film_scene(const plaza_own_scene *own, const char *folder, const char *name, uint32_t step,
                              plaza_error *error) {
    char path[4200];
    snprintf(path, sizeof path, "%s/%s-%04u.ppm", folder, name, step);
    FILE *file = fopen(path, "wb");
    if (!file) return PLAZA_FAIL(error, PLAZA_ERR_FILE, "%s: %s", path, strerror(errno));
    plaza_vec3 forward = vec3_unit(vec3_sub(own->scene->target, own->scene->eye));
    plaza_vec3 up = vec3_across(forward, vec3(0, 1, 0)), right = vec3_cross(forward, up);
    fprintf(file, "P6 %d %d 255\n", WIDTH, HEIGHT);
    for (int y = 0; y < HEIGHT; y++) {
        for (int x = 0; x < WIDTH; x++) {
            plaza_vec3 direction =
                vec3_add_scaled(vec3_add_scaled(forward, right, (float)(2 * x - WIDTH) / (2 * WIDTH)), up,
                                (float)(HEIGHT - 2 * y) / (2 * WIDTH));
            plaza_vec3 color = vec3_scale(trace(own, direction), 255);
            fwrite((const uint8_t[]){(uint8_t)color.x, (uint8_t)color.y, (uint8_t)color.z}, 1, 3, file);
        }
    }
    return fclose(file) == 0 ? PLAZA_OK : PLAZA_FAIL(error, PLAZA_ERR_FILE, "%s: %s", path, strerror(errno));
}
