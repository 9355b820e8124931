#include <plaza/destruction.h>

#include "sim/dynamics/fracture/fracture.h"
#include "tests/support/bodies.h"

static plaza_fracture *fracture_of(plaza_shape *shape, uint32_t pattern, uint32_t chunks, uint32_t parts,
                                   uint64_t seed) {
    plaza_fracture_def def;
    plaza_fracture *fracture;
    plaza_fracture_def_defaults(&def, sizeof def);
    def.pattern = pattern;
    def.seed = seed;
    def.chunks[0] = chunks;
    def.chunks[1] = parts;
    assert_ok(plaza_fracture_create(shape, &def, NULL, &fracture, NULL));
    plaza_shape_release(shape);
    return fracture;
}

static plaza_chunk chunk_of(const plaza_fracture *fracture, uint32_t index) {
    plaza_chunk chunk;
    REQUIRE(plaza_fracture_get_chunk(fracture, index, &chunk, sizeof chunk));
    return chunk;
}

typedef struct tally {
    double volume, skin, cuts;
} tally;

/* From the triangles alone, as they would be drawn. */
static tally tally_leaves(const plaza_fracture *fracture, uint32_t index, bool descends) {
    plaza_chunk chunk = chunk_of(fracture, index);
    tally sum = {0};
    for (uint32_t i = 0; descends && i < chunk.child_count; i++) {
        tally part = tally_leaves(fracture, chunk.first_child + i, true);
        assert_int_equal(chunk_of(fracture, chunk.first_child + i).parent, index);
        sum = (tally){sum.volume + part.volume, sum.skin + part.skin, sum.cuts + part.cuts};
    }
    for (uint32_t i = 0; !(descends && chunk.child_count) && i < chunk.triangle_count; i++) {
        const plaza_vec3 *corners = chunk.triangles[i].corners;
        plaza_vec3 normal = vec3_cross(vec3_sub(corners[1], corners[0]), vec3_sub(corners[2], corners[0]));
        sum.volume += vec3_dot(normal, vec3_sub(corners[0], chunk.centroid)) / 6;
        *(chunk.triangles[i].is_cut ? &sum.cuts : &sum.skin) += vec3_length(normal) / 2;
    }
    assert_near(sum.volume, chunk.volume, 1e-4 * chunk.volume + 1e-7);
    return sum;
}

TEST(chunks_fill_their_parent_and_every_cut_face_is_marked_and_bonded) {
    plaza_random random = {10};
    for (uint32_t round = 0; round < 36; round++) {
        plaza_shape *shape = round % 4 == 0 ? box_shape(vec3(3, 2, 0.1F)) : NULL;
        if (round % 4 == 1) shape = rock_shape(&random, 1);
        if (round % 4 == 2) shape = sphere_shape(0.5F);
        plaza_fracture *fracture =
            fracture_of(shape ? shape : capsule_shape(0.5F, 3), round % 3, 2 + round, round % 5, round);
        tally whole = tally_leaves(fracture, 0, false), leaves = tally_leaves(fracture, 0, true);
        const double volumes[] = {0.6, whole.volume, PLAZA_PI / 6, PLAZA_PI * 2 / 3};
        assert_near(leaves.volume, volumes[round % 4], 1e-4 * whole.volume);
        assert_near(leaves.skin, whole.skin, 1e-4 * whole.skin);
        assert_near(whole.cuts, 0, 0);
        double bonded = 0;
        for (uint32_t i = 0; i < fracture->bond_count; i++) {
            bonded += PLAZA_PI * fracture->bonds[i].radius * fracture->bonds[i].radius;
        }
        assert_near(2 * bonded, leaves.cuts, 1e-3 * leaves.cuts);
        assert_between(chunk_of(fracture, 0).child_count, 0.7 * (2 + round), 2 + round);
        plaza_fracture_release(fracture);
    }
}

/* The mean volume of the chunks near the Z axis over that of the others, and the largest over the smallest. */
static void measure_pattern(uint32_t pattern, uint64_t seed, float *middle, float *spread) {
    plaza_fracture *fracture = fracture_of(box_shape(vec3(2, 2, 0.05F)), pattern, 48, 0, seed);
    float sums[2] = {0}, counts[2] = {0}, least = INFINITY, most = 0;
    for (uint32_t i = 1; i <= chunk_of(fracture, 0).child_count; i++) {
        plaza_chunk chunk = chunk_of(fracture, i);
        bool is_near = vec3_length(chunk.centroid) < 0.5F;
        sums[is_near] += chunk.volume;
        counts[is_near]++;
        least = fminf(chunk.volume, least);
        most = fmaxf(chunk.volume, most);
    }
    *middle = sums[1] / counts[1] / (sums[0] / counts[0]);
    *spread = most / least;
    plaza_fracture_release(fracture);
}

