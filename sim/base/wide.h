/* Vectors, rotations and matrices with one value in each lane. A set of lanes is a mask with a bit for each lane.
 *
 * Code that uses these is compiled once for each set of instructions, after lanes_avx2.h, lanes_quad.h or
 * lanes_scalar.h. Each of those defines WIDTH; `lanes`, which is that many floats and has the arithmetic operators;
 * and:
 *
 *     splat, lanes_read, lanes_write, lanes_sqrt, lanes_min, lanes_max
 *     lanes_at_most(a, b)                  the set of lanes in which a <= b
 *     lanes_choose(bits, set, clear)
 *     lanes_if_less(a, b, then, otherwise)
 *     lanes_gather(from, offset, out)      four floats at an offset from each lane's pointer, as four `lanes`
 *     lanes_scatter(to, offset, in)        the reverse
 *
 * All give the same bits: nothing is fused or estimated, and no lane affects another. */
#ifndef PLAZA_BASE_WIDE_H
#define PLAZA_BASE_WIDE_H

#include "sim/base/rows.h"

/* The functions are inlined, since a call would pass these types through memory. */
#ifdef __GNUC__
#define WIDE static inline __attribute__((always_inline))
#else
#define WIDE static inline
#endif

typedef struct wide_vec {
    lanes x, y, z;
} wide_vec;

typedef struct wide_quat {
    wide_vec vector;
    lanes w;
} wide_quat;

/* By rows. */
typedef struct wide_matrix {
    wide_vec x, y, z;
} wide_matrix;

/* ---- Rows in memory. `first` is the lane that the instruction's own lanes start from. */

WIDE lanes load(const float_row *row, uint32_t first) {
    return lanes_read(row->lane + first);
}

WIDE void store(float_row *row, uint32_t first, lanes value) {
    lanes_write(row->lane + first, value);
}

WIDE wide_vec load_vec(const vec_row *row, uint32_t first) {
    return (wide_vec){load(&row->x, first), load(&row->y, first), load(&row->z, first)};
}

WIDE void store_vec(vec_row *row, uint32_t first, wide_vec value) {
    store(&row->x, first, value.x);
    store(&row->y, first, value.y);
    store(&row->z, first, value.z);
}

WIDE wide_quat load_quat(const quat_row *row, uint32_t first) {
    return (wide_quat){load_vec(&row->vector, first), load(&row->w, first)};
}

WIDE void store_quat(quat_row *row, uint32_t first, wide_quat value) {
    store_vec(&row->vector, first, value.vector);
    store(&row->w, first, value.w);
}

/* ---- Numbers */

WIDE lanes clamp(lanes value, lanes low, lanes high) {
    return lanes_min(lanes_max(value, low), high);
}

WIDE lanes magnitude(lanes value) {
    return lanes_max(value, -value);
}

/* 1 or -1. */
WIDE lanes sign(lanes value) {
    return lanes_choose(lanes_at_most(splat(0.0F), value), splat(1.0F), splat(-1.0F));
}

/* ---- Vectors */

WIDE wide_vec splat_vec(plaza_vec3 a) {
    return (wide_vec){splat(a.x), splat(a.y), splat(a.z)};
}

WIDE wide_vec zero_vec(void) {
    return splat_vec(vec3(0, 0, 0));
}

WIDE wide_vec choose_vec(uint32_t bits, wide_vec set, wide_vec clear) {
    return (wide_vec){lanes_choose(bits, set.x, clear.x), lanes_choose(bits, set.y, clear.y),
                      lanes_choose(bits, set.z, clear.z)};
}

WIDE wide_vec add(wide_vec a, wide_vec b) {
    return (wide_vec){a.x + b.x, a.y + b.y, a.z + b.z};
}

WIDE wide_vec sub(wide_vec a, wide_vec b) {
    return (wide_vec){a.x - b.x, a.y - b.y, a.z - b.z};
}

WIDE wide_vec negate(wide_vec a) {
    return (wide_vec){-a.x, -a.y, -a.z};
}

WIDE wide_vec scale(wide_vec a, lanes s) {
    return (wide_vec){a.x * s, a.y * s, a.z * s};
}

/* a + b * s */
WIDE wide_vec add_scaled(wide_vec a, wide_vec b, lanes s) {
    return add(a, scale(b, s));
}

