#include "tests/simulation/fleet/redis.h"

#include <errno.h>

#include "tests/simulation/fleet/fleet.h"

static const char clock_script[] = {
#include <clock.lua.inc>
    '\0'};

typedef struct command {
    struct command *next;
    const fleet_server *sender;
    char *text; /* In Redis's protocol. */
    size_t size;
    int64_t arrival_us;
    bool is_script, done, abandoned;
    redisReply *reply;
} command;

typedef struct connection {
    redisContext context; /* The first member, so that hiredis's pointer can be cast to this struct. */
    int64_t patience_us;
} connection;

static redisContext *real;
static command *queue; /* In order of sending. */

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker's --wrap sets these names. */
__typeof__(redisConnectWithTimeout) __real_redisConnectWithTimeout, __wrap_redisConnectWithTimeout;
__typeof__(redisSetTimeout) __wrap_redisSetTimeout;
__typeof__(redisEnableKeepAlive) __wrap_redisEnableKeepAlive;
__typeof__(redisCommandArgv) __wrap_redisCommandArgv;
__typeof__(redisFree) __real_redisFree, __wrap_redisFree;

/* ---- The real connection */

redisReply *virtual_redis_ask(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    redisReply *reply = redisvCommand(real, format, arguments);
    va_end(arguments);
    REQUIRE(reply && reply->type != REDIS_REPLY_ERROR);
    return reply;
}

void virtual_redis_open(int port) {
    real = __real_redisConnectWithTimeout("127.0.0.1", port, (struct timeval){60, 0});
    REQUIRE(real && !real->err);
    freeReplyObject(virtual_redis_ask("FLUSHALL"));
    freeReplyObject(virtual_redis_ask("SCRIPT FLUSH"));
}

static void discard(command *self) {
    freeReplyObject(self->reply);
    free(self->text);
    free(self);
}

void virtual_redis_close(void) {
    for (command *next; queue; queue = next) {
        next = queue->next;
        discard(queue);
    }
    __real_redisFree(real);
}

/* Traces the directory's operations and their replies, except for heartbeats and surveys. */
static void tell_operations(const command *self) {
    const char *list = memmem(self->text, self->size, "\r\n[{\"op\"", 8);
    json_t *operations = list ? json_loads(list, JSON_DISABLE_EOF_CHECK, NULL) : NULL;
    for (size_t i = 0; i < PLAZA_MIN(json_array_size(operations), self->reply->elements); i++) {
        const json_t *operation = json_array_get(operations, i);
        const char *name = json_string_value(json_object_get(operation, "op"));
        if (strcmp(name, "beat") == 0 || strcmp(name, "survey") == 0) continue;
        char *text = json_dumps(operation, JSON_COMPACT);
        tell("the directory answers %s %.400s with %.300s", self->sender->address, text, self->reply->element[i]->str);
        free(text);
    }
    json_decref(operations);
}

/* The last argument of a script is the time at which it runs. It has 13 digits, and a line's end follows it. */
static void execute(command *self) {
    char now_ms[24];
    snprintf(now_ms, sizeof now_ms, "%lld",
             (long long)plaza_virtual_server_unix_s() * 1000 + plaza_network_now_us() / 1000 % 1000);
    if (self->is_script) memcpy(self->text + self->size - 15, now_ms, 13);
    REQUIRE(redisAppendFormattedCommand(real, self->text, self->size) == REDIS_OK);
    REQUIRE(redisGetReply(real, (void **)&self->reply) == REDIS_OK);
    if (self->reply->type == REDIS_REPLY_ERROR && strstr(self->reply->str, "user_script")) {
        testing_fail(__FILE__, __LINE__, "a script has failed in Redis: %s", self->reply->str);
    }
    if (fleet.tells) tell_operations(self);
    self->done = true;
}

void virtual_redis_advance(void) {
    for (command **link = &queue; *link;) {
        command *self = *link;
        if (self->arrival_us > plaza_network_now_us()) {
            link = &self->next;
            continue;
        }
        *link = self->next;
        execute(self);
        if (self->abandoned) discard(self);
    }
}

/* ---- What the servers call */

/* A first line that starts with "#!" must stay the first. */
static char *put_on_virtual_time(const char *script) {
    int head = strncmp(script, "#!", 2) == 0 ? (int)strcspn(script, "\n") + 1 : 0;
    char *whole = NULL;
    REQUIRE(asprintf(&whole, "%.*s%s%s", head, script, clock_script, script + head) > 0);
    return whole;
}

