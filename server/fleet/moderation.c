#include "server/fleet/moderation.h"

#include <stdlib.h>

#include "server/world/control.h"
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

bool plaza_moderation_expel(plaza_service *service, const char *account, plaza_status reason, const char *why) {
    bool expelled = false;
    for (const plaza_hall *hall = &service->hall; hall; hall = hall->next) {
        expelled |= plaza_room_expel(hall->room, account, reason, why, NULL) == PLAZA_OK;
    }
    return expelled;
}

static uint32_t expel_banned(plaza_service *service, const plaza_bans *bans) {
    int64_t now_s = service->gate.config.unix_s();
    uint32_t expelled = 0;
    for (const plaza_hall *hall = &service->hall; hall; hall = hall->next) {
        plaza_visitor visitor;
        for (uint32_t cursor = 0; plaza_room_next_visitor(hall->room, &cursor, &visitor);) {
            plaza_error ban;
            const char *account = visitor.identity->account;
            if (plaza_bans_check(bans, visitor.peer ? plaza_gate_host_of(visitor.peer).text : "", account, now_s,
                                 &ban) != PLAZA_OK) {
                expelled += plaza_room_expel(hall->room, account, PLAZA_ERR_BANNED, ban.message, NULL) == PLAZA_OK;
            }
        }
    }
    return expelled;
}

static uint32_t expel_for(plaza_service *service, plaza_ban *ban) {
    if (ban->kind == PLAZA_BAN_ADDRESS) return expel_banned(service, &(plaza_bans){ban, 1, 1});
    return plaza_moderation_expel(service, ban->whom, PLAZA_ERR_BANNED, ban->message);
}

/* ---- Beginning */

static plaza_status create_task(const plaza_service *service, task **out, plaza_error *error) {
    if (service->moderation.count == MAX_TASKS) {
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

static json_t *enlist(plaza_service *service, task *self) {
    self->next = service->moderation.tasks;
    service->moderation.tasks = self;
    service->moderation.count++;
    return json_incref(self->promise);
}

plaza_status plaza_moderation_kick(plaza_service *service, const char *account, const char *message, json_t **promise,
                                   plaza_error *error) {
    task *self;
    plaza_status status = create_task(service, &self, error);
    if (status != PLAZA_OK) return status;
    /* A session that has timed out, or is between two servers, could still resume. */
    self->revocation =
        plaza_logins_revoke(&service->joins.logins, &(plaza_revocation){account, NULL, PLAZA_ERR_KICKED, message});
    if (!self->revocation) {
        destroy_task(self);
        return PLAZA_FAIL(error, PLAZA_ERR_LIMIT, "too many revocations are waiting for the store");
    }
    plaza_text_copy(self->edit.ban.whom, sizeof self->edit.ban.whom, account);
    plaza_text_copy(self->edit.ban.message, sizeof self->edit.ban.message, message);
    self->expelled = plaza_moderation_expel(service, account, PLAZA_ERR_KICKED, message);
    *promise = enlist(service, self);
    return PLAZA_OK;
}

plaza_status plaza_moderation_edit_bans(plaza_service *service, const plaza_ban *ban, bool lifts, json_t **promise,
                                        plaza_error *error) {
    task *self;
    plaza_status status = create_task(service, &self, error);
    if (status != PLAZA_OK) return status;
    self->edit = (plaza_ban_edit){.ban = *ban, .lifts = lifts};
    plaza_ban_store_submit(&service->joins.bans, &self->edit);
    *promise = enlist(service, self);
    return PLAZA_OK;
}

/* ---- Finishing */

static void report_expelled(json_t *promise, uint32_t expelled) {
    json_object_set_new(promise, "result", json_pack("{si}", "expelled", (int)expelled));
}

/* A login that was stored just before the revocation may have come in since the kick began. */
static void finish_kick(plaza_service *service, task *self) {
    const plaza_ban *whom = &self->edit.ban;
    const plaza_seating *fleet = &service->joins.fleet;
    self->expelled |= plaza_moderation_expel(service, whom->whom, PLAZA_ERR_KICKED, whom->message);
    if (fleet->context) { /* A stay that was here may just have been replaced by one elsewhere. */
        fleet->kick(fleet->context, whom->whom, whom->message, self->expelled, self->promise);
    } else {
        report_expelled(self->promise, self->expelled);
    }
}

static void finish_edit(plaza_service *service, task *self) {
    const plaza_error *outcome = &self->edit.outcome;
    if (outcome->status != PLAZA_OK) {
        json_object_update_new(self->promise,
                               json_pack("{si ss}", "status", outcome->status, "message", outcome->message));
    } else if (self->edit.lifts) {
        json_object_set_new(self->promise, "result", json_object());
    } else {
        report_expelled(self->promise, expel_for(service, &self->edit.ban));
    }
}

static void watch_bans(plaza_service *service) {
    const plaza_error *trouble = &service->joins.bans.trouble;
    bool troubled = trouble->status != PLAZA_OK && !service->store_troubled; /* That has a line of its own. */
    if (troubled && !service->moderation.troubled) {
        plaza_log(service->gate.config.logger, PLAZA_LOG_ERROR, "cannot read the bans: %s", trouble->message);
    }
    service->moderation.troubled = trouble->status != PLAZA_OK;
}

void plaza_moderation_advance(plaza_service *service) {
    const plaza_gate_config *clocks = &service->gate.config;
    bool bans_changed = plaza_ban_store_advance(&service->joins.bans, clocks->steady_us(), clocks->unix_s());
    watch_bans(service);
    for (task **link = &service->moderation.tasks, *self; (self = *link);) {
        if (self->revocation ? !plaza_login_outcome(self->revocation) : !self->edit.done) {
            link = &self->next;
            continue;
        }
        (self->revocation ? finish_kick : finish_edit)(service, self);
        *link = self->next;
        service->moderation.count--;
        destroy_task(self);
    }
    if (bans_changed) expel_banned(service, &service->joins.bans.bans);
}

void plaza_moderation_release(plaza_service *service) {
    for (task *self; (self = service->moderation.tasks); destroy_task(self)) service->moderation.tasks = self->next;
    service->moderation.count = 0;
}
