/* What the server answers over HTTP. It knows nothing of sockets. docs/admin-api.md describes each route. */
#ifndef PLAZA_ADMIN_ROUTES_H
#define PLAZA_ADMIN_ROUTES_H

#include "server/admin/api.h"

typedef struct plaza_http_response {
    unsigned status;
    const char *type;
    const char *allow; /* The methods of the path, with a status of 405. */
    char *body;        /* The caller frees it with free(). NULL when out of memory. */
    size_t size;
    json_t *promise; /* While it is not NULL, the rest is yet to come. The caller holds this reference. */
} plaza_http_response;

plaza_http_response plaza_route(plaza_fleet *fleet, const plaza_http_request *request);

/* Completes a response whose promise has been kept. With `overdue` it does so in any case. */
void plaza_http_response_advance(plaza_http_response *response, bool overdue);

/* As JSON, like the routes' own. */
plaza_http_response plaza_http_refusal(unsigned status, const plaza_error *error);

#endif
