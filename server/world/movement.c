#include "server/world/movement.h"

#include "protocol/park/physics.h"
#include "server/world/grants.h"
#include "server/world/level_sync.h"
#include "server/world/zones.h"

enum { SPAWN_TRIES = 16, FETCH_GAP_TICKS = 3 * PLAZA_SWEEP_TICKS };
#define SPAWN_TOLERANCE 0.02F /* Rounding to the centimetre. */
#define SPAWN_HOVER 0.05F
#define SPAWN_DROP 2.0F

bool plaza_movement_has_room(const plaza_room_world *world, plaza_vec3 position) {
    if (!plaza_park_contains(world->park, position)) return false;
    plaza_sample rounded = plaza_codec_sample(&world->entities.codec, &(plaza_pose){.position = position}, 0);
    return plaza_park_has_room(world->park, plaza_codec_position(&world->entities.codec, &rounded));
}

plaza_pose plaza_movement_scatter(plaza_room_world *world, const plaza_spawn *spawn) {
    const plaza_park *park = world->park;
    /* A spawn point that is in the air, or on a platform, keeps its height. */
    plaza_vec3 ground = spawn->position;
    bool grounded = plaza_park_find_ground(park, &ground, SPAWN_HOVER);
    for (int try = 0; try < SPAWN_TRIES; try++) {
        float angle = plaza_random_range(&world->random, 0, 2 * PLAZA_PI);
        float distance = spawn->radius * sqrtf(plaza_random_range(&world->random, 0, 1));
        plaza_vec3 place = vec3_add_scaled(spawn->position, vec3(sinf(angle), 0, cosf(angle)), distance);
        if (grounded) place.y += park->info.step_height;
        if ((!grounded || plaza_park_find_ground(park, &place, SPAWN_DROP)) &&
            plaza_park_is_clear(park, spawn->position, place) && plaza_movement_has_room(world, place)) {
            return (plaza_pose){place, .yaw = spawn->yaw};
        }
    }
    return (plaza_pose){spawn->position, .yaw = spawn->yaw};
}

plaza_pose plaza_movement_choose_spawn(plaza_room_world *world) {
    const plaza_park *park = plaza_level_original(world->level);
    return plaza_movement_scatter(world, &park->spawns[plaza_random_below(&world->random, park->spawn_count)]);
}

static const plaza_sample *latest(const plaza_room_world *world, const plaza_world_avatar *avatar) {
    return plaza_entities_latest(&world->entities, avatar->slot);
}

static bool is_in_air(const plaza_park *park, const plaza_world_avatar *avatar, const plaza_moment *moment) {
    float gap;
    return plaza_flight_support(park, moment, avatar->validator.here.gauge, &gap) == PLAZA_UNSUPPORTED;
}

/* Moves the avatar to the sample without a path that leads there. */
static void appear(plaza_room_world *world, plaza_world_avatar *avatar, const plaza_sample *sample) {
    plaza_moment moment = plaza_entities_moment(&world->entities, sample, sample->time_ms);
    avatar->footing = *sample;
    float scale = avatar->validator.flight.scale;
    avatar->validator.flight = plaza_flight_from(moment.position);
    avatar->validator.flight.scale = scale;
    avatar->validator.flight.moved_ms = sample->time_ms;
    avatar->validator.flight.put_in_air = is_in_air(world->park, avatar, &moment);
    plaza_entities_append(&world->entities, avatar->slot, sample);
    plaza_zones_place(world, avatar, &moment);
}

/* Corrects or teleports. The new epoch voids whatever the client sent before it heard of this. */
static void reposition(plaza_room_world *world, plaza_world_avatar *avatar, plaza_sample sample,
                       Plaza__Placement__Reason reason) {
    sample.time_ms = plaza_world_now_ms(world);
    if (avatar->inside) sample.time_ms = PLAZA_MAX(sample.time_ms, latest(world, avatar)->time_ms + 1);
    sample.resting = true;
    plaza_pose pose = plaza_codec_pose(&world->entities.codec, &sample);
    Plaza__Vec3 position = plaza_vec3_to_wire(pose.position);
    Plaza__Placement placement = PLAZA__PLACEMENT__INIT;
    placement.epoch = ++avatar->epoch;
    placement.reason = reason;
    placement.time_ms = sample.time_ms;
    placement.position = &position;
    placement.yaw = pose.yaw;
    placement.platform = pose.platform;
    Plaza__Posture posture;
    placement.posture = plaza_posture_to_wire(&avatar->posture, &posture);
    plaza_session_send(avatar->session, &PLAZA_TO_CLIENT(PLACEMENT, placement, &placement));
    appear(world, avatar, &sample);
}

