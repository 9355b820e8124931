#include "server/game/transactions.h"

#include <stdlib.h>

#include "server/game/attributes.h"
#include "server/game/causes.h"
#include "server/game/event_queue.h"
#include "server/game/requests.h"
#include "server/game/subjects.h"

enum { DEFAULT_KEEP_MS = 7 * 86400 * 1000, MAX_KEEP_S = 10 * 366 * 86400 };

#define OPTION_KEYS "key", "keep_s", "request", "tag"

/* The owner of a submitted transaction: everything that waits for the outcome. */
typedef struct pending_transaction {
    uint64_t pending;
    const char *command; /* The command, the arguments and the promise are NULL for a client's request. */
    json_t *arguments, *promise;
    json_t *event; /* With a stream: the event if the transaction is applied, and its text for the outbox. */
    char *event_text;
    plaza_cause cause;
    bool has_key_of_cause;
} pending_transaction;

plaza_change plaza_change_of(const char *account, plaza_change_kind kind) {
    plaza_change change;
    memset(&change, 0, sizeof change);
    plaza_text_copy(change.account, sizeof change.account, account);
    change.kind = kind;
    change.most = PLAZA_MAX_INTEGER;
    return change;
}

uint32_t plaza_split_off_stored(const plaza_game *game, const plaza_player *player, plaza_fields *changes,
                                plaza_change stored[PLAZA_MAX_FIELDS]) {
    uint32_t count = 0, kept = 0;
    for (uint32_t i = 0; i < changes->count; i++) {
        if (!plaza_attribute_is_stored(game, changes->list[i].key)) {
            changes->list[kept++] = changes->list[i];
            continue;
        }
        stored[count] = plaza_change_of(plaza_player_account(player), PLAZA_CHANGE_ATTRIBUTE);
        stored[count++].attribute = changes->list[i];
    }
    changes->count = kept;
    return count;
}

void plaza_transaction_abandon(void *owner) {
    pending_transaction *self = owner;
    json_decref(self->arguments);
    json_decref(self->promise);
    json_decref(self->event);
    free(self->event_text);
    free(self);
}

static uint64_t hash_key(const char *key) {
    return *key ? plaza_hash_text(key) | 1 : 0;
}

static json_t *describe_result(const plaza_transaction_result *result) {
    const plaza_account *found = result->found;
    if (!found) return json_pack("{sb}", "repeated", result->repeated);
    json_t *attributes = plaza_fields_to_json(found->attributes.list, found->attributes.count);
    json_object_update_new(attributes, plaza_fields_to_json(found->looks.list, found->looks.count));
    json_t *relations = json_object();
    for (const plaza_account_contact *at = found->contacts; at < found->contacts + found->contact_count; at++) {
        const char *relation = at->relation == PLAZA__CONTACT__RELATION__BLOCKED ? "blocked" : "pinned";
        json_object_set_new(relations, at->account, json_pack("{ss ss}", "relation", relation, "name", at->name));
    }
    json_t *json = json_pack("{so so}", "attributes", attributes, "relations", relations);
    plaza_add_holdings(json, found);
    return json;
}

static json_t *describe_event(const pending_transaction *self, const plaza_transaction_result *result) {
    const plaza_error *outcome = &result->outcome;
    json_t *event = outcome->status == PLAZA_OK ? describe_result(result)
                                                : json_pack("{ss ss ss*}", "error", plaza_status_name(outcome->status),
                                                            "message", outcome->message, "account", result->refused_by);
    json_object_set_new(event, "ok", json_boolean(outcome->status == PLAZA_OK));
    json_object_set_new(event, "command", json_string(self->command));
    json_object_set(event, "arguments", self->arguments);
    json_object_set(event, "tag", json_object_get(self->arguments, "tag"));
    json_object_set(event, "request", json_object_get(self->arguments, "request"));
    return event;
}

