/* What the admin API wants of the fleet. A command for a room on another server goes there as a letter, and its outcome
 * comes back as one. JSON travels as text inside those, since Redis's Lua would round its numbers. */
#include <stdlib.h>

#include "server/fleet/state.h"

enum { MOST_RELAYED = 4096, RELAY_PATIENCE_US = 30000000 };

static void break_promise(json_t *promise, plaza_status status, const char *message) {
    json_object_update_new(promise, json_pack("{si ss}", "status", status, "message", message));
}

static void blame_redis(const plaza_fleet *fleet, json_t *promise) {
    const plaza_error *trouble = plaza_directory_trouble(fleet->directory);
    break_promise(promise, PLAZA_ERR_STORE,
                  trouble->status == PLAZA_OK ? "the fleet's Redis has not answered" : trouble->message);
}

/* Takes over the value. */
static json_t *as_text(json_t *value) {
    char *text = json_dumps(value, JSON_COMPACT);
    json_t *string = text ? json_string(text) : NULL;
    free(text);
    json_decref(value);
    return string;
}

static json_t *from_text(const json_t *object, const char *key) {
    const char *text = plaza_text_at(object, key);
    return text ? json_loads(text, 0, NULL) : NULL;
}

/* ---- Operations of the directory */

/* A question that has waited too long fails before the one that holds it up, so each names its promise. */
static void keep_promise(void *context, const json_t *question, json_t *reply) {
    plaza_fleet *fleet = context;
    const char *id = plaza_text_at(question, "promise");
    json_t *promise = json_object_get(fleet->promises, id);
    if (plaza_text_at(reply, "refusal")) {
        break_promise(promise, PLAZA_ERR_LIMIT, "there may be eight announcements in two and a half seconds");
    } else if (reply) {
        json_object_set(promise, "result", reply);
    } else {
        blame_redis(fleet, promise);
    }
    json_object_del(fleet->promises, id);
}

typedef bool asker(plaza_directory *directory, json_t *question, plaza_directory_listener *listener, void *context);

/* Takes over the question. */
static bool ask_for(plaza_fleet *fleet, asker *ask, json_t *question, json_t *promise) {
    const plaza_hex id = plaza_hex_of(plaza_random_next(&fleet->random));
    if (json_object_set_new(question, "promise", json_string(id.text)) != 0 ||
        json_object_set(fleet->promises, id.text, promise) != 0) {
        json_decref(question);
        return false;
    }
    if (ask(fleet->directory, question, keep_promise, fleet)) return true;
    json_object_del(fleet->promises, id.text);
    return false;
}

plaza_status plaza_fleet_ask(plaza_fleet *fleet, json_t *question, json_t **promise, plaza_error *error) {
    json_t *made = json_object();
    if (!ask_for(fleet, plaza_directory_ask, question, made)) {
        json_decref(made);
        return PLAZA_OUT_OF_MEMORY(error);
    }
    *promise = made;
    return PLAZA_OK;
}

/* The kick is stored already, so it is carried out however long Redis takes. */
void plaza_errands_kick(void *context, const char *account, const char *message, bool expelled, json_t *promise) {
    plaza_fleet *fleet = context;
    json_t *question =
        json_pack("{ss ss ss sb}", "op", "kick", "account", account, "message", message, "expelled", expelled);
    if (!ask_for(fleet, plaza_directory_insist, question, promise)) {
        break_promise(promise, PLAZA_ERR_MEMORY, "out of memory");
    }
}

/* ---- Commands */

/* NULL unless it is here. */
static plaza_game *find_life(const plaza_fleet *fleet, const char *room, const char *account) {
    const plaza_tenancy *tenancy =
        room ? plaza_tenancy_find(fleet, room) : plaza_tenancy_of(fleet, account, &(plaza_visitor){0});
    return tenancy && tenancy->hall ? tenancy->hall->life : NULL;
}

/* Runs the letter's command. Its outcome goes to `reply_to`, when there is one. */
static void serve(plaza_fleet *fleet, plaza_game *life, const json_t *letter) {
    const plaza_command *command =
        plaza_text_at(letter, "name") ? plaza_game_find_command(plaza_text_at(letter, "name")) : NULL;
    json_t *arguments = from_text(letter, "arguments"), *promise = NULL;
    plaza_error error;
    if (!life && command && plaza_command_is_roomless(command)) life = fleet->service->hall.life;
    plaza_status status = life && command && arguments ? plaza_game_command(life, command, arguments, &promise, &error)
                                                       : PLAZA_FAIL(&error, PLAZA_ERR_SERVER_BUSY,
                                                                    "the room or the person is on the move; try again");
    if (status != PLAZA_OK) break_promise(promise = json_object(), status, error.message);
    json_array_append_new(fleet->served,
                          json_pack("{so sO sO}", "promise", promise, "server", json_object_get(letter, "reply_to"),
                                    "id", json_object_get(letter, "id")));
    json_decref(arguments);
}

/* The promise, if it is still open. The caller takes over the reference. */
static json_t *take_relayed(plaza_fleet *fleet, const char *id) {
    json_t *promise = id ? json_incref(json_object_get(json_object_get(fleet->relayed, id), "promise")) : NULL;
    if (promise) json_object_del(fleet->relayed, id);
    return promise;
}

