#include "sim/park/park.h"

#include "sim/base/alloc.h"
#include "sim/base/status.h"

/* How far an avatar may reach into a solid. It covers rounding to the centimetre and the chord of a smooth curve. */
#define TOLERANCE 0.05F

plaza_status plaza_park_allocate(const plaza_allocator *allocator, const plaza_park_info *info, uint32_t spawn_count,
                                 plaza_park **out, plaza_error *error) {
    if (info->venue_count > PLAZA_PARK_MAX_ITEMS || info->solid_count > PLAZA_PARK_MAX_ITEMS ||
        info->zone_count > PLAZA_PARK_MAX_ITEMS || spawn_count > PLAZA_PARK_MAX_ITEMS) {
        return PLAZA_FAIL(error, PLAZA_ERR_CONFIG,
                          "%u venues, %u solids, %u zones and %u spawn points: a park holds at most %d of each",
                          info->venue_count, info->solid_count, info->zone_count, spawn_count, PLAZA_PARK_MAX_ITEMS);
    }
    plaza_park *park = plaza_alloc(allocator, 1, sizeof *park);
    if (!park) return PLAZA_OUT_OF_MEMORY(error);
    park->allocator = plaza_allocator_copy(allocator);
    park->info = *info;
    park->spawn_count = spawn_count;
    park->venues = plaza_alloc(allocator, info->venue_count, sizeof *park->venues);
    park->solids = plaza_alloc(allocator, info->solid_count, sizeof *park->solids);
    park->zones = plaza_alloc(allocator, info->zone_count, sizeof *park->zones);
    park->spawns = plaza_alloc(allocator, spawn_count, sizeof *park->spawns);
    park->world = plaza_world_create(allocator, info->solid_count + info->zone_count);
    if (!park->venues || !park->solids || !park->zones || !park->spawns || !park->world) {
        plaza_park_destroy(park);
        return PLAZA_OUT_OF_MEMORY(error);
    }
    *out = park;
    return PLAZA_OK;
}

void plaza_park_destroy(plaza_park *park) {
    if (!park) return;
    plaza_world_destroy(park->world);
    plaza_free(&park->allocator, park->venues);
    plaza_free(&park->allocator, park->solids);
    plaza_free(&park->allocator, park->zones);
    plaza_free(&park->allocator, park->spawns);
    plaza_free(&park->allocator, park);
}

static bool within(float value, float low, float high) {
    return value >= low && value <= high;
}

static plaza_status check_info(const plaza_park_info *info, plaza_error *error) {
    plaza_aabb reach = aabb_around(vec3(0, 0, 0), vec3(PLAZA_PARK_REACH, PLAZA_PARK_REACH, PLAZA_PARK_REACH));
    if (!aabb_contains(reach, info->min) || !aabb_contains(reach, info->max)) {
        return PLAZA_FAIL(error, PLAZA_ERR_CONFIG, "boundary: must lie within %d m of the origin", PLAZA_PARK_REACH);
    }
    if (!within(info->max_speed, 0.1F, PLAZA_PARK_MAX_SPEED)) {
        return PLAZA_FAIL(error, PLAZA_ERR_CONFIG, "avatar.max_speed: must be from 0.1 to %d m/s, not %g",
                          PLAZA_PARK_MAX_SPEED, info->max_speed);
    }
    if (!within(info->jump_height, 0, 100)) {
        return PLAZA_FAIL(error, PLAZA_ERR_CONFIG, "avatar.jump_height: must be from 0 to 100 m, not %g",
                          info->jump_height);
    }
    if (!within(info->avatar_radius, 0.1F, 5)) {
        return PLAZA_FAIL(error, PLAZA_ERR_CONFIG, "avatar.radius: must be from 0.1 to 5 m, not %g",
                          info->avatar_radius);
    }
    if (!within(info->avatar_height, 2 * info->avatar_radius, 20)) {
        return PLAZA_FAIL(error, PLAZA_ERR_CONFIG, "avatar.height: must be from twice the radius to 20 m, not %g",
                          info->avatar_height);
    }
    plaza_vec3 size = vec3_sub(info->max, info->min);
    if (size.x < 2 * info->avatar_radius || size.z < 2 * info->avatar_radius || size.y < info->avatar_height) {
        return PLAZA_FAIL(error, PLAZA_ERR_CONFIG, "boundary: max minus min is %g x %g x %g m, which holds no avatar",
                          size.x, size.y, size.z);
    }
    return PLAZA_OK;
}

