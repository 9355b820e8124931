/* What the server answers over HTTP. It knows nothing of sockets. docs/admin-api.md describes each route. */
#ifndef PLAZA_ROUTES_H
#define PLAZA_ROUTES_H

#include "server/shell/service.h"

/* The texts are never NULL. */
typedef struct plaza_request {
    const char *method, *path, *authorization;
    const char *account, *cursor; /* From the query. */
    const char *body;
    size_t body_size;
    const char *from; /* For the log. */
} plaza_request;

typedef struct plaza_response {
    unsigned status;
    const char *type;
    const char *allow; /* The methods of the path, with a status of 405. */
    char *body;        /* The caller frees it with free(). NULL when out of memory. */
    size_t size;
} plaza_response;

plaza_response plaza_route(plaza_service *service, const plaza_request *request);

/* As JSON, like the routes' own. */
plaza_response plaza_refusal(unsigned status, const plaza_error *error);

#endif