static void correct(plaza_room_world *world, plaza_world_avatar *avatar, plaza_sample good, plaza_vec3 refused,
                    plaza_verdict verdict) {
    static const struct {
        Plaza__Placement__Reason reason;
        const char *words;
    } faults[] = {[PLAZA_MOVE_TOO_FAST] = {PLAZA__PLACEMENT__REASON__TOO_FAST, "too fast"},
                  [PLAZA_MOVE_BLOCKED] = {PLAZA__PLACEMENT__REASON__BLOCKED, "blocked"},
                  [PLAZA_MOVE_FLYING] = {PLAZA__PLACEMENT__REASON__FLYING, "flight"},
                  [PLAZA_MOVE_TOO_STEEP] = {PLAZA__PLACEMENT__REASON__TOO_STEEP, "too steep"}};
    world->counters->corrections++;
    PLAZA_SESSION_LOG(avatar->session, PLAZA_LOG_INFO, "was corrected: its move to [%.2f, %.2f, %.2f] was %s",
                      refused.x, refused.y, refused.z, faults[verdict].words);
    reposition(world, avatar, good, faults[verdict].reason);
}

/* Where the avatar last stood, or the ground below if there is nothing to stand on there now. */
static plaza_sample last_footing(const plaza_room_world *world, const plaza_world_avatar *avatar) {
    plaza_moment now = plaza_entities_moment(&world->entities, &avatar->footing, plaza_world_now_ms(world));
    if (!is_in_air(world->park, avatar, &now)) return avatar->footing;
    plaza_pose pose = plaza_codec_pose(&world->entities.codec, &avatar->footing);
    pose = plaza_park_pose_in_motion(world->park, pose, world->now_us);
    pose.platform = 0;
    if (!plaza_park_find_ground(world->park, &pose.position, 2 * PLAZA_PARK_REACH)) return avatar->footing;
    return plaza_codec_sample(&world->entities.codec, &pose, avatar->footing.time_ms);
}

/* Where a corrected avatar goes. An airborne avatar goes back to where it last stood, or each correction would start a
 * new jump. Viewers see that as a teleport. */
static plaza_sample last_good(const plaza_room_world *world, const plaza_world_avatar *avatar) {
    plaza_sample good = *latest(world, avatar);
    if (!avatar->validator.flight.standing && !avatar->validator.here.can_fly) {
        uint8_t teleport_count = (uint8_t)((good.teleport_count + 1) % PLAZA_TELEPORT_COUNTS);
        good = last_footing(world, avatar);
        good.teleport_count = teleport_count;
    }
    /* The avatar's platform has moved on since, and must not take the avatar through a wall. */
    plaza_moment then = plaza_entities_moment(&world->entities, &good, good.time_ms);
    plaza_move_segment ride = {then, plaza_entities_moment(&world->entities, &good, plaza_world_now_ms(world)),
                               .revisions = PLAZA_EVERY_REVISION};
    if (!good.platform || plaza_park_has_clearance(world->park, &ride, avatar->validator.here.gauge)) return good;
    plaza_pose pose =
        plaza_park_pose_in_motion(world->park, plaza_codec_pose(&world->entities.codec, &good), good.time_ms * 1000);
    pose.platform = 0;
    plaza_sample off_platform = plaza_codec_sample(&world->entities.codec, &pose, good.time_ms);
    off_platform.teleport_count = good.teleport_count;
    return off_platform;
}

