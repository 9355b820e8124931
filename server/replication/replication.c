#include "server/replication/replication.h"

#include "server/replication/bodies.h"
#include "server/replication/motion.h"
#include "server/replication/snapshot.h"

enum {
    EVENTS_PER_BATCH = 1024,
    TURNS_PER_BATCH = 24,
    LOOK_AHEAD = 8,
    CROWD_MEMORY_US = 3000000, /* A resting client uploads only once a second. */
};

static plaza_runtime *runtime_of(const plaza_replication *replication) {
    return replication->sessions->context->runtime;
}

bool plaza_replication_init(plaza_replication *replication, plaza_sessions *sessions, const plaza_world_frame *frame) {
    const plaza_allocator *allocator = &sessions->allocator;
    size_t entries = PLAZA_INTEREST_CAPACITY(sessions->most_visible), slots = frame->entities->capacity;
    uint32_t workers = plaza_pool_size(sessions->context->runtime->pool);
    replication->sessions = sessions;
    replication->crowd_wanted_us = INT64_MIN;
    replication->viewers = plaza_alloc(allocator, sessions->capacity, sizeof *replication->viewers);
    replication->due_us = plaza_alloc(allocator, sessions->capacity, sizeof *replication->due_us);
    replication->entries = plaza_alloc(allocator, sessions->capacity, entries * sizeof *replication->entries);
    replication->turns = plaza_alloc(allocator, sessions->capacity, sizeof *replication->turns);
    replication->sorted_turns = plaza_alloc(allocator, sessions->capacity, sizeof *replication->turns);
    replication->crowd = plaza_alloc(allocator, 1, sizeof *replication->crowd);
    replication->scratch = plaza_alloc(allocator, workers, sizeof *replication->scratch);
    for (; replication->scratch && replication->workers < workers; replication->workers++) {
        plaza_interest_list *list = &replication->scratch[replication->workers].list;
        list->entry_of_slot = plaza_alloc(allocator, slots, sizeof *list->entry_of_slot);
        if (!list->entry_of_slot) return false;
    }
    return replication->viewers && replication->due_us && replication->entries && replication->turns &&
           replication->sorted_turns && replication->crowd && replication->scratch;
}

void plaza_replication_release(plaza_replication *replication) {
    if (!replication->sessions) return;
    const plaza_allocator *allocator = &replication->sessions->allocator;
    for (uint32_t i = 0; i < replication->workers; i++) {
        plaza_free(allocator, replication->scratch[i].list.entry_of_slot);
    }
    void *blocks[] = {replication->viewers,      replication->due_us, replication->entries, replication->turns,
                      replication->sorted_turns, replication->crowd,  replication->scratch};
    for (size_t i = 0; i < PLAZA_COUNT(blocks); i++) plaza_free(allocator, blocks[i]);
}

typedef struct stage {
    plaza_replication *replication;
    const plaza_world_frame *frame;
    int64_t now_us;
} stage;

static int64_t due_us(const plaza_viewer *viewer) {
    if (!viewer->session) return INT64_MAX;
    int64_t avatars_us = PLAZA_MIN(plaza_scheduler_due_us(&viewer->scheduler), viewer->motion_us);
    return viewer->bodies_us ? PLAZA_MIN(avatars_us, viewer->bodies_us) : avatars_us;
}

/* ---- The sessions' events */

static plaza_send_rates rates_of(const plaza_viewer *viewer) {
    const plaza_room_config *config = &viewer->session->table->config;
    return (plaza_send_rates){.interval_ms = plaza_interval_ms(config->rates.snapshot_hz),
                              .upload_interval_ms = plaza_interval_ms(config->rates.upload_hz),
                              .bytes_per_s = plaza_snapshot_bytes_per_s(config),
                              .phase = plaza_viewer_phase(viewer)};
}

static void start_viewer(const stage *s, uint32_t seat) {
    plaza_replication *replication = s->replication;
    plaza_viewer *viewer = &replication->viewers[seat];
    plaza_session *session = &replication->sessions->list[seat];
    if (!plaza_entities_find(s->frame->entities, session->avatar_id, &viewer->slot)) return;
    uint32_t capacity = PLAZA_INTEREST_CAPACITY(replication->sessions->most_visible);
    viewer->session = session;
    viewer->interest = (plaza_interest_set){replication->entries + (size_t)seat * capacity, .capacity = capacity};
    viewer->visible_limit = replication->sessions->config.rates.max_visible;
    viewer->motion_us = INT64_MAX;
    viewer->snapshot_ms = s->frame->published_ms;
    plaza_scheduler_start(&viewer->scheduler, rates_of(viewer), s->now_us);
}

