#include "loadtest/load/score.h"

#include <stdlib.h>

#include <string.h>

#include "sim/base/alloc.h"

enum {
    CLOSE = 4,
    CLOSE_AFTER_US = 2000000,
    KEPT_US = 1000000,
    NEAR = 24,
    SURVEYED = NEAR + 12, /* Some of the nearest may leave before the next survey. */
    SURVEY_US = 250000,
    GRACE_US = 1000000,
    LONGEST_UNSEEN_US = 3000000, /* A teleport is faster than any run. */
};
#define POP_DISTANCE 0.25F
#define MOVING_SPEED 0.5F
#define CLOSE_DISTANCE 3.0F

typedef struct plaza_seen_person {
    uint32_t serial;
    uint64_t drawn_in, near_in; /* The last frames in which the person was drawn, and was near. */
    uint64_t within_in;         /* The last frame in which the person was within CLOSE_DISTANCE, */
    int64_t within_us;          /* and since when. */
    int64_t delay_us;           /* As last drawn. */
    int64_t sampled_us;         /* The scorer's, if the person was drawn with a path then. */
    plaza_vec3 drawn_at;
    int64_t drawn_since_us;
    int64_t in_range_us;      /* Since when the person has been in range, or PLAZA_NEVER. */
    int64_t distant_until_us; /* Before then the person cannot come into range, and is not surveyed. */
    float distance;           /* During a survey. */
} seen_person;

bool plaza_scorer_init(plaza_scorer *scorer, const plaza_population *population) {
    *scorer = (plaza_scorer){.frame = 1, .surveyed_us = INT64_MIN};
    scorer->seen = plaza_alloc(NULL, population->capacity, sizeof *scorer->seen);
    scorer->candidates = plaza_alloc(NULL, population->capacity, sizeof *scorer->candidates);
    return scorer->seen && scorer->candidates;
}

void plaza_scorer_release(plaza_scorer *scorer) {
    plaza_free(NULL, scorer->seen);
    plaza_free(NULL, scorer->candidates);
    *scorer = (plaza_scorer){0};
}

typedef struct judgement {
    plaza_score *score;
    plaza_scorer *scorer;
    const plaza_population *population;
    const plaza_drawing *drawing;
    int64_t shown_us;
} judgement;

static void add(plaza_ratio *ratio, double value) {
    ratio->part += value;
    ratio->whole++;
}

static seen_person *seen_of(const judgement *j, const plaza_person *person) {
    seen_person *found = &j->scorer->seen[person - j->population->people];
    if (found->serial != person->serial) *found = (seen_person){.serial = person->serial, .in_range_us = PLAZA_NEVER};
    return found;
}

static plaza_vec3 position_of(const plaza_person *person, int64_t time_us) {
    return plaza_route_at(&person->route, PLAZA_MAX(time_us, person->entered_us)).pose.position;
}

static bool is_scored(const judgement *j, const plaza_person *person) {
    return person->route.traced || j->population->trace->count == 0;
}

/* The few smallest of many distances, in order. */
typedef struct shortlist {
    uint32_t count, capacity;
    struct {
        float distance;
        uint32_t index;
    } items[SURVEYED + 1];
} shortlist;

static void consider(shortlist *list, float distance, uint32_t index) {
    uint32_t at = list->count;
    for (; at > 0 && distance < list->items[at - 1].distance; at--) list->items[at] = list->items[at - 1];
    list->items[at].distance = distance;
    list->items[at].index = index;
    list->count += list->count < list->capacity;
}

/* By how much two distances can draw together in this time: two pairs of people, each at full speed. */
static float drift_in(const plaza_population *population, int64_t time_us) {
    return 4 * population->park.max_speed * plaza_seconds(time_us);
}

