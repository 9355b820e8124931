#include "sim/json/park_json.h"

#include <float.h>
#include <string.h>

#include "sim/base/alloc.h"
#include "sim/base/text.h"
#include "sim/json/reader.h"

enum { FORMAT = 1 };

#define EXPECT_KEYS(node, ...)                                                                                         \
    plaza_json_expect_keys(node, (const char *const[]){__VA_ARGS__}, PLAZA_COUNT(((const char *const[]){__VA_ARGS__})))

/* Where the next solid and zone go. */
typedef struct filling {
    plaza_park *park;
    uint32_t solids, zones;
} filling;

static float read_float(const plaza_json *object, const char *key, double low, double high, double fallback) {
    plaza_json node = plaza_json_optional(object, key);
    return (float)plaza_json_number(&node, low, high, fallback);
}

static float read_yaw(const plaza_json *object) {
    return read_float(object, "yaw_degrees", -360, 360, 0) * PLAZA_PI / 180;
}

static plaza_vec3 read_triple(const plaza_json *object, const char *key, double low, double high) {
    plaza_json array = plaza_json_required(object, key);
    size_t length = plaza_json_length(&array);
    if (length != 3) plaza_json_fail(&array, "must be three numbers, [x, y, z], but has %zu", length);
    float values[3];
    for (size_t i = 0; i < 3; i++) {
        plaza_json element = plaza_json_element(&array, i);
        values[i] = (float)plaza_json_number(&element, low, high, 0);
    }
    return vec3(values[0], values[1], values[2]);
}

static plaza_vec3 read_point(const plaza_json *object, const char *key) {
    return read_triple(object, key, -PLAZA_PARK_REACH, PLAZA_PARK_REACH);
}

static void read_name(const plaza_json *node, const char *fallback, char name[PLAZA_PARK_NAME_MAX + 1]) {
    const char *text = plaza_json_string(node, fallback);
    if (node->value && (!*text || !plaza_text_is_plain(text, PLAZA_PARK_NAME_MAX))) {
        plaza_json_fail(node, "must be 1 to %d bytes of text without control characters", PLAZA_PARK_NAME_MAX);
    }
    plaza_text_copy(name, PLAZA_PARK_NAME_MAX + 1, text);
}

/* A venue's boxes are written in its own frame. */
static plaza_box read_box(const plaza_json *node, const plaza_park *park, uint32_t venue) {
    plaza_box box;
    box.center = read_point(node, "center");
    box.size = read_triple(node, "size", 0.001, 2 * PLAZA_PARK_REACH);
    box.yaw = read_yaw(node);
    if (venue != PLAZA_NO_VENUE) {
        const plaza_venue *frame = &park->venues[venue];
        box.center = vec3_add(frame->position, vec3_turn(box.center, sinf(frame->yaw), cosf(frame->yaw)));
        box.yaw = plaza_wrap_angle(box.yaw + frame->yaw);
    }
    return box;
}

static void read_solids(const plaza_json *owner, filling *fill, uint32_t venue) {
    plaza_json list = plaza_json_optional(owner, "solids");
    for (size_t i = 0; i < plaza_json_length(&list); i++) {
        plaza_json node = plaza_json_element(&list, i);
        EXPECT_KEYS(&node, "center", "size", "yaw_degrees");
        fill->park->solids[fill->solids++] = (plaza_solid){read_box(&node, fill->park, venue), venue};
    }
}

static void read_zones(const plaza_json *owner, filling *fill, uint32_t venue) {
    plaza_json list = plaza_json_optional(owner, "zones");
    bool in_venue = venue != PLAZA_NO_VENUE;
    for (size_t i = 0; i < plaza_json_length(&list); i++) {
        plaza_json node = plaza_json_element(&list, i);
        EXPECT_KEYS(&node, "name", "center", "size", "yaw_degrees");
        plaza_json name = in_venue ? plaza_json_optional(&node, "name") : plaza_json_required(&node, "name");
        plaza_zone *zone = &fill->park->zones[fill->zones++];
        read_name(&name, in_venue ? fill->park->venues[venue].name : "", zone->name);
        zone->box = read_box(&node, fill->park, venue);
        zone->venue = venue;
        for (const plaza_zone *other = zone - i; other < zone; other++) {
            if (strcmp(other->name, zone->name) != 0) continue;
            plaza_json_fail(&node, "another zone in this list is named \"%s\" too", zone->name);
        }
    }
}

static void read_venue(const plaza_json *node, filling *fill, uint32_t index) {
    EXPECT_KEYS(node, "name", "position", "yaw_degrees", "solids", "zones");
    plaza_venue *venue = &fill->park->venues[index];
    plaza_json name = plaza_json_required(node, "name");
    read_name(&name, "", venue->name);
    for (uint32_t other = 0; other < index; other++) {
        if (strcmp(fill->park->venues[other].name, venue->name) != 0) continue;
        plaza_json_fail(&name, "venues[%u] is named \"%s\" too", other, venue->name);
    }
    venue->position = read_point(node, "position");
    venue->yaw = read_yaw(node);
    read_solids(node, fill, index);
    read_zones(node, fill, index);
}

