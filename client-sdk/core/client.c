/* The connection and the update of <plaza/client.h>. It checks arguments, and ties the session to the local avatar, the
 * remote avatars and the event queue. */
#include <plaza/client.h>

#include <assert.h>
#include <string.h>

#include "client-sdk/core/state.h"
#include "sim/base/alloc.h"
#include "sim/base/text.h"

static_assert(sizeof(plaza_client_config) == 16 && sizeof(plaza_client_info) == 88 && sizeof(plaza_tracking) == 120 &&
                  sizeof(plaza_figure) == 36 && sizeof(plaza_input) == 24 && sizeof(plaza_avatar) == 64 &&
                  sizeof(plaza_event) == 40 && sizeof(plaza_error) == 512,
              "bindings depend on these layouts");
static_assert((int)PLAZA__PLACEMENT__REASON__TELEPORT == PLAZA_PLACED_TELEPORT &&
                  (int)PLAZA__PLACEMENT__REASON__TOO_FAST == PLAZA_PLACED_TOO_FAST &&
                  (int)PLAZA__PLACEMENT__REASON__BLOCKED == PLAZA_PLACED_BLOCKED &&
                  (int)PLAZA__PLACEMENT__REASON__FLYING == PLAZA_PLACED_FLYING &&
                  (int)PLAZA__PLACEMENT__REASON__TOO_STEEP == PLAZA_PLACED_TOO_STEEP &&
                  (int)PLAZA__PLACEMENT__REASON__VENUE_FULL == PLAZA_PLACED_VENUE_FULL &&
                  (int)PLAZA__PLACEMENT__REASON__POSTURE == PLAZA_PLACED_STANCE &&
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
    client->loader.allocator = client->global.allocator = client->far_crowd.allocator = &client->allocator;
    plaza_client_play_init(&client->play, &client->allocator, &client->session, &client->events);
    client->global.bodies = &client->play.known;
    client->requests.chosen = &client->profile;
    client->global.events = client->requests.events = &client->events;
    plaza_text_copy(client->profile.name, sizeof client->profile.name, "Guest");
    *out = client;
    return PLAZA_OK;
}

void plaza_client_destroy(plaza_client *client) {
    if (!client) return;
    plaza_client_session_end(&client->session, NULL);
    plaza_remote_avatars_release(&client->remotes, 0);
    plaza_client_global_state_clear(&client->global, 0);
    plaza_client_play_clear(&client->play, client->loader.park);
    plaza_park_loader_release(&client->loader);
    plaza_client_far_crowd_release(&client->far_crowd);
    plaza_free(&client->allocator, client);
}

/* ---- Connecting */

static plaza_status expect_offline(const plaza_client *client, plaza_error *error) {
    if (client->session.state == PLAZA_CLIENT_OFFLINE) return PLAZA_OK;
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
    client->reported_interrupted = client->reported_ticket_needed = client->was_inside = false;
    client->reported_position = 0;
    plaza_client_session_open(
        &client->session, (plaza_client_identity){&client->allocator, &client->profile, client->ticket, &client->login},
        &client->config, transport);
    return PLAZA_OK;
}

plaza_status plaza_client_enter(plaza_client *client, const plaza_pose *pose, plaza_error *error) {
    bool has_returned =
        client->session.state == PLAZA_CLIENT_INSIDE && client->session.params.arrival == PLAZA_RESTART_MOVED;
    if (has_returned && !pose) return PLAZA_OK;
    if (client->session.state != PLAZA_CLIENT_READY) {
        return PLAZA_FAIL(error, PLAZA_ERR_STATE, "a client enters once, after PLAZA_EVENT_READY");
    }
    if (pose) {
        plaza_status status = plaza_client_check_pose(client, pose, error);
        if (status != PLAZA_OK) return status;
        if (!client->loader.park->info.enter_anywhere) {
            return PLAZA_FAIL(error, PLAZA_ERR_ARGUMENT, "this park is entered at its spawn points only; pass no pose");
        }
        if (!plaza_park_has_room(client->loader.park, pose->position)) {
            return PLAZA_FAIL(error, PLAZA_ERR_ARGUMENT, "[%g, %g, %g] is inside a solid", pose->position.x,
                              pose->position.y, pose->position.z);
        }
    }
    plaza_local_avatar_place(&client->local, pose ? *pose : client->session.params.spawn);
    client->entering = client->was_inside = true;
    return PLAZA_OK;
}

