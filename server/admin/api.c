#include "server/admin/api.h"

#include <stdlib.h>
#include <string.h>

#include "server/fleet/admin_relay.h"
#include "server/fleet/local_directory.h"
#include "server/fleet/moderation.h"

static plaza_status relay_to_fleet(plaza_admin_call *call, json_t *request) {
    return plaza_relay_ask(call->fleet, request, &call->promise, call->error);
}

static bool is_valid(const plaza_admin_call *call) {
    return call->body.document->status == PLAZA_OK;
}

/* With no fallback, the key is required. */
static const char *read_text(const plaza_admin_call *call, const char *key, size_t max, const char *fallback) {
    const char *text = (fallback ? plaza_read_optional_text : plaza_read_required_text)(&call->body, key, max);
    return *text || !fallback ? text : fallback;
}

plaza_status plaza_admin_read_cursor(const plaza_admin_call *call, uint32_t *cursor) {
    const char *text = call->request->cursor;
    *cursor = (uint32_t)strtoul(text, NULL, 10);
    if (strlen(text) < 10 && strspn(text, "0123456789") == strlen(text)) return PLAZA_OK;
    return PLAZA_FAIL(call->error, PLAZA_ERR_ARGUMENT, "cursor: must be the \"next\" of an earlier answer");
}

/* ---- People */

static json_t *describe_person(const plaza_room *room, const plaza_session *session) {
    char avatar[24]; /* JavaScript's numbers do not hold 64 bits. */
    snprintf(avatar, sizeof avatar, "%llu", (unsigned long long)session->avatar_id);
    const plaza_pose pose = plaza_room_world_pose(&room->world, session);
    const plaza_endpoint_text address =
        session->connection ? plaza_describe_endpoint(&session->connection->address) : (plaza_endpoint_text){"", ""};
    int64_t now_us = room->sessions.now_us;
    return json_pack("{ss ss ss ss? sb s[fff] sf sI sI ss*}", "account", session->identity.account, "name",
                     session->identity.name, "avatar", avatar, "address", *address.host ? address.host : NULL, "inside",
                     session->has_entered, "position", pose.position.x, pose.position.y, pose.position.z, "yaw",
                     pose.yaw, "stayed_s", (json_int_t)(now_us - session->joined_us) / 1000000, "silent_s",
                     (json_int_t)(now_us - session->heard_us) / 1000000, "room", plaza_room_id(room));
}

/* The cursor counts the seats of one room after another. */
static void list_people(const plaza_fleet *fleet, uint32_t *cursor, json_t *people) {
    uint32_t base = 0;
    FOR_EACH_ROOM(room, fleet) {
        const plaza_session *session = plaza_sessions_from(&room->sessions, *cursor > base ? *cursor - base : 0);
        for (; session && json_array_size(people) < PLAZA_ADMIN_PAGE;
             session = plaza_sessions_from(&room->sessions, session->seat + 1)) {
            json_array_append_new(people, describe_person(room, session));
            *cursor = base + session->seat + 1;
        }
        base += room->sessions.capacity;
    }
}

plaza_status plaza_admin_people(plaza_admin_call *call) {
    const char *account = call->request->account;
    uint32_t cursor;
    plaza_status status = plaza_admin_read_cursor(call, &cursor);
    if (status != PLAZA_OK) return status;
    json_t *people = json_array();
    if (!*account) list_people(call->fleet, &cursor, people);
    FOR_EACH_ROOM(room, call->fleet) {
        const plaza_session *session = *account ? plaza_sessions_find(&room->sessions, account) : NULL;
        if (session) json_array_append_new(people, describe_person(room, session));
    }
    call->result = json_pack("{so so}", "people", people, "next",
                             json_array_size(people) == PLAZA_ADMIN_PAGE ? json_integer(cursor) : json_null());
    return PLAZA_OK;
}

