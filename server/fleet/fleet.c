#include "server/fleet/fleet.h"

#include <stdlib.h>

#include <sodium.h>

#include "server/fleet/state.h"

enum {
    BEAT_US = 200000, /* Letters from other servers come with its reply. */
    AUDIT_US = 1000000,
    UNEVEN_AUDITS = 3, /* In a row, before the difference is taken for more than people on their way in and out. */
};

plaza_server_address plaza_site_from(const json_t *object) {
    static const char *const keys[PLAZA_TRANSPORT_KINDS] = {"address", "url"};
    plaza_server_address site = {0};
    for (size_t way = 0; way < PLAZA_TRANSPORT_KINDS; way++) {
        const char *text = plaza_text_at(object, keys[way]);
        if (text) plaza_text_copy(site.addresses[way], sizeof *site.addresses, text);
    }
    return site;
}

/* ---- What a heartbeat brings */

static void on_roll(void *context, const json_t *question, json_t *reply) {
    json_t *gone = json_object_get(reply, "gone");
    (void)question;
    for (void *at = json_object_iter(gone); at; at = json_object_iter_next(gone, at)) {
        plaza_post_replace(context, json_object_iter_key(at), json_string_value(json_object_iter_value(at)));
    }
}

static void call_the_roll(const plaza_tenancy *tenancy) {
    json_t *people = json_object();
    plaza_visitor visitor;
    for (uint32_t cursor = 0; plaza_room_next_visitor(tenancy->hall->room, &cursor, &visitor);) {
        json_object_set_new(people, visitor.identity->account,
                            json_string(plaza_hex_of(visitor.identity->session_id).text));
    }
    plaza_directory_ask(tenancy->fleet->directory,
                        json_pack("{ss ss so}", "op", "roll", "room", tenancy->id, "people", people), on_roll,
                        tenancy->fleet);
}

static void follow_rooms(plaza_fleet *fleet, json_t *rooms, const json_t *uneven) {
    for (plaza_tenancy *at = fleet->tenancies; at; at = at->next) {
        const char *finding = plaza_text_at(uneven, at->id);
        if (!json_object_get(rooms, at->id)) plaza_tenancy_give_up(at, finding && strcmp(finding, "closed") == 0);
        at->uneven_audits = json_object_get(uneven, at->id) ? at->uneven_audits + 1 : 0;
        if (at->state != PLAZA_TENANCY_OPEN || (at->uneven_audits < UNEVEN_AUDITS && !finding)) {
            continue;
        }
        at->uneven_audits = 0;
        call_the_roll(at);
    }
    for (void *at = json_object_iter(rooms); at; at = json_object_iter_next(rooms, at)) {
        plaza_tenancy_take(fleet, json_object_iter_key(at));
    }
}

static bool is_listed(const json_t *addresses, const char *address, size_t *index) {
    for (*index = 0; *index < json_array_size(addresses); ++*index) {
        const char *other = plaza_text_at(json_array_get(addresses, *index), "address");
        if (other && strcmp(other, address) == 0) return true;
    }
    return false;
}

/* Every client must be told of a change, so those that are still there are kept. */
static void follow_servers(plaza_fleet *fleet, json_t *others) {
    const plaza_server_list former = fleet->whereabouts;
    plaza_server_list *known = &fleet->whereabouts;
    size_t index;
    fleet->stats.servers = (uint32_t)json_array_size(others) + 1;
    known->count = 1;
    for (uint32_t i = 1; i < former.count; i++) {
        if (!is_listed(others, former.list[i].addresses[PLAZA_ENET], &index)) continue;
        known->list[known->count++] = former.list[i];
        json_array_remove(others, index);
    }
    uint32_t kept = known->count;
    while (known->count < PLAZA_MAX_ADDRESSES && json_array_size(others)) {
        index = plaza_random_below(&fleet->random, (uint32_t)json_array_size(others));
        known->list[known->count++] = plaza_site_from(json_array_get(others, index));
        json_array_remove(others, index);
    }
    if (kept != former.count || kept != known->count) plaza_tenancies_orient(fleet);
}

static void read_stream(plaza_fleet *fleet, const json_t *stream, char *after) {
    const json_t *letters = json_object_get(stream, "letters");
    for (size_t i = 0; i < json_array_size(letters); i++) plaza_post_read(fleet, json_array_get(letters, i));
    if (plaza_text_at(stream, "after")) plaza_text_copy(after, sizeof fleet->inbox, plaza_text_at(stream, "after"));
}

