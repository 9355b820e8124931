/* What the server answers over HTTP. It knows nothing of sockets. docs/admin-api.md describes each route. */
#ifndef PLAZA_ADMIN_ROUTES_H
#define PLAZA_ADMIN_ROUTES_H

#include "server/app/server.h"

/* The texts are never NULL. */
typedef struct plaza_http_request {
    const char *method, *path, *authorization;
    const char *account, *cursor; /* From the query, as is `room`. */
    const char *body;
    size_t body_size;
    const char *from; /* For the log. */
    const char *room;
} plaza_http_request;

typedef struct plaza_http_response {
    unsigned status;
    const char *type;
    const char *allow; /* The methods of the path, with a status of 405. */
    char *body;        /* The caller frees it with free(). NULL when out of memory. */
    size_t size;
    json_t *promise; /* While it is not NULL, the rest is yet to come. The caller holds this reference. */
} plaza_http_response;

plaza_http_response plaza_route(plaza_service *service, const plaza_http_request *request);

/* Completes a response whose promise has been kept. With `overdue` it does so in any case. */
void plaza_http_response_advance(plaza_http_response *response, bool overdue);

/* As JSON, like the routes' own. */
plaza_http_response plaza_http_refusal(unsigned status, const plaza_error *error);

#endif
