#include "loadtest/cloth/specimens.h"

#include <plaza/rig_file.h>

#include "sim/base/alloc.h"
#include "sim/base/rigid.h"

enum { CHAINS = 17, JOINTS = 4, SPHERES = 8, MOST_CHAINS = 32, AROUND = 32, DOWN = 16 };

/* Keeps the first failure, so that a rig can be described without a check at each line. */
typedef struct builder {
    plaza_rig *rig;
    plaza_status status;
    plaza_error *error;
} builder;

#define BUILD(self, function, ...)                                                                                     \
    ((self)->status = (self)->status == PLAZA_OK ? function((self)->rig, __VA_ARGS__, (self)->error) : (self)->status)

static const plaza_rig_strand usual_strand = {.solver = PLAZA_SOLVER_RODS, .air_drag = 1, .damping = 0.02F};
static const plaza_rig_joint usual_joint = {.radius = 0.02F,
                                            .spring_stiffness = 1,
                                            .spring_drag = 0.4F,
                                            .spring_gravity = {0, -0.2F, 0},
                                            .rod_stiffness = {1e-3F, 2e-3F, 1.5e-3F},
                                            .density = 0.1F};

static plaza_vec3 around(float angle, float radius, float height) {
    return vec3(radius * cosf(angle), height, radius * sinf(angle));
}

/* A straight chain that meets every collider. Returns its strand. */
static uint32_t add_chain(builder *self, plaza_vec3 start, plaza_rig_strand strand, plaza_rig_joint joint,
                          uint32_t count) {
    plaza_rig_joint joints[PLAZA_CANTILEVER_JOINTS];
    for (uint32_t i = 0; i < count; i++) {
        joints[i] = joint;
        joints[i].bone = plaza_rig_count(self->rig, PLAZA_RIG_BONES);
        const plaza_bone_pose rest = {i ? strand.tip : start, .scale = 1};
        BUILD(self, plaza_rig_add_bone, NULL, i ? joints[i - 1].bone : 0, &rest);
    }
    uint32_t index = plaza_rig_count(self->rig, PLAZA_RIG_STRANDS);
    BUILD(self, plaza_rig_add_chain, NULL, &strand, sizeof strand, joints, count, sizeof *joints);
    for (uint32_t i = 0; i < plaza_rig_count(self->rig, PLAZA_RIG_COLLIDERS); i++) {
        BUILD(self, plaza_rig_collide, index, &i, 1);
    }
    return index;
}

static void weave(builder *self, const uint32_t *strands, uint32_t count) {
    const plaza_rig_tie tie = {.stretch_stiffness = 200, .squeeze_stiffness = 1};
    BUILD(self, plaza_rig_weave, strands, count, 1, &tie, sizeof tie);
}

static void add_ring(builder *self, float radius, plaza_rig_strand strand, bool woven) {
    uint32_t strands[CHAINS];
    for (uint32_t i = 0; i < CHAINS; i++) {
        float angle = 2 * PLAZA_PI * (float)i / CHAINS;
        strand.tip = around(angle, 0.015F, -0.07F);
        strands[i] = add_chain(self, around(angle, radius, 0), strand, usual_joint, JOINTS);
    }
    if (woven) weave(self, strands, CHAINS);
}

/* A barrel without ends, which the chains lie on. */
static void add_barrel(builder *self, uint32_t kind) {
    plaza_rig_vertex vertices[(DOWN + 1) * AROUND];
    uint32_t indices[DOWN * AROUND][6];
    for (uint32_t i = 0; i < PLAZA_COUNT(vertices); i++) {
        uint32_t level = i / AROUND, next = level * AROUND + (i + 1) % AROUND;
        float share = (float)level / DOWN, radius = 0.1F + 0.06F * sinf(PLAZA_PI * share);
        vertices[i] =
            (plaza_rig_vertex){around(2 * PLAZA_PI * (float)i / AROUND, radius, 0.04F - 0.44F * share), .weights = {1}};
        const uint32_t quad[6] = {i, next, i + AROUND, next, next + AROUND, i + AROUND};
        for (int k = 0; level < DOWN && k < 6; k++) indices[i][k] = quad[k];
    }
    const plaza_rig_collider collider = {kind, .volume.position = {0, -0.18F, 0}};
    BUILD(self, plaza_rig_add_mesh, NULL, vertices, PLAZA_COUNT(vertices), (const uint32_t *)indices,
          2 * DOWN * AROUND);
    BUILD(self, plaza_rig_add_collider, NULL, &collider, sizeof collider);
}

