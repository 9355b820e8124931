#include "client-sdk/core/curve.h"

#include <string.h>

#include "client-sdk/core/sampler.h"

enum {
    COARSE_CLEARANCE_MS = 60, /* A coarse sample this close to another would bend the curve by its rounding alone. */
    SHORTEST_SLOPE_MS = 30,   /* A slope over a shorter time is mostly rounding. */
    VELOCITY_SPAN_MS = 60,
    LONGEST_START_MS = 1000,
};
#define EASE_SECONDS 0.3F
#define COARSE_TOLERANCE 0.3F
#define ROUNDING_SPEED 0.3F /* A change between two slopes that whole centimetres and an uneven gait can explain. */
#define BEND_RATIO 2.0F
#define BALLISTIC_SPEED 1.5F /* Vertical speed that is taken for a jump or a fall rather than a slope. */

void plaza_curve_merge(plaza_path *curve, const plaza_path *record) {
    const plaza_sample *first = record->samples;
    if (first->coarse && curve->count > 0) {
        const plaza_sample *last = &curve->samples[curve->count - 1];
        if (first->time_ms < last->time_ms + COARSE_CLEARANCE_MS) return;
    }
    for (; curve->count > 0; curve->count--) {
        const plaza_sample *last = &curve->samples[curve->count - 1];
        if (last->time_ms + (last->coarse ? COARSE_CLEARANCE_MS : 0) < first->time_ms) break;
    }
    uint32_t kept = PLAZA_MIN(curve->count, PLAZA_PATH_MAX_SAMPLES - record->count);
    if (kept < curve->count) memmove(curve->samples, curve->samples + (curve->count - kept), kept * sizeof *first);
    memcpy(curve->samples + kept, first, record->count * sizeof *first);
    curve->count = kept + record->count;
}

void plaza_curve_merge_late(plaza_path *curve, const plaza_path *record) {
    int64_t end_ms = record->samples[record->count - 1].time_ms;
    uint32_t kept = curve->count;
    while (kept > 0 && curve->samples[kept - 1].time_ms > end_ms) kept--;
    plaza_path later;
    later.count = curve->count - kept;
    memcpy(later.samples, curve->samples + kept, later.count * sizeof *later.samples);
    curve->count = kept;
    plaza_curve_merge(curve, record);
    if (later.count) plaza_curve_merge(curve, &later);
}

static float seconds_between(const plaza_sample *a, const plaza_sample *b) {
    return (float)(b->time_ms - a->time_ms) * 1e-3F;
}

/* Subtracts whole cells, so the offset is as exact far from the origin as near it. */
static plaza_vec3 offset_between(const plaza_sample *a, const plaza_sample *b) {
    plaza_vec3 cells =
        vec3((float)(b->cell[0] - a->cell[0]), (float)(b->cell[1] - a->cell[1]), (float)(b->cell[2] - a->cell[2]));
    return vec3_scale(cells, 0.01F);
}

static plaza_vec3 slope_between(const plaza_sample *a, const plaza_sample *b) {
    return vec3_scale(offset_between(a, b), 1 / seconds_between(a, b));
}

static bool is_continuous(const plaza_sample *a, const plaza_sample *b) {
    return a->teleport_count == b->teleport_count && a->platform == b->platform;
}

/* Half the acceleration of the parabola through three samples, if they lie on one continuous motion. */
static bool bend_at(const plaza_path *curve, const plaza_sample *middle, plaza_vec3 *bend) {
    if (middle == curve->samples || middle == &curve->samples[curve->count - 1] || middle->resting) return false;
    const plaza_sample *before = middle - 1, *after = middle + 1;
    if (!is_continuous(before, middle) || !is_continuous(middle, after) ||
        middle->time_ms - before->time_ms < SHORTEST_SLOPE_MS || after->time_ms - middle->time_ms < SHORTEST_SLOPE_MS) {
        return false;
    }
    plaza_vec3 change = vec3_sub(slope_between(middle, after), slope_between(before, middle));
    *bend = vec3_scale(change, 1 / seconds_between(before, after));
    return true;
}

static plaza_vec3 no_larger_than(plaza_vec3 bend, plaza_vec3 other) {
    plaza_vec3 limit = vec3_scale(vec3(fabsf(other.x), fabsf(other.y), fabsf(other.z)), BEND_RATIO);
    return vec3_clamp(bend, vec3_scale(limit, -1), limit);
}

