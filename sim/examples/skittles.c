/* The dynamics by itself: a kart drives into a stack of crates and then through a pane of glass. */
#include <stdio.h>
#include <stdlib.h>

#include <plaza/destruction.h>
#include <plaza/vehicle.h>

enum { FLOOR, KART, CRATE, PANE };

static plaza_error error;

static void check(plaza_status status) {
    if (status == PLAZA_OK) return;
    fprintf(stderr, "%s (%s)\n", error.message, plaza_status_name(status));
    exit(EXIT_FAILURE);
}

static plaza_body_def body_at(uint64_t name, uint32_t type, plaza_vec3 position) {
    plaza_body_def def;
    plaza_body_def_defaults(&def, sizeof def);
    def.user = name;
    def.type = type;
    def.position = position;
    def.density = 100;
    return def;
}

static void add_box(plaza_dynamics *dynamics, plaza_vec3 size, plaza_body_def def) {
    plaza_shape *box = NULL;
    check(plaza_shape_box(size, NULL, &box, &error));
    check(plaza_body_add(dynamics, box, &def, NULL, &error));
    plaza_shape_release(box); /* The body keeps the shape alive. */
}

static void add_pane(plaza_dynamics *dynamics) {
    plaza_shape *box = NULL;
    plaza_fracture *fracture = NULL;
    plaza_body_def def = body_at(PANE, PLAZA_BODY_STATIC, (plaza_vec3){0, 1, 25});
    plaza_destructible_def glass;
    plaza_destructible_def_defaults(&glass, sizeof glass);
    glass.hardness = 10;
    glass.max_debris = 40;
    glass.anchor_min = (plaza_vec3){-2, 0.9F, -1}; /* It hangs from its top. */
    glass.anchor_max = (plaza_vec3){2, 1, 1};
    check(plaza_shape_box((plaza_vec3){4, 2, 0.04F}, NULL, &box, &error));
    check(plaza_fracture_create(box, NULL, NULL, &fracture, &error));
    check(plaza_destructible_add(dynamics, fracture, &def, &glass, NULL, &error));
    plaza_fracture_release(fracture);
    plaza_shape_release(box);
}

int main(void) {
    plaza_world *world = NULL;
    plaza_dynamics *dynamics = NULL;
    plaza_body_id kart = 0;
    check(plaza_world_create(100, NULL, &world, &error));
    check(plaza_dynamics_create(world, NULL, NULL, &dynamics, &error));
    add_box(dynamics, (plaza_vec3){200, 1, 200}, body_at(FLOOR, PLAZA_BODY_STATIC, (plaza_vec3){0, -0.5F, 0}));
    for (int i = 0; i < 3; i++) {
        add_box(dynamics, (plaza_vec3){0.4F, 0.4F, 0.4F},
                body_at(CRATE, PLAZA_BODY_DYNAMIC, (plaza_vec3){0.6F, 0.2F + 0.4F * (float)i, 10}));
    }
    add_pane(dynamics);
    check(plaza_vehicle_add_kart(dynamics, (plaza_vec3){0, 0, 0}, 0, KART, &kart, &error));
    check(plaza_vehicle_drive(dynamics, kart, &(plaza_vehicle_input){.throttle = 1}, &error));

    int crate_hits = 0, shards = 0;
    for (int64_t step = 1; step <= 4 * 60; step++) {
        plaza_body_event event;
        plaza_dynamics_step(dynamics, step * 1000000 / 60);
        while (plaza_dynamics_poll(dynamics, &event, sizeof event)) {
            shards += event.kind == PLAZA_PIECE_BROKE_OFF;
            if (event.kind != PLAZA_CONTACT_HIT || event.body_user != CRATE || event.other_user != KART) continue;
            if (crate_hits++ == 0) printf("The kart hits a crate at %.0f m/s\n", event.speed);
        }
    }
    plaza_body_state state;
    plaza_body_get(dynamics, kart, &state, sizeof state);
    printf("After 4 s it has gone %.0f m, and broken %d shards off the pane\n", state.position.z, shards);
    plaza_dynamics_destroy(dynamics);
    plaza_world_destroy(world);
    return EXIT_SUCCESS;
}
