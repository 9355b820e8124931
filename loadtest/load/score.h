/* Judges what observers draw against what the others truly did. docs/load-testing.md defines each measure. */
#ifndef PLAZA_SCORE_H
#define PLAZA_SCORE_H

#include "loadtest/load/population.h"
#include "loadtest/report/recording.h"

enum { PLAZA_FRAME_US = 16667 };

/* Summed over all observers. A zeroed score is empty. */
typedef struct plaza_score {
    plaza_histogram error_cm, far_error_cm; /* At the time shown. */
    plaza_ratio live_error_cm, delay_ms, visible, in_range, missing, stalled, named, named_in_time, update_us;
    plaza_ratio close_delay_ms, kept, performer_seen, crowd_error;
    plaza_ratio crowd_bytes; /* Over observers' seconds. */
    uint64_t pops, frames, late_frames;
    plaza_histogram body_error_cm, drive_correction_cm, contact_gap_ms;
    plaza_ratio bodies_awake;  /* Over steps. */
    double body_rest_error_cm; /* The largest. */
    uint64_t bodies_at_rest;
    plaza_track *tracks; /* Optional: PLAZA_TRACKS of them, to be filled. */
    struct plaza_tracked {
        const plaza_person *observer, *person;
        int64_t drawn_us;
    } tracked[PLAZA_TRACKS];
} plaza_score;

/* What one observer remembers from frame to frame. */
typedef struct plaza_scorer {
    struct plaza_seen_person *seen; /* One for each record of the population. */
    uint32_t *candidates, candidate_count;
    float near_distance; /* At the last survey, of the last person who could soon be near. */
    uint64_t frame;
    int64_t frame_us, surveyed_us;
    int64_t sampled_us; /* When those drawn with paths were last noted. */
    uint32_t sampled_count;
} plaza_scorer;

typedef struct plaza_drawing {
    const plaza_client *client;
    const plaza_person *observer;
    const plaza_avatar *avatars;
    uint32_t count;
    int64_t now_us;
    int64_t server_offset_us;
} plaza_drawing;

/* Returns false when out of memory. Either way, plaza_scorer_release must follow. */
bool plaza_scorer_init(plaza_scorer *scorer, const plaza_population *population);
void plaza_scorer_release(plaza_scorer *scorer);

void plaza_score_frame(plaza_score *score, plaza_scorer *scorer, const plaza_population *population,
                       const plaza_drawing *drawing);

#endif
