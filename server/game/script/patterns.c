/* Lua's matcher backtracks in C, where no hook can stop it, so its worst case is worked out beforehand.
 * An item that repeats multiplies the cost of what follows it by the number of lengths that it may try, which is at
 * most its longest run in the subject. Two facts keep that product small for everyday patterns: a try ends at once
 * unless the next byte suits the next item, and nothing is tried twice ahead of a tail that cannot fail. */

#include <ctype.h>
#include <string.h>

#include "server/game/script/internal.h"
#include "sim/base/vec.h"

enum { MAX_PATTERN = 1024 }; /* Bounds the recursion of read_tail. */

typedef struct piece {
    const uint8_t *at, *end;
} piece;

typedef enum item_kind { CLASS, CAPTURE, END, FRONTIER, SPAN } item_kind; /* A span is %bxy or a back-reference. */

typedef struct item {
    item_kind kind;
    piece class;    /* The class of the item's first byte, as the pattern spells it. */
    uint8_t repeat; /* One of "*+-?", or 0. */
} item;

/* What is known of a pattern from some item to its end. */
typedef struct tail {
    double steps; /* Of one attempt. */
    piece first;  /* An attempt at a byte outside this class fails at once. Empty if every attempt does. */
    bool always_matches, matches_at_end;
} tail;

typedef struct estimate {
    piece subject;
    double size, enough;
    double once; /* Steps that are not taken again for each attempt. */
} estimate;

static const uint8_t dot[] = ".";
static const piece any = {dot, dot + 1};

static bool escape_holds(uint8_t letter, uint8_t byte) {
    bool holds = false;
    switch (tolower(letter)) {
    case 'a': holds = isalpha(byte); break;
    case 'c': holds = iscntrl(byte); break;
    case 'd': holds = isdigit(byte); break;
    case 'g': holds = isgraph(byte); break;
    case 'l': holds = islower(byte); break;
    case 'p': holds = ispunct(byte); break;
    case 's': holds = isspace(byte); break;
    case 'u': holds = isupper(byte); break;
    case 'w': holds = isalnum(byte); break;
    case 'x': holds = isxdigit(byte); break;
    case 'z': holds = byte == 0; break;
    default: return letter == byte;
    }
    return isupper(letter) ? !holds : holds;
}

/* `set` is what stands between the brackets. */
static bool set_holds(piece set, uint8_t byte) {
    bool is_negated = *set.at == '^', holds = false;
    for (const uint8_t *at = set.at + is_negated; at < set.end && !holds; at++) {
        if (*at == '%') {
            holds = escape_holds(*++at, byte);
        } else if (set.end - at > 2 && at[1] == '-') {
            holds = at[0] <= byte && byte <= at[2];
            at += 2;
        } else {
            holds = *at == byte;
        }
    }
    return holds != is_negated;
}

static bool class_holds(piece class, uint8_t byte) {
    if (class.end - class.at < 2) return class.at < class.end && (*class.at == '.' || *class.at == byte);
    if (*class.at == '%') return escape_holds(class.at[1], byte);
    return set_holds((piece){class.at + 1, class.end - 1}, byte);
}

static double test_steps(piece class) {
    return 1 + (double)(class.end - class.at) / 4;
}

static bool skip(piece *pattern, uint8_t byte) {
    bool is_next = pattern->at < pattern->end && *pattern->at == byte;
    pattern->at += is_next;
    return is_next;
}

static void skip_character(piece *pattern) {
    skip(pattern, '%');
    pattern->at += pattern->at < pattern->end;
}

/* A malformed class may be read in any way, since the matcher raises an error when it gets there. */
static piece take_class(piece *pattern) {
    const uint8_t *start = pattern->at;
    bool is_set = skip(pattern, '[');
    if (is_set) skip(pattern, '^');
    skip_character(pattern);
    while (is_set && pattern->at < pattern->end && !skip(pattern, ']')) skip_character(pattern);
    return (piece){start, pattern->at};
}