static void report(plaza_client *client, uint32_t kind, int32_t reason, uint32_t fixture, int64_t time_us) {
    plaza_events_push(&client->events,
                      (plaza_event){.kind = kind, .reason = reason, .fixture = fixture, .time_us = time_us});
}

/* Reports the end of every zone, avatar, prop, request and action that the host knows of, and then the event `kind`. */
static void report_end(plaza_client *client, uint32_t kind, int32_t reason) {
    int64_t now_us = client->session.now_us;
    while (client->zone_count) {
        report(client, PLAZA_EVENT_ZONE_EXITED, PLAZA_ZONE_CONNECTION_LOST, client->zones[--client->zone_count],
               now_us);
    }
    plaza_remote_avatars_release(&client->remotes, now_us);
    plaza_client_far_crowd_clear(&client->far_crowd);
    plaza_client_play_clear(&client->play, client->loader.park);
    plaza_client_global_state_clear(&client->global, now_us);
    plaza_client_requests_clear(&client->requests, now_us);
    plaza_action_player_end(&client->action_player, &client->events, client->avatar, now_us);
    report(client, kind, reason, 0, now_us);
}

void plaza_client_disconnect(plaza_client *client) {
    if (client->session.state == PLAZA_CLIENT_OFFLINE) return;
    plaza_client_session_leave(&client->session);
    if (client->session.state == PLAZA_CLIENT_OFFLINE) report_end(client, PLAZA_EVENT_DISCONNECTED, PLAZA_OK);
}

/* ---- The update */

static plaza_status on_welcome(plaza_client *client, plaza_error *error) {
    if (client->remotes.list) {
        if (!client->reported_interrupted) report(client, PLAZA_EVENT_INTERRUPTED, 0, 0, client->session.now_us);
        report_end(client, PLAZA_EVENT_RESTARTED, client->session.params.arrival);
    }
    client->was_inside &= client->session.params.arrival == PLAZA_RESTART_MOVED;
    client->local = (plaza_local_avatar){0};
    plaza_local_avatar_place(&client->local, client->session.params.spawn);
    client->action_player = (plaza_action_player){0};
    client->avatar = client->session.params.avatar;
    client->requests.profile = client->profile;
    client->entering = client->reported_complete = client->reported_interrupted = false;
    if (!plaza_remote_avatars_init(&client->remotes, &client->allocator, &client->session.params, &client->events)) {
        return PLAZA_OUT_OF_MEMORY(error);
    }
    return plaza_park_loader_begin(&client->loader, &client->session, error);
}

static plaza_status on_changes(plaza_client *client, const Plaza__Changes *changes, plaza_error *error) {
    plaza_status status = plaza_apply_changes(client->loader.park, changes, error);
    if (status == PLAZA_OK) plaza_client_play_take_changes(&client->play, changes);
    for (size_t i = 0; status == PLAZA_OK && client->session.state >= PLAZA_CLIENT_READY && i < changes->n_fixtures;
         i++) {
        report(client, PLAZA_EVENT_FIXTURE_CHANGED, 0, changes->fixtures[i]->index, client->session.now_us);
    }
    return status;
}

static int64_t local_time_us(const plaza_client *client, int64_t server_ms) {
    return server_ms * 1000 - client->session.clock.offset_us;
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
    report(client, inside ? PLAZA_EVENT_ZONE_EXITED : PLAZA_EVENT_ZONE_ENTERED, (int32_t)event->reason, event->zone,
           local_time_us(client, event->time_ms));
    return PLAZA_OK;
}

static plaza_status on_snapshot(plaza_client *client, const Plaza__Snapshot *part, plaza_error *error) {
    plaza_status status = plaza_remote_avatars_apply(&client->remotes, &client->session, part)
                              ? PLAZA_OK
                              : PLAZA_FAIL(error, PLAZA_ERR_PROTOCOL, "the server sent a malformed Snapshot");
    for (size_t i = 0; status == PLAZA_OK && i < part->n_posts; i++) {
        status = plaza_client_global_state_apply(&client->global, client->loader.park, part->posts[i],
                                                 client->session.now_us, error);
    }
    return status;
}

static void report_launch(plaza_client *client) {
    report(client, PLAZA_EVENT_LAUNCHED, 0, 0, client->session.now_us);
}

