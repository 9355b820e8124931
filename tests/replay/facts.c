#include "tests/replay/facts.h"

#include <inttypes.h>

#include "protocol/fields.h"
#include "sim/base/bit_ops.h"

enum { MAX_CHUNKS = 16 };

#define POINT "%.2f %.2f %.2f"
#define XYZ(point) (double)(point).x, (double)(point).y, (double)(point).z

typedef struct listener {
    uint64_t id, park_hash;
    uint32_t slot_bits, step_ms, park_size, content_size, chunk_size;
    int64_t now_us; /* On the server's clock, as of the last Pong. */
    plaza_codec codec;
    uint32_t chunks; /* One bit for each chunk that has arrived. */
    uint8_t content[MAX_CHUNKS * PLAZA_MAX_DATAGRAM];
} listener;

static struct {
    listener listeners[REPLAY_VISITORS], *self;
    size_t count;
    char list[256][256];
} facts;

void facts_forget(void) {
    memset(&facts, 0, sizeof facts);
}

bool facts_include(const char *fact) {
    for (size_t i = 0; i < facts.count; i++) {
        if (strcmp(facts.list[i], fact) == 0) return true;
    }
    return false;
}

void facts_print(FILE *file) {
    for (size_t i = 0; i < facts.count; i++) fprintf(file, "= %s\n", facts.list[i]);
}

PLAZA_PRINTF(1) static void note(const char *format, ...) {
    char fact[sizeof *facts.list];
    int start = snprintf(fact, sizeof fact, "%d ", (int)(facts.self - facts.listeners));
    va_list values;
    va_start(values, format);
    vsnprintf(fact + start, sizeof fact - (size_t)start, format, values);
    va_end(values);
    if (facts_include(fact)) return;
    REQUIRE(facts.count < PLAZA_COUNT(facts.list));
    memcpy(facts.list[facts.count++], fact, sizeof fact);
}

/* These two functions return -1 for an avatar that is no visitor's. */
static int visitor_with_id(uint64_t id) {
    for (int i = 0; i < REPLAY_VISITORS; i++) {
        if (facts.listeners[i].id == id) return i;
    }
    return -1;
}

static int visitor_in_slot(uint32_t slot) {
    for (int i = 0; i < REPLAY_VISITORS; i++) {
        if ((facts.listeners[i].id & ((UINT64_C(1) << facts.self->slot_bits) - 1)) == slot) return i;
    }
    return -1;
}

static void note_fields(const char *holder, ProtobufCBinaryData bytes) {
    plaza_fields fields;
    REQUIRE(plaza_fields_unpack(bytes, &fields));
    for (const plaza_field *field = fields.list; field < fields.list + fields.count; field++) {
        note("finds in %s the field %s of type %u: %" PRId64 " %g \"%s\"", holder, field->key, field->type,
             field->integer, field->number, field->text);
    }
}

/* ---- Joining, and the park */

static void hear_welcome(const Plaza__Welcome *welcome) {
    listener *self = facts.self;
    REQUIRE(welcome->rates && welcome->chunk_size > 0 && welcome->chunk_size <= PLAZA_MAX_DATAGRAM &&
            welcome->content_size < MAX_CHUNKS * welcome->chunk_size && welcome->slot_bits <= PLAZA_MAX_SLOT_BITS);
    self->id = welcome->avatar_id;
    self->park_hash = welcome->park_hash;
    self->slot_bits = welcome->slot_bits;
    self->step_ms = welcome->path_step_ms;
    self->park_size = welcome->park_size;
    self->content_size = welcome->content_size;
    self->chunk_size = welcome->chunk_size;
    note("is welcomed at " POINT " with %s", XYZ(plaza_vec3_from_wire(welcome->spawn)),
         welcome->token.len ? "a token" : "no token");
    if (welcome->rates->upload_interval_ms && welcome->rates->snapshot_interval_ms && welcome->rates->max_visible &&
        welcome->max_visible && welcome->view_radius > 0) {
        note("is given rates and a view");
    }
}

static void note_mesh(const Plaza__Park__Shape *shape) {
    const listener *self = facts.self;
    REQUIRE((uint64_t)self->park_size + shape->offset + shape->size <= self->content_size);
    const uint8_t *bytes = self->content + self->park_size + shape->offset;
    Plaza__Mesh *mesh = plaza__mesh__unpack(NULL, shape->size, bytes);
    REQUIRE(mesh && plaza_hash(bytes, shape->size) == shape->hash);
    note("has a mesh of %zu triangles from " POINT " to " POINT, mesh->n_indices / 3,
         XYZ(plaza_vec3_from_wire(shape->min)), XYZ(plaza_vec3_from_wire(shape->max)));
    plaza__mesh__free_unpacked(mesh, NULL);
}

