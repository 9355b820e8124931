/* `state` as bytes. JSON would not do: a key may be a number, and a string need not be text.
 * After a byte for the format, a value is a tag and then 8 bytes, little-endian, of a number or of a string's length. A
 * table is its keys and values in turn, up to an END. A table or a long string that is held in several places is saved
 * once, with SHARED in its tag, and afterwards as a REFERENCE with the offset of that tag. So the bytes are in
 * proportion to the script's memory, and what they restore takes no more memory than the original. */
#include <stdlib.h>
#include <string.h>

#include "server/game/script/internal.h"

enum {
    FORMAT = 1,
    FREE_SLOTS = 8,
    DEEPEST_STATE = 200,
    MAX_INTERNED_STRING = 40, /* Lua itself keeps only one copy of shorter strings. */
};
enum { END, NO, YES, INTEGER, FLOAT, STRING, TABLE, REFERENCE, SHARED = 0x80 };

typedef union number_bits {
    double number;
    uint64_t word;
} number_bits;

struct plaza_saved_object {
    const void *address;
    size_t offset;
};

static void put(lua_State *lua, const void *bytes, size_t size) {
    plaza_sandbox *sandbox = plaza_sandbox_of(lua);
    plaza_script_state *saved = &sandbox->saved;
    if (saved->size + size > sandbox->saved_capacity) {
        size_t capacity = 2 * (saved->size + size);
        uint8_t *data = realloc(saved->data, capacity);
        if (!data) {
            luaL_error(lua, "state: there is no memory to save it");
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

/* The slot of an open-addressed table that has this address, or else the free slot where the address belongs. */
static struct plaza_saved_object *find_object(const struct plaza_saved_objects *objects, const void *address) {
    size_t at = (size_t)((uint64_t)(uintptr_t)address * UINT64_C(0x9E3779B97F4A7C15) >> 32) & (objects->capacity - 1);
    while (objects->slots[at].address && objects->slots[at].address != address) at = (at + 1) & (objects->capacity - 1);
    return &objects->slots[at];
}

static bool grow_objects(struct plaza_saved_objects *objects) {
    size_t capacity = objects->capacity ? 4 * objects->capacity : 64;
    struct plaza_saved_objects grown = {calloc(capacity, sizeof *grown.slots), objects->count, capacity};
    if (!grown.slots) return false;
    for (size_t i = 0; i < objects->capacity; i++) {
        if (objects->slots[i].address) *find_object(&grown, objects->slots[i].address) = objects->slots[i];
    }
    free(objects->slots);
    *objects = grown;
    return true;
}

/* Returns false if the object has not been saved before, and then it must be saved next. */
static bool put_reference(lua_State *lua, int index) {
    plaza_sandbox *sandbox = plaza_sandbox_of(lua);
    struct plaza_saved_objects *objects = &sandbox->saved_objects;
    if (objects->count >= objects->capacity / 4 * 3 && !grow_objects(objects)) {
        luaL_error(lua, "state: there is no memory to save it");
        return false;
    }
    struct plaza_saved_object *object = find_object(objects, lua_topointer(lua, index));
    if (!object->address) {
        *object = (struct plaza_saved_object){lua_topointer(lua, index), sandbox->saved.size};
        objects->count++;
        return false;
    }
    sandbox->saved.data[object->offset] |= SHARED;
    put_word(lua, REFERENCE, object->offset);
    return true;
}

static void save(lua_State *lua, int index, const plaza_path_step *path, int depth);

static void save_table(lua_State *lua, int index, const plaza_path_step *path, int depth) {
    if (put_reference(lua, index)) return;
    if (depth > DEEPEST_STATE) luaL_error(lua, "state: is nested more than %d deep", DEEPEST_STATE);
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
    number_bits bits = {lua_type(lua, index) == LUA_TNUMBER ? lua_tonumber(lua, index) : 0};
    switch (lua_type(lua, index)) {
    case LUA_TBOOLEAN: put_tag(lua, lua_toboolean(lua, index) ? YES : NO); break;
    case LUA_TTABLE: save_table(lua, index, path, depth); break;
    case LUA_TNUMBER:
        if (lua_isinteger(lua, index)) bits.word = (uint64_t)lua_tointeger(lua, index);
        put_word(lua, lua_isinteger(lua, index) ? INTEGER : FLOAT, bits.word);
        break;
    case LUA_TSTRING:
        if (lua_rawlen(lua, index) > MAX_INTERNED_STRING && put_reference(lua, index)) break;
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

typedef struct reader {
    const plaza_script_state *state;
    size_t offset;
    int shared; /* The stack index of a table of the shared objects, by their offsets. */
} reader;

static const uint8_t *take(lua_State *lua, reader *from, uint64_t size) {
    if (size > from->state->size - from->offset) luaL_error(lua, "the saved state is cut short");
    from->offset += size;
    return from->state->data + from->offset - size;
}

static uint64_t take_word(lua_State *lua, reader *from) {
    const uint8_t *bytes = take(lua, from, 8);
    uint64_t word = 0;
    for (size_t i = 0; i < 8; i++) word |= (uint64_t)bytes[i] << 8 * i;
    return word;
}

static void require_intact(lua_State *lua, bool intact) {
    if (!intact) luaL_error(lua, "the saved state is damaged");
}

/* Returns false, having pushed nothing, at an END. */
static bool restore(lua_State *lua, reader *from, int depth) {
    lua_Integer offset = (lua_Integer)from->offset;
    uint8_t byte = *take(lua, from, 1), tag = byte & (SHARED - 1);
    if (byte == END) return false;
    require_intact(lua, tag != END && tag <= REFERENCE && (tag != TABLE || depth <= DEEPEST_STATE));
    number_bits bits = {.word = tag >= INTEGER && tag != TABLE ? take_word(lua, from) : 0};
    luaL_checkstack(lua, FREE_SLOTS, NULL);
    if (tag == NO || tag == YES) lua_pushboolean(lua, tag == YES);
    if (tag == INTEGER) lua_pushinteger(lua, (lua_Integer)bits.word);
    if (tag == FLOAT) lua_pushnumber(lua, bits.number);
    if (tag == STRING) lua_pushlstring(lua, (const char *)take(lua, from, bits.word), bits.word);
    if (tag == TABLE) lua_newtable(lua);
    if (tag == REFERENCE) require_intact(lua, lua_rawgeti(lua, from->shared, (lua_Integer)bits.word) != LUA_TNIL);
    if (byte & SHARED) {
        lua_pushvalue(lua, -1);
        lua_rawseti(lua, from->shared, offset);
    }
    while (tag == TABLE && restore(lua, from, depth + 1)) {
        require_intact(lua, restore(lua, from, depth + 1));
        lua_rawset(lua, -3);
    }
    return true;
}

void plaza_restore_value(lua_State *lua, const plaza_script_state *state) {
    lua_newtable(lua);
    reader from = {state, 0, lua_gettop(lua)};
    if (*take(lua, &from, 1) != FORMAT) luaL_error(lua, "the saved state has a format that this version cannot read");
    lua_gc(lua, LUA_GCSTOP); /* There is no garbage to find. */
    require_intact(lua, restore(lua, &from, 1) && lua_istable(lua, -1) && from.offset == state->size);
    lua_remove(lua, from.shared);
    lua_gc(lua, LUA_GCRESTART);
}
