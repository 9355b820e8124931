#include "tests/support/keys.h"

plaza_keyring keyring_from(const char *text) {
    plaza_keyring keyring;
    plaza_error error;
    text = json(text);
    if (plaza_keyring_parse(&keyring, text, strlen(text), &error) != PLAZA_OK) {
        testing_fail(__FILE__, __LINE__, "%s", error.message);
    }
    return keyring;
}

plaza_key_text public_key_of(const char *secret) {
    plaza_key key;
    REQUIRE(plaza_key_parse(secret, strlen(secret), &key));
    plaza_key_pair pair = plaza_key_pair_of(&key);
    return plaza_key_spell(&pair.public);
}
