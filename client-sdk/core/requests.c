#include "client-sdk/core/requests.h"

#include "sim/base/text.h"

static plaza_status senseless(plaza_error *error, const char *what) {
    return PLAZA_FAIL(error, PLAZA_ERR_PROTOCOL, "the server sent %s that makes no sense", what);
}

/* ---- Requests */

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
static void keep_chosen_looks(plaza_client_requests *requests, uint32_t looks) {
    const plaza_profile *shown = &requests->profile;
    for (uint32_t look = 0; look < PLAZA_LOOKS; look++) {
        if (looks >> look & 1) {
            set_look(requests->chosen, look, look < PLAZA_OUTFIT_SLOTS ? shown->outfit[look] : shown->name);
        }
    }
}

plaza_status plaza_client_requests_ask(plaza_client_requests *requests, plaza_client_session *session, Plaza__Ask *ask,
                                       uint64_t *request, plaza_error *error) {
    if (session->state != PLAZA_CLIENT_INSIDE) {
        return PLAZA_FAIL(error, PLAZA_ERR_STATE, "the avatar is not in the park; wait for PLAZA_EVENT_ACCOUNT_READY");
    }
    if (requests->ask_count == PLAZA_MAX_ASKS) {
        return PLAZA_FAIL(error, PLAZA_ERR_LIMIT, "the server has yet to answer %d requests", PLAZA_MAX_ASKS);
    }
    uint32_t number = plaza_client_session_ask(session, ask);
    requests->asks[requests->ask_count++] = (struct plaza_open_ask){++requests->asked,
                                                                    number,
                                                                    session->now_us + PLAZA_ASK_PATIENCE_US,
                                                                    looks_set_by(ask),
                                                                    ask->kind_case == PLAZA__ASK__KIND_ACT,
                                                                    false};
    if (request) *request = requests->asked;
    return PLAZA_OK;
}

uint32_t plaza_client_requests_number_of(const plaza_client_requests *requests, uint64_t request) {
    for (uint32_t i = 0; i < requests->ask_count; i++) {
        if (requests->asks[i].request == request) return requests->asks[i].number;
    }
    return 0;
}

static void follow_server(plaza_client_requests *requests) {
    for (uint32_t i = 0; i < requests->ask_count; i++) {
        if (requests->asks[i].acts && !requests->asks[i].given_up) return;
    }
    requests->timeline = requests->confirmed;
}

static void reply(plaza_client_requests *requests, struct plaza_open_ask *ask, plaza_status status,
                  plaza_event_contents contents, int64_t now_us) {
    if (ask->given_up) return;
    ask->given_up = true;
    follow_server(requests);
    plaza_events_push_with(
        requests->events,
        (plaza_event){.kind = PLAZA_EVENT_REPLY, .reason = status, .time_us = now_us, .number = ask->request},
        contents);
}

static plaza_status on_reply(plaza_client_requests *requests, const Plaza__Reply *wire, int64_t now_us,
                             plaza_error *error) {
    for (struct plaza_open_ask *ask = requests->asks; ask < requests->asks + requests->ask_count; ask++) {
        if (ask->number != wire->number) continue;
        if (wire->status == PLAZA_OK) keep_chosen_looks(requests, ask->looks);
        reply(requests, ask, wire->status, (plaza_event_contents){.text = wire->message, .fields = wire->fields},
              now_us);
        *ask = requests->asks[--requests->ask_count];
        return PLAZA_OK;
    }
    return senseless(error, "a Reply");
}

/* ---- Offers */

static plaza_status on_offer(plaza_client_requests *requests, const Plaza__Offer *offer, int64_t now_us,
                             plaza_error *error) {
    if (requests->offer_count == PLAZA_OPEN_OFFERS) return senseless(error, "an Offer");
    requests->offers[requests->offer_count++] = (struct plaza_open_offer){offer->number, offer->from};
    plaza_events_push_with(
        requests->events,
        (plaza_event){.kind = PLAZA_EVENT_OFFER, .subject = offer->from, .time_us = now_us, .number = offer->number},
        (plaza_event_contents){.name = offer->name, .sender = offer->from_name, .fields = offer->fields});
    return PLAZA_OK;
}

