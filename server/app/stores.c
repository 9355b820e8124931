/* Opens the store and the event stream that the settings name. */
#include "server/app/server.h"

#include <string.h>

#include "server/base/ticker.h"

static plaza_status open_store(const plaza_store_config *config, bool threaded, plaza_store **out,
                               plaza_store_notes *notes, plaza_error *error) {
    plaza_store_driver driver;
    plaza_status status = plaza_store_open_driver(config, &driver, notes, error);
    return status == PLAZA_OK ? plaza_store_create(&driver, threaded, out, error) : status;
}

plaza_status plaza_open_scratch_store(int64_t (*unix_s)(void), plaza_store **out, plaza_error *error) {
    return open_store(&(plaza_store_config){":memory:", .unix_s = unix_s}, false, out, &(plaza_store_notes){0}, error);
}

/* Keeping published events is the backend's job, so a Redis setting that could lose them draws only a warning. */
static plaza_status open_stream(const plaza_settings *settings, const char *server_id, plaza_stores *stores,
                                plaza_error *error) {
    if (!strstr(settings->events, "://")) {
        return PLAZA_FAIL(error, PLAZA_ERR_CONFIG, "must be a URL such as redis://127.0.0.1");
    }
    const char *fleet_address = strcmp(settings->events, settings->store) != 0 ? settings->store : NULL;
    const plaza_store_config config = {settings->events, .unix_s = plaza_unix_s, .server_id = server_id,
                                       .fleet_address = fleet_address, .accepted_risks = PLAZA_REDIS_RISKS};
    return open_store(&config, true, &stores->stream, &stores->stream_notes, error);
}

plaza_status plaza_open_stores(const plaza_settings *settings, const char *server_id, plaza_stores *stores,
                               plaza_error *error) {
    *stores = (plaza_stores){0};
    /* A park that is unlikely to store anything leaves no file behind. Other parks check now that they can write. */
    bool idle = !*settings->rules && !*settings->parks && !*settings->events && !*settings->keys &&
                strcmp(settings->store, PLAZA_DEFAULT_STORE) == 0;
    const plaza_store_config config = {.address = settings->store,
                                       .lazy = idle || settings->check,
                                       .unix_s = plaza_unix_s,
                                       .replicas = settings->store_replicas,
                                       .server_id = server_id,
                                       .accepted_risks = settings->store_accept_risks,
                                       .exclusive = !settings->check,
                                       .has_outbox = *settings->events != '\0'};
    plaza_status status = open_store(&config, true, &stores->store, &stores->store_notes, error);
    if (status == PLAZA_OK && !settings->check) plaza_store_start_upkeep(stores->store);
    if (status == PLAZA_OK && *settings->events) status = open_stream(settings, server_id, stores, error);
    if (status == PLAZA_OK) return PLAZA_OK;
    plaza_error_prefix(error, stores->store ? "events" : "store");
    plaza_store_destroy(stores->store);
    stores->store = NULL;
    return status;
}
