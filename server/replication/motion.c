#include "server/replication/motion.h"

enum {
    MOTION_OVERHEAD = 4 + 5 + 6, /* The envelope, the time, and the tags and lengths of two fields. */
    REPEATED_MS = 40,            /* A path reaches back this far before its news, to bridge one lost Motion. */
};

typedef struct writer {
    const plaza_viewer_turn *turn;
    size_t poses_size, tracking_size;
    uint8_t poses[PLAZA_MAX_DATAGRAM], tracking[PLAZA_MAX_DATAGRAM];
} writer;

static void begin(writer *w, const plaza_viewer_turn *turn) {
    w->turn = turn;
    w->poses_size = w->tracking_size = 0;
}

/* Returns whether there was anything to send. */
static bool flush(writer *w) {
    if (w->poses_size + w->tracking_size == 0) return false;
    Plaza__Motion motion = PLAZA__MOTION__INIT;
    motion.time_us = (uint32_t)w->turn->now_us;
    motion.poses = (ProtobufCBinaryData){w->poses_size, w->poses};
    motion.tracking = (ProtobufCBinaryData){w->tracking_size, w->tracking};
    uint8_t bytes[PLAZA_MAX_DATAGRAM];
    size_t size = plaza__server_message__pack(&PLAZA_TO_CLIENT(MOTION, motion, &motion), bytes);
    w->turn->scratch->motions += plaza_viewer_send_extra(w->turn, bytes, size);
    w->poses_size = w->tracking_size = 0;
    return true;
}

static void make_room(writer *w, size_t size) {
    if (MOTION_OVERHEAD + w->poses_size + w->tracking_size + size > w->turn->viewer->session->max_datagram) flush(w);
}

static void add_path(writer *w, uint32_t slot, int64_t span_ms) {
    uint8_t path[PLAZA_LONG_PATH_SIZE];
    size_t size = plaza_frame_write_recent_path(w->turn->frame, slot, span_ms, path);
    make_room(w, size);
    memcpy(w->poses + w->poses_size, path, size);
    w->poses_size += size;
}

/* Adds the tracked poses that have arrived after `since_ms`: the newest, and earlier ones at least `gap_ms` apart. */
static void add_tracked(writer *w, uint32_t slot, int64_t since_ms, int64_t gap_ms) {
    const plaza_tracked_history *history = &w->turn->frame->entities->tracked[slot];
    const struct plaza_tracked_record *chosen[PLAZA_TRACK_LENGTH];
    uint32_t count = 0;
    for (uint32_t back = 1; back <= PLAZA_MIN(history->count, PLAZA_TRACK_LENGTH); back++) {
        const struct plaza_tracked_record *record = &history->ring[(history->count - back) % PLAZA_TRACK_LENGTH];
        if (record->arrived_ms <= since_ms) break;
        if (count == 0 || chosen[count - 1]->time_ms - record->time_ms >= gap_ms) chosen[count++] = record;
    }
    while (count-- > 0) {
        make_room(w, PLAZA_TRACKED_SLOT_SIZE + (size_t)chosen[count]->size);
        for (unsigned i = 0; i < PLAZA_TRACKED_SLOT_SIZE; i++) {
            w->tracking[w->tracking_size++] = (uint8_t)(slot >> 8 * i);
        }
        memcpy(w->tracking + w->tracking_size, chosen[count]->bytes, chosen[count]->size);
        w->tracking_size += chosen[count]->size;
    }
}

/* The tick that is due is the last one within the interval. */
static void schedule(const plaza_viewer_turn *turn) {
    int64_t wait_us = (int64_t)plaza_close_interval_ms(turn->config) * 1000 - PLAZA_TICK_US;
    turn->viewer->motion_us = turn->viewer->close.count ? turn->now_us + wait_us : INT64_MAX;
}

void plaza_motion_send_close(const plaza_viewer_turn *turn) {
    const plaza_world_frame *frame = turn->frame;
    plaza_close_set *close = &turn->viewer->close;
    writer w;
    begin(&w, turn);
    for (uint32_t i = 0; i < close->count; i++) {
        plaza_close_entry *entry = &close->entries[i];
        const plaza_entity_record *record = &frame->records[entry->slot];
        bool has_moved = record->newest_ms != entry->newest_ms && !record->is_stale;
        if (!(has_moved || record->is_tracked) || !plaza_close_is_due(close, i, frame)) continue;
        if (plaza_is_beyond_view(frame, turn->viewer->slot, entry->slot, (float)turn->config->view_radius)) continue;
        int64_t news_ms = (int16_t)(record->newest_ms - entry->newest_ms);
        if (has_moved) add_path(&w, entry->slot, PLAZA_MIN(news_ms, frame->snapshot_interval_ms) + REPEATED_MS);
        if (record->is_tracked) {
            add_tracked(&w, entry->slot, plaza_restore_time(entry->sent_ms, 16, frame->published_ms), 0);
        }
        entry->newest_ms = record->newest_ms;
        entry->sent_ms = (uint16_t)frame->published_ms;
    }
    if (flush(&w)) schedule(turn);
}

void plaza_motion_follow_snapshot(const plaza_viewer_turn *turn, uint32_t near_count) {
    const plaza_world_frame *frame = turn->frame;
    const plaza_interest_list *list = &turn->scratch->list;
    plaza_viewer *viewer = turn->viewer;
    /* Whatever the rates, a client's samples must span the longest delay, which is a performer's. */
    int64_t span_ms = 2 * frame->snapshot_interval_ms + frame->upload_interval_ms + PLAZA_STAGE_MARGIN_MS;
    int64_t gap_ms = PLAZA_MAX(frame->upload_interval_ms * 3 / 4, span_ms / (PLAZA_TRACKED_CURVE_LENGTH - 4));
    writer w;
    begin(&w, turn);
    for (uint32_t rank = 0; frame->has_tracked && rank < PLAZA_MIN(near_count, list->visible_count); rank++) {
        uint32_t slot = viewer->interest.entries[list->visible[rank]].slot;
        if (frame->records[slot].is_tracked) {
            add_tracked(&w, slot, viewer->snapshot_ms, gap_ms);
        }
    }
    flush(&w);
    viewer->snapshot_ms = frame->published_ms;
    schedule(turn);
}
