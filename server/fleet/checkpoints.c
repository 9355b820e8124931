#include "server/fleet/checkpoints.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "server/game/causes.h"
#include "server/game/restoring.h"
#include "server/game/rules.h"
#include "sim/base/vec.h"

enum {
    LEAST_INTERVAL_US = 1000000,
    US_PER_BYTE = 4, /* So a large room writes 250 KB a second on average. */
    FAILURE_INTERVAL_US = 10000000,
};
#define RENEWAL_US INT64_C(86400000000) /* A save that expires is written again after a day, changed or not. */

#define FRESH_START "--fresh-room starts without it"

#define LOG(self, ...) plaza_log(&(self)->config.game->runtime->logger, __VA_ARGS__)

static int64_t interval_us(size_t bytes) {
    return PLAZA_MAX((int64_t)bytes * US_PER_BYTE, LEAST_INTERVAL_US);
}

/* ---- Opening */

void plaza_checkpoints_open(plaza_checkpoints *checkpoints, const plaza_checkpoints_config *config) {
    char key[PLAZA_MAX_BLOB_KEY + 1];
    snprintf(key, sizeof key, "room/%s", config->name);
    *checkpoints =
        (plaza_checkpoints){*config, PLAZA_CHECKPOINTS_READING, .due_us = INT64_MIN, .renewal_us = INT64_MAX};
    if (config->handoff) {
        checkpoints->handoff = (plaza_saved_room){(uint8_t *)strdup(config->handoff), strlen(config->handoff), true};
    }
    plaza_blob_open(&checkpoints->blob, config->channel, key, config->keep_s);
    plaza_game_await_save(config->game);
}

static void on_read(plaza_checkpoints *self, int64_t now_us) {
    plaza_saved_room saved = {self->blob.data, self->blob.size, false};
    if (saved.data) self->due_us = now_us + interval_us(saved.size);
    if (self->handoff.data) {
        free(saved.data);
        saved = self->handoff;
    }
    self->blob.data = self->handoff.data = NULL;
    self->failure = self->config.is_fresh ? (plaza_error){0} : self->blob.trouble;
    if (self->config.is_fresh) self->renewal_us = self->due_us = now_us;
    self->was_saved = saved.data && !self->config.is_fresh &&
                      plaza_game_begin_restore(self->config.game, saved, &self->failure) == PLAZA_OK;
    self->phase = self->was_saved ? PLAZA_CHECKPOINTS_RESTORING : PLAZA_CHECKPOINTS_RUNNING;
    if (!self->was_saved) {
        free(saved.data);
        plaza_game_open(self->config.game);
    }
    if (self->config.script) plaza_game_begin_load(self->config.game, self->config.script);
}

void plaza_checkpoints_load_script(plaza_checkpoints *checkpoints, json_t *script) {
    json_decref(checkpoints->config.script);
    checkpoints->config.script = script;
    if (checkpoints->phase != PLAZA_CHECKPOINTS_READING) plaza_game_begin_load(checkpoints->config.game, script);
}

static void poll_restore(plaza_checkpoints *self) {
    plaza_restore_result result;
    if (!plaza_game_poll_restore(self->config.game, &result)) return;
    self->phase = PLAZA_CHECKPOINTS_RUNNING;
    self->failure = result.outcome;
    self->people = result.people;
    self->spares_save = result.outcome.status == PLAZA_ERR_VERSION || result.outcome.status == PLAZA_ERR_MEMORY;
    if (result.outcome.status == PLAZA_OK) {
        LOG(self, PLAZA_LOG_INFO, "restored room %s from its save%s", self->config.name,
            result.is_rebuilt ? ", but only the script's state, since the rules or the park have changed" : "");
    }
}

plaza_status plaza_checkpoints_await_opening(plaza_checkpoints *checkpoints, int64_t now_us, plaza_error *error) {
    plaza_blob *blob = &checkpoints->blob;
    for (plaza_blob_advance(blob, now_us); blob->activity != PLAZA_BLOB_IDLE && blob->trouble.status == PLAZA_OK;) {
        usleep(200);
        plaza_store_advance(blob->channel->store, now_us);
        plaza_blob_advance(blob, now_us);
    }
    if (blob->activity != PLAZA_BLOB_IDLE) {
        return PLAZA_FAIL(error, blob->trouble.status, "store: the saved room \"%s\" cannot be read: %s", blob->key,
                          blob->trouble.message);
    }
    on_read(checkpoints, now_us);
    plaza_game_finish_restoring(checkpoints->config.game);
    poll_restore(checkpoints);
    if (checkpoints->failure.status != PLAZA_OK) {
        return PLAZA_FAIL(error, checkpoints->failure.status,
                          "store: the saved room \"%s\" cannot be opened: %s; " FRESH_START, blob->key,
                          checkpoints->failure.message);
    }
    plaza_game_finish_work(checkpoints->config.game);
    plaza_error outcome = {0};
    plaza_game_poll_load(checkpoints->config.game, &outcome);
    if (outcome.status == PLAZA_OK) return PLAZA_OK;
    return PLAZA_FAIL(error, outcome.status, "%s%s", outcome.message,
                      checkpoints->was_saved ? ". If the saved room is the cause, " FRESH_START : "");
}

