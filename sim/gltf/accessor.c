#include "sim/gltf/accessor.h"

#include <math.h>
#include <string.h>

enum { BYTE = 5120, UNSIGNED_BYTE, SHORT, UNSIGNED_SHORT, UNSIGNED_INT = 5125, FLOAT };

static size_t size_of(uint32_t component_type) {
    return component_type >= UNSIGNED_INT ? 4 : (component_type - BYTE) / 2 + 1;
}

static double read_component(const plaza_gltf_array *array, uint32_t element, uint32_t component) {
    if (!array->data) return 0;
    size_t size = size_of(array->component_type);
    const uint8_t *at = array->data + element * array->stride + component * size;
    uint32_t bits = 0;
    for (size_t i = 0; i < size; i++) bits |= (uint32_t)at[i] << 8 * i;
    float real;
    switch (array->component_type) {
    case BYTE: return (double)bits - (bits >> 7 << 8);
    case SHORT: return (double)bits - (bits >> 15 << 16);
    case FLOAT: memcpy(&real, &bits, sizeof real); return real;
    default: return bits;
    }
}

double plaza_accessor_normalize(const plaza_accessor *accessor, double value) {
    static const double largest[] = {127, 255, 32767, 65535};
    return accessor->normalized ? fmax(value / largest[accessor->dense.component_type - BYTE], -1) : value;
}

double plaza_accessor_get(const plaza_accessor *accessor, uint32_t element, uint32_t component) {
    uint32_t low = 0, high = accessor->sparse_count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (read_component(&accessor->sparse_indices, middle, 0) < element) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    bool replaced = low < accessor->sparse_count && read_component(&accessor->sparse_indices, low, 0) == element;
    double value =
        read_component(replaced ? &accessor->sparse_values : &accessor->dense, replaced ? low : element, component);
    return plaza_accessor_normalize(accessor, value);
}

static uint32_t read_component_type(const plaza_json *object, bool is_vector) {
    plaza_json node = plaza_json_required(object, "componentType");
    uint32_t type = plaza_json_count(&node, 0, UINT32_MAX, UNSIGNED_BYTE);
    bool usable = is_vector ? (type >= BYTE && type <= UNSIGNED_SHORT) || type == FLOAT
                            : type == UNSIGNED_BYTE || type == UNSIGNED_SHORT || type == UNSIGNED_INT;
    if (!usable) plaza_json_fail(&node, "%u is no type for %s", type, is_vector ? "vectors" : "indices");
    return usable ? type : UNSIGNED_BYTE;
}

/* `owner` has a bufferView and a byteOffset. */
static plaza_gltf_array locate(plaza_buffers *buffers, const plaza_json *owner, bool required, uint32_t count,
                               uint32_t components, uint32_t component_type) {
    plaza_gltf_array array = {.stride = components * size_of(component_type), .component_type = component_type};
    plaza_json reference =
        required ? plaza_json_required(owner, "bufferView") : plaza_json_optional(owner, "bufferView");
    plaza_json view = plaza_gltf_follow(&reference, &buffers->gltf->views);
    plaza_bytes bytes = plaza_buffers_view(buffers, &view);
    uint64_t offset = plaza_gltf_count(owner, "byteOffset", false),
             stride = plaza_gltf_count(&view, "byteStride", false);
    if (!bytes.data) return array;

    size_t size = array.stride;
    if (stride) array.stride = stride;
    if (array.stride < size || array.stride > 252) {
        plaza_json_fail(&view, "its byteStride of %zu does not suit elements of %zu bytes", array.stride, size);
    } else if (count && offset + (count - 1) * (uint64_t)array.stride + size > bytes.size) {
        plaza_json_fail(owner, "its %u elements run past the end of bufferViews[%zu]", count, view.index);
    } else if (count) {
        array.data = bytes.data + offset;
    }
    return array;
}

static void open_sparse(plaza_accessor *accessor, plaza_buffers *buffers, const plaza_json *sparse,
                        uint32_t components) {
    plaza_json indices = plaza_json_required(sparse, "indices"), values = plaza_json_required(sparse, "values");
    uint32_t count = accessor->sparse_count = plaza_gltf_count(sparse, "count", true);
    accessor->sparse_indices = locate(buffers, &indices, true, count, 1, read_component_type(&indices, false));
    accessor->sparse_values = locate(buffers, &values, true, count, components, accessor->dense.component_type);
    double previous = -1;
    for (uint32_t i = 0; i < count && plaza_gltf_ok(buffers->gltf); i++) {
        double index = read_component(&accessor->sparse_indices, i, 0);
        if (index <= previous || index >= accessor->count) {
            plaza_json_fail(&indices, "index %.0f is out of order, or out of range for %u elements", index,
                            accessor->count);
        }
        previous = index;
    }
}

bool plaza_accessor_open(plaza_accessor *accessor, plaza_buffers *buffers, const plaza_json *reference,
                         uint32_t components) {
    static const char *const types[] = {[1] = "SCALAR", [3] = "VEC3", [4] = "VEC4"};
    const plaza_gltf *gltf = buffers->gltf;
    bool is_vector = components > 1;
    plaza_json object = plaza_gltf_follow(reference, &gltf->accessors);
    if (!object.value) return false;
    plaza_json type = plaza_json_required(&object, "type"), normalized = plaza_json_optional(&object, "normalized");
    const char *wanted = types[components];
    if (strcmp(plaza_json_string(&type, wanted), wanted) != 0) plaza_json_fail(&type, "must be %s here", wanted);
    uint32_t component_type = read_component_type(&object, is_vector);
    *accessor =
        (plaza_accessor){.count = plaza_gltf_count(&object, "count", true),
                         .normalized = plaza_json_bool(&normalized, false) && is_vector && component_type != FLOAT};
    accessor->dense = locate(buffers, &object, false, accessor->count, components, component_type);
    plaza_json sparse = plaza_json_optional(&object, "sparse");
    if (sparse.value) open_sparse(accessor, buffers, &sparse, components);
    return plaza_gltf_ok(gltf);
}
