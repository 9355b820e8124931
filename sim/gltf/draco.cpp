// Draco allocates whatever a stream claims to need, and has no hook for that. So the program's operator new is replaced
// by one that has a budget while a mesh is being decoded. Nothing else in the server is C++.
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <new>

#include <draco/compression/decode.h>
#include <malloc.h>

#include "sim/gltf/codecs.h"

namespace {

constexpr size_t LEAST_BUDGET = 32000000, BUDGET_PER_TRIANGLE = 2000, MOST_BUDGET = 800000000;

thread_local bool has_budget;
thread_local size_t bytes_left;

void *allocate(size_t size) noexcept {
    if (has_budget && size > bytes_left) return nullptr;
    void *block = std::malloc(std::max<size_t>(size, 1));
    if (has_budget) bytes_left -= std::min(bytes_left, malloc_usable_size(block));
    return block;
}

void release(void *block) noexcept {
    if (has_budget) bytes_left += malloc_usable_size(block);
    std::free(block);
}

// Returns why decoding failed, or "".
std::string decode(const plaza_draco_mesh &given, plaza_vec3 *corners, uint32_t &triangle_count) {
    draco::DecoderBuffer buffer;
    buffer.Init(reinterpret_cast<const char *>(given.data), given.size);
    draco::Decoder decoder;
    auto result = decoder.DecodeMeshFromBuffer(&buffer);
    if (!result.ok()) return "its data is damaged: " + result.status().error_msg_string();
    const draco::Mesh &mesh = *result.value();
    const draco::PointAttribute *positions = mesh.GetAttributeByUniqueId(given.position_id);
    if (positions == nullptr || positions->num_components() != 3) return "its data lacks the attribute POSITION";
    if (mesh.num_faces() > given.most_triangles) return "its data has more triangles than its accessors say";

    draco::GeometryAttribute stored = *positions;
    stored.set_normalized(false);
    size_t points = positions->is_mapping_identity() ? positions->size() : positions->indices_map_size();
    for (triangle_count = 0; triangle_count < mesh.num_faces(); triangle_count++) {
        for (draco::PointIndex point : mesh.face(draco::FaceIndex(triangle_count))) {
            float at[3];
            if (point.value() >= points || positions->mapped_index(point).value() >= positions->size() ||
                !stored.ConvertValue(positions->mapped_index(point), 3, at)) {
                return "its data is damaged: a corner has no position";
            }
            *corners++ = {at[0], at[1], at[2]};
        }
    }
    return "";
}

} // namespace

void *operator new(size_t size) {
    void *block = allocate(size);
    if (block == nullptr) throw std::bad_alloc();
    return block;
}

// The other forms lead to the first by default, but not under a sanitizer.
// clang-format off
void *operator new[](size_t size) { return operator new(size); }
void *operator new(size_t size, const std::nothrow_t & /*tag*/) noexcept { return allocate(size); }
void *operator new[](size_t size, const std::nothrow_t & /*tag*/) noexcept { return allocate(size); }
void operator delete(void *block) noexcept { release(block); }
void operator delete[](void *block) noexcept { release(block); }
void operator delete(void *block, size_t /*size*/) noexcept { release(block); }
void operator delete[](void *block, size_t /*size*/) noexcept { release(block); }
// clang-format on

plaza_status plaza_draco_decode(const plaza_draco_mesh *mesh, plaza_vec3 *corners, uint32_t *triangle_count,
                                plaza_error *error) {
    bytes_left = std::min(LEAST_BUDGET + BUDGET_PER_TRIANGLE * mesh->most_triangles, MOST_BUDGET);
    has_budget = true;
    try {
        std::snprintf(error->message, sizeof error->message, "%s", decode(*mesh, corners, *triangle_count).c_str());
    } catch (const std::exception &) {
        std::snprintf(error->message, sizeof error->message, "its data claims more memory than %u triangles may take",
                      mesh->most_triangles);
    }
    has_budget = false;
    return error->status = *error->message != '\0' ? PLAZA_ERR_CONFIG : PLAZA_OK;
}
