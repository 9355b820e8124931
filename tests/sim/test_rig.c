/* Building rigs, and what is refused. */
#include "tests/support/puppet.h"

static plaza_error error;

static void assert_refused(plaza_status status, const char *cause) {
    assert_true(status != PLAZA_OK && status == error.status);
    assert_contains(error.message, cause);
}

static plaza_status try_chain(plaza_rig *rig, plaza_rig_strand strand, plaza_rig_joint joint, const uint32_t *bones,
                              uint32_t count) {
    static plaza_rig_joint joints[PLAZA_RIG_MAX_CHAIN + 1];
    for (uint32_t i = 0; i < count; i++) {
        joints[i] = joint;
        joints[i].bone = bones ? bones[i] : ROOT;
    }
    return plaza_rig_add_chain(rig, "Braid", &strand, sizeof strand, joints, count, sizeof *joints, &error);
}

TEST(bones_may_come_in_any_order_and_are_found_by_name) {
    plaza_rig *rig = empty_rig();
    assert_ok(plaza_rig_add_bone(rig, "Hand", 1, &(plaza_bone_pose){{1, 0, 0}, .scale = 1}, NULL));
    assert_ok(plaza_rig_add_bone(rig, "Arm", PLAZA_RIG_NONE, &(plaza_bone_pose){{0, 1, 0}, {0, 0, 3, 3}, 2}, NULL));
    plaza_bone_pose bones[2];
    assert_int_equal(plaza_secondary_get_bones(wearing(rig), PUPPET, bones, 2), 2);
    assert_at(bones[0].position, vec3(0, 3, 0), 1e-6);
    uint32_t parent = 0;
    assert_int_equal(plaza_rig_find(rig, PLAZA_RIG_BONES, "Arm"), 1);
    assert_int_equal(plaza_rig_find(rig, PLAZA_RIG_BONES, "Leg"), PLAZA_RIG_NONE);
    assert_true(plaza_rig_get_bone(rig, 1, &parent, NULL) && parent == PLAZA_RIG_NONE);
    assert_false(plaza_rig_get_bone(rig, 2, &parent, NULL));
    assert_null(plaza_rig_name(rig, PLAZA_RIG_BONES, 2));
    assert_refused(plaza_rig_add_bone(rig, "Late", 0, &bones[0], &error), "the rig is finished already");
}

TEST(a_broken_skeleton_is_refused_with_its_cause) {
    plaza_rig *rig = new_rig();
    assert_refused(plaza_rig_add_bone(rig, "Tail", ROOT, &(plaza_bone_pose){{NAN, 0, 0}, .scale = 1}, &error),
                   "bone 1 \"Tail\": its pose is not finite");
    add_bone(rig, 2, vec3(0, 0, 0));
    add_bone(rig, 1, vec3(0, 0, 0));
    assert_refused(plaza_rig_finish(rig, &error), "the bones form a cycle");
    assert_status(plaza_secondary_dress(new_simulation(), PUPPET, rig, NULL), PLAZA_ERR_STATE);
    add_bone(rig = new_rig(), 7, vec3(0, 0, 0));
    assert_refused(plaza_rig_finish(rig, &error), "bone 1: its parent 7 is missing");
    rig = new_rig();
    for (int i = 1; i < PLAZA_RIG_MAX_BONES; i++) add_bone(rig, (uint32_t)i - 1, vec3(0, 0, 0));
    assert_refused(plaza_rig_add_bone(rig, NULL, ROOT, &(plaza_bone_pose){.scale = 1}, &error),
                   "too many bones: the limit is 8192");
    assert_ok(plaza_rig_finish(rig, NULL));
}

