#include "client-sdk/core/playback.h"

#include "protocol/messages.h"

enum {
    BRIEF_US = 250000, /* How long a prediction runs beyond what the network's delay explains. */
    /* An older sample means that the avatar's connection is down, which no delay should wait for. */
    OLDEST_AGE_US = 700000,
    AGE_LENIENCE_US = 20000, /* So short a prediction is as good as data. */
    CLOSE_MARGIN_US = 8000,  /* The longest wait decays before it comes round again. */
    LINGER_US = 50000,       /* How long a leaving avatar is shown past its last sample, to cover the clocks' error. */
    /* An avatar jumps once a prediction has kept it on the wrong side of a wall this long. */
    LONGEST_BLOCK_US = 1000000,
};
#define DELAY_SLEW 0.07F /* With the clock's own slew, the shown time advances at 0.91 to 1.09 times real time. */
#define TIER_SLEW (PLAZA_TIER_SLEW_PERCENT / 100.0F)
#define AGE_DECAY 0.04F
#define BLEND_SECONDS 0.06F
#define DRAWN_SPEED 14.0F /* Motion and blending together stay below this, unless motion alone nearly reaches it. */
#define LEAST_BLEND_SPEED 2.0F
#define LONGEST_GLIDE 25.0F
#define LONGEST_SNAP_GLIDE 0.5F

static const plaza_sample *last_sample(const plaza_playback *playback) {
    return &playback->curve.samples[playback->curve.count - 1];
}

/* Newer samples have come for a close avatar. Its samples are drawn so soon that a guess would show in every turn, so
 * there is no lenience. */
static void note_wait(plaza_playback *playback, int64_t former_ms, int64_t awaited_us) {
    int64_t starved_us = awaited_us - former_ms * 1000 + CLOSE_MARGIN_US;
    if (playback->tier == PLAZA_AVATAR_CLOSE && starved_us < OLDEST_AGE_US) {
        playback->starved_us = PLAZA_MAX(playback->starved_us, starved_us);
    }
}

static void note_age(plaza_playback *playback, int64_t age_us) {
    if (age_us < OLDEST_AGE_US) playback->age_us = PLAZA_MAX(playback->age_us, age_us);
}

void plaza_playback_note_tracked(plaza_playback *playback, int64_t former_ms, int64_t newest_ms, int64_t sent_us,
                                 int64_t awaited_us) {
    note_wait(playback, former_ms, awaited_us);
    note_age(playback, sent_us - newest_ms * 1000);
}

void plaza_playback_add(plaza_playback *playback, const plaza_path *record, int64_t sent_us, int64_t awaited_us) {
    playback->changed = true;
    if (playback->curve.count && sent_us < playback->sent_us) {
        plaza_curve_merge_late(&playback->curve, record);
        return;
    }
    playback->sent_us = sent_us;
    const plaza_sample *newest = &record->samples[record->count - 1];
    if (playback->curve.count && !last_sample(playback)->resting && newest->time_ms > last_sample(playback)->time_ms) {
        note_wait(playback, last_sample(playback)->time_ms, awaited_us);
    }
    plaza_curve_merge(&playback->curve, record);
    if (!last_sample(playback)->resting) {
        note_age(playback, sent_us - last_sample(playback)->time_ms * 1000 - AGE_LENIENCE_US);
    }
}

void plaza_playback_set_tier(plaza_playback *playback, uint32_t tier) {
    playback->changes_tier |= tier != playback->tier;
    playback->tier = tier;
}

static plaza_curve_point point_at(const plaza_playback *playback, const plaza_playback_frame *frame) {
    plaza_curve_point point =
        plaza_curve_at(&playback->curve, frame->codec, frame->park, playback->shown_us, playback->horizon_us);
    if (point.pose.platform) {
        float yaw = point.pose.yaw;
        point.pose = plaza_park_pose_in_motion(frame->park, point.pose, playback->drawn_us);
        point.velocity = vec3_turn(point.velocity, sinf(point.pose.yaw - yaw), cosf(point.pose.yaw - yaw));
    }
    return point;
}

static void absorb(plaza_playback *playback, const plaza_pose *expected, const plaza_pose *found) {
    playback->error = vec3_add(playback->error, vec3_sub(expected->position, found->position));
    playback->yaw_error = plaza_wrap_angle(playback->yaw_error + expected->yaw - found->yaw);
}

