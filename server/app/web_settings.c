#include "server/app/settings.h"

#include <dirent.h>
#include <errno.h>
#include <libgen.h>
#include <limits.h>
#include <netdb.h>
#include <stdlib.h>
#include <unistd.h>

#include "protocol/address.h"
#include "protocol/messages.h"
#include "server/net/websocket/certificate.h"
#include "server/net/websocket/origins.h"
#include "server/net/websocket/proxies.h"
#include "sim/base/alloc.h"

static plaza_status resolve(const char *text, plaza_endpoint *endpoint, plaza_error *error) {
    plaza_address address;
    const char *rest = plaza_authority_parse(text, PLAZA_DEFAULT_PORT, &address);
    if (!rest || *rest) {
        return PLAZA_FAIL(error, PLAZA_ERR_CONFIG, "must be HOST:PORT, as in 0.0.0.0:443 or [::]:443, not \"%s\"",
                          text);
    }
    struct addrinfo *found = NULL;
    if (getaddrinfo(address.host, NULL, &(struct addrinfo){.ai_socktype = SOCK_STREAM}, &found) != 0) {
        return PLAZA_FAIL(error, PLAZA_ERR_NETWORK, "no address was found for \"%s\"", address.host);
    }
    memcpy(endpoint, found->ai_addr, PLAZA_MIN(found->ai_addrlen, sizeof *endpoint));
    endpoint->v4.sin_port = htons(address.port); /* The port has the same offset in IPv4 and IPv6. */
    freeaddrinfo(found);
    return PLAZA_OK;
}

static plaza_status check_exposure(const plaza_settings *settings, bool has_ticket_keys, const plaza_endpoint *endpoint,
                                   plaza_error *error) {
    if (plaza_host_is_loopback(plaza_describe_endpoint(endpoint).host)) return PLAZA_OK;
    if (!*settings->websocket.tls_cert && strncmp(settings->websocket.advertise, "wss://", 6) != 0) {
        return PLAZA_FAIL(error, PLAZA_ERR_CONFIG,
                          "tickets would cross the network in clear; give --tls-cert and --tls-key, or the wss:// URL "
                          "of your proxy as --advertise-websocket");
    }
    if (!has_ticket_keys && !settings->allow_guests) {
        return PLAZA_FAIL(error, PLAZA_ERR_CONFIG,
                          "anyone could join; give --keys a file with ticket_keys, or add --allow-guests");
    }
    if (!settings->fleet || *settings->websocket.advertise) return PLAZA_OK;
    return PLAZA_FAIL(error, PLAZA_ERR_CONFIG, "a fleet needs --advertise-websocket, to send clients here");
}

static plaza_status check_certificate(const plaza_websocket_config *web, plaza_error *error) {
    const char *const files[][2] = {{"tls_cert", web->tls_cert}, {"tls_key", web->tls_key}};
    if (!*web->tls_cert && !*web->tls_key) return PLAZA_OK;
    for (size_t i = 0; i < PLAZA_COUNT(files); i++) {
        if (!*files[i][1]) return PLAZA_FAIL(error, PLAZA_ERR_CONFIG, "tls_cert and tls_key: go together");
        if (access(files[i][1], R_OK) == 0) continue;
        return PLAZA_FAIL(error, PLAZA_ERR_FILE, "%s: %s: %s", files[i][0], files[i][1], strerror(errno));
    }
    plaza_certificate certificate = {0};
    plaza_status status = plaza_certificate_load(&certificate, web->tls_cert, web->tls_key, error);
    plaza_certificate_release(&certificate);
    return status;
}

/* True if the path's own folder is under the root, or if the path is a symbolic link to a file there. */
static bool lies_under(const char *path, const char *root) {
    plaza_option_text copy;
    char real[PATH_MAX];
    snprintf(copy, sizeof copy, "%s", path);
    const char *const ways[] = {path, dirname(copy)};
    size_t length = strcmp(root, "/") == 0 ? 0 : strlen(root);
    for (size_t i = 0; i < PLAZA_COUNT(ways); i++) {
        if (realpath(ways[i], real) && strncmp(real, root, length) == 0 && strchr("/", real[length])) return true;
    }
    return false;
}

static plaza_status check_web_root(const plaza_settings *settings, plaza_error *error) {
    const char *path = settings->websocket.web_root;
    if (!*path) return PLAZA_OK;
    char root[PATH_MAX];
    DIR *folder = realpath(path, root) ? opendir(root) : NULL;
    if (!folder) return PLAZA_FAIL(error, PLAZA_ERR_FILE, "web_root: %s: %s", path, strerror(errno));
    closedir(folder);
    const char *const secrets[] = {settings->keys, settings->config, settings->websocket.tls_key};
    for (size_t i = 0; i < PLAZA_COUNT(secrets); i++) {
        if (!*secrets[i] || !lies_under(secrets[i], root)) continue;
        return PLAZA_FAIL(error, PLAZA_ERR_CONFIG, "web_root: %s would publish %s; give the page a folder of its own",
                          path, secrets[i]);
    }
    return PLAZA_OK;
}

static plaza_status check_advertised(const char *url, plaza_error *error) {
    if (strlen(url) > PLAZA_MAX_ADDRESS) {
        return PLAZA_FAIL(error, PLAZA_ERR_CONFIG, "may have %d bytes", PLAZA_MAX_ADDRESS);
    }
    return *url ? plaza_url_parse(url, &(plaza_url){0}, error) : PLAZA_OK;
}

plaza_status plaza_web_check(const plaza_settings *settings, bool has_ticket_keys, plaza_endpoint *endpoint,
                             plaza_error *error) {
    const plaza_websocket_config *web = &settings->websocket;
    if (!*web->listen) {
        bool has_tls = *web->tls_cert || *web->tls_key;
        if (!has_tls && !*web->web_root && !*web->origins && !*web->advertise && !*web->trusted_proxies) {
            return PLAZA_OK;
        }
        return PLAZA_FAIL(error, PLAZA_ERR_CONFIG,
                          "websocket_listen: is needed for TLS, origins, proxies and a web root");
    }
    plaza_status status = check_certificate(web, error);
    if (status == PLAZA_OK) status = check_web_root(settings, error);
    if (status == PLAZA_OK) status = plaza_origins_check(web->origins, error);
    if (status == PLAZA_OK) status = plaza_proxies_parse(web->trusted_proxies, &(plaza_proxies){0}, error);
    if (status != PLAZA_OK) return status;
    status = check_advertised(web->advertise, error);
    if (status != PLAZA_OK) return plaza_blame_option("advertise_websocket", status, error);
    status = resolve(web->listen, endpoint, error);
    if (status == PLAZA_OK) status = check_exposure(settings, has_ticket_keys, endpoint, error);
    return plaza_blame_option("websocket_listen", status, error);
}
