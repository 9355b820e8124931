/* People who hold a body, sit on something, or have been knocked down. They go by the seats of their sessions. */
#ifndef PLAZA_BODIES_RIDERS_H
#define PLAZA_BODIES_RIDERS_H

#include "server/world/body_state.h"

/* Puts a player among those that each step looks at. */
plaza_room_player *plaza_riders_list(plaza_room_bodies *bodies, uint32_t seat);

/* Makes the player the one who has last moved the body. */
void plaza_riders_claim(plaza_room_bodies *bodies, uint32_t seat, plaza_room_body *body, uint32_t lead_ms);

/* Takes the body from whoever has it. With NULL, the player lets go. */
void plaza_riders_hold(plaza_room_bodies *bodies, uint32_t seat, plaza_room_body *body);

/* The first of the body's seats that is free, or its count of seats. */
uint32_t plaza_riders_free_seat(const plaza_room_body *body);

/* The place must be free. A player who `is_locked` cannot get off by themselves. */
void plaza_riders_board(plaza_room_bodies *bodies, uint32_t seat, plaza_room_body *body, uint32_t place,
                        bool is_locked);
void plaza_riders_sit(plaza_room_bodies *bodies, uint32_t seat, plaza_id prop, plaza_pose pose, bool is_locked);

plaza_status plaza_riders_knock_down(plaza_room_bodies *bodies, uint32_t seat, plaza_vec3 velocity, int64_t steps,
                                     plaza_error *error);

/* Puts the player on their feet where there is room, unless they are on them. */
void plaza_riders_stand(plaza_room_bodies *bodies, uint32_t seat);

/* Once in a tick. Takes a rider along, and ends what a teleport, a body's going or the time has ended. */
void plaza_riders_follow(plaza_room_bodies *bodies, uint32_t seat);

/* For a session that has ended. */
void plaza_riders_forget(plaza_room_bodies *bodies, uint32_t seat);

#endif
