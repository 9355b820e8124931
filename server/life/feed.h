/* Events for the backend. They are published in order, and wait in memory while Redis cannot take them. */
#ifndef PLAZA_LIFE_FEED_H
#define PLAZA_LIFE_FEED_H

#include "server/life/state.h"

/* Sets the event's "id", "type" and "park". It does nothing without a stream. */
void plaza_feed_add(plaza_life *life, const char *type, json_t *event);

void plaza_feed_advance(plaza_life *life);
void plaza_feed_release(plaza_life *life);

plaza_command_handler plaza_command_emit;

#endif
