#include "sim/gltf/joints.h"

#include "sim/gltf/aside.h"

#define SLACK 1e-4F /* A limit within this of 0 locks its axis. */
#define LARGEST 1e30
#define STRONGEST 1e15F

enum { MOST_ENTRIES = 64 };

typedef struct range {
    float low, high;
} range;

static const range unlimited = {-INFINITY, INFINITY};

/* The six degrees of freedom of the second frame within the first. */
typedef struct freedoms {
    range linear[3], angular[3];
    range distance;
    float stiffness, damping; /* Of the limit on the distance, or 0 if that is hard. */
    bool is_soft;             /* Another limit has a stiffness. */
} freedoms;

static bool is_locked(range r) {
    return fabsf(r.low) <= SLACK && fabsf(r.high) <= SLACK;
}

static bool is_free(range r) {
    return isinf(r.low) && isinf(r.high);
}

static float extent(range r) {
    return fmaxf(fabsf(r.low), fabsf(r.high));
}

static size_t length_within_limit(const plaza_json *list) {
    size_t length = plaza_json_length(list);
    if (length > MOST_ENTRIES) plaza_json_fail(list, "has over %d entries", MOST_ENTRIES);
    return length > MOST_ENTRIES ? 0 : length;
}

/* ---- Limits */

/* Returns a bit for each axis, and their number in *count. */
static uint32_t read_axes(const plaza_json *limit, const char *key, uint32_t *count) {
    plaza_json list = plaza_json_optional(limit, key);
    uint32_t axes = 0;
    for (size_t i = 0; i < length_within_limit(&list); i++) {
        plaza_json axis = plaza_json_element(&list, i);
        axes |= 1U << plaza_json_count(&axis, 0, 2, 0);
    }
    *count = (axes & 1) + (axes >> 1 & 1) + (axes >> 2);
    return axes;
}

static void limit_axes(range ranges[3], uint32_t axes, range limit) {
    for (int i = 0; i < 3; i++) {
        if (axes >> i & 1) ranges[i] = limit;
    }
}

/* A limit on several axes bounds a radius or a cone. In OMI's draft it bounds each axis by itself. */
static void read_limit(const plaza_json *limit, bool is_draft, freedoms *all) {
    plaza_json_is_object(limit);
    range own = {plaza_json_float(limit, is_draft ? "lowerLimit" : "min", -LARGEST, LARGEST, is_draft ? 0 : -INFINITY),
                 plaza_json_float(limit, is_draft ? "upperLimit" : "max", -LARGEST, LARGEST, is_draft ? 0 : INFINITY)};
    if (own.low > own.high) { /* That is how Godot and Bullet mark a free axis. */
        own = unlimited;
    }
    range radial = is_draft ? own : (range){-own.high, own.high};
    uint32_t linear_count, linear = read_axes(limit, "linearAxes", &linear_count);
    uint32_t angular_count, angular = read_axes(limit, "angularAxes", &angular_count);
    float stiffness = plaza_json_float(limit, "stiffness", -LARGEST, LARGEST, 0);
    if (linear_count == 3 && !is_draft && own.high > SLACK) {
        all->distance = is_free(own) ? own : (range){fmaxf(own.low, 0), own.high};
        all->stiffness = plaza_clampf(stiffness, 0, STRONGEST);
        all->damping = plaza_clampf(plaza_json_float(limit, "damping", -LARGEST, LARGEST, 0), 0, STRONGEST);
    } else {
        limit_axes(all->linear, linear, linear_count > 1 ? radial : own);
        all->is_soft |= stiffness > 0;
    }
    range turn = angular_count > 1 ? radial : own;
    limit_axes(all->angular, angular,
               turn.high - turn.low >= 2 * PLAZA_PI - SLACK && !isinf(turn.high - turn.low) ? unlimited : turn);
}

static void read_limits(const plaza_json *settings, freedoms *all) {
    plaza_json limits = json_is_array(settings->value) ? *settings : plaza_json_optional(settings, "limits");
    for (size_t i = 0; i < length_within_limit(&limits); i++) {
        plaza_json limit = plaza_json_element(&limits, i);
        read_limit(&limit, false, all);
    }
}

static void read_constraints(const plaza_json *node, const json_t *library, freedoms *all) {
    plaza_json indices = plaza_json_optional(node, "constraints");
    for (size_t i = 0; i < length_within_limit(&indices); i++) {
        plaza_json entry = plaza_json_element(&indices, i);
        if (!json_is_object(entry.value)) {
            entry.value = plaza_physics_entry(json_object_get(library, "constraints"), entry.value);
        }
        if (!entry.value) plaza_json_fail(&entry, "there is no such constraint");
        read_limit(&entry, true, all);
    }
}

/* ---- The type. Each of these functions returns the joint's axis. */

/* How many of the axes are not locked. Sets *last to the last of those. */
static int count_open(const range ranges[3], int *last) {
    int count = 0;
    for (int i = 0; i < 3; i++) {
        if (is_locked(ranges[i])) continue;
        count++;
        *last = i;
    }
    return count;
}

