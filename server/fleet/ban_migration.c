#include "server/fleet/ban_migration.h"

#include <stdlib.h>

enum { RETRY_US = 1000000 };

typedef struct plaza_ban_migration migration;

static void on_bans(void *context, const json_t *operation, json_t *reply) {
    plaza_fleet *fleet = context;
    migration *self = &fleet->ban_migration;
    json_t *bans = json_object_get(reply, "bans");
    (void)operation;
    self->calling = false;
    self->done = reply && json_object_size(bans) == 0;
    self->edits = json_object_size(bans) ? calloc(json_object_size(bans), sizeof *self->edits) : NULL;
    if (!self->edits) return;
    self->bans = json_incref(bans);
    for (void *at = json_object_iter(bans); at; at = json_object_iter_next(bans, at)) {
        const char *text = json_string_value(json_object_iter_value(at));
        json_t *stored = json_loads(text ? text : "", 0, NULL);
        plaza_ban_edit *edit = &self->edits[self->count];
        if (plaza_ban_from_json(stored, &edit->ban) && edit->ban.until_s > fleet->runtime->unix_s()) {
            if (edit->ban.kind == PLAZA_BAN_ADDRESS) plaza_ban_spell_address(edit->ban.whom, edit->ban.whom);
            plaza_ban_store_submit(&fleet->context->bans, edit);
            self->count++;
        }
        json_decref(stored);
    }
}

void plaza_ban_migration_release(plaza_fleet *fleet) {
    migration *self = &fleet->ban_migration;
    json_decref(self->bans);
    free(self->edits);
    *self = (migration){.retry_us = self->retry_us};
}

/* Edits are done in their order. A ban that does not fit stays in the hash for a later server to try. */
static void finish(plaza_fleet *fleet) {
    migration *self = &fleet->ban_migration;
    const plaza_error *failure = NULL;
    for (uint32_t i = 0; i < self->count; i++) {
        if (self->edits[i].outcome.status != PLAZA_OK) failure = &self->edits[i].outcome;
    }
    bool done = !failure || failure->status == PLAZA_ERR_LIMIT;
    if (failure) {
        PLAZA_FLEET_LOG(fleet, PLAZA_LOG_ERROR, "cannot move the directory's bans to the store: %s", failure->message);
    } else {
        plaza_directory_call_until_done(fleet->directory, json_pack("{ss sO}", "op", "drop_bans", "bans", self->bans),
                                        NULL, NULL);
        PLAZA_FLEET_LOG(fleet, PLAZA_LOG_INFO, "moved %u bans from the directory to the store", self->count);
    }
    plaza_ban_migration_release(fleet);
    self->done = done;
}

void plaza_ban_migration_advance(plaza_fleet *fleet) {
    migration *self = &fleet->ban_migration;
    if (self->edits) {
        if (self->count == 0 || self->edits[self->count - 1].done) finish(fleet);
    } else if (!self->done && !self->calling && fleet->now_us >= self->retry_us) {
        self->retry_us = fleet->now_us + RETRY_US;
        self->calling = plaza_directory_call(fleet->directory, json_pack("{ss}", "op", "list_bans"), on_bans, fleet);
    }
}
