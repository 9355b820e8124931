/* A destructible's memory. Its pieces are bodies that share the fracture's compound and its coordinates, and each shows
 * only its own chunks. Piece 0 is the body that was added. */
#ifndef PLAZA_DYNAMICS_DESTRUCTIBLE_H
#define PLAZA_DYNAMICS_DESTRUCTIBLE_H

#include "sim/dynamics/fracture/fracture.h"
#include "sim/dynamics/state.h"

enum { PLAZA_NO_PIECE = UINT16_MAX };

/* Leaves that hold together, in the support graph. */
typedef struct plaza_cluster {
    uint16_t parent; /* Toward its first leaf, which has the other fields. */
    bool is_anchored;
    float volume;
} plaza_cluster;

typedef struct plaza_destructible {
    plaza_fracture *fracture;
    plaza_destructible_def def;
    uint32_t piece_count;
    uint32_t *bodies; /* The number of each piece's body. */
    bool *is_anchor;  /* For each leaf. */
    plaza_cluster *clusters;

    /* All that breaking changes, which the next three arrays lie in. */
    void *state;
    uint32_t state_size;
    uint64_t *shown;  /* For each piece, a set of the chunks that it is made of. */
    float *strengths; /* Of each bond. */
    uint16_t *owners; /* The piece that has all of each chunk, or PLAZA_NO_PIECE. */

    void *block;
} plaza_destructible;

void plaza_destructible_free(plaza_dynamics *dynamics, plaza_destructible *self);

bool plaza_destructible_has_chunks(const plaza_dynamics *dynamics, const plaza_body *piece);

/* Returns whether any bond of the piece broke. */
bool plaza_destructible_wear(plaza_dynamics *dynamics, const plaza_body *piece, plaza_vec3 point, float impulse);

/* Gives each cluster of the piece that has come loose a body of its own. */
void plaza_destructible_part(plaza_dynamics *dynamics, plaza_body *piece);

/* Deals with the hits among the step's events. */
void plaza_destructibles_take_hits(plaza_dynamics *dynamics, uint32_t first_event);

#endif
