#include "server/game/requests.h"

#include <stdlib.h>

enum { SLOT_BITS = 20, MAX_PENDING = 1 << SLOT_BITS, SCAN_INTERVAL_MS = 50 };
enum { VISIBLE_CHANGES_PER_S = 2, VISIBLE_CHANGE_BURST = 8 };

/* Keeps half of the slots free, so the search is short. */
static plaza_pending_request **find_free_slot(struct plaza_pending_requests *table) {
    if (table->count >= table->used / 2) {
        if (table->used == MAX_PENDING) return NULL;
        plaza_pending_request **slots =
            plaza_reserve(NULL, table->slots, &table->capacity, table->used + 1, sizeof(void *));
        if (!slots) return NULL;
        table->slots = slots;
        return &slots[table->used++];
    }
    while (table->slots[table->cursor]) table->cursor = (table->cursor + 1) % table->used;
    return &table->slots[table->cursor];
}

static struct plaza_requester defer_reply(plaza_request_context *request) {
    request->deferred = true;
    request->player->open_requests++;
    return (struct plaza_requester){request->player, request->number};
}

plaza_pending_request *plaza_pending_open(plaza_request_context *request, int64_t timeout_ms, const void *bytes,
                                          size_t size) {
    struct plaza_pending_requests *table = &request->game->pending_requests;
    plaza_pending_request **slot = find_free_slot(table);
    plaza_pending_request *pending = slot ? calloc(1, sizeof *pending + size) : NULL;
    if (!pending) {
        (void)PLAZA_OUT_OF_MEMORY(request->error);
        return NULL;
    }
    table->serial = table->serial % UINT32_MAX + 1;
    pending->id = table->serial << SLOT_BITS | (uint64_t)(slot - table->slots);
    pending->requesters[0] = defer_reply(request);
    pending->size = size;
    if (size) memcpy(pending->bytes, bytes, size);
    plaza_pending_set_timeout(request->game, pending, timeout_ms);
    table->count++;
    return *slot = pending;
}

void plaza_pending_join(plaza_pending_request *pending, plaza_request_context *request) {
    pending->requesters[1] = defer_reply(request);
}

void plaza_pending_set_timeout(plaza_game *game, plaza_pending_request *pending, int64_t timeout_ms) {
    pending->deadline_ms = plaza_game_now_ms(game) + timeout_ms;
    game->pending_requests.due_ms = PLAZA_MIN(game->pending_requests.due_ms, pending->deadline_ms);
}

plaza_pending_request *plaza_pending_find(const plaza_game *game, uint64_t id) {
    if (id % MAX_PENDING >= game->pending_requests.used) return NULL;
    plaza_pending_request *pending = game->pending_requests.slots[id % MAX_PENDING];
    return pending && pending->id == id ? pending : NULL;
}

void plaza_reply(plaza_game *game, plaza_player *player, Plaza__Reply reply) {
    game->runtime->counters.refused_requests += reply.status != PLAZA_OK;
    if (!player->session->is_ending) plaza_session_send(player->session, &PLAZA_TO_CLIENT(REPLY, reply, &reply));
}

void plaza_pending_end_offer(plaza_pending_request *pending, plaza_status status) {
    plaza_player *offeree = pending->offeree;
    uint32_t at = 0;
    while (offeree->offers[at] != pending) at++;
    offeree->offers[at] = offeree->offers[--offeree->offer_count];
    pending->offeree = NULL;
    Plaza__OfferEnded ended = PLAZA__OFFER_ENDED__INIT;
    ended.number = pending->id;
    ended.status = status;
    plaza_session_send(offeree->session, &PLAZA_TO_CLIENT(OFFER_ENDED, offer_ended, &ended));
}

void plaza_pending_hold(plaza_pending_request *pending, ProtobufCBinaryData fields) {
    free(pending->held.data);
    pending->held.data = fields.len ? malloc(fields.len) : NULL;
    pending->held.len = pending->held.data ? fields.len : 0;
    if (pending->held.data) memcpy(pending->held.data, fields.data, fields.len);
}

static void destroy(plaza_pending_request *pending) {
    if (pending) free(pending->held.data);
    free(pending);
}

static void end(plaza_game *game, plaza_pending_request *pending, Plaza__Reply reply) {
    if (!pending) return;
    if (reply.status == PLAZA_OK && reply.fields.len == 0) reply.fields = pending->held;
    if (pending->offeree) plaza_pending_end_offer(pending, reply.status);
    for (size_t i = 0; i < PLAZA_COUNT(pending->requesters); i++) {
        const struct plaza_requester *requester = &pending->requesters[i];
        if (!requester->player) continue;
        requester->player->open_requests--;
        reply.number = requester->number;
        plaza_reply(game, requester->player, reply);
    }
    game->pending_requests.slots[pending->id % MAX_PENDING] = NULL;
    game->pending_requests.count--;
    destroy(pending);
}

void plaza_pending_succeed(plaza_game *game, plaza_pending_request *pending, const ProtobufCBinaryData *fields) {
    Plaza__Reply reply = PLAZA__REPLY__INIT;
    if (fields) reply.fields = *fields;
    end(game, pending, reply);
}

