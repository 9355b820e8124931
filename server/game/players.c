#include "server/game/players.h"

#include "server/game/actions.h"
#include "server/game/attributes.h"
#include "server/game/causes.h"
#include "server/game/chat.h"
#include "server/game/contacts.h"
#include "server/game/event_queue.h"
#include "server/game/featured.h"
#include "server/game/interactions.h"
#include "server/game/subjects.h"
#include "server/game/transactions.h"
#include "server/game/travel.h"
#include "server/game/updates.h"
#include "server/game/venues.h"

enum { REQUESTS_PER_S = 10, REQUEST_BURST = 30 };

/* A Hello may fill only the outfit slots that a client could set. */
static void check_outfit(plaza_game *game, const plaza_player *player) {
    for (uint32_t look = 0; game->schema.attributes.count && look < PLAZA_MAX_OUTFIT_SLOTS; look++) {
        const char *key = plaza_look_keys[look];
        const plaza_spec *spec = plaza_schema_attribute(&game->schema, key);
        plaza_field field = plaza_field_text(key, plaza_entities_look(game->entities, player->avatar.slot, look));
        if (!*field.text || (spec->client_owned && plaza_spec_check(spec, &field, NULL) == PLAZA_OK)) continue;
        plaza_entities_set_look(game->entities, player->avatar.slot, look, "");
        plaza_rewrite_profile(game, &player->avatar);
        plaza_send_own_look(game, player, look, false);
    }
}

static void add_player(plaza_game *game, plaza_session *session) {
    plaza_player *player = &game->players[session->seat];
    *player = (plaza_player){.session = session, .leave = plaza_cause_create(game)};
    game->due_ms[player - game->players] = INT64_MAX;
    game->venue_of[player - game->players] = PLAZA_NO_VENUE;
    plaza_avatar_state_init(game, &player->avatar, game->world->avatars[session->seat].slot, player);
    check_outfit(game, player);
    player->account_entry = plaza_accounts_hold(game->accounts, session->identity.account, player);
    if (!player->account_entry) PLAZA_SESSION_LOG(session, PLAZA_LOG_ERROR, "has no account: out of memory");
    plaza_unpack_carried_state(game, player);
}

static void join_if_ready(plaza_game *game, plaza_player *player) {
    if (!player->loaded || !player->has_entered || game->quiesced) return;
    player->joined = true;
    game->changed |= plaza_rules_handle(game, PLAZA_ON_LEAVE); /* A checkpoint has everyone's departure. */
    if (plaza_events_wanted(game, PLAZA_ON_JOIN)) {
        json_t *event = plaza_subject_to_json(game, &player->avatar.subject);
        if (player->has_moved) json_object_set_new(event, "moving", json_true());
        plaza_events_add(game, (plaza_queued_event){event, .kind = PLAZA_ON_JOIN});
    }
    plaza_venues_report_enters(game, player);
    if (player->friend_count) plaza_player_wake(game, player, plaza_game_now_ms(game));
}

static void show_account(plaza_game *game, plaza_player *player, const plaza_account *before,
                         const plaza_account *after) {
    plaza_send_own_holdings(player, before, after);
    plaza_attributes_sync(game, player, before, after);
    plaza_contacts_sync(game, player, before, after);
    if (before) return;
    player->loaded = true;
    plaza_send_own_look(game, player, PLAZA_LOOK_NAME, true); /* The name may have come from the ticket. */
    join_if_ready(game, player);
}

void plaza_players_advance(plaza_game *game) {
    int64_t now_ms = plaza_game_now_ms(game);
    for (uint32_t i = 0; i < game->sessions->used; i++) {
        if (game->due_ms[i] > now_ms) continue;
        plaza_player *player = &game->players[i];
        game->due_ms[i] = INT64_MAX;
        plaza_player_wake(game, player, plaza_actions_advance(game, &player->avatar));
        plaza_player_wake(game, player, plaza_travel_advance(game, player));
        plaza_player_wake(game, player, plaza_contacts_advance(game, player));
    }
}

void plaza_player_report_leave(plaza_game *game, plaza_player *player, bool moving) {
    if (!player->joined) return;
    plaza_venues_report_exits(game, player);
    if (plaza_events_wanted(game, PLAZA_ON_LEAVE)) {
        json_t *event = json_pack("{ss}", "account", plaza_player_account(player));
        if (moving) json_object_set_new(event, "moving", json_true());
        plaza_events_add(game, (plaza_queued_event){event, .kind = PLAZA_ON_LEAVE, .cause = player->leave});
    }
    if (!moving) plaza_friends_send_presence(game, player, "gone");
    player->joined = false;
}

static void remove_player(plaza_game *game, plaza_player *player) {
    plaza_pending_forget(game, player);
    plaza_player_report_leave(game, player, player->session->is_moving);
    if (player->account_entry) plaza_accounts_release(game->accounts, player->account_entry);
    plaza_contacts_release(player);
    json_decref(player->carried);
    plaza_party_join(game, player, 0);
    plaza_avatar_state_release(game, &player->avatar);
    *player = (plaza_player){0};
    game->due_ms[player - game->players] = INT64_MAX;
}

void plaza_players_release(plaza_game *game) {
    for (uint32_t i = 0; game->players && i < game->sessions->used; i++) {
        plaza_contacts_release(&game->players[i]);
        json_decref(game->players[i].carried);
        if (game->players[i].session) plaza_avatar_state_release(game, &game->players[i].avatar);
    }
    plaza_free(NULL, game->players);
}

/* ---- Requests */

