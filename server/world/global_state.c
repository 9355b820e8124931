#include "server/world/global_state.h"

#include "sim/base/alloc.h"
#include "sim/base/vec.h"
#include "sim/play/terms.h"

bool plaza_global_state_init(plaza_global_state *state, const plaza_allocator *allocator, uint32_t venue_count) {
    /* A venue's occupancy and a body's place have entries of their own. */
    *state = (plaza_global_state){.capacity = 1 + PLAZA_MAX_PROPS + 2 * PLAZA_BODY_SLOTS + 2 * venue_count};
    state->slots = plaza_alloc(allocator, state->capacity, sizeof *state->slots);
    state->block_revisions = plaza_alloc(allocator, state->capacity / PLAZA_GLOBAL_BLOCK + 1, sizeof(uint64_t));
    return state->slots && state->block_revisions;
}

void plaza_global_state_release(plaza_global_state *state, const plaza_allocator *allocator) {
    plaza_free(allocator, state->slots);
    plaza_free(allocator, state->block_revisions);
}

void plaza_global_state_set(plaza_global_state *state, plaza_global_entry *entry, const Plaza__Post *message,
                            const plaza_vec3 *position) {
    assert(plaza__post__get_packed_size(message) <= sizeof entry->bytes);
    assert(entry->slot || state->count < state->capacity);
    entry->size = (uint32_t)plaza__post__pack(message, entry->bytes);
    if (!entry->slot) entry->slot = ++state->count;
    uint32_t index = entry->slot - 1;
    state->slots[index] =
        (plaza_global_slot){++state->revision, entry, position ? *position : vec3(0, 0, 0), position != NULL};
    state->block_revisions[index / PLAZA_GLOBAL_BLOCK] = state->revision;
}
