#include "server/life/interactions.h"

#include "server/life/contacts.h"
#include "server/life/events.h"
#include "server/life/matters.h"
#include "server/life/residents.h"
#include "server/life/subjects.h"

enum {
    LONGEST_DELAY_MS = 2500, /* That a viewer may claim to have. */
    LONGEST_LEAD_MS = 500,   /* Of its own position over its uploads. */
};
/* For the way between two samples, for prediction, and for the margin at which reach ends. */
#define REACH_SLACK 0.75F

/* ---- Reach */

/* Where it says that it is, if it can have got there since its last sample. */
static plaza_vec3 own_position(const plaza_life *life, const plaza_persona *persona, const Plaza__Vec3 *claim) {
    const plaza_park *park = life->room->park;
    plaza_vec3 known = plaza_persona_position(life, persona), claimed = plaza_vec3_from_wire(claim);
    int64_t lead_ms = plaza_life_now_ms(life) - plaza_crowd_latest(&life->room->crowd, persona->slot)->time_ms;
    float allowed = park->info.max_speed * plaza_seconds(plaza_clamp(lead_ms, 0, LONGEST_LEAD_MS) * 1000);
    return vec3_distance(known, claimed) <= allowed && plaza_park_is_clear(park, known, claimed) ? claimed : known;
}

/* Anywhere that the other has been since the moment which the viewer was shown. */
static bool reaches_avatar(const plaza_life *life, plaza_vec3 from, const plaza_persona *other, int64_t seen_ms) {
    const plaza_crowd *crowd = &life->room->crowd;
    const plaza_figure *figure = &crowd->avatars[other->slot];
    int64_t now_ms = plaza_life_now_ms(life), since_ms = plaza_clamp(seen_ms, now_ms - LONGEST_DELAY_MS, now_ms);
    for (uint32_t i = figure->history_count; i > 0; i--) {
        const plaza_sample *sample = &figure->history[i - 1];
        plaza_vec3 to = plaza_crowd_moment(crowd, sample, now_ms).position;
        if (plaza_park_is_in_reach(life->room->park, from, to, life->schema.reach + REACH_SLACK)) return true;
        if (sample->time_ms <= since_ms) break;
    }
    return false;
}

static plaza_status check_reach(const plaza_asking *asking, const Plaza__Ask__Interact *interact) {
    const plaza_life *life = asking->life;
    const plaza_life_prop *prop = plaza_find_prop(life, interact->target);
    const plaza_persona *self = &asking->resident->persona, *other = plaza_life_persona(life, interact->target);
    if (!prop && !other) return PLAZA_FAIL(asking->error, PLAZA_ERR_STALE_ID, "the target is not here");
    if (other == self) return PLAZA_FAIL(asking->error, PLAZA_ERR_ARGUMENT, "an avatar cannot be its own target");
    plaza_vec3 from = own_position(life, self, interact->position);
    bool reaches = other ? reaches_avatar(life, from, other, interact->seen_ms)
                         : prop->reach > 0 && plaza_park_is_in_reach(life->room->park, from, prop->position,
                                                                     prop->reach + REACH_SLACK);
    return reaches ? PLAZA_OK : PLAZA_FAIL(asking->error, PLAZA_ERR_OUT_OF_REACH, "the target is out of reach");
}

/* ---- On to the rules */

/* Checks the fields against the form, and opens a matter with them. NULL after setting the asking's error. */
static plaza_matter *open_form(plaza_asking *asking, const plaza_form *form, ProtobufCBinaryData sent,
                               plaza_id target) {
    plaza_fields fields;
    ProtobufCBinaryData checked = {0, (uint8_t[PLAZA_MAX_FIELD_BYTES]){0}};
    if (plaza_asking_unpack(asking, sent, &fields) != PLAZA_OK ||
        plaza_form_check(form, &fields, asking->error) != PLAZA_OK ||
        plaza_fields_pack(fields.list, fields.count, PLAZA_MAX_FIELD_BYTES, &checked, asking->error) != PLAZA_OK) {
        return NULL;
    }
    plaza_matter *matter = plaza_matter_open(asking, form->timeout_ms, checked.data, checked.len);
    if (!matter) return NULL;
    plaza_text_copy(matter->name, sizeof matter->name, form->name);
    matter->target = target;
    return matter;
}

static void submit(plaza_life *life, plaza_event_kind kind, plaza_matter *matter) {
    plaza_fields fields;
    plaza_fields_unpack((ProtobufCBinaryData){matter->size, matter->bytes}, &fields);
    plaza_events_add(life, kind, matter->id,
                     json_pack("{ss ss so so* sI}", "account", plaza_resident_account(matter->askers[0].resident),
                               "name", matter->name, "fields", plaza_fields_to_json(fields.list, fields.count),
                               "target", plaza_describe_subject(life, matter->target), "request",
                               (json_int_t)matter->id));
}