static void add_rings(builder *self, plaza_specimen kind) {
    for (uint32_t i = 0; i < SPHERES; i++) {
        plaza_vec3 center = around(2 * PLAZA_PI * (float)i / SPHERES, 0.09F, i % 2 ? -0.22F : -0.12F);
        const plaza_rig_collider sphere = {.volume = {PLAZA_VOLUME_SPHERE, center, .radius = 0.06F}};
        BUILD(self, plaza_rig_add_collider, NULL, &sphere, sizeof sphere);
    }
    if (kind == PLAZA_SPECIMEN_MESH) add_barrel(self, PLAZA_RIG_MESH);
    if (kind == PLAZA_SPECIMEN_FACE) add_barrel(self, PLAZA_RIG_FACE);
    plaza_rig_strand strand = usual_strand;
    if (kind == PLAZA_SPECIMEN_SPRINGS) strand.solver = PLAZA_SOLVER_SPRINGS;
    bool woven = kind >= PLAZA_SPECIMEN_WOVEN;
    for (uint32_t ring = 0; ring < (woven ? 2U : 1U); ring++) {
        strand.layer = kind == PLAZA_SPECIMEN_LAYERS ? ring + 1 : 0;
        add_ring(self, ring ? 0.18F : 0.14F, strand, woven);
    }
}

static void add_tangle(builder *self) {
    plaza_rig_joint joint = usual_joint;
    joint.radius = 0.005F;
    const plaza_rig_collider body = {.volume = {PLAZA_VOLUME_CAPSULE, .extent = {0, -0.5F, 0}, .radius = 0.11F}};
    BUILD(self, plaza_rig_add_collider, NULL, &body, sizeof body);
    for (uint32_t layer = 0; layer < PLAZA_TANGLE_LAYERS; layer++) {
        uint32_t strands[MOST_CHAINS], count = plaza_tangle_chains(layer);
        plaza_rig_strand strand = usual_strand;
        strand.layer = layer + 1;
        for (uint32_t i = 0; i < count; i++) {
            float angle = 2 * PLAZA_PI * (float)i / (float)count;
            strand.tip =
                around(angle, 0.02F + 0.012F * sinf(2 * angle + 2.1F * (float)layer) - 0.006F * (float)layer, -0.08F);
            strands[i] =
                add_chain(self, around(angle, 0.14F + 0.014F * (float)layer, 0), strand, joint, PLAZA_TANGLE_JOINTS);
        }
        weave(self, strands, count);
    }
}

/* A beam of length L with a weight of w per metre sags by w L^4 / (8 E I). */
static void add_cantilever(builder *self) {
    const float length = 0.5F;
    plaza_rig_strand strand = usual_strand;
    plaza_rig_joint joint = usual_joint;
    strand.tip = vec3(0, 0, length / PLAZA_CANTILEVER_JOINTS);
    joint.rod_stiffness = vec3_splat(joint.density * 9.81F * powf(length, 4) / (8 * PLAZA_CANTILEVER_SAG));
    add_chain(self, vec3(0, 0, 0), strand, joint, PLAZA_CANTILEVER_JOINTS);
}

static void add_outfit(builder *self) {
    static const char body[] = {
#include <body.json.inc>
    };
    static const char ponytail[] = {
#include <ponytail.json.inc>
    };
    static const char skirt[] = {
#include <skirt.json.inc>
    };
    static const char cape[] = {
#include <cape.json.inc>
    };
    static const char necklace[] = {
#include <necklace.json.inc>
    };
    BUILD(self, plaza_rig_read, body, sizeof body);
    BUILD(self, plaza_rig_read, ponytail, sizeof ponytail);
    BUILD(self, plaza_rig_read, skirt, sizeof skirt);
    BUILD(self, plaza_rig_read, cape, sizeof cape);
    BUILD(self, plaza_rig_read, necklace, sizeof necklace);
}

plaza_status plaza_specimen_make(plaza_specimen kind, plaza_rig **out, plaza_error *error) {
    builder self = {.error = error};
    self.status = plaza_rig_create(NULL, &self.rig, error);
    if (self.status != PLAZA_OK) return self.status;
    const plaza_bone_pose root = pose_identity();
    if (kind != PLAZA_SPECIMEN_OUTFIT) BUILD(&self, plaza_rig_add_bone, "Root", PLAZA_RIG_NONE, &root);
    switch (kind) {
    case PLAZA_SPECIMEN_TANGLE: add_tangle(&self); break;
    case PLAZA_SPECIMEN_CANTILEVER: add_cantilever(&self); break;
    case PLAZA_SPECIMEN_OUTFIT: add_outfit(&self); break;
    default: add_rings(&self, kind); break;
    }
    if (self.status == PLAZA_OK) self.status = plaza_rig_finish(self.rig, error);
    if (self.status != PLAZA_OK) plaza_rig_release(self.rig);
    *out = self.status == PLAZA_OK ? self.rig : NULL;
    return self.status;
}

plaza_bone_pose plaza_specimen_place(uint32_t avatar, double seconds) {
    float u = (float)(seconds + 0.1 * avatar);
    return (plaza_bone_pose){{0.3F * sinf(3 * u), 1.4F + 0.05F * sinf(11 * u), 0.3F * cosf(2 * u)},
                             quat_about(vec3(0, 1, 0), 0.8F * sinf(2.5F * u)),
                             1};
}
