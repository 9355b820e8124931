#include "server/life/residents.h"

#include "server/life/actions.h"
#include "server/life/attributes.h"
#include "server/life/causes.h"
#include "server/life/chat.h"
#include "server/life/contacts.h"
#include "server/life/events.h"
#include "server/life/interactions.h"
#include "server/life/letters.h"
#include "server/life/moving.h"
#include "server/life/publishing.h"
#include "server/life/rules.h"
#include "server/life/trades.h"
#include "server/life/venues.h"

enum { ASKS_PER_S = 10, ASKS_AT_ONCE = 30, SHOWS_PER_S = 2, SHOWS_AT_ONCE = 8 };

static plaza_resident *resident_of(const plaza_life *life, const plaza_session *session) {
    return &life->residents[session - life->room->sessions];
}

/* ---- Beginning */

/* A Hello may fill only the outfit slots that a client could set. */
static void vet_outfit(plaza_life *life, const plaza_resident *resident) {
    plaza_crowd *crowd = &life->room->crowd;
    for (uint32_t look = 0; life->schema.attributes.count && look < PLAZA_MAX_OUTFIT_SLOTS; look++) {
        const plaza_spec *spec = plaza_schema_attribute(&life->schema, plaza_look_keys[look]);
        plaza_field field =
            plaza_field_text(plaza_look_keys[look], plaza_crowd_look(crowd, resident->persona.slot, look));
        if (!*field.text || (spec->is_clients && plaza_spec_check(spec, &field, NULL) == PLAZA_OK)) continue;
        plaza_crowd_set_look(crowd, resident->persona.slot, look, "");
        plaza_publish_quietly(life, &resident->persona);
        plaza_tell_own_look(life, resident, look);
    }
}

void plaza_resident_begin(void *context, plaza_session *session) {
    plaza_life *life = context;
    plaza_resident *resident = resident_of(life, session);
    *resident = (plaza_resident){.session = session, .leave = plaza_cause_create(life)};
    life->due_ms[resident - life->residents] = INT64_MAX;
    life->venue_of[resident - life->residents] = PLAZA_NO_VENUE;
    plaza_persona_init(life, &resident->persona, session->slot, resident);
    vet_outfit(life, resident);
    resident->locker = plaza_vault_hold(life->vault, session->identity.account, resident);
    if (!resident->locker) plaza_session_log(life->room, session, PLAZA_LOG_ERROR, "has no account: out of memory");
}

json_t *plaza_persona_describe(const plaza_life *life, const plaza_persona *persona) {
    json_t *attributes = plaza_fields_to_json(persona->holder.attributes, persona->holder.count);
    for (uint32_t look = 0; look < PLAZA_LOOKS; look++) {
        const char *text = plaza_crowd_look(&life->room->crowd, persona->slot, look);
        if (*text) json_object_set_new(attributes, plaza_look_keys[look], json_string(text));
    }
    return attributes;
}

json_t *plaza_resident_describe(plaza_life *life, const plaza_resident *resident) {
    json_t *description = json_pack("{ss sI so}", "account", plaza_resident_account(resident), "version",
                                    (json_int_t)resident->persona.holder.version, "attributes",
                                    plaza_persona_describe(life, &resident->persona));
    if (resident->loaded) plaza_add_holdings(description, plaza_vault_read(life->vault, resident->locker));
    return description;
}

static void join_if_ready(plaza_life *life, plaza_resident *resident) {
    if (!resident->loaded || !resident->session->inside || life->wound_up) return;
    resident->joined = true;
    life->changed |= plaza_rules_handle(life, PLAZA_ON_LEAVE); /* A checkpoint has everyone's departure. */
    if (plaza_events_wanted(life, PLAZA_ON_JOIN)) {
        json_t *event = plaza_resident_describe(life, resident);
        if (resident->has_moved) json_object_set_new(event, "moving", json_true());
        plaza_events_add(life, PLAZA_ON_JOIN, 0, event);
    }
    plaza_venues_catch_up(life, resident);
    if (resident->friend_count) plaza_resident_wake(life, resident, plaza_life_now_ms(life));
}

