/* Keeps the characters of a secondary simulation in step with the avatars. */
#ifndef PLAZA_DRIVE_H
#define PLAZA_DRIVE_H

#include "client-sdk/core/remote_avatars.h"

typedef struct plaza_driver {
    plaza_secondary *secondary;
    plaza_rig *rig;
    uint32_t flags;
    const plaza_client_session *session;
    const plaza_remote_avatars *remotes;
    const plaza_avatar *own;
} plaza_driver;

/* An avatar that cannot be dressed is reported, and does not hold up the others. */
plaza_status plaza_drive_characters(const plaza_driver *driver, plaza_error *error);

#endif
