/* The scenes of the benchmark of bodies, described for any engine. docs/benchmarks.md defines them. */
#ifndef PLAZA_BENCH_SCENES_H
#define PLAZA_BENCH_SCENES_H

#include <plaza/vehicle.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { PLAZA_SCENE_HZ = 60, PLAZA_SCENE_HULL_POINTS = 12 };

typedef enum plaza_scene_kind {
    PLAZA_PILE,
    PLAZA_MESH_FLOOR,
    PLAZA_RAGDOLLS,
    PLAZA_CARS,
    PLAZA_PYRAMID
} plaza_scene_kind;
typedef enum plaza_scene_shape {
    PLAZA_SCENE_BOX,
    PLAZA_SCENE_SPHERE,
    PLAZA_SCENE_CAPSULE,
    PLAZA_SCENE_HULL
} plaza_scene_shape;

typedef struct plaza_scene_body {
    plaza_scene_shape shape;
    plaza_vec3 size; /* Of its bounds. */
    plaza_vec3 points[PLAZA_SCENE_HULL_POINTS];
    plaza_body_def def; /* A peer takes its type, place, mass, inertia, centre and damping. */
    uint32_t is_car;
    uint32_t has_joint, parent; /* The joint is with an earlier body. */
    plaza_joint_def joint;
    plaza_vec3 min, max; /* It has escaped if it leaves these bounds. */
} plaza_scene_body;

typedef struct plaza_scene {
    plaza_scene_body *bodies;
    plaza_vec3 *vertices; /* Of the floor, if that is a mesh. */
    uint32_t *indices;
    uint32_t body_count, vertex_count, triangle_count;
    float cell;       /* The side of the floor's squares. */
    plaza_vec3 reach; /* Half of the floor's size. */
    plaza_vehicle_def car;
    plaza_vec3 eye, target; /* For pictures. */
} plaza_scene;

/* `percent` is of the usual number of bodies. Returns 0 when out of memory. Either way, a release must follow. */
int plaza_scene_init(plaza_scene *scene, plaza_scene_kind kind, uint32_t percent, uint64_t seed);
void plaza_scene_release(plaza_scene *scene);

plaza_vehicle_input plaza_scene_input(uint32_t body, uint32_t step);

/* Whether a body with its origin here has left its bounds, or gone through the floor. */
int plaza_scene_has_escaped(const plaza_scene *scene, uint32_t body, plaza_vec3 position);

/* What an engine must offer. Nothing in it sleeps. */
typedef struct plaza_engine {
    void *(*create)(const plaza_scene *scene); /* Returns NULL on failure. */
    void (*destroy)(void *self);
    void (*step)(void *self, uint32_t step); /* It also gives the cars their inputs. */
    plaza_bone_pose (*locate)(void *self, uint32_t body);
} plaza_engine;

extern const plaza_engine plaza_own_engine, plaza_jolt_engine;

/* What plaza_own_engine creates. */
typedef struct plaza_own_scene {
    const plaza_scene *scene;
    plaza_world *world;
    plaza_dynamics *dynamics;
    plaza_body_id *ids;
} plaza_own_scene;

#ifdef __cplusplus
}
#endif

#endif
