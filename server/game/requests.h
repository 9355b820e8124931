/* Pending requests, whose replies come later: from another player, the rules, the backend or the store. Each has a
 * deadline, so every request gets exactly one reply. Other code keeps only the id, since a request may end any time. */
#ifndef PLAZA_GAME_REQUESTS_H
#define PLAZA_GAME_REQUESTS_H

#include "server/game/state.h"

struct plaza_pending_request {
    uint64_t id; /* Below 2^53, for JSON. */
    int64_t deadline_ms;
    struct plaza_requester {
        plaza_player *player; /* NULL once the player has left. */
        uint32_t number;
    } requesters[2];          /* The second has accepted the first's offer. */
    plaza_player *offeree;    /* NULL unless the request is an open offer. */
    bool storing;             /* A transaction will end the request. */
    uint64_t storing_key;     /* The hash of that transaction's key, or 0. */
    ProtobufCBinaryData held; /* The fields of a successful reply that brings none of its own. */
    char name[PLAZA_KEY_MAX + 1];
    plaza_id target;
    uint32_t scope; /* Of a chat message. */
    size_t size;
    uint8_t bytes[]; /* The request's fields, or the message's text. */
};

/* Defers the request's reply to a new pending request. NULL after setting the request's error. */
plaza_pending_request *plaza_pending_open(plaza_request_context *request, int64_t timeout_ms, const void *bytes,
                                          size_t size);

/* Defers the reply to the request that accepts an offer, so that both players get the same outcome. */
void plaza_pending_join(plaza_pending_request *pending, plaza_request_context *request);

void plaza_pending_set_timeout(plaza_game *game, plaza_pending_request *pending, int64_t timeout_ms);

/* NULL if the request has ended. */
plaza_pending_request *plaza_pending_find(const plaza_game *game, uint64_t id);

/* Closes the offer, and tells the offeree so with this status. The request stays pending. */
void plaza_pending_end_offer(plaza_pending_request *pending, plaza_status status);

/* These reply, and free the pending request. `pending` and `fields` may be NULL. */
void plaza_pending_succeed(plaza_game *game, plaza_pending_request *pending, const ProtobufCBinaryData *fields);
void plaza_pending_fail(plaza_game *game, plaza_pending_request *pending, plaza_status status, const char *why);
void plaza_pending_settle(plaza_game *game, plaza_pending_request *pending, const plaza_error *outcome);

/* Keeps the reply's fields until the request's transaction has succeeded. */
void plaza_pending_hold(plaza_pending_request *pending, ProtobufCBinaryData fields);

void plaza_reply(plaza_game *game, plaza_player *player, Plaza__Reply reply);

/* Ends the offers to and from a player who is leaving. The player's other requests go on, with nobody to reply to. */
void plaza_pending_forget(plaza_game *game, const plaza_player *player);

/* Fails the requests that are overdue. */
void plaza_pending_advance(plaza_game *game);
void plaza_pending_release(plaza_game *game);

plaza_command_handler plaza_command_reply;

plaza_status plaza_unpack_request_fields(const plaza_request_context *request, ProtobufCBinaryData bytes,
                                         plaza_fields *fields);

/* Takes a token from the bucket, or fails the request. `what` completes "too many". */
plaza_status plaza_rate_limit_take(const plaza_request_context *request, plaza_rate_limit *full_ms, int per_second,
                                   int burst, const char *what);
/* The rate limit on requests whose effect is sent to every viewer of the avatar. */
plaza_status plaza_limit_visible_changes(const plaza_request_context *request);

#endif
