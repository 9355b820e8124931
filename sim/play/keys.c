#include "sim/play/keys.h"

#include "sim/base/trig.h"

static plaza_quat spun(plaza_quat rotation, plaza_vec3 spin, float seconds) {
    float rate = vec3_length(spin);
    return rate > 1e-4F ? quat_mul(quat_about(vec3_scale(spin, 1 / rate), rate * seconds), rotation) : rotation;
}

plaza_body_key plaza_key_between(const plaza_body_key *from, const plaza_body_key *to, int64_t time_us) {
    plaza_body_key key = *from;
    if (!plaza_keys_connect(from, to)) return key;
    float span = (float)(to->step - from->step) / PLAZA_STEP_HZ,
          seconds = plaza_seconds(time_us - plaza_step_us(from->step));
    float t = plaza_clampf(seconds / span, 0, 1), rest = 1 - t;
    key.center = vec3_lerp(from->center, to->center, t * t * (3 - 2 * t));
    /* One step has no room for a curve, and a bounce in it would overshoot. */
    if (to->step - from->step == 1) {
        key.center = vec3_lerp(from->center, to->center, t);
    } else {
        key.center = vec3_add_scaled(
            key.center, vec3_sub(vec3_scale(from->velocity, rest), vec3_scale(to->velocity, t)), span * t * rest);
    }
    /* A ball can turn more than half way round between two keys, so each key's spin is followed first. */
    key.rotation =
        quat_lerp(spun(from->rotation, from->spin, seconds), spun(to->rotation, to->spin, seconds - span), t);
    key.velocity = vec3_lerp(from->velocity, to->velocity, t);
    key.spin = vec3_lerp(from->spin, to->spin, t);
    return key;
}

plaza_body_key plaza_key_beyond(const plaza_body_key *key, float gravity, float seconds) {
    plaza_body_key later = *key;
    if (key->is_asleep) return later;
    later.velocity.y -= gravity * seconds;
    later.center = vec3_add_scaled(key->center, vec3_add(key->velocity, later.velocity), seconds / 2);
    later.rotation = spun(key->rotation, key->spin, seconds);
    return later;
}

plaza_pose plaza_key_rider(const plaza_body_key *key, const plaza_body_spec *spec, const plaza_body_extent *extent,
                           uint32_t seat) {
    plaza_vec3 forward = quat_rotate(key->rotation, vec3(0, 0, 1)), up = quat_rotate(key->rotation, vec3(0, 1, 0));
    if (spec->form != PLAZA_PERSON_FORM) {
        return (plaza_pose){plaza_key_point(key, extent, spec->seats[seat % PLAZA_MOST_SEATS]),
                            .yaw = plaza_atan2(forward.x, forward.z)};
    }
    float radius = spec->size.x / 2, below = radius + (spec->size.y / 2 - radius) * fabsf(up.y);
    /* Someone on their back gets up toward their feet, and someone on their face toward their head. */
    plaza_vec3 facing = vec3_add_scaled(forward, up, -forward.y);
    return (plaza_pose){vec3_sub(key->center, vec3(0, below, 0)), .yaw = plaza_atan2(facing.x, facing.z)};
}

float plaza_key_gap(const plaza_body_key *key, const plaza_body_extent *extent, const plaza_park *park,
                    plaza_vec3 feet) {
    plaza_vec3 hand = vec3(feet.x, plaza_clampf(key->center.y, feet.y, feet.y + park->info.avatar_height), feet.z);
    plaza_vec3 local = vec3_add(quat_rotate(quat_inverse(key->rotation), vec3_sub(hand, key->center)), extent->center);
    return vec3_distance(local, vec3_clamp(local, extent->bounds.min, extent->bounds.max)) - park->info.avatar_radius;
}