static plaza_curve_point held_at(const plaza_codec *codec, const plaza_sample *sample) {
    return (plaza_curve_point){.pose = plaza_codec_pose(codec, sample), .teleport_count = sample->teleport_count};
}

/* A blend of the parabolas through each end and its neighbours, which is a Catmull-Rom spline where motion is smooth.
 * A bend that is far larger at one end is a corner, such as a landing or a dead stop, and stays sharp. */
static plaza_curve_point between(const plaza_path *curve, const plaza_codec *codec, const plaza_park *park,
                                 const plaza_sample *from, int64_t time_us) {
    const plaza_sample *to = from + 1;
    plaza_curve_point point = held_at(codec, from);
    int64_t start_ms = from->resting ? PLAZA_MAX(from->time_ms, to->time_ms - LONGEST_START_MS) : from->time_ms;
    if (from->teleport_count != to->teleport_count || time_us <= start_ms * 1000) return point;

    float duration = (float)(to->time_ms - start_ms) * 1e-3F, u = plaza_seconds(time_us - start_ms * 1000) / duration;
    plaza_pose end = plaza_codec_pose(codec, to);
    plaza_vec3 chord = offset_between(from, to), early = {0}, late = {0};
    if (from->platform != to->platform) { /* The avatar is drawn as if it changed platforms at the later sample. */
        end = plaza_park_pose_in_motion(park, end, to->time_ms * 1000);
        end.platform = from->platform;
        end = plaza_park_pose_at_rest(park, end, to->time_ms * 1000);
        chord = vec3_sub(end.position, point.pose.position);
    }
    point.pose.yaw = plaza_lerp_angle(point.pose.yaw, end.yaw, u);
    if (vec3_equal(chord, vec3(0, 0, 0))) return point;

    bool has_early = bend_at(curve, from, &early), has_late = bend_at(curve, to, &late);
    if (!has_early) early = late;
    if (!has_late) late = early;
    /* A bend is four times the metres by which the curve bulges at its middle. */
    float most = 4 * (from->coarse || to->coarse ? COARSE_TOLERANCE : PLAZA_PATH_TOLERANCE);
    plaza_vec3 first = vec3_limit(vec3_scale(no_larger_than(early, late), duration * duration), most);
    plaza_vec3 last = vec3_limit(vec3_scale(no_larger_than(late, early), duration * duration), most);
    plaza_vec3 bend = vec3_lerp(first, last, u);

    plaza_vec3 offset = vec3_add_scaled(vec3_scale(chord, u), bend, u * (u - 1));
    plaza_vec3 rate = vec3_add_scaled(vec3_add_scaled(chord, bend, 2 * u - 1), vec3_sub(last, first), u * (u - 1));
    point.pose.position = vec3_add(point.pose.position, offset);
    point.pose.position.y = PLAZA_MAX(point.pose.position.y, codec->origin.y);
    point.velocity = vec3_scale(rate, 1 / duration);
    return point;
}

plaza_vec3 plaza_slide(const plaza_park *park, int64_t time_us, plaza_vec3 feet, plaza_vec3 delta, bool on_ground) {
    plaza_walker walker = plaza_park_walker(park, time_us);
    walker.scope.filter.layers = plaza_solid_layers(PLAZA_ALL_KEYS); /* Nobody knows which keys the others have. */
    plaza_footing footing;
    plaza_vec3 start = feet;
    plaza_walker_walk(&walker, &feet, vec3_flat(delta), true);
    if (on_ground) {
        plaza_hit hit;
        float drop = vec3_length(vec3_flat(vec3_sub(feet, start))) * plaza_walker_gradient(&walker);
        plaza_walker_sweep(&walker, &feet, &(plaza_vec3){0, fminf(start.y - feet.y, 0) - drop, 0}, &hit);
    } else if (delta.y > 0) {
        plaza_walker_rise(&walker, &feet, delta.y);
    } else {
        plaza_walker_fall(&walker, &feet, -delta.y, &footing);
    }
    return feet;
}

/* A host need not say that its avatar is in the air. */
static bool is_airborne(const plaza_park *park, const plaza_sample *sample, plaza_vec3 feet, float vertical_speed) {
    if (sample->state == PLAZA_STATE_AIRBORNE) return true;
    if (fabsf(vertical_speed) <= BALLISTIC_SPEED) return false;
    plaza_walker walker = plaza_park_walker(park, sample->time_ms * 1000);
    plaza_footing footing;
    return plaza_walker_support(&walker, feet, PLAZA_PATH_TOLERANCE, &footing) != PLAZA_STANDING;
}

