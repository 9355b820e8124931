/* What every client in a room is sent, wherever it stands: the attributes of the park, its venues, its props and its
 * bodies. Each entry is one Post message, encoded once. */
#ifndef PLAZA_WORLD_GLOBAL_STATE_H
#define PLAZA_WORLD_GLOBAL_STATE_H

#include "protocol/messages.h"

enum { PLAZA_GLOBAL_BLOCK = 32 };

/* Owned by the caller, who must not move or free it until the state is cleared. */
typedef struct plaza_global_entry {
    uint32_t slot; /* Counted from 1, or 0 until the entry is first set. */
    uint32_t size;
    uint8_t bytes[PLAZA_MAX_SNAPSHOT_ITEM];
} plaza_global_entry;

typedef struct plaza_global_slot {
    uint64_t revision;
    plaza_global_entry *entry;
    plaza_vec3 position;
    bool has_position;
} plaza_global_slot;

typedef struct plaza_global_state {
    uint64_t revision;
    uint32_t count, capacity;
    plaza_global_slot *slots;  /* In the order in which the entries were first set. */
    uint64_t *block_revisions; /* The newest revision in each PLAZA_GLOBAL_BLOCK slots, to skip unchanged blocks. */
} plaza_global_state;

/* Has slots for the park, every prop, every body and the venues. Whatever this returns, plaza_global_state_release must
 * follow. */
bool plaza_global_state_init(plaza_global_state *state, const plaza_allocator *allocator, uint32_t venue_count);
void plaza_global_state_release(plaza_global_state *state, const plaza_allocator *allocator);

/* Forgets the entries, whose owner is about to free them. */
static inline void plaza_global_state_clear(plaza_global_state *state) {
    state->count = 0;
}

/* The message must fit an entry. `position` is NULL for an entry that is near to everyone. */
void plaza_global_state_set(plaza_global_state *state, plaza_global_entry *entry, const Plaza__Post *message,
                            const plaza_vec3 *position);

#endif
