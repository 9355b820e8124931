/* The bit-packed records of bodies and the inputs of people. docs/protocol.md gives the layouts. */
#ifndef PLAZA_PROTOCOL_RECORDS_H
#define PLAZA_PROTOCOL_RECORDS_H

#include "protocol/bits.h"
#include "sim/play/terms.h"

enum {
    PLAZA_RECORD_KEYS = 7,
    PLAZA_RECORD_MAX_SIZE = 8 + 20 + 7 * PLAZA_KART_VALUES + 62 * PLAZA_RECORD_KEYS, /* With the writer's slack. */
    PLAZA_RECORD_GENERATIONS = 8,
    PLAZA_RECORD_OLDEST = 3600, /* Steps. A mover is left out when it is older. */
    PLAZA_MOST_LEAD_MS = 500,
    PLAZA_PLAY_INPUTS = 8,
    PLAZA_INPUTS_MAX_SIZE = 8 + PLAZA_PLAY_INPUTS * 7 * (PLAZA_INPUT_VALUES + 1),
};

/* A viewer has news of the bodies near it this often, and of the others within view in every third turn. */
enum { PLAZA_BODY_NEWS_US = 100000, PLAZA_FAR_BODY_TURNS = 3 };
#define PLAZA_NEAR_BODIES 21.0F

/* One body's recent motion. */
typedef struct plaza_body_record {
    uint32_t slot, generation; /* The generation is modulo PLAZA_RECORD_GENERATIONS. */
    plaza_mover mover;
    bool is_kart;
    plaza_kart_state kart;
    uint32_t key_count;
    plaza_body_key keys[PLAZA_RECORD_KEYS]; /* The newest first. It is at the step that the record is sent for. */
} plaza_body_record;

/* Returns the size. Records are whole bytes, and follow one another. */
size_t plaza_write_body_record(const plaza_body_record *record, uint8_t out[PLAZA_RECORD_MAX_SIZE]);
/* Returns false if it is malformed. */
bool plaza_read_body_record(plaza_bit_reader *reader, int64_t step, plaza_body_record *record);

/* The inputs are in order of their steps. */
size_t plaza_write_inputs(const plaza_play_input *inputs, uint32_t count, uint8_t out[PLAZA_INPUTS_MAX_SIZE]);
/* `step` is the last input's. Returns the count, or 0 if they are malformed. */
uint32_t plaza_read_inputs(const uint8_t *data, size_t size, int64_t step, plaza_play_input inputs[PLAZA_PLAY_INPUTS]);

#endif
