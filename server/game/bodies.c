#include "server/game/bodies.h"

#include "server/world/bodies.h"
#include "server/world/body_table.h"
#include "server/world/body_tracks.h"
#include "sim/level/values_json.h"

#define USE_KEYS "name", "model", "kick", "carry", "board", "seats", "hit_speed"
#define FASTEST 1000.0

static const char *name_in(const json_t *arguments) {
    return json_string_value(json_object_get(arguments, "name"));
}

plaza_status plaza_read_body(const plaza_call *call, const plaza_json *node, bool may_be_gone, plaza_room_body **body) {
    const char *name = plaza_read_text(node, PLAZA_PARK_NAME_MAX);
    *body = plaza_bodies_named(call->game->world->bodies, name);
    if (plaza_call_status(call) != PLAZA_OK) return plaza_call_status(call);
    if (*body && (may_be_gone || plaza_room_body_is_here(*body))) return PLAZA_OK;
    return PLAZA_FAIL(call->error, PLAZA_ERR_STALE_ID,
                      *body ? "the body \"%s\" has gone; reset it" : "no body is named \"%s\"", name);
}

/* ---- Making one */

static void read_trait(const plaza_json *body, const char *key, uint32_t trait, plaza_body_spec *spec) {
    plaza_json node = plaza_json_optional(body, key);
    spec->traits = plaza_json_bool(&node, spec->traits & trait) ? spec->traits | trait : spec->traits & ~trait;
}

/* What can be said of any body, even of one from the park's file. */
static void read_use(const plaza_json *body, plaza_body_spec *spec, plaza_body_terms *terms) {
    plaza_json seats = plaza_json_optional(body, "seats"), model = plaza_json_optional(body, "model");
    if (seats.value) spec->seat_count = (uint32_t)plaza_read_length(&seats, PLAZA_MOST_SEATS);
    for (uint32_t i = 0; seats.value && i < spec->seat_count; i++) {
        plaza_json seat = plaza_json_element(&seats, i);
        spec->seats[i] = plaza_json_vec3(&seat, -PLAZA_MOST_BODY_SIZE, PLAZA_MOST_BODY_SIZE, vec3(0, 0, 0));
    }
    if (spec->seat_count) spec->traits = (spec->traits & ~(uint32_t)PLAZA_MAY_CARRY) | PLAZA_MAY_BOARD;
    read_trait(body, "kick", PLAZA_MAY_KICK, spec);
    read_trait(body, "carry", PLAZA_MAY_CARRY, spec);
    read_trait(body, "board", PLAZA_MAY_BOARD, spec);
    if (model.value) plaza_text_copy(terms->model, sizeof terms->model, plaza_read_text(&model, PLAZA_MAX_STRING));
    terms->hit_speed = plaza_json_float(body, "hit_speed", 1, FASTEST, terms->hit_speed);
}

static plaza_body_spec read_kart(const plaza_json *body) {
    PLAZA_JSON_KEYS(body, USE_KEYS, "shape", "center", "yaw_degrees");
    return (plaza_body_spec){PLAZA_KART_FORM, .seat_count = 2, .seats = {{0, 0.25F, 0.15F}, {0, 0.4F, -0.6F}}};
}

