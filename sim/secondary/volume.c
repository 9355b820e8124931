#include "sim/secondary/volume.h"

#include "sim/base/status.h"

#define LARGEST 1e7F

plaza_status plaza_volume_prepare(plaza_volume *volume, plaza_error *error) {
    if (volume->shape > PLAZA_VOLUME_BEYOND_CAPSULE) {
        return PLAZA_FAIL(error, PLAZA_ERR_ARGUMENT, "%u is not a shape", volume->shape);
    }
    const plaza_bone_pose pose = {volume->position, volume->rotation, 1};
    if (!pose_is_sound(&pose) || !(vec3_length(volume->extent) <= LARGEST) || !(volume->radius <= LARGEST)) {
        return PLAZA_FAIL(error, PLAZA_ERR_ARGUMENT, "the volume is not finite, or reaches beyond 10,000 km");
    }
    if (volume->radius < 0) return PLAZA_FAIL(error, PLAZA_ERR_ARGUMENT, "the radius is negative");
    volume->rotation = quat_unit(volume->rotation);
    if (volume->shape == PLAZA_VOLUME_BOX) {
        volume->extent = vec3_abs(volume->extent);
        return PLAZA_OK;
    }
    volume->extent = quat_rotate(volume->rotation, volume->extent);
    volume->rotation = quat_identity();
    if (volume->shape == PLAZA_VOLUME_SPHERE || volume->shape == PLAZA_VOLUME_BEYOND_SPHERE) {
        volume->extent = vec3(0, 0, 0);
    }
    if (volume->shape != PLAZA_VOLUME_PLANE) return PLAZA_OK;
    volume->extent = vec3_unit(volume->extent);
    return vec3_length(volume->extent) > 0 ? PLAZA_OK
                                           : PLAZA_FAIL(error, PLAZA_ERR_ARGUMENT, "the plane has no normal");
}

plaza_volume plaza_volume_lerp(const plaza_volume *from, const plaza_volume *to, float t) {
    plaza_volume between = {to->shape, vec3_lerp(from->position, to->position, t), to->rotation,
                            vec3_lerp(from->extent, to->extent, t), from->radius + (to->radius - from->radius) * t};
    if (to->shape == PLAZA_VOLUME_BOX) between.rotation = quat_lerp(from->rotation, to->rotation, t);
    if (to->shape == PLAZA_VOLUME_PLANE) between.extent = vec3_unit(between.extent);
    return between;
}

plaza_volume plaza_volume_resize(const plaza_volume *volume, float factor) {
    plaza_volume resized = *volume;
    resized.radius *= factor;
    if (factor == 0) resized.shape = PLAZA_VOLUME_NONE;
    if (volume->shape == PLAZA_VOLUME_PLANE) return resized;
    resized.extent = vec3_scale(volume->extent, factor);
    if (volume->shape != PLAZA_VOLUME_BOX) {
        resized.position = vec3_add_scaled(volume->position, volume->extent, (1 - factor) / 2);
    }
    return resized;
}

plaza_aabb plaza_volume_bounds(const plaza_volume *volume) {
    plaza_aabb core = {volume->position, volume->position};
    switch (volume->shape) {
    case PLAZA_VOLUME_SPHERE: break;
    case PLAZA_VOLUME_CAPSULE: core = aabb_include(core, vec3_add(volume->position, volume->extent)); break;
    case PLAZA_VOLUME_BOX: core = aabb_widen(core, vec3_splat(vec3_length(volume->extent))); break;
    default: core = aabb_widen(core, vec3_splat(INFINITY)); break;
    }
    return aabb_widen(core, vec3_splat(volume->radius));
}
