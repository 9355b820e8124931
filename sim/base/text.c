#include "sim/base/text.h"

#include <stdint.h>
#include <string.h>

#include "sim/base/status.h"

void plaza_text_copy(char *to, size_t capacity, const char *from) {
    size_t length = strlen(from);
    if (length >= capacity) {
        length = capacity - 1;
        while (length > 0 && (from[length] & 0xC0) == 0x80) length--;
    }
    memcpy(to, from, length);
    to[length] = '\0';
}

enum { LONGEST_WORD = 40 };

static int fold(char c) {
    if (c == '-') return '_';
    return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c;
}

static size_t smaller(size_t a, size_t b) {
    return a < b ? a : b;
}

static size_t edit_distance(const char *a, const char *b) {
    size_t row[LONGEST_WORD + 1], length = strlen(b);
    if (length > LONGEST_WORD) return SIZE_MAX;
    for (size_t j = 0; j <= length; j++) row[j] = j;
    for (; *a; a++) {
        size_t diagonal = row[0]++;
        for (size_t j = 1; j <= length; j++) {
            size_t replaced = diagonal + (fold(*a) != fold(b[j - 1]));
            diagonal = row[j];
            row[j] = smaller(replaced, smaller(row[j], row[j - 1]) + 1);
        }
    }
    return row[length];
}

const char *plaza_text_closest(const char *word, const char *const *candidates, size_t count) {
    const char *best = NULL;
    size_t best_distance = strlen(word) < 4 ? 2 : 3;
    for (size_t i = 0; i < count; i++) {
        size_t distance = edit_distance(word, candidates[i]);
        if (distance < best_distance) {
            best = candidates[i];
            best_distance = distance;
        }
    }
    return best;
}

const char *plaza_text_utf16_order(const void *data, size_t size) {
    if (size >= 2 && memcmp(data, "\xFF\xFE", 2) == 0) return "UTF-16LE";
    return size >= 2 && memcmp(data, "\xFE\xFF", 2) == 0 ? "UTF-16BE" : NULL;
}

plaza_status plaza_text_trim(const char **text, size_t *size, plaza_error *error) {
    size_t mark = *size >= 3 && memcmp(*text, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0;
    *text += mark;
    *size -= mark;
    const char *nul = *size ? memchr(*text, 0, *size) : NULL;
    return nul ? PLAZA_FAIL(error, PLAZA_ERR_FILE, "is not UTF-8 text: byte %zu is NUL", (size_t)(nul - *text))
               : PLAZA_OK;
}
