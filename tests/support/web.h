/* A real server's WebSocket port. */
#ifndef PLAZA_TEST_WEB_H
#define PLAZA_TEST_WEB_H

#include "tests/support/visitors.h"

#define PLAZA_1 "Sec-WebSocket-Protocol: plaza.1\r\n"

/* Makes a certificate for localhost, with its key in NAME.key. Returns its path. */
const char *certify(const char *name);

/* A copy of `server` whose address is a URL with this scheme and host. */
member by_url(const member *server, const char *start_of_url, const char *authorities);

/* Requests an upgrade with these extra headers, and returns the socket. `line` gets the start of the response, or
 * "". */
int open_upgrade(const member *server, const char *headers, char line[16]);

#endif