plaza_status plaza_admin_presence(plaza_admin_call *call) {
    const char *account = call->request->account;
    if (!*account || !plaza_text_is_plain(account, PLAZA_MAX_ACCOUNT)) {
        return PLAZA_FAIL(call->error, PLAZA_ERR_ARGUMENT, "this needs ?account=ACCOUNT");
    }
    if (call->fleet->directory) return relay_to_fleet(call, json_pack("{ss ss}", "op", "presence", "account", account));
    const plaza_room *room = plaza_rooms_find_account(call->fleet, account, NULL);
    call->result = json_pack("{sb ss* ss*}", "online", room != NULL, "park", room ? plaza_room_park_name(room) : NULL,
                             "room", room ? plaza_room_id(room) : NULL);
    return PLAZA_OK;
}

plaza_status plaza_admin_fleet(plaza_admin_call *call) {
    if (call->fleet->directory) return relay_to_fleet(call, json_pack("{ss}", "op", "survey"));
    call->result = plaza_local_survey(call->fleet);
    return PLAZA_OK;
}

plaza_status plaza_admin_command(plaza_admin_call *call) {
    const char *name = call->request->path + strlen("/v1/"), *id = call->request->room;
    if (*id || strcmp(name, "announce") != 0) {
        return plaza_relay_command(call->fleet, id, name, call->body.value, &call->promise, call->error);
    }
    PLAZA_JSON_KEYS(&call->body, "text");
    const char *text = read_text(call, "text", PLAZA_MAX_TEXT, NULL);
    if (!is_valid(call)) return call->body.document->status;
    if (call->fleet->directory) return relay_to_fleet(call, json_pack("{ss ss}", "op", "announce", "text", text));
    FOR_EACH_ROOM(room, call->fleet) {
        plaza_status status = plaza_sessions_announce(&room->sessions, text, call->error);
        if (status != PLAZA_OK && room == call->fleet->rooms) return status;
    }
    call->result = json_object();
    return PLAZA_OK;
}

plaza_status plaza_admin_kick(plaza_admin_call *call) {
    PLAZA_JSON_KEYS(&call->body, "account", "message");
    const char *account = read_text(call, "account", PLAZA_MAX_ACCOUNT, NULL);
    const char *message = read_text(call, "message", PLAZA_MAX_BAN_MESSAGE, "the operator has ended this visit");
    if (!is_valid(call)) return call->body.document->status;
    return plaza_moderation_kick(call->fleet, account, message, &call->promise, call->error);
}

/* ---- Bans */

static const char *const ban_keys[] = {[PLAZA_BAN_ACCOUNT] = "account", [PLAZA_BAN_ADDRESS] = "address"};

static plaza_ban read_ban_target(const plaza_admin_call *call) {
    plaza_json account = plaza_json_optional(&call->body, "account");
    plaza_json address = plaza_json_optional(&call->body, "address");
    if (!account.value == !address.value) plaza_json_fail(&call->body, "needs either \"account\" or \"address\"");
    plaza_ban ban = {.kind = address.value ? PLAZA_BAN_ADDRESS : PLAZA_BAN_ACCOUNT};
    plaza_text_copy(ban.whom, sizeof ban.whom, read_text(call, ban_keys[ban.kind], PLAZA_MAX_ACCOUNT, NULL));
    if (address.value && !plaza_ban_spell_address(ban.whom, ban.whom)) {
        plaza_json_fail(&address, "must be an IP address without a port, such as 192.0.2.1");
    }
    return ban;
}

plaza_status plaza_admin_ban(plaza_admin_call *call) {
    PLAZA_JSON_KEYS(&call->body, "account", "address", "seconds", "message");
    plaza_ban ban = read_ban_target(call);
    plaza_json seconds = plaza_json_optional(&call->body, "seconds");
    int64_t now_s = call->fleet->runtime->unix_s();
    ban.until_s = seconds.value ? now_s + plaza_json_count(&seconds, 1, UINT32_MAX, 1) : PLAZA_FOR_EVER;
    plaza_text_copy(ban.message, sizeof ban.message,
                    read_text(call, "message", PLAZA_MAX_BAN_MESSAGE, "you are banned from this park"));
    if (!is_valid(call)) return call->body.document->status;
    return plaza_moderation_edit_bans(call->fleet, &ban, false, &call->promise, call->error);
}

