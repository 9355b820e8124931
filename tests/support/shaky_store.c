#include "tests/support/shaky_store.h"

#include "loadtest/network/virtual_server.h"
#include "server/accounts/store/driver.h"

#include "tests/support/checks.h"

/* Fails only when memory runs out. */
static plaza_status carry_out(shaky_store *self, plaza_job *batch, plaza_error *error) {
    const plaza_store_config place = {":memory:", .unix_s = plaza_virtual_server_unix_s};
    if (!self->inner.run && plaza_store_open_driver(&place, &self->inner, &(plaza_store_notes){0}, error)) {
        return PLAZA_ERR_STORE;
    }
    if (batch->kind != PLAZA_JOB_PUBLISH) return self->inner.run(self->inner.context, batch, error);
    for (const plaza_job *job = batch; job; job = job->next) {
        if (!self->events) self->events = json_array();
        for (const plaza_document *event = job->documents; event < job->documents + job->count; event++) {
            REQUIRE(json_array_append_new(self->events, json_loadb((char *)event->data, event->size, 0, NULL)) == 0);
        }
    }
    return PLAZA_OK;
}

static plaza_status run(void *context, plaza_job *batch, plaza_error *error) {
    shaky_store *self = context;
    if (self->mood == STORE_DOWN && !self->in_doubt) {
        return PLAZA_FAIL(error, PLAZA_ERR_STORE, "the shaky store is down");
    }
    /* As with a real driver, only a batch that writes can be in doubt. */
    if (self->mood != STORE_WELL && !plaza_batch_writes(batch)) {
        return PLAZA_FAIL(error, PLAZA_ERR_STORE, "the shaky store does not answer");
    }
    bool arrives = self->mood == STORE_WELL || self->mood == STORE_LOSES_REPLIES;
    if (arrives && !self->carried_out && carry_out(self, batch, error) != PLAZA_OK) return PLAZA_ERR_STORE;
    self->in_doubt = self->mood != STORE_WELL;
    self->carried_out = self->in_doubt && (self->carried_out || arrives);
    return self->in_doubt ? PLAZA_FAIL(error, PLAZA_ERR_TIMEOUT, "the shaky store does not answer") : PLAZA_OK;
}

static void let_go(void *context) {
    shaky_store *self = context;
    self->in_doubt = self->carried_out = false;
}

plaza_store_driver shaky_store_driver(shaky_store *self) {
    return (plaza_store_driver){self, run, let_go};
}

void shaky_store_release(shaky_store *self) {
    if (self->inner.close) self->inner.close(self->inner.context);
    json_decref(self->events);
}

void stored_account(shaky_store *self, const char *account, plaza_account *opened) {
    plaza_job *job = plaza_job_create(PLAZA_JOB_READ, 1, NULL);
    REQUIRE(job);
    snprintf(job->documents->key, sizeof job->documents->key, "account/%s", account);
    assert_ok(carry_out(self, job, &(plaza_error){0}));
    REQUIRE(plaza_account_open(opened, job->documents->data, job->documents->size));
    plaza_job_destroy(job);
}

int64_t stored_count(shaky_store *self, const char *account, const char *name, bool is_counter) {
    static plaza_account opened;
    plaza_account_holding like = {.is_counter = is_counter};
    snprintf(like.name, sizeof like.name, "%s", name);
    stored_account(self, account, &opened);
    return plaza_account_count(&opened, &like);
}
