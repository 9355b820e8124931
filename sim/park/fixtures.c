/* A park's fixtures and the colliders that stand for them. */
#include "sim/base/alloc.h"
#include "sim/base/status.h"
#include "sim/park/park.h"

plaza_aabb plaza_park_fixture_bounds(const plaza_park *park, const plaza_fixture_spec *spec) {
    const plaza_park_shape *entry = &park->shapes[spec->shape];
    return entry->shape ? plaza_shape_bounds(entry->shape, &spec->transform)
                        : transform_bounds(&spec->transform, entry->bounds);
}

plaza_status plaza_park_check_fixture(const plaza_park *park, const plaza_fixture_spec *spec, plaza_error *error) {
    if (spec->kind > PLAZA_FIXTURE_ZONE || spec->shape >= park->shape_count ||
        spec->platform > park->info.platform_count ||
        (spec->venue != PLAZA_NO_VENUE && spec->venue >= park->info.venue_count)) {
        return PLAZA_FAIL(error, PLAZA_ERR_CONFIG, "its kind, shape, venue or platform is unknown");
    }
    if (spec->key > PLAZA_GATE_KEYS || spec->surface.layer >= PLAZA_PARK_LAYERS ||
        !plaza_patch_is_sound(&spec->patch)) {
        return PLAZA_FAIL(error, PLAZA_ERR_CONFIG, "its key, layer or movement is out of range");
    }
    if (!plaza_transform_is_sound(&spec->transform)) {
        return PLAZA_FAIL(error, PLAZA_ERR_CONFIG, "its transform is not finite, is vast, or flattens it");
    }
    plaza_aabb bounds = plaza_park_fixture_bounds(park, spec),
               most = aabb_around(vec3(0, 0, 0), vec3_splat(2 * PLAZA_PARK_REACH));
    if (aabb_contains(most, bounds.min) && aabb_contains(most, bounds.max)) return PLAZA_OK;
    return PLAZA_FAIL(error, PLAZA_ERR_CONFIG, "it reaches beyond %d m from the origin", 2 * PLAZA_PARK_REACH);
}

/* The list that a fixture belongs in, or NULL. */
static plaza_fixture_list *list_for(plaza_park *park, const plaza_fixture_spec *spec) {
    if (spec->kind == PLAZA_FIXTURE_REMOVED) return &park->removed;
    return park->shapes[spec->shape].shape ? NULL : &park->shapes[spec->shape].waiting;
}

static void link_fixture(plaza_park *park, uint32_t index) {
    plaza_park_fixture *fixture = &park->fixtures[index];
    plaza_fixture_list *list = list_for(park, &fixture->spec);
    if (!list) return;
    fixture->previous = list->last;
    fixture->next = 0;
    *(list->last ? &park->fixtures[list->last - 1].next : &list->first) = index + 1;
    list->last = index + 1;
}

static void unlink_fixture(plaza_park *park, const plaza_park_fixture *fixture) {
    plaza_fixture_list *list = list_for(park, &fixture->spec);
    if (!list) return;
    *(fixture->previous ? &park->fixtures[fixture->previous - 1].next : &list->first) = fixture->next;
    *(fixture->next ? &park->fixtures[fixture->next - 1].previous : &list->last) = fixture->previous;
}

/* Gives a fixture its reach, and enters it in the park's records of such fixtures. */
static void register_fixture(plaza_park *park, uint32_t index) {
    plaza_park_fixture *fixture = &park->fixtures[index];
    link_fixture(park, index);
    park->has_patches |= fixture->spec.patch.given != 0;
    fixture->reach = plaza_park_fixture_bounds(park, &fixture->spec);
    if (!fixture->spec.platform) return;
    plaza_park_platform *platform = &park->platforms[fixture->spec.platform - 1];
    if (fixture->spec.kind == PLAZA_FIXTURE_SOLID) platform->bounds = aabb_union(platform->bounds, fixture->reach);
    fixture->reach = plaza_motion_envelope(platform->motion, fixture->reach);
}

