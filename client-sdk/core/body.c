#include "client-sdk/core/body.h"

enum {
    LONGEST_FRAME_US = 250000, /* After a longer one the avatar has not walked on: the host was not running. */
    LONGEST_STEP_US = 17000,
};

void plaza_body_set_input(plaza_body *body, const plaza_input *input) {
    if (!body->follows_input) plaza_body_place(body, &body->pose);
    bool jump_waiting = body->follows_input && body->input.jump;
    body->input = *input;
    body->input.jump |= jump_waiting;
    body->follows_input = true;
}

void plaza_body_set_pose(plaza_body *body, const plaza_pose *pose) {
    body->next_pose = *pose;
    body->follows_input = false;
}

void plaza_body_place(plaza_body *body, const plaza_pose *pose) {
    body->controller = (plaza_controller){.position = pose->position, .grounded = pose->state != PLAZA_STATE_AIRBORNE};
    body->next_pose = *pose;
    body->pose = body->next_pose;
}

void plaza_body_advance(plaza_body *body, plaza_visit *visit) {
    int64_t left_us = PLAZA_MIN(visit->elapsed_us, LONGEST_FRAME_US);
    if (!body->follows_input) {
        body->pose = body->next_pose;
        plaza_visit_move(visit, &body->pose, visit->now_us);
        return;
    }
    if (left_us < visit->elapsed_us) plaza_visit_move(visit, &body->pose, visit->now_us - left_us);

    /* Each step is no longer than the capsule's radius, so the line from one to the next cuts no corner. */
    const plaza_park_info *park = &visit->park->info;
    float speed = fminf(vec3_length(body->input.velocity), park->max_speed) + fabsf(body->controller.vertical_speed);
    int64_t longest_us = (int64_t)fminf(LONGEST_STEP_US, 1e6F * park->avatar_radius / (speed + 0.1F));
    for (int64_t steps = (left_us + longest_us - 1) / longest_us; steps > 0; steps--) {
        int64_t step_us = left_us / steps;
        left_us -= step_us;
        plaza_controller_step(&body->controller, visit->park, body->input.velocity, body->input.jump,
                              plaza_seconds(step_us));
        body->input.jump = 0;
        body->pose = (plaza_pose){.position = body->controller.position,
                                  .yaw = plaza_wrap_angle(body->input.yaw),
                                  .state = body->controller.grounded ? PLAZA_STATE_GROUNDED : PLAZA_STATE_AIRBORNE,
                                  .user = body->input.user};
        plaza_visit_move(visit, &body->pose, visit->now_us - left_us);
    }
}