static void on_relayed(void *context, const json_t *question, json_t *reply) {
    plaza_fleet *fleet = context;
    const json_t *letter = json_object_get(question, "letter");
    const char *room = plaza_text_at(question, "room");
    if (json_is_true(json_object_get(reply, "delivered"))) return;
    if (reply && !room && plaza_command_is_roomless(plaza_game_find_command(plaza_text_at(letter, "name")))) {
        serve(fleet, NULL, letter);
        return;
    }
    json_t *promise = take_relayed(fleet, plaza_text_at(letter, "id"));
    if (reply) {
        break_promise(promise, PLAZA_ERR_STALE_ID,
                      room ? "the fleet has no such room" : "the account is in no room of the fleet");
    } else {
        blame_redis(fleet, promise);
    }
    json_decref(promise);
}

static plaza_status relay(plaza_fleet *fleet, json_t *letter, json_t **promise, plaza_error *error) {
    plaza_hex id = plaza_hex_of(plaza_random_next(&fleet->random));
    json_object_update_new(letter,
                           json_pack("{ss ss ss}", "kind", "command", "id", id.text, "reply_to", fleet->id.text));
    json_t *question = json_pack("{ss sO* sO* so}", "op", "tell", "room", json_object_get(letter, "room"), "account",
                                 json_object_get(letter, "account"), "letter", letter);
    json_t *entry = json_pack("{s{} sI}", "promise", "until_us", (json_int_t)fleet->now_us + RELAY_PATIENCE_US);
    json_object_set_new(fleet->relayed, id.text, entry);
    if (!plaza_directory_ask(fleet->directory, question, on_relayed, fleet)) return PLAZA_OUT_OF_MEMORY(error);
    *promise = json_incref(json_object_get(json_object_get(fleet->relayed, id.text), "promise"));
    return *promise ? PLAZA_OK : PLAZA_OUT_OF_MEMORY(error);
}

plaza_status plaza_fleet_command(plaza_fleet *fleet, const char *room, const char *name, json_t *arguments,
                                 json_t **promise, plaza_error *error) {
    const plaza_command *command = plaza_game_find_command(name);
    const char *account = *room ? NULL : plaza_text_at(arguments, "account");
    plaza_game *life = find_life(fleet, *room ? room : NULL, account);
    if (!*room && !account && plaza_command_is_roomless(command)) life = fleet->service->hall.life;
    if (life) return plaza_game_command(life, command, arguments, promise, error);
    if (!*room && !account) {
        return PLAZA_FAIL(error, PLAZA_ERR_ARGUMENT, "in a fleet this needs ?room=ID; /v1/fleet lists the rooms");
    }
    if (!plaza_text_is_plain(room, sizeof(plaza_hex))) {
        return PLAZA_FAIL(error, PLAZA_ERR_STALE_ID, "the fleet has no such room");
    }
    if (json_object_size(fleet->relayed) >= MOST_RELAYED) {
        return PLAZA_FAIL(error, PLAZA_ERR_LIMIT, "%d commands are waiting for other servers", MOST_RELAYED);
    }
    return relay(fleet,
                 json_pack("{ss so ss* ss*}", "name", name, "arguments", as_text(json_incref(arguments)), "room",
                           *room ? room : NULL, "account", account),
                 promise, error);
}

static void on_outcome(plaza_fleet *fleet, const char *id, json_t *outcome) {
    json_t *promise = take_relayed(fleet, id);
    json_object_update(promise, outcome);
    json_decref(promise);
}

void plaza_errands_read(plaza_fleet *fleet, const char *kind, const json_t *letter) {
    if (strcmp(kind, "command") == 0) {
        serve(fleet, find_life(fleet, plaza_text_at(letter, "room"), plaza_text_at(letter, "account")), letter);
    }
    if (strcmp(kind, "outcome") != 0) return;
    json_t *outcome = from_text(letter, "outcome");
    on_outcome(fleet, plaza_text_at(letter, "id"), outcome);
    json_decref(outcome);
}

static void answer(plaza_fleet *fleet, const char *server, const char *id, json_t *outcome) {
    if (server && strcmp(server, fleet->id.text) == 0) {
        on_outcome(fleet, id, outcome);
        return;
    }
    plaza_directory_ask(fleet->directory,
                        json_pack("{ss ss s{ss ss so}}", "op", "tell", "server", server, "letter", "kind", "outcome",
                                  "id", id, "outcome", as_text(json_incref(outcome))),
                        NULL, NULL);
}

void plaza_errands_advance(plaza_fleet *fleet) {
    for (size_t i = json_array_size(fleet->served); i > 0; i--) {
        json_t *entry = json_array_get(fleet->served, i - 1), *promise = json_object_get(entry, "promise");
        if (json_object_size(promise) == 0) continue;
        answer(fleet, plaza_text_at(entry, "server"), plaza_text_at(entry, "id"), promise);
        json_array_remove(fleet->served, i - 1);
    }
    /* An object keeps the order of insertion. */
    for (void *oldest; (oldest = json_object_iter(fleet->relayed));) {
        if (json_integer_value(json_object_get(json_object_iter_value(oldest), "until_us")) > fleet->now_us) break;
        json_object_del(fleet->relayed, json_object_iter_key(oldest));
    }
}
