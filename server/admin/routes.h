/* What the server answers over HTTP. It knows nothing of sockets. docs/admin-api.md describes each route. */
#ifndef PLAZA_ADMIN_ROUTES_H
#define PLAZA_ADMIN_ROUTES_H

#include <stdio.h>

#include "server/admin/api.h"

typedef struct plaza_http_response {
    unsigned status;
    const char *type;
    const char *allow; /* The methods of the path, with a status of 405. */
    char *body;        /* The caller frees it with free(). NULL when out of memory. */
    size_t size;
    json_t *promise; /* While this is set, the response is pending. The caller holds the reference. */
} plaza_http_response;

plaza_http_response plaza_route(plaza_fleet *fleet, const plaza_http_request *request);

/* Completes a response whose promise has been resolved. With `overdue`, an unresolved promise becomes a timeout. */
void plaza_http_response_advance(plaza_http_response *response, bool overdue);

/* An error response, as JSON. */
plaza_http_response plaza_http_refusal(unsigned status, const plaza_error *error);

/* In metrics.c. The runtime's counters, plus those that the publisher and the log queue keep. */
plaza_counters plaza_metrics_counters(const plaza_fleet *fleet);

/* In metrics.c. Writes Prometheus's text format. No label holds text that a client has chosen. */
void plaza_metrics_write(const plaza_fleet *fleet, FILE *out);

#endif
