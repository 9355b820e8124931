/* A fracture's memory. A leaf is a chunk without children, and a chunk comes after its parent. */
#ifndef PLAZA_DYNAMICS_FRACTURE_FRACTURE_H
#define PLAZA_DYNAMICS_FRACTURE_FRACTURE_H

#include <plaza/destruction.h>

#include "sim/base/vec.h"

typedef struct plaza_fracture_chunk {
    plaza_chunk is;
    plaza_aabb bounds;
} plaza_fracture_chunk;

/* The face that two leaves share. */
typedef struct plaza_bond {
    uint16_t chunks[2];
    plaza_vec3 center;
    float radius; /* Of a disc with its area. */
} plaza_bond;

struct plaza_fracture {
    plaza_shape *shape; /* A compound whose children are the chunks of every level. */
    plaza_fracture_chunk *chunks;
    plaza_chunk_triangle *triangles;
    plaza_bond *bonds;
    uint32_t chunk_count, triangle_count, bond_count, references;
    plaza_allocator allocator;
};

#endif
