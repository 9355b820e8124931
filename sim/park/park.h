/* A park's memory. A reader creates one, adds to it and finishes it; after that only its fixtures change. */
#ifndef PLAZA_PARK_INTERNAL_H
#define PLAZA_PARK_INTERNAL_H

#include <plaza/park.h>

#include "sim/base/hash_index.h"
#include "sim/base/status.h"
#include "sim/controller/walker.h"
#include "sim/park/patch.h"
#include "sim/park/physics.h"

enum {
    PLAZA_PARK_MAX_ITEMS = 20000, /* The most venues, and the most spawn points. */
    PLAZA_PARK_MAX_FIXTURES = 200000,
    PLAZA_PARK_MAX_SHAPES = 400000, /* More than PLAZA_PARK_MAX_FIXTURES, since a compound zone has several shapes. */
    PLAZA_PARK_MAX_PLATFORMS = 1000,
    PLAZA_PARK_MAX_TRIANGLES = 4000000, /* An instance adds no triangles. */
    PLAZA_PARK_SPARE_FIXTURES = 1024,   /* Fixtures that can be added while the park runs. */
    PLAZA_PARK_REACH = 16000,           /* Metres from the origin. Within it a float resolves a millimetre. */
    PLAZA_RULE_FIXTURES = 1024,         /* Those that a room's rules can add, beyond the spare ones. */
    PLAZA_PARK_PROXIES = 64,            /* Colliders that stand for bodies in a client's park. */
    PLAZA_PATCH_LAYER = 1,              /* Of the zones that have a patch. */
    PLAZA_PROXY_LAYER = 31,
    PLAZA_PARK_RECENT_CHANGES = 256,
};

/* Every park's first shapes. With a transform they make any shape of their kind, so such a fixture needs no
 * geometry. */
enum {
    PLAZA_UNIT_BOX,      /* With sides of 1. */
    PLAZA_UNIT_SPHERE,   /* Of radius 1. */
    PLAZA_UNIT_CAPSULE,  /* Of radius 1, with 1 between the centres of its caps. */
    PLAZA_UNIT_CYLINDER, /* Of radius 1 and height 1. */
    PLAZA_UNIT_SHAPES,
};

typedef struct plaza_spawn {
    plaza_vec3 position;
    float yaw;
    float radius;  /* People are scattered over this disc. */
    uint32_t node; /* The node of the model that it came from, counted from 1, or 0. */
    /* The spawn point was made for another engine, so the park's own spawn points come first, and it is no error if
     * this one has no room. */
    bool is_hint;
} plaza_spawn;

/* Fixtures, counted from 1, that are linked through their `previous` and `next`. Zeroed, it is empty. */
typedef struct plaza_fixture_list {
    uint32_t first, last;
} plaza_fixture_list;

typedef struct plaza_park_shape {
    plaza_shape *shape; /* NULL for a mesh that has not arrived. */
    plaza_aabb bounds;
    plaza_fixture_list waiting; /* The fixtures that wait for the mesh to arrive. */
} plaza_park_shape;

/* All that defines a fixture. */
typedef struct plaza_fixture_spec {
    char name[PLAZA_PARK_NAME_MAX + 1];
    plaza_transform transform;
    uint32_t kind, shape, venue, platform;
    uint32_t key;               /* Of a gate, or 0. */
    plaza_park_surface surface; /* Of a solid. */
    plaza_patch patch;          /* Of a zone. */
} plaza_fixture_spec;

typedef struct plaza_park_fixture {
    plaza_fixture_spec spec;
    plaza_collider_id collider;
    plaza_aabb reach;        /* Its bounds, wherever its platform takes it. */
    uint32_t revision, born; /* The park's revisions at its last change, and when it got its collider. */
    uint32_t previous, next; /* Among the removed fixtures, or those that wait for its mesh. */
    /* Counted from 1, or 0. A solid stands for this body where bodies are not simulated, and a zone moves with it where
     * they are. */
    uint32_t body;
} plaza_park_fixture;

typedef struct plaza_park_platform {
    plaza_platform platform;
    plaza_motion *motion;
    plaza_aabb bounds;       /* The bounds of all that the platform has ever carried, at rest. */
    plaza_speeds top_speeds; /* The highest that it has had. */
    uint32_t revision;       /* The park's revision when its schedule last changed. */
} plaza_park_platform;

