#include "server/game/players.h"

#include "server/game/actions.h"
#include "server/game/attributes.h"
#include "server/game/causes.h"
#include "server/game/chat.h"
#include "server/game/contacts.h"
#include "server/game/event_queue.h"
#include "server/game/friends.h"
#include "server/game/interactions.h"
#include "server/game/portals.h"
#include "server/game/rules.h"
#include "server/game/transactions.h"
#include "server/game/updates.h"
#include "server/game/venues.h"

enum { REQUESTS_PER_S = 10, REQUESTS_AT_ONCE = 30, VISIBLE_CHANGES_PER_S = 2, VISIBLE_CHANGES_AT_ONCE = 8 };

static plaza_player *player_of(const plaza_game *game, const plaza_session *session) {
    return &game->players[session - game->room->sessions];
}

/* ---- Beginning */

/* A Hello may fill only the outfit slots that a client could set. */
static void check_outfit(plaza_game *game, const plaza_player *player) {
    plaza_entities *entities = &game->room->entities;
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

void plaza_player_begin(void *context, plaza_session *session) {
    plaza_game *game = context;
    plaza_player *player = player_of(game, session);
    *player = (plaza_player){.session = session, .leave = plaza_cause_create(game)};
    game->due_ms[player - game->players] = INT64_MAX;
    game->venue_of[player - game->players] = PLAZA_NO_VENUE;
    plaza_avatar_state_init(game, &player->avatar, session->slot, player);
    check_outfit(game, player);
    player->account_entry = plaza_accounts_hold(game->accounts, session->identity.account, player);
    if (!player->account_entry) {
        plaza_session_log(game->room, session, PLAZA_LOG_ERROR, "has no account: out of memory");
    }
}

json_t *plaza_avatar_describe(const plaza_game *game, const plaza_avatar_state *avatar) {
    json_t *attributes = plaza_fields_to_json(avatar->subject.attributes, avatar->subject.count);
    for (uint32_t look = 0; look < PLAZA_LOOKS; look++) {
        const char *text = plaza_entities_look(&game->room->entities, avatar->slot, look);
        if (*text) json_object_set_new(attributes, plaza_look_keys[look], json_string(text));
    }
    return attributes;
}

json_t *plaza_player_describe(plaza_game *game, const plaza_player *player) {
    json_t *description = json_pack("{ss sI so}", "account", plaza_player_account(player), "version",
                                    (json_int_t)player->avatar.subject.version, "attributes",
                                    plaza_avatar_describe(game, &player->avatar));
    if (player->loaded) plaza_add_holdings(description, plaza_accounts_read(game->accounts, player->account_entry));
    return description;
}

static void join_if_ready(plaza_game *game, plaza_player *player) {
    if (!player->loaded || !player->session->inside || game->quiesced) return;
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

void plaza_player_enter(void *context, plaza_session *session) {
    join_if_ready(context, player_of(context, session));
}

/* With the name that it has been given, which may be the ticket's. */
static void tell_loaded(plaza_game *game, const plaza_player *player) {
    uint8_t bytes[PLAZA_MAX_FIELD_BYTES];
    plaza_field name = plaza_field_text("name", plaza_avatar_name(game, &player->avatar));
    Plaza__Own own = PLAZA__OWN__INIT;
    own.looks.data = bytes;
    plaza_fields_pack(&name, 1, sizeof bytes, &own.looks, NULL);
    own.loaded = true;
    plaza_send_own(game, player, &own);
}

void plaza_player_changed(void *context, void *subject, const plaza_account *before, const plaza_account *after) {
    plaza_game *game = context;
    plaza_player *player = subject;
    plaza_send_own_holdings(game, player, before, after);
    plaza_attributes_restore(game, player, before, after);
    plaza_contacts_restore(game, player, before, after);
    if (before) return;
    player->loaded = true;
    tell_loaded(game, player);
    join_if_ready(game, player);
}

void plaza_player_unreadable(void *context, void *subject, const plaza_error *error) {
    plaza_session_log(((plaza_game *)context)->room, ((plaza_player *)subject)->session, PLAZA_LOG_WARN,
                      "waits for its account: %s", error->message);
}

/* ---- Going on, and ending */

void plaza_player_cross(void *context, plaza_session *session, uint32_t zone, bool entered, const plaza_vec3 *from) {
    plaza_venues_cross(context, player_of(context, session), zone, entered, from);
}

void plaza_players_advance(plaza_game *game) {
    int64_t now_ms = plaza_game_now_ms(game);
    for (uint32_t i = 0; i < game->room->sessions_used; i++) {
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

void plaza_player_end(void *context, plaza_session *session) {
    plaza_game *game = context;
    plaza_player *player = player_of(game, session);
    plaza_pending_forget(game, player);
    plaza_player_report_leave(game, player, session->redirected);
    if (player->account_entry) plaza_accounts_release(game->accounts, player->account_entry);
    release(game, player);
}

void plaza_players_release(plaza_game *game) {
    for (uint32_t i = 0; game->players && i < game->room->sessions_used; i++) {
        if (game->players[i].session) release(game, &game->players[i]);
    }
    plaza_free(NULL, game->players);
}

/* ---- Asks */

plaza_status plaza_request_unpack(const plaza_request_context *request, ProtobufCBinaryData bytes,
                                  plaza_fields *fields) {
    if (plaza_fields_unpack(bytes, fields)) return PLAZA_OK;
    return PLAZA_FAIL(request->error, PLAZA_ERR_ARGUMENT, "the fields are malformed, or too many");
}

plaza_status plaza_request_limit_visible(const plaza_request_context *request) {
    return plaza_rate_limit_take(&request->player->visible_changes, plaza_game_now_ms(request->game),
                                 VISIBLE_CHANGES_PER_S, VISIBLE_CHANGES_AT_ONCE, "actions and changes of attributes",
                                 request->error);
}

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
    if (!player->session->inside) return PLAZA_FAIL(request->error, PLAZA_ERR_STATE, "the avatar has yet to enter");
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

void plaza_player_ask(void *context, plaza_session *session, uint32_t number, const Plaza__Ask *ask) {
    plaza_game *game = context;
    plaza_error error;
    plaza_request_context request = {game, player_of(game, session), number, false, &error};
    Plaza__Reply reply = PLAZA__REPLY__INIT;
    game->stats.requests++;
    reply.number = number;
    reply.status = check_allowed(&request, ask);
    if (reply.status == PLAZA_OK) reply.status = dispatch(&request, ask);
    if (reply.status != PLAZA_OK) reply.message = error.message;
    if (!request.kept) plaza_reply(game, request.player, reply);
}
