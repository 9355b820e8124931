/* The rigs that plaza-bench and the tests put on trial. docs/benchmarks.md describes them. */
#ifndef PLAZA_SPECIMENS_H
#define PLAZA_SPECIMENS_H

#include <stdbool.h>

#include <plaza/secondary.h>

typedef enum plaza_specimen {
    PLAZA_SPECIMEN_SPRINGS, /* 17 chains of 4 joints, about 8 spheres. */
    PLAZA_SPECIMEN_RODS,    /* The same chains as rods. The next four specimens add to this one. */
    PLAZA_SPECIMEN_MESH,    /* An open mesh of 1,024 triangles. */
    PLAZA_SPECIMEN_FACE,    /* The same triangles as a face. */
    PLAZA_SPECIMEN_WOVEN,   /* A second ring of rods, and each ring woven. */
    PLAZA_SPECIMEN_LAYERS,  /* The two woven rings as layers. */
    PLAZA_SPECIMEN_TANGLE,  /* Three woven rings whose rest shapes cross each other all the way round. */
    PLAZA_SPECIMEN_CANTILEVER,
    PLAZA_SPECIMEN_OUTFIT /* All the example rigs. */
} plaza_specimen;

enum { PLAZA_TANGLE_LAYERS = 3, PLAZA_TANGLE_JOINTS = 5, PLAZA_CANTILEVER_JOINTS = 16 };

#define PLAZA_CANTILEVER_SAG 0.025F /* The cantilever's sag by beam theory. */

static inline uint32_t plaza_tangle_chains(uint32_t layer) {
    return 14 + 2 * layer;
}

plaza_status plaza_specimen_make(plaza_specimen kind, plaza_rig **out, plaza_error *error);

/* Where the benchmarks have an avatar at a time. */
plaza_bone_pose plaza_specimen_place(uint32_t avatar, double seconds);

#endif
