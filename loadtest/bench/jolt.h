/* What the files that set Jolt up have in common. It has one tree for what is fixed and one for what moves, as its
 * documentation advises. */
#ifndef PLAZA_BENCH_JOLT_H
#define PLAZA_BENCH_JOLT_H

#include <Jolt/Jolt.h>

#include <Jolt/Core/Factory.h>
#include <Jolt/Physics/Collision/BroadPhase/BroadPhaseLayerInterfaceTable.h>
#include <Jolt/RegisterTypes.h>

#include <plaza/base.h>

constexpr JPH::ObjectLayer FIXED = 0, MOVING = 1;

/* Returns false if the library was built with other options than this file. */
inline bool start_jolt() {
    if (JPH::Factory::sInstance != nullptr) return true;
    if (!JPH::VerifyJoltVersionID()) return false;
    JPH::RegisterDefaultAllocator();
    JPH::Factory::sInstance = new JPH::Factory;
    JPH::RegisterTypes();
    return true;
}

inline JPH::Vec3 convert(plaza_vec3 v) {
    return {v.x, v.y, v.z};
}

inline void map_layers(JPH::BroadPhaseLayerInterfaceTable &layers) {
    layers.MapObjectToBroadPhaseLayer(FIXED, JPH::BroadPhaseLayer(FIXED));
    layers.MapObjectToBroadPhaseLayer(MOVING, JPH::BroadPhaseLayer(MOVING));
}

#endif
