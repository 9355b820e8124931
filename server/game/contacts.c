#include "server/game/contacts.h"

#include "server/game/requests.h"
#include "server/game/transactions.h"
#include "server/game/updates.h"

enum {
    PIN_INTERVAL_MS = 1000, /* Less than the time for which a departed avatar's slot stays unused. */
    PRESENCE_INTERVAL_MS = 120000,
    PRESENCE_LIFETIME_MS = 150000, /* Presence expires, because a departure message may be lost. */
    ANSWER_MS = 5000,
};

/* ---- Messages between rooms: an account's change, a friend's presence, or chat. Presence and chat pass only between
 * mutual friends, since nobody could block a stranger in another room. */

struct plaza_friend *plaza_friend_of(const plaza_player *player, plaza_id contact, const char *account) {
    for (uint32_t i = 0; i < player->friend_count; i++) {
        struct plaza_friend *at = &player->friends[i];
        if (account && strcmp(at->contact.account, account) == 0) return at;
        if (!account && contact == PLAZA_MAKE_ID(PLAZA_ID_CONTACT, at->contact.number)) return at;
    }
    return NULL;
}

static void send_message(const plaza_game *game, const char *account, json_t *message) {
    json_array_append_new(game->outbound, json_pack("{ss so}", "account", account, "message", message));
}

void plaza_friends_note_account_change(const plaza_game *game, const char *account) {
    send_message(game, account, json_pack("{ss}", "about", "account"));
}

static json_t *presence(const plaza_player *player, const char *news) {
    return json_pack("{ss ss ss}", "about", "presence", "from", plaza_player_account(player), "news", news);
}

void plaza_friends_send_presence(const plaza_game *game, const plaza_player *player, const char *news) {
    for (uint32_t i = 0; i < player->friend_count; i++) {
        send_message(game, player->friends[i].contact.account, presence(player, news));
    }
}

static void send_presence_if_due(plaza_game *game, plaza_player *player) {
    int64_t now_ms = plaza_game_now_ms(game);
    bool is_due = !player->presence_sent_ms || now_ms - player->presence_sent_ms >= PRESENCE_INTERVAL_MS;
    if (!player->joined || !is_due) return;
    plaza_friends_send_presence(game, player, player->presence_sent_ms ? "here" : "came");
    player->presence_sent_ms = now_ms;
}

void plaza_game_recheck_friends(plaza_game *game) {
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

void plaza_friends_send_chat(plaza_game *game, const plaza_player *speaker, const char *account, const char *text) {
    send_message(game, account,
                 json_pack("{ss ss ss ss}", "about", "message", "from", plaza_player_account(speaker), "name",
                           plaza_avatar_name(game, &speaker->avatar), "text", text));
}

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
    if (!friend) return;
    if (strcmp(about, "presence") == 0) on_presence(game, player, friend, text_in(message, "news", PLAZA_KEY_MAX));
    if (strcmp(about, "message") == 0) on_message(player, friend, message);
}

/* ---- Contacts in the room */

static bool blocks(const plaza_player *player, const plaza_player *other) {
    uint64_t hash = player->blocked_count ? plaza_hash_text(plaza_player_account(other)) : 0;
    for (uint32_t i = 0; i < player->blocked_count; i++) {
        if (player->blocked[i] == hash) return true;
    }
    return false;
}

bool plaza_may_address(const plaza_player *from, const plaza_player *to) {
    return from->joined && to->joined && !blocks(from, to) && !blocks(to, from);
}

static void send_contact(const plaza_player *player, const plaza_account_contact *contact, plaza_id avatar_id,
                         bool online) {
    Plaza__Contact wire = PLAZA__CONTACT__INIT, *list = &wire;
    wire.number = contact->number;
    wire.name = (char *)contact->name;
    wire.relation = contact->relation;
    wire.avatar_id = avatar_id;
    wire.online = online;
    Plaza__Own own = PLAZA__OWN__INIT;
    own.contacts = &list;
    own.n_contacts = 1;
    plaza_send_own(player, &own);
}

/* Returns whether any contact differs. */
static bool send_differences(const plaza_player *player, const plaza_account *before, const plaza_account *after) {
    bool any = false;
    for (uint32_t i = 0; before && i < before->contact_count; i++) {
        if (plaza_account_contact_numbered(after, before->contacts[i].number)) continue;
        send_contact(player, &(plaza_account_contact){.number = before->contacts[i].number}, 0, false);
        any = true;
    }
    for (const plaza_account_contact *at = after->contacts; at < after->contacts + after->contact_count; at++) {
        const plaza_account_contact *former = before ? plaza_account_contact_numbered(before, at->number) : NULL;
        if (former && former->relation == at->relation) continue;
        send_contact(player, at, 0, false);
        any = true;
    }
    return any;
}

