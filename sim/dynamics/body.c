#include "sim/dynamics/body.h"

#include "sim/dynamics/bulk.h"
#include "sim/dynamics/contacts.h"
#include "sim/dynamics/islands.h"

/* The most that a body turns in a step. Contacts take a turn as a straight move, which holds for any turn of a ball. */
#define MOST_TURN 1.0F
#define MOST_ROLL 3.0F

plaza_status plaza_body_look_up(const plaza_dynamics *dynamics, plaza_body_id id, plaza_body **body,
                                plaza_error *error) {
    *body = plaza_body_find(dynamics, id);
    return *body ? PLAZA_OK : PLAZA_FAIL(error, PLAZA_ERR_STALE_ID, "there is no body %#llx", (unsigned long long)id);
}

plaza_body *plaza_body_create(plaza_dynamics *dynamics, plaza_shape *shape, const plaza_body_def *def,
                              const plaza_bulk *bulk) {
    bool reuses = dynamics->body_count++ < dynamics->bodies_used;
    uint32_t number = reuses ? dynamics->free_body : dynamics->bodies_used++;
    plaza_body *body = &dynamics->bodies[number];
    if (reuses) dynamics->free_body = body->next;
    plaza_slot *slot = plaza_world_add_body(dynamics->world, shape, number);
    slot->collider.user = def->user;
    slot->collider.layer = def->layer;
    dynamics->materials[(uint32_t)slot->id] = (plaza_collider_material){slot->id, .material = def->material};
    *body = (plaza_body){.id = slot->id,
                         .slot = slot,
                         .type = def->type,
                         .layer = def->layer,
                         .meets = def->collides_with ? def->collides_with : UINT32_MAX,
                         .now = {.flags = def->flags, .bulk = *bulk},
                         .is_convex = plaza_shape_is_convex(shape),
                         .next = number,
                         .previous = number,
                         .user = def->user,
                         .density = def->density,
                         .linear_damping = def->linear_damping,
                         .angular_damping = def->angular_damping,
                         .gravity_scale = def->gravity_scale};
    if (body->is_convex) {
        plaza_convex at_origin = plaza_shape_place(shape, &slot->collider.transform);
        body->piece = plaza_piece_from(&at_origin, vec3(0, 0, 0));
    }
    plaza_body_place(body, def->position, def->rotation);
    if (def->type != PLAZA_BODY_DYNAMIC || !dynamics->config.can_sleep) body->now.flags &= ~(uint32_t)PLAZA_BODY_ASLEEP;
    if (def->type != PLAZA_BODY_STATIC && !(body->now.flags & PLAZA_BODY_ASLEEP)) {
        plaza_body_give_velocity(dynamics, body, def->velocity, def->spin);
    }
    return body;
}

void plaza_body_destroy(plaza_dynamics *dynamics, plaza_body *body) {
    plaza_body_enable(dynamics, body, false);
    plaza_world_remove_body(dynamics->world, body->slot);
    *body = (plaza_body){.next = dynamics->free_body};
    dynamics->free_body = plaza_body_number(dynamics, body);
    dynamics->body_count--;
}

/* ---- Showing */

/* Where the body may be in the next step, and half of the margin, since the other body brings the other half. */
static plaza_aabb next_bounds(const plaza_body *body, const plaza_transform *axes, float seconds) {
    const plaza_bulk *bulk = &body->now.bulk;
    plaza_aabb core = transform_bounds(axes, bulk->core);
    core = (plaza_aabb){vec3_max(core.min, vec3_splat(-bulk->reach)), vec3_min(core.max, vec3_splat(bulk->reach))};
    if (body->vehicle) core = aabb_union(core, transform_bounds(axes, body->wheel_bounds));
    core = aabb_widen(core, vec3_splat(bulk->radius + body->sweep + PLAZA_MARGIN / 2));
    plaza_vec3 start = body->now.center, end = vec3_add_scaled(start, body->now.velocity, seconds);
    return (plaza_aabb){vec3_add(core.min, vec3_min(start, end)), vec3_add(core.max, vec3_max(start, end))};
}

