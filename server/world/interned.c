#include "server/world/interned.h"

#include <string.h>

#include "protocol/messages.h"
#include "sim/base/alloc.h"
#include "sim/base/bit_ops.h"
#include "sim/base/text.h"

/* An id is an entry's index, plus the table's size for each earlier use of that entry. Entry 0 stands for none. */
typedef struct entry {
    uint64_t id;
    uint32_t references;
    uint32_t next; /* In its hash chain, or in the free list. */
    char text[PLAZA_MAX_STRING + 1];
} entry;

struct plaza_strings {
    plaza_allocator allocator;
    uint32_t size, used, first_free;
    uint32_t *chains;
    entry *entries;
};

plaza_strings *plaza_strings_create(const plaza_allocator *allocator, uint32_t capacity) {
    plaza_strings *strings = plaza_alloc(allocator, 1, sizeof *strings);
    if (!strings) return NULL;
    *strings = (plaza_strings){.allocator = plaza_allocator_copy(allocator), .size = capacity + 1, .used = 1};
    strings->chains = plaza_alloc(allocator, strings->size, sizeof *strings->chains);
    strings->entries = plaza_alloc(allocator, strings->size, sizeof *strings->entries);
    if (strings->chains && strings->entries) return strings;
    plaza_strings_destroy(strings);
    return NULL;
}

void plaza_strings_destroy(plaza_strings *strings) {
    if (!strings) return;
    plaza_free(&strings->allocator, strings->chains);
    plaza_free(&strings->allocator, strings->entries);
    plaza_free(&strings->allocator, strings);
}

/* The link that points at this text's entry, or the 0 that ends its chain. */
static uint32_t *link_to(plaza_strings *strings, const char *text) {
    uint32_t *link = &strings->chains[plaza_hash(text, strlen(text)) % strings->size];
    while (*link && strcmp(strings->entries[*link].text, text) != 0) link = &strings->entries[*link].next;
    return link;
}

uint64_t plaza_strings_intern(plaza_strings *strings, const char *text) {
    if (!*text) return 0;
    uint32_t *link = link_to(strings, text);
    if (*link == 0) {
        *link = strings->first_free ? strings->first_free : strings->used++;
        entry *fresh = &strings->entries[*link];
        strings->first_free = fresh->next;
        *fresh = (entry){.id = fresh->id ? fresh->id + strings->size : *link};
        plaza_text_copy(fresh->text, sizeof fresh->text, text);
    }
    strings->entries[*link].references++;
    return strings->entries[*link].id;
}

void plaza_strings_release(plaza_strings *strings, uint64_t id) {
    uint32_t index = (uint32_t)(id % strings->size);
    entry *held = &strings->entries[index];
    if (id == 0 || --held->references > 0) return;
    *link_to(strings, held->text) = held->next;
    held->next = strings->first_free;
    strings->first_free = index;
}

const char *plaza_strings_text(const plaza_strings *strings, uint64_t id) {
    const entry *held = &strings->entries[id % strings->size];
    return held->id == id && held->references ? held->text : NULL;
}
