#include "server/life/contacts.h"

#include "server/life/letters.h"
#include "server/life/matters.h"
#include "server/life/publishing.h"
#include "server/life/trades.h"
#include "sim/base/bit_ops.h"

enum { PIN_INTERVAL_MS = 1000 }; /* Less than the time for which the slot of one who has left stays unused. */

static uint64_t hash_of(const char *account) {
    return plaza_hash(account, strlen(account));
}

static bool blocks(const plaza_resident *resident, const plaza_resident *other) {
    uint64_t hash = resident->blocked_count ? hash_of(plaza_resident_account(other)) : 0;
    for (uint32_t i = 0; i < resident->blocked_count; i++) {
        if (resident->blocked[i] == hash) return true;
    }
    return false;
}

bool plaza_may_address(const plaza_resident *from, const plaza_resident *to) {
    return from->joined && to->joined && !blocks(from, to) && !blocks(to, from);
}

static void tell(plaza_life *life, const plaza_resident *resident, const plaza_account_contact *contact,
                 plaza_id avatar, bool online) {
    Plaza__Contact wire = PLAZA__CONTACT__INIT, *list = &wire;
    wire.number = contact->number;
    wire.name = (char *)contact->name;
    wire.relation = contact->relation;
    wire.avatar_id = avatar;
    wire.online = online;
    Plaza__Own own = PLAZA__OWN__INIT;
    own.contacts = &list;
    own.n_contacts = 1;
    plaza_tell_own(life, resident, &own);
}

/* Returns whether there were any. */
static bool tell_differences(plaza_life *life, const plaza_resident *resident, const plaza_account *before,
                             const plaza_account *after) {
    bool any = false;
    for (uint32_t i = 0; before && i < before->contact_count; i++) {
        if (plaza_account_contact_numbered(after, before->contacts[i].number)) continue;
        tell(life, resident, &(plaza_account_contact){.number = before->contacts[i].number}, 0, false);
        any = true;
    }
    for (const plaza_account_contact *at = after->contacts; at < after->contacts + after->contact_count; at++) {
        const plaza_account_contact *former = before ? plaza_account_contact_numbered(before, at->number) : NULL;
        if (former && former->relation == at->relation) continue;
        tell(life, resident, at, 0, false);
        any = true;
    }
    return any;
}

void plaza_contacts_release(plaza_resident *resident) {
    plaza_free(NULL, resident->blocked);
    plaza_free(NULL, resident->friends);
    resident->blocked = NULL;
    resident->friends = NULL;
    resident->blocked_count = resident->friend_count = 0;
    resident->greeted_ms = 0;
}

void plaza_contacts_restore(plaza_life *life, plaza_resident *resident, const plaza_account *before,
                            const plaza_account *after) {
    if (!tell_differences(life, resident, before, after)) return;
    plaza_contacts_release(resident);
    resident->blocked = plaza_alloc(NULL, after->contact_count, sizeof *resident->blocked);
    resident->friends = plaza_alloc(NULL, PLAZA_MIN(after->contact_count, PLAZA_MAX_PINNED), sizeof *resident->friends);
    for (uint32_t i = 0; resident->blocked && resident->friends && i < after->contact_count; i++) {
        const plaza_account_contact *contact = &after->contacts[i];
        if (contact->relation == PLAZA__CONTACT__RELATION__BLOCKED) {
            resident->blocked[resident->blocked_count++] = hash_of(contact->account);
        } else if (resident->friend_count < PLAZA_MAX_PINNED) {
            resident->friends[resident->friend_count++] = (struct plaza_friend){*contact, .avatar = UINT64_MAX};
        }
    }
    for (uint32_t i = resident->offer_count; i > 0; i--) {
        plaza_matter *offer = resident->offers[i - 1];
        if (blocks(resident, offer->askers->resident)) {
            plaza_matter_fail(life, offer, PLAZA_ERR_DECLINED, PLAZA_DECLINED_WHY);
        }
    }
    plaza_resident_wake(life, resident, plaza_life_now_ms(life));
}

struct plaza_friend *plaza_friend_of(const plaza_resident *resident, plaza_id contact, const char *account) {
    for (uint32_t i = 0; i < resident->friend_count; i++) {
        struct plaza_friend *at = &resident->friends[i];
        if (account ? strcmp(at->contact.account, account) == 0
                    : contact == PLAZA_MAKE_ID(PLAZA_ID_CONTACT, at->contact.number)) {
            return at;
        }
    }
    return NULL;
}

int64_t plaza_contacts_attend(plaza_life *life, plaza_resident *resident) {
    plaza_session *session = resident->session;
    session->pin_count = 0;
    for (uint32_t i = 0; i < resident->friend_count; i++) {
        struct plaza_friend *friend = &resident->friends[i];
        const plaza_resident *other = plaza_vault_holder(life->vault, friend->contact.account);
        bool reachable = other && plaza_may_address(resident, other);
        /* Pinning someone back is the consent to be found by them. Without it, not even the room is given away. */
        bool mutual = reachable && plaza_friend_of(other, 0, plaza_resident_account(resident));
        bool shown = mutual || (reachable && plaza_view_shows(&session->view, &life->room->crowd, other->persona.slot));
        plaza_id avatar = shown ? other->persona.holder.id : 0;
        if (mutual) session->pins[session->pin_count++] = other->persona.slot;
        bool online = avatar || plaza_life_now_ms(life) < friend->online_until_ms;
        if (avatar != friend->avatar || online != friend->online) {
            tell(life, resident, &friend->contact, avatar, online);
        }
        friend->avatar = avatar;
        friend->online = online;
    }
    plaza_letters_greet(life, resident);
    return resident->friend_count ? plaza_life_now_ms(life) + PIN_INTERVAL_MS : INT64_MAX;
}

static bool find_contact(const plaza_asking *asking, plaza_id target, plaza_account_contact *contact) {
    plaza_life *life = asking->life;
    if (PLAZA_ID_KIND(target) == PLAZA_ID_CONTACT) {
        const plaza_account_contact *known =
            plaza_account_contact_numbered(plaza_vault_read(life->vault, asking->resident->locker), (uint32_t)target);
        if (known) *contact = *known;
        return known != NULL;
    }
    const plaza_persona *other = plaza_life_persona(life, target);
    if (!other || !other->resident || other->resident == asking->resident) return false;
    plaza_text_copy(contact->account, sizeof contact->account, plaza_resident_account(other->resident));
    plaza_text_copy(contact->name, sizeof contact->name, plaza_persona_name(life, other));
    return true;
}

plaza_status plaza_ask_relate(plaza_asking *asking, const Plaza__Ask__Relate *relate) {
    plaza_change change = plaza_change_of(plaza_resident_account(asking->resident), PLAZA_CHANGE_CONTACT);
    if ((uint32_t)relate->relation > PLAZA__CONTACT__RELATION__BLOCKED) {
        return PLAZA_FAIL(asking->error, PLAZA_ERR_ARGUMENT, "the server knows no such relation");
    }
    if (!find_contact(asking, relate->target, &change.contact)) {
        return PLAZA_FAIL(asking->error, PLAZA_ERR_STALE_ID,
                          "the target is neither a contact nor another person who is here");
    }
    change.contact.relation = relate->relation;
    return plaza_store_for_ask(asking, &change, 1);
}
