#include "server/game/interactions.h"

#include "server/game/contacts.h"
#include "server/game/event_queue.h"
#include "server/game/requests.h"
#include "server/game/subjects.h"

enum {
    MAX_DELAY_MS = 2500, /* The longest interpolation delay that a viewer may claim. */
    MAX_LEAD_MS = 500,   /* How far a client's own position may be ahead of its uploads. */
};
/* Allows for movement between two samples, for prediction, and for the margin at which reach ends. */
#define REACH_SLACK 0.75F

/* ---- Reach */

/* The position that the client claims, if the avatar can have got there since its last sample. */
static plaza_vec3 own_position(const plaza_game *game, const plaza_avatar_state *avatar, const Plaza__Vec3 *claim) {
    const plaza_park *park = game->world->park;
    plaza_vec3 known = plaza_avatar_position(game, avatar), claimed = plaza_vec3_from_wire(claim);
    int64_t lead_ms = plaza_game_now_ms(game) - plaza_entities_latest(game->entities, avatar->slot)->time_ms;
    float allowed = park->info.max_speed * plaza_seconds(plaza_clamp(lead_ms, 0, MAX_LEAD_MS) * 1000);
    return vec3_distance(known, claimed) <= allowed && plaza_park_is_clear(park, known, claimed) ? claimed : known;
}

/* Lag compensation: tries every position of the other avatar since the time that the viewer was shown. */
static bool reaches_avatar(const plaza_game *game, plaza_vec3 from, const plaza_avatar_state *other, int64_t seen_ms) {
    const plaza_entity *entity = &game->entities->list[other->slot];
    int64_t now_ms = plaza_game_now_ms(game), since_ms = plaza_clamp(seen_ms, now_ms - MAX_DELAY_MS, now_ms);
    for (uint32_t i = entity->history_count; i > 0; i--) {
        const plaza_sample *sample = &entity->history[i - 1];
        plaza_vec3 to = plaza_entities_moment(game->entities, sample, now_ms).position;
        if (plaza_park_is_in_reach(game->world->park, from, to, game->schema.reach + REACH_SLACK)) return true;
        if (sample->time_ms <= since_ms) break;
    }
    return false;
}

static plaza_status check_reach(const plaza_request_context *request, const Plaza__Ask__Interact *interact) {
    const plaza_game *game = request->game;
    const plaza_game_prop *prop = plaza_find_prop(game, interact->target);
    const plaza_avatar_state *self = &request->player->avatar, *other = plaza_game_avatar(game, interact->target);
    if (!prop && !other) return PLAZA_FAIL(request->error, PLAZA_ERR_STALE_ID, "the target is not here");
    if (other == self) return PLAZA_FAIL(request->error, PLAZA_ERR_ARGUMENT, "an avatar cannot be its own target");
    plaza_vec3 from = own_position(game, self, interact->position);
    bool reaches = other ? reaches_avatar(game, from, other, interact->seen_ms)
                         : prop->reach > 0 && plaza_park_is_in_reach(game->world->park, from, prop->position,
                                                                     prop->reach + REACH_SLACK);
    return reaches ? PLAZA_OK : PLAZA_FAIL(request->error, PLAZA_ERR_OUT_OF_REACH, "the target is out of reach");
}

/* ---- Requests to the rules */

/* Checks the fields against the form, and opens a pending request with them. NULL after setting the request's error. */
static plaza_pending_request *open_form(plaza_request_context *request, const plaza_form *form,
                                        ProtobufCBinaryData sent, plaza_id target) {
    plaza_fields fields;
    ProtobufCBinaryData checked = {0, (uint8_t[PLAZA_MAX_FIELD_BYTES]){0}};
    if (plaza_unpack_request_fields(request, sent, &fields) != PLAZA_OK ||
        plaza_form_check(form, &fields, request->error) != PLAZA_OK ||
        plaza_fields_pack(fields.list, fields.count, PLAZA_MAX_FIELD_BYTES, &checked, request->error) != PLAZA_OK) {
        return NULL;
    }
    plaza_pending_request *pending = plaza_pending_open(request, form->timeout_ms, checked.data, checked.len);
    if (!pending) return NULL;
    plaza_text_copy(pending->name, sizeof pending->name, form->name);
    pending->target = target;
    return pending;
}

static void submit(plaza_game *game, plaza_event_kind kind, plaza_pending_request *pending) {
    plaza_fields fields;
    plaza_fields_unpack((ProtobufCBinaryData){pending->size, pending->bytes}, &fields);
    json_t *event =
        json_pack("{ss ss so so* sI}", "account", plaza_player_account(pending->requesters[0].player), "name",
                  pending->name, "fields", plaza_fields_to_json(fields.list, fields.count), "target",
                  plaza_describe_subject(game, pending->target), "request", (json_int_t)pending->id);
    plaza_events_add(game, (plaza_queued_event){event, pending->id, .kind = kind});
}