WIDE lanes dot(wide_vec a, wide_vec b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

WIDE wide_vec cross(wide_vec a, wide_vec b) {
    return (wide_vec){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

/* Moves a vector by too little to matter, unless it is zero: then it gets a length and a direction. */
WIDE wide_vec never_zero(wide_vec a) {
    return (wide_vec){a.x + 1e-15F, a.y, a.z + 1e-15F};
}

WIDE wide_vec unit(wide_vec a) {
    a = never_zero(a);
    return scale(a, 1.0F / lanes_sqrt(dot(a, a)));
}

/* Shortened to `length` if it is longer. */
WIDE wide_vec limit(wide_vec a, float length) {
    lanes squared = dot(a, a);
    uint32_t longer = lanes_at_most(splat(length * length), squared);
    return longer ? choose_vec(longer, scale(a, length / lanes_sqrt(squared + 1e-20F)), a) : a;
}

/* ---- Rotations */

WIDE wide_quat splat_quat(plaza_quat q) {
    return (wide_quat){splat_vec(quat_vector(q)), splat(q.w)};
}

WIDE wide_quat inverse(wide_quat q) {
    return (wide_quat){negate(q.vector), q.w};
}

WIDE wide_quat normalize(wide_quat q) {
    lanes factor = 1.0F / lanes_sqrt(dot(q.vector, q.vector) + q.w * q.w);
    return (wide_quat){scale(q.vector, factor), q.w * factor};
}

/* `b` applies first. */
WIDE wide_quat multiply(wide_quat a, wide_quat b) {
    return (wide_quat){add(add_scaled(scale(b.vector, a.w), a.vector, b.w), cross(a.vector, b.vector)),
                       a.w * b.w - dot(a.vector, b.vector)};
}

WIDE wide_vec rotate(wide_quat q, wide_vec v) {
    wide_vec twice = cross(q.vector, add(v, v));
    return add(add_scaled(v, twice, q.w), cross(q.vector, twice));
}

/* The shortest turn between two directions, not yet of unit length. Between opposite ones it is about `side`. */
WIDE wide_quat arc(wide_vec from, wide_vec to, wide_vec side) {
    lanes w = 1.0F + dot(from, to);
    return (wide_quat){add_scaled(cross(from, to), side, lanes_max(1e-4F - w, splat(0.0F))), w};
}

/* A vector along the rotation's axis, and about as long as its angle. */
WIDE wide_vec angle_of(wide_quat q) {
    return scale(q.vector, 2.0F * sign(q.w));
}

/* ---- Matrices */

WIDE wide_vec transform(const plaza_transform *t, wide_vec v) {
    return add_scaled(add_scaled(scale(splat_vec(t->x), v.x), splat_vec(t->y), v.y), splat_vec(t->z), v.z);
}

WIDE wide_vec times(wide_matrix m, wide_vec v) {
    return (wide_vec){dot(m.x, v), dot(m.y, v), dot(m.z, v)};
}

WIDE wide_matrix transpose(wide_matrix m) {
    return (wide_matrix){{m.x.x, m.y.x, m.z.x}, {m.x.y, m.y.y, m.z.y}, {m.x.z, m.y.z, m.z.z}};
}

WIDE wide_matrix add_matrix(wide_matrix a, wide_matrix b) {
    return (wide_matrix){add(a.x, b.x), add(a.y, b.y), add(a.z, b.z)};
}

WIDE wide_matrix sub_matrix(wide_matrix a, wide_matrix b) {
    return (wide_matrix){sub(a.x, b.x), sub(a.y, b.y), sub(a.z, b.z)};
}

WIDE wide_matrix add_diagonal(wide_matrix m, lanes value) {
    m.x.x += value;
    m.y.y += value;
    m.z.z += value;
    return m;
}

/* a times the transpose of b, for vectors and for matrices. */
WIDE wide_matrix outer(wide_vec a, wide_vec b) {
    return (wide_matrix){scale(b, a.x), scale(b, a.y), scale(b, a.z)};
}

WIDE wide_matrix times_transposed(wide_matrix a, wide_matrix b) {
    return (wide_matrix){times(b, a.x), times(b, a.y), times(b, a.z)};
}

/* `v` crossed with each row. */
WIDE wide_matrix cross_rows(wide_vec v, wide_matrix m) {
    return (wide_matrix){cross(v, m.x), cross(v, m.y), cross(v, m.z)};
}

/* For a matrix that is symmetric but for rounding: makes the symmetry exact, and the lower half need never be
 * computed. */
WIDE wide_matrix mirror(wide_matrix m) {
    return (wide_matrix){m.x, {m.x.y, m.y.y, m.y.z}, {m.x.z, m.y.z, m.z.z}};
}

/* A positive definite matrix as L D L^T, which stays accurate where an inverse would not. */
typedef struct wide_factors {
    lanes yx, zx, zy;
    wide_vec inverse_diagonal;
} wide_factors;

WIDE wide_factors factorize(wide_matrix m) {
    lanes x = 1.0F / m.x.x, yx = m.x.y * x, zx = m.x.z * x;
    lanes y = 1.0F / (m.y.y - yx * m.x.y), rest = m.y.z - zx * m.x.y, zy = rest * y;
    return (wide_factors){yx, zx, zy, {x, y, 1.0F / (m.z.z - zx * m.x.z - zy * rest)}};
}

WIDE wide_vec solve(const wide_factors *f, wide_vec b) {
    b.y -= f->yx * b.x;
    lanes z = (b.z - f->zx * b.x - f->zy * b.y) * f->inverse_diagonal.z, y = b.y * f->inverse_diagonal.y - f->zy * z;
    return (wide_vec){b.x * f->inverse_diagonal.x - f->yx * y - f->zx * z, y, z};
}

/* m times the inverse. */
WIDE wide_matrix solve_rows(const wide_factors *f, wide_matrix m) {
    return (wide_matrix){solve(f, m.x), solve(f, m.y), solve(f, m.z)};
}

#endif
