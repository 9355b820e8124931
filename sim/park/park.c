#include "sim/park/park.h"

#include <assert.h>
#include <stdarg.h>
#include <stdio.h>

#include "sim/base/alloc.h"
#include "sim/base/status.h"
#include "sim/base/text.h"

static_assert(sizeof(plaza_park_info) == 144 && sizeof(plaza_fixture) == 120 && sizeof(plaza_movement) == 24 &&
                  sizeof(plaza_platform) == 72,
              "bindings depend on these layouts");

static plaza_status add_unit_shapes(plaza_park *park, plaza_error *error) {
    const plaza_allocator *allocator = &park->allocator;
    plaza_shape *units[PLAZA_UNIT_SHAPES] = {0};
    plaza_shape_box(vec3(1, 1, 1), allocator, &units[PLAZA_UNIT_BOX], NULL);
    plaza_shape_sphere(1, allocator, &units[PLAZA_UNIT_SPHERE], NULL);
    plaza_shape_capsule(1, 3, allocator, &units[PLAZA_UNIT_CAPSULE], NULL);
    plaza_shape_cylinder(1, 1, 1, allocator, &units[PLAZA_UNIT_CYLINDER], NULL);
    bool complete = true;
    for (size_t i = 0; i < PLAZA_UNIT_SHAPES; i++) {
        complete &= units[i] && plaza_park_add_shape(park, units[i], units[i]->bounds, NULL) == PLAZA_OK;
    }
    return complete ? PLAZA_OK : PLAZA_OUT_OF_MEMORY(error);
}

plaza_status plaza_park_create(const plaza_allocator *allocator, plaza_park **out, plaza_error *error) {
    plaza_park *park = plaza_alloc(allocator, 1, sizeof *park);
    if (!park) return PLAZA_OUT_OF_MEMORY(error);
    park->allocator = plaza_allocator_copy(allocator);
    plaza_controller_config *avatar = &park->avatar;
    plaza_controller_config_defaults(avatar, sizeof *avatar);
    park->info = (plaza_park_info){.max_speed = 7,
                                   .jump_height = avatar->jump_height,
                                   .avatar_radius = avatar->radius,
                                   .avatar_height = avatar->height,
                                   .step_height = avatar->step_height,
                                   .slope_limit = avatar->slope_limit,
                                   .gravity = avatar->gravity};
    plaza_status status = add_unit_shapes(park, error);
    if (status != PLAZA_OK) plaza_park_destroy(park);
    *out = status == PLAZA_OK ? park : NULL;
    return status;
}

void plaza_park_destroy(plaza_park *park) {
    if (!park) return;
    plaza_world_destroy(park->world);
    for (uint32_t i = 0; i < park->shape_count; i++) plaza_shape_release(park->shapes[i].shape);
    for (uint32_t i = 0; i < park->info.platform_count; i++) plaza_free(&park->allocator, park->platforms[i].motion);
    plaza_hash_index_release(&park->venue_names, &park->allocator);
    plaza_park_physics_release(&park->physics, &park->allocator);
    void *blocks[] = {park->venues,      park->platforms,     park->fixtures,   park->shapes, park->spawns,
                      park->first_zones, park->content.bytes, park->notes.text, park->lapses, park};
    for (size_t i = 0; i < PLAZA_COUNT(blocks); i++) plaza_free(&park->allocator, blocks[i]);
}

/* ---- Building a park */