/* The bounds have room to spare, so that a body which only trembles leaves the tree alone. */
static void show_in_tree(plaza_dynamics *dynamics, plaza_body *body, const plaza_transform *axes) {
    uint32_t number = plaza_body_number(dynamics, body);
    plaza_aabb needed = next_bounds(body, axes, dynamics->solver.step_seconds), *bounds = &body->now.bounds;
    bool fits = aabb_holds(*bounds, needed) && aabb_holds(aabb_widen(needed, vec3_splat(PLAZA_MARGIN)), *bounds);
    if (!fits) *bounds = aabb_widen(needed, vec3_splat(PLAZA_MARGIN / 4));
    if (!fits || !body->is_in_tree) {
        (body->is_in_tree ? plaza_bvh_move : plaza_bvh_insert)(dynamics->tree.bvh, number, *bounds);
    }
    body->is_in_tree = true;
}

static void place_piece(plaza_body *body, const plaza_transform *axes, plaza_vec3 origin) {
    const plaza_bulk *bulk = &body->now.bulk;
    plaza_piece *piece = &body->piece;
    piece->center = origin;
    piece->radius = bulk->radius;
    piece->axes[0] = piece->kind == PLAZA_PIECE_ROUND ? vec3_scale(axes->y, aabb_size(bulk->core).y / 2) : axes->x;
    piece->axes[1] = axes->y;
    piece->axes[2] = axes->z;
}

static bool has_velocity(const plaza_body_motion *now) {
    return !vec3_equal(now->velocity, vec3(0, 0, 0)) || !vec3_equal(now->spin, vec3(0, 0, 0));
}

void plaza_body_show(plaza_dynamics *dynamics, plaza_body *body) {
    static const uint32_t collider_flags[] = {[PLAZA_BODY_DYNAMIC] = PLAZA_COLLIDER_DYNAMIC | PLAZA_COLLIDER_KINEMATIC,
                                              [PLAZA_BODY_KINEMATIC] = PLAZA_COLLIDER_KINEMATIC,
                                              [PLAZA_BODY_STATIC] = 0};
    const plaza_body_motion *now = &body->now;
    uint32_t number = plaza_body_number(dynamics, body);
    bool is_enabled = plaza_body_is_enabled(body), is_dynamic = body->type == PLAZA_BODY_DYNAMIC;
    bool moves = is_dynamic ? !(now->flags & PLAZA_BODY_ASLEEP) : has_velocity(now);
    (is_enabled && moves ? plaza_bit_set : plaza_bit_clear)(dynamics->awake, number);

    float seconds = dynamics->solver.step_seconds;
    plaza_transform transform = plaza_transform_make(vec3(0, 0, 0), now->rotation, vec3_splat(1));
    plaza_vec3 origin = vec3_scale(transform_vector(&transform, now->bulk.center), -1);
    body->lookahead = vec3_limit(vec3_scale(now->velocity, seconds), plaza_body_size(body));
    body->sweep = vec3_length(now->spin) * seconds * now->bulk.reach;
    place_piece(body, &transform, origin);
    if (is_dynamic && is_enabled) {
        show_in_tree(dynamics, body, &transform);
    } else {
        plaza_body_leave_tree(dynamics, body);
    }
    transform.position = vec3_add(now->center, origin);
    plaza_world_update_body(dynamics->world, body->slot,
                            collider_flags[body->type] | (is_enabled ? 0 : PLAZA_COLLIDER_DISABLED), &transform);
}

void plaza_body_leave_tree(plaza_dynamics *dynamics, plaza_body *body) {
    if (!body->is_in_tree) return;
    plaza_bvh_remove(dynamics->tree.bvh, plaza_body_number(dynamics, body));
    plaza_bit_clear(dynamics->tree.disturbed, plaza_body_number(dynamics, body));
    body->is_in_tree = false;
}

/* ---- Changes */

void plaza_body_place(plaza_body *body, plaza_vec3 position, plaza_quat rotation) {
    body->now.rotation = quat_unit(rotation);
    body->now.center = vec3_add(position, quat_rotate(body->now.rotation, body->now.bulk.center));
    body->now.remainder = vec3(0, 0, 0);
    body->now.moved = INFINITY;
}

