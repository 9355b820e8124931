#include <stdlib.h>

#include "server/fleet/state.h"
#include "server/shell/policy.h"

enum {
    WINDING_UP_US = 3000000,
    EXPECTED_US = 30000000,
    LONE_PATIENCE_US = 1000000,
    SENT_ON_PER_TICK = 12, /* By the whole server. The others keep their snapshots, and the next server keeps up. */
};

plaza_tenancy *plaza_tenancy_find(const plaza_fleet *fleet, const char *id) {
    plaza_tenancy *tenancy = fleet->tenancies;
    while (tenancy && strcmp(tenancy->id, id) != 0) tenancy = tenancy->next;
    return tenancy;
}

plaza_tenancy *plaza_tenancy_of(const plaza_fleet *fleet, const char *account, plaza_visitor *visitor) {
    for (plaza_tenancy *at = fleet->tenancies; at && account; at = at->next) {
        if (at->state == PLAZA_TENANCY_OPEN &&
            plaza_room_find_visitor(at->hall->room, account, visitor, NULL) == PLAZA_OK) {
            return at;
        }
    }
    return NULL;
}

const plaza_site *plaza_fleet_other_server(plaza_fleet *fleet) {
    const plaza_sites *known = &fleet->whereabouts;
    return known->count > 1 ? &known->list[1 + plaza_random_below(&fleet->random, known->count - 1)] : NULL;
}

static void orient(const plaza_tenancy *self) {
    plaza_room_set_whereabouts(self->hall->room, strtoull(self->id, NULL, 16), &self->fleet->whereabouts);
}

void plaza_tenancies_orient(const plaza_fleet *fleet) {
    for (const plaza_tenancy *at = fleet->tenancies; at; at = at->next) {
        if (at->state == PLAZA_TENANCY_OPEN) orient(at);
    }
}

/* ---- Opening */

static plaza_status open_hall(plaza_tenancy *self, const json_t *reply, plaza_error *error) {
    plaza_fleet *fleet = self->fleet;
    const plaza_offering *offering = plaza_offerings_find(fleet->offerings, plaza_text_at(reply, "park"));
    double size = json_number_value(json_object_get(reply, "size"));
    if (!offering || size < 1 || size > fleet->settings->room.max_clients) {
        return PLAZA_FAIL(error, PLAZA_ERR_CONFIG, "this server lacks its park, or the places for it");
    }
    plaza_text_copy(self->code, sizeof self->code, plaza_text_at(reply, "code") ? plaza_text_at(reply, "code") : "");
    const struct plaza_hall_config config = {self->id, offering->park, offering->rules, (uint32_t)size};
    plaza_status status = plaza_service_open_hall(fleet->service, &config, &self->hall, error);
    if (status != PLAZA_OK) return status;
    json_t *state = plaza_text_at(reply, "state") ? json_loads(plaza_text_at(reply, "state"), 0, NULL) : NULL;
    self->expected = json_incref(json_object_get(state, "people"));
    self->expected_until_us = fleet->now_us + EXPECTED_US;
    orient(self);
    plaza_error trouble;
    if (plaza_life_open(self->hall->life, state, &trouble) != PLAZA_OK) {
        PLAZA_FLEET_LOG(fleet, PLAZA_LOG_WARN, "room %s has not brought all of its state: %s", self->id,
                        trouble.message);
    }
    /* People can meet without rules, but not without a room. */
    if (*offering->rules && plaza_load_rules(self->hall->life, offering->rules, &trouble) != PLAZA_OK) {
        PLAZA_FLEET_LOG(fleet, PLAZA_LOG_ERROR, "room %s has no rules: %s", self->id, trouble.message);
    }
    PLAZA_FLEET_LOG(fleet, PLAZA_LOG_INFO, "%s room %s of \"%s\"", state ? "took over" : "opened", self->id,
                    offering->park->info.name);
    json_decref(state);
    return PLAZA_OK;
}

static void on_fetched(void *context, const json_t *question, json_t *reply) {
    plaza_tenancy *self = context;
    plaza_error error;
    (void)question;
    self->state = PLAZA_TENANCY_EMPTYING;
    if (!plaza_text_at(reply, "park")) return;
    if (open_hall(self, reply, &error) == PLAZA_OK) {
        self->state = PLAZA_TENANCY_OPEN;
    } else {
        PLAZA_FLEET_LOG(self->fleet, PLAZA_LOG_ERROR, "cannot open room %s: %s", self->id, error.message);
    }
}

plaza_tenancy *plaza_tenancy_take(plaza_fleet *fleet, const char *id) {
    plaza_tenancy *self = plaza_tenancy_find(fleet, id);
    if (self) return self;
    self = calloc(1, sizeof *self);
    if (!self ||
        !plaza_directory_ask(fleet->directory, json_pack("{ss ss}", "op", "fetch", "room", id), on_fetched, self)) {
        free(self);
        return NULL;
    }
    *self = (plaza_tenancy){.next = fleet->tenancies, .fleet = fleet};
    plaza_text_copy(self->id, sizeof self->id, id);
    fleet->stats.rooms++;
    return fleet->tenancies = self;
}

