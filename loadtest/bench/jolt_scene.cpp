/* Jolt as an engine for the scenes: on one thread, with its default iterations and no convex radius. */
#include "loadtest/bench/jolt.h"

#include <vector>

#include <Jolt/Core/JobSystemSingleThreaded.h>
#include <Jolt/Core/TempAllocator.h>
#include <Jolt/Physics/Body/BodyCreationSettings.h>
#include <Jolt/Physics/Collision/GroupFilter.h>
#include <Jolt/Physics/Collision/Shape/BoxShape.h>
#include <Jolt/Physics/Collision/Shape/CapsuleShape.h>
#include <Jolt/Physics/Collision/Shape/ConvexHullShape.h>
#include <Jolt/Physics/Collision/Shape/MeshShape.h>
#include <Jolt/Physics/Collision/Shape/OffsetCenterOfMassShape.h>
#include <Jolt/Physics/Collision/Shape/SphereShape.h>
#include <Jolt/Physics/Constraints/HingeConstraint.h>
#include <Jolt/Physics/Constraints/SwingTwistConstraint.h>
#include <Jolt/Physics/PhysicsSystem.h>
#include <Jolt/Physics/Vehicle/VehicleCollisionTester.h>
#include <Jolt/Physics/Vehicle/WheeledVehicleController.h>

#include "loadtest/bench/scenes.h"

