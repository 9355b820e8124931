/* A real server's WebSocket port. */
#ifndef PLAZA_TEST_WEB_H
#define PLAZA_TEST_WEB_H

#include "tests/support/visitors.h"

#define PLAZA_1 "Sec-WebSocket-Protocol: plaza.1\r\n"

/* Makes a certificate for localhost, with its key in NAME.key. Returns its path. */
const char *certify(const char *name);

/* The same server, for visitors who come by this scheme and host. */
member by_url(const member *server, const char *start_of_url, const char *authorities);

/* Asks for an upgrade with these further headers, and returns the socket. `line` gets the start of the answer, or "".
 */
int open_upgrade(const member *server, const char *headers, char line[16]);

#endif
