/* How everything but a chain's own volumes acts on particles: by pressing their goals onto a plane. */
#ifndef PLAZA_PRESS_H
#define PLAZA_PRESS_H

#include "sim/secondary/character.h"

#define UNTANGLING_SPEED 0.6F /* In m/s, at which something that is found inside a surface comes out. */

static inline void plaza_offer_contact_plane(plaza_character *self, uint32_t particle, plaza_vec3 normal, float offset,
                                             float gap) {
    if (gap >= FLOAT_OF(self->work, contact_gap, particle)) return;
    SET_VEC_OF(self->work, contact_normal, particle, normal);
    FLOAT_OF(self->work, contact_offset, particle) = offset;
    FLOAT_OF(self->work, contact_gap, particle) = gap;
}

/* Keeps the point that is `along` the way from a to b at normal . p >= offset. The plane that a particle is pressed to
 * hardest, or else is nearest to, becomes its contact plane, which its chain then respects too. */
static inline void plaza_press(plaza_character *self, const plaza_step *step, uint32_t a, uint32_t b, float along,
                               plaza_vec3 normal, float offset) {
    const uint32_t ends[2] = {a, b};
    const plaza_vec3 goals[2] = {VEC_OF(self->work, goal, a), VEC_OF(self->work, goal, b)};
    float gap = vec3_dot(normal, vec3_lerp(goals[0], goals[1], along)) - offset;
    if (a == b) {
        if (step->has_contact_planes) plaza_offer_contact_plane(self, a, normal, offset, gap);
        if (gap < 0) SET_VEC_OF(self->work, goal, a, vec3_add_scaled(goals[0], normal, -gap));
        return;
    }
    if (gap >= 0) return;
    const rig_particle *particles = self->rig->particles.at;
    const float yields[2] = {particles[a].inverse_mass * (1 - along), particles[b].inverse_mass * along};
    /* Next to a pinned end, the other end would have to move a very long way. */
    float least = (particles[a].inverse_mass + particles[b].inverse_mass) / 8;
    float impulse = -gap / fmaxf(yields[0] * (1 - along) + yields[1] * along, least);
    for (int end = 0; end < 2; end++) {
        if (yields[end] == 0) continue;
        plaza_vec3 goal = vec3_add_scaled(goals[end], normal, impulse * yields[end]);
        SET_VEC_OF(self->work, goal, ends[end], goal);
        if (step->has_contact_planes) {
            plaza_offer_contact_plane(self, ends[end], normal, vec3_dot(normal, goal), -impulse * yields[end]);
        }
    }
}

#endif
