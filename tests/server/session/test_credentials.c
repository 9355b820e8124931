#include <sys/stat.h>
#include <unistd.h>

#include "server/session/token.h"
#include "tests/support/keys.h"

#define NOW 1800000000
#define HEADER "{'alg': 'HS256'}"
#define CLAIMS(more) "{'sub': 'ada', 'park': 'Field', 'aud': 'plaza', 'jti': '1', " more "}"
#define SOON "'exp': 1800000060"

static const plaza_ticket_terms terms = {"plaza", "Field", NOW};

static const char *signed_with(const plaza_ticket_key *key, const char *header, const char *claims) {
    static char ticket[PLAZA_MAX_TICKET + 1];
    char first[256];
    snprintf(first, sizeof first, "%s", json(header));
    REQUIRE(plaza_ticket_sign(key, first, json(claims), ticket));
    return ticket;
}

static void assert_refused(const plaza_keyring *keyring, const char *ticket, const char *why) {
    plaza_error error;
    assert_status(plaza_ticket_verify(keyring, &terms, ticket, &(plaza_ticket){0}, &error), PLAZA_ERR_TICKET);
    assert_contains(error.message, why);
}

static plaza_keyring generated(void) {
    const char *path = scratch_text("generated.json", "");
    plaza_keyring keyring;
    plaza_error error;
    assert_status(plaza_keyring_generate(path, &error), PLAZA_ERR_FILE);
    assert_contains(error.message, "exists");
    unlink(path);
    assert_ok(plaza_keyring_generate(path, NULL));
    struct stat file;
    REQUIRE(stat(path, &file) == 0 && (file.st_mode & 077) == 0);
    assert_ok(plaza_keyring_load(&keyring, path, NULL));
    return keyring;
}

TEST(a_ticket_of_either_algorithm_gives_its_account_and_fails_if_any_byte_is_changed) {
    const plaza_keyring keyrings[] = {keyring_from(TEST_KEYS), generated()};
    for (size_t i = 0; i < PLAZA_COUNT(keyrings); i++) {
        char text[PLAZA_MAX_TICKET + 1];
        plaza_ticket ticket;
        assert_ok(plaza_ticket_mint(&keyrings[i], &terms, "auth0|zoë", 60, text, NULL));
        assert_ok(plaza_ticket_verify(&keyrings[i], &terms, text, &ticket, NULL));
        assert_string_equal(ticket.account, "auth0|zoë");
        assert_refused(&keyrings[1 - i], text, "a key that the server lacks");
        for (char *at = text; *at; at++) {
            char was = *at;
            for (const char *other = "A_\xC3"; *other; other++) {
                *at = *other;
                if (*at != was) assert_refused(&keyrings[i], text, "the ticket");
            }
            *at = was;
        }
    }
}

TEST(a_ticket_is_refused_with_its_cause) {
    static const char *const cases[][3] = {
        {"{'alg': 'none'}", CLAIMS(SOON), "HS256 or EdDSA"},
        {"{'alg': 'HS256', 'kid': 'old'}", CLAIMS(SOON), "a key that the server lacks"},
        {"{'alg': 'HS256', 'crit': ['b64']}", CLAIMS(SOON), "crit"},
        {"{'alg': 'none', 'alg': 'HS256'}", CLAIMS(SOON), "not a JWT"},
        {HEADER, "[]", "no JSON object"},
        {HEADER, CLAIMS("'exp': 1799999970"), "expired 30 s ago"},
        {HEADER, CLAIMS("'exp': 1800000060000"), "within a day"},
        {HEADER, CLAIMS("'exp': '1800000060'"), "\"exp\""},
        {HEADER, CLAIMS("'iat': 1"), "\"exp\""},
        {HEADER, CLAIMS(SOON ", 'nbf': 1800000031"), "not valid yet"},
        {HEADER, CLAIMS(SOON ", 'name': 'a\\u202eb'"), "\"name\""},
        {HEADER, "{'sub': 'ada', 'park': 'Other', 'aud': 'plaza', 'jti': '1', " SOON "}", "\"park\" to be \"Field\""},
        {HEADER, "{'sub': 'ada', 'park': 'Field', 'aud': ['shop'], 'jti': '1', " SOON "}", "\"aud\" to be \"plaza\""},
        {HEADER, "{'sub': 'ada', 'park': 'Field', 'aud': 'plaza', " SOON "}", "\"jti\""},
        {HEADER, "{'sub': 7, 'park': 'Field', 'aud': 'plaza', 'jti': '1', " SOON "}", "\"sub\""},
        {HEADER, "{'sub': 'a\\nb', 'park': 'Field', 'aud': 'plaza', 'jti': '1', " SOON "}", "\"sub\""},
        {HEADER, "{'sub': 'guest:1', 'park': 'Field', 'aud': 'plaza', 'jti': '1', " SOON "}", "guest:"},
    };
    const plaza_keyring keyring = keyring_from(TEST_KEYS);
    for (size_t i = 0; i < PLAZA_COUNT(cases); i++) {
        assert_refused(&keyring, signed_with(keyring.ticket_keys, cases[i][0], cases[i][1]), cases[i][2]);
    }
    assert_refused(&keyring, "", "not a JWT");
    const char *late = "{'sub': 'ada', 'park': 'Field', 'aud': ['shop', 'plaza'], 'jti': '1', 'exp': 1799999970.5}";
    assert_ok(plaza_ticket_verify(&keyring, &terms, signed_with(keyring.ticket_keys, HEADER, late), &(plaza_ticket){0},
                                  NULL));
}

