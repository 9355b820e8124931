#include "server/app/shutdown.h"

#include <stdio.h>

#include "server/fleet/fleet.h"

enum { FAREWELL_US = 2000000 };

plaza_shutdown plaza_shutdown_begin(plaza_service *service, uint32_t longest_s) {
    int64_t now_us = service->gate.config.steady_us();
    service->stopping = true;
    if (service->fleet) {
        plaza_fleet_drain(service->fleet);
    } else {
        plaza_room_stop(service->gate.room, "the server is shutting down", now_us);
        plaza_game_quiesce(service->hall.life);
    }
    return (plaza_shutdown){service, now_us + plaza_settling_us(longest_s), now_us + (int64_t)longest_s * 1000000,
                            INT64_MAX, plaza_service_counters(service).dropped_events};
}

static bool is_at_rest(const plaza_service *service) {
    return !plaza_gate_is_busy(&service->gate) && !plaza_game_is_busy(service->hall.life) &&
           service->joins.logins.unstored_revocations == 0 && service->moderation.count == 0 &&
           !plaza_publisher_is_busy(service->publisher);
}

bool plaza_shutdown_advance(plaza_shutdown *shutdown) {
    plaza_service *service = shutdown->service;
    plaza_checkpoints *checkpoints = &service->hall.checkpoints;
    int64_t now_us = service->gate.config.steady_us();
    if (now_us >= shutdown->deadline_us) return true;
    if (service->fleet && !plaza_fleet_has_drained(service->fleet)) return false;

    bool is_settling = plaza_game_is_busy(service->hall.life) && !service->store_troubled;
    if (is_settling && now_us < shutdown->last_save_us) return false;

    /* Newcomers keep knocking, so the gate gets only so long once the rooms have gone. */
    shutdown->farewell_until_us = PLAZA_MIN(shutdown->farewell_until_us, now_us + FAREWELL_US);
    bool is_late = now_us >= shutdown->farewell_until_us;
    if (checkpoints->phase == PLAZA_CHECKPOINTS_RUNNING && (is_late || !plaza_game_is_busy(service->hall.life))) {
        if (plaza_checkpoints_are_current(checkpoints)) {
            plaza_checkpoints_abandon(checkpoints, false);
        } else {
            plaza_checkpoints_finish(checkpoints, NULL);
        }
    }
    if (!plaza_checkpoints_are_over(checkpoints)) return is_late && service->store_troubled;
    return is_late ? !is_settling : is_at_rest(service);
}

static void add_loss(char *list, size_t capacity, uint64_t count, const char *what) {
    size_t length = strlen(list);
    if (count) {
        snprintf(list + length, capacity - length, "%s%s: %llu", length ? "; " : "", what, (unsigned long long)count);
    }
}

plaza_status plaza_shutdown_check(const plaza_shutdown *shutdown, plaza_error *error) {
    const plaza_service *service = shutdown->service;
    const plaza_checkpoints *checkpoints = &service->hall.checkpoints;
    const plaza_publisher_stats events = plaza_publisher_get_stats(service->publisher);
    bool is_saved = checkpoints->failure.status == PLAZA_OK &&
                    (plaza_checkpoints_are_over(checkpoints) || plaza_checkpoints_are_current(checkpoints));
    char list[sizeof error->message] = "";
    add_loss(list, sizeof list, service->fleet ? plaza_fleet_unsaved_rooms(service->fleet) : !is_saved,
             "rooms that go back to their last checkpoint");
    uint64_t unsettled = 0, dropped = plaza_service_counters(service).dropped_events - shutdown->dropped_events_before;
    for (const plaza_hall *hall = &service->hall; hall; hall = hall->next) {
        unsettled += plaza_game_get_stats(hall->life).unsettled;
    }
    add_loss(list, sizeof list, unsettled, "transactions that the store has not taken");
    add_loss(list, sizeof list, dropped + events.only_in_memory, "events that the stream or the script has not taken");
    add_loss(list, sizeof list, service->joins.logins.unstored_revocations + service->moderation.count,
             "revocations, kicks and bans that the store has not taken");
    return *list ? PLAZA_FAIL(error, PLAZA_ERR_STORE, "stopped with losses. %s", list) : PLAZA_OK;
}
