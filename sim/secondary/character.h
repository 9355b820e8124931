/* One wearer of a rig.
 *
 * A character is simulated in its own space, at the rig's scale. Each frame, its state is carried into the space of its
 * new place, which then stands still for that frame. So nothing depends on where in the world the character is, or on
 * its size. */
#ifndef PLAZA_CHARACTER_H
#define PLAZA_CHARACTER_H

#include <plaza/secondary.h>

#include "sim/secondary/grid.h"
#include "sim/secondary/rig.h"

enum {
    SPRING_HZ = 60,
    MAX_EXTERNALS = 32,
    MAX_WINDS = 8,
    WIND_WAVES = 3,
    PLANES_PER_PARTICLE = 2,
    NEIGHBOURS_PER_PARTICLE = 16,
    ROD_SCRATCH_ROWS = 41, /* Rows of floats, for each joint of the longest chain. */
    PARTS = 32,
    FACTORS = PLAZA_CUE_WORLD + 1
};

/* In m/s each second. A push moves a particle as far as it must, but changes its velocity by no more than this, so that
 * a particle which finds itself deep in a collider is not shot out of it. */
#define GREATEST_ACCELERATION 400.0F

/* Each solver has a fixed time step of its own, whatever the frame rate is. */
typedef enum solver { SPRING_SOLVER, ROD_SOLVER, SOLVERS } solver;

/* ---- What lasts from frame to frame. It is plain data without indices, so that it can be saved as it is. */

typedef struct motion_row {
    vec_row position, velocity;
    vec_row still_position; /* Where the particle was when the character last began to keep still. */
    quat_row pose;          /* Of the joint within its parent, as animated. */
    quat_row turn;          /* The rotation that physics adds to the pose. */
    quat_row shown;         /* `pose` and `turn` together, at the time of the frame. */
    float_row grip;         /* 0 for a substep after a contact has been found to pull, and else 1. */
} motion_row;

typedef struct carrier_poses {
    plaza_bone_pose older, old, now; /* At the last three frames. */

} carrier_poses;

typedef struct sheet_offsets {
    plaza_vec3 shown, faded_from; /* Offsets from the skin. */
} sheet_offsets;

enum { /* Internal flags, above the bits of PLAZA_CHARACTER_*. */
       CHARACTER_NEW = 1 << 8,
       CHARACTER_DRESSED = 1 << 9,
       CHARACTER_DIRTY = 1 << 10, /* Something that the solvers depend on has been animated. */
       CHARACTER_LOST = 1 << 11   /* Its place for this frame was refused. */
};

typedef struct character_state {
    double owed[SOLVERS]; /* The share of a step by which each solver is behind the frames. */
    uint64_t input_hash;  /* A hash of all that acted on the character from outside. */
    plaza_bone_pose place, platform, last_place, last_platform;
    plaza_bone_pose drift, true_drift; /* The last frame's drift: as hair and cloth felt it, and as it really was. */
    float last_seconds;
    uint32_t flags;
    /* The platform in this frame and in the last: any number that tells platforms apart, or 0. */
    uint32_t riding, rode;
    uint32_t velocity_unknown; /* If set, hair and cloth must not feel the next velocity as a change. */
    uint32_t kicked;           /* The last frame took up a new velocity without feeling the change. */
    uint32_t detail, detail_limit, work;
    float fade;      /* Progress from 0 to 1 since the source of what is shown last changed. */
    float fade_step; /* The share of the way to the new source that this frame goes. */
    float wait,
        still_seconds; /* Seconds until the budget may raise its detail, and seconds for which nothing has moved. */
    uint32_t asleep;
    plaza_vec3 still_up; /* The world's up, in the character's space, when it last began to keep still. */
} character_state;

/* ---- What lasts for one frame */

typedef struct work_row {
    vec_row goal; /* Where the particle would go if its own chain let it. */
    /* The normal of the particle's contact plane: the plane that anything but a volume presses it against hardest. */
    vec_row contact_normal;
    float_row contact_offset, contact_gap;
    vec_row tail; /* `tail` and `rotation` are as last solved. In a row of anchors, the rotation is the parent's. */
    quat_row rotation;
} work_row;

typedef struct bundle_work {
    float_row size; /* Of each chain, over its size at rest. */
    float_row factors[FACTORS];
    uint8_t external_lanes[MAX_EXTERNALS], wind_lanes[MAX_WINDS];
    uint8_t padding[2 * sizeof(float_row) - MAX_EXTERNALS - MAX_WINDS];
} bundle_work;

typedef struct moving_volume {
    plaza_volume then, now; /* At the start and at the end of the frame. */
} moving_volume;

/* A volume that is not the rig's: a cue's, another character's, or the ground. */
typedef struct external_volume {
    moving_volume path;
    plaza_volume volume; /* At the current step. */
    uint32_t parts, layers;
    uint32_t factor; /* The factor that turns this volume off when it is 0, or FACTORS for none. */
    float distance;
    uint64_t source; /* Settles ties in distance. */
} external_volume;