TEST(the_patterns_differ_as_they_say_and_a_seed_gives_one_fracture) {
    float middle, spread, again;
    measure_pattern(PLAZA_FRACTURE_RADIAL, 1, &middle, &spread);
    assert_between(middle, 0, 0.4);
    measure_pattern(PLAZA_FRACTURE_EVEN, 1, &middle, &spread);
    assert_between(spread, 1, 3.5);
    measure_pattern(PLAZA_FRACTURE_RANDOM, 1, &middle, &spread);
    assert_between(spread, 5, INFINITY);
    measure_pattern(PLAZA_FRACTURE_RANDOM, 1, &middle, &again);
    assert_true(again == spread);
    measure_pattern(PLAZA_FRACTURE_RANDOM, 2, &middle, &again);
    assert_true(again != spread);
}

static plaza_fracture *fracture;

static plaza_destructible_def default_def(void) {
    plaza_destructible_def def;
    plaza_destructible_def_defaults(&def, sizeof def);
    return def;
}

/* It stands on the ground at the origin, or lies where `height` puts it if it is dynamic. */
static plaza_body_id open_with_destructible(plaza_vec3 size, plaza_destructible_def def, float height) {
    plaza_body_id id = 0;
    bodies_open_with_floor();
    fracture = fracture_of(box_shape(size), PLAZA_FRACTURE_EVEN, 12, 4, 3);
    plaza_body_def body = body_at(vec3(0, size.y / 2 + height, 0));
    body.type = height > 0 ? PLAZA_BODY_DYNAMIC : PLAZA_BODY_STATIC;
    assert_ok(plaza_destructible_add(dynamics, fracture, &body, &def, &id, NULL));
    plaza_fracture_release(fracture);
    return id;
}

static float volume_of(plaza_body_id id) {
    uint32_t chunks[64], count = plaza_destructible_get_chunks(dynamics, id, chunks, 64);
    float volume = 0;
    for (uint32_t i = 0; i < count; i++) volume += chunk_of(fracture, chunks[i]).volume;
    return volume;
}

static float loose_volume(void) {
    float volume = 0;
    for (const plaza_body_event *event = events; event < events + event_count; event++) {
        if (event->kind != PLAZA_PIECE_BROKE_OFF) continue;
        assert_near(body_state(event->body).mass, 500 * volume_of(event->body), 0.01);
        volume += volume_of(event->body);
    }
    return volume;
}

TEST(blows_add_up_by_the_hardness_and_reach_no_further_than_the_outer_radius) {
    plaza_destructible_def def = default_def();
    def.strength = 2;
    plaza_body_id wall = open_with_destructible(vec3(4, 2, 0.1F), def, 0);
    const plaza_vec3 point = {-1, 1.2F, 0};
    for (int blow = 0; blow < 3; blow++) assert_ok(plaza_destructible_damage(dynamics, wall, point, 60, NULL));
    take_step();
    assert_int_equal(plaza_destructible_get_chunks(dynamics, wall, NULL, 0), 1);
    assert_ok(plaza_destructible_damage(dynamics, wall, point, 30, NULL));
    take_step();
    float near = loose_volume();
    assert_between(near, 0.001, 0.08);
    assert_ok(plaza_destructible_damage(dynamics, wall, point, 1e6F, NULL));
    take_step();
    assert_between(loose_volume(), 2 * near, 0.4);
    assert_near(loose_volume() + volume_of(wall), 0.8, 1e-4);
    plaza_probe ray = plaza_probe_point(vec3(-1, 1.2F, -1));
    assert_false(plaza_world_cast(world, &ray, vec3(0, 0, 2), &(plaza_filter){.only = wall}, NULL));
    for (int i = 0; i < 20; i++) {
        ray.center = vec3(0.4F + 0.08F * (float)i, 0.05F + 0.1F * (float)i, -1);
        assert_true(plaza_world_cast(world, &ray, vec3(0, 0, 2), &(plaza_filter){.only = wall}, NULL));
    }
}

