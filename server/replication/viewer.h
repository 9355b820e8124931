/* What replication keeps of one client. */
#ifndef PLAZA_REPLICATION_VIEWER_H
#define PLAZA_REPLICATION_VIEWER_H

#include "server/replication/global_sync.h"
#include "server/replication/interest.h"
#include "server/replication/scheduler.h"
#include "server/session/session.h"

typedef struct plaza_viewer {
    plaza_session *session; /* NULL until it has entered. */
    uint32_t slot;          /* Of its own avatar. */
    bool lacks_names;       /* As in Upload. */
    uint32_t wanted_profile_count, wanted_string_count;
    plaza_send_scheduler scheduler;
    plaza_interest_set interest;
    uint32_t visible_limit; /* max_visible, or fewer while the byte budget cannot carry so many. */
    uint32_t pinned_count;
    plaza_global_cursor cursor;
    uint32_t wanted_profiles[PLAZA_MAX_LOOKUPS];
    uint64_t wanted_strings[PLAZA_MAX_LOOKUPS];
    uint32_t pinned[PLAZA_MAX_PINNED]; /* The slots of entities that it sees wherever they are. The game sets them. */
} plaza_viewer;

#endif
