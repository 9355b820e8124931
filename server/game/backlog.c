#include "server/game/backlog.h"

#include <stdio.h>

#include "server/game/timers.h"

enum { WARNING_MS = 1000, WARNING_INTERVAL_MS = 10000 };

int64_t plaza_script_backlog_ms(const plaza_game *game) {
    int64_t since_ms = PLAZA_MIN(plaza_events_waiting_since_ms(game), plaza_timers_due_ms(game));
    return since_ms < plaza_game_now_ms(game) ? plaza_game_now_ms(game) - since_ms : 0;
}

static void warn(const plaza_game *game, const plaza_handler_times *times, const char *of, const char *room) {
    size_t slowest = 0;
    int64_t total_us = 0;
    for (size_t kind = 0; kind < PLAZA_EVENT_KINDS; kind++) {
        total_us += times->spent_us[kind];
        if (times->spent_us[kind] > times->spent_us[slowest]) slowest = kind;
    }
    char cause[128] = "they have been paused, or other rooms have had the time";
    if (total_us > 0) {
        snprintf(cause, sizeof cause, "on.%s takes %.1f ms a call, and %.0f%% of their time",
                 plaza_event_names[slowest], (double)times->spent_us[slowest] / times->calls[slowest] / 1000,
                 100 * (double)times->spent_us[slowest] / (double)total_us);
    }
    plaza_log_rules(&game->runtime->logger, PLAZA_LOG_WARN, "the rules%s%s are %.1f s behind, and %u events wait: %s",
                    of, room, (double)plaza_script_backlog_ms(game) / 1000, plaza_events_count(game), cause);
}

void plaza_script_backlog_watch(plaza_game *game) {
    plaza_handler_times *times = &game->handler_times;
    const char *of = game->config.room_id ? " of room " : "", *room = game->config.room_id ? game->config.room_id : "";
    int64_t backlog_ms = plaza_script_backlog_ms(game), now_ms = plaza_game_now_ms(game);
    if (backlog_ms == 0) {
        if (times->warned) {
            plaza_log_rules(&game->runtime->logger, PLAZA_LOG_INFO, "the rules%s%s have caught up", of, room);
        }
        *times = (plaza_handler_times){.next_warning_ms = times->next_warning_ms};
    } else if (backlog_ms >= WARNING_MS && now_ms >= times->next_warning_ms) {
        warn(game, times, of, room);
        *times = (plaza_handler_times){.next_warning_ms = now_ms + WARNING_INTERVAL_MS, .warned = true};
    }
}
