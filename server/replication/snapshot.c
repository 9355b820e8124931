#include "server/replication/snapshot.h"

enum {
    /* Typical sizes in bytes, from which the default budget is derived. */
    COARSE_BYTES = 7,
    PATH_BYTES = 12, /* And one more for each sample. */
    BEND_BYTES = 8,  /* For each BEND_MS of an upload interval, which a client fills with samples where it turns. */
    BEND_MS = 250,
    PROFILE_BYTES = 30,
    TURNOVER_BYTES_PER_S = 16, /* For each interest entry: arrivals, their first paths and their profiles. */

    MIN_VISIBLE = 4,
    MAX_UNASKED = 8,        /* Unrequested profiles in a snapshot. More would starve the requested profiles. */
    FOR_GLOBAL_STATE = 600, /* Bytes in a snapshot whatever the budget. Later snapshots repay them. */
    FOR_NAMES = PLAZA_MAX_SNAPSHOT_ITEM + 128, /* Also beyond the budget, or a small one would fit no profile. */
    HARMLESS_GAP_MS = 100, /* A spline across so short a gap in a path stays near the samples that it lacks. */
};

static uint32_t path_bytes(const plaza_room_config *config) {
    uint32_t bends = plaza_interval_ms(config->rates.upload_hz) / BEND_MS;
    return PATH_BYTES + config->rates.upload_hz / config->rates.snapshot_hz + bends * BEND_BYTES;
}

uint32_t plaza_snapshot_bytes_per_s(const plaza_room_config *config) {
    if (config->max_bytes_per_s) return config->max_bytes_per_s;
    uint32_t near = PLAZA_MIN(config->rates.max_visible, PLAZA_NEAR), far = config->rates.max_visible - near;
    uint32_t poses = near * path_bytes(config) + far * COARSE_BYTES;
    uint32_t headers = (poses / PLAZA_MAX_DATAGRAM + 1) * (PLAZA_DATAGRAM_OVERHEAD + PLAZA_PART_OVERHEAD);
    return (poses + headers) * config->rates.snapshot_hz +
           PLAZA_MAX(config->rates.max_visible, 64) * TURNOVER_BYTES_PER_S;
}

typedef struct writer {
    const plaza_world_frame *frame;
    const plaza_room_config *config;
    plaza_viewer *viewer;
    plaza_snapshot_scratch *scratch;
    plaza_turn turn;
    uint32_t revised_count, revised[MAX_UNASKED]; /* Slots whose profiles are sent unasked. */
} writer;

/* The short path, unless it would leave a gap after what the viewer has been sent, or has missed. */
static ProtobufCBinaryData choose_path(const writer *w, const plaza_interest_entry *entry) {
    plaza_entity_record *record = &w->frame->records[entry->slot];
    bool gap = (entry->flags & PLAZA_ON_PATH) &&
               (int16_t)(record->oldest_ms - entry->sent_ms) > PLAZA_MIN(w->frame->upload_interval_ms, HARMLESS_GAP_MS);
    if (!w->turn.lost && !gap && !entry->sent_in) {
        return (ProtobufCBinaryData){record->path_size, record->bytes + record->coarse_size};
    }
    struct plaza_long_path *path = &w->scratch->long_paths[entry->slot];
    if (path->encoded_in != w->frame->locations[entry->slot].encoded_in) {
        path->encoded_in = w->frame->locations[entry->slot].encoded_in;
        path->size = (uint8_t)plaza_frame_write_long_path(w->frame, entry->slot, path->bytes);
    }
    return (ProtobufCBinaryData){path->size, path->bytes};
}

/* For what must be repeated until it is acknowledged. */
static bool add_repeated(const writer *w, plaza_interest_entry *entry, const plaza_entity_update *update) {
    bool sent = plaza_packer_add_update(&w->scratch->packer, update);
    if (!sent || !entry->sent_in) entry->sent_in = sent ? w->turn.sequence : 0;
    return sent;
}

