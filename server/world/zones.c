#include "server/world/zones.h"

enum { LONGEST_CHORD_MS = 500 }; /* Over a longer time, a ride on a platform is far from straight. */

static_assert((int)PLAZA__ZONE_EVENT__REASON__MOVED == PLAZA_TRIGGER_MOVED &&
                  (int)PLAZA__ZONE_EVENT__REASON__PLACED == PLAZA_TRIGGER_PLACED &&
                  (int)PLAZA__ZONE_EVENT__REASON__AVATAR_LEFT == PLAZA_TRIGGER_VISITOR_REMOVED &&
                  (int)PLAZA__ZONE_EVENT__REASON__ZONE_REMOVED == PLAZA_TRIGGER_REMOVED,
              "the wire's reasons are the triggers'");

static void report(plaza_room_world *world, plaza_world_avatar *avatar, const plaza_crossing *crossing,
                   const plaza_vec3 *from, int64_t time_ms) {
    if (!plaza_overlaps_apply(&avatar->zones, crossing)) return;
    Plaza__ZoneEvent wire = PLAZA__ZONE_EVENT__INIT;
    wire.zone = (uint32_t)crossing->overlap.user;
    wire.entered = crossing->entered;
    wire.reason = (Plaza__ZoneEvent__Reason)crossing->reason;
    wire.time_ms = time_ms;
    plaza_session_send(avatar->session, &PLAZA_TO_CLIENT(ZONE_EVENT, zone_event, &wire));
    world->counters->zone_events++;
    plaza_world_event_kind kind = crossing->entered ? PLAZA_AVATAR_ENTERED_ZONE : PLAZA_AVATAR_EXITED_ZONE;
    plaza_world_event event = {kind, avatar->session->seat, wire.zone, .walked = from != NULL};
    if (from) event.from = *from;
    plaza_world_add_event(world, event);
}

typedef struct zone_filter {
    const plaza_park *park;
    uint32_t revision;
} zone_filter;

/* A client enters no zone that it has not been told of. */
static bool is_announced(const void *context, uint64_t fixture) {
    const zone_filter *client = context;
    return client->park->fixtures[fixture].born <= client->revision;
}

static void find(const plaza_room_world *world, const plaza_world_avatar *avatar, const plaza_moment *from,
                 const plaza_moment *to, uint32_t reason, plaza_zone_sweep *sweep) {
    const plaza_park *park = world->park;
    sweep->from = from;
    sweep->to = to;
    /* A sample can be older than a recheck, and a moving zone must not undo what the recheck found. */
    sweep->time_ms = PLAZA_MAX(avatar->zones_ms, to->time_ms);
    plaza_moment end = to->platform ? plaza_park_moment(park, to->at_rest, to->platform, sweep->time_ms) : *to;
    plaza_vec3 delta = vec3_sub(to->position, from->position);
    zone_filter client = {park, avatar->sync.sent};
    plaza_scope scope = {.world = park->world, .filter.time_us = sweep->time_ms * 1000, .context = &client};
    if (client.revision < park->info.revision) scope.admits = is_announced;

    plaza_convex capsule = plaza_convex_standing(end.position, park->info.avatar_radius, park->info.avatar_height);
    plaza_find_crossings(&scope, &avatar->zones, &capsule, NULL, delta, (to->time_ms - from->time_ms) * 1000, reason,
                         &sweep->crossings);
}

void plaza_zones_apply(plaza_room_world *world, plaza_world_avatar *avatar, const plaza_zone_sweep *sweep) {
    const plaza_moment *from = sweep->from, *to = sweep->to;
    avatar->zones_ms = sweep->time_ms;
    for (uint32_t i = 0; i < sweep->crossings.count; i++) {
        const plaza_crossing *crossing = &sweep->crossings.list[i];
        report(world, avatar, crossing, from == to ? NULL : &from->position,
               from->time_ms + (int64_t)((float)(to->time_ms - from->time_ms) * crossing->fraction));
    }
}

void plaza_zones_sweep(const plaza_room_world *world, const plaza_world_avatar *avatar,
                       const plaza_move_segment *segment, plaza_zone_sweep *sweep) {
    const plaza_moment *from = &segment->from, *to = &segment->to;
    bool rode_long = from->platform && to->platform && to->time_ms - from->time_ms > LONGEST_CHORD_MS;
    find(world, avatar, rode_long ? to : from, to, PLAZA_TRIGGER_MOVED, sweep);
}

static void stand(plaza_room_world *world, plaza_world_avatar *avatar, const plaza_moment *moment, uint32_t reason) {
    plaza_zone_sweep sweep;
    find(world, avatar, moment, moment, reason, &sweep);
    plaza_zones_apply(world, avatar, &sweep);
}

void plaza_zones_place(plaza_room_world *world, plaza_world_avatar *avatar, const plaza_moment *moment) {
    stand(world, avatar, moment, PLAZA_TRIGGER_PLACED);
}

void plaza_zones_recheck(plaza_room_world *world, plaza_world_avatar *avatar) {
    const plaza_sample *last = plaza_entities_latest(&world->entities, avatar->slot);
    plaza_moment now =
        plaza_entities_moment(&world->entities, last, last->resting ? plaza_world_now_ms(world) : last->time_ms);
    stand(world, avatar, &now, PLAZA_TRIGGER_MOVED);
}

void plaza_zones_leave(plaza_room_world *world, plaza_world_avatar *avatar) {
    while (avatar->zones.count) {
        plaza_crossing exit = {avatar->zones.list[0], .reason = PLAZA_TRIGGER_VISITOR_REMOVED};
        report(world, avatar, &exit, NULL, plaza_world_now_ms(world));
    }
}
