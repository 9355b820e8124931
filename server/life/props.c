#include "server/life/props.h"

#include "server/life/actions.h"
#include "server/life/attributes.h"
#include "server/life/publishing.h"
#include "server/life/subjects.h"

#define WALKING_SPEED 1.4

static plaza_vec3 read_position(const plaza_life *life, const plaza_json *node, plaza_vec3 fallback) {
    plaza_vec3 position = plaza_json_vec3(node, -PLAZA_PARK_REACH, PLAZA_PARK_REACH, fallback);
    if (node->value && !plaza_park_contains(life->room->park, position)) plaza_json_fail(node, "is outside the park");
    return position;
}

/* ---- Props */

static plaza_life_prop *find_free_prop(plaza_life *life) {
    for (plaza_life_prop *prop = life->props; prop < life->props + PLAZA_MAX_PROPS; prop++) {
        if (!prop->holder.id) return prop;
    }
    return NULL;
}

plaza_status plaza_command_prop(plaza_call *call) {
    plaza_life *life = call->life;
    const plaza_json *body = &call->body;
    PLAZA_JSON_KEYS(body, "name", "model", "position", "yaw", "reach", "attributes", "unset");
    const char *name = plaza_read_required_text(body, "name", PLAZA_PARK_NAME_MAX);
    const char *model = plaza_read_optional_text(body, "model", PLAZA_MAX_STRING);
    plaza_life_prop *prop = plaza_prop_named(life, name);
    plaza_life_prop next =
        prop ? *prop : (plaza_life_prop){.holder.id = PLAZA_MAKE_ID(PLAZA_ID_PROP, 0), .reach = life->schema.reach};
    plaza_json position = (prop ? plaza_json_optional : plaza_json_required)(body, "position");
    plaza_json yaw = plaza_json_optional(body, "yaw"), reach = plaza_json_optional(body, "reach");
    next.position = read_position(life, &position, next.position);
    next.yaw = (float)plaza_json_number(&yaw, -7, 7, next.yaw);
    next.reach = (float)plaza_json_number(&reach, 0, PLAZA_MAX_REACH, next.reach);
    plaza_text_copy(next.name, sizeof next.name, name);
    if (*model) plaza_text_copy(next.model, sizeof next.model, model);
    plaza_fields changes;
    plaza_read_attributes(life, body, &changes);
    plaza_status status = plaza_call_status(call);
    if (status == PLAZA_OK) status = plaza_attributes_fit(life, &next.holder, &changes, call->error);
    if (status != PLAZA_OK) return status;

    if (!prop) {
        prop = find_free_prop(life);
        if (!prop) return PLAZA_FAIL(call->error, PLAZA_ERR_LIMIT, "a park may have %d props", PLAZA_MAX_PROPS);
        uint32_t index = (uint32_t)(prop - life->props);
        life->props_used = PLAZA_MAX(life->props_used, index + 1);
        next.generation = prop->generation + 1;
        next.holder.id = plaza_prop_id(index, next.generation);
        next.post = prop->post;
    }
    *prop = next;
    plaza_publish(life, &prop->holder);
    return plaza_attributes_set(life, &prop->holder, &changes, call->error);
}

static void remove_prop(plaza_life *life, plaza_life_prop *prop) {
    Plaza__Post post = PLAZA__POST__INIT;
    post.kind = PLAZA__POST__KIND__NO_PROP;
    post.index = (uint32_t)(prop - life->props);
    plaza_board_post(&life->room->board, &prop->post, &post, &prop->position);
    plaza_holder_release(&prop->holder);
    prop->holder = (plaza_holder){0};
}

/* ---- NPCs */

/* A route of several points is a loop. */
static void read_route(const plaza_life *life, const plaza_json *list, plaza_npc *npc) {
    const plaza_park *park = life->room->park;
    if (!list->value) return;
    npc->point_count = (uint32_t)plaza_read_length(list, PLAZA_MAX_ROUTE);
    if (npc->point_count == 0) plaza_json_fail(list, "needs at least one point");
    for (uint32_t i = 0; i < npc->point_count; i++) {
        plaza_json point = plaza_json_element(list, i);
        npc->route[i] = read_position(life, &point, vec3(0, 0, 0));
        if (!plaza_park_has_room(park, npc->route[i])) plaza_json_fail(&point, "is inside a solid");
    }
    for (uint32_t i = 0; i < npc->point_count; i++) {
        plaza_json point = plaza_json_element(list, i);
        plaza_vec3 to = npc->route[(i + 1) % npc->point_count];
        if (plaza_park_is_clear(park, npc->route[i], to)) continue;
        plaza_json_fail(&point, "a solid is in the way from here to [%g, %g, %g]", to.x, to.y, to.z);
    }
}

static void record(plaza_life *life, plaza_npc *npc, int64_t time_ms, bool resting, bool jumps) {
    plaza_crowd *crowd = &life->room->crowd;
    uint32_t slot = npc->persona.slot;
    const plaza_sample *last = crowd->avatars[slot].history_count ? plaza_crowd_latest(crowd, slot) : NULL;
    plaza_sample sample =
        plaza_codec_sample(&crowd->codec, &npc->pose, last ? PLAZA_MAX(time_ms, last->time_ms + 1) : time_ms);
    sample.resting = resting;
    sample.teleport_count = (uint8_t)(last ? (last->teleport_count + jumps) % PLAZA_TELEPORT_COUNTS : 0);
    plaza_crowd_append(crowd, slot, &sample);
    plaza_crowd_publish(crowd, slot, plaza_life_now_ms(life));
}

