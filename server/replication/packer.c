#include "server/replication/packer.h"

#include "sim/base/bit_ops.h"
#include "sim/base/vec.h"

enum { LATE_TAG = 2, LONGEST_SLOT = 3 }; /* Bytes: fields from 16 on have a longer tag. */

/* Of a packed list of slots in such a field, at most. */
static uint32_t list_size(size_t count) {
    return count ? LATE_TAG + 1 + (uint32_t)count * LONGEST_SLOT : 0;
}

void plaza_packer_begin(plaza_packer *packer, const Plaza__Snapshot *header, uint32_t max_datagram,
                        plaza_packer_output *output, const void *context) {
    packer->output = output;
    packer->context = context;
    packer->capacity = max_datagram - PLAZA_PART_OVERHEAD;
    packer->filled = packer->limit = packer->budget = packer->spent = 0;
    packer->part = *header;
    packer->filled =
        list_size(header->n_close) + list_size(header->n_performers) + (header->close_interval_ms ? LATE_TAG + 2 : 0);
    packer->part.arrivals = packer->arrivals;
    packer->part.poses.data = packer->poses;
    packer->part.departures = packer->departures;
    packer->part.revisions = packer->revisions;
    packer->part.profiles = packer->profiles;
    packer->part.posts = packer->posts;
    packer->part.strings = packer->string_pointers;
}

static void send_part(plaza_packer *packer, bool more) {
    Plaza__Snapshot *part = &packer->part;
    part->more = more;
    uint8_t bytes[PLAZA_MAX_STREAM_PART];
    size_t size = plaza__server_message__pack(&PLAZA_TO_CLIENT(SNAPSHOT, snapshot, part), bytes);
    packer->output(packer->context, bytes, size);
    packer->spent += (uint32_t)size + PLAZA_DATAGRAM_OVERHEAD;
    packer->filled = 0;
    part->part++;
    part->upload = part->upload_held_us = part->close_interval_ms = 0;
    part->n_close = part->n_performers = 0;
    part->n_arrivals = part->poses.len = part->n_departures = part->n_revisions = 0;
    part->n_profiles = part->n_posts = part->n_strings = 0;
}

uint32_t plaza_packer_end(plaza_packer *packer) {
    send_part(packer, false);
    return packer->spent;
}

void plaza_packer_allow(plaza_packer *packer, uint32_t budget) {
    int64_t left = (int64_t)budget - packer->spent - PLAZA_DATAGRAM_OVERHEAD - PLAZA_PART_OVERHEAD;
    packer->budget = budget;
    packer->limit = (uint32_t)plaza_clamp(left, 0, packer->capacity);
}

bool plaza_packer_next_datagram(plaza_packer *packer, size_t size) {
    size_t total = plaza_packer_size(packer) + PLAZA_DATAGRAM_OVERHEAD + PLAZA_PART_OVERHEAD + size;
    if (total > packer->budget || packer->part.part + 1 == PLAZA_MAX_PARTS) return false;
    send_part(packer, true);
    plaza_packer_allow(packer, packer->budget);
    return true;
}

static size_t varint_size(uint64_t value) {
    return (plaza_bit_width(value | 1) + 6) / 7;
}

/* Of a field with a one-byte tag and a length. */
static size_t field_size(size_t length) {
    return 1 + varint_size(length) + length;
}

bool plaza_packer_add_update(plaza_packer *packer, const plaza_entity_update *update) {
    size_t size = update->record.len;
    if (update->arrival) size += varint_size(update->arrival);
    if (update->departs) size += varint_size(update->slot);
    if (update->revision) size += varint_size(update->slot) + varint_size(update->revision);
    if (!plaza_packer_reserve(packer, size)) return false;

    Plaza__Snapshot *part = &packer->part;
    if (update->arrival) part->arrivals[part->n_arrivals++] = update->arrival;
    if (update->departs) part->departures[part->n_departures++] = update->slot;
    if (update->revision) {
        part->revisions[part->n_revisions++] = update->slot;
        part->revisions[part->n_revisions++] = update->revision;
    }
    if (update->record.len) plaza_packer_copy_record(packer, update->record.data, update->record.len);
    return true;
}

bool plaza_packer_add_profile(plaza_packer *packer, ProtobufCBinaryData profile) {
    if (!plaza_packer_reserve(packer, field_size(profile.len))) return false;
    packer->profiles[packer->part.n_profiles++] = profile;
    return true;
}

bool plaza_packer_add_global_entry(plaza_packer *packer, ProtobufCBinaryData entry) {
    if (!plaza_packer_reserve(packer, field_size(entry.len))) return false;
    packer->posts[packer->part.n_posts++] = entry;
    return true;
}

bool plaza_packer_add_string(plaza_packer *packer, uint64_t id, const char *text) {
    if (!plaza_packer_reserve(packer, field_size(1 + varint_size(id) + field_size(strlen(text))))) return false;
    Plaza__InternedString *string = &packer->strings[packer->part.n_strings];
    plaza__interned_string__init(string);
    string->id = id;
    string->text = (char *)text;
    packer->string_pointers[packer->part.n_strings++] = string;
    return true;
}
