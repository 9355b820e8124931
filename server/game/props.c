#include "server/game/props.h"

#include "server/game/actions.h"
#include "server/game/attributes.h"
#include "server/game/featured.h"
#include "server/game/riding.h"
#include "server/game/subjects.h"
#include "server/game/updates.h"

#define WALKING_SPEED 1.4

static plaza_vec3 read_position(const plaza_game *game, const plaza_json *node, plaza_vec3 fallback) {
    plaza_vec3 position = plaza_json_vec3(node, -PLAZA_PARK_REACH, PLAZA_PARK_REACH, fallback);
    if (node->value && !plaza_park_contains(game->world->park, position)) plaza_json_fail(node, "is outside the park");
    return position;
}

/* ---- Props */

plaza_status plaza_command_prop(plaza_call *call) {
    plaza_game *game = call->game;
    const plaza_json *body = &call->body;
    PLAZA_JSON_KEYS(body, "name", "model", "position", "yaw", "reach", "attributes", "unset");
    const char *name = plaza_read_required_text(body, "name", PLAZA_PARK_NAME_MAX);
    const char *model = plaza_read_optional_text(body, "model", PLAZA_MAX_STRING);
    plaza_game_prop *prop = plaza_prop_named(game, name);
    plaza_game_prop next =
        prop ? *prop : (plaza_game_prop){.subject.id = PLAZA_MAKE_ID(PLAZA_ID_PROP, 0), .reach = game->schema.reach};
    plaza_json position = (prop ? plaza_json_optional : plaza_json_required)(body, "position");
    next.position = read_position(game, &position, next.position);
    next.yaw = (float)plaza_read_number(body, "yaw", -7, 7, next.yaw);
    next.reach = (float)plaza_read_number(body, "reach", 0, PLAZA_MAX_REACH, next.reach);
    plaza_text_copy(next.name, sizeof next.name, name);
    if (*model) plaza_text_copy(next.model, sizeof next.model, model);
    plaza_fields changes;
    plaza_read_attributes(game, body, &changes);
    plaza_status status = plaza_call_status(call);
    if (status == PLAZA_OK) status = plaza_attributes_fit(game, &next.subject, &changes, call->error);
    if (status != PLAZA_OK) return status;

    if (!prop) {
        uint32_t index = 0;
        while (index < PLAZA_MAX_PROPS && game->props[index].subject.id) index++;
        if (index == PLAZA_MAX_PROPS) {
            return PLAZA_FAIL(call->error, PLAZA_ERR_LIMIT, "a park may have %d props", PLAZA_MAX_PROPS);
        }
        prop = &game->props[index];
        game->props_used = PLAZA_MAX(game->props_used, index + 1);
        next.generation = prop->generation + 1;
        next.subject.id = plaza_prop_id(index, next.generation);
        next.entry = prop->entry;
    }
    bool has_moved = prop->subject.id && (!vec3_equal(prop->position, next.position) || prop->yaw != next.yaw);
    *prop = next;
    if (has_moved) plaza_riding_follow_prop(game, prop->subject.id);
    plaza_subject_changed(game, &prop->subject);
    return plaza_attributes_set(game, &prop->subject, &changes, call->error);
}

static void remove_prop(plaza_game *game, plaza_game_prop *prop) {
    Plaza__Post entry = PLAZA__POST__INIT;
    entry.kind = PLAZA__POST__KIND__NO_PROP;
    entry.index = (uint32_t)(prop - game->props);
    plaza_global_state_set(&game->world->global_state, &prop->entry, &entry, &prop->position);
    plaza_subject_release(&prop->subject);
    plaza_id id = prop->subject.id;
    prop->subject = (plaza_subject){0};
    plaza_riding_follow_prop(game, id);
}

/* ---- NPCs */