static void take_upload(plaza_viewer *viewer, const Plaza__Upload *upload, int64_t now_us) {
    plaza_scheduler_note_stall(&viewer->scheduler, upload->stalled_ms);
    plaza_scheduler_acknowledge(&viewer->scheduler, upload->snapshot, upload->overdue, now_us);
    viewer->lacks_names |= upload->lacks_names != 0;
    viewer->wants_crowd = upload->wants_crowd && !viewer->session->table->config.no_far_crowd;
    for (size_t i = 0; i < upload->n_want_profiles && viewer->wanted_profile_count < PLAZA_MAX_LOOKUPS; i++) {
        viewer->wanted_profiles[viewer->wanted_profile_count++] = upload->want_profiles[i];
    }
    for (size_t i = 0; i < upload->n_want_strings && viewer->wanted_string_count < PLAZA_MAX_LOOKUPS; i++) {
        viewer->wanted_strings[viewer->wanted_string_count++] = upload->want_strings[i];
    }
}

static void take_event(const stage *s, plaza_viewer *viewer, const plaza_session_event *event) {
    if (plaza_session_event_upload(event) && viewer->session) {
        take_upload(viewer, event->message->upload, s->now_us);
    } else if (event->message && event->message->kind_case == PLAZA__CLIENT_MESSAGE__KIND_ENTER) {
        start_viewer(s, event->seat);
    } else if (event->kind == PLAZA_SESSION_RETIMED && viewer->session) {
        viewer->visible_limit = PLAZA_MIN(viewer->visible_limit, s->replication->sessions->config.rates.max_visible);
        plaza_scheduler_retime(&viewer->scheduler, rates_of(viewer), s->now_us);
    } else if (event->kind == PLAZA_SESSION_ENDED) {
        *viewer = (plaza_viewer){0};
    }
}

static void read_events(void *context, plaza_batch batch) {
    const stage *s = context;
    plaza_replication *replication = s->replication;
    const plaza_session_event *events = plaza_session_events(replication->sessions);
    bool wants_crowd = false;
    for (uint32_t i = batch.first; i < batch.end; i++) {
        if (i + LOOK_AHEAD < batch.end) {
            plaza_prefetch(&replication->viewers[events[i + LOOK_AHEAD].seat], offsetof(plaza_viewer, interest));
            plaza_prefetch(events[i + LOOK_AHEAD].message, sizeof *events->message + sizeof(Plaza__Upload));
        }
        if (!events[i].is_first) continue;
        plaza_viewer *viewer = &replication->viewers[events[i].seat];
        for (const plaza_session_event *event = &events[i]; event;
             event = plaza_session_next_event(replication->sessions, event)) {
            take_event(s, viewer, event);
        }
        replication->due_us[events[i].seat] = due_us(viewer);
        wants_crowd |= viewer->wants_crowd;
    }
    if (wants_crowd) atomic_store(&replication->crowd_is_wanted, true);
}

/* ---- Turns */

/* The Morton code of an entity, over squares of eight metres. */
static uint64_t z_order(const plaza_world_frame *frame, uint32_t slot) {
    plaza_vec3 square = vec3_scale(vec3_sub(frame->locations[slot].center, frame->entities->codec.origin), 1 / 8.0F);
    uint32_t both = ((uint32_t)(int32_t)square.x & 0xFF) | ((uint32_t)(int32_t)square.z & 0xFF) << 16;
    both = (both | both << 4) & 0x0F0F0F0F;
    both = (both | both << 2) & 0x33333333;
    both = (both | both << 1) & 0x55555555;
    return (both | both >> 15) & 0xFFFF;
}

/* One pass of a radix sort. */
static void sort_by_byte(const uint64_t *from, uint64_t *to, uint32_t count, unsigned shift) {
    uint32_t starts[UINT8_MAX + 2] = {0};
    for (uint32_t i = 0; i < count; i++) starts[(from[i] >> shift & UINT8_MAX) + 1]++;
    for (uint32_t i = 1; i <= UINT8_MAX; i++) starts[i] += starts[i - 1];
    for (uint32_t i = 0; i < count; i++) to[starts[from[i] >> shift & UINT8_MAX]++] = from[i];
}

/* Lists the seats that are due, in the low halves of `turns`. Neighbours are sorted together, because they see the same
 * entities, whose records are then still in the cache. */
