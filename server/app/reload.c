#include "server/app/reload.h"

#include "server/fleet/rooms.h"
#include "server/net/websocket/transport.h"
#include "server/world/park_file.h"

enum { WATCH_INTERVAL_MS = 1000 };

static void reload_keys(const plaza_reloader *reloader) {
    plaza_authenticator *authenticator = &reloader->server->context.authenticator;
    plaza_keyring keyring;
    plaza_error error;
    plaza_status status = plaza_keyring_load(&keyring, reloader->server->settings->keys, &error);
    /* Whether guests are admitted was settled at the start, so this would shut everyone out. */
    if (status == PLAZA_OK && keyring.ticket_key_count == 0 && !authenticator->admits_guests) {
        status =
            PLAZA_FAIL(&error, PLAZA_ERR_CONFIG, "%s: there would be no ticket_keys", reloader->server->settings->keys);
    }
    if (status == PLAZA_OK) {
        authenticator->keyring = keyring;
        authenticator->admits_guests &= plaza_settings_admit_guests(reloader->server->settings, &keyring);
        plaza_log(&reloader->server->runtime.logger, PLAZA_LOG_INFO,
                  "reloaded the keys: %u for tickets, %u admin tokens, and the public key %s", keyring.ticket_key_count,
                  keyring.admin_token_count, plaza_key_spell(&keyring.server_keys->public).text);
    } else {
        plaza_log(&reloader->server->runtime.logger, PLAZA_LOG_ERROR, "the keys stay as they were: %s", error.message);
    }
    plaza_keyring_wipe(&keyring);
}

static void on_keys_changed(uv_fs_poll_t *watch, int status, const uv_stat_t *before, const uv_stat_t *after) {
    (void)status;
    (void)before;
    (void)after;
    reload_keys(watch->data);
}

/* The file is read and compared on another thread, since a large level takes seconds. */
static void read_park(uv_work_t *work) {
    plaza_reloader *reloader = work->data;
    reloader->park = NULL;
    reloader->diff = NULL;
    if (plaza_load_park(reloader->server->catalog->list->path, &reloader->park, &reloader->error) != PLAZA_OK) return;
    plaza_level_diff_create(reloader->server->catalog->list->level.park, reloader->park, &reloader->diff,
                            &reloader->error);
}

static void reload_park(plaza_reloader *reloader);

static void apply_park(uv_work_t *work, int status) {
    (void)status;
    plaza_reloader *reloader = work->data;
    plaza_diff_summary summary;
    if (reloader->diff && plaza_level_diff_apply(reloader->diff, &reloader->server->catalog->list->level, &summary,
                                                 &reloader->error) == PLAZA_OK) {
        plaza_log(&reloader->server->runtime.logger, PLAZA_LOG_INFO,
                  "reloaded the park: %u added, %u changed, %u removed", summary.added, summary.changed,
                  summary.removed);
    } else {
        plaza_log(&reloader->server->runtime.logger, PLAZA_LOG_ERROR, "the park stays as it was: %s",
                  reloader->error.message);
    }
    plaza_level_diff_destroy(reloader->diff);
    plaza_park_destroy(reloader->park);
    reloader->running = false;
    if (reloader->wanted) reload_park(reloader);
}

static void reload_park(plaza_reloader *reloader) {
    reloader->wanted = reloader->running;
    if (reloader->running || reloader->server->fleet.is_stopping) return;
    reloader->running = uv_queue_work(reloader->keys_watch.loop, &reloader->work, read_park, apply_park) == 0;
}

/* A fleet's servers must agree on a park, so its rooms get a new one by moving to a server that has it. */
void plaza_reload(plaza_reloader *reloader) {
    plaza_server_transport *websocket = reloader->server->net.transports[PLAZA_WEBSOCKET];
    if (websocket) plaza_websocket_transport_reload(websocket);
    plaza_rooms_reload_rules(&reloader->server->fleet);
    if (*reloader->server->settings->keys) reload_keys(reloader);
    if (!reloader->server->settings->fleet) reload_park(reloader);
}

void plaza_reloader_start(plaza_reloader *reloader, uv_loop_t *loop, plaza_server *server) {
    const plaza_settings *settings = server->settings;
    *reloader = (plaza_reloader){.server = server, .work.data = reloader};
    uv_fs_poll_init(loop, &reloader->keys_watch);
    reloader->keys_watch.data = reloader;
    if (*settings->keys) uv_fs_poll_start(&reloader->keys_watch, on_keys_changed, settings->keys, WATCH_INTERVAL_MS);
}

void plaza_reloader_stop(plaza_reloader *reloader) {
    uv_close((uv_handle_t *)&reloader->keys_watch, NULL);
}
