#include "server/replication/replication.h"

#include <math.h>
#include <stdlib.h>

enum { TURNS_AT_ONCE = 1024, LOOK_AHEAD = 8 };
#define GOLDEN_RATIO 0.6180339887498949

bool plaza_replication_init(plaza_replication *replication, plaza_sessions *sessions, const plaza_world_frame *frame) {
    const plaza_allocator *allocator = &sessions->allocator;
    plaza_snapshot_scratch *scratch = &replication->scratch;
    size_t entries = PLAZA_INTEREST_CAPACITY(sessions->most_visible), slots = frame->entities->capacity;
    replication->sessions = sessions;
    replication->viewers = plaza_alloc(allocator, sessions->capacity, sizeof *replication->viewers);
    replication->due_us = plaza_alloc(allocator, sessions->capacity, sizeof *replication->due_us);
    replication->entries = plaza_alloc(allocator, sessions->capacity, entries * sizeof *replication->entries);
    scratch->list.entry_of_slot = plaza_alloc(allocator, slots, sizeof *scratch->list.entry_of_slot);
    scratch->long_paths = plaza_alloc(allocator, slots, sizeof *scratch->long_paths);
    return replication->viewers && replication->due_us && replication->entries && scratch->list.entry_of_slot &&
           scratch->long_paths;
}

void plaza_replication_release(plaza_replication *replication) {
    if (!replication->sessions) return;
    void *blocks[] = {replication->viewers, replication->due_us, replication->entries,
                      replication->scratch.list.entry_of_slot, replication->scratch.long_paths};
    for (size_t i = 0; i < PLAZA_COUNT(blocks); i++) plaza_free(&replication->sessions->allocator, blocks[i]);
}

static plaza_send_rates rates_of(const plaza_session *session) {
    const plaza_room_config *config = &session->table->config;
    /* Multiples of the golden ratio are evenly spread however many there are. */
    return (plaza_send_rates){.interval_ms = plaza_interval_ms(config->rates.snapshot_hz),
                              .upload_interval_ms = plaza_interval_ms(config->rates.upload_hz),
                              .bytes_per_s = plaza_snapshot_bytes_per_s(config),
                              .phase = fmod(session->seat * GOLDEN_RATIO, 1)};
}

static void start_viewer(plaza_replication *replication, const plaza_world_frame *frame, uint32_t seat,
                         int64_t now_us) {
    plaza_viewer *viewer = &replication->viewers[seat];
    plaza_session *session = &replication->sessions->list[seat];
    if (!plaza_entities_find(frame->entities, session->avatar_id, &viewer->slot)) return;
    uint32_t capacity = PLAZA_INTEREST_CAPACITY(replication->sessions->most_visible);
    viewer->session = session;
    viewer->interest = (plaza_interest_set){replication->entries + (size_t)seat * capacity, .capacity = capacity};
    viewer->visible_limit = replication->sessions->config.rates.max_visible;
    plaza_scheduler_start(&viewer->scheduler, rates_of(session), now_us);
}

static void take_upload(plaza_viewer *viewer, const Plaza__Upload *upload, int64_t now_us) {
    plaza_scheduler_note_stall(&viewer->scheduler, upload->stalled_ms);
    plaza_scheduler_acknowledge(&viewer->scheduler, upload->snapshot, upload->overdue, now_us);
    viewer->lacks_names |= upload->lacks_names != 0;
    for (size_t i = 0; i < upload->n_want_profiles && viewer->wanted_profile_count < PLAZA_MAX_LOOKUPS; i++) {
        viewer->wanted_profiles[viewer->wanted_profile_count++] = upload->want_profiles[i];
    }
    for (size_t i = 0; i < upload->n_want_strings && viewer->wanted_string_count < PLAZA_MAX_LOOKUPS; i++) {
        viewer->wanted_strings[viewer->wanted_string_count++] = upload->want_strings[i];
    }
}

