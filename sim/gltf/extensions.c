#include "sim/gltf/extensions.h"

#include <string.h>

#include "sim/base/alloc.h"

static const char *const understood[] = {"KHR_mesh_quantization",
                                         "KHR_draco_mesh_compression",
                                         "EXT_meshopt_compression",
                                         "KHR_meshopt_compression",
                                         "EXT_mesh_gpu_instancing",
                                         "KHR_physics_rigid_bodies",
                                         "KHR_rigid_bodies",
                                         "MSFT_rigid_bodies",
                                         "KHR_implicit_shapes",
                                         "KHR_collision_shapes",
                                         "KHR_geometry",
                                         "MSFT_collision_primitives",
                                         "OMI_physics_body",
                                         "OMI_physics_shape",
                                         "OMI_physics_joint",
                                         "OMI_collider",
                                         "OMI_spawn_point",
                                         "MOZ_hubs_components",
                                         "HUBS_components"};

/* A name is a vendor and some words, with underscores between them. An extension is harmless if a word begins with one
 * of these, which are about looks, sound, animation or metadata, whoever the vendor is. */
// clang-format off
static const char *const harmless[] = {
    "material", "texture", "image", "pbr", "packing", "shader", "technique", "blend", "light", "environment", "sky",
    "camera", "postprocess", "displaymapping", "video", "media", "lod", "splatting", "outline", "visibility",
    "hoverability", "selectability", "audio", "animation", "interactivity", "avatar", "character", "vrm", "springBone",
    "node_constraint", "xmp", "metadata", "features", "single_root", "seat", "link", "personality"};
// clang-format on

/* A name that contains one of these is never harmless. */
static const char *const physical[] = {"physic", "colli", "rigid", "trigger"};

static bool starts_with(const char *text, const char *prefix) {
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

static bool has_any(const char *name, const char *const *words, size_t count) {
    for (const char *at = strchr(name, '_'); at; at = strchr(at + 1, '_')) {
        for (size_t i = 0; i < count; i++) {
            if (starts_with(at + 1, words[i])) return true;
        }
    }
    return false;
}

bool plaza_gltf_is_unknown_extension(const char *name) {
    for (size_t i = 0; i < PLAZA_COUNT(understood); i++) {
        if (strcmp(name, understood[i]) == 0) return false;
    }
    if (has_any(name, physical, PLAZA_COUNT(physical))) return true;
    return !has_any(name, harmless, PLAZA_COUNT(harmless)) && strcmp(name, "VRM") != 0;
}

void plaza_gltf_check_support(const plaza_json *root) {
    plaza_json asset = plaza_json_required(root, "asset"), version = plaza_json_required(&asset, "version");
    const char *text = plaza_json_string(&version, "2.0");
    if (!starts_with(text, "2.")) plaza_json_fail(&version, "glTF %s is not supported, only 2", text);

    plaza_json required = plaza_json_optional(root, "extensionsRequired");
    for (size_t i = 0; i < plaza_json_length(&required); i++) {
        plaza_json entry = plaza_json_element(&required, i);
        const char *name = plaza_json_string(&entry, "");
        if (!plaza_gltf_is_unknown_extension(name)) continue;
        plaza_json_fail(
            &entry, "the extension %s could change collision, and is not supported; export the file without it", name);
    }
}
