#include "sim/secondary/inertia.h"

#include "sim/secondary/skeleton.h"

/* A change within one frame is a jump if it exceeds a distance or an angle, plus what a rate would add to that. */
#define JUMP_METRES 0.5F
#define JUMP_SPEED 30.0F
#define JUMP_RADIANS 1.0F
#define JUMP_SPIN 15.0F

#define MOTIONLESS 2e-5F /* Metres or radians in a frame, which rounding alone can give. */
#define WAKING_TILT 0.002F

static bool is_jump(const plaza_bone_pose *from, const plaza_bone_pose *to, float seconds) {
    plaza_vec3 way = vec3_sub(to->position, from->position);
    float metres = JUMP_METRES + JUMP_SPEED * seconds, half_chord = (JUMP_RADIANS + JUMP_SPIN * seconds) / 2;
    float cosine = quat_dot(from->rotation, to->rotation);
    return vec3_dot(way, way) > metres * metres || 1 - cosine * cosine > half_chord * half_chord;
}

static plaza_bone_pose extrapolate(const plaza_bone_pose *drift, float ratio) {
    return (plaza_bone_pose){vec3_scale(drift->position, ratio), quat_lerp(quat_identity(), drift->rotation, ratio), 1};
}

static plaza_bone_pose true_drift(const character_state *state) {
    plaza_bone_pose from = state->last_place, to = state->place;
    if (state->riding && state->riding == state->rode) {
        from = pose_within(&state->last_platform, &from);
        to = pose_within(&state->platform, &to);
    }
    plaza_bone_pose drift = pose_within(&to, &from);
    drift.scale = 1;
    return drift;
}

/* Through a teleport, hair and cloth feel the character go on as it did. Then they take up its new velocity without
 * feeling the change. */
static void measure_travel(plaza_character *self) {
    character_state *state = self->state;
    character_frame *frame = &self->frame;
    float ratio = state->last_seconds > 0 ? frame->seconds / state->last_seconds : 0;
    plaza_bone_pose drift = true_drift(state), expected = extrapolate(&state->drift, ratio);
    if (is_jump(&expected, &drift, frame->seconds)) {
        plaza_bone_pose repeated = extrapolate(&state->true_drift, ratio);
        if (is_jump(&repeated, &drift, frame->seconds)) frame->flags |= PLAZA_CHARACTER_TELEPORTED;
    }
    bool jumped = frame->flags & PLAZA_CHARACTER_TELEPORTED,
         new_velocity = state->velocity_unknown || state->riding != state->rode;
    frame->drift = jumped ? expected : drift;
    frame->velocity = vec3_scale(frame->drift.position, -1 / frame->seconds);
    const plaza_vec3 change =
        vec3_add_scaled(frame->velocity, quat_rotate(drift.rotation, expected.position), 1 / frame->seconds);
    if (new_velocity && !jumped) {
        frame->kick = change;
    } else if (state->kicked && !jumped) {
        /* The last kick was to that frame's mean velocity. Now its acceleration is known, and so the velocity at its
         * start. */
        frame->kick = vec3_scale(change, -1 / (1 + ratio));
        frame->kick_age = state->last_seconds;
    }
    state->kicked = new_velocity && !jumped;
    frame->older_ratio = new_velocity || ratio > 3 ? 0 : ratio;
    frame->still = !(frame->flags & (CHARACTER_DIRTY | PLAZA_CHARACTER_TELEPORTED | PLAZA_CHARACTER_MENDED)) &&
                   vec3_length(drift.position) < MOTIONLESS && vec3_length(quat_vector(drift.rotation)) < MOTIONLESS;
    /* A platform that tilts is not felt, but it turns gravity. */
    plaza_vec3 up = pose_undo_direction(&state->place, vec3(0, 1, 0));
    frame->still &= vec3_distance(up, state->still_up) < WAKING_TILT;
    if (!frame->still) state->still_up = up;
    state->true_drift = drift;
    state->velocity_unknown = jumped;
}

