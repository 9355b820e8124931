#include "server/base/options.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "server/base/file.h"
#include "sim/base/text.h"
#include "sim/json/reader.h"

enum { MAX_CONFIG_SIZE = 1000000, MAX_OPTION_NAME = 48 };

typedef enum source { FLAG, VARIABLE, KEY } source;

/* The options' names as one source spells them. */
typedef struct option_names {
    char text[PLAZA_MAX_OPTIONS][MAX_OPTION_NAME];
    const char *names[PLAZA_MAX_OPTIONS];
    const plaza_option *options[PLAZA_MAX_OPTIONS];
    size_t count;
} option_names;

static void format_names(const plaza_options *options, source from, option_names *out) {
    static const char *const prefixes[] = {[FLAG] = "--", [VARIABLE] = "PLAZA_", [KEY] = ""};
    out->count = 0;
    for (const plaza_option *option = options->table; option < options->table + options->count; option++) {
        if (option->flag_only && from != FLAG) continue;
        char *text = out->text[out->count];
        snprintf(text, MAX_OPTION_NAME, "%s%s", prefixes[from], option->name);
        for (char *at = text; *at; at++) {
            if (from == FLAG && *at == '_') *at = '-';
            if (from == VARIABLE) *at = (char)toupper(*at);
        }
        out->names[out->count] = text;
        out->options[out->count++] = option;
    }
}

static const plaza_option *find(const option_names *known, const char *name) {
    for (size_t i = 0; i < known->count; i++) {
        if (strcmp(known->names[i], name) == 0) return known->options[i];
    }
    return NULL;
}

/* Splits "name=value". Returns the value, or NULL if there is no '='. */
static const char *split(const char *text, char name[MAX_OPTION_NAME]) {
    size_t length = strcspn(text, "=");
    plaza_text_copy(name, length < MAX_OPTION_NAME ? length + 1 : MAX_OPTION_NAME, text);
    return text[length] ? text + length + 1 : NULL;
}

static void *field(const plaza_options *options, const plaza_option *option) {
    return (char *)options->values + option->offset;
}

static const char *next_choice(const char *choice) {
    choice += strcspn(choice, "|");
    return *choice ? choice + 1 : choice;
}

static plaza_status set_number(plaza_options *options, const plaza_option *option, const char *text,
                               plaza_error *error) {
    bool whole = option->kind == PLAZA_OPTION_COUNT;
    char *end = NULL;
    double value = strtod(text, &end);
    if (end == text || *end || !(value >= option->min && value <= option->max) || (whole && value != floor(value))) {
        return PLAZA_FAIL(error, PLAZA_ERR_CONFIG, "must be a %snumber from %.10g to %.10g, not \"%s\"",
                          whole ? "whole " : "", option->min, option->max, text);
    }
    if (whole) {
        *(uint32_t *)field(options, option) = (uint32_t)value;
    } else {
        *(double *)field(options, option) = value;
    }
    return PLAZA_OK;
}

static plaza_status choose(const char *choices, const char *text, uint32_t *index, plaza_error *error) {
    *index = 0;
    for (const char *choice = choices; *choice; choice = next_choice(choice), ++*index) {
        size_t length = strcspn(choice, "|");
        if (strlen(text) == length && strncasecmp(choice, text, length) == 0) return PLAZA_OK;
    }
    return PLAZA_FAIL(error, PLAZA_ERR_CONFIG, "must be one of %s, not \"%s\"", choices, text);
}

static plaza_status set(plaza_options *options, const plaza_option *option, const char *text, plaza_error *error) {
    options->given[option - options->table] = true;
    if (option->kind == PLAZA_OPTION_COUNT || option->kind == PLAZA_OPTION_NUMBER) {
        return set_number(options, option, text, error);
    }
    if (option->kind == PLAZA_OPTION_CHOICE) return choose(option->placeholder, text, field(options, option), error);
    if (option->kind == PLAZA_OPTION_SWITCH) {
        uint32_t index;
        plaza_status status = choose("false|true|0|1|no|yes", text, &index, error);
        *(bool *)field(options, option) = index % 2;
        return status;
    }
    char *value = field(options, option);
    size_t kept = option->kind == PLAZA_OPTION_LIST && *value ? strlen(value) + 1 : 0;
    if (!*text || kept + strlen(text) >= sizeof(plaza_option_text)) {
        return PLAZA_FAIL(error, PLAZA_ERR_CONFIG, "is %s", *text ? "too long" : "empty");
    }
    if (kept) value[kept - 1] = ',';
    plaza_text_copy(value + kept, sizeof(plaza_option_text) - kept, text);
    return PLAZA_OK;
}

plaza_status plaza_options_from_flags(plaza_options *options, int count, char *const *arguments, plaza_error *error) {
    option_names known;
    format_names(options, FLAG, &known);
    for (int i = 0; i < count; i++) {
        char name[MAX_OPTION_NAME];
        const char *value = split(strcmp(arguments[i], "-h") == 0 ? "--help" : arguments[i], name);
        const plaza_option *option = find(&known, name);
        if (!option && *name != '-') {
            return PLAZA_FAIL(error, PLAZA_ERR_CONFIG, "\"%s\" needs an option before it; see --help", arguments[i]);
        }
        const char *closest = option ? NULL : plaza_text_closest(name, known.names, known.count);
        if (closest) return PLAZA_FAIL(error, PLAZA_ERR_CONFIG, "unknown option %s; did you mean %s?", name, closest);
        if (!option) return PLAZA_FAIL(error, PLAZA_ERR_CONFIG, "unknown option %s; see --help", arguments[i]);
        if (!value && option->kind == PLAZA_OPTION_SWITCH) value = "true";
        if (!value && i + 1 < count && strncmp(arguments[i + 1], "--", 2) != 0) value = arguments[++i];
        if (!value) return PLAZA_FAIL(error, PLAZA_ERR_CONFIG, "%s needs a value: %s", name, option->placeholder);
        plaza_status status = set(options, option, value, error);
        if (status != PLAZA_OK) return plaza_blame_option(name, status, error);
    }
    return PLAZA_OK;
}

