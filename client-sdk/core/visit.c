#include "client-sdk/core/visit.h"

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
    /* Waiting for the tick spreads trips over its length. Where the link adds to that, it takes many more of them. */
    STEADY_SPREAD_US = PLAZA_TICK_US + 5000,
    TRIPS_THROUGH_JITTER = 200,
    CROWDED_PING_INTERVAL_US = 4000000,
    QUEUED_US = 250000, /* A trip that is this much slower than usual may have waited behind the Pings themselves. */
    KEEP_ALIVE_US = 1000000,
    LATE_READ_US = 250000, /* After so long between updates, nobody knows when a message arrived. */
    SUSPENSION_US = 1000000,
    DOUBT_US = 600000, /* Of silence beyond what the rate and the link explain, before another link is dialled. */
};
#define ABOARD_SLACK 0.01F /* Less than the server's, by more than rounding. */

static void send_message(plaza_visit *visit, plaza_channel channel, Plaza__ClientMessage *message) {
    plaza_tether_send(&visit->tether, channel, message);
}

void plaza_visit_open(plaza_visit *visit, plaza_papers papers, const plaza_client_config *config,
                      const plaza_transport *transport) {
    *visit = (plaza_visit){.state = PLAZA_CLIENT_CONNECTING, .allocator = papers.allocator, .config = *config};
    plaza_tether_open(&visit->tether, papers, transport);
}

void plaza_visit_end(plaza_visit *visit, const plaza_error *reason) {
    if (visit->state == PLAZA_CLIENT_OFFLINE) return;
    bool leaving = visit->state == PLAZA_CLIENT_LEAVING;
    const char *address = visit->tether.transport.address;
    visit->ending = reason && !leaving ? *reason : (plaza_error){0};
    if (reason && !leaving && address) plaza_error_prefix(&visit->ending, address);
    visit->state = PLAZA_CLIENT_OFFLINE;
    plaza_download_release(&visit->download);
    plaza_tether_cut(&visit->tether, leaving, visit->ending.status);
}

void plaza_visit_begin(plaza_visit *visit, int64_t now_us) {
    if (!visit->started) {
        visit->now_us = visit->heard_us = now_us;
        plaza_tether_start(&visit->tether, now_us);
    }
    visit->started = true;
    visit->elapsed_us = PLAZA_MAX(now_us - visit->now_us, 0);
    visit->now_us += visit->elapsed_us;
    /* While the host was not running, it was not the server that was silent. */
    if (visit->elapsed_us > SUSPENSION_US) visit->heard_us += visit->elapsed_us - SUSPENSION_US;
    bool inside = visit->state >= PLAZA_CLIENT_INSIDE;
    bool stepped = plaza_clock_advance(&visit->clock, visit->now_us, inside);
    visit->discontinuous = stepped || visit->elapsed_us > SUSPENSION_US;
}

void plaza_visit_note_stall(plaza_visit *visit) {
    if (visit->state != PLAZA_CLIENT_INSIDE || visit->elapsed_us <= LATE_READ_US) return;
    visit->stalled_ms = (uint32_t)plaza_clamp(visit->elapsed_us / 1000, visit->stalled_ms, UINT32_MAX);
}

plaza_client_info plaza_visit_info(const plaza_visit *visit) {
    return (plaza_client_info){.avatar = visit->terms.avatar,
                               .server_time_us = visit->state >= PLAZA_CLIENT_READY ? plaza_visit_server_us(visit) : 0,
                               .snapshots = visit->reception.regular_count,
                               .state = visit->state,
                               .interrupted = visit->tether.interrupted,
                               .queue_position = visit->tether.queue_position,
                               .room = visit->terms.room,
                               .max_visible = visit->terms.max_visible,
                               .view_radius = visit->terms.view_radius,
                               .upload_interval_ms = visit->terms.upload_interval_ms,
                               .snapshot_interval_ms = visit->terms.snapshot_interval_ms,
                               .round_trip_ms = (uint32_t)(visit->clock.round_trip_us / 1000),
                               .delay_ms =
                                   (uint32_t)((visit->reception.need_us + plaza_visit_usual_age_us(visit)) / 1000)};
}