static plaza_body_spec read_plain(plaza_park *park, const plaza_json *body, plaza_body_terms *terms) {
    static const char *const keys[] = {
        USE_KEYS,  PLAZA_TURN_KEYS, "mass",        "friction", "restitution", "rolling_resistance",
        "damping", "gravity_scale", "break_speed", "pieces",   NULL};
    static const plaza_body_form forms[PLAZA_UNIT_SHAPES] = {[PLAZA_UNIT_SPHERE] = PLAZA_SPHERE_FORM,
                                                             [PLAZA_UNIT_CAPSULE] = PLAZA_CAPSULE_FORM,
                                                             [PLAZA_UNIT_CYLINDER] = PLAZA_CYLINDER_FORM};
    static const float fullness[PLAZA_UNIT_SHAPES] = {1, PLAZA_PI / 6, 0.65F, PLAZA_PI / 4};
    uint32_t unit;
    plaza_vec3 scale = plaza_read_unit_shape(park, body, keys, &unit);
    plaza_body_spec spec = {
        forms[unit], .size = aabb_size(plaza_shape_bounds(
                         park->shapes[unit].shape, (plaza_transform[]){transform_scaling(vec3(0, 0, 0), scale)}))};
    if (!plaza_body_spec_is_sound(&spec)) {
        plaza_json_fail(body, "a body must measure %g to %g m each way", PLAZA_LEAST_BODY_SIZE, PLAZA_MOST_BODY_SIZE);
    }
    spec.mass = plaza_json_float(body, "mass", 0.01, 1e6, 0);
    spec.material.friction = plaza_json_float(body, "friction", 0, 10, 0.6F);
    spec.material.restitution = plaza_json_float(body, "restitution", 0, 1, 0);
    /* Without it, anything round would roll for ever and never sleep. */
    spec.material.rolling_resistance =
        plaza_json_float(body, "rolling_resistance", 0, 1, unit == PLAZA_UNIT_BOX ? 0 : 0.05F);
    spec.damping = plaza_json_float(body, "damping", 0, 100, 0);
    spec.gravity_scale = plaza_json_float(body, "gravity_scale", -10, 10, 1);
    terms->break_speed = plaza_json_float(body, "break_speed", 1, FASTEST, INFINITY);
    plaza_json pieces = plaza_json_optional(body, "pieces");
    spec.pieces = isfinite(terms->break_speed) ? plaza_json_count(&pieces, 2, PLAZA_MOST_PIECES, 6) : 0;
    if (pieces.value && !spec.pieces) plaza_json_fail(&pieces, "needs a \"break_speed\"");
    float mass = spec.mass > 0 ? spec.mass : 500 * fullness[unit] * spec.size.x * spec.size.y * spec.size.z;
    spec.traits = PLAZA_MAY_KICK | (mass <= PLAZA_HEAVIEST_LOAD ? PLAZA_MAY_CARRY : 0);
    return spec;
}

static void read_place(const plaza_park *park, const plaza_json *body, const plaza_json *center, plaza_vec3 *position,
                       plaza_quat *rotation) {
    plaza_transform place = plaza_read_placing(body, center, vec3(1, 1, 1));
    if (!plaza_park_contains(park, place.position)) plaza_json_fail(center, "is outside the park");
    *position = place.position;
    *rotation = quat_from_axes(place.x, place.y, place.z);
}

/* With `adds`, the call's arguments go on top of those that are remembered. */
static plaza_status remember(plaza_call *call, const char *name, bool adds) {
    plaza_game *game = call->game;
    if (!game->body_arguments) game->body_arguments = json_object();
    json_t *all = json_copy(call->body.value), *earlier = json_object_get(game->body_arguments, name);
    bool is_whole = !adds || !earlier || json_object_update_missing(all, earlier) == 0;
    return json_object_set_new(game->body_arguments, name, all) == 0 && is_whole ? PLAZA_OK
                                                                                 : PLAZA_OUT_OF_MEMORY(call->error);
}

static plaza_status change_original(plaza_call *call, plaza_room_body *body) {
    plaza_json center = plaza_json_optional(&call->body, "center");
    if (center.value) plaza_json_fail(&center, "the park's file has this body; move it with reset");
    PLAZA_JSON_KEYS(&call->body, USE_KEYS);
    plaza_body_spec spec = body->spec;
    plaza_body_terms terms = body->terms;
    read_use(&call->body, &spec, &terms);
    if (plaza_call_status(call) != PLAZA_OK) return plaza_call_status(call);
    for (uint32_t i = spec.seat_count; i < PLAZA_MOST_SEATS; i++) {
        if (body->riders[i]) return PLAZA_FAIL(call->error, PLAZA_ERR_CONFLICT, "someone is in seat %u", i + 1);
    }
    body->spec = spec;
    body->terms = terms;
    plaza_tracks_repost(call->game->world->bodies, body);
    plaza_status status = remember(call, terms.name, true);
    /* Seats change these two unless they are given, so the order of the calls matters. */
    json_t *all = json_object_get(call->game->body_arguments, terms.name);
    json_object_set_new(all, "carry", json_boolean(spec.traits & PLAZA_MAY_CARRY));
    json_object_set_new(all, "board", json_boolean(spec.traits & PLAZA_MAY_BOARD));
    return status;
}

