#include "server/net/enet/allocator.h"

#include <stdlib.h>

#include "protocol/enet/host.h"
#include "sim/base/alloc.h"
#include "sim/base/prefetch.h"

enum { FREE_LIST_CAPACITY = 2048, LOOK_AHEAD = 6 };

typedef struct header {
    alignas(max_align_t) struct free_list *free_list; /* NULL for a block of another size. */
} header;

/* An array, not a linked list, so that the next blocks can be prefetched. */
typedef struct free_list {
    size_t size, count;
    header *blocks[FREE_LIST_CAPACITY];
} free_list;

/* The small size holds an upload, and each of ENet's own structs. */
static free_list free_lists[] = {{.size = 104}, {.size = PLAZA_MTU}};

static void *allocate(size_t size) {
    free_list *fitting = &free_lists[size > free_lists[0].size];
    if (size > fitting->size) fitting = NULL;
    if (fitting && fitting->count) {
        if (fitting->count > LOOK_AHEAD) {
            plaza_prefetch(fitting->blocks[fitting->count - LOOK_AHEAD], sizeof(header) + size);
        }
        return fitting->blocks[--fitting->count] + 1;
    }
    header *block = malloc(sizeof *block + (fitting ? fitting->size : size));
    if (!block) return NULL;
    block->free_list = fitting;
    return block + 1;
}

static void release(void *memory) {
    if (!memory) return;
    header *block = (header *)memory - 1;
    if (block->free_list && block->free_list->count < FREE_LIST_CAPACITY) {
        block->free_list->blocks[block->free_list->count++] = block;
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