/* ---- Uploads */

static void send_upload(plaza_visit *visit, bool leaving) {
    uint8_t path[PLAZA_PATH_MAX_SIZE];
    const plaza_path *samples = &visit->sampler.unacknowledged;
    Plaza__Upload upload = PLAZA__UPLOAD__INIT;
    upload.sequence = ++visit->upload;
    upload.epoch = visit->epoch;
    if (samples->count) {
        upload.path.data = path;
        upload.path.len = plaza_write_upload(&visit->codec, samples->samples, samples->count, path, sizeof path).size;
    }
    upload.snapshot = visit->acknowledged_snapshot = visit->reception.whole;
    upload.overdue = visit->said_overdue = plaza_visit_server_us(visit) >= visit->reception.overdue_us;
    if (visit->tether.heard != visit->acknowledged_heard) upload.heard = visit->tether.heard;
    upload.want_profiles = visit->wishes.profiles;
    upload.n_want_profiles = visit->wishes.profile_count;
    upload.want_strings = visit->wishes.strings;
    upload.n_want_strings = visit->wishes.string_count;
    upload.lacks_names = visit->wishes.lacks_names;
    upload.stalled_ms = visit->stalled_ms;
    visit->wishes.profile_count = visit->wishes.string_count = visit->stalled_ms = 0;
    visit->wishes.lacks_names = false;
    visit->uploads[visit->upload % PLAZA_VISIT_UPLOADS] =
        (struct plaza_sent_upload){visit->now_us, visit->sampler.last.time_ms, visit->tether.heard};
    visit->has_samples = false;

    if (leaving) {
        Plaza__Leave leave = PLAZA__LEAVE__INIT;
        leave.last = &upload;
        send_message(visit, PLAZA_RELIABLE, &PLAZA_TO_SERVER(LEAVE, leave, &leave));
    } else {
        send_message(visit, PLAZA_UNRELIABLE, &PLAZA_TO_SERVER(UPLOAD, upload, &upload));
    }
}

static bool upload_is_due(const plaza_visit *visit) {
    bool overdue = plaza_visit_server_us(visit) >= visit->reception.overdue_us;
    if (visit->has_samples || (overdue && !visit->said_overdue)) return true;
    int64_t waited_us = visit->now_us - visit->uploads[visit->upload % PLAZA_VISIT_UPLOADS].local_us;
    if (waited_us >= KEEP_ALIVE_US) return true;
    /* While the avatar moves, anything else rides with its next samples. */
    if (!visit->sampler.last.resting || waited_us < visit->sampler.interval_ms * 1000) return false;
    return overdue || visit->sampler.unacknowledged.count || visit->acknowledged_snapshot != visit->reception.whole;
}

void plaza_visit_enter(plaza_visit *visit, const plaza_pose *pose) {
    int64_t now_us = plaza_visit_server_us(visit);
    plaza_pose first = *pose;
    first.platform = 0;
    plaza_sampler_start(&visit->sampler, visit->park, &visit->codec, &first, now_us);
    plaza_reception_start(&visit->reception, (int64_t)visit->terms.snapshot_interval_ms * 1000,
                          visit->clock.round_trip_us, now_us);
    visit->uploads[0].local_us = visit->heard_us = visit->now_us;
    visit->state = PLAZA_CLIENT_INSIDE;

    uint8_t path[PLAZA_PATH_MAX_SIZE];
    Plaza__Enter enter = PLAZA__ENTER__INIT;
    enter.path.data = path;
    enter.path.len = plaza_write_upload(&visit->codec, &visit->sampler.last, 1, path, sizeof path).size;
    send_message(visit, PLAZA_RELIABLE, &PLAZA_TO_SERVER(ENTER, enter, &enter));
}

