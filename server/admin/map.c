/* The admin routes that a map of a room is drawn from. */
#include "server/admin/api.h"

#include <sodium.h>
#include <stdlib.h>

#include "server/fleet/rooms.h"

enum { RECORD = 8 };

/* Without an id, it finds the first room that people can be in. */
static const plaza_room *find_room(const plaza_admin_call *call) {
    const plaza_room *room = plaza_rooms_find(call->fleet, call->request->room);
    if (!room) plaza_error_set(call->error, PLAZA_ERR_STALE_ID, "room: there is no such room on this server");
    return room && room->state == PLAZA_ROOM_STAND_IN && room->next ? room->next : room;
}

/* ---- The crowd */

static uint64_t share_of(float value, float least, float most) {
    return (uint64_t)(fminf(fmaxf((value - least) / (most - least), 0), 1) * UINT16_MAX + 0.5F);
}

/* One string, since ten thousand people as JSON values would hold the loop up for many ticks. */
static json_t *pack_crowd(const plaza_room *room, uint32_t base) {
    const plaza_park_info *park = &room->world.park->info;
    size_t size = 0, capacity = (size_t)room->sessions.count * RECORD,
           text_size = sodium_base64_ENCODED_LEN(capacity, sodium_base64_VARIANT_ORIGINAL);
    uint8_t *bytes = malloc(capacity + text_size);
    if (!bytes) return NULL;
    FOR_EACH_SESSION(session, &room->sessions) {
        if (!session->has_entered) continue;
        plaza_vec3 position = plaza_room_world_pose(&room->world, session).position;
        uint64_t record = (base + session->seat) | share_of(position.x, park->min.x, park->max.x) << 32 |
                          share_of(position.z, park->min.z, park->max.z) << 48;
        for (int i = 0; i < RECORD; i++) bytes[size++] = (uint8_t)(record >> 8 * i);
    }
    json_t *text = json_string_nocheck(
        sodium_bin2base64((char *)bytes + capacity, text_size, bytes, size, sodium_base64_VARIANT_ORIGINAL));
    free(bytes);
    return text;
}

plaza_status plaza_admin_crowd(plaza_admin_call *call) {
    const plaza_room *chosen = find_room(call);
    if (!chosen) return PLAZA_ERR_STALE_ID;
    uint32_t base = 0, seats = 0; /* As the cursor of /v1/people counts. */
    json_t *rooms = json_array();
    FOR_EACH_ROOM(room, call->fleet) {
        if (room == chosen) base = seats;
        seats += room->sessions.capacity;
        if (room->state == PLAZA_ROOM_STAND_IN || !call->fleet->rooms->next) continue;
        json_array_append_new(rooms, json_pack("{ss ss si}", "room", room->id, "park", plaza_room_park_name(room),
                                               "people", (int)room->sessions.count));
    }
    call->result =
        json_pack("{ss* so sI so}", "room", json_array_size(rooms) ? chosen->id : NULL, "rooms", rooms, "revision",
                  (json_int_t)chosen->world.park->info.revision, "crowd", pack_crowd(chosen, base));
    return PLAZA_OK;
}

/* ---- The layout */

static json_t *from_above(plaza_vec3 v) {
    return json_pack("[ff]", v.x, v.z);
}

static json_t *describe_fixture(const plaza_park *park, const plaza_fixture_spec *spec) {
    plaza_transform place = spec->transform;
    plaza_aabb box = park->shapes[spec->shape].bounds;
    bool upright = fabsf(place.y.x) + fabsf(place.y.z) < 0.001F * fabsf(place.y.y);
    if (!upright) {
        box = plaza_park_fixture_bounds(park, spec);
        place = transform_identity();
    }
    plaza_vec3 half = vec3_scale(aabb_size(box), 0.5F);
    bool is_round = upright && spec->shape != PLAZA_UNIT_BOX && spec->shape < PLAZA_UNIT_SHAPES;
    return json_pack("{sb sb so s[oo]}", "zone", spec->kind == PLAZA_FIXTURE_ZONE, "round", is_round, "center",
                     from_above(transform_point(&place, aabb_center(box))), "axes",
                     from_above(vec3_scale(place.x, half.x)), from_above(vec3_scale(place.z, half.z)));
}

/* The cursor counts the venues, and then the fixtures. */
plaza_status plaza_admin_layout(plaza_admin_call *call) {
    const plaza_room *room = find_room(call);
    uint32_t cursor = 0;
    plaza_status status = room ? plaza_admin_read_cursor(call, &cursor) : PLAZA_ERR_STALE_ID;
    if (status != PLAZA_OK) return status;
    const plaza_park *park = room->world.park;
    json_t *venues = json_array(), *fixtures = json_array();
    uint32_t count = park->info.venue_count + park->info.fixture_count, end = cursor + PLAZA_ADMIN_PAGE;
    for (; cursor < end && cursor < park->info.venue_count; cursor++) {
        const plaza_venue *venue = &park->venues[cursor];
        json_array_append_new(venues, json_pack("{ss so}", "name", venue->name, "center", from_above(venue->position)));
    }
    for (; cursor < end && cursor < count; cursor++) {
        const plaza_fixture_spec *spec = &park->fixtures[cursor - park->info.venue_count].spec;
        if (spec->kind != PLAZA_FIXTURE_REMOVED) json_array_append_new(fixtures, describe_fixture(park, spec));
    }
    call->result = json_pack("{ss so so so so so}", "park", park->info.name, "min", from_above(park->info.min), "max",
                             from_above(park->info.max), "venues", venues, "fixtures", fixtures, "next",
                             cursor < count ? json_integer(cursor) : json_null());
    return PLAZA_OK;
}
