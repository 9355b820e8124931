/* A world of colliders. docs/collision.md is the guide, and <plaza/query.h> has the questions that it answers.
 *
 * A function that takes a const world neither writes nor allocates, so any number of threads may call those at once.
 * The others need the world to themselves. */
#ifndef PLAZA_WORLD_H
#define PLAZA_WORLD_H

#include <plaza/shape.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct plaza_world plaza_world;

/* Names a collider or a group. Never 0, and refused as stale once the collider or group has been removed. */
typedef uint64_t plaza_collider_id;

/* `capacity` counts colliders and groups, up to 2^24. What is never used costs address space only. */
PLAZA_API plaza_status plaza_world_create(uint32_t capacity, const plaza_allocator *allocator, plaza_world **out,
                                          plaza_error *error);

/* Accepts NULL. */
PLAZA_API void plaza_world_destroy(plaza_world *world);

enum {
    PLAZA_COLLIDER_TRIGGER = 1,   /* It blocks nothing, and reports what enters it. */
    PLAZA_COLLIDER_KINEMATIC = 2, /* It pushes controllers and carries them. So does every member of a group. */
    PLAZA_COLLIDER_DISABLED = 4,  /* No query finds it. */
    PLAZA_COLLIDER_DYNAMIC = 8 /* Output only: it is a dynamic body of <plaza/dynamics.h>, and counts as kinematic. */
};

/* Only grows at its end. Zero is the default of every field but the shape and the transform. */
typedef struct plaza_collider {
    plaza_transform transform; /* Within its group, if it has one. */
    plaza_collider_id owner;   /* Its group, or 0. */
    uint64_t user;             /* Comes back in every hit and event. */
    uint32_t flags;            /* PLAZA_COLLIDER_*. */
    uint32_t layer;            /* 0 to 31. */
    uint32_t part;             /* 0 to 31: which part of a character it is, in the host's own numbering. */
    uint32_t revision;         /* Output only: 1 at first, and one more after each change. */
} plaza_collider;

PLAZA_API plaza_status plaza_world_add(plaza_world *world, plaza_shape *shape, const plaza_collider *collider,
                                       uint32_t size, plaza_collider_id *id, plaza_error *error);

/* A group is a character or a platform: colliders that move as one. They form a subtree of their own, so moving the
 * group costs as much as moving one collider. The functions that change a collider apply to a whole group when they are
 * given the group's id. */
PLAZA_API plaza_status plaza_world_add_group(plaza_world *world, const plaza_transform *transform,
                                             plaza_collider_id *id, plaza_error *error);

PLAZA_API plaza_status plaza_world_remove(plaza_world *world, plaza_collider_id id, plaza_error *error);

/* The triggers between the two places notice a move, but not a teleport. */
PLAZA_API plaza_status plaza_world_move(plaza_world *world, plaza_collider_id id, const plaza_transform *transform,
                                        plaza_error *error);
PLAZA_API plaza_status plaza_world_teleport(plaza_world *world, plaza_collider_id id, const plaza_transform *transform,
                                            plaza_error *error);

PLAZA_API plaza_status plaza_world_set_shape(plaza_world *world, plaza_collider_id id, plaza_shape *shape,
                                             plaza_error *error);
PLAZA_API plaza_status plaza_world_set_enabled(plaza_world *world, plaza_collider_id id, int32_t enabled,
                                               plaza_error *error);

/* One moment of a motion: a turn about the upright through its pivot, and then a shift. */
typedef struct plaza_keyframe {
    uint32_t time_ms;
    uint32_t eased; /* 1 if the way to this keyframe starts and ends at rest; 0 for a steady speed. */
    plaza_vec3 offset;
    float yaw; /* Not wrapped: from 0 to two pi is a whole turn. */
} plaza_keyframe;

/* Makes a group's place a function of time, which every query supplies. The first keyframe is at time 0, and the last
 * looks like it; then the motion repeats. A count of 0 ends the motion. Setting or ending a motion counts as a
 * teleport. */
PLAZA_API plaza_status plaza_world_set_motion(plaza_world *world, plaza_collider_id group, plaza_vec3 pivot,
                                              const plaza_keyframe *keyframes, uint32_t count, plaza_error *error);

/* Makes queries as fast as they can be. Worth calling after loading a level; at other times the world keeps its trees
 * in good shape by itself. */
PLAZA_API void plaza_world_optimize(plaza_world *world);

/* Each returns 1, or 0 without writing if the id is stale. */
PLAZA_API int32_t plaza_world_get(const plaza_world *world, plaza_collider_id id, plaza_collider *collider,
                                  uint32_t size);
/* Where the collider or group is in the world at that time, with its group's transform and motion applied. */
PLAZA_API int32_t plaza_world_locate(const plaza_world *world, plaza_collider_id id, int64_t time_us,
                                     plaza_transform *transform);

#ifdef __cplusplus
}
#endif

#endif
