#include "protocol/tracking.h"

#include "protocol/codec.h"
#include "protocol/rotation.h"

enum { TIME_BITS = 16, PARTS_BITS = 4, CELL_BITS = 10, COMPONENT_BITS = 10 };

#define CELLS_PER_HEIGHT 400.0F
/* In heights. A head leans and stretches only so far, and a hand is an arm and a shoulder from the head. */
#define HEAD_LEAN 0.5F
#define HEAD_TOP 1.25F
#define ARM_REACH 0.7F
#define USUAL_HEAD 0.9F
#define ROUNDING 0.005F /* A part that was drawn in and then rounded is not drawn in again. */

static plaza_vec3 position_of(const struct plaza_packed_part *part) {
    return vec3_scale(vec3(part->cell[0], part->cell[1], part->cell[2]), 1 / CELLS_PER_HEIGHT);
}

static plaza_vec3 draw_in(plaza_vec3 offset, float reach) {
    return vec3_length(offset) > reach + ROUNDING ? vec3_limit(offset, reach) : offset;
}

/* Rounds the positions, which are in heights, to the nearest that the body can reach. */
static void place_parts(plaza_tracked_sample *sample, const plaza_vec3 wanted[PLAZA_TRACKED_PARTS]) {
    plaza_vec3 head = draw_in(vec3_flat(wanted[0]), HEAD_LEAN);
    head.y = plaza_clampf(wanted[0].y, 0, HEAD_TOP);
    for (int i = 0; i < PLAZA_TRACKED_PARTS; i++) {
        if (!(sample->parts >> i & 1)) continue;
        /* An untracked head is taken to be over the feet, and as low as the hand needs. */
        if (!(sample->parts & PLAZA_TRACKED_HEAD)) head = vec3(0, plaza_clampf(wanted[i].y, 0, USUAL_HEAD), 0);
        plaza_vec3 at = i == 0 ? head : vec3_add(head, draw_in(vec3_sub(wanted[i], head), ARM_REACH));
        at.y = fmaxf(at.y, 0);
        for (int axis = 0; axis < 3; axis++) {
            sample->part[i].cell[axis] = (int16_t)lroundf(vec3_axis(at, axis) * CELLS_PER_HEIGHT);
        }
    }
}

/* The three smallest components, after the index of the largest, which is made positive. */

static plaza_quat unit_quat(const float q[4]) {
    float scale = 1 / sqrtf(q[0] * q[0] + q[1] * q[1] + q[2] * q[2] + q[3] * q[3]);
    return (plaza_quat){q[0] * scale, q[1] * scale, q[2] * scale, q[3] * scale};
}

plaza_tracked_sample plaza_tracking_pack(const plaza_tracking *tracking, float avatar_height, int64_t time_ms) {
    const plaza_tracked_part *parts[PLAZA_TRACKED_PARTS] = {&tracking->head, &tracking->left_hand,
                                                            &tracking->right_hand};
    plaza_tracked_sample sample = {time_ms, .parts = (uint8_t)tracking->parts};
    plaza_vec3 wanted[PLAZA_TRACKED_PARTS] = {0}, far = vec3_splat(1000 * avatar_height);
    for (int i = 0; i < PLAZA_TRACKED_PARTS; i++) {
        if (!(sample.parts >> i & 1)) continue;
        wanted[i] = vec3_scale(vec3_clamp(parts[i]->position, vec3_scale(far, -1), far), 1 / avatar_height);
        sample.part[i].rotation = (uint32_t)plaza_pack_rotation(parts[i]->rotation, COMPONENT_BITS);
    }
    place_parts(&sample, wanted);
    for (int i = 0; i < PLAZA_EXPRESSION_WEIGHTS && (sample.parts & PLAZA_TRACKED_FACE); i++) {
        sample.expression[i] = (uint8_t)lroundf(plaza_clampf(tracking->expression[i], 0, 1) * UINT8_MAX);
    }
    return sample;
}

plaza_tracking plaza_tracking_unpack(const plaza_tracked_sample *sample, float avatar_height) {
    plaza_tracking tracking = {.parts = sample->parts};
    plaza_tracked_part *parts[PLAZA_TRACKED_PARTS] = {&tracking.head, &tracking.left_hand, &tracking.right_hand};
    for (int i = 0; i < PLAZA_TRACKED_PARTS; i++) {
        parts[i]->position = vec3_scale(position_of(&sample->part[i]), avatar_height);
        parts[i]->rotation = sample->parts >> i & 1 ? plaza_unpack_rotation(sample->part[i].rotation, COMPONENT_BITS)
                                                    : (plaza_quat){0, 0, 0, 1};
    }
    for (int i = 0; i < PLAZA_EXPRESSION_WEIGHTS; i++) {
        tracking.expression[i] = (float)sample->expression[i] / UINT8_MAX;
    }
    return tracking;
}

