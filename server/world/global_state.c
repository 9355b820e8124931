#include "server/world/global_state.h"

#include "sim/base/alloc.h"
#include "sim/base/vec.h"

enum { BLOCK = 32, MOST_NEAR = 32 };
#define ROUND_END UINT32_MAX

typedef struct plaza_global_slot {
    uint64_t revision;
    plaza_global_entry *post;
    plaza_vec3 position;
    bool has_position;
} entry;

bool plaza_global_state_init(plaza_global_state *global_state, const plaza_allocator *allocator, uint32_t venue_count) {
    /* A venue's occupancy has a post of its own. */
    *global_state = (plaza_global_state){.capacity = 1 + PLAZA_MAX_PROPS + 2 * venue_count};
    global_state->entries = plaza_alloc(allocator, global_state->capacity, sizeof *global_state->entries);
    global_state->block_revisions =
        plaza_alloc(allocator, global_state->capacity / BLOCK + 1, sizeof *global_state->block_revisions);
    return global_state->entries && global_state->block_revisions;
}

void plaza_global_state_release(plaza_global_state *global_state, const plaza_allocator *allocator) {
    plaza_free(allocator, global_state->entries);
    plaza_free(allocator, global_state->block_revisions);
}

void plaza_global_state_clear(plaza_global_state *global_state) {
    global_state->count = 0;
}

void plaza_global_state_set(plaza_global_state *global_state, plaza_global_entry *post, const Plaza__Post *message,
                            const plaza_vec3 *position) {
    assert(plaza__post__get_packed_size(message) <= sizeof post->bytes);
    assert(post->slot || global_state->count < global_state->capacity);
    post->size = (uint32_t)plaza__post__pack(message, post->bytes);
    if (!post->slot) post->slot = ++global_state->count;
    uint32_t index = post->slot - 1;
    global_state->entries[index] =
        (entry){++global_state->revision, post, position ? *position : vec3(0, 0, 0), position != NULL};
    global_state->block_revisions[index / BLOCK] = global_state->revision;
}

bool plaza_global_state_has_news(const plaza_global_state *global_state, plaza_global_cursor *cursor,
                                 uint32_t acknowledged) {
    if (cursor->sent_in && cursor->sent_in <= acknowledged) {
        bool completes = cursor->sent == ROUND_END;
        if (completes) cursor->known = cursor->round_start;
        cursor->next = completes ? 0 : cursor->sent;
        cursor->near_known = cursor->near_sent;
        cursor->sent_in = 0;
    }
    return cursor->known < global_state->revision;
}

/* The first entry from `index` on that has changed since a revision, or ROUND_END. */
static uint32_t next_change(const plaza_global_state *global_state, uint32_t index, uint64_t since) {
    while (index < global_state->count) {
        if (global_state->block_revisions[index / BLOCK] <= since) {
            index += BLOCK - index % BLOCK;
        } else if (global_state->entries[index].revision <= since) {
            index++;
        } else {
            return index;
        }
    }
    return ROUND_END;
}

/* The posts of one snapshot. */
typedef struct selection {
    const plaza_global_state *global_state;
    const plaza_global_cursor *cursor;
    plaza_packer *packer;
    uint32_t reached; /* The next entry of the round. */
    uint32_t near_count;
    struct near_entry {
        float distance_squared;
        uint32_t index;
    } near[MOST_NEAR]; /* The nearest first. */
} selection;

static bool add_entry(const selection *self, uint32_t index) {
    plaza_global_entry *post = self->global_state->entries[index].post;
    return plaza_packer_add_post(self->packer, (ProtobufCBinaryData){post->size, post->bytes});
}

static bool is_among_near(const selection *self, uint32_t index) {
    for (uint32_t i = 0; i < self->near_count; i++) {
        if (self->near[i].index == index) return true;
    }
    return false;
}

/* Goes on with the round until the snapshot has this size, or is full. */
static void add_in_order(selection *self, uint32_t size) {
    while (self->reached != ROUND_END && plaza_packer_size(self->packer) < size) {
        if (!is_among_near(self, self->reached) && !add_entry(self, self->reached)) return;
        self->reached = next_change(self->global_state, self->reached + 1, self->cursor->known);
    }
}

static void consider_near(selection *self, struct near_entry candidate) {
    if (self->near_count < MOST_NEAR) {
        self->near_count++;
    } else if (candidate.distance_squared >= self->near[MOST_NEAR - 1].distance_squared) {
        return;
    }
    uint32_t at = self->near_count - 1;
    for (; at > 0 && candidate.distance_squared < self->near[at - 1].distance_squared; at--) {
        self->near[at] = self->near[at - 1];
    }
    self->near[at] = candidate;
}

/* A change that is passed over here is left to the round. */
static void add_nearest(selection *self, plaza_vec3 viewer) {
    const plaza_global_state *global_state = self->global_state;
    uint64_t since = self->cursor->near_known;
    for (uint32_t i = next_change(global_state, 0, since); i != ROUND_END;
         i = next_change(global_state, i + 1, since)) {
        if (i >= self->cursor->next && i < self->reached) continue; /* It is in this snapshot already. */
        const entry *changed = &global_state->entries[i];
        plaza_vec3 way = changed->has_position ? vec3_sub(changed->position, viewer) : vec3(0, 0, 0);
        consider_near(self, (struct near_entry){vec3_dot(way, way), i});
    }
    uint32_t added = 0;
    while (added < self->near_count && add_entry(self, self->near[added].index)) added++;
    self->near_count = added;
}

void plaza_global_state_tell(const plaza_global_state *global_state, plaza_global_cursor *cursor, plaza_vec3 viewer,
                             plaza_packer *packer, uint32_t sequence) {
    selection self = {global_state, cursor, packer, .reached = next_change(global_state, cursor->next, cursor->known)};
    uint32_t size = plaza_packer_size(packer);
    /* The round goes first, so that it advances with every snapshot however large the nearest posts are. */
    add_in_order(&self, size + (packer->budget - size) / 2);
    if (cursor->next > 0 || self.reached != ROUND_END) {
        add_nearest(&self, viewer);
        add_in_order(&self, UINT32_MAX);
    }
    if (cursor->sent_in && self.reached >= cursor->sent) return;
    if (cursor->next == 0) cursor->round_start = global_state->revision;
    cursor->near_sent = global_state->revision;
    cursor->sent = self.reached;
    cursor->sent_in = sequence;
}
