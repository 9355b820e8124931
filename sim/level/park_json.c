#include <float.h>
#include <string.h>

#include "sim/base/alloc.h"
#include "sim/level/contents_json.h"
#include "sim/level/joints_json.h"
#include "sim/level/physics_check.h"
#include "sim/level/values_json.h"

enum { FORMAT = 1, LONGEST_PATH_S = 86400 };

static void require(const plaza_json *node, plaza_status status, const plaza_error *cause) {
    if (status != PLAZA_OK) plaza_json_fail_with(node, status, cause->message);
}

static void read_float(const plaza_json *object, const char *key, float *value) {
    plaza_json node = plaza_json_optional(object, key);
    *value = (float)plaza_json_number(&node, -FLT_MAX, FLT_MAX, *value);
}

static plaza_vec3 read_position(const plaza_json *object, const char *key) {
    plaza_json node = plaza_json_required(object, key);
    return plaza_read_point(&node);
}

static void read_spawn(plaza_contents_reader *reader, const plaza_json *node) {
    PLAZA_JSON_KEYS(node, "position", "yaw_degrees", "radius");
    plaza_json radius = plaza_json_optional(node, "radius");
    plaza_spawn spawn = {0};
    spawn.position = read_position(node, "position");
    spawn.yaw = plaza_read_degrees(node, "yaw_degrees");
    spawn.radius = (float)plaza_json_number(&radius, 0, PLAZA_PARK_REACH, 0);
    plaza_error cause;
    require(node, plaza_park_add_spawn(reader->park, spawn, &cause), &cause);
}

static void read_venue(plaza_contents_reader *reader, const plaza_json *node) {
    PLAZA_JSON_KEYS(node, "name", "position", "yaw_degrees", "solids", "zones", "models", "bodies", "joints");
    plaza_park *park = reader->park;
    plaza_venue venue = {0};
    plaza_json name = plaza_json_required(node, "name");
    plaza_read_name(&name, "", venue.name);
    uint32_t other = plaza_park_find_venue(park, venue.name);
    if (other != PLAZA_NO_VENUE) plaza_json_fail(&name, "venues[%u] is named \"%s\" too", other, venue.name);
    venue.position = read_position(node, "position");
    venue.yaw = plaza_read_degrees(node, "yaw_degrees");
    plaza_fixture_spec frame = {.transform = plaza_transform_at(venue.position, venue.yaw),
                                .venue = park->info.venue_count};
    memcpy(frame.name, venue.name, sizeof frame.name);
    plaza_error cause;
    require(node, plaza_park_add_venue(park, &venue, &cause), &cause);
    plaza_read_contents(reader, node, &frame);
}

/* ---- Platforms */

static plaza_keyframe read_keyframe(const plaza_json *node, const plaza_transform *frame, const char *angle) {
    enum { MOST_DEGREES = 36000 };
    PLAZA_JSON_KEYS(node, "time_s", "offset", angle, "ease");
    plaza_json time = plaza_json_required(node, "time_s"), offset = plaza_json_optional(node, "offset");
    plaza_json yaw = plaza_json_optional(node, angle);
    plaza_keyframe keyframe;
    keyframe.time_ms = (uint32_t)lround(plaza_json_number(&time, 0, LONGEST_PATH_S, 0) * 1000);
    keyframe.offset = transform_vector(frame, plaza_read_point(&offset));
    keyframe.yaw = (float)plaza_json_number(&yaw, -MOST_DEGREES, MOST_DEGREES, 0) * PLAZA_PI / 180;
    keyframe.eased = plaza_read_switch(node, "ease");
    return keyframe;
}

static plaza_axle read_axle(const plaza_json *node, const plaza_transform *frame) {
    plaza_json axis = plaza_json_optional(node, "axis"), hub = plaza_json_optional(node, "hub");
    plaza_axle axle = plaza_upright_axle(hub.value ? plaza_read_point(&hub) : frame->position);
    axle.arm = vec3_sub(frame->position, axle.pivot);
    if (hub.value && vec3_length(axle.arm) < 0.001F) plaza_json_fail(&hub, "cannot be the platform's own position");
    if (!axis.value) return axle;
    plaza_vec3 direction = transform_vector(frame, plaza_read_point(&axis));
    if (vec3_length(direction) < 0.001F) {
        plaza_json_fail(&axis, "needs a direction");
    } else {
        axle.axis = vec3_unit(direction);
    }
    return axle;
}

