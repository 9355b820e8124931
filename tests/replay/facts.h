/* What the server's messages mean, as a set of sentences such as "0 sees visitor 1 rest at 2.00 0.00 0.00 ...".
 * They leave out what a later server may do differently: ids, times, order, repetition and the wording of errors. */
#ifndef PLAZA_FACTS_H
#define PLAZA_FACTS_H

#include "tests/replay/replay_server.h"

void facts_forget(void);

/* A replay_server_listener. */
void facts_hear(uint32_t visitor, const uint8_t *data, size_t size);

bool facts_include(const char *fact);

/* Prints one fact a line, in the format of a recording. */
void facts_print(FILE *file);

#endif
