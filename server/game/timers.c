#include "server/game/timers.h"

#include "server/game/causes.h"

enum { MAX_TIMERS = 16384, MAX_S = 366 * 86400, MAX_DATA_BYTES = 1024 };

plaza_timer *plaza_timer_named(const plaza_game *game, const char *name) {
    const struct plaza_timers *timers = &game->timers;
    for (uint32_t i = 0; i < timers->count; i++) {
        if (strcmp(timers->list[i].name, name) == 0) return &timers->list[i];
    }
    return NULL;
}

static void drop(struct plaza_timers *timers, plaza_timer *timer) {
    json_decref(timer->data);
    *timer = timers->list[--timers->count];
}

plaza_status plaza_command_timer(plaza_call *call) {
    struct plaza_timers *timers = &call->game->timers;
    PLAZA_JSON_KEYS(&call->body, "name", "seconds", "repeats", "first_s", "data");
    plaza_json data = plaza_json_optional(&call->body, "data");
    plaza_timer next = {.data = data.value, .serial = ++timers->serial};
    plaza_text_copy(next.name, sizeof next.name, plaza_read_required_text(&call->body, "name", sizeof next.name - 1));
    plaza_json_required(&call->body, "seconds");
    int64_t wait_ms = plaza_read_ms(&call->body, "seconds", 0, MAX_S, 0);
    next.due_ms = plaza_game_now_ms(call->game) + plaza_read_ms(&call->body, "first_s", 0, MAX_S, wait_ms);
    next.period_ms = plaza_read_flag(&call->body, "repeats") ? PLAZA_MAX(wait_ms, 1) : 0;
    if (json_dumpb(data.value, NULL, 0, JSON_ENCODE_ANY | JSON_COMPACT) > MAX_DATA_BYTES) {
        plaza_json_fail(&data, "may take %d bytes as JSON; keep more in `state`", MAX_DATA_BYTES);
    }
    if (plaza_call_status(call) != PLAZA_OK) return plaza_call_status(call);
    next.cause = plaza_cause_derive(call->game, ~plaza_hash_text(next.name));
    if (!next.cause) next.cause = plaza_cause_create(call->game);
    plaza_timer *former = plaza_timer_named(call->game, next.name);
    if (former) drop(timers, former);
    if (timers->count == MAX_TIMERS) {
        return PLAZA_FAIL(call->error, PLAZA_ERR_LIMIT, "there may be %d timers", MAX_TIMERS);
    }
    plaza_timer *list = plaza_reserve(NULL, timers->list, &timers->capacity, timers->count + 1, sizeof *list);
    if (!list) return PLAZA_OUT_OF_MEMORY(call->error);
    json_incref(next.data);
    timers->list = list;
    timers->list[timers->count++] = next;
    timers->due_ms = timers->count > 1 ? PLAZA_MIN(timers->due_ms, next.due_ms) : next.due_ms;
    return PLAZA_OK;
}

plaza_status plaza_command_cancel(plaza_call *call) {
    PLAZA_JSON_KEYS(&call->body, "name");
    const char *name = plaza_read_required_text(&call->body, "name", sizeof call->game->timers.list->name - 1);
    plaza_timer *timer = plaza_call_status(call) == PLAZA_OK ? plaza_timer_named(call->game, name) : NULL;
    if (timer) drop(&call->game->timers, timer);
    return plaza_call_status(call);
}

static plaza_timer *earliest(const struct plaza_timers *timers) {
    plaza_timer *first = NULL;
    for (uint32_t i = 0; i < timers->count; i++) {
        plaza_timer *at = &timers->list[i];
        if (!first || at->due_ms < first->due_ms || (at->due_ms == first->due_ms && at->serial < first->serial)) {
            first = at;
        }
    }
    return first;
}

int64_t plaza_timers_due_ms(const plaza_game *game) {
    return game->timers.count && !game->quiesced ? game->timers.due_ms : INT64_MAX;
}

bool plaza_timers_fire(plaza_game *game, int64_t by_ms, uint64_t newest, json_t **event, plaza_cause *cause) {
    struct plaza_timers *timers = &game->timers;
    if (plaza_timers_due_ms(game) > by_ms) return false;
    plaza_timer *timer = earliest(timers);
    timers->due_ms = timer->due_ms;
    if (timer->due_ms > by_ms || timer->serial > newest) return false;
    *event =
        json_pack("{ss sO* sI}", "name", timer->name, "data", timer->data, "time", (json_int_t)game->runtime->unix_s());
    *cause = timer->cause;
    if (timer->period_ms) {
        timer->cause = plaza_cause_create(game);
        timer->due_ms += ((plaza_game_now_ms(game) - timer->due_ms) / timer->period_ms + 1) * timer->period_ms;
    } else {
        drop(timers, timer);
    }
    timers->due_ms = timers->count ? earliest(timers)->due_ms : INT64_MAX;
    return true;
}

bool plaza_timers_copy(const struct plaza_timers *timers, struct plaza_timers *copy) {
    *copy = (struct plaza_timers){plaza_alloc(NULL, timers->count, sizeof *timers->list), 0, timers->count,
                                  timers->due_ms, timers->serial};
    for (; copy->list && copy->count < timers->count; copy->count++) {
        copy->list[copy->count] = timers->list[copy->count];
        json_incref(copy->list[copy->count].data);
    }
    return copy->list != NULL;
}

void plaza_timers_release(struct plaza_timers *timers) {
    while (timers->count) drop(timers, timers->list);
    plaza_free(NULL, timers->list);
}
