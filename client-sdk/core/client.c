/* The public API: it checks arguments, and ties a visit to the body, the roster and the event queue. */
#include <plaza/client.h>

#include <assert.h>
#include <string.h>

#include "client-sdk/core/drive.h"
#include "client-sdk/core/state.h"
#include "sim/base/alloc.h"
#include "sim/base/text.h"

static_assert(sizeof(plaza_client_config) == 16 && sizeof(plaza_client_info) == 72 && sizeof(plaza_input) == 24 &&
                  sizeof(plaza_avatar) == 64 && sizeof(plaza_event) == 40 && sizeof(plaza_error) == 512,
              "bindings depend on these layouts");
static_assert((int)PLAZA__PLACEMENT__REASON__TELEPORT == PLAZA_PLACED_TELEPORT &&
                  (int)PLAZA__PLACEMENT__REASON__TOO_FAST == PLAZA_PLACED_TOO_FAST &&
                  (int)PLAZA__PLACEMENT__REASON__BLOCKED == PLAZA_PLACED_BLOCKED &&
                  (int)PLAZA__PLACEMENT__REASON__FLYING == PLAZA_PLACED_FLYING &&
                  (int)PLAZA__PLACEMENT__REASON__TOO_STEEP == PLAZA_PLACED_TOO_STEEP &&
                  (int)PLAZA__PLACEMENT__REASON__VENUE_FULL == PLAZA_PLACED_VENUE_FULL &&
                  (int)PLAZA__ZONE_EVENT__REASON__MOVED == PLAZA_ZONE_MOVED &&
                  (int)PLAZA__ZONE_EVENT__REASON__PLACED == PLAZA_ZONE_PLACED &&
                  (int)PLAZA__ZONE_EVENT__REASON__AVATAR_LEFT == PLAZA_ZONE_AVATAR_LEFT &&
                  (int)PLAZA__ZONE_EVENT__REASON__ZONE_REMOVED == PLAZA_ZONE_REMOVED,
              "the public reasons are the protocol's");

#define ENTRY_RADIUS 10.0F /* Metres around the spawn point whose meshes must be there. */

static const plaza_client_config defaults = {
    .size = sizeof defaults, .connect_timeout_ms = 15000, .timeout_ms = 60000, .playback = PLAZA_PLAYBACK_FAITHFUL};

void plaza_client_config_defaults(plaza_client_config *config, uint32_t size) {
    plaza_client_config sized = defaults;
    sized.size = size;
    plaza_copy_struct(config, size, &sized, sizeof sized);
}

plaza_status plaza_client_create(const plaza_client_config *config, const plaza_allocator *allocator,
                                 plaza_client **out, plaza_error *error) {
    *out = NULL;
    plaza_client_config whole = defaults;
    plaza_status status = plaza_config_take(&whole, sizeof whole, config, "plaza_client_config_defaults", error);
    if (status != PLAZA_OK) return status;
    config = &whole;
    if (config->connect_timeout_ms == 0 || config->timeout_ms < 2000) {
        return PLAZA_FAIL(error, PLAZA_ERR_CONFIG, "config.connect_timeout_ms must be at least 1, and timeout_ms 2000");
    }
    if (config->playback > PLAZA_PLAYBACK_LIVE) {
        return PLAZA_FAIL(error, PLAZA_ERR_CONFIG, "config.playback is %u, which is no mode", config->playback);
    }
    plaza_client *client = plaza_alloc(allocator, 1, sizeof *client);
    if (!client) return PLAZA_OUT_OF_MEMORY(error);
    client->allocator = plaza_allocator_copy(allocator);
    client->config = *config;
    client->stream.allocator = client->posts.allocator = &client->allocator;
    client->dealings.chosen = &client->profile;
    client->posts.events = client->dealings.events = &client->events;
    plaza_text_copy(client->profile.name, sizeof client->profile.name, "Guest");
    *out = client;
    return PLAZA_OK;
}

void plaza_client_destroy(plaza_client *client) {
    if (!client) return;
    plaza_visit_end(&client->visit, NULL);
    plaza_roster_release(&client->roster, 0);
    plaza_posts_clear(&client->posts, 0);
    plaza_stream_release(&client->stream);
    plaza_free(&client->allocator, client);
}

/* ---- Connecting */

