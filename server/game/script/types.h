/* What a sandbox is made from. */
#ifndef PLAZA_GAME_SCRIPT_TYPES_H
#define PLAZA_GAME_SCRIPT_TYPES_H

#include <stdbool.h>

#include <jansson.h>

#include <plaza/base.h>

typedef struct plaza_sandbox plaza_sandbox;

typedef struct plaza_sandbox_config {
    size_t memory;         /* Bytes. */
    uint32_t instructions; /* For one handler. Work that the libraries do on its behalf counts too. */
    uint64_t seed;         /* For math.random. */
    const char *const *handlers, *const *functions; /* The names that `on` may hold and `plaza` has, up to a NULL. */

    void *context;
    /* plaza[functions[index]] has been called. The argument is an object, and is borrowed. The result, which may stay
     * NULL, is taken over. PLAZA_ERR_ARGUMENT and PLAZA_ERR_CONFIG are mistakes of the script's, and are raised as Lua
     * errors. Any other failure returns nil, its message and its status's name. It must not call the sandbox. */
    plaza_status (*call)(void *context, size_t index, json_t *argument, json_t **result, plaza_error *error);
    void (*print)(void *context, const char *text);
    int64_t (*steady_us)(void); /* Ends a handler whose few instructions each take very long. */
} plaza_sandbox_config;

/* A script's `state` as bytes, which another sandbox can start from, in another process too. */
typedef struct plaza_script_state {
    uint8_t *data; /* From malloc. */
    size_t size;
} plaza_script_state;

#endif
