#include "server/fleet/admin_relay.h"

#include <stdlib.h>

#include "server/fleet/rooms.h"
#include "server/game/commands.h"

enum { MOST_RELAYED = 4096, RELAY_TIMEOUT_US = 30000000 };

static void reject_promise(json_t *promise, plaza_status status, const char *message) {
    json_object_update_new(promise, json_pack("{si ss}", "status", status, "message", message));
}

static void reject_for_redis(const plaza_fleet *fleet, json_t *promise) {
    const plaza_error *trouble = plaza_directory_trouble(fleet->directory);
    reject_promise(promise, PLAZA_ERR_STORE,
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

/* Operations can time out in any order, so each names its promise. */
static void resolve_promise(void *context, const json_t *operation, json_t *reply) {
    plaza_fleet *fleet = context;
    const char *id = plaza_text_at(operation, "promise");
    json_t *promise = json_object_get(fleet->promises, id);
    if (plaza_text_at(reply, "refusal")) {
        reject_promise(promise, PLAZA_ERR_LIMIT, "there may be eight announcements in two and a half seconds");
    } else if (reply) {
        json_object_set(promise, "result", reply);
    } else {
        reject_for_redis(fleet, promise);
    }
    json_object_del(fleet->promises, id);
}

typedef bool call_function(plaza_directory *directory, json_t *operation, plaza_directory_callback *callback,
                           void *context);

/* Takes over the operation. */
static bool call_for(plaza_fleet *fleet, call_function *call, json_t *operation, json_t *promise) {
    const plaza_hex id = plaza_hex_of(plaza_random_next(&fleet->random));
    if (json_object_set_new(operation, "promise", json_string(id.text)) != 0 ||
        json_object_set(fleet->promises, id.text, promise) != 0) {
        json_decref(operation);
        return false;
    }
    if (call(fleet->directory, operation, resolve_promise, fleet)) return true;
    json_object_del(fleet->promises, id.text);
    return false;
}

plaza_status plaza_relay_ask(plaza_fleet *fleet, json_t *operation, json_t **promise, plaza_error *error) {
    json_t *made = json_object();
    if (!call_for(fleet, plaza_directory_call, operation, made)) {
        json_decref(made);
        return PLAZA_OUT_OF_MEMORY(error);
    }
    *promise = made;
    return PLAZA_OK;
}

/* The kick is stored already, so it is carried out however long Redis takes. */
void plaza_relay_kick(plaza_fleet *fleet, const char *account, const char *message, bool expelled, json_t *promise) {
    json_t *operation =
        json_pack("{ss ss ss sb}", "op", "kick", "account", account, "message", message, "expelled", expelled);
    if (!call_for(fleet, plaza_directory_call_until_done, operation, promise)) {
        reject_promise(promise, PLAZA_ERR_MEMORY, "out of memory");
    }
}

/* ---- Commands */

/* NULL unless the room is on this server. */
static plaza_game *find_game(const plaza_fleet *fleet, const char *id, const char *account) {
    const plaza_room *room = id ? plaza_rooms_find(fleet, id) : plaza_rooms_find_account(fleet, account, NULL);
    return room ? room->game : NULL;
}

/* Runs the message's command. Its outcome goes to `reply_to`, when there is one. */
static void serve(plaza_fleet *fleet, plaza_game *game, const json_t *message) {
    const plaza_command *command =
        plaza_text_at(message, "name") ? plaza_game_find_command(plaza_text_at(message, "name")) : NULL;
    json_t *arguments = from_text(message, "arguments"), *promise = NULL;
    plaza_error error;
    if (!game && command && command->roomless) game = fleet->rooms->game;
    plaza_status status = game && command && arguments ? plaza_game_command(game, command, arguments, &promise, &error)
                                                       : PLAZA_FAIL(&error, PLAZA_ERR_SERVER_BUSY,
                                                                    "the room or the person is on the move; try again");
    if (status != PLAZA_OK) reject_promise(promise = json_object(), status, error.message);
    json_array_append_new(fleet->served,
                          json_pack("{so sO sO}", "promise", promise, "server", json_object_get(message, "reply_to"),
                                    "id", json_object_get(message, "id")));
    json_decref(arguments);
}

/* The promise, if it is still open. The caller takes over the reference. */
static json_t *take_relayed(plaza_fleet *fleet, const char *id) {
    json_t *promise = id ? json_incref(json_object_get(json_object_get(fleet->relayed, id), "promise")) : NULL;
    if (promise) json_object_del(fleet->relayed, id);
    return promise;
}

static void on_relayed(void *context, const json_t *operation, json_t *reply) {
    plaza_fleet *fleet = context;
    const json_t *message = json_object_get(operation, "letter");
    const char *room = plaza_text_at(operation, "room");
    if (json_is_true(json_object_get(reply, "delivered"))) return;
    if (reply && !room && plaza_game_find_command(plaza_text_at(message, "name"))->roomless) {
        serve(fleet, NULL, message);
        return;
    }
    json_t *promise = take_relayed(fleet, plaza_text_at(message, "id"));
    if (reply) {
        reject_promise(promise, PLAZA_ERR_STALE_ID,
                       room ? "the fleet has no such room" : "the account is in no room of the fleet");
    } else {
        reject_for_redis(fleet, promise);
    }
    json_decref(promise);
}

static plaza_status relay(plaza_fleet *fleet, json_t *message, json_t **promise, plaza_error *error) {
    plaza_hex id = plaza_hex_of(plaza_random_next(&fleet->random));
    json_object_update_new(
        message, json_pack("{ss ss ss}", "kind", "command", "id", id.text, "reply_to", fleet->config.id.text));
    json_t *operation = json_pack("{ss sO* sO* so}", "op", "tell", "room", json_object_get(message, "room"), "account",
                                  json_object_get(message, "account"), "letter", message);
    json_t *entry = json_pack("{s{} sI}", "promise", "until_us", (json_int_t)fleet->now_us + RELAY_TIMEOUT_US);
    json_object_set_new(fleet->relayed, id.text, entry);
    if (!plaza_directory_call(fleet->directory, operation, on_relayed, fleet)) return PLAZA_OUT_OF_MEMORY(error);
    *promise = json_incref(json_object_get(json_object_get(fleet->relayed, id.text), "promise"));
    return *promise ? PLAZA_OK : PLAZA_OUT_OF_MEMORY(error);
}

plaza_status plaza_relay_command(plaza_fleet *fleet, const char *room, const char *name, json_t *arguments,
                                 json_t **promise, plaza_error *error) {
    const plaza_command *command = plaza_game_find_command(name);
    const char *account = *room ? NULL : plaza_text_at(arguments, "account");
    plaza_game *game = find_game(fleet, *room ? room : NULL, account);
    if (!game && !*room && (!fleet->directory || (!account && command->roomless))) game = fleet->rooms->game;
    if (game) return plaza_game_command(game, command, arguments, promise, error);
    if (!*room && !account) {
        return PLAZA_FAIL(error, PLAZA_ERR_ARGUMENT, "in a fleet this needs ?room=ID; /v1/fleet lists the rooms");
    }
    if (!fleet->directory || !plaza_text_is_plain(room, sizeof(plaza_hex))) {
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

void plaza_relay_read(plaza_fleet *fleet, const char *kind, const json_t *message) {
    if (strcmp(kind, "command") == 0) {
        serve(fleet, find_game(fleet, plaza_text_at(message, "room"), plaza_text_at(message, "account")), message);
    }
    if (strcmp(kind, "outcome") != 0) return;
    json_t *outcome = from_text(message, "outcome");
    on_outcome(fleet, plaza_text_at(message, "id"), outcome);
    json_decref(outcome);
}

static void answer(plaza_fleet *fleet, const char *server, const char *id, json_t *outcome) {
    if (server && strcmp(server, fleet->config.id.text) == 0) {
        on_outcome(fleet, id, outcome);
        return;
    }
    plaza_directory_call(fleet->directory,
                         json_pack("{ss ss s{ss ss so}}", "op", "tell", "server", server, "letter", "kind", "outcome",
                                   "id", id, "outcome", as_text(json_incref(outcome))),
                         NULL, NULL);
}

void plaza_relay_advance(plaza_fleet *fleet) {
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
