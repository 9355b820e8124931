#include "server/game/saving.h"

#include <stdlib.h>

#include "server/game/bodies.h"
#include "server/game/restoring.h"
#include "server/game/rules.h"
#include "server/game/shaping.h"
#include "server/game/subjects.h"
#include "server/game/travel.h"
#include "server/game/venues.h"

enum { MIN_TASK_BYTES = 16384, BYTES_PER_COMMAND = 1024 };

struct plaza_saving {
    plaza_game *game;
    json_t *world, *commands, *people; /* `world` holds the other two. `people` may be NULL. */
    bool incomplete;                   /* Memory has run out. */
    uint32_t part, index;              /* How far the world has been described. */

    /* The exit and leave events of everyone present. They are taken in one tick, where JSON would be too slow. */
    struct departure {
        plaza_cause cause;
        const char *venue; /* The park's own string. A leave event has neither a venue nor a zone. */
        char zone[PLAZA_PARK_NAME_MAX + 1], account[PLAZA_MAX_ACCOUNT + 1];
    } * departures;
    uint32_t departure_count, departure_capacity;

    bool submitted;
    plaza_task task;
    plaza_saved_room saved;
    plaza_error outcome;
};

static void append(struct plaza_saving *saving, const char *name, json_t *arguments, json_t *extras) {
    saving->incomplete |= json_array_append_new(saving->commands, json_pack("[soo*]", name, arguments, extras)) != 0;
}

/* ---- Departures. A room that is restored from a checkpoint has lost its players, and its script must hear them go. */

static void note_departures(struct plaza_saving *saving, const plaza_player *player) {
    const plaza_park *park = saving->game->world->park;
    size_t count = saving->departure_count + player->zone_count + 1;
    struct departure *all = plaza_reserve(NULL, saving->departures, &saving->departure_capacity, count, sizeof *all);
    saving->incomplete |= !all;
    if (!all) return;
    saving->departures = all;
    struct departure leave = {.cause = player->leave};
    plaza_text_copy(leave.account, sizeof leave.account, plaza_player_account(player));
    for (uint32_t i = player->zone_count; i > 0; i--) {
        const struct plaza_zone_presence *presence = &player->zones[i - 1];
        struct departure *next = &all[saving->departure_count++];
        *next = leave;
        next->cause = presence->exit;
        plaza_text_copy(next->zone, sizeof next->zone, park->fixtures[presence->zone].spec.name);
        next->venue = plaza_venue_crossed(saving->game, player, presence->venue, i - 1);
    }
    all[saving->departure_count++] = leave;
}

static void describe_departures(struct plaza_saving *saving) {
    for (uint32_t i = 0; i < saving->departure_count; i++) {
        const struct departure *at = &saving->departures[i];
        json_t *event =
            json_pack("{ss ss* ss*}", "account", at->account, "zone", *at->zone ? at->zone : NULL, "venue", at->venue);
        const char *name = plaza_event_names[*at->zone ? PLAZA_ON_EXIT : PLAZA_ON_LEAVE];
        json_t *entry = json_pack("[soI]", name, event, (json_int_t)at->cause);
        saving->incomplete |= json_array_append_new(json_object_get(saving->world, "events"), entry) != 0;
    }
}

/* ---- The world, as the commands that would make it, each with extras that no argument can give. Each function
 * returns false when `index` is past the last item of its kind. */

static json_t *version_of(const plaza_subject *subject) {
    return json_pack("{sI}", "version", (json_int_t)subject->version);
}

static json_t *attributes_of(const plaza_subject *subject) {
    return plaza_fields_to_json(subject->attributes, subject->count);
}

static bool save_park(struct plaza_saving *saving, uint32_t index) {
    const plaza_game *game = saving->game;
    if (index > 0) return false;
    if (game->schema.source) append(saving, "define", json_incref(game->schema.source), NULL);
    append(saving, "set", json_pack("{sb so}", "park", true, "attributes", attributes_of(&game->park)),
           version_of(&game->park));
    return true;
}

static bool save_fixture(struct plaza_saving *saving, uint32_t index) {
    if (!saving->game->shaping || index >= PLAZA_RULE_FIXTURES) return false;
    const char *command;
    json_t *arguments = plaza_shaping_describe(saving->game, index, &command);
    if (arguments) append(saving, command, arguments, NULL);
    return true;
}

