/* Which triangles of a rig are neighbours. */
#ifndef PLAZA_TOPOLOGY_H
#define PLAZA_TOPOLOGY_H

#include "sim/secondary/rig.h"

/* For each vertex of a mesh, the first one in the same place, counted within the mesh. Exported meshes are split along
 * their texture seams. The caller frees the result, which is NULL if the rig has run out of memory. */
uint32_t *plaza_weld(plaza_rig *rig, const rig_mesh *mesh);

/* Sets the neighbours of triangles that share two corners. If `welds` is not NULL, corners are looked up there first,
 * less `base`. */
void plaza_join_triangles(plaza_rig *rig, rig_span triangles, const uint32_t *welds, uint32_t base);

#endif
