/* Memory, instructions and time. Once a limit has tripped, every further instruction raises the error again, so it
 * reaches the host whatever catches it on the way. */
#include <stdlib.h>

#include "server/game/script/internal.h"

enum {
    HOOK_INSTRUCTIONS = 1000,
    BYTES_PER_INSTRUCTION = 16, /* Allocation is charged, so that copying counts too. */
    MAX_CALL_US = 250000,
    COLLECTION_INTERVAL_US = 1000000,
};

const char plaza_too_much_memory[] = "needs more memory than script_memory_mb allows, or a string of over 1 MB";
static const char too_much_work[] = "does more work than script_instructions allows";

static void on_count(lua_State *lua, lua_Debug *frame);

static void hook_after(const plaza_sandbox *sandbox, int instructions) {
    lua_sethook(sandbox->lua, on_count, LUA_MASKCOUNT, instructions);
}

/* Garbage may take a quarter more, or a script that is near its limit would cause one collection after another. */
static bool is_over_soft_limit(const plaza_sandbox *sandbox) {
    return sandbox->used > sandbox->config.memory + sandbox->config.memory / 4;
}

/* Over the soft limit this only arms the hook, which can collect first and knows the line. Twice the limit fails. */
void *plaza_sandbox_allocate(void *context, void *block, size_t old_size, size_t size) {
    plaza_sandbox *sandbox = context;
    size_t held = block ? old_size : 0;
    if (size == 0) {
        sandbox->used -= held;
        free(block);
        return NULL;
    }
    bool too_long = !block && old_size == LUA_TSTRING && size > PLAZA_LONGEST_STRING + 64;
    bool too_much = size > held && size - held > 2 * sandbox->config.memory - sandbox->used;
    void *moved = too_long || too_much ? NULL : realloc(block, size);
    if (!moved) return NULL;
    sandbox->used += size - held;
    if (size <= held || !sandbox->lua) return moved;
    sandbox->budget -= (int64_t)(size - held) / BYTES_PER_INSTRUCTION;
    if (is_over_soft_limit(sandbox) || sandbox->budget < 0) hook_after(sandbox, 1);
    return moved;
}

void plaza_push_location(lua_State *lua) {
    plaza_sandbox *sandbox = plaza_sandbox_of(lua);
    lua_Debug frame = {.currentline = 0};
    for (int level = 0; frame.currentline <= 0 && lua_getstack(lua, level, &frame); level++) {
        lua_getinfo(lua, "l", &frame);
    }
    if (frame.currentline > 0 && !sandbox->tripped) sandbox->line = frame.currentline;
    lua_pushfstring(lua, sandbox->line ? "%s:%d: " : "%s: ", sandbox->name, sandbox->line);
}

int plaza_trip(lua_State *lua, const char *limit) {
    plaza_sandbox *sandbox = plaza_sandbox_of(lua);
    plaza_push_location(lua);
    if (!sandbox->tripped) sandbox->tripped = limit;
    hook_after(sandbox, 1);
    return lua_error(lua);
}

void plaza_charge(lua_State *lua, double cost) {
    plaza_sandbox *sandbox = plaza_sandbox_of(lua);
    if (sandbox->tripped || cost > (double)sandbox->budget) plaza_trip(lua, too_much_work);
    if (cost > 0) sandbox->budget -= (int64_t)cost;
}

static bool is_full(plaza_sandbox *sandbox) {
    if (!sandbox->full && !is_over_soft_limit(sandbox)) return false;
    lua_gc(sandbox->lua, LUA_GCCOLLECT);
    return sandbox->full = sandbox->used > sandbox->config.memory;
}

static void on_count(lua_State *lua, lua_Debug *frame) {
    plaza_sandbox *sandbox = plaza_sandbox_of(lua);
    if (!sandbox->tripped && lua_getinfo(lua, "l", frame)) sandbox->line = frame->currentline;
    plaza_charge(lua, lua_gethookcount(lua));
    if (is_full(sandbox)) plaza_trip(lua, plaza_too_much_memory);
    /* One instruction can be slow, such as a comparison of long strings. */
    if (sandbox->config.steady_us() > sandbox->deadline_us) plaza_trip(lua, "runs for over a quarter of a second");
    hook_after(sandbox, HOOK_INSTRUCTIONS);
}

plaza_status plaza_limits_check(plaza_sandbox *sandbox, plaza_error *error) {
    int64_t now_us = sandbox->config.steady_us();
    if (now_us >= sandbox->full_until_us) {
        if (!is_full(sandbox)) return PLAZA_OK;
        sandbox->full_until_us = now_us + COLLECTION_INTERVAL_US;
    }
    return PLAZA_FAIL(error, PLAZA_ERR_LIMIT, "%s: holds all the memory that script_memory_mb allows", sandbox->name);
}

void plaza_limits_arm(plaza_sandbox *sandbox, int64_t instructions) {
    sandbox->budget = instructions;
    sandbox->deadline_us = sandbox->config.steady_us() + MAX_CALL_US;
    sandbox->tripped = NULL;
    sandbox->line = 0;
    hook_after(sandbox, HOOK_INSTRUCTIONS);
}
