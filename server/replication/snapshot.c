#include "server/replication/snapshot.h"

#include "server/replication/motion.h"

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
    CLOSE_BYTES_PER_S = 5000,                  /* What an operator's limit must leave over for the close tier. */
    STARVED_MS = 10000,    /* For so long after snapshots have not fitted their budget, there are no bytes to spare. */
    HARMLESS_GAP_MS = 100, /* A spline across so short a gap in a path stays near the samples that it lacks. */
};

#define NARROW_SHARE 0.25F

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
    plaza_replication_scratch *scratch;
    plaza_turn turn;
    uint32_t near_count;                          /* The entities that get paths in any case. */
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
    plaza_cached_path *path = &w->scratch->long_paths[entry->slot % PLAZA_CACHED_PATHS];
    if (path->slot != entry->slot || path->encoded_in != w->frame->locations[entry->slot].encoded_in) {
        path->slot = entry->slot;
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
    /* On a narrow connection the view is so unsteady that an entity could be gone before its profile is asked for. */
    bool is_introduced =
        (entry->flags & PLAZA_ARRIVING) && !entry->sent_in && w->viewer->scheduler.share < NARROW_SHARE;
    bool added = entry->flags & PLAZA_PENDING
                     ? add_repeated(w, entry, &update)
                     : plaza_packer_add_record(&w->scratch->packer, update.record.data, update.record.len);
    if (!added) return false;
    entry->flags |= PLAZA_ON_PATH;
    entry->sent_ms = record->newest_ms;
    w->viewer->lacks_names |= is_introduced;
    if ((is_introduced || (record->just_revised && (entry->flags & PLAZA_PENDING))) && w->revised_count < MAX_UNASKED) {
        w->revised[w->revised_count++] = entry->slot;
    }
    return true;
}

/* The bytes of unused interest entries buy more paths, as long as all the poses fit one datagram. */
static uint32_t count_paths(const writer *w, uint32_t visible) {
    int64_t unused = PLAZA_MAX((int64_t)w->viewer->visible_limit - visible, 0) * COARSE_BYTES;
    int64_t upgrade = path_bytes(w->config) - COARSE_BYTES;
    int64_t room = (int64_t)w->viewer->session->max_datagram - PLAZA_PART_OVERHEAD - (int64_t)visible * COARSE_BYTES -
                   PLAZA_NEAR * upgrade;
    return w->near_count + (uint32_t)(plaza_clamp(room, 0, unused) / upgrade);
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
        w->viewer->starved_until_ms = w->frame->published_ms + STARVED_MS;
        uint32_t fitting = w->scratch->list.visible_count - (starved + 1) / 2;
        *limit = PLAZA_MAX(fitting, PLAZA_MIN(MIN_VISIBLE, most));
    } else if (w->turn.spare_bytes > plaza_packer_size(&w->scratch->packer)) {
        *limit = PLAZA_MIN(*limit + *limit / (w->viewer->scheduler.share < 1 ? 32 : 8) + 1, most);
    }
}

static void send_datagram(const void *context, const uint8_t *data, size_t size) {
    const plaza_viewer_turn *turn = context;
    plaza_connection_send_in_batch(turn->viewer->session->connection, turn->batch, data, size);
}

static void pin(plaza_interest_request *request, uint32_t *pinned, const plaza_world_frame *frame, uint32_t slot) {
    bool is_other = slot != request->own_slot && frame->records[slot].presence == PLAZA_INSIDE;
    if (is_other && !plaza_interest_is_pinned(request, slot)) pinned[request->pinned_count++] = slot;
}

/* The performers, the viewer's party and its friends go into `pinned`. */
static plaza_interest_request request_interest(const plaza_viewer_turn *turn, uint32_t pinned[PLAZA_MOST_PINNED]) {
    const plaza_viewer *viewer = turn->viewer;
    const plaza_entities *entities = turn->frame->entities;
    plaza_interest_request request = {viewer->slot,
                                      viewer->visible_limit,
                                      (float)turn->config->view_radius,
                                      0,
                                      pinned,
                                      viewer->scheduler.acknowledged,
                                      turn->now_us / 1000};
    for (uint32_t i = 0; i < entities->performer_count; i++) {
        pin(&request, pinned, turn->frame, entities->performers[i]);
    }
    uint32_t member = entities->party_next[viewer->slot];
    for (uint32_t i = 0; member != viewer->slot && i < PLAZA_MAX_PARTY_MEMBERS;
         i++, member = entities->party_next[member]) {
        pin(&request, pinned, turn->frame, member);
    }
    for (uint32_t i = 0; i < viewer->pinned_count; i++) pin(&request, pinned, turn->frame, viewer->pinned[i]);
    return request;
}

/* How much of the close tier the server and the connection have to spare for this viewer. In a crush even a tiny
 * radius would take in everyone, so a small share also goes to fewer viewers. */
