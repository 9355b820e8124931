#include "server/world/movement.h"

#include "server/session/sessions.h"
#include "server/world/level_sync.h"
#include "server/world/zones.h"

enum { SPAWN_TRIES = 16, FETCH_GAP_TICKS = 3 * PLAZA_ROUND_TICKS };
#define SPAWN_TOLERANCE 0.02F /* Rounding to the centimetre. */
#define SPAWN_HOVER 0.05F
#define SPAWN_DROP 2.0F

bool plaza_movement_has_room(const plaza_room *room, plaza_vec3 position) {
    if (!plaza_park_contains(room->park, position)) return false;
    plaza_sample rounded = plaza_codec_sample(&room->entities.codec, &(plaza_pose){.position = position}, 0);
    return plaza_park_has_room(room->park, plaza_codec_position(&room->entities.codec, &rounded));
}

plaza_pose plaza_movement_scatter(plaza_room *room, const plaza_spawn *spawn) {
    const plaza_park *park = room->park;
    /* One that is in the air, or on a platform, keeps its height. */
    bool grounded = plaza_park_find_ground(park, &(plaza_vec3){spawn->position.x, spawn->position.y, spawn->position.z},
                                           SPAWN_HOVER);
    for (int try = 0; try < SPAWN_TRIES; try++) {
        float angle = plaza_random_range(&room->random, 0, 2 * PLAZA_PI);
        float distance = spawn->radius * sqrtf(plaza_random_range(&room->random, 0, 1));
        plaza_vec3 place = vec3_add_scaled(spawn->position, vec3(sinf(angle), 0, cosf(angle)), distance);
        if (grounded) place.y += park->info.step_height;
        if ((!grounded || plaza_park_find_ground(park, &place, SPAWN_DROP)) &&
            plaza_park_is_clear(park, spawn->position, place) && plaza_movement_has_room(room, place)) {
            return (plaza_pose){place, .yaw = spawn->yaw};
        }
    }
    return (plaza_pose){spawn->position, .yaw = spawn->yaw};
}

plaza_pose plaza_movement_choose_spawn(plaza_room *room) {
    const plaza_park *park = room->park;
    return plaza_movement_scatter(room, &park->spawns[plaza_random_below(&room->random, park->spawn_count)]);
}

static bool is_in_air(const plaza_park *park, const plaza_moment *moment) {
    float gap;
    return plaza_flight_support(park, moment, &gap) == PLAZA_UNSUPPORTED;
}

/* Puts the avatar somewhere without a way there. */
static void appear(plaza_room *room, plaza_session *session, const plaza_sample *sample) {
    plaza_moment moment = plaza_entities_moment(&room->entities, sample, sample->time_ms);
    session->footing = *sample;
    session->validator.flight = plaza_flight_from(moment.position);
    session->validator.flight.moved_ms = sample->time_ms;
    session->validator.flight.put_in_air = is_in_air(room->park, &moment);
    plaza_entities_append(&room->entities, session->slot, sample);
    plaza_entities_publish(&room->entities, session->slot, plaza_room_now_ms(room));
    plaza_zones_place(room, session, &moment);
}

/* Overrules the client, and from now on ignores what it sent before hearing of that. */
static void place(plaza_room *room, plaza_session *session, plaza_sample sample, Plaza__Placement__Reason reason) {
    sample.time_ms = plaza_room_now_ms(room);
    if (session->inside) {
        sample.time_ms = PLAZA_MAX(sample.time_ms, plaza_entities_latest(&room->entities, session->slot)->time_ms + 1);
    }
    sample.resting = true;
    plaza_pose pose = plaza_codec_pose(&room->entities.codec, &sample);
    Plaza__Vec3 position = plaza_vec3_to_wire(pose.position);
    Plaza__Placement placement = PLAZA__PLACEMENT__INIT;
    placement.epoch = ++session->epoch;
    placement.reason = reason;
    placement.time_ms = sample.time_ms;
    placement.position = &position;
    placement.yaw = pose.yaw;
    placement.platform = pose.platform;
    plaza_session_tell(room, session, &PLAZA_TO_CLIENT(PLACEMENT, placement, &placement));
    appear(room, session, &sample);
}

static void correct(plaza_room *room, plaza_session *session, plaza_sample good, plaza_vec3 refused,
                    plaza_verdict verdict) {
    static const struct {
        Plaza__Placement__Reason reason;
        const char *words;
    } faults[] = {[PLAZA_MOVE_TOO_FAST] = {PLAZA__PLACEMENT__REASON__TOO_FAST, "too fast"},
                  [PLAZA_MOVE_BLOCKED] = {PLAZA__PLACEMENT__REASON__BLOCKED, "blocked"},
                  [PLAZA_MOVE_FLYING] = {PLAZA__PLACEMENT__REASON__FLYING, "flight"},
                  [PLAZA_MOVE_TOO_STEEP] = {PLAZA__PLACEMENT__REASON__TOO_STEEP, "too steep"}};
    room->stats.corrections++;
    plaza_session_log(room, session, PLAZA_LOG_INFO, "was corrected: its move to [%.2f, %.2f, %.2f] was %s", refused.x,
                      refused.y, refused.z, faults[verdict].words);
    place(room, session, good, faults[verdict].reason);
}

