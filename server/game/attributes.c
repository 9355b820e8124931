#include "server/game/attributes.h"

#include <stdlib.h>

#include "server/game/updates.h"

/* ---- Checking */

plaza_status plaza_attribute_check_change(const plaza_game *game, plaza_field *field, bool by_client,
                                          plaza_error *error) {
    const plaza_spec *spec = plaza_schema_attribute(&game->schema, field->key);
    if (!spec) return PLAZA_FAIL(error, PLAZA_ERR_ARGUMENT, "the park defines no attribute \"%s\"", field->key);
    if (by_client && !spec->is_clients) {
        return PLAZA_FAIL(error, PLAZA_ERR_REFUSED, "only the server sets \"%s\"", field->key);
    }
    uint32_t look = plaza_look_of(field->key);
    if (look == PLAZA_LOOK_NAME && (!*field->text || strlen(field->text) > PLAZA_MAX_NAME)) {
        return PLAZA_FAIL(error, PLAZA_ERR_ARGUMENT, "\"name\" must be a text of 1 to %d bytes", PLAZA_MAX_NAME);
    }
    bool clears =
        field->type == PLAZA_FIELD_NONE || (look != PLAZA_NO_LOOK && field->type == PLAZA_FIELD_TEXT && !*field->text);
    return clears ? PLAZA_OK : plaza_spec_check(spec, field, error);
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
        plaza_error cause;
        plaza_read_require(i < set_count ? &attributes : &unset,
                           plaza_attribute_check_change(game, &changes->list[i], false, &cause), &cause);
    }
}

/* The holder as it would be, with its attributes in `space`. */
static plaza_status preview(const plaza_game *game, const plaza_subject *subject, const plaza_fields *changes,
                            plaza_fields *space, plaza_subject *next, plaza_error *error) {
    for (space->count = 0; space->count < subject->count; space->count++) {
        space->list[space->count] = subject->attributes[space->count];
    }
    plaza_status status = PLAZA_OK;
    for (const plaza_field *change = changes->list; status == PLAZA_OK && change < changes->list + changes->count;
         change++) {
        if (plaza_look_of(change->key) == PLAZA_NO_LOOK) {
            status = plaza_fields_put(space, change, error);
        } else if (PLAZA_ID_KIND(subject->id) != PLAZA_ID_AVATAR) {
            status = PLAZA_FAIL(error, PLAZA_ERR_ARGUMENT, "only an avatar has \"%s\"", change->key);
        }
    }
    *next = (plaza_subject){subject->id, subject->version, space->count, 0, space->list};
    for (uint32_t i = 0; i < next->count; i++) {
        const plaza_spec *spec = plaza_schema_attribute(&game->schema, space->list[i].key);
        next->private_mask |= (uint32_t)(!spec || spec->is_private) << i;
    }
    ProtobufCBinaryData bytes = {0, (uint8_t[PLAZA_MAX_FIELD_BYTES]){0}};
    if (status == PLAZA_OK) status = plaza_pack_attributes(next, false, &bytes, error);
    return status == PLAZA_OK ? plaza_pack_attributes(next, true, &bytes, error) : status;
}

plaza_status plaza_attributes_fit(const plaza_game *game, const plaza_subject *subject, const plaza_fields *changes,
                                  plaza_error *error) {
    plaza_fields space;
    plaza_subject next;
    return preview(game, subject, changes, &space, &next, error);
}

/* ---- Changing */

/* Whether `a` has an attribute that is not the same in `b`. */
static bool adds_to(const plaza_subject *a, const plaza_subject *b, bool private_too) {
    for (uint32_t i = 0; i < a->count; i++) {
        bool is_private = a->private_mask >> i & 1;
        if (is_private && !private_too) continue;
        const plaza_field *other = plaza_field_find(b->attributes, b->count, a->attributes[i].key);
        if (!other || !plaza_fields_equal(other, &a->attributes[i]) ||
            (b->private_mask >> (other - b->attributes) & 1) != is_private) {
            return true;
        }
    }
    return false;
}

static bool differ(const plaza_subject *a, const plaza_subject *b, bool private_too) {
    return adds_to(a, b, private_too) || adds_to(b, a, private_too);
}

/* Returns whether any is new. */
static bool change_looks(plaza_game *game, const plaza_avatar_state *avatar, const plaza_fields *changes) {
    bool changed = false;
    for (const plaza_field *change = changes->list; change < changes->list + changes->count; change++) {
        uint32_t look = plaza_look_of(change->key);
        if (look == PLAZA_NO_LOOK) continue;
        if (strcmp(plaza_entities_look(&game->world->entities, avatar->slot, look), change->text) == 0) continue;
        plaza_entities_set_look(&game->world->entities, avatar->slot, look, change->text);
        if (avatar->player) plaza_send_own_look(game, avatar->player, look);
        changed = true;
    }
    return changed;
}

plaza_status plaza_attributes_set(plaza_game *game, plaza_subject *subject, const plaza_fields *changes,
                                  plaza_error *error) {
    plaza_fields space;
    plaza_subject next;
    plaza_status status = preview(game, subject, changes, &space, &next, error);
    if (status != PLAZA_OK) return status;
    bool visible_changes = differ(subject, &next, false), counts = differ(subject, &next, true);
    if (counts) {
        next.attributes = plaza_alloc(NULL, next.count, sizeof *next.attributes);
        if (!next.attributes) return PLAZA_OUT_OF_MEMORY(error);
        memcpy(next.attributes, space.list, next.count * sizeof *next.attributes);
        plaza_subject_release(subject);
        *subject = next;
    }
    const plaza_avatar_state *avatar =
        PLAZA_ID_KIND(subject->id) == PLAZA_ID_AVATAR ? (plaza_avatar_state *)subject : NULL;
    if (avatar) visible_changes |= change_looks(game, avatar, changes);
    subject->version += counts || visible_changes;
    if (visible_changes) plaza_subject_changed(game, subject);
    if ((counts || visible_changes) && avatar && avatar->player) plaza_send_own_attributes(avatar->player);
    return PLAZA_OK;
}

void plaza_subject_release(plaza_subject *subject) {
    plaza_free(NULL, subject->attributes);
    subject->attributes = NULL;
    subject->count = 0;
}

/* ---- Stored ones */

bool plaza_attribute_is_stored(const plaza_game *game, const char *key) {
    const plaza_spec *spec = plaza_schema_attribute(&game->schema, key);
    return spec && spec->is_stored;
}

plaza_status plaza_attributes_check_stored(const void *context, const plaza_fields *stored, plaza_error *error) {
    return plaza_attributes_fit(context, &(plaza_subject){0}, stored, error);
}

static void restore(plaza_game *game, plaza_player *player, const plaza_fields *before, const plaza_fields *after) {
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

void plaza_attributes_restore(plaza_game *game, plaza_player *player, const plaza_account *before,
                              const plaza_account *after) {
    restore(game, player, before ? &before->looks : NULL, &after->looks);
    restore(game, player, before ? &before->attributes : NULL, &after->attributes);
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
    /* Too many may have become public. */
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
    for (uint32_t slot = 0; slot < game->world->entities.used; slot++) {
        plaza_avatar_state *avatar = game->avatars[slot];
        if (avatar) revalidate(game, &avatar->subject);
        if (!avatar || !avatar->player || !avatar->player->loaded) continue;
        plaza_attributes_restore(game, avatar->player, NULL,
                                 plaza_accounts_read(game->accounts, avatar->player->account_entry));
    }
}
