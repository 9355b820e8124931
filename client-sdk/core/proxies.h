/* Colliders in the client's park that stand for the heavy bodies nearby, so that the avatar meets them and can stand on
 * them. They are static, so a controller leaves one no faster than it may walk, and the server has no cause to object.
 */
#ifndef PLAZA_CLIENT_BODIES_PROXIES_H
#define PLAZA_CLIENT_BODIES_PROXIES_H

#include "client-sdk/core/prediction.h"

/* Zeroed, there are none. */
typedef struct plaza_proxies {
    uint32_t count;
    struct plaza_proxy {
        plaza_id body;
        plaza_collider_id collider;
    } list[PLAZA_PARK_PROXIES];
} plaza_proxies;

/* Puts them where the bodies are drawn. `held` is the body in the avatar's hands, or 0. */
void plaza_proxies_update(plaza_proxies *proxies, plaza_park *park, const plaza_known_bodies *known,
                          const plaza_playfield *field, plaza_id held);

void plaza_proxies_clear(plaza_proxies *proxies, plaza_park *park);

#endif
