/* The admin API of the stage's server. The stage runs on while an answer is awaited. */
#ifndef PLAZA_TEST_ADMIN_H
#define PLAZA_TEST_ADMIN_H

#include "server/admin/routes.h"
#include "tests/support/stage.h"

enum { ADMIN_MAX_ANSWER = 1 << 17 };

/* The body of the last response. */
extern char answer[ADMIN_MAX_ANSWER];

/* Returns the response's status. */
unsigned request(const char *method, const char *path, const char *authorization, const char *body);

/* With the admin token. A body of NULL makes it a GET. */
void assert_answers(const char *path, const char *body, unsigned status, const char *part);

#endif
