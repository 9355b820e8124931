#include "client-sdk/core/roster.h"

#include <stdlib.h>

#include "sim/base/alloc.h"

enum { SNAP_US = 1000000 }; /* After a suspension, long enough for fresh data to arrive. */

bool plaza_roster_init(plaza_roster *roster, const plaza_allocator *allocator, const plaza_terms *terms,
                       plaza_events *events) {
    *roster = (plaza_roster){.allocator = allocator,
                             .events = events,
                             .slot_mask = (1U << terms->slot_bits) - 1,
                             .capacity = 2 * terms->most_visible + 64, /* Those who depart play to their end first. */
                             .snap_until_us = INT64_MIN};
    roster->memory = plaza_alloc(allocator, roster->capacity, sizeof *roster->memory);
    roster->members = plaza_alloc(allocator, roster->capacity, sizeof(void *));
    roster->index_of_slot = plaza_alloc(allocator, (size_t)roster->slot_mask + 1, sizeof *roster->index_of_slot);
    roster->cache = plaza_alloc(allocator, 1, sizeof *roster->cache);
    if (!roster->memory || !roster->members || !roster->index_of_slot || !roster->cache) return false;
    for (uint32_t i = 0; i < roster->capacity; i++) roster->members[i] = &roster->memory[i];
    return true;
}

static void tell(const plaza_roster *roster, uint32_t kind, const plaza_member *member, int64_t now_us) {
    plaza_events_tell(roster->events, kind, member->avatar.id, now_us);
}

static plaza_member *in_slot(const plaza_roster *roster, uint64_t slot) {
    uint32_t index = roster->count && slot <= roster->slot_mask ? roster->index_of_slot[slot] : 0;
    return index ? &roster->memory[index - 1] : NULL;
}

static void remove_at(plaza_roster *roster, uint32_t place, int64_t now_us) {
    plaza_member *member = roster->members[place];
    plaza_reach_end(&member->reach, roster->events, member->avatar.id, now_us);
    plaza_performance_end(&member->performance, roster->events, member->avatar.id, now_us);
    if (member->playback.shown) tell(roster, PLAZA_EVENT_AVATAR_LEFT, member, now_us);
    if (in_slot(roster, member->slot) == member) roster->index_of_slot[member->slot] = 0;
    roster->members[place] = roster->members[--roster->count];
    roster->members[roster->count] = member;
}

void plaza_roster_release(plaza_roster *roster, int64_t now_us) {
    while (roster->count) remove_at(roster, roster->count - 1, now_us);
    plaza_free(roster->allocator, roster->memory);
    plaza_free(roster->allocator, roster->members);
    plaza_free(roster->allocator, roster->index_of_slot);
    plaza_free(roster->allocator, roster->cache);
    *roster = (plaza_roster){0};
}

/* Removes whoever held the slot, or if the roster is full, someone who has departed. */
static void make_way(plaza_roster *roster, const plaza_member *holder, int64_t now_us) {
    if (!holder && roster->count < roster->capacity) return;
    for (uint32_t place = 0; place < roster->count; place++) {
        if (holder ? roster->members[place] != holder : !roster->members[place]->departed) continue;
        remove_at(roster, place, now_us);
        return;
    }
}

/* An arrival is repeated until it is acknowledged, and may come while the last departure is still being played. */
static void arrive(plaza_roster *roster, plaza_avatar_id id, int64_t now_us) {
    uint32_t slot = (uint32_t)id & roster->slot_mask;
    plaza_member *member = in_slot(roster, slot);
    if (member && member->avatar.id == id) {
        member->departed = false;
        return;
    }
    make_way(roster, member, now_us);
    if (roster->count == roster->capacity || id == 0) return;
    member = roster->members[roster->count++];
    *member = (plaza_member){.avatar.id = id, .slot = slot};
    roster->index_of_slot[slot] = (uint16_t)(member - roster->memory + 1);
}

/* Only once the revisions are known is a cached profile of any use. */
static void take_arrivals(plaza_roster *roster, const Plaza__Snapshot *part, int64_t now_us) {
    for (size_t i = 0; i < part->n_arrivals; i++) arrive(roster, part->arrivals[i], now_us);
    for (size_t i = 0; i + 1 < part->n_revisions; i += 2) {
        plaza_member *member = in_slot(roster, part->revisions[i]);
        if (member) member->appearance.wanted = part->revisions[i + 1];
    }
    for (size_t i = 0; i < part->n_arrivals; i++) {
        plaza_member *member = in_slot(roster, part->arrivals[i] & roster->slot_mask);
        if (member) plaza_appearance_fill(&member->appearance, member->avatar.id, roster->cache);
    }
}

static bool add_profile(plaza_roster *roster, ProtobufCBinaryData bytes) {
    plaza_decoder decoder;
    const Plaza__Profile *profile =
        plaza_decode(&decoder, roster->allocator, &plaza__profile__descriptor, bytes.data, bytes.len);
    if (profile) {
        plaza_profile_cache_add(roster->cache, profile, bytes);
        plaza_member *member = in_slot(roster, profile->avatar_id & roster->slot_mask);
        if (member && member->avatar.id == profile->avatar_id) {
            plaza_appearance_take(&member->appearance, profile);
            plaza_appearance_fill(&member->appearance, member->avatar.id, roster->cache);
        }
    }
    plaza_decoder_release(&decoder);
    return profile != NULL;
}

/* Handed out at once, because the next string may take its place in the cache. */
static void add_string(plaza_roster *roster, const Plaza__InternedString *string) {
    plaza_profile_cache_add_string(roster->cache, string);
    for (uint32_t place = 0; place < roster->count; place++) {
        plaza_member *member = roster->members[place];
        if (member->appearance.new_looks) plaza_appearance_fill(&member->appearance, member->avatar.id, roster->cache);
    }
}

