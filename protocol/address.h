#ifndef PLAZA_ADDRESS_H
#define PLAZA_ADDRESS_H

#include <plaza/base.h>

enum { PLAZA_DEFAULT_PORT = 7777 };

typedef struct plaza_address {
    char host[254];
    uint16_t port;
} plaza_address;

/* Splits "HOST:PORT" or "HOST". It looks nothing up. */
plaza_status plaza_address_parse(const char *text, plaza_address *address, plaza_error *error);

#endif
