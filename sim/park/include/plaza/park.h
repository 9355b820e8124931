/* A park as the server sent it: what a host needs to draw it and to name its places. */
#ifndef PLAZA_PARK_H
#define PLAZA_PARK_H

#include <plaza/base.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { PLAZA_PARK_NAME_MAX = 63 }; /* Bytes in the name of a park, a venue or a zone. */

/* The `venue` of a solid or a zone that belongs to none. */
#define PLAZA_NO_VENUE UINT32_MAX

typedef struct plaza_park plaza_park;

/* These structs only ever grow at their ends. Each getter takes the size that the caller was compiled with. */

typedef struct plaza_park_info {
    char name[PLAZA_PARK_NAME_MAX + 1];
    plaza_vec3 min, max;     /* The boundary. The ground lies at min.y. */
    float max_speed;         /* Along the ground, in m/s. */
    float jump_height;       /* Of the built-in controller's jump. */
    float avatar_radius;     /* Of the capsule that meets solids and zones. */
    float avatar_height;     /* Of the same capsule. */
    uint32_t enter_anywhere; /* 1 if a client may choose where it enters. */
    uint32_t venue_count, solid_count, zone_count;
} plaza_park_info;

typedef struct plaza_venue {
    char name[PLAZA_PARK_NAME_MAX + 1];
    plaza_vec3 position;
    float yaw;
} plaza_venue;

typedef struct plaza_solid {
    plaza_box box;
    uint32_t venue; /* An index, or PLAZA_NO_VENUE. */
} plaza_solid;

/* A hot zone: the server tells a client when its avatar enters and leaves one. */
typedef struct plaza_zone {
    char name[PLAZA_PARK_NAME_MAX + 1];
    plaza_box box;
    uint32_t venue; /* An index, or PLAZA_NO_VENUE. */
} plaza_zone;

PLAZA_API void plaza_park_get_info(const plaza_park *park, plaza_park_info *info, uint32_t size);

/* Each returns 1, or 0 without writing when the index is past the end. */
PLAZA_API int32_t plaza_park_get_venue(const plaza_park *park, uint32_t index, plaza_venue *venue, uint32_t size);
PLAZA_API int32_t plaza_park_get_solid(const plaza_park *park, uint32_t index, plaza_solid *solid, uint32_t size);
PLAZA_API int32_t plaza_park_get_zone(const plaza_park *park, uint32_t index, plaza_zone *zone, uint32_t size);

#ifdef __cplusplus
}
#endif

#endif
