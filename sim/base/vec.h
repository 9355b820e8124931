/* Scalar, vector and bounding-box arithmetic. */
#ifndef PLAZA_VEC_H
#define PLAZA_VEC_H

#include <math.h>
#include <stdbool.h>

#include <plaza/base.h>

#define PLAZA_PI 3.14159265358979F

/* These evaluate their arguments twice. Unlike fminf and fmaxf they compile to one instruction. */
#define PLAZA_MIN(a, b) ((a) < (b) ? (a) : (b))
#define PLAZA_MAX(a, b) ((a) > (b) ? (a) : (b))

static inline float plaza_clampf(float value, float low, float high) {
    value = PLAZA_MAX(value, low);
    return PLAZA_MIN(value, high);
}

static inline int64_t plaza_clamp(int64_t value, int64_t low, int64_t high) {
    value = PLAZA_MAX(value, low);
    return PLAZA_MIN(value, high);
}

static inline float plaza_seconds(int64_t microseconds) {
    return (float)microseconds * 1e-6F;
}

/* The same angle between -pi and pi. */
static inline float plaza_wrap_angle(float angle) {
    return fabsf(angle) <= PLAZA_PI ? angle : remainderf(angle, 2 * PLAZA_PI);
}

/* Turns the short way round. */
static inline float plaza_lerp_angle(float a, float b, float t) {
    return plaza_wrap_angle(a + plaza_wrap_angle(b - a) * t);
}

static inline plaza_vec3 vec3(float x, float y, float z) {
    return (plaza_vec3){x, y, z};
}

static inline plaza_vec3 vec3_splat(float value) {
    return vec3(value, value, value);
}

static inline plaza_vec3 vec3_abs(plaza_vec3 a) {
    return vec3(fabsf(a.x), fabsf(a.y), fabsf(a.z));
}

static inline plaza_vec3 vec3_add(plaza_vec3 a, plaza_vec3 b) {
    return vec3(a.x + b.x, a.y + b.y, a.z + b.z);
}

static inline plaza_vec3 vec3_sub(plaza_vec3 a, plaza_vec3 b) {
    return vec3(a.x - b.x, a.y - b.y, a.z - b.z);
}

static inline plaza_vec3 vec3_scale(plaza_vec3 a, float s) {
    return vec3(a.x * s, a.y * s, a.z * s);
}

/* a + b * s */
static inline plaza_vec3 vec3_add_scaled(plaza_vec3 a, plaza_vec3 b, float s) {
    return vec3_add(a, vec3_scale(b, s));
}

static inline plaza_vec3 vec3_lerp(plaza_vec3 a, plaza_vec3 b, float t) {
    return vec3_add_scaled(a, vec3_sub(b, a), t);
}

