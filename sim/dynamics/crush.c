#include "sim/dynamics/crush.h"

#include "sim/dynamics/contacts.h"

#define CRUSHING_DEPTH 0.5F /* Of the radius of the sphere that fits in the body. */

/* Two obstacles never let up. Bodies that land on another soon spring back, and a thin one sinks under any weight. */
static const struct { float least_depth, seconds; } pinched = {0.002F, 0.06F}, weighed_down = {0.04F, 0.75F};

bool plaza_is_crushed(const plaza_dynamics *dynamics, plaza_body *body) {
    plaza_body_motion *now = &body->now;
    plaza_vec3 way_out = {0};
    float depth = 0;
    FOR_EACH_CONTACT(contact, dynamics, body->contacts[PLAZA_WITH_OBSTACLES]) {
        if (-plaza_contact_gap(contact) <= depth) continue;
        depth = -plaza_contact_gap(contact);
        way_out = contact->constraint.normal;
    }
    bool is_stuck = depth > CRUSHING_DEPTH * now->bulk.thickest && depth > now->depth - PLAZA_MARGIN / 20,
         is_pinched = false;
    FOR_EACH_CONTACT(contact, dynamics, is_stuck ? body->contacts[PLAZA_WITH_OBSTACLES] : 0) {
        is_pinched |= contact->constraint.total_impulse > 0 && vec3_dot(contact->constraint.normal, way_out) < -0.5F;
    }
    is_stuck &= depth > (is_pinched ? pinched : weighed_down).least_depth;
    now->depth = depth;
    now->squeezed_seconds = is_stuck ? now->squeezed_seconds + dynamics->solver.step_seconds : 0;
    return now->squeezed_seconds >= (is_pinched ? pinched : weighed_down).seconds;
}