static plaza_status attach_event(plaza_game *game, pending_transaction *self, plaza_transaction *transaction,
                                 plaza_error *error) {
    if (!game->config.stream || !self->command || !transaction->change_count) return PLAZA_OK;
    self->event = describe_event(self, &(plaza_transaction_result){0});
    plaza_status status = plaza_event_stream_prepare(game, self->event, &self->event_text, error);
    transaction->event_id = json_string_value(json_object_get(self->event, "id"));
    transaction->event = self->event_text;
    return status;
}

static plaza_status submit(plaza_game *game, plaza_transaction transaction, pending_transaction initial,
                           plaza_error *error) {
    pending_transaction *self = transaction.owner = malloc(sizeof *self);
    if (!self) return PLAZA_OUT_OF_MEMORY(error);
    *self = initial;
    json_incref(self->arguments);
    json_incref(self->promise);
    plaza_status status = attach_event(game, self, &transaction, error);
    if (status == PLAZA_OK) status = plaza_accounts_submit(game->accounts, &transaction, error);
    plaza_pending_request *pending = plaza_pending_find(game, initial.pending);
    if (pending) {
        pending->storing = true;
        pending->storing_key = hash_key(transaction.key);
    }
    /* A failure to submit is reported like any other outcome, where a script looks for it. */
    if (status != PLAZA_OK) plaza_transaction_finish(game, self, &(plaza_transaction_result){.outcome = *error});
    return PLAZA_OK;
}

plaza_status plaza_store_for_request(plaza_request_context *request, const plaza_change *changes, uint32_t count) {
    const plaza_pending_request *pending = plaza_pending_open(request, PLAZA_DEFAULT_REQUEST_MS, NULL, 0);
    if (!pending) return request->error->status;
    return submit(request->game, (plaza_transaction){.key = "", .changes = changes, .change_count = count},
                  (pending_transaction){.pending = pending->id}, request->error);
}

static uint64_t hash_accounts(const plaza_transaction *transaction) {
    if (transaction->account) return plaza_hash_text(transaction->account) + 1;
    uint64_t sum = 0;
    for (uint32_t i = 0; i < transaction->change_count; i++) {
        const char *account = transaction->changes[i].account;
        uint32_t first = 0;
        while (strcmp(transaction->changes[first].account, account) != 0) first++;
        if (first == i) sum += plaza_hash_text(account);
    }
    return sum;
}

plaza_status plaza_store_for_call(plaza_call *call, plaza_transaction transaction) {
    plaza_json request = plaza_json_optional(&call->body, "request");
    uint64_t id = (uint64_t)plaza_read_integer(&request, 0, PLAZA_MAX_INTEGER, 0);
    transaction.key = plaza_read_optional_text(&call->body, "key", PLAZA_MAX_TRANSACTION_KEY);
    transaction.keep_s = (uint32_t)(plaza_read_ms(&call->body, "keep_s", 1, MAX_KEEP_S, DEFAULT_KEEP_MS) / 1000);
    if (plaza_call_status(call) != PLAZA_OK) return plaza_call_status(call);
    const plaza_pending_request *pending = plaza_pending_find(call->game, id);
    if (pending && pending->offeree) return PLAZA_FAIL(call->error, PLAZA_ERR_STALE_ID, "there is no such request");
    if (pending && pending->storing && (!*transaction.key || hash_key(transaction.key) != pending->storing_key)) {
        return PLAZA_FAIL(call->error, PLAZA_ERR_ARGUMENT, "request: waits for another transaction; make the two one");
    }
    pending_transaction initial = {id, call->name, call->body.value, call->promise,
                                   .cause = plaza_cause_derive(call->game, hash_accounts(&transaction))};
    const plaza_cause_key key = plaza_cause_to_key(initial.cause);
    initial.has_key_of_cause = initial.cause && !*transaction.key && transaction.change_count;
    if (initial.has_key_of_cause) transaction.key = key.text;
    plaza_status status = submit(call->game, transaction, initial, call->error);
    call->deferred = status == PLAZA_OK;
    return status;
}

/* ---- Outcomes */

