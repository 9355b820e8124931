#include "server/http/routes.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "server/http/admin.h"
#include "server/http/metrics.h"
#include "sim/base/alloc.h"

typedef struct route {
    const char *path;
    unsigned (*show)(const plaza_service *service, FILE *out); /* It needs no token, and returns the status. */
    plaza_admin_handler *get, *post;
} route;

static unsigned show_health(const plaza_service *service, FILE *out) {
    (void)service;
    fputs("ok\n", out);
    return 200;
}

static unsigned show_readiness(const plaza_service *service, FILE *out) {
    const char *obstacle = plaza_service_obstacle(service);
    fprintf(out, "%s\n", obstacle ? obstacle : "ready");
    return obstacle ? 503 : 200;
}

static unsigned show_metrics(const plaza_service *service, FILE *out) {
    plaza_metrics_write(service, out);
    return 200;
}

static const route routes[] = {
    {"/healthz", .show = show_health},
    {"/readyz", .show = show_readiness},
    {"/metrics", .show = show_metrics},
    {"/v1/people", .get = plaza_admin_people},
    {"/v1/kick", .post = plaza_admin_kick},
    {"/v1/bans", .get = plaza_admin_bans},
    {"/v1/ban", .post = plaza_admin_ban},
    {"/v1/unban", .post = plaza_admin_unban},
    {"/v1/teleport", .post = plaza_admin_teleport},
    {"/v1/announce", .post = plaza_admin_announce},
    {"/v1/rates", .get = plaza_admin_rates, .post = plaza_admin_set_rates},
};

/* Takes over the value. */
static plaza_response as_json(unsigned status, json_t *value) {
    plaza_response response = {.status = status, .type = "application/json"};
    FILE *out = value ? open_memstream(&response.body, &response.size) : NULL;
    if (out) {
        json_dumpf(value, out, JSON_COMPACT | JSON_REAL_PRECISION(7));
        fputc('\n', out);
        fclose(out);
    }
    json_decref(value);
    return response;
}

plaza_response plaza_refusal(unsigned status, const plaza_error *error) {
    return as_json(status, json_pack("{ssss}", "error", plaza_status_name(error->status), "message", error->message));
}

static unsigned http_status(plaza_status status) {
    switch (status) {
    case PLAZA_ERR_STALE_ID: return 404;
    case PLAZA_ERR_STATE: return 409;
    case PLAZA_ERR_LIMIT: return 429;
    case PLAZA_ERR_MEMORY: return 500;
    default: return 400;
    }
}

static plaza_status authorise(const plaza_keyring *keyring, const char *authorization, plaza_error *error) {
    static const char scheme[] = "Bearer ";
    if (keyring->admin_token_count == 0) {
        return PLAZA_FAIL(error, PLAZA_ERR_REFUSED, "the server has no admin_tokens; see --generate-keys and --keys");
    }
    if (strncasecmp(authorization, scheme, sizeof scheme - 1) == 0 &&
        plaza_keyring_has_admin_token(keyring, authorization + sizeof scheme - 1)) {
        return PLAZA_OK;
    }
    return PLAZA_FAIL(error, PLAZA_ERR_REFUSED, "send \"Authorization: Bearer TOKEN\" with one of the admin_tokens");
}

static plaza_response administer(plaza_service *service, const plaza_request *request, plaza_admin_handler *handler,
                                 bool has_body) {
    plaza_error error;
    plaza_logger *logger = service->gate.config.logger;
    if (authorise(&service->gate.warden.keyring, request->authorization, &error) != PLAZA_OK) {
        plaza_log_client(logger, PLAZA_LOG_WARN, request->from, NULL, "of the admin API had no valid token");
        return plaza_refusal(401, &error);
    }
    if (has_body && request->body_size == 0) {
        return plaza_refusal(
            http_status(PLAZA_FAIL(&error, PLAZA_ERR_ARGUMENT, "send a JSON object, with its Content-Length")), &error);
    }
    plaza_json_document document;
    plaza_admin_call call = {.service = service, .request = request, .error = &error};
    call.body = plaza_json_open(&document, has_body ? request->body : "{}", has_body ? request->body_size : 2, &error);
    plaza_status status = plaza_json_is_object(&call.body) ? handler(&call) : document.status;
    if (status == PLAZA_OK && has_body) {
        char *body = json_dumps(document.root, JSON_COMPACT | JSON_REAL_PRECISION(7));
        plaza_log(logger, PLAZA_LOG_INFO, "admin at %s: %s %s", request->from, request->path, body ? body : "");
        free(body);
    }
    plaza_json_close(&document);
    return status == PLAZA_OK ? as_json(200, call.result) : plaza_refusal(http_status(status), &error);
}

static plaza_response show(const plaza_service *service, const route *found) {
    plaza_response response = {.type = found->show == show_metrics ? "text/plain; version=0.0.4; charset=utf-8"
                                                                   : "text/plain"};
    FILE *out = open_memstream(&response.body, &response.size);
    if (!out) return response;
    response.status = found->show(service, out);
    fclose(out);
    return response;
}

plaza_response plaza_route(plaza_service *service, const plaza_request *request) {
    static const char *const methods[] = {"GET", "POST", "GET, POST"};
    plaza_error error;
    const route *found = routes;
    while (found < routes + PLAZA_COUNT(routes) && strcmp(found->path, request->path) != 0) found++;
    if (found == routes + PLAZA_COUNT(routes)) {
        plaza_error_set(&error, PLAZA_ERR_ARGUMENT, "there is no route %s", request->path);
        return plaza_refusal(404, &error);
    }
    bool gets = strcmp(request->method, "GET") == 0 || strcmp(request->method, "HEAD") == 0;
    if (gets && found->show) return show(service, found);
    if (gets && found->get) return administer(service, request, found->get, false);
    if (strcmp(request->method, "POST") == 0 && found->post) return administer(service, request, found->post, true);
    const char *allow = methods[found->post ? 1 + (found->get != NULL) : 0];
    plaza_error_set(&error, PLAZA_ERR_ARGUMENT, "%s takes %s", found->path, allow);
    plaza_response response = plaza_refusal(405, &error);
    response.allow = allow;
    return response;
}
