/* Whom one viewer sees, and what it has yet to acknowledge about each of them.
 *
 * A view holds the nearest avatars within a radius, up to a limit. An avatar keeps its place until it is a quarter of
 * the limit further down the ranking, and for five seconds in any case, unless one of the very nearest needs it. */
#ifndef PLAZA_VIEW_H
#define PLAZA_VIEW_H

#include "server/core/crowd.h"

enum { PLAZA_NEAR = 32 }; /* These always get in, and get whole paths. */

typedef struct plaza_sighting {
    uint32_t slot, generation;
    uint32_t entered_ms;
    uint32_t sent_ms; /* The newest sample that was sent as part of a path. */
    uint32_t told_in; /* Every snapshot from this one on has carried what is pending; 0 if the last one did not. */
    uint8_t news;     /* The avatar's count of news, when last looked at. */
    bool pending : 1; /* Something must be repeated until it is acknowledged. */
    bool known : 1;   /* The viewer has acknowledged the arrival. */
    bool on_path : 1; /* The last record was a path. */
    bool departing : 1;
    bool ranked : 1; /* During an update: it is among the nearest. */
} plaza_sighting;

typedef struct plaza_view {
    plaza_sighting *sightings;
    uint32_t count, capacity;
    float search_hint;
} plaza_view;

/* Working memory that all the views of a room share, and the result of the latest update. */
typedef struct plaza_view_scratch {
    uint16_t *index_of_slot; /* One more than the slot's index in the view, or 0. All zero between snapshots. */
    plaza_sighting **visible; /* Nearest first. */
    plaza_sighting **departing;
    uint32_t visible_count, departing_count;
} plaza_view_scratch;

typedef struct plaza_view_request {
    uint32_t own_slot;
    uint32_t limit;
    float radius;
    uint32_t acknowledged; /* The newest snapshot that the viewer has whole. */
    int64_t now_ms;
} plaza_view_request;

/* How many sightings a view needs room for: departures hold theirs until they are acknowledged. */
static inline uint32_t plaza_view_capacity(uint32_t limit) {
    return limit + limit / 2 + PLAZA_NEAR;
}

/* How far down the ranking an update looks, the viewer included. */
static inline uint32_t plaza_view_neighbours(uint32_t limit) {
    return limit + limit / 4 + 2;
}

/* Brings the view up to date, and lists it in `scratch` until plaza_view_finish. */
void plaza_view_update(plaza_view *view, plaza_view_scratch *scratch, plaza_crowd *crowd,
                       const plaza_view_request *request);
void plaza_view_finish(const plaza_view *view, plaza_view_scratch *scratch);

#endif
