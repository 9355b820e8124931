/* Turns the server's maps of density and flow into figures. With each map a figure stays in its square, walks to a
 * neighbouring one that lacks people, or fades out. The avatars that are drawn by name are taken off the map first. */
#ifndef PLAZA_CORE_FAR_CROWD_H
#define PLAZA_CORE_FAR_CROWD_H

#include "client-sdk/core/remote_avatars.h"
#include "protocol/crowd_map.h"
#include "sim/base/random.h"

/* Zeroed but for the allocator, it asks for no figures. */
typedef struct plaza_client_far_crowd {
    const plaza_allocator *allocator;
    uint32_t count, capacity;
    struct plaza_far_figure *figures;
    struct plaza_far_map *map; /* The latest. */
    uint32_t next_to_direct;   /* The figures from here on have yet to be given a goal for that map. */
    uint32_t numbered;
    plaza_random random;
    uint64_t received_maps, received_bytes;
} plaza_client_far_crowd;

/* Returns false, and changes nothing, when out of memory. */
bool plaza_client_far_crowd_resize(plaza_client_far_crowd *crowd, uint32_t capacity);
void plaza_client_far_crowd_release(plaza_client_far_crowd *crowd);

/* At the end of a session. */
void plaza_client_far_crowd_clear(plaza_client_far_crowd *crowd);

/* Returns false if the map is malformed. */
bool plaza_client_far_crowd_take(plaza_client_far_crowd *crowd, const plaza_client_session *session,
                                 const plaza_remote_avatars *remotes, plaza_vec3 viewer,
                                 const Plaza__CrowdMap *message);

/* Once in each update. Finding ground for a goal is the costly part, so a map's goals are spread over some frames. */
void plaza_client_far_crowd_advance(plaza_client_far_crowd *crowd, const plaza_client_session *session);

uint32_t plaza_client_far_crowd_draw(const plaza_client_far_crowd *crowd, int64_t now_us, plaza_figure *figures,
                                     uint32_t capacity, uint32_t size);

#endif