/* The avatar is shown late and its platform is not. One that boards or leaves would therefore jump by the platform's
 * travel over the delay. */
static void absorb_boarding(plaza_playback *playback, const plaza_park *park, uint32_t former) {
    plaza_pose pose = plaza_park_pose_at_rest(park, playback->point.pose, playback->drawn_us);
    pose = plaza_park_pose_in_motion(park, pose, playback->shown_us);
    pose.platform = former;
    pose = plaza_park_pose_at_rest(park, pose, playback->shown_us);
    pose = plaza_park_pose_in_motion(park, pose, playback->drawn_us);
    absorb(playback, &pose, &playback->point.pose);
}

/* The curve, or the place on it, has changed under the avatar. The difference becomes an error to be blended away. */
static void absorb_change(plaza_playback *playback, const plaza_playback_frame *frame) {
    plaza_curve_point now = point_at(playback, frame);
    if (now.teleport_count != playback->point.teleport_count) return;
    absorb(playback, &playback->point.pose, &now.pose);
    playback->point.pose.platform = now.pose.platform;
}

/* How fast the curve takes the avatar, with all that its platform may add. */
static float motion_of(const plaza_curve_point *point, const plaza_park *park) {
    plaza_speeds carried =
        point->pose.platform ? park->platforms[point->pose.platform - 1].top_speeds : (plaza_speeds){0};
    return vec3_length(point->velocity) * (1 + TIER_SLEW) + carried.level + carried.vertical;
}

static void blend_error_away(plaza_playback *playback, const plaza_park *park, float seconds) {
    if (playback->yaw_error == 0 && vec3_equal(playback->error, vec3(0, 0, 0))) return;
    float share = 1 - expf(-seconds / BLEND_SECONDS);
    float speed = fmaxf(DRAWN_SPEED - motion_of(&playback->point, park), LEAST_BLEND_SPEED);
    playback->error = vec3_sub(playback->error, vec3_limit(vec3_scale(playback->error, share), speed * seconds));
    playback->yaw_error *= 1 - share;
    if (vec3_length(playback->error) < 0.001F) playback->error = vec3(0, 0, 0);
    if (fabsf(playback->yaw_error) < 0.001F) playback->yaw_error = 0;
}

/* A guess over rough ground can leap from one frame to the next, as it finds a step or a ledge. And although it keeps
 * out of solids, the blend from one guess to the next could cross one. */
static void steady_guess(plaza_playback *playback, const plaza_playback_frame *frame, plaza_vec3 before, bool is_live) {
    const plaza_park *park = frame->park;
    const plaza_curve_point *point = &playback->point;
    float reach = fmaxf(DRAWN_SPEED, motion_of(point, park) + LEAST_BLEND_SPEED) * plaza_seconds(frame->elapsed_us);
    plaza_vec3 target = point->pose.position, step = vec3_sub(vec3_add(target, playback->error), before);
    bool limited = vec3_length(step) > reach;
    if (limited) step = vec3_limit(step, reach);
    bool blocked = is_live && !plaza_park_is_clear(park, before, vec3_add(before, step));
    /* Someone small or seated can truly be where an avatar of the usual size has no room. */
    if (blocked && !point->predicted) blocked = plaza_park_has_room(park, target);
    if (blocked) {
        step = vec3_sub(plaza_slide(park, frame->server_us, before, step, false), before);
        /* Sliding goes up a step all at once. Rising first is as clear a way. */
        if (vec3_length(step) > reach) step = step.y > 0 ? vec3(0, fminf(step.y, reach), 0) : vec3_limit(step, reach);
    }
    if (limited || blocked) playback->error = vec3_sub(vec3_add(before, step), target);
    if (!blocked) playback->blocked_us = 0;
    if (blocked && vec3_length(playback->error) > LONGEST_SNAP_GLIDE) playback->blocked_us += frame->elapsed_us;
}