static void resolve_promise(json_t *promise, const plaza_transaction_result *result) {
    plaza_error error = result->outcome;
    if (error.status == PLAZA_OK) {
        json_object_set_new(promise, "result", describe_result(result));
        return;
    }
    if (result->refused_by) plaza_error_prefix(&error, result->refused_by);
    json_object_update_new(promise, json_pack("{si ss}", "status", error.status, "message", error.message));
}

void plaza_transaction_finish(plaza_game *game, void *owner, const plaza_transaction_result *result) {
    pending_transaction *self = owner;
    plaza_status status = result->outcome.status;
    game->runtime->counters.transactions += !result->found;
    game->runtime->counters.failed_transactions += status != PLAZA_OK;
    if (self->has_key_of_cause) plaza_causes_mark_used(game, self->cause);
    if (self->promise) resolve_promise(self->promise, result);
    if (self->command && (game->config.stream || plaza_rules_have_handler(game, PLAZA_ON_STORED))) {
        /* An applied transaction has the very event that is in the outbox. Any other outcome keeps only the id. */
        bool applied = self->event && status == PLAZA_OK && !result->repeated;
        json_t *event = applied ? json_incref(self->event) : describe_event(self, result);
        if (!applied) json_object_set(event, "id", json_object_get(self->event, "id"));
        plaza_events_add(game,
                         (plaza_queued_event){event, self->pending, PLAZA_ON_STORED, status, .cause = self->cause});
    } else {
        plaza_pending_settle(game, plaza_pending_find(game, self->pending), &result->outcome);
    }
    plaza_transaction_abandon(self);
}

/* ---- Commands */

typedef struct change_list {
    uint32_t count;
    plaza_change changes[PLAZA_MAX_CHANGES];
} change_list;

/* NULL after failing the node. */
static plaza_change *add_change(change_list *entries, const plaza_json *node, const char *account,
                                plaza_change_kind kind) {
    if (entries->count == PLAZA_MAX_CHANGES) {
        plaza_json_fail(node, "a transaction may have %d changes", PLAZA_MAX_CHANGES);
        return NULL;
    }
    entries->changes[entries->count] = plaza_change_of(account, kind);
    return &entries->changes[entries->count++];
}

/* The amounts are from `least` up, and are multiplied by `sign`. */
static void read_amounts(change_list *entries, const plaza_json *object, const char *key, const char *account,
                         int64_t least, int64_t sign) {
    plaza_json node = plaza_json_optional(object, key), caps = plaza_json_optional(object, "most"), member = {0};
    plaza_json_is_object(&caps);
    while (plaza_next_member(&node, &member)) {
        plaza_json most = plaza_json_optional(&caps, member.key);
        plaza_change *change = add_change(entries, &member, account, PLAZA_CHANGE_HOLDING);
        if (!change) return;
        plaza_text_copy(change->holding.name, sizeof change->holding.name, member.key);
        change->holding.count = sign * plaza_read_integer(&member, least, PLAZA_MAX_INTEGER, 0);
        change->holding.is_counter = strcmp(key, "counters") == 0;
        change->most = plaza_read_integer(&most, 0, PLAZA_MAX_INTEGER, change->most);
    }
}

/* A cap that is misspelt would otherwise cap nothing. */
static void check_caps(const plaza_json *object) {
    plaza_json caps = plaza_json_optional(object, "most"), cap = {0};
    while (plaza_next_member(&caps, &cap)) {
        if (json_object_get(json_object_get(object->value, "items"), cap.key)) continue;
        if (json_object_get(json_object_get(object->value, "counters"), cap.key)) continue;
        plaza_json_fail(&cap, "is not among the items or the counters");
    }
}