static float close_share(const plaza_viewer_turn *turn) {
    const plaza_viewer *viewer = turn->viewer;
    const plaza_send_scheduler *scheduler = &viewer->scheduler;
    float share = viewer->session->table->context->runtime->close_share;
    bool has_bytes =
        !turn->config->max_bytes_per_s || scheduler->bytes_per_s - scheduler->spent_per_s >= CLOSE_BYTES_PER_S;
    bool has_turn = plaza_viewer_phase(viewer) < 2 * share;
    has_bytes &= turn->frame->published_ms >= viewer->starved_until_ms;
    return has_bytes && has_turn && plaza_scheduler_is_steady(scheduler, turn->now_us) ? share : 0;
}

static void begin_packing(const plaza_viewer_turn *turn, const plaza_turn *scheduled, uint32_t close[PLAZA_MAX_CLOSE]) {
    const plaza_viewer *viewer = turn->viewer;
    plaza_session *session = viewer->session;
    Plaza__Snapshot header = PLAZA__SNAPSHOT__INIT;
    header.sequence = session->snapshot = scheduled->sequence;
    header.time_us = (uint32_t)turn->now_us;
    header.next_ms = scheduled->next_ms;
    header.extra = scheduled->extra;
    header.upload = session->upload;
    header.upload_held_us = session->upload ? (uint32_t)(turn->now_us - session->upload_us) : 0;
    header.close = close;
    for (; header.n_close < viewer->close.chosen; header.n_close++) {
        close[header.n_close] = viewer->close.entries[header.n_close].slot;
    }
    if (plaza_close_is_watched(&viewer->close, turn->frame)) {
        header.close_interval_ms = plaza_close_interval_ms(turn->config);
    }
    header.performers = (uint32_t *)turn->frame->entities->performers;
    header.n_performers = turn->frame->entities->performer_count;
    uint32_t longest =
        session->connection->transport->kind == PLAZA_WEBSOCKET ? PLAZA_MAX_STREAM_PART : session->max_datagram;
    plaza_packer_begin(&turn->scratch->packer, &header, longest, send_datagram, turn);
}

static void add_contents(writer *w) {
    plaza_viewer *viewer = w->viewer;
    const plaza_entities *entities = w->frame->entities;
    plaza_packer *packer = &w->scratch->packer;
    /* Poses go first, but leave some bytes for profiles, or nobody would have a name on a weak connection. */
    uint32_t for_lookups =
        PLAZA_MIN((viewer->wanted_profile_count + 2 * viewer->wanted_string_count) * PROFILE_BYTES, w->turn.bytes / 8);
    plaza_packer_allow(packer, w->turn.bytes - for_lookups);
    for (uint32_t i = 0; i < viewer->wanted_profile_count; i++) {
        uint32_t slot = viewer->wanted_profiles[i];
        if (slot < entities->used) plaza_prefetch(&entities->list[slot].profile_size, PROFILE_BYTES);
    }
    add_departures(w);
    fit_limit_to_budget(w, add_visible(w));
    if (viewer->lacks_names) for_lookups = PLAZA_MAX(for_lookups, FOR_NAMES);
    plaza_packer_allow(packer, PLAZA_MAX(w->turn.spare_bytes, plaza_packer_size(packer) + for_lookups));
    add_lookups(w);
    add_global_state(w);
}

bool plaza_snapshot_send(const plaza_viewer_turn *turn) {
    plaza_viewer *viewer = turn->viewer;
    plaza_replication_scratch *scratch = turn->scratch;
    writer w = {turn->frame, turn->config, viewer, .scratch = scratch};
    if (!plaza_scheduler_take_turn(&viewer->scheduler, viewer->session->connection != NULL, turn->now_us, &w.turn)) {
        viewer->close.count = viewer->close.chosen = 0;
        viewer->motion_us = INT64_MAX;
        return false;
    }
    plaza_prefetch(viewer->session->connection, offsetof(plaza_connection, join));
    uint32_t pinned[PLAZA_MOST_PINNED], close[PLAZA_MAX_CLOSE];
    const plaza_interest_request request = request_interest(turn, pinned);
    plaza_interest_update(&viewer->interest, &scratch->list, turn->frame, &request);
    if (turn->config->near_hz) {
        plaza_close_choose(&viewer->close, &viewer->interest, &scratch->list, turn->frame, &request, close_share(turn));
    }
    w.near_count = PLAZA_NEAR + turn->frame->entities->performer_count;
    begin_packing(turn, &w.turn, close);
    add_contents(&w);
    plaza_scheduler_spend(&viewer->scheduler, plaza_packer_end(&scratch->packer));
    plaza_motion_follow_snapshot(turn, w.near_count);
    plaza_interest_finish(&viewer->interest, &scratch->list);
    scratch->snapshots++;
    scratch->repairs += w.turn.lost;
    return true;
}