/* Looks at everyone, to count those in range and to find all who can be near before the next survey. */
static void survey(const judgement *j) {
    const plaza_population *population = j->population;
    const plaza_person *observer = j->drawing->observer;
    int64_t now_us = j->drawing->now_us, since_us = PLAZA_MAX(j->scorer->surveyed_us, observer->entered_us);
    plaza_vec3 here = position_of(observer, now_us), then = position_of(observer, j->shown_us);
    shortlist nearest = {.capacity = SURVEYED};
    uint32_t in_range = 0;
    for (const plaza_person *person = population->people; person < population->people + population->capacity;
         person++) {
        seen_person *noted = seen_of(j, person);
        if (noted->distant_until_us > now_us) continue;
        noted->distance = INFINITY;
        if (!person->serial || person == observer || person->room != observer->room || person->entered_us > now_us ||
            person->left_us < j->shown_us) {
            continue;
        }
        noted->distance = vec3_distance(position_of(person, j->shown_us), then);
        if (person->entered_us <= j->shown_us) consider(&nearest, noted->distance, 0);
        if (person->left_us < now_us) continue;
        float distance = vec3_distance(position_of(person, now_us), here);
        if (distance > population->server.view_radius) {
            float safe_s =
                (fminf(distance, noted->distance) - population->server.view_radius) / (2 * population->park.max_speed);
            noted->distant_until_us = now_us + (int64_t)fminf(safe_s * 1e6F, LONGEST_UNSEEN_US) - SURVEY_US;
            noted->in_range_us = PLAZA_NEVER;
            continue;
        }
        in_range++;
        if (noted->in_range_us == PLAZA_NEVER) noted->in_range_us = PLAZA_MAX(since_us, person->entered_us);
    }
    j->scorer->near_distance = nearest.count == SURVEYED ? nearest.items[SURVEYED - 1].distance : INFINITY;
    float reach = j->scorer->near_distance + drift_in(population, SURVEY_US);
    j->scorer->candidate_count = 0;
    for (uint32_t i = 0; i < population->capacity; i++) {
        if (j->scorer->seen[i].distance < reach) j->scorer->candidates[j->scorer->candidate_count++] = i;
    }
    add(&j->score->in_range, PLAZA_MIN(in_range, population->server.max_visible));
    j->scorer->surveyed_us = now_us;
}

static shortlist find_near(const judgement *j) {
    plaza_vec3 then = position_of(j->drawing->observer, j->shown_us);
    shortlist near = {.capacity = NEAR};
    float reach = j->scorer->near_distance +
                  drift_in(j->population, j->drawing->now_us - j->scorer->surveyed_us + PLAZA_FRAME_US);
    for (uint32_t i = 0; i < j->scorer->candidate_count; i++) {
        if (j->scorer->seen[j->scorer->candidates[i]].distance > reach) continue;
        const plaza_person *person = &j->population->people[j->scorer->candidates[i]];
        if (!plaza_person_is_present(person, j->shown_us)) continue;
        consider(&near, vec3_distance(position_of(person, j->shown_us), then), j->scorer->candidates[i]);
    }
    for (uint32_t i = 0; i < near.count; i++) {
        seen_of(j, &j->population->people[near.items[i].index])->near_in = j->scorer->frame;
    }
    return near;
}

/* A rider's true place is the one on its platform, which is drawn where it is now. */
static plaza_vec3 carried_to_now(const plaza_drawing *drawing, uint32_t platform, plaza_vec3 place, int64_t time_us) {
    if (!platform) return place;
    return plaza_motion_carry(plaza_client_park(drawing->client)->platforms[platform - 1].motion, place,
                              time_us + drawing->server_offset_us, drawing->now_us + drawing->server_offset_us);
}

static void judge_step(const judgement *j, const plaza_avatar *avatar, const seen_person *noted, float true_speed) {
    /* A frame that the tool itself drew late stands for several, and is allowed as much as they would have been. */
    int64_t gap_us = j->drawing->now_us - j->scorer->frame_us, frames = (gap_us + PLAZA_FRAME_US / 2) / PLAZA_FRAME_US;
    plaza_vec3 before = carried_to_now(j->drawing, avatar->pose.platform, noted->drawn_at, j->scorer->frame_us);
    float moved = vec3_distance(avatar->pose.position, before);
    j->score->pops += moved > POP_DISTANCE * (float)PLAZA_MAX(frames, 1);
    if (true_speed > MOVING_SPEED) add(&j->score->stalled, moved < 0.1F * true_speed * plaza_seconds(gap_us));
}

