#include "loadtest/load/gameplay_bot.h"

#include "client-sdk/core/global_state.h"
#include "protocol/timeline.h"
#include "sim/base/alloc.h"

enum {
    CARDS = 5,
    MEAN_REST_US = 15000000, /* Between one bot's activities at the festival. */
    MARKET_REST_US = 250000, /* Between swaps at the market: about as fast as the server allows. */
    LOOK_AROUND_US = 500000,
    NOBODY = -1,
};
#define ARMS_LENGTH 2.0F /* Within reach by a margin, since a bot's place is known only as of its last turn. */

static const char *const cards[CARDS] = {"fox", "koi", "crane", "lantern", "moon"};

typedef struct gameplay_bot {
    plaza_avatar_id avatar; /* 0 unless the bot is inside and its account has loaded. */
    bool loaded, has_stuck;
    int64_t due_us, look_us;
    int64_t cards[CARDS];
    int32_t partner;
    /* The request number of the bot's present activity, or 0; and how many of its answers to offers have no reply
     * yet. */
    uint32_t awaited, answers;
    plaza_activity activity;
} gameplay_bot;

struct plaza_gameplay_bots {
    plaza_population *population;
    plaza_random random;
    uint32_t count;
    gameplay_bot *bots;
    plaza_vec3 *places;               /* Each bot's position, in a dense array for searching. */
    plaza_client_global_state global; /* Every bot is sent this state, and bot 0 decodes it for all. */
    plaza_events unread;
};

plaza_gameplay_bots *plaza_gameplay_bots_create(plaza_population *population, uint32_t count) {
    plaza_gameplay_bots *gameplay = plaza_alloc(NULL, 1, sizeof *gameplay);
    if (!gameplay) return NULL;
    gameplay->population = population;
    gameplay->random.state = population->plan->seed;
    gameplay->count = count;
    gameplay->global.events = &gameplay->unread;
    gameplay->bots = plaza_alloc(NULL, count, sizeof *gameplay->bots);
    gameplay->places = plaza_alloc(NULL, count, sizeof *gameplay->places);
    if (gameplay->bots && gameplay->places) return gameplay;
    plaza_gameplay_bots_destroy(gameplay);
    return NULL;
}

void plaza_gameplay_bots_destroy(plaza_gameplay_bots *gameplay) {
    if (!gameplay) return;
    plaza_client_global_state_clear(&gameplay->global, 0);
    plaza_free(NULL, gameplay->bots);
    plaza_free(NULL, gameplay->places);
    plaza_free(NULL, gameplay);
}

/* ---- Activities */

typedef struct turn {
    plaza_gameplay_bots *gameplay;
    gameplay_bot *self;
    plaza_client_session *session;
    plaza_vec3 place;
} turn;

static uint32_t below(const turn *t, uint32_t bound) {
    return plaza_random_below(&t->gameplay->random, bound);
}

static void ask(const turn *t, plaza_activity activity, Plaza__Ask message) {
    t->self->activity = activity;
    t->self->awaited = plaza_client_session_ask(t->session, &message);
}

static ProtobufCBinaryData pack(const plaza_field *fields, uint32_t count, uint8_t space[PLAZA_MAX_FIELD_BYTES]) {
    ProtobufCBinaryData bytes = {0};
    bytes.data = space;
    plaza_fields_pack(fields, count, PLAZA_MAX_FIELD_BYTES, &bytes, NULL);
    return bytes;
}

static void interact(const turn *t, plaza_activity activity, plaza_id target, const char *name,
                     ProtobufCBinaryData fields) {
    Plaza__Vec3 position = plaza_vec3_to_wire(t->place);
    Plaza__Ask__Interact wire = PLAZA__ASK__INTERACT__INIT;
    wire.target = target;
    wire.name = (char *)name;
    wire.fields = fields;
    wire.position = &position;
    wire.seen_ms = plaza_client_session_seen_us(t->session) / 1000;
    ask(t, activity, PLAZA_ASK(INTERACT, interact, &wire));
}

static bool is_at_hand(const turn *t, int32_t index) {
    const gameplay_bot *other = &t->gameplay->bots[index];
    plaza_vec3 way = vec3_sub(t->gameplay->places[index], t->place);
    return vec3_dot(way, way) <= ARMS_LENGTH * ARMS_LENGTH && other != t->self && other->avatar;
}

