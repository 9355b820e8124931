#include "server/life/moving.h"

#include "server/life/attributes.h"
#include "server/life/commands.h"
#include "server/life/feed.h"
#include "server/life/matters.h"
#include "server/life/residents.h"
#include "server/life/rules.h"
#include "server/life/subjects.h"

enum { FORMAT = 1, LONGEST_CODE = 63 };

static json_t *attributes_of(const plaza_holder *holder) {
    return plaza_fields_to_json(holder->attributes, holder->count);
}

static json_t *pack_baggage(plaza_life *life, const plaza_resident *resident) {
    json_t *baggage = json_pack("{so}", "attributes", plaza_persona_describe(life, &resident->persona));
    if (resident->session->inside) {
        json_object_set_new(baggage, "position", plaza_vec3_to_json(plaza_persona_position(life, &resident->persona)));
    }
    return baggage;
}

/* One at a time, so that one which this park does not define is all that is lost. */
void plaza_life_unpack(plaza_life *life, const char *account, const json_t *baggage) {
    plaza_resident *resident = plaza_vault_holder(life->vault, account);
    json_t *attributes = json_object_get(baggage, "attributes");
    for (void *at = json_object_iter(attributes); resident && at; at = json_object_iter_next(attributes, at)) {
        plaza_json_document document = {
            .root = json_pack("{s{sO}}", "attributes", json_object_iter_key(at), json_object_iter_value(at))};
        plaza_fields change;
        plaza_read_attributes(life, &(plaza_json){.document = &document, .value = document.root}, &change);
        if (plaza_json_close(&document) == PLAZA_OK) {
            plaza_attributes_set(life, &resident->persona.holder, &change, NULL);
        }
    }
    if (resident) resident->has_moved = true;
}

plaza_status plaza_command_portal(plaza_call *call) {
    plaza_life *life = call->life;
    PLAZA_JSON_KEYS(&call->body, "account", "park", "room_code", "friend");
    const char *account = plaza_read_required_text(&call->body, "account", PLAZA_MAX_ACCOUNT);
    const char *park = plaza_read_required_text(&call->body, "park", PLAZA_PARK_NAME_MAX);
    const char *code = plaza_read_optional_text(&call->body, "room_code", LONGEST_CODE);
    const char *friend = plaza_read_optional_text(&call->body, "friend", PLAZA_MAX_ACCOUNT);
    plaza_resident *resident = NULL;
    plaza_status status = plaza_call_status(call);
    if (status == PLAZA_OK) status = plaza_find_resident(life, account, &resident, call->error);
    if (status != PLAZA_OK) return status;
    const plaza_life_neighbours *neighbours = life->config.neighbours;
    if (!neighbours) return PLAZA_FAIL(call->error, PLAZA_ERR_STATE, "a portal needs a fleet; see --fleet");
    json_t *baggage = pack_baggage(life, resident);
    json_t *way =
        json_pack("{ss ss* ss*}", "park", park, "code", *code ? code : NULL, "friend", *friend ? friend : NULL);
    status = neighbours->portal(neighbours->context, &resident->session->identity, way, baggage, call->error);
    json_decref(way);
    json_decref(baggage);
    return status;
}

/* ---- The room. Its world is saved as the commands that would make it. */

void plaza_life_wind_up(plaza_life *life) {
    life->wound_up = true;
    plaza_matters_call_off(life, PLAZA_ERR_SERVER_BUSY, PLAZA_MOVING_WHY);
    for (plaza_resident *at = life->residents; at < life->residents + life->room->sessions_used; at++) {
        if (at->session) plaza_resident_part(life, at, true);
    }
}

static void add(json_t *commands, const char *name, json_t *arguments) {
    json_array_append_new(commands, json_pack("[so]", name, arguments));
}

static json_t *save_npc(plaza_life *life, const plaza_npc *npc) {
    json_t *route = json_array();
    for (uint32_t i = 0; i < npc->point_count; i++) { /* From the point that it has last passed. */
        json_array_append_new(
            route, plaza_vec3_to_json(npc->route[(npc->next + npc->point_count - 1 + i) % npc->point_count]));
    }
    return json_pack("{ss so sf sf sf so}", "name", npc->name, "route", route, "speed", (double)npc->speed, "pause_s",
                     (double)npc->pause_ms / 1000, "yaw", (double)npc->pose.yaw, "attributes",
                     plaza_persona_describe(life, &npc->persona));
}

