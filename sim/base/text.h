#ifndef PLAZA_TEXT_H
#define PLAZA_TEXT_H

#include <stdbool.h>
#include <stddef.h>

#include <plaza/base.h>

/* Whether the text is UTF-8 of at most `max_bytes` without control characters, and so safe in a log or a terminal. */
bool plaza_text_is_plain(const char *text, size_t max_bytes);

/* Replaces every byte that keeps the text from being plain with '?'. */
void plaza_text_clean(char *text);

/* Copies as many whole characters as fit, and always terminates. */
void plaza_text_copy(char *to, size_t capacity, const char *from);

/* The bytes of a text file as terminated UTF-8, which the caller frees with free() even on failure. A byte-order mark
 * is dropped, and UTF-16 that has one is converted. `size` becomes the text's. */
plaza_status plaza_text_decode(const void *data, size_t *size, char **text, plaza_error *error);

/* The candidate that `word` is probably a misspelling of, or NULL. Case is ignored, and '-' equals '_'. */
const char *plaza_text_closest(const char *word, const char *const *candidates, size_t count);

#endif
