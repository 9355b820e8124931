#include "client-sdk/core/session.h"

#include "protocol/park/changes.h"
#include "protocol/park/physics.h"
#include <assert.h>

static_assert((int)PLAZA_NAME_MAX == PLAZA_MAX_NAME && (int)PLAZA_OUTFIT_SLOTS == PLAZA_MAX_OUTFIT_SLOTS &&
                  (int)PLAZA_OUTFIT_ITEM_MAX == PLAZA_MAX_STRING && (int)PLAZA_TICKET_MAX == PLAZA_MAX_TICKET,
              "the public limits are the protocol's");
static_assert((int)PLAZA_CHANNEL_RELIABLE == PLAZA_RELIABLE && (int)PLAZA_CHANNEL_UNRELIABLE == PLAZA_UNRELIABLE,
              "the public channels are the protocol's");
static_assert((int)PLAZA_RESTART_MOVED == PLAZA__WELCOME__ARRIVAL__MOVED &&
                  (int)PLAZA_RESTART_PORTAL == PLAZA__WELCOME__ARRIVAL__PORTAL,
              "the public reasons for a restart are the protocol's");

enum {
    /* The clock is set by a burst of pings, and kept right by uploads and snapshots. */
    PING_INTERVAL_US = 15000,
    TRIPS_TO_ENTER = 12,
    TRIPS_TO_PING = 24,
    /* Waiting for the server's tick spreads trip times over the tick's length. If the network adds jitter to that, the
     * clock needs many more trips. */
    STEADY_SPREAD_US = PLAZA_TICK_US + 5000,
    TRIPS_THROUGH_JITTER = 200,
    CROWDED_PING_INTERVAL_US = 4000000,
    QUEUED_US = 250000, /* A trip that is this much slower than usual may have waited behind the Pings themselves. */
    KEEP_ALIVE_US = 1000000,
    TRACKING_END_REPEATS = 3,
    LATE_READ_US = 250000, /* After so long between updates, nobody knows when a message arrived. */
    SUSPENSION_US = 1000000,
    SILENCE_SLACK_US =
        /* Silence beyond what the snapshot rate and the round trip explain, before another connection is dialled. */
    600000,
};
/* How far off its platform a rider may be. It is below the server's slack by more than rounding. */
#define ABOARD_SLACK 0.01F

static void send_message(plaza_client_session *session, plaza_channel channel, Plaza__ClientMessage *message) {
    plaza_reconnect_send(&session->reconnect, channel, message);
}

void plaza_client_session_open(plaza_client_session *session, plaza_client_identity identity,
                               const plaza_client_config *config, const plaza_transport *transport) {
    *session =
        (plaza_client_session){.state = PLAZA_CLIENT_CONNECTING, .allocator = identity.allocator, .config = *config};
    plaza_reconnect_open(&session->reconnect, identity, transport);
}

void plaza_client_session_end(plaza_client_session *session, const plaza_error *reason) {
    if (session->state == PLAZA_CLIENT_OFFLINE) return;
    bool leaving = session->state == PLAZA_CLIENT_LEAVING;
    const char *address = session->reconnect.transport.address;
    session->ending = reason && !leaving ? *reason : (plaza_error){0};
    if (reason && !leaving && address) plaza_error_prefix(&session->ending, address);
    session->state = PLAZA_CLIENT_OFFLINE;
    plaza_download_release(&session->download);
    plaza_reconnect_close(&session->reconnect, leaving, session->ending.status);
}

void plaza_client_session_begin(plaza_client_session *session, int64_t now_us) {
    if (!session->started) {
        session->now_us = session->heard_us = now_us;
        plaza_reconnect_start(&session->reconnect, now_us);
    }
    session->started = true;
    session->elapsed_us = PLAZA_MAX(now_us - session->now_us, 0);
    session->now_us += session->elapsed_us;
    /* While the host was not running, it was not the server that was silent. */
    if (session->elapsed_us > SUSPENSION_US) session->heard_us += session->elapsed_us - SUSPENSION_US;
    bool inside = session->state >= PLAZA_CLIENT_INSIDE;
    bool stepped = plaza_clock_advance(&session->clock, session->now_us, inside);
    session->discontinuous = stepped || session->elapsed_us > SUSPENSION_US;
}

