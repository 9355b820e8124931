/* For the SDK's tests in a build without the programs, where the decoders' libraries may be missing. */
#include "sim/base/status.h"
#include "sim/gltf/codecs.h"

plaza_status plaza_meshopt_decode(const plaza_meshopt_view *view, uint8_t *to, plaza_error *error) {
    (void)view;
    (void)to;
    return PLAZA_FAIL(error, PLAZA_ERR_CONFIG, "this build has no meshoptimizer");
}

plaza_status plaza_draco_decode(const plaza_draco_mesh *mesh, plaza_vec3 *corners, uint32_t *triangle_count,
                                plaza_error *error) {
    (void)mesh;
    (void)corners;
    (void)triangle_count;
    return PLAZA_FAIL(error, PLAZA_ERR_CONFIG, "this build has no Draco");
}
