#include "sim/base/text.h"

#include <stdint.h>
#include <string.h>

#include "sim/base/status.h"

/* The length of the character at `text`, or 0 if it is malformed or a control character. */
static size_t plain_character(const char *text) {
    static const uint32_t smallest[] = {[2] = 0xA0, [3] = 0x800, [4] = 0x10000}; /* 0x80 to 0x9F are controls. */
    const unsigned char *bytes = (const unsigned char *)text;
    if (bytes[0] < 0x80) return bytes[0] >= 0x20 && bytes[0] != 0x7F;
    if (bytes[0] < 0xC0 || bytes[0] >= 0xF8) return 0;
    size_t length = 2U + (bytes[0] >= 0xE0) + (bytes[0] >= 0xF0);
    uint32_t code = bytes[0] & (0x7FU >> length);
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xC0) != 0x80) return 0;
        code = code << 6 | (bytes[i] & 0x3FU);
    }
    bool surrogate = code >= 0xD800 && code <= 0xDFFF;
    /* These characters break a line, or turn the direction of the text that follows. */
    bool steers = (code >= 0x2028 && code <= 0x202E) || (code >= 0x2066 && code <= 0x2069);
    return code >= smallest[length] && code <= 0x10FFFF && !surrogate && !steers ? length : 0;
}

bool plaza_text_is_plain(const char *text, size_t max_bytes) {
    size_t at = 0;
    while (text[at] && at <= max_bytes) {
        size_t length = plain_character(text + at);
        if (length == 0) return false;
        at += length;
    }
    return at <= max_bytes;
}

void plaza_text_clean(char *text) {
    while (*text) {
        size_t length = plain_character(text);
        if (length == 0) *text = '?';
        text += length ? length : 1;
    }
}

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
