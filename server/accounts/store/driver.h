/* What the drivers share. */
#ifndef PLAZA_ACCOUNTS_STORE_DRIVER_H
#define PLAZA_ACCOUNTS_STORE_DRIVER_H

#include "server/accounts/store/drivers.h"
#include "sim/base/status.h"

typedef plaza_status plaza_driver_opener(const plaza_store_config *config, plaza_store_driver *driver,
                                         plaza_store_notes *notes, plaza_error *error);

plaza_driver_opener plaza_open_sqlite, plaza_open_redis;

bool plaza_batch_writes(const plaza_job *batch);

/* For when its writes are durable. */
void plaza_job_raise_versions(plaza_job *job);

static inline void plaza_job_conflicts(plaza_job *job) {
    plaza_error_set(&job->outcome, PLAZA_ERR_CONFLICT, "a document has changed");
}

#endif
