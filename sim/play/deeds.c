#include "sim/play/deeds.h"

#include "sim/base/trig.h"
#include "sim/controller/controller.h"
#include "sim/dynamics/body.h"
#include "sim/dynamics/vehicle.h"

#define PERSON_MASS 70.0F
#define PERSON_STRENGTH 500.0F
#define HAND_HEIGHT 0.6F /* Of the avatar's height. */
#define HAND_GAP 0.15F
#define PULL_RATE 18.0F
#define PULL_SPEED 14.0F
#define PULL_FORCE 2500.0F
#define LONGEST_ARM 3.0F

void plaza_play_walk(plaza_playfield *field, const plaza_park *park, plaza_body_id *walker, uint32_t number,
                     const plaza_walk *walk, float scale) {
    plaza_controller controller = plaza_controller_make(&park->avatar, walk->feet);
    controller.config.radius *= scale;
    controller.config.height *= scale;
    controller.vertical_speed = walk->velocity.y;
    controller.state.flags = walk->velocity.y == 0 ? PLAZA_CONTROLLER_GROUNDED : 0;
    if (!*walker && plaza_body_add_walker(field->scene.dynamics, &controller, PERSON_MASS, PERSON_STRENGTH,
                                          PLAZA_WALKER_LAYER, PLAZA_FIRST_WALKER + number, walker, NULL) != PLAZA_OK) {
        return;
    }
    plaza_body_follow(field->scene.dynamics, *walker, &controller, walk->wanted, NULL);
}

static void hurl(plaza_playfield *field, plaza_body_id id, plaza_vec3 velocity, float speed, float impulse) {
    const plaza_body_motion *now = &plaza_body_find(field->scene.dynamics, id)->now;
    plaza_vec3 change =
        vec3_limit(vec3_sub(vec3_limit(velocity, speed), now->velocity), impulse * now->bulk.inverse_mass);
    plaza_body_set_velocity(field->scene.dynamics, id, vec3_add(now->velocity, change), vec3_scale(now->spin, 0.25F),
                            NULL);
}

void plaza_play_kick(plaza_playfield *field, plaza_body_id id, plaza_vec3 velocity) {
    hurl(field, id, velocity, PLAZA_KICK_SPEED, PLAZA_KICK_IMPULSE);
}

void plaza_play_throw(plaza_playfield *field, plaza_body_id id, plaza_vec3 velocity) {
    hurl(field, id, velocity, PLAZA_THROW_SPEED, PLAZA_THROW_IMPULSE);
}

void plaza_play_set_held(plaza_playfield *field, plaza_body_id id, bool is_held) {
    plaza_dynamics *dynamics = field->scene.dynamics;
    plaza_body *body = plaza_body_find(dynamics, id);
    uint32_t meets =
        is_held || body->vehicle ? body->meets & ~(1U << PLAZA_WALKER_LAYER) : body->meets | 1U << PLAZA_WALKER_LAYER;
    if (meets == body->meets) return;
    body->meets = meets;
    if (!plaza_body_is_enabled(body)) return;
    plaza_body_enable(dynamics, body, false); /* So that its contacts are found afresh. */
    plaza_body_enable(dynamics, body, true);
}

plaza_vec3 plaza_play_hand(const plaza_park *park, const plaza_body_extent *extent, const plaza_walk *walk,
                           float scale) {
    plaza_vec3 half = vec3_scale(aabb_size(extent->bounds), 0.5F);
    plaza_sine_cosine facing = plaza_sincos(walk->yaw);
    float ahead = park->info.avatar_radius * scale + HAND_GAP + half.z;
    float height = fmaxf(HAND_HEIGHT * park->info.avatar_height * scale, half.y + HAND_GAP);
    return vec3_add(walk->feet, vec3(facing.sine * ahead, height, facing.cosine * ahead));
}

bool plaza_play_carry(plaza_playfield *field, const plaza_park *park, plaza_body_id id, const plaza_walk *walk,
                      float scale) {
    plaza_dynamics *dynamics = field->scene.dynamics;
    const plaza_body *body = plaza_body_find(dynamics, id);
    const plaza_body_motion *now = &body->now;
    plaza_body_extent extent = plaza_playfield_extent(field, id);
    plaza_vec3 way = vec3_sub(plaza_play_hand(park, &extent, walk, scale), now->center);
    if (vec3_length(way) > LONGEST_ARM + vec3_length(aabb_size(extent.bounds))) return false;
    plaza_vec3 velocity = vec3_add(walk->velocity, vec3_limit(vec3_scale(way, PULL_RATE), PULL_SPEED));
    velocity.y += park->info.gravity * body->gravity_scale / (2 * PLAZA_STEP_HZ);
    /* A hand is only so strong, or it would force the body through a wall. */
    plaza_vec3 change =
        vec3_limit(vec3_sub(velocity, now->velocity), fminf(PULL_FORCE * now->bulk.inverse_mass, 300) / PLAZA_STEP_HZ);
    plaza_quat turn = quat_mul(quat_about(vec3(0, 1, 0), walk->yaw), quat_inverse(now->rotation));
    plaza_body_set_velocity(dynamics, id, vec3_add(now->velocity, change),
                            vec3_scale(quat_vector(turn), turn.w < 0 ? -PULL_RATE : PULL_RATE), NULL);
    return true;
}

void plaza_play_drive(plaza_playfield *field, plaza_body_id id, const plaza_vehicle_input *controls) {
    static const plaza_vehicle_input parked = {.brake = 1};
    const plaza_body *kart = plaza_body_find(field->scene.dynamics, id);
    const plaza_vehicle_input *wanted = controls ? controls : &parked, *had = &kart->vehicle->now.input;
    if (wanted->throttle != had->throttle || wanted->steer != had->steer || wanted->brake != had->brake ||
        wanted->handbrake != had->handbrake) {
        plaza_vehicle_drive(field->scene.dynamics, id, wanted, NULL);
    }
}