static item take_item(piece *pattern) {
    if (skip(pattern, '(') || skip(pattern, ')')) return (item){.kind = CAPTURE};
    if (pattern->end - pattern->at == 1 && skip(pattern, '$')) return (item){END, {dot, dot}, 0};
    piece class = take_class(pattern);
    uint8_t letter = class.end - class.at == 2 && *class.at == '%' ? class.at[1] : 0;
    if (letter == 'f') return (item){FRONTIER, take_class(pattern), 0};
    if (isdigit(letter)) return (item){SPAN, any, 0};
    if (letter == 'b' && pattern->end - pattern->at >= 2) {
        pattern->at += 2;
        return (item){SPAN, {pattern->at - 2, pattern->at - 1}, 0};
    }
    bool repeats = pattern->at < pattern->end && *pattern->at && strchr("*+-?", *pattern->at);
    return (item){CLASS, class, repeats ? *pattern->at++ : 0};
}

/* The steps of trying `rest` after each length of a run of the class. */
static double backtracking_steps(estimate *so_far, piece class, const tail *rest) {
    double each = test_steps(class) + test_steps(rest->first);
    so_far->once += so_far->size * each;
    if (so_far->once > so_far->enough) return 0;
    uint32_t run = 0, longest = 0, suitable = 0, most_suitable = 0;
    for (const uint8_t *at = so_far->subject.at; at < so_far->subject.end; at++) {
        bool holds = class_holds(class, *at);
        run = holds ? run + 1 : 0;
        suitable = holds ? suitable + class_holds(rest->first, *at) : 0;
        longest = PLAZA_MAX(longest, run);
        most_suitable = PLAZA_MAX(most_suitable, suitable);
    }
    return (longest + 1) * each + (most_suitable + 1) * rest->steps;
}

static tail prepend_repeat(estimate *so_far, item head, tail rest) {
    bool takes_anything = *head.class.at == '.' && head.repeat != '?';
    bool settles = rest.always_matches || (takes_anything && rest.matches_at_end);
    double steps = test_steps(head.class);
    if (!settles) {
        steps += head.repeat == '?' ? 2 * rest.steps : backtracking_steps(so_far, head.class, &rest);
    } else if (head.repeat == '-' && !rest.always_matches) {
        double search = backtracking_steps(so_far, head.class, &rest); /* The search ends at the subject's end. */
        so_far->once += search;
    } else {
        so_far->once += so_far->size * steps; /* What the item scans is part of a match, and matches do not overlap. */
        steps += rest.steps;
    }
    if (head.repeat == '+') return (tail){steps, head.class, false, false};
    return (tail){steps, any, settles, rest.matches_at_end};
}

static tail read_tail(estimate *so_far, piece pattern) {
    if (pattern.at == pattern.end) return (tail){1, any, true, true};
    item head = take_item(&pattern);
    tail rest = read_tail(so_far, pattern);
    if (head.repeat) return prepend_repeat(so_far, head, rest);
    if (head.kind == CAPTURE) return (tail){rest.steps + 1, rest.first, rest.always_matches, rest.matches_at_end};
    double steps = head.kind == SPAN ? so_far->size : test_steps(head.class);
    return (tail){rest.steps + steps, head.class, false, head.kind == END};
}

double plaza_pattern_steps(lua_State *lua, bool may_anchor, double enough) {
    size_t size, pattern_size;
    const uint8_t *subject = (const uint8_t *)luaL_checklstring(lua, 1, &size);
    const uint8_t *start = (const uint8_t *)luaL_checklstring(lua, 2, &pattern_size);
    luaL_argcheck(lua, pattern_size <= MAX_PATTERN, 2, "a pattern may have 1,024 bytes");
    piece pattern = {start, start + pattern_size};
    estimate so_far = {{subject, subject + size}, (double)size, enough, (double)pattern_size};
    bool is_anchored = may_anchor && skip(&pattern, '^');
    tail whole = read_tail(&so_far, pattern);
    double steps = is_anchored ? whole.steps : backtracking_steps(&so_far, any, &whole);
    return steps + so_far.once;
}
