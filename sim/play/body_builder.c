#include "sim/play/body_builder.h"

#include "sim/base/alloc.h"

#define NEGLIGIBLE 1e-5F /* Of a shape's size. */

void plaza_body_builder_release(plaza_body_builder *builder) {
    for (uint32_t i = 0; builder->hulls && i < builder->park->shape_count; i++) plaza_shape_release(builder->hulls[i]);
    plaza_free(builder->allocator, builder->hulls);
}

/* ---- Shapes */

static const plaza_body_part *part_at(const plaza_park *park, uint32_t number) {
    return number ? &park->physics.parts[number - 1] : NULL;
}

static const plaza_body_part *next_piece(const plaza_park *park, const plaza_body_part *piece) {
    const plaza_body_part *next = part_at(park, piece->next);
    return next && next->continues_mesh ? next : NULL;
}

/* The hull around all the pieces of a mesh. The builder keeps the reference. */
static plaza_status wrap_mesh(plaza_body_builder *builder, const plaza_body_part *first, plaza_shape **hull,
                              plaza_error *error) {
    const plaza_park *park = builder->park;
    if (!builder->hulls) builder->hulls = plaza_alloc(builder->allocator, park->shape_count, sizeof(void *));
    if (!builder->hulls) return PLAZA_OUT_OF_MEMORY(error);
    *hull = builder->hulls[first->shape];
    if (*hull) return PLAZA_OK;

    uint32_t count = 0;
    for (const plaza_body_part *at = first; at; at = next_piece(park, at)) {
        count += park->shapes[at->shape].shape->point_count;
    }
    plaza_vec3 *points = plaza_alloc(builder->allocator, count, sizeof *points), *end = points;
    if (!points) return PLAZA_OUT_OF_MEMORY(error);
    for (const plaza_body_part *at = first; at; at = next_piece(park, at)) {
        const plaza_shape *piece = park->shapes[at->shape].shape;
        memcpy(end, piece->points, piece->point_count * sizeof *points);
        end += piece->point_count;
    }
    plaza_status status = plaza_shape_hull(points, count, builder->allocator, hull, error);
    plaza_free(builder->allocator, points);
    if (status == PLAZA_OK) builder->hulls[first->shape] = *hull;
    return status;
}

/* Whether the part is a unit box, sphere or capsule that is only scaled. */
static bool is_primitive(const plaza_body_part *part) {
    const plaza_transform *t = &part->transform;
    float slack = NEGLIGIBLE * plaza_transform_max_scale(t);
    if (part->next || part->shape > PLAZA_UNIT_CAPSULE || vec3_length(t->position) > slack) return false;
    float turn = vec3_length(vec3(t->x.y, t->x.z, t->y.x)) + vec3_length(vec3(t->y.z, t->z.x, t->z.y));
    return part->shape == PLAZA_UNIT_SPHERE || turn <= slack;
}

/* A primitive is quicker to simulate than a compound that holds it. */
static plaza_status make_primitive(const plaza_body_builder *builder, const plaza_body_part *part, plaza_shape **out,
                                   plaza_error *error) {
    plaza_vec3 size = aabb_size(plaza_shape_bounds(builder->park->shapes[part->shape].shape, &part->transform));
    if (part->shape == PLAZA_UNIT_BOX) return plaza_shape_box(size, builder->allocator, out, error);
    if (part->shape == PLAZA_UNIT_SPHERE) return plaza_shape_sphere(size.x / 2, builder->allocator, out, error);
    return plaza_shape_capsule(size.x / 2, fmaxf(size.y, size.x), builder->allocator, out, error);
}

static plaza_status make_shape(plaza_body_builder *builder, const plaza_park_body *body, plaza_shape **out,
                               plaza_error *error) {
    const plaza_park *park = builder->park;
    const plaza_body_part *first = part_at(park, body->first_part);
    if (!first) return PLAZA_FAIL(error, PLAZA_ERR_CONFIG, "it has no collider");
    if (is_primitive(first)) return make_primitive(builder, first, out, error);

    uint32_t most = 0, count = 0;
    for (const plaza_body_part *part = first; part; part = part_at(park, part->next)) most++;
    plaza_shape **shapes = plaza_alloc(builder->allocator, most, sizeof(void *));
    plaza_transform *transforms = plaza_alloc(builder->allocator, most, sizeof *transforms);
    plaza_status status = shapes && transforms ? PLAZA_OK : PLAZA_OUT_OF_MEMORY(error);
    for (const plaza_body_part *part = first; status == PLAZA_OK && part; part = part_at(park, part->next)) {
        plaza_shape *shape = park->shapes[part->shape].shape;
        if (shape->kind == PLAZA_MESH && !body->is_kinematic) {
            if (part->continues_mesh) continue;
            status = wrap_mesh(builder, part, &shape, error);
        }
        shapes[count] = shape;
        transforms[count++] = part->transform;
    }
    if (status == PLAZA_OK) status = plaza_shape_compound(shapes, transforms, count, builder->allocator, out, error);
    plaza_free(builder->allocator, shapes);
    plaza_free(builder->allocator, transforms);
    return status;
}