namespace {

using ::convert;

JPH::Quat convert(plaza_quat q) {
    return JPH::Quat(q.x, q.y, q.z, q.w).Normalized();
}

/* A body's group is its own number, and its subgroup that of the body which it is joined to. */
class UnlessJoined : public JPH::GroupFilter {
  public:
    bool CanCollide(const JPH::CollisionGroup &a, const JPH::CollisionGroup &b) const override {
        return a.GetGroupID() != b.GetSubGroupID() && b.GetGroupID() != a.GetSubGroupID();
    }
};

struct Engine {
    JPH::BroadPhaseLayerInterfaceTable layers{2, 2};
    JPH::ObjectVsBroadPhaseLayerFilter layer_filter;
    JPH::ObjectLayerPairFilter pair_filter;
    JPH::PhysicsSystem system;
    JPH::TempAllocatorImpl scratch{256 << 20};
    JPH::JobSystemSingleThreaded jobs{JPH::cMaxPhysicsJobs};
    JPH::Ref<UnlessJoined> joined{new UnlessJoined};
    JPH::Ref<JPH::VehicleCollisionTester> wheel_caster{new JPH::VehicleCollisionTesterCastCylinder(MOVING)};
    std::vector<JPH::Body *> bodies;
    std::vector<JPH::WheeledVehicleController *> cars;
};

JPH::ShapeSettings *shape_of(const plaza_scene_body &body) {
    float radius = body.size.x / 2;
    if (body.shape == PLAZA_SCENE_BOX) return new JPH::BoxShapeSettings(convert(body.size) / 2, 0);
    if (body.shape == PLAZA_SCENE_HULL) {
        JPH::Array<JPH::Vec3> points;
        for (plaza_vec3 point : body.points) points.push_back(convert(point));
        return new JPH::ConvexHullShapeSettings(points, 0);
    }
    if (body.size.y <= body.size.x) return new JPH::SphereShapeSettings(radius);
    return new JPH::CapsuleShapeSettings(body.size.y / 2 - radius, radius);
}

JPH::Body *add(Engine *self, JPH::BodyCreationSettings &settings) {
    settings.mFriction = 0.6F;
    settings.mAllowSleeping = false;
    JPH::Body *body = self->system.GetBodyInterface().CreateBody(settings);
    self->system.GetBodyInterface().AddBody(body->GetID(), JPH::EActivation::Activate);
    return body;
}

void add_floor(Engine *self, const plaza_scene &scene) {
    JPH::TriangleList triangles;
    for (const uint32_t *at = scene.indices; at < scene.indices + 3 * scene.triangle_count; at += 3) {
        triangles.emplace_back(convert(scene.vertices[at[0]]), convert(scene.vertices[at[1]]),
                               convert(scene.vertices[at[2]]));
    }
    JPH::BodyCreationSettings settings(new JPH::MeshShapeSettings(triangles), JPH::Vec3::sZero(),
                                       JPH::Quat::sIdentity(), JPH::EMotionType::Static, FIXED);
    add(self, settings);
}

void add_body(Engine *self, const plaza_scene_body &body) {
    const plaza_body_def &def = body.def;
    bool moves = def.type == PLAZA_BODY_DYNAMIC;
    JPH::ShapeSettings *shape = shape_of(body);
    if (def.center_offset.y != 0) shape = new JPH::OffsetCenterOfMassShapeSettings(convert(def.center_offset), shape);
    JPH::BodyCreationSettings settings(shape, convert(def.position), convert(def.rotation),
                                       moves ? JPH::EMotionType::Dynamic : JPH::EMotionType::Static,
                                       moves ? MOVING : FIXED);
    settings.mLinearDamping = def.linear_damping;
    settings.mAngularDamping = def.angular_damping;
    settings.mMassPropertiesOverride.mMass = def.mass > 0 ? def.mass : def.density * settings.GetShape()->GetVolume();
    settings.mOverrideMassProperties = JPH::EOverrideMassProperties::CalculateInertia;
    if (def.inertia.x > 0) { /* A limb. */
        settings.mMassPropertiesOverride.mInertia = JPH::Mat44::sScale(convert(def.inertia));
        settings.mOverrideMassProperties = JPH::EOverrideMassProperties::MassAndInertiaProvided;
        settings.mCollisionGroup.SetGroupFilter(self->joined);
        settings.mCollisionGroup.SetGroupID(static_cast<uint32_t>(self->bodies.size()));
        settings.mCollisionGroup.SetSubGroupID(body.parent);
    }
    self->bodies.push_back(add(self, settings));
}

void add_joint(Engine *self, const plaza_joint_def &def, JPH::Body &parent, JPH::Body &child) {
    JPH::Quat first = convert(def.frames[0]), second = convert(def.frames[1]);
    if (def.type == PLAZA_JOINT_HINGE) {
        JPH::HingeConstraintSettings hinge;
        hinge.mPoint1 = hinge.mPoint2 = convert(def.anchors[0]);
        hinge.mHingeAxis1 = hinge.mHingeAxis2 = first.RotateAxisX();
        hinge.mNormalAxis1 = hinge.mNormalAxis2 = first.RotateAxisY();
        hinge.mLimitsMin = def.low;
        hinge.mLimitsMax = def.high;
        hinge.mMaxFrictionTorque = def.drive.max_force;
        self->system.AddConstraint(hinge.Create(parent, child));
        return;
    }
    JPH::SwingTwistConstraintSettings ball;
    ball.mPosition1 = ball.mPosition2 = convert(def.anchors[0]);
    ball.mTwistAxis1 = first.RotateAxisX();
    ball.mPlaneAxis1 = first.RotateAxisY();
    ball.mTwistAxis2 = second.RotateAxisX();
    ball.mPlaneAxis2 = second.RotateAxisY();
    ball.mNormalHalfConeAngle = ball.mPlaneHalfConeAngle = def.swing;
    ball.mTwistMinAngle = def.low;
    ball.mTwistMaxAngle = def.high;
    ball.mMaxFrictionTorque = def.drive.max_force;
    self->system.AddConstraint(ball.Create(parent, child));
}

void add_car(Engine *self, const plaza_vehicle_def &def, JPH::Body &chassis) {
    JPH::VehicleConstraintSettings settings;
    for (const plaza_wheel_def *from = def.wheels; from < def.wheels + def.wheel_count; from++) {
        auto *wheel = new JPH::WheelSettingsWV;
        wheel->mPosition = convert(from->position);
        wheel->mRadius = from->radius;
        wheel->mWidth = from->width;
        wheel->mInertia = from->inertia;
        wheel->mSuspensionMinLength = 0;
        wheel->mSuspensionMaxLength = from->travel;
        wheel->mSuspensionSpring = {JPH::ESpringMode::StiffnessAndDamping, from->stiffness, from->damping};
        wheel->mMaxSteerAngle = from->steers * def.max_steer;
        settings.mWheels.emplace_back(wheel);
    }
    auto *drive = new JPH::WheeledVehicleControllerSettings;
    drive->mEngine.mMaxTorque = def.torque[0].torque;
    drive->mTransmission.mGearRatios.assign(def.gears, def.gears + def.gear_count);
    drive->mDifferentials.resize(1);
    drive->mDifferentials[0].mLeftWheel = 0;
    drive->mDifferentials[0].mRightWheel = 1;
    drive->mDifferentials[0].mDifferentialRatio = def.final_drive;
    settings.mController = drive;
    auto *vehicle = new JPH::VehicleConstraint(chassis, settings);
    vehicle->SetVehicleCollisionTester(self->wheel_caster);
    self->system.AddConstraint(vehicle);
    self->system.AddStepListener(vehicle);
    self->cars.push_back(static_cast<JPH::WheeledVehicleController *>(vehicle->GetController()));
}

void *create(const plaza_scene *scene) {
    if (!start_jolt()) return nullptr;
    auto *self = new Engine;
    map_layers(self->layers);
    self->system.Init(scene->body_count + 1, 0, 16 * scene->body_count, 8 * scene->body_count, self->layers,
                      self->layer_filter, self->pair_filter);
    for (const plaza_scene_body *body = scene->bodies; body < scene->bodies + scene->body_count; body++) {
        add_body(self, *body);
        if (body->has_joint != 0) add_joint(self, body->joint, *self->bodies[body->parent], *self->bodies.back());
        if (body->is_car != 0) add_car(self, scene->car, *self->bodies.back());
    }
    if (scene->triangle_count != 0) add_floor(self, *scene);
    self->system.OptimizeBroadPhase();
    return self;
}

void destroy(void *self) {
    delete static_cast<Engine *>(self);
}

void step(void *context, uint32_t number) {
    auto *self = static_cast<Engine *>(context);
    for (uint32_t i = 0; i < self->cars.size(); i++) {
        plaza_vehicle_input input = plaza_scene_input(i, number);
        self->cars[i]->SetDriverInput(input.throttle, input.steer, input.brake, input.handbrake);
    }
    self->system.Update(1.0F / static_cast<float>(PLAZA_SCENE_HZ), 1, &self->scratch, &self->jobs);
}

plaza_bone_pose locate(void *context, uint32_t index) {
    const JPH::Body &body = *static_cast<Engine *>(context)->bodies[index];
    JPH::Vec3 at = body.GetPosition();
    JPH::Quat q = body.GetRotation();
    return {{at.GetX(), at.GetY(), at.GetZ()}, {q.GetX(), q.GetY(), q.GetZ(), q.GetW()}, 1};
}

} // namespace

const plaza_engine plaza_jolt_engine = {create, destroy, step, locate};
