#include "server/app/shutdown.h"

#include <stdio.h>
#include <string.h>

#include "server/fleet/pending_portals.h"
#include "server/fleet/room_leases.h"

enum { LINGER_US = 2000000 };

static uint64_t count_own_dropped_events(const plaza_server *server) {
    return server->runtime.counters.dropped_events + plaza_publisher_get_stats(server->publisher).lost;
}

plaza_shutdown plaza_shutdown_begin(plaza_server *server, uint32_t longest_s) {
    int64_t now_us = server->runtime.steady_us();
    plaza_fleet_stop(&server->fleet);
    return (plaza_shutdown){server, now_us + plaza_settling_us(longest_s), now_us + (int64_t)longest_s * 1000000,
                            INT64_MAX, count_own_dropped_events(server)};
}

static uint32_t count_unstored_moderation(const plaza_server *server) {
    return server->context.logins.unstored_revocations + server->fleet.moderation.count;
}

/* Starts the last save of each idle room, or of every room if `is_late`. Returns whether all saves are over. */
static bool save_rooms(const plaza_fleet *fleet, bool is_late) {
    bool are_over = true;
    FOR_EACH_ROOM(room, fleet) {
        plaza_checkpoints *checkpoints = &room->checkpoints;
        if (checkpoints->phase == PLAZA_CHECKPOINTS_RUNNING && (is_late || !plaza_game_is_busy(room->game))) {
            if (plaza_checkpoints_are_current(checkpoints)) {
                plaza_checkpoints_abandon(checkpoints, false);
            } else {
                plaza_checkpoints_finish(checkpoints, NULL);
            }
        }
        are_over &= plaza_checkpoints_are_over(checkpoints);
    }
    return are_over;
}

bool plaza_shutdown_advance(plaza_shutdown *shutdown) {
    const plaza_server *server = shutdown->server;
    int64_t now_us = server->runtime.steady_us();
    if (now_us >= shutdown->deadline_us) return true;
    if (server->fleet.directory && !plaza_fleet_has_resigned(&server->fleet)) return false;
    bool is_busy = false;
    FOR_EACH_ROOM(room, &server->fleet)
        is_busy |= plaza_game_is_busy(room->game) || !plaza_sessions_are_gone(&room->sessions);
    bool is_settling = is_busy && !server->store_failing;
    if (is_settling && now_us < shutdown->last_save_us) return false;
    /* New clients keep connecting, so the wait for connections to close is bounded once the rooms are empty. */
    shutdown->linger_until_us = PLAZA_MIN(shutdown->linger_until_us, now_us + LINGER_US);
    bool is_late = now_us >= shutdown->linger_until_us;
    if (!save_rooms(&server->fleet, is_late)) return is_late && server->store_failing;
    if (is_late) return !is_settling;
    return !is_busy && server->net.count == 0 && count_unstored_moderation(server) == 0 &&
           plaza_portals_count_unstored(&server->fleet) == 0 && !plaza_publisher_is_busy(server->publisher);
}

static void add_loss(char *list, size_t capacity, uint64_t count, const char *what) {
    size_t length = strlen(list);
    if (count == 0) return;
    snprintf(list + length, capacity - length, "%s%s: %llu", length ? "; " : "", what, (unsigned long long)count);
}

static uint32_t count_unsaved_rooms(const plaza_fleet *fleet) {
    if (fleet->directory) return plaza_leases_unsaved_rooms(fleet);
    uint32_t count = 0;
    FOR_EACH_ROOM(room, fleet) {
        const plaza_checkpoints *checkpoints = &room->checkpoints;
        count += checkpoints->failure.status != PLAZA_OK ||
                 (!plaza_checkpoints_are_over(checkpoints) && !plaza_checkpoints_are_current(checkpoints));
    }
    return count;
}

plaza_status plaza_shutdown_check(const plaza_shutdown *shutdown, plaza_error *error) {
    const plaza_server *server = shutdown->server;
    uint64_t dropped = count_own_dropped_events(server) - shutdown->dropped_events_before;
    char list[sizeof error->message] = "";
    add_loss(list, sizeof list, count_unsaved_rooms(&server->fleet), "rooms that go back to their last checkpoint");
    add_loss(list, sizeof list, plaza_rooms_game_stats(&server->fleet).unsettled,
             "transactions that the store has not taken");
    add_loss(list, sizeof list, dropped + plaza_publisher_get_stats(server->publisher).only_in_memory,
             "events that the stream or the script has not taken");
    add_loss(list, sizeof list, count_unstored_moderation(server),
             "revocations, kicks and bans that the store has not taken");
    add_loss(list, sizeof list, plaza_portals_count_unstored(&server->fleet), "portals that the store has not taken");
    return *list ? PLAZA_FAIL(error, PLAZA_ERR_STORE, "stopped with losses. %s", list) : PLAZA_OK;
}
