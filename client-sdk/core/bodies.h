/* A client's part in the play, tied together. An update goes:
 *
 *     plaza_client_play_take_*, for what has arrived
 *     plaza_client_play_predict, before the session is finished
 *     plaza_client_play_show, once the avatars have advanced
 */
#ifndef PLAZA_CLIENT_BODIES_PLAY_H
#define PLAZA_CLIENT_BODIES_PLAY_H

#include <plaza/play.h>

#include "client-sdk/core/body_timing.h"
#include "client-sdk/core/local_avatar.h"
#include "client-sdk/core/proxies.h"

typedef struct plaza_client_play {
    plaza_events *events;
    plaza_client_session *session;
    plaza_known_bodies known;
    plaza_play_sender sender;
    plaza_prediction *prediction; /* NULL until there is a body, and the park is complete. */
    bool cannot_predict;
    plaza_proxies proxies;
    plaza_vehicle_input controls;
    int64_t trip_us, trip_noted_us;
    plaza_vec3 last_feet;
    plaza_stance_kind reported_stance;
} plaza_client_play;

/* It must not move afterwards. */
void plaza_client_play_init(plaza_client_play *play, const plaza_allocator *allocator, plaza_client_session *session,
                            plaza_events *events);

/* Reports the end of every body. `park` may be NULL if there have been none. */
void plaza_client_play_clear(plaza_client_play *play, plaza_park *park);

plaza_status plaza_client_play_take_news(plaza_client_play *play, const Plaza__Bodies *news, plaza_error *error);
/* After the park has taken them. */
void plaza_client_play_take_changes(plaza_client_play *play, const Plaza__Changes *changes);

/* `was_placed` says that the server has moved the avatar in this update. */
void plaza_client_play_predict(plaza_client_play *play, const plaza_remote_avatars *remotes,
                               const plaza_local_avatar *local, bool was_placed);

/* Also puts everyone who rides a body where that is drawn. */
void plaza_client_play_show(plaza_client_play *play, plaza_park *park, plaza_remote_avatars *remotes,
                            plaza_local_avatar *local);

/* The body that someone with this posture rides or lies as, if it is shown. Else NULL. */
const plaza_known_body *plaza_client_play_mount(const plaza_client_play *play, const plaza_posture *posture);

#endif
