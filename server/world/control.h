/* What an operator may see of a room, and do to it while it runs. Each takes effect as of the room's last advance. */
#ifndef PLAZA_WORLD_CONTROL_H
#define PLAZA_WORLD_CONTROL_H

#include "server/world/world.h"

typedef struct plaza_visitor {
    const plaza_identity *identity; /* Valid until the next call that changes the room. */
    void *peer;                     /* NULL between links. */
    uint64_t avatar;
    bool inside;
    plaza_pose pose; /* Its spawn point, until it is inside. */
    int64_t stayed_us, silent_us;
} plaza_visitor;

/* Goes through everyone. `cursor` starts at 0, and stays good while people come and go. */
bool plaza_room_next_visitor(const plaza_room *room, uint32_t *cursor, plaza_visitor *visitor);

/* These three give PLAZA_ERR_STALE_ID if the account is not here. */
plaza_status plaza_room_find_visitor(const plaza_room *room, const char *account, plaza_visitor *visitor,
                                     plaza_error *error);
plaza_status plaza_room_expel(plaza_room *room, const char *account, plaza_status reason, const char *why,
                              plaza_error *error);
plaza_status plaza_room_teleport(plaza_room *room, const char *account, plaza_vec3 position, float yaw,
                                 plaza_error *error);

/* Everyone who is here gets it within a second. PLAZA_ERR_LIMIT if too many are still on their way. */
plaza_status plaza_room_announce(plaza_room *room, const char *text, plaza_error *error);

plaza_rates plaza_room_get_rates(const plaza_room *room);

/* Whether a room that was created with this config could go over to these rates. */
plaza_status plaza_room_check_rates(const plaza_room_config *config, plaza_rates rates, plaza_error *error);

/* They must pass that check, but for the byte budget. Everyone follows within a second. */
void plaza_room_set_rates(plaza_room *room, plaza_rates rates);

/* Whether the account would be let in, once so many others have been. */
plaza_status plaza_room_check_place(const plaza_room *room, const char *account, uint32_t reserved, plaza_error *error);

/* While set, newcomers are turned away. Those who are here may still resume. */
void plaza_room_set_busy(plaza_room *room, bool busy);

/* For a fleet: the room's id there, and the servers that its clients are to know of. */
void plaza_room_set_whereabouts(plaza_room *room, uint64_t id, const plaza_server_list *whereabouts);

/* Sends the account on, if it is here, with a token for this park or, with NULL, for its present one. */
void plaza_room_redirect(plaza_room *room, const char *account, const plaza_server_address *site, const char *park);

#endif
