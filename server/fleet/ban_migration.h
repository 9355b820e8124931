/* Format 1 kept a fleet's bans in a hash of the directory. They are added to the store, and then removed from there. */
#ifndef PLAZA_FLEET_BAN_MIGRATION_H
#define PLAZA_FLEET_BAN_MIGRATION_H

#include "server/fleet/state.h"

void plaza_ban_migration_advance(plaza_fleet *fleet);
void plaza_ban_migration_release(plaza_fleet *fleet);

#endif
