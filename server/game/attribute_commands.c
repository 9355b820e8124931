#include "server/game/attribute_commands.h"

#include "server/game/attributes.h"
#include "server/game/requests.h"
#include "server/game/subjects.h"
#include "server/game/transactions.h"

/* Moves the stored ones of a person's changes to `stored`, and returns how many they are. */
static uint32_t split_off_stored(const plaza_game *game, const plaza_player *player, plaza_fields *changes,
                                 plaza_change stored[PLAZA_MAX_FIELDS]) {
    uint32_t count = 0, kept = 0;
    for (uint32_t i = 0; i < changes->count; i++) {
        if (!plaza_attribute_is_stored(game, changes->list[i].key)) {
            changes->list[kept++] = changes->list[i];
            continue;
        }
        stored[count] = plaza_change_of(plaza_player_account(player), PLAZA_CHANGE_ATTRIBUTE);
        stored[count++].attribute = changes->list[i];
    }
    changes->count = kept;
    return count;
}

plaza_status plaza_ask_set(plaza_request_context *request, ProtobufCBinaryData fields) {
    plaza_game *game = request->game;
    plaza_subject *subject = &request->player->avatar.subject;
    plaza_fields changes;
    plaza_status status = plaza_request_unpack(request, fields, &changes);
    for (uint32_t i = 0; status == PLAZA_OK && i < changes.count; i++) {
        status = plaza_attribute_check_change(game, &changes.list[i], true, request->error);
    }
    if (status == PLAZA_OK) status = plaza_attributes_fit(game, subject, &changes, request->error);
    if (status == PLAZA_OK) status = plaza_request_limit_visible(request);
    if (status != PLAZA_OK) return status;
    plaza_change stored[PLAZA_MAX_FIELDS];
    uint32_t count = split_off_stored(game, request->player, &changes, stored);
    status = plaza_attributes_set(game, subject, &changes, request->error);
    return status == PLAZA_OK && count ? plaza_store_for_request(request, stored, count) : status;
}

plaza_status plaza_command_set(plaza_call *call) {
    PLAZA_JSON_KEYS(&call->body, PLAZA_SUBJECT_KEYS, "attributes", "unset", "version");
    plaza_json version = plaza_json_optional(&call->body, "version");
    int64_t expected = plaza_read_integer(&version, 0, UINT32_MAX, 0);
    plaza_fields changes;
    plaza_read_attributes(call->game, &call->body, &changes);
    plaza_subject *subject;
    plaza_status status = plaza_read_subject(call, &call->body, &subject);
    if (status == PLAZA_OK) status = plaza_attributes_fit(call->game, subject, &changes, call->error);
    if (status != PLAZA_OK) return status;
    if (version.value && expected != subject->version) {
        return PLAZA_FAIL(call->error, PLAZA_ERR_CONFLICT, "the attributes are at version %u", subject->version);
    }
    const plaza_player *player =
        PLAZA_ID_KIND(subject->id) == PLAZA_ID_AVATAR ? ((plaza_avatar_state *)subject)->player : NULL;
    plaza_change stored[PLAZA_MAX_FIELDS];
    uint32_t count = player ? split_off_stored(call->game, player, &changes, stored) : 0;
    if (count && version.value) {
        return PLAZA_FAIL(call->error, PLAZA_ERR_ARGUMENT,
                          "version: cannot guard stored attributes; give a transaction a key");
    }
    if (count) status = plaza_store_for_call(call, (plaza_transaction){.changes = stored, .change_count = count});
    return status == PLAZA_OK ? plaza_attributes_set(call->game, subject, &changes, call->error) : status;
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
