/* Hands out the park's content. A client asks for the chunks that it wants, at the pace that its link allows, and asks
 * again for those that are lost. So nothing queues here, and no snapshot or event waits behind a mesh. */
#ifndef PLAZA_WORLD_LEVEL_DOWNLOAD_H
#define PLAZA_WORLD_LEVEL_DOWNLOAD_H

#include "server/world/state.h"

static inline uint32_t plaza_chunk_size(const plaza_world_avatar *avatar) {
    enum { ENVELOPE = 16 };
    return avatar->session->max_datagram - ENVELOPE;
}

plaza_status plaza_level_download(plaza_room_world *world, plaza_world_avatar *avatar, const Plaza__Fetch *fetch,
                                  plaza_error *error);

#endif
