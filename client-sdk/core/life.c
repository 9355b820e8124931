/* The public API of <plaza/life.h>: it checks arguments, and then sends a request or reads the client's state. */
#include <plaza/life.h>

#include "client-sdk/core/state.h"
#include "sim/base/alloc.h"
#include "sim/base/text.h"

static_assert(sizeof(plaza_prop) == 192 && sizeof(plaza_venue_state) == 12 && sizeof(plaza_relation) == 72 &&
                  sizeof(plaza_holding) == 48,
              "bindings depend on these layouts");
static_assert((int)PLAZA_MESSAGE_MAX == PLAZA_MAX_TEXT && (int)PLAZA_FIELD_TEXT_MAX == PLAZA_MAX_STRING &&
                  (int)PLAZA__ASK__SAY__SCOPE__VENUE == PLAZA_SAY_VENUE &&
                  (int)PLAZA__ASK__SAY__SCOPE__DIRECT == PLAZA_SAY_DIRECT &&
                  (int)PLAZA__CONTACT__RELATION__PINNED == PLAZA_RELATION_PINNED &&
                  (int)PLAZA__CONTACT__RELATION__BLOCKED == PLAZA_RELATION_BLOCKED,
              "the public values are the protocol's");

/* ---- Reading state */

static uint32_t copy_list(void *to, uint32_t capacity, uint32_t size, const void *from, uint32_t count,
                          size_t own_size) {
    for (size_t i = 0; i < PLAZA_MIN(count, capacity); i++) {
        plaza_copy_struct((char *)to + i * size, size, (const char *)from + i * own_size, own_size);
    }
    return count;
}

static uint32_t copy_fields(const uint8_t *bytes, size_t size, plaza_field *fields, uint32_t capacity) {
    plaza_fields all;
    plaza_fields_unpack((ProtobufCBinaryData){size, (uint8_t *)bytes}, &all);
    return copy_list(fields, capacity, sizeof *fields, all.list, all.count, sizeof *all.list);
}

const char *plaza_client_event_name(const plaza_client *client) {
    return plaza_events_payload(&client->events)->name;
}

const char *plaza_client_event_sender(const plaza_client *client) {
    return plaza_events_payload(&client->events)->sender;
}

uint32_t plaza_client_event_fields(const plaza_client *client, plaza_field *fields, uint32_t capacity) {
    const plaza_event_payload *payload = plaza_events_payload(&client->events);
    return copy_fields(payload->fields, payload->size, fields, capacity);
}

static const plaza_attributes *public_attributes(const plaza_client *client, plaza_id id) {
    static const plaza_attributes none;
    const plaza_remote_avatar *remote = plaza_remote_avatars_find(&client->remotes, id);
    const plaza_known_prop *prop = plaza_client_global_state_prop(&client->global, id);
    const plaza_known_venue *venue = plaza_client_global_state_venue(&client->global, id);
    if (remote) return &remote->appearance.attributes;
    if (prop) return &prop->attributes;
    if (venue) return &venue->attributes;
    return id == PLAZA_PARK_ID ? &client->global.park : &none;
}

uint32_t plaza_client_get_attributes(const plaza_client *client, plaza_id id, plaza_field *fields, uint32_t capacity) {
    if (id == client->session.params.avatar) {
        return copy_fields(client->requests.attributes, client->requests.attribute_size, fields, capacity);
    }
    const plaza_attributes *attributes = public_attributes(client, id);
    return copy_fields(attributes->bytes, attributes->size, fields, capacity);
}

int32_t plaza_client_get_attribute(const plaza_client *client, plaza_id id, const char *key, plaza_field *field) {
    plaza_field all[PLAZA_MAX_FIELDS];
    const plaza_field *found =
        plaza_field_find(all, plaza_client_get_attributes(client, id, all, PLAZA_MAX_FIELDS), key);
    if (found) *field = *found;
    return found != NULL;
}

uint32_t plaza_client_attributes_version(const plaza_client *client, plaza_id id) {
    return id == client->session.params.avatar ? client->requests.version : public_attributes(client, id)->version;
}

int32_t plaza_client_get_action(const plaza_client *client, plaza_avatar_id id, plaza_action *action, uint32_t size) {
    const plaza_remote_avatar *remote = plaza_remote_avatars_find(&client->remotes, id);
    const plaza_action_player *action_player = remote ? &remote->action_player : &client->action_player;
    if ((!remote && id != client->session.params.avatar) || !action_player->playing) return 0;
    plaza_copy_struct(action, size, &action_player->booking.action, sizeof action_player->booking.action);
    return 1;
}

