#include "server/admin/map.h"

#include <sodium.h>
#include <stdlib.h>
#include <string.h>

#include "server/world/control.h"
#include "sim/base/transform.h"
#include "sim/park/park.h"

enum { RECORD = 8 };

/* Without a name it is the first room. In a fleet, the service's own hall is only an empty stand-in. */
static const plaza_hall *find_hall(const plaza_admin_call *call) {
    const char *room = call->request->room;
    const plaza_hall *first = &call->service->hall;
    if (!*room) return first->next ? first->next : first;
    for (const plaza_hall *hall = first->next; hall; hall = hall->next) {
        if (strcmp(hall->config.id, room) == 0) return hall;
    }
    plaza_error_set(call->error, PLAZA_ERR_STALE_ID, "room: there is no such room on this server");
    return NULL;
}

/* ---- The crowd */

static uint64_t share_of(float value, float least, float most) {
    return (uint64_t)(fminf(fmaxf((value - least) / (most - least), 0), 1) * UINT16_MAX + 0.5F);
}

/* One string, since ten thousand people as JSON values would hold the loop up for many ticks. */
static json_t *pack_crowd(const plaza_hall *hall, uint32_t base) {
    const plaza_park_info *park = &hall->config.park->info;
    size_t size = 0, capacity = (size_t)plaza_room_get_stats(hall->room).clients * RECORD,
           text_size = sodium_base64_ENCODED_LEN(capacity, sodium_base64_VARIANT_ORIGINAL);
    uint8_t *bytes = malloc(capacity + text_size);
    if (!bytes) return NULL;
    plaza_visitor visitor;
    for (uint32_t next = 0; size < capacity && plaza_room_next_visitor(hall->room, &next, &visitor);) {
        if (!visitor.inside) continue;
        uint64_t record = (base + next - 1) | share_of(visitor.pose.position.x, park->min.x, park->max.x) << 32 |
                          share_of(visitor.pose.position.z, park->min.z, park->max.z) << 48;
        for (int i = 0; i < RECORD; i++) bytes[size++] = (uint8_t)(record >> 8 * i);
    }
    json_t *text = json_string_nocheck(
        sodium_bin2base64((char *)bytes + capacity, text_size, bytes, size, sodium_base64_VARIANT_ORIGINAL));
    free(bytes);
    return text;
}

plaza_status plaza_admin_crowd(plaza_admin_call *call) {
    const plaza_hall *chosen = find_hall(call);
    if (!chosen) return PLAZA_ERR_STALE_ID;
    uint32_t base = 0, places = call->service->hall.config.size; /* As the cursor of /v1/people counts. */
    json_t *rooms = json_array();
    for (const plaza_hall *hall = call->service->hall.next; hall; hall = hall->next) {
        if (hall == chosen) base = places;
        places += hall->config.size;
        json_array_append_new(rooms,
                              json_pack("{ss ss sI}", "room", hall->config.id, "park", hall->config.park->info.name,
                                        "people", (json_int_t)plaza_room_get_stats(hall->room).clients));
    }
    call->result = json_pack("{ss* so sI so}", "room", chosen->config.id, "rooms", rooms, "revision",
                             (json_int_t)chosen->config.park->info.revision, "crowd", pack_crowd(chosen, base));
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
    const plaza_hall *hall = find_hall(call);
    uint32_t cursor = 0;
    plaza_status status = hall ? plaza_admin_read_cursor(call, &cursor) : PLAZA_ERR_STALE_ID;
    if (status != PLAZA_OK) return status;
    const plaza_park *park = hall->config.park;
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