static void read_platform(plaza_contents_reader *reader, const plaza_json *node) {
    PLAZA_JSON_KEYS(node, "name", "position", "yaw_degrees", "axis", "hub", "path", "solids", "zones", "models",
                    "carries");
    plaza_park *park = reader->park;
    plaza_json name = plaza_json_required(node, "name"), path = plaza_json_required(node, "path");
    plaza_fixture_spec frame = {.venue = PLAZA_NO_VENUE, .platform = park->info.platform_count + 1};
    plaza_read_name(&name, "", frame.name);
    for (uint32_t other = 0; other < park->info.platform_count; other++) {
        if (strcmp(park->platforms[other].platform.name, frame.name) != 0) continue;
        plaza_json_fail(&name, "platforms[%u] is named \"%s\" too", other, frame.name);
    }
    plaza_vec3 position = read_position(node, "position");
    frame.transform = plaza_transform_at(position, plaza_read_degrees(node, "yaw_degrees"));
    plaza_axle axle = read_axle(node, &frame.transform);
    const char *angle = plaza_json_optional(node, "axis").value ? "turn_degrees" : "yaw_degrees";

    plaza_keyframe keyframes[PLAZA_MAX_KEYFRAMES];
    size_t count = plaza_json_length(&path);
    for (size_t i = 0; i < PLAZA_MIN(count, PLAZA_MAX_KEYFRAMES); i++) {
        plaza_json entry = plaza_json_element(&path, i);
        keyframes[i] = read_keyframe(&entry, &frame.transform, angle);
    }
    plaza_error cause;
    require(&path, plaza_park_add_platform(park, frame.name, axle, keyframes, (uint32_t)count, &cause), &cause);
    plaza_read_contents(reader, node, &frame);
    plaza_json carried = plaza_json_optional(node, "carries");
    plaza_read_carries(&reader->fixture_names, park, &carried);
}

/* ---- The park */

static void read_info(const plaza_json *root, plaza_park_info *info) {
    /* The format comes first: in a newer file, keys that are unknown here are not the real problem. */
    plaza_json format = plaza_json_optional(root, "format");
    double version = plaza_json_number(&format, -DBL_MAX, DBL_MAX, FORMAT);
    if (version != FORMAT) plaza_json_fail(&format, "this version of Plaza reads format %d, not %g", FORMAT, version);
    PLAZA_JSON_KEYS(root, "format", "name", "boundary", "avatar", "enter_anywhere", "spawns", "solids", "zones",
                    "models", "venues", "platforms", "materials", "ground_material", "bodies", "joints");
    plaza_json name = plaza_json_required(root, "name");
    plaza_read_name(&name, "", info->name);
    info->enter_anywhere = plaza_read_switch(root, "enter_anywhere");

    plaza_json avatar = plaza_json_optional(root, "avatar"); /* plaza_park_finish checks these ranges. */
    PLAZA_JSON_KEYS(&avatar, "max_speed", "jump_height", "radius", "height", "step_height", "slope_limit_degrees",
                    "gravity", "can_fly");
    read_float(&avatar, "max_speed", &info->max_speed);
    read_float(&avatar, "jump_height", &info->jump_height);
    read_float(&avatar, "radius", &info->avatar_radius);
    read_float(&avatar, "height", &info->avatar_height);
    info->step_height = fminf(info->step_height, info->avatar_height / 2);
    read_float(&avatar, "step_height", &info->step_height);
    read_float(&avatar, "gravity", &info->gravity);
    const char *slope = "slope_limit_degrees";
    if (plaza_json_optional(&avatar, slope).value) info->slope_limit = plaza_read_degrees(&avatar, slope);
    info->can_fly = plaza_read_switch(&avatar, "can_fly");
}

