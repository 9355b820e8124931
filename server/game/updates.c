#include "server/game/updates.h"
#include "protocol/park/physics.h"
#include "server/world/grants.h"

enum { HOLDINGS_PER_MESSAGE = 20 };
static_assert(PLAZA_MAX_SNAPSHOT_ITEM >= 52 + PLAZA_PARK_NAME_MAX + PLAZA_MAX_STRING + PLAZA_MAX_PUBLIC_BYTES,
              "the longest entry of the global state fits");

plaza_status plaza_pack_attributes(const plaza_subject *subject, bool private_too, ProtobufCBinaryData *out,
                                   plaza_error *error) {
    plaza_field chosen[PLAZA_MAX_FIELDS];
    uint32_t count = 0;
    for (uint32_t i = 0; i < subject->count; i++) {
        if (private_too || !(subject->private_mask >> i & 1)) chosen[count++] = subject->attributes[i];
    }
    plaza_status status =
        plaza_fields_pack(chosen, count, private_too ? PLAZA_MAX_FIELD_BYTES : PLAZA_MAX_PUBLIC_BYTES, out, error);
    if (status != PLAZA_OK) plaza_error_prefix(error, private_too ? "all the attributes" : "the public attributes");
    return status;
}

void plaza_rewrite_profile(plaza_game *game, const plaza_avatar_state *avatar) {
    plaza_wire_timeline wire;
    Plaza__Profile profile = PLAZA__PROFILE__INIT;
    profile.attributes.data = (uint8_t[PLAZA_MAX_FIELD_BYTES]){0};
    plaza_pack_attributes(&avatar->subject, false, &profile.attributes, NULL);
    profile.version = avatar->subject.version;
    profile.scale = avatar->scale;
    Plaza__Posture posture;
    if (avatar->player) {
        profile.posture = plaza_posture_to_wire(&plaza_player_in_world(game, avatar->player)->posture, &posture);
    }
    profile.npc = game->entities->list[avatar->slot].kind == PLAZA_ENTITY_NPC;
    if (avatar->timeline) {
        plaza_timeline_to_wire(avatar->timeline, &wire);
        profile.actions = wire.pointers;
        profile.n_actions = avatar->timeline->count;
    }
    plaza_entities_write_profile(game->entities, avatar->slot, profile);
}

static void set_global_entry(plaza_game *game, plaza_subject *subject) {
    Plaza__Post message = PLAZA__POST__INIT;
    message.attributes.data = (uint8_t[PLAZA_MAX_FIELD_BYTES]){0};
    plaza_pack_attributes(subject, false, &message.attributes, NULL);
    message.version = subject->version;
    if (PLAZA_ID_KIND(subject->id) == PLAZA_ID_PARK) {
        message.reach = game->schema.reach;
        plaza_global_state_set(&game->world->global_state, &game->park_entry, &message, NULL);
    } else if (PLAZA_ID_KIND(subject->id) == PLAZA_ID_VENUE) {
        plaza_venue_setup *setup = (plaza_venue_setup *)subject;
        message.kind = PLAZA__POST__KIND__VENUE;
        message.index = (uint32_t)subject->id;
        message.count = setup->capacity;
        message.teleport = setup->teleport;
        const plaza_venue *venue = &game->world->park->venues[message.index];
        plaza_global_state_set(&game->world->global_state, &setup->entry, &message, &venue->position);
    } else {
        plaza_game_prop *prop = (plaza_game_prop *)subject;
        Plaza__Vec3 position = plaza_vec3_to_wire(prop->position);
        message.kind = PLAZA__POST__KIND__PROP;
        message.index = (uint32_t)(prop - game->props);
        message.count = prop->generation;
        message.name = prop->name;
        message.model = prop->model;
        message.position = &position;
        message.yaw = prop->yaw;
        message.reach = prop->reach;
        plaza_global_state_set(&game->world->global_state, &prop->entry, &message, &prop->position);
    }
}

void plaza_subject_changed(plaza_game *game, plaza_subject *subject) {
    const plaza_avatar_state *avatar = plaza_subject_avatar(subject);
    if (avatar) {
        plaza_entities_revise(game->entities, avatar->slot, plaza_game_now_ms(game));
        plaza_rewrite_profile(game, avatar);
    } else {
        set_global_entry(game, subject);
    }
}

void plaza_show_scale(plaza_game *game, plaza_player *player) {
    float scale = plaza_grants_movement(game->world, plaza_player_in_world(game, player)).scale;
    if (scale == 1) scale = 0;
    if (scale == player->avatar.scale) return;
    player->avatar.scale = scale;
    plaza_subject_changed(game, &player->avatar.subject);
}

void plaza_send_own(const plaza_player *player, Plaza__Own *own) {
    plaza_session_send(player->session, &PLAZA_TO_CLIENT(OWN, own, own));
}

void plaza_send_own_attributes(const plaza_player *player) {
    Plaza__Own__Attributes attributes = PLAZA__OWN__ATTRIBUTES__INIT;
    attributes.all.data = (uint8_t[PLAZA_MAX_FIELD_BYTES]){0};
    plaza_pack_attributes(&player->avatar.subject, true, &attributes.all, NULL);
    attributes.version = player->avatar.subject.version;
    Plaza__Own own = PLAZA__OWN__INIT;
    own.attributes = &attributes;
    plaza_send_own(player, &own);
}

void plaza_send_own_look(plaza_game *game, const plaza_player *player, uint32_t look, bool loaded) {
    const char *text = plaza_entities_look(game->entities, player->avatar.slot, look);
    plaza_field field = plaza_field_text(plaza_look_keys[look], text);
    Plaza__Own own = PLAZA__OWN__INIT;
    own.looks.data = (uint8_t[PLAZA_MAX_FIELD_BYTES]){0};
    own.loaded = loaded;
    plaza_fields_pack(&field, 1, PLAZA_MAX_FIELD_BYTES, &own.looks, NULL);
    plaza_send_own(player, &own);
}

void plaza_send_own_timeline(const plaza_player *player) {
    const plaza_timeline *timeline = player->avatar.timeline;
    plaza_wire_timeline wire;
    plaza_timeline_to_wire(timeline, &wire);
    Plaza__Own__Timeline message = PLAZA__OWN__TIMELINE__INIT;
    message.actions = wire.pointers;
    message.n_actions = timeline->count;
    message.last_number = timeline->last_number;
    Plaza__Own own = PLAZA__OWN__INIT;
    own.timeline = &message;
    plaza_send_own(player, &own);
}

void plaza_send_own_holdings(const plaza_player *player, const plaza_account *before, const plaza_account *after) {
    Plaza__Own__Holding holdings[HOLDINGS_PER_MESSAGE], *list[HOLDINGS_PER_MESSAGE];
    Plaza__Own own = PLAZA__OWN__INIT;
    own.holdings = list;
    /* Removed holdings come first, so the client never has more holdings than an account can. */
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
        if (++own.n_holdings < HOLDINGS_PER_MESSAGE) continue;
        plaza_send_own(player, &own);
        own.n_holdings = 0;
    }
    if (own.n_holdings) plaza_send_own(player, &own);
}
