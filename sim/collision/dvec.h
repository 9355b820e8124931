/* Vectors of doubles. The exact tests use them, because in floats a floor of 400 m is rough to the millimetre. */
#ifndef PLAZA_DVEC_H
#define PLAZA_DVEC_H

#include "sim/base/vec.h"

typedef struct dvec {
    double x, y, z;
} dvec;

static inline dvec dvec_from(plaza_vec3 a) {
    return (dvec){a.x, a.y, a.z};
}

static inline plaza_vec3 dvec_round(dvec a) {
    return vec3((float)a.x, (float)a.y, (float)a.z);
}

static inline dvec dvec_add(dvec a, dvec b) {
    return (dvec){a.x + b.x, a.y + b.y, a.z + b.z};
}

static inline dvec dvec_sub(dvec a, dvec b) {
    return (dvec){a.x - b.x, a.y - b.y, a.z - b.z};
}

static inline dvec dvec_scale(dvec a, double s) {
    return (dvec){a.x * s, a.y * s, a.z * s};
}

static inline dvec dvec_add_scaled(dvec a, dvec b, double s) {
    return dvec_add(a, dvec_scale(b, s));
}

static inline double dvec_dot(dvec a, dvec b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline dvec dvec_cross(dvec a, dvec b) {
    return (dvec){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static inline double dvec_length(dvec a) {
    return sqrt(dvec_dot(a, a));
}

/* The normal of a triangle. Its length is twice the area. */
static inline dvec dvec_normal(dvec a, dvec b, dvec c) {
    return dvec_cross(dvec_sub(b, a), dvec_sub(c, a));
}

#endif
