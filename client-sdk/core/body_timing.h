/* Which moment of each body is shown. One that the avatar is about to touch runs ahead with the prediction. Any other
 * follows the avatar that last moved it, so that a kick meets its ball. Between the two, its time slews. */
#ifndef PLAZA_CLIENT_BODIES_TIMING_H
#define PLAZA_CLIENT_BODIES_TIMING_H

#include "client-sdk/core/prediction.h"
#include "client-sdk/core/remote_avatars.h"

/* What holds for all bodies in one update. */
typedef struct plaza_body_frame {
    const plaza_client_session *session;
    const plaza_remote_avatars *remotes;
    const plaza_play_sender *sender;
    const plaza_prediction *prediction; /* May be NULL. */
    int64_t now_us;                     /* On the server's clock. */
    int64_t trip_us;                    /* The longest that news has lately taken. */
    plaza_vec3 feet;
    plaza_id held, driven;
    bool is_on_foot;
} plaza_body_frame;

/* Before the prediction: measures the body's gap, and claims it or gives it up. */
void plaza_body_timing_claim(const plaza_body_frame *frame, plaza_known_body *body);

/* After the prediction, and once the avatars have advanced: fills the body's view. */
void plaza_body_timing_show(const plaza_body_frame *frame, plaza_known_body *body);

#endif