static bool are_all_free(const range ranges[3]) {
    return is_free(ranges[0]) && is_free(ranges[1]) && is_free(ranges[2]);
}

static void set_limits(plaza_park_joint *joint, range limits) {
    bool wraps = plaza_park_joint_turns(joint) && !is_free(limits);
    joint->low = wraps ? plaza_clampf(limits.low, -PLAZA_PI, PLAZA_PI) : limits.low;
    joint->high = wraps ? plaza_clampf(limits.high, -PLAZA_PI, PLAZA_PI) : limits.high;
}

/* How far the limits on the two axes across this one are from a round cone. */
static float cone_error(const range angular[3], int axis) {
    range a = angular[(axis + 1) % 3], b = angular[(axis + 2) % 3];
    float widest = fminf(fmaxf(extent(a), extent(b)), PLAZA_PI);
    return widest - fminf(fminf(fminf(-a.low, a.high), fminf(-b.low, b.high)), PLAZA_PI);
}

static int make_ball(const range angular[3], plaza_park_joint *joint) {
    int axis = 0;
    for (int i = 1; i < 3; i++) {
        if (cone_error(angular, i) < cone_error(angular, axis)) axis = i;
    }
    joint->type = PLAZA_PARK_BALL;
    joint->swing = fmaxf(extent(angular[(axis + 1) % 3]), extent(angular[(axis + 2) % 3]));
    set_limits(joint, angular[axis]);
    if (cone_error(angular, axis) > SLACK) {
        plaza_remark(&joint->source, "it swings in a round cone, as wide as its widest limit");
    }
    return axis;
}

static int make_distance(const freedoms *all, plaza_park_joint *joint) {
    joint->type = PLAZA_PARK_DISTANCE;
    if (!are_all_free(all->linear) || !are_all_free(all->angular)) {
        plaza_remark(&joint->source, "only its distance is limited");
    }
    if (all->stiffness > 0 && all->distance.high - all->distance.low <= SLACK) {
        joint->drive.stiffness = all->stiffness;
        joint->drive.damping = all->damping;
        joint->drive.target = all->distance.high;
        return 0;
    }
    if (all->stiffness > 0) plaza_remark(&joint->source, "its soft limits are hard");
    set_limits(joint, all->distance);
    return 0;
}

static int choose_type(const plaza_json *node, freedoms all, plaza_park_joint *joint) {
    int along = 0, about = 0, shifts = count_open(all.linear, &along), turns = count_open(all.angular, &about);
    if (shifts > 1) {
        float reach = fmaxf(extent(all.linear[0]), fmaxf(extent(all.linear[1]), extent(all.linear[2])));
        if (is_free(all.distance) && isinf(reach)) {
            plaza_json_fail(node, "no type of joint slides freely along several axes");
        }
        if (is_free(all.distance)) all.distance = (range){0, reach};
        return make_distance(&all, joint);
    }
    if (shifts == 1) {
        joint->type = PLAZA_PARK_SLIDER;
        set_limits(joint, (range){fmaxf(all.linear[along].low, -all.distance.high),
                                  fminf(all.linear[along].high, all.distance.high)});
        if (turns) plaza_remark(&joint->source, "it slides, but does not turn as well");
        return along;
    }
    if (turns > 1) return make_ball(all.angular, joint);
    joint->type = turns ? PLAZA_PARK_HINGE : PLAZA_PARK_FIXED;
    if (turns) set_limits(joint, all.angular[about]);
    return about;
}

/* ---- Drives */

static bool has_text(const plaza_json *object, const char *key, const char *text) {
    plaza_json member = plaza_json_optional(object, key);
    return strcmp(plaza_json_string(&member, ""), text) == 0;
}

/* Its stiffness and damping are 0 if it exerts no force. */
static plaza_park_drive read_drive(const plaza_json *node) {
    plaza_json_is_object(node);
    plaza_park_drive drive = {.rotation.w = 1, .is_acceleration = has_text(node, "mode", "acceleration")};
    float most = plaza_json_float(node, "maxForce", 0, INFINITY, INFINITY);
    if (most == 0) return drive;
    drive.max_force = most < STRONGEST ? most : 0;
    drive.stiffness = fminf(plaza_json_float(node, "stiffness", 0, LARGEST, 0), STRONGEST);
    drive.damping = fminf(plaza_json_float(node, "damping", 0, LARGEST, 0), STRONGEST);
    drive.target = plaza_json_float(node, "positionTarget", -LARGEST, LARGEST, 0);
    drive.speed = plaza_json_float(node, "velocityTarget", -LARGEST, LARGEST, 0);
    return drive;
}

/* A ball has one drive for all three axes. It takes the strength of the first, and the target of each. */
static void add_ball_drive(plaza_park_drive *whole, const plaza_park_drive *one, uint32_t axis, bool is_first) {
    plaza_vec3 about = vec3((float)(axis == 0), (float)(axis == 1), (float)(axis == 2));
    if (is_first) *whole = *one;
    whole->rotation = quat_mul(quat_about(about, plaza_clampf(one->target, -PLAZA_PI, PLAZA_PI)), whole->rotation);
    whole->spin = vec3_add_scaled(whole->spin, about, one->speed);
}

