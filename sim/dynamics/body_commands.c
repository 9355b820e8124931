/* The public functions that add, read and move a body. */
#include "sim/dynamics/body.h"
#include "sim/dynamics/bulk.h"
#include "sim/dynamics/destructible.h"

#define MOST_FORCE 1e12F
#define LONGEST_ARM 1e4F

plaza_status plaza_body_add(plaza_dynamics *dynamics, plaza_shape *shape, const plaza_body_def *def, plaza_body_id *id,
                            plaza_error *error) {
    if (!shape) return PLAZA_FAIL(error, PLAZA_ERR_ARGUMENT, "a body needs a shape");
    plaza_body_def whole;
    plaza_bulk bulk;
    const plaza_slot at_origin = {.shape = shape, .collider.transform = transform_identity()};
    plaza_status status = plaza_body_def_take(dynamics, def, &whole, error);
    if (status == PLAZA_OK) status = plaza_check_room(dynamics, 1, error);
    if (status == PLAZA_OK) status = plaza_weigh(dynamics->world, &at_origin, &whole, &bulk, error);
    if (status != PLAZA_OK) return status;
    plaza_body *body = plaza_body_create(dynamics, shape, &whole, &bulk);
    plaza_body_show(dynamics, body);
    if (id) *id = body->id;
    return PLAZA_OK;
}

int32_t plaza_body_get(const plaza_dynamics *dynamics, plaza_body_id id, plaza_body_state *state, uint32_t size) {
    const plaza_body *body = plaza_body_find(dynamics, id);
    if (!body) return 0;
    const plaza_body_motion *now = &body->now;
    plaza_body_state whole = {.user = body->user,
                              .position = body->slot->collider.transform.position,
                              .rotation = now->rotation,
                              .velocity = now->velocity,
                              .spin = now->spin,
                              .center = now->center,
                              .mass = now->bulk.inverse_mass > 0 ? 1 / now->bulk.inverse_mass : 0,
                              .type = body->type,
                              .flags = now->flags & PLAZA_BODY_PUBLIC_FLAGS};
    plaza_copy_struct(state, size, &whole, sizeof whole);
    return 1;
}

plaza_status plaza_body_set_enabled(plaza_dynamics *dynamics, plaza_body_id id, int32_t enabled, plaza_error *error) {
    plaza_body *body;
    plaza_status status = plaza_body_look_up(dynamics, id, &body, error);
    if (status != PLAZA_OK) return status;
    if (enabled && body->destructible && !plaza_destructible_has_chunks(dynamics, body)) {
        return PLAZA_FAIL(error, PLAZA_ERR_STATE, "this piece of a destructible has no chunks");
    }
    plaza_body_enable(dynamics, body, enabled != 0);
    return PLAZA_OK;
}

plaza_status plaza_body_teleport(plaza_dynamics *dynamics, plaza_body_id id, plaza_vec3 position, plaza_quat rotation,
                                 plaza_error *error) {
    plaza_body *body;
    plaza_status status = plaza_body_look_up(dynamics, id, &body, error);
    if (status == PLAZA_OK) status = plaza_check_pose(dynamics, position, rotation, error);
    if (status != PLAZA_OK) return status;
    plaza_body_place(body, position, rotation);
    body->slot->teleports++;
    plaza_body_stir(dynamics, body);
    return PLAZA_OK;
}

/* `types` has a bit for each type of body that the caller can act on. */
static plaza_status look_up_typed(const plaza_dynamics *dynamics, plaza_body_id id, uint32_t types, const char *what,
                                  plaza_body **body, plaza_error *error) {
    static const char *const names[] = {"dynamic", "kinematic", "static"};
    plaza_status status = plaza_body_look_up(dynamics, id, body, error);
    if (status != PLAZA_OK || types >> (*body)->type & 1) return status;
    return PLAZA_FAIL(error, PLAZA_ERR_STATE, "a %s body takes no %s", names[(*body)->type], what);
}

plaza_status plaza_body_set_velocity(plaza_dynamics *dynamics, plaza_body_id id, plaza_vec3 velocity, plaza_vec3 spin,
                                     plaza_error *error) {
    plaza_body *body;
    plaza_status status =
        look_up_typed(dynamics, id, 1 << PLAZA_BODY_DYNAMIC | 1 << PLAZA_BODY_KINEMATIC, "velocity", &body, error);
    if (status == PLAZA_OK) status = plaza_check_velocity(velocity, spin, error);
    if (status != PLAZA_OK) return status;
    plaza_body_give_velocity(dynamics, body, velocity, spin);
    body->now.flags &= ~(uint32_t)PLAZA_BODY_STOPS;
    plaza_body_stir(dynamics, body);
    return PLAZA_OK;
}

plaza_status plaza_body_move_to(plaza_dynamics *dynamics, plaza_body_id id, plaza_vec3 position, plaza_quat rotation,
                                plaza_error *error) {
    plaza_body *body;
    plaza_status status = look_up_typed(dynamics, id, 1 << PLAZA_BODY_KINEMATIC, "target", &body, error);
    if (status == PLAZA_OK) status = plaza_check_pose(dynamics, position, rotation, error);
    if (status != PLAZA_OK) return status;
    float rate = (float)dynamics->config.step_hz;
    plaza_vec3 turn = quat_angle(quat_mul(quat_unit(rotation), quat_inverse(body->now.rotation)));
    if (vec3_length(turn) < 1e-6F) turn = vec3(0, 0, 0); /* Rounding alone must not keep its riders awake. */
    status = plaza_body_set_velocity(dynamics, id, vec3_scale(vec3_sub(position, body->now.center), rate),
                                     vec3_scale(turn, rate), error);
    if (status != PLAZA_OK) return status;
    body->now.flags |= PLAZA_BODY_STOPS;
    body->now.remainder = vec3(0, 0, 0); /* The velocity is measured from the rounded centre. */
    return PLAZA_OK;
}

