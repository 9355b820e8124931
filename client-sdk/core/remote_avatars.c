#include "client-sdk/core/remote_avatars.h"

#include <stdlib.h>

#include "sim/base/alloc.h"

enum {
    SNAP_US = 1000000,         /* After a suspension, long enough for fresh data to arrive. */
    STALE_MOTION_US = 1000000, /* A Motion that is this far behind the snapshots may name a slot's last holder. */
};

bool plaza_remote_avatars_init(plaza_remote_avatars *remotes, const plaza_allocator *allocator,
                               const plaza_client_session_params *params, plaza_events *events) {
    *remotes = (plaza_remote_avatars){.allocator = allocator,
                                      .events = events,
                                      .slot_mask = (1U << params->slot_bits) - 1,
                                      .capacity =
                                          /* A departed avatar stays until its curve has been played. */
                                      2 * params->most_visible + 128,
                                      .snap_until_us = INT64_MIN};
    remotes->memory = plaza_alloc(allocator, remotes->capacity, sizeof *remotes->memory);
    remotes->list = plaza_alloc(allocator, remotes->capacity, sizeof(void *));
    remotes->index_of_slot = plaza_alloc(allocator, (size_t)remotes->slot_mask + 1, sizeof *remotes->index_of_slot);
    remotes->cache = plaza_alloc(allocator, 1, sizeof *remotes->cache);
    if (!remotes->memory || !remotes->list || !remotes->index_of_slot || !remotes->cache) return false;
    for (uint32_t i = 0; i < remotes->capacity; i++) remotes->list[i] = &remotes->memory[i];
    return true;
}

static void report(const plaza_remote_avatars *remotes, uint32_t kind, const plaza_remote_avatar *remote,
                   int64_t now_us) {
    plaza_events_report(remotes->events, kind, remote->avatar.id, now_us);
}

static plaza_remote_avatar *in_slot(const plaza_remote_avatars *remotes, uint64_t slot) {
    uint32_t index = remotes->count && slot <= remotes->slot_mask ? remotes->index_of_slot[slot] : 0;
    return index ? &remotes->memory[index - 1] : NULL;
}

static void remove_at(plaza_remote_avatars *remotes, uint32_t place, int64_t now_us) {
    plaza_remote_avatar *remote = remotes->list[place];
    plaza_reach_end(&remote->reach, remotes->events, remote->avatar.id, now_us);
    plaza_action_player_end(&remote->action_player, remotes->events, remote->avatar.id, now_us);
    if (remote->playback.shown) report(remotes, PLAZA_EVENT_AVATAR_LEFT, remote, now_us);
    if (in_slot(remotes, remote->slot) == remote) remotes->index_of_slot[remote->slot] = 0;
    remotes->list[place] = remotes->list[--remotes->count];
    remotes->list[remotes->count] = remote;
}

void plaza_remote_avatars_release(plaza_remote_avatars *remotes, int64_t now_us) {
    while (remotes->count) remove_at(remotes, remotes->count - 1, now_us);
    plaza_free(remotes->allocator, remotes->memory);
    plaza_free(remotes->allocator, remotes->list);
    plaza_free(remotes->allocator, remotes->index_of_slot);
    plaza_free(remotes->allocator, remotes->cache);
    *remotes = (plaza_remote_avatars){0};
}

/* Removes the avatar that held the slot, or if the list is full, one that has departed. */
static void make_way(plaza_remote_avatars *remotes, const plaza_remote_avatar *holder, int64_t now_us) {
    if (!holder && remotes->count < remotes->capacity) return;
    for (uint32_t place = 0; place < remotes->count; place++) {
        if (holder ? remotes->list[place] != holder : !remotes->list[place]->departed) continue;
        remove_at(remotes, place, now_us);
        return;
    }
}