/* Where the avatar last stood, or the ground below if there is nothing to stand on there now. */
static plaza_sample last_footing(const plaza_room *room, const plaza_session *session) {
    plaza_moment now = plaza_entities_moment(&room->entities, &session->footing, plaza_room_now_ms(room));
    if (!is_in_air(room->park, &now)) return session->footing;
    plaza_pose pose = plaza_codec_pose(&room->entities.codec, &session->footing);
    pose = plaza_park_pose_in_motion(room->park, pose, room->now_us);
    pose.platform = 0;
    if (!plaza_park_find_ground(room->park, &pose.position, 2 * PLAZA_PARK_REACH)) return session->footing;
    return plaza_codec_sample(&room->entities.codec, &pose, session->footing.time_ms);
}

/* Where a refused avatar goes. One in the air goes back to where it last stood, or each correction would start a new
 * jump. Viewers see that as a teleport. */
static plaza_sample last_good(const plaza_room *room, const plaza_session *session) {
    plaza_sample good = *plaza_entities_latest(&room->entities, session->slot);
    if (!session->validator.flight.standing && !session->validator.limits.can_fly) {
        uint8_t teleport_count = (uint8_t)((good.teleport_count + 1) % PLAZA_TELEPORT_COUNTS);
        good = last_footing(room, session);
        good.teleport_count = teleport_count;
    }
    /* Its platform has moved on since, and must not take it through a wall. */
    plaza_moment then = plaza_entities_moment(&room->entities, &good, good.time_ms);
    plaza_move_segment ride = {then, plaza_entities_moment(&room->entities, &good, plaza_room_now_ms(room)),
                               PLAZA_EVERY_REVISION};
    if (!good.platform || plaza_park_has_clearance(room->park, &ride)) return good;
    plaza_pose pose =
        plaza_park_pose_in_motion(room->park, plaza_codec_pose(&room->entities.codec, &good), good.time_ms * 1000);
    pose.platform = 0;
    plaza_sample ashore = plaza_codec_sample(&room->entities.codec, &pose, good.time_ms);
    ashore.teleport_count = good.teleport_count;
    return ashore;
}

void plaza_movement_await_entry(const plaza_room *room, plaza_session *session) {
    plaza_validator_hear(&session->validator, plaza_room_now_ms(room), plaza_room_is_backlogged(room));
}

bool plaza_movement_enter(plaza_room *room, plaza_session *session, ProtobufCBinaryData path) {
    const plaza_codec *codec = &room->entities.codec;
    int64_t now_ms = plaza_room_now_ms(room);
    plaza_path first;
    if (!plaza_read_upload(codec, path.data, path.len, now_ms, INT64_MIN, &first) || first.count != 1) return false;
    plaza_sample sample = first.samples[0];
    sample.time_ms = PLAZA_MIN(sample.time_ms, now_ms + PLAZA_MAX_LEAD_MS);
    sample.teleport_count = 0;

    plaza_vec3 position = plaza_codec_position(codec, &sample);
    session->zones_ms = session->validator.earliest_ms;
    if (sample.platform) return false;
    bool at_spawn = vec3_distance(position, session->spawn.position) <= SPAWN_TOLERANCE;
    plaza_revisions known = plaza_changes_binding(room, session, PLAZA_MAX(sample.time_ms, session->zones_ms));
    if (at_spawn || (room->park->info.enter_anywhere && plaza_park_had_room(room->park, position, known))) {
        appear(room, session, &sample);
        plaza_flight *flight = &session->validator.flight;
        /* A client may stay in the air only where the server chose to put it. */
        if (flight->put_in_air && (!at_spawn || session->chose_spawn)) flight->put_in_air = flight->standing = false;
    } else {
        correct(room, session, plaza_codec_sample(codec, &session->spawn, now_ms), position, PLAZA_MOVE_BLOCKED);
    }
    session->inside = true;
    return true;
}