static plaza_status on_message(plaza_client *client, const Plaza__ServerMessage *message, plaza_error *error) {
    switch (message->kind_case) {
    case PLAZA__SERVER_MESSAGE__KIND_WELCOME: return on_welcome(client, error);
    case PLAZA__SERVER_MESSAGE__KIND_CHANGES: return on_changes(client, message->changes, error);
    case PLAZA__SERVER_MESSAGE__KIND_ZONE_EVENT: return on_zone_event(client, message->zone_event, error);
    case PLAZA__SERVER_MESSAGE__KIND_ANNOUNCEMENT:
        plaza_events_push_with(&client->events,
                               (plaza_event){.kind = PLAZA_EVENT_ANNOUNCEMENT, .time_us = client->session.now_us},
                               (plaza_event_contents){.text = message->announcement->text});
        return PLAZA_OK;
    case PLAZA__SERVER_MESSAGE__KIND_PLACEMENT:
        plaza_local_avatar_place(&client->local, plaza_client_session_placed_pose(&client->session));
        client->local.input.yaw = client->local.pose.yaw;
        client->placed = true;
        report(client, PLAZA_EVENT_PLACED, (int32_t)message->placement->reason, 0,
               local_time_us(client, message->placement->time_ms));
        return PLAZA_OK;
    case PLAZA__SERVER_MESSAGE__KIND_GRANT:
        if (!(client->session.granted.given & PLAZA_PATCH_LAUNCH)) return PLAZA_OK;
        plaza_local_avatar_launch(&client->local, client->session.granted.launch);
        report_launch(client);
        return PLAZA_OK;
    case PLAZA__SERVER_MESSAGE__KIND_BODIES: return plaza_client_play_take_news(&client->play, message->bodies, error);
    case PLAZA__SERVER_MESSAGE__KIND_SNAPSHOT: return on_snapshot(client, message->snapshot, error);
    case PLAZA__SERVER_MESSAGE__KIND_MOTION:
        if (plaza_remote_avatars_apply_motion(&client->remotes, &client->session, message->motion)) return PLAZA_OK;
        return PLAZA_FAIL(error, PLAZA_ERR_PROTOCOL, "the server sent a malformed Motion");
    case PLAZA__SERVER_MESSAGE__KIND_CROWD_MAP:
        if (plaza_client_far_crowd_take(&client->far_crowd, &client->session, &client->remotes,
                                        client->local.pose.position, message->crowd_map)) {
            return PLAZA_OK;
        }
        return PLAZA_FAIL(error, PLAZA_ERR_PROTOCOL, "the server sent a malformed CrowdMap");
    default: return plaza_client_requests_receive(&client->requests, &client->session, message, error);
    }
}

static void receive(plaza_client *client) {
    plaza_decoder decoder;
    for (const Plaza__ServerMessage *message; (message = plaza_client_session_receive(&client->session, &decoder));) {
        plaza_error error;
        if (on_message(client, message, &error) != PLAZA_OK) plaza_client_session_end(&client->session, &error);
        plaza_decoder_release(&decoder);
    }
}

/* The meshes nearest to the avatar come first. */
static void load_park(plaza_client *client) {
    plaza_client_session *session = &client->session;
    plaza_error error;
    plaza_vec3 place =
        session->state == PLAZA_CLIENT_CONNECTING ? session->params.spawn.position : client->local.pose.position;
    if (plaza_park_loader_absorb(&client->loader, session, &error) != PLAZA_OK) {
        plaza_client_session_end(session, &error);
        return;
    }
    plaza_park_loader_request(&client->loader, session, place);
    if (session->park && !session->has_ground) {
        session->has_ground = plaza_park_loader_known_radius(&client->loader, place) > ENTRY_RADIUS;
    }
}

static void report_connection(plaza_client *client) {
    const plaza_reconnect *reconnect = &client->session.reconnect;
    if (reconnect->interrupted != client->reported_interrupted) {
        report(client, reconnect->interrupted ? PLAZA_EVENT_INTERRUPTED : PLAZA_EVENT_RESUMED, 0, 0,
               client->session.now_us);
    }
    if (plaza_reconnect_needs_ticket(reconnect) && !client->reported_ticket_needed) {
        report(client, PLAZA_EVENT_TICKET_NEEDED, 0, 0, client->session.now_us);
    }
    if (reconnect->queue_position && reconnect->queue_position != client->reported_position) {
        plaza_events_push(&client->events, (plaza_event){.kind = PLAZA_EVENT_QUEUED,
                                                         .time_us = client->session.now_us,
                                                         .number = reconnect->queue_position});
    }
    client->reported_position = reconnect->queue_position;
    client->reported_interrupted = reconnect->interrupted;
    client->reported_ticket_needed = plaza_reconnect_needs_ticket(reconnect);
}

