/* What backends really put into tickets and files of keys. */
#include "tests/support/keys.h"

#define FOUR_KANA "さくらこ"
#define SHA_256_IN_HEX "9f86d081884c7d659a2feaa0c55ad015a3bf4f1b2b0b822cd15d6c15b0f00a08"

static const plaza_ticket_terms terms = {"plaza", "Field", 1800000000};

/* `header` and `claims` are members on top of those of a good ticket, each with a comma before it. */
static plaza_status present(const char *header, const char *claims, plaza_ticket *ticket) {
    const plaza_keyring keyring = keyring_from(TEST_KEYS);
    char whole_header[256], whole_claims[1024], text[PLAZA_MAX_TICKET + 1];
    snprintf(whole_header, sizeof whole_header, "{\"alg\": \"HS256\"%s}", json(header));
    snprintf(whole_claims, sizeof whole_claims,
             "{'sub': 'ada', 'park': 'Field', 'aud': 'plaza', 'jti': '1', 'exp': 1800000060%s}", claims);
    REQUIRE(plaza_ticket_sign(keyring.ticket_keys, whole_header, json(whole_claims), text));
    return plaza_ticket_verify(&keyring, &terms, text, ticket, NULL);
}

TEST(a_long_name_is_cut_at_a_character) {
    plaza_ticket ticket;
    assert_ok(present("", ", 'name': '" FOUR_KANA FOUR_KANA FOUR_KANA FOUR_KANA "'", &ticket));
    assert_string_equal(ticket.name, FOUR_KANA FOUR_KANA FOUR_KANA "さくら");
    assert_ok(present("", ", 'name': 'Augusta Ada King, Countess of Lovelace, born Ada Byron'", &ticket));
    assert_string_equal(ticket.name, "Augusta Ada King, Countess of Lovelace, born Ad");
}

TEST(a_long_identifier_is_refused_since_two_could_become_one_if_cut) {
    assert_status(present("", ", 'party': '" SHA_256_IN_HEX SHA_256_IN_HEX "'", &(plaza_ticket){0}), PLAZA_ERR_TICKET);
}

TEST(an_optional_member_that_is_null_or_empty_is_absent) {
    static const char *const claims[] = {"name", "party", "party_size", "room_code", "friend", "nbf"};
    static const char *const blanks[] = {"null", "''"};
    for (size_t blank = 0; blank < PLAZA_COUNT(blanks); blank++) {
        char member[64];
        plaza_ticket ticket;
        for (size_t claim = 0; claim < PLAZA_COUNT(claims); claim++) {
            snprintf(member, sizeof member, ", '%s': %s", claims[claim], blanks[blank]);
            assert_ok(present("", member, &ticket));
            REQUIRE(!*ticket.name && !*ticket.preferences.party && !*ticket.preferences.code &&
                    !*ticket.preferences.friend);
            assert_int_equal(ticket.preferences.party_size, 1);
        }
        snprintf(member, sizeof member, ", 'kid': %s", blanks[blank]);
        assert_ok(present(member, "", &ticket));
    }
    assert_status(present("", ", 'name': 7", &(plaza_ticket){0}), PLAZA_ERR_TICKET);
    assert_status(present("", ", 'party': false", &(plaza_ticket){0}), PLAZA_ERR_TICKET);
}

TEST(a_long_key_id_loads_and_all_of_it_counts) {
    const plaza_keyring signer =
        keyring_from(KEYS_WITH(SERVER_SECRET, "{'kty': 'oct', 'kid': '" SHA_256_IN_HEX "', 'k': '" SHARED_SECRET "'}"));
    const plaza_keyring other = keyring_from(
        KEYS_WITH(SERVER_SECRET, "{'kty': 'oct', 'kid': '" SHA_256_IN_HEX "/versions/2', 'k': '" SHARED_SECRET "'}"));
    char text[PLAZA_MAX_TICKET + 1];
    assert_ok(plaza_ticket_mint(&signer, &terms, "ada", 60, text, NULL));
    assert_ok(plaza_ticket_verify(&signer, &terms, text, &(plaza_ticket){0}, NULL));
    assert_status(plaza_ticket_verify(&other, &terms, text, &(plaza_ticket){0}, NULL), PLAZA_ERR_TICKET);
}

TEST(an_optional_member_of_a_key_that_is_null_is_absent) {
    const plaza_keyring keyring = keyring_from(
        KEYS_WITH(SERVER_SECRET, "{'kty': 'OKP', 'crv': 'Ed25519', 'kid': null, 'x': '" OTHER_SECRET "', 'd': null}"));
    REQUIRE(keyring.ticket_key_count == 1 && !*keyring.ticket_keys->id && keyring.ticket_keys->secret_size == 0);
}

/* Version 0.1.0 generated the file, printed the public key and minted the ticket. */
TEST(the_keys_of_version_0_1_0_open_whole) {
    static const char minted[] =
        "eyJhbGciOiJFZERTQSIsImtpZCI6IjRSWXdXN2NiIn0.eyJzdWIiOiJhZGEiLCJwYXJrIjoiRmllbGQiLCJhdWQiOiJwbGF6YSIsImV4cCI6MT"
        "c5ODU1MDE4MSwianRpIjoiNWVGb3RjanM1Tk1uNmp1RkljNWZLRyIsIm5hbWUiOiJBZGEifQ.IBLspWevYoj4lVRos_ozZxDH8CGPGNjigEEFV"
        "pyN3cNaSIYfnU7xUWteFBGKUhYZYErsa-c-lf1Quh3IodM8Dg";
    const plaza_ticket_terms then = {"plaza", "Field", 1798546581};
    plaza_keyring keyring;
    plaza_ticket ticket;
    char text[PLAZA_MAX_TICKET + 1];
    assert_ok(plaza_keyring_load(&keyring, PLAZA_SOURCE_DIR "/tests/fixtures/keys-0.1.0.json", NULL));
    assert_string_equal(plaza_key_spell(&keyring.server_keys->public).text,
                        "zU2XjTxGgHC1raSV4BG95n0vdJzbiYGGgKyWK0hb9nY");
    REQUIRE(plaza_keyring_has_admin_token(&keyring, "nrvZckdRK_MTF_jEpCJTlNGEsJ1oi2v_B7KpxhjCTXs"));
    assert_ok(plaza_ticket_verify(&keyring, &then, minted, &ticket, NULL));
    REQUIRE(strcmp(ticket.account, "ada") == 0 && strcmp(ticket.name, "Ada") == 0);
    assert_ok(plaza_ticket_mint(&keyring, &terms, "ben", 60, text, NULL));
    assert_ok(plaza_ticket_verify(&keyring, &terms, text, &ticket, NULL));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_long_name_is_cut_at_a_character),
        cmocka_unit_test(a_long_identifier_is_refused_since_two_could_become_one_if_cut),
        cmocka_unit_test(an_optional_member_that_is_null_or_empty_is_absent),
        cmocka_unit_test(a_long_key_id_loads_and_all_of_it_counts),
        cmocka_unit_test(an_optional_member_of_a_key_that_is_null_is_absent),
        cmocka_unit_test(the_keys_of_version_0_1_0_open_whole),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