/* ---- Bodies and joints */

plaza_status plaza_apply_material(plaza_dynamics *dynamics, plaza_collider_id id, const plaza_park *park,
                                  uint32_t number, plaza_error *error) {
    static const uint32_t modes[] = {[PLAZA_PARK_USUAL_COMBINE] = PLAZA_COMBINE_DEFAULT,
                                     [PLAZA_PARK_AVERAGE] = PLAZA_COMBINE_AVERAGE,
                                     [PLAZA_PARK_MINIMUM] = PLAZA_COMBINE_MINIMUM,
                                     [PLAZA_PARK_MAXIMUM] = PLAZA_COMBINE_MAXIMUM,
                                     [PLAZA_PARK_MULTIPLY] = PLAZA_COMBINE_MULTIPLY};
    if (!number) return PLAZA_OK;
    const plaza_park_material *own = &park->physics.materials[number - 1];
    const plaza_material material = {own->friction, own->restitution, own->rolling_resistance};
    plaza_status status = plaza_dynamics_set_material(dynamics, id, &material, error);
    if (status != PLAZA_OK) return status;
    return plaza_dynamics_set_combine(dynamics, id, modes[own->friction_combine], modes[own->restitution_combine],
                                      error);
}

plaza_status plaza_build_body(plaza_body_builder *builder, plaza_dynamics *dynamics, const plaza_park_body *body,
                              uint64_t user, plaza_body_id *id, plaza_error *error) {
    plaza_body_def def;
    plaza_body_def_defaults(&def, sizeof def);
    def.type = body->is_kinematic ? PLAZA_BODY_KINEMATIC : PLAZA_BODY_DYNAMIC;
    def.user = user;
    def.position = body->position;
    def.rotation = body->rotation;
    def.velocity = body->velocity;
    def.spin = body->spin;
    def.density = body->density;
    def.mass = body->mass;
    def.center_offset = body->center_offset;
    def.inertia = body->inertia;
    def.inertia_rotation = body->inertia_rotation;
    def.linear_damping = body->linear_damping;
    def.angular_damping = body->angular_damping;
    def.gravity_scale = body->gravity_scale;
    def.layer = body->surface.layer;
    def.collides_with = ~builder->park->physics.ignored_layers[def.layer];
    def.flags = body->is_asleep ? PLAZA_BODY_ASLEEP : 0;
    plaza_shape *shape = NULL;
    plaza_status status = make_shape(builder, body, &shape, error);
    if (status == PLAZA_OK) status = plaza_body_add(dynamics, shape, &def, id, error);
    plaza_shape_release(shape);
    return status == PLAZA_OK ? plaza_apply_material(dynamics, *id, builder->park, body->surface.material, error)
                              : status;
}

plaza_status plaza_build_joint(plaza_dynamics *dynamics, const plaza_park_joint *joint, const plaza_body_id *bodies,
                               uint64_t user, plaza_joint_id *id, plaza_error *error) {
    static const uint32_t types[] = {[PLAZA_PARK_FIXED] = PLAZA_JOINT_FIXED,
                                     [PLAZA_PARK_BALL] = PLAZA_JOINT_BALL,
                                     [PLAZA_PARK_HINGE] = PLAZA_JOINT_HINGE,
                                     [PLAZA_PARK_SLIDER] = PLAZA_JOINT_SLIDER,
                                     [PLAZA_PARK_DISTANCE] = PLAZA_JOINT_DISTANCE};
    plaza_joint_def def;
    plaza_joint_def_defaults(&def, sizeof def, vec3(0, 0, 0), vec3(1, 0, 0));
    def.type = types[joint->type];
    def.user = user;
    for (int side = 0; side < 2; side++) {
        def.bodies[side] = joint->bodies[side] ? bodies[joint->bodies[side] - 1] : 0;
        def.anchors[side] = joint->anchors[side];
        def.frames[side] = joint->frames[side];
    }
    def.low = joint->low;
    def.high = joint->high;
    def.swing = joint->swing;
    def.break_force = joint->break_force;
    def.break_torque = joint->break_torque;
    const plaza_park_drive *drive = &joint->drive;
    def.drive = (plaza_drive){drive->stiffness, drive->damping,  drive->max_force, drive->target,
                              drive->speed,     drive->rotation, drive->spin};
    def.collides = joint->collides;
    return plaza_joint_add(dynamics, &def, id, error);
}
