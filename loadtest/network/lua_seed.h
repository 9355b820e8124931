/* Lua seeds its hash of strings from the time and from addresses, so `pairs` has another order in every process.
 * Lua 5.4 has no call that sets the seed. The linker sends the program's calls of lua_newstate here, which sets it. */
#ifndef PLAZA_LUA_SEED_H
#define PLAZA_LUA_SEED_H

#include <stdint.h>

/* Sets the seed of each Lua state that is made from now on. `seed` must stay valid until the next call. NULL leaves the
 * choice to Lua. */
void plaza_lua_use_seed(const uint32_t *seed);

#endif
