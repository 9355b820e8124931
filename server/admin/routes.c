#include "server/admin/routes.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "server/fleet/fleet.h"
#include "server/game/commands.h"

enum { FLOAT_DIGITS = 7, DOUBLE_DIGITS = 16 };

/* The files of the operator's page, from server/admin/console. */
static const unsigned char page[] = {
#include "console.html.inc"
};
static const unsigned char style[] = {
#include "console.css.inc"
};
static const unsigned char icon[] = {
#include "icon.svg.inc"
};
static const unsigned char api[] = {
#include "api.js.inc"
};
static const unsigned char camera[] = {
#include "camera.js.inc"
};
static const unsigned char health[] = {
#include "health.js.inc"
};
static const unsigned char main_script[] = {
#include "main.js.inc"
};
static const unsigned char map[] = {
#include "map.js.inc"
};
static const unsigned char metrics[] = {
#include "metrics.js.inc"
};
static const unsigned char person[] = {
#include "person.js.inc"
};

static const char script[] = "text/javascript; charset=utf-8";

typedef struct embedded_file {
    const char *type;
    const unsigned char *bytes;
    size_t size;
} embedded_file;

typedef struct route {
    const char *path;
    unsigned (*show)(const plaza_fleet *fleet, FILE *out); /* Needs no token, and returns the HTTP status. */
    plaza_admin_handler *get, *post;
    const plaza_command *command; /* The game command that `post` runs, if any. */
    embedded_file file;
} route;

static unsigned show_health(const plaza_fleet *fleet, FILE *out) {
    (void)fleet;
    fputs("ok\n", out);
    return 200;
}

static unsigned show_readiness(const plaza_fleet *fleet, FILE *out) {
    const char *obstacle = plaza_fleet_obstacle(fleet);
    fprintf(out, "%s\n", obstacle ? obstacle : "ready");
    return obstacle ? 503 : 200;
}

static unsigned show_metrics(const plaza_fleet *fleet, FILE *out) {
    plaza_metrics_write(fleet, out);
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
    {"/v1/presence", .get = plaza_admin_presence},
    {"/v1/fleet", .get = plaza_admin_fleet},
    {"/v1/crowd", .get = plaza_admin_crowd},
    {"/v1/layout", .get = plaza_admin_layout},
    {"/v1/rates", .get = plaza_admin_rates, .post = plaza_admin_set_rates},
    {"/console", .file = {"text/html; charset=utf-8", page, sizeof page}},
    {"/console/console.css", .file = {"text/css; charset=utf-8", style, sizeof style}},
    {"/console/icon.svg", .file = {"image/svg+xml", icon, sizeof icon}},
    {"/console/api.js", .file = {script, api, sizeof api}},
    {"/console/camera.js", .file = {script, camera, sizeof camera}},
    {"/console/health.js", .file = {script, health, sizeof health}},
    {"/console/main.js", .file = {script, main_script, sizeof main_script}},
    {"/console/map.js", .file = {script, map, sizeof map}},
    {"/console/metrics.js", .file = {script, metrics, sizeof metrics}},
    {"/console/person.js", .file = {script, person, sizeof person}},
};

/* Takes over the value. */
static plaza_http_response as_json(unsigned status, json_t *value, size_t digits) {
    plaza_http_response response = {.status = status, .type = "application/json"};
    FILE *out = value ? open_memstream(&response.body, &response.size) : NULL;
    if (out) {
        json_dumpf(value, out, JSON_COMPACT | JSON_REAL_PRECISION(digits));
        fputc('\n', out);
        fclose(out);
    }
    json_decref(value);
    return response;
}

plaza_http_response plaza_http_refusal(unsigned status, const plaza_error *error) {
    json_t *body = json_pack("{ssss}", "error", plaza_status_name(error->status), "message", error->message);
    return as_json(status, body, 0);
}

static unsigned http_status(plaza_status status) {
    switch (status) {
    case PLAZA_ERR_STALE_ID: return 404;
    case PLAZA_ERR_STATE:
    case PLAZA_ERR_CONFLICT:
    case PLAZA_ERR_LACKING: return 409;
    case PLAZA_ERR_LIMIT: return 429;
    case PLAZA_ERR_MEMORY: return 500;
    case PLAZA_ERR_SERVER_BUSY:
    case PLAZA_ERR_STORE: return 503;
    case PLAZA_ERR_TIMEOUT: return 504;
    default: return 400;
    }
}

void plaza_http_response_advance(plaza_http_response *response, bool overdue) {
    json_t *promise = response->promise;
    if (!promise || (json_object_size(promise) == 0 && !overdue)) return;
    plaza_error error;
    json_t *status = json_object_get(promise, "status"), *message = json_object_get(promise, "message");
    if (status) {
        plaza_error_set(&error, (plaza_status)json_integer_value(status), "%s", json_string_value(message));
    } else {
        plaza_error_set(&error, PLAZA_ERR_TIMEOUT,
                        "the store or another server is slow; this will happen once or not at all, so send it again "
                        "with the same key");
    }
    json_t *result = json_incref(json_object_get(promise, "result"));
    *response = result ? as_json(200, result, DOUBLE_DIGITS) : plaza_http_refusal(http_status(error.status), &error);
    json_decref(promise);
}