void plaza_movement_await_entry(const plaza_room_world *world, plaza_world_avatar *avatar) {
    plaza_validator_hear(&avatar->validator, plaza_world_now_ms(world), plaza_world_is_backlogged(world));
}

bool plaza_movement_enter(plaza_room_world *world, plaza_world_avatar *avatar, ProtobufCBinaryData path) {
    const plaza_codec *codec = &world->entities.codec;
    int64_t now_ms = plaza_world_now_ms(world);
    plaza_path first;
    if (!plaza_read_upload(codec, path.data, path.len, now_ms, INT64_MIN, &first) || first.count != 1) return false;
    plaza_sample sample = first.samples[0];
    sample.time_ms = PLAZA_MIN(sample.time_ms, now_ms + PLAZA_MAX_LEAD_MS);
    sample.teleport_count = 0;

    plaza_vec3 position = plaza_codec_position(codec, &sample);
    avatar->zones_ms = avatar->validator.earliest_ms;
    if (sample.platform) return false;
    bool at_spawn = vec3_distance(position, avatar->spawn.position) <= SPAWN_TOLERANCE;
    plaza_revisions known = plaza_level_sync_binding(world, avatar, PLAZA_MAX(sample.time_ms, avatar->zones_ms));
    if (at_spawn || (world->park->info.enter_anywhere && plaza_park_had_room(world->park, position, known))) {
        appear(world, avatar, &sample);
        plaza_flight *flight = &avatar->validator.flight;
        /* A client may stay in the air only where the server chose to put it. */
        if (flight->put_in_air && (!at_spawn || avatar->chose_spawn)) flight->put_in_air = flight->standing = false;
    } else {
        correct(world, avatar, plaza_codec_sample(codec, &avatar->spawn, now_ms), position, PLAZA_MOVE_BLOCKED);
    }
    avatar->inside = true;
    return true;
}

/* A worker may change only the avatar and its entity. It stops short of a correction or a zone event. */
typedef enum authority { ON_WORKER, ON_TICK_THREAD } authority;

/* Follows the samples that are new, as far as they are acceptable. Returns false if a worker had to stop short. */
static bool follow(plaza_room_world *world, plaza_world_avatar *avatar, plaza_path *path, authority where) {
    plaza_entities *entities = &world->entities;
    const plaza_sample *last = latest(world, avatar);
    if (path->samples[path->count - 1].time_ms <= last->time_ms) return true;

    plaza_moment reached = plaza_entities_moment(entities, last, last->time_ms);
    for (plaza_sample *sample = path->samples; sample < path->samples + path->count; sample++) {
        if (sample->time_ms <= reached.time_ms) continue;
        plaza_move_segment segment = {reached, plaza_entities_moment(entities, sample, sample->time_ms),
                                      .perches = &world->perches};
        reached = segment.to;
        bool dated = plaza_validator_redate(&avatar->validator, &segment);
        int64_t start_ms = PLAZA_MAX(segment.from.time_ms, avatar->validator.earliest_ms);
        plaza_grants_bind(world, avatar, start_ms);
        plaza_validator validator = avatar->validator;
        segment.revisions = plaza_level_sync_binding(world, avatar, start_ms);
        plaza_verdict verdict = dated ? plaza_validator_judge(&validator, world->park, &segment) : PLAZA_MOVE_TOO_FAST;
        plaza_zone_sweep zones;
        if (verdict == PLAZA_MOVE_ACCEPTED) plaza_zones_sweep(world, avatar, &segment, &zones);
        if (where == ON_WORKER && (verdict != PLAZA_MOVE_ACCEPTED || zones.crossings.count)) return false;

        avatar->validator = validator;
        if (verdict != PLAZA_MOVE_ACCEPTED) {
            correct(world, avatar, last_good(world, avatar), segment.to.position, verdict);
            return true;
        }
        sample->teleport_count = latest(world, avatar)->teleport_count; /* Only the server teleports. */
        if (validator.flight.standing) avatar->footing = *sample;
        plaza_entities_append(entities, avatar->slot, sample);
        plaza_zones_apply(world, avatar, &zones);
    }
    return true;
}

