#include "sim/base/plain_text.h"

#include <stdint.h>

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
