#include "server/game/shaping.h"

#include "server/game/updates.h"
#include "sim/level/values_json.h"

/* A platform's new run begins this much later, so that most clients have heard of it by then. */
enum { NOTICE_US = 250000 };

/* All that the rules have said about the solids or the zones of one name. */
typedef struct entry {
    json_t *arguments; /* NULL while the entry is free. They are replaced, and never changed. */
    uint32_t kind;
    bool is_own; /* The rules have added it. Its fixture has the entry's place among the rules' fixtures. */
} entry;

struct plaza_shaping {
    entry entries[PLAZA_RULE_FIXTURES];
    uint32_t next;          /* Free entries are taken in turn, so that a removed zone keeps its name for long. */
    plaza_hash_index names; /* Of the fixtures in the park's file. */
    bool has_names;
};

static const char *const kind_names[] = {[PLAZA_FIXTURE_SOLID] = "solid", [PLAZA_FIXTURE_ZONE] = "zone"};

static const char *name_in(const json_t *arguments) {
    return json_string_value(json_object_get(arguments, "name"));
}

static plaza_status prepare(plaza_game *game, plaza_error *error) {
    const plaza_park *original = plaza_level_original(game->world->level);
    if (!game->shaping) game->shaping = plaza_alloc(NULL, 1, sizeof *game->shaping);
    struct plaza_shaping *shaping = game->shaping;
    if (!shaping) return PLAZA_OUT_OF_MEMORY(error);
    for (uint32_t i = 0; !shaping->has_names && i < original->info.fixture_count; i++) {
        const plaza_fixture_spec *spec = &original->fixtures[i].spec;
        if (!spec->kind || !*spec->name ||
            plaza_hash_index_add(&shaping->names, NULL, plaza_hash_text(spec->name), i)) {
            continue;
        }
        plaza_hash_index_release(&shaping->names, NULL);
        return PLAZA_OUT_OF_MEMORY(error);
    }
    shaping->has_names = true;
    return plaza_room_world_fork(game->world, error);
}

/* Goes through the fixtures of the park's file that have this name and kind. `*cursor` starts at 0. */
static const plaza_fixture_spec *next_original(const plaza_game *game, const char *name, uint32_t kind,
                                               uint32_t *cursor, uint32_t *index) {
    while (plaza_hash_index_next(&game->shaping->names, plaza_hash_text(name), cursor, index)) {
        const plaza_fixture_spec *spec = &plaza_level_original(game->world->level)->fixtures[*index].spec;
        if (spec->kind == kind && strcmp(spec->name, name) == 0) return spec;
    }
    return NULL;
}

static entry *find_entry(struct plaza_shaping *shaping, const char *name, uint32_t kind) {
    for (entry *at = shaping->entries; at < shaping->entries + PLAZA_RULE_FIXTURES; at++) {
        if (at->arguments && at->kind == kind && strcmp(name_in(at->arguments), name) == 0) return at;
    }
    return NULL;
}

static entry *free_entry(struct plaza_shaping *shaping) {
    for (uint32_t tries = 0; tries < PLAZA_RULE_FIXTURES; tries++) {
        entry *at = &shaping->entries[shaping->next++ % PLAZA_RULE_FIXTURES];
        if (!at->arguments) return at;
    }
    return NULL;
}

static uint32_t own_index(const plaza_game *game, const entry *own) {
    return plaza_level_original(game->world->level)->fixture_limit + (uint32_t)(own - game->shaping->entries);
}

static plaza_status set_fixture(plaza_game *game, uint32_t index, const plaza_fixture_spec *spec, plaza_error *error) {
    const plaza_park *park = game->world->park;
    bool is_same = index < park->info.fixture_count &&
                   plaza_hash(&park->fixtures[index].spec, sizeof *spec) == plaza_hash(spec, sizeof *spec);
    return is_same ? PLAZA_OK : plaza_level_set_fixture(game->world->level, index, spec, error);
}

/* ---- Solids and zones */

/* The number of the platform that the node names, or 0 if it is absent or wrong. */
static uint32_t read_platform(const plaza_park *park, const plaza_json *node) {
    const char *name = plaza_read_text(node, PLAZA_PARK_NAME_MAX);
    for (uint32_t i = 0; i < park->info.platform_count; i++) {
        if (strcmp(park->platforms[i].platform.name, name) == 0) return i + 1;
    }
    if (node->value) plaza_fail_unknown_name(node, "platform", NULL);
    return 0;
}