void plaza_visit_move(plaza_visit *visit, plaza_pose *pose, int64_t local_us) {
    if (visit->state != PLAZA_CLIENT_INSIDE) return;
    int64_t time_us = local_us + visit->clock.offset_us;
    plaza_pose at_rest = plaza_park_pose_at_rest(visit->park, *pose, time_us);
    if (pose->platform && !plaza_park_is_aboard(visit->park, pose->platform, at_rest.position, ABOARD_SLACK)) {
        pose->platform = 0;
        at_rest = *pose;
    }
    visit->has_samples |= plaza_sampler_add(&visit->sampler, &at_rest, time_us);
}

void plaza_visit_leave(plaza_visit *visit) {
    if (visit->state == PLAZA_CLIENT_OFFLINE || visit->state == PLAZA_CLIENT_LEAVING) return;
    if (!visit->welcomed) {
        plaza_visit_end(visit, NULL);
        return;
    }
    if (visit->state == PLAZA_CLIENT_INSIDE) plaza_sampler_flush(&visit->sampler);
    send_upload(visit, true);
    visit->state = PLAZA_CLIENT_LEAVING;
    visit->leaving_us = visit->now_us;
}

uint32_t plaza_visit_ask(plaza_visit *visit, Plaza__Ask *ask) {
    ask->deadline_ms = (plaza_visit_server_us(visit) + PLAZA_ASK_PATIENCE_US) / 1000;
    send_message(visit, PLAZA_RELIABLE, &PLAZA_TO_SERVER(ASK, ask, ask));
    return visit->tether.outbox.sent;
}

/* ---- The handshake */

static void confirm_park(plaza_visit *visit) {
    Plaza__ParkKnown known = PLAZA__PARK_KNOWN__INIT;
    known.revision = visit->revision;
    known.time_ms = visit->state == PLAZA_CLIENT_INSIDE ? plaza_visit_server_us(visit) / 1000 : 0;
    send_message(visit, PLAZA_RELIABLE, &PLAZA_TO_SERVER(PARK_KNOWN, park_known, &known));
}

static void fetch_if_due(plaza_visit *visit) {
    uint32_t chunks[PLAZA_MAX_FETCH];
    Plaza__Fetch fetch = PLAZA__FETCH__INIT;
    fetch.chunks = chunks;
    fetch.n_chunks = plaza_download_take_wishes(&visit->download, chunks, visit->now_us);
    if (fetch.n_chunks) send_message(visit, PLAZA_UNRELIABLE, &PLAZA_TO_SERVER(FETCH, fetch, &fetch));
}

void plaza_visit_use_park(plaza_visit *visit, const plaza_park *park) {
    visit->park = park;
    visit->codec = plaza_codec_make(plaza_park_boundary(park), visit->terms.slot_bits, visit->terms.path_step_ms);
    confirm_park(visit);
}

/* How long after the last one the next Ping is due. */
static int64_t ping_interval_us(const plaza_visit *visit) {
    const plaza_clock *clock = &visit->clock;
    int64_t idle_us = visit->state == PLAZA_CLIENT_INSIDE ? INT64_MAX : KEEP_ALIVE_US;
    if (visit->now_us - visit->heard_us >= KEEP_ALIVE_US) return idle_us;
    if (plaza_clock_trips(clock) < TRIPS_TO_PING || !visit->clock_confirmed) return PING_INTERVAL_US;
    bool jitters = clock->spread_us > STEADY_SPREAD_US && !visit->link_queues;
    if (!jitters || plaza_clock_trips(clock) >= TRIPS_THROUGH_JITTER) return idle_us;
    return visit->server_is_crowded ? PLAZA_MIN(CROWDED_PING_INTERVAL_US, idle_us) : 2 * PING_INTERVAL_US;
}

static void ping_if_due(plaza_visit *visit) {
    if (visit->now_us - visit->pinged_us < ping_interval_us(visit)) return;
    visit->pinged_us = visit->now_us;
    Plaza__Ping ping = PLAZA__PING__INIT;
    ping.client_time_us = visit->now_us;
    send_message(visit, PLAZA_UNRELIABLE, &PLAZA_TO_SERVER(PING, ping, &ping));
}