/* A route of several points is a loop. */
static void read_route(const plaza_game *game, const plaza_json *list, plaza_npc *npc) {
    const plaza_park *park = game->world->park;
    if (!list->value) return;
    npc->point_count = (uint32_t)plaza_read_length(list, PLAZA_MAX_ROUTE);
    if (npc->point_count == 0) plaza_json_fail(list, "needs at least one point");
    for (uint32_t i = 0; i < npc->point_count; i++) {
        plaza_json point = plaza_json_element(list, i);
        npc->route[i] = read_position(game, &point, vec3(0, 0, 0));
        if (!plaza_park_has_room(park, npc->route[i])) plaza_json_fail(&point, "is inside a solid");
    }
    for (uint32_t i = 0; i < npc->point_count; i++) {
        plaza_json point = plaza_json_element(list, i);
        plaza_vec3 to = npc->route[(i + 1) % npc->point_count];
        if (plaza_park_is_clear(park, npc->route[i], to)) continue;
        plaza_json_fail(&point, "a solid is in the way from here to [%g, %g, %g]", to.x, to.y, to.z);
    }
}

static void append_sample(plaza_game *game, plaza_npc *npc, int64_t time_ms, bool resting, bool teleports) {
    plaza_entities *entities = game->entities;
    uint32_t slot = npc->avatar.slot;
    const plaza_sample *last = entities->list[slot].history_count ? plaza_entities_latest(entities, slot) : NULL;
    plaza_sample sample =
        plaza_codec_sample(&entities->codec, &npc->pose, last ? PLAZA_MAX(time_ms, last->time_ms + 1) : time_ms);
    sample.resting = resting;
    sample.teleport_count = (uint8_t)(last ? (last->teleport_count + teleports) % PLAZA_TELEPORT_COUNTS : 0);
    plaza_entities_append(entities, slot, &sample);
}

static plaza_npc *add_npc(plaza_game *game, const char *name) {
    plaza_npc *npc = game->npcs;
    while (npc < game->npcs + PLAZA_MAX_NPCS && npc->avatar.subject.id) npc++;
    if (npc == game->npcs + PLAZA_MAX_NPCS) return NULL;
    game->npcs_used = PLAZA_MAX(game->npcs_used, (uint32_t)(npc - game->npcs) + 1);
    uint32_t slot = plaza_entities_add(game->entities, PLAZA_ENTITY_NPC, name, NULL, 0);
    plaza_avatar_state_init(game, &npc->avatar, slot, NULL);
    plaza_rewrite_profile(game, &npc->avatar);
    return npc;
}

plaza_status plaza_command_npc(plaza_call *call) {
    plaza_game *game = call->game;
    const plaza_json *body = &call->body;
    PLAZA_JSON_KEYS(body, "name", "route", "speed", "pause_s", "yaw", "attributes", "unset");
    const char *name = plaza_read_required_text(body, "name", PLAZA_MAX_NAME);
    plaza_npc *npc = plaza_npc_named(game, name), next = npc ? *npc : (plaza_npc){.speed = (float)WALKING_SPEED};
    plaza_json route = (npc ? plaza_json_optional : plaza_json_required)(body, "route");
    plaza_json speed = plaza_json_optional(body, "speed"), yaw = plaza_json_optional(body, "yaw");
    read_route(game, &route, &next);
    next.speed = (float)plaza_json_number(&speed, 0.1, game->world->park->info.max_speed, next.speed);
    next.pause_ms = plaza_read_ms(body, "pause_s", 0, 86400, next.pause_ms);
    next.pose.yaw = (float)plaza_json_number(&yaw, -7, 7, next.pose.yaw);
    plaza_text_copy(next.name, sizeof next.name, name);
    plaza_fields changes;
    plaza_read_attributes(game, body, &changes);
    plaza_status status = plaza_call_status(call);
    if (status == PLAZA_OK) status = plaza_attributes_fit(game, &next.avatar.subject, &changes, call->error);
    if (status != PLAZA_OK) return status;

    bool starts_over = !npc || next.point_count != npc->point_count;
    for (uint32_t i = 0; !starts_over && i < next.point_count; i++) {
        starts_over = !vec3_equal(next.route[i], npc->route[i]);
    }
    if (!npc) npc = add_npc(game, name);
    if (!npc) return PLAZA_FAIL(call->error, PLAZA_ERR_LIMIT, "a park may have %d NPCs", PLAZA_MAX_NPCS);
    next.avatar = npc->avatar;
    *npc = next;
    status = plaza_attributes_set(game, &npc->avatar.subject, &changes, call->error);
    if (starts_over) {
        npc->pose.position = npc->route[0];
        npc->next = 1 % npc->point_count;
        npc->paused_until_ms = npc->stepped_ms = plaza_game_now_ms(game);
    }
    if (starts_over || yaw.value) append_sample(game, npc, plaza_game_now_ms(game), true, starts_over);
    return status;
}