static void read_boundary(const plaza_json *root, plaza_park *park, bool has_models) {
    plaza_json boundary = has_models ? plaza_json_optional(root, "boundary") : plaza_json_required(root, "boundary");
    if (!boundary.value) {
        plaza_level_fit_boundary(park);
        return;
    }
    PLAZA_JSON_KEYS(&boundary, "min", "max");
    park->info.min = read_position(&boundary, "min");
    park->info.max = read_position(&boundary, "max");
}

static void read_each(plaza_contents_reader *reader, const plaza_json *root, const char *key,
                      void (*read)(plaza_contents_reader *, const plaza_json *)) {
    plaza_json list = plaza_json_optional(root, key);
    for (size_t i = 0; i < plaza_json_length(&list) && root->document->status == PLAZA_OK; i++) {
        plaza_json node = plaza_json_element(&list, i);
        read(reader, &node);
    }
}

static void read_park(const plaza_json *root, plaza_park *park, const plaza_files *files) {
    plaza_contents_reader reader = {.park = park, .files = files};
    read_info(root, &park->info);
    read_each(&reader, root, "spawns", read_spawn);
    plaza_read_materials(&reader.materials, park, root);
    park->physics.ground_material = plaza_read_material_name(&reader.materials, root, "ground_material");
    plaza_read_contents(&reader, root,
                        &(plaza_fixture_spec){.transform = transform_identity(), .venue = PLAZA_NO_VENUE});
    read_each(&reader, root, "venues", read_venue);
    read_each(&reader, root, "platforms", read_platform);
    plaza_read_joints(park, root);
    read_boundary(root, park, reader.model_count > 0);
    plaza_contents_reader_release(&reader);
    if (park->spawn_count > 0) return;
    plaza_json spawns = plaza_json_required(root, "spawns");
    plaza_json_fail(&spawns, "a park needs at least one spawn point");
}

/* NULL if the document has failed already. */
static plaza_park *make_park(const plaza_allocator *allocator, const plaza_json *root, const plaza_files *files,
                             bool is_dry_run) {
    plaza_json_document *document = root->document;
    plaza_park *park = NULL;
    if (document->status == PLAZA_OK) document->status = plaza_park_create(allocator, &park, document->error);
    if (!park) return NULL;
    park->is_dry_run = is_dry_run;
    read_park(root, park, files);
    return park;
}

plaza_status plaza_park_from_json(const plaza_allocator *allocator, const char *text, size_t size,
                                  const plaza_files *files, plaza_park **out, plaza_error *error) {
    static const plaza_json_quota quotas[] = {{{"solids", "zones"}, PLAZA_PARK_MAX_FIXTURES, "solids and zones"},
                                              {{"models"}, PLAZA_PARK_MAX_FIXTURES, "models"},
                                              {{"venues"}, PLAZA_PARK_MAX_ITEMS, "venues"},
                                              {{"spawns"}, PLAZA_PARK_MAX_ITEMS, "spawn points"},
                                              {{"platforms"}, PLAZA_PARK_MAX_PLATFORMS, "platforms"},
                                              {{"path"}, PLAZA_PARK_MAX_PLATFORMS * PLAZA_MAX_KEYFRAMES, "keyframes"},
                                              {{"materials"}, PLAZA_PARK_MAX_MATERIALS, "materials"},
                                              {{"bodies"}, PLAZA_PARK_MAX_BODIES, "bodies"},
                                              {{"shapes"}, PLAZA_PARK_MAX_FIXTURES, "shapes of bodies"},
                                              {{"joints"}, PLAZA_PARK_MAX_JOINTS, "joints"},
                                              {{NULL}, 0, NULL}};
    plaza_json_document document;
    plaza_json root = plaza_json_open_within(&document, text, size, quotas, error);
    plaza_park_destroy(make_park(allocator, &root, files, true));
    plaza_park *park = make_park(allocator, &root, files, false);
    plaza_status status = plaza_json_close(&document);
    if (status == PLAZA_OK) status = plaza_level_check_physics(park, error);
    if (status == PLAZA_OK) status = plaza_park_finish(park, error);
    if (status == PLAZA_OK) status = plaza_level_check_places(park, error);
    if (status != PLAZA_OK) {
        plaza_park_destroy(park);
        return status;
    }
    *out = park;
    return PLAZA_OK;
}