/* What a change has taken away. A client that has yet to hear of the change still goes by this. */
typedef struct plaza_lapse {
    plaza_aabb reach;
    bool was_solid;
    plaza_patch patch;
    plaza_speeds speeds; /* Of a platform. */
} plaza_lapse;

/* A park as it goes to clients: an encoded Park, and then each of its meshes. */
typedef struct plaza_content {
    uint8_t *bytes;
    uint32_t size, park_size;
    uint64_t park_hash;
    uint32_t revision;
} plaza_content;

struct plaza_park {
    plaza_allocator allocator;
    plaza_park_info info;
    plaza_controller_config avatar;
    plaza_walker walker; /* The avatar's walker, ready for use at time 0. */
    plaza_venue *venues;
    plaza_park_platform *platforms;
    plaza_park_fixture *fixtures;
    plaza_park_shape *shapes;
    plaza_spawn *spawns; /* Only the server knows the spawn points. */
    plaza_park_physics physics;
    uint32_t shape_count, spawn_count, triangle_count;
    uint32_t fixture_limit; /* Set this before finishing to override the usual number of spare fixtures. */
    /* A reader only counts what it would add, and makes no geometry, so that a park which is past a limit is refused
     * before the slow work. Such a park cannot be finished. */
    bool is_dry_run;
    struct {
        uint32_t venues, platforms, fixtures, shapes, spawns;
    } capacity;
    plaza_hash_index venue_names;
    uint32_t *first_zones; /* Each venue's first zone, counted from 1. Filled on demand. */
    bool first_zones_are_current;
    plaza_fixture_list removed; /* In the order of their removal. */
    plaza_content content;      /* Only on a server, whose rooms share it. */
    struct {
        char *text; /* What the park's readers have made of their files, in lines, or NULL. */
        uint32_t size, capacity;
    } notes;
    plaza_world *world;
    bool has_patches; /* Some zone has, or has had, a patch. */
    uint32_t key_count;
    char keys[PLAZA_GATE_KEYS][PLAZA_PARK_NAME_MAX + 1]; /* The name of key 1 comes first. Only the server has them. */
    plaza_lapse *lapses;     /* Of the recent changes, by revision. Made by the first change. */
    plaza_aabb ever_vacated; /* Bounds every place that a solid or a patch has ever vacated. Set by the first change. */
};

/* ---- Building a park */

/* The new park has the unit shapes and the default limits, and no name or boundary. */
plaza_status plaza_park_create(const plaza_allocator *allocator, plaza_park **out, plaza_error *error);
void plaza_park_destroy(plaza_park *park);

/* Takes over the reference, even on failure. A NULL shape is a mesh with these bounds that will come later. */
plaza_status plaza_park_add_shape(plaza_park *park, plaza_shape *shape, plaza_aabb bounds, plaza_error *error);
plaza_status plaza_park_add_venue(plaza_park *park, const plaza_venue *venue, plaza_error *error);
plaza_status plaza_park_add_spawn(plaza_park *park, plaza_spawn spawn, plaza_error *error);
plaza_status plaza_park_add_platform(plaza_park *park, const char *name, plaza_axle axle,
                                     const plaza_keyframe *keyframes, uint32_t count, plaza_error *error);
plaza_status plaza_park_add_fixture(plaza_park *park, const plaza_fixture_spec *spec, plaza_error *error);

/* The number of the key with this name, which is added if it is new. 0 if there is no room for it. */
uint32_t plaza_park_name_key(plaza_park *park, const char *name);

plaza_status plaza_park_add_material(plaza_park *park, plaza_park_material material, plaza_error *error);
plaza_status plaza_park_add_body(plaza_park *park, const plaza_park_body *body, plaza_error *error);
plaza_status plaza_park_add_joint(plaza_park *park, const plaza_park_joint *joint, plaza_error *error);

/* Makes the newest fixture a part of the body with this number. `within` places its shape in the body. */
plaza_status plaza_park_add_body_part(plaza_park *park, uint32_t body, const plaza_transform *within,
                                      bool continues_mesh, plaza_error *error);

/* Adds a line to the park's notes, if there is the memory. */
PLAZA_PRINTF(2) void plaza_park_note(plaza_park *park, const char *format, ...);

