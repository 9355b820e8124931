#include "server/fleet/fleet.h"

#include "server/fleet/admin_relay.h"
#include "server/fleet/ban_migration.h"
#include "server/fleet/heartbeat.h"
#include "server/fleet/join_queue.h"
#include "server/fleet/local_directory.h"
#include "server/fleet/message_bus.h"
#include "server/fleet/moderation.h"
#include "server/fleet/pending_portals.h"
#include "server/fleet/room_leases.h"

plaza_status plaza_fleet_start(plaza_fleet *fleet, plaza_session_context *context, const plaza_fleet_config *config,
                               plaza_error *error) {
    *fleet = (plaza_fleet){*config,
                           context,
                           context->runtime,
                           .now_us = context->runtime->steady_us(),
                           .scheduler.worker = config->worker,
                           .saves.store = config->game.store,
                           .wanted_rates = config->room.rates,
                           .inbox = "0"};
    fleet->config.game.scheduler = &fleet->scheduler;
    fleet->config.game.portals = &fleet->portals;
    fleet->config.game.is_movable = config->redis != NULL;
    randombytes_buf(&fleet->random, sizeof fleet->random);
    if (!config->redis) {
        fleet->portals.parks = json_object();
        return plaza_portals_init(fleet) && fleet->portals.parks ? plaza_local_open_rooms(fleet, error)
                                                                 : PLAZA_OUT_OF_MEMORY(error);
    }
    context->servers = (plaza_server_list){.count = 1, .list = {config->address}};
    fleet->fetching = json_object();
    fleet->promises = json_object();
    fleet->relayed = json_object();
    fleet->served = json_array();
    if (!fleet->fetching || !fleet->promises || !fleet->relayed || !fleet->served) return PLAZA_OUT_OF_MEMORY(error);
    const plaza_room_spec stand_in = {config->catalog->list, "", "", 1, .is_stand_in = true};
    plaza_status status = plaza_rooms_open(fleet, &stand_in, &(plaza_room *){0}, error);
    if (status == PLAZA_OK) status = plaza_directory_open(config->redis, config->id.text, &fleet->directory, error);
    if (status == PLAZA_OK) plaza_directory_advance(fleet->directory, fleet->now_us);
    return status;
}

void plaza_fleet_release(plaza_fleet *fleet) {
    plaza_directory_close(fleet->directory);
    plaza_ban_migration_release(fleet);
    plaza_moderation_release(fleet);
    plaza_join_queue_release(fleet);
    plaza_rooms_release(fleet);
    plaza_portals_release(fleet);
    json_decref(fleet->portals.parks);
    json_decref(fleet->fetching);
    json_decref(fleet->promises);
    json_decref(fleet->relayed);
    json_decref(fleet->served);
}

void plaza_fleet_seat(plaza_fleet *fleet, plaza_join *joins, int64_t now_us) {
    fleet->now_us = now_us;
    plaza_logins_advance(&fleet->context->logins, now_us);
    plaza_moderation_advance(fleet);
    if (fleet->directory) {
        plaza_directory_advance(fleet->directory, now_us);
        plaza_ban_migration_advance(fleet);
        plaza_leases_advance(fleet);
    } else {
        plaza_portals_advance(fleet);
    }
    plaza_join_queue_step(fleet, joins);
}

void plaza_fleet_route(plaza_fleet *fleet) {
    FOR_EACH_ROOM(room, fleet) plaza_bus_collect(fleet, room);
}

static void watch_directory(plaza_fleet *fleet) {
    const plaza_error *trouble = plaza_directory_trouble(fleet->directory);
    bool is_down = trouble->status != PLAZA_OK;
    if (fleet->portals.is_directory_down == is_down) return;
    fleet->portals.is_directory_down = is_down;
    PLAZA_FLEET_LOG(fleet, is_down ? PLAZA_LOG_ERROR : PLAZA_LOG_INFO, "the fleet's directory %s%s",
                    is_down ? "is failing: " : "works again", is_down ? trouble->message : "");
}

void plaza_fleet_maintain(plaza_fleet *fleet) {
    plaza_rooms_advance(fleet);
    if (!fleet->directory) {
        plaza_local_advance(fleet);
        return;
    }
    plaza_relay_advance(fleet);
    plaza_heartbeat_advance(fleet);
    plaza_directory_advance(fleet->directory, fleet->now_us);
    watch_directory(fleet);
}

void plaza_fleet_stop(plaza_fleet *fleet) {
    fleet->is_stopping = true;
    fleet->stopping_since_us = fleet->now_us;
    fleet->heartbeat_us = 0;
    if (fleet->directory) return;
    FOR_EACH_ROOM(room, fleet) {
        FOR_EACH_SESSION(session, &room->sessions)
            plaza_session_end(session, PLAZA_ERR_SERVER_STOPPED, PLAZA_SHUTDOWN_WHY);
        plaza_game_quiesce(room->game, false);
    }
}

bool plaza_fleet_has_resigned(const plaza_fleet *fleet) {
    return fleet->resigned && !fleet->join_queue && plaza_directory_pending(fleet->directory) == 0;
}

const char *plaza_fleet_obstacle(const plaza_fleet *fleet) {
    if (fleet->is_stopping) return fleet->directory ? "draining" : "stopping";
    if (fleet->directory) return fleet->leased ? NULL : "without a lease";
    if (fleet->overload >= PLAZA_NO_JOINS) return "overloaded";
    return plaza_rooms_count_clients(fleet) == fleet->config.room.max_clients ? "full" : NULL;
}
