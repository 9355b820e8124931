#include "sim/base/transform.h"

#include "sim/base/trig.h"

#define LARGEST 1e7F
#define SMALLEST 1e-9F

plaza_transform plaza_transform_make(plaza_vec3 position, plaza_quat rotation, plaza_vec3 scale) {
    float x = rotation.x, y = rotation.y, z = rotation.z, w = rotation.w;
    float squared = x * x + y * y + z * z + w * w, s = squared == 0 ? 0 : 2 / squared;
    return (plaza_transform){
        vec3_scale(vec3(1 - s * (y * y + z * z), s * (x * y + z * w), s * (x * z - y * w)), scale.x),
        vec3_scale(vec3(s * (x * y - z * w), 1 - s * (x * x + z * z), s * (y * z + x * w)), scale.y),
        vec3_scale(vec3(s * (x * z + y * w), s * (y * z - x * w), 1 - s * (x * x + y * y)), scale.z), position};
}

plaza_transform plaza_transform_at(plaza_vec3 position, float yaw) {
    plaza_sine_cosine turn = plaza_sincos(yaw);
    return (plaza_transform){{turn.cosine, 0, -turn.sine}, {0, 1, 0}, {turn.sine, 0, turn.cosine}, position};
}

plaza_transform plaza_transform_invert_axes(const plaza_transform *t) {
    plaza_vec3 a = vec3_cross(t->y, t->z), b = vec3_cross(t->z, t->x), c = vec3_cross(t->x, t->y);
    float scale = 1 / vec3_dot(t->x, a);
    return (plaza_transform){.x = vec3_scale(vec3(a.x, b.x, c.x), scale),
                             .y = vec3_scale(vec3(a.y, b.y, c.y), scale),
                             .z = vec3_scale(vec3(a.z, b.z, c.z), scale)};
}

plaza_vec3 plaza_transform_undo(const plaza_transform *t, plaza_vec3 p) {
    plaza_transform inverse = plaza_transform_invert_axes(t);
    return transform_vector(&inverse, vec3_sub(p, t->position));
}

bool plaza_transform_is_sound(const plaza_transform *t) {
    float x = vec3_length(t->x), y = vec3_length(t->y), z = vec3_length(t->z);
    bool sized = x >= SMALLEST && y >= SMALLEST && z >= SMALLEST && x + y + z <= LARGEST;
    return sized && vec3_length(t->position) <= LARGEST &&
           fabsf(vec3_dot(t->x, vec3_cross(t->y, t->z))) > 1e-4F * x * y * z;
}

bool plaza_transform_is_even(const plaza_transform *t) {
    float x = vec3_dot(t->x, t->x);
    float skew = fabsf(vec3_dot(t->x, t->y)) + fabsf(vec3_dot(t->y, t->z)) + fabsf(vec3_dot(t->z, t->x));
    return fabsf(vec3_dot(t->y, t->y) - x) + fabsf(vec3_dot(t->z, t->z) - x) + skew <= 1e-5F * x;
}

float plaza_transform_max_scale(const plaza_transform *t) {
    return sqrtf(vec3_dot(t->x, t->x) + vec3_dot(t->y, t->y) + vec3_dot(t->z, t->z));
}
