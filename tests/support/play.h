/* Helpers for tests of networked bodies. */
#ifndef PLAZA_TEST_PLAY_H
#define PLAZA_TEST_PLAY_H

#include <plaza/play.h>

#include "server/world/body_table.h"
#include "tests/support/game.h"

enum { CLEAN_LINK, MOBILE_LINK, BAD_LINK, LINK_KINDS };

static inline void set_link(actor *self, size_t kind) {
    static const plaza_link links[LINK_KINDS] = {{.latency_us = 20000},
                                                 {.loss = 0.02, .latency_us = 50000, .jitter_us = 20000},
                                                 {.loss = 0.1, .latency_us = 150000, .jitter_us = 50000}};
    self->link->loss = links[kind].loss;
    self->link->latency_us = links[kind].latency_us;
    self->link->jitter_us = links[kind].jitter_us;
}

/* The server's body with this name. */
static inline plaza_room_body *true_body(const char *name) {
    plaza_room_body *body = plaza_bodies_named(stage_room()->world.bodies, name);
    REQUIRE(body);
    return body;
}

static inline plaza_id body_id(const char *name) {
    return plaza_room_body_id(true_body(name));
}

static inline plaza_vec3 true_position(const plaza_room_body *body) {
    return plaza_key_point(&body->key, &body->extent, vec3(0, 0, 0));
}

/* Fails the test if it is not shown. */
static inline plaza_shown_body shown_body(const actor *viewer, plaza_id id) {
    plaza_shown_body body;
    REQUIRE(plaza_client_get_body(viewer->client, id, &body, sizeof body));
    return body;
}

static inline plaza_stance stance_of(const actor *viewer, const actor *other) {
    plaza_stance stance;
    REQUIRE(plaza_client_get_stance(viewer->client, actor_info(other).avatar, &stance, sizeof stance));
    return stance;
}

/* Checks that the viewer has every body that the server has, and no other, each within a centimetre. */
static inline void assert_bodies_agree(const actor *viewer) {
    const plaza_room_bodies *bodies = stage_room()->world.bodies;
    uint32_t count = 0;
    for (uint32_t slot = 0; bodies && slot < bodies->used; slot++) {
        const plaza_room_body *body = bodies->slots[slot];
        if (!plaza_room_body_is_here(body) || body->spec.form == PLAZA_PERSON_FORM) continue;
        count++;
        assert_between(vec3_distance(shown_body(viewer, plaza_room_body_id(body)).position, true_position(body)), 0,
                       0.01);
    }
    assert_int_equal(plaza_client_get_bodies(viewer->client, NULL, 0, sizeof(plaza_shown_body)), count);
}

#endif
