#include "server/life/subjects.h"

#include "server/life/venues.h"

plaza_status plaza_find_resident(const plaza_life *life, const char *account, plaza_resident **resident,
                                 plaza_error *error) {
    *resident = plaza_vault_holder(life->vault, account);
    return *resident ? PLAZA_OK : PLAZA_FAIL(error, PLAZA_ERR_STALE_ID, "the account \"%s\" is not here", account);
}

const plaza_life_prop *plaza_find_prop(const plaza_life *life, plaza_id id) {
    const plaza_life_prop *prop = &life->props[id % PLAZA_MAX_PROPS];
    return id && prop->holder.id == id ? prop : NULL;
}

plaza_life_prop *plaza_prop_named(plaza_life *life, const char *name) {
    for (plaza_life_prop *prop = life->props; prop < life->props + life->props_used; prop++) {
        if (prop->holder.id && strcmp(prop->name, name) == 0) return prop;
    }
    return NULL;
}

plaza_npc *plaza_npc_named(plaza_life *life, const char *name) {
    for (plaza_npc *npc = life->npcs; npc < life->npcs + life->npcs_used; npc++) {
        if (npc->persona.holder.id && strcmp(npc->name, name) == 0) return npc;
    }
    return NULL;
}

plaza_status plaza_read_subject(plaza_call *call, const plaza_json *object, plaza_holder **holder) {
    plaza_life *life = call->life;
    const char *account = plaza_read_optional_text(object, "account", PLAZA_MAX_ACCOUNT);
    const char *npc = plaza_read_optional_text(object, "npc", PLAZA_PARK_NAME_MAX);
    const char *prop = plaza_read_optional_text(object, "prop", PLAZA_PARK_NAME_MAX);
    plaza_json venue = plaza_json_optional(object, "venue");
    uint32_t index = plaza_read_venue(life, &venue);
    if ((*account != '\0') + (*npc != '\0') + (*prop != '\0') + (venue.value != NULL) +
            plaza_read_flag(object, "park") !=
        1) {
        plaza_json_fail(object, "needs one of \"account\", \"npc\", \"prop\", \"venue\" and \"park\"");
    }
    if (plaza_call_status(call) != PLAZA_OK) return plaza_call_status(call);
    if (venue.value) {
        *holder = (plaza_holder *)plaza_venue_set_up(life, index);
        return *holder ? PLAZA_OK : PLAZA_OUT_OF_MEMORY(call->error);
    }
    *holder = &life->park;
    if (*account) *holder = plaza_vault_holder(life->vault, account);
    if (*npc) *holder = (plaza_holder *)plaza_npc_named(life, npc);
    if (*prop) *holder = (plaza_holder *)plaza_prop_named(life, prop);
    if (*holder) return PLAZA_OK;
    const char *kind = *npc ? "NPC" : "prop";
    return PLAZA_FAIL(call->error, PLAZA_ERR_STALE_ID, "the %s \"%s%s%s\" is not here", *account ? "account" : kind,
                      account, npc, prop);
}

json_t *plaza_describe_subject(const plaza_life *life, plaza_id id) {
    const plaza_life_prop *prop = plaza_find_prop(life, id);
    const plaza_persona *persona = plaza_life_persona(life, id);
    if (prop) return json_pack("{ss}", "prop", prop->name);
    if (!persona) return NULL;
    return persona->resident ? json_pack("{ss}", "account", plaza_resident_account(persona->resident))
                             : json_pack("{ss}", "npc", ((const plaza_npc *)persona)->name);
}
