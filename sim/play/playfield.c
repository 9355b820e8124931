#include "sim/play/playfield.h"

#include "sim/base/alloc.h"
#include "sim/dynamics/body.h"
#include "sim/dynamics/fracture/fracture.h"
#include "sim/dynamics/vehicle.h"
#include "sim/play/inputs.h"

#define WALL_THICKNESS 10.0F
#define WALL_HEIGHT 200.0F /* Above the boundary's top. */
#define STEERING_STEPS 1024.0F
#define WHEEL_STEPS 16.0F
enum { WALLS = 4, WHEELS = 4 };

static plaza_status add_walls(plaza_playfield *field, const plaza_park *park, plaza_error *error) {
    plaza_aabb inner = plaza_park_boundary(park), outer = aabb_widen(inner, vec3_splat(WALL_THICKNESS));
    outer.max.y += WALL_HEIGHT;
    plaza_aabb walls[WALLS] = {outer, outer, outer, outer};
    walls[0].max.x = inner.min.x;
    walls[1].min.x = inner.max.x;
    walls[2].max.z = inner.min.z;
    walls[3].min.z = inner.max.z;
    plaza_status status = PLAZA_OK;
    for (size_t i = 0; status == PLAZA_OK && i < WALLS; i++) {
        const plaza_collider wall = {.transform = transform_scaling(aabb_center(walls[i]), aabb_size(walls[i])),
                                     .user = PLAZA_SCENE_GROUND};
        plaza_collider_id id;
        status =
            plaza_world_add(field->scene.world, park->shapes[PLAZA_UNIT_BOX].shape, &wall, sizeof wall, &id, error);
    }
    return status;
}

plaza_status plaza_playfield_init(plaza_playfield *field, const plaza_park *park, uint32_t walkers, uint32_t contacts,
                                  const plaza_allocator *allocator, plaza_error *error) {
    *field = (plaza_playfield){0};
    const plaza_scene_spare spare = {.colliders = WALLS,
                                     .bodies = PLAZA_BODY_SLOTS + walkers - park->physics.body_count + 1,
                                     .fixtures = park->fixture_limit + PLAZA_RULE_FIXTURES - park->info.fixture_count,
                                     .contacts = contacts};
    plaza_status status = plaza_park_scene_build(&field->scene, park, spare, allocator, error);
    if (status == PLAZA_OK) status = add_walls(field, park, error);
    if (status != PLAZA_OK) plaza_playfield_release(field);
    return status;
}

void plaza_playfield_release(plaza_playfield *field) {
    plaza_fracture_release(field->fracture);
    plaza_park_scene_release(&field->scene);
    field->fracture = NULL;
}

/* ---- Adding bodies */

bool plaza_body_spec_is_sound(const plaza_body_spec *spec) {
    bool is_sized =
        spec->form == PLAZA_KART_FORM || spec->form == PLAZA_PARK_FORM ||
        aabb_contains((plaza_aabb){vec3_splat(PLAZA_LEAST_BODY_SIZE), vec3_splat(PLAZA_MOST_BODY_SIZE)}, spec->size);
    bool is_sound = spec->form < PLAZA_FORMS && is_sized && spec->pieces <= PLAZA_MOST_PIECES &&
                    spec->piece <= spec->pieces && spec->seat_count <= PLAZA_MOST_SEATS &&
                    (!spec->piece || spec->form < PLAZA_KART_FORM);
    for (size_t i = 0; i < PLAZA_MOST_SEATS; i++) is_sound &= vec3_length(spec->seats[i]) <= 2 * PLAZA_MOST_BODY_SIZE;
    return is_sound;
}

static plaza_status make_whole(const plaza_body_spec *spec, const plaza_allocator *allocator, plaza_shape **out,
                               plaza_error *error) {
    float radius = spec->size.x / 2;
    if (spec->form == PLAZA_BOX_FORM) return plaza_shape_box(spec->size, allocator, out, error);
    if (spec->form == PLAZA_SPHERE_FORM) return plaza_shape_sphere(radius, allocator, out, error);
    if (spec->form == PLAZA_CYLINDER_FORM) {
        return plaza_shape_cylinder(radius, radius, spec->size.y, allocator, out, error);
    }
    return plaza_shape_capsule(radius, fmaxf(spec->size.y, spec->size.x), allocator, out, error);
}