void plaza_client_session_note_stall(plaza_client_session *session) {
    if (session->state != PLAZA_CLIENT_INSIDE || session->elapsed_us <= LATE_READ_US) return;
    session->stalled_ms = (uint32_t)plaza_clamp(session->elapsed_us / 1000, session->stalled_ms, UINT32_MAX);
}

plaza_client_info plaza_client_session_info(const plaza_client_session *session) {
    return (plaza_client_info){
        .avatar = session->params.avatar,
        .server_time_us = session->state >= PLAZA_CLIENT_READY ? plaza_client_session_server_us(session) : 0,
        .snapshots = session->receiver.regular_count,
        .state = session->state,
        .interrupted = session->reconnect.interrupted,
        .queue_position = session->reconnect.queue_position,
        .room = session->params.room,
        .park_time_us = session->state >= PLAZA_CLIENT_READY
                            ? plaza_client_session_server_us(session) + session->params.epoch_us
                            : 0,
        .stage_delay_ms = (uint32_t)(plaza_client_session_stage_delay_us(session) / 1000),
        .max_visible = session->params.max_visible,
        .view_radius = session->params.view_radius,
        .upload_interval_ms = session->params.upload_interval_ms,
        .snapshot_interval_ms = session->params.snapshot_interval_ms,
        .round_trip_ms = (uint32_t)(session->clock.round_trip_us / 1000),
        .delay_ms = (uint32_t)((session->receiver.delay_us + plaza_client_session_usual_age_us(session)) / 1000)};
}

/* ---- Uploads */

/* The end of tracking is sent as a few poses without parts. */
static size_t write_tracking(plaza_client_session *session, uint8_t out[PLAZA_TRACKED_MAX_SIZE]) {
    if (session->state != PLAZA_CLIENT_INSIDE || (!session->tracking && !session->tracking_repeats)) return 0;
    session->tracking_repeats = session->tracking ? TRACKING_END_REPEATS : session->tracking_repeats - 1;
    plaza_tracked_sample sample =
        plaza_tracking_pack(session->tracking ? session->tracking : &(plaza_tracking){0},
                            session->park->info.avatar_height, plaza_client_session_server_us(session) / 1000);
    return plaza_write_tracked(&sample, out);
}

static void send_upload(plaza_client_session *session, bool leaving) {
    uint8_t path[PLAZA_PATH_MAX_SIZE], tracking[PLAZA_TRACKED_MAX_SIZE];
    const plaza_path *samples = &session->sampler.unacknowledged;
    Plaza__Upload upload = PLAZA__UPLOAD__INIT;
    upload.sequence = ++session->upload;
    upload.epoch = session->epoch;
    if (samples->count) {
        upload.path.data = path;
        upload.path.len = plaza_write_upload(&session->codec, samples->samples, samples->count, path, sizeof path).size;
    }
    upload.snapshot = session->acknowledged_snapshot = session->receiver.whole;
    upload.overdue = session->said_overdue = plaza_client_session_server_us(session) >= session->receiver.overdue_us;
    if (session->reconnect.heard != session->acknowledged_heard) upload.heard = session->reconnect.heard;
    upload.want_profiles = session->lookups.profiles;
    upload.n_want_profiles = session->lookups.profile_count;
    upload.want_strings = session->lookups.strings;
    upload.n_want_strings = session->lookups.string_count;
    upload.lacks_names = session->lookups.lacks_names;
    upload.stalled_ms = session->stalled_ms;
    upload.tracking = (ProtobufCBinaryData){write_tracking(session, tracking), tracking};
    upload.wants_crowd = session->wants_crowd;
    session->lookups.profile_count = session->lookups.string_count = session->stalled_ms = 0;
    session->lookups.lacks_names = false;
    session->uploads[session->upload % PLAZA_REMEMBERED_UPLOADS] =
        (struct plaza_sent_upload){session->now_us, session->sampler.last.time_ms, session->reconnect.heard};
    session->has_samples = false;

    if (leaving) {
        Plaza__Leave leave = PLAZA__LEAVE__INIT;
        leave.last = &upload;
        send_message(session, PLAZA_RELIABLE, &PLAZA_TO_SERVER(LEAVE, leave, &leave));
    } else {
        send_message(session, PLAZA_UNRELIABLE, &PLAZA_TO_SERVER(UPLOAD, upload, &upload));
    }
}