static const char *grant_key(uint32_t kind) {
    return kind == PLAZA_FIXTURE_SOLID ? "key" : "movement";
}

/* What can be changed of any solid or zone. */
static plaza_fixture_spec read_changes(plaza_park *park, const plaza_json *body, plaza_fixture_spec spec) {
    plaza_json enabled = plaza_json_optional(body, "enabled"), offset = plaza_json_optional(body, "offset");
    spec.transform.position = vec3_add(spec.transform.position, plaza_read_point(&offset));
    plaza_read_grants(park, body, &spec);
    if (!plaza_json_bool(&enabled, true)) spec.kind = PLAZA_FIXTURE_REMOVED;
    plaza_error cause;
    if (body->document->status == PLAZA_OK && plaza_park_check_fixture(park, &spec, &cause) != PLAZA_OK) {
        plaza_json_fail(body, "%s", cause.message);
    }
    return spec;
}

static plaza_status shape_own(plaza_game *game, const entry *own, const plaza_json *body) {
    plaza_park *park = game->world->level->park;
    const char *const keys[] = {"name", "enabled", "offset", "platform", grant_key(own->kind), PLAZA_TURN_KEYS, NULL};
    plaza_json shape = plaza_json_optional(body, "shape"), platform = plaza_json_optional(body, "platform");
    if (strcmp(plaza_json_string(&shape, ""), "hull") == 0) {
        plaza_json_fail(&shape, "a hull must be in the park's file, where the rules can switch it on");
        return body->document->status;
    }
    plaza_fixture_spec spec = {.kind = own->kind, .venue = PLAZA_NO_VENUE, .platform = read_platform(park, &platform)};
    plaza_text_copy(spec.name, sizeof spec.name, name_in(body->value));
    plaza_vec3 scale = plaza_read_unit_shape(park, body, keys, &spec.shape);
    plaza_json center = plaza_json_required(body, "center");
    spec.transform = plaza_read_placing(body, &center, scale);
    spec = read_changes(park, body, spec);
    plaza_status status = body->document->status;
    return status == PLAZA_OK ? set_fixture(game, own_index(game, own), &spec, body->document->error) : status;
}

static plaza_status shape_originals(plaza_game *game, uint32_t kind, const plaza_json *body) {
    plaza_park *park = game->world->level->park;
    const char *name = name_in(body->value);
    plaza_json center = plaza_json_optional(body, "center");
    if (center.value) {
        plaza_json_fail(&center, "the park's file has this %s; move it with \"offset\"", kind_names[kind]);
    }
    PLAZA_JSON_KEYS(body, "name", "enabled", "offset", grant_key(kind));
    const plaza_fixture_spec *original;
    for (uint32_t cursor = 0, index; (original = next_original(game, name, kind, &cursor, &index));) {
        read_changes(park, body, *original);
    }
    plaza_status status = body->document->status;
    for (uint32_t cursor = 0, index;
         status == PLAZA_OK && (original = next_original(game, name, kind, &cursor, &index));) {
        plaza_fixture_spec spec = read_changes(park, body, *original);
        status = set_fixture(game, index, &spec, body->document->error);
    }
    return status;
}

static plaza_status apply(plaza_game *game, const entry *target, json_t *arguments, plaza_error *error) {
    plaza_json_document document = {.root = arguments, .error = error};
    const plaza_json *body = PLAZA_JSON_ROOT(document);
    plaza_status status = target->is_own ? shape_own(game, target, body) : shape_originals(game, target->kind, body);
    if (target->kind != PLAZA_FIXTURE_ZONE || !game->world->park->has_patches) return status;
    FOR_EACH_SESSION(session, game->sessions) {
        if (game->players[session->seat].session) plaza_show_scale(game, &game->players[session->seat]);
    }
    return status;
}

/* The earlier arguments with the new ones on top. `false` takes a key or a movement away again. */
static json_t *merge(const json_t *earlier, json_t *later, uint32_t kind) {
    static const char *const measures[] = {"size", "radius", "height"};
    json_t *merged = earlier ? json_copy((json_t *)earlier) : json_object();
    for (size_t i = 0; json_object_get(later, "shape") && i < PLAZA_COUNT(measures); i++) {
        json_object_del(merged, measures[i]);
    }
    if (json_object_update(merged, later) != 0) {
        json_decref(merged);
        return NULL;
    }
    if (json_is_false(json_object_get(merged, grant_key(kind)))) json_object_del(merged, grant_key(kind));
    return merged;
}