static plaza_status make_piece(plaza_playfield *field, const plaza_body_spec *spec, plaza_shape **out,
                               plaza_error *error) {
    const plaza_body_spec *last = &field->fractured;
    if (!field->fracture || last->form != spec->form || last->pieces != spec->pieces ||
        !vec3_equal(last->size, spec->size)) {
        plaza_fracture_release(field->fracture);
        field->fracture = NULL;
        field->fractured = *spec;
        plaza_fracture_def def;
        plaza_fracture_def_defaults(&def, sizeof def);
        def.chunks[0] = spec->pieces;
        def.chunks[1] = 0;
        plaza_shape *whole = NULL;
        plaza_status status = make_whole(spec, &field->scene.allocator, &whole, error);
        if (status == PLAZA_OK) {
            status = plaza_fracture_create(whole, &def, &field->scene.allocator, &field->fracture, error);
        }
        plaza_shape_release(whole);
        if (status != PLAZA_OK) return status;
    }
    const plaza_shape *chunks = field->fracture->shape;
    if (spec->piece >= chunks->count) return PLAZA_FAIL(error, PLAZA_ERR_LIMIT, "it has no piece %u", spec->piece);
    *out = plaza_shape_retain(chunks->children[spec->piece]);
    return PLAZA_OK;
}

static plaza_status add_plain(plaza_playfield *field, const plaza_body_spec *spec, uint64_t user, plaza_body_id *id,
                              plaza_error *error) {
    plaza_body_def def;
    plaza_body_def_defaults(&def, sizeof def);
    def.user = user;
    def.mass = spec->mass;
    def.material = spec->material;
    def.linear_damping = spec->damping;
    def.angular_damping = spec->form == PLAZA_PERSON_FORM ? 3 : fmaxf(spec->damping, def.angular_damping);
    def.gravity_scale = spec->gravity_scale;
    def.flags = PLAZA_BODY_DISABLED;
    plaza_shape *shape = NULL;
    plaza_status status =
        spec->piece ? make_piece(field, spec, &shape, error) : make_whole(spec, &field->scene.allocator, &shape, error);
    if (status == PLAZA_OK) status = plaza_body_add(field->scene.dynamics, shape, &def, id, error);
    plaza_shape_release(shape);
    return status;
}

plaza_status plaza_playfield_add(plaza_playfield *field, const plaza_body_spec *spec, uint32_t slot, plaza_body_id *id,
                                 plaza_error *error) {
    plaza_dynamics *dynamics = field->scene.dynamics;
    uint64_t user = PLAZA_SCENE_FIRST_BODY + slot;
    if (spec->form != PLAZA_KART_FORM) return add_plain(field, spec, user, id, error);
    plaza_status status =
        plaza_vehicle_add_kart(dynamics, vec3(0, field->scene.config.min.y + 1, 0), 0, user, id, error);
    if (status != PLAZA_OK) return status;
    /* A person would stop a kart like a wall, and its driver could not foresee that. */
    plaza_body_find(dynamics, *id)->meets &= ~(1U << PLAZA_WALKER_LAYER);
    return plaza_body_set_enabled(dynamics, *id, false, error);
}

/* ---- Their state */

static plaza_body *body_of(const plaza_playfield *field, plaza_body_id id) {
    return plaza_body_find(field->scene.dynamics, id);
}

plaza_shape *plaza_playfield_shape(const plaza_playfield *field, plaza_body_id id) {
    return body_of(field, id)->slot->shape;
}

plaza_body_extent plaza_playfield_extent(const plaza_playfield *field, plaza_body_id id) {
    const plaza_body *body = body_of(field, id);
    return (plaza_body_extent){body->slot->shape->bounds, body->now.bulk.center,
                               body->type == PLAZA_BODY_DYNAMIC ? 1 / body->now.bulk.inverse_mass : INFINITY};
}