static bool upload_is_due(const plaza_client_session *session) {
    bool overdue = plaza_client_session_server_us(session) >= session->receiver.overdue_us;
    if (session->has_samples || (overdue && !session->said_overdue)) return true;
    int64_t waited_us = session->now_us - session->uploads[session->upload % PLAZA_REMEMBERED_UPLOADS].local_us;
    if (waited_us >= KEEP_ALIVE_US) return true;
    /* While the avatar moves, anything else rides with its next samples. */
    if (!session->sampler.last.resting) return false;
    /* A tracked pose leaves in the frame that is nearest to its time. */
    if ((session->tracking || session->tracking_repeats) &&
        waited_us + session->elapsed_us / 2 >= session->sampler.interval_ms * 1000) {
        return true;
    }
    if (waited_us < session->sampler.interval_ms * 1000) return false;
    return overdue || session->sampler.unacknowledged.count ||
           session->acknowledged_snapshot != session->receiver.whole;
}

void plaza_client_session_enter(plaza_client_session *session, const plaza_pose *pose) {
    int64_t now_us = plaza_client_session_server_us(session);
    plaza_pose first = *pose;
    first.platform = 0;
    plaza_sampler_start(&session->sampler, session->park, &session->codec, &first, now_us);
    plaza_snapshot_receiver_start(&session->receiver, (int64_t)session->params.snapshot_interval_ms * 1000,
                                  session->clock.round_trip_us, now_us);
    session->uploads[0].local_us = session->heard_us = session->now_us;
    session->state = PLAZA_CLIENT_INSIDE;

    uint8_t path[PLAZA_PATH_MAX_SIZE];
    Plaza__Enter enter = PLAZA__ENTER__INIT;
    enter.path.data = path;
    enter.path.len = plaza_write_upload(&session->codec, &session->sampler.last, 1, path, sizeof path).size;
    send_message(session, PLAZA_RELIABLE, &PLAZA_TO_SERVER(ENTER, enter, &enter));
}

void plaza_client_session_move(plaza_client_session *session, plaza_pose *pose, int64_t local_us) {
    if (session->state != PLAZA_CLIENT_INSIDE || session->posture.kind) return;
    int64_t time_us = local_us + session->clock.offset_us;
    plaza_pose at_rest = plaza_park_pose_at_rest(session->park, *pose, time_us);
    if (pose->platform && !plaza_park_is_aboard(session->park, pose->platform, at_rest.position, ABOARD_SLACK)) {
        pose->platform = 0;
        at_rest = *pose;
    }
    session->has_samples |= plaza_sampler_add(&session->sampler, &at_rest, time_us);
}

void plaza_client_session_leave(plaza_client_session *session) {
    if (session->state == PLAZA_CLIENT_OFFLINE || session->state == PLAZA_CLIENT_LEAVING) return;
    if (!session->welcomed) {
        plaza_client_session_end(session, NULL);
        return;
    }
    if (session->state == PLAZA_CLIENT_INSIDE) plaza_sampler_flush(&session->sampler);
    send_upload(session, true);
    session->state = PLAZA_CLIENT_LEAVING;
    session->leaving_us = session->now_us;
}

uint32_t plaza_client_session_ask(plaza_client_session *session, Plaza__Ask *ask) {
    ask->deadline_ms = (plaza_client_session_server_us(session) + PLAZA_ASK_PATIENCE_US) / 1000;
    send_message(session, PLAZA_RELIABLE, &PLAZA_TO_SERVER(ASK, ask, ask));
    return session->reconnect.outbox.sent;
}

/* ---- The handshake */

static void confirm_park(plaza_client_session *session) {
    Plaza__ParkKnown known = PLAZA__PARK_KNOWN__INIT;
    known.revision = session->revision;
    known.time_ms = session->state == PLAZA_CLIENT_INSIDE ? plaza_client_session_server_us(session) / 1000 : 0;
    send_message(session, PLAZA_RELIABLE, &PLAZA_TO_SERVER(PARK_KNOWN, park_known, &known));
}