/* ---- Receiving. Each handler returns whether the caller should see the message too. */

static bool reject(plaza_visit *visit, const char *what) {
    plaza_error error;
    plaza_error_set(&error, PLAZA_ERR_PROTOCOL, "the server sent %s", what);
    plaza_visit_end(visit, &error);
    return false;
}

static void lose_link(plaza_visit *visit, const plaza_error *reason) {
    if (plaza_tether_lose(&visit->tether, reason->status, visit->now_us)) {
        if (reason->status != PLAZA_ERR_NETWORK || !visit->welcomed) visit->ending = *reason;
    } else {
        plaza_visit_end(visit, reason);
    }
}

static bool on_goodbye(plaza_visit *visit, const Plaza__Goodbye *goodbye) {
    plaza_error error;
    plaza_error_set(&error,
                    goodbye->reason == PLAZA__GOODBYE__REASON__ASKED ? PLAZA_ERR_REFUSED
                                                                     : plaza_goodbye_status(goodbye->reason),
                    "%s", goodbye->message);
    lose_link(visit, &error);
    return false;
}

static bool within(int64_t value, int64_t low, int64_t high) {
    return value >= low && value <= high;
}

static bool on_rates(plaza_visit *visit, const Plaza__Rates *rates) {
    if (!rates || !within(rates->upload_interval_ms, 1, 10000) || !within(rates->snapshot_interval_ms, 1, 10000) ||
        !within(rates->max_visible, 1, visit->terms.most_visible)) {
        return reject(visit, "Rates that make no sense");
    }
    visit->sampler.interval_ms = visit->terms.upload_interval_ms = rates->upload_interval_ms;
    visit->terms.snapshot_interval_ms = rates->snapshot_interval_ms;
    visit->terms.max_visible = rates->max_visible;
    plaza_reception_retime(&visit->reception, (int64_t)rates->snapshot_interval_ms * 1000);
    return true;
}

/* Even the clock may be another server's. */
static void start_over(plaza_visit *visit) {
    plaza_download_release(&visit->download);
    *visit = (plaza_visit){.state = PLAZA_CLIENT_CONNECTING,
                           .allocator = visit->allocator,
                           .config = visit->config,
                           .tether = visit->tether,
                           .started = true,
                           .opened = true,
                           .now_us = visit->now_us,
                           .heard_us = visit->now_us};
}

static bool on_welcome(plaza_visit *visit, const Plaza__Welcome *welcome) {
    plaza_pose spawn = {.position = plaza_vec3_from_wire(welcome->spawn), .yaw = welcome->spawn_yaw};
    if (!within(welcome->slot_bits, 1, PLAZA_MAX_SLOT_BITS) || !within(welcome->path_step_ms, 1, 10000) ||
        !within(welcome->max_visible, 1, PLAZA_MAX_VISIBLE) || !vec3_is_finite(spawn.position) ||
        !isfinite(spawn.yaw) || !within(welcome->content_size, 1, PLAZA_MAX_CONTENT) ||
        !within(welcome->park_size, 1, welcome->content_size) ||
        !within(welcome->chunk_size, 256, PLAZA_MAX_SERVER_MESSAGE) || !plaza_tether_welcome(&visit->tether, welcome)) {
        return reject(visit, "a Welcome that makes no sense");
    }
    if (visit->state == PLAZA_CLIENT_LEAVING) {
        visit->state = PLAZA_CLIENT_CONNECTING; /* The new stay has yet to be told. */
        plaza_visit_end(visit, NULL);
        return false;
    }
    if (visit->welcomed) start_over(visit);
    visit->welcomed = true;
    visit->pinged_us = visit->now_us - KEEP_ALIVE_US;
    visit->terms = (plaza_terms){.avatar = welcome->avatar_id,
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
                                 .arrival = (int32_t)welcome->arrival};
    return on_rates(visit, welcome->rates);
}

static bool is_timely(const plaza_visit *visit) {
    return visit->elapsed_us <= LATE_READ_US;
}

