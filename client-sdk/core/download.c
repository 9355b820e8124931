#include "client-sdk/core/download.h"

#include <string.h>

#include "sim/base/alloc.h"
#include "sim/base/vec.h"

enum { MISSING, ASKED, ARRIVED };

enum {
    FIRST_WINDOW = 4,
    ASK_INTERVAL_US = 15000,
    FIRST_DELAY_US = 400000,
    LONGEST_DELAY_US = 3000000,
    PATIENCE_US = 100000, /* A chunk is lost after this plus twice the usual delay. */
    QUEUE_US = 20000,     /* Queueing delay that is tolerated, on top of half the least delay for jitter. */
};

bool plaza_download_start(plaza_download *download, const plaza_allocator *allocator, uint32_t size,
                          uint32_t chunk_size) {
    *download = (plaza_download){.allocator = allocator,
                                 .bytes = plaza_alloc(allocator, size, 1),
                                 .states = plaza_alloc(allocator, size / chunk_size + 1, 1),
                                 .size = size,
                                 .chunk_size = chunk_size,
                                 .requests = plaza_alloc(allocator, PLAZA_DOWNLOAD_WINDOW, sizeof *download->requests),
                                 .asked_us = INT64_MIN,
                                 .window = FIRST_WINDOW,
                                 .delay_us = FIRST_DELAY_US,
                                 .least_delay_us = INT64_MAX,
                                 .round = {INT64_MIN, INT64_MAX, 0, 0}};
    if (download->bytes && download->states && download->requests) return true;
    plaza_download_release(download);
    return false;
}

void plaza_download_release(plaza_download *download) {
    plaza_free(download->allocator, download->bytes);
    plaza_free(download->allocator, download->states);
    plaza_free(download->allocator, download->requests);
    *download = (plaza_download){0};
}

static uint32_t end_of(const plaza_download *download, plaza_range range) {
    return (range.offset + range.size + download->chunk_size - 1) / download->chunk_size;
}

static bool has_room(const plaza_download *download) {
    return download->queued < PLAZA_MAX_FETCH && download->sent + download->queued < (uint32_t)download->window;
}

bool plaza_download_request(plaza_download *download, plaza_range range) {
    if (!download->bytes) return false;
    for (uint32_t chunk = range.offset / download->chunk_size; chunk < end_of(download, range) && has_room(download);
         chunk++) {
        if (download->states[chunk] != MISSING) continue;
        download->states[chunk] = ASKED;
        download->requests[download->sent + download->queued++].chunk = chunk;
    }
    return has_room(download);
}

static bool has_reached(const plaza_download *download, plaza_range range, uint8_t state) {
    if (!download->bytes) return false;
    for (uint32_t chunk = end_of(download, range); chunk-- > range.offset / download->chunk_size;) {
        if (download->states[chunk] < state) return false;
    }
    return true;
}

bool plaza_download_covers(const plaza_download *download, plaza_range range) {
    return has_reached(download, range, ASKED);
}

bool plaza_download_has(const plaza_download *download, plaza_range range) {
    return has_reached(download, range, ARRIVED);
}

static void forget_request(plaza_download *download, uint32_t place) {
    size_t after = download->sent + download->queued - place - 1;
    memmove(&download->requests[place], &download->requests[place + 1], after * sizeof *download->requests);
    download->sent--;
}

static int64_t expected_delay_us(const plaza_download *download) {
    return PLAZA_MIN(download->delay_us + download->backoff_us, LONGEST_DELAY_US);
}

/* If even the quickest chunk of a round trip was held up, there is a standing queue. The window is scaled to bring the
 * queue's delay to what is tolerated. */
static void end_round(plaza_download *download, int64_t now_us) {
    struct plaza_download_round round = download->round;
    if (now_us < round.end_us || round.arrived + round.lost == 0) return;
    float growth = 0.7F;
    if (round.arrived == 0) {
        download->backoff_us += expected_delay_us(download) / 2;
    } else if (round.arrived >= round.lost) {
        int64_t wanted_us = download->least_delay_us + download->least_delay_us / 2 + QUEUE_US;
        growth = plaza_clampf((float)wanted_us / (float)(round.least_delay_us + 1), growth, 1.5F);
    }
    download->window = plaza_clampf(download->window * growth, 1, PLAZA_DOWNLOAD_WINDOW);
    download->round = (struct plaza_download_round){now_us + expected_delay_us(download), INT64_MAX, 0, 0};
}

uint32_t plaza_download_take_requests(plaza_download *download, uint32_t chunks[PLAZA_MAX_FETCH], int64_t now_us) {
    while (download->sent && now_us - download->requests->asked_us > 2 * expected_delay_us(download) + PATIENCE_US) {
        uint8_t *state = &download->states[download->requests->chunk];
        if (*state == ASKED) *state = MISSING;
        download->round.lost++;
        forget_request(download, 0);
    }
    end_round(download, now_us);
    if (download->queued == 0 || now_us < download->asked_us + ASK_INTERVAL_US) return 0;
    uint32_t count = download->queued;
    for (uint32_t i = 0; i < count; i++) {
        chunks[i] = download->requests[download->sent].chunk;
        download->requests[download->sent++].asked_us = now_us;
    }
    download->queued = 0;
    download->asked_us = now_us;
    return count;
}

bool plaza_download_accept(plaza_download *download, const Plaza__Chunk *chunk, int64_t now_us) {
    if (!download->bytes) return true; /* A late copy. */
    uint64_t offset = (uint64_t)chunk->index * download->chunk_size;
    if (offset >= download->size || chunk->data.len != PLAZA_MIN(download->chunk_size, download->size - offset)) {
        return false;
    }
    bool late = true;
    for (uint32_t place = 0; late && place < download->sent; place++) {
        if (download->requests[place].chunk != chunk->index) continue;
        int64_t delay_us = now_us - download->requests[place].asked_us;
        bool first = download->least_delay_us == INT64_MAX;
        download->delay_us += (delay_us - download->delay_us) / (first ? 1 : 8);
        download->least_delay_us = PLAZA_MIN(download->least_delay_us, delay_us);
        download->round.least_delay_us = PLAZA_MIN(download->round.least_delay_us, delay_us);
        download->backoff_us = 0;
        download->round.arrived++;
        forget_request(download, place);
        late = false;
    }
    /* The chunk was counted as lost too soon. */
    if (late) download->delay_us = PLAZA_MIN(download->delay_us * 5 / 4 + PATIENCE_US / 4, LONGEST_DELAY_US);
    if (download->states[chunk->index] == ARRIVED) return true;
    memcpy(download->bytes + offset, chunk->data.data, chunk->data.len);
    download->states[chunk->index] = ARRIVED;
    download->has_new_chunks = true;
    return true;
}
