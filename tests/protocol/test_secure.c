#include <jansson.h>
#include <sodium.h>

#include "protocol/secure/noise.h"
#include "tests/support/testing.h"

typedef struct bytes {
    size_t size;
    uint8_t at[256];
} bytes;

static bytes hex(const json_t *object, const char *key) {
    bytes result = {0};
    const char *text = json_string_value(json_object_get(object, key));
    REQUIRE(text && sodium_hex2bin(result.at, sizeof result.at - 1, text, strlen(text), NULL, &result.size, NULL) == 0);
    return result;
}

static plaza_key_pair pair(const json_t *object, const char *key) {
    plaza_key secret;
    memcpy(&secret, hex(object, key).at, sizeof secret);
    return plaza_key_pair_of(&secret);
}

TEST(the_handshake_and_the_reliable_channel_match_the_published_vector) {
    const char *path = shared_file("noise/nx-vector.json");
    if (!path) skip();
    json_t *root = json_load_file(path, 0, NULL), *vector = json_array_get(json_object_get(root, "vectors"), 0);
    const json_t *messages = json_object_get(vector, "messages");
    const plaza_key_pair own = pair(vector, "resp_static"),
                         ephemerals[] = {pair(vector, "init_ephemeral"), pair(vector, "resp_ephemeral")};
    plaza_noise client, server;
    plaza_seal seals[2];
    plaza_noise_start(&client, (char *)hex(vector, "init_prologue").at, &ephemerals[0]);
    plaza_noise_start(&server, (char *)hex(vector, "resp_prologue").at, &ephemerals[1]);

    uint8_t greeting[256], answer[256];
    bytes expected = hex(json_array_get(messages, 0), "ciphertext"),
          payload = hex(json_array_get(messages, 1), "payload");
    plaza_noise_greet(&client, (char *)hex(json_array_get(messages, 0), "payload").at, greeting);
    assert_memory_equal(greeting, expected.at, expected.size);
    assert_true(plaza_noise_answer(&server, &own, greeting, expected.size, (char *)payload.at, answer, &seals[1]));
    expected = hex(json_array_get(messages, 1), "ciphertext");
    assert_memory_equal(answer, expected.at, expected.size);
    plaza_key proved;
    assert_true(plaza_noise_finish(&client, answer, expected.size, &proved, &seals[0]));
    assert_memory_equal(&proved, &own.public, sizeof proved);
    assert_memory_equal(answer + PLAZA_ANSWER_SIZE - PLAZA_TAG_SIZE, payload.at, payload.size);
    assert_memory_equal(&client.hash, hex(vector, "handshake_hash").at, sizeof client.hash);

    assert_int_equal(json_array_size(messages), 6);
    for (size_t i = 2; i < json_array_size(messages); i++) {
        uint8_t sealed[256];
        payload = hex(json_array_get(messages, i), "payload");
        expected = hex(json_array_get(messages, i), "ciphertext");
        plaza_seal_wrap(&seals[i % 2], PLAZA_RELIABLE, payload.at, payload.size, sealed);
        assert_memory_equal(sealed, expected.at, expected.size);
        assert_memory_equal(plaza_seal_unwrap(&seals[1 - i % 2], PLAZA_RELIABLE, sealed, &expected.size), payload.at,
                            payload.size);
    }
    json_decref(root);
}

/* `flipped` is a bit of the greeting and the answer taken as one, or beyond both. */
static bool shake_hands(size_t flipped, plaza_seal *up, plaza_seal *down) {
    const plaza_key_pair own = plaza_key_pair_random(),
                         ephemerals[] = {plaza_key_pair_random(), plaza_key_pair_random()};
    plaza_noise client, server;
    uint8_t both[PLAZA_GREETING_SIZE + PLAZA_ANSWER_SIZE + 1], *answer = both + PLAZA_GREETING_SIZE;
    plaza_noise_start(&client, PLAZA_PROLOGUE, &ephemerals[0]);
    plaza_noise_start(&server, PLAZA_PROLOGUE, &ephemerals[1]);
    plaza_noise_greet(&client, "", both);
    if (flipped / 8 < PLAZA_GREETING_SIZE) both[flipped / 8] ^= (uint8_t)(1 << flipped % 8);
    REQUIRE(plaza_noise_answer(&server, &own, both, PLAZA_GREETING_SIZE, "", answer, down));
    if (flipped / 8 < sizeof both - 1 && flipped / 8 >= PLAZA_GREETING_SIZE) {
        both[flipped / 8] ^= (uint8_t)(1 << flipped % 8);
    }
    bool finished = plaza_noise_finish(&client, answer, PLAZA_ANSWER_SIZE, &(plaza_key){0}, up);
    assert_true(sodium_is_zero(client.ephemeral.secret.bytes, PLAZA_KEY_SIZE) &&
                sodium_is_zero(server.chain.bytes, PLAZA_KEY_SIZE));
    return finished;
}

