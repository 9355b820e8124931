#include "client-sdk/core/dealings.h"

#include "sim/base/text.h"

static plaza_status senseless(plaza_error *error, const char *what) {
    return PLAZA_FAIL(error, PLAZA_ERR_PROTOCOL, "the server sent %s that makes no sense", what);
}

/* ---- Asks */

static uint32_t looks_set_by(const Plaza__Ask *ask) {
    plaza_fields fields;
    if (ask->kind_case != PLAZA__ASK__KIND_SET || !plaza_fields_unpack(ask->set, &fields)) return 0;
    uint32_t looks = 0;
    for (uint32_t i = 0; i < fields.count; i++) {
        uint32_t look = plaza_look_of(fields.list[i].key);
        if (look != PLAZA_NO_LOOK) looks |= 1U << look;
    }
    return looks;
}

static void set_look(plaza_profile *profile, uint32_t look, const char *text) {
    if (look == PLAZA_LOOK_NAME) plaza_text_copy(profile->name, sizeof profile->name, text);
    if (look < PLAZA_OUTFIT_SLOTS) plaza_text_copy(profile->outfit[look], sizeof *profile->outfit, text);
}

/* The server sends what a request has changed before its Reply. */
static void keep_chosen_looks(plaza_dealings *dealings, uint32_t looks) {
    const plaza_profile *shown = &dealings->profile;
    for (uint32_t look = 0; look < PLAZA_LOOKS; look++) {
        if (looks >> look & 1) {
            set_look(dealings->chosen, look, look < PLAZA_OUTFIT_SLOTS ? shown->outfit[look] : shown->name);
        }
    }
}

plaza_status plaza_dealings_ask(plaza_dealings *dealings, plaza_visit *visit, Plaza__Ask *ask, uint64_t *request,
                                plaza_error *error) {
    if (visit->state != PLAZA_CLIENT_INSIDE) {
        return PLAZA_FAIL(error, PLAZA_ERR_STATE, "the avatar is not in the park; wait for PLAZA_EVENT_ACCOUNT_READY");
    }
    if (dealings->ask_count == PLAZA_MAX_ASKS) {
        return PLAZA_FAIL(error, PLAZA_ERR_LIMIT, "the server has yet to answer %d requests", PLAZA_MAX_ASKS);
    }
    uint32_t number = plaza_visit_ask(visit, ask);
    dealings->asks[dealings->ask_count++] = (struct plaza_open_ask){++dealings->asked,
                                                                    number,
                                                                    visit->now_us + PLAZA_ASK_PATIENCE_US,
                                                                    looks_set_by(ask),
                                                                    ask->kind_case == PLAZA__ASK__KIND_ACT,
                                                                    false};
    if (request) *request = dealings->asked;
    return PLAZA_OK;
}

uint32_t plaza_dealings_number_of(const plaza_dealings *dealings, uint64_t request) {
    for (uint32_t i = 0; i < dealings->ask_count; i++) {
        if (dealings->asks[i].request == request) return dealings->asks[i].number;
    }
    return 0;
}

static void follow_server(plaza_dealings *dealings) {
    for (uint32_t i = 0; i < dealings->ask_count; i++) {
        if (dealings->asks[i].acts && !dealings->asks[i].given_up) return;
    }
    dealings->timeline = dealings->confirmed;
}

static void reply(plaza_dealings *dealings, struct plaza_open_ask *ask, plaza_status status, plaza_contents contents,
                  int64_t now_us) {
    if (ask->given_up) return;
    ask->given_up = true;
    follow_server(dealings);
    plaza_events_push_with(
        dealings->events,
        (plaza_event){.kind = PLAZA_EVENT_REPLY, .reason = status, .time_us = now_us, .number = ask->request},
        contents);
}

static plaza_status on_reply(plaza_dealings *dealings, const Plaza__Reply *wire, int64_t now_us, plaza_error *error) {
    for (struct plaza_open_ask *ask = dealings->asks; ask < dealings->asks + dealings->ask_count; ask++) {
        if (ask->number != wire->number) continue;
        if (wire->status == PLAZA_OK) keep_chosen_looks(dealings, ask->looks);
        reply(dealings, ask, wire->status, (plaza_contents){.text = wire->message, .fields = wire->fields}, now_us);
        *ask = dealings->asks[--dealings->ask_count];
        return PLAZA_OK;
    }
    return senseless(error, "a Reply");
}

/* ---- Offers */

