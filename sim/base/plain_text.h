/* Plain text: valid UTF-8 without control characters. */
#ifndef PLAZA_BASE_PLAIN_TEXT_H
#define PLAZA_BASE_PLAIN_TEXT_H

#include <stdbool.h>
#include <stddef.h>

/* Whether the text is UTF-8 of at most `max_bytes` without control characters, and so safe in a log or a terminal. */
bool plaza_text_is_plain(const char *text, size_t max_bytes);

/* Replaces every byte that keeps the text from being plain with '?'. */
void plaza_text_clean(char *text);

#endif
