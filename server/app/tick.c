/* The tick: every stage, in order. A stage reads the events of earlier stages, and leaves events or commands for later
 * stages or the next tick. None calls a later stage, or holds a callback into one. docs/architecture.md has the
 * picture. */
#include "server/app/server.h"

void plaza_server_tick(plaza_server *server) {
    int64_t (*now_us)(void) = server->runtime.steady_us;
    int64_t start_us = now_us();
    plaza_fleet *fleet = &server->fleet;

    /* Input: packets from clients, and the store's finished jobs. */
    plaza_net_poll(&server->net);
    plaza_store_advance(server->stores.store, start_us);

    /* Sessions: each message becomes an event of its sender's room, and joining clients get seats. */
    int64_t tick_us = now_us();
    plaza_join *joins = plaza_receive(&server->receiver);
    plaza_fleet_seat(fleet, joins, tick_us);
    FOR_EACH_ROOM(room, fleet) plaza_sessions_step(&room->sessions, tick_us);

    /* The worlds move, and the game acts on their events. */
    FOR_EACH_ROOM(room, fleet) plaza_room_world_step(&room->world);
    plaza_script_scheduler_begin_tick(&fleet->scheduler);
    FOR_EACH_ROOM(room, fleet) plaza_game_step(room->game);
    plaza_fleet_route(fleet);

    /* Each world publishes a read-only frame, from which the snapshots that are due are made. */
    FOR_EACH_ROOM(room, fleet) plaza_room_world_publish(&room->world);
    plaza_body_trace_write(&server->body_trace, &fleet->rooms->world);
    FOR_EACH_ROOM(room, fleet) plaza_replicate(&room->replication, &room->world.frame, now_us());

    /* Output: to clients first, and then to the directory, the store and the event stream. */
    FOR_EACH_ROOM(room, fleet) plaza_sessions_finish(&room->sessions);
    plaza_net_flush(&server->net);
    plaza_fleet_maintain(fleet);
    plaza_publisher_advance(server->publisher, start_us);
    plaza_store_advance(server->stores.store, start_us);

    plaza_server_measure_tick(server, start_us);
}