/* NULL if nobody is near. */
static const gameplay_bot *find_partner(const turn *t) {
    int32_t *partner = &t->self->partner, count = (int32_t)t->gameplay->count;
    if (!is_at_hand(t, *partner)) {
        *partner = 0;
        while (*partner < count - 1 && !is_at_hand(t, *partner)) ++*partner;
    }
    return is_at_hand(t, *partner) ? &t->gameplay->bots[*partner] : NULL;
}

/* Of the cards that `owner` has, the one that this bot has most of (`sign` 1) or least of (-1). Ties are broken at
 * random. */
static int32_t choose_card(const turn *t, const gameplay_bot *owner, int sign, int32_t except) {
    int32_t best = NOBODY;
    for (uint32_t i = 0, first = below(t, CARDS); i < CARDS; i++) {
        int32_t card = (int32_t)((first + i) % CARDS);
        if (card == except || !owner->cards[card]) continue;
        if (best == NOBODY || sign * t->self->cards[card] > sign * t->self->cards[best]) best = card;
    }
    return best;
}

static void offer_swap(const turn *t, const gameplay_bot *other) {
    int32_t give = choose_card(t, t->self, 1, NOBODY), take = choose_card(t, other, -1, give);
    if (give == NOBODY || take == NOBODY) return;
    const plaza_field fields[] = {plaza_field_text("give", cards[give]), plaza_field_text("take", cards[take])};
    interact(t, PLAZA_ACTIVITY_SWAP, other->avatar, "swap", pack(fields, 2, (uint8_t[PLAZA_MAX_FIELD_BYTES]){0}));
}

static void socialise(const turn *t, const gameplay_bot *other) {
    if (!t->self->has_stuck && below(t, 2)) {
        t->self->has_stuck = true;
        interact(t, PLAZA_ACTIVITY_STICK, other->avatar, "stick", (ProtobufCBinaryData){0});
    } else if (below(t, 2)) {
        interact(t, PLAZA_ACTIVITY_GREET, other->avatar, "greet", (ProtobufCBinaryData){0});
    } else {
        offer_swap(t, other);
    }
}

static void act_alone(const turn *t) {
    static const char *const expressions[] = {"smile", "blush", "sweat"};
    uint32_t roll = below(t, 10), venues = t->session->park->info.venue_count;
    if (roll == 0 && venues) {
        ask(t, PLAZA_ACTIVITY_OTHER, PLAZA_ASK(TRAVEL, travel, below(t, venues)));
    } else if (roll <= 2) {
        Plaza__Ask__Say say = PLAZA__ASK__SAY__INIT;
        say.text = (char *)"Has anyone a moon card to swap?";
        ask(t, PLAZA_ACTIVITY_OTHER, PLAZA_ASK(SAY, say, &say));
    } else if (roll <= 5) {
        plaza_field field = plaza_field_text("expression", expressions[below(t, 3)]);
        ask(t, PLAZA_ACTIVITY_OTHER, PLAZA_ASK(SET, set, pack(&field, 1, (uint8_t[PLAZA_MAX_FIELD_BYTES]){0})));
    } else {
        const plaza_action wave = {.name = "wave", .duration_ms = 2000};
        Plaza__Action wire = plaza_action_to_wire(&wave, plaza_client_session_server_us(t->session) / 1000);
        ask(t, PLAZA_ACTIVITY_OTHER, PLAZA_ASK(ACT, act, &wire));
    }
}

static bool is_open(const plaza_known_prop *chest) {
    plaza_fields fields;
    plaza_fields_unpack((ProtobufCBinaryData){chest->attributes.size, (uint8_t *)chest->attributes.bytes}, &fields);
    const plaza_field *open = plaza_field_find(fields.list, fields.count, "open");
    return !open || open->integer;
}

static void look_around(const turn *t) {
    const plaza_client_global_state *global = &t->gameplay->global;
    uint32_t kinds = 0;
    for (size_t i = 0; i < CARDS; i++) kinds += t->self->cards[i] > 0;
    if (kinds == CARDS) {
        Plaza__Ask__Request request = PLAZA__ASK__REQUEST__INIT;
        request.name = (char *)"claim_prize";
        ask(t, PLAZA_ACTIVITY_PRIZE, PLAZA_ASK(REQUEST, request, &request));
    }
    for (uint32_t i = 0; !t->self->awaited && i < global->props_used; i++) {
        const plaza_known_prop *chest = &global->props[i];
        if (!chest->prop.id || vec3_distance(chest->prop.position, t->place) > chest->prop.reach || is_open(chest)) {
            continue;
        }
        interact(t, PLAZA_ACTIVITY_CHEST, chest->prop.id, "open", (ProtobufCBinaryData){0});
    }
}

