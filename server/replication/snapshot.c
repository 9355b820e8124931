#include "server/replication/snapshot.h"

#include <stdlib.h>

enum {
    /* Typical sizes in bytes, from which the default budget is derived. */
    COARSE_BYTES = 7,
    PATH_BYTES = 12, /* And one more for each sample. */
    BEND_BYTES = 8,  /* For each BEND_MS of an upload interval, which a client fills with samples where it turns. */
    BEND_MS = 250,
    PROFILE_BYTES = 30,
    TURNOVER_BYTES_PER_S = 16, /* For each place in a view: arrivals, their first paths and their profiles. */

    LEAST_VISIBLE = 4,
    MOST_UNASKED = 8, /* Profiles in a snapshot. More would keep a viewer from ever getting those that it asks for. */
    FOR_THE_BOARD = 600, /* Bytes that it gets in a snapshot whatever the budget, which later ones make up for. */
    FOR_NAMES = PLAZA_MAX_SNAPSHOT_ITEM + 128, /* Likewise, or a small budget would never fit one profile. */
    HARMLESS_GAP_MS = 100, /* A spline across so short a gap in a path stays near the samples that it lacks. */
    TURNS_AT_ONCE = 1024,
};
#define GOLDEN_RATIO 0.6180339887498949

static uint32_t path_bytes(const plaza_room_config *config) {
    uint32_t bends = plaza_interval_ms(config->rates.upload_hz) / BEND_MS;
    return PATH_BYTES + config->rates.upload_hz / config->rates.snapshot_hz + bends * BEND_BYTES;
}

uint32_t plaza_room_bytes_per_s(const plaza_room_config *config) {
    if (config->max_bytes_per_s) return config->max_bytes_per_s;
    uint32_t near = PLAZA_MIN(config->rates.max_visible, PLAZA_NEAR), far = config->rates.max_visible - near;
    uint32_t poses = near * path_bytes(config) + far * COARSE_BYTES;
    uint32_t headers = (poses / PLAZA_MAX_DATAGRAM + 1) * (PLAZA_DATAGRAM_OVERHEAD + PLAZA_PART_OVERHEAD);
    return (poses + headers) * config->rates.snapshot_hz +
           PLAZA_MAX(config->rates.max_visible, 64) * TURNOVER_BYTES_PER_S;
}

static void reschedule(plaza_room *room, const plaza_session *session) {
    room->due_us[session - room->sessions] = plaza_scheduler_due_us(&session->scheduler);
}

static plaza_send_rates beat_of(const plaza_room *room, const plaza_session *session) {
    /* Multiples of the golden ratio are evenly spread however many there are. */
    return (plaza_send_rates){.interval_ms = plaza_interval_ms(room->config.rates.snapshot_hz),
                              .upload_interval_ms = plaza_interval_ms(room->config.rates.upload_hz),
                              .bytes_per_s = plaza_room_bytes_per_s(&room->config),
                              .phase = fmod((double)(session - room->sessions) * GOLDEN_RATIO, 1)};
}

void plaza_snapshots_start(plaza_room *room, plaza_session *session) {
    uint32_t capacity = PLAZA_INTEREST_CAPACITY(room->most_visible);
    session->interest = (plaza_interest_set){.entries = room->entries + (size_t)(session - room->sessions) * capacity,
                                             .capacity = capacity};
    session->visible_limit = room->config.rates.max_visible;
    plaza_scheduler_start(&session->scheduler, beat_of(room, session), room->now_us);
    reschedule(room, session);
}

void plaza_snapshots_retime(plaza_room *room, plaza_session *session) {
    session->visible_limit = PLAZA_MIN(session->visible_limit, room->config.rates.max_visible);
    plaza_scheduler_retime(&session->scheduler, beat_of(room, session), room->now_us);
    reschedule(room, session);
}

void plaza_snapshots_hear(plaza_room *room, plaza_session *session, const Plaza__Upload *upload) {
    plaza_scheduler_note_stall(&session->scheduler, upload->stalled_ms);
    plaza_scheduler_acknowledge(&session->scheduler, upload->snapshot, upload->overdue, room->now_us);
    reschedule(room, session);
    session->lacks_names |= upload->lacks_names != 0;
    for (size_t i = 0; i < upload->n_want_profiles && session->wanted_profile_count < PLAZA_MAX_LOOKUPS; i++) {
        session->wanted_profiles[session->wanted_profile_count++] = upload->want_profiles[i];
    }
    for (size_t i = 0; i < upload->n_want_strings && session->wanted_string_count < PLAZA_MAX_LOOKUPS; i++) {
        session->wanted_strings[session->wanted_string_count++] = upload->want_strings[i];
    }
}