static plaza_room_body *body_named_in(const plaza_game *game, const json_t *arguments) {
    return name_in(arguments) ? plaza_bodies_named(game->world->bodies, name_in(arguments)) : NULL;
}

plaza_status plaza_command_body(plaza_call *call) {
    plaza_game *game = call->game;
    plaza_room_world *world = game->world;
    const plaza_json *body = &call->body;
    plaza_room_body *former = body_named_in(game, body->value);
    if (former && former->spec.form == PLAZA_PARK_FORM) return change_original(call, former);
    const char *name = plaza_read_required_text(body, "name", PLAZA_PARK_NAME_MAX);
    if (former && json_equal(json_object_get(game->body_arguments, name), body->value)) return PLAZA_OK;

    plaza_json shape = plaza_json_optional(body, "shape"), center = plaza_json_required(body, "center");
    const char *form = plaza_json_string(&shape, "box");
    static const char *const known[] = {"box", "sphere", "capsule", "cylinder", "kart"};
    bool is_known = false;
    for (size_t i = 0; i < PLAZA_COUNT(known); i++) is_known |= strcmp(form, known[i]) == 0;
    if (!is_known) plaza_json_fail(&shape, "must be box, sphere, capsule, cylinder or kart");
    if (plaza_call_status(call) != PLAZA_OK) return plaza_call_status(call);
    plaza_body_terms terms = {.break_speed = INFINITY, PLAZA_USUAL_HIT_SPEED};
    plaza_text_copy(terms.name, sizeof terms.name, name);
    plaza_body_spec spec = strcmp(form, "kart") == 0 ? read_kart(body) : read_plain(world->level->park, body, &terms);
    read_use(body, &spec, &terms);
    read_place(world->park, body, &center, &terms.home, &terms.home_rotation);
    plaza_status status = plaza_call_status(call);
    if (status == PLAZA_OK) status = plaza_bodies_open(world, call->error);
    if (status != PLAZA_OK) return status;
    plaza_room_body *made;
    plaza_bodies_follow_level(world->bodies);
    if (former) plaza_bodies_remove(world->bodies, former, PLAZA__BODY__FATE__REMOVED);
    status = plaza_bodies_add(world->bodies, &spec, &terms, &made, call->error);
    return status == PLAZA_OK ? remember(call, name, false) : status;
}

/* ---- Moving one */

