/* The order in which entities deserve a place in one viewer's interest set. Usually that is by distance. */
#ifndef PLAZA_REPLICATION_RANKING_H
#define PLAZA_REPLICATION_RANKING_H

#include "server/replication/interest_set.h"

typedef struct plaza_ranking {
    const plaza_neighbour *list; /* It includes the viewer. */
    uint32_t count;
    uint32_t guaranteed; /* So many of the first get an entry at once, whoever must make way. */
    float search_hint;   /* For the set to keep. */
} plaza_ranking;

/* The result lies in the list's scratch. */
plaza_ranking plaza_rank(const plaza_interest_set *interest, plaza_interest_list *list, const plaza_world_frame *frame,
                         const plaza_interest_request *request);

#endif
