/* Play in the simulation: people kick, carry and drive, while the rules move bodies, shut a gate and grant movement. */
#include "server/world/grants.h"
#include "tests/simulation/simulation.h"
#include "tests/support/play.h"

static const char *const things[][2] = {
    {"ball", "'shape': 'sphere', 'radius': 0.3, 'center': [1, 0.3, 1], 'mass': 0.5, 'restitution': 0.5, "
             "'rolling_resistance': 0.2"},
    {"crate", "'center': [-2, 0.4, 0], 'size': [0.8, 0.8, 0.8], 'mass': 15"},
    {"vase", "'center': [0, 0.3, -2], 'size': [0.4, 0.6, 0.4], 'mass': 2, 'break_speed': 5"},
    {"barrel", "'shape': 'cylinder', 'radius': 0.3, 'height': 0.9, 'center': [0, 0.45, 3], 'mass': 10, "
               "'rolling_resistance': 0.2"},
    {"kart", "'shape': 'kart', 'center': [-3, 0, 3]"}};

static uint32_t below(uint32_t bound) {
    return plaza_random_below(&world.random, bound);
}

/* The client refuses much of this, and the server some of the rest. */
static void play(const player *self) {
    plaza_client *client = self->actor->client;
    plaza_vec3 velocity = random_point(&world.random, 8);
    plaza_status status = PLAZA_ERR_STATE;
    switch (below(30)) {
    case 0:
    case 1:
        status = plaza_client_kick(client, plaza_client_body_in_reach(client, PLAZA_CAN_KICK), velocity, NULL);
        break;
    case 2: status = plaza_client_grab(client, plaza_client_body_in_reach(client, PLAZA_CAN_CARRY), NULL); break;
    case 3: status = plaza_client_throw(client, velocity, NULL); break;
    case 4:
    case 5: status = plaza_client_board(client, plaza_client_body_in_reach(client, PLAZA_CAN_BOARD), NULL); break;
    case 6: status = below(4) ? status : plaza_client_leave_seat(client, NULL); break;
    case 7:
    case 8:
    case 9:
        plaza_client_set_controls(client, &(plaza_vehicle_input){velocity.x / 8, .steer = velocity.z / 8}, NULL);
        break;
    default: break;
    }
    world.deeds += status == PLAZA_OK;
}

/* A command for someone who is away, or for a body that has broken, fails and changes nothing. */
PLAZA_PRINTF(2) static void order(const char *name, const char *format, ...) {
    char text[256];
    va_list values;
    va_start(values, format);
    vsnprintf(text, sizeof text, format, values);
    va_end(values);
    plaza_status status = command(name, "%s", text);
    if (world.tells) printf("%.3f s: %s %s gives %d\n", (double)plaza_network_now_us() * 1e-6, name, text, status);
    REQUIRE(status != PLAZA_ERR_ARGUMENT && status != PLAZA_ERR_CONFIG);
}

static void direct(void) {
    static const char *const grants[] = {"'max_speed': 12", "'jump_height': 3",   "'gravity': 3",      "'scale': 0.5",
                                         "'mode': 'fly'",   "'mode': 'still'",    "'keys': []",        "'reset': true",
                                         "'reset': true",   "'keys': ['ticket']", "'keys': ['ticket']"};
    const char *account = world.players[below(world.player_count)].actor->account;
    const char *const *thing = things[below(PLAZA_COUNT(things))];
    plaza_vec3 v = random_point(&world.random, 6);
    switch (below(60)) {
    case 0:
    case 1:
    case 2:
    case 3: order("movement", "{'account': '%s', %s}", account, grants[below(PLAZA_COUNT(grants))]); break;
    case 4: order("launch", "{'account': '%s', 'velocity': [%g, 6, %g]}", account, v.x, v.z); break;
    case 5: order("knock", "{'account': '%s', 'velocity': [%g, 2, %g]}", account, v.x, v.z); break;
    case 6: order("seat", "{'account': '%s', 'body': 'kart'}", account); break;
    case 7: order("hand", "{'account': '%s', 'body': '%s'}", account, things[below(4)][0]); break;
    case 8: order("push", "{'body': '%s', 'velocity': [%g, %g, %g]}", thing[0], v.x, v.y, v.z); break;
    case 9: order("reset", "{'body': '%s'}", thing[0]); break;
    case 10: order(below(3) ? "get" : "remove", "{'body': '%s'}", thing[0]); break;
    case 11: order("solid", "{'name': 'Turnstile', 'enabled': %s}", below(3) ? "true" : "false"); break;
    case 12:
    case 13:
    case 14:
    case 15: order("body", "{'name': '%s', %s}", thing[0], thing[1]); break;
    default: break;
    }
}

void step_playing(void) {
    for (const player *self = world.players; self < world.players + world.player_count; self++) {
        if (!self->actor->suspended) play(self);
    }
    if (!world.stage->server_stalled) direct();
}

void stop_playing(const player *self) {
    plaza_client_throw(self->actor->client, vec3(0, 0, 0), NULL);
    plaza_client_set_controls(self->actor->client, &(plaza_vehicle_input){.brake = 1}, NULL);
}

void check_playing_convergence(const player *self) {
    assert_bodies_agree(self->actor);
    const plaza_world_avatar *avatar = &stage_room()->world.avatars[stage_session(self->actor->account)->seat];
    plaza_movement movement, granted = plaza_grants_movement(&stage_room()->world, avatar);
    plaza_client_get_movement(self->actor->client, &movement, sizeof movement);
    assert_int_equal(movement.keys, granted.keys);
    assert_int_equal(movement.mode, granted.mode);
    for (const player *viewer = world.players; viewer < world.players + world.player_count; viewer++) {
        plaza_stance stance = stance_of(viewer->actor, self->actor);
        REQUIRE(stance.kind == avatar->posture.kind && stance.seat_of == avatar->posture.target && !stance.held);
        /* Someone who has been small grows only where there is room. */
        assert_near(stance.scale, viewer == self ? fminf(granted.scale, movement.scale) : granted.scale, 0.01);
    }
}