void plaza_resident_enter(void *context, plaza_session *session) {
    join_if_ready(context, resident_of(context, session));
}

/* With the name that it has been given, which may be the ticket's. */
static void tell_loaded(plaza_life *life, const plaza_resident *resident) {
    uint8_t bytes[PLAZA_MAX_FIELD_BYTES];
    plaza_field name = plaza_field_text("name", plaza_persona_name(life, &resident->persona));
    Plaza__Own own = PLAZA__OWN__INIT;
    own.looks.data = bytes;
    plaza_fields_pack(&name, 1, sizeof bytes, &own.looks, NULL);
    own.loaded = true;
    plaza_tell_own(life, resident, &own);
}

void plaza_resident_changed(void *context, void *holder, const plaza_account *before, const plaza_account *after) {
    plaza_life *life = context;
    plaza_resident *resident = holder;
    plaza_tell_own_holdings(life, resident, before, after);
    plaza_attributes_restore(life, resident, before, after);
    plaza_contacts_restore(life, resident, before, after);
    if (before) return;
    resident->loaded = true;
    tell_loaded(life, resident);
    join_if_ready(life, resident);
}

void plaza_resident_unreadable(void *context, void *holder, const plaza_error *error) {
    plaza_session_log(((plaza_life *)context)->room, ((plaza_resident *)holder)->session, PLAZA_LOG_WARN,
                      "waits for its account: %s", error->message);
}

/* ---- Going on, and ending */

void plaza_resident_cross(void *context, plaza_session *session, uint32_t zone, bool entered, const plaza_vec3 *from) {
    plaza_venues_cross(context, resident_of(context, session), zone, entered, from);
}

void plaza_residents_advance(plaza_life *life) {
    int64_t now_ms = plaza_life_now_ms(life);
    for (uint32_t i = 0; i < life->room->sessions_used; i++) {
        if (life->due_ms[i] > now_ms) continue;
        plaza_resident *resident = &life->residents[i];
        life->due_ms[i] = INT64_MAX;
        plaza_resident_wake(life, resident, plaza_persona_advance(life, &resident->persona));
        plaza_resident_wake(life, resident, plaza_venues_attend(life, resident));
        plaza_resident_wake(life, resident, plaza_contacts_attend(life, resident));
    }
}

static void release(plaza_life *life, plaza_resident *resident) {
    plaza_contacts_release(resident);
    plaza_persona_release(life, &resident->persona);
    *resident = (plaza_resident){0};
    life->due_ms[resident - life->residents] = INT64_MAX;
}

void plaza_resident_part(plaza_life *life, plaza_resident *resident, bool moving) {
    if (!resident->joined) return;
    plaza_venues_wind_up(life, resident);
    if (plaza_events_wanted(life, PLAZA_ON_LEAVE)) {
        plaza_events_add_caused(
            life, PLAZA_ON_LEAVE, resident->leave,
            json_pack("{ss so*}", "account", plaza_resident_account(resident), "moving", moving ? json_true() : NULL));
    }
    if (!moving) plaza_letters_say_goodbye(life, resident);
    resident->joined = false;
}

void plaza_resident_end(void *context, plaza_session *session) {
    plaza_life *life = context;
    plaza_resident *resident = resident_of(life, session);
    plaza_matters_forget(life, resident);
    plaza_resident_part(life, resident, session->redirected);
    if (resident->locker) plaza_vault_release(life->vault, resident->locker);
    release(life, resident);
}

void plaza_residents_release(plaza_life *life) {
    for (uint32_t i = 0; life->residents && i < life->room->sessions_used; i++) {
        if (life->residents[i].session) release(life, &life->residents[i]);
    }
    plaza_free(NULL, life->residents);
}

/* ---- Asks */

