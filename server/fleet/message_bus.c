#include "server/fleet/message_bus.h"

#include <stdlib.h>

#include "server/fleet/pending_portals.h"
#include "server/game/contacts.h"

static void send_message(plaza_fleet *fleet, const char *account, json_t *message) {
    const plaza_room *home = plaza_rooms_find_account(fleet, account, NULL);
    if (home) plaza_game_deliver(home->game, account, message);
    if (home || !fleet->directory) return;
    json_object_set_new(message, "kind", json_string("life"));
    plaza_directory_call(fleet->directory, json_pack("{ss ss sO}", "op", "tell", "account", account, "letter", message),
                         NULL, NULL);
}

static void on_portal(void *context, const json_t *operation, json_t *reply) {
    plaza_fleet *fleet = context;
    const char *account = plaza_text_at(operation, "account"), *refusal = plaza_text_at(reply, "refusal");
    plaza_session *session;
    if (!plaza_rooms_find_account(fleet, account, &session)) return;
    if (!plaza_identity_matches(&session->identity, account, plaza_text_at(operation, "stay"))) return;
    if (!refusal) {
        plaza_text_copy(session->identity.park, sizeof session->identity.park, plaza_text_at(operation, "park"));
        plaza_session_move(session, &fleet->config.address);
        fleet->redirects++;
    } else if (strcmp(refusal, "park") == 0) {
        PLAZA_SESSION_LOG(session, PLAZA_LOG_WARN,
                          "stays where it is: no server has the park that its portal leads to");
    }
}

static void take_portal(plaza_fleet *fleet, plaza_session *session, json_t *portal, json_t *carried) {
    if (!fleet->directory) {
        json_object_set(portal, "carried", carried);
        plaza_portals_add(fleet, &session->identity, json_incref(portal));
        plaza_session_move(session, NULL);
        return;
    }
    char *text = json_dumps(carried, JSON_COMPACT);
    json_t *operation = json_pack("{ss ss ss ss}", "op", "portal", "account", session->identity.account, "stay",
                                  plaza_hex_of(session->identity.session_id).text, "baggage", text);
    json_object_update(operation, portal);
    free(text);
    plaza_directory_call_until_done(fleet->directory, operation, on_portal, fleet);
}

void plaza_bus_send_departure(plaza_fleet *fleet, const plaza_identity *identity) {
    plaza_session *session;
    if (plaza_rooms_find_account(fleet, identity->account, &session) &&
        session->identity.session_id == identity->session_id) {
        return;
    }
    plaza_directory_call_until_done(fleet->directory,
                                    json_pack("{ss ss ss si}", "op", "leave", "account", identity->account, "stay",
                                              plaza_hex_of(identity->session_id).text, "keep_s",
                                              PLAZA_TOKEN_LIFETIME_S),
                                    NULL, NULL);
}

void plaza_bus_collect(plaza_fleet *fleet, plaza_room *room) {
    json_t *outbound = room->game->outbound;
    for (size_t i = 0; i < json_array_size(outbound); i++) {
        const json_t *entry = json_array_get(outbound, i);
        const char *account = plaza_text_at(entry, "account");
        json_t *portal = json_object_get(entry, "portal");
        plaza_session *session = portal ? plaza_sessions_find(&room->sessions, account) : NULL;
        if (session) take_portal(fleet, session, portal, json_object_get(entry, "carried"));
        if (!portal) send_message(fleet, account, json_object_get(entry, "message"));
    }
    json_array_clear(outbound);
    const plaza_session_event *events = plaza_session_events(&room->sessions);
    for (uint32_t i = 0; fleet->directory && i < room->sessions.events.count; i++) {
        const plaza_session *session = &room->sessions.list[events[i].seat];
        if (events[i].kind == PLAZA_SESSION_ENDED && !session->is_moving) {
            plaza_bus_send_departure(fleet, &session->identity);
        }
    }
}