/* An entity that left the park or was teleported away is shown to the end of its path. */
static void add_departures(const writer *w) {
    const plaza_interest_list *list = &w->scratch->list;
    for (uint32_t i = 0; i < list->departing_count; i++) {
        plaza_interest_entry *entry = &w->viewer->interest.entries[list->departing[i]];
        plaza_entity_update update = {.departs = true, .slot = entry->slot};
        if ((entry->flags & PLAZA_PENDING) && plaza_interest_is_current(entry, &w->frame->records[entry->slot])) {
            update.record = choose_path(w, entry);
        }
        add_repeated(w, entry, &update);
    }
}

static bool add_path(writer *w, plaza_interest_entry *entry) {
    const plaza_entity_record *record = &w->frame->records[entry->slot];
    plaza_entity_update update = {.record = choose_path(w, entry), .slot = entry->slot, .revision = record->revision};
    if (entry->flags & PLAZA_ARRIVING) {
        update.arrival = (uint64_t)record->generation << w->frame->entities->codec.slot_bits | entry->slot;
    }
    bool added = entry->flags & PLAZA_PENDING
                     ? add_repeated(w, entry, &update)
                     : plaza_packer_add_record(&w->scratch->packer, update.record.data, update.record.len);
    if (!added) return false;
    entry->flags |= PLAZA_ON_PATH;
    entry->sent_ms = record->newest_ms;
    if (record->just_revised && (entry->flags & PLAZA_PENDING) && w->revised_count < MAX_UNASKED) {
        w->revised[w->revised_count++] = entry->slot;
    }
    return true;
}

/* The bytes of unused interest entries buy more paths, as long as all the poses fit one datagram. */
static uint32_t count_paths(const writer *w, uint32_t visible) {
    int64_t unused = (int64_t)(w->viewer->visible_limit - visible) * COARSE_BYTES;
    int64_t upgrade = path_bytes(w->config) - COARSE_BYTES;
    int64_t room = w->scratch->packer.capacity - (int64_t)visible * COARSE_BYTES - PLAZA_NEAR * upgrade;
    return PLAZA_NEAR + (uint32_t)(plaza_clamp(room, 0, unused) / upgrade);
}

/* Returns how many entities did not fit the budget. */
static uint32_t add_visible(writer *w) {
    const plaza_interest_list *list = &w->scratch->list;
    const plaza_entity_record *all = w->frame->records;
    plaza_interest_entry *entries = w->viewer->interest.entries;
    plaza_packer *packer = &w->scratch->packer;
    uint32_t count = list->visible_count, starved = 0;
    uint32_t paths = count_paths(w, count);
    for (uint32_t rank = 0; rank < count; rank++) {
        plaza_interest_entry *entry = &entries[list->visible[rank]];
        const plaza_entity_record *record = &all[entry->slot];
        if (entry->flags & PLAZA_PENDING || (rank < paths && !record->resting)) {
            starved += !add_path(w, entry);
        } else if (!record->resting) {
            entry->flags &= (uint8_t)~PLAZA_ON_PATH;
            starved += !plaza_packer_add_record(packer, record->bytes, record->coarse_size);
        }
    }
    return starved;
}

static bool add_profile(const writer *w, uint32_t slot) {
    plaza_entity *entity = &w->frame->entities->list[slot];
    return plaza_packer_add_profile(&w->scratch->packer, (ProtobufCBinaryData){entity->profile_size, entity->profile});
}

/* A request that does not fit is forgotten. The client asks again, for the entities that are nearest by then. */
static void add_lookups(const writer *w) {
    plaza_viewer *viewer = w->viewer;
    for (uint32_t i = 0; i < w->revised_count && add_profile(w, w->revised[i]);) i++;
    for (uint32_t i = 0; i < viewer->wanted_string_count; i++) {
        const char *text = plaza_strings_text(w->frame->entities->strings, viewer->wanted_strings[i]);
        if (text && !plaza_packer_add_string(&w->scratch->packer, viewer->wanted_strings[i], text)) break;
    }
    for (uint32_t i = 0; i < viewer->wanted_profile_count; i++) {
        uint32_t slot = viewer->wanted_profiles[i];
        uint32_t index = slot < w->frame->entities->used ? w->scratch->list.entry_of_slot[slot] : 0;
        if (index == 0 || viewer->interest.entries[index - 1].flags & PLAZA_DEPARTING) continue;
        if (!add_profile(w, slot)) break;
    }
    viewer->wanted_profile_count = viewer->wanted_string_count = 0;
    viewer->lacks_names = false;
}

