/* A BLAKE2b checksum of the rest, a byte for the format, the length of the world's JSON in 8 little-endian bytes, that
 * JSON, and the script's state. Any later format keeps the checksum and the format byte. */
#include "server/game/save_format.h"

#include <stdlib.h>
#include <string.h>

#include <sodium.h>

#include "sim/base/status.h"

enum { FORMAT = 1, CHECKSUM_SIZE = 16, FORMAT_AT = CHECKSUM_SIZE, LENGTH_AT = FORMAT_AT + 1, WORLD_AT = LENGTH_AT + 8 };

static void compute_checksum(const plaza_saved_room *saved, uint8_t checksum[CHECKSUM_SIZE]) {
    crypto_generichash(checksum, CHECKSUM_SIZE, saved->data + CHECKSUM_SIZE, saved->size - CHECKSUM_SIZE, NULL, 0);
}

plaza_status plaza_save_encode(const json_t *world, const plaza_script_state *state, plaza_saved_room *saved,
                               plaza_error *error) {
    char *text = json_dumps(world, JSON_COMPACT);
    uint64_t length = text ? strlen(text) : 0;
    saved->size = WORLD_AT + length + state->size;
    saved->data = text ? malloc(saved->size) : NULL;
    if (saved->data) {
        saved->data[FORMAT_AT] = FORMAT;
        for (size_t i = 0; i < 8; i++) saved->data[LENGTH_AT + i] = (uint8_t)(length >> 8 * i);
        memcpy(saved->data + WORLD_AT, text, length);
        if (state->size) memcpy(saved->data + WORLD_AT + length, state->data, state->size);
        compute_checksum(saved, saved->data);
    }
    free(text);
    return saved->data ? PLAZA_OK : PLAZA_OUT_OF_MEMORY(error);
}

static plaza_status decode_world(const plaza_saved_room *saved, json_t **world, size_t *state_at, plaza_error *error) {
    uint8_t checksum[CHECKSUM_SIZE];
    if (saved->size < WORLD_AT) return PLAZA_FAIL(error, PLAZA_ERR_STORE, "it is cut short");
    compute_checksum(saved, checksum);
    if (memcmp(checksum, saved->data, CHECKSUM_SIZE) != 0) {
        return PLAZA_FAIL(error, PLAZA_ERR_STORE, "it does not match its checksum");
    }
    if (saved->data[FORMAT_AT] != FORMAT) {
        return PLAZA_FAIL(error, PLAZA_ERR_VERSION, "it has format %d, and this version of Plaza reads format %d",
                          saved->data[FORMAT_AT], FORMAT);
    }
    uint64_t length = 0;
    for (size_t i = 0; i < 8; i++) length |= (uint64_t)saved->data[LENGTH_AT + i] << 8 * i;
    *state_at = WORLD_AT + length;
    *world =
        length <= saved->size - WORLD_AT ? json_loadb((const char *)saved->data + WORLD_AT, length, 0, NULL) : NULL;
    return *world ? PLAZA_OK : PLAZA_FAIL(error, PLAZA_ERR_STORE, "its JSON cannot be read");
}

/* The JSON format: the world without "time" or "events", and the script's state in base64 under "script". */
static plaza_status decode_json(plaza_saved_room saved, json_t **world, plaza_script_state *state, plaza_error *error) {
    json_t *root = json_loadb((const char *)saved.data, saved.size, 0, NULL);
    const json_t *script = json_object_get(root, "script");
    bool sound = json_integer_value(json_object_get(root, "format")) == 1;
    *state = (plaza_script_state){0};
    if (sound && json_is_string(script)) {
        sound = sodium_base642bin(saved.data, saved.size, json_string_value(script), json_string_length(script), NULL,
                                  &state->size, NULL, sodium_base64_VARIANT_ORIGINAL) == 0;
        if (sound) state->data = saved.data;
    }
    if (!state->data) free(saved.data);
    *world = sound ? json_incref(root) : NULL;
    json_decref(root);
    return sound ? PLAZA_OK : PLAZA_FAIL(error, PLAZA_ERR_STORE, "its JSON cannot be read");
}

plaza_status plaza_save_decode(plaza_saved_room saved, json_t **world, plaza_script_state *state, plaza_error *error) {
    if (saved.is_json) return decode_json(saved, world, state, error);
    size_t state_at = 0;
    plaza_status status = decode_world(&saved, world, &state_at, error);
    *state = (plaza_script_state){0};
    if (status == PLAZA_OK && state_at < saved.size) {
        *state = (plaza_script_state){saved.data, saved.size - state_at};
        memmove(state->data, saved.data + state_at, state->size);
    } else {
        free(saved.data);
    }
    return status;
}
