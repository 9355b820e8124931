#include "server/net/enet/allocator.h"

#include <stdlib.h>

#include "protocol/enet/host.h"
#include "sim/base/alloc.h"
#include "sim/base/prefetch.h"

enum { SHELF_CAPACITY = 2048, LOOK_AHEAD = 6 };

typedef struct header {
    alignas(max_align_t) struct shelf *shelf; /* NULL for a block of another size. */
} header;

/* An array and not a list, so that the blocks which come next can be fetched ahead of time. */
typedef struct shelf {
    size_t size, count;
    header *blocks[SHELF_CAPACITY];
} shelf;

/* The small size holds an upload, and each of ENet's own structs. */
static shelf shelves[] = {{.size = 104}, {.size = PLAZA_MTU}};

static void *take(size_t size) {
    shelf *fitting = &shelves[size > shelves[0].size];
    if (size > fitting->size) fitting = NULL;
    if (fitting && fitting->count) {
        if (fitting->count > LOOK_AHEAD) {
            plaza_prefetch(fitting->blocks[fitting->count - LOOK_AHEAD], sizeof(header) + size);
        }
        return fitting->blocks[--fitting->count] + 1;
    }
    header *block = malloc(sizeof *block + (fitting ? fitting->size : size));
    if (!block) return NULL;
    block->shelf = fitting;
    return block + 1;
}

static void give_back(void *memory) {
    if (!memory) return;
    header *block = (header *)memory - 1;
    if (block->shelf && block->shelf->count < SHELF_CAPACITY) {
        block->shelf->blocks[block->shelf->count++] = block;
    } else {
        free(block);
    }
}

/* ENet aborts by default. Its callers cope with NULL, by dropping a packet or refusing a peer. */
static void carry_on(void) {
}

void plaza_enet_allocator_install(void) {
    enet_initialize_with_callbacks(ENET_VERSION,
                                   &(ENetCallbacks){.malloc = take, .free = give_back, .no_memory = carry_on});
}

void plaza_enet_allocator_release(void) {
    for (shelf *home = shelves; home < shelves + PLAZA_COUNT(shelves); home++) {
        while (home->count) free(home->blocks[--home->count]);
    }
}
