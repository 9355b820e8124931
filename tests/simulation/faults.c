#include "tests/simulation/simulation.h"

static uint32_t below(uint32_t bound) {
    return plaza_random_below(&world.random, bound);
}

static bool every(uint32_t seconds) {
    return below(10 * seconds) == 0;
}

/* When a fault ends: usually soon, but sometimes after every time-out has expired. */
static int64_t some_time_us(void) {
    return plaza_network_now_us() + 1000 * (int64_t)below(below(8) ? 4000 : 75000);
}

static void clear_faults(player *self) {
    self->actor->link->cut[PLAZA_UP] = self->actor->link->cut[PLAZA_DOWN] = false;
    self->actor->link->stalled_until_us = 0;
    self->actor->suspended = false;
}

static void trouble(player *self) {
    plaza_link *link = self->actor->link;
    world.faults++;
    self->troubled_until_us = some_time_us();
    uint32_t kind = below(8);
    if (world.tells) {
        printf("%.3f s: %s has trouble %u until %.3f s\n", (double)plaza_network_now_us() * 1e-6, self->actor->account,
               kind, (double)self->troubled_until_us * 1e-6);
    }
    switch (kind) {
    case 0: link->cut[PLAZA_UP] = true; break;
    case 1: link->cut[PLAZA_DOWN] = true; break;
    case 2: link->cut[PLAZA_UP] = link->cut[PLAZA_DOWN] = true; break;
    case 3: link->stalled_until_us = self->troubled_until_us = plaza_network_now_us() + below(3000000); break;
    case 4: self->actor->suspended = true; break;
    case 5: link->address = 1 + below(6); break; /* Several clients end up sharing an address. */
    default:
        link->loss = below(3) ? below(25) / 100.0 : 0;
        link->duplication = below(2) ? below(30) / 100.0 : 0;
        link->latency_us = 5000 + below(150000);
        link->jitter_us = below((uint32_t)link->latency_us / 2);
    }
}

static void come_and_go(player *self) {
    uint32_t state = actor_info(self->actor).state;
    if (self->actor->suspended) return;
    if (state == PLAZA_CLIENT_READY) plaza_client_enter(self->actor->client, NULL, NULL);
    if (!self->wants_in) plaza_client_disconnect(self->actor->client);
    if (self->wants_in && state == PLAZA_CLIENT_OFFLINE && below(10) == 0) actor_reconnect(self->actor);
}

static void wander(const player *self) {
    plaza_vec3 wish = vec3_add_scaled(random_point(&world.random, 6), actor_position(self->actor), -0.2F);
    plaza_input input = {.velocity = below(5) ? wish : vec3(0, 0, 0), .yaw = (float)below(6), .jump = below(4) == 0};
    plaza_client_set_input(self->actor->client, &input, sizeof input, NULL);
}

static void change_park(void) {
    plaza_fixture_spec zone = {"Moved", transform_scaling(vec3_flat(random_point(&world.random, 10)), vec3(6, 6, 6)),
                               below(4) ? PLAZA_FIXTURE_ZONE : PLAZA_FIXTURE_REMOVED, PLAZA_UNIT_BOX,
                               .venue = PLAZA_NO_VENUE};
    plaza_level_set_fixture(stage_room()->world.level, fixture_named(world.stage->park, "Wall") + 1, &zone, NULL);
}

static void set_rates(plaza_rates rates) {
    stage_server()->fleet.wanted_rates = rates;
    plaza_rooms_apply_rates(&stage_server()->fleet);
}

static void operate(void) {
    const char *account = world.players[below(world.player_count)].actor->account;
    plaza_session *session = plaza_sessions_find(&stage_room()->sessions, account);
    char text[16];
    snprintf(text, sizeof text, "%u", world.announcements + 1);
    if (every(5)) world.announcements += plaza_sessions_announce(&stage_room()->sessions, text, NULL) == PLAZA_OK;
    if (every(5)) {
        plaza_vec3 position = vec3_flat(random_point(&world.random, 12));
        if (session) plaza_room_world_teleport(&stage_room()->world, session, position, 0, NULL);
    }
    if (every(40) && session) plaza_session_expel(session, PLAZA_ERR_KICKED, "kicked");
    if (every(30)) set_rates((plaza_rates){5 + below(16), 1 + below(10), 2 + below(20)});
    if (every(30)) stage_set_busy(below(3) == 0);
    if (world.changes_park && every(6)) change_park();
    if (!world.changes_park && every(80)) stage_restart_server();
}

static void set_global_faults(void) {
    world.stage->server_stalled = plaza_network_now_us() < world.stalled_until_us;
    plaza_network_set_outage(plaza_network_now_us() < world.partitioned_until_us);
}

void random_step(void) {
    for (player *self = world.players; self < world.players + world.player_count; self++) {
        if (plaza_network_now_us() >= self->troubled_until_us) {
            clear_faults(self);
            if (every(8)) trouble(self);
        }
        if (every(self->wants_in ? 60 : 3)) self->wants_in = !self->wants_in;
        if (every(1)) wander(self);
        come_and_go(self);
    }
    if (every(40)) world.stalled_until_us = plaza_network_now_us() + below(2000000);
    if (every(60)) world.partitioned_until_us = some_time_us();
    set_global_faults();
    if (!world.stage->server_stalled) operate();
    step_trading();
    if (world.plays) step_playing();
}

void calm(void) {
    world.stalled_until_us = world.partitioned_until_us = 0;
    set_global_faults();
    world.stage->store.mood = STORE_WELL;
    stage_set_busy(false);
    set_rates(world.stage->config.rates);
    for (player *self = world.players; self < world.players + world.player_count; self++) {
        clear_faults(self);
        self->actor->link->loss = 0;
        self->wants_in = true;
        come_and_go(self);
        plaza_client_set_input(self->actor->client, &(plaza_input){0}, sizeof(plaza_input), NULL);
        if (world.plays) stop_playing(self);
    }
}