TEST(what_has_lost_its_anchor_falls_in_one_piece_of_large_chunks) {
    plaza_destructible_def def = default_def();
    def.anchor_min = vec3(-9, 2.9F, -9);
    def.anchor_max = vec3(9, 9, 9);
    def.inner_radius = def.outer_radius = 0.3F;
    def.hardness = 1e6F;
    plaza_body_id pillar = open_with_destructible(vec3(0.4F, 6, 0.4F), def, 0);
    assert_ok(plaza_body_teleport(dynamics, pillar, vec3(0, 13, 0), UPRIGHT, NULL));
    assert_ok(plaza_destructible_damage(dynamics, pillar, vec3(0, 14, 0), 2e6F, NULL));
    run_for(1);
    plaza_body_id lower = first_event(PLAZA_PIECE_BROKE_OFF)->body;
    assert_between(volume_of(lower), 0.16 * 3.3, 0.16 * 4);
    assert_between(plaza_destructible_get_chunks(dynamics, lower, NULL, 0), 6, 12);
    assert_near(body_state(lower).position.y, 13 - GRAVITY / 2, 0.05);
    assert_between(volume_of(pillar), 0.16 * 1.3, 0.16 * 2);
    assert_near(body_state(pillar).position.y, 13, 0);
}

static plaza_body_id throw_ball(float speed) {
    plaza_body_def def = body_at(vec3(0, 1.2F, -1));
    def.mass = 30;
    def.velocity = vec3(0, 0, speed);
    plaza_body_id ball = add_body(sphere_shape(0.2F), def);
    run_for(1);
    return ball;
}

TEST(a_slow_ball_bounces_off_a_wall_and_a_fast_one_smashes_through) {
    open_with_destructible(vec3(3, 2, 0.05F), default_def(), 0);
    assert_between(body_state(throw_ball(2.5F)).position.z, -2, -0.2);
    assert_int_equal(count_events(PLAZA_PIECE_BROKE_OFF, 0), 0);
    plaza_body_id wall = open_with_destructible(vec3(3, 2, 0.05F), default_def(), 0);
    assert_between(body_state(throw_ball(20)).position.z, 3, 19);
    assert_near(loose_volume() + volume_of(wall), 0.3, 1e-4);
    run_for(9);
    for (const plaza_body_event *event = events; event < events + event_count; event++) {
        if (event->kind == PLAZA_PIECE_BROKE_OFF) {
            assert_int_equal(body_state(event->body).flags & PLAZA_BODY_DISABLED, 0);
        }
    }
}

TEST(a_dynamic_one_rests_unharmed_and_shatters_when_it_is_dropped) {
    plaza_destructible_def def = default_def();
    def.max_debris = 48;
    plaza_body_id block = open_with_destructible(vec3_splat(0.6F), def, 0.001F);
    run_for(3);
    assert_int_equal(count_events(PLAZA_PIECE_BROKE_OFF, 0), 0);
    assert_int_equal(body_state(block).flags, PLAZA_BODY_ASLEEP);
    block = open_with_destructible(vec3_splat(0.6F), def, 4);
    run_for(8);
    assert_between(count_events(PLAZA_PIECE_BROKE_OFF, 0), 20, 47);
    assert_near(loose_volume() + volume_of(block), 0.216, 1e-4);
    assert_int_equal(count_events(PLAZA_BODY_CRUSHED, 0) + count_events(PLAZA_BODY_LOST, 0), 0);
}

TEST(debris_keeps_to_its_budget_and_the_largest_pieces_stay) {
    plaza_destructible_def def = default_def();
    def.max_debris = 5;
    def.inner_radius = def.outer_radius = 10;
    plaza_body_id wall = open_with_destructible(vec3(3, 2, 0.1F), def, 0);
    assert_ok(plaza_destructible_damage(dynamics, wall, ORIGIN, 1000, NULL));
    take_step();
    uint32_t dropped = count_events(PLAZA_DEBRIS_DROPPED, 0);
    assert_int_equal(count_events(PLAZA_PIECE_BROKE_OFF, 0), 5);
    assert_between(dropped, 25, 43);
    assert_between(loose_volume() / 5, (0.6 - volume_of(wall)) / (dropped + 5), 1);
    plaza_body_id piece = first_event(PLAZA_PIECE_BROKE_OFF)->body;
    assert_status(plaza_body_remove(dynamics, piece, NULL), PLAZA_ERR_STATE);
    assert_ok(plaza_body_remove(dynamics, wall, NULL));
    assert_status(plaza_body_set_enabled(dynamics, piece, 0, NULL), PLAZA_ERR_STALE_ID);
}

