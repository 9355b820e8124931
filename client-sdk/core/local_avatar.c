#include "client-sdk/core/local_avatar.h"

enum {
    LONGEST_FRAME_US = 250000, /* A longer frame means that the host was suspended, so the avatar did not walk on. */
    LONGEST_STEP_US = 17000,
    CLOCK_SLEW_US = 10000,      /* Exceeds what slewing takes off the clock in one frame. */
    LONGEST_RIDE_US = 30000000, /* The most of a missed platform ride that is replayed, in some milliseconds. */
};
#define KNOWN_MARGIN 1.0F
#define FALL_MARGIN 0.25F

void plaza_local_avatar_set_input(plaza_local_avatar *local, const plaza_input *input) {
    local->placed |= !local->follows_input;
    bool jump_waiting = local->follows_input && local->input.jump;
    local->input = *input;
    local->input.jump |= jump_waiting;
    local->follows_input = true;
}

void plaza_local_avatar_set_pose(plaza_local_avatar *local, const plaza_pose *pose) {
    local->next_pose = *pose;
    local->follows_input = false;
}

void plaza_local_avatar_place(plaza_local_avatar *local, plaza_pose pose) {
    local->pose = pose;
    local->next_pose = pose;
    local->placed = true;
    local->launch_is_due = false;
}

void plaza_local_avatar_launch(plaza_local_avatar *local, plaza_vec3 velocity) {
    local->launch = velocity;
    local->launch_is_due = true;
}

static plaza_conditions conditions_at(const plaza_client_session *session, plaza_vec3 feet, int64_t server_us) {
    plaza_movement own = plaza_client_session_movement(session);
    return plaza_conditions_at(session->park, &own, feet, server_us);
}

static void note_movement(plaza_local_avatar *local, plaza_client_session *session, plaza_movement movement) {
    local->movement = movement;
    session->sampler.limits = plaza_limits_of(session->park, &movement);
}

static void step(plaza_local_avatar *local, plaza_client_session *session, plaza_vec3 velocity, bool jump,
                 int64_t step_us, int64_t server_us) {
    const plaza_park *park = session->park;
    plaza_controller *controller = &local->controller;
    plaza_conditions conditions = conditions_at(session, controller->state.position, server_us - step_us);
    if (local->launch_is_due) {
        plaza_controller_launch(controller, local->launch, NULL);
    } else if (plaza_conditions_launch(&conditions, controller)) {
        local->launch = conditions.launch;
        local->was_launched = true;
    }
    local->launch_is_due = false;
    velocity = plaza_conditions_impose(&conditions, park, controller, velocity);
    plaza_controller_step(controller, park->world, velocity, jump, plaza_seconds(step_us), server_us, NULL);
    conditions.movement.scale = controller->config.radius / park->avatar.radius;
    note_movement(local, session, conditions.movement);
}

static uint32_t state_of(const plaza_controller *controller) {
    static const uint32_t off_ground[] = {[PLAZA_WALKING] = PLAZA_STATE_AIRBORNE,
                                          [PLAZA_CLIMBING] = PLAZA_STATE_CLIMBING,
                                          [PLAZA_SWIMMING] = PLAZA_STATE_SWIMMING,
                                          [PLAZA_FLYING] = PLAZA_STATE_FLYING};
    return plaza_controller_is_grounded(controller) ? PLAZA_STATE_GROUNDED : off_ground[controller->gait];
}

/* Takes the controller's pose. The pose stays relative to a platform through a jump, so that viewers do not see the
 * avatar fall behind the platform. */
static void take_pose(plaza_local_avatar *local, plaza_client_session *session, int64_t local_us) {
    const plaza_controller_state *state = &local->controller.state;
    bool grounded = plaza_controller_is_grounded(&local->controller);
    local->input.yaw += state->turn;
    local->pose = (plaza_pose){.position = state->position,
                               .yaw = plaza_wrap_angle(local->input.yaw),
                               .state = state_of(&local->controller),
                               .user = local->input.user,
                               .platform = grounded ? plaza_park_platform_of(session->park, state->ground)
                                                    : local->pose.platform};
    plaza_client_session_move(session, &local->pose, local_us);
}

/* Lets time pass without moving, except with the platform underfoot. */
static void wait_until(plaza_local_avatar *local, plaza_client_session *session, int64_t local_us) {
    plaza_controller_wait(&local->controller, session->park->world, local_us + session->clock.offset_us);
    if (!plaza_controller_is_grounded(&local->controller)) local->pose.platform = 0;
    if (local->controller.fresh) {
        plaza_client_session_move(session, &local->pose, local_us);
    } else {
        take_pose(local, session, local_us);
    }
}