static json_t *save_world(plaza_life *life) {
    const plaza_park *park = life->room->park;
    json_t *commands = json_array();
    if (life->schema.source) add(commands, "define", json_incref(life->schema.source));
    add(commands, "set", json_pack("{sb so}", "park", true, "attributes", attributes_of(&life->park)));
    for (uint32_t i = 0; i < park->info.venue_count; i++) {
        const plaza_place *place = life->venues[i].place;
        if (!place) continue;
        add(commands, "venue",
            json_pack("{ss sI sb so so}", "name", park->venues[i].name, "capacity", (json_int_t)place->capacity,
                      "teleport", place->teleport, "arrival", plaza_vec3_to_json(place->arrival.position), "attributes",
                      attributes_of(&place->holder)));
    }
    for (const plaza_life_prop *prop = life->props; prop < life->props + life->props_used; prop++) {
        if (!prop->holder.id) continue;
        add(commands, "prop",
            json_pack("{ss ss* so sf sf so}", "name", prop->name, "model", *prop->model ? prop->model : NULL,
                      "position", plaza_vec3_to_json(prop->position), "yaw", (double)prop->yaw, "reach",
                      (double)prop->reach, "attributes", attributes_of(&prop->holder)));
    }
    for (const plaza_npc *npc = life->npcs; npc < life->npcs + life->npcs_used; npc++) {
        if (npc->persona.holder.id) add(commands, "npc", save_npc(life, npc));
    }
    for (uint32_t i = 0; i < life->timers.count; i++) {
        const plaza_timer *timer = &life->timers.list[i];
        double left_s = (double)PLAZA_MAX(timer->due_ms - plaza_life_now_ms(life), 0) / 1000;
        add(commands, "timer",
            json_pack("{ss sf sf sb sO*}", "name", timer->name, "seconds",
                      timer->period_ms ? (double)timer->period_ms / 1000 : left_s, "first_s", left_s, "repeats",
                      timer->period_ms != 0, "data", timer->data));
    }
    return commands;
}

json_t *plaza_life_save(plaza_life *life, plaza_error *error) {
    json_t *people = json_object();
    for (const plaza_resident *at = life->residents; at < life->residents + life->room->sessions_used; at++) {
        if (at->session) json_object_set_new(people, plaza_resident_account(at), pack_baggage(life, at));
    }
    return json_pack("{si so so so*}", "format", FORMAT, "commands", save_world(life), "people", people, "script",
                     plaza_rules_save(life, error));
}

static plaza_status replay(plaza_life *life, const json_t *entry, plaza_error *error) {
    const char *name = json_string_value(json_array_get(entry, 0));
    for (const plaza_command *command = plaza_commands; name && command < plaza_commands + PLAZA_COMMANDS; command++) {
        if (strcmp(command->name, name) != 0) continue;
        plaza_call call = {.life = life, .error = error};
        plaza_status status = plaza_command_run(command, json_array_get(entry, 1), &call);
        json_decref(call.result);
        if (status != PLAZA_OK) plaza_error_prefix(error, name);
        return status;
    }
    return PLAZA_FAIL(error, PLAZA_ERR_VERSION, "it has a command that this version lacks");
}

static plaza_status restore(plaza_life *life, const json_t *state, plaza_error *error) {
    if (json_integer_value(json_object_get(state, "format")) != FORMAT) {
        return PLAZA_FAIL(error, PLAZA_ERR_VERSION, "it has a format that this version cannot read");
    }
    const json_t *commands = json_object_get(state, "commands");
    plaza_status first = PLAZA_OK;
    for (size_t i = 0; i < json_array_size(commands); i++) {
        plaza_status status = replay(life, json_array_get(commands, i), first == PLAZA_OK ? error : NULL);
        if (first == PLAZA_OK) first = status;
    }
    life->inherited = json_incref(json_object_get(state, "script"));
    return first;
}

plaza_status plaza_life_open(plaza_life *life, const json_t *state, plaza_error *error) {
    json_t *start = json_pack("{sb sI}", "reloaded", state != NULL, "time", (json_int_t)life->config.unix_s());
    if (start) plaza_feed_add(life, "start", start);
    json_decref(start);
    return state ? restore(life, state, error) : PLAZA_OK;
}
