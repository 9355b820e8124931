#include "sim/base/alloc.h"
#include "sim/park/park.h"

static plaza_status copy_lists(plaza_park *copy, const plaza_park *park, plaza_error *error) {
    plaza_status status = PLAZA_OK;
    for (uint32_t i = PLAZA_UNIT_SHAPES; status == PLAZA_OK && i < park->shape_count; i++) {
        status = plaza_park_add_shape(copy, plaza_shape_retain(park->shapes[i].shape), park->shapes[i].bounds, error);
    }
    for (uint32_t i = 0; status == PLAZA_OK && i < park->info.venue_count; i++) {
        status = plaza_park_add_venue(copy, &park->venues[i], error);
    }
    for (uint32_t i = 0; status == PLAZA_OK && i < park->info.platform_count; i++) {
        const plaza_park_platform *platform = &park->platforms[i];
        const plaza_motion *motion = platform->motion;
        status = plaza_park_add_platform(copy, platform->platform.name, motion->axle, motion->keyframes, motion->count,
                                         error);
        if (status != PLAZA_OK) break;
        copy->platforms[i].motion->schedule = motion->schedule;
        copy->platforms[i].bounds = platform->bounds;
        copy->platforms[i].revision = platform->revision;
    }
    return status;
}

static plaza_status copy_fixtures(plaza_park *copy, const plaza_park *park, plaza_error *error) {
    copy->fixtures =
        plaza_reserve(&copy->allocator, NULL, &copy->capacity.fixtures, copy->fixture_limit, sizeof *copy->fixtures);
    copy->lapses = plaza_alloc(&copy->allocator, PLAZA_PARK_RECENT_CHANGES, sizeof *copy->lapses);
    if (!copy->fixtures || !copy->lapses) return PLAZA_OUT_OF_MEMORY(error);
    if (park->lapses) memcpy(copy->lapses, park->lapses, PLAZA_PARK_RECENT_CHANGES * sizeof *copy->lapses);
    for (uint32_t i = 0; i < park->info.fixture_count; i++) {
        copy->fixtures[i] = park->fixtures[i];
        copy->fixtures[i].collider = 0;
    }
    copy->info.fixture_count = park->info.fixture_count;
    return PLAZA_OK;
}

plaza_status plaza_park_copy(const plaza_park *park, uint32_t fixture_limit, plaza_park **out, plaza_error *error) {
    plaza_status status = plaza_park_create(&park->allocator, out, error);
    if (status != PLAZA_OK) return status;
    plaza_park *copy = *out;
    copy->info = park->info;
    copy->info.venue_count = copy->info.platform_count = copy->info.fixture_count = 0;
    copy->fixture_limit = fixture_limit;
    copy->ever_vacated = park->ever_vacated;
    copy->has_patches = park->has_patches;
    copy->key_count = park->key_count;
    memcpy(copy->keys, park->keys, sizeof copy->keys);
    status = copy_lists(copy, park, error);
    if (status == PLAZA_OK) status = copy_fixtures(copy, park, error);
    if (status == PLAZA_OK) status = plaza_park_physics_copy(&copy->physics, &park->physics, &copy->allocator, error);
    if (status == PLAZA_OK) status = plaza_park_finish(copy, error);
    if (status == PLAZA_OK) return PLAZA_OK;
    plaza_park_destroy(copy);
    *out = NULL;
    return status;
}