static bool on_pong(plaza_visit *visit, const Plaza__Pong *pong) {
    if (!within(pong->time_us, 0, PLAZA_MAX_TIME_US) ||
        !within(pong->client_time_us, visit->now_us - PLAZA_MAX_TIME_US, visit->now_us)) {
        return reject(visit, "a Pong that makes no sense");
    }
    if (visit->clock.up.count == 0) visit->first_pong_us = visit->now_us;
    visit->clock_confirmed |= pong->client_time_us >= visit->first_pong_us;
    visit->server_is_crowded = pong->crowded;
    visit->link_queues = visit->now_us - pong->client_time_us > visit->clock.round_trip_us + QUEUED_US;
    plaza_clock_went_up(&visit->clock, pong->client_time_us, pong->time_us);
    if (is_timely(visit) || visit->clock.down.count < TRIPS_TO_ENTER) {
        plaza_clock_came_down(&visit->clock, pong->time_us, visit->now_us);
    }
    return false;
}

static bool on_placement(plaza_visit *visit, const Plaza__Placement *placement) {
    if (visit->state != PLAZA_CLIENT_INSIDE) return false;
    plaza_pose pose = visit->sampler.previous;
    pose.position = plaza_vec3_from_wire(placement->position);
    pose.yaw = placement->yaw;
    pose.platform = placement->platform;
    if (!vec3_is_finite(pose.position) || !isfinite(pose.yaw) || pose.platform > visit->park->info.platform_count ||
        !within(placement->time_ms, 0, PLAZA_MAX_TIME_US / 1000)) {
        return reject(visit, "a Placement that makes no sense");
    }
    visit->epoch = placement->epoch;
    plaza_sampler_start(&visit->sampler, visit->park, &visit->codec, &pose, placement->time_ms * 1000);
    visit->has_samples = plaza_sampler_add(&visit->sampler, &pose, plaza_visit_server_us(visit));
    for (size_t i = 0; i < PLAZA_VISIT_UPLOADS; i++) visit->uploads[i].through_ms = 0; /* Of the old epoch. */
    return true;
}

/* The caller applies them in this same update, which is what the server is told. */
static bool on_changes(plaza_visit *visit, const Plaza__Changes *changes) {
    if (!visit->park || changes->n_fixtures == 0) return reject(visit, "Changes that make no sense");
    visit->revision = changes->fixtures[changes->n_fixtures - 1]->revision;
    confirm_park(visit);
    return true;
}

static bool on_chunk(plaza_visit *visit, const Plaza__Chunk *chunk) {
    if (!plaza_download_accept(&visit->download, chunk, visit->now_us)) reject(visit, "a Chunk that makes no sense");
    return false;
}

static void on_acknowledgement(plaza_visit *visit, const Plaza__Snapshot *part) {
    if (part->upload <= visit->acknowledged_upload || part->upload > visit->upload) return;
    visit->acknowledged_upload = part->upload;
    if (visit->upload - part->upload >= PLAZA_VISIT_UPLOADS) return;
    const struct plaza_sent_upload *sent = &visit->uploads[part->upload % PLAZA_VISIT_UPLOADS];
    plaza_sampler_acknowledge(&visit->sampler, sent->through_ms);
    visit->acknowledged_heard = sent->heard;
    plaza_clock_went_up(&visit->clock, sent->local_us, visit->snapshot_us - part->upload_held_us);
}

static bool on_snapshot(plaza_visit *visit, const Plaza__Snapshot *part) {
    if (visit->state != PLAZA_CLIENT_INSIDE) return false;
    int64_t now_us = plaza_visit_server_us(visit), sent_us = plaza_restore_time(part->time_us, 32, now_us + INT32_MAX);
    if (!plaza_reception_accept(&visit->reception, part, sent_us, now_us, is_timely(visit))) return false;
    visit->snapshot_us = sent_us;
    if (part->part == 0) {
        if (is_timely(visit)) plaza_clock_came_down(&visit->clock, sent_us, visit->now_us);
        on_acknowledgement(visit, part);
    }
    visit->wishes_due |= visit->reception.whole == part->sequence;
    return true;
}