plaza_status plaza_request_custom(plaza_request_context *request, const Plaza__Ask__Request *wire) {
    const plaza_form *form = plaza_forms_find(&request->game->schema.requests, "request", wire->name, request->error);
    plaza_pending_request *pending = form ? open_form(request, form, wire->fields, 0) : NULL;
    if (pending) submit(request->game, PLAZA_ON_REQUEST, pending);
    return pending ? PLAZA_OK : request->error->status;
}

/* ---- Consent */

/* An offer never changes. A new offer replaces it under another id, so nobody accepts what they have not seen. */
static void make_offer(plaza_game *game, plaza_pending_request *pending, plaza_player *offeree) {
    const plaza_player *offerer = pending->requesters[0].player;
    for (uint32_t i = offeree->offer_count; i > 0; i--) {
        plaza_pending_request *former = offeree->offers[i - 1];
        if (former->requesters[0].player != offerer || strcmp(former->name, pending->name) != 0) continue;
        plaza_pending_fail(game, former, PLAZA_ERR_STALE_ID, "the offer was replaced");
    }
    if (offeree->offer_count == PLAZA_MAX_OFFERS) {
        plaza_pending_fail(game, pending, PLAZA_ERR_LIMIT, "the other person has too many offers to answer");
        return;
    }
    pending->offeree = offeree;
    offeree->offers[offeree->offer_count++] = pending;
    Plaza__Offer offer = PLAZA__OFFER__INIT;
    offer.number = pending->id;
    offer.from = offerer->avatar.subject.id;
    offer.from_name = (char *)plaza_avatar_name(game, &offerer->avatar);
    offer.name = pending->name;
    offer.fields = (ProtobufCBinaryData){pending->size, pending->bytes};
    plaza_session_send(offeree->session, &PLAZA_TO_CLIENT(OFFER, offer, &offer));
}

plaza_status plaza_request_interact(plaza_request_context *request, const Plaza__Ask__Interact *interact) {
    plaza_game *game = request->game;
    const plaza_form *form =
        plaza_forms_find(&game->schema.interactions, "interaction", interact->name, request->error);
    if (!form) return request->error->status;
    plaza_status status = check_reach(request, interact);
    if (status != PLAZA_OK) return status;
    const plaza_avatar_state *other = plaza_game_avatar(game, interact->target);
    plaza_player *other_player = other ? other->player : NULL;
    if (other_player && !plaza_may_address(request->player, other_player)) {
        return PLAZA_FAIL(request->error, PLAZA_ERR_DECLINED, PLAZA_DECLINED_WHY);
    }
    if (form->needs_consent && !other_player) {
        return PLAZA_FAIL(request->error, PLAZA_ERR_ARGUMENT, "only a person can consent to \"%s\"", form->name);
    }
    plaza_pending_request *pending = open_form(request, form, interact->fields, interact->target);
    if (!pending) return request->error->status;
    if (form->needs_consent) {
        make_offer(game, pending, other_player);
    } else {
        submit(game, PLAZA_ON_INTERACTION, pending);
    }
    return PLAZA_OK;
}

plaza_status plaza_request_answer(plaza_request_context *request, const Plaza__Ask__Answer *answer) {
    plaza_pending_request *pending = plaza_pending_find(request->game, answer->offer);
    if (!pending || pending->offeree != request->player) {
        return PLAZA_FAIL(request->error, PLAZA_ERR_STALE_ID,
                          "the offer has been changed or withdrawn, or has expired");
    }
    if (!answer->accept || !plaza_may_address(pending->requesters->player, request->player)) {
        plaza_pending_fail(request->game, pending, PLAZA_ERR_DECLINED, PLAZA_DECLINED_WHY);
        return answer->accept ? PLAZA_FAIL(request->error, PLAZA_ERR_DECLINED, PLAZA_DECLINED_WHY) : PLAZA_OK;
    }
    plaza_pending_end_offer(pending, PLAZA_OK);
    plaza_pending_join(pending, request);
    plaza_pending_set_timeout(request->game, pending, PLAZA_DEFAULT_REQUEST_MS);
    submit(request->game, PLAZA_ON_INTERACTION, pending);
    return PLAZA_OK;
}

plaza_status plaza_request_withdraw(plaza_request_context *request, uint32_t number) {
    const struct plaza_pending_requests *table = &request->game->pending_requests;
    for (uint32_t i = 0; request->player->open_requests && i < table->used; i++) {
        plaza_pending_request *pending = table->slots[i];
        if (!pending || !pending->offeree) continue;
        if (pending->requesters->player != request->player || pending->requesters->number != number) continue;
        plaza_pending_fail(request->game, pending, PLAZA_ERR_STALE_ID, "the offer was withdrawn");
        return PLAZA_OK;
    }
    return PLAZA_FAIL(request->error, PLAZA_ERR_STALE_ID, "that offer is not open");
}
