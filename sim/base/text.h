#ifndef PLAZA_TEXT_H
#define PLAZA_TEXT_H

#include <stdbool.h>
#include <stddef.h>

#include <plaza/base.h>

#include "sim/base/plain_text.h"

/* Copies as many whole characters as fit, and always terminates. */
void plaza_text_copy(char *to, size_t capacity, const char *from);

/* The encoding that a byte-order mark of UTF-16 announces, or NULL. */
const char *plaza_text_utf16_order(const void *data, size_t size);

/* Steps over UTF-8's byte-order mark. Fails if the text has a NUL. */
plaza_status plaza_text_trim(const char **text, size_t *size, plaza_error *error);

/* The candidate that `word` is probably a misspelling of, or NULL. Case is ignored, and '-' equals '_'. */
const char *plaza_text_closest(const char *word, const char *const *candidates, size_t count);

#endif