static void fetch_if_due(plaza_client_session *session) {
    uint32_t chunks[PLAZA_MAX_FETCH];
    Plaza__Fetch fetch = PLAZA__FETCH__INIT;
    fetch.chunks = chunks;
    fetch.n_chunks = plaza_download_take_requests(&session->download, chunks, session->now_us);
    if (fetch.n_chunks) send_message(session, PLAZA_UNRELIABLE, &PLAZA_TO_SERVER(FETCH, fetch, &fetch));
}

plaza_status plaza_client_session_start_download(plaza_client_session *session, plaza_error *error) {
    bool started = plaza_download_start(&session->download, session->allocator, session->params.content_size,
                                        session->params.chunk_size);
    return started ? PLAZA_OK : PLAZA_OUT_OF_MEMORY(error);
}

void plaza_client_session_use_park(plaza_client_session *session, const plaza_park *park) {
    session->park = park;
    session->codec =
        plaza_codec_make(plaza_park_boundary(park), session->params.slot_bits, session->params.path_step_ms);
    confirm_park(session);
}

/* The time from one Ping to the next. */
static int64_t ping_interval_us(const plaza_client_session *session) {
    const plaza_clock *clock = &session->clock;
    int64_t idle_us = session->state == PLAZA_CLIENT_INSIDE ? INT64_MAX : KEEP_ALIVE_US;
    if (session->now_us - session->heard_us >= KEEP_ALIVE_US) return idle_us;
    if (plaza_clock_trips(clock) < TRIPS_TO_PING || !session->clock_confirmed) return PING_INTERVAL_US;
    bool jitters = clock->spread_us > STEADY_SPREAD_US && !session->network_queues;
    if (!jitters || plaza_clock_trips(clock) >= TRIPS_THROUGH_JITTER) return idle_us;
    return session->server_is_crowded ? PLAZA_MIN(CROWDED_PING_INTERVAL_US, idle_us) : 2 * PING_INTERVAL_US;
}

static void ping_if_due(plaza_client_session *session) {
    if (session->now_us - session->pinged_us < ping_interval_us(session)) return;
    session->pinged_us = session->now_us;
    Plaza__Ping ping = PLAZA__PING__INIT;
    ping.client_time_us = session->now_us;
    send_message(session, PLAZA_UNRELIABLE, &PLAZA_TO_SERVER(PING, ping, &ping));
}

/* ---- Receiving. Each handler returns whether the caller should see the message too. */

static bool reject(plaza_client_session *session, const char *what) {
    plaza_error error;
    plaza_error_set(&error, PLAZA_ERR_PROTOCOL, "the server sent %s", what);
    plaza_client_session_end(session, &error);
    return false;
}

static void on_connection_lost(plaza_client_session *session, const plaza_error *reason) {
    if (plaza_reconnect_on_closed(&session->reconnect, reason->status, session->now_us)) {
        if (reason->status != PLAZA_ERR_NETWORK || !session->welcomed) session->ending = *reason;
    } else {
        plaza_client_session_end(session, reason);
    }
}

static bool on_goodbye(plaza_client_session *session, const Plaza__Goodbye *goodbye) {
    plaza_error error;
    plaza_error_set(&error,
                    goodbye->reason == PLAZA__GOODBYE__REASON__ASKED ? PLAZA_ERR_REFUSED
                                                                     : plaza_goodbye_status(goodbye->reason),
                    "%s", goodbye->message);
    on_connection_lost(session, &error);
    return false;
}

static bool within(int64_t value, int64_t low, int64_t high) {
    return value >= low && value <= high;
}

static void set_upload_interval(plaza_client_session *session) {
    uint32_t usual_ms = session->params.upload_interval_ms, close_ms = session->close_interval_ms;
    session->sampler.interval_ms = close_ms ? PLAZA_MIN(close_ms, usual_ms) : usual_ms;
}