/* ---- Saving */

static void begin_save(plaza_checkpoints *self, json_t *people) {
    self->encoding = plaza_game_begin_save(self->config.game, people, NULL) == PLAZA_OK;
}

static void poll_save(plaza_checkpoints *self, int64_t now_us) {
    plaza_saved_room saved;
    plaza_error outcome;
    if (!plaza_game_poll_save(self->config.game, &saved, &outcome)) return;
    self->encoding = false;
    if (self->phase != PLAZA_CHECKPOINTS_RUNNING && self->phase != PLAZA_CHECKPOINTS_LAST_SAVE) {
        free(saved.data);
        return;
    }
    if (outcome.status == PLAZA_OK) {
        plaza_blob_write(&self->blob, saved.data, saved.size);
        self->due_us = now_us + interval_us(saved.size);
        self->renewal_us = self->config.keep_s ? now_us + RENEWAL_US : INT64_MAX;
    } else {
        if (strcmp(outcome.message, self->failure.message) != 0) {
            LOG(self, PLAZA_LOG_ERROR, "room %s cannot be saved: %s", self->config.name, outcome.message);
        }
        self->config.game->runtime->counters.failed_room_saves++;
        self->due_us = self->renewal_us = now_us + FAILURE_INTERVAL_US;
    }
    self->failure = outcome;
}

void plaza_checkpoints_finish(plaza_checkpoints *checkpoints, json_t *people) {
    json_decref(checkpoints->people);
    checkpoints->people = people ? json_incref(people) : json_object();
    checkpoints->phase = checkpoints->spares_save ? PLAZA_CHECKPOINTS_OFF : PLAZA_CHECKPOINTS_FINISHING;
    plaza_blob_stop(&checkpoints->blob);
}

void plaza_checkpoints_abandon(plaza_checkpoints *checkpoints, bool erase) {
    bool is_read = checkpoints->phase > PLAZA_CHECKPOINTS_RESTORING && !checkpoints->spares_save;
    checkpoints->phase = erase && is_read ? PLAZA_CHECKPOINTS_ERASING : PLAZA_CHECKPOINTS_OFF;
    plaza_blob_stop(&checkpoints->blob);
}

/* While neither the game nor the store has any work of this room's. */
static void take_next_step(plaza_checkpoints *self, int64_t now_us) {
    switch (self->phase) {
    case PLAZA_CHECKPOINTS_READING: on_read(self, now_us); break;
    case PLAZA_CHECKPOINTS_RESTORING: poll_restore(self); break;
    case PLAZA_CHECKPOINTS_RUNNING:
        if (self->spares_save) break;
        if (now_us >= (plaza_game_has_changed(self->config.game) ? self->due_us : self->renewal_us)) {
            begin_save(self, NULL);
        }
        break;
    case PLAZA_CHECKPOINTS_FINISHING:
        begin_save(self, self->people);
        if (self->encoding) self->phase = PLAZA_CHECKPOINTS_LAST_SAVE;
        break;
    case PLAZA_CHECKPOINTS_ERASING:
        if (self->blob.stored_parts) plaza_blob_write(&self->blob, NULL, 0);
        self->phase = PLAZA_CHECKPOINTS_OFF;
        break;
    case PLAZA_CHECKPOINTS_LAST_SAVE: self->phase = PLAZA_CHECKPOINTS_OFF; break;
    case PLAZA_CHECKPOINTS_OFF: break;
    }
}

void plaza_checkpoints_advance(plaza_checkpoints *checkpoints, int64_t now_us) {
    plaza_blob *blob = &checkpoints->blob;
    if (checkpoints->encoding) poll_save(checkpoints, now_us);
    uint8_t slot = blob->slot;
    bool was_writing = blob->activity == PLAZA_BLOB_WRITING && blob->size > 0;
    plaza_blob_advance(blob, now_us);
    if (was_writing && blob->slot != slot) {
        checkpoints->config.game->runtime->counters.room_saves++;
        plaza_game_confirm_save(checkpoints->config.game);
    }
    /* An erasure is not worth holding a room open for, since the save expires by itself. */
    if (checkpoints->phase == PLAZA_CHECKPOINTS_OFF && blob->trouble.status != PLAZA_OK) plaza_blob_stop(blob);
    if (!checkpoints->encoding && blob->activity == PLAZA_BLOB_IDLE) take_next_step(checkpoints, now_us);
}

void plaza_checkpoints_release(plaza_checkpoints *checkpoints) {
    plaza_blob_close(&checkpoints->blob);
    free(checkpoints->handoff.data);
    json_decref(checkpoints->config.script);
    json_decref(checkpoints->people);
}
