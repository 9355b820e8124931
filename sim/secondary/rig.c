#include "sim/secondary/rig.h"

#include <stdio.h>
#include <string.h>

#include "sim/base/text.h"

plaza_status plaza_rig_create(const plaza_allocator *allocator, plaza_rig **out, plaza_error *error) {
    *out = plaza_alloc(allocator, 1, sizeof **out);
    if (!*out) return PLAZA_OUT_OF_MEMORY(error);
    (*out)->allocator = plaza_allocator_copy(allocator);
    (*out)->references = 1;
    return PLAZA_OK;
}

void plaza_rig_release(plaza_rig *rig) {
    if (!rig || --rig->references) return;
#define RELEASE(type, name) plaza_free(&rig->allocator, rig->name.at);
    RIG_BUILDER_LISTS(RELEASE)
    RIG_PLAN_LISTS(RELEASE)
#undef RELEASE
    plaza_free(&rig->allocator, rig);
}

/* ---- Adding */

void *plaza_rig_make_room(plaza_rig *rig, void *array, uint32_t count, uint32_t *capacity, size_t size) {
    void *larger = rig->out_of_memory ? NULL : plaza_reserve(&rig->allocator, array, capacity, (size_t)count + 1, size);
    rig->out_of_memory = !larger;
    return larger ? larger : array;
}

plaza_status plaza_rig_begin_adding(const plaza_rig *rig, rig_mark *mark, plaza_error *error) {
#define NOTE(type, name) mark->name = rig->name.count;
    RIG_BUILDER_LISTS(NOTE)
#undef NOTE
    return rig->stage == RIG_OPEN ? PLAZA_OK : PLAZA_FAIL(error, PLAZA_ERR_STATE, "the rig is finished already");
}

plaza_status plaza_rig_end_adding(plaza_rig *rig, const rig_mark *mark, plaza_status status, plaza_error *error) {
    if (rig->out_of_memory) status = PLAZA_OUT_OF_MEMORY(error);
    if (status == PLAZA_OK) return status;
    rig->out_of_memory = false;
#define RESTORE(type, name) rig->name.count = mark->name;
    RIG_BUILDER_LISTS(RESTORE)
#undef RESTORE
    return status;
}

uint32_t plaza_rig_add_name(plaza_rig *rig, const char *name) {
    char cut[PLAZA_RIG_NAME_MAX + 1];
    plaza_text_copy(cut, sizeof cut, name ? name : "");
    uint32_t offset = rig->names.count;
    for (size_t i = 0; i <= strlen(cut); i++) RIG_APPEND(rig, names, cut[i]);
    return offset;
}

plaza_status plaza_rig_prefix_error(uint32_t list, uint32_t index, const char *name, plaza_status status,
                                    plaza_error *error) {
    static const char *const nouns[] = {"bone", "mesh", "collider", "strand"};
    if (status == PLAZA_OK) return status;
    char place[PLAZA_RIG_NAME_MAX + 32];
    if (name && *name) {
        snprintf(place, sizeof place, "%s %u \"%.*s\"", nouns[list], index, PLAZA_RIG_NAME_MAX, name);
    } else {
        snprintf(place, sizeof place, "%s %u", nouns[list], index);
    }
    plaza_text_clean(place);
    plaza_error_prefix(error, place);
    return status;
}

/* ---- Looking things up */

uint32_t plaza_rig_count(const plaza_rig *rig, uint32_t list) {
    switch (list) {
    case PLAZA_RIG_BONES: return rig->stage == RIG_OPEN ? rig->bones.count : rig->origin;
    case PLAZA_RIG_MESHES: return rig->meshes.count;
    case PLAZA_RIG_COLLIDERS: return rig->colliders.count;
    case PLAZA_RIG_STRANDS: return rig->strands.count;
    case PLAZA_RIG_SKIPPED: return rig->skipped.count;
    default: return 0;
    }
}

const char *plaza_rig_name(const plaza_rig *rig, uint32_t list, uint32_t index) {
    if (index >= plaza_rig_count(rig, list)) return NULL;
    switch (list) {
    case PLAZA_RIG_BONES: return rig->names.at + rig->bones.at[index].name;
    case PLAZA_RIG_MESHES: return rig->names.at + rig->meshes.at[index].name;
    case PLAZA_RIG_COLLIDERS: return rig->names.at + rig->colliders.at[index].name;
    case PLAZA_RIG_SKIPPED: return rig->names.at + rig->skipped.at[index];
    default: return rig->names.at + rig->strands.at[index].name;
    }
}

uint32_t plaza_rig_find(const plaza_rig *rig, uint32_t list, const char *name) {
    char cut[PLAZA_RIG_NAME_MAX + 1];
    plaza_text_copy(cut, sizeof cut, name ? name : "");
    const char *candidate = NULL;
    for (uint32_t i = 0; *cut && (candidate = plaza_rig_name(rig, list, i)); i++) {
        if (strcmp(candidate, cut) == 0) return i;
    }
    return NONE;
}

int32_t plaza_rig_get_bone(const plaza_rig *rig, uint32_t bone, uint32_t *parent, plaza_bone_pose *rest) {
    if (bone >= plaza_rig_count(rig, PLAZA_RIG_BONES)) return 0;
    const rig_bone *found = &rig->bones.at[bone];
    if (parent) *parent = rig->stage != RIG_OPEN && found->parent == rig->origin ? NONE : found->parent;
    if (rest) *rest = found->rest;
    return 1;
}
