#include "sim/level/level.h"

#include <string.h>

#include "sim/base/text.h"
#include "sim/gltf/placement.h"
#include "sim/level/physics_check.h"
#include "sim/level/spawns.h"
#include "sim/park/clearance.h"

#define LEAST_WIDTH 10.0F

void plaza_level_fit_boundary(plaza_park *park) {
    plaza_park_info *info = &park->info;
    plaza_aabb bounds = aabb_empty();
    float ground = INFINITY; /* A zone may reach below the floor, and must not lower the ground. */
    for (uint32_t i = 0; i < info->fixture_count; i++) {
        const plaza_fixture_spec *spec = &park->fixtures[i].spec;
        plaza_aabb own = plaza_park_fixture_bounds(park, spec);
        if (spec->platform) {
            own = aabb_union(own, plaza_motion_envelope(park->platforms[spec->platform - 1].motion, own));
        }
        bounds = aabb_union(bounds, own);
        if (spec->kind == PLAZA_FIXTURE_SOLID) ground = fminf(ground, own.min.y);
    }
    if (isfinite(ground)) bounds.min.y = ground;
    for (uint32_t i = 0; i < park->spawn_count; i++) bounds = aabb_include(bounds, park->spawns[i].position);
    if (!aabb_is_finite(bounds)) bounds = (plaza_aabb){0};
    bounds = aabb_union(bounds, aabb_around(aabb_center(bounds), vec3(LEAST_WIDTH / 2, 0, LEAST_WIDTH / 2)));
    info->min = bounds.min;
    info->max = vec3_add(bounds.max, vec3(0, info->avatar_height + info->jump_height + 1, 0));
}

plaza_status plaza_level_check_places(plaza_park *park, plaza_error *error) {
    for (uint32_t i = 0; i < park->info.venue_count; i++) {
        plaza_vec3 at = park->venues[i].position;
        if (plaza_park_contains(park, at)) continue;
        return PLAZA_FAIL(error, PLAZA_ERR_CONFIG, "venues[%u].position: [%g, %g, %g] is outside the boundary", i, at.x,
                          at.y, at.z);
    }
    return plaza_level_settle_spawns(park, error);
}

static void name_after(plaza_park *park, const char *path) {
    const char *slash = strrchr(path, '/');
    plaza_text_copy(park->info.name, sizeof park->info.name, slash ? slash + 1 : path);
    char *dot = strrchr(park->info.name, '.');
    if (dot && dot != park->info.name) memset(dot, 0, strlen(dot));
    plaza_text_clean(park->info.name);
}

/* The caller must destroy the park even on failure. */
static plaza_status make_park(const plaza_allocator *allocator, const plaza_files *files, const char *path,
                              bool is_dry_run, plaza_park **out, plaza_error *error) {
    plaza_status status = plaza_park_create(allocator, out, error);
    if (status != PLAZA_OK) return status;
    plaza_park *park = *out;
    park->is_dry_run = is_dry_run;
    name_after(park, path);
    plaza_model model;
    const plaza_fixture_spec instance = {.transform = transform_identity(), .venue = PLAZA_NO_VENUE};
    status = plaza_model_read(&model, park, files, path, error);
    if (status == PLAZA_OK) status = plaza_model_place(&model, park, &instance, error);
    plaza_model_release(&model);
    if (status == PLAZA_OK && park->info.fixture_count == 0) {
        /* The first line of the import report. */
        const char *finding = park->notes.text ? strstr(park->notes.text, "\n  ") : NULL;
        finding = finding ? finding + strlen("\n  ") : "";
        status = PLAZA_FAIL(error, PLAZA_ERR_CONFIG, "its scene has no solid and no zone%s%.*s", *finding ? ". " : "",
                            (int)strcspn(finding, "\n"), finding);
    }
    plaza_level_fit_boundary(park);
    return status;
}

plaza_status plaza_park_from_model(const plaza_allocator *allocator, const plaza_files *files, const char *path,
                                   plaza_park **out, plaza_error *error) {
    plaza_park *dry_run = NULL, *park = NULL;
    plaza_status status = make_park(allocator, files, path, true, &dry_run, error);
    plaza_park_destroy(dry_run);
    if (status == PLAZA_OK) status = make_park(allocator, files, path, false, &park, error);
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
