#include "server/net/websocket/certificate.h"

#include <time.h>

#include <openssl/err.h>

#include "sim/base/status.h"

static plaza_status read_pair(SSL_CTX *holder, const char *chain, const char *key, plaza_error *error) {
    static char no_password[] = "";
    SSL_CTX_set_default_passwd_cb_userdata(holder, no_password); /* Or OpenSSL would ask the terminal. */
    if (SSL_CTX_use_PrivateKey_file(holder, key, SSL_FILETYPE_PEM) != 1) {
        return PLAZA_FAIL(error, PLAZA_ERR_CONFIG, "tls_key: %s cannot be read as a key in PEM without a password",
                          key);
    }
    if (SSL_CTX_use_certificate_chain_file(holder, chain) != 1) {
        return PLAZA_FAIL(error, PLAZA_ERR_CONFIG, "tls_cert: %s cannot be read as a certificate chain in PEM", chain);
    }
    if (SSL_CTX_check_private_key(holder) == 1) return PLAZA_OK;
    return PLAZA_FAIL(error, PLAZA_ERR_CONFIG, "tls_key: %s is not the key of the first certificate in %s", key, chain);
}

plaza_status plaza_certificate_load(plaza_certificate *certificate, const char *chain, const char *key,
                                    plaza_error *error) {
    plaza_certificate next = {.holder = SSL_CTX_new(TLS_server_method())};
    plaza_status status = next.holder ? read_pair(next.holder, chain, key, error) : PLAZA_OUT_OF_MEMORY(error);
    struct tm expiry;
    if (status == PLAZA_OK && ASN1_TIME_to_tm(X509_get0_notAfter(SSL_CTX_get0_certificate(next.holder)), &expiry)) {
        strftime(next.expiry, sizeof next.expiry, "%Y-%m-%d", &expiry);
    }
    ERR_clear_error(); /* Leftover errors would be blamed on the next connection. */
    plaza_certificate_release(status == PLAZA_OK ? certificate : &next);
    if (status == PLAZA_OK) *certificate = next;
    return status;
}

static int present(SSL *connection, void *context) {
    SSL_CTX *holder = ((const plaza_certificate *)context)->holder;
    STACK_OF(X509) *chain = NULL;
    SSL_CTX_get0_chain_certs(holder, &chain);
    SSL_certs_clear(connection);
    return SSL_use_cert_and_key(connection, SSL_CTX_get0_certificate(holder), SSL_CTX_get0_privatekey(holder), chain,
                                1);
}

void plaza_certificate_serve(plaza_certificate *certificate, SSL_CTX *context) {
    SSL_CTX_set_cert_cb(context, present, certificate);
}

void plaza_certificate_release(plaza_certificate *certificate) {
    SSL_CTX_free(certificate->holder);
    *certificate = (plaza_certificate){0};
}
