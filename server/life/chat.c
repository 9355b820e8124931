#include "server/life/chat.h"

#include "server/life/contacts.h"
#include "server/life/events.h"
#include "server/life/letters.h"
#include "server/life/subjects.h"

enum {
    WORDS_PER_S = 1,
    WORDS_AT_ONCE = 5,
    VENUE_WORDS_PER_S = 5,
    VENUE_WORDS_AT_ONCE = 10,
    NEARBY_LISTENERS = 32, /* So a message costs the same in a crush. */
};
#define NEARBY_RADIUS 15.0F

static const char *const scopes[] = {"nearby", "venue", "direct"};

static plaza_status find_audience(plaza_asking *asking, const Plaza__Ask__Say *say, plaza_id *target) {
    plaza_life *life = asking->life;
    if (say->scope == PLAZA__ASK__SAY__SCOPE__DIRECT) {
        const struct plaza_friend *friend = plaza_friend_of(asking->resident, say->target, NULL);
        *target = friend && friend->avatar ? friend->avatar : say->target;
        if (friend && !friend->avatar && friend->online) return PLAZA_OK;
        const plaza_persona *other = plaza_life_persona(life, *target);
        return other && other->resident ? PLAZA_OK
                                        : PLAZA_FAIL(asking->error, PLAZA_ERR_STALE_ID, "that person is not here");
    }
    if (say->scope == PLAZA__ASK__SAY__SCOPE__NEARBY) return PLAZA_OK;
    uint32_t venue = life->venue_of[asking->resident - life->residents];
    if (venue == PLAZA_NO_VENUE) return PLAZA_FAIL(asking->error, PLAZA_ERR_STATE, "the avatar is in no venue");
    *target = PLAZA_VENUE_ID(venue);
    return plaza_allowance_take(&life->venues[venue].words, plaza_life_now_ms(life), VENUE_WORDS_PER_S,
                                VENUE_WORDS_AT_ONCE, "messages in this venue", asking->error);
}

plaza_status plaza_ask_say(plaza_asking *asking, const Plaza__Ask__Say *say) {
    plaza_life *life = asking->life;
    if (!*say->text || !plaza_text_is_plain(say->text, PLAZA_MAX_TEXT) || (uint32_t)say->scope >= PLAZA_COUNT(scopes)) {
        return PLAZA_FAIL(asking->error, PLAZA_ERR_ARGUMENT,
                          "a message needs a known scope, and 1 to %d bytes without control characters",
                          PLAZA_MAX_TEXT);
    }
    plaza_id target = 0;
    plaza_status status = plaza_allowance_take(&asking->resident->words, plaza_life_now_ms(life), WORDS_PER_S,
                                               WORDS_AT_ONCE, "messages", asking->error);
    if (status == PLAZA_OK) status = find_audience(asking, say, &target);
    if (status != PLAZA_OK) return status;
    plaza_matter *matter = plaza_matter_open(asking, PLAZA_USUAL_ASK_MS, say->text, strlen(say->text) + 1);
    if (!matter) return asking->error->status;
    matter->scope = say->scope;
    matter->target = target;
    const char *venue =
        PLAZA_ID_KIND(target) == PLAZA_ID_VENUE ? life->room->park->venues[(uint32_t)target].name : NULL;
    const struct plaza_friend *friend = plaza_friend_of(asking->resident, target, NULL);
    plaza_events_add(life, PLAZA_ON_MESSAGE, matter->id,
                     json_pack("{ss ss ss ss* so*}", "account", plaza_resident_account(asking->resident), "scope",
                               scopes[say->scope], "text", say->text, "venue", venue, "target",
                               friend ? json_pack("{ss}", "account", friend->contact.account)
                                      : plaza_describe_subject(life, target)));
    return PLAZA_OK;
}

static void pass_on(plaza_life *life, const plaza_resident *speaker, const plaza_resident *listener,
                    Plaza__Said *said) {
    if (!listener || listener == speaker || !plaza_may_address(speaker, listener)) return;
    plaza_session_tell(life->room, listener->session, &PLAZA_TO_CLIENT(SAID, said, said));
}

static void tell_nearby(plaza_life *life, const plaza_resident *speaker, Plaza__Said *said) {
    plaza_crowd *crowd = &life->room->crowd;
    plaza_neighbours near = plaza_nearest_find(crowd->nearest, crowd->centers[speaker->persona.slot], NEARBY_RADIUS,
                                               PLAZA_MIN(NEARBY_LISTENERS, life->room->most_visible) + 1, &(float){0});
    for (uint32_t i = 0; i < near.count; i++) {
        const plaza_persona *persona = life->personas[near.list[i].id];
        if (persona) pass_on(life, speaker, persona->resident, said);
    }
}

bool plaza_chat_deliver(plaza_life *life, plaza_matter *matter, const char *text) {
    const plaza_resident *speaker = matter->askers->resident;
    if (!speaker) {
        plaza_matter_succeed(life, matter, NULL);
        return false;
    }
    Plaza__Said said = PLAZA__SAID__INIT;
    said.scope = matter->scope;
    said.from = speaker->persona.holder.id;
    said.from_name = (char *)plaza_persona_name(life, &speaker->persona);
    said.text = (char *)text;
    if (said.scope == PLAZA__ASK__SAY__SCOPE__NEARBY) tell_nearby(life, speaker, &said);
    for (uint32_t i = 0; said.scope == PLAZA__ASK__SAY__SCOPE__VENUE && i < life->room->sessions_used; i++) {
        if (life->venue_of[i] == (uint32_t)matter->target) pass_on(life, speaker, &life->residents[i], &said);
    }
    const plaza_persona *addressee = plaza_life_persona(life, matter->target);
    if (addressee) pass_on(life, speaker, addressee->resident, &said);
    const struct plaza_friend *friend = plaza_friend_of(speaker, matter->target, NULL);
    if (friend) plaza_letters_whisper(life, speaker, friend->contact.account, text);
    life->stats.messages++;
    plaza_matter_succeed(life, matter, NULL);
    return true;
}