static bool save_platform(struct plaza_saving *saving, uint32_t index) {
    if (index >= saving->game->world->park->info.platform_count) return false;
    json_t *arguments = plaza_shaping_describe_platform(saving->game, index + 1);
    if (arguments) append(saving, "platform", arguments, NULL);
    return true;
}

static bool save_venue(struct plaza_saving *saving, uint32_t index) {
    const plaza_park *park = saving->game->world->park;
    if (index >= park->info.venue_count) return false;
    const plaza_venue_setup *setup = saving->game->venues[index].setup;
    if (!setup) return true;
    append(saving, "venue",
           json_pack("{ss sI sb so so}", "name", park->venues[index].name, "capacity", (json_int_t)setup->capacity,
                     "teleport", setup->teleport, "arrival", plaza_vec3_to_json(setup->arrival.position), "attributes",
                     attributes_of(&setup->subject)),
           json_pack("{sI so}", "version", (json_int_t)setup->subject.version, "position",
                     plaza_vec3_to_json(park->venues[index].position)));
    return true;
}

static bool save_prop(struct plaza_saving *saving, uint32_t index) {
    if (index >= saving->game->props_used) return false;
    const plaza_game_prop *prop = &saving->game->props[index];
    if (!prop->subject.id) return true;
    append(saving, "prop",
           json_pack("{ss ss* so sf sf so}", "name", prop->name, "model", *prop->model ? prop->model : NULL, "position",
                     plaza_vec3_to_json(prop->position), "yaw", (double)prop->yaw, "reach", (double)prop->reach,
                     "attributes", attributes_of(&prop->subject)),
           version_of(&prop->subject));
    return true;
}

static bool save_npc(struct plaza_saving *saving, uint32_t index) {
    if (index >= saving->game->npcs_used) return false;
    const plaza_npc *npc = &saving->game->npcs[index];
    if (!npc->avatar.subject.id) return true;
    json_t *route = json_array();
    for (uint32_t i = 0; i < npc->point_count; i++) { /* From the point that the NPC last passed. */
        plaza_vec3 point = npc->route[(npc->next + npc->point_count - 1 + i) % npc->point_count];
        saving->incomplete |= json_array_append_new(route, plaza_vec3_to_json(point)) != 0;
    }
    append(saving, "npc",
           json_pack("{ss so sf sf sf so}", "name", npc->name, "route", route, "speed", (double)npc->speed, "pause_s",
                     (double)npc->pause_ms / 1000, "yaw", (double)npc->pose.yaw, "attributes",
                     plaza_avatar_describe(saving->game, &npc->avatar)),
           version_of(&npc->avatar.subject));
    return true;
}

static bool save_body(struct plaza_saving *saving, uint32_t index) {
    const plaza_room_bodies *bodies = saving->game->world->bodies;
    if (!bodies || index >= bodies->used) return false;
    json_t *extras, *arguments = plaza_body_describe(saving->game, index, &extras);
    if (arguments) append(saving, "body", arguments, extras);
    return true;
}

static bool save_performer(struct plaza_saving *saving, uint32_t index) {
    if (index >= saving->game->performer_count) return false;
    const plaza_performer *performer = &saving->game->performers[index];
    append(saving, "feature", json_pack("{ss}", performer->is_npc ? "npc" : "account", performer->name), NULL);
    return true;
}

static bool save_timer(struct plaza_saving *saving, uint32_t index) {
    if (index >= saving->game->timers.count) return false;
    const plaza_timer *timer = &saving->game->timers.list[index];
    double left_s = (double)PLAZA_MAX(timer->due_ms - plaza_game_now_ms(saving->game), 0) / 1000;
    append(saving, "timer",
           json_pack("{ss sf sf sb sO*}", "name", timer->name, "seconds",
                     timer->period_ms ? (double)timer->period_ms / 1000 : left_s, "first_s", left_s, "repeats",
                     timer->period_ms != 0, "data", timer->data),
           json_pack("{sI}", "cause", (json_int_t)timer->cause));
    return true;
}

static bool save_player(struct plaza_saving *saving, uint32_t index) {
    if (!saving->people || index >= saving->game->sessions->used) return false;
    const plaza_player *player = &saving->game->players[index];
    if (!player->session) return true;
    json_t *carried = plaza_pack_carried_state(saving->game, player);
    saving->incomplete |= json_object_set_new(saving->people, plaza_player_account(player), carried) != 0;
    return true;
}