static plaza_status expect_offline(const plaza_client *client, plaza_error *error) {
    if (client->visit.state == PLAZA_CLIENT_OFFLINE) return PLAZA_OK;
    return PLAZA_FAIL(error, PLAZA_ERR_STATE, "the client is connected; wait for PLAZA_EVENT_DISCONNECTED");
}

plaza_status plaza_client_set_profile(plaza_client *client, const char *name, const char *const *outfit,
                                      uint32_t outfit_slots, plaza_error *error) {
    plaza_status status = expect_offline(client, error);
    if (status == PLAZA_OK) status = plaza_check_profile(name, outfit, outfit_slots, PLAZA_ERR_ARGUMENT, error);
    if (status != PLAZA_OK) return status;
    plaza_profile *profile = &client->profile;
    plaza_text_copy(profile->name, sizeof profile->name, name);
    for (uint32_t i = 0; i < PLAZA_OUTFIT_SLOTS; i++) {
        plaza_text_copy(profile->outfit[i], sizeof profile->outfit[i], i < outfit_slots ? outfit[i] : "");
    }
    return PLAZA_OK;
}

plaza_status plaza_client_set_ticket(plaza_client *client, const char *ticket, plaza_error *error) {
    const char *start = ticket ? ticket + strspn(ticket, " \t\r\n") : "";
    size_t length = strlen(start);
    while (length > 0 && strchr(" \t\r\n", start[length - 1])) length--;
    if (length > PLAZA_TICKET_MAX) {
        return PLAZA_FAIL(error, PLAZA_ERR_ARGUMENT, "the ticket has %zu bytes, where the limit is %d", length,
                          PLAZA_TICKET_MAX);
    }
    plaza_copy_struct(client->ticket, sizeof client->ticket, start, length);
    client->login.wants_guest = length == 0;
    return PLAZA_OK;
}

const char *plaza_client_credential(const plaza_client *client) {
    return plaza_login_credential(&client->login);
}

plaza_status plaza_client_set_credential(plaza_client *client, const char *credential, plaza_error *error) {
    plaza_status status = expect_offline(client, error);
    return status == PLAZA_OK ? plaza_login_set_credential(&client->login, credential, error) : status;
}

plaza_status plaza_client_connect(plaza_client *client, const plaza_transport *transport, plaza_error *error) {
    if (transport->size < offsetof(plaza_transport, redial) || !transport->close) {
        return PLAZA_FAIL(error, PLAZA_ERR_ARGUMENT, "the transport lacks its size or its close function");
    }
    plaza_status status = expect_offline(client, error);
    if (!transport->receive || !transport->send || !transport->flush) {
        status = PLAZA_FAIL(error, PLAZA_ERR_ARGUMENT, "the transport lacks one of its functions");
    }
    if (status != PLAZA_OK) {
        transport->close(transport->context);
        return status;
    }
    client->told_interrupted = client->told_ticket_needed = client->was_inside = false;
    client->told_position = 0;
    plaza_visit_open(&client->visit,
                     (plaza_papers){&client->allocator, &client->profile, client->ticket, &client->login},
                     &client->config, transport);
    return PLAZA_OK;
}

static plaza_status check_pose(const plaza_client *client, const plaza_pose *pose, plaza_error *error) {
    plaza_vec3 at = pose->position;
    if (!vec3_is_finite(at) || !isfinite(pose->yaw)) {
        return PLAZA_FAIL(error, PLAZA_ERR_ARGUMENT, "the pose is not finite");
    }
    if (pose->state > PLAZA_STATE_MAX) {
        return PLAZA_FAIL(error, PLAZA_ERR_ARGUMENT, "the pose's state is %u, above %d", pose->state, PLAZA_STATE_MAX);
    }
    if (pose->platform > client->stream.park->info.platform_count) {
        return PLAZA_FAIL(error, PLAZA_ERR_ARGUMENT, "the park has no platform %u", pose->platform);
    }
    if (plaza_park_contains(client->stream.park, at)) return PLAZA_OK;
    return PLAZA_FAIL(error, PLAZA_ERR_ARGUMENT, "[%g, %g, %g] is outside the park", at.x, at.y, at.z);
}

