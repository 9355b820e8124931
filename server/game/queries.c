#include "server/game/queries.h"

#include <stdlib.h>

#include "server/world/bodies.h"
#include "sim/collision/convex.h"
#include "sim/level/values_json.h"

enum { MOST_FOUND = 1024 };

/* The world that has all there is. A collider's `user` means the same in both. */
static const plaza_world *whole_world(const plaza_game *game) {
    plaza_room_bodies *bodies = game->world->bodies;
    if (bodies) plaza_bodies_follow_level(bodies);
    return bodies ? bodies->field.scene.world : game->world->park->world;
}

/* What a collider is, as "solid", "zone" or "body", and its name, which may be empty. */
static const char *identify(const plaza_game *game, uint64_t user, const char **name) {
    *name = "";
    if (plaza_user_is_body(user)) {
        *name = game->world->bodies->slots[(uint32_t)user]->terms.name;
        return "body";
    }
    if (user >= PLAZA_SCENE_FIRST_BODY) return "solid";
    const plaza_fixture_spec *spec = &game->world->park->fixtures[user].spec;
    *name = spec->name;
    return spec->kind == PLAZA_FIXTURE_ZONE ? "zone" : "solid";
}

static bool is_present(const plaza_player *player) {
    return player->joined && !player->session->is_ending;
}

static plaza_convex capsule_of(const plaza_game *game, const plaza_player *player) {
    const plaza_park_info *info = &game->world->park->info;
    float scale = player->avatar.scale > 0 ? player->avatar.scale : 1;
    return plaza_convex_standing(plaza_avatar_position(game, &player->avatar), info->avatar_radius * scale,
                                 info->avatar_height * scale);
}

/* ---- Casts */

/* How far a sphere goes until it touches a person. INFINITY if it does not, or starts inside. Each turn advances by the
 * gap, which cannot pass the capsule. */
static float reach_person(const plaza_game *game, const plaza_player *player, plaza_vec3 from, plaza_vec3 way,
                          float radius, plaza_hit *hit) {
    const plaza_park_info *info = &game->world->park->info;
    float scale = player->avatar.scale > 0 ? player->avatar.scale : 1, girth = info->avatar_radius * scale,
          length = vec3_length(way);
    plaza_vec3 feet = plaza_avatar_position(game, &player->avatar);
    float gone = 0;
    for (int turn = 0; turn < 32 && gone <= length; turn++) {
        plaza_vec3 at = vec3_add_scaled(from, way, gone / length);
        plaza_vec3 core =
            vec3(feet.x, plaza_clampf(at.y, feet.y + girth, feet.y + info->avatar_height * scale - girth), feet.z);
        float gap = vec3_distance(at, core) - girth - radius;
        if (gap < 0.001F) {
            if (turn == 0) break;
            plaza_vec3 normal = vec3_unit(vec3_sub(at, core));
            *hit = (plaza_hit){.point = vec3_add_scaled(core, normal, girth), .normal = normal, .distance = gone};
            return gone;
        }
        gone += gap;
    }
    return INFINITY;
}

/* The boundary's bottom is ground, though no collider stands for it. */
static bool cast_at_ground(const plaza_park *park, plaza_vec3 from, plaza_vec3 way, float radius, plaza_hit *hit) {
    float height = from.y - radius - park->info.min.y, share = height / -way.y;
    if (!(height >= 0 && way.y < 0 && share <= 1)) return false;
    plaza_vec3 at = vec3_add_scaled(from, way, share);
    *hit = (plaza_hit){.user = PLAZA_SCENE_GROUND,
                       .point = {at.x, park->info.min.y, at.z},
                       .normal = {0, 1, 0},
                       .distance = share * vec3_length(way)};
    return true;
}

static bool is_not_boundary(const void *context, uint64_t user) {
    (void)context;
    return user != PLAZA_SCENE_GROUND;
}

plaza_status plaza_command_cast(plaza_call *call) {
    const plaza_game *game = call->game;
    PLAZA_JSON_KEYS(&call->body, "from", "to", "radius", "people");
    plaza_json start = plaza_json_required(&call->body, "from"), end = plaza_json_required(&call->body, "to");
    plaza_vec3 from = plaza_read_point(&start), way = vec3_sub(plaza_read_point(&end), from);
    float radius = plaza_json_float(&call->body, "radius", 0, 100, 0);
    bool finds_people = plaza_read_flag(&call->body, "people");
    if (vec3_length(way) < 0.001F) plaza_json_fail(&end, "must be another point than \"from\"");
    if (plaza_call_status(call) != PLAZA_OK) return plaza_call_status(call);

    plaza_hit hit = {.distance = INFINITY}, other;
    const plaza_scope scope = {whole_world(game), .filter.time_us = game->world->now_us, .admits = is_not_boundary};
    const plaza_convex sphere = plaza_convex_standing(vec3(from.x, from.y - radius, from.z), radius, 2 * radius);
    if (plaza_scope_cast(&scope, &sphere, way, &other)) hit = other;
    if (cast_at_ground(game->world->park, from, way, radius, &other) && other.distance < hit.distance) hit = other;
    const char *name = "", *kind = isinf(hit.distance) ? NULL : identify(game, hit.user, &name);
    for (const plaza_player *player = game->players; finds_people && player < game->players + game->sessions->used;
         player++) {
        if (!is_present(player) || reach_person(game, player, from, way, radius, &other) >= hit.distance) continue;
        hit = other;
        kind = "account";
        name = plaza_player_account(player);
    }
    call->result = kind ? json_pack("{sb so so sf ss}", "hit", true, "point", plaza_vec3_to_json(hit.point), "normal",
                                    plaza_vec3_to_json(hit.normal), "distance", (double)hit.distance, kind, name)
                        : json_pack("{sb}", "hit", false);
    return PLAZA_OK;
}

