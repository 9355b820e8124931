/* The memory of a dynamics. Bodies and joints go by their numbers from 0, and contacts by theirs from 1.
 *
 * Results depend on the bodies' numbers and states alone. Whatever else could show in them, such as the shape of a tree
 * or the place of a contact in its pool, is sorted away. That is what lets a restored or a single island give the same
 * bits. */
#ifndef PLAZA_DYNAMICS_STATE_H
#define PLAZA_DYNAMICS_STATE_H

#include "sim/base/bit_ops.h"
#include "sim/base/status.h"
#include "sim/collision/search.h"
#include "sim/dynamics/manifold/narrow_phase.h"
#include "sim/dynamics/solver/solver.h"

#define PLAZA_NO_BODY UINT32_MAX
#define PLAZA_MARGIN 0.02F /* Pieces this near each other have a contact, even at rest. */
#define PLAZA_MAX_SPEED 500.0F

enum {
    PLAZA_BODY_PUBLIC_FLAGS = PLAZA_BODY_DISABLED | PLAZA_BODY_ASLEEP | PLAZA_BODY_NEVER_SLEEPS,
    PLAZA_BODY_STOPS = 1 << 16,    /* A kinematic body that stops after this step. */
    PLAZA_BODY_LAGS = 1 << 17,     /* A walker that bodies have slowed, and that has yet to catch up. */
    PLAZA_BODY_FLOATS = 1 << 18,   /* A walker whose weight is on no body. */
    PLAZA_BODY_RESTLESS = 1 << 19, /* It is a vehicle that is being driven in this step. */
    PLAZA_BODY_DRIVEN = 1 << 20    /* A motor or a spring works on it in this step. */
};

/* What a body's shape and density make of it, in its own coordinates. */
typedef struct plaza_bulk {
    float inverse_mass;
    plaza_symmetric inverse_inertia;
    plaza_vec3 center;
    /* The body lies within `radius` of a core, which is within these bounds and this reach of the centre of mass. */
    plaza_aabb core;
    float radius, reach;
    float thinnest, thickest; /* The radii of the spheres that fit within its pieces. */
} plaza_bulk;

/* All of a body that steps change. */
typedef struct plaza_body_motion {
    plaza_vec3 center;
    plaza_vec3 remainder; /* What rounding has left out of `center`. Far from the origin it can be many steps' moves. */
    plaza_quat rotation;
    plaza_vec3 velocity, spin, force, torque;
    uint32_t flags;
    plaza_bulk bulk;
    plaza_aabb bounds;    /* In the tree: where it may be in the next step, with some room. */
    float moved;          /* The most that any part has moved since its contacts were last looked at. */
    float obstacle_slack; /* How much further it may move before it must look for obstacles again. */
    float threat;         /* The most that an obstacle near it moves in the next step. */
    float depth;          /* The deepest that it is in an obstacle. */
    float wary_seconds;   /* For this long yet, every move of it is swept. */
    float still_seconds, squeezed_seconds;
    float confined_seconds; /* For this long, its moves have added up to next to nothing: to these. */
    plaza_vec3 confined_shift, confined_turn;
    plaza_vec3 asked; /* The velocity that a walker was last given. */
} plaza_body_motion;

typedef enum plaza_contact_list { PLAZA_WITH_OBSTACLES, PLAZA_WITH_BODIES, PLAZA_CONTACT_LISTS } plaza_contact_list;

typedef struct plaza_body {
    plaza_body_id id; /* 0 while it is free. */
    plaza_slot *slot;
    uint32_t type, layer;
    uint32_t meets; /* A bit for each layer. */
    plaza_body_motion now;

    /* These follow from `now`. */
    plaza_piece piece;    /* About the centre of mass. Of a compound, only its origin and axes. */
    plaza_vec3 lookahead; /* The part of the next step's move that contacts are found for beforehand. */
    float sweep;          /* The most that turning moves its surface in the next step. */
    bool is_convex, is_in_tree;

    uint32_t contacts[PLAZA_CONTACT_LISTS]; /* The first of each list, or 0. */
    uint32_t first_joint_end;               /* See plaza_joint_link. */
    uint32_t next, previous;                /* Round its island. In a free body, `next` is the next free one. */
    uint32_t solver_index;                  /* While it takes part in a step. */
    uint32_t parent,
        tally; /* While its island is being found: toward the island's lowest number, and there its size. */

    uint64_t user;
    float density, linear_damping, angular_damping, gravity_scale;
    float strength, mass; /* Above 0 for a walker. */
    struct plaza_vehicle *vehicle;
    plaza_aabb wheel_bounds; /* About the centre of mass. */
    struct plaza_destructible *destructible;
} plaza_body;

/* A manifold. It belongs to its dynamic body, or of two to the one with the lower number. That body's lists are in the
 * order of `key`, so the manifolds of one pair lie together. */
typedef struct plaza_contact {
    plaza_contact_constraint constraint;
    plaza_collider_id other;
    uint64_t other_user;
    uint32_t key; /* The other's number if it is a dynamic body, or else its slot in the world. */
    uint32_t next;
    float slack; /* How much further two dynamic bodies may move before the manifold must be made again. */
    uint8_t point_count;
    bool is_touching; /* The first manifold of a pair says whether its beginning has been reported. */
    bool is_on_mover; /* The other is an obstacle that can move. */
} plaza_contact;

/* Each body has a list of the joints' ends that are in it. An end is 1 + its joint's number times 2 + its side. */
typedef struct plaza_joint_link {
    plaza_joint_id id; /* 0 while it is free. */
    uint32_t generation;
    uint32_t bodies[2];    /* PLAZA_NO_BODY is the world. */
    uint32_t next_ends[2]; /* In a free joint, the first is the next free joint. */
    plaza_vec3 anchors[2]; /* The frames, within their bodies. */
    plaza_quat frames[2];
    float break_force, break_torque;
    bool collides, is_broken;
    uint64_t user;
    plaza_joint_constraint constraint;
} plaza_joint_link;

