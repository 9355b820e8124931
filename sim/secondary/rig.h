/* A rig's memory: what the rig builder has added, and the plan that finishing makes of it for the solvers. */
#ifndef PLAZA_SECONDARY_RIG_H
#define PLAZA_SECONDARY_RIG_H

#include "sim/base/alloc.h"
#include "sim/base/rows.h"
#include "sim/base/status.h"
#include "sim/secondary/volume.h"

#define NONE PLAZA_RIG_NONE

typedef struct rig_span {
    uint32_t first, count;
} rig_span;

#define FOR_SPAN(i, span) for (uint32_t i = (span).first; (i) < (span).first + (span).count; (i)++)

/* ---- What the rig builder adds. Fields after a blank line are filled in by finishing. A name is an offset into
 * `names`. */

typedef struct rig_bone {
    uint32_t name, parent;
    plaza_bone_pose rest;

    plaza_bone_pose model; /* At rest, in the rig's space. */
    uint32_t joint, attachment, carrier;
    uint32_t moved_by; /* The nearest joint at or above it. */
    bool needed;       /* The solvers depend on where this bone is. */
    bool hanging;      /* It is attached, or below a bone that is. */
} rig_bone;

typedef struct rig_human_bone {
    uint32_t human, bone;
} rig_human_bone;

typedef struct rig_mesh {
    uint32_t name;
    rig_span vertices, triangles;

    bool simulated; /* The mesh is a sheet or a surface, so all of it is skinned. */
} rig_mesh;

typedef struct rig_triangle {
    uint32_t corners[3];    /* Vertices of the rig, or in a surface of cloth, particles. */
    uint32_t neighbours[3]; /* Across the edge opposite each corner, or NONE. Only surfaces have them. */
} rig_triangle;

/* Where a triangle of cloth faces when it hangs as it was made. */
typedef struct rig_facing {
    uint32_t bone;
    plaza_vec3 outward; /* Of unit length, within that bone. */
} rig_facing;

typedef struct rig_attachment {
    uint32_t bone, mesh;

    uint32_t triangle;
    plaza_vec3 shares;      /* The weights of the triangle's corners at the attached point. */
    plaza_bone_pose offset; /* The bone's pose within the triangle's frame at the attached point. */
    float area;
} rig_attachment;

typedef struct rig_collider {
    uint32_t name;
    plaza_rig_collider is;

    uint32_t carrier;
} rig_collider;

typedef enum strand_kind { STRAND_SPRING, STRAND_ROD, STRAND_SHEET } strand_kind;

enum { FAR_PINS = 2 };

typedef struct rig_strand {
    uint32_t name;
    plaza_rig_strand is;
    strand_kind kind;
    uint32_t point_count;
    uint32_t first; /* The first joint of a chain, or the first vertex of a sheet. */
    uint32_t mesh;
    plaza_rig_tie tie;

    uint32_t particle, stride; /* The particle of point 0, and the step from each point's particle to the next. */
    uint32_t bundle;
    rig_span meetings;
    rig_span rigid_edges;                       /* Of a sheet, from its pins outward. */
    uint32_t far_pins[FAR_PINS], far_pin_count; /* Of a sheet: the points that are pinned furthest apart. */
} rig_strand;

typedef struct rig_joint {
    plaza_rig_joint is;
    uint32_t strand;

    uint32_t particle; /* The particle at its tail. */
} rig_joint;

/* A strand, and a collider that it collides with. */
typedef struct rig_meeting {
    uint32_t strand, collider, order;
} rig_meeting;

typedef struct rig_link {
    plaza_rig_link ends;
    plaza_rig_tie tie;
    bool is_edge; /* It is part of the cloth: it collides, and its breaking is reported. */

    uint32_t particles[2];
    float length, stretch_compliance, squeeze_compliance;
} rig_link;

typedef struct rig_weave {
    rig_span strands; /* In `woven`. A closed weave ends with its first strand again. */
} rig_weave;

/* ---- The plan */

/* A bone that anchors or volumes ride on, and that is therefore interpolated between frames. */
typedef struct rig_carrier {
    uint32_t bone;
} rig_carrier;

/* Up to eight chains that are solved side by side, the longest first; or one sheet. The first row of chains is their
 * anchors, and each further row is the tails of one joint of each. */
typedef struct rig_bundle {
    strand_kind kind;
    rig_span rows, pairs;
    uint32_t lane_count;
    uint32_t center; /* A carrier, or NONE. */
    struct rig_lane {
        uint32_t strand, joint_count;
        uint32_t bone, carrier; /* The first joint's bone, and the carrier of its parent. */
        uint32_t hung_from;     /* The joint that moves the first joint's parent, or NONE. */
        uint8_t part, layer;
    } lanes[ROW_LANES];
    float_row rest_scale, air_drag, damping;
    float_row contact_stiffness;
} rig_bundle;

