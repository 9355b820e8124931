/* Numbers stored in rows of eight, so that one instruction can work on eight chains or constraints. */
#ifndef PLAZA_BASE_ROWS_H
#define PLAZA_BASE_ROWS_H

#include "sim/base/rigid.h"

/* Whether lanes_quad.h can be used. It needs a compiler that has operators for vectors. */
#if defined(__GNUC__) && (defined(__SSE2__) || defined(__aarch64__) || defined(__wasm_simd128__)) &&                   \
    !defined(PLAZA_NO_SIMD)
#define PLAZA_QUAD_LANES
#endif

enum { ROW_LANES = 8 };

typedef struct float_row {
    float lane[ROW_LANES];
} float_row;

typedef struct vec_row {
    float_row x, y, z;
} vec_row;

typedef struct quat_row {
    vec_row vector;
    float_row w;
} quat_row;

static inline plaza_vec3 vec_row_get(const vec_row *row, uint32_t lane) {
    return vec3(row->x.lane[lane], row->y.lane[lane], row->z.lane[lane]);
}

static inline void vec_row_set(vec_row *row, uint32_t lane, plaza_vec3 value) {
    row->x.lane[lane] = value.x;
    row->y.lane[lane] = value.y;
    row->z.lane[lane] = value.z;
}

static inline plaza_quat quat_row_get(const quat_row *row, uint32_t lane) {
    return quat_of(vec_row_get(&row->vector, lane), row->w.lane[lane]);
}

static inline void quat_row_set(quat_row *row, uint32_t lane, plaza_quat value) {
    vec_row_set(&row->vector, lane, quat_vector(value));
    row->w.lane[lane] = value.w;
}

/* A particle's number is its row times ROW_LANES plus its lane. These macros reach a particle's field in an array of
 * rows. */
#define FLOAT_OF(rows, field, particle) ((rows)[(particle) / ROW_LANES].field.lane[(particle) % ROW_LANES])
#define VEC_OF(rows, field, particle) vec_row_get(&(rows)[(particle) / ROW_LANES].field, (particle) % ROW_LANES)
#define QUAT_OF(rows, field, particle) quat_row_get(&(rows)[(particle) / ROW_LANES].field, (particle) % ROW_LANES)
#define SET_VEC_OF(rows, field, particle, value)                                                                       \
    vec_row_set(&(rows)[(particle) / ROW_LANES].field, (particle) % ROW_LANES, value)
#define SET_QUAT_OF(rows, field, particle, value)                                                                      \
    quat_row_set(&(rows)[(particle) / ROW_LANES].field, (particle) % ROW_LANES, value)

#endif
