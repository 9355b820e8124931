/* Benchmarks in which Plaza and its peers take turns at the same work, step by step, so that they share the machine's
 * slow moments. docs/benchmarks.md defines them. */
#ifndef PLAZA_CONTEST_H
#define PLAZA_CONTEST_H

#include <stdbool.h>
#include <stdio.h>

#include <plaza/base.h>

typedef struct plaza_contest {
    uint32_t avatars, steps, seed;
    bool json;
    const char *motion; /* A BVH file, or "". */
    /* Of bodies: */
    uint32_t percent, instructions;
    uint32_t scene; /* 1 + the only one to run, or 0. */
    bool alone;
    const char *film; /* A folder, or "". */
} plaza_contest;

/* Each prints its figures. It fails if the contenders disagree about what happened. */
plaza_status plaza_contest_bvh(const plaza_contest *contest, plaza_error *error);
plaza_status plaza_contest_controller(const plaza_contest *contest, plaza_error *error);
plaza_status plaza_contest_bodies(const plaza_contest *contest, plaza_error *error);
plaza_status plaza_contest_springs(const plaza_contest *contest, plaza_error *error);
plaza_status plaza_contest_rods(const plaza_contest *contest, plaza_error *error);

/* A contender that is absent is NULL, and its figures are null. */
#ifdef PLAZA_HAS_JOLT
/* Jolt takes part only on a processor that has the instructions which its packages are built for. */
#define PLAZA_JOLT(contender) (__builtin_cpu_supports("avx2") ? &(contender) : NULL)
#else
#define PLAZA_JOLT(contender) NULL
#endif
#ifdef PLAZA_HAS_BULLET
#define PLAZA_BULLET(contender) (&(contender))
#else
#define PLAZA_BULLET(contender) NULL
#endif

static inline void plaza_print_figure(const char *contender, const char *key, bool present, double value) {
    if (present) {
        printf("\"%s_%s\":%.2f,", contender, key, value);
    } else {
        printf("\"%s_%s\":null,", contender, key);
    }
}

#endif