static plaza_status on_offer(plaza_dealings *dealings, const Plaza__Offer *offer, int64_t now_us, plaza_error *error) {
    if (dealings->offer_count == PLAZA_OPEN_OFFERS) return senseless(error, "an Offer");
    dealings->offers[dealings->offer_count++] = (struct plaza_open_offer){offer->number, offer->from};
    plaza_events_push_with(
        dealings->events,
        (plaza_event){.kind = PLAZA_EVENT_OFFER, .subject = offer->from, .time_us = now_us, .number = offer->number},
        (plaza_contents){.name = offer->name, .sender = offer->from_name, .fields = offer->fields});
    return PLAZA_OK;
}

static void end_offer(plaza_dealings *dealings, uint64_t number, plaza_status status, int64_t now_us) {
    for (struct plaza_open_offer *offer = dealings->offers; offer < dealings->offers + dealings->offer_count; offer++) {
        if (offer->number != number) continue;
        plaza_events_push(dealings->events, (plaza_event){.kind = PLAZA_EVENT_OFFER_ENDED,
                                                          .reason = status,
                                                          .subject = offer->from,
                                                          .time_us = now_us,
                                                          .number = number});
        *offer = dealings->offers[--dealings->offer_count];
        return;
    }
}

/* ---- Its own state. Until the host has heard that the account is there, it hears of no change to it. */

const plaza_holding *plaza_dealings_holding(const plaza_dealings *dealings, uint32_t kind, const char *name) {
    for (const plaza_holding *at = dealings->holdings; at < dealings->holdings + dealings->holding_count; at++) {
        if (at->kind == kind && strcmp(at->name, name) == 0) return at;
    }
    return NULL;
}

static bool on_holding(plaza_dealings *dealings, const Plaza__Own__Holding *wire, int64_t now_us) {
    plaza_holding next = {.count = (int64_t)wire->count, .kind = wire->is_counter != 0};
    plaza_holding *place = (plaza_holding *)plaza_dealings_holding(dealings, next.kind, wire->name);
    if (!plaza_is_key(wire->name) || (!place && dealings->holding_count == PLAZA_MAX_HOLDINGS)) return false;
    if (!place) place = &dealings->holdings[dealings->holding_count++];
    plaza_text_copy(next.name, sizeof next.name, wire->name);
    *place = next.count ? next : dealings->holdings[--dealings->holding_count];
    if (dealings->told_loaded) {
        plaza_events_push_with(
            dealings->events,
            (plaza_event){.kind = PLAZA_EVENT_HOLDING_CHANGED, .reason = (int32_t)next.kind, .time_us = now_us},
            (plaza_contents){.name = next.name});
    }
    return true;
}

static bool on_contact(plaza_dealings *dealings, const Plaza__Contact *wire, int64_t now_us) {
    plaza_relation next = {.contact = PLAZA_MAKE_ID(PLAZA_ID_CONTACT, wire->number),
                           .avatar = wire->avatar_id,
                           .relation = (uint32_t)wire->relation,
                           .online = wire->online != 0};
    uint32_t at = 0;
    while (at < dealings->relation_count && dealings->relations[at].contact != next.contact) at++;
    if (at == PLAZA_MAX_RELATIONS) return false;
    dealings->relation_count += at == dealings->relation_count;
    plaza_text_copy(next.name, sizeof next.name, wire->name);
    plaza_text_clean(next.name);
    dealings->relations[at] = next.relation ? next : dealings->relations[--dealings->relation_count];
    if (dealings->told_loaded) plaza_events_tell(dealings->events, PLAZA_EVENT_RELATION_CHANGED, next.contact, now_us);
    return true;
}

static bool on_looks(plaza_dealings *dealings, ProtobufCBinaryData bytes, const plaza_visit *visit) {
    plaza_fields looks;
    if (!plaza_fields_unpack(bytes, &looks)) return false;
    for (const plaza_field *field = looks.list; field < looks.list + looks.count; field++) {
        set_look(&dealings->profile, plaza_look_of(field->key), field->text);
    }
    if (looks.count && dealings->told_loaded) {
        plaza_events_tell(dealings->events, PLAZA_EVENT_AVATAR_PROFILE, visit->terms.avatar, visit->now_us);
    }
    return true;
}

