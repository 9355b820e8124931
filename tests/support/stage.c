#include "tests/support/stage.h"

#include <plaza/enet.h>

#include "server/admin/routes.h"
#include "server/game/rules.h"
#include "server/net/enet/state.h"

enum { STEP_US = 1000, FRAME_US = 16667 };

static stage current;

plaza_room_config stage_config(void) {
    plaza_room_config config = PLAZA_ROOM_DEFAULTS;
    config.max_clients = STAGE_MAX_ACTORS;
    config.rates.snapshot_hz = 2;
    config.near_hz = 0;
    return config;
}

static void start_server(void) {
    const plaza_store_driver store = shaky_store_driver(&current.store), stream = shaky_store_driver(&current.stream);
    plaza_settings settings;
    int flag_count = 0;
    while (current.flags && current.flags[flag_count]) flag_count++;
    assert_ok(plaza_settings_load(&settings, flag_count, (char *const *)current.flags, (char *[]){NULL}, stderr, NULL));
    settings.room = current.config;
    settings.log_level = PLAZA_LOG_ERROR;
    if (current.rules) snprintf(settings.rules, sizeof settings.rules, "%s", current.rules);
    const plaza_virtual_setup setup = {&settings, *settings.parks ? NULL : current.park, &current.keyring, &store,
                                       current.has_backend ? &stream : NULL};
    plaza_error error = {0};
    if (plaza_virtual_server_start(&current.server, &setup, &error) != PLAZA_OK) fail_msg("%s", error.message);
}

stage *stage_open_seeded(plaza_park *park, plaza_room_config config, uint64_t seed) {
    current = (stage){.park = park, .config = config};
    assert_ok(plaza_network_start(true, &(plaza_link){.latency_us = 20000}, seed, NULL));
    current.keyring = keyring_from(TEST_KEYS);
    start_server();
    return &current;
}

stage *stage_open(plaza_park *park, plaza_room_config config) {
    return stage_open_seeded(park, config, 1);
}

plaza_server *stage_server(void) {
    return &current.server.core;
}

plaza_room *stage_room(void) {
    return stage_server()->fleet.rooms;
}

ENetHost *stage_enet_host(void) {
    return ((plaza_enet_transport *)stage_server()->net.transports[PLAZA_ENET])->listener.hosts[0];
}

plaza_counters stage_counters(void) {
    return plaza_metrics_counters(&stage_server()->fleet);
}

uint32_t stage_clients(void) {
    return plaza_rooms_count_clients(&stage_server()->fleet);
}

plaza_session *stage_session(const char *account) {
    plaza_session *session;
    REQUIRE(plaza_rooms_find_account(&stage_server()->fleet, account, &session));
    return session;
}

void stage_kick(const char *account, const char *why) {
    plaza_session_expel(stage_session(account), PLAZA_ERR_KICKED, why);
}

void stage_set_busy(bool busy) {
    stage_server()->fleet.overload = busy ? PLAZA_NO_JOINS : PLAZA_NOT_OVERLOADED;
}

void stage_restart_server(void) {
    plaza_virtual_server_stop(&current.server);
    const store_mood mood = current.store.mood;
    current.store.mood = STORE_WELL; /* A server does not start without its store. */
    start_server();
    current.store.mood = mood;
}

plaza_status load_source(plaza_game *game, const char *source, plaza_error *error) {
    json_t *rules = plaza_script_create("rules.lua", source, strlen(source));
    REQUIRE(rules);
    plaza_game_begin_load(game, rules);
    json_decref(rules);
    plaza_game_finish_work(game);
    plaza_error outcome;
    REQUIRE(plaza_game_poll_load(game, &outcome));
    if (error && outcome.status != PLAZA_OK) *error = outcome;
    return outcome.status;
}

const char *stage_ticket(const char *account) {
    static char ticket[PLAZA_MAX_TICKET + 1];
    const plaza_ticket_terms terms = {PLAZA_DEFAULT_AUDIENCE, current.park->info.name, plaza_virtual_server_unix_s()};
    assert_ok(plaza_ticket_mint(&current.keyring, &terms, account, 120, ticket, NULL));
    return ticket;
}

int stage_close(void **state) {
    (void)state;
    if (!current.park) return 0;
    for (size_t i = 0; i < current.actor_count; i++) {
        plaza_client_destroy(current.actors[i]->client);
        free(current.actors[i]);
    }
    plaza_virtual_server_stop(&current.server);
    shaky_store_release(&current.store);
    shaky_store_release(&current.stream);
    plaza_network_stop();
    plaza_park_destroy(current.park);
    current = (stage){0};
    return 0;
}

static int64_t clock_origin(const actor *self) {
    size_t index = 0;
    while (current.actors[index] != self) index++;
    return (int64_t)index * 987654321012 - 1000000000 + self->clock_shift_us;
}

