/* Fills a snapshot's datagrams one after another, so that each stands alone and none is fragmented. */
#ifndef PLAZA_REPLICATION_PACKER_H
#define PLAZA_REPLICATION_PACKER_H

#include <string.h>

#include "protocol/messages.h"

enum {
    /* Around each datagram: IPv4, UDP, ENet and the seal. */
    PLAZA_DATAGRAM_OVERHEAD = 20 + 8 + 10 + PLAZA_SEAL_OVERHEAD,
    /* Within a datagram, at most: the envelope, the header, and the tags and lengths of four packed fields. */
    PLAZA_PART_OVERHEAD = 3 + 32 + 12,
    PLAZA_RECORD_COPY = 32,
};

typedef void plaza_packer_output(const void *context, const uint8_t *data, size_t size);

typedef struct plaza_packer {
    plaza_packer_output *output;
    const void *context;
    Plaza__Snapshot part;
    uint32_t capacity, filled; /* Of this part's contents. */
    uint32_t limit;            /* The capacity, or less if the budget ends sooner. */
    uint32_t budget;
    uint32_t spent; /* By the parts already sent, with their overhead. */
    uint64_t arrivals[PLAZA_MAX_STREAM_PART];
    uint32_t departures[PLAZA_MAX_STREAM_PART];
    uint32_t revisions[PLAZA_MAX_STREAM_PART];
    ProtobufCBinaryData profiles[PLAZA_MAX_STREAM_PART / 2], posts[PLAZA_MAX_STREAM_PART / 2];
    Plaza__InternedString strings[PLAZA_MAX_LOOKUPS], *string_pointers[PLAZA_MAX_LOOKUPS];
    uint8_t poses[PLAZA_MAX_STREAM_PART + PLAZA_RECORD_COPY];
} plaza_packer;

void plaza_packer_begin(plaza_packer *packer, const Plaza__Snapshot *header, uint32_t max_datagram,
                        plaza_packer_output *output, const void *context);

/* Sends the last part, even if it is empty. Returns the bytes that the whole snapshot takes on the wire. */
uint32_t plaza_packer_end(plaza_packer *packer);

/* The update of one entity, which stays within one datagram. */
typedef struct plaza_entity_update {
    uint64_t arrival; /* Its id, or 0. */
    ProtobufCBinaryData record;
    bool departs;
    uint32_t slot;
    uint32_t revision; /* Of its profile, or 0. */
} plaza_entity_update;

/* Sets how many bytes the whole snapshot may take on the wire. The budget starts at 0. */
void plaza_packer_allow(plaza_packer *packer, uint32_t budget);

/* Starts another datagram, if the budget allows for its overhead and `size` bytes. */
bool plaza_packer_next_datagram(plaza_packer *packer, size_t size);

static inline bool plaza_packer_reserve(plaza_packer *packer, size_t size) {
    if (packer->filled + size > packer->limit && !plaza_packer_next_datagram(packer, size)) return false;
    packer->filled += (uint32_t)size;
    return true;
}

/* Records are short, and copying a fixed size is far quicker than a call of memcpy. So at least PLAZA_RECORD_COPY bytes
 * must be readable from the start of any record. */
static inline void plaza_packer_copy_record(plaza_packer *packer, const uint8_t *record, size_t size) {
    uint8_t *to = packer->poses + packer->part.poses.len;
    packer->part.poses.len += size;
    if (size <= PLAZA_RECORD_COPY) {
        memcpy(to, record, PLAZA_RECORD_COPY);
    } else {
        memcpy(to, record, size);
    }
}

/* Each of these returns false, and adds nothing, if the budget is too small. Profiles, global entries and strings are
 * borrowed until plaza_packer_end, and there may be PLAZA_MAX_LOOKUPS strings. */
bool plaza_packer_add_update(plaza_packer *packer, const plaza_entity_update *update);
bool plaza_packer_add_profile(plaza_packer *packer, ProtobufCBinaryData profile);
bool plaza_packer_add_global_entry(plaza_packer *packer, ProtobufCBinaryData entry);
bool plaza_packer_add_string(plaza_packer *packer, uint64_t id, const char *text);

static inline bool plaza_packer_add_record(plaza_packer *packer, const uint8_t *record, size_t size) {
    if (!plaza_packer_reserve(packer, size)) return false;
    plaza_packer_copy_record(packer, record, size);
    return true;
}

/* What the snapshot would take on the wire if it ended now, at most. */
static inline uint32_t plaza_packer_size(const plaza_packer *packer) {
    return packer->spent + PLAZA_DATAGRAM_OVERHEAD + PLAZA_PART_OVERHEAD + packer->filled;
}

#endif