static void read_drives(const plaza_json *settings, const freedoms *all, uint32_t main_axis, plaza_park_joint *joint) {
    plaza_json drives = plaza_json_optional(settings, "drives");
    uint32_t taken = 0;
    for (size_t i = 0; i < length_within_limit(&drives); i++) {
        plaza_json node = plaza_json_element(&drives, i), axis_node = plaza_json_optional(&node, "axis");
        plaza_park_drive drive = read_drive(&node);
        uint32_t axis = plaza_json_count(&axis_node, 0, 2, 0);
        bool turns = has_text(&node, "type", "angular");
        if (drive.stiffness + drive.damping == 0 || is_locked((turns ? all->angular : all->linear)[axis])) continue;
        if (turns && joint->type == PLAZA_PARK_BALL) {
            add_ball_drive(&joint->drive, &drive, (axis + 3 - main_axis) % 3, taken++ == 0);
        } else if (axis == main_axis && joint->type == (turns ? PLAZA_PARK_HINGE : PLAZA_PARK_SLIDER) && taken++ == 0) {
            joint->drive = drive;
        } else {
            plaza_remark(&joint->source, "a drive that is not on its axis, or is a second one there, is left out");
        }
    }
    if (joint->type == PLAZA_PARK_BALL && taken > 0 && taken < 3) {
        plaza_remark(&joint->source, "its drive acts about all three axes");
    }
}

/* ---- The nodes */

static plaza_attachment read_attachment(const plaza_json *reference, const plaza_attachment *nodes,
                                        uint32_t node_count) {
    if (!reference->value || json_number_value(reference->value) == -1) return (plaza_attachment){0};
    plaza_attachment node = nodes[plaza_json_count(reference, 0, node_count - 1, 0)];
    if (!node.is_read) plaza_json_fail(reference, "that node is not in the scene");
    return node;
}

/* Rotates the three axes among themselves, so that this one is X. */
static plaza_transform with_axis_first(const plaza_transform *t, int axis) {
    const plaza_vec3 axes[] = {t->x, t->y, t->z};
    return (plaza_transform){axes[axis], axes[(axis + 1) % 3], axes[(axis + 2) % 3], t->position};
}

/* The limits and drives that the joint refers to. KHR's drafts keep them under other names. */
static plaza_json find_settings(plaza_aside *aside, const plaza_json *node, const json_t *library) {
    bool is_draft = json_object_get(node->value, "jointLimits") != NULL;
    plaza_json index = plaza_json_required(node, is_draft ? "jointLimits" : "joint");
    const json_t *list = json_object_get(library, "physicsJoints");
    json_t *entry = plaza_physics_entry(list ? list : json_object_get(library, "physicsJointLimits"), index.value);
    if (!entry) plaza_json_fail(&index, "the file has no such description of a joint");
    return plaza_aside_node(aside, "joint", entry);
}

void plaza_read_joint(const plaza_physics *physics, const plaza_attachment *nodes, uint32_t node_count,
                      plaza_model_joint *joint) {
    plaza_park_joint *made = &joint->joint;
    plaza_aside aside;
    plaza_aside_open(&aside);
    plaza_json node = plaza_aside_node(&aside, "joint", physics->joint),
               settings = plaza_aside_node(&aside, "joint", NULL);
    plaza_json_is_object(&node);
    freedoms all = {{unlimited, unlimited, unlimited}, {unlimited, unlimited, unlimited}, .distance = unlimited};
    plaza_attachment ends[2] = {nodes[made->source.node - 1], nodes[made->source.node - 1]};
    if (json_object_get(node.value,
                        "constraints")) { /* In OMI's draft, the node is both frames and names both bodies. */
        plaza_json first = plaza_json_optional(&node, "nodeA"), second = plaza_json_optional(&node, "nodeB");
        ends[0].body = read_attachment(&first, nodes, node_count).body;
        ends[1].body = read_attachment(&second, nodes, node_count).body;
        read_constraints(&node, physics->joint_library, &all);
    } else {
        plaza_json connected = plaza_json_required(&node, "connectedNode");
        ends[1] = read_attachment(&connected, nodes, node_count);
        if (!ends[1].is_read) ends[1].transform = ends[0].transform;
        settings = find_settings(&aside, &node, physics->joint_library);
        read_limits(&settings, &all);
    }
    plaza_json collides = plaza_json_optional(&node, "enableCollision");
    made->collides = plaza_json_bool(&collides, false);
    int axis = choose_type(&node, all, made);
    read_drives(&settings, &all, (uint32_t)axis, made);
    if (all.is_soft) plaza_remark(&made->source, "its soft limits are hard");
    for (int side = 0; side < 2; side++) {
        made->bodies[side] = ends[side].body;
        joint->frames[side] = with_axis_first(&ends[side].transform, axis);
    }
    plaza_aside_close(&aside, &made->source);
}
