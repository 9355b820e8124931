/* Opens what the settings name for park life: the store, the stream of events, and the script. */
#ifndef PLAZA_APP_STORES_H
#define PLAZA_APP_STORES_H

#include "server/accounts/store/drivers.h"
#include "server/app/server.h"
#include "server/app/settings.h"

typedef struct plaza_stores {
    plaza_store *store, *stream; /* The second may be NULL. */
    plaza_store_notes store_notes, stream_notes;
} plaza_stores;

/* `lessee` is the server's id in its fleet, or NULL. After a failure there is nothing to close. */
plaza_status plaza_open_stores(const plaza_settings *settings, const char *lessee, plaza_stores *stores,
                               plaza_error *error);

/* Gives the service a publisher, if it has a stream. */
plaza_status plaza_start_publisher(plaza_service *service, plaza_error *error);

/* In memory and without a thread, for a trial or a simulation. */
plaza_status plaza_open_scratch_store(int64_t (*unix_s)(void), plaza_store **out, plaza_error *error);

/* As plaza_script_create makes it. */
plaza_status plaza_read_script(const char *path, json_t **script, plaza_error *error);

/* It blocks. A failure keeps the rules that were in force. */
plaza_status plaza_load_rules(plaza_game *life, const char *path, plaza_error *error);

/* Loads and starts them in an empty room of the park, which changes nothing. */
plaza_status plaza_try_rules(const plaza_settings *settings, plaza_park *park, const char *path, plaza_error *error);

#endif
