/* The server's TLS certificate. libwebsockets would use a renewed certificate before it knows that the key fits, so the
 * pair is read and checked here, and given to each handshake. */
#ifndef PLAZA_NET_WEBSOCKET_CERTIFICATE_H
#define PLAZA_NET_WEBSOCKET_CERTIFICATE_H

#include <openssl/ssl.h>
#include <plaza/base.h>

typedef struct plaza_certificate {
    SSL_CTX *holder; /* Of the chain and the key. */
    char expiry[sizeof "2027-01-01"];
} plaza_certificate;

/* Reads the two PEM files into a zeroed or loaded certificate. A failure leaves the certificate unchanged. */
plaza_status plaza_certificate_load(plaza_certificate *certificate, const char *chain, const char *key,
                                    plaza_error *error);
void plaza_certificate_release(plaza_certificate *certificate);

/* Makes each handshake of the context present the certificate that was loaded last. */
void plaza_certificate_serve(plaza_certificate *certificate, SSL_CTX *context);

#endif