/* A platform went on while the host was not running, and took its rider along or left it at a wall. */
static void ride_until(plaza_local_avatar *local, plaza_client_session *session, int64_t local_us) {
    int64_t at_us = session->now_us - session->elapsed_us;
    if (local_us - at_us > LONGEST_RIDE_US) wait_until(local, session, at_us = local_us - LONGEST_RIDE_US);
    while (at_us < local_us) {
        int64_t step_us = PLAZA_MIN(local_us - at_us, LONGEST_STEP_US);
        at_us += step_us;
        step(local, session, vec3(0, 0, 0), false, step_us, at_us + session->clock.offset_us);
        take_pose(local, session, at_us);
    }
}

void plaza_local_avatar_sit(plaza_local_avatar *local, plaza_client_session *session) {
    note_movement(local, session,
                  conditions_at(session, local->pose.position, plaza_client_session_server_us(session)).movement);
}

void plaza_local_avatar_advance(plaza_local_avatar *local, plaza_client_session *session, float known_radius) {
    const plaza_park *park = session->park;
    int64_t left_us = PLAZA_MIN(session->elapsed_us, LONGEST_FRAME_US);
    local->held = local->was_launched = false;
    if (!local->follows_input) {
        local->pose = local->next_pose;
        local->launch_is_due = false;
        plaza_conditions conditions =
            conditions_at(session, local->pose.position, plaza_client_session_server_us(session));
        note_movement(local, session, conditions.movement);
        local->was_launched = conditions.launches && !local->is_in_launcher;
        local->is_in_launcher = conditions.launches;
        if (local->was_launched) local->launch = conditions.launch;
        plaza_client_session_move(session, &local->pose, session->now_us);
        return;
    }
    if (local->placed) { /* The controller keeps its size, in case it has no room for another. */
        plaza_controller_config config = local->controller.config.size ? local->controller.config : park->avatar;
        local->controller = plaza_controller_make(&config, local->pose.position);
    }
    local->placed = false;
    plaza_vec3 velocity = local->input.velocity;
    float speed = fminf(vec3_length(velocity), fmaxf(local->movement.max_speed, park->info.max_speed)) +
                  fabsf(local->controller.vertical_speed);
    float room = known_radius - park->walker.radius - speed * plaza_seconds(left_us);
    local->held = room < KNOWN_MARGIN;
    if (local->held) velocity = vec3(0, 0, 0);
    /* An avatar that waits for geometry in the middle of a jump still comes down, or the server would take it to
     * hover. */
    bool falls = !plaza_controller_is_grounded(&local->controller) && known_radius > park->walker.radius + FALL_MARGIN;
    if (local->held && !falls) left_us = 0;
    /* A correction or teleport can be dated ahead of this clock, and a move before its date would count as made in no
     * time. */
    left_us =
        plaza_clamp(plaza_client_session_server_us(session) - session->sampler.previous_us + CLOCK_SLEW_US, 0, left_us);
    /* The server allows a launch only at the time that it was confirmed for, however late the next frame comes. */
    if (local->launch_is_due && session->elapsed_us > LONGEST_FRAME_US + LONGEST_STEP_US) {
        int64_t at_us = session->now_us - session->elapsed_us + LONGEST_STEP_US;
        step(local, session, vec3(0, 0, 0), false, LONGEST_STEP_US, at_us + session->clock.offset_us);
        take_pose(local, session, at_us);
        wait_until(local, session, session->now_us - left_us);
    } else if (left_us < session->elapsed_us && local->controller.ride.collider && !local->held) {
        ride_until(local, session, session->now_us - left_us);
    } else if (left_us < session->elapsed_us || session->discontinuous) {
        wait_until(local, session, session->now_us - left_us);
    }

    /* Each step is no longer than the capsule's radius, so the line from one to the next cuts no corner. */
    int64_t longest_us = (int64_t)fminf(LONGEST_STEP_US, 1e6F * local->controller.config.radius / (speed + 0.1F));
    for (int64_t steps = (left_us + longest_us - 1) / longest_us; steps > 0; steps--) {
        int64_t step_us = left_us / steps;
        left_us -= step_us;
        step(local, session, velocity, local->input.jump != 0, step_us,
             plaza_client_session_server_us(session) - left_us);
        local->input.jump = 0;
        take_pose(local, session, session->now_us - left_us);
    }
}