static plaza_status authorise(const plaza_keyring *keyring, const char *authorization, plaza_error *error) {
    static const char scheme[] = "Bearer ";
    if (keyring->admin_token_count == 0) {
        return PLAZA_FAIL(error, PLAZA_ERR_REFUSED, "the server has no admin_tokens; see --generate-keys and --keys");
    }
    bool is_bearer = strncasecmp(authorization, scheme, sizeof scheme - 1) == 0;
    if (is_bearer && plaza_keyring_has_admin_token(keyring, authorization + sizeof scheme - 1)) return PLAZA_OK;
    return PLAZA_FAIL(error, PLAZA_ERR_REFUSED, "send \"Authorization: Bearer TOKEN\" with one of the admin_tokens");
}

static plaza_http_response handle_admin_request(plaza_fleet *fleet, const plaza_http_request *request,
                                                const route *found, bool has_body) {
    plaza_error error;
    plaza_logger *logger = &fleet->runtime->logger;
    if (authorise(&fleet->context->authenticator.keyring, request->authorization, &error) != PLAZA_OK) {
        plaza_log_client(logger, PLAZA_LOG_WARN, (plaza_log_subject){.address = request->from},
                         "of the admin API had no valid token");
        return plaza_http_refusal(401, &error);
    }
    if (has_body && request->body_size == 0) {
        plaza_error_set(&error, PLAZA_ERR_ARGUMENT, "send a JSON object, with its Content-Length");
        return plaza_http_refusal(400, &error);
    }
    plaza_json_document document;
    plaza_admin_call call = {.fleet = fleet, .request = request, .error = &error};
    call.body = plaza_json_open(&document, has_body ? request->body : "{}", has_body ? request->body_size : 2, &error);
    plaza_status status = plaza_json_is_object(&call.body) ? PLAZA_OK : document.status;
    if (status == PLAZA_OK) status = (has_body ? found->post : found->get)(&call);
    plaza_log_level level = !found->command || found->command->notable ? PLAZA_LOG_INFO : PLAZA_LOG_DEBUG;
    if (status == PLAZA_OK && has_body && level >= logger->level) {
        char *body = json_dumps(document.root, JSON_COMPACT | JSON_REAL_PRECISION(DOUBLE_DIGITS));
        plaza_log(logger, level, "admin at %s: %s %s", request->from, request->path, body ? body : "");
        free(body);
    }
    plaza_json_close(&document);
    if (status != PLAZA_OK) return plaza_http_refusal(http_status(status), &error);
    plaza_http_response response = {.promise = call.promise};
    plaza_http_response_advance(&response, false);
    return call.promise ? response : as_json(200, call.result, FLOAT_DIGITS);
}

static plaza_http_response show(const plaza_fleet *fleet, const route *found) {
    const char *type = found->show == show_metrics ? "text/plain; version=0.0.4; charset=utf-8" : "text/plain";
    plaza_http_response response = {.type = type};
    FILE *out = open_memstream(&response.body, &response.size);
    if (!out) return response;
    response.status = found->show(fleet, out);
    fclose(out);
    return response;
}

static plaza_http_response serve(const embedded_file *file) {
    plaza_http_response response = {200, file->type, .body = calloc(file->size + 1, 1), .size = file->size};
    if (response.body) memcpy(response.body, file->bytes, file->size);
    return response;
}

/* Returns a route without a path if none matches. */
static route find_route(const char *path) {
    route found = {0};
    for (size_t i = 0; i < PLAZA_COUNT(routes); i++) {
        if (strcmp(routes[i].path, path) == 0) found = routes[i];
    }
    const plaza_command *command = strncmp(path, "/v1/", 4) == 0 ? plaza_game_find_command(path + 4) : NULL;
    return command && !found.post ? (route){path, .get = found.get, .post = plaza_admin_command, .command = command}
                                  : found;
}

plaza_http_response plaza_route(plaza_fleet *fleet, const plaza_http_request *request) {
    plaza_error error;
    const route chosen = find_route(request->path), *found = &chosen;
    if (!found->path) {
        plaza_error_set(&error, PLAZA_ERR_ARGUMENT, "there is no route %s", request->path);
        return plaza_http_refusal(404, &error);
    }
    bool gets = strcmp(request->method, "GET") == 0 || strcmp(request->method, "HEAD") == 0;
    if (gets && found->file.bytes) return serve(&found->file);
    if (gets && found->show) return show(fleet, found);
    if (gets && found->get) return handle_admin_request(fleet, request, found, false);
    if (strcmp(request->method, "POST") == 0 && found->post) return handle_admin_request(fleet, request, found, true);
    const char *allow = !found->post ? "GET" : found->get ? "GET, POST" : "POST";
    plaza_error_set(&error, PLAZA_ERR_ARGUMENT, "%s takes %s", found->path, allow);
    plaza_http_response response = plaza_http_refusal(405, &error);
    response.allow = allow;
    return response;
}