static void measure_speeds(const plaza_park *park, plaza_park_platform *platform) {
    if (platform->bounds.min.x > platform->bounds.max.x) return; /* The platform has no solid to ride. */
    plaza_aabb riders = aabb_widen(platform->bounds, vec3_splat(park->walker.radius));
    platform->top_speeds = plaza_faster(platform->top_speeds, plaza_motion_top_speeds(platform->motion, riders));
}

static uint32_t layer_of(const plaza_fixture_spec *spec) {
    return spec->kind == PLAZA_FIXTURE_ZONE ? (spec->patch.given ? PLAZA_PATCH_LAYER : 0) : spec->key;
}

/* The collider stays 0 if the fixture is removed, or its mesh has not arrived. */
static plaza_status add_collider(plaza_park *park, uint32_t index, const plaza_fixture_spec *spec,
                                 plaza_collider_id *id, plaza_error *error) {
    plaza_shape *shape = park->shapes[spec->shape].shape;
    if (!shape || spec->kind == PLAZA_FIXTURE_REMOVED) return PLAZA_OK;
    plaza_collider collider = {.transform = spec->transform,
                               .owner = spec->platform ? park->platforms[spec->platform - 1].platform.group : 0,
                               .user = index,
                               .layer = layer_of(spec),
                               .flags = spec->kind == PLAZA_FIXTURE_ZONE ? PLAZA_COLLIDER_TRIGGER : 0};
    return plaza_world_add(park->world, shape, &collider, sizeof collider, id, error);
}

plaza_status plaza_park_place_fixtures(plaza_park *park, plaza_error *error) {
    plaza_status status = PLAZA_OK;
    for (uint32_t i = 0; status == PLAZA_OK && i < park->info.fixture_count; i++) {
        register_fixture(park, i);
        status = add_collider(park, i, &park->fixtures[i].spec, &park->fixtures[i].collider, error);
    }
    for (uint32_t i = 0; i < park->info.platform_count; i++) measure_speeds(park, &park->platforms[i]);
    if (status == PLAZA_OK) plaza_world_optimize(park->world);
    return status;
}

plaza_status plaza_park_supply_mesh(plaza_park *park, uint32_t shape, plaza_shape *mesh, plaza_error *error) {
    park->shapes[shape].shape = mesh;
    park->info.missing_meshes--;
    park->triangle_count += mesh->count;
    plaza_status status = PLAZA_OK;
    for (uint32_t at = park->shapes[shape].waiting.first; status == PLAZA_OK && at; at = park->fixtures[at - 1].next) {
        plaza_park_fixture *fixture = &park->fixtures[at - 1];
        status = add_collider(park, at - 1, &fixture->spec, &fixture->collider, error);
    }
    if (park->info.missing_meshes == 0) plaza_world_optimize(park->world);
    return status;
}

static bool reserve_lapses(plaza_park *park) {
    if (!park->lapses) park->lapses = plaza_alloc(&park->allocator, PLAZA_PARK_RECENT_CHANGES, sizeof *park->lapses);
    return park->lapses != NULL;
}

static void record_change(plaza_park *park, uint32_t revision, plaza_lapse lapse) {
    park->lapses[revision % PLAZA_PARK_RECENT_CHANGES] = lapse;
    if (!park->info.revision) park->ever_vacated = aabb_empty();
    if (lapse.was_solid || lapse.patch.given) park->ever_vacated = aabb_union(park->ever_vacated, lapse.reach);
    park->info.revision = PLAZA_MAX(park->info.revision, revision);
}