static void blend_part(plaza_tracked_part *part, const plaza_tracked_part *to, float fraction) {
    plaza_quat a = part->rotation, b = to->rotation;
    float own = 1 - fraction, other = copysignf(fraction, a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w);
    part->position = vec3_lerp(part->position, to->position, fraction);
    part->rotation = unit_quat(
        (float[]){a.x * own + b.x * other, a.y * own + b.y * other, a.z * own + b.z * other, a.w * own + b.w * other});
}

plaza_tracking plaza_tracking_blend(const plaza_tracking *from, const plaza_tracking *to, float fraction) {
    plaza_tracking blend = *from;
    uint32_t both = from->parts & to->parts;
    if (both & PLAZA_TRACKED_HEAD) blend_part(&blend.head, &to->head, fraction);
    if (both & PLAZA_TRACKED_LEFT_HAND) blend_part(&blend.left_hand, &to->left_hand, fraction);
    if (both & PLAZA_TRACKED_RIGHT_HAND) blend_part(&blend.right_hand, &to->right_hand, fraction);
    for (int i = 0; i < PLAZA_EXPRESSION_WEIGHTS && (both & PLAZA_TRACKED_FACE); i++) {
        blend.expression[i] += (to->expression[i] - from->expression[i]) * fraction;
    }
    return blend;
}

/* Heights are never negative, and the other axes are centred on the feet. */
static int32_t cell_bias(int axis) {
    return axis == 1 ? 0 : 1 << (CELL_BITS - 1);
}

size_t plaza_write_tracked(const plaza_tracked_sample *sample, uint8_t out[PLAZA_TRACKED_MAX_SIZE]) {
    uint8_t space[PLAZA_TRACKED_MAX_SIZE + sizeof(uint64_t)];
    plaza_bit_writer writer = bits_writer(space);
    bits_write(&writer, (uint64_t)sample->time_ms, TIME_BITS);
    bits_write(&writer, sample->parts, PARTS_BITS);
    for (int i = 0; i < PLAZA_TRACKED_PARTS; i++) {
        if (!(sample->parts >> i & 1)) continue;
        for (int axis = 0; axis < 3; axis++) {
            bits_write(&writer, (uint32_t)(sample->part[i].cell[axis] + cell_bias(axis)), CELL_BITS);
        }
        bits_write(&writer, sample->part[i].rotation, 32);
    }
    for (int i = 0; i < PLAZA_EXPRESSION_WEIGHTS && (sample->parts & PLAZA_TRACKED_FACE); i++) {
        bits_write(&writer, sample->expression[i] != 0, 1);
        if (sample->expression[i]) bits_write(&writer, sample->expression[i], 8);
    }
    size_t size = (bits_written(&writer) + 7) / 8;
    memcpy(out, space, size);
    return size;
}

bool plaza_read_tracked(plaza_bit_reader *reader, int64_t now_ms, plaza_tracked_sample *sample) {
    *sample = (plaza_tracked_sample){
        .time_ms = plaza_restore_time(bits_read(reader, TIME_BITS), TIME_BITS, now_ms + (1 << TIME_BITS) / 4)};
    sample->parts = (uint8_t)bits_read(reader, PARTS_BITS);
    plaza_vec3 wanted[PLAZA_TRACKED_PARTS] = {0};
    for (int i = 0; i < PLAZA_TRACKED_PARTS; i++) {
        if (!(sample->parts >> i & 1)) continue;
        for (int axis = 0; axis < 3; axis++) {
            sample->part[i].cell[axis] = (int16_t)((int32_t)bits_read(reader, CELL_BITS) - cell_bias(axis));
        }
        sample->part[i].rotation = bits_read(reader, 32);
        wanted[i] = position_of(&sample->part[i]);
    }
    place_parts(sample, wanted);
    for (int i = 0; i < PLAZA_EXPRESSION_WEIGHTS && (sample->parts & PLAZA_TRACKED_FACE); i++) {
        if (bits_read(reader, 1)) sample->expression[i] = (uint8_t)bits_read(reader, 8);
    }
    bits_skip_padding(reader);
    return !reader->failed;
}