static bool on_attributes(plaza_dealings *dealings, const Plaza__Own__Attributes *wire, const plaza_visit *visit) {
    size_t size = wire->all.len;
    if (size > sizeof dealings->attributes) return false;
    bool differ = size != dealings->attribute_size || (size && memcmp(dealings->attributes, wire->all.data, size) != 0);
    if (size) memcpy(dealings->attributes, wire->all.data, size);
    dealings->attribute_size = (uint32_t)size;
    dealings->version = wire->version;
    if (differ && visit->state == PLAZA_CLIENT_INSIDE) {
        plaza_events_tell(dealings->events, PLAZA_EVENT_ATTRIBUTES_CHANGED, visit->terms.avatar, visit->now_us);
    }
    return true;
}

static bool on_own(plaza_dealings *dealings, const Plaza__Own *own, const plaza_visit *visit) {
    bool sound = on_looks(dealings, own->looks, visit);
    for (size_t i = 0; sound && i < own->n_holdings; i++) sound = on_holding(dealings, own->holdings[i], visit->now_us);
    for (size_t i = 0; sound && i < own->n_contacts; i++) sound = on_contact(dealings, own->contacts[i], visit->now_us);
    if (sound && own->attributes) sound = on_attributes(dealings, own->attributes, visit);
    if (sound && own->timeline) {
        sound = plaza_timeline_from_wire(own->timeline->actions, own->timeline->n_actions, &dealings->confirmed);
        dealings->confirmed.last_number = own->timeline->last_number;
        follow_server(dealings);
    }
    dealings->loaded |= own->loaded != 0;
    return sound;
}

/* ---- The whole */

plaza_status plaza_dealings_receive(plaza_dealings *dealings, const plaza_visit *visit,
                                    const Plaza__ServerMessage *message, plaza_error *error) {
    plaza_event event = {.time_us = visit->now_us};
    switch (message->kind_case) {
    case PLAZA__SERVER_MESSAGE__KIND_REPLY: return on_reply(dealings, message->reply, visit->now_us, error);
    case PLAZA__SERVER_MESSAGE__KIND_OFFER: return on_offer(dealings, message->offer, visit->now_us, error);
    case PLAZA__SERVER_MESSAGE__KIND_OWN:
        return on_own(dealings, message->own, visit) ? PLAZA_OK : senseless(error, "an Own");
    case PLAZA__SERVER_MESSAGE__KIND_OFFER_ENDED:
        end_offer(dealings, message->offer_ended->number, message->offer_ended->status, visit->now_us);
        return PLAZA_OK;
    case PLAZA__SERVER_MESSAGE__KIND_SAID:
        event.kind = PLAZA_EVENT_MESSAGE;
        event.reason = (int32_t)message->said->scope;
        event.subject = message->said->from;
        plaza_events_push_with(dealings->events, event,
                               (plaza_contents){.text = message->said->text, .sender = message->said->from_name});
        return PLAZA_OK;
    case PLAZA__SERVER_MESSAGE__KIND_NOTICE:
        event.kind = PLAZA_EVENT_NOTICE;
        plaza_events_push_with(dealings->events, event,
                               (plaza_contents){.name = message->notice->name, .fields = message->notice->fields});
        return PLAZA_OK;
    default: return PLAZA_OK;
    }
}

/* While it can be heard, the server answers every ask in its own time. */
void plaza_dealings_advance(plaza_dealings *dealings, const plaza_visit *visit) {
    const plaza_contents silence = {.text = "the link is down; this has happened once or not at all"};
    for (uint32_t i = 0; visit->tether.interrupted && i < dealings->ask_count; i++) {
        if (visit->now_us < dealings->asks[i].deadline_us) continue;
        reply(dealings, &dealings->asks[i], PLAZA_ERR_TIMEOUT, silence, visit->now_us);
    }
    if (!dealings->loaded || dealings->told_loaded || visit->state != PLAZA_CLIENT_INSIDE) return;
    dealings->told_loaded = true;
    plaza_events_tell(dealings->events, PLAZA_EVENT_ACCOUNT_READY, visit->terms.avatar, visit->now_us);
}

void plaza_dealings_clear(plaza_dealings *dealings, int64_t now_us) {
    const plaza_contents ending = {.text = "the stay has ended; this has happened once or not at all"};
    for (uint32_t i = 0; i < dealings->ask_count; i++) {
        reply(dealings, &dealings->asks[i], PLAZA_ERR_TIMEOUT, ending, now_us);
    }
    while (dealings->offer_count) end_offer(dealings, dealings->offers->number, PLAZA_ERR_STALE_ID, now_us);
    *dealings = (plaza_dealings){.events = dealings->events, .chosen = dealings->chosen, .asked = dealings->asked};
}
