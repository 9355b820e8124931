/* Fuzz targets for credentials and operator input. */
#include "client-sdk/transports/enet/connection.h"
#include "protocol/address.h"
#include "server/admin/routes.h"
#include "server/session/token.h"
#include "sim/base/text.h"
#include "tests/fuzz/fuzz.h"
#include "tests/support/stage.h"

static const plaza_ticket_terms terms = {"plaza", "Field", 1800000000};

static const plaza_keyring *test_keys(void) {
    static plaza_keyring keyring;
    if (keyring.server_key_count == 0) keyring = keyring_from(TEST_KEYS);
    return &keyring;
}

static void verify(const char *text) {
    plaza_ticket ticket;
    plaza_error error;
    plaza_status status = plaza_ticket_verify(test_keys(), &terms, text, &ticket, &error);
    check_outcome(status, &error);
    REQUIRE(status != PLAZA_OK ||
            (plaza_text_is_plain(ticket.account, PLAZA_MAX_ACCOUNT) && ticket.expires_s > terms.now_s));
}

/* Tries the input as a raw ticket. Then takes its two lines as a header and claims, and signs them so that the claims
 * parser is reached. */
void fuzz_ticket(input bytes) {
    char *header = (char *)bytes.data, *claims = strchr(header, '\n'), ticket[PLAZA_MAX_TICKET + 1];
    verify(header);
    if (claims) *claims++ = '\0';
    if (claims && plaza_ticket_sign(test_keys()->ticket_keys, header, claims, ticket)) verify(ticket);
}

void seed_ticket(void) {
    char ticket[PLAZA_MAX_TICKET + 1];
    assert_ok(plaza_ticket_mint(test_keys(), &terms, "ada", 60, ticket, NULL));
    seed_text(ticket);
    seed_text("{'alg':'HS256','kid':'shared'}\n{'sub':'a','name':'A','park':'Field','aud':['plaza'],'jti':'1','nbf':1,'"
              "exp':1800000060}");
}

void fuzz_token(input bytes) {
    plaza_identity identity;
    plaza_error error;
    plaza_status status = plaza_token_verify(test_keys(), &terms, bytes.data, bytes.size, &identity, &error);
    check_outcome(status, &error);
    REQUIRE(status != PLAZA_OK || (identity.session_id == 7 && strcmp(identity.account, "ada") == 0));
}

void seed_token(void) {
    uint8_t token[PLAZA_MAX_TOKEN];
    seed_bytes(token, plaza_token_make(test_keys(), &terms, &(plaza_identity){7, "ada", "Ada", "Field", ""}, token));
}

void fuzz_keys(input bytes) {
    plaza_keyring keyring;
    plaza_error error;
    check_outcome(plaza_keyring_parse(&keyring, (char *)bytes.data, bytes.size, &error), &error);
}

void seed_keys(void) {
    seed_text(KEYS_WITH(SERVER_SECRET, HS256_KEY ", {'kty': 'OKP', 'crv': 'Ed25519', 'x': '" OTHER_SECRET "'}"));
}

void fuzz_address(input bytes) {
    plaza_error error;
    check_outcome(plaza_address_parse((char *)bytes.data, &(plaza_address){0}, &error), &error);
    check_outcome(plaza_trusted_keys_parse((char *)bytes.data, &(plaza_trusted_keys){0}, &error), &error);
}

void seed_address(void) {
    seed_text("example.org:7777");
    seed_text(SERVER_SECRET ", " OTHER_SECRET);
}

/* Each line of the input is a path, a space and a body. */
void fuzz_admin(input bytes) {
    stage_open(park_with("'venues': [{'name': 'Stage', 'position': [9, 0, 9]}]"), stage_config());
    stage_join("Ada", vec3(0, 0, 0));
    stage_run(0.1);
    char *rest = (char *)bytes.data;
    for (int count = 0; rest && count < 10; count++) {
        char *body = strsep(&rest, "\n"), *path = strsep(&body, " ");
        const char *text = body ? body : "";
        const plaza_http_request request = {
            *text == '{' ? "POST" : "GET", path, "Bearer " ADMIN_TOKEN, text, text, text, strlen(text), "", ""};
        plaza_http_response response = plaza_route(&stage_server()->fleet, &request);
        if (response.promise) stage_run(0.1);
        plaza_http_response_advance(&response, true);
        REQUIRE(response.body && response.status < 500);
        free(response.body);
        stage_run(0.1);
    }
    stage_close(NULL);
}

void seed_admin(void) {
    seed_text("/v1/people 0\n/v1/rates {'upload_hz':5,'snapshot_hz':3,'max_visible':9}\n/v1/announce "
              "{'text':'Hi'}\n/metrics\n"
              "/v1/teleport {'account':'account-0','position':[1,0,1],'yaw':1}\n/v1/teleport "
              "{'account':'account-0','venue':'Stage'}");
    seed_text(
        "/v1/define "
        "{'attributes':{'a':{'type':'integer','stored':true,'max':9}},'requests':{'r':{'fields':{'f':'text'}}}}\n"
        "/v1/set {'account':'account-0','attributes':{'a':1,'name':'A'}}\n/v1/prop {'name':'p','position':[1,0,1]}\n"
        "/v1/npc {'name':'n','route':[[0,0,0],[3,0,0]]}\n/v1/act "
        "{'npc':'n','name':'bow','target':{'prop':'p'},'face':true}\n"
        "/v1/venue {'name':'Stage','capacity':1}\n/v1/get {'npc':'n'}\n/v1/remove {'npc':'n'}\n/v1/park {}");
    seed_text("/v1/grant {'account':'a','items':{'x':2},'most':{'x':2},'key':'k'}\n/v1/read {'account':'a'}\n"
              "/v1/swap {'account':'a','with':'account-0','gives':{'x':1},'takes':{},'key':'l','keep_s':5}\n"
              "/v1/transact {'changes':[{'account':'a','counters':{'x':-1}}],'key':'m'}\n/v1/reply "
              "{'request':1,'fields':{'a':[1,2,3]}}");
    seed_text(
        "/v1/ban {'address':'127.0.0.9','seconds':9,'message':'No'}\n/v1/bans\n/v1/unban {'address':'127.0.0.9'}\n"
        "/v1/kick {'account':'account-0'}");
}