typedef struct composition {
    plaza_room *room;
    plaza_session *session;
    plaza_turn turn;
    uint32_t revised_count, revised[MOST_UNASKED]; /* Slots whose profiles are sent unasked. */
} composition;

/* The short path, unless it would leave a gap after what the viewer has been sent, or has missed. */
static ProtobufCBinaryData choose_path(const composition *c, const plaza_interest_entry *entry) {
    plaza_entities *entities = &c->room->entities;
    plaza_entity_record *records = &entities->records[entry->slot];
    bool gap = (entry->flags & PLAZA_ON_PATH) && (int16_t)(records->oldest_ms - entry->sent_ms) >
                                                     PLAZA_MIN(entities->upload_interval_ms, HARMLESS_GAP_MS);
    if (c->turn.lost || gap || entry->sent_in) {
        return plaza_entities_long_path(entities, entry->slot, plaza_room_now_ms(c->room));
    }
    return (ProtobufCBinaryData){records->path_size, records->bytes + records->coarse_size};
}

/* For what must be repeated until it is acknowledged. */
static bool tell(const composition *c, plaza_interest_entry *entry, const plaza_entity_update *update) {
    bool sent = plaza_packer_add_update(&c->room->packer, update);
    if (!sent || !entry->sent_in) entry->sent_in = sent ? c->turn.sequence : 0;
    return sent;
}

/* One who left the park or was teleported away is shown to the end of their path. */
static void add_departures(const composition *c) {
    const plaza_interest_list *list = &c->room->list;
    for (uint32_t i = 0; i < list->departing_count; i++) {
        plaza_interest_entry *entry = &c->session->interest.entries[list->departing[i]];
        plaza_entity_update update = {.departs = true, .slot = entry->slot};
        if ((entry->flags & PLAZA_PENDING) &&
            plaza_interest_is_current(entry, &c->room->entities.records[entry->slot])) {
            update.record = choose_path(c, entry);
        }
        tell(c, entry, &update);
    }
}

static bool add_path(composition *c, plaza_interest_entry *entry) {
    const plaza_entities *entities = &c->room->entities;
    const plaza_entity_record *records = &entities->records[entry->slot];
    plaza_entity_update update = {.arrival =
                                      entry->flags & PLAZA_UNKNOWN ? plaza_entities_id(entities, entry->slot) : 0,
                                  .record = choose_path(c, entry),
                                  .slot = entry->slot,
                                  .revision = records->revision};
    bool added = entry->flags & PLAZA_PENDING
                     ? tell(c, entry, &update)
                     : plaza_packer_add_record(&c->room->packer, update.record.data, update.record.len);
    if (!added) return false;
    entry->flags |= PLAZA_ON_PATH;
    entry->sent_ms = records->newest_ms;
    if (records->just_revised && (entry->flags & PLAZA_PENDING) && c->revised_count < MOST_UNASKED) {
        c->revised[c->revised_count++] = entry->slot;
    }
    return true;
}

/* The bytes of a view's empty places buy more paths, as long as all the poses fit one datagram. */
static uint32_t count_paths(const composition *c, uint32_t visible) {
    const plaza_room_config *config = &c->room->config;
    int64_t unused = (int64_t)(c->session->visible_limit - visible) * COARSE_BYTES;
    int64_t upgrade = path_bytes(config) - COARSE_BYTES;
    int64_t room = c->room->packer.capacity - (int64_t)visible * COARSE_BYTES - PLAZA_NEAR * upgrade;
    return PLAZA_NEAR + (uint32_t)(plaza_clamp(room, 0, unused) / upgrade);
}