static void end_offer(plaza_client_requests *requests, uint64_t number, plaza_status status, int64_t now_us) {
    for (struct plaza_open_offer *offer = requests->offers; offer < requests->offers + requests->offer_count; offer++) {
        if (offer->number != number) continue;
        plaza_events_push(requests->events, (plaza_event){.kind = PLAZA_EVENT_OFFER_ENDED,
                                                          .reason = status,
                                                          .subject = offer->from,
                                                          .time_us = now_us,
                                                          .number = number});
        *offer = requests->offers[--requests->offer_count];
        return;
    }
}

/* ---- The client's own avatar and account. Changes to the account are reported only after ACCOUNT_READY. */

const plaza_holding *plaza_client_requests_holding(const plaza_client_requests *requests, uint32_t kind,
                                                   const char *name) {
    for (const plaza_holding *at = requests->holdings; at < requests->holdings + requests->holding_count; at++) {
        if (at->kind == kind && strcmp(at->name, name) == 0) return at;
    }
    return NULL;
}

static bool on_holding(plaza_client_requests *requests, const Plaza__Own__Holding *wire, int64_t now_us) {
    plaza_holding next = {.count = (int64_t)wire->count, .kind = wire->is_counter != 0};
    plaza_holding *place = (plaza_holding *)plaza_client_requests_holding(requests, next.kind, wire->name);
    if (!plaza_is_key(wire->name) || (!place && requests->holding_count == PLAZA_MAX_HOLDINGS)) return false;
    if (!place) place = &requests->holdings[requests->holding_count++];
    plaza_text_copy(next.name, sizeof next.name, wire->name);
    *place = next.count ? next : requests->holdings[--requests->holding_count];
    if (requests->reported_loaded) {
        plaza_events_push_with(
            requests->events,
            (plaza_event){.kind = PLAZA_EVENT_HOLDING_CHANGED, .reason = (int32_t)next.kind, .time_us = now_us},
            (plaza_event_contents){.name = next.name});
    }
    return true;
}

static bool on_contact(plaza_client_requests *requests, const Plaza__Contact *wire, int64_t now_us) {
    plaza_relation next = {.contact = PLAZA_MAKE_ID(PLAZA_ID_CONTACT, wire->number),
                           .avatar = wire->avatar_id,
                           .relation = (uint32_t)wire->relation,
                           .online = wire->online != 0};
    uint32_t at = 0;
    while (at < requests->relation_count && requests->relations[at].contact != next.contact) at++;
    if (at == PLAZA_MAX_RELATIONS) return false;
    requests->relation_count += at == requests->relation_count;
    plaza_text_copy(next.name, sizeof next.name, wire->name);
    plaza_text_clean(next.name);
    requests->relations[at] = next.relation ? next : requests->relations[--requests->relation_count];
    if (requests->reported_loaded) {
        plaza_events_report(requests->events, PLAZA_EVENT_RELATION_CHANGED, next.contact, now_us);
    }
    return true;
}

static bool on_looks(plaza_client_requests *requests, ProtobufCBinaryData bytes, const plaza_client_session *session) {
    plaza_fields looks;
    if (!plaza_fields_unpack(bytes, &looks)) return false;
    for (const plaza_field *field = looks.list; field < looks.list + looks.count; field++) {
        set_look(&requests->profile, plaza_look_of(field->key), field->text);
    }
    if (looks.count && requests->reported_loaded) {
        plaza_events_report(requests->events, PLAZA_EVENT_AVATAR_PROFILE, session->params.avatar, session->now_us);
    }
    return true;
}

static bool on_attributes(plaza_client_requests *requests, const Plaza__Own__Attributes *wire,
                          const plaza_client_session *session) {
    size_t size = wire->all.len;
    if (size > sizeof requests->attributes) return false;
    bool differ = size != requests->attribute_size || (size && memcmp(requests->attributes, wire->all.data, size) != 0);
    if (size) memcpy(requests->attributes, wire->all.data, size);
    requests->attribute_size = (uint32_t)size;
    requests->version = wire->version;
    if (differ && session->state == PLAZA_CLIENT_INSIDE) {
        plaza_events_report(requests->events, PLAZA_EVENT_ATTRIBUTES_CHANGED, session->params.avatar, session->now_us);
    }
    return true;
}

