#include "server/accounts/store/driver.h"

#include <string.h>

/* A mistyped URL must not become the name of a file, which would show its password. */
static bool is_url(const char *address) {
    return strstr(address, "://") || strncmp(address, "redis:", 6) == 0 || strncmp(address, "rediss:", 7) == 0 ||
           strncmp(address, "redis+", 6) == 0;
}

plaza_status plaza_store_open_driver(const plaza_store_config *config, plaza_store_driver *driver,
                                     plaza_store_notes *notes, plaza_error *error) {
    *notes = (plaza_store_notes){0};
    if (!*config->address) return PLAZA_FAIL(error, PLAZA_ERR_CONFIG, "must name a file or a Redis");
    if (!is_url(config->address) && (config->replicas || config->server_id)) {
        return PLAZA_FAIL(error, PLAZA_ERR_CONFIG, "must be a Redis, such as redis://127.0.0.1, for --%s",
                          config->server_id ? "fleet" : "store-replicas");
    }
    return (is_url(config->address) ? plaza_open_redis : plaza_open_sqlite)(config, driver, notes, error);
}
