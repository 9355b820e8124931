#include "tests/support/admin.h"

enum { PATIENCE_TICKS = 10000000 / PLAZA_TICK_US };

char answer[ADMIN_MAX_ANSWER];

unsigned request(const char *method, const char *path, const char *authorization, const char *body) {
    const char *text = json(body), *query = strchr(path, '=');
    char bare[64];
    snprintf(bare, sizeof bare, "%.*s", (int)strcspn(path, "?"), path);
    const plaza_http_request asked = {method,
                                      bare,
                                      authorization,
                                      strstr(path, "?account=") ? query + 1 : "",
                                      strstr(path, "?cursor=") ? query + 1 : "",
                                      text,
                                      strlen(text),
                                      "127.0.0.1",
                                      strstr(path, "?room=") ? query + 1 : ""};
    plaza_http_response response = plaza_route(&stage_server()->fleet, &asked);
    for (int tick = 1; response.promise; tick++) {
        stage_run(PLAZA_TICK_US * 1e-6);
        plaza_http_response_advance(&response, tick == PATIENCE_TICKS);
    }
    REQUIRE(response.body && response.size < sizeof answer);
    memcpy(answer, response.body, response.size + 1);
    free(response.body);
    return response.status;
}

void assert_answers(const char *path, const char *body, unsigned status, const char *part) {
    unsigned actual = request(body ? "POST" : "GET", path, "Bearer " ADMIN_TOKEN, body ? body : "");
    assert_contains(answer, json(part));
    assert_int_equal(actual, status);
}