TEST(a_handshake_fails_if_any_byte_is_changed_or_a_key_is_of_low_order) {
    plaza_seal up, down;
    assert_true(shake_hands(SIZE_MAX, &up, &down));
    for (size_t bit = 0; bit < 8 * (PLAZA_GREETING_SIZE + PLAZA_ANSWER_SIZE); bit += 7) {
        assert_false(shake_hands(bit, &up, &down));
    }
    const plaza_key_pair own = plaza_key_pair_random();
    uint8_t zeros[PLAZA_ANSWER_SIZE] = {0};
    plaza_noise noise;
    plaza_noise_start(&noise, PLAZA_PROLOGUE, &own);
    assert_false(plaza_noise_answer(&noise, &own, (const uint8_t[PLAZA_GREETING_SIZE]){0}, PLAZA_GREETING_SIZE, "",
                                    zeros, &down));
}

typedef struct sealed {
    uint8_t at[4 + PLAZA_SEAL_OVERHEAD];
} sealed;

static bool opens(plaza_seal *seal, plaza_channel channel, sealed copy) {
    return plaza_seal_unwrap(seal, channel, copy.at, &(size_t){4 + plaza_seal_overhead(channel)});
}

TEST(a_message_opens_only_once_unaltered_in_its_own_direction_and_channel) {
    plaza_seal up, down;
    shake_hands(SIZE_MAX, &up, &down);
    sealed messages[PLAZA_CHANNELS];
    for (plaza_channel channel = 0; channel < PLAZA_CHANNELS; channel++) {
        sealed *message = &messages[channel];
        plaza_seal_wrap(&up, channel, (const uint8_t *)"pose", 4, message->at);
        assert_null(memmem(message->at, sizeof *message, "pose", 4));
        for (size_t i = 0; i < 4 + plaza_seal_overhead(channel); i++) {
            sealed altered = *message;
            altered.at[i] ^= 1;
            assert_false(opens(&down, channel, altered));
        }
        assert_false(opens(&up, channel, *message));
        assert_true(opens(&down, channel, *message));
        assert_false(opens(&down, channel, *message));
    }
    assert_memory_not_equal(messages[PLAZA_RELIABLE].at, messages[PLAZA_UNRELIABLE].at + 2,
                            4); /* Both had the count 0. */
}

TEST(unreliable_messages_may_be_lost_and_reordered_within_the_window_but_never_repeated) {
    enum { COUNT = 200000 };
    static sealed sent[COUNT];
    static bool seen[COUNT];
    plaza_seal up, down;
    shake_hands(SIZE_MAX, &up, &down);
    for (uint32_t i = 0; i < COUNT; i++) plaza_seal_wrap(&up, PLAZA_UNRELIABLE, (const uint8_t *)&i, 4, sent[i].at);
    plaza_random random = {5};
    uint32_t next = 0, accepted = 0;
    for (uint32_t front = 0; front < COUNT;
         front += plaza_random_below(&random, 5000) ? plaza_random_below(&random, 3) : 9000) {
        uint32_t count = front - plaza_random_below(&random, PLAZA_MIN(front + 1, 1200));
        bool fresh = !seen[count] && count + PLAZA_REPLAY_WINDOW >= next;
        assert_int_equal(opens(&down, PLAZA_UNRELIABLE, sent[count]), fresh);
        seen[count] |= fresh;
        accepted += fresh;
        next = PLAZA_MAX(next, count + 1);
    }
    assert_between(accepted, 10000, COUNT);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_handshake_and_the_reliable_channel_match_the_published_vector),
        cmocka_unit_test(a_handshake_fails_if_any_byte_is_changed_or_a_key_is_of_low_order),
        cmocka_unit_test(a_message_opens_only_once_unaltered_in_its_own_direction_and_channel),
        cmocka_unit_test(unreliable_messages_may_be_lost_and_reordered_within_the_window_but_never_repeated),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
