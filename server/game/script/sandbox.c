#include "server/game/script/sandbox.h"

#include <stdlib.h>
#include <string.h>

#include "server/game/script/internal.h"
#include "sim/base/text.h"

enum { HOST_CALL_COST = 200, TOP_LEVEL_BUDGETS = 10 };

static int unknown_name(lua_State *lua, const char *table, int key, const char *const *names) {
    size_t count = 0;
    while (names[count]) count++;
    const char *name = luaL_tolstring(lua, key, NULL), *closest = plaza_text_closest(name, names, count);
    lua_pushfstring(lua, closest ? "there is no %s.%s; did you mean %s?" : "there is no %s.%s", table, name, closest);
    return lua_error(lua);
}

/* ---- Calls into Lua */

/* Runs no code of the script's, such as a __tostring: the hook is off if the hook has raised the error. */
static int add_location(lua_State *lua) {
    const char *name = plaza_sandbox_of(lua)->name;
    const char *message = lua_isstring(lua, 1) ? lua_tostring(lua, 1) : "an error that is not a string";
    bool has_location = strncmp(message, name, strlen(name)) == 0 && message[strlen(name)] == ':';
    plaza_push_location(lua);
    lua_pushfstring(lua, "%s%s", has_location ? "" : lua_tostring(lua, -1), message);
    return 1;
}

static plaza_status explain(const plaza_sandbox *sandbox, int outcome, plaza_error *error) {
    if (outcome != LUA_ERRMEM && !sandbox->tripped) {
        return PLAZA_FAIL(error, PLAZA_ERR_CONFIG, "%s", lua_tostring(sandbox->lua, -1));
    }
    return PLAZA_FAIL(error, PLAZA_ERR_LIMIT, "%s:%d: the script %s", sandbox->name, sandbox->line,
                      sandbox->tripped ? sandbox->tripped : plaza_too_much_memory);
}

/* The function gets `context` as its only argument. */
static plaza_status protect(plaza_sandbox *sandbox, lua_CFunction function, const void *context, plaza_error *error) {
    lua_State *lua = sandbox->lua;
    lua_pushcfunction(lua, add_location);
    lua_pushcfunction(lua, function);
    lua_pushlightuserdata(lua, (void *)context);
    int outcome = lua_pcall(lua, 1, 0, 1);
    plaza_status status = outcome == LUA_OK ? PLAZA_OK : explain(sandbox, outcome, error);
    lua_settop(lua, 0);
    return status;
}

/* ---- Calls from Lua to the host */

static int call_host(lua_State *lua) {
    plaza_sandbox *sandbox = plaza_sandbox_of(lua);
    const char *name = lua_tostring(lua, lua_upvalueindex(2));
    json_t **argument = &sandbox->held[0], **result = &sandbox->held[1];
    plaza_charge(lua, HOST_CALL_COST);
    if (lua_gettop(lua) == 0) lua_newtable(lua);
    plaza_to_json(lua, 1, name, argument);
    if (lua_gettop(lua) != 1 || !json_is_object(*argument)) luaL_error(lua, "%s takes one table of named values", name);
    json_decref(*result);
    *result = NULL;
    plaza_error error;
    size_t index = (size_t)lua_tointeger(lua, lua_upvalueindex(1));
    plaza_status status = sandbox->config.call(sandbox->config.context, index, *argument, result, &error);
    if (status == PLAZA_ERR_ARGUMENT || status == PLAZA_ERR_CONFIG) luaL_error(lua, "%s: %s", name, error.message);
    plaza_push_json(lua, *result);
    if (status == PLAZA_OK) return 1;
    lua_pushstring(lua, error.message);
    lua_pushstring(lua, plaza_status_name(status));
    return 3;
}

static int unknown_function(lua_State *lua) {
    return unknown_name(lua, "plaza", 2, plaza_sandbox_of(lua)->config.functions);
}

static void open_host(lua_State *lua, const char *const *functions) {
    lua_newtable(lua);
    for (size_t i = 0; functions[i]; i++) {
        lua_pushinteger(lua, (lua_Integer)i);
        lua_pushfstring(lua, "plaza.%s", functions[i]);
        lua_pushcclosure(lua, call_host, 2);
        lua_setfield(lua, -2, functions[i]);
    }
    lua_newtable(lua);
    lua_pushcfunction(lua, unknown_function);
    lua_setfield(lua, -2, "__index");
    lua_setmetatable(lua, -2);
    lua_setglobal(lua, "plaza");
}

/* ---- Loading */

typedef struct loading {
    const char *source;
    size_t size;
    const plaza_script_state *state;
} loading;

static int push_global(lua_State *lua, const char *name) {
    lua_pushglobaltable(lua);
    lua_pushstring(lua, name);
    return lua_rawget(lua, -2);
}

/* The handlers go to the registry, under the addresses of their names. */
static void take_handlers(lua_State *lua) {
    plaza_sandbox *sandbox = plaza_sandbox_of(lua);
    const char *const *names = sandbox->config.handlers;
    sandbox->line = 0;
    if (push_global(lua, "state") != LUA_TTABLE || push_global(lua, "on") != LUA_TTABLE) {
        luaL_error(lua, "`on` and `state` must stay tables");
    }
    for (lua_pushnil(lua); lua_next(lua, -2);) {
        size_t i = 0;
        while (names[i] && (lua_type(lua, -2) != LUA_TSTRING || strcmp(names[i], lua_tostring(lua, -2)) != 0)) i++;
        if (!names[i]) unknown_name(lua, "on", lua_gettop(lua) - 1, names);
        if (!lua_isfunction(lua, -1)) luaL_error(lua, "on.%s must be a function", names[i]);
        lua_rawsetp(lua, LUA_REGISTRYINDEX, &names[i]);
        sandbox->handled |= UINT64_C(1) << i;
    }
}