static void read_events(plaza_replication *replication, const plaza_world_frame *frame, int64_t now_us) {
    const plaza_sessions *sessions = replication->sessions;
    for (const plaza_session_event *event = plaza_session_events(sessions), *end = event + sessions->events.count;
         event < end; event++) {
        if (end - event > LOOK_AHEAD) {
            plaza_prefetch(&replication->viewers[event[LOOK_AHEAD].seat], offsetof(plaza_viewer, interest));
            plaza_prefetch_line(event[LOOK_AHEAD].message);
        }
        plaza_viewer *viewer = &replication->viewers[event->seat];
        Plaza__ClientMessage__KindCase kind =
            event->message ? event->message->kind_case : PLAZA__CLIENT_MESSAGE__KIND__NOT_SET;
        if (kind == PLAZA__CLIENT_MESSAGE__KIND_UPLOAD && viewer->session) {
            take_upload(viewer, event->message->upload, now_us);
        } else if (kind == PLAZA__CLIENT_MESSAGE__KIND_ENTER) {
            start_viewer(replication, frame, event->seat, now_us);
        } else if (event->kind == PLAZA_SESSION_RETIMED && viewer->session) {
            viewer->visible_limit = PLAZA_MIN(viewer->visible_limit, sessions->config.rates.max_visible);
            plaza_scheduler_retime(&viewer->scheduler, rates_of(viewer->session), now_us);
        } else if (event->kind == PLAZA_SESSION_ENDED) {
            *viewer = (plaza_viewer){0};
        }
        replication->due_us[event->seat] = viewer->session ? plaza_scheduler_due_us(&viewer->scheduler) : INT64_MAX;
    }
}

/* The Morton code of an entity, over squares of eight metres. */
static uint64_t z_order(const plaza_world_frame *frame, uint32_t slot) {
    plaza_vec3 square = vec3_scale(vec3_sub(frame->locations[slot].center, frame->entities->codec.origin), 1 / 8.0F);
    uint32_t x = (uint32_t)(int32_t)square.x, z = (uint32_t)(int32_t)square.z, order = 0;
    for (unsigned bit = 0; bit < 8; bit++) order |= (x & 1U << bit) << bit | (z & 1U << bit) << (bit + 1);
    return order;
}

static int compare_turns(const void *a, const void *b) {
    return (*(const uint64_t *)a > *(const uint64_t *)b) - (*(const uint64_t *)a < *(const uint64_t *)b);
}

/* Lists the seats from *next on that are due, in the low halves of `turns`. Neighbours are sorted together, because
 * they see the same entities, whose records are then still in the cache. */
static uint32_t list_due(const plaza_replication *replication, const plaza_world_frame *frame, int64_t now_us,
                         uint32_t *next, uint64_t turns[TURNS_AT_ONCE]) {
    uint32_t count = 0;
    for (; *next < replication->sessions->used && count < TURNS_AT_ONCE; ++*next) {
        if (replication->due_us[*next] > now_us) continue;
        plaza_prefetch_line(&replication->viewers[*next]);
        turns[count++] = *next;
    }
    for (uint32_t i = 0; i < count; i++) turns[i] |= z_order(frame, replication->viewers[turns[i]].slot) << 32;
    qsort(turns, count, sizeof *turns, compare_turns);
    return count;
}

static void prefetch_viewer(const plaza_replication *replication, uint32_t seat) {
    const plaza_sessions *sessions = replication->sessions;
    size_t limit = sessions->config.rates.max_visible;
    plaza_prefetch(&sessions->list[seat], offsetof(plaza_session, heard));
    plaza_prefetch(&replication->viewers[seat], offsetof(plaza_viewer, wanted_profiles[PLAZA_MAX_LOOKUPS / 2]));
    plaza_prefetch(&replication->entries[(size_t)seat * PLAZA_INTEREST_CAPACITY(sessions->most_visible)],
                   PLAZA_MIN(limit + limit / 8, 160) * sizeof *replication->entries);
}

void plaza_replicate(plaza_replication *replication, const plaza_world_frame *frame, int64_t now_us) {
    plaza_snapshot_scratch *scratch = &replication->scratch;
    read_events(replication, frame, now_us);
    for (uint32_t next = 0; next < replication->sessions->used;) {
        uint64_t turns[TURNS_AT_ONCE];
        uint32_t count = list_due(replication, frame, now_us, &next, turns);
        for (uint32_t i = 0; i < count; i++) {
            if (i + 1 < count) prefetch_viewer(replication, (uint32_t)turns[i + 1]);
            plaza_viewer *viewer = &replication->viewers[(uint32_t)turns[i]];
            plaza_snapshot_send(frame, viewer, scratch, now_us);
            replication->due_us[(uint32_t)turns[i]] = plaza_scheduler_due_us(&viewer->scheduler);
        }
    }
    plaza_counters *counters = &replication->sessions->context->runtime->counters;
    counters->snapshots += scratch->snapshots;
    counters->repairs += scratch->repairs;
    scratch->snapshots = scratch->repairs = 0;
}
