/* The collision library by itself: a character walks up a step, through a trigger and into a wall. */
#include <stdio.h>
#include <stdlib.h>

#include <plaza/controller.h>
#include <plaza/query.h>
#include <plaza/triggers.h>

enum { STEP, GATE, WALL, HERO };
static const char *const names[] = {"step", "gate", "wall", "hero"};

static plaza_error error;

static void check(plaza_status status) {
    if (status == PLAZA_OK) return;
    fprintf(stderr, "%s (%s)\n", error.message, plaza_status_name(status));
    exit(EXIT_FAILURE);
}

static void add_box(plaza_world *world, uint64_t name, plaza_vec3 center, plaza_vec3 size, uint32_t flags) {
    plaza_shape *box = NULL;
    plaza_collider collider = {.transform = plaza_transform_at(center, 0), .user = name, .flags = flags};
    check(plaza_shape_box(size, NULL, &box, &error));
    check(plaza_world_add(world, box, &collider, sizeof collider, NULL, &error));
    plaza_shape_release(box); /* The collider keeps the shape alive. */
}

/* A group stands at the feet, and its members are placed within it. */
static plaza_collider_id add_hero(plaza_world *world, plaza_triggers *triggers) {
    plaza_shape *capsule = NULL;
    plaza_transform feet = plaza_transform_at((plaza_vec3){0, 0, 0}, 0);
    plaza_collider body = {.transform = plaza_transform_at((plaza_vec3){0, 0.9F, 0}, 0), .user = HERO};
    plaza_collider_id id = 0;
    check(plaza_world_add_group(world, &feet, &body.owner, &error));
    check(plaza_shape_capsule(0.3F, 1.8F, NULL, &capsule, &error));
    check(plaza_world_add(world, capsule, &body, sizeof body, &id, &error));
    check(plaza_triggers_watch(triggers, id, 0, &error));
    plaza_shape_release(capsule);
    return body.owner;
}

int main(void) {
    plaza_world *world = NULL;
    plaza_triggers *triggers = NULL;
    check(plaza_world_create(100, NULL, &world, &error));
    check(plaza_triggers_create(world, 1, NULL, &triggers, &error));
    add_box(world, STEP, (plaza_vec3){0, 0.1F, -6}, (plaza_vec3){8, 0.2F, 8}, 0);
    add_box(world, GATE, (plaza_vec3){0, 1, -4}, (plaza_vec3){2, 2, 0.1F}, PLAZA_COLLIDER_TRIGGER);
    add_box(world, WALL, (plaza_vec3){0, 2, -8}, (plaza_vec3){8, 4, 1}, 0);

    plaza_controller_config config;
    plaza_controller *controller = NULL;
    plaza_controller_config_defaults(&config, sizeof config);
    config.owner = add_hero(world, triggers);
    config.min.y = 0; /* The ground. */
    check(plaza_controller_create(&config, NULL, &controller, &error));

    const float seconds = 1.0F / 60;
    const plaza_stick stick = {.forward = 1, .camera_forward = {0, -0.5F, -1}, .top_speed = 3, .turn_rate = 12};
    plaza_steering steering = {0};
    plaza_controller_state state;
    for (int64_t time_us = 0; time_us < 3000000; time_us += 16667) {
        plaza_steer(&stick, sizeof stick, steering.yaw, seconds, &steering, sizeof steering);
        check(plaza_controller_step(controller, world, steering.velocity, 0, seconds, time_us, &error));
        plaza_controller_get_state(controller, &state, sizeof state);
        plaza_transform feet = plaza_transform_at(state.position, steering.yaw);
        check(plaza_world_move(world, config.owner, &feet, &error));

        plaza_triggers_step(triggers, time_us);
        for (plaza_trigger_event event; plaza_triggers_poll(triggers, &event, sizeof event);) {
            if (event.kind == PLAZA_TRIGGER_STAY) continue;
            printf("The %s %s the %s\n", names[event.visitor_user],
                   event.kind == PLAZA_TRIGGER_ENTER ? "enters" : "exits", names[event.trigger_user]);
        }
    }

    plaza_hit hit;
    plaza_probe eye = plaza_probe_point((plaza_vec3){state.position.x, state.position.y + 1.6F, state.position.z});
    if (plaza_world_cast(world, &eye, (plaza_vec3){0, 0, -10}, &(plaza_filter){.except = config.owner}, &hit)) {
        printf("It stands %.2f m up, and sees the %s %.2f m ahead\n", state.position.y, names[hit.user], hit.distance);
    }
    plaza_controller_destroy(controller);
    plaza_triggers_destroy(triggers);
    plaza_world_destroy(world);
    return EXIT_SUCCESS;
}