plaza_status plaza_client_enter(plaza_client *client, const plaza_pose *pose, plaza_error *error) {
    bool has_returned =
        client->visit.state == PLAZA_CLIENT_INSIDE && client->visit.terms.arrival == PLAZA_RESTART_MOVED;
    if (has_returned && !pose) return PLAZA_OK;
    if (client->visit.state != PLAZA_CLIENT_READY) {
        return PLAZA_FAIL(error, PLAZA_ERR_STATE, "a client enters once, after PLAZA_EVENT_READY");
    }
    if (pose) {
        plaza_status status = check_pose(client, pose, error);
        if (status != PLAZA_OK) return status;
        if (!client->stream.park->info.enter_anywhere) {
            return PLAZA_FAIL(error, PLAZA_ERR_ARGUMENT, "this park is entered at its spawn points only; pass no pose");
        }
        if (!plaza_park_has_room(client->stream.park, pose->position)) {
            return PLAZA_FAIL(error, PLAZA_ERR_ARGUMENT, "[%g, %g, %g] is inside a solid", pose->position.x,
                              pose->position.y, pose->position.z);
        }
    }
    plaza_body_place(&client->body, pose ? *pose : client->visit.terms.spawn);
    client->entering = client->was_inside = true;
    return PLAZA_OK;
}

static void tell(plaza_client *client, uint32_t kind, int32_t reason, uint32_t fixture, int64_t time_us) {
    plaza_events_push(&client->events,
                      (plaza_event){.kind = kind, .reason = reason, .fixture = fixture, .time_us = time_us});
}

/* Closes everything that the host has been told is open. */
static void wind_up(plaza_client *client, uint32_t kind, int32_t reason) {
    int64_t now_us = client->visit.now_us;
    while (client->zone_count) {
        tell(client, PLAZA_EVENT_ZONE_EXITED, PLAZA_ZONE_CONNECTION_LOST, client->zones[--client->zone_count], now_us);
    }
    plaza_roster_release(&client->roster, now_us);
    plaza_posts_clear(&client->posts, now_us);
    plaza_dealings_clear(&client->dealings, now_us);
    plaza_performance_end(&client->performance, &client->events, client->avatar, now_us);
    tell(client, kind, reason, 0, now_us);
}

void plaza_client_disconnect(plaza_client *client) {
    if (client->visit.state == PLAZA_CLIENT_OFFLINE) return;
    plaza_visit_leave(&client->visit);
    if (client->visit.state == PLAZA_CLIENT_OFFLINE) wind_up(client, PLAZA_EVENT_DISCONNECTED, PLAZA_OK);
}

/* ---- The update */

static plaza_status on_welcome(plaza_client *client, plaza_error *error) {
    if (client->roster.members) {
        if (!client->told_interrupted) tell(client, PLAZA_EVENT_INTERRUPTED, 0, 0, client->visit.now_us);
        wind_up(client, PLAZA_EVENT_RESTARTED, client->visit.terms.arrival);
    }
    client->was_inside &= client->visit.terms.arrival == PLAZA_RESTART_MOVED;
    client->body = (plaza_body){0};
    plaza_body_place(&client->body, client->visit.terms.spawn);
    client->performance = (plaza_performance){0};
    client->avatar = client->visit.terms.avatar;
    client->dealings.profile = client->profile;
    client->entering = client->told_complete = client->told_interrupted = false;
    if (!plaza_roster_init(&client->roster, &client->allocator, &client->visit.terms, &client->events)) {
        return PLAZA_OUT_OF_MEMORY(error);
    }
    return plaza_stream_begin(&client->stream, &client->visit, error);
}

static plaza_status on_changes(plaza_client *client, const Plaza__Changes *changes, plaza_error *error) {
    plaza_status status = plaza_apply_changes(client->stream.park, changes, error);
    for (size_t i = 0; status == PLAZA_OK && client->visit.state >= PLAZA_CLIENT_READY && i < changes->n_fixtures;
         i++) {
        tell(client, PLAZA_EVENT_FIXTURE_CHANGED, 0, changes->fixtures[i]->index, client->visit.now_us);
    }
    return status;
}

static int64_t local_time_us(const plaza_client *client, int64_t server_ms) {
    return server_ms * 1000 - client->visit.clock.offset_us;
}