uint32_t plaza_client_get_props(const plaza_client *client, plaza_prop *props, uint32_t capacity, uint32_t size) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < client->global.props_used; i++) {
        const plaza_prop *prop = &client->global.props[i].prop;
        if (prop->id && count < capacity) {
            plaza_copy_struct((char *)props + (size_t)count * size, size, prop, sizeof *prop);
        }
        count += prop->id != 0;
    }
    return count;
}

int32_t plaza_client_get_prop(const plaza_client *client, plaza_id id, plaza_prop *prop, uint32_t size) {
    const plaza_known_prop *known = plaza_client_global_state_prop(&client->global, id);
    if (known) plaza_copy_struct(prop, size, &known->prop, sizeof known->prop);
    return known != NULL;
}

int32_t plaza_client_get_venue_state(const plaza_client *client, uint32_t venue, plaza_venue_state *state,
                                     uint32_t size) {
    const plaza_known_venue *known = plaza_client_global_state_venue(&client->global, PLAZA_VENUE_ID(venue));
    if (known) plaza_copy_struct(state, size, &known->state, sizeof known->state);
    return known != NULL;
}

/* The ids of the nearest avatars and props, sorted by distance. */
typedef struct ranking {
    const plaza_client *client;
    plaza_id *ids;
    uint32_t count, capacity;
} ranking;

static float distance_to(const plaza_client *client, plaza_id id) {
    const plaza_remote_avatar *remote = plaza_remote_avatars_find(&client->remotes, id);
    const plaza_reach *reach = remote ? &remote->reach : &plaza_client_global_state_prop(&client->global, id)->reach;
    return vec3_distance(reach->from, reach->to);
}

static void rank(ranking *self, plaza_id id) {
    float distance = distance_to(self->client, id);
    uint32_t at = PLAZA_MIN(self->count, self->capacity);
    for (; at > 0 && distance < distance_to(self->client, self->ids[at - 1]); at--) {
        if (at < self->capacity) self->ids[at] = self->ids[at - 1];
    }
    if (at < self->capacity) self->ids[at] = id;
    self->count++;
}

uint32_t plaza_client_get_reachable(const plaza_client *client, plaza_id *ids, uint32_t capacity) {
    ranking nearest = {.client = client, .capacity = capacity};
    nearest.ids = ids;
    for (uint32_t i = 0; i < client->remotes.count; i++) {
        if (client->remotes.list[i]->reach.within) rank(&nearest, client->remotes.list[i]->avatar.id);
    }
    for (uint32_t i = 0; i < client->global.props_used; i++) {
        if (client->global.props[i].reach.within) rank(&nearest, client->global.props[i].prop.id);
    }
    return nearest.count;
}

uint32_t plaza_client_get_relations(const plaza_client *client, plaza_relation *relations, uint32_t capacity,
                                    uint32_t size) {
    const plaza_client_requests *own = &client->requests;
    return copy_list(relations, capacity, size, own->relations, own->relation_count, sizeof *own->relations);
}

uint32_t plaza_client_get_holdings(const plaza_client *client, plaza_holding *holdings, uint32_t capacity,
                                   uint32_t size) {
    const plaza_client_requests *own = &client->requests;
    return copy_list(holdings, capacity, size, own->holdings, own->holding_count, sizeof *own->holdings);
}

int64_t plaza_client_count(const plaza_client *client, uint32_t kind, const char *name) {
    const plaza_holding *holding = plaza_client_requests_holding(&client->requests, kind, name);
    return holding ? holding->count : 0;
}

/* ---- Requests */

static plaza_status ask(plaza_client *client, Plaza__Ask message, uint64_t *request, plaza_error *error) {
    return plaza_client_requests_ask(&client->requests, &client->session, &message, request, error);
}

static plaza_status pack_form(const char *name, const plaza_field *fields, uint32_t count, ProtobufCBinaryData *out,
                              plaza_error *error) {
    if (plaza_is_key(name)) return plaza_fields_pack(fields, count, PLAZA_MAX_FIELD_BYTES, out, error);
    return PLAZA_FAIL(error, PLAZA_ERR_ARGUMENT, "a name must be 1 to %d bytes of UTF-8 without control characters",
                      PLAZA_KEY_MAX);
}

plaza_status plaza_client_set_attributes(plaza_client *client, const plaza_field *fields, uint32_t count,
                                         uint64_t *request, plaza_error *error) {
    ProtobufCBinaryData bytes = {0, (uint8_t[PLAZA_MAX_FIELD_BYTES]){0}};
    plaza_status status = plaza_fields_pack(fields, count, PLAZA_MAX_FIELD_BYTES, &bytes, error);
    return status == PLAZA_OK ? ask(client, PLAZA_ASK(SET, set, bytes), request, error) : status;
}