static int load(lua_State *lua) {
    plaza_sandbox *sandbox = plaza_sandbox_of(lua);
    const loading *script = lua_touserdata(lua, 1);
    plaza_open_library(lua);
    open_host(lua, sandbox->config.functions);
    lua_newtable(lua);
    lua_setglobal(lua, "on");
    lua_newtable(lua);
    if (script->state) plaza_restore_value(lua, script->state);
    lua_setglobal(lua, "state");
    const char *line_end = script->size && *script->source == '#' ? memchr(script->source, '\n', script->size) : NULL;
    size_t skipped = line_end ? (size_t)(line_end - script->source) : 0;
    const char *name = lua_pushfstring(lua, "=%s", sandbox->name);
    if (luaL_loadbufferx(lua, script->source + skipped, script->size - skipped, name, "t") != LUA_OK) lua_error(lua);
    plaza_limits_arm(sandbox, TOP_LEVEL_BUDGETS * (int64_t)sandbox->config.instructions);
    lua_call(lua, 0, 0);
    take_handlers(lua);
    return 0;
}

plaza_status plaza_sandbox_create(const plaza_sandbox_config *config, const char *name, const char *source, size_t size,
                                  const plaza_script_state *state, plaza_sandbox **out, plaza_error *error) {
    plaza_sandbox *sandbox = calloc(1, sizeof *sandbox);
    if (!sandbox) return PLAZA_OUT_OF_MEMORY(error);
    sandbox->config = *config;
    plaza_text_copy(sandbox->name, sizeof sandbox->name, name);
    sandbox->lua = lua_newstate(plaza_sandbox_allocate, sandbox);
    if (sandbox->lua) *(plaza_sandbox **)lua_getextraspace(sandbox->lua) = sandbox;
    const loading script = {source, size, state};
    plaza_status status = sandbox->lua ? protect(sandbox, load, &script, error) : PLAZA_OUT_OF_MEMORY(error);
    if (status != PLAZA_OK) {
        plaza_sandbox_destroy(sandbox);
        return status;
    }
    *out = sandbox;
    return PLAZA_OK;
}

void plaza_sandbox_release_shared(plaza_sandbox *sandbox) {
    if (!sandbox) return;
    json_decref(sandbox->held[0]);
    json_decref(sandbox->held[1]);
    sandbox->held[0] = sandbox->held[1] = NULL;
}

void plaza_sandbox_destroy(plaza_sandbox *sandbox) {
    if (!sandbox) return;
    if (sandbox->lua) lua_close(sandbox->lua);
    plaza_sandbox_release_shared(sandbox);
    free(sandbox);
}

/* ---- Running */

typedef struct handling {
    size_t index;
    const json_t *event;
    json_t **results;
} handling;

static int handle(lua_State *lua) {
    plaza_sandbox *sandbox = plaza_sandbox_of(lua);
    const handling *call = lua_touserdata(lua, 1);
    lua_Debug handler;
    lua_rawgetp(lua, LUA_REGISTRYINDEX, &sandbox->config.handlers[call->index]);
    lua_pushvalue(lua, -1);
    lua_getinfo(lua, ">S", &handler);
    sandbox->line = handler.linedefined;
    plaza_push_json(lua, call->event);
    lua_call(lua, 1, 2);
    plaza_to_json(lua, 2, "the handler's result", &call->results[0]);
    plaza_to_json(lua, 3, "the handler's second result", &call->results[1]);
    return 0;
}

bool plaza_sandbox_handles(const plaza_sandbox *sandbox, size_t index) {
    return sandbox->handled >> index & 1;
}

plaza_status plaza_sandbox_handle(plaza_sandbox *sandbox, size_t index, const json_t *event, json_t *results[2],
                                  plaza_error *error) {
    results[0] = results[1] = NULL;
    plaza_status status = plaza_limits_check(sandbox, error);
    if (status != PLAZA_OK) return status;
    plaza_limits_arm(sandbox, sandbox->config.instructions);
    status = protect(sandbox, handle, &(handling){index, event, results}, error);
    for (size_t i = 0; status != PLAZA_OK && i < 2; i++) {
        json_decref(results[i]);
        results[i] = NULL;
    }
    return status;
}

static int save(lua_State *lua) {
    push_global(lua, "state");
    plaza_save_value(lua);
    return 0;
}

plaza_status plaza_sandbox_save(plaza_sandbox *sandbox, plaza_script_state *state, plaza_error *error) {
    plaza_limits_arm(sandbox, sandbox->config.instructions);
    plaza_status status = protect(sandbox, save, NULL, error);
    if (status == PLAZA_OK) {
        *state = sandbox->saved;
    } else {
        free(sandbox->saved.data);
    }
    sandbox->saved = (plaza_script_state){0};
    sandbox->saved_capacity = 0;
    free(sandbox->saved_objects.slots);
    sandbox->saved_objects = (struct plaza_saved_objects){0};
    return status;
}

size_t plaza_sandbox_memory(const plaza_sandbox *sandbox) {
    return sandbox->used;
}