void plaza_contacts_release(plaza_player *player) {
    plaza_free(NULL, player->blocked);
    plaza_free(NULL, player->friends);
    player->blocked = NULL;
    player->friends = NULL;
    player->blocked_count = player->friend_count = 0;
    player->presence_sent_ms = 0;
}

int64_t plaza_contacts_advance(plaza_game *game, plaza_player *player) {
    plaza_viewer *viewer = &game->replication->viewers[player->session->seat];
    viewer->pinned_count = 0;
    for (uint32_t i = 0; i < player->friend_count; i++) {
        struct plaza_friend *friend = &player->friends[i];
        const plaza_player *other = plaza_player_named(game, friend->contact.account);
        bool reachable = other && plaza_may_address(player, other);
        /* Pinning back is the consent to be found. Without it, not even the friend's room is given away. */
        bool mutual = reachable && plaza_friend_of(other, 0, plaza_player_account(player));
        bool shown =
            mutual || (reachable && plaza_interest_shows(&viewer->interest, &game->world->frame, other->avatar.slot));
        plaza_id avatar_id = shown ? other->avatar.subject.id : 0;
        if (mutual) viewer->pinned[viewer->pinned_count++] = other->avatar.slot;
        bool online = avatar_id || plaza_game_now_ms(game) < friend->online_until_ms;
        if (avatar_id == friend->avatar_id && online == friend->online) continue;
        send_contact(player, &friend->contact, avatar_id, online);
        friend->avatar_id = avatar_id;
        friend->online = online;
    }
    send_presence_if_due(game, player);
    return player->friend_count ? plaza_game_now_ms(game) + PIN_INTERVAL_MS : INT64_MAX;
}

void plaza_contacts_sync(plaza_game *game, plaza_player *player, const plaza_account *before,
                         const plaza_account *after) {
    if (!send_differences(player, before, after)) return;
    plaza_contacts_release(player);
    player->blocked = plaza_alloc(NULL, after->contact_count, sizeof *player->blocked);
    player->friends = plaza_alloc(NULL, PLAZA_MIN(after->contact_count, PLAZA_MAX_PINNED), sizeof *player->friends);
    for (uint32_t i = 0; player->blocked && player->friends && i < after->contact_count; i++) {
        const plaza_account_contact *contact = &after->contacts[i];
        if (contact->relation == PLAZA__CONTACT__RELATION__BLOCKED) {
            player->blocked[player->blocked_count++] = plaza_hash_text(contact->account);
        } else if (player->friend_count < PLAZA_MAX_PINNED) {
            player->friends[player->friend_count++] = (struct plaza_friend){*contact, .avatar_id = UINT64_MAX};
        }
    }
    for (uint32_t i = player->offer_count; i > 0; i--) {
        plaza_pending_request *offer = player->offers[i - 1];
        if (!blocks(player, offer->requesters->player)) continue;
        plaza_pending_fail(game, offer, PLAZA_ERR_DECLINED, PLAZA_DECLINED_WHY);
    }
    if (player->joined) plaza_contacts_advance(game, player); /* The next request may need the friends' avatar ids. */
    plaza_player_wake(game, player, plaza_game_now_ms(game));
}

static bool find_contact(const plaza_request_context *request, plaza_id target, plaza_account_contact *contact) {
    plaza_game *game = request->game;
    if (PLAZA_ID_KIND(target) == PLAZA_ID_CONTACT) {
        const plaza_account_contact *known = plaza_account_contact_numbered(
            plaza_accounts_read(game->accounts, request->player->account_entry), (uint32_t)target);
        if (known) *contact = *known;
        return known != NULL;
    }
    const plaza_avatar_state *other = plaza_game_avatar(game, target);
    if (!other || !other->player || other->player == request->player) return false;
    plaza_text_copy(contact->account, sizeof contact->account, plaza_player_account(other->player));
    plaza_text_copy(contact->name, sizeof contact->name, plaza_avatar_name(game, other));
    return true;
}

plaza_status plaza_request_relate(plaza_request_context *request, const Plaza__Ask__Relate *relate) {
    plaza_change change = plaza_change_of(plaza_player_account(request->player), PLAZA_CHANGE_CONTACT);
    if ((uint32_t)relate->relation > PLAZA__CONTACT__RELATION__BLOCKED) {
        return PLAZA_FAIL(request->error, PLAZA_ERR_ARGUMENT, "the server knows no such relation");
    }
    if (!find_contact(request, relate->target, &change.contact)) {
        return PLAZA_FAIL(request->error, PLAZA_ERR_STALE_ID,
                          "the target is neither a contact nor another person who is here");
    }
    change.contact.relation = relate->relation;
    return plaza_store_for_request(request, &change, 1);
}