typedef struct plaza_collider_material {
    plaza_collider_id collider; /* Any other occupant of the slot has the default material. */
    plaza_material material;
    uint8_t friction_combine, restitution_combine;
} plaza_collider_material;

/* What a step knows of a body that takes part in it, by the body's index in the solver. */
typedef struct plaza_member {
    uint32_t island;  /* The first member of its island. */
    bool is_restless; /* In that first member: whether any body of the island keeps it awake. */
    bool is_lost;
    bool is_stopped, is_deflected; /* By continuous collision. A deflected body is a stopped one that keeps its turn. */
    plaza_vec3 shift;              /* Of a body that is stopped. */
} plaza_member;

struct plaza_dynamics {
    plaza_dynamics_config config;
    plaza_world *world;
    plaza_body_tree tree;
    plaza_collider_material *materials; /* By the world's slots. */

    /* In each pool, entries from `used` on have never been taken. */
    plaza_body *bodies;
    uint32_t bodies_used, body_count, free_body;
    uint64_t *awake; /* A bit for each enabled body that moves. */
    plaza_joint_link *joints;
    uint32_t joints_used, joint_count, free_joint;
    plaza_contact *contacts;
    uint32_t contacts_used, contact_count, free_contact;

    plaza_body_event *events;
    uint32_t event_capacity, event_count;
    uint32_t events_read, events_stale; /* The next step discards the events before either of these. */

    /* Of the step that is being taken: */
    int64_t from_us, to_us;
    uint32_t *stepping, stepping_count; /* The bodies that take part. */
    uint64_t *is_stepping;
    plaza_member *members;
    uint32_t *vehicles; /* The members that are vehicles, of those being solved. */
    bool has_overflowed;
    plaza_solver solver;
    plaza_narrow_phase narrow_phase;
    uint32_t *nearby; /* What a search of a tree has found. */
    uint32_t nearby_count, nearby_capacity;

    void *block;
    plaza_allocator allocator;
};

/* NULL if the id is stale, or is not a body's. */
static inline plaza_body *plaza_body_find(const plaza_dynamics *dynamics, plaza_body_id id) {
    const plaza_slot *slot = plaza_world_find(dynamics->world, id);
    return slot && slot->body ? &dynamics->bodies[slot->body - 1] : NULL;
}

static inline uint32_t plaza_body_number(const plaza_dynamics *dynamics, const plaza_body *body) {
    return (uint32_t)(body - dynamics->bodies);
}

static inline plaza_body *plaza_member_body(const plaza_dynamics *dynamics, uint32_t member) {
    return &dynamics->bodies[dynamics->stepping[member - 1]];
}

static inline bool plaza_body_is_enabled(const plaza_body *body) {
    return !(body->now.flags & PLAZA_BODY_DISABLED);
}

static inline bool plaza_body_is_walker(const plaza_body *body) {
    return body->strength > 0;
}

/* Every part of the body is within this distance of its centre of mass. */
static inline float plaza_body_size(const plaza_body *body) {
    return body->now.bulk.reach + body->now.bulk.radius;
}

/* A compensated sum, so that moves which are too small for the centre's floats still add up. */
static inline void plaza_body_shift(plaza_body_motion *now, plaza_vec3 shift) {
    plaza_vec3 whole = vec3_add(shift, now->remainder), center = vec3_add(now->center, whole);
    now->remainder = vec3_sub(whole, vec3_sub(center, now->center));
    now->center = center;
}

/* From A's centre of mass to B's. */
static inline plaza_vec3 plaza_body_offset(const plaza_body *a, const plaza_body *b) {
    return vec3_add(vec3_sub(b->now.center, a->now.center), vec3_sub(b->now.remainder, a->now.remainder));
}

static inline plaza_spatial plaza_body_velocity(const plaza_body *body) {
    return (plaza_spatial){body->now.velocity, .angular = body->now.spin};
}

#define PLAZA_DEFAULT_FRICTION 0.6F

static inline plaza_collider_material plaza_material_of(const plaza_dynamics *dynamics, plaza_collider_id id) {
    const plaza_collider_material *entry = &dynamics->materials[(uint32_t)id];
    return entry->collider == id ? *entry : (plaza_collider_material){id, .material.friction = PLAZA_DEFAULT_FRICTION};
}

static inline plaza_joint_link *plaza_joint_of_end(const plaza_dynamics *dynamics, uint32_t end) {
    return &dynamics->joints[(end - 1) / 2];
}

/* The number of the body at the joint's other end, or PLAZA_NO_BODY. */
static inline uint32_t plaza_body_across(const plaza_dynamics *dynamics, uint32_t end) {
    return plaza_joint_of_end(dynamics, end)->bodies[end % 2];
}

#define FOR_EACH_JOINT_END(end, dynamics, body)                                                                        \
    for (uint32_t end = (body)->first_joint_end; end;                                                                  \
         (end) = plaza_joint_of_end(dynamics, end)->next_ends[((end)-1) % 2])

/* NOLINTBEGIN(bugprone-macro-parentheses): it declares its arguments. */
#define FOR_EACH_CONTACT(contact, dynamics, first)                                                                     \
    for (plaza_contact *contact = &(dynamics)->contacts[first]; (contact) != (dynamics)->contacts;                     \
         (contact) = &(dynamics)->contacts[(contact)->next])
/* NOLINTEND(bugprone-macro-parentheses) */

#endif
