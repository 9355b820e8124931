/* Asks the script of directory/, inside Redis, without waiting: all that is asked in one tick is one call, on
 * a thread. */
#ifndef PLAZA_FLEET_DIRECTORY_H
#define PLAZA_FLEET_DIRECTORY_H

#include <stdbool.h>

#include <jansson.h>

#include <plaza/base.h>

typedef struct plaza_directory plaza_directory;

/* Both objects are borrowed. The reply is NULL if Redis has not answered, and the operation may have been done even so.
 * A question that gives up waiting is heard of before the earlier ones that hold it up. */
typedef void plaza_directory_listener(void *context, const json_t *question, json_t *reply);

/* It blocks, and checks that Redis can be used. */
plaza_status plaza_directory_open(const char *url, const char *server_id, plaza_directory **out, plaza_error *error);
/* No listener hears any more. Accepts NULL. */
void plaza_directory_close(plaza_directory *directory);

/* Takes over the question, which may be NULL for want of memory. Returns whether the listener, if any, will
 * be called. */
bool plaza_directory_ask(plaza_directory *directory, json_t *question, plaza_directory_listener *listener,
                         void *context);

/* Likewise, but it asks again until there is a reply, which may so be overtaken. */
bool plaza_directory_insist(plaza_directory *directory, json_t *question, plaza_directory_listener *listener,
                            void *context);

void plaza_directory_advance(plaza_directory *directory, int64_t now_us);

/* Questions without a reply, and the trouble of the last call, if it had any. */
uint32_t plaza_directory_pending(const plaza_directory *directory);
const plaza_error *plaza_directory_trouble(const plaza_directory *directory);

static inline const char *plaza_text_at(const json_t *object, const char *key) {
    return json_string_value(json_object_get(object, key));
}

#endif