/* Follows a few avatars that begin near and moving. One that goes out of view early makes way for another. */
static void track(const judgement *j, const plaza_person *person, bool may_begin, plaza_vec3 truth, plaza_vec3 drawn) {
    const plaza_drawing *drawing = j->drawing;
    struct plaza_tracked *all = j->score->tracked;
    size_t at = 0;
    while (at < PLAZA_TRACKS && all[at].person != person) at++;
    if (at < PLAZA_TRACKS &&
        (all[at].observer != drawing->observer || drawing->now_us - all[at].drawn_us > SURVEY_US)) {
        return;
    }
    for (size_t i = 0; at == PLAZA_TRACKS && may_begin && i < PLAZA_TRACKS; i++) {
        if (j->score->tracks[i].count >= PLAZA_TRACK_POINTS / 2.0 ||
            (all[i].person && drawing->now_us - all[i].drawn_us <= SURVEY_US)) {
            continue;
        }
        all[at = i] = (struct plaza_tracked){drawing->observer, person, 0};
        j->score->tracks[at].count = 0;
    }
    if (at == PLAZA_TRACKS || j->score->tracks[at].count == PLAZA_TRACK_POINTS) return;
    plaza_track *points = &j->score->tracks[at];
    points->truth[(size_t)points->count] = (plaza_spot){truth.x, truth.z};
    points->drawn[(size_t)points->count++] = (plaza_spot){drawn.x, drawn.z};
    all[at].drawn_us = drawing->now_us;
}

/* The server moves someone before their client hears of it, so around that time there is no one truth. */
static bool is_teleporting(const plaza_person *person, int64_t time_us) {
    return person->teleported_us && llabs(time_us - person->teleported_us) < GRACE_US;
}

static void judge_avatar(const judgement *j, const plaza_avatar *avatar, const plaza_person *person) {
    plaza_score *score = j->score;
    seen_person *noted = seen_of(j, person);
    int64_t now_us = j->drawing->now_us;
    if (noted->drawn_in != j->scorer->frame - 1) noted->drawn_since_us = now_us;
    if (is_scored(j, person) && plaza_person_is_present(person, avatar->source_time_us) &&
        !is_teleporting(person, avatar->source_time_us)) {
        plaza_truth truth = plaza_route_at(&person->route, avatar->source_time_us);
        truth.pose.position =
            carried_to_now(j->drawing, avatar->pose.platform, truth.pose.position, avatar->source_time_us);
        bool near = noted->near_in == j->scorer->frame;
        plaza_histogram_add(near ? &score->error_cm : &score->far_error_cm,
                            100 * vec3_distance(avatar->pose.position, truth.pose.position));
        add(&score->delay_ms, (double)(now_us - avatar->source_time_us) * 1e-3);
        if (noted->drawn_in == j->scorer->frame - 1) judge_step(j, avatar, noted, truth.speed);
        if (near && plaza_person_is_present(person, now_us)) {
            add(&score->live_error_cm, 100 * vec3_distance(avatar->pose.position, position_of(person, now_us)));
        }
        const char *name = near ? plaza_client_avatar_name(j->drawing->client, avatar->id) : NULL;
        bool named = name && strcmp(name, person->name) == 0; /* The SDK gives it only with the whole outfit. */
        if (near) add(&score->named, named);
        if (near && now_us - noted->drawn_since_us >= GRACE_US) add(&score->named_in_time, named);
        if (score->tracks) {
            track(j, person, near && truth.speed > MOVING_SPEED, truth.pose.position, avatar->pose.position);
        }
    }
    noted->drawn_in = j->scorer->frame;
    noted->drawn_at = avatar->pose.position;
    noted->delay_us = now_us - avatar->source_time_us;
}

static void judge_closest(const judgement *j) {
    int64_t now_us = j->drawing->now_us;
    plaza_vec3 here = position_of(j->drawing->observer, now_us);
    float drift = drift_in(j->population, now_us - j->shown_us + now_us - j->scorer->surveyed_us) / 2;
    shortlist closest = {.capacity = CLOSE};
    for (uint32_t i = 0; i < j->scorer->candidate_count; i++) {
        uint32_t index = j->scorer->candidates[i];
        const plaza_person *person = &j->population->people[index];
        if (j->scorer->seen[index].distance > CLOSE_DISTANCE + drift || !plaza_person_is_present(person, now_us)) {
            continue;
        }
        float distance = vec3_distance(position_of(person, now_us), here);
        if (distance > CLOSE_DISTANCE) continue;
        seen_person *noted = seen_of(j, person);
        if (noted->within_in != j->scorer->frame - 1) noted->within_us = now_us;
        noted->within_in = j->scorer->frame;
        consider(&closest, distance, index);
    }
    for (uint32_t i = 0; i < closest.count; i++) {
        const seen_person *noted = &j->scorer->seen[closest.items[i].index];
        if (noted->drawn_in != j->scorer->frame || now_us - noted->within_us < CLOSE_AFTER_US) continue;
        add(&j->score->close_delay_ms, (double)noted->delay_us * 1e-3);
    }
}

