#include "server/game/granting.h"

#include "server/game/subjects.h"
#include "server/game/updates.h"
#include "server/world/grants.h"
#include "server/world/riders.h"
#include "sim/level/values_json.h"

static json_t *describe(const plaza_park *park, const plaza_patch *patch, uint32_t keys) {
    const struct {
        const char *name;
        uint32_t bit;
        float value;
    } numbers[] = {{"max_speed", PLAZA_PATCH_SPEED, patch->max_speed},
                   {"jump_height", PLAZA_PATCH_JUMP, patch->jump_height},
                   {"gravity", PLAZA_PATCH_GRAVITY, patch->gravity},
                   {"scale", PLAZA_PATCH_SCALE, patch->scale}};
    json_t *names = json_array();
    for (uint32_t key = 1; key <= park->key_count; key++) {
        if (keys >> key & 1) json_array_append_new(names, json_string(park->keys[key - 1]));
    }
    json_t *description = json_pack("{so ss*}", "keys", names, "mode",
                                    patch->given & PLAZA_PATCH_MODE ? plaza_mode_names[patch->mode] : NULL);
    for (size_t i = 0; i < PLAZA_COUNT(numbers); i++) {
        if (patch->given & numbers[i].bit) {
            json_object_set_new(description, numbers[i].name, json_real(numbers[i].value));
        }
    }
    return description;
}

json_t *plaza_granting_describe(const plaza_game *game, const plaza_player *player) {
    const plaza_grants *grants = &plaza_player_in_world(game, player)->grants;
    if (!grants->sent) return NULL;
    json_t *arguments = describe(game->world->park, &grants->patch, grants->keys);
    json_object_set_new(arguments, "account", json_string(plaza_player_account(player)));
    return arguments;
}

static bool is_known_key(const plaza_park *park, const json_t *name) {
    for (uint32_t i = 0; json_is_string(name) && i < park->key_count; i++) {
        if (strcmp(park->keys[i], json_string_value(name)) == 0) return true;
    }
    return false;
}

/* A key that no gate has is a mistake far more often than not. */
static uint32_t read_keys(plaza_park *park, const plaza_json *list) {
    uint32_t keys = 0;
    for (size_t i = 0, count = plaza_read_length(list, PLAZA_GATE_KEYS); i < count; i++) {
        plaza_json name = plaza_json_element(list, i);
        if (is_known_key(park, name.value)) {
            keys |= 1U << plaza_read_key(park, &name);
        } else {
            plaza_fail_unknown_name(&name, "gate's key", NULL);
        }
    }
    return keys;
}

static plaza_patch overlay(plaza_patch under, const plaza_patch *over) {
    under.given |= over->given;
    if (over->given & PLAZA_PATCH_SPEED) under.max_speed = over->max_speed;
    if (over->given & PLAZA_PATCH_JUMP) under.jump_height = over->jump_height;
    if (over->given & PLAZA_PATCH_GRAVITY) under.gravity = over->gravity;
    if (over->given & PLAZA_PATCH_SCALE) under.scale = over->scale;
    if (over->given & PLAZA_PATCH_MODE) under.mode = over->mode;
    return under;
}

/* What the avatar has been granted for good, which is all but a launch. */
static plaza_patch lasting(const plaza_world_avatar *avatar) {
    plaza_patch patch = avatar->grants.patch;
    patch.given &= ~(uint32_t)PLAZA_PATCH_LAUNCH;
    patch.launch = vec3(0, 0, 0);
    return patch;
}

plaza_status plaza_command_movement(plaza_call *call) {
    plaza_game *game = call->game;
    const plaza_json *body = &call->body;
    PLAZA_JSON_KEYS(body, "account", PLAZA_PATCH_KEYS, "keys", "reset");
    const char *account = plaza_read_required_text(body, "account", PLAZA_MAX_ACCOUNT);
    plaza_json list = plaza_json_optional(body, "keys");
    plaza_patch changes = plaza_read_patch(body);
    uint32_t keys = read_keys(game->world->level->park, &list);
    bool resets = plaza_read_flag(body, "reset");
    plaza_player *player;
    plaza_status status = plaza_find_player(call, account, &player);
    if (status != PLAZA_OK) return status;

    plaza_world_avatar *avatar = plaza_player_in_world(game, player);
    plaza_patch before = lasting(avatar), patch = overlay(resets ? (plaza_patch){0} : before, &changes);
    if (!list.value && !resets) keys = avatar->grants.keys;
    if (keys != avatar->grants.keys || !plaza_patch_equal(&patch, &before)) {
        plaza_grants_give(game->world, avatar, &patch, keys);
        plaza_show_scale(game, player);
    }
    call->result = describe(game->world->park, &patch, keys);
    return PLAZA_OK;
}

plaza_status plaza_command_launch(plaza_call *call) {
    PLAZA_JSON_KEYS(&call->body, "account", "velocity");
    const char *account = plaza_read_required_text(&call->body, "account", PLAZA_MAX_ACCOUNT);
    plaza_json node = plaza_json_required(&call->body, "velocity");
    plaza_vec3 velocity = plaza_json_vec3(&node, -PLAZA_PARK_MAX_SPEED, PLAZA_PARK_MAX_SPEED, vec3(0, 0, 0));
    plaza_player *player;
    plaza_status status = plaza_find_player(call, account, &player);
    if (status != PLAZA_OK) return status;
    plaza_world_avatar *avatar = plaza_player_in_world(call->game, player);
    if (avatar->posture.kind) plaza_riders_stand(call->game->world->bodies, player->session->seat);
    plaza_patch patch = lasting(avatar);
    patch.given |= PLAZA_PATCH_LAUNCH;
    patch.launch = velocity;
    plaza_grants_give(call->game->world, avatar, &patch, avatar->grants.keys);
    return PLAZA_OK;
}
