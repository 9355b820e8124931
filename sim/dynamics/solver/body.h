/* A body during a step. */
#ifndef PLAZA_DYNAMICS_SOLVER_BODY_H
#define PLAZA_DYNAMICS_SOLVER_BODY_H

#include "sim/base/rigid.h"

typedef struct plaza_symmetric {
    float xx, yy, zz, xy, xz, yz;
} plaza_symmetric;

static inline plaza_vec3 symmetric_times(const plaza_symmetric *m, plaza_vec3 v) {
    return vec3(m->xx * v.x + m->xy * v.y + m->xz * v.z, m->xy * v.x + m->yy * v.y + m->yz * v.z,
                m->xz * v.x + m->yz * v.y + m->zz * v.z);
}

/* A velocity and a spin, or what those add up to over a time. */
typedef struct plaza_spatial {
    plaza_vec3 linear, angular;
    float unused[2];
} plaza_spatial;

/* The kernels read these as floats, four at a time. All have the world's axes. */
typedef struct plaza_solver_body {
    plaza_spatial velocity;
    plaza_spatial displacement; /* Since the step began. */
    plaza_symmetric inverse_inertia;
    float inverse_mass, unused;
    /* A substep adds the kick to the velocity, and multiplies that by the decay. */
    plaza_spatial kick, decay;
} plaza_solver_body;

/* The motion of the point at `arm` from the centre of mass. */
static inline plaza_vec3 spatial_at(const plaza_spatial *motion, plaza_vec3 arm) {
    return vec3_add(motion->linear, vec3_cross(motion->angular, arm));
}

/* The change of speed along `direction` that a unit of impulse there makes. */
static inline float solver_body_response(const plaza_solver_body *body, plaza_vec3 arm, plaza_vec3 direction) {
    plaza_vec3 lever = vec3_cross(arm, direction);
    return body->inverse_mass + vec3_dot(lever, symmetric_times(&body->inverse_inertia, lever));
}

static inline void solver_body_push(plaza_solver_body *body, plaza_vec3 arm, plaza_vec3 impulse) {
    body->velocity.linear = vec3_add_scaled(body->velocity.linear, impulse, body->inverse_mass);
    body->velocity.angular =
        vec3_add(body->velocity.angular, symmetric_times(&body->inverse_inertia, vec3_cross(arm, impulse)));
}

/* The rotation by a rotation vector of up to about pi, from a Pade approximant of the tangent of half its angle. */
static inline plaza_quat quat_turn(plaza_vec3 angle) {
    float squared = vec3_dot(angle, angle);
    return quat_unit(quat_of(vec3_scale(angle, 30 - squared / 2), 60 - 6 * squared));
}

#endif