/* Counts how many of those that were drawn with paths a second ago are still drawn, and notes the present ones. */
static void judge_keeping(const judgement *j) {
    plaza_scorer *scorer = j->scorer;
    const plaza_drawing *drawing = j->drawing;
    uint32_t kept = 0, with_paths = 0;
    for (const plaza_avatar *avatar = drawing->avatars; avatar < drawing->avatars + drawing->count; avatar++) {
        const plaza_person *person = plaza_population_find(j->population, drawing->observer->room, avatar->id);
        if (!person) continue;
        seen_person *noted = seen_of(j, person);
        kept += scorer->sampled_count && noted->sampled_us == scorer->sampled_us;
        if (avatar->flags & PLAZA_AVATAR_COARSE) continue;
        noted->sampled_us = drawing->now_us;
        with_paths++;
    }
    j->score->kept.part += kept;
    j->score->kept.whole += scorer->sampled_count;
    scorer->sampled_count = with_paths;
    scorer->sampled_us = drawing->now_us;
}

/* The mean of the times at which the avatars are shown, which differ little. With none drawn, it is the time that an
 * avatar would have. */
static int64_t time_shown(const plaza_population *population, const plaza_drawing *drawing) {
    if (population->plan->playback == PLAZA_PLAYBACK_LIVE) return drawing->now_us;
    int64_t delays_us = 0;
    for (uint32_t i = 0; i < drawing->count; i++) delays_us += drawing->now_us - drawing->avatars[i].source_time_us;
    if (drawing->count) return drawing->now_us - delays_us / drawing->count;
    plaza_client_info info;
    plaza_client_get_info(drawing->client, &info, sizeof info);
    return drawing->now_us - (int64_t)info.delay_ms * 1000;
}

void plaza_score_frame(plaza_score *score, plaza_scorer *scorer, const plaza_population *population,
                       const plaza_drawing *drawing) {
    const judgement j = {score, scorer, population, drawing, time_shown(population, drawing)};
    scorer->frame++;
    score->frames++;
    score->late_frames += scorer->frame_us && drawing->now_us - scorer->frame_us > PLAZA_FRAME_US * 3 / 2;
    add(&score->visible, drawing->count);
    if (scorer->surveyed_us <= drawing->now_us - SURVEY_US) survey(&j);

    shortlist near = find_near(&j);
    for (uint32_t i = 0; i < drawing->count; i++) {
        const plaza_person *person = plaza_population_find(population, drawing->observer->room, drawing->avatars[i].id);
        if (person && person->entered_us != PLAZA_NEVER) judge_avatar(&j, &drawing->avatars[i], person);
    }
    for (uint32_t i = 0; i < PLAZA_MIN(near.count, population->server.max_visible); i++) {
        const plaza_person *person = &population->people[near.items[i].index];
        const seen_person *noted = seen_of(&j, person);
        /* Each avatar has its own time shown. A close one that has left is played out sooner than the rest. */
        bool is_played_out = noted->drawn_in && person->left_us <= drawing->now_us - noted->delay_us;
        if (is_scored(&j, person) && noted->in_range_us < j.shown_us - GRACE_US && !is_played_out) {
            add(&score->missing, noted->drawn_in != scorer->frame);
        }
    }
    judge_closest(&j);
    if (scorer->sampled_us <= drawing->now_us - KEPT_US) judge_keeping(&j);
    const plaza_person *first = population->people;
    if (plaza_person_performs(population, first) && first != drawing->observer &&
        plaza_person_is_present(first, drawing->now_us)) {
        add(&score->performer_seen, scorer->seen->drawn_in == scorer->frame);
    }
    scorer->frame_us = drawing->now_us;
}