TEST(a_joint_breaks_when_the_chunk_at_its_anchor_goes_and_the_others_hold) {
    plaza_destructible_def def = default_def();
    def.inner_radius = def.outer_radius = 0.1F;
    plaza_body_id sign = open_with_destructible(vec3(3, 1, 0.05F), def, 4);
    plaza_joint_id left = add_joint(joint_between(PLAZA_JOINT_BALL, 0, sign, vec3(1.45F, 4.95F, 0), ORIGIN));
    plaza_joint_id right = add_joint(joint_between(PLAZA_JOINT_BALL, 0, sign, vec3(-1.45F, 4.95F, 0), ORIGIN));
    assert_ok(plaza_destructible_damage(dynamics, sign, vec3(1.3F, 4.8F, 0), 1000, NULL));
    run_for(1);
    assert_true(joint_state(left).broken && !joint_state(right).broken);
    assert_int_equal(count_events(PLAZA_JOINT_BROKE, sign), 1);
}

TEST(thin_shards_that_lie_on_each_other_go_to_sleep) {
    for (int speed = 8; speed <= 16; speed += 4) {
        plaza_destructible_def def = default_def();
        def.hardness = 1;
        open_with_destructible(vec3(2, 2, 0.006F), def, 0);
        throw_ball((float)speed);
        run_for(12);
        assert_between(count_events(PLAZA_PIECE_BROKE_OFF, 0), 10, INFINITY);
        for (const plaza_body_event *event = events; event < events + event_count; event++) {
            if (event->kind == PLAZA_PIECE_BROKE_OFF) assert_int_not_equal(body_state(event->body).flags, 0);
        }
    }
}

/* Returns whether all the shards of a pane are asleep within twelve seconds. */
static bool heap_sleeps(uint32_t seed) {
    plaza_random random = {1000 + seed};
    bodies_open_with_floor();
    fracture = fracture_of(box_shape(vec3(2, 2, plaza_random_range(&random, 0.006F, 0.01F))), seed % 3, 12, 4, seed);
    plaza_destructible_def def = default_def();
    def.hardness = 1;
    plaza_body_def pane = body_at(vec3(0, 1, 0));
    pane.type = PLAZA_BODY_STATIC;
    plaza_body_id id;
    assert_ok(plaza_destructible_add(dynamics, fracture, &pane, &def, &id, NULL));
    plaza_fracture_release(fracture);
    assert_ok(plaza_body_remove(dynamics, throw_ball(plaza_random_range(&random, 6, 16)), NULL));
    run_for(12);
    assert_between(count_events(PLAZA_PIECE_BROKE_OFF, 0), 1, INFINITY);
    for (const plaza_body_event *event = events; event < events + event_count; event++) {
        if (event->kind == PLAZA_PIECE_BROKE_OFF && body_state(event->body).flags == 0) return false;
    }
    return true;
}

TEST(no_heap_of_thin_shards_stays_awake) {
    for (uint32_t seed = 0; seed < 100; seed++) {
        if (!heap_sleeps(seed)) fail_msg("seed %u", seed);
    }
}

TEST(a_shard_that_spins_in_one_place_stays_awake_however_small_it_is) {
    plaza_dynamics_config config = default_config();
    config.gravity = ORIGIN;
    bodies_open_with(&config);
    plaza_body_def def = body_at(ORIGIN);
    def.spin = vec3(0, 40, 0);
    def.mass = 0.001F;
    plaza_body_id shard = add_body(box_shape(vec3_splat(0.002F)), def);
    run_for(3);
    assert_int_equal(body_state(shard).flags, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        BODY_TEST(chunks_fill_their_parent_and_every_cut_face_is_marked_and_bonded),
        BODY_TEST(the_patterns_differ_as_they_say_and_a_seed_gives_one_fracture),
        BODY_TEST(blows_add_up_by_the_hardness_and_reach_no_further_than_the_outer_radius),
        BODY_TEST(what_has_lost_its_anchor_falls_in_one_piece_of_large_chunks),
        BODY_TEST(a_slow_ball_bounces_off_a_wall_and_a_fast_one_smashes_through),
        BODY_TEST(a_dynamic_one_rests_unharmed_and_shatters_when_it_is_dropped),
        BODY_TEST(debris_keeps_to_its_budget_and_the_largest_pieces_stay),
        BODY_TEST(a_joint_breaks_when_the_chunk_at_its_anchor_goes_and_the_others_hold),
        BODY_TEST(thin_shards_that_lie_on_each_other_go_to_sleep),
        BODY_TEST(no_heap_of_thin_shards_stays_awake),
        BODY_TEST(a_shard_that_spins_in_one_place_stays_awake_however_small_it_is),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