plaza_status plaza_asking_unpack(const plaza_asking *asking, ProtobufCBinaryData bytes, plaza_fields *fields) {
    if (plaza_fields_unpack(bytes, fields)) return PLAZA_OK;
    return PLAZA_FAIL(asking->error, PLAZA_ERR_ARGUMENT, "the fields are malformed, or too many");
}

plaza_status plaza_asking_take_show(const plaza_asking *asking) {
    return plaza_allowance_take(&asking->resident->shows, plaza_life_now_ms(asking->life), SHOWS_PER_S, SHOWS_AT_ONCE,
                                "actions and changes of attributes", asking->error);
}

static plaza_status check_standing(const plaza_asking *asking, const Plaza__Ask *ask) {
    plaza_resident *resident = asking->resident;
    int64_t now_ms = plaza_life_now_ms(asking->life);
    if (ask->deadline_ms < now_ms) {
        return PLAZA_FAIL(asking->error, PLAZA_ERR_TIMEOUT, "it reached the server too late");
    }
    if (asking->life->wound_up) return PLAZA_FAIL(asking->error, PLAZA_ERR_SERVER_BUSY, PLAZA_MOVING_WHY);
    if (resident->open_asks >= PLAZA_MAX_ASKS) {
        return PLAZA_FAIL(asking->error, PLAZA_ERR_LIMIT, "%d requests are waiting for their replies", PLAZA_MAX_ASKS);
    }
    if (!resident->session->inside) return PLAZA_FAIL(asking->error, PLAZA_ERR_STATE, "the avatar has yet to enter");
    bool needs_account = ask->kind_case != PLAZA__ASK__KIND_ACT && ask->kind_case != PLAZA__ASK__KIND_TRAVEL &&
                         ask->kind_case != PLAZA__ASK__KIND_SET;
    if (needs_account && !resident->loaded) {
        return PLAZA_FAIL(asking->error, PLAZA_ERR_STORE, "the store has yet to give this account");
    }
    return plaza_allowance_take(&resident->asks, now_ms, ASKS_PER_S, ASKS_AT_ONCE, "requests", asking->error);
}

static plaza_status dispatch(plaza_asking *asking, const Plaza__Ask *ask) {
    switch (ask->kind_case) {
    case PLAZA__ASK__KIND_SET: return plaza_ask_set(asking, ask->set);
    case PLAZA__ASK__KIND_ACT: return plaza_ask_act(asking, ask->act);
    case PLAZA__ASK__KIND_TRAVEL: return plaza_ask_travel(asking, ask->travel);
    case PLAZA__ASK__KIND_INTERACT: return plaza_ask_interact(asking, ask->interact);
    case PLAZA__ASK__KIND_ANSWER: return plaza_ask_answer(asking, ask->answer);
    case PLAZA__ASK__KIND_WITHDRAW: return plaza_ask_withdraw(asking, ask->withdraw);
    case PLAZA__ASK__KIND_SAY: return plaza_ask_say(asking, ask->say);
    case PLAZA__ASK__KIND_RELATE: return plaza_ask_relate(asking, ask->relate);
    case PLAZA__ASK__KIND_REQUEST: return plaza_ask_request(asking, ask->request);
    default: return PLAZA_FAIL(asking->error, PLAZA_ERR_VERSION, "this version of the server cannot do that");
    }
}

void plaza_resident_ask(void *context, plaza_session *session, uint32_t number, const Plaza__Ask *ask) {
    plaza_life *life = context;
    plaza_error error;
    plaza_asking asking = {life, resident_of(life, session), number, false, &error};
    Plaza__Reply reply = PLAZA__REPLY__INIT;
    life->stats.asks++;
    reply.number = number;
    reply.status = check_standing(&asking, ask);
    if (reply.status == PLAZA_OK) reply.status = dispatch(&asking, ask);
    if (reply.status != PLAZA_OK) reply.message = error.message;
    if (!asking.kept) plaza_reply(life, asking.resident, reply);
}