plaza_status plaza_admin_unban(plaza_admin_call *call) {
    PLAZA_JSON_KEYS(&call->body, "account", "address");
    const plaza_ban target = read_ban_target(call);
    if (!is_valid(call)) return call->body.document->status;
    return plaza_moderation_edit_bans(call->fleet, &target, true, &call->promise, call->error);
}

plaza_status plaza_admin_bans(plaza_admin_call *call) {
    const plaza_ban_store *store = &call->fleet->context->bans;
    const plaza_bans *bans = &store->bans;
    int64_t now_s = call->fleet->runtime->unix_s();
    uint32_t cursor;
    plaza_status status = plaza_admin_read_cursor(call, &cursor);
    if (status != PLAZA_OK) return status;
    if (!store->loaded) return PLAZA_FAIL(call->error, PLAZA_ERR_STORE, "the bans have yet to be read from the store");
    json_t *list = json_array();
    for (; cursor < bans->count && json_array_size(list) < PLAZA_ADMIN_PAGE; cursor++) {
        const plaza_ban *ban = &bans->list[cursor];
        if (ban->until_s <= now_s) continue;
        json_t *seconds = ban->until_s == PLAZA_FOR_EVER ? NULL : json_integer(ban->until_s - now_s);
        json_array_append_new(list, json_pack("{ss ss so*}", ban_keys[ban->kind], ban->whom, "message", ban->message,
                                              "seconds", seconds));
    }
    call->result =
        json_pack("{so so}", "bans", list, "next", cursor < bans->count ? json_integer(cursor) : json_null());
    return PLAZA_OK;
}

/* ---- Rates */

static json_t *describe_rates(plaza_rates rates) {
    return json_pack("{si si si}", "upload_hz", (int)rates.upload_hz, "snapshot_hz", (int)rates.snapshot_hz,
                     "max_visible", (int)rates.max_visible);
}

plaza_status plaza_admin_rates(plaza_admin_call *call) {
    const plaza_fleet *fleet = call->fleet;
    json_t *in_force = describe_rates(plaza_shed_rates(fleet->wanted_rates, fleet->overload));
    call->result = json_pack("{so so si}", "wanted", describe_rates(fleet->wanted_rates), "in_force", in_force,
                             "overload", (int)fleet->overload);
    return PLAZA_OK;
}

static void read_rate(const plaza_admin_call *call, const char *key, uint32_t max, uint32_t *rate) {
    plaza_json node = plaza_json_optional(&call->body, key);
    *rate = plaza_json_count(&node, 1, max, *rate);
}

plaza_status plaza_admin_set_rates(plaza_admin_call *call) {
    PLAZA_JSON_KEYS(&call->body, "upload_hz", "snapshot_hz", "max_visible");
    plaza_rates rates = call->fleet->wanted_rates;
    read_rate(call, "upload_hz", PLAZA_MAX_UPLOAD_HZ, &rates.upload_hz);
    read_rate(call, "snapshot_hz", PLAZA_MAX_SNAPSHOT_HZ, &rates.snapshot_hz);
    read_rate(call, "max_visible", PLAZA_MAX_VISIBLE, &rates.max_visible);
    if (!is_valid(call)) return call->body.document->status;
    plaza_status status = plaza_check_rates(&call->fleet->config.room, rates, call->error);
    if (status != PLAZA_OK) return status;
    call->fleet->wanted_rates = rates;
    plaza_rooms_apply_rates(call->fleet);
    return plaza_admin_rates(call);
}
