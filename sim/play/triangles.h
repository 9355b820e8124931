/* The surface of a shape, for drawing. */
#ifndef PLAZA_PLAY_TRIANGLES_H
#define PLAZA_PLAY_TRIANGLES_H

#include <plaza/shape.h>

/* Three corners for each triangle, anticlockwise from outside. Returns how many corners there are, and writes at most
 * `capacity`. */
uint32_t plaza_shape_triangles(const plaza_shape *shape, plaza_vec3 *corners, uint32_t capacity);

#endif