plaza_status plaza_options_from_environment(plaza_options *options, char *const *environment, FILE *warnings,
                                            plaza_error *error) {
    option_names known;
    format_names(options, VARIABLE, &known);
    for (; *environment; environment++) {
        char name[MAX_OPTION_NAME];
        const char *value = split(*environment, name);
        if (!value || !*value || strncmp(name, "PLAZA_", 6) != 0) continue;
        const plaza_option *option = find(&known, name);
        plaza_status status = option ? set(options, option, value, error) : PLAZA_OK;
        if (status != PLAZA_OK) return plaza_blame_option(name, status, error);
        /* Kubernetes sets PLAZA_PORT for a service named plaza, and that is no misspelling of PLAZA_PARK. */
        if (option || !warnings || strcmp(name, "PLAZA_PORT") == 0) continue;
        const char *closest = plaza_text_closest(name, known.names, known.count);
        if (closest) fprintf(warnings, "warning: %s is no setting and is ignored; did you mean %s?\n", name, closest);
    }
    return PLAZA_OK;
}

static void set_from_json(plaza_options *options, const plaza_option *option, const plaza_json *node,
                          const char *file_path) {
    char text[2 * sizeof(plaza_option_text)];
    if (option->kind == PLAZA_OPTION_SWITCH) {
        snprintf(text, sizeof text, "%d", plaza_json_bool(node, false));
    } else if (option->kind == PLAZA_OPTION_COUNT || option->kind == PLAZA_OPTION_NUMBER) {
        snprintf(text, sizeof text, "%.15g", plaza_json_number(node, option->min, option->max, option->min));
    } else {
        const char *value = plaza_json_string(node, ""), *slash = strrchr(file_path, '/');
        bool relative = option->kind == PLAZA_OPTION_PATH && slash && *value && *value != '/' && *value != ':' &&
                        !strstr(value, "://");
        snprintf(text, sizeof text, "%.*s%s", relative ? (int)(slash - file_path + 1) : 0, file_path, value);
    }
    plaza_error error;
    if (set(options, option, text, &error) != PLAZA_OK) plaza_json_fail(node, "%s", error.message);
}

plaza_status plaza_options_from_file(plaza_options *options, const char *path, plaza_error *error) {
    plaza_text_file file;
    plaza_status status = plaza_read_text_file(path, MAX_CONFIG_SIZE, &file, error);
    if (status != PLAZA_OK) return status;
    option_names known;
    format_names(options, KEY, &known);
    plaza_json_document document;
    plaza_json root = plaza_json_open(&document, file.text, file.size, error);
    free(file.text);
    plaza_json_expect_keys(&root, known.names, known.count);
    for (size_t i = 0; i < known.count; i++) {
        plaza_json node = plaza_json_optional(&root, known.names[i]);
        if (node.value) set_from_json(options, known.options[i], &node, path);
    }
    return plaza_blame_option(path, plaza_json_close(&document), error);
}

plaza_status plaza_blame_option(const char *name, plaza_status status, plaza_error *error) {
    if (status != PLAZA_OK) plaza_error_prefix(error, name);
    return status;
}

bool plaza_options_given(const plaza_options *options, const char *name) {
    for (size_t i = 0; i < options->count; i++) {
        if (strcmp(options->table[i].name, name) == 0) return options->given[i];
    }
    return false;
}

static void print_default(const plaza_options *options, const plaza_option *option, FILE *out) {
    const void *value = field(options, option);
    if (option->kind == PLAZA_OPTION_COUNT && *(const uint32_t *)value) {
        fprintf(out, " (default %u)", *(const uint32_t *)value);
    } else if (option->kind == PLAZA_OPTION_NUMBER && *(const double *)value != 0) {
        fprintf(out, " (default %g)", *(const double *)value);
    } else if (option->kind == PLAZA_OPTION_TEXT && *(const char *)value) {
        fprintf(out, " (default %s)", (const char *)value);
    } else if (option->kind == PLAZA_OPTION_CHOICE) {
        const char *choice = option->placeholder;
        for (uint32_t i = 0; i < *(const uint32_t *)value; i++) choice = next_choice(choice);
        fprintf(out, " (default %.*s)", (int)strcspn(choice, "|"), choice);
    }
}

void plaza_options_print_help(const plaza_options *options, FILE *out) {
    enum { COLUMN = 28 };
    option_names known;
    format_names(options, FLAG, &known);
    for (size_t i = 0; i < known.count; i++) {
        const plaza_option *option = known.options[i];
        const char *placeholder = option->kind == PLAZA_OPTION_SWITCH ? "" : option->placeholder;
        int width = fprintf(out, "  %s %s", known.names[i], placeholder);
        bool fits = width < COLUMN;
        fprintf(out, "%s%*s%s", fits ? "" : "\n", fits ? COLUMN - width : COLUMN, "", option->help);
        print_default(options, option, out);
        fputc('\n', out);
    }
}
