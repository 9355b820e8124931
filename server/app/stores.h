/* Opens the store and the stream of events that the settings name. */
#ifndef PLAZA_APP_STORES_H
#define PLAZA_APP_STORES_H

#include "server/accounts/store/drivers.h"
#include "server/app/settings.h"

typedef struct plaza_stores {
    plaza_store *store, *stream; /* The second may be NULL. */
    plaza_store_notes store_notes, stream_notes;
} plaza_stores;

/* `lessee` is the server's id in its fleet, or NULL. After a failure there is nothing to close. */
plaza_status plaza_open_stores(const plaza_settings *settings, const char *lessee, plaza_stores *stores,
                               plaza_error *error);

/* In memory and without a thread, for a trial or a simulation. */
plaza_status plaza_open_scratch_store(int64_t (*unix_s)(void), plaza_store **out, plaza_error *error);

#endif
