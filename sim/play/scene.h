/* A park in motion: a world of its own, with the park's bodies and joints in a dynamics. */
#ifndef PLAZA_PLAY_SCENE_H
#define PLAZA_PLAY_SCENE_H

#include <plaza/dynamics.h>

#include "sim/park/park.h"

/* The `user` of a solid or a zone is the index of its fixture, and that of a joint is its own index. */
#define PLAZA_SCENE_FIRST_BODY (UINT64_C(1) << 32) /* The `user` of a body is this plus its index. */
#define PLAZA_SCENE_GROUND (UINT64_C(2) << 32)     /* The `user` of the solid whose top is the boundary's bottom. */

/* Room for what the caller adds later. A body needs no collider besides. */
typedef struct plaza_scene_spare {
    uint32_t colliders, bodies, joints, fixtures;
    uint32_t contacts; /* In all, or 0 for enough for every body. */
} plaza_scene_spare;

/* A zone that moves with a body. */
typedef struct plaza_scene_rider {
    plaza_collider_id zone;
    uint32_t body;          /* Its index in the park. */
    plaza_transform within; /* The zone's place in the body. */
} plaza_scene_rider;

typedef struct plaza_park_scene {
    plaza_allocator allocator;
    plaza_world *world;
    plaza_dynamics *dynamics;
    plaza_dynamics_config config;
    /* The ids, in the park's order. A fixture has 0 if it is removed, or is a solid of a body. */
    plaza_collider_id *fixtures, *platforms;
    plaza_body_id *bodies;
    plaza_joint_id *joints;
    plaza_scene_rider *riders;
    uint32_t rider_count;
} plaza_park_scene;

/* Builds a scene from a park that a reader of level.h has made. The scene shares the park's shapes, whose references
 * are not counted atomically, and may outlive the park. `allocator` may be NULL. A failure leaves nothing to release.
 */
plaza_status plaza_park_scene_build(plaza_park_scene *scene, const plaza_park *park, plaza_scene_spare spare,
                                    const plaza_allocator *allocator, plaza_error *error);

/* Follow a change to one of the park's fixtures, or to the schedule of one of its platforms. */
plaza_status plaza_park_scene_update_fixture(plaza_park_scene *scene, const plaza_park *park, uint32_t index,
                                             plaza_error *error);
void plaza_park_scene_update_platform(plaza_park_scene *scene, const plaza_park *park, uint32_t platform);

/* Steps the dynamics, and brings each body's zones to where it is. They are disabled while it is, or once it is gone.
 */
void plaza_park_scene_step(plaza_park_scene *scene, int64_t time_us);

/* Leaves the scene zeroed, and accepts one that is. */
void plaza_park_scene_release(plaza_park_scene *scene);

#endif
