/* Park life on the stage. */
#ifndef PLAZA_TEST_LIFE_H
#define PLAZA_TEST_LIFE_H

#include "tests/support/stage.h"

/* The park of park_with, with a wall along x = 20, and the venue "Hall", whose zone is 6 m square about [0, 0, 20].
 * `rules` may be NULL. */
stage *life_open(const char *rules);
plaza_game *stage_life(void);

/* As SIGHUP would. The error is in `life_error`. */
plaza_status reload_rules(const char *rules);
extern plaza_error life_error;

/* Runs until its account is there too. */
actor *life_join(const char *name, float x, float z);

/* As a backend would, with arguments that are written as for json(). It runs until the command is over. */
PLAZA_PRINTF(2) plaza_status command(const char *name, const char *format, ...);
/* The last one's, compact and sorted, with single quotes. */
extern char command_result[8192];

/* Calls a function of <plaza/life.h> with these further arguments, and gives the request's number. */
#define ASK(self, function, ...) check_asked(plaza_client_##function((self)->client, __VA_ARGS__, &last_request, NULL))
uint64_t check_asked(plaza_status status);
extern uint64_t last_request;
#define FIELDS(...) (const plaza_field[]){__VA_ARGS__}, PLAZA_COUNT(((const plaza_field[]){__VA_ARGS__}))
#define NO_FIELDS NULL, 0

/* Runs until it has come. */
const parcel *await_reply(const actor *self, uint64_t request);
#define assert_reply(self, request, status, part)                                                                      \
    check_reply(await_reply(self, request), status, part, __FILE__, __LINE__)
void check_reply(const parcel *reply, plaza_status status, const char *part, const char *file, int line);

/* Of those that carried something. Fails the test if there is none. */
const parcel *last_parcel(const actor *self, uint32_t kind);

/* Of no type if there is none. */
plaza_field attribute_of(const actor *viewer, plaza_id id, const char *key);
plaza_field field_of(const parcel *carrier, const char *key);

/* Its name is "" if there is none. */
plaza_action action_of(const actor *viewer, plaza_id id);

int64_t items_of(const actor *self, const char *name);

/* Fails the test if the viewer has none of that name. */
plaza_prop prop_named(const actor *viewer, const char *name);

#endif
