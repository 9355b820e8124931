#include "server/accounts/store/drivers.h"

#include <string.h>

#include "server/accounts/store/driver.h"

bool plaza_batch_writes(const plaza_job *batch) {
    while (batch && (batch->kind == PLAZA_JOB_READ || batch->kind == PLAZA_JOB_CLAIM_EVENTS)) batch = batch->next;
    return batch != NULL;
}

void plaza_job_raise_versions(plaza_job *job) {
    if (job->kind != PLAZA_JOB_COMMIT || job->outcome.status != PLAZA_OK) return;
    for (uint32_t i = 0; i < job->count; i++) job->documents[i].version++;
}

/* A mistyped URL must not become the name of a file, which would show its password. */
static bool is_url(const char *address) {
    return strstr(address, "://") || strncmp(address, "redis:", 6) == 0 || strncmp(address, "rediss:", 7) == 0 ||
           strncmp(address, "redis+", 6) == 0;
}

plaza_status plaza_store_open_driver(const plaza_store_config *config, plaza_store_driver *driver,
                                     plaza_store_notes *notes, plaza_error *error) {
    *notes = (plaza_store_notes){0};
    if (!*config->address) return PLAZA_FAIL(error, PLAZA_ERR_CONFIG, "must name a file or a Redis");
    if (!is_url(config->address) && (config->replicas || config->lessee)) {
        return PLAZA_FAIL(error, PLAZA_ERR_CONFIG, "must be a Redis, such as redis://127.0.0.1, for --%s",
                          config->lessee ? "fleet" : "store-replicas");
    }
    return (is_url(config->address) ? plaza_open_redis : plaza_open_sqlite)(config, driver, notes, error);
}
