/* Saving and restoring. A saved state is a header, and then for each body a record with its contacts, its joints, and
 * the state of its vehicle or destructible. The bodies of an island come one after another, in the order of its ring.
 */
#include <string.h>

#include "sim/dynamics/body.h"
#include "sim/dynamics/contacts.h"
#include "sim/dynamics/destructible.h"
#include "sim/dynamics/islands.h"
#include "sim/dynamics/joints.h"
#include "sim/dynamics/nearby.h"
#include "sim/dynamics/vehicle.h"

typedef struct header {
    uint64_t checksum; /* Of all that follows it. */
    uint64_t size;
    uint32_t body_count, contact_count;
} header;

typedef struct body_record {
    plaza_body_id id;
    uint64_t surroundings; /* See surroundings_of. */
    plaza_body_motion now;
    uint32_t number, contact_counts[PLAZA_CONTACT_LISTS], joint_count, extra_size;
    bool continues_island, is_disturbed;
} body_record;

typedef struct joint_record {
    plaza_joint_id id;
    plaza_joint_constraint constraint;
    bool is_broken;
} joint_record;

/* Where the rest of a body's state is. Returns its size. */
static uint32_t extra_of(const plaza_dynamics *dynamics, const plaza_body *body, void **state) {
    if (body->vehicle) {
        *state = &body->vehicle->now;
        return sizeof body->vehicle->now;
    }
    if (!body->destructible || body->destructible->bodies[0] != plaza_body_number(dynamics, body)) return 0;
    *state = body->destructible->state;
    return body->destructible->state_size;
}

static uint64_t mix(uint64_t hash, uint64_t word) {
    hash = (hash ^ word) * 0x9E3779B97F4A7C15U;
    return hash ^ hash >> 32;
}

/* Starts from the records' sizes, so that a library with other records refuses the state. */
static uint64_t checksum_of(const char *bytes, uint64_t size) {
    uint64_t hash = sizeof(body_record) << 20 ^ sizeof(joint_record) << 10 ^ sizeof(plaza_contact), word;
    uint64_t at = sizeof hash;
    for (; at + sizeof word <= size; at += sizeof word) {
        memcpy(&word, bytes + at, sizeof word);
        hash = mix(hash, word);
    }
    return mix(hash, plaza_hash(bytes + at, (size_t)(size - at)));
}

static uint64_t mix_collider(const plaza_dynamics *dynamics, uint64_t hash, const plaza_slot *slot) {
    plaza_collider_material own = plaza_material_of(dynamics, slot->id);
    hash = mix(mix(hash, slot->id), plaza_hash(&own.material, sizeof own.material));
    hash = mix(hash, (uint64_t)own.friction_combine << 8 | own.restitution_combine);
    if (!slot->body) return mix(hash, slot->collider.revision);
    const plaza_body *body = &dynamics->bodies[slot->body - 1];
    const plaza_destructible *whole = body->destructible;
    if (whole) hash = mix(hash, plaza_hash(whole->owners, whole->fracture->chunk_count * sizeof *whole->owners));
    return mix(hash, plaza_hash(&slot->collider.transform, sizeof slot->collider.transform));
}

/* A hash of the obstacles beside a body. Its saved contacts with obstacles hold only while that is the same. */
static uint64_t surroundings_of(plaza_dynamics *dynamics, const plaza_body *body) {
    const plaza_world *world = dynamics->world;
    uint64_t hash = 0;
    if (!body->is_in_tree) return hash;
    plaza_find_nearby(dynamics, world->trees[PLAZA_SOLID_TREE], body->now.bounds);
    for (uint32_t i = 0; i < dynamics->nearby_count; i++) {
        const plaza_slot *slot = &world->slots[dynamics->nearby[i]];
        const plaza_subtree *members = slot->group ? &slot->group->subtrees[PLAZA_SOLID_TREE] : NULL;
        hash = mix_collider(dynamics, hash, slot);
        for (uint32_t k = 0; members && k < members->count; k++) {
            hash = mix_collider(dynamics, hash, &world->slots[members->members[k]]);
        }
    }
    return hash;
}

/* ---- Saving */

typedef struct writer {
    char *buffer; /* NULL to measure. */
    header head;
} writer;

static void put(writer *out, const void *data, size_t size) {
    if (out->buffer && size) memcpy(out->buffer + out->head.size, data, size);
    out->head.size += size;
}

