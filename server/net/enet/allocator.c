#include "server/net/enet/allocator.h"

#include <stdlib.h>

#include "protocol/enet/host.h"
#include "sim/base/alloc.h"
#include "sim/base/prefetch.h"

enum { FREE_LIST_CAPACITY = 2048, LISTS = 2, LOOK_AHEAD = 6 };

typedef struct header {
    alignas(max_align_t) size_t list; /* The index of its free list, or LISTS for a block of another size. */
} header;

/* An array, not a linked list, so that the next blocks can be prefetched. */
typedef struct free_list {
    size_t count;
    header *blocks[FREE_LIST_CAPACITY];
} free_list;

/* The small size holds an upload, and each of ENet's own structs. */
static const size_t sizes[LISTS] = {104, PLAZA_MTU};

static _Thread_local free_list free_lists[LISTS];

static void *allocate(size_t size) {
    size_t list = (size_t)(size > sizes[0]) + (size > sizes[1]);
    free_list *fitting = list < LISTS ? &free_lists[list] : NULL;
    if (fitting && fitting->count) {
        if (fitting->count > LOOK_AHEAD) {
            plaza_prefetch(fitting->blocks[fitting->count - LOOK_AHEAD], sizeof(header) + size);
        }
        return fitting->blocks[--fitting->count] + 1;
    }
    header *block = malloc(sizeof *block + (fitting ? sizes[list] : size));
    if (!block) return NULL;
    block->list = list;
    return block + 1;
}

static void release(void *memory) {
    if (!memory) return;
    header *block = (header *)memory - 1;
    free_list *list = block->list < LISTS ? &free_lists[block->list] : NULL;
    if (list && list->count < FREE_LIST_CAPACITY) {
        list->blocks[list->count++] = block;
    } else {
        free(block);
    }
}

/* ENet aborts by default. Its callers cope with NULL, by dropping a packet or refusing a peer. */
static void ignore_failure(void) {
}

void plaza_enet_allocator_install(void) {
    enet_initialize_with_callbacks(ENET_VERSION,
                                   &(ENetCallbacks){.malloc = allocate, .free = release, .no_memory = ignore_failure});
}

void plaza_enet_allocator_release(void) {
    for (free_list *list = free_lists; list < free_lists + PLAZA_COUNT(free_lists); list++) {
        while (list->count) free(list->blocks[--list->count]);
    }
}
