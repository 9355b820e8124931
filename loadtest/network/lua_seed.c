/* The seed lies in the first block that a state allocates. Lua chooses it before its second allocation, and hashes
 * nothing until after that. Where in the block it lies is private to Lua, so that is found by comparing two states. */
#include "loadtest/network/lua_seed.h"

#include <stdalign.h>
#include <stdbool.h>
#include <stddef.h>

#include <lua.h>

enum { PROBE_WORDS = 1024 };

/* NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker's --wrap sets these names. */
__typeof__(lua_newstate) __real_lua_newstate, __wrap_lua_newstate;

static const uint32_t *chosen_seed;

void plaza_lua_use_seed(const uint32_t *seed) {
    chosen_seed = seed;
}

/* ---- Finding the seed */

typedef struct probe {
    alignas(max_align_t) uint32_t block[PROBE_WORDS];
    bool given;
} probe;

/* Refuses the second allocation, so that Lua gives up and leaves the first block as it was then. */
static void *allocate_once(void *context, void *block, size_t old_size, size_t size) {
    probe *self = context;
    (void)block;
    (void)old_size;
    if (self->given || size > sizeof self->block) return NULL;
    self->given = true;
    return self->block;
}

/* Lua mixes a stack address into the seed, so each stack depth gives a different seed. */
__attribute__((noinline)) static void make_state(probe *self, size_t depth) {
    volatile char *padding = __builtin_alloca(depth);
    *padding = 0;
    *self = (probe){0};
    __real_lua_newstate(allocate_once, self);
    *padding = 1;
}

/* The index of the seed among the block's words, or PROBE_WORDS if Lua's seed does not vary. */
static size_t find_seed(void) {
    probe first, second;
    make_state(&second, 64);
    first = second;
    make_state(&second, 4096);
    size_t word = 0;
    while (word < PROBE_WORDS && first.block[word] == second.block[word]) word++;
    return word;
}

/* ---- Setting the seed */

typedef struct seeding {
    lua_Alloc allocate;
    void *context;
    size_t word, calls;
    uint32_t *first_block;
} seeding;

static void *allocate_and_seed(void *context, void *block, size_t old_size, size_t size) {
    seeding *self = context;
    if (++self->calls == 2 && self->word < PROBE_WORDS) self->first_block[self->word] = *chosen_seed;
    void *allocated = self->allocate(self->context, block, old_size, size);
    if (self->calls == 1) self->first_block = allocated;
    return allocated;
}

/* NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
lua_State *__wrap_lua_newstate(lua_Alloc allocate, void *context) {
    if (!chosen_seed) return __real_lua_newstate(allocate, context);
    seeding self = {allocate, context, .word = find_seed()};
    lua_State *lua = __real_lua_newstate(allocate_and_seed, &self);
    if (lua) lua_setallocf(lua, allocate, context);
    return lua;
}
