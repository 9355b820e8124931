/* A sandbox's state, shared by its files. A function that takes a lua_State may raise a Lua error. */
#ifndef PLAZA_GAME_SCRIPT_INTERNAL_H
#define PLAZA_GAME_SCRIPT_INTERNAL_H

#include <lauxlib.h>
#include <lua.h>

#include "server/game/script/types.h"
#include "sim/base/status.h"

enum { PLAZA_LONGEST_STRING = 1 << 20, PLAZA_DEEPEST_TABLE = 32 };

struct plaza_sandbox {
    plaza_sandbox_config config;
    lua_State *lua;
    uint64_t handled; /* A bit for each handler. */

    size_t used;
    bool full;             /* At the last collection, the live data was over the limit. */
    int64_t full_until_us; /* While the memory is full, the earliest time for another collection. */
    int64_t budget, deadline_us;
    int line;            /* Where the script was last seen. */
    const char *tripped; /* Which limit has ended this call, or NULL. */

    /* What would leak if Lua raised an error. */
    json_t *held[2];
    plaza_script_state saved;
    size_t saved_capacity;
    struct plaza_saved_objects {
        struct plaza_saved_object *slots;
        size_t count, capacity;
    } saved_objects;
    char name[LUA_IDSIZE - 1];
};

static inline plaza_sandbox *plaza_sandbox_of(lua_State *lua) {
    return *(plaza_sandbox **)lua_getextraspace(lua);
}

/* ---- limits.c */

/* A lua_Alloc for the sandbox. */
void *plaza_sandbox_allocate(void *context, void *block, size_t old_size, size_t size);

/* Both precede a call into Lua. The check fails while the script's memory is full. */
plaza_status plaza_limits_check(plaza_sandbox *sandbox, plaza_error *error);
void plaza_limits_arm(plaza_sandbox *sandbox, int64_t instructions);

/* Charges the budget, in instructions, for work that is about to be done in C. */
void plaza_charge(lua_State *lua, double cost);

/* Ends the call in a way that the script cannot catch. `limit` completes "the script". */
int plaza_trip(lua_State *lua, const char *limit);
extern const char plaza_too_much_memory[];

/* Pushes "NAME:LINE: " for the script's innermost function. */
void plaza_push_location(lua_State *lua);

/* ---- library.c and patterns.c */

void plaza_open_library(lua_State *lua);

/* The most steps that matching the second argument against the first can take, or any number above `enough`. */
double plaza_pattern_steps(lua_State *lua, bool may_anchor, double enough);

/* ---- convert.c */

void plaza_push_json(lua_State *lua, const json_t *value);

/* The result goes to *out, which keeps the partial result after an error. `what` begins the path in errors. */
void plaza_to_json(lua_State *lua, int index, const char *what, json_t **out);

/* The keys that lead to a value, for errors. */
typedef struct plaza_path_step {
    const struct plaza_path_step *parent;
    int key; /* The key's stack index. The first step has 0, and `name` instead. */
    const char *name;
} plaza_path_step;

/* Raises "a.b[2]: problem". */
int plaza_path_error(lua_State *lua, const plaza_path_step *path, const char *problem);

/* ---- state.c */

/* Appends the value at the top to the sandbox's `saved`. */
void plaza_save_value(lua_State *lua);

/* Pushes the table that the bytes hold. */
void plaza_restore_value(lua_State *lua, const plaza_script_state *state);

#endif
