/* Removes the contacts with edges that belong to no real surface: the inner edges of a mesh, and the sides of boxes
 * that abut. A piece that rests on a face stays in front of that face's plane, so it can reach nothing that lies in or
 * behind the plane. This needs no adjacency, and so it also holds between colliders and for meshes that are not welded.
 */
#ifndef PLAZA_DYNAMICS_MANIFOLD_SEAMS_H
#define PLAZA_DYNAMICS_MANIFOLD_SEAMS_H

#include "sim/dynamics/manifold/manifold.h"
#include "sim/dynamics/manifold/piece.h"

enum { PLAZA_MAX_SUPPORTS = 32 };

/* The planes of the faces that one piece touches. With a count of 0 it is empty. */
typedef struct plaza_supports {
    uint32_t count;
    struct plaza_support_plane {
        plaza_vec3 normal;
        float offset;
    } planes[PLAZA_MAX_SUPPORTS];
} plaza_supports;

/* Takes the manifold's plane, if it is that of a face. */
void plaza_supports_add(plaza_supports *supports, const plaza_manifold *manifold);

/* Whether the manifold with `obstacle` is with a seam. */
bool plaza_supports_hide(const plaza_supports *supports, const plaza_manifold *manifold, const plaza_piece *obstacle);

#endif