static int64_t local_us(const actor *self, int64_t network_us) {
    return clock_origin(self) + (int64_t)((double)network_us * self->clock_rate);
}

void actor_dial(actor *self, const char *ticket, const char *server_keys) {
    plaza_transport transport;
    plaza_network_use_link(self->link);
    assert_ok(plaza_client_set_ticket(self->client, ticket, NULL));
    assert_ok(plaza_enet_open(PLAZA_VIRTUAL_ADDRESS, server_keys, &transport, sizeof transport, NULL));
    assert_ok(plaza_client_connect(self->client, &transport, NULL));
    plaza_network_use_link(NULL);
}

void actor_reconnect(actor *self) {
    actor_dial(self, stage_ticket(self->account), NULL);
}

actor *stage_add_actor(const char *name) {
    actor *self = calloc(1, sizeof *self);
    REQUIRE(self && current.actor_count < STAGE_MAX_ACTORS);
    self->link = &current.links[current.actor_count];
    *self->link = (plaza_link){.latency_us = 20000};
    snprintf(self->account, sizeof self->account, "account-%zu", current.actor_count);
    current.actors[current.actor_count++] = self;
    self->clock_rate = 1;
    self->frame_us = FRAME_US;
    self->next_frame_us = plaza_network_now_us() + (int64_t)current.actor_count * 7001 % FRAME_US;
    char own[64];
    snprintf(own, sizeof own, "badges/%s", name);
    assert_ok(plaza_client_create(NULL, NULL, &self->client, NULL));
    assert_ok(plaza_client_set_profile(self->client, name, (const char *[]){"hats/straw", "", own}, 3, NULL));
    return self;
}

actor *stage_connect(const char *name) {
    actor *self = stage_add_actor(name);
    actor_reconnect(self);
    return self;
}

plaza_client_info actor_info(const actor *self) {
    plaza_client_info info;
    plaza_client_get_info(self->client, &info, sizeof info);
    return info;
}

void actor_enter(actor *self, const plaza_vec3 *position) {
    while (actor_info(self).state == PLAZA_CLIENT_CONNECTING) stage_frame(self);
    assert_ok(plaza_client_enter(self->client, position ? &(plaza_pose){.position = *position} : NULL, NULL));
    stage_frame(self);
    self->id = actor_info(self).avatar;
    self->home = actor_position(self);
}

actor *stage_join(const char *name, plaza_vec3 position) {
    actor *self = stage_connect(name);
    actor_enter(self, &position);
    return self;
}

static void keep_contents(actor *self, const plaza_event *event) {
    const char *text = plaza_client_event_text(self->client), *name = plaza_client_event_name(self->client);
    if (event->kind != PLAZA_EVENT_REPLY && !*text && !*name) return;
    received_event *kept = &self->parcels[self->parcel_count++ % ACTOR_PARCELS];
    kept->event = *event;
    snprintf(kept->text, sizeof kept->text, "%s", text);
    snprintf(kept->name, sizeof kept->name, "%s", name);
    snprintf(kept->sender, sizeof kept->sender, "%s", plaza_client_event_sender(self->client));
    kept->fields.count = plaza_client_event_fields(self->client, kept->fields.list, PLAZA_MAX_FIELDS);
}

static void play_frame(actor *self, int64_t now_us) {
    while (self->next_frame_us <= now_us) self->next_frame_us += self->frame_us;
    if (self->suspended) return;
    if (self->script) {
        plaza_pose pose = self->script(self, (double)(now_us - self->script_us) * 1e-6);
        plaza_client_set_pose(self->client, &pose, NULL);
    }
    plaza_network_use_link(self->link);
    plaza_client_update(self->client, local_us(self, now_us));
    plaza_network_use_link(NULL);
    while (plaza_client_poll(self->client, &self->events[self->event_count], sizeof *self->events)) {
        uint32_t kind = self->events[self->event_count].kind;
        REQUIRE(++self->event_count < ACTOR_MAX_EVENTS);
        if (kind == PLAZA_EVENT_ANNOUNCEMENT) {
            snprintf(self->announcement, sizeof self->announcement, "%s", plaza_client_event_text(self->client));
        }
        keep_contents(self, &self->events[self->event_count - 1]);
        if (kind == PLAZA_EVENT_TICKET_NEEDED && !self->has_no_backend) {
            assert_ok(plaza_client_set_ticket(self->client, stage_ticket(self->account), NULL));
        }
    }
    if (current.after_frame) current.after_frame(self);
}

static void step(void) {
    int64_t now_us = plaza_network_now_us() + STEP_US;
    plaza_network_advance(now_us);
    if (!current.server_stalled && plaza_virtual_server_advance(&current.server) && current.after_tick) {
        current.after_tick();
    }
    for (size_t i = 0; i < current.actor_count; i++) {
        if (current.actors[i]->next_frame_us <= now_us) play_frame(current.actors[i], now_us);
    }
}