static plaza_npc *add_npc(plaza_life *life, const char *name) {
    plaza_npc *npc = life->npcs;
    while (npc < life->npcs + PLAZA_MAX_NPCS && npc->persona.holder.id) npc++;
    if (npc == life->npcs + PLAZA_MAX_NPCS) return NULL;
    life->npcs_used = PLAZA_MAX(life->npcs_used, (uint32_t)(npc - life->npcs) + 1);
    plaza_persona_init(life, &npc->persona, plaza_crowd_add(&life->room->crowd, name, NULL, 0), NULL);
    plaza_publish_quietly(life, &npc->persona);
    return npc;
}

plaza_status plaza_command_npc(plaza_call *call) {
    plaza_life *life = call->life;
    const plaza_json *body = &call->body;
    PLAZA_JSON_KEYS(body, "name", "route", "speed", "pause_s", "yaw", "attributes", "unset");
    const char *name = plaza_read_required_text(body, "name", PLAZA_MAX_NAME);
    plaza_npc *npc = plaza_npc_named(life, name), next = npc ? *npc : (plaza_npc){.speed = (float)WALKING_SPEED};
    plaza_json route = (npc ? plaza_json_optional : plaza_json_required)(body, "route");
    plaza_json speed = plaza_json_optional(body, "speed"), yaw = plaza_json_optional(body, "yaw");
    read_route(life, &route, &next);
    next.speed = (float)plaza_json_number(&speed, 0.1, life->room->park->info.max_speed, next.speed);
    next.pause_ms = plaza_read_ms(body, "pause_s", 0, 86400, next.pause_ms);
    next.pose.yaw = (float)plaza_json_number(&yaw, -7, 7, next.pose.yaw);
    plaza_text_copy(next.name, sizeof next.name, name);
    plaza_fields changes;
    plaza_read_attributes(life, body, &changes);
    plaza_status status = plaza_call_status(call);
    if (status == PLAZA_OK) status = plaza_attributes_fit(life, &next.persona.holder, &changes, call->error);
    if (status != PLAZA_OK) return status;

    bool starts_over = !npc || next.point_count != npc->point_count;
    for (uint32_t i = 0; !starts_over && i < next.point_count; i++) {
        starts_over = !vec3_equal(next.route[i], npc->route[i]);
    }
    if (!npc) npc = add_npc(life, name);
    if (!npc) return PLAZA_FAIL(call->error, PLAZA_ERR_LIMIT, "a park may have %d NPCs", PLAZA_MAX_NPCS);
    next.persona = npc->persona;
    *npc = next;
    status = plaza_attributes_set(life, &npc->persona.holder, &changes, call->error);
    if (starts_over) {
        npc->pose.position = npc->route[0];
        npc->next = 1 % npc->point_count;
        npc->paused_until_ms = npc->stepped_ms = plaza_life_now_ms(life);
    }
    if (starts_over || yaw.value) record(life, npc, plaza_life_now_ms(life), true, starts_over);
    return status;
}

static bool is_detained(const plaza_npc *npc, int64_t now_ms) {
    const plaza_booking *present = npc->persona.timeline ? plaza_timeline_at(npc->persona.timeline, now_ms) : NULL;
    return npc->point_count == 1 || now_ms < npc->paused_until_ms ||
           (present && (present->action.flags & (PLAZA_ACTION_FACE | PLAZA_ACTION_STILL)));
}

static void step(plaza_life *life, plaza_npc *npc, int64_t now_ms) {
    bool rested = plaza_crowd_latest(&life->room->crowd, npc->persona.slot)->resting;
    if (is_detained(npc, now_ms)) {
        if (!rested) record(life, npc, now_ms, true, false);
        return;
    }
    if (rested) record(life, npc, npc->stepped_ms, true, false);
    plaza_vec3 way = vec3_sub(npc->route[npc->next], npc->pose.position);
    float stride = npc->speed * plaza_seconds((now_ms - npc->stepped_ms) * 1000);
    if (way.x != 0 || way.z != 0) npc->pose.yaw = atan2f(way.x, way.z);
    npc->pose.position = vec3_add(npc->pose.position, vec3_limit(way, stride));
    if (vec3_length(way) <= stride) {
        npc->next = (npc->next + 1) % npc->point_count;
        npc->paused_until_ms = now_ms + npc->pause_ms;
    }
    record(life, npc, now_ms, false, false);
}

void plaza_npcs_advance(plaza_life *life) {
    int64_t now_ms = plaza_life_now_ms(life);
    for (plaza_npc *npc = life->npcs; npc < life->npcs + life->npcs_used; npc++) {
        if (!npc->persona.holder.id || now_ms - npc->stepped_ms < life->room->crowd.upload_interval_ms) continue;
        step(life, npc, now_ms);
        npc->stepped_ms = now_ms;
        plaza_persona_advance(life, &npc->persona);
    }
}

/* ---- Both */

plaza_status plaza_command_remove(plaza_call *call) {
    PLAZA_JSON_KEYS(&call->body, "prop", "npc");
    plaza_holder *holder;
    plaza_status status = plaza_read_subject(call, &call->body, &holder);
    if (status != PLAZA_OK) return status;
    if (PLAZA_ID_KIND(holder->id) == PLAZA_ID_PROP) {
        remove_prop(call->life, (plaza_life_prop *)holder);
    } else {
        plaza_crowd_remove(&call->life->room->crowd, ((plaza_persona *)holder)->slot, plaza_life_now_ms(call->life));
        plaza_persona_release(call->life, (plaza_persona *)holder);
    }
    return PLAZA_OK;
}

void plaza_props_release(plaza_life *life) {
    for (uint32_t i = 0; i < life->props_used; i++) plaza_holder_release(&life->props[i].holder);
    for (plaza_npc *npc = life->npcs; npc < life->npcs + life->npcs_used; npc++) {
        if (npc->persona.holder.id) plaza_persona_release(life, &npc->persona);
    }
}
