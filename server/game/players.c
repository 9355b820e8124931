#include "server/game/players.h"

#include "server/game/actions.h"
#include "server/game/attribute_commands.h"
#include "server/game/attributes.h"
#include "server/game/causes.h"
#include "server/game/chat.h"
#include "server/game/contacts.h"
#include "server/game/event_queue.h"
#include "server/game/friends.h"
#include "server/game/interactions.h"
#include "server/game/portals.h"
#include "server/game/subjects.h"
#include "server/game/transactions.h"
#include "server/game/travel.h"
#include "server/game/updates.h"
#include "server/game/venues.h"

enum { REQUESTS_PER_S = 10, REQUESTS_AT_ONCE = 30 };

/* ---- Beginning */

/* A Hello may fill only the outfit slots that a client could set. */
static void check_outfit(plaza_game *game, const plaza_player *player) {
    plaza_entities *entities = &game->world->entities;
    for (uint32_t look = 0; game->schema.attributes.count && look < PLAZA_MAX_OUTFIT_SLOTS; look++) {
        const plaza_spec *spec = plaza_schema_attribute(&game->schema, plaza_look_keys[look]);
        plaza_field field =
            plaza_field_text(plaza_look_keys[look], plaza_entities_look(entities, player->avatar.slot, look));
        if (!*field.text || (spec->is_clients && plaza_spec_check(spec, &field, NULL) == PLAZA_OK)) continue;
        plaza_entities_set_look(entities, player->avatar.slot, look, "");
        plaza_rewrite_profile(game, &player->avatar);
        plaza_send_own_look(game, player, look);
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
    if (!player->account_entry) {
        PLAZA_SESSION_LOG(session, PLAZA_LOG_ERROR, "has no account: out of memory");
    }
    plaza_portals_unpack(game, player);
}

static void join_if_ready(plaza_game *game, plaza_player *player) {
    if (!player->loaded || !player->has_entered || game->quiesced) return;
    player->joined = true;
    game->changed |= plaza_rules_handle(game, PLAZA_ON_LEAVE); /* A checkpoint has everyone's departure. */
    if (plaza_events_wanted(game, PLAZA_ON_JOIN)) {
        json_t *event = plaza_player_describe(game, player);
        if (player->has_moved) json_object_set_new(event, "moving", json_true());
        plaza_events_add(game, PLAZA_ON_JOIN, 0, event);
    }
    plaza_venues_report_enters(game, player);
    if (player->friend_count) plaza_player_wake(game, player, plaza_game_now_ms(game));
}

/* With the name that it has been given, which may be the ticket's. */
static void tell_loaded(plaza_game *game, const plaza_player *player) {
    uint8_t bytes[PLAZA_MAX_FIELD_BYTES];
    plaza_field name = plaza_field_text("name", plaza_avatar_name(game, &player->avatar));
    Plaza__Own own = PLAZA__OWN__INIT;
    own.looks.data = bytes;
    plaza_fields_pack(&name, 1, sizeof bytes, &own.looks, NULL);
    own.loaded = true;
    plaza_send_own(player, &own);
}

static void show_account(plaza_game *game, plaza_player *player, const plaza_account *before,
                         const plaza_account *after) {
    plaza_send_own_holdings(player, before, after);
    plaza_attributes_restore(game, player, before, after);
    plaza_contacts_restore(game, player, before, after);
    if (before) return;
    player->loaded = true;
    tell_loaded(game, player);
    join_if_ready(game, player);
}

/* ---- Going on, and ending */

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

static void release(plaza_game *game, plaza_player *player) {
    plaza_contacts_release(player);
    plaza_avatar_state_release(game, &player->avatar);
    *player = (plaza_player){0};
    game->due_ms[player - game->players] = INT64_MAX;
}

void plaza_player_report_leave(plaza_game *game, plaza_player *player, bool moving) {
    if (!player->joined) return;
    plaza_venues_report_exits(game, player);
    if (plaza_events_wanted(game, PLAZA_ON_LEAVE)) {
        plaza_events_add_caused(
            game, PLAZA_ON_LEAVE, player->leave,
            json_pack("{ss so*}", "account", plaza_player_account(player), "moving", moving ? json_true() : NULL));
    }
    if (!moving) plaza_friends_send_departure(game, player);
    player->joined = false;
}

static void remove_player(plaza_game *game, plaza_player *player) {
    plaza_pending_forget(game, player);
    plaza_player_report_leave(game, player, player->session->is_moving);
    if (player->account_entry) plaza_accounts_release(game->accounts, player->account_entry);
    release(game, player);
}

void plaza_players_release(plaza_game *game) {
    for (uint32_t i = 0; game->players && i < game->sessions->used; i++) {
        if (game->players[i].session) release(game, &game->players[i]);
    }
    plaza_free(NULL, game->players);
}

/* ---- Requests */

static plaza_status check_allowed(const plaza_request_context *request, const Plaza__Ask *ask) {
    plaza_player *player = request->player;
    int64_t now_ms = plaza_game_now_ms(request->game);
    if (ask->deadline_ms < now_ms) {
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
    return plaza_rate_limit_take(&player->requests, now_ms, REQUESTS_PER_S, REQUESTS_AT_ONCE, "requests",
                                 request->error);
}

static plaza_status dispatch(plaza_request_context *request, const Plaza__Ask *ask) {
    switch (ask->kind_case) {
    case PLAZA__ASK__KIND_SET: return plaza_ask_set(request, ask->set);
    case PLAZA__ASK__KIND_ACT: return plaza_ask_act(request, ask->act);
    case PLAZA__ASK__KIND_TRAVEL: return plaza_ask_travel(request, ask->travel);
    case PLAZA__ASK__KIND_INTERACT: return plaza_ask_interact(request, ask->interact);
    case PLAZA__ASK__KIND_ANSWER: return plaza_ask_answer(request, ask->answer);
    case PLAZA__ASK__KIND_WITHDRAW: return plaza_ask_withdraw(request, ask->withdraw);
    case PLAZA__ASK__KIND_SAY: return plaza_ask_say(request, ask->say);
    case PLAZA__ASK__KIND_RELATE: return plaza_ask_relate(request, ask->relate);
    case PLAZA__ASK__KIND_REQUEST: return plaza_ask_request(request, ask->request);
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
    if (!request.kept) plaza_reply(game, request.player, reply);
}

/* ---- The events of the stages before the game */

void plaza_players_read_world(plaza_game *game) {
    for (plaza_world_event event; plaza_room_world_poll(game->world, &event);) {
        plaza_player *player = &game->players[event.seat];
        switch (event.kind) {
        case PLAZA_AVATAR_ADDED: add_player(game, &game->sessions->list[event.seat]); break;
        case PLAZA_AVATAR_ENTERED_PARK:
            player->has_entered = true;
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