static bool on_redirect(plaza_visit *visit, const Plaza__Redirect *redirect) {
    if (visit->state == PLAZA_CLIENT_LEAVING) {
        plaza_visit_end(visit, NULL);
    } else if (!visit->tether.transport.redial) {
        reject(visit, "the client to another, and this transport cannot redial");
    } else if (!plaza_tether_redirect(&visit->tether, redirect, visit->now_us)) {
        reject(visit, "a Redirect that makes no sense");
    }
    return false;
}

/* Until the server has accepted a link, nothing else on it counts. */
static bool on_answer(plaza_visit *visit, const Plaza__ServerMessage *message) {
    if (message->kind_case == PLAZA__SERVER_MESSAGE__KIND_WELCOME) return on_welcome(visit, message->welcome);
    if (message->kind_case == PLAZA__SERVER_MESSAGE__KIND_CREDENTIAL &&
        !plaza_tether_credential(&visit->tether, message->credential)) {
        reject(visit, "a Credential that makes no sense");
    }
    if (message->kind_case == PLAZA__SERVER_MESSAGE__KIND_QUEUED) {
        if (message->queued->position) visit->heard_us = visit->now_us;
        if (!plaza_tether_queue(&visit->tether, message->queued, visit->now_us)) {
            reject(visit, "a Queued that makes no sense");
        }
    }
    if (message->kind_case == PLAZA__SERVER_MESSAGE__KIND_RESUMED &&
        !plaza_tether_resume(&visit->tether, message->resumed)) {
        reject(visit, "a Resumed that makes no sense");
    }
    return false;
}

static bool dispatch(plaza_visit *visit, const Plaza__ServerMessage *message) {
    if (!message) return reject(visit, "a message that is not protobuf");
    if (message->kind_case == PLAZA__SERVER_MESSAGE__KIND_GOODBYE) return on_goodbye(visit, message->goodbye);
    if (message->kind_case == PLAZA__SERVER_MESSAGE__KIND_REDIRECT) return on_redirect(visit, message->redirect);
    if (!visit->tether.joined) return on_answer(visit, message);
    if (!plaza_tether_hear(&visit->tether, message->number)) return reject(visit, "a message out of turn");
    switch (message->kind_case) {
    case PLAZA__SERVER_MESSAGE__KIND_SNAPSHOT: return on_snapshot(visit, message->snapshot);
    case PLAZA__SERVER_MESSAGE__KIND_PONG: return on_pong(visit, message->pong);
    case PLAZA__SERVER_MESSAGE__KIND_WELCOME: return reject(visit, "a second Welcome");
    case PLAZA__SERVER_MESSAGE__KIND_REPLY:
        plaza_outbox_confirm(&visit->tether.outbox, visit->allocator, message->reply->number);
        return true;
    case PLAZA__SERVER_MESSAGE__KIND_RATES: on_rates(visit, message->rates); return false;
    case PLAZA__SERVER_MESSAGE__KIND_TOKEN:
        if (!plaza_tether_renew(&visit->tether, message->token)) reject(visit, "a Token that is too long");
        return false;
    case PLAZA__SERVER_MESSAGE__KIND_PLACEMENT: return on_placement(visit, message->placement);
    case PLAZA__SERVER_MESSAGE__KIND_CHANGES: return on_changes(visit, message->changes);
    case PLAZA__SERVER_MESSAGE__KIND_CHUNK: return on_chunk(visit, message->chunk);
    case PLAZA__SERVER_MESSAGE__KIND_ZONE_EVENT:
        if (visit->park && message->zone_event->zone < visit->park->info.fixture_count &&
            within(message->zone_event->time_ms, 0, PLAZA_MAX_TIME_US / 1000)) {
            return true;
        }
        return reject(visit, "a ZoneEvent that makes no sense");
    default: return true;
    }
}

