/* Questions about a world. docs/collision.md is the guide.
 *
 * No query writes to the world, locks or allocates. A query with a value that is not finite, or a cast of no length,
 * finds nothing. A function with a `capacity` returns how many results there are and writes at most that many, so a
 * larger return value means that the buffer overflowed. `filter` and `hit` may be NULL, and so may a buffer of capacity
 * 0. The structs here keep their sizes for good. */
#ifndef PLAZA_QUERY_H
#define PLAZA_QUERY_H

#include <plaza/world.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The shape that a query asks with: all points within `radius` of the box that reaches from `center` by plus or minus
 * each axis. The plaza_probe_* functions make the usual shapes. */
typedef struct plaza_probe {
    plaza_vec3 center, axes[3];
    float radius;
} plaza_probe;

PLAZA_API plaza_probe plaza_probe_point(plaza_vec3 point); /* Casting a point is a ray cast. */
PLAZA_API plaza_probe plaza_probe_sphere(plaza_vec3 center, float radius);
PLAZA_API plaza_probe plaza_probe_capsule(plaza_vec3 cap_center, plaza_vec3 other_cap_center, float radius);
PLAZA_API plaza_probe plaza_probe_box(plaza_vec3 center, plaza_quat rotation, plaza_vec3 size);

enum {
    PLAZA_FIND_TRIGGERS = 1, /* Without this flag, triggers are skipped. */
    PLAZA_SKIP_SOLIDS = 2,
    PLAZA_SKIP_STATIC = 4,
    PLAZA_SKIP_KINEMATIC = 8,
    /* A cast ignores what it overlaps at its start. With this flag, it hits such a collider at once if it moves further
     * in. */
    PLAZA_FIND_START_OVERLAPS = 16,
    PLAZA_SKIP_DYNAMIC = 32
};

/* A NULL or zeroed filter finds every enabled solid. */
typedef struct plaza_filter {
    int64_t time_us;          /* The time at which groups that have a motion are placed. */
    plaza_collider_id only;   /* Just this collider, or the members of this group. */
    plaza_collider_id except; /* Not this collider, or the members of this group. */
    uint32_t layers;          /* Bit n finds layer n. 0 finds all. */
    uint32_t parts;           /* Bit n finds part n. 0 finds all. */
    uint32_t flags;           /* PLAZA_FIND_* and PLAZA_SKIP_*; the other bits are zero. */
    uint32_t reserved[3];     /* Zero. */
} plaza_filter;

typedef struct plaza_hit {
    plaza_collider_id collider;
    uint64_t user;
    plaza_vec3 point;  /* On the collider's surface. */
    plaza_vec3 normal; /* Of unit length, out of the collider. */
    float distance;    /* Travelled by a cast, or to the closest point; or the depth of a penetration. */
    uint32_t piece;    /* Which triangle of a mesh, or which shape of a compound. */
} plaza_hit;

/* Moves the probe by `delta`, for at most 1,000 km. Returns 1 and the first hit, or 0. */
PLAZA_API int32_t plaza_world_cast(const plaza_world *world, const plaza_probe *probe, plaza_vec3 delta,
                                   const plaza_filter *filter, plaza_hit *hit);

/* Whether anything is in the way, which is quicker to find than the first hit. */
PLAZA_API int32_t plaza_world_cast_any(const plaza_world *world, const plaza_probe *probe, plaza_vec3 delta,
                                       const plaza_filter *filter);

/* The first hit on each collider, nearest first. */
PLAZA_API uint32_t plaza_world_cast_all(const plaza_world *world, const plaza_probe *probe, plaza_vec3 delta,
                                        const plaza_filter *filter, plaza_hit *hits, uint32_t capacity);

/* The colliders that the probe touches, in no particular order. */
PLAZA_API uint32_t plaza_world_overlap(const plaza_world *world, const plaza_probe *probe, const plaza_filter *filter,
                                       plaza_collider_id *colliders, uint32_t capacity);

/* For each collider that the probe overlaps, deepest first: moving it by normal times distance parts the two. For a
 * mesh or a compound, that is the way out of the piece that it is deepest in. */
PLAZA_API uint32_t plaza_world_penetration(const plaza_world *world, const plaza_probe *probe,
                                           const plaza_filter *filter, plaza_hit *hits, uint32_t capacity);

/* Returns 1 and the nearest point of any collider within `max_distance`, which may be infinite, or 0. From inside a
 * collider, that is the point itself at distance 0, and the normal shows the shortest way out. */
PLAZA_API int32_t plaza_world_closest_point(const plaza_world *world, plaza_vec3 point, float max_distance,
                                            const plaza_filter *filter, plaza_hit *hit);

#ifdef __cplusplus
}
#endif

#endif
