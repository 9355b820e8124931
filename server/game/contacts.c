#include "server/game/contacts.h"

#include "server/game/friends.h"
#include "server/game/requests.h"
#include "server/game/transactions.h"
#include "server/game/updates.h"
#include "sim/base/bit_ops.h"

enum { PIN_INTERVAL_MS = 1000 }; /* Less than the time for which the slot of one who has left stays unused. */

static uint64_t hash_of(const char *account) {
    return plaza_hash(account, strlen(account));
}

static bool blocks(const plaza_player *player, const plaza_player *other) {
    uint64_t hash = player->blocked_count ? hash_of(plaza_player_account(other)) : 0;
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

/* Returns whether there were any. */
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

void plaza_contacts_restore(plaza_game *game, plaza_player *player, const plaza_account *before,
                            const plaza_account *after) {
    if (!send_differences(player, before, after)) return;
    plaza_contacts_release(player);
    player->blocked = plaza_alloc(NULL, after->contact_count, sizeof *player->blocked);
    player->friends = plaza_alloc(NULL, PLAZA_MIN(after->contact_count, PLAZA_MAX_PINNED), sizeof *player->friends);
    for (uint32_t i = 0; player->blocked && player->friends && i < after->contact_count; i++) {
        const plaza_account_contact *contact = &after->contacts[i];
        if (contact->relation == PLAZA__CONTACT__RELATION__BLOCKED) {
            player->blocked[player->blocked_count++] = hash_of(contact->account);
        } else if (player->friend_count < PLAZA_MAX_PINNED) {
            player->friends[player->friend_count++] = (struct plaza_friend){*contact, .avatar_id = UINT64_MAX};
        }
    }
    for (uint32_t i = player->offer_count; i > 0; i--) {
        plaza_pending_request *offer = player->offers[i - 1];
        if (blocks(player, offer->requesters->player)) {
            plaza_pending_fail(game, offer, PLAZA_ERR_DECLINED, PLAZA_DECLINED_WHY);
        }
    }
    plaza_player_wake(game, player, plaza_game_now_ms(game));
}

int64_t plaza_contacts_advance(plaza_game *game, plaza_player *player) {
    plaza_viewer *viewer = &game->replication->viewers[player->session->seat];
    viewer->pinned_count = 0;
    for (uint32_t i = 0; i < player->friend_count; i++) {
        struct plaza_friend *friend = &player->friends[i];
        const plaza_player *other = plaza_player_named(game, friend->contact.account);
        bool reachable = other && plaza_may_address(player, other);
        /* Pinning someone back is the consent to be found by them. Without it, not even the room is given away. */
        bool mutual = reachable && plaza_friend_of(other, 0, plaza_player_account(player));
        bool shown =
            mutual || (reachable && plaza_interest_shows(&viewer->interest, &game->world->frame, other->avatar.slot));
        plaza_id avatar_id = shown ? other->avatar.subject.id : 0;
        if (mutual) viewer->pinned[viewer->pinned_count++] = other->avatar.slot;
        bool online = avatar_id || plaza_game_now_ms(game) < friend->online_until_ms;
        if (avatar_id != friend->avatar_id || online != friend->online) {
            send_contact(player, &friend->contact, avatar_id, online);
        }
        friend->avatar_id = avatar_id;
        friend->online = online;
    }
    plaza_friends_send_presence(game, player);
    return player->friend_count ? plaza_game_now_ms(game) + PIN_INTERVAL_MS : INT64_MAX;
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

plaza_status plaza_ask_relate(plaza_request_context *request, const Plaza__Ask__Relate *relate) {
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
