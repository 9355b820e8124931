#include "server/app/stores.h"

#include <stdlib.h>

#include "server/base/file.h"
#include "server/base/ticker.h"

enum { MAX_SCRIPT_SIZE = 4000000 };

static plaza_status open_store(const plaza_store_config *place, bool threaded, plaza_store **out,
                               plaza_store_notes *notes, plaza_error *error) {
    plaza_store_driver driver;
    plaza_status status = plaza_store_open_driver(place, &driver, notes, error);
    return status == PLAZA_OK ? plaza_store_create(&driver, threaded, out, error) : status;
}

plaza_status plaza_open_scratch_store(int64_t (*unix_s)(void), plaza_store **out, plaza_error *error) {
    return open_store(&(plaza_store_config){":memory:", .unix_s = unix_s}, false, out, &(plaza_store_notes){0}, error);
}

/* Whatever is in the stream is the backend's to keep, so a setting that could lose it draws only a warning. */
static plaza_status open_stream(const plaza_settings *settings, const char *lessee, plaza_stores *stores,
                                plaza_error *error) {
    if (!strstr(settings->events, "://")) {
        return PLAZA_FAIL(error, PLAZA_ERR_CONFIG, "must be a URL such as redis://127.0.0.1");
    }
    const plaza_store_config place = {.address = settings->events,
                                      .unix_s = plaza_unix_s,
                                      .lessee = lessee,
                                      .fleet_address =
                                          strcmp(settings->events, settings->store) != 0 ? settings->store : NULL,
                                      .accepted_risks = PLAZA_REDIS_RISKS};
    return open_store(&place, true, &stores->stream, &stores->stream_notes, error);
}

plaza_status plaza_open_stores(const plaza_settings *settings, const char *lessee, plaza_stores *stores,
                               plaza_error *error) {
    *stores = (plaza_stores){0};
    /* A park where nothing is likely to be stored leaves no file behind. Any other finds out now if it cannot write. */
    bool idle = !*settings->rules && !*settings->events && !*settings->keys &&
                strcmp(settings->store, PLAZA_DEFAULT_STORE) == 0;
    const plaza_store_config place = {.address = settings->store,
                                      .lazy = idle || settings->check,
                                      .unix_s = plaza_unix_s,
                                      .replicas = settings->store_replicas,
                                      .lessee = lessee,
                                      .accepted_risks = settings->store_accept_risks,
                                      .exclusive = !settings->check,
                                      .has_outbox = *settings->events != '\0'};
    plaza_status status = open_store(&place, true, &stores->store, &stores->store_notes, error);
    if (status == PLAZA_OK && !settings->check) plaza_store_start_upkeep(stores->store);
    if (status == PLAZA_OK && *settings->events) status = open_stream(settings, lessee, stores, error);
    if (status == PLAZA_OK) return PLAZA_OK;
    plaza_error_prefix(error, stores->store ? "events" : "store");
    plaza_store_destroy(stores->store);
    stores->store = NULL;
    return status;
}

static void log_lost_events(void *logger, uint64_t count, const char *why) {
    plaza_log(logger, PLAZA_LOG_ERROR, "events lost: %llu, since %s", (unsigned long long)count, why);
}

plaza_status plaza_start_publisher(plaza_service *service, plaza_error *error) {
    if (!service->config.stream) return PLAZA_OK;
    service->publisher = plaza_publisher_create(&(plaza_publisher_config){
        service->config.store, service->config.stream, service->gate.config.logger, log_lost_events});
    return service->publisher ? PLAZA_OK : PLAZA_OUT_OF_MEMORY(error);
}

plaza_status plaza_read_script(const char *path, json_t **script, plaza_error *error) {
    plaza_text_file file;
    plaza_status status = plaza_read_text_file(path, MAX_SCRIPT_SIZE, &file, error);
    if (status != PLAZA_OK) return status;
    const char *slash = strrchr(path, '/');
    *script = plaza_script_create(slash ? slash + 1 : path, file.text, file.size);
    free(file.text);
    return *script ? PLAZA_OK : PLAZA_OUT_OF_MEMORY(error);
}

plaza_status plaza_load_rules(plaza_game *life, const char *path, plaza_error *error) {
    json_t *script = NULL;
    plaza_status status = plaza_read_script(path, &script, error);
    if (status == PLAZA_OK) status = plaza_game_load_script(life, script, error);
    json_decref(script);
    return status;
}

static void keep_quiet(void *context, plaza_log_level level, const char *text) {
    (void)context;
    (void)level;
    (void)text;
}

plaza_status plaza_try_rules(const plaza_settings *settings, plaza_park *park, const char *path, plaza_error *error) {
    plaza_room_config empty = settings->room;
    empty.max_clients = 1;
    plaza_game_config config = {
        .limits = settings->script, .steady_us = plaza_now_us, .unix_s = plaza_unix_s, .log = keep_quiet};
    plaza_room *room = NULL;
    plaza_game *life = NULL;
    plaza_status status = plaza_open_scratch_store(plaza_unix_s, &config.store, error);
    if (status == PLAZA_OK) status = plaza_room_create(NULL, &empty, park, &(plaza_room_sink){0}, &room, error);
    if (status == PLAZA_OK) status = plaza_game_create(room, &config, &life, error);
    if (status == PLAZA_OK) status = plaza_load_rules(life, path, error);
    plaza_game_destroy(life);
    plaza_room_destroy(room);
    plaza_store_destroy(config.store);
    return status;
}
