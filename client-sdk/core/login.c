#include "client-sdk/core/login.h"

#include "sim/base/alloc.h"
#include "sim/base/text.h"
#include "sim/base/vec.h"

static_assert(sizeof(plaza_credential) <= PLAZA_CREDENTIAL_MAX + 1, "the public limit holds a credential");

static const char digits[] = "0123456789abcdef";

plaza_status plaza_login_set_credential(plaza_login *login, const char *text, plaza_error *error) {
    static const char space[] = " \t\r\n";
    const char *start = text ? text + strspn(text, space) : "";
    size_t length = strspn(start, digits);
    const char *rest = start + length;
    if (rest[strspn(rest, space)] || (length != 0 && length != sizeof login->next_credential.text - 1)) {
        return PLAZA_FAIL(error, PLAZA_ERR_ARGUMENT,
                          "the credential is not one that plaza_client_credential gave, of %d hexadecimal digits",
                          2 * PLAZA_CREDENTIAL_SIZE);
    }
    plaza_credential next; /* The text may be this login's own. */
    plaza_copy_struct(next.text, sizeof next.text, start, length);
    login->next_credential = next;
    login->has_next_credential = true;
    return PLAZA_OK;
}

const char *plaza_login_credential(const plaza_login *login) {
    return login->has_next_credential ? login->next_credential.text : login->hosts[0].credential.text;
}

/* Reads the host's name from HOST:PORT or a URL, in lower case. An address of any other form is taken whole. */
static void read_host(const char *address, char name[PLAZA_LOGIN_HOST_MAX + 1]) {
    const char *scheme_end = strstr(address, "://"), *start = scheme_end ? scheme_end + 3 : address;
    size_t length = scheme_end ? strcspn(start, "/\\?#") : strlen(start), port = length;
    while (port > 0 && start[port - 1] >= '0' && start[port - 1] <= '9') port--;
    if (port > 0 && start[port - 1] == ':') length = port - 1;
    plaza_copy_struct(name, PLAZA_LOGIN_HOST_MAX + 1, start, PLAZA_MIN(length, (size_t)PLAZA_LOGIN_HOST_MAX));
    for (char *at = name; *at; at++) {
        if (*at >= 'A' && *at <= 'Z') *at = (char)(*at - 'A' + 'a');
    }
}

/* Moves the named host to the front. A new host replaces one without a credential, or else the oldest. */
static void select_host(plaza_login *login, const char *name) {
    size_t place = 0;
    while (place < PLAZA_LOGIN_HOSTS && strcmp(login->hosts[place].name, name) != 0) place++;
    struct plaza_known_host host = {0};
    if (place < PLAZA_LOGIN_HOSTS) {
        host = login->hosts[place];
    } else {
        plaza_text_copy(host.name, sizeof host.name, name);
        place = 0;
        while (place < PLAZA_LOGIN_HOSTS - 1 && *login->hosts[place].credential.text) place++;
    }
    memmove(login->hosts + 1, login->hosts, place * sizeof host);
    login->hosts[0] = host;
}

void plaza_login_begin(plaza_login *login, const char *address, bool has_ticket) {
    char name[PLAZA_LOGIN_HOST_MAX + 1];
    read_host(address ? address : "", name);
    if (has_ticket || login->wants_guest || strcmp(login->hosts[0].name, name) != 0) login->token_size = 0;
    select_host(login, name);
    if (login->has_next_credential) login->hosts[0].credential = login->next_credential;
    login->holds_tickets = has_ticket || (login->holds_tickets && !login->wants_guest);
    login->has_next_credential = login->wants_guest = false;
}

size_t plaza_login_read_secret(const plaza_login *login, uint8_t secret[PLAZA_CREDENTIAL_SIZE]) {
    size_t size = 0;
    for (const char *at = login->hosts[0].credential.text; *at; at += 2) {
        secret[size++] = (uint8_t)(16 * (strchr(digits, at[0]) - digits) + (strchr(digits, at[1]) - digits));
    }
    return size;
}

bool plaza_login_keep_secret(plaza_login *login, ProtobufCBinaryData secret) {
    char *text = login->hosts[0].credential.text;
    if (*text || secret.len != PLAZA_CREDENTIAL_SIZE) return false;
    for (size_t i = 0; i < secret.len; i++) {
        *text++ = digits[secret.data[i] >> 4];
        *text++ = digits[secret.data[i] & 15];
    }
    *text = '\0';
    login->credential_is_new = true;
    return true;
}
