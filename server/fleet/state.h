/* A fleet member's state, shared by its files. */
#ifndef PLAZA_FLEET_STATE_H
#define PLAZA_FLEET_STATE_H

#include <stdio.h>

#include "server/fleet/directory.h"
#include "server/fleet/fleet.h"
#include "server/world/control.h"
#include "sim/base/random.h"
#include "sim/base/text.h"

/* Of a server, a room or a stay. Redis's Lua has no 64-bit integers. */
typedef struct plaza_hex {
    char text[17];
} plaza_hex;

static inline plaza_hex plaza_hex_of(uint64_t number) {
    plaza_hex hex;
    snprintf(hex.text, sizeof hex.text, "%016llx", (unsigned long long)number);
    return hex;
}

typedef enum plaza_tenancy_state {
    PLAZA_TENANCY_FETCHING,  /* The directory is being asked what it is. It has no hall yet. */
    PLAZA_TENANCY_RESTORING, /* Its save is being read. */
    PLAZA_TENANCY_OPEN,
    PLAZA_TENANCY_WINDING_UP, /* Its rules and its trades are coming to rest. */
    PLAZA_TENANCY_SAVING,     /* Its last save is on its way to the store. */
    PLAZA_TENANCY_MOVING,     /* The directory is finding it a server. */
    PLAZA_TENANCY_EMPTYING,   /* Its people are being sent on. */
} plaza_tenancy_state;

/* A room of the fleet, while this server has it. */
typedef struct plaza_tenancy {
    struct plaza_tenancy *next;
    plaza_fleet *fleet;
    plaza_tenancy_state state;
    char id[sizeof(plaza_hex)], code[PLAZA_MAX_CODE + 1];
    uint32_t uneven_audits;
    plaza_hall *hall;
    json_t *expected; /* The baggage of those who are on their way from its last server, by account. */
    int64_t expected_until_us, deadline_us;
    bool movable;                 /* While draining: another server has the places for it. */
    plaza_server_address forward; /* Where its people go. Zeroed, it is any other server. */
} plaza_tenancy;

struct plaza_fleet {
    plaza_service *service;
    const plaza_settings *settings;
    const plaza_catalog *catalog;
    plaza_hex id;
    plaza_game_neighbours neighbours;
    plaza_directory *directory;
    plaza_fleet_stats stats;
    plaza_random random;
    int64_t now_us;
    plaza_tenancy *tenancies;
    struct plaza_caller *callers;
    json_t *departures;       /* Of this tick. */
    json_t *promises;         /* Those that wait for the directory, by the id in their question. */
    json_t *relayed, *served; /* Commands that other servers run for this one, and that it runs for them. */
    plaza_server_list whereabouts;
    struct plaza_ban_migration {
        bool asking, done; /* Nobody gets a seat until it is done. */
        int64_t retry_us;
        json_t *bans;
        plaza_ban_edit *edits;
        uint32_t count;
    } ban_migration;

    uint32_t unsaved_rooms; /* That have left it during its drain without a last save. */
    bool beating, expired, draining, resigning, resigned;
    int64_t beat_us, audit_us, draining_since_us;
    char inbox[48], news[48], servers_changed[64]; /* How far it has read. */
};

static inline plaza_gate *plaza_fleet_gate(const plaza_fleet *fleet) {
    return &fleet->service->gate;
}

static inline const plaza_server_address *plaza_fleet_site(const plaza_fleet *fleet) {
    return fleet->whereabouts.list;
}

/* From the "address" and "url" of the directory's. It is zeroed where those are missing. */
plaza_server_address plaza_site_from(const json_t *object);

#define PLAZA_FLEET_LOG(fleet, ...) plaza_log(plaza_fleet_gate(fleet)->config.logger, __VA_ARGS__)

/* ---- ban_migration.c */

void plaza_ban_migration_advance(plaza_fleet *fleet);
void plaza_ban_migration_release(plaza_fleet *fleet);

/* ---- lobby.c: those who have been authenticated, until they have a room or are sent on */

plaza_room *plaza_lobby_find_session(void *context, const plaza_identity *identity);

/* Ends the account's session or its wait for one, on this server. */
/* `stay` is in hex, or NULL for any. */
void plaza_lobby_kick(plaza_fleet *fleet, const char *account, const char *session_id, const char *message);

void plaza_lobby_advance(plaza_fleet *fleet);
void plaza_lobby_release(plaza_fleet *fleet);

/* ---- tenancies.c */

/* NULL if there is none, or no memory to begin fetching one. */
plaza_tenancy *plaza_tenancy_find(const plaza_fleet *fleet, const char *id);
plaza_tenancy *plaza_tenancy_take(plaza_fleet *fleet, const char *id);

/* The open one that the account is in, or NULL. */
plaza_tenancy *plaza_tenancy_of(const plaza_fleet *fleet, const char *account, plaza_visitor *visitor);

/* It is another server's by now, or has closed for good. */
void plaza_tenancy_give_up(plaza_tenancy *tenancy, bool is_closed);

/* Tells their clients of the fleet's `whereabouts`. */
void plaza_tenancies_orient(const plaza_fleet *fleet);

void plaza_tenancies_advance(plaza_fleet *fleet);
void plaza_tenancies_release(plaza_fleet *fleet);

/* Any live server but this one, or NULL. */
const plaza_server_address *plaza_fleet_other_server(plaza_fleet *fleet);

/* ---- post.c: what passes between servers about people */

plaza_game_neighbours plaza_post_neighbours(plaza_fleet *fleet);

void plaza_post_read(plaza_fleet *fleet, const json_t *letter);
void plaza_post_departure(void *context, const plaza_identity *identity);
void plaza_post_advance(plaza_fleet *fleet);

/* Ends the stay with this number, if it is here. */
void plaza_post_replace(plaza_fleet *fleet, const char *account, const char *session_id);

/* ---- errands.c: the admin API's */

void plaza_errands_kick(void *context, const char *account, const char *message, bool expelled, json_t *promise);
void plaza_errands_read(plaza_fleet *fleet, const char *kind, const json_t *letter);
void plaza_errands_advance(plaza_fleet *fleet);

#endif