/* A volume, and which lanes meet it. */
typedef struct rig_pair {
    uint32_t collider, lanes;
} rig_pair;

typedef struct rig_row {
    vec_row axis, side; /* Of unit length, within the joint. */
    float_row length, radius;
    float_row spring_stiffness, spring_drag;
    vec_row spring_gravity;
    float_row mass;        /* `mass` and `rod_stiffness` are divided by the mean mass of the chain's particles. */
    vec_row rod_stiffness; /* Of the joint, in N m per radian. */
    uint32_t live;         /* A bit for each lane that has a particle which moves. */
    uint32_t turning;      /* The live lanes whose joints are long enough to have a direction. */
} rig_row;

typedef struct rig_particle {
    plaza_vec3 rest;
    float inverse_mass; /* 0 if it is pinned or unused. */
    uint32_t strand;    /* NONE if it is unused. */
    uint32_t tether;    /* Of a sheet: the nearest pinned particle, or NONE. */
    float tether_length;
    float far_lengths[FAR_PINS]; /* The way across its sheet to each of the far pins, or infinity. */
} rig_particle;

/* An edge of a sheet that neither gives nor breaks. Strain limiting keeps it near its length. */
typedef struct rig_rigid_edge {
    uint32_t inner, outer; /* Particles. The inner one has the shorter tether. */
    float length;
    float inverse_squared; /* 1 over the squared length, or 0 for a seam, which has no strain to measure. */
    float depth;           /* The length of the outer particle's tether. */
    /* The inner particle's share of a correction: by the masses, and with a bias that moves the outer particle more. */
    float share, biased_share;
} rig_rigid_edge;

/* Up to eight edges of links or sheets, to be tested against volumes at once. Both ends may be the same particle. */
typedef struct rig_edge_row {
    uint32_t ends[2][ROW_LANES];
    uint32_t links[ROW_LANES]; /* Or NONE. */
    uint32_t count;
    rig_span pairs;
} rig_edge_row;

typedef enum surface_kind { SURFACE_MESH, SURFACE_FACE, SURFACE_CLOTH } surface_kind;

enum { FACE_MAP_SIDE = 16, FACE_MAP_CELLS = 6 * FACE_MAP_SIDE * FACE_MAP_SIDE };

typedef struct rig_surface {
    surface_kind kind;
    rig_span triangles, probes;
    float depth;
    uint32_t collider, map; /* Of a face: where its cells start in `face_maps`. */
    uint32_t layer;         /* Of cloth, whose probes are the particles of all other layers. */
} rig_surface;

/* A point that is kept outside a surface: half way between two particles, which may be the same. */
typedef struct rig_probe {
    uint32_t ends[2];
    uint32_t link; /* Or NONE. */
    bool inside;   /* The probe is of a lower layer, and so is kept behind the surface instead. */
} rig_probe;

#define RIG_BUILDER_LISTS(X)                                                                                           \
    X(char, names)                                                                                                     \
    X(rig_bone, bones)                                                                                                 \
    X(rig_mesh, meshes)                                                                                                \
    X(plaza_rig_vertex, vertices)                                                                                      \
    X(rig_triangle, triangles)                                                                                         \
    X(rig_attachment, attachments)                                                                                     \
    X(rig_collider, colliders)                                                                                         \
    X(rig_strand, strands)                                                                                             \
    X(rig_joint, joints)                                                                                               \
    X(rig_meeting, meetings)                                                                                           \
    X(rig_link, links)                                                                                                 \
    X(rig_weave, weaves)                                                                                               \
    X(uint32_t, woven)                                                                                                 \
    X(rig_human_bone, human_bones)                                                                                     \
    X(uint32_t, skipped) /* Names. */

#define RIG_PLAN_LISTS(X)                                                                                              \
    X(uint32_t, order)  /* Every bone after its parent, and the hanging ones last. */                                  \
    X(uint32_t, needed) /* The bones of `order` that are needed. */                                                    \
    X(rig_carrier, carriers)                                                                                           \
    X(uint32_t, shared)    /* Colliders. */                                                                            \
    X(rig_bundle, bundles) /* Springs, rods, then sheets; each after those that it hangs from. */                      \
    X(rig_row, rows)                                                                                                   \
    X(rig_particle, particles)                                                                                         \
    X(rig_pair, pairs)                                                                                                 \
    X(rig_edge_row, edge_rows)                                                                                         \
    X(rig_rigid_edge, rigid_edges)                                                                                     \
    X(rig_surface, surfaces) /* Meshes and faces, then cloth from the lowest layer up. */                              \
    X(rig_facing, facings)   /* Of the last triangles, which are those of cloth. */                                    \
    X(rig_probe, probes)                                                                                               \
    X(uint32_t, face_maps)

