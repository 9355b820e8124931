#include "server/life/moving.h"

#include "server/life/attributes.h"
#include "server/life/matters.h"
#include "server/life/residents.h"
#include "server/life/subjects.h"

enum { LONGEST_CODE = 63 };

json_t *plaza_pack_baggage(plaza_life *life, const plaza_resident *resident) {
    json_t *baggage = json_pack("{so}", "attributes", plaza_persona_describe(life, &resident->persona));
    if (resident->session->inside) {
        json_object_set_new(baggage, "position", plaza_vec3_to_json(plaza_persona_position(life, &resident->persona)));
    }
    return baggage;
}

/* One at a time, so that one which this park does not define is all that is lost. */
void plaza_life_unpack(plaza_life *life, const char *account, const json_t *baggage) {
    plaza_resident *resident = plaza_vault_holder(life->vault, account);
    json_t *attributes = json_object_get(baggage, "attributes");
    for (void *at = json_object_iter(attributes); resident && at; at = json_object_iter_next(attributes, at)) {
        plaza_json_document document = {
            .root = json_pack("{s{sO}}", "attributes", json_object_iter_key(at), json_object_iter_value(at))};
        plaza_fields change;
        plaza_read_attributes(life, &(plaza_json){.document = &document, .value = document.root}, &change);
        if (plaza_json_close(&document) == PLAZA_OK) {
            plaza_attributes_set(life, &resident->persona.holder, &change, NULL);
        }
    }
    if (resident) resident->has_moved = true;
}

plaza_status plaza_command_portal(plaza_call *call) {
    plaza_life *life = call->life;
    PLAZA_JSON_KEYS(&call->body, "account", "park", "room_code", "friend");
    const char *account = plaza_read_required_text(&call->body, "account", PLAZA_MAX_ACCOUNT);
    const char *park = plaza_read_required_text(&call->body, "park", PLAZA_PARK_NAME_MAX);
    const char *code = plaza_read_optional_text(&call->body, "room_code", LONGEST_CODE);
    const char *friend = plaza_read_optional_text(&call->body, "friend", PLAZA_MAX_ACCOUNT);
    plaza_resident *resident = NULL;
    plaza_status status = plaza_call_status(call);
    if (status == PLAZA_OK) status = plaza_find_resident(life, account, &resident, call->error);
    if (status != PLAZA_OK) return status;
    const plaza_life_neighbours *neighbours = life->config.neighbours;
    if (!neighbours) return PLAZA_FAIL(call->error, PLAZA_ERR_STATE, PLAZA_NO_FLEET_WHY);
    json_t *baggage = plaza_pack_baggage(life, resident);
    json_t *way =
        json_pack("{ss ss* ss*}", "park", park, "code", *code ? code : NULL, "friend", *friend ? friend : NULL);
    status = neighbours->portal(neighbours->context, &resident->session->identity, way, baggage, call->error);
    json_decref(way);
    json_decref(baggage);
    return status;
}

void plaza_life_wind_up(plaza_life *life) {
    life->wound_up = true;
    plaza_matters_call_off(life, PLAZA_ERR_SERVER_BUSY, PLAZA_MOVING_WHY);
    for (plaza_resident *at = life->residents; at < life->residents + life->room->sessions_used; at++) {
        if (at->session) plaza_resident_part(life, at, true);
    }
}