static bool is_standing_still(const plaza_npc *npc, int64_t now_ms) {
    const plaza_booking *present = npc->avatar.timeline ? plaza_timeline_at(npc->avatar.timeline, now_ms) : NULL;
    return npc->point_count == 1 || now_ms < npc->paused_until_ms ||
           (present && (present->action.flags & (PLAZA_ACTION_FACE | PLAZA_ACTION_STILL)));
}

static void step(plaza_game *game, plaza_npc *npc, int64_t now_ms) {
    bool rested = plaza_entities_latest(game->entities, npc->avatar.slot)->resting;
    if (is_standing_still(npc, now_ms)) {
        if (!rested) append_sample(game, npc, now_ms, true, false);
        return;
    }
    if (rested) append_sample(game, npc, npc->stepped_ms, true, false);
    plaza_vec3 offset = vec3_sub(npc->route[npc->next], npc->pose.position);
    float stride = npc->speed * plaza_seconds((now_ms - npc->stepped_ms) * 1000);
    if (offset.x != 0 || offset.z != 0) npc->pose.yaw = atan2f(offset.x, offset.z);
    npc->pose.position = vec3_add(npc->pose.position, vec3_limit(offset, stride));
    if (vec3_length(offset) <= stride) {
        npc->next = (npc->next + 1) % npc->point_count;
        npc->paused_until_ms = now_ms + npc->pause_ms;
    }
    append_sample(game, npc, now_ms, false, false);
}

void plaza_npcs_advance(plaza_game *game) {
    int64_t now_ms = plaza_game_now_ms(game), interval_ms = plaza_interval_ms(game->sessions->config.rates.upload_hz);
    for (plaza_npc *npc = game->npcs; npc < game->npcs + game->npcs_used; npc++) {
        if (!npc->avatar.subject.id || now_ms - npc->stepped_ms < interval_ms) continue;
        step(game, npc, now_ms);
        npc->stepped_ms = now_ms;
        plaza_actions_advance(game, &npc->avatar);
    }
}

/* ---- Props and NPCs alike */

plaza_status plaza_props_remove(plaza_call *call) {
    plaza_subject *subject;
    plaza_status status = plaza_read_subject(call, &call->body, &subject);
    if (status != PLAZA_OK) return status;
    if (PLAZA_ID_KIND(subject->id) == PLAZA_ID_PROP) {
        remove_prop(call->game, (plaza_game_prop *)subject);
    } else {
        plaza_npc *npc = (plaza_npc *)subject;
        plaza_performer_remove(call->game, npc->name, true);
        plaza_entities_remove(call->game->entities, npc->avatar.slot, plaza_game_now_ms(call->game));
        plaza_avatar_state_release(call->game, &npc->avatar);
    }
    return PLAZA_OK;
}

void plaza_props_release(plaza_game *game) {
    for (uint32_t i = 0; i < game->props_used; i++) plaza_subject_release(&game->props[i].subject);
    for (plaza_npc *npc = game->npcs; npc < game->npcs + game->npcs_used; npc++) {
        if (npc->avatar.subject.id) plaza_avatar_state_release(game, &npc->avatar);
    }
}
