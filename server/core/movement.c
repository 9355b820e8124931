#include "server/core/movement.h"

enum { SPAWN_TRIES = 16 };
#define SPAWN_TOLERANCE 0.02F /* Rounding to the centimetre. */

plaza_pose plaza_movement_choose_spawn(plaza_room *room) {
    const plaza_park *park = room->park;
    const plaza_spawn *spawn = &park->spawns[plaza_random_below(&room->random, park->spawn_count)];
    for (int try = 0; try < SPAWN_TRIES; try++) {
        float angle = plaza_random_range(&room->random, 0, 2 * PLAZA_PI);
        float distance = spawn->radius * sqrtf(plaza_random_range(&room->random, 0, 1));
        plaza_vec3 place = vec3_add_scaled(spawn->position, vec3(sinf(angle), 0, cosf(angle)), distance);
        if (plaza_park_has_passage(park, spawn->position, place)) return (plaza_pose){place, .yaw = spawn->yaw};
    }
    return (plaza_pose){spawn->position, .yaw = spawn->yaw};
}

static void send_zone_events(plaza_room *room, const plaza_session *session, const plaza_trigger_events *events,
                             int64_t from_ms, int64_t to_ms) {
    static const Plaza__ZoneEvent__Reason reasons[] = {
        [PLAZA_TRIGGER_MOVED] = PLAZA__ZONE_EVENT__REASON__MOVED,
        [PLAZA_TRIGGER_PLACED] = PLAZA__ZONE_EVENT__REASON__PLACED,
        [PLAZA_TRIGGER_OCCUPANT_GONE] = PLAZA__ZONE_EVENT__REASON__AVATAR_LEFT,
        [PLAZA_TRIGGER_REMOVED] = PLAZA__ZONE_EVENT__REASON__ZONE_REMOVED,
    };
    for (const plaza_trigger_event *event = events->list; event < events->list + events->count; event++) {
        Plaza__ZoneEvent wire = PLAZA__ZONE_EVENT__INIT;
        wire.zone = event->tag;
        wire.entered = event->entered;
        wire.reason = reasons[event->reason];
        wire.time_ms = from_ms + (int64_t)((float)(to_ms - from_ms) * event->fraction);
        plaza_room_send(room, session->connection, PLAZA_RELIABLE, &PLAZA_TO_CLIENT(ZONE_EVENT, zone_event, &wire));
    }
    room->stats.zone_events += events->count;
}

/* Puts the avatar somewhere without a way there. */
static void appear(plaza_room *room, plaza_session *session, const plaza_sample *sample) {
    plaza_crowd_append(&room->crowd, session->slot, sample);
    plaza_crowd_publish(&room->crowd, session->slot, plaza_room_now_ms(room));
    plaza_trigger_events events;
    plaza_triggers_place(&session->zones, room->park->world, plaza_park_avatar(room->park),
                         plaza_codec_position(&room->crowd.codec, sample), &events);
    send_zone_events(room, session, &events, sample->time_ms, sample->time_ms);
}

/* Overrules the client, and from now on ignores what it sent before hearing of that. */
static void place(plaza_room *room, plaza_session *session, plaza_sample sample, Plaza__Placement__Reason reason) {
    sample.time_ms = plaza_room_now_ms(room);
    if (session->inside) {
        sample.time_ms = PLAZA_MAX(sample.time_ms, plaza_crowd_latest(&room->crowd, session->slot)->time_ms + 1);
    }
    sample.resting = true;
    plaza_pose pose = plaza_codec_pose(&room->crowd.codec, &sample);
    Plaza__Vec3 position = plaza_vec3_to_wire(pose.position);
    Plaza__Placement placement = PLAZA__PLACEMENT__INIT;
    placement.epoch = ++session->epoch;
    placement.reason = reason;
    placement.time_ms = sample.time_ms;
    placement.position = &position;
    placement.yaw = pose.yaw;
    plaza_room_send(room, session->connection, PLAZA_RELIABLE, &PLAZA_TO_CLIENT(PLACEMENT, placement, &placement));
    appear(room, session, &sample);
}

static void correct(plaza_room *room, plaza_session *session, plaza_sample good, plaza_vec3 refused,
                    plaza_verdict verdict) {
    bool blocked = verdict == PLAZA_MOVE_BLOCKED;
    room->stats.corrections++;
    plaza_room_log(room, session->connection, PLAZA_LOG_INFO, "was corrected: its move to [%.2f, %.2f, %.2f] was %s",
                   refused.x, refused.y, refused.z, blocked ? "blocked" : "too fast");
    place(room, session, good, blocked ? PLAZA__PLACEMENT__REASON__BLOCKED : PLAZA__PLACEMENT__REASON__TOO_FAST);
}