plaza_body_key plaza_playfield_read(const plaza_playfield *field, plaza_body_id id) {
    const plaza_body_motion *now = &body_of(field, id)->now;
    if (now->flags & PLAZA_BODY_ASLEEP) return (plaza_body_key){0, now->center, now->rotation, .is_asleep = true};
    return (plaza_body_key){0, now->center, now->rotation, now->velocity, .spin = now->spin};
}

void plaza_playfield_write(plaza_playfield *field, plaza_body_id id, const plaza_body_key *key) {
    plaza_dynamics *dynamics = field->scene.dynamics;
    plaza_body *body = body_of(field, id);
    plaza_body_enable(dynamics, body, false);
    plaza_body_place(body, vec3(0, 0, 0), key->rotation);
    body->now.center = key->center;
    plaza_body_give_velocity(dynamics, body, key->velocity, key->spin);
    plaza_body_enable(dynamics, body, true);
    if (!key->is_asleep || body->type != PLAZA_BODY_DYNAMIC) return;
    body->now.flags |= PLAZA_BODY_ASLEEP;
    plaza_body_show(dynamics, body);
}

static int32_t whole(float value) {
    return (int32_t)lroundf(value);
}

plaza_kart_state plaza_playfield_read_kart(const plaza_playfield *field, plaza_body_id id) {
    const plaza_vehicle_motion *now = &body_of(field, id)->vehicle->now;
    plaza_kart_state state = {{[PLAZA_CONTROLS] = whole(now->steering * STEERING_STEPS),
                               whole(now->shift_seconds * 1000),
                               now->gear,
                               whole(now->rpm / 16)}};
    plaza_controls_pack(&now->input, state.values);
    for (size_t i = 0; i < WHEELS; i++) {
        state.values[PLAZA_KART_VALUES - WHEELS + i] = whole(now->wheels[i].spin * WHEEL_STEPS);
    }
    return state;
}

void plaza_playfield_write_kart(plaza_playfield *field, plaza_body_id id, const plaza_kart_state *state) {
    plaza_vehicle *kart = body_of(field, id)->vehicle;
    plaza_vehicle_motion *now = &kart->now;
    const int32_t *values = state->values;
    now->input = plaza_controls_unpack(values);
    now->steering = plaza_clampf((float)values[4] / STEERING_STEPS, -1, 1);
    now->shift_seconds = plaza_clampf((float)values[5] / 1000, 0, kart->def.shift_seconds);
    now->gear = values[6] < 0 ? -1 : (int32_t)plaza_clamp(values[6], 1, kart->def.gear_count);
    now->rpm = plaza_clampf((float)values[7] * 16, 0, 20000);
    for (size_t i = 0; i < WHEELS; i++) {
        now->wheels[i].spin = plaza_clampf((float)values[PLAZA_KART_VALUES - WHEELS + i] / WHEEL_STEPS, -1000, 1000);
    }
}

float plaza_kart_steer(const plaza_kart_state *state) {
    return -0.5F * plaza_clampf((float)state->values[4] / STEERING_STEPS, -1, 1);
}

void plaza_playfield_set_broken(plaza_playfield *field, uint32_t joint, bool is_broken) {
    plaza_dynamics *dynamics = field->scene.dynamics;
    plaza_joint_link *link = &dynamics->joints[(uint32_t)field->scene.joints[joint]];
    link->is_broken = is_broken;
    link->constraint.impulses = (plaza_joint_impulses){0};
}

bool plaza_playfield_is_broken(const plaza_playfield *field, uint32_t joint) {
    return field->scene.dynamics->joints[(uint32_t)field->scene.joints[joint]].is_broken;
}

bool plaza_playfield_next_awake(const plaza_playfield *field, uint32_t *cursor, uint32_t *slot) {
    const plaza_dynamics *dynamics = field->scene.dynamics;
    while (*cursor < dynamics->bodies_used) {
        uint64_t rest = dynamics->awake[*cursor / 64] >> *cursor % 64;
        if (!rest) {
            *cursor += 64 - *cursor % 64;
            continue;
        }
        *cursor += plaza_lowest_bit(rest) + 1;
        uint64_t user = dynamics->bodies[*cursor - 1].user;
        *slot = (uint32_t)user;
        if (plaza_user_is_body(user)) return true;
    }
    return false;
}