void plaza_park_note(plaza_park *park, const char *format, ...) {
    char line[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    plaza_text_clean(line);
    size_t size = strlen(line) + 2;
    char *text = plaza_reserve(&park->allocator, park->notes.text, &park->notes.capacity, park->notes.size + size, 1);
    if (!text) return;
    park->notes.text = text;
    park->notes.size += (uint32_t)snprintf(text + park->notes.size, size, "%s\n", line);
}

/* The array with room for one more, or NULL. */
static void *extend(plaza_park *park, void *array, uint32_t *capacity, uint32_t count, size_t size, uint32_t limit,
                    const char *what, plaza_status *status, plaza_error *error) {
    if (count >= limit) {
        *status = PLAZA_FAIL(error, PLAZA_ERR_CONFIG, "a park holds at most %u %s", limit, what);
        return NULL;
    }
    array = plaza_reserve(&park->allocator, array, capacity, (size_t)count + 1, size);
    *status = array ? PLAZA_OK : PLAZA_OUT_OF_MEMORY(error);
    return array;
}

#define APPEND_TO(owner, list, count, item, limit, what)                                                               \
    do {                                                                                                               \
        void *grown = extend(park, (owner)->list, &(owner)->capacity.list, count, sizeof *(owner)->list, limit, what,  \
                             &status, error);                                                                          \
        if (!grown) break;                                                                                             \
        (owner)->list = grown;                                                                                         \
        (owner)->list[(count)++] = (item);                                                                             \
    } while (0)
#define APPEND(...) APPEND_TO(park, __VA_ARGS__)

plaza_status plaza_park_add_shape(plaza_park *park, plaza_shape *shape, plaza_aabb bounds, plaza_error *error) {
    plaza_status status = PLAZA_OK;
    APPEND(shapes, park->shape_count, ((plaza_park_shape){.shape = shape, .bounds = bounds}), PLAZA_PARK_MAX_SHAPES,
           "shapes");
    if (status != PLAZA_OK) {
        plaza_shape_release(shape);
        return status;
    }
    park->info.missing_meshes += !shape;
    if (shape && shape->kind == PLAZA_MESH) park->triangle_count += shape->count;
    return PLAZA_OK;
}

plaza_status plaza_park_add_venue(plaza_park *park, const plaza_venue *venue, plaza_error *error) {
    plaza_status status = PLAZA_OK;
    APPEND(venues, park->info.venue_count, *venue, PLAZA_PARK_MAX_ITEMS, "venues");
    if (status != PLAZA_OK) return status;
    bool indexed = plaza_hash_index_add(&park->venue_names, &park->allocator, plaza_hash_text(venue->name),
                                        park->info.venue_count - 1);
    return indexed ? PLAZA_OK : PLAZA_OUT_OF_MEMORY(error);
}

uint32_t plaza_park_find_venue(const plaza_park *park, const char *name) {
    for (uint32_t cursor = 0, index;
         plaza_hash_index_next(&park->venue_names, plaza_hash_text(name), &cursor, &index);) {
        if (strcmp(park->venues[index].name, name) == 0) return index;
    }
    return PLAZA_NO_VENUE;
}

plaza_status plaza_park_add_spawn(plaza_park *park, plaza_spawn spawn, plaza_error *error) {
    plaza_status status = PLAZA_OK;
    APPEND(spawns, park->spawn_count, spawn, PLAZA_PARK_MAX_ITEMS, "spawn points");
    return status;
}

plaza_status plaza_park_add_platform(plaza_park *park, const char *name, plaza_axle axle,
                                     const plaza_keyframe *keyframes, uint32_t count, plaza_error *error) {
    plaza_park_platform made = {.bounds = aabb_empty()};
    plaza_text_copy(made.platform.name, sizeof made.platform.name, name);
    plaza_status status = plaza_motion_create(axle, keyframes, count, &park->allocator, &made.motion, error);
    if (status != PLAZA_OK) return status;
    APPEND(platforms, park->info.platform_count, made, PLAZA_PARK_MAX_PLATFORMS, "platforms");
    if (status != PLAZA_OK) plaza_free(&park->allocator, made.motion);
    return status;
}

plaza_status plaza_park_add_fixture(plaza_park *park, const plaza_fixture_spec *spec, plaza_error *error) {
    plaza_status status = park->is_dry_run ? PLAZA_OK : plaza_park_check_fixture(park, spec, error);
    if (status != PLAZA_OK) return status;
    APPEND(fixtures, park->info.fixture_count, ((plaza_park_fixture){.spec = *spec}), PLAZA_PARK_MAX_FIXTURES,
           "solids and zones");
    return status;
}

uint32_t plaza_park_name_key(plaza_park *park, const char *name) {
    for (uint32_t i = 0; i < park->key_count; i++) {
        if (strcmp(park->keys[i], name) == 0) return i + 1;
    }
    if (park->key_count == PLAZA_GATE_KEYS) return 0;
    plaza_text_copy(park->keys[park->key_count], sizeof *park->keys, name);
    return ++park->key_count;
}

plaza_status plaza_park_add_material(plaza_park *park, plaza_park_material material, plaza_error *error) {
    plaza_status status = PLAZA_OK;
    APPEND_TO(&park->physics, materials, park->physics.material_count, material, PLAZA_PARK_MAX_MATERIALS, "materials");
    return status;
}

plaza_status plaza_park_add_body(plaza_park *park, const plaza_park_body *body, plaza_error *error) {
    plaza_status status = PLAZA_OK;
    APPEND_TO(&park->physics, bodies, park->physics.body_count, *body, PLAZA_PARK_MAX_BODIES, "bodies");
    return status;
}

plaza_status plaza_park_add_joint(plaza_park *park, const plaza_park_joint *joint, plaza_error *error) {
    plaza_status status = PLAZA_OK;
    APPEND_TO(&park->physics, joints, park->physics.joint_count, *joint, PLAZA_PARK_MAX_JOINTS, "joints");
    return status;
}

plaza_status plaza_park_add_body_part(plaza_park *park, uint32_t body, const plaza_transform *within,
                                      bool continues_mesh, plaza_error *error) {
    plaza_park_physics *physics = &park->physics;
    plaza_park_fixture *fixture = &park->fixtures[park->info.fixture_count - 1];
    const plaza_body_part part = {*within, fixture->spec.shape, .continues_mesh = continues_mesh};
    plaza_status status = PLAZA_OK;
    APPEND_TO(physics, parts, physics->part_count, part, PLAZA_PARK_MAX_FIXTURES, "shapes of bodies");
    if (status != PLAZA_OK) return status;
    plaza_park_body *owner = &physics->bodies[body - 1];
    *(owner->last_part ? &physics->parts[owner->last_part - 1].next : &owner->first_part) = physics->part_count;
    owner->last_part = physics->part_count;
    fixture->body = body;
    return PLAZA_OK;
}

static plaza_status check_info(const plaza_park_info *info, plaza_error *error) {
    plaza_aabb reach = aabb_around(vec3(0, 0, 0), vec3_splat(PLAZA_PARK_REACH));
    if (!aabb_contains(reach, info->min) || !aabb_contains(reach, info->max)) {
        return PLAZA_FAIL(error, PLAZA_ERR_CONFIG, "boundary: must lie within %d m of the origin", PLAZA_PARK_REACH);
    }
    const struct {
        const char *name;
        float value, low, high;
    } limits[] = {{"max_speed", info->max_speed, PLAZA_LEAST_SPEED, PLAZA_PARK_MAX_SPEED},
                  {"jump_height", info->jump_height, 0, PLAZA_MAX_JUMP},
                  {"radius", info->avatar_radius, 0.1F, 5},
                  {"height", info->avatar_height, 2 * info->avatar_radius, 20},
                  {"step_height", info->step_height, 0, info->avatar_height},
                  {"slope_limit_degrees", info->slope_limit * 180 / PLAZA_PI, 4.999F, 80.001F},
                  {"gravity", info->gravity, PLAZA_LEAST_GRAVITY, PLAZA_MAX_GRAVITY}};
    for (size_t i = 0; i < PLAZA_COUNT(limits); i++) {
        if (limits[i].value >= limits[i].low && limits[i].value <= limits[i].high) continue;
        return PLAZA_FAIL(error, PLAZA_ERR_CONFIG, "avatar.%s: must be from %.3g to %.3g, not %g", limits[i].name,
                          limits[i].low, limits[i].high, limits[i].value);
    }
    plaza_vec3 size = vec3_sub(info->max, info->min);
    if (size.x < 2 * info->avatar_radius || size.z < 2 * info->avatar_radius || size.y < info->avatar_height) {
        return PLAZA_FAIL(error, PLAZA_ERR_CONFIG, "boundary: max minus min is %g x %g x %g m, which holds no avatar",
                          size.x, size.y, size.z);
    }
    return PLAZA_OK;
}

static void describe_avatar(plaza_park *park) {
    const plaza_park_info *info = &park->info;
    plaza_controller_config *avatar = &park->avatar;
    avatar->radius = info->avatar_radius;
    avatar->height = info->avatar_height;
    avatar->snap_distance = avatar->step_height = info->step_height;
    avatar->slope_limit = info->slope_limit;
    avatar->gravity = info->gravity;
    avatar->jump_height = info->jump_height;
    avatar->recovery_speed = fminf(avatar->recovery_speed, info->max_speed);
    avatar->min = info->min;
    avatar->max = info->max;
    park->walker = plaza_walker_make(avatar, park->world, 0);
}

static plaza_status build_world(plaza_park *park, plaza_error *error) {
    plaza_park_info *info = &park->info;
    if (park->fixture_limit < info->fixture_count + 1) {
        park->fixture_limit = info->fixture_count + PLAZA_PARK_SPARE_FIXTURES;
    }
    park->fixture_limit = PLAZA_MIN(park->fixture_limit, 2 * PLAZA_PARK_MAX_FIXTURES + PLAZA_RULE_FIXTURES);
    /* A fixture that is replaced has two colliders for a moment. */
    plaza_status status = plaza_world_create(park->fixture_limit + info->platform_count + PLAZA_PARK_PROXIES + 1,
                                             &park->allocator, &park->world, error);
    describe_avatar(park);
    plaza_transform at_rest = transform_identity();
    for (uint32_t i = 0; status == PLAZA_OK && i < info->platform_count; i++) {
        const plaza_motion *motion = park->platforms[i].motion;
        plaza_collider_id *group = &park->platforms[i].platform.group;
        status = plaza_world_add_group(park->world, &at_rest, group, error);
        if (status != PLAZA_OK) break;
        status =
            plaza_world_set_axle_motion(park->world, *group, motion->axle, motion->keyframes, motion->count, error);
        if (status == PLAZA_OK) plaza_world_schedule(park->world, *group, &motion->schedule);
    }
    return status == PLAZA_OK ? plaza_park_place_fixtures(park, error) : status;
}

plaza_status plaza_park_finish(plaza_park *park, plaza_error *error) {
    plaza_status status = check_info(&park->info, error);
    if (status != PLAZA_OK) return status;
    park->first_zones = plaza_alloc(&park->allocator, park->info.venue_count, sizeof *park->first_zones);
    return park->first_zones ? build_world(park, error) : PLAZA_OUT_OF_MEMORY(error);
}

/* ---- The public view */

void plaza_park_get_info(const plaza_park *park, plaza_park_info *info, uint32_t size) {
    plaza_copy_struct(info, size, &park->info, sizeof park->info);
}

int32_t plaza_park_get_venue(const plaza_park *park, uint32_t index, plaza_venue *venue, uint32_t size) {
    if (index >= park->info.venue_count) return 0;
    plaza_copy_struct(venue, size, &park->venues[index], sizeof *park->venues);
    return 1;
}

int32_t plaza_park_get_fixture(const plaza_park *park, uint32_t index, plaza_fixture *fixture, uint32_t size) {
    if (index >= park->info.fixture_count) return 0;
    const plaza_park_fixture *own = &park->fixtures[index];
    plaza_fixture whole = {.collider = own->collider,
                           .kind = own->spec.kind,
                           .venue = own->spec.kind ? own->spec.venue : PLAZA_NO_VENUE,
                           .platform = own->spec.platform,
                           .revision = own->revision,
                           .key = own->spec.key,
                           .mode = own->spec.patch.mode};
    plaza_text_copy(whole.name, sizeof whole.name, own->spec.name);
    plaza_aabb bounds = plaza_park_fixture_bounds(park, &own->spec);
    whole.min = bounds.min;
    whole.max = bounds.max;
    plaza_copy_struct(fixture, size, &whole, sizeof whole);
    return 1;
}

int32_t plaza_park_get_platform(const plaza_park *park, uint32_t number, plaza_platform *platform, uint32_t size) {
    if (number == 0 || number > park->info.platform_count) return 0;
    plaza_copy_struct(platform, size, &park->platforms[number - 1].platform, sizeof *platform);
    return 1;
}

const plaza_world *plaza_park_world(const plaza_park *park) {
    return park->world;
}
