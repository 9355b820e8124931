#include "server/life/publishing.h"

enum { HOLDINGS_AT_ONCE = 20 };
static_assert(PLAZA_MAX_SNAPSHOT_ITEM >= 52 + PLAZA_PARK_NAME_MAX + PLAZA_MAX_STRING + PLAZA_MAX_PUBLIC_BYTES,
              "the longest post fits");

plaza_status plaza_pack_attributes(const plaza_holder *holder, bool private_too, ProtobufCBinaryData *out,
                                   plaza_error *error) {
    plaza_field chosen[PLAZA_MAX_FIELDS];
    uint32_t count = 0;
    for (uint32_t i = 0; i < holder->count; i++) {
        if (private_too || !(holder->private_mask >> i & 1)) chosen[count++] = holder->attributes[i];
    }
    plaza_status status =
        plaza_fields_pack(chosen, count, private_too ? PLAZA_MAX_FIELD_BYTES : PLAZA_MAX_PUBLIC_BYTES, out, error);
    if (status != PLAZA_OK) plaza_error_prefix(error, private_too ? "all the attributes" : "the public attributes");
    return status;
}

void plaza_publish_quietly(plaza_life *life, const plaza_persona *persona) {
    uint8_t bytes[PLAZA_MAX_FIELD_BYTES];
    plaza_wire_timeline wire;
    Plaza__Profile profile = PLAZA__PROFILE__INIT;
    profile.attributes.data = bytes;
    plaza_pack_attributes(&persona->holder, false, &profile.attributes, NULL);
    profile.version = persona->holder.version;
    profile.npc = !persona->resident;
    if (persona->timeline) {
        plaza_timeline_to_wire(persona->timeline, &wire);
        profile.actions = wire.pointers;
        profile.n_actions = persona->timeline->count;
    }
    plaza_crowd_write_profile(&life->room->crowd, persona->slot, profile);
}

static void post(plaza_life *life, plaza_holder *holder) {
    uint8_t bytes[PLAZA_MAX_FIELD_BYTES];
    Plaza__Post message = PLAZA__POST__INIT;
    message.attributes.data = bytes;
    plaza_pack_attributes(holder, false, &message.attributes, NULL);
    message.version = holder->version;
    if (PLAZA_ID_KIND(holder->id) == PLAZA_ID_PARK) {
        message.reach = life->schema.reach;
        plaza_board_post(&life->room->board, &life->park_post, &message, NULL);
    } else if (PLAZA_ID_KIND(holder->id) == PLAZA_ID_VENUE) {
        plaza_place *place = (plaza_place *)holder;
        message.kind = PLAZA__POST__KIND__VENUE;
        message.index = (uint32_t)holder->id;
        message.count = place->capacity;
        message.teleport = place->teleport;
        plaza_board_post(&life->room->board, &place->post, &message, &life->room->park->venues[message.index].position);
    } else {
        plaza_life_prop *prop = (plaza_life_prop *)holder;
        Plaza__Vec3 position = plaza_vec3_to_wire(prop->position);
        message.kind = PLAZA__POST__KIND__PROP;
        message.index = (uint32_t)(prop - life->props);
        message.count = prop->generation;
        message.name = prop->name;
        message.model = prop->model;
        message.position = &position;
        message.yaw = prop->yaw;
        message.reach = prop->reach;
        plaza_board_post(&life->room->board, &prop->post, &message, &prop->position);
    }
}

void plaza_publish(plaza_life *life, plaza_holder *holder) {
    if (PLAZA_ID_KIND(holder->id) != PLAZA_ID_AVATAR) {
        post(life, holder);
        return;
    }
    const plaza_persona *persona = (plaza_persona *)holder;
    plaza_crowd_revise(&life->room->crowd, persona->slot, plaza_life_now_ms(life));
    plaza_publish_quietly(life, persona);
}

void plaza_tell_own(plaza_life *life, const plaza_resident *resident, Plaza__Own *own) {
    plaza_session_tell(life->room, resident->session, &PLAZA_TO_CLIENT(OWN, own, own));
}

void plaza_tell_own_attributes(plaza_life *life, const plaza_resident *resident) {
    uint8_t bytes[PLAZA_MAX_FIELD_BYTES];
    Plaza__Own__Attributes attributes = PLAZA__OWN__ATTRIBUTES__INIT;
    attributes.all.data = bytes;
    plaza_pack_attributes(&resident->persona.holder, true, &attributes.all, NULL);
    attributes.version = resident->persona.holder.version;
    Plaza__Own own = PLAZA__OWN__INIT;
    own.attributes = &attributes;
    plaza_tell_own(life, resident, &own);
}

void plaza_tell_own_look(plaza_life *life, const plaza_resident *resident, uint32_t look) {
    uint8_t bytes[PLAZA_MAX_FIELD_BYTES];
    plaza_field field =
        plaza_field_text(plaza_look_keys[look], plaza_crowd_look(&life->room->crowd, resident->persona.slot, look));
    Plaza__Own own = PLAZA__OWN__INIT;
    own.looks.data = bytes;
    plaza_fields_pack(&field, 1, sizeof bytes, &own.looks, NULL);
    plaza_tell_own(life, resident, &own);
}

void plaza_tell_own_timeline(plaza_life *life, const plaza_resident *resident) {
    const plaza_timeline *timeline = resident->persona.timeline;
    plaza_wire_timeline wire;
    plaza_timeline_to_wire(timeline, &wire);
    Plaza__Own__Timeline message = PLAZA__OWN__TIMELINE__INIT;
    message.actions = wire.pointers;
    message.n_actions = timeline->count;
    message.last_number = timeline->last_number;
    Plaza__Own own = PLAZA__OWN__INIT;
    own.timeline = &message;
    plaza_tell_own(life, resident, &own);
}

void plaza_tell_own_holdings(plaza_life *life, const plaza_resident *resident, const plaza_account *before,
                             const plaza_account *after) {
    Plaza__Own__Holding holdings[HOLDINGS_AT_ONCE], *list[HOLDINGS_AT_ONCE];
    Plaza__Own own = PLAZA__OWN__INIT;
    own.holdings = list;
    /* Those that are gone come first, so the client never has more than an account can. */
    uint32_t former = before ? before->holding_count : 0;
    for (uint32_t i = 0; i < former + after->holding_count; i++) {
        const plaza_account_holding *holding = i < former ? &before->holdings[i] : &after->holdings[i - former];
        bool differs = i < former ? plaza_account_count(after, holding) == 0
                                  : !before || plaza_account_count(before, holding) != holding->count;
        if (!differs) continue;
        Plaza__Own__Holding *wire = list[own.n_holdings] = &holdings[own.n_holdings];
        plaza__own__holding__init(wire);
        wire->name = (char *)holding->name;
        wire->count = i < former ? 0 : (uint64_t)holding->count;
        wire->is_counter = holding->is_counter;
        if (++own.n_holdings < HOLDINGS_AT_ONCE) continue;
        plaza_tell_own(life, resident, &own);
        own.n_holdings = 0;
    }
    if (own.n_holdings) plaza_tell_own(life, resident, &own);
}