static uint32_t list_due(const stage *s) {
    const plaza_replication *replication = s->replication;
    uint64_t *turns = replication->turns;
    uint32_t count = 0;
    for (uint32_t seat = 0, used = replication->sessions->used; seat < used; seat++) {
        turns[count] = seat;
        count += replication->due_us[seat] <= s->now_us;
    }
    if (count == 0) return 0;
    for (uint32_t i = 0; i < count; i++) turns[i] |= z_order(s->frame, replication->viewers[turns[i]].slot) << 32;
    sort_by_byte(turns, replication->sorted_turns, count, 32);
    sort_by_byte(replication->sorted_turns, turns, count, 40);
    return count;
}

static void prefetch_viewer(const stage *s, uint32_t seat) {
    const plaza_replication *replication = s->replication;
    const plaza_sessions *sessions = replication->sessions;
    size_t limit = sessions->config.rates.max_visible;
    plaza_prefetch(&sessions->list[seat], offsetof(plaza_session, heard));
    plaza_prefetch(&replication->viewers[seat], offsetof(plaza_viewer, wanted_profiles[PLAZA_MAX_LOOKUPS / 2]));
    if (plaza_scheduler_due_us(&replication->viewers[seat].scheduler) > s->now_us) return;
    plaza_prefetch(&replication->entries[(size_t)seat * PLAZA_INTEREST_CAPACITY(sessions->most_visible)],
                   PLAZA_MIN(limit + limit / 8, 160) * sizeof *replication->entries);
}

static void send_crowd(const plaza_viewer_turn *turn, const plaza_far_crowd *crowd) {
    plaza_viewer *viewer = turn->viewer;
    if (!viewer->wants_crowd || viewer->crowd_number == crowd->number ||
        !plaza_viewer_send_extra(turn, crowd->message, crowd->size)) {
        return;
    }
    viewer->crowd_number = crowd->number;
    turn->scratch->crowd_maps++;
}

static void take_turns(void *context, plaza_batch batch) {
    const stage *s = context;
    plaza_replication *replication = s->replication;
    plaza_viewer_turn turn = {
        s->frame, &replication->sessions->config, NULL, &replication->scratch[batch.worker], batch, s->now_us};
    for (uint32_t i = batch.first; i < batch.end; i++) {
        if (i + 1 < batch.end) prefetch_viewer(s, (uint32_t)replication->turns[i + 1]);
        uint32_t seat = (uint32_t)replication->turns[i];
        turn.viewer = &replication->viewers[seat];
        if (plaza_scheduler_due_us(&turn.viewer->scheduler) > s->now_us) {
            if (turn.viewer->motion_us <= s->now_us) plaza_motion_send_close(&turn);
        } else if (plaza_snapshot_send(&turn)) {
            send_crowd(&turn, replication->crowd);
        }
        plaza_bodies_send(&turn);
        replication->due_us[seat] = due_us(turn.viewer);
    }
    plaza_net_end_batch(replication->sessions->context->net, batch);
}

static void count_sent(plaza_replication *replication) {
    plaza_counters *counters = &runtime_of(replication)->counters;
    for (plaza_replication_scratch *scratch = replication->scratch;
         scratch < replication->scratch + replication->workers; scratch++) {
        counters->snapshots += scratch->snapshots;
        counters->repairs += scratch->repairs;
        counters->motions += scratch->motions;
        counters->crowd_maps += scratch->crowd_maps;
        scratch->snapshots = scratch->repairs = scratch->motions = scratch->crowd_maps = 0;
    }
}

static void hasten_bodies(const stage *s) {
    plaza_replication *replication = s->replication;
    for (uint32_t seat = 0; seat < replication->sessions->used; seat++) {
        plaza_viewer *viewer = &replication->viewers[seat];
        if (viewer->session && plaza_bodies_hasten(s->frame->bodies, viewer, s->now_us)) {
            replication->due_us[seat] = s->now_us;
        }
    }
}

void plaza_replicate(plaza_replication *replication, const plaza_world_frame *frame, int64_t now_us) {
    plaza_pool *pool = runtime_of(replication)->pool;
    stage s = {replication, frame, now_us};
    plaza_pool_run(pool, replication->sessions->events.count, EVENTS_PER_BATCH, read_events, &s);
    if (atomic_exchange(&replication->crowd_is_wanted, false)) replication->crowd_wanted_us = now_us;
    if (replication->crowd_wanted_us > now_us - CROWD_MEMORY_US) plaza_far_crowd_update(replication->crowd, frame);
    if (frame->bodies && frame->bodies->hurler_count) hasten_bodies(&s);
    uint32_t count = list_due(&s);
    if (count == 0) return;
    plaza_pool_run(pool, count, TURNS_PER_BATCH, take_turns, &s);
    plaza_net_end_loop(replication->sessions->context->net);
    count_sent(replication);
}
