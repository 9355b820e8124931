#include "server/game/attributes.h"

#include "server/game/updates.h"

plaza_status plaza_attribute_check_change(const plaza_game *game, plaza_field *field, bool by_client,
                                          plaza_error *error) {
    const plaza_spec *spec = plaza_schema_attribute(&game->schema, field->key);
    if (!spec) return PLAZA_FAIL(error, PLAZA_ERR_ARGUMENT, "the park defines no attribute \"%s\"", field->key);
    if (by_client && !spec->client_owned) {
        return PLAZA_FAIL(error, PLAZA_ERR_REFUSED, "only the server sets \"%s\"", field->key);
    }
    uint32_t look = plaza_look_of(field->key);
    if (look == PLAZA_LOOK_NAME && (!*field->text || strlen(field->text) > PLAZA_MAX_NAME)) {
        return PLAZA_FAIL(error, PLAZA_ERR_ARGUMENT, "\"name\" must be a text of 1 to %d bytes", PLAZA_MAX_NAME);
    }
    bool clears_look = look != PLAZA_NO_LOOK && field->type == PLAZA_FIELD_TEXT && !*field->text;
    return field->type == PLAZA_FIELD_NONE || clears_look ? PLAZA_OK : plaza_spec_check(spec, field, error);
}

void plaza_read_attributes(const plaza_game *game, const plaza_json *object, plaza_fields *changes) {
    plaza_json attributes = plaza_json_optional(object, "attributes"), unset = plaza_json_optional(object, "unset");
    plaza_read_fields(&attributes, changes);
    uint32_t set_count = changes->count;
    for (size_t i = 0, count = plaza_read_length(&unset, PLAZA_MAX_FIELDS - set_count); i < count; i++) {
        plaza_json key = plaza_json_element(&unset, i);
        changes->list[changes->count++] = plaza_field_none(plaza_read_text(&key, PLAZA_KEY_MAX));
    }
    for (uint32_t i = 0; i < changes->count && object->document->status == PLAZA_OK; i++) {
        plaza_error error;
        plaza_status status = plaza_attribute_check_change(game, &changes->list[i], false, &error);
        if (status != PLAZA_OK) plaza_json_fail_with(i < set_count ? &attributes : &unset, status, error.message);
    }
}

/* Sets `next` to the subject as it would be after the changes, with its attributes in `buffer`. */
static plaza_status preview(const plaza_game *game, const plaza_subject *subject, const plaza_fields *changes,
                            plaza_fields *buffer, plaza_subject *next, plaza_error *error) {
    buffer->count = subject->count;
    for (uint32_t i = 0; i < subject->count; i++) buffer->list[i] = subject->attributes[i];
    plaza_status status = PLAZA_OK;
    for (uint32_t i = 0; status == PLAZA_OK && i < changes->count; i++) {
        const plaza_field *change = &changes->list[i];
        if (plaza_look_of(change->key) == PLAZA_NO_LOOK) {
            status = plaza_fields_put(buffer, change, error);
        } else if (PLAZA_ID_KIND(subject->id) != PLAZA_ID_AVATAR) {
            status = PLAZA_FAIL(error, PLAZA_ERR_ARGUMENT, "only an avatar has \"%s\"", change->key);
        }
    }
    *next = (plaza_subject){subject->id, subject->version, buffer->count, 0, buffer->list};
    for (uint32_t i = 0; i < next->count; i++) {
        const plaza_spec *spec = plaza_schema_attribute(&game->schema, buffer->list[i].key);
        next->private_mask |= (uint32_t)(!spec || spec->is_private) << i;
    }
    ProtobufCBinaryData bytes = {0, (uint8_t[PLAZA_MAX_FIELD_BYTES]){0}};
    if (status == PLAZA_OK) status = plaza_pack_attributes(next, false, &bytes, error);
    return status == PLAZA_OK ? plaza_pack_attributes(next, true, &bytes, error) : status;
}

plaza_status plaza_attributes_fit(const plaza_game *game, const plaza_subject *subject, const plaza_fields *changes,
                                  plaza_error *error) {
    plaza_fields buffer;
    plaza_subject next;
    return preview(game, subject, changes, &buffer, &next, error);
}

/* Whether `a` has an attribute that is not the same in `b`. */
static bool adds_to(const plaza_subject *a, const plaza_subject *b, bool private_too) {
    for (uint32_t i = 0; i < a->count; i++) {
        bool is_private = a->private_mask >> i & 1;
        if (is_private && !private_too) continue;
        const plaza_field *other = plaza_field_find(b->attributes, b->count, a->attributes[i].key);
        if (!other || !plaza_fields_equal(other, &a->attributes[i])) return true;
        if ((b->private_mask >> (other - b->attributes) & 1) != is_private) return true;
    }
    return false;
}

/* Returns whether any look has changed. */
static bool change_looks(plaza_game *game, const plaza_avatar_state *avatar, const plaza_fields *changes) {
    bool changed = false;
    for (const plaza_field *change = changes->list; change < changes->list + changes->count; change++) {
        uint32_t look = plaza_look_of(change->key);
        if (look == PLAZA_NO_LOOK) continue;
        if (strcmp(plaza_entities_look(game->entities, avatar->slot, look), change->text) == 0) continue;
        plaza_entities_set_look(game->entities, avatar->slot, look, change->text);
        if (avatar->player) plaza_send_own_look(game, avatar->player, look, false);
        changed = true;
    }
    return changed;
}