static bool add_collider(plaza_park *park, plaza_layer layer, plaza_box box, uint32_t index, uint32_t venue) {
    plaza_collider_id id;
    bool has_venue = venue == PLAZA_NO_VENUE || venue < park->info.venue_count;
    return has_venue && plaza_world_add(park->world, layer, box, index, &id) == PLAZA_OK;
}

plaza_status plaza_park_finish(plaza_park *park, plaza_error *error) {
    plaza_status status = check_info(&park->info, error);
    if (status != PLAZA_OK) return status;
    for (uint32_t i = 0; i < park->info.solid_count; i++) {
        if (!add_collider(park, PLAZA_LAYER_SOLID, park->solids[i].box, i, park->solids[i].venue)) {
            return PLAZA_FAIL(error, PLAZA_ERR_CONFIG, "solid %u has no usable box, or an unknown venue", i);
        }
    }
    for (uint32_t i = 0; i < park->info.zone_count; i++) {
        if (!add_collider(park, PLAZA_LAYER_TRIGGER, park->zones[i].box, i, park->zones[i].venue)) {
            return PLAZA_FAIL(error, PLAZA_ERR_CONFIG, "zone %u has no usable box, or an unknown venue", i);
        }
    }
    plaza_world_optimize(park->world);

    for (uint32_t i = 0; i < park->info.venue_count; i++) {
        plaza_vec3 at = park->venues[i].position;
        if (plaza_park_contains(park, at)) continue;
        return PLAZA_FAIL(error, PLAZA_ERR_CONFIG, "venues[%u].position: [%g, %g, %g] is outside the boundary", i, at.x,
                          at.y, at.z);
    }
    for (uint32_t i = 0; i < park->spawn_count; i++) {
        plaza_vec3 at = park->spawns[i].position;
        if (plaza_park_has_room(park, at)) continue;
        return PLAZA_FAIL(error, PLAZA_ERR_CONFIG, "spawns[%u].position: an avatar at [%g, %g, %g] would be %s", i,
                          at.x, at.y, at.z,
                          aabb_contains(plaza_park_boundary(park), at) ? "inside a solid" : "outside the boundary");
    }
    return PLAZA_OK;
}

static plaza_capsule lenient_avatar(const plaza_park *park) {
    return (plaza_capsule){park->info.avatar_radius - TOLERANCE, park->info.avatar_height - 2 * TOLERANCE};
}

static plaza_vec3 lenient_feet(plaza_vec3 feet) {
    return vec3(feet.x, feet.y + TOLERANCE, feet.z);
}

bool plaza_park_contains(const plaza_park *park, plaza_vec3 feet) {
    plaza_vec3 margin = vec3(TOLERANCE, TOLERANCE, TOLERANCE);
    return aabb_contains((plaza_aabb){vec3_sub(park->info.min, margin), vec3_add(park->info.max, margin)}, feet);
}

bool plaza_park_has_room(const plaza_park *park, plaza_vec3 feet) {
    plaza_vec3 normal;
    return plaza_park_contains(park, feet) &&
           plaza_world_penetration(park->world, lenient_avatar(park), lenient_feet(feet), &normal) == 0;
}

bool plaza_park_has_passage(const plaza_park *park, plaza_vec3 from, plaza_vec3 to) {
    plaza_hit hit;
    return plaza_park_contains(park, to) &&
           !plaza_world_cast(park->world, lenient_avatar(park), lenient_feet(from), vec3_sub(to, from), &hit);
}

void plaza_park_get_info(const plaza_park *park, plaza_park_info *info, uint32_t size) {
    plaza_copy_struct(info, size, &park->info, sizeof park->info);
}

int32_t plaza_park_get_venue(const plaza_park *park, uint32_t index, plaza_venue *venue, uint32_t size) {
    if (index >= park->info.venue_count) return 0;
    plaza_copy_struct(venue, size, &park->venues[index], sizeof *park->venues);
    return 1;
}

int32_t plaza_park_get_solid(const plaza_park *park, uint32_t index, plaza_solid *solid, uint32_t size) {
    if (index >= park->info.solid_count) return 0;
    plaza_copy_struct(solid, size, &park->solids[index], sizeof *park->solids);
    return 1;
}

int32_t plaza_park_get_zone(const plaza_park *park, uint32_t index, plaza_zone *zone, uint32_t size) {
    if (index >= park->info.zone_count) return 0;
    plaza_copy_struct(zone, size, &park->zones[index], sizeof *park->zones);
    return 1;
}
