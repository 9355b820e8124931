/* A rig: an avatar's skeleton, with the hair and cloth that hang from it. docs/secondary.md is the guide.
 *
 * Create one, add to it here or with <plaza/rig_file.h>, and finish it. After that it never changes, and any number of
 * characters may share it. Bones, meshes, colliders and strands are each numbered from 0 in the order of adding.
 * A call that fails adds nothing. Structs that come with a size only grow at their ends, where zero is the default. */
#ifndef PLAZA_RIG_H
#define PLAZA_RIG_H

#include <plaza/base.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct plaza_rig plaza_rig;

/* No bone, which for a parent means the character's own origin. */
#define PLAZA_RIG_NONE UINT32_MAX

enum {
    PLAZA_RIG_NAME_MAX = 127, /* Bytes. A longer name is cut. */
    PLAZA_RIG_MAX_BONES = 8192,
    PLAZA_RIG_MAX_JOINTS = 4096,
    PLAZA_RIG_MAX_CHAIN = 256, /* Joints of one chain. */
    PLAZA_RIG_MAX_COLLIDERS = 1024,
    PLAZA_RIG_MAX_VERTICES = 32768, /* This limit and the next are for all meshes together. */
    PLAZA_RIG_MAX_TRIANGLES = 65536,
    PLAZA_RIG_MAX_SHEET = 4096 /* Vertices of all sheets together. */
};

PLAZA_API plaza_status plaza_rig_create(const plaza_allocator *allocator, plaza_rig **out, plaza_error *error);

/* Checks the rig as a whole and prepares it. After a failure it can only be released. */
PLAZA_API plaza_status plaza_rig_finish(plaza_rig *rig, plaza_error *error);

/* Gives up the creator's reference; each character holds its own. References are not counted atomically. Accepts
 * NULL. */
PLAZA_API void plaza_rig_release(plaza_rig *rig);

/* ---- The body */

/* `rest` is within the parent, which may be added later. The name may be NULL. */
PLAZA_API plaza_status plaza_rig_add_bone(plaza_rig *rig, const char *name, uint32_t parent,
                                          const plaza_bone_pose *rest, plaza_error *error);

/* The bones of a humanoid that a ragdoll needs, as VRM names them. Only the chest may be missing. */
enum {
    PLAZA_HUMAN_HIPS = 0,
    PLAZA_HUMAN_SPINE = 1,
    PLAZA_HUMAN_CHEST = 2,
    PLAZA_HUMAN_HEAD = 3,
    PLAZA_HUMAN_LEFT_UPPER_ARM = 4,
    PLAZA_HUMAN_LEFT_LOWER_ARM = 5,
    PLAZA_HUMAN_RIGHT_UPPER_ARM = 6,
    PLAZA_HUMAN_RIGHT_LOWER_ARM = 7,
    PLAZA_HUMAN_LEFT_UPPER_LEG = 8,
    PLAZA_HUMAN_LEFT_LOWER_LEG = 9,
    PLAZA_HUMAN_RIGHT_UPPER_LEG = 10,
    PLAZA_HUMAN_RIGHT_LOWER_LEG = 11,
    PLAZA_HUMAN_LEFT_HAND = 12,
    PLAZA_HUMAN_RIGHT_HAND = 13,
    PLAZA_HUMAN_LEFT_FOOT = 14,
    PLAZA_HUMAN_RIGHT_FOOT = 15
};

/* Says which bone a PLAZA_HUMAN_* is. Reading a VRM does so. */
PLAZA_API plaza_status plaza_rig_set_human_bone(plaza_rig *rig, uint32_t human, uint32_t bone, plaza_error *error);

/* This struct's size never changes. */
typedef struct plaza_rig_vertex {
    plaza_vec3 position; /* In the rig's rest pose. */
    uint32_t bones[4];
    float weights[4]; /* They need not add up to 1. */
    /* In a sheet, how far it may go from where the skin would have it. 0 pins it, and infinity frees it. */
    float max_distance;
} plaza_rig_vertex;

/* A skinned surface, for colliders, sheets and attachments. Its triangles wind anticlockwise as seen from outside. */
PLAZA_API plaza_status plaza_rig_add_mesh(plaza_rig *rig, const char *name, const plaza_rig_vertex *vertices,
                                          uint32_t vertex_count, const uint32_t *indices, uint32_t triangle_count,
                                          plaza_error *error);

