/* What passes between the server and this client alone: its requests and their replies, offers, messages, and the state
 * of its own avatar and account. */
#ifndef PLAZA_CLIENT_REQUESTS_H
#define PLAZA_CLIENT_REQUESTS_H

#include <plaza/life.h>

#include "client-sdk/core/action_player.h"
#include "client-sdk/core/session.h"

enum { PLAZA_OPEN_OFFERS = 64 };

/* A new session starts with all but the first three fields zeroed. */
typedef struct plaza_client_requests {
    plaza_events *events;
    /* The profile for the next Hello. It follows the client's own changes, not those of the rules. */
    plaza_profile *chosen;
    /* Requests made in all sessions. It numbers them for the host, since the wire's numbers start over in each
     * session. */
    uint64_t asked;

    uint32_t ask_count;
    struct plaza_open_ask {
        uint64_t request;
        uint32_t number;
        int64_t deadline_us;
        uint32_t looks; /* A bit for each of the name and the outfit slots that the request sets. */
        bool acts;
        /* The host has had a reply. The entry is kept until the server's, which bounds what waits for the next
         * connection. */
        bool given_up;
    } asks[PLAZA_MAX_ASKS];

    uint32_t offer_count;
    struct plaza_open_offer {
        uint64_t number;
        plaza_avatar_id from;
    } offers[PLAZA_OPEN_OFFERS];

    bool loaded, reported_loaded;
    plaza_profile profile;
    uint32_t version, attribute_size;
    uint8_t attributes[PLAZA_MAX_FIELD_BYTES];
    plaza_timeline confirmed, timeline; /* `timeline` adds the actions that the server has yet to confirm. */

    uint32_t holding_count, relation_count;
    plaza_holding holdings[PLAZA_MAX_HOLDINGS];
    plaza_relation relations[PLAZA_MAX_RELATIONS];
} plaza_client_requests;

plaza_status plaza_client_requests_ask(plaza_client_requests *requests, plaza_client_session *session, Plaza__Ask *ask,
                                       uint64_t *request, plaza_error *error);

/* The number on the wire of a request that has no reply yet, or 0. */
uint32_t plaza_client_requests_number_of(const plaza_client_requests *requests, uint64_t request);

/* Handles Reply, Offer, OfferEnded, Own, Said and Notice, and ignores other messages. */
plaza_status plaza_client_requests_receive(plaza_client_requests *requests, const plaza_client_session *session,
                                           const Plaza__ServerMessage *message, plaza_error *error);

void plaza_client_requests_advance(plaza_client_requests *requests, const plaza_client_session *session);

/* Ends every open request and offer, and forgets the avatar's and the account's state. */
void plaza_client_requests_clear(plaza_client_requests *requests, int64_t now_us);

/* NULL if the account has no such holding. */
const plaza_holding *plaza_client_requests_holding(const plaza_client_requests *requests, uint32_t kind,
                                                   const char *name);

#endif