/* Returns how many avatars the budget had no room for. */
static uint32_t add_visible(composition *c) {
    const plaza_interest_list *list = &c->room->list;
    const plaza_entity_record *all = c->room->entities.records;
    plaza_interest_entry *entries = c->session->interest.entries;
    plaza_packer *packer = &c->room->packer;
    uint32_t count = list->visible_count, starved = 0;
    uint32_t paths = count_paths(c, count);
    for (uint32_t rank = 0; rank < count; rank++) {
        plaza_interest_entry *entry = &entries[list->visible[rank]];
        const plaza_entity_record *records = &all[entry->slot];
        if (entry->flags & PLAZA_PENDING || (rank < paths && !records->resting)) {
            starved += !add_path(c, entry);
        } else if (!records->resting) {
            entry->flags &= (uint8_t)~PLAZA_ON_PATH;
            starved += !plaza_packer_add_record(packer, records->bytes, records->coarse_size);
        }
    }
    return starved;
}

static bool add_profile(const composition *c, uint32_t slot) {
    plaza_entity *avatar = &c->room->entities.avatars[slot];
    return plaza_packer_add_profile(&c->room->packer, (ProtobufCBinaryData){avatar->profile_size, avatar->profile});
}

/* What does not fit is forgotten. The client asks again, for those who are nearest by then. */
static void grant_wishes(const composition *c) {
    plaza_room *room = c->room;
    plaza_session *session = c->session;
    for (uint32_t i = 0; i < c->revised_count && add_profile(c, c->revised[i]);) i++;
    for (uint32_t i = 0; i < session->wanted_string_count; i++) {
        const char *text = plaza_strings_text(room->entities.strings, session->wanted_strings[i]);
        if (text && !plaza_packer_add_string(&room->packer, session->wanted_strings[i], text)) break;
    }
    for (uint32_t i = 0; i < session->wanted_profile_count; i++) {
        uint32_t slot = session->wanted_profiles[i];
        uint32_t index = slot < room->entities.used ? room->list.place_of_slot[slot] : 0;
        if (index == 0 || session->interest.entries[index - 1].flags & PLAZA_DEPARTING) continue;
        if (!add_profile(c, slot)) break;
    }
    session->wanted_profile_count = session->wanted_string_count = 0;
    session->lacks_names = false;
}

static void add_posts(const composition *c) {
    plaza_room *room = c->room;
    if (!plaza_global_state_has_news(&room->global_state, &c->session->cursor, c->session->scheduler.acknowledged)) {
        return;
    }
    plaza_packer_allow(&room->packer, PLAZA_MAX(c->turn.spare_bytes, plaza_packer_size(&room->packer) + FOR_THE_BOARD));
    plaza_global_state_tell(&room->global_state, &c->session->cursor, room->entities.centers[c->session->slot],
                            &room->packer, c->turn.sequence);
}

/* An avatar that is in view but gets no records would freeze. It is better for the furthest to leave. */
static void fit_view_to_budget(const composition *c, uint32_t starved) {
    uint32_t *limit = &c->session->visible_limit, most = c->room->config.rates.max_visible;
    if (starved) {
        uint32_t fitting = c->room->list.visible_count - (starved + 1) / 2;
        *limit = PLAZA_MAX(fitting, PLAZA_MIN(LEAST_VISIBLE, most));
    } else if (c->turn.spare_bytes > plaza_packer_size(&c->room->packer)) {
        *limit = PLAZA_MIN(*limit + *limit / (c->session->scheduler.share < 1 ? 32 : 8) + 1, most);
    }
}

static void prefetch_wishes(const plaza_room *room, const plaza_session *session) {
    for (uint32_t i = 0; i < session->wanted_profile_count; i++) {
        uint32_t slot = session->wanted_profiles[i];
        if (slot < room->entities.used) plaza_prefetch(&room->entities.avatars[slot].profile_size, PROFILE_BYTES);
    }
}

static void send_datagram(void *context, const uint8_t *data, size_t size) {
    const composition *c = context;
    c->room->sink.send(c->room->sink.context, c->session->connection->peer, PLAZA_UNRELIABLE, data, size);
}

