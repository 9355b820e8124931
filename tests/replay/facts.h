/* What the server's messages mean, as a set of sentences such as "0 sees visitor 1 rest at 2.00 0.00 0.00 ...".
 * They leave out what a later server may do differently: ids, times, order, repetition and the wording of errors. */
#ifndef PLAZA_FACTS_H
#define PLAZA_FACTS_H

#include "tests/replay/booth.h"

void facts_forget(void);

/* A booth_listener. */
void facts_hear(uint32_t visitor, const uint8_t *data, size_t size);

bool facts_include(const char *fact);

/* Each on a line, as a recording has them. */
void facts_print(FILE *file);

#endif
