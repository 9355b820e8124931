/* Reads the elements of an accessor where they lie: packed, strided, sparse, quantised or all zero. */
#ifndef PLAZA_GLTF_ACCESSOR_H
#define PLAZA_GLTF_ACCESSOR_H

#include "sim/gltf/buffers.h"

typedef struct plaza_gltf_array {
    const uint8_t *data; /* NULL if all are zero. */
    size_t stride;
    uint32_t component_type;
} plaza_gltf_array;

typedef struct plaza_accessor {
    uint32_t count, sparse_count;
    bool normalized;
    plaza_gltf_array dense, sparse_indices, sparse_values;
} plaza_accessor;

/* Checks that the accessor which `reference` names holds indices, for one component, or else vectors of 3 or 4, and
 * that all of them lie within their buffers. Returns false if not, or if it is absent. */
bool plaza_accessor_open(plaza_accessor *accessor, plaza_buffers *buffers, const plaza_json *reference,
                         uint32_t components);

/* What a stored value of the accessor's type stands for. */
double plaza_accessor_normalize(const plaza_accessor *accessor, double value);

/* The element must be below the count. */
double plaza_accessor_get(const plaza_accessor *accessor, uint32_t element, uint32_t component);

#endif
