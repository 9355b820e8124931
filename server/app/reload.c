#include "server/app/reload.h"

#include "server/fleet/rooms.h"
#include "server/net/websocket/transport.h"
#include "server/world/park_file.h"

enum { KEYS_POLL_MS = 1000 };

static void reload_keys(plaza_server *server) {
    const plaza_logger *logger = &server->runtime.logger;
    plaza_authenticator *authenticator = &server->context.authenticator;
    plaza_keyring keyring;
    plaza_error error;
    plaza_status status = plaza_keyring_load(&keyring, server->settings->keys, &error);
    /* A reload never begins to admit guests, so a keyring without ticket keys would shut everyone out. */
    if (status == PLAZA_OK && keyring.ticket_key_count == 0 && !authenticator->admits_guests) {
        status = PLAZA_FAIL(&error, PLAZA_ERR_CONFIG, "%s: there would be no ticket_keys", server->settings->keys);
    }
    if (status == PLAZA_OK) {
        authenticator->keyring = keyring;
        authenticator->admits_guests &= plaza_settings_admit_guests(server->settings, &keyring);
        plaza_log(logger, PLAZA_LOG_INFO, "reloaded the keys: %u for tickets, %u admin tokens, and the public key %s",
                  keyring.ticket_key_count, keyring.admin_token_count,
                  plaza_key_spell(&keyring.server_keys->public).text);
    } else {
        plaza_log(logger, PLAZA_LOG_ERROR, "the keys stay as they were: %s", error.message);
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
    const plaza_catalog_entry *current = &reloader->server->catalog->list[reloader->index];
    reloader->park = NULL;
    reloader->diff = NULL;
    if (plaza_load_park(current->path, &reloader->park, &reloader->error) != PLAZA_OK) return;
    plaza_level_diff_create(current->level.park, reloader->park, &reloader->diff, &reloader->error);
}

static void reload_park(plaza_reloader *reloader);

static void apply_park(uv_work_t *work, int status) {
    (void)status;
    plaza_reloader *reloader = work->data;
    const plaza_logger *logger = &reloader->server->runtime.logger;
    plaza_catalog_entry *current = &reloader->server->catalog->list[reloader->index];
    plaza_diff_summary counts;
    const char *space = reloader->index ? " " : "", *name = reloader->index ? current->path : "";
    if (reloader->diff &&
        plaza_level_diff_apply(reloader->diff, &current->level, &counts, &reloader->error) == PLAZA_OK) {
        plaza_log(logger, PLAZA_LOG_INFO, "reloaded the park%s%s: %u added, %u changed, %u removed", space, name,
                  counts.added, counts.changed, counts.removed);
    } else {
        plaza_log(logger, PLAZA_LOG_ERROR, "the park%s%s stays as it was: %s", space, name, reloader->error.message);
    }
    plaza_level_diff_destroy(reloader->diff);
    plaza_park_destroy(reloader->park);
    reloader->running = false;
    reloader->index = (reloader->index + 1) % reloader->server->catalog->count;
    if (reloader->index || reloader->wanted) reload_park(reloader);
}

static void reload_park(plaza_reloader *reloader) {
    if (reloader->running || reloader->index == 0) reloader->wanted = reloader->running;
    if (reloader->running || reloader->server->fleet.is_stopping) return;
    reloader->running = uv_queue_work(reloader->keys_watch.loop, &reloader->work, read_park, apply_park) == 0;
}

/* A fleet's servers must agree on a park, so a room gets a new park only by moving to a server that has it. */
void plaza_reload_all(plaza_reloader *reloader) {
    plaza_server_transport *websocket = reloader->server->net.transports[PLAZA_WEBSOCKET];
    if (websocket) plaza_websocket_transport_reload(websocket);
    plaza_rooms_reload_rules(&reloader->server->fleet);
    if (*reloader->server->settings->keys) reload_keys(reloader->server);
    if (!reloader->server->settings->fleet) reload_park(reloader);
}

void plaza_reloader_start(plaza_reloader *reloader, uv_loop_t *loop, plaza_server *server) {
    const char *keys = server->settings->keys;
    *reloader = (plaza_reloader){server, .work.data = reloader};
    uv_fs_poll_init(loop, &reloader->keys_watch);
    reloader->keys_watch.data = server;
    if (*keys) uv_fs_poll_start(&reloader->keys_watch, on_keys_changed, keys, KEYS_POLL_MS);
}