/* A slope is the velocity halfway through its span. This carries a turn or a change of speed on to the span's end. */
static plaza_vec3 velocity_at_end(const plaza_path *curve, const plaza_sample *earlier, const plaza_sample *last) {
    plaza_vec3 slope = slope_between(earlier, last);
    const plaza_sample *first = earlier;
    while (first > curve->samples && is_continuous(first - 1, last) &&
           earlier->time_ms - first->time_ms < VELOCITY_SPAN_MS) {
        first--;
    }
    if (first == earlier || last->coarse) return slope;
    plaza_vec3 change = vec3_flat(vec3_sub(slope, slope_between(first, earlier)));
    change = vec3_sub(change, vec3_limit(change, ROUNDING_SPEED));
    plaza_vec3 level = vec3_flat(slope),
               end = vec3_add_scaled(level, change, seconds_between(earlier, last) / seconds_between(first, last));
    if (vec3_dot(end, level) < 0) end = vec3(0, 0, 0); /* The avatar is stopping, not turning back. */
    return vec3(end.x, slope.y, end.z);
}

static plaza_curve_point beyond(const plaza_path *curve, const plaza_codec *codec, const plaza_park *park,
                                int64_t time_us, int64_t horizon_us) {
    const plaza_sample *last = &curve->samples[curve->count - 1], *earlier = last;
    plaza_curve_point point = held_at(codec, last);
    if (last->resting) return point;
    point.predicted = true;
    while (earlier > curve->samples && is_continuous(earlier - 1, last) && !earlier->resting &&
           last->time_ms - earlier->time_ms < VELOCITY_SPAN_MS) {
        earlier--;
    }
    if (earlier == last || (plaza_samples_look_alike(earlier, last) && last->state != PLAZA_STATE_AIRBORNE)) {
        return point;
    }

    float ahead = plaza_seconds(time_us - last->time_ms * 1000), horizon = plaza_seconds(horizon_us);
    float easing = plaza_clampf(ahead - horizon, 0, EASE_SECONDS);
    float travel = PLAZA_MIN(ahead, horizon) + easing - easing * easing / (2 * EASE_SECONDS);
    plaza_vec3 velocity = velocity_at_end(curve, earlier, last);
    velocity = vec3_add(
        vec3_limit(vec3_flat(velocity), fmaxf(park->info.max_speed, vec3_length(slope_between(earlier, last)))),
        vec3(0, velocity.y, 0));
    plaza_drift drift = plaza_park_drift(park, last->platform, last->time_ms * 1000);
    plaza_vec3 start = point.pose.position, feet = plaza_drift_apply(&drift, start);
    bool flies = last->state >= PLAZA_STATE_CLIMBING || (park->info.can_fly && last->state != PLAZA_STATE_AIRBORNE);
    bool falls = !flies && is_airborne(park, last, feet, velocity.y);
    if (falls) velocity.y -= park->info.gravity * (seconds_between(earlier, last) + travel) / 2;
    plaza_vec3 delta = vec3_turn(vec3_scale(velocity, travel), drift.sine, drift.cosine);
    point.pose.position =
        plaza_drift_undo(&drift, plaza_slide(park, last->time_ms * 1000, feet, delta, !falls && !flies));
    /* The velocity is the mean over the prediction, so that an avatar which has met a wall does not run on the spot at
     * full speed. */
    float share = 1 - easing / EASE_SECONDS;
    if (travel > 0.01F) velocity = vec3_scale(vec3_sub(point.pose.position, start), 1 / travel);
    point.velocity = vec3_scale(velocity, share);
    return point;
}

plaza_curve_point plaza_curve_at(const plaza_path *curve, const plaza_codec *codec, const plaza_park *park,
                                 int64_t time_us, int64_t horizon_us) {
    const plaza_sample *at = &curve->samples[curve->count - 1];
    if (time_us >= at->time_ms * 1000) return beyond(curve, codec, park, time_us, horizon_us);
    while (at > curve->samples && at->time_ms * 1000 > time_us) at--;
    return curve->count > 1 ? between(curve, codec, park, at, time_us) : held_at(codec, at);
}