void plaza_body_stir(plaza_dynamics *dynamics, plaza_body *body) {
    plaza_island_wake(dynamics, body);
    FOR_EACH_JOINT_END(end, dynamics, body) {
        uint32_t other = plaza_body_across(dynamics, end);
        if (other != PLAZA_NO_BODY && !plaza_joint_of_end(dynamics, end)->is_broken) {
            plaza_island_wake(dynamics, &dynamics->bodies[other]);
        }
    }
    plaza_body_show(dynamics, body);
}

void plaza_body_enable(plaza_dynamics *dynamics, plaza_body *body, bool enabled) {
    plaza_body_motion *now = &body->now;
    if (enabled != plaza_body_is_enabled(body)) {
        plaza_island_leave(dynamics, body);
        plaza_contacts_clear(dynamics, body);
        now->flags = (now->flags ^ PLAZA_BODY_DISABLED) & ~(uint32_t)PLAZA_BODY_ASLEEP;
        now->force = now->torque = vec3(0, 0, 0);
        now->moved = INFINITY;
        now->depth = now->squeezed_seconds = 0;
        FOR_EACH_JOINT_END(end, dynamics, body)
            plaza_joint_of_end(dynamics, end)->constraint.impulses = (plaza_joint_impulses){0};
    }
    plaza_body_stir(dynamics, body);
}

/* Rounds what is next to nothing to +0. Denormal numbers are slow, and the sign of a zero differs between processors.
 */
static plaza_vec3 flush(plaza_vec3 v) {
    return vec3_sub(vec3_add(v, vec3_splat(1e-12F)), vec3_splat(1e-12F));
}

void plaza_body_give_velocity(const plaza_dynamics *dynamics, plaza_body *body, plaza_vec3 velocity, plaza_vec3 spin) {
    bool rolls = body->type != PLAZA_BODY_DYNAMIC || body->now.bulk.reach < body->now.bulk.radius / 4;
    body->now.velocity = flush(vec3_limit(velocity, PLAZA_MAX_SPEED));
    body->now.spin = flush(vec3_limit(spin, (rolls ? MOST_ROLL : MOST_TURN) * (float)dynamics->config.step_hz));
}

void plaza_body_kick(const plaza_dynamics *dynamics, plaza_body *body, plaza_vec3 impulse, plaza_vec3 point) {
    const plaza_body_motion *now = &body->now;
    plaza_solver_body kicked = {plaza_body_velocity(body), .inverse_mass = now->bulk.inverse_mass,
                                .inverse_inertia =
                                    plaza_symmetric_turn(&now->bulk.inverse_inertia, &body->slot->collider.transform)};
    solver_body_push(&kicked, vec3_sub(point, now->center),
                     vec3_limit(impulse, 2 * PLAZA_MAX_SPEED / now->bulk.inverse_mass));
    plaza_body_give_velocity(dynamics, body, kicked.velocity.linear, kicked.velocity.angular);
}

/* ---- Pairs */

bool plaza_bodies_meet(const plaza_dynamics *dynamics, const plaza_body *a, const plaza_body *b) {
    if (!(a->meets >> b->layer & b->meets >> a->layer & 1) || (plaza_body_is_walker(a) && plaza_body_is_walker(b))) {
        return false;
    }
    if (!b->first_joint_end) return true;
    FOR_EACH_JOINT_END(end, dynamics, a) {
        const plaza_joint_link *joint = plaza_joint_of_end(dynamics, end);
        if (plaza_body_across(dynamics, end) == plaza_body_number(dynamics, b) && !joint->collides &&
            !joint->is_broken) {
            return false;
        }
    }
    return true;
}

bool plaza_joint_holds(const plaza_dynamics *dynamics, const plaza_joint_link *joint) {
    for (int side = 0; side < 2; side++) {
        if (joint->bodies[side] != PLAZA_NO_BODY && !plaza_body_is_enabled(&dynamics->bodies[joint->bodies[side]])) {
            return false;
        }
    }
    return !joint->is_broken;
}