/* Checks that the park can be simulated, and builds its world. */
plaza_status plaza_park_finish(plaza_park *park, plaza_error *error);

/* The last step of plaza_park_finish: gives every fixture its collider. */
plaza_status plaza_park_place_fixtures(plaza_park *park, plaza_error *error);

/* A finished park with the same contents and revisions, which shares the shapes. It has no content to send, and no
 * spawn points. */
plaza_status plaza_park_copy(const plaza_park *park, uint32_t fixture_limit, plaza_park **out, plaza_error *error);

/* ---- Changing a finished park */

/* Takes over the reference, even on failure. */
plaza_status plaza_park_supply_mesh(plaza_park *park, uint32_t shape, plaza_shape *mesh, plaza_error *error);

/* Adds, changes or removes the fixture with this index, as of this revision. A failure changes nothing. */
plaza_status plaza_park_set_fixture(plaza_park *park, uint32_t index, const plaza_fixture_spec *spec, uint32_t revision,
                                    plaza_error *error);

/* Reschedules a platform, as of this revision. */
plaza_status plaza_park_schedule(plaza_park *park, uint32_t platform, const plaza_schedule *schedule, uint32_t revision,
                                 plaza_error *error);

plaza_status plaza_park_check_fixture(const plaza_park *park, const plaza_fixture_spec *spec, plaza_error *error);

/* The index for a new fixture: one that has never been used, else the one that has been free longest, else
 * the limit. */
uint32_t plaza_park_free_fixture(const plaza_park *park);

/* ---- Reading */

/* The index of the venue with this name, or PLAZA_NO_VENUE. */
uint32_t plaza_park_find_venue(const plaza_park *park, const char *name);

/* The venue's zone with the lowest index, or NULL. */
const plaza_park_fixture *plaza_park_first_zone(plaza_park *park, uint32_t venue);

plaza_aabb plaza_park_fixture_bounds(const plaza_park *park, const plaza_fixture_spec *spec);

/* The revision at which a fixture, or the way that it moves, last changed. */
static inline uint32_t plaza_park_revision_of(const plaza_park *park, const plaza_park_fixture *fixture) {
    uint32_t platform = fixture->spec.platform;
    return platform ? PLAZA_MAX(fixture->revision, park->platforms[platform - 1].revision) : fixture->revision;
}

/* How many of the changes since this revision are remembered, and each of them, with the newest at age 0. */
static inline uint32_t plaza_park_lapse_count(const plaza_park *park, uint32_t revision) {
    return revision < park->info.revision ? PLAZA_MIN(park->info.revision - revision, PLAZA_PARK_RECENT_CHANGES) : 0;
}

static inline const plaza_lapse *plaza_park_lapse(const plaza_park *park, uint32_t age) {
    return &park->lapses[(park->info.revision - age) % PLAZA_PARK_RECENT_CHANGES];
}

/* The layers of the fixtures that stop someone who has these keys. */
static inline uint32_t plaza_solid_layers(uint32_t keys) {
    return ~keys & ~(1U << PLAZA_PROXY_LAYER);
}

static inline plaza_aabb plaza_park_boundary(const plaza_park *park) {
    return (plaza_aabb){park->info.min, park->info.max};
}

static inline plaza_walker plaza_park_walker(const plaza_park *park, int64_t time_us) {
    plaza_walker walker = park->walker;
    walker.scope.filter.time_us = time_us;
    return walker;
}

/* Platform 0, and any that the park lacks, never moves. */
static inline plaza_drift plaza_park_drift(const plaza_park *park, uint32_t platform, int64_t time_us) {
    bool moves = platform > 0 && platform <= park->info.platform_count;
    return moves ? plaza_motion_at(park->platforms[platform - 1].motion, time_us) : PLAZA_NO_DRIFT;
}

/* The platform that a collider of the park's world belongs to, or 0. */
static inline uint32_t plaza_park_platform_of(const plaza_park *park, plaza_collider_id collider) {
    const plaza_slot *slot = plaza_world_find(park->world, collider);
    return slot && slot->collider.layer != PLAZA_PROXY_LAYER ? park->fixtures[slot->collider.user].spec.platform : 0;
}

#endif