static plaza_status shape(plaza_game *game, const char *name, uint32_t kind, json_t *arguments, plaza_error *error) {
    plaza_status status = prepare(game, error);
    if (status != PLAZA_OK) return status;
    entry *target = find_entry(game->shaping, name, kind);
    if (!target) {
        uint32_t cursor = 0, index;
        target = free_entry(game->shaping);
        if (!target) {
            return PLAZA_FAIL(error, PLAZA_ERR_LIMIT, "the rules may add or change %d solids and zones",
                              PLAZA_RULE_FIXTURES);
        }
        *target = (entry){.kind = kind, .is_own = !next_original(game, name, kind, &cursor, &index)};
    }
    if (!target->arguments && target->is_own && !json_object_get(arguments, "center")) {
        return PLAZA_FAIL(error, PLAZA_ERR_ARGUMENT, "no %s is named \"%s\", and a new one needs a \"center\"",
                          kind_names[kind], name);
    }
    json_t *merged = merge(target->arguments, arguments, kind);
    status = merged ? apply(game, target, merged, error) : PLAZA_OUT_OF_MEMORY(error);
    json_decref(status == PLAZA_OK ? target->arguments : merged);
    if (status == PLAZA_OK) target->arguments = merged;
    return status;
}

static plaza_status shape_for_call(plaza_call *call, uint32_t kind) {
    const char *name = plaza_read_required_text(&call->body, "name", PLAZA_PARK_NAME_MAX);
    plaza_status status = plaza_call_status(call);
    return status == PLAZA_OK ? shape(call->game, name, kind, call->body.value, call->error) : status;
}

plaza_status plaza_command_solid(plaza_call *call) {
    return shape_for_call(call, PLAZA_FIXTURE_SOLID);
}

plaza_status plaza_command_zone(plaza_call *call) {
    return shape_for_call(call, PLAZA_FIXTURE_ZONE);
}

plaza_status plaza_shaping_remove(plaza_call *call, const plaza_json *name, uint32_t kind) {
    plaza_game *game = call->game;
    const char *text = plaza_read_text(name, PLAZA_PARK_NAME_MAX);
    plaza_status status = plaza_call_status(call);
    if (status == PLAZA_OK) status = prepare(game, call->error);
    if (status != PLAZA_OK) return status;
    uint32_t cursor = 0, index;
    entry *target = find_entry(game->shaping, text, kind);
    if (!target && !next_original(game, text, kind, &cursor, &index)) {
        return PLAZA_FAIL(call->error, PLAZA_ERR_STALE_ID, "no %s is named \"%s\"", kind_names[kind], text);
    }
    json_t *off = json_pack("{ss sb}", "name", text, "enabled", false);
    status = off ? shape(game, text, kind, off, call->error) : PLAZA_OUT_OF_MEMORY(call->error);
    json_decref(off);
    if (status == PLAZA_OK && target && target->is_own) {
        json_decref(target->arguments);
        target->arguments = NULL;
    }
    return status;
}

void plaza_shaping_advance(plaza_game *game) {
    struct plaza_shaping *shaping = game->shaping;
    if (!plaza_level_follow(game->world->level) || !shaping) return;
    plaza_hash_index_release(&shaping->names, NULL);
    shaping->has_names = false;
    if (prepare(game, NULL) != PLAZA_OK) return;
    for (entry *at = shaping->entries; at < shaping->entries + PLAZA_RULE_FIXTURES; at++) {
        if (at->arguments && !at->is_own) apply(game, at, at->arguments, NULL);
    }
}

/* ---- Platforms */

static int64_t read_path_time(const plaza_json *node, const plaza_motion *motion) {
    int64_t period_us = plaza_motion_period_us(motion);
    return llround(plaza_json_number(node, 0, (double)period_us / 1e6, 0) * 1e6) % period_us;
}

static json_t *describe_run(const plaza_motion *motion, plaza_motion_run run) {
    json_t *description =
        json_pack("{sf sf}", "at_s", (double)run.phase_us / 1e6, "speed", run.length_us ? (double)run.speed : 0);
    if (run.length_us == 0 || run.length_us == PLAZA_ENDLESS) return description;
    int64_t period_us = plaza_motion_period_us(motion);
    int64_t end_us = (run.phase_us + (run.speed < 0 ? period_us - run.length_us : run.length_us)) % period_us;
    json_object_set_new(description, "to_s", json_real((double)end_us / 1e6));
    return description;
}

