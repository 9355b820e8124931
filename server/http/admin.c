#include "server/http/admin.h"

#include <stdlib.h>
#include <string.h>

#include "server/core/control.h"
#include "server/life/values.h"
#include "sim/base/text.h"

enum { PAGE = 500 }; /* About two milliseconds of the loop's time. */

static bool is_sound(const plaza_admin_call *call) {
    return call->body.document->status == PLAZA_OK;
}

/* With no fallback, the key is required. */
static const char *read_text(const plaza_admin_call *call, const char *key, size_t most, const char *fallback) {
    const char *text = (fallback ? plaza_read_optional_text : plaza_read_required_text)(&call->body, key, most);
    return *text || !fallback ? text : fallback;
}

static plaza_status read_cursor(const plaza_admin_call *call, uint32_t *cursor) {
    const char *text = call->request->cursor;
    *cursor = (uint32_t)strtoul(text, NULL, 10);
    if (strlen(text) < 10 && strspn(text, "0123456789") == strlen(text)) return PLAZA_OK;
    return PLAZA_FAIL(call->error, PLAZA_ERR_ARGUMENT, "cursor: must be the \"next\" of an earlier answer");
}

/* ---- People */

static json_t *describe_visitor(const plaza_visitor *visitor) {
    char avatar[24]; /* JavaScript's numbers do not hold 64 bits. */
    snprintf(avatar, sizeof avatar, "%llu", (unsigned long long)visitor->avatar);
    const plaza_vec3 at = visitor->pose.position;
    return json_pack("{ss ss ss ss? sb s[fff] sf sI sI}", "account", visitor->identity->account, "name",
                     visitor->identity->name, "avatar", avatar, "address",
                     visitor->peer ? plaza_gate_host_of(visitor->peer).text : NULL, "inside", visitor->inside,
                     "position", at.x, at.y, at.z, "yaw", visitor->pose.yaw, "stayed_s",
                     (json_int_t)visitor->stayed_us / 1000000, "silent_s", (json_int_t)visitor->silent_us / 1000000);
}

plaza_status plaza_admin_people(plaza_admin_call *call) {
    const plaza_room *room = call->service->gate.room;
    uint32_t cursor;
    plaza_status status = read_cursor(call, &cursor);
    if (status != PLAZA_OK) return status;
    json_t *people = json_array();
    plaza_visitor visitor;
    if (*call->request->account) {
        if (plaza_room_find_visitor(room, call->request->account, &visitor, NULL) == PLAZA_OK) {
            json_array_append_new(people, describe_visitor(&visitor));
        }
    } else {
        for (int i = 0; i < PAGE && plaza_room_next_visitor(room, &cursor, &visitor); i++) {
            json_array_append_new(people, describe_visitor(&visitor));
        }
    }
    call->result = json_pack("{so so}", "people", people, "next",
                             json_array_size(people) == PAGE ? json_integer(cursor) : json_null());
    return PLAZA_OK;
}

plaza_status plaza_admin_kick(plaza_admin_call *call) {
    PLAZA_JSON_KEYS(&call->body, "account", "message");
    const char *account = read_text(call, "account", PLAZA_MAX_ACCOUNT, NULL);
    const char *message = read_text(call, "message", PLAZA_MAX_BAN_MESSAGE, "the operator has ended this visit");
    if (!is_sound(call)) return call->body.document->status;
    plaza_gate *gate = &call->service->gate;
    /* One who has just timed out could still resume. */
    if (!plaza_warden_revoke(&gate->warden, account, PLAZA_ERR_KICKED, gate->config.unix_s())) {
        return PLAZA_FAIL(call->error, PLAZA_ERR_LIMIT,
                          "there is no room to revoke the account's resume token; ban it instead");
    }
    call->result = json_pack("{si}", "expelled",
                             plaza_room_expel(gate->room, account, PLAZA_ERR_KICKED, message, NULL) == PLAZA_OK);
    return PLAZA_OK;
}

/* ---- Bans */

static const char *const ban_keys[] = {[PLAZA_BAN_ACCOUNT] = "account", [PLAZA_BAN_ADDRESS] = "address"};

static plaza_ban read_whom(const plaza_admin_call *call) {
    plaza_json account = plaza_json_optional(&call->body, "account"),
               address = plaza_json_optional(&call->body, "address");
    if (!account.value == !address.value) plaza_json_fail(&call->body, "needs either \"account\" or \"address\"");
    plaza_ban ban = {.kind = address.value ? PLAZA_BAN_ADDRESS : PLAZA_BAN_ACCOUNT};
    plaza_text_copy(ban.whom, sizeof ban.whom, read_text(call, ban_keys[ban.kind], PLAZA_MAX_ACCOUNT, NULL));
    if (address.value && inet_pton(AF_INET, ban.whom, &(struct in_addr){0}) != 1) {
        plaza_json_fail(&address, "must be an IPv4 address without a port, such as 192.0.2.1");
    }
    return ban;
}

