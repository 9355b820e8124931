/* One table describes a program's options, and gives its flags, environment variables, JSON keys and help.
 * The option max_visible is --max-visible as a flag, and PLAZA_MAX_VISIBLE in the environment. */
#ifndef PLAZA_BASE_OPTIONS_H
#define PLAZA_BASE_OPTIONS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>

#include <plaza/base.h>

enum { PLAZA_MAX_OPTIONS = 64 };

typedef char plaza_option_text[4096];

typedef enum plaza_option_kind {
    PLAZA_OPTION_SWITCH, /* bool */
    PLAZA_OPTION_COUNT,  /* uint32_t */
    PLAZA_OPTION_NUMBER, /* double */
    PLAZA_OPTION_CHOICE, /* uint32_t: an index into the placeholder, which reads "a|b|c" */
    PLAZA_OPTION_TEXT,   /* plaza_option_text */
    PLAZA_OPTION_PATH,   /* plaza_option_text; in a JSON file, relative to that file, unless it is a URL or :memory: */
    PLAZA_OPTION_LIST,   /* plaza_option_text; each time that it is given adds to it, after a comma */
} plaza_option_kind;

typedef struct plaza_option {
    const char *name;
    size_t offset; /* Of its field in the program's struct. */
    const char *placeholder, *help;
    double min, max;
    plaza_option_kind kind;
    bool flag_only;
} plaza_option;

/* A row of a table. What follows the field is the placeholder and the help, and then any other members by name. */
#define PLAZA_OPTION(type, option, option_kind, field, ...)                                                            \
    { .kind = PLAZA_OPTION_##option_kind, .name = (option), .offset = offsetof(type, field), __VA_ARGS__ }

typedef struct plaza_options {
    const plaza_option *table;
    size_t count;
    void *values;
    bool given[PLAZA_MAX_OPTIONS];
} plaza_options;

/* Each function sets the values that its source has, and leaves the others. */
plaza_status plaza_options_from_flags(plaza_options *options, int count, char *const *arguments, plaza_error *error);
plaza_status plaza_options_from_file(plaza_options *options, const char *path, plaza_error *error);
/* `environment` is as `environ`. A variable that is nearly one of ours is reported on `warnings`, but is no error:
 * the environment is shared with other programs. */
plaza_status plaza_options_from_environment(plaza_options *options, char *const *environment, FILE *warnings,
                                            plaza_error *error);

/* Returns `status`. After a failure, it puts the name of the option or of its file before the error's message. */
plaza_status plaza_blame_option(const char *name, plaza_status status, plaza_error *error);

bool plaza_options_given(const plaza_options *options, const char *name);

/* Shows the present values as the defaults. */
void plaza_options_print_help(const plaza_options *options, FILE *out);

#endif
