/* The rooms that the directory has leased to this server: taking one, giving one up, and moving them all in a drain. */
#ifndef PLAZA_FLEET_ROOM_LEASES_H
#define PLAZA_FLEET_ROOM_LEASES_H

#include "server/fleet/rooms.h"

/* From the "address" and "url" of one of the directory's objects. It is zeroed where those are missing. */
plaza_server_address plaza_address_from_json(const json_t *object);

/* Any live server but this one, or NULL. */
const plaza_server_address *plaza_leases_other_server(plaza_fleet *fleet);

/* The room with this id. If it is not here, the directory is asked what it is, and this returns NULL. */
plaza_room *plaza_leases_take(plaza_fleet *fleet, const char *id);

/* The room is another server's by now, or has closed for good. */
void plaza_leases_give_up(plaza_room *room, bool is_closed);

static inline bool plaza_leases_are_over(const plaza_fleet *fleet) {
    return !fleet->rooms->next && json_object_size(fleet->fetching) == 0;
}

void plaza_leases_advance(plaza_fleet *fleet);

/* Rooms that have left during the drain without a last save, or have yet to get one. */
uint32_t plaza_leases_unsaved_rooms(const plaza_fleet *fleet);

#endif
