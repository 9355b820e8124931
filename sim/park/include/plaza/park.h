/* A park as the server sent it: what a host needs to draw it, to name its places and to ask about its geometry. */
#ifndef PLAZA_PARK_H
#define PLAZA_PARK_H

#include <plaza/world.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { PLAZA_PARK_NAME_MAX = 63 }; /* Bytes in the name of a park or of anything in it. */

/* The `venue` of a fixture that belongs to none. */
#define PLAZA_NO_VENUE UINT32_MAX

typedef struct plaza_park plaza_park;

/* These structs only ever grow at their ends. Each getter takes the size that the caller was compiled with. */

typedef struct plaza_park_info {
    char name[PLAZA_PARK_NAME_MAX + 1];
    plaza_vec3 min, max;     /* The boundary. Its bottom is ground. */
    float max_speed;         /* Along the ground, in m/s. */
    float jump_height;       /* Of the built-in controller's jump, and the most that the server allows. */
    float avatar_radius;     /* The radius of the capsule that meets solids and zones. */
    float avatar_height;     /* The height of the capsule that meets solids and zones. */
    float step_height;       /* The highest step that an avatar can walk up. */
    float slope_limit;       /* The steepest slope that an avatar can walk up, in radians. */
    float gravity;           /* In m/s each second. */
    uint32_t can_fly;        /* 1 if the server lets avatars stay in the air. */
    uint32_t enter_anywhere; /* 1 if a client may choose where it enters. */
    uint32_t venue_count, platform_count, fixture_count;
    uint32_t revision;       /* Counts the changes to fixtures since the server started. */
    uint32_t missing_meshes; /* Meshes that have yet to arrive. */
} plaza_park_info;

typedef struct plaza_venue {
    char name[PLAZA_PARK_NAME_MAX + 1];
    plaza_vec3 position;
    float yaw;
} plaza_venue;

/* A lift, a door or a roundabout. Platforms are numbered from 1. */
typedef struct plaza_platform {
    char name[PLAZA_PARK_NAME_MAX + 1];
    /* plaza_world_locate, at the server's time, gives the transform from where the platform is at rest to where it is
     * then. */
    plaza_collider_id group;
} plaza_platform;

enum {
    PLAZA_FIXTURE_REMOVED = 0, /* The fixture keeps its name until its index is used again. */
    PLAZA_FIXTURE_SOLID = 1,
    PLAZA_FIXTURE_ZONE = 2 /* The server tells a client when its avatar enters and leaves the zone. */
};

/* One collider of the park. */
typedef struct plaza_fixture {
    char name[PLAZA_PARK_NAME_MAX + 1]; /* May be empty, and need not be unique. */
    plaza_collider_id collider;         /* 0 while its mesh has not arrived. Its `user` is the fixture's index. */
    plaza_vec3 min, max;                /* Its bounds, at rest. */
    uint32_t kind;
    uint32_t venue;    /* An index, or PLAZA_NO_VENUE. */
    uint32_t platform; /* The platform that it moves with, or 0. */
    uint32_t revision; /* The park's revision when this fixture last changed. */
    uint32_t key;      /* From 1 to 30 for a gate, which is a solid that is open to those who have that key. Else 0. */
    uint32_t mode;     /* The PLAZA_MODE_* that a zone gives. */
} plaza_fixture;

enum {
    PLAZA_MODE_WALK = 0,
    PLAZA_MODE_CLIMB = 1,
    PLAZA_MODE_SWIM = 2,
    PLAZA_MODE_FLY = 3,
    PLAZA_MODE_STILL = 4 /* Held: the avatar falls and rides platforms, but goes nowhere by itself. */
};

/* How one avatar may move: the park's limits, as the rules and the zones that it is in have changed them. */
typedef struct plaza_movement {
    float max_speed, jump_height, gravity;
    float scale;   /* Of the avatar's radius and height. */
    uint32_t mode; /* PLAZA_MODE_*. */
    /* Bit n is set if gates with key n are open. That is their layer, so ~keys is the `layers` of what stops it. */
    uint32_t keys;
} plaza_movement;

PLAZA_API void plaza_park_get_info(const plaza_park *park, plaza_park_info *info, uint32_t size);

/* Each returns 1, or 0 without writing if there is no such thing. */
PLAZA_API int32_t plaza_park_get_venue(const plaza_park *park, uint32_t index, plaza_venue *venue, uint32_t size);
PLAZA_API int32_t plaza_park_get_fixture(const plaza_park *park, uint32_t index, plaza_fixture *fixture, uint32_t size);
PLAZA_API int32_t plaza_park_get_platform(const plaza_park *park, uint32_t number, plaza_platform *platform,
                                          uint32_t size);

/* The park's world, for <plaza/query.h>, and for controllers of the host's own. Its time is the server's. */
PLAZA_API const plaza_world *plaza_park_world(const plaza_park *park);

#ifdef __cplusplus
}
#endif

#endif
