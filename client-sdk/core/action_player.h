/* Plays one avatar's timeline of actions, at the time at which that avatar is shown. */
#ifndef PLAZA_CLIENT_ACTION_PLAYER_H
#define PLAZA_CLIENT_ACTION_PLAYER_H

#include "client-sdk/core/events.h"
#include "protocol/timeline.h"

/* A zeroed player plays nothing. */
typedef struct plaza_action_player {
    bool playing;
    plaza_booking booking; /* The action that is playing. */
    float turn, heading;   /* How far the avatar is turned, from 0 to 1, and to which yaw. */
} plaza_action_player;

typedef struct plaza_action_context {
    plaza_events *events;
    plaza_id id;
    int64_t shown_us; /* On the server's clock. */
    int64_t now_us, elapsed_us;
} plaza_action_context;

/* Starts and ends actions. */
void plaza_action_player_advance(plaza_action_player *action_player, const plaza_timeline *timeline,
                                 const plaza_action_context *context);

/* Call it after plaza_action_player_advance. `target` is where the action's target is, or NULL if that is not known.
 * Returns the yaw to draw. */
float plaza_action_player_face(plaza_action_player *action_player, const plaza_action_context *context,
                               const plaza_pose *pose, const plaza_vec3 *target);

/* Interrupts what is playing. */
void plaza_action_player_end(plaza_action_player *action_player, plaza_events *events, plaza_id id, int64_t now_us);

static inline bool plaza_action_player_is_idle(const plaza_action_player *action_player,
                                               const plaza_timeline *timeline) {
    return timeline->count == 0 && !action_player->playing && action_player->turn == 0;
}

#endif