static void note_contents(const Plaza__Park *park) {
    for (size_t i = 0; i < park->n_venues; i++) {
        note("has the venue %s at " POINT, park->venues[i]->name, XYZ(plaza_vec3_from_wire(park->venues[i]->position)));
    }
    for (size_t i = 0; i < park->n_platforms; i++) {
        for (size_t k = 0; k < park->platforms[i]->n_path; k++) {
            const Plaza__Park__Keyframe *key = park->platforms[i]->path[k];
            note("has the platform %s moved by " POINT " at %u ms", park->platforms[i]->name,
                 XYZ(plaza_vec3_from_wire(key->offset)), key->time_ms);
        }
    }
    for (size_t i = 0; i < park->n_shapes; i++) {
        if (park->shapes[i]->size) note_mesh(park->shapes[i]);
    }
    for (size_t i = 0; i < park->n_fixtures; i++) {
        const Plaza__Fixture *fixture = park->fixtures[i];
        plaza_transform place;
        REQUIRE(fixture->n_transform == PLAZA_TRANSFORM_FLOATS);
        memcpy(&place, fixture->transform, sizeof place);
        note("has fixture %zu, %s, of kind %d and shape %u at " POINT ", scaled by " POINT
             ", in venue %u on platform %u",
             i, fixture->name, (int)fixture->kind, fixture->shape, XYZ(place.position),
             XYZ(vec3(place.x.x, place.y.y, place.z.z)), fixture->venue, fixture->platform);
    }
}

static void note_park(void) {
    listener *self = facts.self;
    REQUIRE(self->park_size <= self->content_size && plaza_hash(self->content, self->park_size) == self->park_hash);
    Plaza__Park *park = plaza__park__unpack(NULL, self->park_size, self->content);
    REQUIRE(park);
    plaza_aabb boundary = {plaza_vec3_from_wire(park->min), plaza_vec3_from_wire(park->max)};
    self->codec = plaza_codec_make(boundary, self->slot_bits, self->step_ms);
    note("has the park %s from " POINT " to " POINT ", with a speed of %g and a jump of %g", park->name,
         XYZ(boundary.min), XYZ(boundary.max), (double)park->max_speed, (double)park->jump_height);
    note_contents(park);
    plaza__park__free_unpacked(park, NULL);
}

static void hear_chunk(const Plaza__Chunk *chunk) {
    listener *self = facts.self;
    REQUIRE(chunk->index < MAX_CHUNKS && self->chunk_size > 0 && chunk->data.len <= self->chunk_size);
    memcpy(self->content + (size_t)chunk->index * self->chunk_size, chunk->data.data, chunk->data.len);
    self->chunks |= 1U << chunk->index;
    if (self->chunks == (1U << (self->content_size + self->chunk_size - 1) / self->chunk_size) - 1) note_park();
}

/* ---- Snapshots */

static double speed_up_to(const plaza_sample *sample) {
    const plaza_codec *codec = &facts.self->codec;
    float metres = vec3_distance(plaza_codec_position(codec, sample - 1), plaza_codec_position(codec, sample));
    return 1000.0 * metres / (double)(sample->time_ms - sample[-1].time_ms);
}

/* The server chooses which samples to send, so only a sustained speed counts as a fact about the walker. */
static void note_speed(uint32_t slot, const plaza_path *path) {
    for (uint32_t i = 2; i < path->count; i++) {
        double speed = speed_up_to(&path->samples[i]);
        if (speed == 0 || fabs(speed - speed_up_to(&path->samples[i - 1])) > 0.01) continue;
        note("sees visitor %d keep to %.0f m/s", visitor_in_slot(slot), speed);
    }
}

static void note_poses(const Plaza__Snapshot *snapshot) {
    const listener *self = facts.self;
    int64_t now_ms = (self->now_us + (int32_t)(snapshot->time_us - (uint32_t)self->now_us)) / 1000;
    for (plaza_bit_reader reader = bits_reader(snapshot->poses.data, snapshot->poses.len); !bits_at_end(&reader);) {
        uint32_t slot;
        plaza_path path;
        REQUIRE(plaza_read_record(&self->codec, &reader, now_ms, &slot, &path));
        for (const plaza_sample *sample = path.samples; sample < path.samples + path.count; sample++) {
            plaza_pose pose = plaza_codec_pose(&self->codec, sample);
            if (sample->coarse || !sample->resting) continue;
            note("sees visitor %d rest at " POINT " with yaw %.2f and user %u", visitor_in_slot(slot),
                 XYZ(pose.position), (double)pose.yaw, pose.user);
        }
        note_speed(slot, &path);
    }
}

