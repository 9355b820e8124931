/* The admin API of the stage's server. The stage keeps running while a response is awaited. */
#ifndef PLAZA_TEST_ADMIN_H
#define PLAZA_TEST_ADMIN_H

#include "server/admin/routes.h"
#include "tests/support/stage.h"

enum { ADMIN_MAX_ANSWER = 1 << 17 };

/* The body of the last response. */
extern char answer[ADMIN_MAX_ANSWER];

/* Returns the response's status. */
unsigned request(const char *method, const char *path, const char *authorization, const char *body);

/* Sends a request with the admin token and checks the response. With a NULL body, the request is a GET. */
void assert_answers(const char *path, const char *body, unsigned status, const char *part);

#endif
