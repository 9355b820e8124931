#include <plaza/controller.h>

#include "sim/base/alloc.h"
#include "sim/base/vec.h"

static plaza_steering steer(const plaza_stick *stick, float yaw, float seconds) {
    float travel = hypotf(stick->right, stick->forward), dead = plaza_clampf(stick->dead_zone, 0, 0.99F);
    plaza_vec3 ahead = vec3_flat(stick->camera_forward);
    ahead = vec3_length(ahead) > 1e-4F * vec3_length(stick->camera_forward) ? vec3_unit(ahead) : vec3(0, 0, -1);
    plaza_vec3 way = vec3_add_scaled(vec3_scale(ahead, stick->forward), vec3(-ahead.z, 0, ahead.x), stick->right);
    float speed = stick->top_speed * (fminf(travel, 1) - dead) / (1 - dead);
    if (!(travel > dead && speed > 0) || !isfinite(speed + travel)) return (plaza_steering){.yaw = yaw};

    float turn = plaza_wrap_angle(atan2f(way.x, way.z) - yaw), most = stick->turn_rate * fmaxf(seconds, 0);
    if (stick->turn_rate > 0) turn = plaza_clampf(turn, -most, most);
    return (plaza_steering){vec3_scale(way, speed / travel), plaza_wrap_angle(yaw + turn),
                            speed / (stick->clip_speed > 0 ? stick->clip_speed : stick->top_speed)};
}

void plaza_steer(const plaza_stick *stick, uint32_t stick_size, float yaw, float seconds, plaza_steering *steering,
                 uint32_t steering_size) {
    plaza_stick whole;
    plaza_copy_struct(&whole, sizeof whole, stick, stick_size);
    plaza_steering result = steer(&whole, yaw, seconds);
    plaza_copy_struct(steering, steering_size, &result, sizeof result);
}