/* ---- Moving */

void plaza_tenancy_give_up(plaza_tenancy *tenancy) {
    if (tenancy->state != PLAZA_TENANCY_OPEN && tenancy->state != PLAZA_TENANCY_WINDING_UP) return;
    plaza_life_wind_up(tenancy->hall->life);
    tenancy->state = PLAZA_TENANCY_EMPTYING;
    /* This server's own lobby will find out where each belongs. */
    tenancy->forward = *plaza_fleet_site(tenancy->fleet);
}

static void on_moved(void *context, const json_t *question, json_t *reply) {
    plaza_tenancy *self = context;
    const char *address = plaza_text_at(reply, "address");
    (void)question;
    self->state = PLAZA_TENANCY_EMPTYING;
    self->fleet->stats.rooms_moved += address != NULL;
    self->forward = plaza_site_from(reply);
    PLAZA_FLEET_LOG(self->fleet, address ? PLAZA_LOG_INFO : PLAZA_LOG_WARN, "room %s %s%s", self->id,
                    address ? "moves to " : "breaks up, since no server has the places for it", address ? address : "");
}

static void pack_up(plaza_tenancy *self) {
    plaza_error error = {0};
    json_t *state = plaza_life_save(self->hall->life, &error);
    json_object_update_missing(json_object_get(state, "people"), self->expected);
    char *text = json_dumps(state, JSON_COMPACT);
    if (error.status != PLAZA_OK) {
        PLAZA_FLEET_LOG(self->fleet, PLAZA_LOG_ERROR, "room %s loses its script's state: %s", self->id, error.message);
    }
    json_t *question = json_pack("{ss ss ss*}", "op", "move", "room", self->id, "state", text);
    if (plaza_directory_insist(self->fleet->directory, question, on_moved, self)) self->state = PLAZA_TENANCY_MOVING;
    free(text);
    json_decref(state);
}

/* Returns what is left of the ration. */
static uint32_t send_people_on(plaza_tenancy *self, uint32_t ration) {
    plaza_visitor visitor;
    for (uint32_t cursor = 0; ration > 0 && plaza_room_next_visitor(self->hall->room, &cursor, &visitor); ration--) {
        const plaza_site *site =
            *self->forward.addresses[PLAZA_BY_ENET] ? &self->forward : plaza_fleet_other_server(self->fleet);
        if (!site) {
            plaza_room_stop(self->hall->room, "the server is shutting down", self->fleet->now_us);
            break;
        }
        plaza_room_redirect(self->hall->room, visitor.identity->account, site, NULL);
        self->fleet->stats.redirects++;
    }
    return ration;
}

static void discard(plaza_tenancy **link) {
    plaza_tenancy *self = *link;
    *link = self->next;
    self->fleet->stats.rooms--;
    if (self->hall) plaza_service_close_hall(self->fleet->service, self->hall);
    json_decref(self->expected);
    free(self);
}

/* A replacement may be a moment late, and another server may be in doubt or overloaded for longer. */
static bool is_time_to_move(const plaza_tenancy *self) {
    const plaza_fleet *fleet = self->fleet;
    int64_t patience_us = fleet->stats.servers > 1 ? (int64_t)fleet->settings->drain_s * 1000000 / 3 : LONE_PATIENCE_US;
    return fleet->draining && (self->movable || fleet->now_us - fleet->draining_since_us >= patience_us ||
                               plaza_room_get_stats(self->hall->room).clients == 0);
}

static void step(plaza_tenancy *self) {
    const plaza_fleet *fleet = self->fleet;
    if (self->expected && fleet->now_us >= self->expected_until_us) {
        json_decref(self->expected);
        self->expected = NULL;
    }
    if (self->state == PLAZA_TENANCY_OPEN && is_time_to_move(self)) {
        plaza_life_wind_up(self->hall->life);
        self->state = PLAZA_TENANCY_WINDING_UP;
        self->deadline_us = fleet->now_us + WINDING_UP_US;
    } else if (self->state == PLAZA_TENANCY_WINDING_UP &&
               (!plaza_life_is_busy(self->hall->life) || fleet->now_us >= self->deadline_us)) {
        pack_up(self);
    }
}

void plaza_tenancies_advance(plaza_fleet *fleet) {
    uint32_t ration = SENT_ON_PER_TICK;
    for (plaza_tenancy **link = &fleet->tenancies; *link;) {
        plaza_tenancy *self = *link;
        step(self);
        bool emptying = self->state == PLAZA_TENANCY_EMPTYING;
        if (emptying && self->hall) ration = send_people_on(self, ration);
        /* The store must have given back every job of its own. */
        if (emptying && (!self->hall || (plaza_room_get_stats(self->hall->room).clients == 0 &&
                                         !plaza_life_is_busy(self->hall->life)))) {
            if (self->hall) PLAZA_FLEET_LOG(fleet, PLAZA_LOG_INFO, "closed room %s", self->id);
            discard(link);
        } else {
            link = &self->next;
        }
    }
}

void plaza_tenancies_release(plaza_fleet *fleet) {
    while (fleet->tenancies) discard(&fleet->tenancies);
}