bool plaza_roster_apply(plaza_roster *roster, const plaza_visit *visit, const Plaza__Snapshot *part) {
    take_arrivals(roster, part, visit->now_us);
    for (plaza_bit_reader reader = bits_reader(part->poses.data, part->poses.len); !bits_at_end(&reader);) {
        uint32_t slot;
        plaza_path record;
        if (!plaza_read_record(&visit->codec, &reader, visit->snapshot_us / 1000, &slot, &record)) return false;
        for (uint32_t i = 0; i < record.count; i++) {
            if (record.samples[i].platform > visit->park->info.platform_count) return false;
        }
        plaza_member *member = in_slot(roster, slot);
        if (member) plaza_playback_add(&member->playback, &record, visit->snapshot_us);
    }
    for (size_t i = 0; i < part->n_departures; i++) {
        plaza_member *member = in_slot(roster, part->departures[i]);
        if (member) member->departed = true;
    }
    for (size_t i = 0; i < part->n_strings; i++) add_string(roster, part->strings[i]);
    for (size_t i = 0; i < part->n_profiles; i++) {
        if (!add_profile(roster, part->profiles[i])) return false;
    }
    return true;
}

static int compare_distances(const void *a, const void *b) {
    const plaza_member *first = *(plaza_member *const *)a, *second = *(plaza_member *const *)b;
    if (first->introduced != second->introduced) return first->introduced ? 1 : -1;
    if (first->distance != second->distance) return first->distance < second->distance ? -1 : 1;
    return first->slot < second->slot ? -1 : first->slot > second->slot;
}

void plaza_roster_wish(plaza_roster *roster, plaza_visit *visit, plaza_vec3 viewer) {
    uint32_t wanting = 0;
    for (uint32_t place = 0; place < roster->count; place++) {
        plaza_member *member = roster->members[place];
        const plaza_path *curve = &member->playback.curve;
        bool content =
            plaza_appearance_is_complete(&member->appearance) && plaza_appearance_is_current(&member->appearance);
        if (member->departed || curve->count == 0 || content) continue;
        plaza_pose last = plaza_codec_pose(&visit->codec, &curve->samples[curve->count - 1]);
        member->distance =
            vec3_distance(viewer, plaza_park_pose_in_motion(visit->park, last, visit->snapshot_us).position);
        roster->members[place] = roster->members[wanting];
        roster->members[wanting++] = member;
    }
    qsort(roster->members, wanting, sizeof(void *), compare_distances);
    for (uint32_t place = 0; place < wanting; place++) {
        plaza_member *member = roster->members[place];
        bool asked = plaza_appearance_wish(&member->appearance, member->slot, visit);
        visit->wishes.lacks_names |= asked && !member->introduced;
    }
}

static void tell_of_appearance(const plaza_roster *roster, plaza_member *member, int64_t now_us) {
    plaza_appearance *appearance = &member->appearance;
    if (appearance->is_npc) member->avatar.flags |= PLAZA_AVATAR_NPC;
    if (appearance->new_looks && plaza_appearance_is_complete(appearance)) {
        member->introduced = true;
        appearance->new_looks = false;
        tell(roster, PLAZA_EVENT_AVATAR_PROFILE, member, now_us);
    }
    if (appearance->new_attributes) tell(roster, PLAZA_EVENT_ATTRIBUTES_CHANGED, member, now_us);
    appearance->new_attributes = false;
}

/* Returns whether the member stays. */
static bool advance_member(plaza_roster *roster, plaza_member *member, const plaza_playback_frame *frame,
                           uint32_t mode) {
    plaza_playback *playback = &member->playback;
    bool was_shown = playback->shown;
    plaza_playback_advance(playback, frame, member->has_own_mode ? member->mode : mode, &member->avatar);
    if (member->departed && plaza_playback_has_ended(playback)) {
        playback->shown = was_shown;
        return false;
    }
    if (!playback->shown) return true;
    if (!was_shown) tell(roster, PLAZA_EVENT_AVATAR_ENTERED, member, frame->local_us);
    if (member->avatar.flags & PLAZA_AVATAR_JUMPED) tell(roster, PLAZA_EVENT_AVATAR_JUMPED, member, frame->local_us);
    tell_of_appearance(roster, member, frame->local_us);
    return true;
}

void plaza_roster_advance(plaza_roster *roster, const plaza_visit *visit, uint32_t mode) {
    if (visit->discontinuous) roster->snap_until_us = visit->now_us + SNAP_US + visit->clock.round_trip_us;
    plaza_playback_frame frame = {.codec = &visit->codec,
                                  .park = visit->park,
                                  .server_us = plaza_visit_server_us(visit),
                                  .local_us = visit->now_us,
                                  .elapsed_us = visit->elapsed_us,
                                  .link_delay_us = visit->reception.need_us,
                                  .usual_age_us = plaza_visit_usual_age_us(visit),
                                  .snap = visit->now_us < roster->snap_until_us};
    for (uint32_t place = roster->count; place > 0; place--) {
        if (!advance_member(roster, roster->members[place - 1], &frame, mode)) {
            remove_at(roster, place - 1, visit->now_us);
        }
    }
}

plaza_member *plaza_roster_find(const plaza_roster *roster, plaza_avatar_id id) {
    plaza_member *member = in_slot(roster, id & roster->slot_mask);
    return member && member->avatar.id == id && member->playback.shown ? member : NULL;
}