/* Without a speed, a platform that is sent somewhere takes the shorter way. */
static plaza_motion_run read_run(const plaza_json *body, const plaza_motion *motion, plaza_motion_run run) {
    plaza_json speed = plaza_json_optional(body, "speed"), to = plaza_json_optional(body, "to_s");
    plaza_json at = plaza_json_optional(body, "at_s");
    if (at.value) run.phase_us = read_path_time(&at, motion);
    run.speed = (float)plaza_json_number(&speed, -PLAZA_FASTEST_RUN, PLAZA_FASTEST_RUN, to.value ? 1 : 0);
    run.length_us = PLAZA_ENDLESS;
    if (!to.value) return run;
    if (run.speed == 0) plaza_json_fail(&speed, "cannot be 0 with \"to_s\"");
    int64_t period_us = plaza_motion_period_us(motion);
    int64_t ahead_us = (read_path_time(&to, motion) - run.phase_us + period_us) % period_us;
    if (!speed.value && 2 * ahead_us > period_us) run.speed = -1;
    run.length_us = run.speed < 0 ? (period_us - ahead_us) % period_us : ahead_us;
    return run;
}

plaza_status plaza_command_platform(plaza_call *call) {
    plaza_room_world *world = call->game->world;
    const plaza_json *body = &call->body;
    PLAZA_JSON_KEYS(body, "name", "speed", "to_s", "at_s");
    plaza_json name = plaza_json_required(body, "name");
    uint32_t platform = read_platform(world->park, &name);
    if (plaza_call_status(call) != PLAZA_OK) return plaza_call_status(call);
    const plaza_motion *motion = world->park->platforms[platform - 1].motion;
    plaza_schedule schedule = motion->schedule;
    if (json_object_size(body->value) == 1) {
        call->result = describe_run(motion, plaza_motion_rest_of_run(motion, world->now_us));
        return PLAZA_OK;
    }
    /* A run that has yet to begin is replaced. */
    if (schedule.run.from_us <= world->now_us) {
        schedule.before = schedule.run;
        schedule.run = plaza_motion_rest_of_run(motion, world->now_us + (world->sessions->count ? NOTICE_US : 0));
    }
    schedule.run = read_run(body, motion, schedule.run);
    call->result = describe_run(motion, schedule.run);
    plaza_status status = plaza_call_status(call);
    if (status == PLAZA_OK) status = plaza_room_world_fork(world, call->error);
    return status == PLAZA_OK ? plaza_level_schedule(world->level, platform, &schedule, call->error) : status;
}

/* ---- Saving */

json_t *plaza_shaping_describe(const plaza_game *game, uint32_t index, const char **command) {
    const entry *at = game->shaping ? &game->shaping->entries[index] : NULL;
    if (!at || !at->arguments) return NULL;
    *command = kind_names[at->kind];
    return json_deep_copy(at->arguments);
}

json_t *plaza_shaping_describe_platform(const plaza_game *game, uint32_t platform) {
    const plaza_park_platform *own = &game->world->park->platforms[platform - 1];
    if (!own->revision) return NULL;
    json_t *arguments = describe_run(own->motion, plaza_motion_rest_of_run(own->motion, game->world->now_us));
    json_object_set_new(arguments, "name", json_string(own->platform.name));
    return arguments;
}

bool plaza_shaping_copy(plaza_game *copy, const plaza_game *game) {
    if (!game->shaping) return true;
    copy->shaping = plaza_alloc(NULL, 1, sizeof *copy->shaping);
    for (uint32_t i = 0; copy->shaping && i < PLAZA_RULE_FIXTURES; i++) {
        copy->shaping->entries[i] = game->shaping->entries[i];
        json_incref(copy->shaping->entries[i].arguments);
    }
    return copy->shaping != NULL;
}

void plaza_shaping_release(plaza_game *game) {
    if (!game->shaping) return;
    for (uint32_t i = 0; i < PLAZA_RULE_FIXTURES; i++) json_decref(game->shaping->entries[i].arguments);
    plaza_hash_index_release(&game->shaping->names, NULL);
    plaza_free(NULL, game->shaping);
}
