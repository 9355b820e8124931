#include "sim/dynamics/crush.h"

#include "sim/dynamics/contacts.h"

/* Depths are in shares of the radius of the sphere that fits in the body. */
#define DEEP 0.1F
#define CRUSHING 0.7F
#define CRUSHING_IN_OBSTACLE 0.15F
enum { STEPS_TO_CRUSH = 3 };

static void add_depth(plaza_dynamics *dynamics, const plaza_body *body, plaza_vec3 normal, float depth) {
    if (depth < DEEP * body->now.bulk.thickest) return;
    plaza_member *member = &dynamics->members[body->solver_index];
    member->depths += depth;
    member->depth_vector = vec3_add_scaled(member->depth_vector, normal, depth);
}

void plaza_crush_measure(plaza_dynamics *dynamics, const plaza_body *body) {
    plaza_member *member = &dynamics->members[body->solver_index];
    FOR_EACH_CONTACT(contact, dynamics, body->contacts[PLAZA_WITH_OBSTACLES]) {
        float depth = -plaza_contact_gap(contact);
        add_depth(dynamics, body, contact->constraint.normal, depth);
        member->obstacle_depth = PLAZA_MAX(depth, member->obstacle_depth);
    }
    FOR_EACH_CONTACT(contact, dynamics, body->contacts[PLAZA_WITH_BODIES]) {
        float depth = -plaza_contact_gap(contact);
        add_depth(dynamics, body, contact->constraint.normal, depth);
        add_depth(dynamics, &dynamics->bodies[contact->key], vec3_scale(contact->constraint.normal, -1), depth);
    }
}

bool plaza_is_crushed(const plaza_dynamics *dynamics, plaza_body *body) {
    const plaza_member *member = &dynamics->members[body->solver_index];
    float thickness = body->now.bulk.thickest;
    /* Pushes in one direction add up as vectors too, so what is left over is what opposes. */
    bool is_squeezed = member->obstacle_depth > CRUSHING_IN_OBSTACLE * thickness &&
                       member->depths - vec3_length(member->depth_vector) > fmaxf(CRUSHING * thickness, PLAZA_MARGIN);
    body->now.squeezed_steps = is_squeezed ? body->now.squeezed_steps + 1 : 0;
    return body->now.squeezed_steps >= STEPS_TO_CRUSH;
}