static void add_global_state(const writer *w) {
    const plaza_global_state *state = w->frame->global_state;
    plaza_viewer *viewer = w->viewer;
    plaza_packer *packer = &w->scratch->packer;
    if (!plaza_global_sync_is_behind(state, &viewer->cursor, viewer->scheduler.acknowledged)) return;
    plaza_packer_allow(packer, PLAZA_MAX(w->turn.spare_bytes, plaza_packer_size(packer) + FOR_GLOBAL_STATE));
    plaza_global_sync_write(state, &viewer->cursor, w->frame->locations[viewer->slot].center, packer, w->turn.sequence);
}

/* A visible entity that gets no records would freeze, so the furthest entities leave the set instead. */
static void fit_limit_to_budget(const writer *w, uint32_t starved) {
    uint32_t *limit = &w->viewer->visible_limit, most = w->config->rates.max_visible;
    if (starved) {
        uint32_t fitting = w->scratch->list.visible_count - (starved + 1) / 2;
        *limit = PLAZA_MAX(fitting, PLAZA_MIN(MIN_VISIBLE, most));
    } else if (w->turn.spare_bytes > plaza_packer_size(&w->scratch->packer)) {
        *limit = PLAZA_MIN(*limit + *limit / (w->viewer->scheduler.share < 1 ? 32 : 8) + 1, most);
    }
}

static void send_datagram(void *connection, const uint8_t *data, size_t size) {
    plaza_connection_send(connection, PLAZA_UNRELIABLE, data, size);
}

void plaza_snapshot_send(const plaza_world_frame *frame, plaza_viewer *viewer, plaza_snapshot_scratch *scratch,
                         int64_t now_us) {
    plaza_session *session = viewer->session;
    plaza_packer *packer = &scratch->packer;
    writer w = {frame, &session->table->config, viewer, .scratch = scratch};
    if (!plaza_scheduler_take_turn(&viewer->scheduler, session->connection != NULL, now_us, &w.turn)) return;
    plaza_prefetch(session->connection, offsetof(plaza_connection, join));
    const plaza_interest_request request = {viewer->slot,         viewer->visible_limit, (float)w.config->view_radius,
                                            viewer->pinned_count, viewer->pinned,        viewer->scheduler.acknowledged,
                                            now_us / 1000};
    plaza_interest_update(&viewer->interest, &scratch->list, frame, &request);
    Plaza__Snapshot header = PLAZA__SNAPSHOT__INIT;
    header.sequence = session->snapshot = w.turn.sequence;
    header.time_us = (uint32_t)now_us;
    header.next_ms = w.turn.next_ms;
    header.extra = w.turn.extra;
    header.upload = session->upload;
    header.upload_held_us = session->upload ? (uint32_t)(now_us - session->upload_us) : 0;
    plaza_packer_begin(packer, &header, session->max_datagram, send_datagram, session->connection);

    /* Poses go first, but leave some bytes for profiles, or nobody would have a name on a weak connection. */
    uint32_t for_lookups =
        PLAZA_MIN((viewer->wanted_profile_count + 2 * viewer->wanted_string_count) * PROFILE_BYTES, w.turn.bytes / 8);
    plaza_packer_allow(packer, w.turn.bytes - for_lookups);
    for (uint32_t i = 0; i < viewer->wanted_profile_count; i++) {
        uint32_t slot = viewer->wanted_profiles[i];
        if (slot < frame->entities->used) plaza_prefetch(&frame->entities->list[slot].profile_size, PROFILE_BYTES);
    }
    add_departures(&w);
    fit_limit_to_budget(&w, add_visible(&w));
    if (viewer->lacks_names) for_lookups = PLAZA_MAX(for_lookups, FOR_NAMES);
    plaza_packer_allow(packer, PLAZA_MAX(w.turn.spare_bytes, plaza_packer_size(packer) + for_lookups));
    add_lookups(&w);
    add_global_state(&w);

    plaza_scheduler_spend(&viewer->scheduler, plaza_packer_end(packer));
    plaza_interest_finish(&viewer->interest, &scratch->list);
    scratch->snapshots++;
    scratch->repairs += w.turn.lost;
}