/* Looks up a dynamic body for a force, a torque or an impulse at a point, which may be NULL. */
static plaza_status look_up_pushed(const plaza_dynamics *dynamics, plaza_body_id id, const char *what, plaza_vec3 push,
                                   const plaza_vec3 *point, plaza_body **body, plaza_error *error) {
    plaza_status status = look_up_typed(dynamics, id, 1 << PLAZA_BODY_DYNAMIC, what, body, error);
    if (status != PLAZA_OK) return status;
    if (!plaza_body_is_enabled(*body)) return PLAZA_FAIL(error, PLAZA_ERR_STATE, "a disabled body takes no %s", what);
    const plaza_allowed ranges[] = {
        {what, vec3_length(push), 0, MOST_FORCE},
        {"the point's distance from the body", point ? vec3_distance(*point, (*body)->now.center) : 0, 0, LONGEST_ARM}};
    return plaza_check_ranges(ranges, PLAZA_COUNT(ranges), PLAZA_ERR_ARGUMENT, error);
}

plaza_status plaza_body_apply_force(plaza_dynamics *dynamics, plaza_body_id id, plaza_vec3 force,
                                    const plaza_vec3 *point, plaza_error *error) {
    plaza_body *body;
    plaza_status status = look_up_pushed(dynamics, id, "force", force, point, &body, error);
    if (status != PLAZA_OK) return status;
    body->now.force = vec3_add(body->now.force, force);
    if (point) body->now.torque = vec3_add(body->now.torque, vec3_cross(vec3_sub(*point, body->now.center), force));
    plaza_body_stir(dynamics, body);
    return PLAZA_OK;
}

plaza_status plaza_body_apply_torque(plaza_dynamics *dynamics, plaza_body_id id, plaza_vec3 torque,
                                     plaza_error *error) {
    plaza_body *body;
    plaza_status status = look_up_pushed(dynamics, id, "torque", torque, NULL, &body, error);
    if (status != PLAZA_OK) return status;
    body->now.torque = vec3_add(body->now.torque, torque);
    plaza_body_stir(dynamics, body);
    return PLAZA_OK;
}

plaza_status plaza_body_apply_impulse(plaza_dynamics *dynamics, plaza_body_id id, plaza_vec3 impulse,
                                      const plaza_vec3 *point, plaza_error *error) {
    plaza_body *body;
    plaza_status status = look_up_pushed(dynamics, id, "impulse", impulse, point, &body, error);
    if (status != PLAZA_OK) return status;
    plaza_body_kick(dynamics, body, impulse, point ? *point : body->now.center);
    plaza_body_stir(dynamics, body);
    return PLAZA_OK;
}

static plaza_status check_has_material(const plaza_dynamics *dynamics, plaza_collider_id id, plaza_error *error) {
    const plaza_slot *slot = plaza_world_find(dynamics->world, id);
    if (!slot) return PLAZA_FAIL(error, PLAZA_ERR_STALE_ID, "the world has no collider %#llx", (unsigned long long)id);
    return slot->group ? PLAZA_FAIL(error, PLAZA_ERR_ARGUMENT, "a group has no material; its members do") : PLAZA_OK;
}

/* A contact holds the combined values, so those of the collider are to be made again. */
static void store_material(plaza_dynamics *dynamics, plaza_collider_material changed) {
    const plaza_slot *slot = &dynamics->world->slots[(uint32_t)changed.collider];
    dynamics->materials[(uint32_t)changed.collider] = changed;
    plaza_world_disturb(dynamics->world, slot);
    if (slot->body) dynamics->bodies[slot->body - 1].now.moved = INFINITY;
}

plaza_status plaza_dynamics_set_material(plaza_dynamics *dynamics, plaza_collider_id id, const plaza_material *material,
                                         plaza_error *error) {
    plaza_status status = check_has_material(dynamics, id, error);
    if (status == PLAZA_OK) status = plaza_check_material(material, error);
    if (status != PLAZA_OK) return status;
    plaza_collider_material changed = plaza_material_of(dynamics, id);
    changed.material = *material;
    store_material(dynamics, changed);
    return PLAZA_OK;
}

plaza_status plaza_dynamics_set_combine(plaza_dynamics *dynamics, plaza_collider_id id, uint32_t friction,
                                        uint32_t restitution, plaza_error *error) {
    plaza_status status = check_has_material(dynamics, id, error);
    if (status != PLAZA_OK) return status;
    if (friction > PLAZA_COMBINE_MULTIPLY || restitution > PLAZA_COMBINE_MULTIPLY) {
        return PLAZA_FAIL(error, PLAZA_ERR_ARGUMENT, "there is no combine mode %u", PLAZA_MAX(friction, restitution));
    }
    plaza_collider_material changed = plaza_material_of(dynamics, id);
    changed.friction_combine = (uint8_t)friction;
    changed.restitution_combine = (uint8_t)restitution;
    store_material(dynamics, changed);
    return PLAZA_OK;
}
