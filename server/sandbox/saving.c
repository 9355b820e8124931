/* `state` as bytes. JSON would not do: a key may be a number, and a string need not be text.
 * After a byte for the format, a value is a tag and then 8 bytes, little-endian, of a number or of a string's length. A
 * table is its keys and values in turn, up to an END. */
#include <stdlib.h>
#include <string.h>

#include "server/sandbox/internal.h"

enum { FORMAT = 1, FREE_SLOTS = 8 };
enum { END, NO, YES, INTEGER, FLOAT, STRING, TABLE };

static void put(lua_State *lua, const void *bytes, size_t size) {
    plaza_sandbox *sandbox = plaza_sandbox_of(lua);
    plaza_script_state *saved = &sandbox->saved;
    if (saved->size + size > sandbox->saved_capacity) {
        /* A table that is held in many places is saved as many times. */
        size_t capacity = 2 * (saved->size + size);
        uint8_t *data = saved->size + size <= sandbox->config.memory ? realloc(saved->data, capacity) : NULL;
        if (!data) {
            luaL_error(lua, "state: is too large to be saved");
            return;
        }
        saved->data = data;
        sandbox->saved_capacity = capacity;
    }
    memcpy(saved->data + saved->size, bytes, size);
    saved->size += size;
}

static void put_tag(lua_State *lua, uint8_t tag) {
    put(lua, &tag, 1);
}

static void put_word(lua_State *lua, uint8_t tag, uint64_t word) {
    uint8_t bytes[9] = {tag};
    for (size_t i = 0; i < 8; i++) bytes[i + 1] = (uint8_t)(word >> 8 * i);
    put(lua, bytes, sizeof bytes);
}

static void save(lua_State *lua, int index, const plaza_path_step *path, int depth);

static void save_table(lua_State *lua, int index, const plaza_path_step *path, int depth) {
    if (depth > PLAZA_DEEPEST_TABLE) plaza_path_error(lua, path, "is nested too deeply, or holds itself");
    luaL_checkstack(lua, FREE_SLOTS, NULL);
    put_tag(lua, TABLE);
    for (lua_pushnil(lua); lua_next(lua, index); lua_pop(lua, 1)) {
        const plaza_path_step step = {path, lua_gettop(lua) - 1, NULL};
        if (lua_type(lua, step.key) > LUA_TSTRING) plaza_path_error(lua, path, "has a table or a function as a key");
        save(lua, step.key, path, depth);
        save(lua, step.key + 1, &step, depth + 1);
    }
    put_tag(lua, END);
}

static void save(lua_State *lua, int index, const plaza_path_step *path, int depth) {
    union {
        double number;
        uint64_t word;
    } bits = {lua_tonumber(lua, index)};
    switch (lua_type(lua, index)) {
    case LUA_TBOOLEAN: put_tag(lua, lua_toboolean(lua, index) ? YES : NO); break;
    case LUA_TTABLE: save_table(lua, index, path, depth); break;
    case LUA_TNUMBER:
        if (lua_isinteger(lua, index)) bits.word = (uint64_t)lua_tointeger(lua, index);
        put_word(lua, lua_isinteger(lua, index) ? INTEGER : FLOAT, bits.word);
        break;
    case LUA_TSTRING:
        put_word(lua, STRING, lua_rawlen(lua, index));
        put(lua, lua_tostring(lua, index), lua_rawlen(lua, index));
        break;
    default: plaza_path_error(lua, path, "must be a table, a string, a number or a boolean");
    }
}

void plaza_save_value(lua_State *lua) {
    if (!lua_istable(lua, -1)) luaL_error(lua, "state: must be a table");
    put_tag(lua, FORMAT);
    save_table(lua, lua_gettop(lua), &(plaza_path_step){.name = "state"}, 1);
}

/* ---- Restoring */

static const uint8_t *take(lua_State *lua, plaza_script_state *rest, uint64_t size) {
    if (size > rest->size) luaL_error(lua, "the saved state is cut short");
    rest->data += size;
    rest->size -= size;
    return rest->data - size;
}

static uint64_t take_word(lua_State *lua, plaza_script_state *rest) {
    const uint8_t *bytes = take(lua, rest, 8);
    uint64_t word = 0;
    for (size_t i = 0; i < 8; i++) word |= (uint64_t)bytes[i] << 8 * i;
    return word;
}

/* Returns false, having pushed nothing, at an END. */
static bool restore(lua_State *lua, plaza_script_state *rest, int depth) {
    uint8_t tag = *take(lua, rest, 1);
    union {
        uint64_t word;
        double number;
    } bits = {tag >= INTEGER && tag <= STRING ? take_word(lua, rest) : 0};
    if (tag > TABLE || (tag == TABLE && depth > PLAZA_DEEPEST_TABLE)) luaL_error(lua, "the saved state is damaged");
    luaL_checkstack(lua, FREE_SLOTS, NULL);
    if (tag == NO || tag == YES) lua_pushboolean(lua, tag == YES);
    if (tag == INTEGER) lua_pushinteger(lua, (lua_Integer)bits.word);
    if (tag == FLOAT) lua_pushnumber(lua, bits.number);
    if (tag == STRING) lua_pushlstring(lua, (const char *)take(lua, rest, bits.word), bits.word);
    if (tag == TABLE) lua_newtable(lua);
    while (tag == TABLE && restore(lua, rest, depth + 1)) {
        if (!restore(lua, rest, depth + 1)) luaL_error(lua, "the saved state is damaged");
        lua_rawset(lua, -3);
    }
    return tag != END;
}

void plaza_restore_value(lua_State *lua, const plaza_script_state *state) {
    plaza_script_state rest = *state;
    if (*take(lua, &rest, 1) != FORMAT) luaL_error(lua, "the saved state has a format that this version cannot read");
    if (!restore(lua, &rest, 1) || !lua_istable(lua, -1) || rest.size) luaL_error(lua, "the saved state is damaged");
}
