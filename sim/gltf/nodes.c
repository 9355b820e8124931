#include "sim/gltf/nodes.h"

#include <float.h>

#include "sim/base/alloc.h"
#include "sim/base/vec.h"

static void adopt_children(const plaza_json *nodes, uint32_t index, uint32_t *parents) {
    plaza_json node = plaza_json_element(nodes, index), children = plaza_json_optional(&node, "children");
    plaza_json_is_object(&node);
    for (size_t place = 0; place < plaza_json_length(&children); place++) {
        plaza_json reference = plaza_json_element(&children, place);
        uint32_t child = plaza_gltf_index(&reference, nodes);
        if (child == PLAZA_GLTF_NONE) continue;
        if (parents[child] != PLAZA_GLTF_NONE) {
            plaza_json_fail(&reference, "nodes[%u] is a child of nodes[%u] already: that is a cycle or a shared node",
                            child, parents[child]);
        }
        parents[child] = index;
    }
}

static void check_depths(const plaza_gltf *gltf, const uint32_t *parents, uint32_t count) {
    for (uint32_t i = 0; i < count && plaza_gltf_ok(gltf); i++) {
        uint32_t depth = 0, at = i;
        for (; at != PLAZA_GLTF_NONE && depth <= count; depth++) at = parents[at];
        plaza_json node = plaza_json_element(&gltf->nodes, at == PLAZA_GLTF_NONE ? i : at);
        if (at != PLAZA_GLTF_NONE) plaza_json_fail(&node, "it is its own ancestor: the nodes form a cycle");
        if (depth > PLAZA_GLTF_MAX_DEPTH) plaza_json_fail(&node, "nodes nest at most %d deep", PLAZA_GLTF_MAX_DEPTH);
    }
}

uint32_t *plaza_gltf_parents(plaza_gltf *gltf) {
    uint32_t count = (uint32_t)plaza_json_length(&gltf->nodes), *parents = plaza_alloc(NULL, count, sizeof *parents);
    if (!parents) {
        plaza_json_fail_with(&gltf->nodes, PLAZA_ERR_MEMORY, "out of memory");
        return NULL;
    }
    for (uint32_t i = 0; i < count; i++) parents[i] = PLAZA_GLTF_NONE;
    for (uint32_t i = 0; i < count; i++) adopt_children(&gltf->nodes, i, parents);
    check_depths(gltf, parents, count);
    return parents;
}

plaza_transform plaza_gltf_transform(const plaza_json *node) {
    plaza_json matrix = plaza_json_optional(node, "matrix"), translation = plaza_json_optional(node, "translation");
    plaza_json rotation = plaza_json_optional(node, "rotation"), scale = plaza_json_optional(node, "scale");
    float m[16] = {0}, q[4] = {0, 0, 0, 1};
    if (plaza_json_floats(&matrix, -FLT_MAX, FLT_MAX, m, 16)) {
        return (plaza_transform){{m[0], m[1], m[2]}, {m[4], m[5], m[6]}, {m[8], m[9], m[10]}, {m[12], m[13], m[14]}};
    }
    plaza_json_floats(&rotation, -2, 2, q, 4);
    return plaza_transform_make(plaza_json_vec3(&translation, -FLT_MAX, FLT_MAX, vec3(0, 0, 0)),
                                (plaza_quat){q[0], q[1], q[2], q[3]},
                                plaza_json_vec3(&scale, -FLT_MAX, FLT_MAX, vec3(1, 1, 1)));
}