static void note_profile(ProtobufCBinaryData bytes) {
    Plaza__Profile *profile = plaza__profile__unpack(NULL, bytes.len, bytes.data);
    REQUIRE(profile);
    note("knows visitor %d as %s, with %s", visitor_with_id(profile->avatar_id), profile->name,
         profile->n_outfit && profile->outfit[0] ? "a hat" : "no hat");
    note_fields(profile->name, profile->attributes);
    for (size_t i = 0; i < profile->n_actions; i++) {
        note("sees %s play %s for %u ms", profile->name, profile->actions[i]->name, profile->actions[i]->duration_ms);
    }
    plaza__profile__free_unpacked(profile, NULL);
}

static void note_post(ProtobufCBinaryData bytes) {
    Plaza__Post *post = plaza__post__unpack(NULL, bytes.len, bytes.data);
    REQUIRE(post);
    if (post->kind == PLAZA__POST__KIND__PROP) {
        note("sees the prop %s as %s at " POINT, post->name, post->model, XYZ(plaza_vec3_from_wire(post->position)));
    }
    plaza__post__free_unpacked(post, NULL);
}

static void hear_snapshot(const Plaza__Snapshot *snapshot) {
    if (snapshot->sequence && snapshot->upload && snapshot->next_ms) note("has an upload acknowledged");
    for (size_t i = 0; i < snapshot->n_arrivals; i++) {
        note("sees visitor %d arrive", visitor_with_id(snapshot->arrivals[i]));
    }
    note_poses(snapshot);
    for (size_t i = 0; i < snapshot->n_departures; i++) {
        note("sees visitor %d depart", visitor_in_slot(snapshot->departures[i]));
    }
    for (size_t i = 0; i < snapshot->n_profiles; i++) note_profile(snapshot->profiles[i]);
    for (size_t i = 0; i < snapshot->n_strings; i++) note("learns the string %s", snapshot->strings[i]->text);
    for (size_t i = 0; i < snapshot->n_posts; i++) note_post(snapshot->posts[i]);
}

/* ---- Gameplay */

static void hear_reply(const Plaza__Reply *reply) {
    char holder[32];
    snprintf(holder, sizeof holder, "reply %u", reply->number);
    note("gets %s: %s", holder, plaza_status_name(reply->status));
    note_fields(holder, reply->fields);
}

static void hear_own(const Plaza__Own *own) {
    if (own->loaded) note("has its account");
    if (own->attributes) note_fields("its own attributes", own->attributes->all);
    for (size_t i = 0; i < own->n_holdings; i++) {
        note("holds %" PRIu64 " of the %s %s", own->holdings[i]->count,
             own->holdings[i]->is_counter ? "counter" : "item", own->holdings[i]->name);
    }
}

void facts_hear(uint32_t visitor, const uint8_t *data, size_t size) {
    Plaza__ServerMessage *message = plaza__server_message__unpack(NULL, size, data);
    REQUIRE(message && visitor < REPLAY_VISITORS);
    facts.self = &facts.listeners[visitor];
    if (message->number == 1) note("gets numbered messages");
    switch (message->kind_case) {
    case PLAZA__SERVER_MESSAGE__KIND_WELCOME: hear_welcome(message->welcome); break;
    case PLAZA__SERVER_MESSAGE__KIND_CHUNK: hear_chunk(message->chunk); break;
    case PLAZA__SERVER_MESSAGE__KIND_SNAPSHOT: hear_snapshot(message->snapshot); break;
    case PLAZA__SERVER_MESSAGE__KIND_REPLY: hear_reply(message->reply); break;
    case PLAZA__SERVER_MESSAGE__KIND_OWN: hear_own(message->own); break;
    case PLAZA__SERVER_MESSAGE__KIND_NOTICE: note_fields(message->notice->name, message->notice->fields); break;
    case PLAZA__SERVER_MESSAGE__KIND_GOODBYE: note("is sent off for reason %d", (int)message->goodbye->reason); break;
    case PLAZA__SERVER_MESSAGE__KIND_PONG:
        facts.self->now_us = message->pong->time_us;
        if (message->pong->client_time_us && message->pong->time_us) note("has a ping answered");
        break;
    case PLAZA__SERVER_MESSAGE__KIND_ZONE_EVENT:
        note("%s fixture %u for reason %d", message->zone_event->entered ? "enters" : "exits",
             message->zone_event->zone, (int)message->zone_event->reason);
        break;
    case PLAZA__SERVER_MESSAGE__KIND_PLACEMENT:
        note("is placed at " POINT " for reason %d in epoch %u",
             XYZ(plaza_vec3_from_wire(message->placement->position)), (int)message->placement->reason,
             message->placement->epoch);
        break;
    case PLAZA__SERVER_MESSAGE__KIND_SAID:
        note("hears visitor %d, %s, say \"%s\"", visitor_with_id(message->said->from), message->said->from_name,
             message->said->text);
        break;
    default: break;
    }
    plaza__server_message__free_unpacked(message, NULL);
}
