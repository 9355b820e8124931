#include <stdlib.h>

#include "server/fleet/state.h"

enum {
    LEAST_WINDING_UP_US = 3000000,
    EXPECTED_US = 30000000,
    LONE_PATIENCE_US = 1000000,
    MOST_BYTES_LEAVING = 128000000,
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

const plaza_server_address *plaza_fleet_other_server(plaza_fleet *fleet) {
    const plaza_server_list *known = &fleet->whereabouts;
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
    const plaza_catalog_entry *hosted = plaza_catalog_find(fleet->catalog, plaza_text_at(reply, "park"));
    double size = json_number_value(json_object_get(reply, "size"));
    if (!hosted || size < 1 || size > fleet->settings->room.max_clients) {
        return PLAZA_FAIL(error, PLAZA_ERR_CONFIG, "this server lacks its park, or the places for it");
    }
    plaza_text_copy(self->code, sizeof self->code, plaza_text_at(reply, "code") ? plaza_text_at(reply, "code") : "");
    const struct plaza_hall_config config = {self->id, hosted->park, hosted->rules, (uint32_t)size};
    plaza_status status = plaza_service_open_hall(fleet->service, &config, &self->hall, error);
    if (status != PLAZA_OK) return status;
    plaza_error trouble;
    /* People can meet without rules, but not without a room. */
    if (plaza_service_restore_hall(fleet->service, self->hall, plaza_text_at(reply, "state"), &trouble) != PLAZA_OK) {
        PLAZA_FLEET_LOG(fleet, PLAZA_LOG_ERROR, "room %s has no rules: %s", self->id, trouble.message);
    }
    return PLAZA_OK;
}

static void on_restored(plaza_tenancy *self) {
    plaza_checkpoints *checkpoints = &self->hall->checkpoints;
    self->state = PLAZA_TENANCY_OPEN;
    self->expected = checkpoints->people;
    self->expected_until_us = self->fleet->now_us + EXPECTED_US;
    checkpoints->people = NULL;
    orient(self);
    if (checkpoints->failure.status != PLAZA_OK) {
        PLAZA_FLEET_LOG(self->fleet, PLAZA_LOG_ERROR, "room %s opens empty, since its save cannot be read: %s",
                        self->id, checkpoints->failure.message);
    }
    PLAZA_FLEET_LOG(self->fleet, PLAZA_LOG_INFO, "%s room %s of \"%s\"",
                    checkpoints->was_saved ? "took over" : "opened", self->id, self->hall->config.park->info.name);
}

static void on_fetched(void *context, const json_t *question, json_t *reply) {
    plaza_tenancy *self = context;
    plaza_error error;
    (void)question;
    self->state = PLAZA_TENANCY_EMPTYING;
    if (!plaza_text_at(reply, "park")) return;
    if (open_hall(self, reply, &error) == PLAZA_OK) {
        self->state = PLAZA_TENANCY_RESTORING;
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

static bool is_unsaved(const plaza_tenancy *self) {
    return self->state == PLAZA_TENANCY_WINDING_UP || self->state == PLAZA_TENANCY_SAVING ||
           (self->state == PLAZA_TENANCY_OPEN && !plaza_checkpoints_are_current(&self->hall->checkpoints));
}

uint32_t plaza_fleet_unsaved_rooms(const plaza_fleet *fleet) {
    uint32_t count = fleet->unsaved_rooms;
    for (const plaza_tenancy *at = fleet->tenancies; at; at = at->next) count += is_unsaved(at);
    return count;
}

void plaza_tenancy_give_up(plaza_tenancy *tenancy, bool is_closed) {
    if (tenancy->state == PLAZA_TENANCY_FETCHING || tenancy->state >= PLAZA_TENANCY_MOVING) return;
    tenancy->fleet->unsaved_rooms += tenancy->fleet->draining && !is_closed && is_unsaved(tenancy);
    plaza_checkpoints_abandon(&tenancy->hall->checkpoints, is_closed);
    plaza_game_quiesce(tenancy->hall->life);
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
                    address ? "moves to " : "waits in the store, since no server has the places for it",
                    address ? address : "");
}

static void move(plaza_tenancy *self) {
    json_t *question = json_pack("{ss ss}", "op", "move", "room", self->id);
    if (!plaza_directory_insist(self->fleet->directory, question, on_moved, self)) return;
    self->state = PLAZA_TENANCY_MOVING;
    self->fleet->unsaved_rooms += self->hall->checkpoints.failure.status != PLAZA_OK;
}

/* Returns what is left of the ration. */
static uint32_t send_people_on(plaza_tenancy *self, uint32_t ration) {
    plaza_visitor visitor;
    for (uint32_t cursor = 0; ration > 0 && plaza_room_next_visitor(self->hall->room, &cursor, &visitor); ration--) {
        const plaza_server_address *site =
            *self->forward.addresses[PLAZA_ENET] ? &self->forward : plaza_fleet_other_server(self->fleet);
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

/* A room takes no requests while it waits to be saved, so large ones take turns. */
static bool may_wind_up(const plaza_fleet *fleet) {
    size_t bytes = 0;
    for (const plaza_tenancy *at = fleet->tenancies; at; at = at->next) {
        if (at->state != PLAZA_TENANCY_WINDING_UP && at->state != PLAZA_TENANCY_SAVING) continue;
        bytes += plaza_game_get_stats(at->hall->life).script_bytes;
    }
    return bytes < MOST_BYTES_LEAVING;
}

static void step(plaza_tenancy *self) {
    const plaza_fleet *fleet = self->fleet;
    if (self->expected && fleet->now_us >= self->expected_until_us) {
        json_decref(self->expected);
        self->expected = NULL;
    }
    if (self->state == PLAZA_TENANCY_RESTORING && self->hall->checkpoints.phase == PLAZA_CHECKPOINTS_RUNNING &&
        !plaza_game_is_starting(self->hall->life)) {
        on_restored(self);
    } else if (self->state == PLAZA_TENANCY_OPEN && is_time_to_move(self) && may_wind_up(fleet)) {
        plaza_game_quiesce(self->hall->life);
        self->state = PLAZA_TENANCY_WINDING_UP;
        self->deadline_us = PLAZA_MAX(fleet->now_us + LEAST_WINDING_UP_US,
                                      fleet->draining_since_us + plaza_settling_us(fleet->settings->drain_s));
    } else if (self->state == PLAZA_TENANCY_WINDING_UP &&
               (!plaza_game_is_busy(self->hall->life) || fleet->now_us >= self->deadline_us)) {
        plaza_checkpoints_finish(&self->hall->checkpoints, self->expected);
        self->state = PLAZA_TENANCY_SAVING;
    } else if (self->state == PLAZA_TENANCY_SAVING && plaza_checkpoints_are_over(&self->hall->checkpoints)) {
        move(self);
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
                                         !plaza_game_is_busy(self->hall->life) &&
                                         plaza_checkpoints_are_over(&self->hall->checkpoints)))) {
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
