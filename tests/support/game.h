/* Gameplay helpers for the stage. */
#ifndef PLAZA_TEST_GAME_H
#define PLAZA_TEST_GAME_H

#include "tests/support/stage.h"

/* The park of park_with, with a wall along x = 20, and the venue "Hall", whose zone is 6 m square about [0, 0, 20].
 * `rules` may be NULL. */
stage *game_open(const char *rules);
plaza_game *stage_game(void);

/* Reloads the rules, as SIGHUP would. The error is in `game_error`. */
plaza_status reload_rules(const char *rules);
extern plaza_error game_error;

/* Joins, and runs until the actor's account has loaded. */
actor *game_join(const char *name, float x, float z);

/* Runs a backend's command to completion. The arguments use single quotes, as json() expects. */
PLAZA_PRINTF(2) plaza_status command(const char *name, const char *format, ...);
/* The last command's result, compact and sorted, with single quotes. */
extern char command_result[8192];

/* Calls a function of <plaza/life.h> with these further arguments, and gives the request's number. */
#define ASK(self, function, ...) check_asked(plaza_client_##function((self)->client, __VA_ARGS__, &last_request, NULL))
uint64_t check_asked(plaza_status status);
extern uint64_t last_request;
#define FIELDS(...) (const plaza_field[]){__VA_ARGS__}, PLAZA_COUNT(((const plaza_field[]){__VA_ARGS__}))
#define NO_FIELDS NULL, 0

/* Runs until the reply has arrived. */
const received_event *await_reply(const actor *self, uint64_t request);
#define assert_reply(self, request, status, part)                                                                      \
    check_reply(await_reply(self, request), status, part, __FILE__, __LINE__)
void check_reply(const received_event *reply, plaza_status status, const char *part, const char *file, int line);

/* The last event of this kind that carried text or fields. Fails the test if there is none. */
const received_event *last_received(const actor *self, uint32_t kind);

/* These two return a field of no type if the key is missing. */
plaza_field attribute_of(const actor *viewer, plaza_id id, const char *key);
plaza_field field_of(const received_event *carrier, const char *key);

/* The action's name is "" if there is no action. */
plaza_action action_of(const actor *viewer, plaza_id id);

int64_t items_of(const actor *self, const char *name);

/* Fails the test if the viewer has no prop of that name. */
plaza_prop prop_named(const actor *viewer, const char *name);

#endif
