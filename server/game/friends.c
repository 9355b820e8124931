#include "server/game/friends.h"

enum {
    PRESENCE_INTERVAL_MS = 120000,
    PRESENCE_LIFETIME_MS = 150000, /* A message may be lost. */
    ANSWER_MS = 5000,
};

struct plaza_friend *plaza_friend_of(const plaza_player *player, plaza_id contact, const char *account) {
    for (uint32_t i = 0; i < player->friend_count; i++) {
        struct plaza_friend *at = &player->friends[i];
        if (account ? strcmp(at->contact.account, account) == 0
                    : contact == PLAZA_MAKE_ID(PLAZA_ID_CONTACT, at->contact.number)) {
            return at;
        }
    }
    return NULL;
}

static void send_message(const plaza_game *game, const char *account, json_t *message) {
    json_array_append_new(game->outbound, json_pack("{ss so}", "account", account, "message", message));
}

void plaza_friends_note_account_change(const plaza_game *game, const char *account) {
    send_message(game, account, json_pack("{ss}", "about", "account"));
}

/* The news is "came", which asks for an answer, "here" or "gone". */
static json_t *presence(const plaza_player *player, const char *news) {
    return json_pack("{ss ss ss}", "about", "presence", "from", plaza_player_account(player), "news", news);
}

static void tell_friends(const plaza_game *game, const plaza_player *player, const char *news) {
    for (uint32_t i = 0; i < player->friend_count; i++) {
        send_message(game, player->friends[i].contact.account, presence(player, news));
    }
}

void plaza_friends_send_presence(plaza_game *game, plaza_player *player) {
    int64_t now_ms = plaza_game_now_ms(game);
    if (!player->joined || (player->presence_sent_ms && now_ms - player->presence_sent_ms < PRESENCE_INTERVAL_MS)) {
        return;
    }
    tell_friends(game, player, player->presence_sent_ms ? "here" : "came");
    player->presence_sent_ms = now_ms;
}

void plaza_game_doubt_friends(plaza_game *game) {
    int64_t now_ms = plaza_game_now_ms(game);
    for (plaza_player *player = game->players; player < game->players + game->sessions->used; player++) {
        for (uint32_t i = 0; player->joined && i < player->friend_count; i++) {
            struct plaza_friend *friend = &player->friends[i];
            if (friend->avatar_id || friend->online_until_ms <= now_ms + ANSWER_MS) continue;
            friend->online_until_ms = now_ms + ANSWER_MS;
            send_message(game, friend->contact.account, presence(player, "came"));
        }
    }
}

void plaza_friends_send_departure(plaza_game *game, const plaza_player *player) {
    tell_friends(game, player, "gone");
}

void plaza_friends_send_chat(plaza_game *game, const plaza_player *speaker, const char *account, const char *text) {
    send_message(game, account,
                 json_pack("{ss ss ss ss}", "about", "message", "from", plaza_player_account(speaker), "name",
                           plaza_avatar_name(game, &speaker->avatar), "text", text));
}

/* ---- Receiving */

static const char *text_in(const json_t *message, const char *key, size_t most) {
    const char *text = json_string_value(json_object_get(message, key));
    return text && plaza_text_is_plain(text, most) ? text : "";
}

static void on_presence(plaza_game *game, plaza_player *player, struct plaza_friend *friend, const char *news) {
    friend->online_until_ms = strcmp(news, "gone") == 0 ? 0 : plaza_game_now_ms(game) + PRESENCE_LIFETIME_MS;
    plaza_player_wake(game, player, plaza_game_now_ms(game));
    if (strcmp(news, "came") == 0) send_message(game, friend->contact.account, presence(player, "here"));
}

static void on_message(const plaza_player *player, const struct plaza_friend *friend, const json_t *message) {
    Plaza__Said said = PLAZA__SAID__INIT;
    said.scope = PLAZA__ASK__SAY__SCOPE__DIRECT;
    said.from = PLAZA_MAKE_ID(PLAZA_ID_CONTACT, friend->contact.number);
    said.from_name = (char *)text_in(message, "name", PLAZA_MAX_NAME);
    said.text = (char *)text_in(message, "text", PLAZA_MAX_TEXT);
    plaza_session_send(player->session, &PLAZA_TO_CLIENT(SAID, said, &said));
}

void plaza_game_deliver(plaza_game *game, const char *account, const json_t *message) {
    plaza_player *player = plaza_player_named(game, account);
    const char *about = text_in(message, "about", PLAZA_KEY_MAX);
    if (!player) return;
    if (strcmp(about, "account") == 0) plaza_accounts_reread(game->accounts, player->account_entry);
    struct plaza_friend *friend = plaza_friend_of(player, 0, text_in(message, "from", PLAZA_MAX_ACCOUNT));
    if (friend && strcmp(about, "presence") == 0) {
        on_presence(game, player, friend, text_in(message, "news", PLAZA_KEY_MAX));
    }
    if (friend && strcmp(about, "message") == 0) on_message(player, friend, message);
}
