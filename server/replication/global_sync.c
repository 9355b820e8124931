#include "server/replication/global_sync.h"

#include "sim/base/vec.h"

enum { MAX_NEAR = 32 };
#define ROUND_END UINT32_MAX

bool plaza_global_sync_is_behind(const plaza_global_state *state, plaza_global_cursor *cursor, uint32_t acknowledged) {
    if (cursor->sent_in && cursor->sent_in <= acknowledged) {
        bool completes = cursor->sent == ROUND_END;
        if (completes) cursor->known = cursor->round_start;
        cursor->next = completes ? 0 : cursor->sent;
        cursor->near_known = cursor->near_sent;
        cursor->sent_in = 0;
    }
    return cursor->known < state->revision;
}

/* The first entry from `index` on that has changed since a revision, or ROUND_END. */
static uint32_t next_change(const plaza_global_state *state, uint32_t index, uint64_t since) {
    while (index < state->count) {
        if (state->block_revisions[index / PLAZA_GLOBAL_BLOCK] <= since) {
            index += PLAZA_GLOBAL_BLOCK - index % PLAZA_GLOBAL_BLOCK;
        } else if (state->slots[index].revision <= since) {
            index++;
        } else {
            return index;
        }
    }
    return ROUND_END;
}

/* The entries of one snapshot. */
typedef struct selection {
    const plaza_global_state *state;
    const plaza_global_cursor *cursor;
    plaza_packer *packer;
    uint32_t reached; /* The next entry of the round. */
    uint32_t near_count;
    struct near_entry {
        float distance_squared;
        uint32_t index;
    } near[MAX_NEAR]; /* The nearest first. */
} selection;

static bool add_entry(const selection *self, uint32_t index) {
    plaza_global_entry *entry = self->state->slots[index].entry;
    return plaza_packer_add_global_entry(self->packer, (ProtobufCBinaryData){entry->size, entry->bytes});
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
        self->reached = next_change(self->state, self->reached + 1, self->cursor->known);
    }
}

static void consider_near(selection *self, struct near_entry candidate) {
    if (self->near_count < MAX_NEAR) {
        self->near_count++;
    } else if (candidate.distance_squared >= self->near[MAX_NEAR - 1].distance_squared) {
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
    const plaza_global_state *state = self->state;
    uint64_t since = self->cursor->near_known;
    for (uint32_t i = next_change(state, 0, since); i != ROUND_END; i = next_change(state, i + 1, since)) {
        if (i >= self->cursor->next && i < self->reached) continue; /* Already in this snapshot. */
        const plaza_global_slot *changed = &state->slots[i];
        plaza_vec3 offset = changed->has_position ? vec3_sub(changed->position, viewer) : vec3(0, 0, 0);
        consider_near(self, (struct near_entry){vec3_dot(offset, offset), i});
    }
    uint32_t added = 0;
    while (added < self->near_count && add_entry(self, self->near[added].index)) added++;
    self->near_count = added;
}

void plaza_global_sync_write(const plaza_global_state *state, plaza_global_cursor *cursor, plaza_vec3 viewer,
                             plaza_packer *packer, uint32_t sequence) {
    selection self = {state, cursor, packer, .reached = next_change(state, cursor->next, cursor->known)};
    uint32_t size = plaza_packer_size(packer);
    /* The round goes first, so that it advances with every snapshot however large the nearest entries are. */
    add_in_order(&self, size + (packer->budget - size) / 2);
    if (cursor->next > 0 || self.reached != ROUND_END) {
        add_nearest(&self, viewer);
        add_in_order(&self, UINT32_MAX);
    }
    if (cursor->sent_in && self.reached >= cursor->sent) return;
    if (cursor->next == 0) cursor->round_start = state->revision;
    cursor->near_sent = state->revision;
    cursor->sent = self.reached;
    cursor->sent_in = sequence;
}