static bool on_rates(plaza_client_session *session, const Plaza__Rates *rates) {
    if (!rates || !within(rates->upload_interval_ms, 1, 10000) || !within(rates->snapshot_interval_ms, 1, 10000) ||
        !within(rates->max_visible, 1, session->params.most_visible)) {
        return reject(session, "Rates that make no sense");
    }
    session->params.upload_interval_ms = rates->upload_interval_ms;
    set_upload_interval(session);
    session->params.snapshot_interval_ms = rates->snapshot_interval_ms;
    session->params.max_visible = rates->max_visible;
    plaza_snapshot_receiver_retime(&session->receiver, (int64_t)rates->snapshot_interval_ms * 1000);
    return true;
}

/* Resets the session for a second Welcome. The clock is reset too, since the server may be another. */
static void start_over(plaza_client_session *session) {
    plaza_download_release(&session->download);
    *session = (plaza_client_session){.state = PLAZA_CLIENT_CONNECTING,
                                      .allocator = session->allocator,
                                      .config = session->config,
                                      .reconnect = session->reconnect,
                                      .started = true,
                                      .opened = true,
                                      .now_us = session->now_us,
                                      .heard_us = session->now_us};
}

static bool on_welcome(plaza_client_session *session, const Plaza__Welcome *welcome) {
    plaza_pose spawn = {.position = plaza_vec3_from_wire(welcome->spawn), .yaw = welcome->spawn_yaw};
    if (!within(welcome->slot_bits, 1, PLAZA_MAX_SLOT_BITS) || !within(welcome->path_step_ms, 1, 10000) ||
        !within(welcome->max_visible, 1, PLAZA_MAX_VISIBLE) || !vec3_is_finite(spawn.position) ||
        !isfinite(spawn.yaw) || !within(welcome->content_size, 1, PLAZA_MAX_CONTENT) ||
        !within(welcome->epoch_us, -PLAZA_MAX_TIME_US, PLAZA_MAX_TIME_US) ||
        !within(welcome->park_size, 1, welcome->content_size) ||
        !within(welcome->chunk_size, 256, PLAZA_MAX_SERVER_MESSAGE) ||
        !plaza_reconnect_on_welcome(&session->reconnect, welcome)) {
        return reject(session, "a Welcome that makes no sense");
    }
    if (session->state == PLAZA_CLIENT_LEAVING) {
        session->state = PLAZA_CLIENT_CONNECTING; /* So that the new session is sent a Leave too. */
        plaza_client_session_end(session, NULL);
        return false;
    }
    if (session->welcomed) start_over(session);
    session->welcomed = true;
    session->pinged_us = session->now_us - KEEP_ALIVE_US;
    session->params = (plaza_client_session_params){.avatar = welcome->avatar_id,
                                                    .slot_bits = welcome->slot_bits,
                                                    .path_step_ms = welcome->path_step_ms,
                                                    .most_visible = welcome->max_visible,
                                                    .view_radius = welcome->view_radius,
                                                    .park_hash = welcome->park_hash,
                                                    .park_size = welcome->park_size,
                                                    .content_size = welcome->content_size,
                                                    .chunk_size = welcome->chunk_size,
                                                    .park_revision = welcome->park_revision,
                                                    .spawn = spawn,
                                                    .room = welcome->room,
                                                    .arrival = (int32_t)welcome->arrival,
                                                    .epoch_us = welcome->epoch_us};
    return on_rates(session, welcome->rates);
}

static bool is_timely(const plaza_client_session *session) {
    return session->elapsed_us <= LATE_READ_US;
}

static bool on_pong(plaza_client_session *session, const Plaza__Pong *pong) {
    if (!within(pong->time_us, 0, PLAZA_MAX_TIME_US) ||
        !within(pong->client_time_us, session->now_us - PLAZA_MAX_TIME_US, session->now_us)) {
        return reject(session, "a Pong that makes no sense");
    }
    if (session->clock.up.count == 0) session->first_pong_us = session->now_us;
    session->clock_confirmed |= pong->client_time_us >= session->first_pong_us;
    session->server_is_crowded = pong->crowded;
    session->network_queues = session->now_us - pong->client_time_us > session->clock.round_trip_us + QUEUED_US;
    if (!session->network_queues) plaza_download_end_backoff(&session->download);
    plaza_clock_went_up(&session->clock, pong->client_time_us, pong->time_us);
    if (is_timely(session) || session->clock.down.count < TRIPS_TO_ENTER) {
        plaza_clock_came_down(&session->clock, pong->time_us, session->now_us);
    }
    return false;
}

