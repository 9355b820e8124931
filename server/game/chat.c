#include "server/game/chat.h"

#include "server/game/contacts.h"
#include "server/game/event_queue.h"
#include "server/game/subjects.h"

enum { MESSAGES_PER_S = 1, MESSAGE_BURST = 5, VENUE_MESSAGES_PER_S = 5, VENUE_MESSAGE_BURST = 10 };
enum { NEARBY_LISTENERS = 32 }; /* So a message costs the same however many avatars are near. */
#define NEARBY_RADIUS 15.0F

static const char *const scopes[] = {"nearby", "venue", "direct"};

static plaza_status find_audience(plaza_request_context *request, const Plaza__Ask__Say *say, plaza_id *target) {
    plaza_game *game = request->game;
    if (say->scope == PLAZA__ASK__SAY__SCOPE__DIRECT) {
        const struct plaza_friend *friend = plaza_friend_of(request->player, say->target, NULL);
        *target = friend && friend->avatar_id ? friend->avatar_id : say->target;
        if (friend && !friend->avatar_id && friend->online) return PLAZA_OK;
        const plaza_avatar_state *other = plaza_game_avatar(game, *target);
        if (other && other->player) return PLAZA_OK;
        return PLAZA_FAIL(request->error, PLAZA_ERR_STALE_ID, "that person is not here");
    }
    if (say->scope == PLAZA__ASK__SAY__SCOPE__NEARBY) return PLAZA_OK;
    uint32_t venue = game->venue_of[request->player - game->players];
    if (venue == PLAZA_NO_VENUE) return PLAZA_FAIL(request->error, PLAZA_ERR_STATE, "the avatar is in no venue");
    *target = PLAZA_VENUE_ID(venue);
    return plaza_rate_limit_take(request, &game->venues[venue].messages, VENUE_MESSAGES_PER_S, VENUE_MESSAGE_BURST,
                                 "messages in this venue");
}

plaza_status plaza_request_say(plaza_request_context *request, const Plaza__Ask__Say *say) {
    plaza_game *game = request->game;
    plaza_player *player = request->player;
    if (!*say->text || !plaza_text_is_plain(say->text, PLAZA_MAX_TEXT) || (uint32_t)say->scope >= PLAZA_COUNT(scopes)) {
        return PLAZA_FAIL(request->error, PLAZA_ERR_ARGUMENT,
                          "a message needs a known scope, and 1 to %d bytes without control characters",
                          PLAZA_MAX_TEXT);
    }
    plaza_id target = 0;
    plaza_status status = plaza_rate_limit_take(request, &player->messages, MESSAGES_PER_S, MESSAGE_BURST, "messages");
    if (status == PLAZA_OK) status = find_audience(request, say, &target);
    if (status != PLAZA_OK) return status;
    plaza_pending_request *pending =
        plaza_pending_open(request, PLAZA_DEFAULT_REQUEST_MS, say->text, strlen(say->text) + 1);
    if (!pending) return request->error->status;
    pending->scope = say->scope;
    pending->target = target;
    const char *venue =
        PLAZA_ID_KIND(target) == PLAZA_ID_VENUE ? game->world->park->venues[(uint32_t)target].name : NULL;
    const struct plaza_friend *friend = plaza_friend_of(player, target, NULL);
    json_t *addressee =
        friend ? json_pack("{ss}", "account", friend->contact.account) : plaza_describe_subject(game, target);
    json_t *event = json_pack("{ss ss ss ss* so*}", "account", plaza_player_account(player), "scope",
                              scopes[say->scope], "text", say->text, "venue", venue, "target", addressee);
    plaza_events_add(game, (plaza_queued_event){event, pending->id, .kind = PLAZA_ON_MESSAGE});
    return PLAZA_OK;
}

static void send_if_allowed(const plaza_player *speaker, const plaza_player *listener, Plaza__Said *said) {
    if (!listener || listener == speaker || !plaza_may_address(speaker, listener)) return;
    plaza_session_send(listener->session, &PLAZA_TO_CLIENT(SAID, said, said));
}

static void send_nearby(plaza_game *game, const plaza_player *speaker, Plaza__Said *said) {
    plaza_neighbour scratch[PLAZA_NEAREST_SCRATCH(NEARBY_LISTENERS + 1)];
    plaza_neighbours near =
        plaza_nearest_find(game->world->frame.nearest, scratch, plaza_avatar_position(game, &speaker->avatar),
                           NEARBY_RADIUS, PLAZA_MIN(NEARBY_LISTENERS, game->sessions->most_visible) + 1, &(float){0});
    for (uint32_t i = 0; i < near.count; i++) {
        const plaza_avatar_state *avatar = game->avatars[near.list[i].id];
        if (avatar) send_if_allowed(speaker, avatar->player, said);
    }
}

void plaza_chat_deliver(plaza_game *game, plaza_pending_request *pending, const char *text) {
    const plaza_player *speaker = pending->requesters->player;
    Plaza__Said said = PLAZA__SAID__INIT;
    said.scope = pending->scope;
    said.from = speaker->avatar.subject.id;
    said.from_name = (char *)plaza_avatar_name(game, &speaker->avatar);
    said.text = (char *)text;
    if (said.scope == PLAZA__ASK__SAY__SCOPE__NEARBY) send_nearby(game, speaker, &said);
    for (uint32_t i = 0; said.scope == PLAZA__ASK__SAY__SCOPE__VENUE && i < game->sessions->used; i++) {
        if (game->venue_of[i] == (uint32_t)pending->target) send_if_allowed(speaker, &game->players[i], &said);
    }
    const plaza_avatar_state *addressee = plaza_game_avatar(game, pending->target);
    if (addressee) send_if_allowed(speaker, addressee->player, &said);
    const struct plaza_friend *friend = plaza_friend_of(speaker, pending->target, NULL);
    if (friend) plaza_friends_send_chat(game, speaker, friend->contact.account, text);
    game->runtime->counters.messages++;
}