static inline float vec3_dot(plaza_vec3 a, plaza_vec3 b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline plaza_vec3 vec3_cross(plaza_vec3 a, plaza_vec3 b) {
    return vec3(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x);
}

static inline float vec3_length(plaza_vec3 a) {
    return sqrtf(vec3_dot(a, a));
}

static inline float vec3_distance(plaza_vec3 a, plaza_vec3 b) {
    return vec3_length(vec3_sub(a, b));
}

/* Zero stays zero. */
static inline plaza_vec3 vec3_unit(plaza_vec3 a) {
    float length = vec3_length(a);
    return length > 1e-18F ? vec3_scale(a, 1 / length) : vec3(0, 0, 0);
}

/* The part that lies along the ground. */
static inline plaza_vec3 vec3_flat(plaza_vec3 a) {
    return vec3(a.x, 0, a.z);
}

/* Shortened to `length` if it is longer. */
static inline plaza_vec3 vec3_limit(plaza_vec3 a, float length) {
    float squared = vec3_dot(a, a);
    return squared > length * length ? vec3_scale(a, length / sqrtf(squared)) : a;
}

static inline plaza_vec3 vec3_min(plaza_vec3 a, plaza_vec3 b) {
    return vec3(PLAZA_MIN(a.x, b.x), PLAZA_MIN(a.y, b.y), PLAZA_MIN(a.z, b.z));
}

static inline plaza_vec3 vec3_max(plaza_vec3 a, plaza_vec3 b) {
    return vec3(PLAZA_MAX(a.x, b.x), PLAZA_MAX(a.y, b.y), PLAZA_MAX(a.z, b.z));
}

static inline plaza_vec3 vec3_clamp(plaza_vec3 a, plaza_vec3 low, plaza_vec3 high) {
    return vec3_min(vec3_max(a, low), high);
}

static inline bool vec3_is_finite(plaza_vec3 a) {
    return isfinite(a.x) && isfinite(a.y) && isfinite(a.z);
}

static inline bool vec3_equal(plaza_vec3 a, plaza_vec3 b) {
    return a.x == b.x && a.y == b.y && a.z == b.z;
}

/* Axis 0, 1 or 2. */
static inline float vec3_axis(plaza_vec3 a, int axis) {
    if (axis == 0) return a.x;
    return axis == 1 ? a.y : a.z;
}

static inline int vec3_longest_axis(plaza_vec3 size) {
    if (size.x >= size.y && size.x >= size.z) return 0;
    return size.y > size.z ? 1 : 2;
}

/* Turned about +Y by the angle with this sine and cosine. */
static inline plaza_vec3 vec3_turn(plaza_vec3 a, float sine, float cosine) {
    return vec3(a.x * cosine + a.z * sine, a.y, a.z * cosine - a.x * sine);
}

typedef struct plaza_aabb {
    plaza_vec3 min, max;
} plaza_aabb;

/* Contains nothing, and leaves any union unchanged. */
static inline plaza_aabb aabb_empty(void) {
    return (plaza_aabb){{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}};
}

static inline plaza_aabb aabb_around(plaza_vec3 center, plaza_vec3 half) {
    return (plaza_aabb){vec3_sub(center, half), vec3_add(center, half)};
}

static inline plaza_aabb aabb_union(plaza_aabb a, plaza_aabb b) {
    return (plaza_aabb){vec3_min(a.min, b.min), vec3_max(a.max, b.max)};
}

static inline plaza_aabb aabb_include(plaza_aabb a, plaza_vec3 point) {
    return aabb_union(a, (plaza_aabb){point, point});
}

static inline plaza_vec3 aabb_center(plaza_aabb a) {
    return vec3_scale(vec3_add(a.min, a.max), 0.5F);
}

static inline plaza_vec3 aabb_size(plaza_aabb a) {
    return vec3_sub(a.max, a.min);
}

/* Half of the surface area. */
static inline float aabb_area(plaza_aabb a) {
    plaza_vec3 size = aabb_size(a);
    return size.x * size.y + size.y * size.z + size.z * size.x;
}

static inline plaza_aabb aabb_widen(plaza_aabb a, plaza_vec3 margin) {
    return (plaza_aabb){vec3_sub(a.min, margin), vec3_add(a.max, margin)};
}

static inline bool aabb_touches(plaza_aabb a, plaza_aabb b) {
    return a.min.x <= b.max.x && b.min.x <= a.max.x && a.min.y <= b.max.y && b.min.y <= a.max.y && a.min.z <= b.max.z &&
           b.min.z <= a.max.z;
}

static inline bool aabb_holds(plaza_aabb outer, plaza_aabb inner) {
    return (outer.min.x <= inner.min.x) & (outer.min.y <= inner.min.y) & (outer.min.z <= inner.min.z) &
           (outer.max.x >= inner.max.x) & (outer.max.y >= inner.max.y) & (outer.max.z >= inner.max.z);
}

static inline bool aabb_is_finite(plaza_aabb a) {
    return vec3_is_finite(a.min) && vec3_is_finite(a.max);
}

/* False for NaN. */
static inline bool aabb_contains(plaza_aabb a, plaza_vec3 point) {
    return vec3_equal(vec3_clamp(point, a.min, a.max), point);
}

#endif