static bool on_placement(plaza_client_session *session, const Plaza__Placement *placement) {
    if (session->state != PLAZA_CLIENT_INSIDE) return false;
    plaza_pose pose = session->sampler.previous;
    pose.position = plaza_vec3_from_wire(placement->position);
    pose.yaw = placement->yaw;
    pose.platform = placement->platform;
    if (!vec3_is_finite(pose.position) || !isfinite(pose.yaw) || pose.platform > session->park->info.platform_count ||
        !within(placement->time_ms, 0, PLAZA_MAX_TIME_US / 1000)) {
        return reject(session, "a Placement that makes no sense");
    }
    session->epoch = placement->epoch;
    session->posture = plaza_posture_from_wire(placement->posture);
    plaza_sampler_start(&session->sampler, session->park, &session->codec, &pose, placement->time_ms * 1000);
    session->has_samples = plaza_sampler_add(&session->sampler, &pose, plaza_client_session_server_us(session));
    /* They belong to the old epoch. */
    for (size_t i = 0; i < PLAZA_REMEMBERED_UPLOADS; i++) session->uploads[i].through_ms = 0;
    return true;
}

/* Confirms the Changes to the server at once, so the caller must apply them in this same update. */
static bool on_grant(plaza_client_session *session, const Plaza__Grant *grant) {
    plaza_patch patch = plaza_patch_from_wire(grant->patch);
    if (!plaza_patch_is_sound(&patch)) return reject(session, "a Grant that makes no sense");
    session->granted = patch;
    session->keys = grant->keys & PLAZA_ALL_KEYS;
    Plaza__Granted granted = PLAZA__GRANTED__INIT;
    granted.number = grant->number;
    granted.time_ms = session->state == PLAZA_CLIENT_INSIDE ? plaza_client_session_server_us(session) / 1000 : 0;
    send_message(session, PLAZA_RELIABLE, &PLAZA_TO_SERVER(GRANTED, granted, &granted));
    return true;
}

static bool on_changes(plaza_client_session *session, const Plaza__Changes *changes) {
    if (!session->park || (changes->n_fixtures == 0 && !changes->revision)) {
        return reject(session, "Changes that make no sense");
    }
    session->revision = changes->revision ? changes->revision : changes->fixtures[changes->n_fixtures - 1]->revision;
    confirm_park(session);
    return true;
}

static bool on_chunk(plaza_client_session *session, const Plaza__Chunk *chunk) {
    if (!plaza_download_accept(&session->download, chunk, session->now_us)) {
        reject(session, "a Chunk that makes no sense");
    }
    return false;
}

static void on_acknowledgement(plaza_client_session *session, const Plaza__Snapshot *part) {
    if (part->upload <= session->acknowledged_upload || part->upload > session->upload) return;
    session->acknowledged_upload = part->upload;
    if (session->upload - part->upload >= PLAZA_REMEMBERED_UPLOADS) return;
    const struct plaza_sent_upload *sent = &session->uploads[part->upload % PLAZA_REMEMBERED_UPLOADS];
    plaza_sampler_acknowledge(&session->sampler, sent->through_ms);
    session->acknowledged_heard = sent->heard;
    plaza_clock_went_up(&session->clock, sent->local_us, session->snapshot_us - part->upload_held_us);
}

static bool on_snapshot(plaza_client_session *session, const Plaza__Snapshot *part) {
    if (session->state != PLAZA_CLIENT_INSIDE) return false;
    int64_t now_us = plaza_client_session_server_us(session),
            sent_us = plaza_client_session_sent_us(session, part->time_us);
    if (!plaza_snapshot_receiver_accept(&session->receiver, part, sent_us, now_us, is_timely(session))) return false;
    session->snapshot_us = sent_us;
    if (part->part == 0) {
        if (is_timely(session)) plaza_clock_came_down(&session->clock, sent_us, session->now_us);
        on_acknowledgement(session, part);
        session->close_interval_ms = part->close_interval_ms;
        set_upload_interval(session);
    }
    session->lookups_due |= session->receiver.whole == part->sequence;
    return true;
}

