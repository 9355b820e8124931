#include <stdlib.h>

#include "server/fleet/state.h"

/* ---- Sending */

static void send_letter(void *context, const char *account, json_t *letter) {
    json_object_set_new(letter, "kind", json_string("life"));
    plaza_directory_ask(((plaza_fleet *)context)->directory,
                        json_pack("{ss ss so}", "op", "tell", "account", account, "letter", letter), NULL, NULL);
}

static void on_portal(void *context, const json_t *question, json_t *reply) {
    plaza_fleet *fleet = context;
    plaza_visitor visitor;
    const plaza_tenancy *home = plaza_tenancy_of(fleet, plaza_text_at(question, "account"), &visitor);
    if (!home || strcmp(plaza_hex_of(visitor.identity->session_id).text, plaza_text_at(question, "stay")) != 0) return;
    const char *refusal = plaza_text_at(reply, "refusal");
    if (refusal && strcmp(refusal, "park") != 0) return;
    if (refusal) {
        plaza_log_client(plaza_fleet_gate(fleet)->config.logger, PLAZA_LOG_WARN, NULL, visitor.identity,
                         "stays where it is: no server has the park that its portal leads to");
        return;
    }
    plaza_room_redirect(home->hall->room, visitor.identity->account, plaza_fleet_site(fleet),
                        plaza_text_at(question, "park"));
    fleet->stats.redirects++;
}

static plaza_status portal(void *context, const plaza_identity *identity, json_t *way, const json_t *baggage,
                           plaza_error *error) {
    plaza_fleet *fleet = context;
    if (fleet->stats.troubled) return PLAZA_FAIL(error, PLAZA_ERR_STORE, "the fleet's Redis cannot be reached");
    char *text = json_dumps(baggage, JSON_COMPACT);
    json_t *question = json_pack("{ss ss ss ss}", "op", "portal", "account", identity->account, "stay",
                                 plaza_hex_of(identity->session_id).text, "baggage", text);
    json_object_update(question, way);
    free(text);
    return plaza_directory_insist(fleet->directory, question, on_portal, fleet) ? PLAZA_OK : PLAZA_OUT_OF_MEMORY(error);
}

plaza_game_neighbours plaza_post_neighbours(plaza_fleet *fleet) {
    return (plaza_game_neighbours){fleet, send_letter, portal};
}

void plaza_post_departure(void *context, const plaza_identity *identity) {
    json_array_append_new(((plaza_fleet *)context)->departures,
                          json_pack("{ss ss ss si}", "op", "leave", "account", identity->account, "stay",
                                    plaza_hex_of(identity->session_id).text, "keep_s", PLAZA_TOKEN_LIFETIME_S));
}

/* A stay that has ended only to begin again in the same room keeps its seat. */
void plaza_post_advance(plaza_fleet *fleet) {
    for (size_t i = 0; i < json_array_size(fleet->departures); i++) {
        json_t *departure = json_array_get(fleet->departures, i);
        plaza_visitor visitor;
        if (plaza_tenancy_of(fleet, plaza_text_at(departure, "account"), &visitor) &&
            strcmp(plaza_hex_of(visitor.identity->session_id).text, plaza_text_at(departure, "stay")) == 0) {
            continue;
        }
        plaza_directory_insist(fleet->directory, json_incref(departure), NULL, NULL);
    }
    json_array_clear(fleet->departures);
}

/* ---- Receiving */

void plaza_post_replace(plaza_fleet *fleet, const char *account, const char *session_id) {
    for (const plaza_tenancy *at = fleet->tenancies; at && account && session_id; at = at->next) {
        plaza_visitor visitor;
        if (!at->hall || plaza_room_find_visitor(at->hall->room, account, &visitor, NULL) != PLAZA_OK) continue;
        if (strcmp(plaza_hex_of(visitor.identity->session_id).text, session_id) != 0) continue;
        plaza_room_expel(at->hall->room, account, PLAZA_ERR_REPLACED, "this account has joined from somewhere else",
                         NULL);
    }
}

static const char *text_in(const json_t *letter, const char *key) {
    const char *text = plaza_text_at(letter, key);
    return text && plaza_text_is_plain(text, PLAZA_MAX_TEXT) ? text : "";
}

/* Kinds that this version does not know are skipped, so a fleet can be upgraded one server at a time. */
void plaza_post_read(plaza_fleet *fleet, const json_t *letter) {
    const char *kind = text_in(letter, "kind"), *account = text_in(letter, "account");
    for (const plaza_tenancy *at = fleet->tenancies; at && strcmp(kind, "announce") == 0; at = at->next) {
        if (at->hall) plaza_room_announce(at->hall->room, text_in(letter, "text"), NULL);
    }
    if (strcmp(kind, "replaced") == 0) plaza_post_replace(fleet, account, plaza_text_at(letter, "stay"));
    if (strcmp(kind, "kick") == 0) {
        plaza_lobby_kick(fleet, account, plaza_text_at(letter, "stay"), text_in(letter, "message"));
    }
    plaza_errands_read(fleet, kind, letter);
    const plaza_tenancy *home = plaza_tenancy_of(fleet, account, &(plaza_visitor){0});
    if (home && strcmp(kind, "life") == 0) plaza_game_deliver(home->hall->life, account, letter);
}