static plaza_status on_zone_event(plaza_client *client, const Plaza__ZoneEvent *event, plaza_error *error) {
    uint32_t place = 0;
    while (place < client->zone_count && client->zones[place] != event->zone) place++;
    bool inside = place < client->zone_count;
    if (inside == (event->entered != 0) || place == PLAZA_MAX_OVERLAPS) {
        return PLAZA_FAIL(error, PLAZA_ERR_PROTOCOL, "the server sent an unpaired event for zone %u", event->zone);
    }
    if (inside) {
        client->zones[place] = client->zones[--client->zone_count];
    } else {
        client->zones[client->zone_count++] = event->zone;
    }
    tell(client, inside ? PLAZA_EVENT_ZONE_EXITED : PLAZA_EVENT_ZONE_ENTERED, (int32_t)event->reason, event->zone,
         local_time_us(client, event->time_ms));
    return PLAZA_OK;
}

static plaza_status on_snapshot(plaza_client *client, const Plaza__Snapshot *part, plaza_error *error) {
    plaza_status status = plaza_roster_apply(&client->roster, &client->visit, part)
                              ? PLAZA_OK
                              : PLAZA_FAIL(error, PLAZA_ERR_PROTOCOL, "the server sent a malformed Snapshot");
    for (size_t i = 0; status == PLAZA_OK && i < part->n_posts; i++) {
        status = plaza_posts_apply(&client->posts, client->stream.park, part->posts[i], client->visit.now_us, error);
    }
    return status;
}

static plaza_status on_message(plaza_client *client, const Plaza__ServerMessage *message, plaza_error *error) {
    switch (message->kind_case) {
    case PLAZA__SERVER_MESSAGE__KIND_WELCOME: return on_welcome(client, error);
    case PLAZA__SERVER_MESSAGE__KIND_CHANGES: return on_changes(client, message->changes, error);
    case PLAZA__SERVER_MESSAGE__KIND_ZONE_EVENT: return on_zone_event(client, message->zone_event, error);
    case PLAZA__SERVER_MESSAGE__KIND_ANNOUNCEMENT:
        plaza_events_push_with(&client->events,
                               (plaza_event){.kind = PLAZA_EVENT_ANNOUNCEMENT, .time_us = client->visit.now_us},
                               (plaza_contents){.text = message->announcement->text});
        return PLAZA_OK;
    case PLAZA__SERVER_MESSAGE__KIND_PLACEMENT:
        plaza_body_place(&client->body, plaza_visit_placed_pose(&client->visit));
        client->body.input.yaw = client->body.pose.yaw;
        client->placed = true;
        tell(client, PLAZA_EVENT_PLACED, (int32_t)message->placement->reason, 0,
             local_time_us(client, message->placement->time_ms));
        return PLAZA_OK;
    case PLAZA__SERVER_MESSAGE__KIND_SNAPSHOT: return on_snapshot(client, message->snapshot, error);
    default: return plaza_dealings_receive(&client->dealings, &client->visit, message, error);
    }
}

static void receive(plaza_client *client) {
    plaza_decoder decoder;
    for (const Plaza__ServerMessage *message; (message = plaza_visit_receive(&client->visit, &decoder));) {
        plaza_error error;
        if (on_message(client, message, &error) != PLAZA_OK) plaza_visit_end(&client->visit, &error);
        plaza_decoder_release(&decoder);
    }
}

/* The meshes nearest to the avatar come first. */
static void stream_park(plaza_client *client) {
    plaza_visit *visit = &client->visit;
    plaza_error error;
    plaza_vec3 place =
        visit->state == PLAZA_CLIENT_CONNECTING ? visit->terms.spawn.position : client->body.pose.position;
    if (plaza_stream_absorb(&client->stream, visit, &error) != PLAZA_OK) {
        plaza_visit_end(visit, &error);
        return;
    }
    plaza_stream_request(&client->stream, visit, place);
    if (visit->park && !visit->has_ground) {
        visit->has_ground = plaza_stream_known_radius(&client->stream, place) > ENTRY_RADIUS;
    }
}