static void on_beat(void *context, const json_t *question, json_t *reply) {
    plaza_fleet *fleet = context;
    fleet->beating = false;
    if (!reply) return;
    bool expired = json_object_get(reply, "expired") != NULL;
    if (expired && !fleet->expired) {
        PLAZA_FLEET_LOG(fleet, PLAZA_LOG_ERROR, "the lease has run out, and the rooms are other servers' now");
    }
    if (!expired && !fleet->stats.leased) {
        PLAZA_FLEET_LOG(fleet, PLAZA_LOG_INFO, "in the fleet as %s at %s", fleet->id.text,
                        plaza_fleet_site(fleet)->addresses[PLAZA_ENET]);
    }
    fleet->expired = expired;
    plaza_publisher_fence(fleet->service->publisher, expired);
    fleet->stats.leased = !expired;
    if (expired || json_object_get(question, "rooms")) {
        follow_rooms(fleet, json_object_get(reply, "rooms"), json_object_get(reply, "uneven"));
    }
    if (expired) return;
    if (json_object_get(reply, "others") && plaza_text_at(reply, "servers_changed")) {
        plaza_text_copy(fleet->servers_changed, sizeof fleet->servers_changed, plaza_text_at(reply, "servers_changed"));
        follow_servers(fleet, json_object_get(reply, "others"));
        for (const plaza_tenancy *at = fleet->tenancies; at; at = at->next) {
            if (at->state == PLAZA_TENANCY_OPEN) plaza_game_doubt_friends(at->hall->life);
        }
    }
    for (plaza_tenancy *at = fleet->tenancies; at; at = at->next) {
        at->movable = json_object_get(json_object_get(reply, "movable"), at->id) != NULL;
    }
    read_stream(fleet, json_object_get(reply, "inbox"), fleet->inbox);
    read_stream(fleet, json_object_get(reply, "news"), fleet->news);
}

/* ---- Heartbeats */

static json_t *describe_server(const plaza_fleet *fleet) {
    const plaza_settings *settings = fleet->settings;
    json_t *parks = json_object();
    for (uint32_t i = 0; i < fleet->catalog->count; i++) {
        json_object_set_new(parks, fleet->catalog->list[i].park->info.name, json_true());
    }
    return json_pack("{ss ss so si si si si sb sb}", "address", plaza_fleet_site(fleet)->addresses[PLAZA_ENET], "url",
                     plaza_fleet_site(fleet)->addresses[PLAZA_WEBSOCKET], "parks", parks, "places",
                     (int)settings->room.max_clients, "room_size", (int)settings->room_size, "private_size",
                     (int)settings->private_room_size, "people", (int)plaza_service_clients(fleet->service), "draining",
                     fleet->draining, "busy", fleet->service->shedder.level >= PLAZA_NO_JOINS);
}

static json_t *describe_rooms(const plaza_fleet *fleet) {
    json_t *rooms = json_object();
    for (const plaza_tenancy *at = fleet->tenancies; at; at = at->next) {
        if (at->state != PLAZA_TENANCY_OPEN) continue;
        json_object_set_new(rooms, at->id,
                            json_pack("{ss si ss* si}", "park", at->hall->config.park->info.name, "size",
                                      (int)at->hall->config.size, "code", *at->code ? at->code : NULL, "people",
                                      (int)plaza_room_get_stats(at->hall->room).clients));
    }
    return rooms;
}

/* One whose lease has run out comes back only once its halls are closed, so that none of their writes can follow it. */
static void beat(plaza_fleet *fleet) {
    bool audits = fleet->now_us >= fleet->audit_us;
    if (audits) fleet->audit_us = fleet->now_us + AUDIT_US;
    fleet->beat_us = fleet->now_us + BEAT_US;
    json_t *question =
        json_pack("{ss so so* sb ss ss* ss}", "op", "beat", "server", describe_server(fleet), "rooms",
                  audits ? describe_rooms(fleet) : NULL, "rejoin", fleet->expired && !fleet->tenancies, "inbox",
                  fleet->inbox, "news", *fleet->news ? fleet->news : NULL, "servers_changed", fleet->servers_changed);
    fleet->beating = plaza_directory_ask(fleet->directory, question, on_beat, fleet);
}

static void on_resigned(void *context, const json_t *question, json_t *reply) {
    (void)question;
    (void)reply;
    ((plaza_fleet *)context)->resigned = true;
}

static void watch_redis(plaza_fleet *fleet) {
    const plaza_error *trouble = plaza_directory_trouble(fleet->directory);
    if (fleet->stats.troubled == (trouble->status != PLAZA_OK)) return;
    fleet->stats.troubled = !fleet->stats.troubled;
    PLAZA_FLEET_LOG(fleet, fleet->stats.troubled ? PLAZA_LOG_ERROR : PLAZA_LOG_INFO, "the fleet's directory %s%s",
                    fleet->stats.troubled ? "is failing: " : "works again",
                    fleet->stats.troubled ? trouble->message : "");
}