static plaza_vec3 last_position(const plaza_room_world *world, const plaza_world_avatar *avatar) {
    const plaza_sample *last = latest(world, avatar);
    return plaza_entities_moment(&world->entities, last, last->time_ms).position;
}

static void bring_down(plaza_room_world *world, plaza_world_avatar *avatar) {
    correct(world, avatar, last_good(world, avatar), last_position(world, avatar), PLAZA_MOVE_FLYING);
}

static bool take_tracking(plaza_room_world *world, const plaza_world_avatar *avatar, ProtobufCBinaryData bytes) {
    int64_t now_ms = plaza_world_now_ms(world);
    plaza_bit_reader reader = bits_reader(bytes.data, bytes.len);
    plaza_tracked_sample sample;
    if (!plaza_read_tracked(&reader, now_ms, &sample)) return false;
    sample.time_ms = PLAZA_MIN(sample.time_ms, now_ms + PLAZA_MAX_LEAD_MS);
    plaza_entities_track(&world->entities, avatar->slot, &sample, now_ms);
    return true;
}

/* Taking an upload a second time goes on from where the first time stopped, since known samples are skipped. */
static bool take_upload(plaza_room_world *world, plaza_world_avatar *avatar, const Plaza__Upload *upload,
                        authority where) {
    plaza_validator *validator = &avatar->validator;
    plaza_validator_hear(validator, plaza_world_now_ms(world), plaza_world_is_backlogged(world));
    if (upload->path.len == 0 && world->level->has_moving_zones) {
        if (where == ON_WORKER) return false;
        plaza_zones_recheck(world, avatar);
    }
    if (upload->path.len && upload->epoch == avatar->epoch && !avatar->posture.kind) {
        int64_t now_ms = plaza_world_now_ms(world), known_ms = latest(world, avatar)->time_ms;
        const plaza_codec *codec = &world->entities.codec;
        plaza_path path;
        if (!plaza_read_upload(codec, upload->path.data, upload->path.len, now_ms, known_ms, &path) ||
            !follow(world, avatar, &path, where)) {
            return false;
        }
    }
    if (avatar->grants.awaited) plaza_grants_note_snapshot(world, avatar, upload->snapshot);
    if (validator->flight.airborne &&
        plaza_validator_is_hovering(validator, world->park, last_position(world, avatar).y,
                                    plaza_interval_ms(world->sessions->config.rates.upload_hz))) {
        if (where == ON_WORKER) return false;
        bring_down(world, avatar);
    }
    if (avatar->sync.known < avatar->sync.sent) plaza_level_sync_note_snapshot(world, avatar, upload->snapshot);
    return upload->tracking.len == 0 || take_tracking(world, avatar, upload->tracking);
}

bool plaza_movement_upload(plaza_room_world *world, plaza_world_avatar *avatar, const Plaza__Upload *upload) {
    return take_upload(world, avatar, upload, ON_TICK_THREAD);
}

bool plaza_movement_try_upload(plaza_room_world *world, plaza_world_avatar *avatar, const Plaza__Upload *upload) {
    return take_upload(world, avatar, upload, ON_WORKER);
}

/* Whether an avatar that keeps still could have nothing underfoot. */
static bool may_lack_footing(const plaza_park_info *info, const plaza_flight *flight, bool is_precarious) {
    bool park_changes = info->revision || info->platform_count || is_precarious;
    return !flight->put_in_air && flight->base > info->min.y && (park_changes || !flight->standing);
}

/* The built-in controller waits for the ground below to arrive, even in the air. */
static bool is_fetching(const plaza_room_world *world, const plaza_world_avatar *avatar) {
    return avatar->chunks_fetched && world->sessions->tick - avatar->fetch_tick < FETCH_GAP_TICKS;
}