static bool falls_under(const plaza_visitor *visitor, const plaza_ban *ban) {
    if (ban->kind == PLAZA_BAN_ACCOUNT) return strcmp(visitor->identity->account, ban->whom) == 0;
    return visitor->peer && strcmp(plaza_gate_host_of(visitor->peer).text, ban->whom) == 0;
}

plaza_status plaza_admin_ban(plaza_admin_call *call) {
    plaza_gate *gate = &call->service->gate;
    PLAZA_JSON_KEYS(&call->body, "account", "address", "seconds", "message");
    plaza_ban ban = read_whom(call);
    plaza_json seconds = plaza_json_optional(&call->body, "seconds");
    int64_t now_s = gate->config.unix_s();
    ban.until_s = seconds.value ? now_s + plaza_json_count(&seconds, 1, UINT32_MAX, 1) : PLAZA_FOR_EVER;
    plaza_text_copy(ban.message, sizeof ban.message,
                    read_text(call, "message", PLAZA_MAX_BAN_MESSAGE, "you are banned from this park"));
    plaza_status status =
        is_sound(call) ? plaza_bans_add(&gate->warden.bans, &ban, now_s, call->error) : call->body.document->status;
    if (status != PLAZA_OK) return status;
    int expelled = 0;
    plaza_visitor visitor;
    for (uint32_t cursor = 0; plaza_room_next_visitor(gate->room, &cursor, &visitor);) {
        if (!falls_under(&visitor, &ban)) continue;
        expelled +=
            plaza_room_expel(gate->room, visitor.identity->account, PLAZA_ERR_BANNED, ban.message, NULL) == PLAZA_OK;
    }
    call->result = json_pack("{si}", "expelled", expelled);
    return PLAZA_OK;
}

plaza_status plaza_admin_unban(plaza_admin_call *call) {
    plaza_gate *gate = &call->service->gate;
    PLAZA_JSON_KEYS(&call->body, "account", "address");
    plaza_ban whom = read_whom(call);
    if (!is_sound(call)) return call->body.document->status;
    int64_t now_s = gate->config.unix_s();
    const plaza_ban *ban = plaza_bans_find(&gate->warden.bans, whom.kind, whom.whom, now_s);
    if (!ban) {
        return PLAZA_FAIL(call->error, PLAZA_ERR_STALE_ID, "the %s \"%s\" is not banned", ban_keys[whom.kind],
                          whom.whom);
    }
    plaza_bans_prune(&gate->warden.bans, ban, now_s);
    call->result = json_object();
    return PLAZA_OK;
}

plaza_status plaza_admin_bans(plaza_admin_call *call) {
    const plaza_bans *bans = &call->service->gate.warden.bans;
    int64_t now_s = call->service->gate.config.unix_s();
    uint32_t cursor;
    plaza_status status = read_cursor(call, &cursor);
    if (status != PLAZA_OK) return status;
    json_t *list = json_array();
    for (; cursor < bans->count && json_array_size(list) < PAGE; cursor++) {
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
    const plaza_governor *governor = &call->service->governor;
    call->result = json_pack("{so so si}", "wanted", describe_rates(governor->wanted), "in_force",
                             describe_rates(plaza_governor_rates(governor)), "overload", (int)governor->strain);
    return PLAZA_OK;
}

static void read_rate(const plaza_admin_call *call, const char *key, uint32_t most, uint32_t *rate) {
    plaza_json node = plaza_json_optional(&call->body, key);
    *rate = plaza_json_count(&node, 1, most, *rate);
}

plaza_status plaza_admin_set_rates(plaza_admin_call *call) {
    PLAZA_JSON_KEYS(&call->body, "upload_hz", "snapshot_hz", "max_visible");
    plaza_rates rates = call->service->governor.wanted;
    read_rate(call, "upload_hz", PLAZA_MAX_UPLOAD_HZ, &rates.upload_hz);
    read_rate(call, "snapshot_hz", PLAZA_MAX_SNAPSHOT_HZ, &rates.snapshot_hz);
    read_rate(call, "max_visible", PLAZA_MAX_VISIBLE, &rates.max_visible);
    plaza_status status =
        is_sound(call) ? plaza_service_set_rates(call->service, rates, call->error) : call->body.document->status;
    return status == PLAZA_OK ? plaza_admin_rates(call) : status;
}
