#include "client-sdk/core/proxies.h"

#define NEAR 2.5F
#define FASTEST 4.0F /* Anything faster would only jerk the avatar about. */

static bool needs_proxy(const plaza_known_body *body, plaza_id held) {
    return body && body->view.gap < NEAR && body->view.own && body->view.is_reported && !body->holder &&
           body->id != held && plaza_body_blocks(&body->spec, &body->extent) &&
           vec3_length(body->view.drawn.velocity) < FASTEST;
}

static plaza_transform place_of(const plaza_known_body *body) {
    const plaza_body_key *drawn = &body->view.drawn;
    return plaza_transform_make(plaza_key_point(drawn, &body->extent, vec3(0, 0, 0)), drawn->rotation, vec3_splat(1));
}

static bool has_proxy(const plaza_proxies *proxies, plaza_id body) {
    for (uint32_t i = 0; i < proxies->count; i++) {
        if (proxies->list[i].body == body) return true;
    }
    return false;
}

void plaza_proxies_update(plaza_proxies *proxies, plaza_park *park, const plaza_known_bodies *known,
                          const plaza_playfield *field, plaza_id held) {
    for (uint32_t i = proxies->count; i-- > 0;) {
        const plaza_known_body *body = plaza_known_body_find(known, proxies->list[i].body);
        if (needs_proxy(body, held)) {
            plaza_world_teleport(park->world, proxies->list[i].collider, (plaza_transform[]){place_of(body)}, NULL);
        } else {
            plaza_world_remove(park->world, proxies->list[i].collider, NULL);
            proxies->list[i] = proxies->list[--proxies->count];
        }
    }
    FOR_EACH_KNOWN_BODY(body, known) {
        if (proxies->count == PLAZA_PARK_PROXIES || !needs_proxy(body, held) || has_proxy(proxies, body->id)) continue;
        struct plaza_proxy *proxy = &proxies->list[proxies->count];
        const plaza_collider collider = {place_of(body), .user = body->id, .layer = PLAZA_PROXY_LAYER};
        proxy->body = body->id;
        proxies->count += plaza_world_add(park->world, plaza_playfield_shape(field, body->view.own), &collider,
                                          sizeof collider, &proxy->collider, NULL) == PLAZA_OK;
    }
}

void plaza_proxies_clear(plaza_proxies *proxies, plaza_park *park) {
    while (proxies->count) plaza_world_remove(park->world, proxies->list[--proxies->count].collider, NULL);
}