typedef struct wind_zone {
    moving_volume path;
    plaza_vec3 velocity_then, velocity_now;
    struct wind_wave {
        plaza_vec3 number, amplitude; /* In turns per metre, and in m/s. */
        float phase, advance;         /* In turns: at the end of the frame, and over it. */
    } waves[WIND_WAVES];
} wind_zone;

/* A face of the world near one particle: all p with normal . p at least the offset. */
typedef struct world_plane {
    uint32_t particle;
    plaza_vec3 normal;
    float then, now;
} world_plane;

typedef struct neighbour_pair {
    uint32_t a, b;
    float distance;
} neighbour_pair;

typedef struct character_frame {
    float seconds;
    plaza_bone_pose drift;      /* From the last frame's space to this one's. */
    plaza_bone_pose world_then; /* The place at which this frame's space was in the world when the frame began. */
    plaza_vec3 velocity, kick;  /* The origin's velocity, and the change in it that hair and cloth are not to feel. */
    float kick_age;             /* Seconds before this frame at which the kick was due. */
    float older_ratio; /* This frame's length over the last one's, or 0 if the last frame cannot predict this one. */
    uint32_t flags;    /* The state's flags at the start of the frame, and any that the frame has detected. */
    uint32_t former_detail, wanted_detail, detail;
    bool idle; /* The character takes no part in this frame. */
    bool still, settles;
    float distance; /* From the view. */
    uint64_t input_hash;
    uint32_t external_count, wind_count, plane_count, neighbour_count;
    bool blended, resized; /* Some weight is below 1; some collider's size is not 1. */
} character_frame;

typedef struct plaza_character {
    plaza_character_id id;
    plaza_rig *rig;
    uint32_t slot;
    bool in_tree, cued;
    character_frame frame;

    /* These lie in one block of `saved_size` bytes, which starts with the state. */
    size_t saved_size;
    character_state *state;
    plaza_bone_pose *locals, *models; /* Of each bone. Only needed bones have a model. */
    plaza_transform *skinning;        /* Of each needed bone, if the rig has a mesh. */
    carrier_poses *carriers;
    plaza_bone_pose *centers; /* Of each bundle that has a center, at its last step. */
    motion_row *motion;
    plaza_quat *faded_from;       /* Of each joint. */
    sheet_offsets *offsets;       /* Of each particle from the rig's sheet_row on. */
    plaza_vec3 *unskinned, *skin; /* Of each vertex. */
    uint8_t *broken;              /* Of each link. */

    plaza_vec3 *skin_then;
    plaza_bone_pose *carriers_at; /* `carriers_at` and `volumes` are at the current step. */
    plaza_volume *volumes;
    moving_volume *shared; /* In the world's space, for other characters to read. */
    work_row *work;
    bundle_work *bundles;
    void *rod_scratch;
    external_volume *externals;
    wind_zone *winds;
    world_plane *planes;
    uint32_t *probes; /* The triangle that each probe is over, or NONE while it is far from its surface. */
    neighbour_pair *neighbours;
    plaza_grid grid;
    float collider_sizes[PARTS];
} plaza_character;

/* One step of a solver, or the part of one that leads up to the frame. */
typedef struct plaza_step {
    solver solver;
    float seconds;
    float share;                 /* Of a whole step. */
    float former_moment, moment; /* Where the step starts and ends, from 0 at the start of the frame to 1 at its end. */
    bool commits;                /* If not set, the step only finds what to show, with the weights applied. */
    bool has_contact_planes;     /* The contact planes of the work rows are in use. */
    float extra_drag;            /* Further drag, per second. */
    plaza_vec3 gravity;
    plaza_transform from_world; /* Turns directions. */
} plaza_step;

/* Returns NULL when out of memory. The character holds a reference to the rig. */
plaza_character *plaza_character_create(const plaza_allocator *allocator, plaza_character_id id, plaza_rig *rig);
void plaza_character_destroy(const plaza_allocator *allocator, plaza_character *character);

/* What a cue multiplies this particle's strand by. */
static inline float plaza_factor_of(const plaza_character *self, uint32_t particle, uint32_t kind) {
    const plaza_rig *rig = self->rig;
    uint32_t bundle = rig->strands.at[rig->particles.at[particle].strand].bundle;
    return self->bundles[bundle].factors[kind].lane[particle % ROW_LANES];
}

static inline float plaza_radius_of(const plaza_character *self, uint32_t particle) {
    float radius = FLOAT_OF(self->rig->rows.at, radius, particle);
    return self->cued ? radius * plaza_factor_of(self, particle, PLAZA_CUE_RADIUS) : radius;
}

static inline plaza_vec3 plaza_skin_at(const plaza_character *self, uint32_t vertex, float moment) {
    return vec3_lerp(self->skin_then[vertex], self->skin[vertex], moment);
}

#endif