static bool (*const parts[])(struct plaza_saving *,
                             uint32_t) = {save_park, save_fixture, save_platform,  save_venue, save_prop,
                                          save_npc,  save_body,    save_performer, save_timer, save_player};

/* ---- The save */

/* On the worker. */
static void encode(void *context) {
    struct plaza_saving *saving = context;
    plaza_script_state state;
    describe_departures(saving);
    if (saving->incomplete) {
        (void)PLAZA_OUT_OF_MEMORY(&saving->outcome);
    } else if (!saving->game->rules) {
        plaza_save_encode(saving->world, &saving->game->inherited, &saving->saved, &saving->outcome);
    } else if (plaza_rules_save(saving->game, &state, &saving->outcome) == PLAZA_OK) {
        plaza_save_encode(saving->world, &state, &saving->saved, &saving->outcome);
        free(state.data);
    }
    json_decref(saving->world);
    saving->world = NULL;
}

bool plaza_game_is_paused(const plaza_game *game) {
    return game->opening || plaza_restoring_is_active(game) || plaza_rules_are_loading(game) ||
           plaza_saving_is_active(game);
}

plaza_status plaza_game_begin_save(plaza_game *game, json_t *people, plaza_error *error) {
    if (game->saving || plaza_game_is_paused(game) || !plaza_worker_is_available(plaza_game_worker(game))) {
        return PLAZA_FAIL(error, PLAZA_ERR_SERVER_BUSY, "the script or the worker is busy");
    }
    struct plaza_saving *saving = calloc(1, sizeof *saving);
    json_t *world = saving ? json_pack("{sI so s[] so so*}", "time", (json_int_t)game->runtime->unix_s(), "origin",
                                       plaza_rules_origin(game, game->built_by), "commands", "events",
                                       plaza_events_describe(game), "people", json_copy(people))
                           : NULL;
    if (!world) {
        free(saving);
        return PLAZA_OUT_OF_MEMORY(error);
    }
    *saving = (struct plaza_saving){game, world, json_object_get(world, "commands"),
                                    .people = json_object_get(world, "people")};
    for (uint32_t i = 0; game->rules && i < game->sessions->used; i++) {
        if (game->players[i].joined) note_departures(saving, &game->players[i]);
    }
    game->causes.before_save = game->causes.used.count;
    game->saving = saving;
    game->changed = false;
    game->retired |= people != NULL;
    return PLAZA_OK;
}

bool plaza_saving_is_active(const plaza_game *game) {
    return game->saving && !plaza_task_is_done(&game->saving->task);
}

bool plaza_saving_advance(plaza_game *game, int64_t until_us) {
    struct plaza_saving *saving = game->saving;
    if (!saving || saving->submitted) return false;
    while (saving->part < PLAZA_COUNT(parts)) {
        if (game->runtime->steady_us() >= until_us) return true;
        if (parts[saving->part](saving, saving->index++)) continue;
        saving->part++;
        saving->index = 0;
    }
    size_t bytes = plaza_rules_memory(game) + game->inherited.size +
                   saving->departure_count * sizeof *saving->departures +
                   json_array_size(saving->commands) * BYTES_PER_COMMAND;
    saving->task = (plaza_task){encode, saving, PLAZA_MAX(bytes, MIN_TASK_BYTES), .next = NULL};
    saving->submitted = true;
    plaza_worker_submit(plaza_game_worker(game), &saving->task);
    return false;
}

bool plaza_game_poll_save(plaza_game *game, plaza_saved_room *saved, plaza_error *outcome) {
    if (!game->saving || plaza_saving_is_active(game)) return false;
    *saved = game->saving->saved;
    *outcome = game->saving->outcome;
    game->saving->saved.data = NULL;
    plaza_saving_release(game);
    return true;
}

void plaza_saving_finish(plaza_game *game) {
    plaza_saving_advance(game, INT64_MAX);
    if (game->saving) plaza_worker_wait(plaza_game_worker(game), &game->saving->task);
}

void plaza_saving_release(plaza_game *game) {
    struct plaza_saving *saving = game->saving;
    if (!saving) return;
    if (saving->submitted) plaza_worker_wait(plaza_game_worker(game), &saving->task);
    json_decref(saving->world);
    plaza_free(NULL, saving->departures);
    free(saving->saved.data);
    free(saving);
    game->saving = NULL;
}

bool plaza_game_has_changed(const plaza_game *game) {
    return game->changed || (game->rules && game->events.count > 0);
}
