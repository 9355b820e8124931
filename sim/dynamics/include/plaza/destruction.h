/* Things that break. docs/bodies.md is the guide.
 *
 * A fracture cuts a shape into chunks beforehand. Any number of destructibles may share one: each holds a reference,
 * and wears its bonds down by itself. References are not counted atomically. */
#ifndef PLAZA_DESTRUCTION_H
#define PLAZA_DESTRUCTION_H

#include <plaza/dynamics.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct plaza_fracture plaza_fracture;

enum { PLAZA_MAX_CHUNKS = 1024 }; /* Of all levels together. */

enum {
    PLAZA_FRACTURE_EVEN = 0, /* Chunks of much the same size. */
    PLAZA_FRACTURE_RANDOM = 1,
    PLAZA_FRACTURE_RADIAL = 2 /* Rings and spokes about a line, as in struck glass. The deeper levels are even. */
};

typedef struct plaza_fracture_def {
    uint32_t size;
    uint32_t pattern;
    uint64_t seed;
    uint32_t chunks[3];      /* How many to cut each chunk into, level by level. 0 ends the levels. Default 8, 4, 0. */
    plaza_vec3 origin, axis; /* The line of the radial pattern. Default: the Z axis. */
    uint32_t reserved;
} plaza_fracture_def;

PLAZA_API void plaza_fracture_def_defaults(plaza_fracture_def *def, uint32_t size);

/* Cuts a convex shape into Voronoi cells. A sphere or a capsule first becomes a hull of the same volume. `def` and
 * `allocator` may be NULL. */
PLAZA_API plaza_status plaza_fracture_create(const plaza_shape *shape, const plaza_fracture_def *def,
                                             const plaza_allocator *allocator, plaza_fracture **out,
                                             plaza_error *error);

/* Gives up the creator's reference. Accepts NULL. */
PLAZA_API void plaza_fracture_release(plaza_fracture *fracture);

/* This struct's size never changes. */
typedef struct plaza_chunk_triangle {
    plaza_vec3 corners[3]; /* In the shape's coordinates, and anticlockwise from outside. */
    uint32_t is_cut;       /* 1 if it was inside the shape, and so wants the material of a broken surface. */
} plaza_chunk_triangle;

typedef struct plaza_chunk {
    const plaza_chunk_triangle *triangles; /* Valid as long as the fracture is. */
    uint32_t triangle_count;
    uint32_t parent;                   /* Chunk 0 is the whole shape, and its own parent. */
    uint32_t first_child, child_count; /* The children fill their parent. */
    plaza_vec3 centroid;
    float volume;
} plaza_chunk;

/* Returns 1, or 0 without writing if there is no such chunk. */
PLAZA_API int32_t plaza_fracture_get_chunk(const plaza_fracture *fracture, uint32_t index, plaza_chunk *chunk,
                                           uint32_t size);

/* ---- Destructibles */

typedef struct plaza_destructible_def {
    uint32_t size;
    float strength; /* Of each bond between two of the smallest chunks. Default 1. */
    float hardness; /* The impulse, in N s, that takes 1 from a bond's strength. Default 100. */
    /* An impulse has its whole effect on bonds within the inner radius, and none beyond the outer. Default 0.2, 0.8. */
    float inner_radius, outer_radius;
    uint32_t max_debris; /* The loose pieces that it may have. Past that, the smallest go. Default 32. */
    /* Of a static body: the chunks that touch this box, in the shape's coordinates, are anchored. The default is empty,
     * which anchors those at the shape's bottom. */
    plaza_vec3 anchor_min, anchor_max;
} plaza_destructible_def;

PLAZA_API void plaza_destructible_def_defaults(plaza_destructible_def *def, uint32_t size);

/* Adds a static or dynamic body that hits wear down. It takes `max_debris` more bodies at once, which wait disabled, so
 * that breaking allocates nothing. Disable a piece to be rid of it. Removing `id` removes all. `def` may be NULL. */
PLAZA_API plaza_status plaza_destructible_add(plaza_dynamics *dynamics, plaza_fracture *fracture,
                                              const plaza_body_def *body, const plaza_destructible_def *def,
                                              plaza_body_id *id, plaza_error *error);

/* Wears the bonds of a destructible or of one of its pieces, as a hit of that many N s at a point of the world does. */
PLAZA_API plaza_status plaza_destructible_damage(plaza_dynamics *dynamics, plaza_body_id id, plaza_vec3 point,
                                                 float impulse, plaza_error *error);

/* The fewest chunks that make up a destructible or one of its pieces, to be drawn at that body's position and rotation.
 * Returns how many they are, and writes at most `capacity`. */
PLAZA_API uint32_t plaza_destructible_get_chunks(const plaza_dynamics *dynamics, plaza_body_id id, uint32_t *chunks,
                                                 uint32_t capacity);

#ifdef __cplusplus
}
#endif

#endif
