#include "server/core/board.h"

#include "sim/base/alloc.h"
#include "sim/base/vec.h"

enum { BLOCK = 32, MOST_NEAR = 32 };
#define ROUND_END UINT32_MAX

typedef struct plaza_board_entry {
    uint64_t revision;
    plaza_post *post;
    plaza_vec3 position;
    bool has_position;
} entry;

bool plaza_board_init(plaza_board *board, const plaza_allocator *allocator, uint32_t venue_count) {
    /* A venue's occupancy has a post of its own. */
    *board = (plaza_board){.capacity = 1 + PLAZA_MAX_PROPS + 2 * venue_count};
    board->entries = plaza_alloc(allocator, board->capacity, sizeof *board->entries);
    board->block_revisions = plaza_alloc(allocator, board->capacity / BLOCK + 1, sizeof *board->block_revisions);
    return board->entries && board->block_revisions;
}

void plaza_board_release(plaza_board *board, const plaza_allocator *allocator) {
    plaza_free(allocator, board->entries);
    plaza_free(allocator, board->block_revisions);
}

void plaza_board_clear(plaza_board *board) {
    board->count = 0;
}

void plaza_board_post(plaza_board *board, plaza_post *post, const Plaza__Post *message, const plaza_vec3 *position) {
    assert(plaza__post__get_packed_size(message) <= sizeof post->bytes);
    assert(post->slot || board->count < board->capacity);
    post->size = (uint32_t)plaza__post__pack(message, post->bytes);
    if (!post->slot) post->slot = ++board->count;
    uint32_t index = post->slot - 1;
    board->entries[index] = (entry){++board->revision, post, position ? *position : vec3(0, 0, 0), position != NULL};
    board->block_revisions[index / BLOCK] = board->revision;
}

bool plaza_board_has_news(const plaza_board *board, plaza_reader *reader, uint32_t acknowledged) {
    if (reader->told_in && reader->told_in <= acknowledged) {
        bool completes = reader->told == ROUND_END;
        if (completes) reader->known = reader->round_start;
        reader->cursor = completes ? 0 : reader->told;
        reader->near_known = reader->near_told;
        reader->told_in = 0;
    }
    return reader->known < board->revision;
}

/* The first entry from `index` on that has changed since a revision, or ROUND_END. */
static uint32_t next_change(const plaza_board *board, uint32_t index, uint64_t since) {
    while (index < board->count) {
        if (board->block_revisions[index / BLOCK] <= since) {
            index += BLOCK - index % BLOCK;
        } else if (board->entries[index].revision <= since) {
            index++;
        } else {
            return index;
        }
    }
    return ROUND_END;
}

/* The posts of one snapshot. */
typedef struct selection {
    const plaza_board *board;
    const plaza_reader *reader;
    plaza_packer *packer;
    uint32_t reached; /* The next entry of the round. */
    uint32_t near_count;
    struct near_entry {
        float distance_squared;
        uint32_t index;
    } near[MOST_NEAR]; /* The nearest first. */
} selection;

static bool add_entry(const selection *self, uint32_t index) {
    plaza_post *post = self->board->entries[index].post;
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
        self->reached = next_change(self->board, self->reached + 1, self->reader->known);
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
    const plaza_board *board = self->board;
    uint64_t since = self->reader->near_known;
    for (uint32_t i = next_change(board, 0, since); i != ROUND_END; i = next_change(board, i + 1, since)) {
        if (i >= self->reader->cursor && i < self->reached) continue; /* It is in this snapshot already. */
        const entry *changed = &board->entries[i];
        plaza_vec3 way = changed->has_position ? vec3_sub(changed->position, viewer) : vec3(0, 0, 0);
        consider_near(self, (struct near_entry){vec3_dot(way, way), i});
    }
    uint32_t added = 0;
    while (added < self->near_count && add_entry(self, self->near[added].index)) added++;
    self->near_count = added;
}

void plaza_board_tell(const plaza_board *board, plaza_reader *reader, plaza_vec3 viewer, plaza_packer *packer,
                      uint32_t sequence) {
    selection self = {board, reader, packer, .reached = next_change(board, reader->cursor, reader->known)};
    uint32_t size = plaza_packer_size(packer);
    /* The round goes first, so that it advances with every snapshot however large the nearest posts are. */
    add_in_order(&self, size + (packer->budget - size) / 2);
    if (reader->cursor > 0 || self.reached != ROUND_END) {
        add_nearest(&self, viewer);
        add_in_order(&self, UINT32_MAX);
    }
    if (reader->told_in && self.reached >= reader->told) return;
    if (reader->cursor == 0) reader->round_start = board->revision;
    reader->near_told = board->revision;
    reader->told = self.reached;
    reader->told_in = sequence;
}