/* An arrival is repeated until it is acknowledged, and may come while the last departure is still being played. */
static void arrive(plaza_remote_avatars *remotes, plaza_avatar_id id, int64_t now_us) {
    uint32_t slot = (uint32_t)id & remotes->slot_mask;
    plaza_remote_avatar *remote = in_slot(remotes, slot);
    if (remote && remote->avatar.id == id) {
        remote->departed = false;
        return;
    }
    make_way(remotes, remote, now_us);
    if (remotes->count == remotes->capacity || id == 0) return;
    remote = remotes->list[remotes->count++];
    *remote = (plaza_remote_avatar){.avatar.id = id, .slot = slot};
    remotes->index_of_slot[slot] = (uint16_t)(remote - remotes->memory + 1);
}

/* Reads the cache last, because a cached profile is of use only once the wanted revision is known. */
static void take_arrivals(plaza_remote_avatars *remotes, const Plaza__Snapshot *part, int64_t now_us) {
    for (size_t i = 0; i < part->n_arrivals; i++) arrive(remotes, part->arrivals[i], now_us);
    for (size_t i = 0; i + 1 < part->n_revisions; i += 2) {
        plaza_remote_avatar *remote = in_slot(remotes, part->revisions[i]);
        if (remote) remote->appearance.wanted = part->revisions[i + 1];
    }
    for (size_t i = 0; i < part->n_arrivals; i++) {
        plaza_remote_avatar *remote = in_slot(remotes, part->arrivals[i] & remotes->slot_mask);
        if (remote) plaza_appearance_fill(&remote->appearance, remote->avatar.id, remotes->cache);
    }
}

static bool add_profile(plaza_remote_avatars *remotes, ProtobufCBinaryData bytes) {
    plaza_decoder decoder;
    const Plaza__Profile *profile =
        plaza_decode(&decoder, remotes->allocator, &plaza__profile__descriptor, bytes.data, bytes.len);
    if (profile) {
        plaza_profile_cache_add(remotes->cache, profile, bytes);
        plaza_remote_avatar *remote = in_slot(remotes, profile->avatar_id & remotes->slot_mask);
        if (remote && remote->avatar.id == profile->avatar_id) {
            plaza_appearance_take(&remote->appearance, profile);
            plaza_appearance_fill(&remote->appearance, remote->avatar.id, remotes->cache);
        }
    }
    plaza_decoder_release(&decoder);
    return profile != NULL;
}

/* Gives the string to the avatars that await it at once, because the next string may evict it from the cache. */
static void add_string(plaza_remote_avatars *remotes, const Plaza__InternedString *string) {
    plaza_profile_cache_add_string(remotes->cache, string);
    for (uint32_t place = 0; place < remotes->count; place++) {
        plaza_remote_avatar *remote = remotes->list[place];
        if (remote->appearance.new_looks) plaza_appearance_fill(&remote->appearance, remote->avatar.id, remotes->cache);
    }
}

/* The last update that went without what has just arrived. */
static int64_t awaited_us(const plaza_client_session *session) {
    return plaza_client_session_server_us(session) - session->elapsed_us;
}

static bool add_records(const plaza_remote_avatars *remotes, const plaza_client_session *session,
                        ProtobufCBinaryData poses, int64_t sent_us) {
    for (plaza_bit_reader reader = bits_reader(poses.data, poses.len); !bits_at_end(&reader);) {
        uint32_t slot;
        plaza_path record;
        if (!plaza_read_record(&session->codec, &reader, sent_us / 1000, &slot, &record)) return false;
        for (uint32_t i = 0; i < record.count; i++) {
            if (record.samples[i].platform > session->park->info.platform_count) return false;
        }
        plaza_remote_avatar *remote = in_slot(remotes, slot);
        if (remote) plaza_playback_add(&remote->playback, &record, sent_us, awaited_us(session));
    }
    return true;
}

static int64_t newest_tracked_ms(const plaza_remote_avatar *remote) {
    return remote && remote->tracked.count ? remote->tracked.samples[remote->tracked.count - 1].time_ms : 0;
}

