/* Calls the script of directory/ inside Redis, without waiting. A tick's operations go as one call, on a thread. */
#ifndef PLAZA_FLEET_DIRECTORY_H
#define PLAZA_FLEET_DIRECTORY_H

#include <stdbool.h>

#include <jansson.h>

#include <plaza/base.h>

typedef struct plaza_directory plaza_directory;

/* Both objects are borrowed. The reply is NULL if Redis has not answered, and the operation may have been done even so.
 * An operation that times out is reported before the earlier ones that hold it up. */
typedef void plaza_directory_callback(void *context, const json_t *operation, json_t *reply);

/* It blocks, and checks that Redis can be used. */
plaza_status plaza_directory_open(const char *url, const char *server_id, plaza_directory **out, plaza_error *error);
/* No callback is called afterwards. Accepts NULL. */
void plaza_directory_close(plaza_directory *directory);

/* Takes over the operation, which may be NULL for want of memory. Returns whether the callback, if any, will
 * be called. */
bool plaza_directory_call(plaza_directory *directory, json_t *operation, plaza_directory_callback *callback,
                          void *context);

/* Likewise, but the operation is repeated until it has a reply, so later ones may overtake it. */
bool plaza_directory_call_until_done(plaza_directory *directory, json_t *operation, plaza_directory_callback *callback,
                                     void *context);

void plaza_directory_advance(plaza_directory *directory, int64_t now_us);

/* Operations without a reply, and the trouble of the last call, if it had any. */
uint32_t plaza_directory_pending(const plaza_directory *directory);
const plaza_error *plaza_directory_trouble(const plaza_directory *directory);

static inline const char *plaza_text_at(const json_t *object, const char *key) {
    return json_string_value(json_object_get(object, key));
}

#endif