static void send_snapshot(plaza_room *room, plaza_session *session) {
    composition c = {.room = room, .session = session};
    if (!plaza_scheduler_take_turn(&session->scheduler, session->connection != NULL, room->now_us, &c.turn)) return;
    plaza_interest_update(&session->interest, &room->list, &room->entities,
                          &(plaza_interest_request){.own_slot = session->slot,
                                                    .limit = session->visible_limit,
                                                    .radius = (float)room->config.view_radius,
                                                    .pinned_count = session->pinned_count,
                                                    .pinned = session->pinned,
                                                    .acknowledged = session->scheduler.acknowledged,
                                                    .now_ms = plaza_room_now_ms(room)});
    Plaza__Snapshot header = PLAZA__SNAPSHOT__INIT;
    header.sequence = c.turn.sequence;
    header.time_us = (uint32_t)room->now_us;
    header.next_ms = c.turn.next_ms;
    header.extra = c.turn.extra;
    header.upload = session->upload;
    header.upload_held_us = session->upload ? (uint32_t)(room->now_us - session->upload_us) : 0;
    plaza_packer_begin(&room->packer, &header, session->max_datagram, send_datagram, &c);

    /* Poses go first, but leave a little, or nobody would have a name on a weak link. */
    uint32_t wished = (session->wanted_profile_count + 2 * session->wanted_string_count) * PROFILE_BYTES;
    uint32_t left_for_wishes = PLAZA_MIN(wished, c.turn.bytes / 8);
    plaza_packer_allow(&room->packer, c.turn.bytes - left_for_wishes);
    prefetch_wishes(room, session);
    add_departures(&c);
    fit_view_to_budget(&c, add_visible(&c));
    if (session->lacks_names) left_for_wishes = PLAZA_MAX(left_for_wishes, FOR_NAMES);
    plaza_packer_allow(&room->packer,
                       PLAZA_MAX(c.turn.spare_bytes, plaza_packer_size(&room->packer) + left_for_wishes));
    grant_wishes(&c);
    add_posts(&c);

    plaza_scheduler_spend(&session->scheduler, plaza_packer_end(&room->packer));
    plaza_interest_finish(&session->interest, &room->list);
    room->stats.snapshots++;
    room->stats.repairs += c.turn.lost;
}

/* A place along a curve that winds through the park, in squares of eight metres. */
static uint32_t z_order(const plaza_entities *entities, uint32_t slot) {
    plaza_vec3 square = vec3_scale(vec3_sub(entities->centers[slot], entities->codec.origin), 1 / 8.0F);
    uint32_t x = (uint32_t)(int32_t)square.x, z = (uint32_t)(int32_t)square.z, order = 0;
    for (unsigned bit = 0; bit < 8; bit++) order |= (x & 1U << bit) << bit | (z & 1U << bit) << (bit + 1);
    return order;
}

static int compare_turns(const void *a, const void *b) {
    return (*(const uint64_t *)a > *(const uint64_t *)b) - (*(const uint64_t *)a < *(const uint64_t *)b);
}

/* Lists the sessions from *next on that are due, in the low halves of `turns`. Neighbours come one after another,
 * because they see the same people, whose records are then still in the cache. */
static uint32_t list_due(const plaza_room *room, uint32_t *next, uint64_t turns[TURNS_AT_ONCE]) {
    uint32_t count = 0;
    for (; *next < room->sessions_used && count < TURNS_AT_ONCE; ++*next) {
        turns[count] = *next;
        count += room->due_us[*next] <= room->now_us;
    }
    for (uint32_t i = 0; i < count; i++) plaza_prefetch_line(&room->sessions[turns[i]].slot);
    for (uint32_t i = 0; i < count; i++) {
        turns[i] |= (uint64_t)z_order(&room->entities, room->sessions[turns[i]].slot) << 32;
    }
    qsort(turns, count, sizeof *turns, compare_turns);
    return count;
}

static void prefetch_session(const plaza_room *room, uint32_t index) {
    size_t limit = room->config.rates.max_visible;
    plaza_prefetch(&room->sessions[index], offsetof(plaza_session, wanted_profiles[PLAZA_MAX_LOOKUPS / 2]));
    plaza_prefetch(&room->entries[(size_t)index * PLAZA_INTEREST_CAPACITY(room->most_visible)],
                   PLAZA_MIN(limit + limit / 8, 160) * sizeof *room->entries);
}

void plaza_snapshots_send_due(plaza_room *room) {
    for (uint32_t next = 0; next < room->sessions_used;) {
        uint64_t turns[TURNS_AT_ONCE];
        uint32_t count = list_due(room, &next, turns);
        for (uint32_t i = 0; i < count; i++) {
            if (i + 1 < count) prefetch_session(room, (uint32_t)turns[i + 1]);
            send_snapshot(room, &room->sessions[(uint32_t)turns[i]]);
            reschedule(room, &room->sessions[(uint32_t)turns[i]]);
        }
    }
}