static void put_body(writer *out, plaza_dynamics *dynamics, const plaza_body *body, bool continues_island) {
    void *extra = NULL;
    body_record record;
    memset(&record, 0, sizeof record);
    record.id = body->id;
    record.surroundings = out->buffer ? surroundings_of(dynamics, body) : 0;
    record.now = body->now;
    record.number = plaza_body_number(dynamics, body);
    record.extra_size = extra_of(dynamics, body, &extra);
    record.continues_island = continues_island;
    record.is_disturbed = plaza_bit_get(dynamics->tree.disturbed, record.number);
    uint64_t start = out->head.size;
    out->head.size += sizeof record;
    for (plaza_contact_list list = 0; list < PLAZA_CONTACT_LISTS; list++) {
        FOR_EACH_CONTACT(contact, dynamics, body->contacts[list]) {
            put(out, contact, sizeof *contact);
            record.contact_counts[list]++;
            out->head.contact_count++;
        }
    }
    FOR_EACH_JOINT_END(end, dynamics, body) {
        const plaza_joint_link *joint = plaza_joint_of_end(dynamics, end);
        joint_record saved;
        memset(&saved, 0, sizeof saved);
        saved.id = joint->id;
        saved.constraint = joint->constraint;
        saved.is_broken = joint->is_broken;
        put(out, &saved, sizeof saved);
        record.joint_count++;
    }
    put(out, extra, record.extra_size);
    if (out->buffer) memcpy(out->buffer + start, &record, sizeof record);
    out->head.body_count++;
}

static uint64_t put_all(plaza_dynamics *dynamics, char *buffer) {
    writer out = {buffer, {.size = sizeof out.head}};
    for (uint32_t i = 0; i < dynamics->stepping_count; i++) {
        const plaza_body *body = &dynamics->bodies[dynamics->stepping[i]];
        put_body(&out, dynamics, body, i > 0 && body->previous == dynamics->stepping[i - 1]);
    }
    if (!buffer) return out.head.size;
    memcpy(buffer, &out.head, sizeof out.head);
    out.head.checksum = checksum_of(buffer, out.head.size);
    memcpy(buffer, &out.head, sizeof out.head);
    return out.head.size;
}

/* A destructible's pieces share its bonds, so they are saved together. */
static void enlist_saved(plaza_dynamics *dynamics, const plaza_body_id *ids, uint32_t count) {
    for (uint32_t i = 0; i < (ids ? count : dynamics->bodies_used); i++) {
        const plaza_slot *slot = plaza_world_find(dynamics->world, ids ? ids[i] : dynamics->bodies[i].id);
        if (slot && slot->body) plaza_island_enlist(dynamics, slot->body - 1);
    }
    for (uint32_t i = 0; ids && i < dynamics->stepping_count; i++) {
        const plaza_body *body = plaza_member_body(dynamics, i + 1);
        const plaza_destructible *whole = body->destructible;
        if (body->type == PLAZA_BODY_DYNAMIC) plaza_joints_link(dynamics, body);
        for (uint32_t piece = 0; whole && piece < whole->piece_count; piece++) {
            plaza_island_enlist(dynamics, whole->bodies[piece]);
        }
    }
}

uint64_t plaza_dynamics_save(plaza_dynamics *dynamics, const plaza_body_id *bodies, uint32_t count, void *buffer,
                             uint64_t capacity) {
    enlist_saved(dynamics, bodies, count);
    uint64_t size = put_all(dynamics, NULL);
    if (buffer && size <= capacity) put_all(dynamics, buffer);
    plaza_islands_dismiss(dynamics);
    return size;
}

/* ---- Restoring */

typedef struct reader {
    const char *at, *end;
    body_record record;
    const char *contacts, *joints, *extra; /* Those of the record. */
} reader;

/* Returns false at the end, or at a record that does not fit. */
static bool next_record(reader *in) {
    if ((size_t)(in->end - in->at) < sizeof in->record) return false;
    memcpy(&in->record, in->at, sizeof in->record);
    const body_record *record = &in->record;
    uint64_t contacts = ((uint64_t)record->contact_counts[0] + record->contact_counts[1]) * sizeof(plaza_contact);
    uint64_t joints = (uint64_t)record->joint_count * sizeof(joint_record);
    if (sizeof *record + contacts + joints + record->extra_size > (uint64_t)(in->end - in->at)) return false;
    in->contacts = in->at + sizeof *record;
    in->joints = in->contacts + contacts;
    in->extra = in->joints + joints;
    in->at = in->extra + record->extra_size;
    return true;
}

static joint_record joint_at(const reader *in, uint32_t index) {
    joint_record record;
    memcpy(&record, in->joints + index * sizeof record, sizeof record);
    return record;
}

static plaza_status check_records(const plaza_dynamics *dynamics, reader in, uint32_t contact_count,
                                  plaza_error *error) {
    uint64_t contacts = (uint64_t)dynamics->contact_count + contact_count;
    while (next_record(&in)) {
        void *extra;
        const plaza_body *body = plaza_body_find(dynamics, in.record.id);
        if (!body || plaza_body_number(dynamics, body) != in.record.number ||
            extra_of(dynamics, body, &extra) != in.record.extra_size) {
            return PLAZA_FAIL(error, PLAZA_ERR_STALE_ID, "the saved body %#llx is gone, or is another kind of thing",
                              (unsigned long long)in.record.id);
        }
        for (uint32_t i = 0; i < in.record.joint_count; i++) {
            plaza_joint_id id = joint_at(&in, i).id;
            if (!plaza_joint_find(dynamics, id)) {
                return PLAZA_FAIL(error, PLAZA_ERR_STALE_ID, "the saved joint %#llx is gone", (unsigned long long)id);
            }
        }
        for (plaza_contact_list list = 0; list < PLAZA_CONTACT_LISTS; list++) {
            FOR_EACH_CONTACT(contact, dynamics, body->contacts[list]) contacts--;
        }
    }
    if (contacts <= dynamics->config.max_contacts) return PLAZA_OK;
    return PLAZA_FAIL(error, PLAZA_ERR_LIMIT, "the saved contacts do not fit: max_contacts is %u",
                      dynamics->config.max_contacts);
}

