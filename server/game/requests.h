/* Asks whose replies come later: from another person, the rules, the backend or the store. Each has a deadline, so
 * every ask gets exactly one reply. Others refer to a matter by its id, since it may end at any time.  */
#ifndef PLAZA_GAME_REQUESTS_H
#define PLAZA_GAME_REQUESTS_H

#include "server/game/state.h"

struct plaza_pending_request {
    uint64_t id; /* Below 2^53, for JSON. */
    int64_t deadline_ms;
    struct plaza_requester {
        plaza_player *player; /* NULL once it has left. */
        uint32_t number;
    } requesters[2];          /* The second has accepted the first's offer. */
    plaza_player *offeree;    /* While it is an offer. */
    bool storing;             /* A transaction will end it, */
    uint64_t storing_key;     /* whose key has this hash, or 0, */
    ProtobufCBinaryData held; /* and a success that brings no fields will have these. */
    char name[PLAZA_KEY_MAX + 1];
    plaza_id target;
    uint32_t scope; /* Of a message. */
    size_t size;
    uint8_t bytes[]; /* Its fields or its text. */
};

/* Its first asker's reply is the matter's from now on. NULL after setting the asking's error. */
plaza_pending_request *plaza_pending_open(plaza_request_context *request, int64_t timeout_ms, const void *bytes,
                                          size_t size);

/* Likewise for the second. */
void plaza_pending_join(plaza_pending_request *pending, plaza_request_context *request);

void plaza_pending_set_timeout(plaza_game *game, plaza_pending_request *pending, int64_t timeout_ms);

/* NULL if it has ended. */
plaza_pending_request *plaza_pending_find(const plaza_game *game, uint64_t id);

/* It is no longer before its offeree, who is told so with this status. */
void plaza_pending_end_offer(plaza_pending_request *pending, plaza_status status);

/* These reply and free it. They accept NULL, and so does `fields`. */
void plaza_pending_succeed(plaza_game *game, plaza_pending_request *pending, const ProtobufCBinaryData *fields);
void plaza_pending_fail(plaza_game *game, plaza_pending_request *pending, plaza_status status, const char *why);

void plaza_pending_settle(plaza_game *game, plaza_pending_request *pending, const plaza_error *outcome);

/* Keeps the fields of its reply until its transaction has succeeded. */
void plaza_pending_hold(plaza_pending_request *pending, ProtobufCBinaryData fields);

void plaza_reply(plaza_game *game, plaza_player *player, Plaza__Reply reply);

/* Ends the offers to and from someone who is leaving. What else it has asked for goes on without it. */
void plaza_pending_forget(plaza_game *game, const plaza_player *player);

/* Fails all but those that wait for the store. */
void plaza_pending_cancel_all(plaza_game *game, plaza_status status, const char *why);

/* Ends those that are overdue. */
void plaza_pending_advance(plaza_game *game);
void plaza_pending_release(plaza_game *game);

plaza_command_handler plaza_command_reply;

plaza_status plaza_request_unpack(const plaza_request_context *request, ProtobufCBinaryData bytes,
                                  plaza_fields *fields);

/* The rate limit on requests whose effect everyone in view is sent. */
plaza_status plaza_request_limit_visible(const plaza_request_context *request);

#endif