static void do_something(const turn *t) {
    bool market = t->gameplay->population->plan->scenario == PLAZA_MARKET;
    bool first = t->self->due_us == 0;
    t->self->due_us = t->session->now_us + (market ? MARKET_REST_US : below(t, 2 * MEAN_REST_US));
    const gameplay_bot *other = !first && (market || below(t, 3)) ? find_partner(t) : NULL;
    if (market && other > t->self) offer_swap(t, other);
    if (market || first) return;
    if (other) {
        socialise(t, other);
    } else {
        act_alone(t);
    }
}

void plaza_gameplay_bots_turn(plaza_gameplay_bots *gameplay, uint32_t index, plaza_client_session *session) {
    gameplay_bot *self = &gameplay->bots[index];
    self->avatar = session->state == PLAZA_CLIENT_INSIDE && self->loaded ? session->params.avatar : 0;
    if (!self->avatar) return;
    const turn t = {gameplay, self, session,
                    gameplay->places[index] = plaza_client_session_placed_pose(session).position};
    if (!self->awaited && session->now_us >= self->look_us && gameplay->population->plan->scenario == PLAZA_FESTIVAL) {
        self->look_us = session->now_us + LOOK_AROUND_US;
        look_around(&t);
    }
    if (!self->awaited && session->now_us >= self->due_us) do_something(&t);
}

/* ---- The server's answers */

static void on_reply(plaza_gameplay_bots *gameplay, gameplay_bot *self, const Plaza__Reply *reply) {
    plaza_reply_counts *replies = &gameplay->population->tally.replies;
    /* These refusals are normal: people lose races, and walk away. */
    bool ordinary = reply->status == PLAZA_OK || reply->status == PLAZA_ERR_CONFLICT ||
                    reply->status == PLAZA_ERR_LACKING || reply->status == PLAZA_ERR_OUT_OF_REACH ||
                    reply->status == PLAZA_ERR_STALE_ID || reply->status == PLAZA_ERR_REFUSED ||
                    reply->status == PLAZA_ERR_LIMIT;
    replies->requests++;
    replies->refused += ordinary && reply->status != PLAZA_OK;
    if (!ordinary && replies->failed++ == 0) {
        plaza_error_set(&replies->first_failure, reply->status, "%s", reply->message);
    }
    if (reply->number != self->awaited) {
        self->answers--;
        return;
    }
    self->awaited = 0;
    replies->completed[self->activity] += reply->status == PLAZA_OK;
}

static void on_own(gameplay_bot *self, const Plaza__Own *own) {
    self->loaded |= own->loaded != 0;
    for (size_t i = 0; i < own->n_holdings; i++) {
        for (size_t card = 0; card < CARDS; card++) {
            if (strcmp(own->holdings[i]->name, cards[card]) == 0) self->cards[card] = (int64_t)own->holdings[i]->count;
        }
    }
}

static void accept(gameplay_bot *self, plaza_client_session *session, const Plaza__Offer *offer) {
    if (session->state != PLAZA_CLIENT_INSIDE || self->answers + 1 == PLAZA_MAX_ASKS) return;
    Plaza__Ask__Answer answer = PLAZA__ASK__ANSWER__INIT;
    answer.offer = offer->number;
    answer.accept = true;
    plaza_client_session_ask(session, &PLAZA_ASK(ANSWER, answer, &answer));
    self->answers++;
}

void plaza_gameplay_bots_receive(plaza_gameplay_bots *gameplay, uint32_t index, plaza_client_session *session,
                                 const Plaza__ServerMessage *message) {
    gameplay_bot *self = &gameplay->bots[index];
    switch (message->kind_case) {
    case PLAZA__SERVER_MESSAGE__KIND_REPLY: on_reply(gameplay, self, message->reply); break;
    case PLAZA__SERVER_MESSAGE__KIND_OWN: on_own(self, message->own); break;
    case PLAZA__SERVER_MESSAGE__KIND_OFFER: accept(self, session, message->offer); break;
    case PLAZA__SERVER_MESSAGE__KIND_SNAPSHOT:
        for (size_t i = 0; index == 0 && i < message->snapshot->n_posts; i++) {
            plaza_client_global_state_apply(&gameplay->global, session->park, message->snapshot->posts[i], 0,
                                            &gameplay->population->fatal);
        }
        break;
    default: break;
    }
}