static void advance(void *context) {
    plaza_fleet *fleet = context;
    fleet->now_us = plaza_fleet_gate(fleet)->config.steady_us();
    plaza_directory_advance(fleet->directory, fleet->now_us);
    plaza_ban_migration_advance(fleet);
    plaza_lobby_advance(fleet);
    plaza_tenancies_advance(fleet);
    for (const plaza_tenancy *at = fleet->tenancies; at; at = at->next) {
        if (at->hall) plaza_room_advance(at->hall->room, plaza_fleet_gate(fleet)->config.steady_us());
    }
    plaza_post_advance(fleet);
    plaza_errands_advance(fleet);
    if (fleet->draining && !fleet->tenancies && !fleet->resigning) {
        fleet->resigning = plaza_directory_ask(fleet->directory, json_pack("{ss}", "op", "resign"), on_resigned, fleet);
    }
    if (!fleet->beating && !fleet->resigning && fleet->now_us >= fleet->beat_us) beat(fleet);
    plaza_directory_advance(fleet->directory, fleet->now_us);
    watch_redis(fleet);
}

/* ---- The whole */

plaza_status plaza_fleet_create(plaza_service *service, const plaza_settings *settings, const plaza_catalog *catalog,
                                const char *websocket_url, plaza_error *error) {
    plaza_fleet *fleet = service->fleet = calloc(1, sizeof *fleet);
    if (!fleet) return PLAZA_OUT_OF_MEMORY(error);
    *fleet = (plaza_fleet){service,
                           settings,
                           catalog,
                           .neighbours = plaza_post_neighbours(fleet),
                           .departures = json_array(),
                           .promises = json_object(),
                           .relayed = json_object(),
                           .served = json_array(),
                           .whereabouts.count = 1,
                           .inbox = "0"};
    randombytes_buf(&fleet->random, sizeof fleet->random);
    fleet->id = plaza_hex_of(plaza_random_next(&fleet->random));
    plaza_server_address *own = fleet->whereabouts.list;
    plaza_text_copy(own->addresses[PLAZA_WEBSOCKET], sizeof *own->addresses,
                    *settings->advertise_websocket ? settings->advertise_websocket : websocket_url);
    plaza_text_copy(own->addresses[PLAZA_ENET], sizeof *own->addresses,
                    *settings->advertise ? settings->advertise
                                         : plaza_describe_address(&service->gate.listener.address).text);
    return fleet->departures && fleet->promises && fleet->relayed && fleet->served ? PLAZA_OK
                                                                                   : PLAZA_OUT_OF_MEMORY(error);
}

const char *plaza_fleet_id(const plaza_fleet *fleet) {
    return fleet->id.text;
}

const plaza_game_neighbours *plaza_fleet_neighbours(const plaza_fleet *fleet) {
    return &fleet->neighbours;
}

plaza_status plaza_fleet_join(plaza_fleet *fleet, plaza_error *error) {
    plaza_gate *gate = plaza_fleet_gate(fleet);
    plaza_status status = plaza_directory_open(fleet->settings->store, fleet->id.text, &fleet->directory, error);
    if (status != PLAZA_OK) return status;
    fleet->now_us = gate->config.steady_us();
    plaza_directory_advance(fleet->directory, fleet->now_us);
    fleet->service->joins.fleet = (plaza_seating){
        fleet, &fleet->whereabouts, plaza_lobby_find_session, plaza_post_departure, plaza_errands_kick, advance};
    gate->authenticator.in_fleet = true;
    return PLAZA_OK;
}

void plaza_fleet_close(plaza_fleet *fleet) {
    if (!fleet) return;
    plaza_directory_close(fleet->directory);
    plaza_ban_migration_release(fleet);
    plaza_lobby_release(fleet);
    plaza_tenancies_release(fleet);
    json_decref(fleet->departures);
    json_decref(fleet->promises);
    json_decref(fleet->relayed);
    json_decref(fleet->served);
    free(fleet);
}

void plaza_fleet_drain(plaza_fleet *fleet) {
    fleet->draining = true;
    fleet->draining_since_us = fleet->now_us;
    fleet->beat_us = 0;
}

bool plaza_fleet_has_drained(const plaza_fleet *fleet) {
    return fleet->resigned && !fleet->callers && !fleet->service->joins.authenticating.first &&
           plaza_directory_pending(fleet->directory) == 0;
}

const char *plaza_fleet_obstacle(const plaza_fleet *fleet) {
    if (fleet->draining) return "draining";
    return fleet->stats.leased ? NULL : "without a lease";
}

plaza_fleet_stats plaza_fleet_get_stats(const plaza_fleet *fleet) {
    plaza_fleet_stats stats = fleet->stats;
    stats.waiting += fleet->service->joins.authenticating.count;
    return stats;
}