plaza_status plaza_command_push(plaza_call *call) {
    const plaza_json *arguments = &call->body;
    PLAZA_JSON_KEYS(arguments, "body", "impulse", "point", "velocity", "spin");
    plaza_json name = plaza_json_required(arguments, "body"), impulse = plaza_json_optional(arguments, "impulse");
    plaza_json point = plaza_json_optional(arguments, "point"), velocity = plaza_json_optional(arguments, "velocity");
    plaza_json spin = plaza_json_optional(arguments, "spin");
    if (!impulse.value && !velocity.value && !spin.value) {
        plaza_json_fail(arguments, "needs \"impulse\", \"velocity\" or \"spin\"");
    }
    plaza_vec3 blow = plaza_json_vec3(&impulse, -1e7, 1e7, vec3(0, 0, 0)), at = plaza_read_point(&point);
    plaza_vec3 linear = plaza_json_vec3(&velocity, -FASTEST, FASTEST, vec3(0, 0, 0));
    plaza_vec3 angular = plaza_json_vec3(&spin, -FASTEST, FASTEST, vec3(0, 0, 0));
    plaza_room_body *body;
    plaza_status status = plaza_read_body(call, &name, false, &body);
    if (status != PLAZA_OK) return status;
    if (impulse.value && isinf(body->extent.mass)) {
        return PLAZA_FAIL(call->error, PLAZA_ERR_STATE, "a kinematic body takes no impulse");
    }
    plaza_playfield *field = &call->game->world->bodies->field;
    plaza_body_key key = plaza_playfield_read(field, body->id);
    status = plaza_body_set_velocity(field->scene.dynamics, body->id, velocity.value ? linear : key.velocity,
                                     spin.value ? angular : key.spin, call->error);
    if (status != PLAZA_OK || !impulse.value) return status;
    return plaza_body_apply_impulse(field->scene.dynamics, body->id, blow, point.value ? &at : NULL, call->error);
}

plaza_status plaza_command_reset(plaza_call *call) {
    PLAZA_JSON_KEYS(&call->body, "body", "center", PLAZA_TURN_KEYS);
    plaza_room_world *world = call->game->world;
    plaza_json name = plaza_json_required(&call->body, "body");
    plaza_json center =
        (json_object_size(call->body.value) > 1 ? plaza_json_required : plaza_json_optional)(&call->body, "center");
    plaza_vec3 position = {0};
    plaza_quat rotation = quat_identity();
    if (center.value) read_place(world->park, &call->body, &center, &position, &rotation);
    plaza_room_body *body;
    plaza_status status = plaza_read_body(call, &name, true, &body);
    if (status != PLAZA_OK) return status;
    if (center.value) {
        plaza_bodies_place(world->bodies, body, position, rotation, vec3(0, 0, 0), vec3(0, 0, 0));
    } else {
        plaza_bodies_reset(world->bodies, body);
    }
    return PLAZA_OK;
}

plaza_status plaza_body_command_remove(plaza_call *call) {
    plaza_json name = plaza_json_required(&call->body, "body");
    plaza_room_body *body;
    plaza_status status = plaza_read_body(call, &name, true, &body);
    if (status != PLAZA_OK) return status;
    if (body->spec.form != PLAZA_PARK_FORM) json_object_del(call->game->body_arguments, body->terms.name);
    plaza_bodies_remove(call->game->world->bodies, body, PLAZA__BODY__FATE__REMOVED);
    return PLAZA_OK;
}

static json_t *account_at(const plaza_game *game, uint32_t number) {
    return number && game->players[number - 1].session ? json_string(plaza_player_account(&game->players[number - 1]))
                                                       : NULL;
}

plaza_status plaza_body_command_get(plaza_call *call) {
    PLAZA_JSON_KEYS(&call->body, "body");
    plaza_json name = plaza_json_required(&call->body, "body");
    plaza_room_body *body;
    plaza_status status = plaza_read_body(call, &name, true, &body);
    if (status != PLAZA_OK) return status;
    const plaza_body_key key = plaza_playfield_read(&call->game->world->bodies->field, body->id);
    json_t *riders = json_array();
    for (size_t i = 0; i < PLAZA_MOST_SEATS; i++) {
        json_array_append_new(riders, account_at(call->game, body->riders[i]));
    }
    call->result =
        json_pack("{so s[ffff] sf so so sf sb sb so* so}", "position",
                  plaza_vec3_to_json(plaza_key_point(&key, &body->extent, vec3(0, 0, 0))), "rotation",
                  (double)key.rotation.x, (double)key.rotation.y, (double)key.rotation.z, (double)key.rotation.w, "yaw",
                  (double)plaza_key_rider(&key, &body->spec, &body->extent, 0).yaw, "velocity",
                  plaza_vec3_to_json(key.velocity), "spin", plaza_vec3_to_json(key.spin), "mass",
                  isinf(body->extent.mass) ? 0 : (double)body->extent.mass, "asleep", key.is_asleep, "gone",
                  !plaza_room_body_is_here(body), "holder", account_at(call->game, body->holder), "riders", riders);
    return PLAZA_OK;
}

