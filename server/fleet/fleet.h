/* One server's part in a fleet. The directory in Redis decides who sits where and which server hosts which room; this
 * keeps its lease, opens and closes halls to match, and sends people on. docs/fleet.md is the guide. */
#ifndef PLAZA_FLEET_FLEET_H
#define PLAZA_FLEET_FLEET_H

#include "server/app/server.h"
#include "server/fleet/catalog.h"

typedef struct plaza_fleet plaza_fleet;

/* Sets service->fleet, once the gate is bound. The settings and the parks must outlive it. The URL may be "". */
plaza_status plaza_fleet_create(plaza_service *service, const plaza_settings *settings, const plaza_catalog *catalog,
                                const char *websocket_url, plaza_error *error);

/* For the store and the service. */
const char *plaza_fleet_id(const plaza_fleet *fleet);
const plaza_game_neighbours *plaza_fleet_neighbours(const plaza_fleet *fleet);

/* Once the service has started. It blocks while it checks that Redis can be used. */
plaza_status plaza_fleet_join(plaza_fleet *fleet, plaza_error *error);

/* Just before the service is closed. Accepts NULL. */
void plaza_fleet_close(plaza_fleet *fleet);

/* Hands each room to another server, and then resigns. */
void plaza_fleet_drain(plaza_fleet *fleet);
bool plaza_fleet_has_drained(const plaza_fleet *fleet);

/* Those that have left during the drain without a last save, or have yet to get one. */
uint32_t plaza_fleet_unsaved_rooms(const plaza_fleet *fleet);

/* NULL if a newcomer would be served. */
const char *plaza_fleet_obstacle(const plaza_fleet *fleet);

/* ---- For the admin API. Each promise is as plaza_game_command's. */

/* An operation of the directory's script, which is taken over. */
plaza_status plaza_fleet_ask(plaza_fleet *fleet, json_t *question, json_t **promise, plaza_error *error);

/* In the room with this id or, with "", in that of the arguments' "account", on whichever server that is. */
plaza_status plaza_fleet_command(plaza_fleet *fleet, const char *room, const char *name, json_t *arguments,
                                 json_t **promise, plaza_error *error);

typedef struct plaza_fleet_stats {
    bool leased, troubled;
    uint32_t servers, rooms, waiting; /* The last two are this server's. */
    uint64_t redirects, rooms_moved;
} plaza_fleet_stats;

plaza_fleet_stats plaza_fleet_get_stats(const plaza_fleet *fleet);

/* How much of a stop's time rooms have for finishing their transactions. The rest is for saving them. */
static inline int64_t plaza_settling_us(uint32_t drain_s) {
    return (int64_t)drain_s * 1000000 * 2 / 3;
}

#endif
