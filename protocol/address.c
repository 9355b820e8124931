#include "protocol/address.h"

#include <stdlib.h>
#include <string.h>

#include "sim/base/status.h"

plaza_status plaza_address_parse(const char *text, plaza_address *address, plaza_error *error) {
    size_t length = strcspn(text, ":");
    const char *port = text[length] ? text + length + 1 : NULL;
    if (port && strchr(port, ':')) {
        return PLAZA_FAIL(error, PLAZA_ERR_ARGUMENT, "\"%s\" looks like IPv6, which ENet does not support", text);
    }
    if (length == 0 || *text == '-' || length >= sizeof address->host) {
        return PLAZA_FAIL(error, PLAZA_ERR_ARGUMENT, "\"%s\" names no host; write HOST:PORT, as in 127.0.0.1:%d", text,
                          PLAZA_DEFAULT_PORT);
    }
    unsigned long number = port ? strtoul(port, NULL, 10) : PLAZA_DEFAULT_PORT;
    if (port && (!*port || port[strspn(port, "0123456789")] || number > UINT16_MAX)) {
        return PLAZA_FAIL(error, PLAZA_ERR_ARGUMENT, "the port of \"%s\" must be a number up to 65535", text);
    }
    *address = (plaza_address){.port = (uint16_t)number};
    memcpy(address->host, text, length);
    return PLAZA_OK;
}
