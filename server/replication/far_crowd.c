#include "server/replication/far_crowd.h"

#include <stdlib.h>

enum {
    KEY_BITS = 21,
    SCALES = 8,        /* Up to 24 m. Larger squares say too little, and are used only to make a map fit. */
    KEEP_PERCENT = 95, /* A new size must keep this share of the people that the best size keeps. */
    STAY_PERCENT = 90, /* The size in use need keep only this share. */
    SHRINK_MAPS = 5,   /* Smaller squares are tried once they have kept enough people for so many maps. */
    SHRINK_SIZE = PLAZA_CROWD_MAX_SIZE * 7 / 8, /* They must leave the map room to grow. */
};
#define NO_KEY UINT64_MAX
#define FLOOR_HEIGHT 2.5F
#define MOVING_SPEED 0.4F
#define AGREEMENT 0.7F /* The length of the mean of some directions, above which they count as one. */

typedef struct plaza_crowd_bin bin;

/* 2, 3, 4, 6, 8, 12 and so on. */
static uint32_t cell_m(uint32_t scale) {
    return (2 + scale % 2) << scale / 2;
}

static plaza_vec3 place_of(const plaza_world_frame *frame, uint32_t slot) {
    return vec3_max(vec3_sub(frame->locations[slot].center, frame->entities->codec.origin), vec3(0, 0, 0));
}

/* The row, column and floor of whoever is in a slot, or NO_KEY if that is not a person inside the park. */
static uint64_t key_of(const plaza_world_frame *frame, uint32_t slot, float side) {
    if (frame->records[slot].presence != PLAZA_INSIDE || frame->records[slot].kind != PLAZA_ENTITY_AVATAR) {
        return NO_KEY;
    }
    plaza_vec3 at = place_of(frame, slot);
    float floor_height = side / 4 > FLOOR_HEIGHT ? side / 4 : FLOOR_HEIGHT;
    return ((uint64_t)(uint32_t)(at.z / side) << KEY_BITS | (uint32_t)(at.x / side)) << KEY_BITS |
           (uint32_t)(at.y / floor_height);
}

/* Mixed twice, since one product sends whole rows of squares to the counters of other rows. */
static uint32_t hash_of(uint64_t key) {
    key *= UINT64_C(0x9E3779B97F4A7C15);
    return (uint32_t)((key ^ key >> 32) * UINT64_C(0x9E3779B97F4A7C15) >> 40);
}

/* NULL if there are too many. */
static bin *find_bin(plaza_far_crowd *crowd, uint64_t key, uint32_t *count) {
    uint32_t at = hash_of(key) % PLAZA_CROWD_BINS;
    while (crowd->table[at] && crowd->bins[crowd->table[at] - 1].key != key) at = (at + 1) % PLAZA_CROWD_BINS;
    if (crowd->table[at]) return &crowd->bins[crowd->table[at] - 1];
    if (*count == PLAZA_CROWD_MAX_CELLS) return NULL;
    bin *added = &crowd->bins[(*count)++];
    *added = (bin){.key = key};
    crowd->table[at] = (uint16_t)*count;
    return added;
}

static void add_to_sums(bin *to, float height, const struct plaza_entity_motion *motion) {
    to->heights += height;
    to->facings = vec3_add(to->facings, vec3(sinf(motion->yaw), 0, cosf(motion->yaw)));
    float speed = vec3_length(vec3_flat(motion->velocity));
    if (speed < MOVING_SPEED) return;
    to->movers++;
    to->speeds += speed;
    to->directions = vec3_add_scaled(to->directions, vec3_flat(motion->velocity), 1 / speed);
}

/* Returns how many people there are. */
static uint32_t fill_counters(plaza_far_crowd *crowd, const plaza_world_frame *frame, float side) {
    uint32_t people = 0;
    memset(crowd->counters, 0, sizeof crowd->counters);
    for (uint32_t slot = 0; slot < frame->entities->used; slot++) {
        uint64_t key = key_of(frame, slot, side);
        if (key == NO_KEY) continue;
        uint8_t *counter = &crowd->counters[hash_of(key) % PLAZA_CROWD_COUNTERS];
        if (*counter < PLAZA_CROWD_LEAST_COUNT) ++*counter;
        people++;
    }
    return people;
}

typedef struct census {
    uint32_t people, kept, bins;
    bool overflowed; /* The bins do not suffice. Those who found none count as kept. */
} census;

/* Leaves a bin for each square that has enough people. The counters spare most of the other squares a bin, so that
 * thousands who stand alone do not use the bins up. A counter may be shared, so only a bin's own count is trusted. */
static census fill_bins(plaza_far_crowd *crowd, const plaza_world_frame *frame, uint32_t scale, bool with_sums) {
    float side = (float)cell_m(scale);
    census result = {.people = fill_counters(crowd, frame, side)};
    uint32_t used = 0;
    memset(crowd->table, 0, sizeof crowd->table);
    for (uint32_t slot = 0; slot < frame->entities->used; slot++) {
        uint64_t key = key_of(frame, slot, side);
        if (key == NO_KEY || crowd->counters[hash_of(key) % PLAZA_CROWD_COUNTERS] < PLAZA_CROWD_LEAST_COUNT) continue;
        bin *found = find_bin(crowd, key, &used);
        if (!found) {
            result.overflowed = true;
            result.kept++;
            continue;
        }
        found->count++;
        if (with_sums) add_to_sums(found, place_of(frame, slot).y, &frame->motions[slot]);
    }
    for (const bin *each = crowd->bins; each < crowd->bins + used; each++) {
        if (each->count < PLAZA_CROWD_LEAST_COUNT) continue;
        result.kept += each->count;
        crowd->bins[result.bins++] = *each;
    }
    return result;
}