/* Makes a bone, and all that hangs from it, follow the point of a mesh that is nearest to it at rest. While that
 * triangle has no area, the bone keeps the rotation that its parent gives it. */
PLAZA_API plaza_status plaza_rig_attach(plaza_rig *rig, uint32_t bone, uint32_t mesh, plaza_error *error);

enum {
    PLAZA_VOLUME_NONE = 0,
    PLAZA_VOLUME_SPHERE = 1,
    PLAZA_VOLUME_CAPSULE = 2,       /* `extent` leads from the centre of one cap, at `position`, to the other's. */
    PLAZA_VOLUME_BOX = 3,           /* `extent` is half of its size, and `radius` is added all round. */
    PLAZA_VOLUME_PLANE = 4,         /* All that is behind a plane whose normal is `extent`. */
    PLAZA_VOLUME_BEYOND_SPHERE = 5, /* All that is outside a sphere, so that as a collider it keeps things in. */
    PLAZA_VOLUME_BEYOND_CAPSULE = 6
};

/* This struct's size never changes. */
typedef struct plaza_volume {
    uint32_t shape; /* PLAZA_VOLUME_*. */
    plaza_vec3 position;
    plaza_quat rotation; /* Turns `extent`. Zero stands for none. */
    plaza_vec3 extent;
    float radius;
} plaza_volume;

enum {
    PLAZA_RIG_VOLUME = 0,
    PLAZA_RIG_MESH = 1, /* A mesh, which may be open. Things are kept on its outer side. */
    PLAZA_RIG_FACE = 2  /* A mesh that can all be seen from `volume.position`. It pushes out from any depth. */
};

typedef struct plaza_rig_collider {
    uint32_t kind; /* PLAZA_RIG_VOLUME, _MESH or _FACE. Springs meet only volumes. */
    /* The bone that `volume` is within. The volume's radius is in metres at rest, whatever the bone's scale. */
    uint32_t bone;
    plaza_volume volume;
    uint32_t mesh;
    float depth;     /* For PLAZA_RIG_MESH: what is further behind the mesh than this is left there. 0 means 5 cm. */
    uint32_t part;   /* 0 to 31, in the host's own numbering. */
    uint32_t shared; /* 1 if it pushes other characters' hair and cloth too. It must be a sphere, capsule or box. */
} plaza_rig_collider;

PLAZA_API plaza_status plaza_rig_add_collider(plaza_rig *rig, const char *name, const plaza_rig_collider *collider,
                                              uint32_t size, plaza_error *error);

/* ---- Strands: chains of joints, and sheets. A strand's points are a sheet's vertices, or the head of a chain's first
 * joint followed by the tail of each joint. */

enum { PLAZA_SOLVER_SPRINGS = 0, PLAZA_SOLVER_RODS = 1 };

typedef struct plaza_rig_strand {
    uint32_t part; /* 0 to 31, in the host's own numbering. */
    /* A strand of layer 1 to 31 stays outside the sheets and weaves of lower layers. 0 ignores layers. */
    uint32_t layer;
    float air_drag; /* Of rods and sheets: the rate, per second, at which they take on the velocity of the air. */

    /* Of a chain: */
    uint32_t solver;
    plaza_vec3 tip;  /* The tail of the last joint, within that joint. */
    plaza_vec3 side; /* The first axis of a rod's stiffness, in the rig's rest pose. Zero means +X. */
    float damping;   /* Of a rod's bending, in seconds: moment per rate of bending over moment per bend. */
    uint32_t center; /* 1 + a bone whose own motion a spring does not feel, or 0. */

    /* Of a sheet: */
    float density; /* In kg per square metre. */
    float radius;  /* Half of its thickness. */
    /* The distance that its vertices keep from each other, or 0. About the length of an edge stops all
     * self-intersection. */
    float self_distance;
    float bend_stiffness; /* In N/m, between the far corners of neighbouring triangles. */
    float viscosity; /* The rate, per second, at which neighbours take on each other's velocity. 10 calms a sheet. */
} plaza_rig_strand;

