/* Gameplay in the simulation: people swap, change their looks and act, while the store fails and the rules reload. */
#include "tests/simulation/simulation.h"

enum { COINS = 3 };

const char trading_rules[] =
    "plaza.define { reach = 50, attributes = { mood = { type = 'integer', owner = 'client' } },\n"
    "  interactions = { swap = { consent = true, timeout_s = 3, fields = { give = 'text', take = 'text' } } } }\n"
    "function on.join(e)\n"
    "  plaza.grant { account = e.account, items = { [e.account] = 3 }, counters = { minted = 1 }, most = { minted = 1 "
    "} }\n"
    "end\n"
    "function on.interaction(e)\n"
    "  local give, take = e.fields.give, e.fields.take\n"
    "  if not e.target or give == take then return false end\n"
    "  plaza.transact { request = e.request, changes = {\n"
    "    { account = e.account, items = { [give] = -1, [take] = 1 }, counters = { swaps = 1 } },\n"
    "    { account = e.target.account, items = { [give] = 1, [take] = -1 }, counters = { swaps = 1 } } } }\n"
    "end\n";

static uint32_t below(uint32_t bound) {
    return plaza_random_below(&world.random, bound);
}

static int64_t stored(const player *owner, const char *name, bool is_counter) {
    return stored_count(&world.stage->store, owner->actor->account, name, is_counter);
}

static void expect_reply(player *self, plaza_status status, const uint64_t *request, bool swaps) {
    if (status != PLAZA_OK) return;
    REQUIRE(self->request_count < PLAZA_MAX_ASKS);
    self->requests[self->request_count++] = (struct open_request){*request, swaps};
}

/* Each person mints coins of their own name. This usually picks a coin that the holder has. */
static plaza_field some_coin(const player *holder, const char *key) {
    const char *name = "";
    for (int try = 0; try < 20 && !plaza_client_count(holder->actor->client, PLAZA_HOLDING_ITEM, name); try++) {
        name = world.players[below(world.player_count)].actor->account;
    }
    return plaza_field_text(key, name);
}

static void live(player *self) {
    plaza_client *client = self->actor->client;
    const player *other = &world.players[below(world.player_count)];
    uint64_t request = 0;
    uint32_t whim = below(40);
    if (whim < 4) {
        const plaza_field coins[] = {some_coin(self, "give"), some_coin(other, "take")};
        expect_reply(self,
                     plaza_client_interact(client, actor_info(other->actor).avatar, "swap", coins, 2, &request, NULL),
                     &request, true);
    } else if (whim == 4) {
        const plaza_field mood = plaza_field_integer("mood", 1 + below(1000));
        expect_reply(self, plaza_client_set_attributes(client, &mood, 1, &request, NULL), &request, false);
    } else if (whim == 5) {
        const plaza_action wave = {"wave", .duration_ms = 1 + below(3000), .priority = below(3),
                                   .flags = below(2) * PLAZA_ACTION_STILL};
        expect_reply(self, plaza_client_act(client, &wave, sizeof wave, &request, NULL), &request, false);
    }
}

void step_trading(void) {
    for (player *self = world.players; self < world.players + world.player_count; self++) {
        if (!self->actor->suspended) live(self);
    }
    shaky_store *store = &world.stage->store;
    if (below(store->mood == STORE_WELL ? 150 : 30) == 0) {
        store->mood = store->mood == STORE_WELL ? 1 + below(3) : STORE_WELL;
    }
    if (below(200) == 0) {
        assert_ok(load_source(stage_room()->game, trading_rules, NULL));
    }
}

static void on_reply(player *self, const plaza_event *event) {
    uint32_t at = 0;
    while (at < self->request_count && self->requests[at].number != event->number) at++;
    REQUIRE(at < self->request_count);
    self->swaps += self->requests[at].swaps && event->reason == PLAZA_OK;
    self->doubtful_swaps += self->requests[at].swaps && event->reason == PLAZA_ERR_TIMEOUT;
    world.swaps += self->requests[at].swaps && event->reason == PLAZA_OK;
    self->requests[at] = self->requests[--self->request_count];
    REQUIRE(event->reason != PLAZA_OK || stored(self, "swaps", true) >= self->swaps);
}

void check_trading_event(player *self, const plaza_event *event) {
    uint64_t request = 0;
    switch (event->kind) {
    case PLAZA_EVENT_REPLY: on_reply(self, event); break;
    case PLAZA_EVENT_OFFER: {
        bool accepts = below(8) != 0;
        self->offers++;
        /* The rest of this frame's replies may not have been counted yet. */
        if (self->request_count == PLAZA_MAX_ASKS || below(8) == 0) break;
        expect_reply(self, plaza_client_answer(self->actor->client, event->number, accepts, &request, NULL), &request,
                     accepts);
        break;
    }
    case PLAZA_EVENT_OFFER_ENDED: REQUIRE(self->offers-- > 0); break;
    case PLAZA_EVENT_ACTION_STARTED:
    case PLAZA_EVENT_REACH_ENTERED: self->begun++; break;
    case PLAZA_EVENT_ACTION_ENDED:
    case PLAZA_EVENT_REACH_LEFT: REQUIRE(self->begun-- > 0); break;
    case PLAZA_EVENT_RESTARTED:
    case PLAZA_EVENT_DISCONNECTED: REQUIRE(self->request_count == 0 && self->offers == 0 && self->begun == 0); break;
    default: break;
    }
}

void check_conservation(void) {
    static plaza_account accounts[MOST_PLAYERS];
    uint64_t batches = plaza_store_get_stats(stage_server()->stores.store)->batches;
    if (batches == world.audited_batches && world.stage->store.mood != STORE_LOSES_REPLIES) return;
    world.audited_batches = batches;
    for (uint32_t i = 0; i < world.player_count; i++) {
        stored_account(&world.stage->store, world.players[i].actor->account, &accounts[i]);
    }
    for (uint32_t minter = 0; minter < world.player_count; minter++) {
        plaza_account_holding coin = {0};
        snprintf(coin.name, sizeof coin.name, "%s", world.players[minter].actor->account);
        int64_t count = 0;
        for (uint32_t i = 0; i < world.player_count; i++) count += plaza_account_count(&accounts[i], &coin);
        assert_int_equal(count,
                         COINS * plaza_account_count(&accounts[minter], &(plaza_account_holding){"minted", 0, true}));
    }
}

static int64_t mood_of(const player *viewer, const player *other) {
    plaza_field mood = {0};
    plaza_client_get_attribute(viewer->actor->client, other->actor->id, "mood", &mood);
    return mood.integer;
}

void check_trading_convergence(const player *self) {
    REQUIRE(self->request_count == 0 && self->offers == 0);
    assert_between(stored(self, "swaps", true), self->swaps, self->swaps + self->doubtful_swaps);
    for (const player *other = world.players; other < world.players + world.player_count; other++) {
        const char *coin = other->actor->account;
        assert_int_equal(plaza_client_count(self->actor->client, PLAZA_HOLDING_ITEM, coin), stored(self, coin, false));
        assert_int_equal(mood_of(self, other), mood_of(other, other));
        REQUIRE(
            !plaza_client_get_action(self->actor->client, other->actor->id, &(plaza_action){0}, sizeof(plaza_action)));
    }
}