void plaza_movement_check_idle(plaza_room_world *world, plaza_world_avatar *avatar) {
    plaza_validator *validator = &avatar->validator;
    plaza_flight *flight = &validator->flight;
    if (world->park->info.can_fly || avatar->posture.kind) return;
    bool is_still = flight->moved_ms < validator->earliest_ms;
    bool may_fall = is_still &&
                    may_lack_footing(&world->park->info, flight, avatar->grants.sent || world->perches.count) &&
                    !is_fetching(world, avatar);
    if (may_fall) {
        plaza_moment moment = plaza_entities_moment(&world->entities, latest(world, avatar), validator->earliest_ms);
        plaza_revisions revisions = plaza_level_sync_binding(world, avatar, moment.time_ms);
        plaza_grants_bind(world, avatar, moment.time_ms);
        plaza_validator_stay(validator, world->park, &moment, revisions);
        if (!flight->airborne) {
            plaza_flight_check_footing(flight, world->park,
                                       &(plaza_move_segment){moment, moment, revisions, &world->perches},
                                       validator->here.gauge);
            return;
        }
    }
    /* A suspended app would have timed out by now, so this client has sent other messages but no upload. */
    int64_t idle_us = avatar->session->heard_us - avatar->session->upload_us;
    if (flight->airborne && !validator->here.can_fly &&
        idle_us > (int64_t)world->sessions->config.timeout_s * 1000000) {
        bring_down(world, avatar);
    }
}

void plaza_movement_teleport(plaza_room_world *world, plaza_world_avatar *avatar, plaza_vec3 position, float yaw,
                             Plaza__Placement__Reason reason) {
    const plaza_sample *last = latest(world, avatar);
    plaza_sample sample =
        plaza_codec_sample(&world->entities.codec, &(plaza_pose){position, yaw, last->state, last->user, 0}, 0);
    sample.teleport_count = (uint8_t)((last->teleport_count + 1) % PLAZA_TELEPORT_COUNTS);
    avatar->posture = (plaza_posture){0};
    reposition(world, avatar, sample, reason);
}

/* A body can take its rider a little beyond the boundary, where no sample can be. */
static plaza_sample rider_sample(const plaza_room_world *world, const plaza_world_avatar *avatar, plaza_pose pose,
                                 int64_t time_ms) {
    const plaza_sample *last = latest(world, avatar);
    pose = (plaza_pose){vec3_clamp(pose.position, world->park->info.min, world->park->info.max), pose.yaw,
                        .user = last->user};
    plaza_sample sample = plaza_codec_sample(&world->entities.codec, &pose, time_ms);
    sample.teleport_count = last->teleport_count;
    return sample;
}

void plaza_movement_set_posture(plaza_room_world *world, plaza_world_avatar *avatar, plaza_posture posture,
                                plaza_pose pose) {
    plaza_sample sample = rider_sample(world, avatar, pose, 0);
    sample.teleport_count = (uint8_t)((sample.teleport_count + 1) % PLAZA_TELEPORT_COUNTS);
    avatar->posture = posture;
    avatar->posture.since_ms = posture.kind ? plaza_world_now_ms(world) : 0;
    reposition(world, avatar, sample, PLAZA__PLACEMENT__REASON__POSTURE);
}

void plaza_movement_carry(plaza_room_world *world, plaza_world_avatar *avatar, plaza_pose pose, int64_t time_ms,
                          bool resting) {
    plaza_entities *entities = &world->entities;
    plaza_sample last = *latest(world, avatar), sample = rider_sample(world, avatar, pose, time_ms);
    int64_t interval_ms = plaza_interval_ms(world->sessions->config.rates.upload_hz);
    if (time_ms - last.time_ms < interval_ms || (last.resting && plaza_samples_look_alike(&last, &sample))) return;
    if (last.resting && time_ms - last.time_ms > 2 * interval_ms) { /* It has only just set off. */
        last.time_ms = time_ms - interval_ms;
        plaza_entities_append(entities, avatar->slot, &last);
    }
    sample.resting = resting || plaza_samples_look_alike(&last, &sample);
    plaza_move_segment segment = {plaza_entities_moment(entities, &last, last.time_ms),
                                  .to = plaza_entities_moment(entities, &sample, time_ms)};
    plaza_zone_sweep zones;
    plaza_zones_sweep(world, avatar, &segment, &zones);
    plaza_entities_append(entities, avatar->slot, &sample);
    plaza_zones_apply(world, avatar, &zones);
}