typedef struct plaza_rig_joint {
    uint32_t bone; /* A child of the joint before it. Its tail is the next joint. */
    float radius;
    /* The joint as a spring, which a rod also becomes at a distance. These settings are VRM's. */
    float spring_stiffness;    /* In m/s, toward the animated direction. */
    float spring_drag;         /* The share of its velocity that it loses in 1/60 s. */
    plaza_vec3 spring_gravity; /* In m/s, in the world. */
    /* The joint as a rod. */
    plaza_vec3 rod_stiffness; /* In N m^2: for bending about the side, for bending across that, and for twisting. */
    float density;            /* In kg/m. */
    float load;               /* A further mass at its tail, in kg. */
} plaza_rig_joint;

/* How two points are held at their rest distance. */
typedef struct plaza_rig_tie {
    float stretch_stiffness, squeeze_stiffness; /* In N/m. 0 does not resist, and infinity does not give. */
    float strength;                             /* The pull in N that breaks the link. 0 never breaks. */
} plaza_rig_tie;

PLAZA_API plaza_status plaza_rig_add_chain(plaza_rig *rig, const char *name, const plaza_rig_strand *strand,
                                           uint32_t size, const plaza_rig_joint *joints, uint32_t joint_count,
                                           uint32_t joint_size, plaza_error *error);

/* Cloth in the shape of a mesh, whose edges are links. Vertices in the same place are sewn together. */
PLAZA_API plaza_status plaza_rig_add_sheet(plaza_rig *rig, const char *name, const plaza_rig_strand *strand,
                                           uint32_t size, uint32_t mesh, const plaza_rig_tie *tie, uint32_t tie_size,
                                           plaza_error *error);

/* A strand meets only the colliders that it is given, in this order. */
PLAZA_API plaza_status plaza_rig_collide(plaza_rig *rig, uint32_t strand, const uint32_t *colliders, uint32_t count,
                                         plaza_error *error);

/* This struct's size never changes. */
typedef struct plaza_rig_link {
    uint32_t strands[2], points[2];
} plaza_rig_link;

/* Ties two points of rods or sheets together. */
PLAZA_API plaza_status plaza_rig_add_link(plaza_rig *rig, const plaza_rig_link *link, const plaza_rig_tie *tie,
                                          uint32_t tie_size, plaza_error *error);

/* Makes cloth of rods: links each point to the matching point of the next rod, and if `closed`, the last rod to the
 * first. The outer side is the one that mostly faces away from the rig's upright axis. */
PLAZA_API plaza_status plaza_rig_weave(plaza_rig *rig, const uint32_t *strands, uint32_t count, int32_t closed,
                                       const plaza_rig_tie *tie, uint32_t tie_size, plaza_error *error);

/* ---- Looking things up */

enum {
    PLAZA_RIG_BONES = 0,
    PLAZA_RIG_MESHES = 1,
    PLAZA_RIG_COLLIDERS = 2,
    PLAZA_RIG_STRANDS = 3,
    PLAZA_RIG_SKIPPED =
        4 /* The bad entries that a VRM was read without. The name of each is its place and its fault. */
};

/* `list` is one of the lists of a rig, such as PLAZA_RIG_BONES. */
PLAZA_API uint32_t plaza_rig_count(const plaza_rig *rig, uint32_t list);

/* The index of the first entry with this name, or PLAZA_RIG_NONE. */
PLAZA_API uint32_t plaza_rig_find(const plaza_rig *rig, uint32_t list, const char *name);

/* The bone that was set for a PLAZA_HUMAN_*. If none was set for any, the one that has its name in VRM or in Mixamo's
 * skeleton, in any letter case and after any prefix that ends with a colon. Otherwise PLAZA_RIG_NONE. */
PLAZA_API uint32_t plaza_rig_find_human_bone(const plaza_rig *rig, uint32_t human);

/* NULL if there is no such thing. Valid until the rig is added to or freed. */
PLAZA_API const char *plaza_rig_name(const plaza_rig *rig, uint32_t list, uint32_t index);

/* Returns 1, or 0 without writing if there is no such bone. */
PLAZA_API int32_t plaza_rig_get_bone(const plaza_rig *rig, uint32_t bone, uint32_t *parent, plaza_bone_pose *rest);

#ifdef __cplusplus
}
#endif

#endif
