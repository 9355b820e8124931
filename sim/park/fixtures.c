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
    if (!plaza_transform_is_sound(&spec->transform)) {
        return PLAZA_FAIL(error, PLAZA_ERR_CONFIG, "its transform is not finite, is vast, or flattens it");
    }
    plaza_aabb bounds = plaza_park_fixture_bounds(park, spec),
               most = aabb_around(vec3(0, 0, 0), vec3_splat(2 * PLAZA_PARK_REACH));
    if (aabb_contains(most, bounds.min) && aabb_contains(most, bounds.max)) return PLAZA_OK;
    return PLAZA_FAIL(error, PLAZA_ERR_CONFIG, "it reaches beyond %d m from the origin", 2 * PLAZA_PARK_REACH);
}

static plaza_aabb reach_of(plaza_park *park, const plaza_fixture_spec *spec) {
    plaza_aabb bounds = plaza_park_fixture_bounds(park, spec);
    if (!spec->platform) return bounds;
    plaza_park_platform *platform = &park->platforms[spec->platform - 1];
    if (spec->kind == PLAZA_FIXTURE_SOLID) {
        platform->bounds = aabb_union(platform->bounds, bounds);
        plaza_aabb riders = aabb_widen(platform->bounds, vec3_splat(park->walker.radius));
        platform->top_speeds = plaza_motion_top_speeds(platform->motion, riders);
    }
    return plaza_motion_envelope(platform->motion, bounds);
}

/* The collider stays 0 if the fixture is removed, or its mesh has not arrived. */
static plaza_status add_collider(plaza_park *park, uint32_t index, const plaza_fixture_spec *spec,
                                 plaza_collider_id *id, plaza_error *error) {
    plaza_shape *shape = park->shapes[spec->shape].shape;
    if (!shape || spec->kind == PLAZA_FIXTURE_REMOVED) return PLAZA_OK;
    plaza_collider collider = {.transform = spec->transform,
                               .owner = spec->platform ? park->platforms[spec->platform - 1].platform.group : 0,
                               .user = index,
                               .flags = spec->kind == PLAZA_FIXTURE_ZONE ? PLAZA_COLLIDER_TRIGGER : 0};
    return plaza_world_add(park->world, shape, &collider, sizeof collider, id, error);
}

plaza_status plaza_park_place_fixtures(plaza_park *park, plaza_error *error) {
    plaza_status status = PLAZA_OK;
    for (uint32_t i = 0; status == PLAZA_OK && i < park->info.fixture_count; i++) {
        park->fixtures[i].reach = reach_of(park, &park->fixtures[i].spec);
        status = add_collider(park, i, &park->fixtures[i].spec, &park->fixtures[i].collider, error);
    }
    if (status == PLAZA_OK) plaza_world_optimize(park->world);
    return status;
}

plaza_status plaza_park_supply_mesh(plaza_park *park, uint32_t shape, plaza_shape *mesh, plaza_error *error) {
    park->shapes[shape].shape = mesh;
    park->info.missing_meshes--;
    park->triangle_count += mesh->count;
    plaza_status status = PLAZA_OK;
    for (uint32_t i = 0; status == PLAZA_OK && i < park->info.fixture_count; i++) {
        plaza_park_fixture *fixture = &park->fixtures[i];
        if (fixture->spec.shape == shape) status = add_collider(park, i, &fixture->spec, &fixture->collider, error);
    }
    if (park->info.missing_meshes == 0) plaza_world_optimize(park->world);
    return status;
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
    if (!fixtures) return PLAZA_OUT_OF_MEMORY(error);
    park->fixtures = fixtures;

    /* A zone that only moves keeps its collider, so that those who are still inside hear nothing. */
    plaza_park_fixture *old = &fixtures[index], made = {*spec, old->collider, .revision = revision, .born = old->born};
    plaza_shape *shape = park->shapes[spec->shape].shape;
    if (old->collider && shape && old->spec.kind == spec->kind && old->spec.platform == spec->platform) {
        plaza_world_set_shape(park->world, old->collider, shape, NULL);
        plaza_world_teleport(park->world, old->collider, &spec->transform, NULL);
    } else {
        made.collider = 0;
        made.born = revision;
        status = add_collider(park, index, spec, &made.collider, error);
        if (status != PLAZA_OK) return status;
        if (old->collider) plaza_world_remove(park->world, old->collider, NULL);
    }
    made.reach = reach_of(park, spec);
    park->vacated[revision % PLAZA_PARK_RECENT_CHANGES] =
        old->spec.kind == PLAZA_FIXTURE_SOLID ? old->reach : aabb_empty();
    park->ever_vacated = aabb_union(park->info.revision ? park->ever_vacated : aabb_empty(),
                                    park->vacated[revision % PLAZA_PARK_RECENT_CHANGES]);
    *old = made;
    park->info.fixture_count = PLAZA_MAX(park->info.fixture_count, index + 1);
    park->info.revision = PLAZA_MAX(park->info.revision, revision);
    return PLAZA_OK;
}

uint32_t plaza_park_free_fixture(const plaza_park *park) {
    uint32_t best = park->info.fixture_count, oldest = UINT32_MAX;
    if (best < park->fixture_limit) return best;
    for (uint32_t i = 0; i < park->info.fixture_count; i++) {
        const plaza_park_fixture *fixture = &park->fixtures[i];
        if (fixture->spec.kind != PLAZA_FIXTURE_REMOVED || fixture->revision >= oldest) continue;
        best = i;
        oldest = fixture->revision;
    }
    return best;
}
