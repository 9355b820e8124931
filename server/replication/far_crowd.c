#include "server/replication/far_crowd.h"

#include <stdlib.h>

enum { KEY_BITS = 21 };
#define FLOOR_HEIGHT 2.5F
#define MOVING_SPEED 0.4F
#define AGREEMENT 0.7F /* The length of the mean of some directions, above which they count as one. */

typedef struct plaza_crowd_bin bin;

/* 2, 3, 4, 6, 8, 12 and so on. */
static uint32_t cell_m(uint32_t scale) {
    return (2 + scale % 2) << scale / 2;
}

/* NULL if there are too many. */
static bin *find_bin(plaza_far_crowd *crowd, uint64_t key, uint32_t *count) {
    uint32_t at = (uint32_t)(key * UINT64_C(0x9E3779B97F4A7C15) >> 40) % PLAZA_CROWD_BINS;
    while (crowd->table[at] && crowd->bins[crowd->table[at] - 1].key != key) at = (at + 1) % PLAZA_CROWD_BINS;
    if (crowd->table[at]) return &crowd->bins[crowd->table[at] - 1];
    if (*count == PLAZA_CROWD_MAX_CELLS) return NULL;
    bin *added = &crowd->bins[(*count)++];
    *added = (bin){.key = key};
    crowd->table[at] = (uint16_t)*count;
    return added;
}

static void add_person(bin *to, float height, const struct plaza_entity_motion *motion) {
    to->count++;
    to->heights += height;
    to->facings = vec3_add(to->facings, vec3(sinf(motion->yaw), 0, cosf(motion->yaw)));
    float speed = vec3_length(vec3_flat(motion->velocity));
    if (speed < MOVING_SPEED) return;
    to->movers++;
    to->speeds += speed;
    to->directions = vec3_add_scaled(to->directions, vec3_flat(motion->velocity), 1 / speed);
}

/* Returns false if the bins do not suffice. */
static bool fill_bins(plaza_far_crowd *crowd, const plaza_world_frame *frame, uint32_t *count) {
    float side = (float)cell_m(crowd->scale), floor_height = fmaxf(FLOOR_HEIGHT, side / 4);
    memset(crowd->table, 0, sizeof crowd->table);
    *count = 0;
    for (uint32_t slot = 0; slot < frame->entities->used; slot++) {
        if (frame->records[slot].presence != PLAZA_INSIDE || frame->records[slot].kind != PLAZA_ENTITY_AVATAR) continue;
        plaza_vec3 at = vec3_max(vec3_sub(frame->locations[slot].center, frame->entities->codec.origin), vec3(0, 0, 0));
        uint64_t key = ((uint64_t)(at.z / side) << KEY_BITS | (uint64_t)(at.x / side)) << KEY_BITS |
                       (uint64_t)(at.y / floor_height);
        bin *found = find_bin(crowd, key, count);
        if (!found) return false;
        add_person(found, at.y, &frame->motions[slot]);
    }
    return true;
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
static bool encode(plaza_far_crowd *crowd, const plaza_world_frame *frame) {
    uint8_t cells[PLAZA_CROWD_MAX_SIZE];
    Plaza__CrowdMap map = PLAZA__CROWD_MAP__INIT;
    if (!fill_bins(crowd, frame, &map.cell_count)) return false;
    qsort(crowd->bins, map.cell_count, sizeof *crowd->bins, compare_bins);
    for (uint32_t i = 0; i < map.cell_count; i++) crowd->cells[i] = cell_of(&crowd->bins[i]);
    map.cells = (ProtobufCBinaryData){plaza_write_crowd_cells(crowd->cells, map.cell_count, cells), cells};
    if (map.cell_count && !map.cells.len) return false;
    map.time_us = (uint32_t)(frame->published_ms * 1000);
    map.cell_m = cell_m(crowd->scale);
    crowd->size = plaza__server_message__pack(&PLAZA_TO_CLIENT(CROWD_MAP, crowd_map, &map), crowd->message);
    return true;
}

void plaza_far_crowd_update(plaza_far_crowd *crowd, const plaza_world_frame *frame) {
    if (crowd->number && frame->published_ms < crowd->due_ms) return;
    /* The next smaller squares are up to 2.25 times as many. Trying them only when they would fit keeps the size
     * steady. */
    if (crowd->scale && crowd->size < PLAZA_CROWD_MAX_SIZE * 2 / 5) crowd->scale--;
    while (!encode(crowd, frame)) crowd->scale++;
    crowd->number++;
    crowd->due_ms = frame->published_ms + PLAZA_CROWD_INTERVAL_MS;
}