void plaza_pending_fail(plaza_game *game, plaza_pending_request *pending, plaza_status status, const char *why) {
    Plaza__Reply reply = PLAZA__REPLY__INIT;
    reply.status = status;
    /* The store's own message names its address or its file, which are only for the log. */
    if (status == PLAZA_ERR_STORE) why = "the server's store is down, slow or full, so nothing has changed";
    reply.message = (char *)why;
    end(game, pending, reply);
}

void plaza_pending_settle(plaza_game *game, plaza_pending_request *pending, const plaza_error *outcome) {
    plaza_pending_fail(game, pending, outcome->status, outcome->message);
}

void plaza_pending_forget(plaza_game *game, const plaza_player *player) {
    static const char why[] = "the other person has left";
    while (player->offer_count) plaza_pending_fail(game, player->offers[0], PLAZA_ERR_STALE_ID, why);
    for (uint32_t i = 0; player->open_requests && i < game->pending_requests.used; i++) {
        plaza_pending_request *pending = game->pending_requests.slots[i];
        if (!pending) continue;
        if (pending->requesters[1].player == player) pending->requesters[1].player = NULL;
        if (pending->requesters[0].player != player) continue;
        pending->requesters[0].player = NULL;
        if (pending->offeree) plaza_pending_fail(game, pending, PLAZA_ERR_STALE_ID, why);
    }
}

void plaza_pending_advance(plaza_game *game) {
    struct plaza_pending_requests *table = &game->pending_requests;
    int64_t now_ms = plaza_game_now_ms(game), next_ms = INT64_MAX;
    if (now_ms < table->due_ms) return;
    for (uint32_t i = 0; i < table->used; i++) {
        plaza_pending_request *pending = table->slots[i];
        if (!pending) continue;
        if (pending->deadline_ms > now_ms) {
            next_ms = PLAZA_MIN(next_ms, pending->deadline_ms);
            continue;
        }
        const char *why = "the park did not answer in time";
        if (pending->storing) why = "the store is slow; this will happen once or not at all";
        if (pending->offeree) why = "the offer was not answered in time";
        plaza_pending_fail(game, pending, PLAZA_ERR_TIMEOUT, why);
    }
    table->due_ms = PLAZA_MAX(next_ms, now_ms + SCAN_INTERVAL_MS);
}

void plaza_pending_release(plaza_game *game) {
    for (uint32_t i = 0; i < game->pending_requests.used; i++) destroy(game->pending_requests.slots[i]);
    free(game->pending_requests.slots);
}

plaza_status plaza_command_reply(plaza_call *call) {
    PLAZA_JSON_KEYS(&call->body, "request", "fields", "refusal");
    plaza_json request = plaza_json_required(&call->body, "request"), node = plaza_json_optional(&call->body, "fields");
    uint64_t id = (uint64_t)plaza_read_integer(&request, 0, PLAZA_MAX_INTEGER, 0);
    const char *refusal = plaza_read_optional_text(&call->body, "refusal", PLAZA_MAX_TEXT);
    ProtobufCBinaryData fields = {0, (uint8_t[PLAZA_MAX_FIELD_BYTES]){0}};
    plaza_read_packed_fields(&node, &fields);
    if (plaza_call_status(call) != PLAZA_OK) return plaza_call_status(call);
    plaza_pending_request *pending = plaza_pending_find(call->game, id);
    if (!pending || pending->offeree) {
        return PLAZA_FAIL(call->error, PLAZA_ERR_STALE_ID, "the request has been answered, or has timed out");
    }
    if (pending->storing) return PLAZA_FAIL(call->error, PLAZA_ERR_STATE, "the request waits for its transaction");
    if (*refusal) {
        plaza_pending_fail(call->game, pending, PLAZA_ERR_REFUSED, refusal);
    } else {
        plaza_pending_succeed(call->game, pending, &fields);
    }
    return PLAZA_OK;
}

plaza_status plaza_unpack_request_fields(const plaza_request_context *request, ProtobufCBinaryData bytes,
                                         plaza_fields *fields) {
    if (plaza_fields_unpack(bytes, fields)) return PLAZA_OK;
    return PLAZA_FAIL(request->error, PLAZA_ERR_ARGUMENT, "the fields are malformed, or too many");
}

plaza_status plaza_rate_limit_take(const plaza_request_context *request, plaza_rate_limit *full_ms, int per_second,
                                   int burst, const char *what) {
    int64_t now_ms = plaza_game_now_ms(request->game);
    int64_t cost_ms = 1000 / per_second, next_ms = PLAZA_MAX(*full_ms, now_ms) + cost_ms;
    if (next_ms - now_ms > burst * cost_ms) {
        return PLAZA_FAIL(request->error, PLAZA_ERR_LIMIT, "too many %s: the limit is %d a second", what, per_second);
    }
    *full_ms = next_ms;
    return PLAZA_OK;
}

plaza_status plaza_limit_visible_changes(const plaza_request_context *request) {
    return plaza_rate_limit_take(request, &request->player->visible_changes, VISIBLE_CHANGES_PER_S,
                                 VISIBLE_CHANGE_BURST, "actions and changes of attributes");
}