/* ---- Saving */

json_t *plaza_body_describe(const plaza_game *game, uint32_t slot, json_t **extras) {
    const plaza_room_body *body = game->world->bodies->slots[slot];
    bool is_original = body->spec.form == PLAZA_PARK_FORM;
    if (!body->id || (!is_original && !*body->terms.name)) return NULL;
    const json_t *given = json_object_get(game->body_arguments, body->terms.name);
    json_t *arguments = given && plaza_bodies_named(game->world->bodies, body->terms.name) == body
                            ? json_deep_copy(given)
                            : json_object();
    const plaza_body_key key = plaza_playfield_read(&game->world->bodies->field, body->id);
    *extras = json_pack("{so so s[ffff] so so sb sI}", "home", plaza_vec3_to_json(body->terms.home), "position",
                        plaza_vec3_to_json(plaza_key_point(&key, &body->extent, vec3(0, 0, 0))), "rotation",
                        (double)key.rotation.x, (double)key.rotation.y, (double)key.rotation.z, (double)key.rotation.w,
                        "velocity", plaza_vec3_to_json(key.velocity), "spin", plaza_vec3_to_json(key.spin), "gone",
                        !plaza_room_body_is_here(body), "joints", (json_int_t)body->broken_joints);
    if (is_original) json_object_set_new(*extras, "index", json_integer(slot));
    return arguments;
}

static plaza_vec3 saved_vector(const plaza_json *extras, const char *key) {
    plaza_json node = plaza_json_required(extras, key);
    return plaza_json_vec3(&node, -2 * PLAZA_PARK_REACH, 2 * PLAZA_PARK_REACH, vec3(0, 0, 0));
}

/* A save names the bodies of the park's file by their index, since they need not have names of their own. */
static plaza_room_body *saved_body(const plaza_game *game, const json_t *arguments, const json_t *extras) {
    const json_t *index = json_object_get(extras, "index");
    if (!index) return body_named_in(game, arguments);
    double slot = json_number_value(index);
    return game->world->bodies && slot >= 0 && slot < game->world->park->physics.body_count
               ? game->world->bodies->slots[(uint32_t)slot]
               : NULL;
}

void plaza_body_restore(plaza_game *game, const json_t *arguments, const json_t *extras) {
    plaza_room_bodies *bodies = game->world->bodies;
    plaza_room_body *body = saved_body(game, arguments, extras);
    plaza_json_document document = {.root = (json_t *)extras};
    const plaza_json *saved = PLAZA_JSON_ROOT(document);
    plaza_json turn = plaza_json_required(saved, "rotation"), joints = plaza_json_required(saved, "joints");
    float q[4] = {0, 0, 0, 1};
    plaza_json_floats(&turn, -2, 2, q, 4);
    plaza_vec3 home = saved_vector(saved, "home"), position = saved_vector(saved, "position");
    plaza_vec3 velocity = saved_vector(saved, "velocity"), spin = saved_vector(saved, "spin");
    /* The park's file may have been edited since, and have another body at that index. */
    if (!body || document.status != PLAZA_OK || vec3_distance(home, body->terms.home) > 0.01F) return;
    if (body->spec.form == PLAZA_PARK_FORM) {
        plaza_bodies_set_joints(bodies, body, plaza_json_count(&joints, 0, UINT32_MAX, 0));
    }
    plaza_bodies_place(bodies, body, position, (plaza_quat){q[0], q[1], q[2], q[3]}, velocity, spin);
    if (plaza_read_flag(saved, "gone")) plaza_bodies_remove(bodies, body, PLAZA__BODY__FATE__BROKEN);
    bodies->events.count = bodies->events_polled = 0; /* The rules know of the zones that it was in. */
}
