#include "client-sdk/core/body.h"

enum {
    LONGEST_FRAME_US = 250000, /* After a longer one the avatar has not walked on: the host was not running. */
    LONGEST_STEP_US = 17000,
    CLOCK_SLEW_US = 10000,      /* More than the clock is slowed in one frame. */
    LONGEST_RIDE_US = 30000000, /* That is made up for afterwards. It takes some milliseconds. */
};
#define KNOWN_MARGIN 1.0F
#define FALL_MARGIN 0.25F

void plaza_body_set_input(plaza_body *body, const plaza_input *input) {
    if (!body->follows_input) plaza_body_place(body, body->pose);
    bool jump_waiting = body->follows_input && body->input.jump;
    body->input = *input;
    body->input.jump |= jump_waiting;
    body->follows_input = true;
}

void plaza_body_set_pose(plaza_body *body, const plaza_pose *pose) {
    body->next_pose = *pose;
    body->follows_input = false;
}

void plaza_body_place(plaza_body *body, plaza_pose pose) {
    body->pose = pose;
    body->next_pose = pose;
    body->placed = true;
}

/* It stays relative to a platform through a jump, so that viewers do not see it fall behind. */
static void take_pose(plaza_body *body, plaza_visit *visit, int64_t local_us) {
    const plaza_controller_state *state = &body->controller.state;
    bool grounded = plaza_controller_is_grounded(&body->controller);
    body->input.yaw += state->turn;
    body->pose =
        (plaza_pose){.position = state->position,
                     .yaw = plaza_wrap_angle(body->input.yaw),
                     .state = grounded ? PLAZA_STATE_GROUNDED : PLAZA_STATE_AIRBORNE,
                     .user = body->input.user,
                     .platform = grounded ? plaza_park_platform_of(visit->park, state->ground) : body->pose.platform};
    plaza_visit_move(visit, &body->pose, local_us);
}

/* Lets time pass without moving, except with the platform underfoot. */
static void wait_until(plaza_body *body, plaza_visit *visit, int64_t local_us) {
    plaza_controller_wait(&body->controller, visit->park->world, local_us + visit->clock.offset_us);
    if (!plaza_controller_is_grounded(&body->controller)) body->pose.platform = 0;
    if (body->controller.fresh) {
        plaza_visit_move(visit, &body->pose, local_us);
    } else {
        take_pose(body, visit, local_us);
    }
}

/* A platform went on while the host was not running, and took its rider along or left it at a wall. */
static void ride_until(plaza_body *body, plaza_visit *visit, int64_t local_us) {
    int64_t at_us = visit->now_us - visit->elapsed_us;
    if (local_us - at_us > LONGEST_RIDE_US) wait_until(body, visit, at_us = local_us - LONGEST_RIDE_US);
    while (at_us < local_us) {
        int64_t step_us = PLAZA_MIN(local_us - at_us, LONGEST_STEP_US);
        at_us += step_us;
        plaza_controller_step(&body->controller, visit->park->world, vec3(0, 0, 0), 0, plaza_seconds(step_us),
                              at_us + visit->clock.offset_us, NULL);
        take_pose(body, visit, at_us);
    }
}

void plaza_body_advance(plaza_body *body, plaza_visit *visit, float known_radius) {
    const plaza_park *park = visit->park;
    int64_t left_us = PLAZA_MIN(visit->elapsed_us, LONGEST_FRAME_US);
    body->held = false;
    if (!body->follows_input) {
        body->pose = body->next_pose;
        plaza_visit_move(visit, &body->pose, visit->now_us);
        return;
    }
    if (body->placed) body->controller = plaza_controller_make(&park->avatar, body->pose.position);
    body->placed = false;
    plaza_vec3 velocity = vec3_limit(vec3_flat(body->input.velocity), park->info.max_speed);
    float speed = vec3_length(velocity) + fabsf(body->controller.vertical_speed);
    float room = known_radius - park->walker.radius - speed * plaza_seconds(left_us);
    body->held = room < KNOWN_MARGIN;
    if (body->held) velocity = vec3(0, 0, 0);
    /* One that is held in the middle of a jump still comes down, or the server would take it to hover. */
    bool falls = !plaza_controller_is_grounded(&body->controller) && known_radius > park->walker.radius + FALL_MARGIN;
    if (body->held && !falls) left_us = 0;
    /* A placement can be dated ahead of this clock, and a move before its date would count as made in no time. */
    left_us = plaza_clamp(plaza_visit_server_us(visit) - visit->sampler.previous_us + CLOCK_SLEW_US, 0, left_us);
    if (left_us < visit->elapsed_us && body->controller.ride.collider && !body->held) {
        ride_until(body, visit, visit->now_us - left_us);
    } else if (left_us < visit->elapsed_us || visit->discontinuous) {
        wait_until(body, visit, visit->now_us - left_us);
    }

    /* Each step is no longer than the capsule's radius, so the line from one to the next cuts no corner. */
    int64_t longest_us = (int64_t)fminf(LONGEST_STEP_US, 1e6F * park->info.avatar_radius / (speed + 0.1F));
    for (int64_t steps = (left_us + longest_us - 1) / longest_us; steps > 0; steps--) {
        int64_t step_us = left_us / steps;
        left_us -= step_us;
        plaza_controller_step(&body->controller, park->world, velocity, body->input.jump != 0, plaza_seconds(step_us),
                              plaza_visit_server_us(visit) - left_us, NULL);
        body->input.jump = 0;
        take_pose(body, visit, visit->now_us - left_us);
    }
}