static int compare_bins(const void *a, const void *b) {
    return (((const bin *)a)->key > ((const bin *)b)->key) - (((const bin *)a)->key < ((const bin *)b)->key);
}

static uint8_t heading_of(plaza_vec3 direction) {
    return (uint8_t)(lroundf((atan2f(direction.x, direction.z) / (2 * PLAZA_PI) + 1) * PLAZA_CROWD_HEADINGS) %
                     PLAZA_CROWD_HEADINGS);
}

static plaza_crowd_cell cell_of(const bin *from) {
    float count = (float)from->count, movers = (float)from->movers;
    return (plaza_crowd_cell){
        .column = (int32_t)((from->key >> KEY_BITS) % (1 << KEY_BITS)),
        .row = (int32_t)(from->key >> 2 * KEY_BITS),
        .height = (int32_t)lroundf(from->heights / count / PLAZA_CROWD_HEIGHT_STEP),
        .count = from->count,
        .moving = (uint8_t)lroundf(movers / count * PLAZA_CROWD_SHARES),
        .speed = (uint8_t)plaza_clamp(lroundf(from->speeds / fmaxf(movers, 1) / PLAZA_CROWD_SPEED_STEP), 1,
                                      PLAZA_CROWD_SPEEDS),
        .has_flow = vec3_length(from->directions) > AGREEMENT * movers,
        .has_facing = from->movers < from->count && vec3_length(from->facings) > AGREEMENT * count,
        .flow = heading_of(from->directions),
        .facing = heading_of(from->facings)};
}

/* Returns false if the squares are too small for the map to fit. */
static bool encode(plaza_far_crowd *crowd, const plaza_world_frame *frame, uint32_t scale, size_t most_bytes) {
    uint8_t cells[PLAZA_CROWD_MAX_SIZE];
    Plaza__CrowdMap map = PLAZA__CROWD_MAP__INIT;
    census counted = fill_bins(crowd, frame, scale, true);
    if (counted.overflowed) return false;
    map.cell_count = counted.bins;
    qsort(crowd->bins, map.cell_count, sizeof *crowd->bins, compare_bins);
    for (uint32_t i = 0; i < map.cell_count; i++) crowd->cells[i] = cell_of(&crowd->bins[i]);
    map.cells = (ProtobufCBinaryData){plaza_write_crowd_cells(crowd->cells, map.cell_count, cells), cells};
    if ((map.cell_count && !map.cells.len) || map.cells.len > most_bytes) return false;
    map.time_us = (uint32_t)(frame->published_ms * 1000);
    map.cell_m = cell_m(scale);
    crowd->size = plaza__server_message__pack(&PLAZA_TO_CLIENT(CROWD_MAP, crowd_map, &map), crowd->message);
    return true;
}

/* Marks the sizes that keep enough people. Once one keeps nearly everyone, larger ones are taken to do the same. */
static void judge_scales(plaza_far_crowd *crowd, const plaza_world_frame *frame, bool keeps_enough[SCALES]) {
    uint64_t kept[SCALES], best = 0;
    census counted = {0};
    for (uint32_t scale = 0; scale < SCALES; scale++) {
        if (scale == 0 || counted.people - counted.kept > counted.people / 100) {
            counted = fill_bins(crowd, frame, scale, false);
        }
        kept[scale] = counted.kept;
        best = PLAZA_MAX(best, kept[scale]);
    }
    for (uint32_t scale = 0; scale < SCALES; scale++) {
        bool is_in_use = crowd->number && scale == crowd->scale;
        keeps_enough[scale] = kept[scale] * 100 >= best * (is_in_use ? STAY_PERCENT : KEEP_PERCENT);
    }
}

/* The size from which to search upward: the one in use, unless it leaves too many out or has long been too large. */
static uint32_t first_scale(plaza_far_crowd *crowd, const bool keeps_enough[SCALES]) {
    uint32_t smallest = 0;
    while (smallest < SCALES && !keeps_enough[smallest]) smallest++;
    crowd->coarse_maps = smallest < crowd->scale ? crowd->coarse_maps + 1 : 0;
    bool may_stay = crowd->scale >= SCALES || keeps_enough[crowd->scale];
    if (may_stay && crowd->coarse_maps < SHRINK_MAPS) return crowd->scale;
    crowd->coarse_maps = 0;
    return smallest;
}

void plaza_far_crowd_update(plaza_far_crowd *crowd, const plaza_world_frame *frame) {
    if (crowd->number && frame->published_ms < crowd->due_ms) return;
    bool keeps_enough[SCALES];
    judge_scales(crowd, frame, keeps_enough);
    uint32_t scale = first_scale(crowd, keeps_enough);
    for (;; scale++) {
        if (scale < SCALES && !keeps_enough[scale]) continue;
        if (encode(crowd, frame, scale, scale < crowd->scale ? SHRINK_SIZE : PLAZA_CROWD_MAX_SIZE)) break;
    }
    crowd->scale = scale;
    crowd->number++;
    crowd->due_ms = frame->published_ms + PLAZA_CROWD_INTERVAL_MS;
}
