/* Keeps a room in the store. It opens the room from its save, saves it whenever it has changed, and saves it a last
 * time before it moves or the server stops. So a crash loses only what has happened since the last checkpoint. */
#ifndef PLAZA_FLEET_CHECKPOINTS_H
#define PLAZA_FLEET_CHECKPOINTS_H

#include "server/accounts/store/blob.h"
#include "server/game/game.h"
#include "server/game/saving.h"

typedef enum plaza_checkpoint_phase {
    PLAZA_CHECKPOINTS_OFF, /* Nothing more is saved. */
    PLAZA_CHECKPOINTS_READING,
    PLAZA_CHECKPOINTS_RESTORING,
    PLAZA_CHECKPOINTS_RUNNING,
    PLAZA_CHECKPOINTS_FINISHING, /* The last save has yet to begin. */
    PLAZA_CHECKPOINTS_LAST_SAVE,
    PLAZA_CHECKPOINTS_ERASING,
} plaza_checkpoint_phase;

typedef struct plaza_checkpoints_config {
    plaza_game *game;
    plaza_blob_channel *channel;
    const char *name;    /* Of the room, in its key and in the log. */
    uint32_t keep_s;     /* Or 0 for good. */
    json_t *script;      /* Taken over, and loaded once the room is open. It may be NULL. */
    const char *handoff; /* NULL, or the room as a server of version 0.1.0 has left it in the fleet's directory. */
    bool is_fresh;       /* The save is not opened, and the first checkpoint replaces it. */
} plaza_checkpoints_config;

/* Zeroed, the checkpoints are off. */
typedef struct plaza_checkpoints {
    plaza_checkpoints_config config;
    plaza_checkpoint_phase phase;
    plaza_blob blob;
    plaza_saved_room handoff;
    bool was_saved; /* The room has come from a save. */
    json_t *people; /* Each account's carried state: from the save, or later for the last save. */
    /* Why the save could not be restored, and the room is empty; or why the last attempt to save it failed. */
    plaza_error failure;
    bool spares_save; /* Another server may be able to open what this one could not, so it is left as it is. */
    bool encoding;
    int64_t due_us, renewal_us;
} plaza_checkpoints;

void plaza_checkpoints_open(plaza_checkpoints *checkpoints, const plaza_checkpoints_config *config);

/* Blocks until the room is open and its rules have started. It is for a server that has yet to serve anyone. */
plaza_status plaza_checkpoints_await_opening(plaza_checkpoints *checkpoints, int64_t now_us, plaza_error *error);

/* Takes over the script, and begins loading it as soon as the room is open. */
void plaza_checkpoints_load_script(plaza_checkpoints *checkpoints, json_t *script);

/* Once a tick. */
void plaza_checkpoints_advance(plaza_checkpoints *checkpoints, int64_t now_us);

/* Saves a running room a last time. `people` is NULL, or the carried state of those who have yet to arrive. */
void plaza_checkpoints_finish(plaza_checkpoints *checkpoints, json_t *people);

/* For a room that is another server's by now, or with `erase` one that has closed for good. */
void plaza_checkpoints_abandon(plaza_checkpoints *checkpoints, bool erase);

/* Whether a running room is just as the store has it. */
static inline bool plaza_checkpoints_are_current(const plaza_checkpoints *checkpoints) {
    return checkpoints->phase == PLAZA_CHECKPOINTS_RUNNING && !checkpoints->encoding &&
           checkpoints->blob.activity == PLAZA_BLOB_IDLE && checkpoints->failure.status == PLAZA_OK &&
           !plaza_game_has_changed(checkpoints->config.game);
}

static inline bool plaza_checkpoints_are_over(const plaza_checkpoints *checkpoints) {
    return checkpoints->phase == PLAZA_CHECKPOINTS_OFF && checkpoints->blob.activity == PLAZA_BLOB_IDLE;
}

/* Unless the checkpoints are over, the store may only be destroyed afterwards. */
void plaza_checkpoints_release(plaza_checkpoints *checkpoints);

#endif
