/* Decides what a snapshot says: which record for each avatar in view, and which of the viewer's wishes fit. */
#ifndef PLAZA_REPLICATION_SNAPSHOT_H
#define PLAZA_REPLICATION_SNAPSHOT_H

#include "server/session/session.h"

/* Starts a session's snapshots, when it enters the park. */
void plaza_snapshots_start(plaza_room *room, plaza_session *session);

/* Goes over to the room's present rates. */
void plaza_snapshots_retime(plaza_room *room, plaza_session *session);

/* Takes an upload's acknowledgement and wishes. */
void plaza_snapshots_hear(plaza_room *room, plaza_session *session, const Plaza__Upload *upload);

void plaza_snapshots_send_due(plaza_room *room);

#endif
