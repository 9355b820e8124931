#include "sim/level/spawns.h"

#include <stdio.h>

#include "sim/base/status.h"
#include "sim/level/ground.h"
#include "sim/park/clearance.h"

#define SPAWN_LIFT 0.5F
#define SPAWN_RADIUS 3.0F

static bool make_room(const plaza_park *park, plaza_vec3 *feet) {
    plaza_vec3 lifted = vec3(feet->x, feet->y + SPAWN_LIFT, feet->z);
    if (plaza_park_has_room(park, *feet)) return true;
    if (!plaza_park_has_room(park, lifted) || !plaza_park_find_ground(park, &lifted, SPAWN_LIFT)) return false;
    *feet = lifted;
    return true;
}

static plaza_status choose_spawn(plaza_park *park, plaza_error *error) {
    plaza_ground ground;
    plaza_status status = plaza_find_largest_ground(park, &ground, error);
    if (status != PLAZA_OK) return status;
    plaza_park_note(park, "Spawn     chosen on the largest ground that can be walked, of about %.0f square metres",
                    ground.area);
    return plaza_park_add_spawn(park, (plaza_spawn){ground.middle, .radius = SPAWN_RADIUS}, error);
}

plaza_status plaza_level_settle_spawns(plaza_park *park, plaza_error *error) {
    bool is_told = false;
    for (uint32_t i = 0; i < park->spawn_count; i++) is_told |= park->spawns[i].node == 0;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < park->spawn_count; i++) {
        plaza_spawn spawn = park->spawns[i];
        if (spawn.is_hint && is_told) continue;
        if (make_room(park, &spawn.position)) {
            park->spawns[kept++] = spawn;
            continue;
        }
        char place[48];
        plaza_error problem;
        plaza_vec3 at = spawn.position;
        snprintf(place, sizeof place, spawn.node ? "nodes[%u], a model's spawn point" : "spawns[%u].position",
                 spawn.node ? spawn.node - 1 : i);
        plaza_error_set(&problem, PLAZA_ERR_CONFIG, "%s: an avatar at [%g, %g, %g] would be %s", place, at.x, at.y,
                        at.z, aabb_contains(plaza_park_boundary(park), at) ? "inside a solid" : "outside the boundary");
        if (!spawn.is_hint) return PLAZA_FAIL(error, problem.status, "%s", problem.message);
        plaza_park_note(park, "Skipped   %s", problem.message);
    }
    park->spawn_count = kept;
    return kept ? PLAZA_OK : choose_spawn(park, error);
}