static plaza_status check_allowed(const plaza_request_context *request, const Plaza__Ask *ask) {
    plaza_player *player = request->player;
    if (ask->deadline_ms < plaza_game_now_ms(request->game)) {
        return PLAZA_FAIL(request->error, PLAZA_ERR_TIMEOUT, "it reached the server too late");
    }
    if (request->game->quiesced) return PLAZA_FAIL(request->error, PLAZA_ERR_SERVER_BUSY, PLAZA_MOVING_WHY);
    if (player->open_requests >= PLAZA_MAX_ASKS) {
        return PLAZA_FAIL(request->error, PLAZA_ERR_LIMIT, "%d requests are waiting for their replies", PLAZA_MAX_ASKS);
    }
    if (!player->has_entered) return PLAZA_FAIL(request->error, PLAZA_ERR_STATE, "the avatar has yet to enter");
    bool needs_account = ask->kind_case != PLAZA__ASK__KIND_ACT && ask->kind_case != PLAZA__ASK__KIND_TRAVEL &&
                         ask->kind_case != PLAZA__ASK__KIND_SET;
    if (needs_account && !player->loaded) {
        return PLAZA_FAIL(request->error, PLAZA_ERR_STORE, "the store has yet to give this account");
    }
    return plaza_rate_limit_take(request, &player->requests, REQUESTS_PER_S, REQUEST_BURST, "requests");
}

static plaza_status set_attributes(plaza_request_context *request, ProtobufCBinaryData fields) {
    plaza_game *game = request->game;
    plaza_subject *subject = &request->player->avatar.subject;
    plaza_fields changes;
    plaza_status status = plaza_unpack_request_fields(request, fields, &changes);
    for (uint32_t i = 0; status == PLAZA_OK && i < changes.count; i++) {
        status = plaza_attribute_check_change(game, &changes.list[i], true, request->error);
    }
    if (status == PLAZA_OK) status = plaza_attributes_fit(game, subject, &changes, request->error);
    if (status == PLAZA_OK) status = plaza_limit_visible_changes(request);
    if (status != PLAZA_OK) return status;
    plaza_change stored[PLAZA_MAX_FIELDS];
    uint32_t count = plaza_split_off_stored(game, request->player, &changes, stored);
    status = plaza_attributes_set(game, subject, &changes, request->error);
    return status == PLAZA_OK && count ? plaza_store_for_request(request, stored, count) : status;
}

static plaza_status dispatch(plaza_request_context *request, const Plaza__Ask *ask) {
    switch (ask->kind_case) {
    case PLAZA__ASK__KIND_SET: return set_attributes(request, ask->set);
    case PLAZA__ASK__KIND_ACT: return plaza_request_act(request, ask->act);
    case PLAZA__ASK__KIND_TRAVEL: return plaza_request_travel(request, ask->travel);
    case PLAZA__ASK__KIND_INTERACT: return plaza_request_interact(request, ask->interact);
    case PLAZA__ASK__KIND_ANSWER: return plaza_request_answer(request, ask->answer);
    case PLAZA__ASK__KIND_WITHDRAW: return plaza_request_withdraw(request, ask->withdraw);
    case PLAZA__ASK__KIND_SAY: return plaza_request_say(request, ask->say);
    case PLAZA__ASK__KIND_RELATE: return plaza_request_relate(request, ask->relate);
    case PLAZA__ASK__KIND_REQUEST: return plaza_request_custom(request, ask->request);
    default: return PLAZA_FAIL(request->error, PLAZA_ERR_VERSION, "this version of the server cannot do that");
    }
}

static void take_request(plaza_game *game, plaza_player *player, uint32_t number, const Plaza__Ask *ask) {
    plaza_error error;
    plaza_request_context request = {game, player, number, false, &error};
    Plaza__Reply reply = PLAZA__REPLY__INIT;
    game->runtime->counters.requests++;
    reply.number = number;
    reply.status = check_allowed(&request, ask);
    if (reply.status == PLAZA_OK) reply.status = dispatch(&request, ask);
    if (reply.status != PLAZA_OK) reply.message = error.message;
    if (!request.deferred) plaza_reply(game, request.player, reply);
}

/* ---- The events of the stages before the game */

void plaza_players_read_world(plaza_game *game) {
    for (plaza_world_event event; plaza_room_world_poll(game->world, &event);) {
        plaza_player *player = &game->players[event.seat];
        switch (event.kind) {
        case PLAZA_AVATAR_ADDED: add_player(game, &game->sessions->list[event.seat]); break;
        case PLAZA_AVATAR_ENTERED_PARK:
            player->has_entered = true;
            plaza_unpack_on_entry(game, player);
            join_if_ready(game, player);
            break;
        case PLAZA_AVATAR_ENTERED_ZONE:
        case PLAZA_AVATAR_EXITED_ZONE: plaza_venues_cross(game, &event); break;
        case PLAZA_AVATAR_REQUESTED: take_request(game, player, event.message->number, event.message->ask); break;
        case PLAZA_AVATAR_LEAVING: remove_player(game, player); break;
        }
    }
}

void plaza_players_read_accounts(plaza_game *game) {
    for (plaza_accounts_event event; plaza_accounts_poll(game->accounts, &event);) {
        switch (event.kind) {
        case PLAZA_ACCOUNT_CHANGED: show_account(game, event.owner, event.before, event.after); break;
        case PLAZA_ACCOUNT_CHANGED_ELSEWHERE: plaza_friends_note_account_change(game, event.account); break;
        case PLAZA_ACCOUNT_UNREADABLE:
            PLAZA_SESSION_LOG(((plaza_player *)event.owner)->session, PLAZA_LOG_WARN, "waits for its account: %s",
                              event.result->outcome.message);
            break;
        case PLAZA_TRANSACTION_SETTLED: plaza_transaction_finish(game, event.owner, event.result); break;
        }
    }
}
