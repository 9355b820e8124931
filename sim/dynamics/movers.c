#include "sim/dynamics/movers.h"

#include "sim/dynamics/body.h"
#include "sim/dynamics/events.h"
#include "sim/dynamics/nearby.h"

#define MOST_THREAT 2.0F

static void warn(plaza_dynamics *dynamics, plaza_aabb bounds, float travel) {
    travel = fminf(travel, MOST_THREAT);
    plaza_find_nearby(dynamics, dynamics->tree.bvh, aabb_widen(bounds, vec3_splat(travel)));
    for (uint32_t i = 0; i < dynamics->nearby_count; i++) {
        plaza_body_motion *now = &dynamics->bodies[dynamics->nearby[i]].now;
        now->threat = fmaxf(now->threat, travel);
        plaza_bit_set(dynamics->tree.disturbed, dynamics->nearby[i]);
    }
}

/* A platform in this step. */
typedef struct stride {
    plaza_drift from, to;
    float turn;
    bool moves;
} stride;

static stride stride_of(const plaza_dynamics *dynamics, const plaza_motion *motion) {
    stride way = {plaza_motion_at(motion, dynamics->from_us), .to = plaza_motion_at(motion, dynamics->to_us)};
    way.turn = plaza_wrap_angle(way.to.angle - way.from.angle);
    way.moves = way.turn != 0 || !vec3_equal(way.from.offset, way.to.offset);
    return way;
}

void plaza_platforms_warn(plaza_dynamics *dynamics) {
    const plaza_world *world = dynamics->world;
    for (uint32_t next = world->first_moving; next; next = world->slots[next - 1].group->next) {
        const plaza_slot *slot = &world->slots[next - 1];
        const plaza_subtree *solids = &slot->group->subtrees[PLAZA_SOLID_TREE];
        stride way = stride_of(dynamics, slot->group->motion);
        if (!way.moves || solids->count == 0) continue;
        plaza_transform transform = plaza_drift_transform(&way.from, &slot->collider.transform);
        plaza_aabb bounds = transform_bounds(&transform, plaza_bvh_bounds(solids->bvh));
        plaza_vec3 pivot = vec3_add(way.from.pivot, way.from.offset);
        plaza_vec3 corner = vec3_max(vec3_abs(vec3_sub(bounds.min, pivot)), vec3_abs(vec3_sub(bounds.max, pivot)));
        float reach = vec3_length(way.from.axis.y == 1 ? vec3_flat(corner) : corner);
        warn(dynamics, bounds, vec3_distance(way.from.offset, way.to.offset) + fabsf(way.turn) * reach);
    }
}

void plaza_kinematic_warn(plaza_dynamics *dynamics, const plaza_body *body) {
    warn(dynamics, transform_bounds(&body->slot->collider.transform, body->now.bulk.core),
         vec3_length(body->now.velocity) * dynamics->solver.step_seconds + body->sweep);
    FOR_EACH_JOINT_END(end, dynamics, body) {
        if (plaza_joint_holds(dynamics, plaza_joint_of_end(dynamics, end))) {
            plaza_bit_set(dynamics->tree.disturbed, plaza_body_across(dynamics, end));
        }
    }
}

void plaza_kinematic_advance(plaza_dynamics *dynamics, plaza_body *body) {
    plaza_body_motion *now = &body->now;
    float seconds = dynamics->solver.step_seconds;
    plaza_body_shift(now, vec3_scale(now->velocity, seconds));
    now->rotation = quat_unit(quat_mul(quat_turn(vec3_scale(now->spin, seconds)), now->rotation));
    if (now->flags & PLAZA_BODY_STOPS) now->velocity = now->spin = vec3(0, 0, 0);
    plaza_body_show(dynamics, body);
    if (aabb_contains((plaza_aabb){dynamics->config.min, dynamics->config.max}, now->center)) return;
    plaza_report(dynamics, PLAZA_BODY_LOST, body, 0, 0);
    plaza_body_enable(dynamics, body, false);
}

plaza_spatial plaza_obstacle_velocity(const plaza_dynamics *dynamics, const plaza_slot *slot, plaza_vec3 point) {
    if (slot->body) {
        const plaza_body *body = &dynamics->bodies[slot->body - 1];
        plaza_spatial velocity = plaza_body_velocity(body);
        velocity.linear = spatial_at(&velocity, vec3_sub(point, body->now.center));
        return velocity;
    }
    const plaza_motion *motion = slot->group ? slot->group->motion : plaza_world_motion(dynamics->world, slot);
    stride way = motion ? stride_of(dynamics, motion) : (stride){0};
    if (!way.moves) return (plaza_spatial){0};
    plaza_vec3 arm = vec3_sub(vec3_sub(point, way.from.pivot), way.from.offset);
    plaza_sine_cosine turn = plaza_sincos(way.turn);
    plaza_vec3 shift = vec3_add(vec3_sub(way.to.offset, way.from.offset),
                                vec3_sub(plaza_turn_about(way.from.axis, arm, turn.sine, turn.cosine), arm));
    float rate = (float)dynamics->config.step_hz;
    return (plaza_spatial){vec3_scale(shift, rate), .angular = vec3_scale(way.from.axis, way.turn * rate)};
}
