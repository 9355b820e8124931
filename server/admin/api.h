/* The routes that need a token. */
#ifndef PLAZA_ADMIN_API_H
#define PLAZA_ADMIN_API_H

#include "server/fleet/state.h"
#include "sim/json/reader.h"

enum { PLAZA_ADMIN_PAGE = 500 }; /* Entries of a list. About two milliseconds of the loop's time. */

/* The texts are never NULL. */
typedef struct plaza_http_request {
    const char *method, *path, *authorization;
    const char *account, *cursor; /* From the query, as is `room`. */
    const char *body;
    size_t body_size;
    const char *from; /* For the log. */
    const char *room;
} plaza_http_request;

typedef struct plaza_admin_call {
    plaza_fleet *fleet;
    const plaza_http_request *request;
    plaza_json body;          /* An object. */
    json_t *result, *promise; /* A handler that succeeds sets one of these. */
    plaza_error *error;
} plaza_admin_call;

/* A handler that fails has changed nothing. */
typedef plaza_status plaza_admin_handler(plaza_admin_call *call);

plaza_admin_handler plaza_admin_people, plaza_admin_kick, plaza_admin_bans, plaza_admin_ban, plaza_admin_unban,
    plaza_admin_rates, plaza_admin_set_rates, plaza_admin_presence, plaza_admin_fleet, plaza_admin_command;
plaza_admin_handler plaza_admin_crowd, plaza_admin_layout; /* In map.c. */

plaza_status plaza_admin_read_cursor(const plaza_admin_call *call, uint32_t *cursor);

#endif