static void tell_of_link(plaza_client *client) {
    const plaza_tether *tether = &client->visit.tether;
    if (tether->interrupted != client->told_interrupted) {
        tell(client, tether->interrupted ? PLAZA_EVENT_INTERRUPTED : PLAZA_EVENT_RESUMED, 0, 0, client->visit.now_us);
    }
    if (plaza_tether_needs_ticket(tether) && !client->told_ticket_needed) {
        tell(client, PLAZA_EVENT_TICKET_NEEDED, 0, 0, client->visit.now_us);
    }
    if (tether->queue_position && tether->queue_position != client->told_position) {
        plaza_events_push(&client->events, (plaza_event){.kind = PLAZA_EVENT_QUEUED,
                                                         .time_us = client->visit.now_us,
                                                         .number = tether->queue_position});
    }
    client->told_position = tether->queue_position;
    client->told_interrupted = tether->interrupted;
    client->told_ticket_needed = plaza_tether_needs_ticket(tether);
}

void plaza_client_update(plaza_client *client, int64_t now_us) {
    plaza_visit *visit = &client->visit;
    uint32_t state = visit->state;
    if (state == PLAZA_CLIENT_OFFLINE) return;
    client->placed = false;
    plaza_visit_begin(visit, now_us);
    plaza_visit_note_stall(visit);
    /* The host's pose goes first. It was chosen before any correction that is about to arrive. */
    if (state == PLAZA_CLIENT_INSIDE) {
        plaza_body_advance(&client->body, visit,
                           plaza_stream_known_radius(&client->stream, client->body.pose.position));
    }
    if (state == PLAZA_CLIENT_READY && client->entering) plaza_visit_enter(visit, &client->body.pose);
    receive(client);
    if (visit->welcomed && visit->state != PLAZA_CLIENT_OFFLINE) stream_park(client);
    if (visit->wishes_due) plaza_roster_wish(&client->roster, visit, client->body.pose.position);
    visit->wishes_due = false;
    plaza_visit_finish(visit);
    if (client->login.credential_is_new) tell(client, PLAZA_EVENT_CREDENTIAL, 0, 0, visit->now_us);
    client->login.credential_is_new = false;
    if (visit->state != PLAZA_CLIENT_OFFLINE) tell_of_link(client);

    if (visit->state == PLAZA_CLIENT_OFFLINE) {
        wind_up(client, PLAZA_EVENT_DISCONNECTED, visit->ending.status);
    } else if (visit->state == PLAZA_CLIENT_READY && state != PLAZA_CLIENT_READY) {
        client->entering = client->was_inside;
        tell(client, PLAZA_EVENT_READY, 0, 0, visit->now_us);
    } else if (visit->state >= PLAZA_CLIENT_INSIDE) {
        plaza_roster_advance(&client->roster, visit, client->config.playback);
        plaza_dealings_advance(&client->dealings, visit);
        plaza_scene_advance(client);
    }
    if (visit->state >= PLAZA_CLIENT_READY && visit->has_ground && !client->told_complete &&
        visit->park->info.missing_meshes == 0) {
        client->told_complete = true;
        tell(client, PLAZA_EVENT_PARK_COMPLETE, 0, 0, visit->now_us);
    }
}

int32_t plaza_client_poll(plaza_client *client, plaza_event *event, uint32_t size) {
    plaza_event next;
    if (!plaza_events_pop(&client->events, &next)) return 0;
    plaza_copy_struct(event, size, &next, sizeof next);
    return 1;
}

const char *plaza_client_event_text(const plaza_client *client) {
    return plaza_events_enclosure(&client->events)->text;
}

void plaza_client_get_info(const plaza_client *client, plaza_client_info *info, uint32_t size) {
    plaza_client_info whole = plaza_visit_info(&client->visit);
    whole.held = client->body.held;
    plaza_copy_struct(info, size, &whole, sizeof whole);
}

const plaza_error *plaza_client_disconnect_reason(const plaza_client *client) {
    static const plaza_error none;
    return client->visit.state == PLAZA_CLIENT_OFFLINE ? &client->visit.ending : &none;
}

const plaza_park *plaza_client_park(const plaza_client *client) {
    return client->stream.park;
}

/* ---- The client's own avatar */

static plaza_status expect_inside(const plaza_client *client, plaza_error *error) {
    if (client->visit.state == PLAZA_CLIENT_INSIDE || (client->visit.state == PLAZA_CLIENT_READY && client->entering)) {
        return PLAZA_OK;
    }
    return PLAZA_FAIL(error, PLAZA_ERR_STATE, "the avatar is not in the park; see plaza_client_enter");
}

