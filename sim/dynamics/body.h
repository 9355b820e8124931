/* A body's life, and its place in the world. */
#ifndef PLAZA_DYNAMICS_BODY_H
#define PLAZA_DYNAMICS_BODY_H

#include "sim/dynamics/state.h"

/* Lays a caller's def over the defaults, and checks it. */
plaza_status plaza_body_def_take(const plaza_dynamics *dynamics, const plaza_body_def *given, plaza_body_def *def,
                                 plaza_error *error);

plaza_status plaza_check_pose(const plaza_dynamics *dynamics, plaza_vec3 position, plaza_quat rotation,
                              plaza_error *error);
plaza_status plaza_check_velocity(plaza_vec3 velocity, plaza_vec3 spin, plaza_error *error);
plaza_status plaza_check_material(const plaza_material *material, plaza_error *error);

/* Fails unless the dynamics and its world have room for this many more. */
plaza_status plaza_check_room(const plaza_dynamics *dynamics, uint32_t count, plaza_error *error);

plaza_status plaza_body_look_up(const plaza_dynamics *dynamics, plaza_body_id id, plaza_body **body,
                                plaza_error *error);

/* The def is sound, and there is room. The body is not yet shown. */
plaza_body *plaza_body_create(plaza_dynamics *dynamics, plaza_shape *shape, const plaza_body_def *def,
                              const plaza_bulk *bulk);

/* It has no joints. */
void plaza_body_destroy(plaza_dynamics *dynamics, plaza_body *body);

/* Follows any change of `now`: brings what follows from it, the collider and the trees up to date. */
void plaza_body_show(plaza_dynamics *dynamics, plaza_body *body);

/* The next plaza_body_show puts it back, if it belongs there. */
void plaza_body_leave_tree(plaza_dynamics *dynamics, plaza_body *body);

/* Puts the shape's origin somewhere. The body is yet to be shown. */
void plaza_body_place(plaza_body *body, plaza_vec3 position, plaza_quat rotation);

/* Follows a change that no step made: wakes the body and what it holds, and shows it. */
void plaza_body_stir(plaza_dynamics *dynamics, plaza_body *body);

void plaza_body_enable(plaza_dynamics *dynamics, plaza_body *body, bool enabled);

/* Keeps to the highest speed and spin. */
void plaza_body_give_velocity(const plaza_dynamics *dynamics, plaza_body *body, plaza_vec3 velocity, plaza_vec3 spin);

/* Of a dynamic body, at a point of the world. The body is yet to be stirred. */
void plaza_body_kick(const plaza_dynamics *dynamics, plaza_body *body, plaza_vec3 impulse, plaza_vec3 point);

/* Whether a dynamic body collides with another body. */
bool plaza_bodies_meet(const plaza_dynamics *dynamics, const plaza_body *a, const plaza_body *b);

/* Whether the joint holds: it is not broken, and its bodies are enabled. */
bool plaza_joint_holds(const plaza_dynamics *dynamics, const plaza_joint_link *joint);

#endif
