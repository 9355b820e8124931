#include "sim/base/hash_index.h"

#include "sim/base/alloc.h"

/* There are as many buckets as there is room for entries, so each entry also holds the head of one bucket. Both links
 * count from 1. */
typedef struct plaza_hash_entry {
    uint64_t hash;
    uint32_t value, next, head;
} entry;

static uint32_t *head_of(const plaza_hash_index *index, uint64_t hash) {
    /* The multiplication spreads hashes that differ in few bits, such as addresses. */
    return &index->entries[(hash * 0x9E3779B97F4A7C15U >> 32) * index->capacity >> 32].head;
}

static void append(plaza_hash_index *index, uint64_t hash, uint32_t value) {
    uint32_t *head = head_of(index, hash);
    entry *added = &index->entries[index->count++];
    added->hash = hash;
    added->value = value;
    added->next = *head;
    *head = index->count;
}

static bool grow(plaza_hash_index *index, const plaza_allocator *allocator) {
    if (index->capacity > UINT32_MAX / 2) return false;
    plaza_hash_index grown = {.capacity = index->capacity ? 2 * index->capacity : 8};
    grown.entries = plaza_alloc(allocator, grown.capacity, sizeof *grown.entries);
    if (!grown.entries) return false;
    for (uint32_t i = 0; i < index->count; i++) append(&grown, index->entries[i].hash, index->entries[i].value);
    plaza_free(allocator, index->entries);
    *index = grown;
    return true;
}

bool plaza_hash_index_add(plaza_hash_index *index, const plaza_allocator *allocator, uint64_t hash, uint32_t value) {
    if (index->count == index->capacity && !grow(index, allocator)) return false;
    append(index, hash, value);
    return true;
}

bool plaza_hash_index_next(const plaza_hash_index *index, uint64_t hash, uint32_t *cursor, uint32_t *value) {
    if (index->count == 0) return false;
    uint32_t at = *cursor ? index->entries[*cursor - 1].next : *head_of(index, hash);
    while (at && index->entries[at - 1].hash != hash) at = index->entries[at - 1].next;
    if (!at) return false;
    *cursor = at;
    *value = index->entries[at - 1].value;
    return true;
}

void plaza_hash_index_release(plaza_hash_index *index, const plaza_allocator *allocator) {
    plaza_free(allocator, index->entries);
    *index = (plaza_hash_index){0};
}
