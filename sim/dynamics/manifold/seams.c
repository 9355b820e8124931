#include "sim/dynamics/manifold/seams.h"

#define FLUSH 0.001F  /* What stands less than this above a plane lies in it. */
#define SAME_WAY 0.7F /* The cosine within which another face is a part of the same ground. */

/* How far in a direction the manifold's points on B reach. */
static float height_of(const plaza_manifold *manifold, plaza_vec3 direction) {
    float highest = -INFINITY, slant = vec3_dot(manifold->normal, direction);
    for (const plaza_manifold_point *point = manifold->points; point < manifold->points + manifold->count; point++) {
        float height = vec3_dot(point->at, direction) - point->gap * slant;
        highest = PLAZA_MAX(height, highest);
    }
    return highest;
}

void plaza_supports_add(plaza_supports *supports, const plaza_manifold *manifold) {
    if (!manifold->is_on_face || supports->count == PLAZA_MAX_SUPPORTS) return;
    struct plaza_support_plane plane = {manifold->normal, height_of(manifold, manifold->normal)};
    for (const struct plaza_support_plane *known = supports->planes; known < supports->planes + supports->count;
         known++) {
        if (vec3_dot(known->normal, plane.normal) > 0.999999F && fabsf(known->offset - plane.offset) < FLUSH / 2) {
            return;
        }
    }
    supports->planes[supports->count++] = plane;
}

bool plaza_supports_hide(const plaza_supports *supports, const plaza_manifold *manifold, const plaza_piece *obstacle) {
    for (const struct plaza_support_plane *plane = supports->planes; plane < supports->planes + supports->count;
         plane++) {
        float top = plane->offset + FLUSH;
        if (!manifold->is_on_face) {
            if (height_of(manifold, plane->normal) <= top) return true;
        } else if (fabsf(vec3_dot(manifold->normal, plane->normal)) < SAME_WAY &&
                   plaza_piece_extent(obstacle, plane->normal) <= top) {
            return true; /* A wall is real even where it is touched only at its foot, since it rises from the plane. */
        }
    }
    return false;
}
