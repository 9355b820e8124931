/* Reads the first park, the rules, the keys and the certificate again while the server runs. What cannot be read
 * changes nothing. */
#ifndef PLAZA_APP_RELOAD_H
#define PLAZA_APP_RELOAD_H

#include <uv.h>

#include "server/app/server.h"
#include "server/world/level_diff.h"

typedef struct plaza_reloader {
    plaza_server *server;
    uv_fs_poll_t keys_watch;
    uv_work_t work;
    bool running, wanted; /* Another reading of the park is wanted after the one that is running. */
    plaza_park *park;
    plaza_level_diff *diff;
    plaza_error error;
} plaza_reloader;

/* From now on, the keys are read whenever their file changes. It must stay where it is until the loop has ended. */
void plaza_reloader_start(plaza_reloader *reloader, uv_loop_t *loop, plaza_server *server);
void plaza_reloader_stop(plaza_reloader *reloader);

/* All of them, now. */
void plaza_reload(plaza_reloader *reloader);

#endif