TEST(a_broken_chain_is_refused_with_its_cause_and_adds_nothing) {
    plaza_rig *rig = new_rig();
    const uint32_t left = add_bone(rig, ROOT, vec3(1, 0, 0)), right = add_bone(rig, ROOT, vec3(-1, 0, 0));
    plaza_rig_joint odd = usual_joint;
    odd.spring_drag = NAN;
    assert_refused(try_chain(rig, as_springs, odd, &left, 1),
                   "strand 0 \"Braid\": bone 1: spring_drag must be from 0 to 1, not nan");
    assert_refused(try_chain(rig, as_rods, (plaza_rig_joint){0}, &left, 1), "density must be from 1e-06");
    assert_refused(try_chain(rig, as_rods, usual_joint, (const uint32_t[]){left, 9}, 2),
                   "there is no bone 9: the rig has 3");
    assert_refused(try_chain(rig, as_rods, usual_joint, NULL, 0), "it has no joints");
    assert_refused(try_chain(rig, as_rods, usual_joint, NULL, PLAZA_RIG_MAX_CHAIN + 1), "too many joints in one chain");
    assert_refused(try_chain(rig, (plaza_rig_strand){.part = 32}, usual_joint, &left, 1), "part must be from 0 to 31");
    assert_ok(try_chain(rig, as_rods, usual_joint, &left, 1));
    assert_int_equal(plaza_secondary_get_joints(wearing(rig), PUPPET, NULL, 0), 1);

    add_bone(rig = new_rig(), ROOT, vec3(1, 0, 0));
    add_bone(rig, ROOT, vec3(-1, 0, 0));
    assert_ok(try_chain(rig, as_rods, usual_joint, (const uint32_t[]){left, right}, 2));
    assert_refused(plaza_rig_finish(rig, &error), "bone 2: it is not a child of the joint before it");
    rig = new_rig();
    for (int i = 0; i < 16; i++) assert_ok(try_chain(rig, as_rods, usual_joint, NULL, PLAZA_RIG_MAX_CHAIN));
    assert_refused(try_chain(rig, as_rods, usual_joint, NULL, 1), "too many joints: the limit is 4096");
    assert_refused(plaza_rig_finish(rig, &error), "bone 0: it is a joint twice");
    add_chain(rig = new_rig(), ROOT, UP, UP, 1, as_rods, usual_joint);
    add_chain(rig, 1, UP, UP, 1, as_springs, usual_joint);
    assert_refused(plaza_rig_finish(rig, &error), "strand 1: it hangs from a chain that has another solver");
}

TEST(broken_meshes_colliders_and_links_are_refused_with_their_causes) {
    plaza_rig *rig = pigtail(as_springs);
    plaza_rig_vertex vertices[3] = {{.weights = {1}}, {.weights = {1}}, {.bones = {40}, .weights = {1}}};
    const uint32_t indices[] = {0, 1, 2, 0, 1, 3};
    assert_refused(plaza_rig_add_mesh(rig, "Coat", vertices, 3, indices, 1, &error),
                   "mesh 0 \"Coat\": vertex 2: there is no bone 40");
    vertices[2].bones[0] = ROOT;
    assert_refused(plaza_rig_add_mesh(rig, "Coat", vertices, 3, indices, 2, &error),
                   "triangle 1: there is no vertex 3");
    plaza_rig_collider collider = {.volume.shape = PLAZA_VOLUME_PLANE};
    assert_refused(plaza_rig_add_collider(rig, NULL, &collider, sizeof collider, &error),
                   "collider 1: the plane has no normal");
    collider = (plaza_rig_collider){.volume = {PLAZA_VOLUME_PLANE, .extent = UP}, .shared = 1};
    assert_refused(plaza_rig_add_collider(rig, NULL, &collider, sizeof collider, &error), "can be shared");
    collider = (plaza_rig_collider){.kind = PLAZA_RIG_MESH};
    assert_refused(plaza_rig_add_collider(rig, NULL, &collider, sizeof collider, &error), "there is no mesh 0");
    assert_refused(plaza_rig_collide(rig, 0, &(uint32_t){1}, 1, &error), "there is no collider 1");
    add_chain(rig, ROOT, UP, UP, 2, as_rods, usual_joint);
    assert_refused(plaza_rig_add_link(rig, &(plaza_rig_link){{0, 1}, {1, 1}}, &rigid_tie, sizeof rigid_tie, &error),
                   "springs cannot be linked");
    assert_refused(plaza_rig_add_link(rig, &(plaza_rig_link){{1, 1}, {1, 3}}, &rigid_tie, sizeof rigid_tie, &error),
                   "there is no point 3");
    assert_refused(plaza_rig_weave(rig, (const uint32_t[]){1, 1}, 2, 1, &rigid_tie, sizeof rigid_tie, &error),
                   "needs 3 rods");
    assert_ok(plaza_rig_add_mesh(rig, "Dot", vertices, 3, indices, 1, NULL));
    assert_ok(plaza_rig_attach(rig, 1, 0, NULL));
    assert_refused(plaza_rig_finish(rig, &error), "the mesh that it is attached to has no area");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        THEATRE_TEST(bones_may_come_in_any_order_and_are_found_by_name),
        THEATRE_TEST(a_broken_skeleton_is_refused_with_its_cause),
        THEATRE_TEST(a_broken_chain_is_refused_with_its_cause_and_adds_nothing),
        THEATRE_TEST(broken_meshes_colliders_and_links_are_refused_with_their_causes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