/* Reads the poses of one slot, which follow one another. */
static bool add_tracked(const plaza_remote_avatars *remotes, const plaza_client_session *session,
                        plaza_bit_reader *reader, int64_t sent_us) {
    uint32_t slot = bits_read(reader, 8 * PLAZA_TRACKED_SLOT_SIZE);
    plaza_remote_avatar *remote = in_slot(remotes, slot);
    int64_t former_ms = newest_tracked_ms(remote);
    for (plaza_bit_reader next;; *reader = next) {
        plaza_tracked_sample sample;
        if (!plaza_read_tracked(reader, sent_us / 1000, &sample)) return false;
        if (remote) plaza_tracked_curve_add(&remote->tracked, &sample);
        next = *reader;
        if (bits_at_end(&next) || bits_read(&next, 8 * PLAZA_TRACKED_SLOT_SIZE) != slot) break;
    }
    if (remote && newest_tracked_ms(remote) > former_ms) {
        plaza_playback_note_tracked(&remote->playback, former_ms, newest_tracked_ms(remote), sent_us,
                                    awaited_us(session));
    }
    return true;
}

bool plaza_remote_avatars_apply_motion(plaza_remote_avatars *remotes, const plaza_client_session *session,
                                       const Plaza__Motion *motion) {
    int64_t sent_us = plaza_client_session_sent_us(session, motion->time_us);
    if (sent_us < session->snapshot_us - STALE_MOTION_US) return true;
    for (plaza_bit_reader reader = bits_reader(motion->tracking.data, motion->tracking.len); !bits_at_end(&reader);) {
        if (!add_tracked(remotes, session, &reader, sent_us)) return false;
    }
    return add_records(remotes, session, motion->poses, sent_us);
}

/* Only the first part has the tiers, and an arrival in a later part may be a performer's. */
static bool take_tiers(plaza_remote_avatars *remotes, const Plaza__Snapshot *part) {
    if (part->n_performers > PLAZA_MAX_PERFORMERS) return false;
    if (part->part == 0) {
        remotes->performer_count = (uint32_t)part->n_performers;
        for (size_t i = 0; i < part->n_performers; i++) remotes->performers[i] = part->performers[i];
    }
    for (uint32_t place = 0; (part->part == 0 || part->n_arrivals) && place < remotes->count; place++) {
        plaza_remote_avatar *remote = remotes->list[place];
        bool is_close = part->part == 0 ? plaza_slots_contain(part->close, part->n_close, remote->slot)
                                        : remote->playback.tier == PLAZA_AVATAR_CLOSE;
        remote->is_performer = plaza_slots_contain(remotes->performers, remotes->performer_count, remote->slot);
        plaza_playback_set_tier(&remote->playback, is_close               ? PLAZA_AVATAR_CLOSE
                                                   : remote->is_performer ? PLAZA_AVATAR_PERFORMER
                                                                          : 0);
    }
    return true;
}

bool plaza_remote_avatars_apply(plaza_remote_avatars *remotes, const plaza_client_session *session,
                                const Plaza__Snapshot *part) {
    take_arrivals(remotes, part, session->now_us);
    if (!add_records(remotes, session, part->poses, session->snapshot_us) || !take_tiers(remotes, part)) return false;
    for (size_t i = 0; i < part->n_departures; i++) {
        plaza_remote_avatar *remote = in_slot(remotes, part->departures[i]);
        if (remote) remote->departed = true;
    }
    for (size_t i = 0; i < part->n_strings; i++) add_string(remotes, part->strings[i]);
    for (size_t i = 0; i < part->n_profiles; i++) {
        if (!add_profile(remotes, part->profiles[i])) return false;
    }
    return true;
}

static int compare_distances(const void *a, const void *b) {
    const plaza_remote_avatar *first = *(plaza_remote_avatar *const *)a, *second = *(plaza_remote_avatar *const *)b;
    if (first->profile_reported != second->profile_reported) return first->profile_reported ? 1 : -1;
    if (first->distance != second->distance) return first->distance < second->distance ? -1 : 1;
    return first->slot < second->slot ? -1 : first->slot > second->slot;
}

