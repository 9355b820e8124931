/* The events that one stage of the tick leaves for the next. */
#ifndef PLAZA_BASE_EVENT_LIST_H
#define PLAZA_BASE_EVENT_LIST_H

#include <stdbool.h>

#include "sim/base/alloc.h"

/* Part of the list is reserved for events that must not be lost, such as the end of a session. */
typedef struct plaza_event_list {
    void *events;
    uint32_t count, capacity, reserved;
} plaza_event_list;

/* `reserved` bounds the essential events of one tick. Returns false when out of memory. */
static inline bool plaza_event_list_init(plaza_event_list *list, const plaza_allocator *allocator, uint32_t reserved,
                                         size_t size) {
    *list = (plaza_event_list){.capacity = 2 * reserved + 64, .reserved = reserved};
    list->events = plaza_alloc(allocator, list->capacity, size);
    return list->events != NULL;
}

/* Makes space for one event that is not essential. Returns false when out of memory. */
static inline bool plaza_event_list_grow(plaza_event_list *list, const plaza_allocator *allocator, size_t size) {
    if (list->count + list->reserved < list->capacity) return true;
    void *grown = plaza_reserve(allocator, list->events, &list->capacity, list->count + list->reserved + 1, size);
    if (grown) list->events = grown;
    return grown != NULL;
}

#endif
