/* Between Lua's values and JSON. Tables are read raw, so no code of the script's runs meanwhile. */
#include <math.h>
#include <string.h>

#include "server/game/script/internal.h"

enum { VALUE_COST = 10, BYTES_PER_INSTRUCTION = 4, FREE_SLOTS = 8 };

static void push_object(lua_State *lua, json_t *object) {
    lua_createtable(lua, 0, (int)json_object_size(object));
    for (void *at = json_object_iter(object); at; at = json_object_iter_next(object, at)) {
        plaza_push_json(lua, json_object_iter_value(at));
        lua_setfield(lua, -2, json_object_iter_key(at));
    }
}

void plaza_push_json(lua_State *lua, const json_t *value) {
    luaL_checkstack(lua, FREE_SLOTS, NULL);
    switch (value ? json_typeof(value) : JSON_NULL) {
    case JSON_OBJECT: push_object(lua, (json_t *)value); break;
    case JSON_ARRAY:
        lua_createtable(lua, (int)json_array_size(value), 0);
        for (size_t i = 0; i < json_array_size(value); i++) {
            plaza_push_json(lua, json_array_get(value, i));
            lua_rawseti(lua, -2, (lua_Integer)i + 1);
        }
        break;
    case JSON_STRING: lua_pushlstring(lua, json_string_value(value), json_string_length(value)); break;
    case JSON_INTEGER: lua_pushinteger(lua, json_integer_value(value)); break;
    case JSON_REAL: lua_pushnumber(lua, json_real_value(value)); break;
    case JSON_NULL: lua_pushnil(lua); break;
    default: lua_pushboolean(lua, json_is_true(value));
    }
}

static void push_path(lua_State *lua, const plaza_path_step *step) {
    if (!step->parent) {
        lua_pushstring(lua, step->name);
        return;
    }
    push_path(lua, step->parent);
    luaL_checkstack(lua, LUA_MINSTACK, NULL);
    bool named = lua_type(lua, step->key) == LUA_TSTRING;
    const char *before = lua_tostring(lua, -1);
    lua_pushfstring(lua, named ? "%s.%s" : "%s[%s]", before, luaL_tolstring(lua, step->key, NULL));
}

int plaza_path_error(lua_State *lua, const plaza_path_step *path, const char *problem) {
    luaL_checkstack(lua, LUA_MINSTACK, NULL);
    push_path(lua, path);
    lua_pushfstring(lua, "%s: %s", lua_tostring(lua, -1), problem);
    return lua_error(lua);
}

static const char *text_at(lua_State *lua, int index, const plaza_path_step *path) {
    const char *text = lua_tostring(lua, index);
    plaza_charge(lua, (double)lua_rawlen(lua, index) / BYTES_PER_INSTRUCTION);
    if (strlen(text) != lua_rawlen(lua, index)) plaza_path_error(lua, path, "holds a NUL");
    return text;
}

/* A table gives an empty array or object, for fill_table. */
static json_t *make_value(lua_State *lua, int index, const plaza_path_step *path) {
    json_t *value = NULL;
    plaza_charge(lua, VALUE_COST);
    switch (lua_type(lua, index)) {
    case LUA_TBOOLEAN: return json_boolean(lua_toboolean(lua, index));
    case LUA_TTABLE: value = lua_rawlen(lua, index) ? json_array() : json_object(); break;
    case LUA_TSTRING:
        value = json_string(text_at(lua, index, path));
        if (!value) plaza_path_error(lua, path, "is not UTF-8");
        break;
    case LUA_TNUMBER:
        if (!isfinite(lua_tonumber(lua, index))) plaza_path_error(lua, path, "is not finite");
        value =
            lua_isinteger(lua, index) ? json_integer(lua_tointeger(lua, index)) : json_real(lua_tonumber(lua, index));
        break;
    default: plaza_path_error(lua, path, "must be a table, a string, a number or a boolean");
    }
    if (!value) plaza_trip(lua, plaza_too_much_memory);
    return value;
}

static void fill_table(lua_State *lua, int index, const plaza_path_step *path, int depth, json_t *table);

/* Adds the key and the value at the top of the stack. */
static void add_entry(lua_State *lua, const plaza_path_step *path, int depth, json_t *table) {
    const plaza_path_step step = {path, lua_gettop(lua) - 1, NULL};
    const char *key = json_is_object(table) ? text_at(lua, step.key, path) : NULL;
    json_t *value = make_value(lua, step.key + 1, &step);
    if ((key ? json_object_set_new(table, key, value) : json_array_append_new(table, value)) != 0) {
        plaza_path_error(lua, path, "has a key that is not UTF-8");
    }
    if (lua_istable(lua, -1)) fill_table(lua, step.key + 1, &step, depth + 1, value);
}

static void fill_table(lua_State *lua, int index, const plaza_path_step *path, int depth, json_t *table) {
    if (depth > PLAZA_DEEPEST_TABLE) plaza_path_error(lua, path, "is nested too deeply, or holds itself");
    luaL_checkstack(lua, FREE_SLOTS, NULL);
    lua_Integer length = (lua_Integer)lua_rawlen(lua, index), count = 0;
    bool regular = true;
    for (lua_pushnil(lua); lua_next(lua, index); lua_pop(lua, 1), count++) {
        plaza_charge(lua, 1);
        regular &= length ? lua_isinteger(lua, -2) && lua_tointeger(lua, -2) >= 1 && lua_tointeger(lua, -2) <= length
                          : lua_type(lua, -2) == LUA_TSTRING;
        if (regular && !length) add_entry(lua, path, depth, table);
    }
    if (!regular || (length && count != length)) {
        plaza_path_error(lua, path, "must be a list without gaps, or have only strings as keys");
    }
    for (lua_Integer i = 1; i <= length; lua_pop(lua, 2), i++) {
        lua_pushinteger(lua, i);
        lua_rawgeti(lua, index, i);
        add_entry(lua, path, depth, table);
    }
}

void plaza_to_json(lua_State *lua, int index, const char *what, json_t **out) {
    const plaza_path_step root = {.name = what};
    json_decref(*out);
    *out = NULL;
    if (lua_isnoneornil(lua, index)) return;
    *out = make_value(lua, index, &root);
    if (lua_istable(lua, index)) fill_table(lua, index, &root, 1, *out);
}