/* Follows the samples that are new, as far as they are acceptable. */
static void follow(plaza_room *room, plaza_session *session, plaza_path *path) {
    plaza_entities *entities = &room->entities;
    const plaza_sample *last = plaza_entities_latest(entities, session->slot);
    int64_t now_ms = plaza_room_now_ms(room);
    if (path->samples[path->count - 1].time_ms <= last->time_ms) return;

    plaza_validator *validator = &session->validator;
    plaza_moment reached = plaza_entities_moment(entities, last, last->time_ms);
    for (plaza_sample *sample = path->samples; sample < path->samples + path->count; sample++) {
        if (sample->time_ms <= reached.time_ms) continue;
        plaza_move_segment segment = {.from = reached, .to = plaza_entities_moment(entities, sample, sample->time_ms)};
        reached = segment.to;
        bool dated = plaza_validator_redate(validator, &segment);
        segment.revisions =
            plaza_changes_binding(room, session, PLAZA_MAX(segment.from.time_ms, validator->earliest_ms));
        plaza_verdict verdict = dated ? plaza_validator_judge(validator, room->park, &segment) : PLAZA_MOVE_TOO_FAST;
        if (verdict != PLAZA_MOVE_ACCEPTED) {
            correct(room, session, last_good(room, session), segment.to.position, verdict);
            return;
        }
        sample->teleport_count =
            plaza_entities_latest(entities, session->slot)->teleport_count; /* Only the server teleports. */
        if (validator->flight.standing) session->footing = *sample;
        plaza_entities_append(entities, session->slot, sample);
        plaza_zones_follow(room, session, &segment);
    }
    plaza_entities_publish(entities, session->slot, now_ms);
}

static plaza_vec3 last_position(const plaza_room *room, const plaza_session *session) {
    const plaza_sample *last = plaza_entities_latest(&room->entities, session->slot);
    return plaza_entities_moment(&room->entities, last, last->time_ms).position;
}

static void bring_down(plaza_room *room, plaza_session *session) {
    correct(room, session, last_good(room, session), last_position(room, session), PLAZA_MOVE_FLYING);
}

bool plaza_movement_upload(plaza_room *room, plaza_session *session, const Plaza__Upload *upload) {
    plaza_validator *validator = &session->validator;
    plaza_validator_hear(validator, plaza_room_now_ms(room), plaza_room_is_backlogged(room));
    if (upload->path.len == 0 && room->has_moving_zones) plaza_zones_review(room, session);
    if (upload->path.len && upload->epoch == session->epoch) {
        int64_t known_ms = plaza_entities_latest(&room->entities, session->slot)->time_ms;
        plaza_path path;
        if (!plaza_read_upload(&room->entities.codec, upload->path.data, upload->path.len, plaza_room_now_ms(room),
                               known_ms, &path)) {
            return false;
        }
        follow(room, session, &path);
    }
    if (validator->flight.airborne && plaza_validator_is_hovering(validator, room->park, last_position(room, session).y,
                                                                  room->entities.upload_interval_ms)) {
        bring_down(room, session);
    }
    if (session->sync.known < session->sync.sent) plaza_changes_hear(room, session, upload->snapshot);
    return true;
}

/* Whether an avatar that keeps still could have nothing underfoot. */
static bool may_lack_footing(const plaza_park_info *info, const plaza_flight *flight) {
    bool park_changes = info->revision || info->platform_count;
    return !flight->put_in_air && flight->base > info->min.y && (park_changes || !flight->standing);
}

/* The built-in controller waits for the ground below to arrive, even in the air. */
static bool is_fetching(const plaza_room *room, const plaza_session *session) {
    return session->chunks_fetched && room->tick - session->fetch_tick < FETCH_GAP_TICKS;
}

void plaza_movement_review(plaza_room *room, plaza_session *session) {
    plaza_validator *validator = &session->validator;
    plaza_flight *flight = &validator->flight;
    if (validator->limits.can_fly) return;
    if (flight->airborne) {
        /* A suspended app is timed out by then. This client has kept its session by other messages. */
        if (session->heard_us - session->upload_us > (int64_t)room->config.timeout_s * 1000000) {
            bring_down(room, session);
        }
    } else if (flight->moved_ms < validator->earliest_ms && may_lack_footing(&room->park->info, flight) &&
               !is_fetching(room, session)) {
        const plaza_sample *last = plaza_entities_latest(&room->entities, session->slot);
        plaza_moment moment = plaza_entities_moment(&room->entities, last, validator->earliest_ms);
        plaza_flight_check_footing(flight, room->park, &moment, plaza_changes_binding(room, session, moment.time_ms));
    }
}

void plaza_movement_teleport(plaza_room *room, plaza_session *session, plaza_vec3 position, float yaw,
                             Plaza__Placement__Reason reason) {
    const plaza_sample *last = plaza_entities_latest(&room->entities, session->slot);
    plaza_sample sample =
        plaza_codec_sample(&room->entities.codec, &(plaza_pose){position, yaw, last->state, last->user, 0}, 0);
    sample.teleport_count = (uint8_t)((last->teleport_count + 1) % PLAZA_TELEPORT_COUNTS);
    place(room, session, sample, reason);
}
