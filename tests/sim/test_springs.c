/* Springs against VRM's own description of a step, written out plainly. */
#include "tests/support/puppet.h"

enum { NODES = 12, LEAF = -1 };

/* A tree with a branch off a branch, so that chains hang from chains. */
static const struct node {
    int parent, tail;
    plaza_vec3 offset;
} nodes[NODES] = {{-1, LEAF, {0, 1, 0}},         {0, 2, {0.1F, 0, 0}},        {1, 3, {0.03F, -0.08F, 0}},
                  {2, LEAF, {0, -0.09F, 0.02F}}, {1, 5, {0, -0.02F, 0.06F}},  {4, 6, {0, -0.07F, 0.02F}},
                  {5, LEAF, {0.01F, -0.07F, 0}}, {5, 8, {-0.04F, -0.02F, 0}}, {7, LEAF, {-0.05F, -0.03F, 0}},
                  {0, 10, {-0.1F, 0, 0}},        {9, 11, {0, -0.1F, 0}},      {10, LEAF, {0, -0.1F, 0}}};

static const plaza_vec3 leaf_tail = {0, -0.07F, 0};
static const plaza_volume spheres[] = {{PLAZA_VOLUME_SPHERE, {0.05F, -0.15F, 0.03F}, .radius = 0.07F},
                                       {PLAZA_VOLUME_SPHERE, {-0.03F, -0.17F, 0}, .radius = 0.08F}};

static plaza_vec3 tail_of(int node) {
    return nodes[node].tail == LEAF ? leaf_tail : nodes[nodes[node].tail].offset;
}

/* The last chain meets the spheres in the other order. */
static uint32_t sphere_met(int node, uint32_t turn) {
    return node >= 9 ? 1 - turn : turn;
}

static plaza_rig *tree(void) {
    plaza_rig *rig = empty_rig();
    for (int i = 0; i < NODES; i++) add_bone(rig, (uint32_t)nodes[i].parent, nodes[i].offset);
    for (int i = 0; i < 2; i++) add_volume(rig, ROOT, spheres[i]);
    for (int first = 1; first < NODES; first++) {
        if (nodes[nodes[first].parent].tail == first) continue;
        plaza_rig_joint joints[NODES];
        uint32_t count = 0;
        for (int node = first; node != LEAF; node = nodes[node].tail) {
            joints[count] = usual_joint;
            joints[count++].bone = (uint32_t)node;
        }
        const plaza_rig_strand strand = {.tip = leaf_tail};
        const uint32_t order[] = {sphere_met(first, 0), sphere_met(first, 1)};
        assert_ok(plaza_rig_add_chain(rig, NULL, &strand, sizeof strand, joints, count, sizeof *joints, NULL));
        assert_ok(plaza_rig_collide(rig, plaza_rig_count(rig, PLAZA_RIG_STRANDS) - 1, order, 2, NULL));
    }
    return rig;
}

typedef struct reference {
    plaza_bone_pose world[NODES];
    plaza_vec3 tails[NODES], former_tails[NODES];
    int pushes;
} reference;

static plaza_vec3 at_length(plaza_vec3 head, plaza_vec3 tail, float length) {
    return vec3_add_scaled(head, vec3_unit(vec3_sub(tail, head)), length);
}

static void step_reference(reference *self, plaza_bone_pose root, bool starts) {
    const plaza_rig_joint *is = &usual_joint;
    for (int i = 0; i < NODES; i++) {
        const plaza_bone_pose local = standing_at(nodes[i].offset);
        plaza_bone_pose *world = &self->world[i];
        *world = pose_compose(i ? &self->world[nodes[i].parent] : &root, &local);
        if (starts) self->tails[i] = self->former_tails[i] = pose_point(world, tail_of(i));
        if (starts || i == 0) continue;
        const plaza_vec3 axis = vec3_unit(pose_vector(world, tail_of(i)));
        const float length = vec3_length(tail_of(i));
        plaza_vec3 tail =
            vec3_add_scaled(self->tails[i], vec3_sub(self->tails[i], self->former_tails[i]), 1 - is->spring_drag);
        tail = vec3_add_scaled(vec3_add_scaled(tail, axis, FRAME * is->spring_stiffness), is->spring_gravity, FRAME);
        tail = at_length(world->position, tail, length);
        for (uint32_t turn = 0; turn < 2; turn++) {
            const plaza_volume *sphere = &spheres[sphere_met(i, turn)];
            const plaza_vec3 center = pose_point(&self->world[0], sphere->position);
            if (vec3_distance(tail, center) >= sphere->radius + is->radius) continue;
            tail = at_length(world->position, at_length(center, tail, sphere->radius + is->radius), length);
            self->pushes++;
        }
        self->former_tails[i] = self->tails[i];
        self->tails[i] = tail;
        world->rotation =
            quat_unit(quat_mul(quat_between(axis, vec3_unit(vec3_sub(tail, world->position))), world->rotation));
    }
}