static bool on_redirect(plaza_client_session *session, const Plaza__Redirect *redirect) {
    if (session->state == PLAZA_CLIENT_LEAVING) {
        plaza_client_session_end(session, NULL);
    } else if (!session->reconnect.transport.redial) {
        reject(session, "the client to another, and this transport cannot redial");
    } else if (!plaza_reconnect_on_redirect(&session->reconnect, redirect, session->now_us)) {
        reject(session, "a Redirect that makes no sense");
    }
    return false;
}

/* Until the server has accepted a connection, nothing else on it counts. */
static bool on_answer(plaza_client_session *session, const Plaza__ServerMessage *message) {
    if (message->kind_case == PLAZA__SERVER_MESSAGE__KIND_WELCOME) return on_welcome(session, message->welcome);
    if (message->kind_case == PLAZA__SERVER_MESSAGE__KIND_CREDENTIAL &&
        !plaza_reconnect_on_credential(&session->reconnect, message->credential)) {
        reject(session, "a Credential that makes no sense");
    }
    if (message->kind_case == PLAZA__SERVER_MESSAGE__KIND_QUEUED) {
        if (message->queued->position) session->heard_us = session->now_us;
        if (!plaza_reconnect_on_queued(&session->reconnect, message->queued, session->now_us)) {
            reject(session, "a Queued that makes no sense");
        }
    }
    if (message->kind_case == PLAZA__SERVER_MESSAGE__KIND_RESUMED &&
        !plaza_reconnect_on_resumed(&session->reconnect, message->resumed)) {
        reject(session, "a Resumed that makes no sense");
    }
    return false;
}

static bool dispatch(plaza_client_session *session, const Plaza__ServerMessage *message) {
    if (!message) return reject(session, "a message that is not protobuf");
    if (message->kind_case == PLAZA__SERVER_MESSAGE__KIND_GOODBYE) return on_goodbye(session, message->goodbye);
    if (message->kind_case == PLAZA__SERVER_MESSAGE__KIND_REDIRECT) return on_redirect(session, message->redirect);
    if (!session->reconnect.joined) return on_answer(session, message);
    if (!plaza_reconnect_on_message(&session->reconnect, message->number)) {
        return reject(session, "a message out of turn");
    }
    switch (message->kind_case) {
    case PLAZA__SERVER_MESSAGE__KIND_SNAPSHOT: return on_snapshot(session, message->snapshot);
    case PLAZA__SERVER_MESSAGE__KIND_MOTION:
    case PLAZA__SERVER_MESSAGE__KIND_BODIES:
    case PLAZA__SERVER_MESSAGE__KIND_CROWD_MAP: return session->state == PLAZA_CLIENT_INSIDE;
    case PLAZA__SERVER_MESSAGE__KIND_PONG: return on_pong(session, message->pong);
    case PLAZA__SERVER_MESSAGE__KIND_WELCOME: return reject(session, "a second Welcome");
    case PLAZA__SERVER_MESSAGE__KIND_REPLY:
        plaza_outbox_confirm(&session->reconnect.outbox, session->allocator, message->reply->number);
        return true;
    case PLAZA__SERVER_MESSAGE__KIND_RATES: on_rates(session, message->rates); return false;
    case PLAZA__SERVER_MESSAGE__KIND_TOKEN:
        if (!plaza_reconnect_on_token(&session->reconnect, message->token)) reject(session, "a Token that is too long");
        return false;
    case PLAZA__SERVER_MESSAGE__KIND_PLACEMENT: return on_placement(session, message->placement);
    case PLAZA__SERVER_MESSAGE__KIND_CHANGES: return on_changes(session, message->changes);
    case PLAZA__SERVER_MESSAGE__KIND_GRANT: return on_grant(session, message->grant);
    case PLAZA__SERVER_MESSAGE__KIND_CHUNK: return on_chunk(session, message->chunk);
    case PLAZA__SERVER_MESSAGE__KIND_ZONE_EVENT:
        if (session->park && message->zone_event->zone < session->park->info.fixture_count &&
            within(message->zone_event->time_ms, 0, PLAZA_MAX_TIME_US / 1000)) {
            return true;
        }
        return reject(session, "a ZoneEvent that makes no sense");
    default: return true;
    }
}

