/* Reloads the parks, the rules, the keys and the certificate. An unreadable file changes nothing. */
#ifndef PLAZA_APP_RELOAD_H
#define PLAZA_APP_RELOAD_H

#include <uv.h>

#include "server/app/server.h"
#include "server/world/level_diff.h"

typedef struct plaza_reloader {
    plaza_server *server;
    uv_fs_poll_t keys_watch;
    uv_work_t work;
    bool running, wanted; /* `wanted`: the parks are to be read again after the reload that is running. */
    uint32_t index;       /* In the catalog, of the park that is being read. */
    plaza_park *park;
    plaza_level_diff *diff;
    plaza_error error;
} plaza_reloader;

/* Reloads the keys whenever their file changes, until the caller closes `keys_watch`. The reloader must not move. */
void plaza_reloader_start(plaza_reloader *reloader, uv_loop_t *loop, plaza_server *server);

void plaza_reload_all(plaza_reloader *reloader);

#endif
