/* Bullet's btDbvt as a contender, with boxes fattened by 10 cm and by four steps of their motion. */
#include <vector>

#include <BulletCollision/BroadphaseCollision/btDbvt.h>

#include "loadtest/bench/contenders.h"

namespace {

struct Tree {
    btDbvt dbvt;
    std::vector<btDbvtNode *> leaves;
    std::vector<btVector3> corners; /* Where each box's lowest corner was at the last step. */
    btNodeStack stack;
    uint32_t fixed = 0;
};

class Collector : public btDbvt::ICollide {
  public:
    explicit Collector(uint32_t *found) : found_(found) {
    }
    using ICollide::Process;
    void Process(const btDbvtNode *leaf) override {
        found_[count_++] = static_cast<uint32_t>(leaf->dataAsInt);
    }
    uint32_t count() const {
        return count_;
    }

  private:
    uint32_t *found_, count_ = 0;
};

btVector3 convert(plaza_vec3 v) {
    return {v.x, v.y, v.z};
}

btDbvtVolume convert(const plaza_bench_box &box) {
    return btDbvtVolume::FromMM(convert(box.min), convert(box.max));
}

void *create(const plaza_bench_box *boxes, uint32_t fixed, uint32_t count) {
    auto *self = new Tree;
    self->fixed = fixed;
    for (uint32_t i = 0; i < count; i++) {
        self->leaves.push_back(self->dbvt.insert(convert(boxes[i]), nullptr));
        self->leaves.back()->dataAsInt = static_cast<int>(i);
        self->corners.push_back(convert(boxes[i].min));
    }
    self->dbvt.optimizeTopDown();
    return self;
}

void destroy(void *self) {
    delete static_cast<Tree *>(self);
}

void update(void *context, const plaza_bench_box *boxes) {
    auto *self = static_cast<Tree *>(context);
    for (size_t i = self->fixed; i < self->leaves.size(); i++) {
        btDbvtVolume volume = convert(boxes[i]);
        btVector3 motion = volume.Mins() - self->corners[i];
        self->corners[i] = volume.Mins();
        self->dbvt.update(self->leaves[i], volume, motion * 4, 0.1F);
    }
    self->dbvt.optimizeIncremental(1 + self->dbvt.m_leaves / 100);
}

uint32_t overlap(void *context, const plaza_bench_box *box, uint32_t *found) {
    auto *self = static_cast<Tree *>(context);
    Collector collector(found);
    self->dbvt.collideTVNoStackAlloc(self->dbvt.m_root, convert(*box), self->stack, collector);
    return collector.count();
}

uint32_t ray(void *context, plaza_vec3 origin, plaza_vec3 delta, uint32_t *found) {
    auto *self = static_cast<Tree *>(context);
    btVector3 from = convert(origin), way = convert(delta), inverse(0, 0, 0);
    const btVector3 none(0, 0, 0);
    unsigned signs[3];
    for (int axis = 0; axis < 3; axis++) {
        inverse[axis] = way[axis] == 0 ? BT_LARGE_FLOAT : 1 / way[axis];
        signs[axis] = inverse[axis] < 0 ? 1 : 0;
    }
    Collector collector(found);
    self->dbvt.rayTestInternal(self->dbvt.m_root, from, from + way, inverse, signs, 1, none, none, self->stack,
                               collector);
    return collector.count();
}

} // namespace

const plaza_broad_phase plaza_bullet_broad_phase = {create, destroy, nullptr, update, overlap, ray};
