/* SDK clients on real sockets, for a fleet. Each enters as soon as it is ready, unless the SDK does that for it. */
#ifndef PLAZA_TEST_VISITORS_H
#define PLAZA_TEST_VISITORS_H

#include <plaza/life.h>

#include "tests/support/fleet.h"

enum { EVENT_KINDS = 64 };

typedef struct visitor {
    plaza_client *client;
    char account[16], ticket[PLAZA_MAX_TICKET + 1];
    plaza_client_info info;
    bool settled; /* The visitor has entered, and its account has loaded. */
    uint32_t counts[EVENT_KINDS];
    plaza_event last[EVENT_KINDS];
    char texts[EVENT_KINDS][512]; /* Of the last event of each kind. For a reply with fields, the first field's. */
} visitor;

/* These connect with a ticket for "Field" plus `claims`, written as for json(). `arrive` also waits for `settled`. */
visitor *visitor_connect(const member *server, const char *account, const char *claims);
visitor *arrive(const member *server, const char *account, const char *claims);
visitor *visitor_connect_with(const member *server, const char *account, const char *ticket);

/* Reconnects a visitor that has been disconnected. */
void visitor_dial(const visitor *self, const member *server);

/* Sends the request "ask" with the field "what", and returns the reply's status. */
plaza_status ask_rules(visitor *self, const char *what);
plaza_status await_request(const visitor *self, uint64_t request);

plaza_vec3 position_of(const visitor *self);
void assert_sent_away(const visitor *self, plaza_status reason, const char *why);

/* The server that the directory lists for this visitor. */
member *home_of(const member *asked, const visitor *self);

void visitors_vanish(void);

#endif