void plaza_client_update(plaza_client *client, int64_t now_us) {
    plaza_client_session *session = &client->session;
    uint32_t state = session->state;
    if (state == PLAZA_CLIENT_OFFLINE) return;
    client->placed = false;
    plaza_client_session_begin(session, now_us);
    plaza_client_session_note_stall(session);
    /* The host's pose goes first. It was chosen before any correction that is about to arrive. */
    if (state == PLAZA_CLIENT_INSIDE && !session->posture.kind) {
        plaza_local_avatar_advance(&client->local, session,
                                   plaza_park_loader_known_radius(&client->loader, client->local.pose.position));
        if (client->local.was_launched) report_launch(client);
    } else if (state == PLAZA_CLIENT_INSIDE) {
        plaza_local_avatar_sit(&client->local, session);
    }
    if (state == PLAZA_CLIENT_READY && client->entering) plaza_client_session_enter(session, &client->local.pose);
    receive(client);
    if (session->welcomed && session->state != PLAZA_CLIENT_OFFLINE) load_park(client);
    if (plaza_client_session_take_lookups_due(session)) {
        plaza_remote_avatars_look_up(&client->remotes, session, client->local.pose.position);
    }
    if (session->state == PLAZA_CLIENT_INSIDE) {
        plaza_client_play_predict(&client->play, &client->remotes, &client->local, client->placed);
    }
    session->tracking = client->tracking.parts ? &client->tracking : NULL;
    session->wants_crowd = client->far_crowd.capacity > 0;
    plaza_client_session_finish(session);
    if (client->login.credential_is_new) report(client, PLAZA_EVENT_CREDENTIAL, 0, 0, session->now_us);
    client->login.credential_is_new = false;
    if (session->state != PLAZA_CLIENT_OFFLINE) report_connection(client);

    if (session->state == PLAZA_CLIENT_OFFLINE) {
        report_end(client, PLAZA_EVENT_DISCONNECTED, session->ending.status);
    } else if (session->state == PLAZA_CLIENT_READY && state != PLAZA_CLIENT_READY) {
        client->entering = client->was_inside;
        report(client, PLAZA_EVENT_READY, 0, 0, session->now_us);
    } else if (session->state >= PLAZA_CLIENT_INSIDE) {
        plaza_remote_avatars_advance(&client->remotes, session, client->config.playback);
        plaza_client_play_show(&client->play, client->loader.park, &client->remotes, &client->local);
        plaza_client_requests_advance(&client->requests, session);
        plaza_scene_advance(client);
        plaza_client_far_crowd_advance(&client->far_crowd, session);
    }
    if (session->state >= PLAZA_CLIENT_READY && session->has_ground && !client->reported_complete &&
        session->park->info.missing_meshes == 0) {
        client->reported_complete = true;
        report(client, PLAZA_EVENT_PARK_COMPLETE, 0, 0, session->now_us);
    }
}

int32_t plaza_client_poll(plaza_client *client, plaza_event *event, uint32_t size) {
    plaza_event next;
    if (!plaza_events_pop(&client->events, &next)) return 0;
    plaza_copy_struct(event, size, &next, sizeof next);
    return 1;
}

const char *plaza_client_event_text(const plaza_client *client) {
    return plaza_events_payload(&client->events)->text;
}

void plaza_client_get_info(const plaza_client *client, plaza_client_info *info, uint32_t size) {
    plaza_client_info whole = plaza_client_session_info(&client->session);
    whole.held = client->local.held;
    plaza_copy_struct(info, size, &whole, sizeof whole);
}

const plaza_error *plaza_client_disconnect_reason(const plaza_client *client) {
    static const plaza_error none;
    return client->session.state == PLAZA_CLIENT_OFFLINE ? &client->session.ending : &none;
}

const plaza_park *plaza_client_park(const plaza_client *client) {
    return client->loader.park;
}
