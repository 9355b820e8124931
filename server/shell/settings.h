/* plaza-server's settings. docs/settings.md describes each. */
#ifndef PLAZA_SETTINGS_H
#define PLAZA_SETTINGS_H

#include "server/cli/options.h"
#include "server/core/room.h"

enum {
    PLAZA_MAX_CLIENTS = 200000,
    PLAZA_MAX_UPLOAD_HZ = 60,
    PLAZA_MAX_SNAPSHOT_HZ = 30,
};

typedef struct plaza_settings {
    plaza_option_text config, park, listen;
    bool allow_guests;
    plaza_room_config room;
    uint32_t log_level, stats_interval_s;
    bool check, help, version;
} plaza_settings;

/* Flags override the environment, which overrides the config file. `arguments` omits the program's name. */
plaza_status plaza_settings_load(plaza_settings *settings, int count, char *const *arguments, char *const *environment,
                                 FILE *warnings, plaza_error *error);

void plaza_settings_print_help(FILE *out);

#endif
