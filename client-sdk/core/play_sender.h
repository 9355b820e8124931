/* Tells the server what the avatar does among the bodies. It runs ahead of the server's clock by the trip there, so
 * that each input arrives just before its step. */
#ifndef PLAZA_CLIENT_BODIES_SENDER_H
#define PLAZA_CLIENT_BODIES_SENDER_H

#include "client-sdk/core/session.h"
#include "sim/play/terms.h"

enum { PLAZA_SENT_INPUTS = 40 };

/* Zeroed, it is ready. */
typedef struct plaza_play_sender {
    bool is_active;
    int64_t lead_us, wanted_lead_us;
    int64_t time_us; /* The server's time that the client is playing. */
    int64_t step;    /* The step that this time is in. It has its input. */
    int64_t sent_step;
    uint32_t repeats; /* How many more messages the last change goes out in. */
    uint32_t input_count;
    plaza_play_input inputs[PLAZA_SENT_INPUTS];
    uint32_t deed_count, last_deed;
    plaza_deed deeds[PLAZA_MOST_DEEDS]; /* Those that the server has not dealt with. A new one has step 0. */

    /* As of the newest Bodies. */
    int64_t news_step;
    plaza_id held;
} plaza_play_sender;

/* Returns false if too many await the server. */
bool plaza_play_sender_add(plaza_play_sender *sender, plaza_deed deed);

/* Returns whether the message is the newest so far. */
bool plaza_play_sender_hear(plaza_play_sender *sender, const Plaza__Bodies *news);

/* In each update. `walk` is NULL while there is nothing to play with, and `controls` unless the avatar drives. */
void plaza_play_sender_advance(plaza_play_sender *sender, plaza_client_session *session, const plaza_walk *walk,
                               const plaza_vehicle_input *controls);

/* The input that is in force in a step, or NULL. */
const plaza_play_input *plaza_play_sender_input(const plaza_play_sender *sender, int64_t step);

/* What the avatar will hold once its deeds are done. */
plaza_id plaza_play_sender_held(const plaza_play_sender *sender);

#endif