TEST(a_public_key_is_never_taken_for_a_shared_secret) {
    const plaza_keyring keyring = generated();
    plaza_ticket_key forged = {.algorithm = PLAZA_HS256, .secret_size = PLAZA_KEY_SIZE};
    memcpy(forged.secret, &keyring.ticket_keys->public, PLAZA_KEY_SIZE);
    assert_refused(&keyring, signed_with(&forged, HEADER, CLAIMS(SOON)), "a key that the server lacks");
}

TEST(a_broken_file_of_keys_is_refused_with_its_place_and_quotes_no_secret) {
    static const char *const cases[][2] = {
        {"{'plaza_keys': 1, 'server_keys': ['" SERVER_SECRET "' 'c2Vy']}", "line 1"},
        {"{'plaza_keys': 1, 'admin_tokens': [c2VydmVy]}", "line 1"},
        {"{'plaza_keys': 2}", "server_keys"},
        {"{'plaza_keys': 2, 'server_keys': []}", "plaza_keys"},
        {"{'plaza_keys': 1, 'server_keys': []}", "server_keys: needs at least one"},
        {KEYS_WITH(SERVER_SECRET "A", ""), "server_keys[0]: must be 32 bytes"},
        {KEYS_WITH(SERVER_SECRET, "{'kty': 'oct', 'k': 'c2VydmVy'}"), "ticket_keys[0].k: must be 32 to 256 bytes"},
        {KEYS_WITH(SERVER_SECRET, "{'kty': 'RSA'}"), "ticket_keys[0].kty"},
        {KEYS_WITH(SERVER_SECRET, "'" SERVER_SECRET "'"), "ticket_keys[0]: must be an object"},
        {KEYS_WITH(SERVER_SECRET,
                   "{'kty': 'OKP', 'crv': 'Ed25519', 'x': '" OTHER_SECRET "', 'd': '" SERVER_SECRET "'}"),
         "is not the private key"},
        {"{'plaza_keys': 1, 'server_keys': ['" SERVER_SECRET "'], 'admin_tokens': ['c2Vy']}",
         "admin_tokens[0]: must be 16"},
    };
    for (size_t i = 0; i < PLAZA_COUNT(cases); i++) {
        plaza_keyring keyring;
        plaza_error error;
        assert_status(plaza_keyring_load(&keyring, scratch_text("keys.json", json(cases[i][0])), &error),
                      PLAZA_ERR_CONFIG);
        assert_contains(error.message, cases[i][1]);
        assert_null(strstr(strstr(error.message, "keys.json: "), "c2Vy"));
        assert_int_equal(keyring.server_key_count, 0);
    }
}

TEST(a_token_is_good_on_any_server_with_its_key_and_park_until_it_expires) {
    const plaza_keyring maker = keyring_from(TEST_KEYS),
                        rotated = keyring_from(KEYS_WITH(OTHER_SECRET "', '" SERVER_SECRET, ""));
    const plaza_keyring stranger = keyring_from(KEYS_WITH(OTHER_SECRET, ""));
    const plaza_identity ada = {77, "ada", "Ada", "Field", ""};
    plaza_identity found = {0};
    uint8_t token[PLAZA_MAX_TOKEN];
    size_t size = plaza_token_make(&maker, &terms, &ada, token);
    assert_ok(
        plaza_token_verify(&rotated, &(plaza_ticket_terms){"plaza", "Field", NOW + 899}, token, size, &found, NULL));
    assert_memory_equal(&found, &ada, sizeof ada);
    assert_status(plaza_token_verify(&stranger, &terms, token, size, &found, NULL), PLAZA_ERR_TICKET);
    const plaza_ticket_terms others[] = {
        {"plaza", "Field", NOW + 900}, {"plaza", "Other", NOW}, {"shop", "Field", NOW}};
    for (size_t i = 0; i < PLAZA_COUNT(others); i++) {
        assert_status(plaza_token_verify(&maker, &others[i], token, size, &found, NULL), PLAZA_ERR_TICKET);
    }
    for (size_t i = 0; i < size; i++) {
        assert_status(plaza_token_verify(&maker, &terms, token, i, &found, NULL), PLAZA_ERR_TICKET);
        token[i] ^= 4;
        assert_status(plaza_token_verify(&maker, &terms, token, size, &found, NULL), PLAZA_ERR_TICKET);
        token[i] ^= 4;
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_ticket_of_either_algorithm_gives_its_account_and_fails_if_any_byte_is_changed),
        cmocka_unit_test(a_ticket_is_refused_with_its_cause),
        cmocka_unit_test(a_public_key_is_never_taken_for_a_shared_secret),
        cmocka_unit_test(a_broken_file_of_keys_is_refused_with_its_place_and_quotes_no_secret),
        cmocka_unit_test(a_token_is_good_on_any_server_with_its_key_and_park_until_it_expires),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