plaza_status plaza_client_act(plaza_client *client, const plaza_action *action, uint32_t size, uint64_t *request,
                              plaza_error *error) {
    plaza_action whole;
    plaza_copy_struct(&whole, sizeof whole, action, size);
    if (whole.priority > PLAZA_CLIENT_PRIORITY_MAX) {
        return PLAZA_FAIL(error, PLAZA_ERR_ARGUMENT, "priorities above %d are the server's", PLAZA_CLIENT_PRIORITY_MAX);
    }
    int64_t now_ms = plaza_client_session_server_us(&client->session) / 1000;
    plaza_timeline next = client->requests.timeline;
    Plaza__Action wire = plaza_action_to_wire(&whole, now_ms);
    plaza_status status = plaza_timeline_add(&next, &whole, now_ms, error);
    if (status == PLAZA_OK) status = ask(client, PLAZA_ASK(ACT, act, &wire), request, error);
    if (status == PLAZA_OK) client->requests.timeline = next;
    return status;
}

plaza_status plaza_client_travel(plaza_client *client, uint32_t venue, uint64_t *request, plaza_error *error) {
    return ask(client, PLAZA_ASK(TRAVEL, travel, venue), request, error);
}

plaza_status plaza_client_interact(plaza_client *client, plaza_id target, const char *name, const plaza_field *fields,
                                   uint32_t count, uint64_t *request, plaza_error *error) {
    const plaza_remote_avatar *remote = plaza_remote_avatars_find(&client->remotes, target);
    Plaza__Vec3 position = plaza_vec3_to_wire(client->local.pose.position);
    Plaza__Ask__Interact interact = PLAZA__ASK__INTERACT__INIT;
    interact.target = target;
    interact.name = (char *)name;
    interact.fields.data = (uint8_t[PLAZA_MAX_FIELD_BYTES]){0};
    interact.position = &position;
    interact.seen_ms =
        ((remote ? remote->avatar.source_time_us : client->session.now_us) + client->session.clock.offset_us) / 1000;
    plaza_status status = pack_form(name, fields, count, &interact.fields, error);
    return status == PLAZA_OK ? ask(client, PLAZA_ASK(INTERACT, interact, &interact), request, error) : status;
}

plaza_status plaza_client_answer(plaza_client *client, uint64_t offer, int32_t accept, uint64_t *request,
                                 plaza_error *error) {
    Plaza__Ask__Answer answer = PLAZA__ASK__ANSWER__INIT;
    answer.offer = offer;
    answer.accept = accept != 0;
    return ask(client, PLAZA_ASK(ANSWER, answer, &answer), request, error);
}

plaza_status plaza_client_withdraw(plaza_client *client, uint64_t offer_request, uint64_t *request,
                                   plaza_error *error) {
    uint32_t number = plaza_client_requests_number_of(&client->requests, offer_request);
    return ask(client, PLAZA_ASK(WITHDRAW, withdraw, number), request, error);
}

plaza_status plaza_client_request(plaza_client *client, const char *name, const plaza_field *fields, uint32_t count,
                                  uint64_t *request, plaza_error *error) {
    Plaza__Ask__Request wire = PLAZA__ASK__REQUEST__INIT;
    wire.name = (char *)name;
    wire.fields.data = (uint8_t[PLAZA_MAX_FIELD_BYTES]){0};
    plaza_status status = pack_form(name, fields, count, &wire.fields, error);
    return status == PLAZA_OK ? ask(client, PLAZA_ASK(REQUEST, request, &wire), request, error) : status;
}

plaza_status plaza_client_say(plaza_client *client, uint32_t scope, plaza_id to, const char *text, uint64_t *request,
                              plaza_error *error) {
    if (scope > PLAZA_SAY_DIRECT) return PLAZA_FAIL(error, PLAZA_ERR_ARGUMENT, "%u is no scope", scope);
    if (!text || !*text || !plaza_text_is_plain(text, PLAZA_MESSAGE_MAX)) {
        return PLAZA_FAIL(error, PLAZA_ERR_ARGUMENT,
                          "a message must be 1 to %d bytes of UTF-8 without control characters", PLAZA_MESSAGE_MAX);
    }
    Plaza__Ask__Say say = PLAZA__ASK__SAY__INIT;
    say.scope = scope;
    say.target = to;
    say.text = (char *)text;
    return ask(client, PLAZA_ASK(SAY, say, &say), request, error);
}

plaza_status plaza_client_relate(plaza_client *client, plaza_id target, uint32_t relation, uint64_t *request,
                                 plaza_error *error) {
    if (relation > PLAZA_RELATION_BLOCKED) return PLAZA_FAIL(error, PLAZA_ERR_ARGUMENT, "%u is no relation", relation);
    Plaza__Ask__Relate relate = PLAZA__ASK__RELATE__INIT;
    relate.target = target;
    relate.relation = relation;
    return ask(client, PLAZA_ASK(RELATE, relate, &relate), request, error);
}