static void share_colliders(plaza_character *self) {
    const plaza_rig *rig = self->rig;
    bool travelled = !(self->frame.flags & (PLAZA_CHARACTER_TELEPORTED | PLAZA_CHARACTER_CUT));
    for (uint32_t i = 0; i < rig->shared.count; i++) {
        const rig_collider *collider = &rig->colliders.at[rig->shared.at[i]];
        plaza_bone_pose now = pose_compose(&self->state->place, &self->models[collider->is.bone]);
        plaza_bone_pose then =
            travelled ? pose_compose(&self->state->last_place, &self->carriers[collider->carrier].now) : now;
        self->shared[i] = (moving_volume){plaza_volume_move(&then, &collider->is.volume),
                                          plaza_volume_move(&now, &collider->is.volume)};
    }
}

static void move_history(plaza_character *self, bool first) {
    const plaza_rig *rig = self->rig;
    const plaza_bone_pose *drift = &self->frame.drift;
    for (uint32_t i = 0; i < rig->carriers.count; i++) {
        carrier_poses *poses = &self->carriers[i];
        const plaza_bone_pose *now = &self->models[rig->carriers.at[i].bone];
        if (first) *poses = (carrier_poses){*now, *now, *now};
        poses->older = pose_compose(drift, &poses->old);
        poses->old = pose_compose(drift, &poses->now);
        poses->now = *now;
    }
}

void plaza_inertia_begin(plaza_character *self, float seconds) {
    character_state *state = self->state;
    character_frame *frame = &self->frame;
    *frame = (character_frame){
        .seconds = seconds, .drift = pose_identity(), .flags = state->flags, .former_detail = state->detail};
    bool first = frame->flags & (CHARACTER_NEW | CHARACTER_DRESSED);
    if (first || frame->flags & CHARACTER_DIRTY || self->rig->follows_joints) plaza_pose_skeleton(self);
    bool has_flipped = state->place.scale * state->last_place.scale < 0;
    if (first || has_flipped || seconds > LONGEST_FRAME) frame->flags |= PLAZA_CHARACTER_CUT;
    for (uint32_t i = 0; frame->flags & CHARACTER_DIRTY && !first && i < self->rig->carriers.count; i++) {
        uint32_t bone = self->rig->carriers.at[i].bone;
        if (self->rig->bones.at[bone].moved_by != NONE) continue;
        if (is_jump(&self->carriers[i].now, &self->models[bone], seconds)) frame->flags |= PLAZA_CHARACTER_CUT;
    }
    if (frame->flags & PLAZA_CHARACTER_CUT) {
        /* VRM has springs start at rest in the world, and then feel all that the body does. */
        state->velocity_unknown = !(frame->flags & CHARACTER_NEW) || self->rig->substep_work > 0;
        state->kicked = false;
        state->true_drift = pose_identity();
    } else {
        measure_travel(self);
    }
    share_colliders(self);
    move_history(self, first);
    plaza_bone_pose back = pose_inverse(&frame->drift);
    frame->world_then =
        state->riding && state->riding == state->rode ? pose_compose(&state->last_place, &back) : state->place;
    state->drift = frame->drift;
    state->last_place = state->place;
    state->last_platform = state->platform;
    state->rode = state->riding;
    state->last_seconds = seconds;
    state->flags = state->flags & CHARACTER_LOST ? PLAZA_CHARACTER_TELEPORTED : 0;
}

/* A parabola through three frames. Straight lines would put the whole of each frame's acceleration into one step. */
plaza_bone_pose plaza_inertia_carrier(const plaza_character *self, uint32_t carrier, float moment) {
    const carrier_poses *poses = &self->carriers[carrier];
    if (moment >= 1) return poses->now;
    float ratio = self->frame.older_ratio, bow = moment * (moment - 1) * ratio / (1 + ratio);
    float now = moment + bow, older = bow * ratio, old = 1 - now - older;
    plaza_vec3 position = vec3_add_scaled(vec3_lerp(poses->old.position, poses->now.position, now),
                                          vec3_sub(poses->older.position, poses->old.position), older);
    const plaza_quat near = poses->old.rotation;
    plaza_quat rotation = quat_add_scaled(quat_scale(near, old), quat_beside(poses->now.rotation, near), now);
    rotation = quat_add_scaled(rotation, quat_beside(poses->older.rotation, near), older);
    return (plaza_bone_pose){position, quat_unit(rotation),
                             poses->old.scale + (poses->now.scale - poses->old.scale) * moment};
}
