#include "sim/secondary/character.h"

#include <stdint.h>

#include "sim/base/transform.h"

enum { ALIGNMENT = sizeof(float_row) };

/* Hands out the parts of one block. With no block it only measures the size. */
typedef struct layout {
    char *block;
    size_t size;
} layout;

static void *take(layout *from, size_t count, size_t size) {
    void *part = from->block ? from->block + from->size : NULL;
    from->size += (count * size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    return part;
}

#define TAKE(field, count) self->field = take(&parts, count, sizeof *self->field)

static size_t lay_out(plaza_character *self, layout parts) {
    const plaza_rig *rig = self->rig;
    uint32_t in_sheets = rig->particles.count - rig->sheet_row * ROW_LANES, in_grid = in_sheets;
    for (uint32_t i = 0; i < rig->surfaces.count; i++) {
        in_grid = PLAZA_MAX(in_grid, rig->surfaces.at[i].triangles.count);
    }
    TAKE(state, 1);
    TAKE(locals, rig->bones.count);
    TAKE(models, rig->bones.count);
    TAKE(skinning, rig->vertices.count ? rig->bones.count : 0);
    TAKE(carriers, rig->carriers.count);
    TAKE(centers, rig->bundles.count);
    TAKE(motion, rig->rows.count);
    TAKE(faded_from, rig->joints.count);
    TAKE(offsets, in_sheets);
    TAKE(unskinned, rig->vertices.count);
    TAKE(skin, rig->vertices.count);
    TAKE(broken, rig->links.count);
    self->saved_size = parts.size;

    TAKE(skin_then, rig->vertices.count);
    TAKE(carriers_at, rig->carriers.count);
    TAKE(volumes, rig->colliders.count);
    TAKE(shared, rig->shared.count);
    TAKE(work, rig->rows.count);
    TAKE(bundles, rig->bundles.count);
    self->rod_scratch = take(&parts, rig->rods.count ? rig->longest_chain : 0, ROD_SCRATCH_ROWS * sizeof(float_row));
    TAKE(externals, MAX_EXTERNALS);
    TAKE(winds, MAX_WINDS);
    TAKE(planes, PLANES_PER_PARTICLE * rig->particles.count);
    TAKE(probes, rig->probes.count);
    TAKE(neighbours, NEIGHBOURS_PER_PARTICLE * in_sheets);
    TAKE(grid.points, in_grid);
    TAKE(grid.starts, plaza_grid_starts(in_grid));
    TAKE(grid.items, in_grid);
    for (int axis = 0; axis < 3; axis++) TAKE(grid.axes[axis], in_grid + PLAZA_GRID_SPARE);
    return parts.size;
}

static void start_at_rest(plaza_character *self) {
    const plaza_rig *rig = self->rig;
    *self->state = (character_state){.place = pose_identity(),
                                     .last_place = pose_identity(),
                                     .drift = pose_identity(),
                                     .true_drift = pose_identity(),
                                     .flags = CHARACTER_NEW,
                                     .detail_limit = PLAZA_DETAIL_FULL,
                                     .fade = 1};
    for (uint32_t i = 0; i < rig->bones.count; i++) {
        self->locals[i] = rig->bones.at[i].rest;
        self->models[i] = rig->bones.at[i].model;
        if (rig->vertices.count) self->skinning[i] = transform_identity();
    }
    for (uint32_t i = 0; i < rig->vertices.count; i++) self->unskinned[i] = rig->vertices.at[i].position;
    for (uint32_t i = 0; i < rig->particles.count; i++) {
        SET_QUAT_OF(self->motion, pose, i, quat_identity());
        SET_QUAT_OF(self->motion, turn, i, quat_identity());
        SET_QUAT_OF(self->work, rotation, i, quat_identity());
    }
    for (uint32_t i = 0; i < rig->joints.count; i++) {
        const rig_joint *joint = &rig->joints.at[i];
        SET_QUAT_OF(self->motion, pose, joint->particle, self->locals[joint->is.bone].rotation);
    }
    self->cued = true; /* So that the character's factors get set. */
}

plaza_character *plaza_character_create(const plaza_allocator *allocator, plaza_character_id id, plaza_rig *rig) {
    plaza_character blank = {.id = id, .rig = rig};
    plaza_character *self = plaza_alloc(allocator, 1, sizeof blank + ALIGNMENT + lay_out(&blank, (layout){0}));
    if (!self) return NULL;
    *self = blank;
    char *block = (char *)(self + 1);
    lay_out(self, (layout){block + (ALIGNMENT - (uintptr_t)block % ALIGNMENT), 0});
    start_at_rest(self);
    rig->references++;
    return self;
}

void plaza_character_destroy(const plaza_allocator *allocator, plaza_character *character) {
    plaza_rig_release(character->rig);
    plaza_free(allocator, character);
}
