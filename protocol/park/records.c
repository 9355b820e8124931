#include "protocol/park/records.h"

#include "protocol/rotation.h"

enum {
    ROTATION_BITS = 12,
    PER_METRE = 1024,
    PER_SPEED = 256,
    PER_SPIN = 128,
    MOST_VALUE = 1 << 25,
    OLDEST_INPUT = 600
};

typedef struct triple {
    int32_t values[3];
} triple;

static triple round_off(plaza_vec3 vector, float steps) {
    plaza_vec3 scaled = vec3_clamp(vec3_scale(vector, steps), vec3_splat(-0.5F * (float)MOST_VALUE),
                                   vec3_splat(0.5F * (float)MOST_VALUE));
    return (triple){{(int32_t)lroundf(scaled.x), (int32_t)lroundf(scaled.y), (int32_t)lroundf(scaled.z)}};
}

/* Each value is written as its difference from `last`, which it then replaces. */
static void write_values(plaza_bit_writer *writer, const int32_t *values, int32_t *last, size_t count, unsigned order) {
    for (size_t i = 0; i < count; i++) {
        bits_write_signed(writer, values[i] - last[i], order);
        last[i] = values[i];
    }
}

static void read_values(plaza_bit_reader *reader, int32_t *last, size_t count, unsigned order) {
    for (size_t i = 0; i < count; i++) {
        last[i] = (int32_t)plaza_clamp((int64_t)last[i] + bits_read_signed(reader, order), -MOST_VALUE, MOST_VALUE);
    }
}

static plaza_vec3 read_vector(plaza_bit_reader *reader, triple *last, float steps, unsigned order) {
    read_values(reader, last->values, 3, order);
    return vec3_scale(vec3((float)last->values[0], (float)last->values[1], (float)last->values[2]), 1 / steps);
}

/* ---- Records */

size_t plaza_write_body_record(const plaza_body_record *record, uint8_t out[PLAZA_RECORD_MAX_SIZE]) {
    plaza_bit_writer writer = bits_writer(out);
    int64_t step = record->keys->step;
    bool has_mover = record->mover.slot && step - record->mover.step <= PLAZA_RECORD_OLDEST;
    bits_write(&writer, record->slot, PLAZA_BODY_SLOT_BITS);
    bits_write(&writer, record->generation % PLAZA_RECORD_GENERATIONS, 3);
    bits_write(&writer, record->key_count, 3);
    bits_write(&writer, (unsigned)has_mover | (unsigned)record->is_kart << 1, 2);
    if (has_mover) {
        bits_write_golomb(&writer, record->mover.slot - 1, 7);
        bits_write_golomb(&writer, record->mover.lead_ms, 7);
        bits_write_golomb(&writer, (uint32_t)(step - record->mover.step), 4);
    }
    if (record->is_kart) write_values(&writer, record->kart.values, (plaza_kart_state){0}.values, PLAZA_KART_VALUES, 5);
    triple center = {0}, velocity = {0}, spin = {0};
    for (const plaza_body_key *key = record->keys; key < record->keys + record->key_count; key++) {
        bool is_first = key == record->keys;
        if (!is_first) bits_write_golomb(&writer, (uint32_t)(key[-1].step - key->step - 1), 2);
        bits_write(&writer, key->jumps | (unsigned)key->is_asleep << 2, 3);
        write_values(&writer, round_off(key->center, PER_METRE).values, center.values, 3, is_first ? 14 : 7);
        bits_write(&writer, plaza_pack_rotation(key->rotation, ROTATION_BITS), 2 + 3 * ROTATION_BITS);
        if (key->is_asleep) continue;
        write_values(&writer, round_off(key->velocity, PER_SPEED).values, velocity.values, 3, 8);
        write_values(&writer, round_off(key->spin, PER_SPIN).values, spin.values, 3, 8);
    }
    return (bits_written(&writer) + 7) / 8;
}

bool plaza_read_body_record(plaza_bit_reader *reader, int64_t step, plaza_body_record *record) {
    record->slot = bits_read(reader, PLAZA_BODY_SLOT_BITS);
    record->generation = bits_read(reader, 3);
    record->key_count = bits_read(reader, 3);
    bool has_mover = bits_read(reader, 1);
    record->is_kart = bits_read(reader, 1);
    record->mover = (plaza_mover){0};
    record->kart = (plaza_kart_state){0};
    if (has_mover) {
        record->mover.slot = bits_read_golomb(reader, 7) + 1;
        record->mover.lead_ms = bits_read_golomb(reader, 7);
        record->mover.step = step - bits_read_golomb(reader, 4);
    }
    if (record->is_kart) read_values(reader, record->kart.values, PLAZA_KART_VALUES, 5);
    triple center = {0}, velocity = {0}, spin = {0};
    for (plaza_body_key *key = record->keys; key < record->keys + record->key_count; key++) {
        bool is_first = key == record->keys;
        *key = (plaza_body_key){.step = is_first ? step : key[-1].step - 1 - bits_read_golomb(reader, 2)};
        key->jumps = (uint8_t)bits_read(reader, 2);
        key->is_asleep = bits_read(reader, 1);
        key->center = read_vector(reader, &center, PER_METRE, is_first ? 14 : 7);
        uint64_t low = bits_read(reader, 2 * ROTATION_BITS), high = bits_read(reader, 2 + ROTATION_BITS);
        key->rotation = plaza_unpack_rotation(high << 2 * ROTATION_BITS | low, ROTATION_BITS);
        if (key->is_asleep) continue;
        key->velocity = read_vector(reader, &velocity, PER_SPEED, 8);
        key->spin = read_vector(reader, &spin, PER_SPIN, 8);
    }
    bits_skip_padding(reader);
    return !reader->failed && record->key_count > 0 && record->mover.lead_ms <= 2 * PLAZA_MOST_LEAD_MS;
}

/* ---- Inputs */

size_t plaza_write_inputs(const plaza_play_input *inputs, uint32_t count, uint8_t out[PLAZA_INPUTS_MAX_SIZE]) {
    plaza_bit_writer writer = bits_writer(out);
    int32_t last[PLAZA_INPUT_VALUES] = {0};
    bits_write(&writer, count - 1, 3);
    for (uint32_t i = count; i-- > 0;) {
        if (i + 1 < count) bits_write_golomb(&writer, (uint32_t)(inputs[i + 1].step - inputs[i].step - 1), 1);
        write_values(&writer, inputs[i].values, last, PLAZA_INPUT_VALUES, 1);
    }
    return (bits_written(&writer) + 7) / 8;
}

uint32_t plaza_read_inputs(const uint8_t *data, size_t size, int64_t step, plaza_play_input inputs[PLAZA_PLAY_INPUTS]) {
    plaza_bit_reader reader = bits_reader(data, size);
    plaza_play_input input = {.step = step};
    uint32_t count = bits_read(&reader, 3) + 1;
    for (uint32_t i = count; i-- > 0;) {
        if (i + 1 < count) input.step -= (int64_t)bits_read_golomb(&reader, 1) + 1;
        read_values(&reader, input.values, PLAZA_INPUT_VALUES, 1);
        inputs[i] = input;
    }
    bits_skip_padding(&reader);
    return !reader.failed && bits_at_end(&reader) && step - input.step <= OLDEST_INPUT ? count : 0;
}
