/* Lua's matcher backtracks in C, where no hook can stop it. So its worst case is worked out beforehand: each repeated
 * item can try every length up to its longest run in the subject, and all that follows is tried again for each. */
#include <ctype.h>
#include <string.h>

#include "server/sandbox/internal.h"

static bool is_of_class(int byte, int class) {
    static const char letters[] = "acdglpsuwx";
    static int (*const tests[])(int) = {isalpha, iscntrl, isdigit, isgraph, islower,
                                        ispunct, isspace, isupper, isalnum, isxdigit};
    const char *letter = class ? strchr(letters, tolower(class)) : NULL;
    return letter ? (tests[letter - letters](byte) != 0) != (isupper(class) != 0) : byte == class;
}

static bool is_in_set(int byte, const uint8_t *at, const uint8_t *end) {
    bool negated = *at == '^';
    for (at += negated; at < end; at++) {
        bool escaped = *at == '%' && at + 1 < end, range = !escaped && at + 2 < end && at[1] == '-';
        if (escaped ? is_of_class(byte, at[1]) : byte >= at[0] && byte <= at[range ? 2 : 0]) return !negated;
        at += escaped + 2 * range;
    }
    return negated;
}

/* Of an item that matches one byte. */
static const uint8_t *end_of_item(const uint8_t *at, const uint8_t *end) {
    if (*at != '[') return at + (*at == '%' && at + 1 < end ? 2 : 1);
    at += at + 1 < end && at[1] == '^' ? 2 : 1;
    for (bool first = true; at < end && (first || *at != ']'); first = false) at += *at == '%' && at + 1 < end ? 2 : 1;
    return at < end ? at + 1 : end;
}

static size_t longest_run(const uint8_t *item, const uint8_t *item_end, const uint8_t *subject, size_t size) {
    size_t longest = 0, run = 0;
    for (size_t i = 0; i < size; i++) {
        bool matches = *item == '.' || subject[i] == *item;
        if (*item == '%') matches = is_of_class(subject[i], item_end[-1]);
        if (*item == '[') matches = is_in_set(subject[i], item + 1, item_end - 1);
        run = matches ? run + 1 : 0;
        if (run > longest) longest = run;
    }
    return longest;
}

double plaza_pattern_cost(const char *pattern, size_t pattern_size, const char *subject, size_t size, bool may_anchor) {
    const double hopeless = 1e12;
    const uint8_t *at = (const uint8_t *)pattern, *end = at + pattern_size;
    bool anchored = may_anchor && at < end && *at == '^';
    double ways = anchored ? 1 : (double)size + 1, steps = 0;
    if ((double)pattern_size * (double)size > 1e8) return hopeless; /* Even the estimate would take too long. */
    for (at += anchored; at < end && steps < hopeless;) {
        int escaped = *at == '%' && at + 1 < end ? at[1] : 0;
        if (escaped == 'b' || isdigit(escaped)) { /* These may scan the whole subject, but never try again. */
            steps += ways * (double)size;
            at += escaped == 'b' && end - at >= 4 ? 4 : 2;
            continue;
        }
        const uint8_t *item = at;
        at = end_of_item(at, end);
        double width = (double)(at - item);
        if (at < end && *at && strchr("*+-?", *at) && *item != '(' && *item != ')') {
            ways *= *at == '?' ? 2 : (double)longest_run(item, at, (const uint8_t *)subject, size) + 1;
            at++;
        }
        steps += ways * width;
    }
    return steps + ways;
}
