#include "sim/secondary/topology.h"

#include <stdlib.h>

typedef struct place {
    plaza_vec3 position;
    uint32_t vertex;
} place;

static int by_position(const void *left, const void *right) {
    const place *a = left, *b = right;
    for (int axis = 0; axis < 3; axis++) {
        float difference = vec3_axis(a->position, axis) - vec3_axis(b->position, axis);
        if (difference != 0) return difference < 0 ? -1 : 1;
    }
    return (a->vertex > b->vertex) - (a->vertex < b->vertex);
}

uint32_t *plaza_weld(plaza_rig *rig, const rig_mesh *mesh) {
    uint32_t count = mesh->vertices.count;
    place *places = plaza_alloc(&rig->allocator, count, sizeof *places);
    uint32_t *welds = places ? plaza_alloc(&rig->allocator, count, sizeof *welds) : NULL;
    rig->out_of_memory |= !welds;
    for (uint32_t i = 0; welds && i < count; i++) {
        places[i] = (place){rig->vertices.at[mesh->vertices.first + i].position, i};
    }
    if (welds) qsort(places, count, sizeof *places, by_position);
    for (uint32_t i = 0, first = 0; welds && i < count; i++) {
        if (!vec3_equal(places[i].position, places[first].position)) first = i;
        welds[places[i].vertex] = places[first].vertex;
    }
    plaza_free(&rig->allocator, places);
    return welds;
}

typedef struct side {
    uint64_t ends;
    uint32_t number; /* Three times its triangle, plus the opposite corner. */
} side;

static int by_ends(const void *left, const void *right) {
    const side *a = left, *b = right;
    if (a->ends != b->ends) return a->ends < b->ends ? -1 : 1;
    return (a->number > b->number) - (a->number < b->number);
}

void plaza_join_triangles(plaza_rig *rig, rig_span triangles, const uint32_t *welds, uint32_t base) {
    uint32_t count = 3 * triangles.count;
    side *sides = plaza_alloc(&rig->allocator, count, sizeof *sides);
    rig->out_of_memory |= !sides;
    if (!sides) return;
    for (uint32_t i = 0; i < count; i++) {
        rig_triangle *triangle = &rig->triangles.at[triangles.first + i / 3];
        uint32_t a = triangle->corners[(i + 1) % 3], b = triangle->corners[(i + 2) % 3];
        if (welds) {
            a = welds[a - base];
            b = welds[b - base];
        }
        sides[i] = (side){(uint64_t)PLAZA_MIN(a, b) << 32 | PLAZA_MAX(a, b), 3 * triangles.first + i};
        triangle->neighbours[i % 3] = NONE;
    }
    qsort(sides, count, sizeof *sides, by_ends);
    for (uint32_t i = 0; i + 1 < count; i++) {
        if (sides[i].ends != sides[i + 1].ends) continue;
        uint32_t a = sides[i].number, b = sides[++i].number;
        rig->triangles.at[a / 3].neighbours[a % 3] = b / 3;
        rig->triangles.at[b / 3].neighbours[b % 3] = a / 3;
    }
    plaza_free(&rig->allocator, sides);
}