/* How far behind the present this avatar's samples can be counted on. */
static int64_t delay_needed_us(plaza_playback *playback, const plaza_playback_frame *frame) {
    int64_t decay_us = (int64_t)((float)frame->elapsed_us * AGE_DECAY);
    playback->age_us -= PLAZA_MIN(playback->age_us, decay_us);
    playback->starved_us -= PLAZA_MIN(playback->starved_us, decay_us);
    int64_t usual_us = frame->network_delay_us + PLAZA_MAX(playback->age_us, frame->usual_age_us);
    if (playback->tier != PLAZA_AVATAR_CLOSE) return usual_us;
    return PLAZA_MIN(PLAZA_MAX(playback->starved_us, frame->close_delay_us), usual_us);
}

/* Sets the delay and the horizon for this frame, and absorbs whatever they and new data change. */
static void retime(plaza_playback *playback, const plaza_playback_frame *frame, uint32_t mode) {
    int64_t behind_us = delay_needed_us(playback, frame);
    int64_t wanted_us =
        playback->tier == PLAZA_AVATAR_PERFORMER ? PLAZA_MAX(behind_us, frame->stage_delay_us) : behind_us;
    if (mode == PLAZA_PLAYBACK_LIVE) wanted_us = 0;
    bool restart = !playback->shown || frame->snap || mode != playback->mode;
    int64_t slew_us = (int64_t)((float)frame->elapsed_us * (playback->changes_tier ? TIER_SLEW : DELAY_SLEW));
    int64_t change_us = wanted_us - playback->delay_us;
    playback->delay_us += restart ? change_us : plaza_clamp(change_us, -slew_us, slew_us);
    playback->changes_tier &= playback->delay_us != wanted_us;
    playback->mode = mode;
    if (!restart && !playback->changed) return;

    if (restart) playback->shown_us = frame->server_us - frame->elapsed_us - playback->delay_us;
    playback->horizon_us = PLAZA_MAX(behind_us - wanted_us, 0) + BRIEF_US;
    playback->changed = false;
    if (playback->shown) absorb_change(playback, frame);
}

void plaza_playback_advance(plaza_playback *playback, const plaza_playback_frame *frame, uint32_t mode,
                            plaza_avatar *avatar) {
    if (playback->curve.count == 0) return;
    plaza_vec3 drawn_before = vec3_add(playback->point.pose.position, playback->error);
    retime(playback, frame, mode);
    playback->shown_us = frame->server_us - playback->delay_us;
    if (!playback->shown && playback->shown_us < playback->curve.samples[0].time_ms * 1000) return;

    uint8_t teleport_count = playback->point.teleport_count;
    uint32_t platform = playback->point.pose.platform;
    plaza_curve_point *point = &playback->point;
    playback->drawn_us = frame->server_us;
    *point = point_at(playback, frame);
    if (playback->shown && point->pose.platform != platform) absorb_boarding(playback, frame->park, platform);
    bool too_far = frame->snap ? vec3_distance(point->pose.position, drawn_before) > LONGEST_SNAP_GLIDE
                               : vec3_length(playback->error) > LONGEST_GLIDE;
    bool jumped = playback->shown &&
                  (point->teleport_count != teleport_count || too_far || playback->blocked_us > LONGEST_BLOCK_US);
    if (jumped) {
        playback->blocked_us = 0;
        playback->error = vec3(0, 0, 0);
        playback->yaw_error = 0;
    }
    blend_error_away(playback, frame->park, plaza_seconds(frame->elapsed_us));
    bool is_live = mode == PLAZA_PLAYBACK_LIVE;
    bool unsure = is_live || point->predicted || !vec3_equal(playback->error, vec3(0, 0, 0));
    if (unsure && playback->shown && !jumped) steady_guess(playback, frame, drawn_before, is_live);
    playback->shown = true;

    avatar->source_time_us = frame->local_us - playback->delay_us;
    avatar->pose = point->pose;
    avatar->pose.position = vec3_add(point->pose.position, playback->error);
    avatar->pose.yaw = plaza_wrap_angle(point->pose.yaw + playback->yaw_error);
    avatar->velocity = point->velocity;
    avatar->flags = (jumped ? PLAZA_AVATAR_JUMPED : 0U) | (point->predicted ? PLAZA_AVATAR_PREDICTED : 0U) |
                    playback->tier | (last_sample(playback)->coarse ? PLAZA_AVATAR_COARSE : 0U);
}

bool plaza_playback_has_ended(const plaza_playback *playback) {
    return playback->curve.count == 0 || playback->shown_us > last_sample(playback)->time_ms * 1000 + LINGER_US;
}
