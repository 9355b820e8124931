/* Which entities one viewer sees, and what the viewer has yet to acknowledge about each.
 *
 * An interest set holds the nearest entities within a radius, up to a limit. An entity stays until it falls a quarter
 * of the limit further down the ranking, and for five seconds in any case, unless one of the very nearest needs its
 * entry. Nothing is sent of an entity that is over 10 m beyond the radius, unless the entity is pinned. */
#ifndef PLAZA_REPLICATION_INTEREST_H
#define PLAZA_REPLICATION_INTEREST_H

#include "server/replication/interest_set.h"

/* Brings the set up to date and fills `list`, which is valid until plaza_interest_finish. */
void plaza_interest_update(plaza_interest_set *interest, plaza_interest_list *list, const plaza_world_frame *frame,
                           const plaza_interest_request *request);
void plaza_interest_finish(const plaza_interest_set *interest, plaza_interest_list *list);

/* Whether the slot's entity was in the set at the last update. */
bool plaza_interest_shows(const plaza_interest_set *interest, const plaza_world_frame *frame, uint32_t slot);

#endif