plaza_status plaza_attributes_set(plaza_game *game, plaza_subject *subject, const plaza_fields *changes,
                                  plaza_error *error) {
    plaza_fields buffer;
    plaza_subject next;
    plaza_status status = preview(game, subject, changes, &buffer, &next, error);
    if (status != PLAZA_OK) return status;
    bool public_change = adds_to(subject, &next, false) || adds_to(&next, subject, false);
    bool any_change = adds_to(subject, &next, true) || adds_to(&next, subject, true);
    if (any_change) {
        next.attributes = plaza_alloc(NULL, next.count, sizeof *next.attributes);
        if (!next.attributes) return PLAZA_OUT_OF_MEMORY(error);
        memcpy(next.attributes, buffer.list, next.count * sizeof *next.attributes);
        plaza_subject_release(subject);
        *subject = next;
    }
    const plaza_avatar_state *avatar = plaza_subject_avatar(subject);
    if (avatar) public_change |= change_looks(game, avatar, changes);
    subject->version += any_change || public_change;
    if (public_change) plaza_subject_changed(game, subject);
    if ((any_change || public_change) && avatar && avatar->player) plaza_send_own_attributes(avatar->player);
    return PLAZA_OK;
}

void plaza_subject_release(plaza_subject *subject) {
    plaza_free(NULL, subject->attributes);
    subject->attributes = NULL;
    subject->count = 0;
}

/* ---- Stored attributes */

bool plaza_attribute_is_stored(const plaza_game *game, const char *key) {
    const plaza_spec *spec = plaza_schema_attribute(&game->schema, key);
    return spec && spec->is_stored;
}

plaza_status plaza_attributes_check_stored(const void *context, const plaza_fields *stored, plaza_error *error) {
    return plaza_attributes_fit(context, &(plaza_subject){0}, stored, error);
}

static void sync_fields(plaza_game *game, plaza_player *player, const plaza_fields *before, const plaza_fields *after) {
    plaza_fields gone, new;
    gone.count = new.count = 0;
    for (uint32_t i = 0; before && i < before->count; i++) {
        if (plaza_field_find(after->list, after->count, before->list[i].key)) continue;
        gone.list[gone.count++] = plaza_field_none(before->list[i].key);
    }
    for (const plaza_field *field = after->list; field < after->list + after->count; field++) {
        const plaza_field *former = before ? plaza_field_find(before->list, before->count, field->key) : NULL;
        if (former && plaza_fields_equal(former, field)) continue;
        new.list[new.count] = *field;
        new.count += plaza_attribute_is_stored(game, field->key) &&
                     plaza_attribute_check_change(game, &new.list[new.count], false, NULL) == PLAZA_OK;
    }
    plaza_error error;
    if (gone.count) plaza_attributes_set(game, &player->avatar.subject, &gone, NULL);
    while (new.count && plaza_attributes_set(game, &player->avatar.subject, &new, &error) != PLAZA_OK) {
        new.count--;
        PLAZA_SESSION_LOG(player->session, PLAZA_LOG_WARN, "cannot show its stored \"%s\": %s", new.list[new.count].key,
                          error.message);
    }
}

void plaza_attributes_sync(plaza_game *game, plaza_player *player, const plaza_account *before,
                           const plaza_account *after) {
    sync_fields(game, player, before ? &before->looks : NULL, &after->looks);
    sync_fields(game, player, before ? &before->attributes : NULL, &after->attributes);
}

/* ---- A new schema */

static void revalidate(plaza_game *game, plaza_subject *subject) {
    plaza_fields unfit, all;
    unfit.count = all.count = 0;
    for (uint32_t i = 0; i < subject->count; i++) {
        plaza_field field = subject->attributes[i], none = plaza_field_none(field.key);
        all.list[all.count++] = none;
        if (plaza_attribute_check_change(game, &field, false, NULL) != PLAZA_OK) unfit.list[unfit.count++] = none;
    }
    /* If too many attributes have become public, all are dropped. */
    if (plaza_attributes_set(game, subject, &unfit, NULL) != PLAZA_OK) plaza_attributes_set(game, subject, &all, NULL);
}

void plaza_attributes_redefine(plaza_game *game, const plaza_schema *schema) {
    bool same_reach = schema->reach == game->schema.reach;
    bool same_attributes =
        json_equal(json_object_get(schema->source, "attributes"), json_object_get(game->schema.source, "attributes"));
    plaza_schema_release(&game->schema);
    game->schema = *schema;
    if (!same_reach) plaza_subject_changed(game, &game->park);
    if (same_attributes) return;
    revalidate(game, &game->park);
    for (uint32_t i = 0; i < game->world->park->info.venue_count; i++) {
        if (game->venues[i].setup) revalidate(game, &game->venues[i].setup->subject);
    }
    for (uint32_t i = 0; i < game->props_used; i++) {
        if (game->props[i].subject.id) revalidate(game, &game->props[i].subject);
    }
    for (uint32_t slot = 0; slot < game->entities->used; slot++) {
        plaza_avatar_state *avatar = game->avatars[slot];
        if (avatar) revalidate(game, &avatar->subject);
        if (!avatar || !avatar->player || !avatar->player->loaded) continue;
        const plaza_account *account = plaza_accounts_read(game->accounts, avatar->player->account_entry);
        plaza_attributes_sync(game, avatar->player, NULL, account);
    }
}

plaza_status plaza_command_define(plaza_call *call) {
    if (call->promise && call->game->has_script_schema) {
        return PLAZA_FAIL(call->error, PLAZA_ERR_STATE, "the park's script has the definitions, so add these to it");
    }
    plaza_schema schema = {0};
    plaza_schema_read(&schema, &call->body);
    if (plaza_call_status(call) == PLAZA_OK) {
        plaza_attributes_redefine(call->game, &schema);
    } else {
        plaza_schema_release(&schema);
    }
    return plaza_call_status(call);
}