plaza_status plaza_client_set_input(plaza_client *client, const plaza_input *input, uint32_t size, plaza_error *error) {
    plaza_input whole;
    plaza_copy_struct(&whole, sizeof whole, input, size);
    if (!isfinite(vec3_length(whole.velocity)) || !isfinite(whole.yaw)) {
        return PLAZA_FAIL(error, PLAZA_ERR_ARGUMENT, "the input is not finite");
    }
    plaza_status status = expect_inside(client, error);
    if (status == PLAZA_OK) plaza_body_set_input(&client->body, &whole);
    return status;
}

plaza_status plaza_client_set_pose(plaza_client *client, const plaza_pose *pose, plaza_error *error) {
    plaza_status status = expect_inside(client, error);
    if (status == PLAZA_OK) status = check_pose(client, pose, error);
    if (status == PLAZA_OK) plaza_body_set_pose(&client->body, pose);
    return status;
}

void plaza_client_get_pose(const plaza_client *client, plaza_pose *pose) {
    *pose = client->body.pose;
    if (client->performance.turn > 0) pose->yaw = client->drawn_yaw;
}

/* ---- Other avatars */

uint32_t plaza_client_get_avatars(const plaza_client *client, plaza_avatar *avatars, uint32_t capacity, uint32_t size) {
    uint32_t count = 0;
    for (uint32_t place = 0; place < client->roster.count; place++) {
        const plaza_member *member = client->roster.members[place];
        if (!member->playback.shown) continue;
        if (count < capacity) {
            plaza_copy_struct((char *)avatars + (size_t)count * size, size, &member->avatar, sizeof member->avatar);
        }
        count++;
    }
    return count;
}

int32_t plaza_client_get_avatar(const plaza_client *client, plaza_avatar_id id, plaza_avatar *avatar, uint32_t size) {
    const plaza_member *member = plaza_roster_find(&client->roster, id);
    if (member) plaza_copy_struct(avatar, size, &member->avatar, sizeof member->avatar);
    return member != NULL;
}

static const plaza_profile *profile_of(const plaza_client *client, plaza_avatar_id id) {
    const plaza_member *member = plaza_roster_find(&client->roster, id);
    if (member) return member->introduced ? &member->appearance.profile : NULL;
    return id == client->avatar && client->visit.state >= PLAZA_CLIENT_READY ? &client->dealings.profile : NULL;
}

const char *plaza_client_avatar_name(const plaza_client *client, plaza_avatar_id id) {
    const plaza_profile *profile = profile_of(client, id);
    return profile ? profile->name : NULL;
}

const char *plaza_client_avatar_outfit(const plaza_client *client, plaza_avatar_id id, uint32_t slot) {
    const plaza_profile *profile = profile_of(client, id);
    return profile && slot < PLAZA_OUTFIT_SLOTS ? profile->outfit[slot] : NULL;
}

plaza_status plaza_client_set_playback(plaza_client *client, plaza_avatar_id id, uint32_t playback,
                                       plaza_error *error) {
    if (playback > PLAZA_PLAYBACK_LIVE) {
        return PLAZA_FAIL(error, PLAZA_ERR_ARGUMENT, "%u is no playback mode", playback);
    }
    if (id == 0) {
        client->config.playback = playback;
        return PLAZA_OK;
    }
    plaza_member *member = plaza_roster_find(&client->roster, id);
    if (!member) return PLAZA_FAIL(error, PLAZA_ERR_STALE_ID, "avatar %llu is not in view", (unsigned long long)id);
    member->has_own_mode = true;
    member->mode = playback;
    return PLAZA_OK;
}

plaza_status plaza_client_drive(const plaza_client *client, plaza_secondary *secondary, plaza_rig *rig, uint32_t flags,
                                plaza_error *error) {
    if (flags & ~(uint32_t)PLAZA_DRIVE_FEEL_PLATFORMS) {
        return PLAZA_FAIL(error, PLAZA_ERR_ARGUMENT, "0x%x holds a flag that is unknown", flags);
    }
    plaza_avatar own = {.id = client->visit.terms.avatar, .flags = client->placed ? PLAZA_AVATAR_JUMPED : 0};
    plaza_client_get_pose(client, &own.pose);
    const plaza_driver driver = {secondary, rig, flags, &client->visit, &client->roster, &own};
    return plaza_drive(&driver, error);
}