void plaza_remote_avatars_look_up(plaza_remote_avatars *remotes, plaza_client_session *session, plaza_vec3 viewer) {
    uint32_t wanting = 0;
    for (uint32_t place = 0; place < remotes->count; place++) {
        plaza_remote_avatar *remote = remotes->list[place];
        const plaza_path *curve = &remote->playback.curve;
        bool content =
            plaza_appearance_is_complete(&remote->appearance) && plaza_appearance_is_current(&remote->appearance);
        if (remote->departed || curve->count == 0 || content) continue;
        plaza_pose last = plaza_codec_pose(&session->codec, &curve->samples[curve->count - 1]);
        remote->distance =
            vec3_distance(viewer, plaza_park_pose_in_motion(session->park, last, session->snapshot_us).position);
        remotes->list[place] = remotes->list[wanting];
        remotes->list[wanting++] = remote;
    }
    qsort(remotes->list, wanting, sizeof(void *), compare_distances);
    for (uint32_t place = 0; place < wanting; place++) {
        plaza_remote_avatar *remote = remotes->list[place];
        bool asked = plaza_appearance_look_up(&remote->appearance, remote->slot, session);
        session->lookups.lacks_names |= asked && !remote->profile_reported;
    }
}

static void report_appearance(const plaza_remote_avatars *remotes, plaza_remote_avatar *remote, int64_t now_us) {
    plaza_appearance *appearance = &remote->appearance;
    if (remote->is_performer) remote->avatar.flags |= PLAZA_AVATAR_PERFORMER;
    if (appearance->is_npc) remote->avatar.flags |= PLAZA_AVATAR_NPC;
    if (appearance->new_looks && plaza_appearance_is_complete(appearance)) {
        remote->profile_reported = true;
        appearance->new_looks = false;
        report(remotes, PLAZA_EVENT_AVATAR_PROFILE, remote, now_us);
    }
    if (appearance->new_attributes) report(remotes, PLAZA_EVENT_ATTRIBUTES_CHANGED, remote, now_us);
    appearance->new_attributes = false;
}

/* Returns false if the avatar has departed and its curve has ended. */
static bool advance_remote(plaza_remote_avatars *remotes, plaza_remote_avatar *remote,
                           const plaza_playback_frame *frame, uint32_t mode) {
    plaza_playback *playback = &remote->playback;
    bool was_shown = playback->shown;
    plaza_playback_advance(playback, frame, remote->has_own_mode ? remote->mode : mode, &remote->avatar);
    if (remote->departed && plaza_playback_has_ended(playback)) {
        playback->shown = was_shown;
        return false;
    }
    if (!playback->shown) return true;
    if (!was_shown) report(remotes, PLAZA_EVENT_AVATAR_ENTERED, remote, frame->local_us);
    if (remote->avatar.flags & PLAZA_AVATAR_JUMPED) report(remotes, PLAZA_EVENT_AVATAR_JUMPED, remote, frame->local_us);
    report_appearance(remotes, remote, frame->local_us);
    return true;
}

void plaza_remote_avatars_advance(plaza_remote_avatars *remotes, const plaza_client_session *session, uint32_t mode) {
    if (session->discontinuous) remotes->snap_until_us = session->now_us + SNAP_US + session->clock.round_trip_us;
    plaza_playback_frame frame = {.codec = &session->codec,
                                  .park = session->park,
                                  .server_us = plaza_client_session_server_us(session),
                                  .local_us = session->now_us,
                                  .elapsed_us = session->elapsed_us,
                                  .network_delay_us = session->receiver.delay_us,
                                  .usual_age_us = plaza_client_session_usual_age_us(session),
                                  .close_delay_us = (int64_t)session->sampler.interval_ms * 1000 +
                                                    session->clock.round_trip_us + PLAZA_TICK_US,
                                  .stage_delay_us = plaza_client_session_stage_delay_us(session),
                                  .snap = session->now_us < remotes->snap_until_us};
    for (uint32_t place = remotes->count; place > 0; place--) {
        if (!advance_remote(remotes, remotes->list[place - 1], &frame, mode)) {
            remove_at(remotes, place - 1, session->now_us);
        }
    }
}

plaza_remote_avatar *plaza_remote_avatars_find(const plaza_remote_avatars *remotes, plaza_avatar_id id) {
    plaza_remote_avatar *remote = in_slot(remotes, id & remotes->slot_mask);
    return remote && remote->avatar.id == id && remote->playback.shown ? remote : NULL;
}