#define RIG_LIST(type, name)                                                                                           \
    struct {                                                                                                           \
        type *at; /* NOLINT(bugprone-macro-parentheses): a type cannot have them. */                                   \
        uint32_t count, capacity;                                                                                      \
    } name; /* NOLINT(bugprone-macro-parentheses) */

typedef enum rig_stage { RIG_OPEN, RIG_FINISHED, RIG_BROKEN } rig_stage;

struct plaza_rig {
    plaza_allocator allocator;
    uint32_t references;
    rig_stage stage;
    bool out_of_memory; /* An append has failed. */
    RIG_BUILDER_LISTS(RIG_LIST)
    RIG_PLAN_LISTS(RIG_LIST)
    uint32_t origin;                    /* A bone after the host's, which stands for PLAZA_RIG_NONE. */
    rig_span springs, rods, sheets;     /* Spans of bundles. */
    uint32_t sheet_row;                 /* The first row of the sheets. */
    uint32_t sheet_link;                /* The first link of the sheets. */
    uint32_t sheet_edge_row;            /* The first edge row that may hold an edge of a sheet. */
    uint32_t longest_chain;             /* In joints. */
    uint32_t spring_work, substep_work; /* The work of one step at full detail. */
    uint32_t fallback_work;             /* The work of one step with all chains as springs. */
    uint32_t frame_work;                /* The work of skinning and hashing, once in a frame. */
    bool follows_joints;                /* Some needed bone is a joint. */
    plaza_aabb bounds;                  /* Of the particles at rest. */
    uint64_t fingerprint;               /* Equal for equal rigs. */
};

/* Returns the array, with room for one more if that can be had. */
void *plaza_rig_make_room(plaza_rig *rig, void *array, uint32_t count, uint32_t *capacity, size_t size);

/* Appends to a list, or marks the rig as out of memory. The value must not refer to the list's old place. */
#define RIG_APPEND(rig, list, ...)                                                                                     \
    do {                                                                                                               \
        (rig)->list.at = plaza_rig_make_room(rig, (rig)->list.at, (rig)->list.count, &(rig)->list.capacity,            \
                                             sizeof *(rig)->list.at);                                                  \
        if (!(rig)->out_of_memory) {                                                                                   \
            (rig)->list.at[(rig)->list.count] = __VA_ARGS__;                                                           \
            (rig)->list.count++;                                                                                       \
        }                                                                                                              \
    } while (0)

/* How long each of the rig builder's lists was, so that what a failed call added can be taken back. */
typedef struct rig_mark {
#define RIG_COUNT(type, name) uint32_t name;
    RIG_BUILDER_LISTS(RIG_COUNT)
#undef RIG_COUNT
} rig_mark;

/* Every addition lies between these two calls. The second passes on the status, or reports that memory ran out. */
plaza_status plaza_rig_begin_adding(const plaza_rig *rig, rig_mark *mark, plaza_error *error);
plaza_status plaza_rig_end_adding(plaza_rig *rig, const rig_mark *mark, plaza_status status, plaza_error *error);

uint32_t plaza_rig_add_name(plaza_rig *rig, const char *name);

/* Puts a prefix such as `bone 3 "Head": ` before the error's message, and returns the status. */
plaza_status plaza_rig_prefix_error(uint32_t list, uint32_t index, const char *name, plaza_status status,
                                    plaza_error *error);

#define RIG_FAIL(rig, list, index, error, ...)                                                                         \
    (plaza_rig_prefix_error(list, index, plaza_rig_name(rig, list, index),                                             \
                            PLAZA_FAIL(error, PLAZA_ERR_CONFIG, __VA_ARGS__), error),                                  \
     PLAZA_ERR_CONFIG)

static inline uint32_t plaza_strand_particle(const rig_strand *strand, uint32_t point) {
    return strand->particle + point * strand->stride;
}

static inline rig_span plaza_rig_rows_of(const plaza_rig *rig, rig_span bundles) {
    if (bundles.count == 0) return (rig_span){0, 0};
    rig_span first = rig->bundles.at[bundles.first].rows,
             last = rig->bundles.at[bundles.first + bundles.count - 1].rows;
    return (rig_span){first.first, last.first + last.count - first.first};
}

/* The stages of finishing, in their order. Each may mark the rig as out of memory. */
plaza_status plaza_plan_skeleton(plaza_rig *rig, plaza_error *error);
plaza_status plaza_plan_bundles(plaza_rig *rig, plaza_error *error);
plaza_status plaza_plan_links(plaza_rig *rig, plaza_error *error);
plaza_status plaza_plan_surfaces(plaza_rig *rig, plaza_error *error);

/* Appends the pairs for lanes that belong to these strands, in an order that suits each. */
rig_span plaza_plan_pairs(plaza_rig *rig, const uint32_t *strands, uint32_t count);

#endif
