/* A single server's portals, from the command until the session has its next seat. Each is written to the store, so
 * that it outlives the server, as a fleet's does in the directory. A portal does not wait for that write.
 *
 * A portal is an object with "park", "carried", and perhaps "code" and "friend". */
#ifndef PLAZA_FLEET_PENDING_PORTALS_H
#define PLAZA_FLEET_PENDING_PORTALS_H

#include "server/fleet/state.h"

bool plaza_portals_init(plaza_fleet *fleet);
/* The store must not be advanced afterwards. */
void plaza_portals_release(plaza_fleet *fleet);

/* Takes over the portal, which replaces any other of the account. */
void plaza_portals_add(plaza_fleet *fleet, const plaza_identity *identity, json_t *portal);
void plaza_portals_remove(plaza_fleet *fleet, const char *account);

/* Reads any portal that an earlier server has left for the account. Call it on every tick until it returns true. */
bool plaza_portals_load(plaza_fleet *fleet, const char *account);

/* This session's portal, which is borrowed, or NULL. */
json_t *plaza_portals_find(const plaza_fleet *fleet, const plaza_identity *identity);

/* Keeps the session's portal, if any, from expiring. Call it on every tick of a wait for a seat. */
void plaza_portals_renew(plaza_fleet *fleet, const plaza_identity *identity);

/* Once a tick. */
void plaza_portals_advance(plaza_fleet *fleet);

/* The additions and removals that the store has yet to take. */
size_t plaza_portals_count_unstored(const plaza_fleet *fleet);

#endif