bool plaza_movement_enter(plaza_room *room, plaza_session *session, ProtobufCBinaryData path) {
    const plaza_codec *codec = &room->crowd.codec;
    int64_t now_ms = plaza_room_now_ms(room);
    plaza_path first;
    if (!plaza_read_upload(codec, path.data, path.len, now_ms, INT64_MIN, &first) || first.count != 1) return false;
    plaza_sample sample = first.samples[0];
    sample.time_ms = PLAZA_MIN(sample.time_ms, now_ms + PLAZA_MAX_LEAD_MS);
    sample.leg = 0;

    /* From the sample's time: the client has been on its way for as long as its Enter was. */
    session->validator = plaza_validator_make(room->park->info.max_speed, PLAZA_MIN(sample.time_ms, now_ms));
    plaza_vec3 position = plaza_codec_position(codec, &sample);
    if (vec3_distance(position, session->spawn.position) <= SPAWN_TOLERANCE ||
        (room->park->info.enter_anywhere && plaza_park_has_room(room->park, position))) {
        appear(room, session, &sample);
    } else {
        correct(room, session, plaza_codec_sample(codec, &session->spawn, now_ms), position, PLAZA_MOVE_BLOCKED);
    }
    session->inside = true;
    return true;
}

/* Follows the samples that are new, as far as they are acceptable. */
static void follow(plaza_room *room, plaza_session *session, plaza_path *path) {
    plaza_crowd *crowd = &room->crowd;
    const plaza_sample *last = plaza_crowd_latest(crowd, session->slot);
    int64_t now_ms = plaza_room_now_ms(room);
    if (path->samples[path->count - 1].time_ms <= last->time_ms) return;

    plaza_stretch stretch = {.to = plaza_codec_position(&crowd->codec, last), .to_ms = last->time_ms};
    for (plaza_sample *sample = path->samples; sample < path->samples + path->count; sample++) {
        if (sample->time_ms <= stretch.to_ms) continue;
        stretch =
            (plaza_stretch){stretch.to, plaza_codec_position(&crowd->codec, sample), stretch.to_ms, sample->time_ms};
        last = plaza_crowd_latest(crowd, session->slot);
        plaza_verdict verdict = plaza_validator_judge(&session->validator, room->park, &stretch);
        if (verdict != PLAZA_MOVE_ACCEPTED) {
            correct(room, session, *last, stretch.to, verdict);
            return;
        }
        sample->leg = last->leg; /* Only the server teleports. */
        plaza_crowd_append(crowd, session->slot, sample);
        plaza_trigger_events events;
        plaza_triggers_sweep(&session->zones, room->park->world, plaza_park_avatar(room->park), stretch.from,
                             stretch.to, &events);
        send_zone_events(room, session, &events, stretch.from_ms, stretch.to_ms);
    }
    plaza_crowd_publish(crowd, session->slot, now_ms);
}

bool plaza_movement_upload(plaza_room *room, plaza_session *session, const Plaza__Upload *upload) {
    plaza_validator_hear(&session->validator, plaza_room_now_ms(room));
    if (upload->path.len == 0 || upload->epoch != session->epoch) return true;
    int64_t known_ms = plaza_crowd_latest(&room->crowd, session->slot)->time_ms;
    plaza_path path;
    if (!plaza_read_upload(&room->crowd.codec, upload->path.data, upload->path.len, plaza_room_now_ms(room), known_ms,
                           &path)) {
        return false;
    }
    follow(room, session, &path);
    return true;
}

void plaza_movement_teleport(plaza_room *room, plaza_session *session, plaza_vec3 position, float yaw) {
    const plaza_sample *last = plaza_crowd_latest(&room->crowd, session->slot);
    plaza_sample sample =
        plaza_codec_sample(&room->crowd.codec, &(plaza_pose){position, yaw, last->state, last->user}, 0);
    sample.leg = (uint8_t)((last->leg + 1) % PLAZA_LEGS);
    place(room, session, sample, PLAZA__PLACEMENT__REASON__TELEPORT);
}

void plaza_movement_leave(plaza_room *room, plaza_session *session) {
    plaza_trigger_events events;
    plaza_triggers_clear(&session->zones, &events);
    send_zone_events(room, session, &events, plaza_room_now_ms(room), plaza_room_now_ms(room));
}
