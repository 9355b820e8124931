/* A controller's stand-in among the bodies. It starts each step where the controller is, with the velocity that the
 * controller would like. So it moves bodies as a body of its mass would, and the controller then walks into the room
 * that it has made, or gives way to what it could not stop. */
#include "sim/controller/controller.h"
#include "sim/dynamics/body.h"

#define UNHINDERED 0.001F /* A walker that loses less speed than this in a step has met nothing. */
#define MOST_BURDEN 20.0F /* Times its own mass. Under more, what the walker stands on would sink and creep. */
#define AT_REST 0.005F

static plaza_bulk bulk_of(const plaza_controller_config *config, float inverse_mass) {
    float radius = config->radius + config->skin, half = fmaxf(config->height / 2 - radius, 0);
    return (plaza_bulk){.inverse_mass = inverse_mass,
                        .core = aabb_around(vec3(0, 0, 0), vec3(0, half, 0)),
                        .radius = radius,
                        .reach = half,
                        .thinnest = radius,
                        .thickest = radius};
}

plaza_status plaza_body_add_walker(plaza_dynamics *dynamics, const plaza_controller *controller, float mass,
                                   float strength, uint32_t layer, uint64_t user, plaza_body_id *id,
                                   plaza_error *error) {
    const plaza_allowed ranges[] = {
        {"mass", mass, 0.001F, 1e6F}, {"strength", strength, 0.001F, 1e9F}, {"layer", (float)layer, 0, 31}};
    plaza_shape *shape = NULL;
    plaza_status status = plaza_check_ranges(ranges, PLAZA_COUNT(ranges), PLAZA_ERR_ARGUMENT, error);
    if (status == PLAZA_OK) status = plaza_check_pose(dynamics, controller->state.position, quat_identity(), error);
    if (status == PLAZA_OK) status = plaza_check_room(dynamics, 1, error);
    if (status == PLAZA_OK) {
        status = plaza_shape_capsule(controller->config.radius, controller->config.height, &dynamics->allocator, &shape,
                                     error);
    }
    if (status != PLAZA_OK) return status;
    plaza_bulk bulk = bulk_of(&controller->config, 1 / mass);
    plaza_body_def def = {.user = user,
                          .position = vec3_add(controller->state.position, vec3(0, bulk.reach + bulk.radius, 0)),
                          .gravity_scale = 1,
                          .layer = layer,
                          .collides_with = controller->config.layers,
                          .flags = PLAZA_BODY_FLOATS};
    plaza_body *body = plaza_body_create(dynamics, shape, &def, &bulk);
    plaza_shape_release(shape);
    body->strength = strength;
    body->mass = mass;
    dynamics->tree.proxies[plaza_body_number(dynamics, body)].is_hidden = true;
    plaza_body_show(dynamics, body);
    if (id) *id = body->id;
    return PLAZA_OK;
}

/* A free walker changes its velocity at once, as its controller does. One that has been slowed has only its strength.
 */
static plaza_vec3 level_velocity(const plaza_dynamics *dynamics, plaza_body *body, plaza_vec3 wanted) {
    plaza_body_motion *now = &body->now;
    plaza_vec3 present = vec3_flat(now->velocity), lack = vec3_sub(wanted, present);
    float most = body->strength / body->mass * dynamics->solver.step_seconds;
    bool is_hindered = now->flags & PLAZA_BODY_LAGS || vec3_distance(present, now->asked) > UNHINDERED;
    bool lags = is_hindered && vec3_length(lack) > most;
    now->flags = (now->flags & ~(uint32_t)PLAZA_BODY_LAGS) | (lags ? PLAZA_BODY_LAGS : 0);
    now->asked = lags ? vec3_add(present, vec3_limit(lack, most)) : wanted;
    return now->asked;
}

plaza_status plaza_body_follow(plaza_dynamics *dynamics, plaza_body_id walker, const plaza_controller *controller,
                               plaza_vec3 velocity, plaza_error *error) {
    plaza_body *body;
    plaza_status status = plaza_body_look_up(dynamics, walker, &body, error);
    if (status == PLAZA_OK) status = plaza_check_velocity(velocity, vec3(0, 0, 0), error);
    if (status == PLAZA_OK) status = plaza_check_pose(dynamics, controller->state.position, quat_identity(), error);
    if (status != PLAZA_OK) return status;
    if (!plaza_body_is_walker(body)) {
        return PLAZA_FAIL(error, PLAZA_ERR_STATE, "the body is not from plaza_body_add_walker");
    }

    plaza_body_motion *now = &body->now;
    plaza_bulk bulk = bulk_of(&controller->config, now->bulk.inverse_mass);
    plaza_vec3 center = vec3_add(controller->state.position, vec3(0, bulk.reach + bulk.radius, 0));
    plaza_vec3 wanted = vec3_flat(vec3_add(velocity, controller->carried));
    bool is_grounded = plaza_controller_is_grounded(controller);
    float shift = vec3_distance(center, now->center) + fabsf(bulk.radius - now->bulk.radius);
    bool is_idle = is_grounded && shift < AT_REST && vec3_length(wanted) < AT_REST;
    if (is_idle && now->flags & PLAZA_BODY_ASLEEP) return PLAZA_OK;

    const plaza_body *ground = plaza_body_find(dynamics, controller->state.ground);
    bool weighs = is_grounded && ground && ground->type == PLAZA_BODY_DYNAMIC;
    float rising = is_grounded ? controller->carried.y : controller->vertical_speed;
    plaza_vec3 level = level_velocity(dynamics, body, wanted);
    plaza_body_give_velocity(dynamics, body, vec3(level.x, weighs ? now->velocity.y : rising, level.z), vec3(0, 0, 0));
    now->flags = (now->flags & ~(uint32_t)PLAZA_BODY_FLOATS) | (weighs ? 0 : PLAZA_BODY_FLOATS);
    now->bulk = bulk;
    now->bulk.inverse_mass = fmaxf(1 / body->mass, weighs ? ground->now.bulk.inverse_mass / MOST_BURDEN : 0);
    now->center = center;
    now->remainder = vec3(0, 0, 0);
    now->moved = shift > 0 ? INFINITY : now->moved;
    (is_idle ? plaza_body_show : plaza_body_stir)(dynamics, body);
    return PLAZA_OK;
}