static command *spell(int count, const char **arguments, const size_t *sizes) {
    command *self = calloc(1, sizeof *self);
    REQUIRE(self);
    FILE *out = open_memstream(&self->text, &self->size);
    REQUIRE(out);
    self->sender = running_server;
    self->is_script = strncmp(arguments[0], "EVAL", 4) == 0;
    int script_at = strcmp(arguments[0], "EVAL") == 0 ? 1 : strcmp(arguments[0], "SCRIPT") == 0 ? 2 : -1;
    fprintf(out, "*%d\r\n", count + self->is_script);
    for (int i = 0; i < count; i++) {
        char *script = i == script_at ? put_on_virtual_time(arguments[i]) : NULL;
        const char *bytes = script ? script : arguments[i];
        size_t size = sizes && !script ? sizes[i] : strlen(bytes);
        fprintf(out, "$%zu\r\n", size);
        fwrite(bytes, 1, size, out);
        fputs("\r\n", out);
        free(script);
    }
    if (self->is_script) fputs("$13\r\n0000000000000\r\n", out);
    fclose(out);
    return self;
}

static redis_fault fault(void) {
    if (!running_server) return REDIS_WELL;
    return fleet.redis_is_down ? REDIS_REFUSES : running_server->path.fault;
}

static bool connection_breaks(void) {
    return fault() == REDIS_REFUSES || (fault() == REDIS_FLAKY && below(4) == 0);
}

static void *break_off(redisContext *context, int cause) {
    context->err = REDIS_ERR_IO;
    snprintf(context->errstr, sizeof context->errstr, "%s", strerror(cause));
    errno = cause;
    return NULL;
}

static void *time_out(redisContext *context, int64_t deadline_us) {
    if (thread_can_wait()) thread_wait(NULL, deadline_us);
    return break_off(context, EAGAIN);
}

redisContext *__wrap_redisConnectWithTimeout(const char *host, int port, const struct timeval patience) {
    (void)host;
    (void)port;
    connection *self = malloc(sizeof *self);
    REQUIRE(self);
    *self = (connection){.context.fd = -1, .patience_us = patience.tv_sec * 1000000 + patience.tv_usec};
    if (fault() == REDIS_REFUSES) break_off(&self->context, ECONNREFUSED);
    if (fault() == REDIS_LOSES_COMMANDS) time_out(&self->context, plaza_network_now_us() + self->patience_us);
    return &self->context;
}

int __wrap_redisSetTimeout(redisContext *context, const struct timeval patience) {
    ((connection *)context)->patience_us = patience.tv_sec * 1000000 + patience.tv_usec;
    return REDIS_OK;
}

int __wrap_redisEnableKeepAlive(redisContext *context) {
    (void)context;
    return REDIS_OK;
}

void __wrap_redisFree(redisContext *context) {
    free(context);
}

static void send_and_wait(command *self, int64_t deadline_us) {
    command **end = &queue;
    while (*end) end = &(*end)->next;
    *end = self;
    self->arrival_us = plaza_network_now_us() + running_server->path.latency_us;
    thread_wait(&self->done, deadline_us);
    if (self->done) thread_wait(NULL, plaza_network_now_us() + running_server->path.latency_us);
}

void *__wrap_redisCommandArgv(redisContext *context, int count, const char **arguments, const size_t *sizes) {
    int64_t deadline_us = plaza_network_now_us() + ((connection *)context)->patience_us;
    if (connection_breaks()) return break_off(context, ECONNRESET);
    if (fault() == REDIS_LOSES_COMMANDS) return time_out(context, deadline_us);
    command *self = spell(count, arguments, sizes);
    if (thread_can_wait()) {
        send_and_wait(self, deadline_us);
    } else {
        execute(self);
    }
    self->abandoned = !self->done;
    if (self->abandoned) return break_off(context, EAGAIN);
    bool breaks = connection_breaks(), is_lost = fault() == REDIS_LOSES_COMMANDS || fault() == REDIS_LOSES_REPLIES;
    redisReply *reply = breaks || is_lost ? NULL : self->reply;
    if (reply) self->reply = NULL;
    discard(self);
    if (breaks) return break_off(context, ECONNRESET);
    return is_lost ? time_out(context, deadline_us) : reply;
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