static bool on_own(plaza_client_requests *requests, const Plaza__Own *own, const plaza_client_session *session) {
    bool sound = on_looks(requests, own->looks, session);
    for (size_t i = 0; sound && i < own->n_holdings; i++) {
        sound = on_holding(requests, own->holdings[i], session->now_us);
    }
    for (size_t i = 0; sound && i < own->n_contacts; i++) {
        sound = on_contact(requests, own->contacts[i], session->now_us);
    }
    if (sound && own->attributes) sound = on_attributes(requests, own->attributes, session);
    if (sound && own->timeline) {
        sound = plaza_timeline_from_wire(own->timeline->actions, own->timeline->n_actions, &requests->confirmed);
        requests->confirmed.last_number = own->timeline->last_number;
        follow_server(requests);
    }
    requests->loaded |= own->loaded != 0;
    return sound;
}

/* ---- Receiving, advancing and clearing */

plaza_status plaza_client_requests_receive(plaza_client_requests *requests, const plaza_client_session *session,
                                           const Plaza__ServerMessage *message, plaza_error *error) {
    plaza_event event = {.time_us = session->now_us};
    switch (message->kind_case) {
    case PLAZA__SERVER_MESSAGE__KIND_REPLY: return on_reply(requests, message->reply, session->now_us, error);
    case PLAZA__SERVER_MESSAGE__KIND_OFFER: return on_offer(requests, message->offer, session->now_us, error);
    case PLAZA__SERVER_MESSAGE__KIND_OWN:
        return on_own(requests, message->own, session) ? PLAZA_OK : senseless(error, "an Own");
    case PLAZA__SERVER_MESSAGE__KIND_OFFER_ENDED:
        end_offer(requests, message->offer_ended->number, message->offer_ended->status, session->now_us);
        return PLAZA_OK;
    case PLAZA__SERVER_MESSAGE__KIND_SAID:
        event.kind = PLAZA_EVENT_MESSAGE;
        event.reason = (int32_t)message->said->scope;
        event.subject = message->said->from;
        plaza_events_push_with(requests->events, event,
                               (plaza_event_contents){.text = message->said->text, .sender = message->said->from_name});
        return PLAZA_OK;
    case PLAZA__SERVER_MESSAGE__KIND_NOTICE:
        event.kind = PLAZA_EVENT_NOTICE;
        plaza_events_push_with(
            requests->events, event,
            (plaza_event_contents){.name = message->notice->name, .fields = message->notice->fields});
        return PLAZA_OK;
    default: return PLAZA_OK;
    }
}

/* Requests time out only while the connection is down. A server that can be reached answers each in its own time. */
void plaza_client_requests_advance(plaza_client_requests *requests, const plaza_client_session *session) {
    const plaza_event_contents silence = {.text = "the connection is down; this has happened once or not at all"};
    for (uint32_t i = 0; session->reconnect.interrupted && i < requests->ask_count; i++) {
        if (session->now_us < requests->asks[i].deadline_us) continue;
        reply(requests, &requests->asks[i], PLAZA_ERR_TIMEOUT, silence, session->now_us);
    }
    if (!requests->loaded || requests->reported_loaded || session->state != PLAZA_CLIENT_INSIDE) return;
    requests->reported_loaded = true;
    plaza_events_report(requests->events, PLAZA_EVENT_ACCOUNT_READY, session->params.avatar, session->now_us);
}

void plaza_client_requests_clear(plaza_client_requests *requests, int64_t now_us) {
    const plaza_event_contents ending = {.text = "the session has ended; this has happened once or not at all"};
    for (uint32_t i = 0; i < requests->ask_count; i++) {
        reply(requests, &requests->asks[i], PLAZA_ERR_TIMEOUT, ending, now_us);
    }
    while (requests->offer_count) end_offer(requests, requests->offers->number, PLAZA_ERR_STALE_ID, now_us);
    *requests =
        (plaza_client_requests){.events = requests->events, .chosen = requests->chosen, .asked = requests->asked};
}