TEST(a_branching_tree_of_springs_moves_as_vrm_says) {
    plaza_secondary *secondary = wearing(tree());
    reference expected = {0};
    step_reference(&expected, pose_identity(), true);
    for (int frame = 1; frame <= 120; frame++) {
        const plaza_bone_pose root = swaying(frame / 60.0);
        plaza_bone_pose bones[NODES];
        step_reference(&expected, root, false);
        place(secondary, PUPPET, root);
        advance(secondary, FRAME);
        assert_int_equal(plaza_secondary_get_bones(secondary, PUPPET, bones, NODES), NODES);
        for (int i = 1; i < NODES; i++) {
            const plaza_bone_pose world = pose_compose(&root, &bones[i]);
            assert_at(pose_point(&world, tail_of(i)), expected.tails[i], 5e-5);
            assert_between(quat_distance(world.rotation, expected.world[i].rotation), 0, 1e-3);
        }
    }
    assert_between(expected.pushes, 100, 2000);
}

TEST(joints_come_back_as_local_poses_and_a_short_buffer_is_not_overrun) {
    plaza_secondary *secondary = wearing(pigtail(as_springs));
    place(secondary, PUPPET, standing_at(vec3(0.05F, 0, 0)));
    advance(secondary, FRAME);
    plaza_joint joints[3] = {[2] = {.bone = 77}};
    plaza_bone_pose bones[8];
    assert_int_equal(plaza_secondary_get_joints(secondary, PUPPET, joints, 2), 6);
    assert_int_equal(plaza_secondary_get_bones(secondary, PUPPET, bones, 8), 8);
    assert_int_equal(joints[1].bone, 3);
    assert_int_equal(joints[2].bone, 77);
    assert_at(joints[1].position, vec3(0, -0.05F, 0), 0);
    assert_between(quat_distance(joints[0].rotation, quat_identity()), 0.1, 2);
    assert_between(quat_distance(quat_mul(bones[2].rotation, joints[1].rotation), bones[3].rotation), 0, 1e-6);
    assert_int_equal(plaza_secondary_get_joints(secondary, 9, joints, 3), 0);
}

TEST(a_spring_does_not_feel_the_motion_of_its_center) {
    plaza_secondary *secondary = wearing(pigtail((plaza_rig_strand){.center = 1 + ROOT}));
    for (int frame = 1; frame <= 100; frame++) {
        place(secondary, PUPPET, swaying(frame / 50.0));
        assert_ok(plaza_secondary_update(secondary, 0.02F, NULL));
        assert_at(tip_of(secondary, 0), vec3(0, 1.3F, -0.1F), 1e-4);
    }
    move_bone(secondary, 1, standing_at(vec3(0.1F, 1.6F, 0)));
    advance(secondary, FRAME);
    assert_between(tip_of(secondary, 0).x, -0.01, 0.05);
}

TEST(a_spring_is_drawn_toward_its_animated_direction) {
    plaza_rig *rig = new_rig();
    plaza_rig_joint weightless = usual_joint;
    weightless.spring_gravity = vec3(0, 0, 0);
    add_chain(rig, ROOT, vec3(0, 0, 0), vec3(0, -0.1F, 0), 2, as_springs, weightless);
    plaza_secondary *secondary = wearing(rig);
    move_bone(secondary, 2, (plaza_bone_pose){.rotation = quat_about(vec3(0, 0, 1), PLAZA_PI / 2), .scale = 1});
    advance(secondary, FRAME);
    assert_between(tip_of(secondary, 0).x, 0.005, 0.03);
    advance(secondary, 2);
    assert_at(tip_of(secondary, 0), vec3(0.1F, -0.1F, 0), 1e-4);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        THEATRE_TEST(a_branching_tree_of_springs_moves_as_vrm_says),
        THEATRE_TEST(joints_come_back_as_local_poses_and_a_short_buffer_is_not_overrun),
        THEATRE_TEST(a_spring_does_not_feel_the_motion_of_its_center),
        THEATRE_TEST(a_spring_is_drawn_toward_its_animated_direction),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