void stage_run(double seconds) {
    for (int64_t end_us = plaza_network_now_us() + (int64_t)(seconds * 1e6); plaza_network_now_us() < end_us;) step();
}

void stage_frame(const actor *self) {
    for (int64_t due_us = self->next_frame_us; self->next_frame_us == due_us;) step();
}

double seconds_shown(const actor *viewer, const actor *other) {
    double network_us = (double)(actor_sees(viewer, other).source_time_us - clock_origin(viewer)) / viewer->clock_rate;
    return (network_us - (double)other->script_us) * 1e-6;
}

viewing stage_watch(const actor *viewer, const actor *other, double seconds) {
    viewing seen = {0};
    for (int64_t end_us = plaza_network_now_us() + (int64_t)(seconds * 1e6); plaza_network_now_us() < end_us;) {
        plaza_avatar before, after;
        bool was_drawn = plaza_client_get_avatar(viewer->client, other->id, &before, sizeof before);
        stage_frame(viewer);
        seen.frames++;
        if (!plaza_client_get_avatar(viewer->client, other->id, &after, sizeof after)) continue;
        seen.drawn++;
        double delay_ms = (double)(local_us(viewer, plaza_network_now_us()) - after.source_time_us) * 1e-3;
        seen.mean_delay_ms += (delay_ms - seen.mean_delay_ms) / seen.drawn;
        if (after.flags & PLAZA_AVATAR_JUMPED) {
            seen.jumps++;
        } else if (was_drawn) {
            seen.longest_step = fmaxf(seen.longest_step, vec3_distance(before.pose.position, after.pose.position));
        }
        if (!other->script) continue;
        plaza_pose truth = other->script(other, fmax(seconds_shown(viewer, other), 0));
        seen.worst_error = fmaxf(seen.worst_error, vec3_distance(truth.position, after.pose.position));
    }
    return seen;
}

void stage_teleport(const actor *self, plaza_vec3 position) {
    assert_ok(plaza_room_world_teleport(&stage_room()->world, stage_session(self->account), position, 0, NULL));
}

void actor_follow(actor *self, script *motion) {
    stage_frame(self);
    self->home = actor_position(self);
    self->script = motion;
    self->script_us = plaza_network_now_us();
}

void actor_walk(actor *self, plaza_vec3 velocity) {
    self->script = NULL;
    assert_ok(plaza_client_set_input(self->client, &(plaza_input){.velocity = velocity}, sizeof(plaza_input), NULL));
}

plaza_pose straight(const actor *self, double seconds) {
    return (plaza_pose){.position = vec3_add_scaled(self->home, self->velocity, (float)seconds)};
}

plaza_pose circling(const actor *self, double seconds) {
    double angle = fmod(seconds / 2, 2 * M_PI);
    plaza_vec3 offset = vec3((float)(10 - 10 * cos(angle)), 0, (float)(10 * sin(angle)));
    return (plaza_pose){.position = vec3_add(self->home, offset), .yaw = (float)angle};
}

plaza_vec3 actor_position(const actor *self) {
    plaza_pose pose;
    plaza_client_get_pose(self->client, &pose);
    return pose.position;
}

bool actor_can_see(const actor *viewer, const actor *other) {
    return plaza_client_get_avatar(viewer->client, other->id, &(plaza_avatar){0}, sizeof(plaza_avatar));
}

plaza_avatar actor_sees(const actor *viewer, const actor *other) {
    plaza_avatar avatar;
    REQUIRE(plaza_client_get_avatar(viewer->client, other->id, &avatar, sizeof avatar));
    return avatar;
}

size_t count_events(const actor *self, uint32_t kind) {
    size_t count = 0;
    for (size_t i = 0; i < self->event_count; i++) count += self->events[i].kind == kind;
    return count;
}

plaza_event last_event(const actor *self, uint32_t kind) {
    size_t at = self->event_count;
    while (at > 0 && self->events[at - 1].kind != kind) at--;
    REQUIRE(at > 0);
    return self->events[at - 1];
}

void assert_ended(const actor *self, plaza_status status, const char *why) {
    REQUIRE(self->event_count > 0);
    assert_int_equal(self->events[self->event_count - 1].kind, PLAZA_EVENT_DISCONNECTED);
    assert_status(last_event(self, PLAZA_EVENT_DISCONNECTED).reason, status);
    assert_contains(plaza_client_disconnect_reason(self->client)->message, why);
    assert_int_equal(count_events(self, PLAZA_EVENT_ZONE_ENTERED), count_events(self, PLAZA_EVENT_ZONE_EXITED));
    assert_int_equal(count_events(self, PLAZA_EVENT_AVATAR_ENTERED), count_events(self, PLAZA_EVENT_AVATAR_LEFT));
}
