/* Jolt as a contender in the benchmarks of the broad phase and the controller. */
#include "loadtest/bench/jolt.h"

#include <memory>
#include <vector>

#include <Jolt/Core/TempAllocator.h>
#include <Jolt/Physics/Body/BodyCreationSettings.h>
#include <Jolt/Physics/Character/CharacterVirtual.h>
#include <Jolt/Physics/Collision/BroadPhase/BroadPhaseQuadTree.h>
#include <Jolt/Physics/Collision/CastResult.h>
#include <Jolt/Physics/Collision/RayCast.h>
#include <Jolt/Physics/Collision/Shape/BoxShape.h>
#include <Jolt/Physics/Collision/Shape/CapsuleShape.h>
#include <Jolt/Physics/PhysicsSystem.h>

#include "loadtest/bench/contenders.h"

namespace {

constexpr float RADIUS = 0.3F, HEIGHT = 1.8F, STEP_HEIGHT = 0.3F;

using ::convert;

JPH::AABox convert(const plaza_bench_box &box) {
    return {convert(box.min), convert(box.max)};
}

JPH::BodyCreationSettings body_of(const plaza_bench_box &box, JPH::ObjectLayer layer) {
    return {new JPH::BoxShape(convert(box).GetExtent()), convert(box).GetCenter(), JPH::Quat::sIdentity(),
            layer == FIXED ? JPH::EMotionType::Static : JPH::EMotionType::Kinematic, layer};
}

/* ---- The broad phase */

struct Tree {
    JPH::BroadPhaseLayerInterfaceTable layers{2, 2};
    JPH::BodyManager bodies;
    JPH::BroadPhaseQuadTree tree;
    std::vector<JPH::BodyID> moving, batch;
};

JPH::BodyID body_in(const JPH::BodyID &result) {
    return result;
}

JPH::BodyID body_in(const JPH::BroadPhaseCastResult &result) {
    return result.mBodyID;
}

template <typename Base> class Collector : public Base {
  public:
    explicit Collector(uint32_t *found) : found_(found) {
    }
    void AddHit(const typename Base::ResultType &result) override {
        found_[count_++] = body_in(result).GetIndex();
    }
    uint32_t count() const {
        return count_;
    }

  private:
    uint32_t *found_, count_ = 0;
};

void *create_tree(const plaza_bench_box *boxes, uint32_t fixed, uint32_t count) {
    if (!start_jolt()) return nullptr;
    auto *self = new Tree;
    map_layers(self->layers);
    self->bodies.Init(count, 0, self->layers);
    self->tree.Init(&self->bodies, self->layers);
    for (uint32_t i = 0; i < count; i++) {
        JPH::Body *body = self->bodies.AllocateBody(body_of(boxes[i], i < fixed ? FIXED : MOVING));
        self->bodies.AddBody(body);
        self->batch.push_back(body->GetID());
        if (i >= fixed) self->moving.push_back(body->GetID());
    }
    JPH::BroadPhase::AddState state = self->tree.AddBodiesPrepare(self->batch.data(), static_cast<int>(count));
    self->tree.AddBodiesFinalize(self->batch.data(), static_cast<int>(count), state);
    self->tree.Optimize();
    return self;
}

void destroy_tree(void *self) {
    delete static_cast<Tree *>(self);
}

void prepare(void *context, const plaza_bench_box *boxes) {
    auto *self = static_cast<Tree *>(context);
    for (JPH::BodyID id : self->moving) {
        self->bodies.GetBody(id).SetPositionAndRotationInternal(convert(boxes[id.GetIndex()]).GetCenter(),
                                                                JPH::Quat::sIdentity());
    }
    self->batch = self->moving; /* A copy, since the tree reorders the array. */
}

/* What PhysicsSystem::Update does to its broad phase in one step. */
void update(void *context, const plaza_bench_box * /* boxes */) {
    auto *self = static_cast<Tree *>(context);
    self->tree.NotifyBodiesAABBChanged(self->batch.data(), static_cast<int>(self->batch.size()), false);
    self->tree.FrameSync();
    self->tree.LockModifications();
    self->tree.UpdateFinalize(self->tree.UpdatePrepare());
    self->tree.UnlockModifications();
}

uint32_t overlap(void *self, const plaza_bench_box *box, uint32_t *found) {
    Collector<JPH::CollideShapeBodyCollector> collector(found);
    static_cast<Tree *>(self)->tree.CollideAABox(convert(*box), collector, {}, {});
    return collector.count();
}

uint32_t ray(void *self, plaza_vec3 origin, plaza_vec3 delta, uint32_t *found) {
    Collector<JPH::RayCastBodyCollector> collector(found);
    static_cast<Tree *>(self)->tree.CastRay({convert(origin), convert(delta)}, collector, {}, {});
    return collector.count();
}

/* ---- CharacterVirtual */

struct Crowd {
    JPH::BroadPhaseLayerInterfaceTable layers{2, 2};
    JPH::ObjectVsBroadPhaseLayerFilter layer_filter;
    JPH::ObjectLayerPairFilter pair_filter;
    JPH::PhysicsSystem system;
    JPH::TempAllocatorImpl scratch{1 << 20};
    std::vector<JPH::Ref<JPH::CharacterVirtual>> characters;
};

void *create_crowd(const plaza_bench_box *boxes, uint32_t box_count, const plaza_vec3 *feet, uint32_t count) {
    if (!start_jolt()) return nullptr;
    auto *self = new Crowd;
    map_layers(self->layers);
    self->system.Init(box_count, 0, 1024, 1024, self->layers, self->layer_filter, self->pair_filter);
    for (uint32_t i = 0; i < box_count; i++) {
        self->system.GetBodyInterface().CreateAndAddBody(body_of(boxes[i], FIXED), JPH::EActivation::DontActivate);
    }
    self->system.OptimizeBroadPhase();
    JPH::Ref<JPH::CharacterVirtualSettings> settings = new JPH::CharacterVirtualSettings;
    settings->mShape = new JPH::CapsuleShape(HEIGHT / 2 - RADIUS, RADIUS);
    settings->mShapeOffset = JPH::Vec3(0, HEIGHT / 2, 0);
    settings->mMaxSlopeAngle = JPH::DegreesToRadians(45);
    settings->mSupportingVolume = JPH::Plane(JPH::Vec3::sAxisY(), -RADIUS);
    for (uint32_t i = 0; i < count; i++) {
        self->characters.emplace_back(
            new JPH::CharacterVirtual(settings, convert(feet[i]), JPH::Quat::sIdentity(), &self->system));
    }
    return self;
}

void destroy_crowd(void *self) {
    delete static_cast<Crowd *>(self);
}

void step(void *context, const plaza_vec3 *velocities, float seconds, plaza_vec3 *feet) {
    auto *self = static_cast<Crowd *>(context);
    JPH::Vec3 gravity = self->system.GetGravity();
    JPH::CharacterVirtual::ExtendedUpdateSettings settings;
    settings.mStickToFloorStepDown = JPH::Vec3(0, -STEP_HEIGHT, 0);
    settings.mWalkStairsStepUp = JPH::Vec3(0, STEP_HEIGHT, 0);
    for (size_t i = 0; i < self->characters.size(); i++) {
        JPH::CharacterVirtual &character = *self->characters[i];
        bool grounded = character.GetGroundState() == JPH::CharacterBase::EGroundState::OnGround;
        JPH::Vec3 falling(0, grounded ? 0 : character.GetLinearVelocity().GetY(), 0);
        character.SetLinearVelocity(convert(velocities[i]) + falling + gravity * seconds);
        character.ExtendedUpdate(seconds, gravity, settings, {}, {}, {}, {}, self->scratch);
        JPH::Vec3 position = character.GetPosition();
        feet[i] = {position.GetX(), position.GetY(), position.GetZ()};
    }
}

} // namespace

const plaza_broad_phase plaza_jolt_broad_phase = {create_tree, destroy_tree, prepare, update, overlap, ray};
const plaza_characters plaza_jolt_characters = {create_crowd, destroy_crowd, step};