plaza_status plaza_ask_request(plaza_asking *asking, const Plaza__Ask__Request *request) {
    const plaza_form *form;
    plaza_status status =
        plaza_forms_find(&asking->life->schema.requests, "request", request->name, &form, asking->error);
    if (status != PLAZA_OK) return status;
    plaza_matter *matter = open_form(asking, form, request->fields, 0);
    if (matter) submit(asking->life, PLAZA_ON_REQUEST, matter);
    return matter ? PLAZA_OK : asking->error->status;
}

/* ---- Consent */

/* An offer never changes. A new one takes its place under another id, so nobody accepts what they have not seen. */
static void make_offer(plaza_life *life, plaza_matter *matter, plaza_resident *offeree) {
    const plaza_resident *offerer = matter->askers[0].resident;
    for (uint32_t i = offeree->offer_count; i > 0; i--) {
        plaza_matter *former = offeree->offers[i - 1];
        if (former->askers[0].resident != offerer || strcmp(former->name, matter->name) != 0) continue;
        plaza_matter_fail(life, former, PLAZA_ERR_STALE_ID, "the offer was replaced");
    }
    if (offeree->offer_count == PLAZA_MAX_OFFERS) {
        plaza_matter_fail(life, matter, PLAZA_ERR_LIMIT, "the other person has too many offers to answer");
        return;
    }
    matter->offeree = offeree;
    offeree->offers[offeree->offer_count++] = matter;
    Plaza__Offer offer = PLAZA__OFFER__INIT;
    offer.number = matter->id;
    offer.from = offerer->persona.holder.id;
    offer.from_name = (char *)plaza_persona_name(life, &offerer->persona);
    offer.name = matter->name;
    offer.fields = (ProtobufCBinaryData){matter->size, matter->bytes};
    plaza_session_tell(life->room, offeree->session, &PLAZA_TO_CLIENT(OFFER, offer, &offer));
}

plaza_status plaza_ask_interact(plaza_asking *asking, const Plaza__Ask__Interact *interact) {
    plaza_life *life = asking->life;
    const plaza_form *form;
    plaza_status status =
        plaza_forms_find(&life->schema.interactions, "interaction", interact->name, &form, asking->error);
    if (status == PLAZA_OK) status = check_reach(asking, interact);
    if (status != PLAZA_OK) return status;
    const plaza_persona *other = plaza_life_persona(life, interact->target);
    plaza_resident *person = other ? other->resident : NULL;
    if (person && !plaza_may_address(asking->resident, person)) {
        return PLAZA_FAIL(asking->error, PLAZA_ERR_DECLINED, PLAZA_DECLINED_WHY);
    }
    if (form->needs_consent && !person) {
        return PLAZA_FAIL(asking->error, PLAZA_ERR_ARGUMENT, "only a person can consent to \"%s\"", form->name);
    }
    plaza_matter *matter = open_form(asking, form, interact->fields, interact->target);
    if (!matter) return asking->error->status;
    if (form->needs_consent) {
        make_offer(life, matter, person);
    } else {
        submit(life, PLAZA_ON_INTERACTION, matter);
    }
    return PLAZA_OK;
}

plaza_status plaza_ask_answer(plaza_asking *asking, const Plaza__Ask__Answer *answer) {
    plaza_matter *matter = plaza_matter_find(asking->life, answer->offer);
    if (!matter || matter->offeree != asking->resident) {
        return PLAZA_FAIL(asking->error, PLAZA_ERR_STALE_ID, "the offer has been changed or withdrawn, or has expired");
    }
    if (!answer->accept || !plaza_may_address(matter->askers->resident, asking->resident)) {
        plaza_matter_fail(asking->life, matter, PLAZA_ERR_DECLINED, PLAZA_DECLINED_WHY);
        return answer->accept ? PLAZA_FAIL(asking->error, PLAZA_ERR_DECLINED, PLAZA_DECLINED_WHY) : PLAZA_OK;
    }
    plaza_matter_end_offer(asking->life, matter, PLAZA_OK);
    plaza_matter_join(matter, asking);
    plaza_matter_set_patience(asking->life, matter, PLAZA_USUAL_ASK_MS);
    submit(asking->life, PLAZA_ON_INTERACTION, matter);
    return PLAZA_OK;
}

plaza_status plaza_ask_withdraw(plaza_asking *asking, uint32_t number) {
    const struct plaza_matters *matters = &asking->life->matters;
    for (uint32_t i = 0; asking->resident->open_asks && i < matters->used; i++) {
        plaza_matter *matter = matters->slots[i];
        if (!matter || !matter->offeree || matter->askers->resident != asking->resident ||
            matter->askers->number != number) {
            continue;
        }
        plaza_matter_fail(asking->life, matter, PLAZA_ERR_STALE_ID, "the offer was withdrawn");
        return PLAZA_OK;
    }
    return PLAZA_FAIL(asking->error, PLAZA_ERR_STALE_ID, "that offer is not open");
}