/* Sets the pose for a Resume. An avatar that is re-entering after its room has moved is at its last Welcome's spawn. */
static void note_pose(plaza_client_session *session) {
    bool inside = session->state == PLAZA_CLIENT_INSIDE;
    session->reconnect.has_pose = inside || session->params.arrival == PLAZA_RESTART_MOVED;
    session->reconnect.pose = inside ? plaza_client_session_placed_pose(session) : session->params.spawn;
}

const Plaza__ServerMessage *plaza_client_session_receive(plaza_client_session *session, plaza_decoder *decoder) {
    while (session->state != PLAZA_CLIENT_OFFLINE) {
        const uint8_t *data = NULL;
        uint32_t size = 0;
        plaza_error error;
        int32_t found =
            session->reconnect.transport.receive(session->reconnect.transport.context, &data, &size, &error);
        if (found == PLAZA_TRANSPORT_IDLE) break;
        if (found == PLAZA_TRANSPORT_CLOSED) on_connection_lost(session, &error);
        if (found == PLAZA_TRANSPORT_OPENED) {
            session->opened = true;
            note_pose(session);
            plaza_reconnect_send_hello(&session->reconnect, session->now_us);
        }
        if (found != PLAZA_TRANSPORT_MESSAGE) continue;

        const Plaza__ServerMessage *message =
            plaza_decode(decoder, session->allocator, &plaza__server_message__descriptor, data, size);
        bool concerns_caller = dispatch(session, message);
        if (session->reconnect.joined) {
            session->heard_us = session->now_us;
            session->ending.status = PLAZA_OK;
        }
        if (concerns_caller) return message;
        plaza_decoder_release(decoder);
    }
    return NULL;
}

static void check_silence(plaza_client_session *session) {
    int64_t silence_us = session->now_us - session->heard_us;
    int64_t usual_us = session->state >= PLAZA_CLIENT_INSIDE ? (int64_t)session->params.snapshot_interval_ms * 1000
                                                             : 2 * KEEP_ALIVE_US;
    uint32_t limit_ms = session->welcomed ? session->config.timeout_ms : session->config.connect_timeout_ms;
    if (session->state == PLAZA_CLIENT_LEAVING && session->now_us - session->leaving_us >= PLAZA_LEAVE_TIMEOUT_US) {
        plaza_client_session_end(session, NULL);
    } else if (silence_us >= (int64_t)limit_ms * 1000) {
        plaza_error error = session->ending;
        if (error.status != PLAZA_ERR_TICKET && plaza_reconnect_needs_ticket(&session->reconnect)) {
            plaza_error_set(&error, PLAZA_ERR_TICKET, "the client was given no new ticket for %g s", limit_ms / 1000.0);
        } else if (error.status == PLAZA_OK) {
            plaza_error_set(&error, PLAZA_ERR_TIMEOUT, "%s for %g s",
                            session->opened ? "the server has been silent" : "no server has answered",
                            limit_ms / 1000.0);
        }
        plaza_client_session_end(session, &error);
    } else if (session->welcomed && silence_us > usual_us + session->clock.round_trip_us + SILENCE_SLACK_US) {
        plaza_reconnect_on_silence(&session->reconnect, session->now_us);
    }
}

void plaza_client_session_finish(plaza_client_session *session) {
    if (session->state != PLAZA_CLIENT_OFFLINE) check_silence(session);
    if (session->state == PLAZA_CLIENT_OFFLINE) return;
    bool has_park = session->has_ground && session->revision >= session->params.park_revision;
    if (session->state == PLAZA_CLIENT_CONNECTING && has_park && session->clock_confirmed &&
        plaza_clock_trips(&session->clock) >= TRIPS_TO_ENTER) {
        plaza_clock_advance(&session->clock, session->now_us, false);
        session->state = PLAZA_CLIENT_READY;
    }
    if (session->welcomed && session->state != PLAZA_CLIENT_LEAVING) {
        ping_if_due(session);
        fetch_if_due(session);
    }
    if (session->state == PLAZA_CLIENT_INSIDE && upload_is_due(session)) send_upload(session, false);
    plaza_reconnect_finish(&session->reconnect, session->now_us);
}
