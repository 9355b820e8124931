/* The park's script: loading it, running its handlers, and giving it the commands. */
#ifndef PLAZA_LIFE_RULES_H
#define PLAZA_LIFE_RULES_H

#include "server/life/events.h"

bool plaza_rules_handle(const plaza_life *life, plaza_event_kind kind);

/* As plaza_sandbox_handle. Returns false after logging an error. */
bool plaza_rules_run(plaza_life *life, plaza_event_kind kind, const json_t *event, json_t *results[2]);

/* Whether a script has given the definitions. */
bool plaza_rules_define(const plaza_life *life);

/* The script's state as a text, for `inherited`. NULL if there is no script, or after setting the error. */
json_t *plaza_rules_save(plaza_life *life, plaza_error *error);

size_t plaza_rules_memory(const plaza_life *life);
void plaza_rules_release(plaza_life *life);

#endif
