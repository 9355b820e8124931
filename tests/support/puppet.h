/* Rigs and simulations for tests of secondary motion. theatre_close frees all that a test has made. */
#ifndef PLAZA_PUPPET_H
#define PLAZA_PUPPET_H

#include <plaza/secondary.h>

#include "sim/base/rigid.h"
#include "tests/support/checks.h"

#define FRAME (1.0F / 60)
#define UP vec3(0, 1, 0)

enum { ROOT = 0, PUPPET = 1, PUPPET_MAX_POINTS = 512 };

/* Close to the angle between two rotations, up to a right angle. */
static inline float quat_distance(plaza_quat a, plaza_quat b) {
    return 2 * vec3_length(quat_vector(quat_mul(quat_inverse(a), b)));
}

int theatre_close(void **state);
#define THEATRE_TEST(name) cmocka_unit_test_teardown(name, theatre_close)

/* ---- Rigs */

extern const plaza_rig_strand as_springs, as_rods, as_sheet;
extern const plaza_rig_joint usual_joint;
extern const plaza_rig_tie rigid_tie;

plaza_rig *empty_rig(void);
/* The rig has one bone, ROOT, at the origin. */
plaza_rig *new_rig(void);
uint32_t add_bone(plaza_rig *rig, uint32_t parent, plaza_vec3 position);
uint32_t add_volume(plaza_rig *rig, uint32_t bone, plaza_volume volume);

/* A straight chain, which meets the colliders that there are. Returns its strand. */
uint32_t add_chain(plaza_rig *rig, uint32_t parent, plaza_vec3 start, plaza_vec3 step, uint32_t count,
                   plaza_rig_strand strand, plaza_rig_joint joint);

/* A square of `side` by `side` vertices, which faces along down x across. Its first row is pinned. */
typedef struct swatch {
    plaza_vec3 corner, across, down; /* The last two are from one vertex to the next. */
    uint32_t side, bone;
    float max_distance;
} swatch;

uint32_t add_patch(plaza_rig *rig, swatch shape);
uint32_t add_sheet(plaza_rig *rig, swatch shape, plaza_rig_strand strand, plaza_rig_tie tie);

/* One chain of 6 joints of 5 cm that hangs from 10 cm behind a sphere at head height. */
plaza_rig *pigtail(plaza_rig_strand strand);

/* Something of every kind, with uneven numbers of everything. */
plaza_rig *motley(void);

/* ---- Simulations */

plaza_secondary *new_simulation(void);
/* Finishes the rig if need be. */
void dress(plaza_secondary *secondary, plaza_character_id id, plaza_rig *rig);
/* A new simulation with PUPPET in this rig, started at the origin. */
plaza_secondary *wearing(plaza_rig *rig);

plaza_bone_pose standing_at(plaza_vec3 position);
void place(plaza_secondary *secondary, plaza_character_id id, plaza_bone_pose pose);
void move_bone(plaza_secondary *secondary, uint32_t bone, plaza_bone_pose pose);
void set_budget(plaza_secondary *secondary, uint32_t budget);
void set_cue(plaza_secondary *secondary, uint64_t number, plaza_cue cue, plaza_cue_key key);
void advance(plaza_secondary *secondary, float seconds); /* At 60 frames a second. */

/* Brisk swaying and turning that starts from rest at the origin. */
plaza_bone_pose swaying(double seconds);

plaza_character_info info_of(const plaza_secondary *secondary, plaza_character_id id);
plaza_vec3 point_of(const plaza_secondary *secondary, plaza_character_id id, uint32_t strand, uint32_t point);
/* The last point of one of PUPPET's strands. */
plaza_vec3 tip_of(const plaza_secondary *secondary, uint32_t strand);

/* Every point of every strand of a character. They must be finite. */
typedef struct figure {
    uint32_t count;
    plaza_vec3 points[PUPPET_MAX_POINTS];
} figure;

figure figure_of(const plaza_secondary *secondary, plaza_character_id id);
/* The furthest that two matching points are apart. */
float figure_distance(const figure *a, const figure *b);

#endif
