/* The server's certificate for TLS. libwebsockets would put a renewed one to use before it knows that the key fits, so
 * it is read and checked here, and given to each handshake. */
#ifndef PLAZA_NET_WEBSOCKET_CERTIFICATE_H
#define PLAZA_NET_WEBSOCKET_CERTIFICATE_H

#include <openssl/ssl.h>

#include "server/net/websocket/config.h"

typedef struct plaza_certificate {
    SSL_CTX *holder; /* Of the chain and the key. */
    char expiry[sizeof "2027-01-01"];
} plaza_certificate;

/* Reads tls_cert and tls_key into one that is zeroed or loaded. A failure leaves it as it was. */
plaza_status plaza_certificate_load(plaza_certificate *certificate, const plaza_websocket_config *config,
                                    plaza_error *error);

/* Each handshake of the context then shows whichever was loaded last. */
void plaza_certificate_serve(plaza_certificate *certificate, SSL_CTX *context);

void plaza_certificate_release(plaza_certificate *certificate);

#endif