plaza_status plaza_park_schedule(plaza_park *park, uint32_t platform, const plaza_schedule *schedule, uint32_t revision,
                                 plaza_error *error) {
    if (!reserve_lapses(park)) return PLAZA_OUT_OF_MEMORY(error);
    plaza_park_platform *own = &park->platforms[platform - 1];
    own->motion->schedule = *schedule;
    own->revision = revision;
    plaza_world_schedule(park->world, own->platform.group, schedule);
    measure_speeds(park, own);
    bool has_solids = own->bounds.min.x <= own->bounds.max.x;
    record_change(park, revision,
                  (plaza_lapse){has_solids ? plaza_motion_envelope(own->motion, own->bounds) : own->bounds,
                                .was_solid = has_solids, .speeds = own->top_speeds});
    return PLAZA_OK;
}

plaza_status plaza_park_set_fixture(plaza_park *park, uint32_t index, const plaza_fixture_spec *spec, uint32_t revision,
                                    plaza_error *error) {
    if (index >= park->fixture_limit) {
        return PLAZA_FAIL(error, PLAZA_ERR_LIMIT, "the running park has room for %u solids and zones",
                          park->fixture_limit);
    }
    plaza_status status = plaza_park_check_fixture(park, spec, error);
    if (status != PLAZA_OK) return status;
    plaza_park_fixture *fixtures =
        plaza_reserve(&park->allocator, park->fixtures, &park->capacity.fixtures, (size_t)index + 1, sizeof *fixtures);
    if (fixtures) park->fixtures = fixtures;
    if (!fixtures || !reserve_lapses(park)) return PLAZA_OUT_OF_MEMORY(error);

    /* A zone that only moves keeps its collider, so that avatars which are still inside get no events. */
    plaza_park_fixture *old = &fixtures[index],
                       made = {*spec, old->collider, .revision = revision, .born = old->born, .body = old->body};
    plaza_shape *shape = park->shapes[spec->shape].shape;
    if (old->collider && shape && old->spec.kind == spec->kind && old->spec.platform == spec->platform &&
        layer_of(&old->spec) == layer_of(spec)) {
        plaza_world_set_shape(park->world, old->collider, shape, NULL);
        plaza_world_teleport(park->world, old->collider, &spec->transform, NULL);
    } else {
        made.collider = 0;
        made.born = revision;
        status = add_collider(park, index, spec, &made.collider, error);
        if (status != PLAZA_OK) return status;
        if (old->collider) plaza_world_remove(park->world, old->collider, NULL);
    }
    record_change(park, revision,
                  (plaza_lapse){old->reach, old->spec.kind == PLAZA_FIXTURE_SOLID,
                                .patch = old->spec.kind == PLAZA_FIXTURE_ZONE ? old->spec.patch : (plaza_patch){0}});
    /* The new indices start as removed fixtures. */
    while (park->info.fixture_count <= index) link_fixture(park, park->info.fixture_count++);
    unlink_fixture(park, old);
    *old = made;
    register_fixture(park, index);
    if (spec->platform) measure_speeds(park, &park->platforms[spec->platform - 1]);
    park->first_zones_are_current = false;
    return PLAZA_OK;
}

uint32_t plaza_park_free_fixture(const plaza_park *park) {
    bool has_unused = park->info.fixture_count < park->fixture_limit;
    return has_unused || !park->removed.first ? park->info.fixture_count : park->removed.first - 1;
}

const plaza_park_fixture *plaza_park_first_zone(plaza_park *park, uint32_t venue) {
    if (!park->first_zones_are_current) {
        memset(park->first_zones, 0, park->info.venue_count * sizeof *park->first_zones);
        for (uint32_t number = park->info.fixture_count; number > 0; number--) {
            const plaza_fixture_spec *spec = &park->fixtures[number - 1].spec;
            if (spec->kind == PLAZA_FIXTURE_ZONE && spec->venue != PLAZA_NO_VENUE) {
                park->first_zones[spec->venue] = number;
            }
        }
        park->first_zones_are_current = true;
    }
    return park->first_zones[venue] ? &park->fixtures[park->first_zones[venue] - 1] : NULL;
}