/* One that is on its way in again is where its last Welcome put it. */
static void note_pose(plaza_visit *visit) {
    bool inside = visit->state == PLAZA_CLIENT_INSIDE;
    visit->tether.has_pose = inside || visit->terms.arrival == PLAZA_RESTART_MOVED;
    visit->tether.pose = inside ? plaza_visit_placed_pose(visit) : visit->terms.spawn;
}

const Plaza__ServerMessage *plaza_visit_receive(plaza_visit *visit, plaza_decoder *decoder) {
    while (visit->state != PLAZA_CLIENT_OFFLINE) {
        const uint8_t *data = NULL;
        uint32_t size = 0;
        plaza_error error;
        int32_t found = visit->tether.transport.receive(visit->tether.transport.context, &data, &size, &error);
        if (found == PLAZA_TRANSPORT_IDLE) break;
        if (found == PLAZA_TRANSPORT_CLOSED) lose_link(visit, &error);
        if (found == PLAZA_TRANSPORT_OPENED) {
            visit->opened = true;
            note_pose(visit);
            plaza_tether_hello(&visit->tether, visit->now_us);
        }
        if (found != PLAZA_TRANSPORT_MESSAGE) continue;

        const Plaza__ServerMessage *message =
            plaza_decode(decoder, visit->allocator, &plaza__server_message__descriptor, data, size);
        bool concerns_caller = dispatch(visit, message);
        if (visit->tether.joined) {
            visit->heard_us = visit->now_us;
            visit->ending.status = PLAZA_OK;
        }
        if (concerns_caller) return message;
        plaza_decoder_release(decoder);
    }
    return NULL;
}

static void check_silence(plaza_visit *visit) {
    int64_t silence_us = visit->now_us - visit->heard_us;
    int64_t usual_us =
        visit->state >= PLAZA_CLIENT_INSIDE ? (int64_t)visit->terms.snapshot_interval_ms * 1000 : 2 * KEEP_ALIVE_US;
    uint32_t limit_ms = visit->welcomed ? visit->config.timeout_ms : visit->config.connect_timeout_ms;
    if (visit->state == PLAZA_CLIENT_LEAVING && visit->now_us - visit->leaving_us >= PLAZA_LEAVE_TIMEOUT_US) {
        plaza_visit_end(visit, NULL);
    } else if (silence_us >= (int64_t)limit_ms * 1000) {
        plaza_error error = visit->ending;
        if (error.status != PLAZA_ERR_TICKET && plaza_tether_needs_ticket(&visit->tether)) {
            plaza_error_set(&error, PLAZA_ERR_TICKET, "the client was given no new ticket for %g s", limit_ms / 1000.0);
        } else if (error.status == PLAZA_OK) {
            plaza_error_set(&error, PLAZA_ERR_TIMEOUT, "%s for %g s",
                            visit->opened ? "the server has been silent" : "no server has answered", limit_ms / 1000.0);
        }
        plaza_visit_end(visit, &error);
    } else if (visit->welcomed && silence_us > usual_us + visit->clock.round_trip_us + DOUBT_US) {
        plaza_tether_doubt(&visit->tether, visit->now_us);
    }
}

void plaza_visit_finish(plaza_visit *visit) {
    if (visit->state != PLAZA_CLIENT_OFFLINE) check_silence(visit);
    if (visit->state == PLAZA_CLIENT_OFFLINE) return;
    bool has_park = visit->has_ground && visit->revision >= visit->terms.park_revision;
    if (visit->state == PLAZA_CLIENT_CONNECTING && has_park && visit->clock_confirmed &&
        plaza_clock_trips(&visit->clock) >= TRIPS_TO_ENTER) {
        plaza_clock_advance(&visit->clock, visit->now_us, false);
        visit->state = PLAZA_CLIENT_READY;
    }
    if (visit->welcomed && visit->state != PLAZA_CLIENT_LEAVING) {
        ping_if_due(visit);
        fetch_if_due(visit);
    }
    if (visit->state == PLAZA_CLIENT_INSIDE && upload_is_due(visit)) send_upload(visit, false);
    plaza_tether_finish(&visit->tether, visit->now_us);
}
