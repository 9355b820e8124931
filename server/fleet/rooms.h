/* Opens, finds and closes the rooms of this server. */
#ifndef PLAZA_FLEET_ROOMS_H
#define PLAZA_FLEET_ROOMS_H

#include "server/fleet/state.h"

typedef struct plaza_room_spec {
    plaza_catalog_entry *hosted;
    const char *id, *code;
    uint32_t size;
    const char *handoff; /* See plaza_checkpoints_config. */
    bool is_permanent, is_stand_in;
} plaza_room_spec;

/* The room goes on opening in later ticks, unless it is permanent: then this blocks, and fails for its save or its
 * rules. */
plaza_status plaza_rooms_open(plaza_fleet *fleet, const plaza_room_spec *spec, plaza_room **out, plaza_error *error);

/* The room's people are sent to `forward`, and then it closes. With `erase`, its save goes too. */
void plaza_room_abandon(plaza_room *room, bool erase);

/* Saves the rooms, reports on their rules, and takes those that are opening or closing a step further. */
void plaza_rooms_advance(plaza_fleet *fleet);
void plaza_rooms_release(plaza_fleet *fleet);

/* NULL if there is none. */
plaza_room *plaza_rooms_find(const plaza_fleet *fleet, const char *id);

/* The open room that the account is in, or NULL. The account may be NULL, and so may `session`. */
plaza_room *plaza_rooms_find_account(const plaza_fleet *fleet, const char *account, plaza_session **session);

/* Whether the identity has this account and this session id, in hex. NULL stands for any id. */
bool plaza_identity_matches(const plaza_identity *identity, const char *account, const char *session_id);

/* Ends the session that matches, in any room. Returns whether there was one. */
bool plaza_rooms_expel(const plaza_fleet *fleet, const char *account, const char *session_id, plaza_status reason,
                       const char *why);

uint32_t plaza_rooms_count_clients(const plaza_fleet *fleet);

/* The sums over all rooms, but the longest backlog. */
plaza_game_stats plaza_rooms_game_stats(const plaza_fleet *fleet);

/* After a change of `wanted_rates` or `overload`. */
void plaza_rooms_apply_rates(const plaza_fleet *fleet);

/* Reads each room's rules again. The log gives the outcome some ticks later. */
void plaza_rooms_reload_rules(const plaza_fleet *fleet);

#endif