/* ---- Overlaps */

plaza_status plaza_command_overlap(plaza_call *call) {
    static const char *const keys[] = {PLAZA_TURN_KEYS, NULL};
    const plaza_game *game = call->game;
    plaza_park *park = game->world->level->park;
    plaza_json kind = plaza_json_optional(&call->body, "shape"), center = plaza_json_required(&call->body, "center");
    if (strcmp(plaza_json_string(&kind, ""), "hull") == 0) {
        plaza_json_fail(&kind, "must be box, sphere, capsule or cylinder");
    }
    if (plaza_call_status(call) != PLAZA_OK) return plaza_call_status(call);
    uint32_t unit;
    plaza_vec3 scale = plaza_read_unit_shape(park, &call->body, keys, &unit);
    plaza_transform place = plaza_read_placing(&call->body, &center, scale);
    if (plaza_call_status(call) != PLAZA_OK) return plaza_call_status(call);

    const plaza_convex shape = plaza_shape_place(park->shapes[unit].shape, &place);
    const plaza_scope scope = {whole_world(game), .filter = {game->world->now_us, .flags = PLAZA_FIND_TRIGGERS}};
    plaza_collider_id colliders[MOST_FOUND];
    uint32_t count = plaza_scope_overlap(&scope, &shape, colliders, MOST_FOUND);
    if (count > MOST_FOUND) {
        return PLAZA_FAIL(call->error, PLAZA_ERR_LIMIT, "it overlaps more than %d things", MOST_FOUND);
    }
    json_t *result = call->result = json_pack("{s[] s[] s[] s[]}", "solids", "zones", "bodies", "accounts");
    for (uint32_t i = 0; i < count; i++) {
        uint64_t user = plaza_world_find(scope.world, colliders[i])->collider.user;
        const char *name, *found = identify(game, user, &name);
        const char *list = *found == 's' ? "solids" : *found == 'z' ? "zones" : "bodies";
        if (user != PLAZA_SCENE_GROUND) json_array_append_new(json_object_get(result, list), json_string(name));
    }
    for (const plaza_player *player = game->players; player < game->players + game->sessions->used; player++) {
        if (!is_present(player) || !plaza_convex_overlap(&shape, (plaza_convex[]){capsule_of(game, player)})) continue;
        json_array_append_new(json_object_get(result, "accounts"), json_string(plaza_player_account(player)));
    }
    return PLAZA_OK;
}

/* ---- People */

typedef struct nearby {
    float distance;
    const plaza_player *player;
} nearby;

static int compare_nearby(const void *first, const void *second) {
    const nearby *a = first, *b = second;
    if (a->distance != b->distance) return a->distance < b->distance ? -1 : 1;
    return a->player < b->player ? -1 : a->player > b->player;
}

static bool is_in_zone(const plaza_game *game, const plaza_player *player, const char *name) {
    for (uint32_t i = 0; i < player->zone_count; i++) {
        if (strcmp(game->world->park->fixtures[player->zones[i].zone].spec.name, name) == 0) return true;
    }
    return false;
}

plaza_status plaza_command_people(plaza_call *call) {
    const plaza_game *game = call->game;
    PLAZA_JSON_KEYS(&call->body, "zone", "near", "radius");
    const char *zone = plaza_read_optional_text(&call->body, "zone", PLAZA_PARK_NAME_MAX);
    plaza_json near = (plaza_json_optional(&call->body, "radius").value ? plaza_json_required
                                                                        : plaza_json_optional)(&call->body, "near");
    plaza_vec3 point = plaza_read_point(&near);
    float radius = plaza_json_float(&call->body, "radius", 0, 4 * PLAZA_PARK_REACH, INFINITY);
    if (plaza_call_status(call) != PLAZA_OK) return plaza_call_status(call);
    nearby *found = plaza_alloc(NULL, game->sessions->used, sizeof *found);
    if (!found) return PLAZA_OUT_OF_MEMORY(call->error);
    size_t count = 0;
    for (const plaza_player *player = game->players; player < game->players + game->sessions->used; player++) {
        if (!is_present(player) || (*zone && !is_in_zone(game, player, zone))) continue;
        found[count] =
            (nearby){near.value ? vec3_distance(plaza_avatar_position(game, &player->avatar), point) : 0, player};
        count += found[count].distance <= radius;
    }
    qsort(found, count, sizeof *found, compare_nearby);
    json_t *accounts = json_array();
    for (size_t i = 0; i < count; i++) {
        json_array_append_new(accounts, json_string(plaza_player_account(found[i].player)));
    }
    plaza_free(NULL, found);
    call->result = json_pack("{so}", "accounts", accounts);
    return PLAZA_OK;
}
