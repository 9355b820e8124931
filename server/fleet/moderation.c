#include "server/fleet/moderation.h"

#include <stdlib.h>

#include "server/fleet/admin_relay.h"
#include "server/fleet/rooms.h"
#include "sim/base/text.h"

enum { MAX_TASKS = 2 * PLAZA_MAX_BANS };

typedef struct plaza_moderation_task {
    struct plaza_moderation_task *next;
    json_t *promise;
    plaza_ban_edit edit;             /* A kick keeps its account and its message here. */
    plaza_login_request *revocation; /* Of a kick. */
    bool expelled;                   /* Likewise. */
} task;

/* ---- Expelling */

static uint32_t expel_banned(const plaza_fleet *fleet, const plaza_bans *bans) {
    int64_t now_s = fleet->runtime->unix_s();
    uint32_t expelled = 0;
    FOR_EACH_ROOM(room, fleet) {
        FOR_EACH_SESSION(session, &room->sessions) {
            plaza_endpoint_text address = {"", ""};
            if (session->connection) address = plaza_describe_endpoint(&session->connection->address);
            plaza_error ban;
            if (plaza_bans_check(bans, address.host, session->identity.account, now_s, &ban) == PLAZA_OK) continue;
            plaza_session_expel(session, PLAZA_ERR_BANNED, ban.message);
            expelled++;
        }
    }
    return expelled;
}

static uint32_t expel_for(plaza_fleet *fleet, plaza_ban *ban) {
    if (ban->kind == PLAZA_BAN_ADDRESS) return expel_banned(fleet, &(plaza_bans){ban, 1, 1});
    return plaza_rooms_expel(fleet, ban->whom, NULL, PLAZA_ERR_BANNED, ban->message);
}

/* ---- Beginning */

static plaza_status create_task(const plaza_fleet *fleet, task **out, plaza_error *error) {
    if (fleet->moderation.count == MAX_TASKS) {
        return PLAZA_FAIL(error, PLAZA_ERR_LIMIT, "%d kicks and bans are waiting for the store", MAX_TASKS);
    }
    task *self = calloc(1, sizeof *self);
    if (self) self->promise = json_object();
    if (!self || !self->promise) {
        free(self);
        return PLAZA_OUT_OF_MEMORY(error);
    }
    *out = self;
    return PLAZA_OK;
}

static void destroy_task(task *self) {
    plaza_login_release(self->revocation);
    json_decref(self->promise);
    free(self);
}

static json_t *add_task(plaza_fleet *fleet, task *self) {
    self->next = fleet->moderation.tasks;
    fleet->moderation.tasks = self;
    fleet->moderation.count++;
    return json_incref(self->promise);
}

plaza_status plaza_moderation_kick(plaza_fleet *fleet, const char *account, const char *message, json_t **promise,
                                   plaza_error *error) {
    task *self;
    plaza_status status = create_task(fleet, &self, error);
    if (status != PLAZA_OK) return status;
    /* A session that has timed out, or is between two servers, could still resume. */
    self->revocation =
        plaza_logins_revoke(&fleet->context->logins, &(plaza_revocation){account, NULL, PLAZA_ERR_KICKED, message});
    if (!self->revocation) {
        destroy_task(self);
        return PLAZA_FAIL(error, PLAZA_ERR_LIMIT, "too many revocations are waiting for the store");
    }
    plaza_text_copy(self->edit.ban.whom, sizeof self->edit.ban.whom, account);
    plaza_text_copy(self->edit.ban.message, sizeof self->edit.ban.message, message);
    self->expelled = plaza_rooms_expel(fleet, account, NULL, PLAZA_ERR_KICKED, message);
    *promise = add_task(fleet, self);
    return PLAZA_OK;
}

plaza_status plaza_moderation_edit_bans(plaza_fleet *fleet, const plaza_ban *ban, bool lifts, json_t **promise,
                                        plaza_error *error) {
    task *self;
    plaza_status status = create_task(fleet, &self, error);
    if (status != PLAZA_OK) return status;
    self->edit = (plaza_ban_edit){.ban = *ban, .lifts = lifts};
    plaza_ban_store_submit(&fleet->context->bans, &self->edit);
    *promise = add_task(fleet, self);
    return PLAZA_OK;
}

/* ---- Finishing */

static void report_expelled(json_t *promise, uint32_t expelled) {
    json_object_set_new(promise, "result", json_pack("{si}", "expelled", (int)expelled));
}

/* A login that was stored just before the revocation may have come in since the kick began. */
static void finish_kick(plaza_fleet *fleet, task *self) {
    const plaza_ban *whom = &self->edit.ban;
    self->expelled |= plaza_rooms_expel(fleet, whom->whom, NULL, PLAZA_ERR_KICKED, whom->message);
    if (fleet->directory) { /* A session that was here may just have been replaced by one elsewhere. */
        plaza_relay_kick(fleet, whom->whom, whom->message, self->expelled, self->promise);
    } else {
        report_expelled(self->promise, self->expelled);
    }
}

static void finish_edit(plaza_fleet *fleet, task *self) {
    const plaza_error *outcome = &self->edit.outcome;
    if (outcome->status != PLAZA_OK) {
        json_object_update_new(self->promise,
                               json_pack("{si ss}", "status", outcome->status, "message", outcome->message));
    } else if (self->edit.lifts) {
        json_object_set_new(self->promise, "result", json_object());
    } else {
        report_expelled(self->promise, expel_for(fleet, &self->edit.ban));
    }
}

static void watch_bans(plaza_fleet *fleet) {
    const plaza_error *trouble = &fleet->context->bans.trouble;
    bool troubled =
        trouble->status != PLAZA_OK && !plaza_fleet_store_is_down(fleet); /* A store that is down has its own line. */
    if (troubled && !fleet->moderation.troubled) {
        PLAZA_FLEET_LOG(fleet, PLAZA_LOG_ERROR, "cannot read the bans: %s", trouble->message);
    }
    fleet->moderation.troubled = trouble->status != PLAZA_OK;
}

void plaza_moderation_advance(plaza_fleet *fleet) {
    bool bans_changed = plaza_ban_store_advance(&fleet->context->bans, fleet->now_us, fleet->runtime->unix_s());
    watch_bans(fleet);
    for (task **cursor = &fleet->moderation.tasks, *self; (self = *cursor);) {
        if (self->revocation ? !plaza_login_outcome(self->revocation) : !self->edit.done) {
            cursor = &self->next;
            continue;
        }
        (self->revocation ? finish_kick : finish_edit)(fleet, self);
        *cursor = self->next;
        fleet->moderation.count--;
        destroy_task(self);
    }
    if (bans_changed) expel_banned(fleet, &fleet->context->bans.bans);
}

void plaza_moderation_release(plaza_fleet *fleet) {
    for (task *self; (self = fleet->moderation.tasks); destroy_task(self)) fleet->moderation.tasks = self->next;
    fleet->moderation.count = 0;
}
