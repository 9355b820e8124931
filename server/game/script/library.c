/* The part of Lua's library that a script gets. A function that can work long without allocating is charged first. */
#include <math.h>

#include <lualib.h>

#include "server/game/script/internal.h"
#include "sim/base/alloc.h"

enum { STEPS_PER_INSTRUCTION = 8, BYTES_PER_INSTRUCTION = 64 };

/* ---- What a call can cost, from its arguments */

static double length_of(lua_State *lua, int index) {
    return lua_type(lua, index) == LUA_TSTRING ? (double)lua_rawlen(lua, index) : 0;
}

static double number_at(lua_State *lua, int index, double fallback) {
    return lua_isnumber(lua, index) ? lua_tonumber(lua, index) : fallback;
}

/* A __len is refused: the library would call it again, and might get another length. */
static double count_of(lua_State *lua) {
    luaL_checktype(lua, 1, LUA_TTABLE);
    if (luaL_getmetafield(lua, 1, "__len") != LUA_TNIL) luaL_argerror(lua, 1, "it has a __len");
    return (double)lua_rawlen(lua, 1);
}

static double cost_of_pattern(lua_State *lua, bool may_anchor) {
    double affordable = (double)plaza_sandbox_of(lua)->budget * STEPS_PER_INSTRUCTION;
    return plaza_pattern_steps(lua, may_anchor, affordable) / STEPS_PER_INSTRUCTION;
}

static double cost_of_sort(lua_State *lua) {
    double steps = 2 * count_of(lua);
    for (lua_Unsigned i = lua_rawlen(lua, 1); i > 0 && steps < (double)plaza_sandbox_of(lua)->budget; i--) {
        lua_rawgeti(lua, 1, (lua_Integer)i);
        steps += length_of(lua, -1) / BYTES_PER_INSTRUCTION;
        lua_pop(lua, 1);
    }
    return steps * log2(count_of(lua) + 1);
}

/* A finaliser runs with the hook off, and in the middle of another handler. */
static double cost_of_setmetatable(lua_State *lua) {
    lua_pushliteral(lua, "__gc");
    if (lua_istable(lua, 2) && lua_rawget(lua, 2) != LUA_TNIL) luaL_argerror(lua, 2, "__gc is not allowed");
    lua_pop(lua, 1);
    return 0;
}

enum cost_model { FIND, MATCH, GMATCH, REP, SCAN, MOVE, INSERT, REMOVE, CONCAT, UNPACK, SORT, SETMETATABLE };

static double cost_of(lua_State *lua, enum cost_model model) {
    switch (model) {
    case FIND:
        if (!lua_toboolean(lua, 4)) return cost_of_pattern(lua, true);
        return length_of(lua, 1) * (length_of(lua, 2) + 1) / BYTES_PER_INSTRUCTION;
    case MATCH: return cost_of_pattern(lua, true);
    case GMATCH: return cost_of_pattern(lua, false);
    case REP: return number_at(lua, 2, 0) / STEPS_PER_INSTRUCTION;
    case SCAN: return length_of(lua, 1) / BYTES_PER_INSTRUCTION;
    case MOVE: return number_at(lua, 3, 0) - number_at(lua, 2, 0);
    case INSERT: return lua_gettop(lua) > 2 ? count_of(lua) - number_at(lua, 2, 0) : 0;
    case REMOVE: return count_of(lua) - number_at(lua, 2, count_of(lua));
    case CONCAT: return number_at(lua, 4, count_of(lua)) - number_at(lua, 3, 1);
    case UNPACK: return number_at(lua, 3, count_of(lua)) - number_at(lua, 2, 1);
    case SORT: return cost_of_sort(lua);
    default: return cost_of_setmetatable(lua);
    }
}

static const struct metered {
    const char *library, *function;
    enum cost_model model;
} metered[] = {
    {"string", "find", FIND},    {"string", "match", MATCH},
    {"string", "gsub", MATCH},   {"string", "gmatch", GMATCH},
    {"string", "rep", REP},      {"utf8", "len", SCAN},
    {"utf8", "offset", SCAN},    {"table", "move", MOVE},
    {"table", "insert", INSERT}, {"table", "remove", REMOVE},
    {"table", "concat", CONCAT}, {"table", "unpack", UNPACK},
    {"table", "sort", SORT},     {"_G", "setmetatable", SETMETATABLE},
};

/* No metered function has upvalues, so each can run in this frame, and its errors keep their name and their line. */
static int call_metered(lua_State *lua) {
    plaza_charge(lua, cost_of(lua, (enum cost_model)lua_tointeger(lua, lua_upvalueindex(1))));
    return lua_tocfunction(lua, lua_upvalueindex(2))(lua);
}

/* ---- Replacements */

static int protected_call(lua_State *lua) {
    luaL_checkany(lua, 1);
    int outcome = lua_pcall(lua, lua_gettop(lua) - 1, LUA_MULTRET, 0);
    luaL_checkstack(lua, 2, NULL);
    if (outcome == LUA_ERRMEM || plaza_sandbox_of(lua)->tripped) plaza_trip(lua, plaza_too_much_memory);
    lua_pushboolean(lua, outcome == LUA_OK);
    lua_insert(lua, 1);
    return lua_gettop(lua);
}

static int print(lua_State *lua) {
    const plaza_sandbox_config *config = &plaza_sandbox_of(lua)->config;
    int count = lua_gettop(lua);
    luaL_Buffer line;
    luaL_buffinit(lua, &line);
    for (int i = 1; i <= count; i++) {
        if (i > 1) luaL_addchar(&line, ' ');
        luaL_tolstring(lua, i, NULL);
        luaL_addvalue(&line);
    }
    luaL_pushresult(&line);
    plaza_charge(lua, 100);
    config->print(config->context, lua_tostring(lua, -1));
    return 0;
}

void plaza_open_library(lua_State *lua) {
    static const luaL_Reg libraries[] = {{"_G", luaopen_base},
                                         {"string", luaopen_string},
                                         {"table", luaopen_table},
                                         {"math", luaopen_math},
                                         {"utf8", luaopen_utf8}};
    /* xpcall's handler would run with the hook off, after an error that the hook has raised. */
    static const char *const removed[] = {"load", "loadfile", "dofile", "collectgarbage", "warn", "xpcall"};
    for (size_t i = 0; i < PLAZA_COUNT(libraries); i++) luaL_requiref(lua, libraries[i].name, libraries[i].func, 1);
    lua_settop(lua, 0);
    for (size_t i = 0; i < PLAZA_COUNT(removed); i++) {
        lua_pushnil(lua);
        lua_setglobal(lua, removed[i]);
    }
    for (const struct metered *entry = metered; entry < metered + PLAZA_COUNT(metered); entry++) {
        lua_getglobal(lua, entry->library);
        lua_pushinteger(lua, entry->model);
        lua_getfield(lua, 1, entry->function);
        lua_pushcclosure(lua, call_metered, 2);
        lua_setfield(lua, 1, entry->function);
        lua_settop(lua, 0);
    }
    lua_register(lua, "pcall", protected_call);
    lua_register(lua, "print", print);
    lua_getglobal(lua, "string");
    lua_pushnil(lua);
    lua_setfield(lua, 1, "dump");
    lua_getglobal(lua, "math");
    lua_getfield(lua, -1, "randomseed");
    lua_pushinteger(lua, (lua_Integer)plaza_sandbox_of(lua)->config.seed);
    lua_call(lua, 1, 0);
    lua_settop(lua, 0);
}
