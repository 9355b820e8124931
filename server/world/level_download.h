/* Hands out the park's content. A client asks for the chunks that it wants, at the pace that its link allows, and asks
 * again for those that are lost. So nothing queues here, and no snapshot or event waits behind a mesh. */
#ifndef PLAZA_WORLD_LEVEL_DOWNLOAD_H
#define PLAZA_WORLD_LEVEL_DOWNLOAD_H

#include "server/session/session.h"

static inline uint32_t plaza_chunk_size(const plaza_session *session) {
    enum { ENVELOPE = 16 };
    return session->max_datagram - ENVELOPE;
}

plaza_status plaza_content_fetch(plaza_room *room, plaza_session *session, const Plaza__Fetch *fetch,
                                 plaza_error *error);

#endif