static plaza_spawn read_spawn(const plaza_json *node) {
    EXPECT_KEYS(node, "position", "yaw_degrees", "radius");
    plaza_spawn spawn;
    spawn.position = read_point(node, "position");
    spawn.yaw = read_yaw(node);
    spawn.radius = read_float(node, "radius", 0, PLAZA_PARK_REACH, 0);
    return spawn;
}

static uint32_t count_list(const plaza_json *owner, const char *key) {
    plaza_json list = plaza_json_optional(owner, key);
    return (uint32_t)plaza_json_length(&list);
}

static plaza_park_info read_info(const plaza_json *root) {
    /* The format comes first: in a newer file, keys that are unknown here are not the real problem. */
    plaza_json format = plaza_json_optional(root, "format");
    double version = plaza_json_number(&format, -DBL_MAX, DBL_MAX, FORMAT);
    if (version != FORMAT) plaza_json_fail(&format, "this version of Plaza reads format %d, not %g", FORMAT, version);
    EXPECT_KEYS(root, "format", "name", "boundary", "avatar", "enter_anywhere", "spawns", "solids", "zones", "venues");

    plaza_park_info info = {0};
    plaza_json name = plaza_json_required(root, "name");
    read_name(&name, "", info.name);

    plaza_json boundary = plaza_json_required(root, "boundary");
    EXPECT_KEYS(&boundary, "min", "max");
    info.min = read_point(&boundary, "min");
    info.max = read_point(&boundary, "max");

    plaza_json avatar = plaza_json_optional(root, "avatar"); /* plaza_park_finish checks these ranges. */
    EXPECT_KEYS(&avatar, "max_speed", "jump_height", "radius", "height");
    info.max_speed = read_float(&avatar, "max_speed", -FLT_MAX, FLT_MAX, 7);
    info.jump_height = read_float(&avatar, "jump_height", -FLT_MAX, FLT_MAX, 1.2);
    info.avatar_radius = read_float(&avatar, "radius", -FLT_MAX, FLT_MAX, 0.3);
    info.avatar_height = read_float(&avatar, "height", -FLT_MAX, FLT_MAX, 1.8);

    plaza_json anywhere = plaza_json_optional(root, "enter_anywhere");
    info.enter_anywhere = plaza_json_bool(&anywhere, false);

    plaza_json venues = plaza_json_optional(root, "venues");
    info.venue_count = (uint32_t)plaza_json_length(&venues);
    info.solid_count = count_list(root, "solids");
    info.zone_count = count_list(root, "zones");
    for (uint32_t i = 0; i < info.venue_count; i++) {
        plaza_json venue = plaza_json_element(&venues, i);
        info.solid_count += count_list(&venue, "solids");
        info.zone_count += count_list(&venue, "zones");
    }
    return info;
}

static plaza_park *read_park(const plaza_json *root, const plaza_allocator *allocator) {
    plaza_json_document *document = root->document;
    plaza_park_info info = read_info(root);
    plaza_json spawns = plaza_json_required(root, "spawns"), venues = plaza_json_optional(root, "venues");
    uint32_t spawn_count = (uint32_t)plaza_json_length(&spawns);
    if (spawn_count == 0) plaza_json_fail(&spawns, "a park needs at least one spawn point");
    if (document->status != PLAZA_OK) return NULL;

    filling fill = {0};
    document->status = plaza_park_allocate(allocator, &info, spawn_count, &fill.park, document->error);
    if (document->status != PLAZA_OK) return NULL;
    for (uint32_t i = 0; i < spawn_count; i++) {
        plaza_json node = plaza_json_element(&spawns, i);
        fill.park->spawns[i] = read_spawn(&node);
    }
    read_solids(root, &fill, PLAZA_NO_VENUE);
    read_zones(root, &fill, PLAZA_NO_VENUE);
    for (uint32_t i = 0; i < info.venue_count; i++) {
        plaza_json node = plaza_json_element(&venues, i);
        read_venue(&node, &fill, i);
    }
    return fill.park;
}

plaza_status plaza_park_from_json(const plaza_allocator *allocator, const char *text, size_t size, plaza_park **out,
                                  plaza_error *error) {
    plaza_json_document document;
    plaza_json root = plaza_json_open(&document, text, size, error);
    plaza_park *park = read_park(&root, allocator);
    plaza_status status = plaza_json_close(&document);
    if (status == PLAZA_OK) status = plaza_park_finish(park, error);
    if (status != PLAZA_OK) {
        plaza_park_destroy(park);
        return status;
    }
    *out = park;
    return PLAZA_OK;
}