/* Cuts a body loose from its present island, whose other bodies must then look at their contacts again. */
static void detach(plaza_dynamics *dynamics, plaza_body *body) {
    plaza_island_leave(dynamics, body);
    plaza_contacts_clear(dynamics, body);
    plaza_body_leave_tree(dynamics, body);
}

static void restore_contacts(plaza_dynamics *dynamics, plaza_body *body, const reader *in) {
    const char *from = in->contacts;
    for (plaza_contact_list list = 0; list < PLAZA_CONTACT_LISTS; list++) {
        uint32_t *link = &body->contacts[list];
        for (uint32_t i = 0; i < in->record.contact_counts[list]; i++, from += sizeof(plaza_contact)) {
            *link = plaza_contact_take(dynamics);
            link = &((plaza_contact *)memcpy(&dynamics->contacts[*link], from, sizeof(plaza_contact)))->next;
        }
        *link = 0;
    }
}

static void restore_body(plaza_dynamics *dynamics, plaza_body *body, const reader *in) {
    void *extra = NULL;
    if (extra_of(dynamics, body, &extra)) memcpy(extra, in->extra, in->record.extra_size);
    body->now = in->record.now;
    body->slot->teleports += body->type != PLAZA_BODY_STATIC;
    restore_contacts(dynamics, body, in);
    for (uint32_t i = 0; i < in->record.joint_count; i++) {
        joint_record saved = joint_at(in, i);
        plaza_joint_link *joint = &dynamics->joints[(uint32_t)saved.id];
        joint->constraint = saved.constraint;
        joint->is_broken = saved.is_broken;
    }
    plaza_body_show(dynamics, body);
}

plaza_status plaza_dynamics_restore(plaza_dynamics *dynamics, const void *buffer, uint64_t size, plaza_error *error) {
    header head = {0};
    if (buffer && size >= sizeof head) memcpy(&head, buffer, sizeof head);
    if (size < sizeof head || head.size != size || head.checksum != checksum_of(buffer, size)) {
        return PLAZA_FAIL(error, PLAZA_ERR_ARGUMENT,
                          "this is not a whole state from plaza_dynamics_save of this version");
    }
    const reader start = {(const char *)buffer + sizeof head, .end = (const char *)buffer + size};
    plaza_status status = check_records(dynamics, start, head.contact_count, error);
    if (status != PLAZA_OK) return status;

    for (reader in = start; next_record(&in);) detach(dynamics, &dynamics->bodies[in.record.number]);
    plaza_body *island = NULL;
    for (reader in = start; next_record(&in);) {
        plaza_body *body = &dynamics->bodies[in.record.number];
        restore_body(dynamics, body, &in);
        if (island && in.record.continues_island) {
            plaza_island_append(dynamics, island, body);
        } else {
            island = body;
        }
    }
    /* This comes last, since an obstacle that is put back disturbs the bodies beside it. */
    for (reader in = start; next_record(&in);) {
        bool is_disturbed = in.record.is_disturbed ||
                            in.record.surroundings != surroundings_of(dynamics, &dynamics->bodies[in.record.number]);
        (is_disturbed ? plaza_bit_set : plaza_bit_clear)(dynamics->tree.disturbed, in.record.number);
    }
    dynamics->event_count = dynamics->events_read = dynamics->events_stale = 0;
    return PLAZA_OK;
}

uint64_t plaza_dynamics_hash(const plaza_dynamics *dynamics) {
    uint64_t hash = 0;
    for (const plaza_body *body = dynamics->bodies; body < dynamics->bodies + dynamics->bodies_used; body++) {
        const plaza_body_motion *now = &body->now;
        const float values[] = {now->center.x,   now->center.y,    now->center.z,    now->rotation.x,
                                now->rotation.y, now->rotation.z,  now->rotation.w,  now->velocity.x,
                                now->velocity.y, now->velocity.z,  now->spin.x,      now->spin.y,
                                now->spin.z,     now->remainder.x, now->remainder.y, now->remainder.z};
        for (size_t i = 0; body->id && i < PLAZA_COUNT(values); i++) {
            float value = values[i] + 0.0F; /* -0 becomes +0. */
            uint32_t bits;
            memcpy(&bits, &value, sizeof bits);
            hash = mix(hash, (uint64_t)(now->flags & PLAZA_BODY_PUBLIC_FLAGS) << 32 | bits);
        }
    }
    return hash;
}
