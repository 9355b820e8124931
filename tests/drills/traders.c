#include "tests/drills/traders.h"

#include <jansson.h>
#include <plaza/enet.h>

#include "server/base/ticker.h"
#include "tests/support/programs.h"

typedef struct trader {
    plaza_client *client;
    char account[24];
    bool ready;
    uint32_t waiting;          /* Requests without a reply. */
    uint64_t offer;            /* The trader's own open offer, or 0. */
    int64_t certain, doubtful; /* Swaps that were acknowledged, and swaps with an unknown outcome. */
} trader;

static trader traders[TRADERS];
static plaza_random dice = {1};
trade_tally trades;

void traders_endow(void) {
    for (uint32_t i = 0; i < TRADERS; i++) {
        traders[i] = (trader){0};
        snprintf(traders[i].account, sizeof traders->account, "trader-%u", i);
        for (uint32_t item = i * ITEMS_EACH; item < (i + 1) * ITEMS_EACH; item++) {
            char body[128];
            snprintf(body, sizeof body, "{'account': 'trader-%u', 'items': {'%u': 1}, 'key': 'endow/%u'}", i, item,
                     item);
            assert_int_equal(http("/v1/grant", ADMIN_TOKEN, body), 200);
        }
    }
}

void traders_connect(const char *address) {
    const plaza_keyring keyring = keyring_from(TEST_KEYS);
    json_t *together = json_pack("{ss}", "room_code", "market");
    for (trader *self = traders; self < traders + TRADERS; self++) {
        char ticket[PLAZA_MAX_TICKET + 1];
        plaza_transport transport;
        assert_ok(plaza_ticket_mint_with(&keyring, &(plaza_ticket_terms){"plaza", "Field", plaza_unix_s()},
                                         self->account, 60, together, ticket, NULL));
        assert_ok(plaza_client_create(NULL, NULL, &self->client, NULL));
        assert_ok(plaza_client_set_ticket(self->client, ticket, NULL));
        assert_ok(plaza_enet_open(address, NULL, &transport, sizeof transport, NULL));
        assert_ok(plaza_client_connect(self->client, &transport, NULL));
    }
    json_decref(together);
}

void traders_vanish(void) {
    for (trader *self = traders; self < traders + TRADERS; self++) {
        plaza_client_destroy(self->client);
        self->client = NULL;
        self->doubtful += self->waiting;
        self->waiting = 0;
        self->offer = 0;
        self->ready = false;
    }
}

static void on_event(trader *self, const plaza_event *event) {
    if (event->kind == PLAZA_EVENT_DISCONNECTED) fail_msg("%s", plaza_client_disconnect_reason(self->client)->message);
    if (event->kind == PLAZA_EVENT_READY) assert_ok(plaza_client_enter(self->client, &(plaza_pose){0}, NULL));
    if (event->kind == PLAZA_EVENT_OFFER) {
        self->waiting += plaza_client_answer(self->client, event->number, 1, NULL, NULL) == PLAZA_OK;
    }
    if (event->kind == PLAZA_EVENT_ACCOUNT_READY || event->kind == PLAZA_EVENT_RESTARTED) {
        self->ready = event->kind == PLAZA_EVENT_ACCOUNT_READY;
    }
    if (event->kind != PLAZA_EVENT_REPLY) return;
    self->waiting--;
    if (event->number == self->offer) self->offer = 0;
    self->certain += event->reason == PLAZA_OK;
    self->doubtful += event->reason == PLAZA_ERR_TIMEOUT;
    trades.acknowledged += event->reason == PLAZA_OK;
}

static plaza_field some_item(const trader *owner, const char *key) {
    plaza_holding holdings[ITEMS_EACH + 1];
    uint32_t count = plaza_client_get_holdings(owner->client, holdings, ITEMS_EACH + 1, sizeof *holdings);
    REQUIRE(count >= ITEMS_EACH && count <= ITEMS_EACH + 1);
    uint32_t at = plaza_random_below(&dice, count);
    return plaza_field_text(key, holdings[holdings[at].kind == PLAZA_HOLDING_ITEM ? at : (at + 1) % count].name);
}

static void offer(trader *self) {
    const trader *other = &traders[plaza_random_below(&dice, TRADERS)];
    if (self->offer || other == self || !self->ready || !other->ready) return;
    plaza_client_info info;
    plaza_client_get_info(other->client, &info, sizeof info);
    const plaza_field fields[] = {some_item(self, "give"), some_item(other, "take")};
    if (strcmp(fields[0].text, fields[1].text) == 0) return; /* One of the two traders has yet to hear of a swap. */
    self->waiting +=
        plaza_client_interact(self->client, info.avatar, "swap", fields, 2, &self->offer, NULL) == PLAZA_OK;
}

void traders_step(bool offering) {
    for (trader *self = traders; self < traders + TRADERS; self++) {
        if (offering && plaza_random_below(&dice, 16) == 0) offer(self);
        plaza_client_update(self->client, plaza_now_us());
        for (plaza_event event; plaza_client_poll(self->client, &event, sizeof event);) on_event(self, &event);
    }
}

uint32_t traders_ready(void) {
    uint32_t count = 0;
    for (size_t i = 0; i < TRADERS; i++) count += traders[i].ready;
    return count;
}

uint32_t traders_waiting(void) {
    uint32_t count = 0;
    for (size_t i = 0; i < TRADERS; i++) count += traders[i].waiting;
    return count;
}

static void audit(trader *self, int64_t owners[TRADERS * ITEMS_EACH]) {
    char body[64];
    snprintf(body, sizeof body, "{'account': '%.23s'}", self->account);
    assert_int_equal(http("/v1/read", ADMIN_TOKEN, body), 200);
    json_t *account = json_loads(strstr(output, "\r\n\r\n"), 0, NULL), *items = json_object_get(account, "items");
    assert_int_equal(json_object_size(items), ITEMS_EACH);
    for (void *at = json_object_iter(items); at; at = json_object_iter_next(items, at)) {
        owners[strtoul(json_object_iter_key(at), NULL, 10)] += json_integer_value(json_object_iter_value(at));
    }
    int64_t stored = json_integer_value(json_object_get(json_object_get(account, "counters"), "swaps"));
    json_decref(account);
    assert_between(stored, self->certain, self->certain + self->doubtful);
    trades.in_doubt += (uint64_t)self->doubtful;
    trades.stored_in_doubt += (uint64_t)(stored - self->certain);
    self->certain = stored;
    self->doubtful = 0;
}

void traders_audit(void) {
    int64_t owners[TRADERS * ITEMS_EACH] = {0};
    REQUIRE(traders_waiting() == 0);
    for (size_t i = 0; i < TRADERS; i++) audit(&traders[i], owners);
    for (size_t item = 0; item < PLAZA_COUNT(owners); item++) assert_int_equal(owners[item], 1);
}
