/* Runs the few bodies that the avatar touches, holds or drives, and those around them, ahead of the server. With each
 * piece of news they start again from the server's state, and the inputs since are replayed. */
#ifndef PLAZA_CLIENT_BODIES_PREDICTION_H
#define PLAZA_CLIENT_BODIES_PREDICTION_H

#include "client-sdk/core/known_bodies.h"
#include "client-sdk/core/play_sender.h"
#include "sim/play/playfield.h"

enum { PLAZA_MOST_MIRRORS = 32, PLAZA_TRAIL_STEPS = 64 };

typedef struct plaza_mirror {
    plaza_known_body *body;
    plaza_body_key trail[PLAZA_TRAIL_STEPS]; /* By step. */
} plaza_mirror;

typedef struct plaza_prediction {
    plaza_playfield field;
    int64_t step;     /* The last that has been taken. */
    bool is_outdated; /* There is news to start again from. */
    plaza_body_id walker;
    plaza_known_body *held;
    uint32_t mirror_count;
    plaza_mirror mirrors[PLAZA_MOST_MIRRORS];
} plaza_prediction;

/* The avatar, as far as bodies are concerned. */
typedef struct plaza_predicted_player {
    const plaza_play_sender *sender;
    bool is_on_foot;
    float scale;
    plaza_id driven; /* Or 0. */
} plaza_predicted_player;

/* The park has all its meshes. */
plaza_status plaza_prediction_create(const plaza_park *park, const plaza_allocator *allocator, plaza_prediction **out,
                                     plaza_error *error);
/* Accepts NULL. */
void plaza_prediction_destroy(plaza_prediction *prediction);

/* Gives a body its counterpart in the playfield, if it can have one, or takes that away. */
void plaza_prediction_adopt(plaza_prediction *prediction, const plaza_park *park, plaza_known_body *body);
void plaza_prediction_forget(plaza_prediction *prediction, plaza_known_body *body);

/* Brings the bodies that are claimed at `now_us`, or still shown ahead of their news, up to the sender's step. A body
 * that they run into is claimed too. */
void plaza_prediction_advance(plaza_prediction *prediction, const plaza_park *park, const plaza_known_bodies *known,
                              const plaza_predicted_player *player, int64_t now_us);

/* Returns false unless the body has been predicted through this time. */
bool plaza_prediction_sample(const plaza_prediction *prediction, const plaza_known_body *body, int64_t time_us,
                             plaza_body_key *key);

#endif