static void read_account_changes(const plaza_game *game, change_list *entries, const plaza_json *object, int64_t least,
                                 int64_t sign) {
    const char *account = plaza_read_required_text(object, "account", PLAZA_MAX_ACCOUNT);
    read_amounts(entries, object, "items", account, least, sign);
    read_amounts(entries, object, "counters", account, least, sign);
    check_caps(object);
    plaza_fields attributes;
    plaza_read_attributes(game, object, &attributes);
    for (uint32_t i = 0; i < attributes.count && object->document->status == PLAZA_OK; i++) {
        const plaza_field *field = &attributes.list[i];
        if (!plaza_schema_attribute(&game->schema, field->key)->is_stored) {
            plaza_json_fail(object, "the attribute \"%s\" is not defined as stored", field->key);
        }
        plaza_change *change = add_change(entries, object, account, PLAZA_CHANGE_ATTRIBUTE);
        if (change) change->attribute = *field;
    }
}

static plaza_status commit(plaza_call *call, const change_list *entries) {
    if (call->promise) plaza_json_required(&call->body, "key"); /* A backend must be able to try again. */
    if (entries->count == 0) plaza_json_fail(&call->body, "there is nothing to change");
    return plaza_store_for_call(call, (plaza_transaction){.changes = entries->changes, .change_count = entries->count});
}

static plaza_status add_to_one(plaza_call *call, int64_t sign) {
    change_list entries;
    entries.count = 0;
    PLAZA_JSON_KEYS(&call->body, "account", "items", "counters", "most", "attributes", "unset", OPTION_KEYS);
    read_account_changes(call->game, &entries, &call->body, 1, sign);
    return commit(call, &entries);
}

plaza_status plaza_command_grant(plaza_call *call) {
    return add_to_one(call, 1);
}

plaza_status plaza_command_spend(plaza_call *call) {
    return add_to_one(call, -1);
}

/* The items under `there` go from the first account to the second, and those under `back` the other way. */
static plaza_status exchange(plaza_call *call, const char *first_key, const char *second_key, const char *there,
                             const char *back) {
    change_list entries;
    entries.count = 0;
    const char *names[] = {plaza_read_required_text(&call->body, first_key, PLAZA_MAX_ACCOUNT),
                           plaza_read_required_text(&call->body, second_key, PLAZA_MAX_ACCOUNT)};
    const char *keys[] = {there, back};
    if (strcmp(names[0], names[1]) == 0) plaza_json_fail(&call->body, "needs two different accounts");
    for (size_t way = 0; way < 2 && keys[way]; way++) {
        plaza_json_required(&call->body, keys[way]);
        read_amounts(&entries, &call->body, keys[way], names[way], 1, -1);
        read_amounts(&entries, &call->body, keys[way], names[1 - way], 1, 1);
    }
    return commit(call, &entries);
}

plaza_status plaza_command_give(plaza_call *call) {
    PLAZA_JSON_KEYS(&call->body, "from", "to", "items", OPTION_KEYS);
    return exchange(call, "from", "to", "items", NULL);
}

plaza_status plaza_command_swap(plaza_call *call) {
    PLAZA_JSON_KEYS(&call->body, "account", "with", "gives", "takes", OPTION_KEYS);
    return exchange(call, "account", "with", "gives", "takes");
}

plaza_status plaza_command_transact(plaza_call *call) {
    change_list entries;
    entries.count = 0;
    PLAZA_JSON_KEYS(&call->body, "changes", OPTION_KEYS);
    plaza_json list = plaza_json_required(&call->body, "changes");
    for (size_t i = 0; i < plaza_read_length(&list, PLAZA_MAX_CHANGES); i++) {
        plaza_json element = plaza_json_element(&list, i);
        PLAZA_JSON_KEYS(&element, "account", "items", "counters", "most", "attributes", "unset");
        read_account_changes(call->game, &entries, &element, -PLAZA_MAX_INTEGER, 1);
    }
    return commit(call, &entries);
}

plaza_status plaza_command_read(plaza_call *call) {
    PLAZA_JSON_KEYS(&call->body, "account", "request", "tag");
    const char *account = plaza_read_required_text(&call->body, "account", PLAZA_MAX_ACCOUNT);
    return plaza_store_for_call(call, (plaza_transaction){.account = account});
}
