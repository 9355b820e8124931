/* Keeps a session going across connections. It says who the client is, dials again when a connection fails, and has
 * each reliable message arrive once, whichever connection carried it. Times are on the host's clock. */
#ifndef PLAZA_CLIENT_RECONNECT_H
#define PLAZA_CLIENT_RECONNECT_H

#include <plaza/client.h>

#include "client-sdk/core/login.h"
#include "protocol/messages.h"
#include "protocol/outbox.h"
#include "sim/base/prefetch.h"
#include "sim/base/random.h"

typedef struct plaza_profile {
    char name[PLAZA_NAME_MAX + 1];
    char outfit[PLAZA_OUTFIT_SLOTS][PLAZA_OUTFIT_ITEM_MAX + 1];
} plaza_profile;

/* Who the client is. A session borrows all of this. */
typedef struct plaza_client_identity {
    const plaza_allocator *allocator;
    const plaza_profile *profile;
    char *ticket;       /* "" for none. It is wiped once it is spent. */
    plaza_login *login; /* With NULL, nothing is remembered between sessions. */
} plaza_client_identity;

/* Servers of a fleet. The first holds the session. */
typedef struct plaza_redial_addresses {
    uint32_t count;
    char addresses[PLAZA_MAX_ADDRESSES][PLAZA_MAX_ADDRESS + 1];
} plaza_redial_addresses;

typedef struct plaza_reconnect {
    plaza_transport transport;
    plaza_client_identity identity;
    bool joined; /* The server has accepted the present connection. */
    bool unflushed;
    bool interrupted;
    bool ticketed;         /* The client uses tickets, and so never joins as a guest. */
    bool spent_ticket;     /* A ticket has been spent since plaza_reconnect_open. */
    bool owes_hello;       /* The connection opened while the client had no ticket. */
    bool logging_in;       /* A Hello with a guest's credential has had no answer yet. */
    uint32_t ticket_sends; /* Hellos that have carried the present ticket. */
    /* Until then, a guest's Hello from an earlier connection may still reach the server. 0 for none. */
    int64_t stray_login_us;
    uint32_t heard, attempt, redials;
    uint32_t queue_position;
    int64_t redial_us;
    bool welcomed;
    uint64_t welcome; /* The id of the last Welcome. */
    plaza_outbox outbox;
    plaza_random random;
    uint32_t token_size;
    uint8_t token[PLAZA_MAX_TOKEN];
    plaza_redial_addresses fleet; /* These are dialled in turn, and then the transport's own address. */
    uint32_t turn;
    bool has_pose; /* The caller sets this and `pose` before a Hello. */
    plaza_pose pose;
} plaza_reconnect;

/* Takes over the transport, and decides who the client is for this session. */
void plaza_reconnect_open(plaza_reconnect *reconnect, plaza_client_identity identity, const plaza_transport *transport);

/* Call it in the first update. The transport is dialling already. */
void plaza_reconnect_start(plaza_reconnect *reconnect, int64_t now_us);

/* Call it when a connection has opened. */
void plaza_reconnect_send_hello(plaza_reconnect *reconnect, int64_t now_us);

/* These handle the server's answers to a Hello. They return false for a message that makes no sense. */
bool plaza_reconnect_on_credential(plaza_reconnect *reconnect, const Plaza__Credential *credential);
bool plaza_reconnect_on_welcome(plaza_reconnect *reconnect, const Plaza__Welcome *welcome);
bool plaza_reconnect_on_resumed(plaza_reconnect *reconnect, const Plaza__Resumed *resumed);
bool plaza_reconnect_on_token(plaza_reconnect *reconnect, const Plaza__Token *token);
bool plaza_reconnect_on_queued(plaza_reconnect *reconnect, const Plaza__Queued *queued, int64_t now_us);
bool plaza_reconnect_on_redirect(plaza_reconnect *reconnect, const Plaza__Redirect *redirect, int64_t now_us);

/* A message of the session has arrived. Returns false if its number is out of turn. */
bool plaza_reconnect_on_message(plaza_reconnect *reconnect, uint32_t number);

/* Between connections, a reliable message waits and an unreliable one is dropped. */
void plaza_reconnect_send(plaza_reconnect *reconnect, plaza_channel channel, Plaza__ClientMessage *message);

/* The connection has been silent for too long, but may yet come back. */
void plaza_reconnect_on_silence(plaza_reconnect *reconnect, int64_t now_us);

/* The connection has ended for this reason. Returns whether another is worth trying. */
bool plaza_reconnect_on_closed(plaza_reconnect *reconnect, plaza_status reason, int64_t now_us);

/* Whether the client cannot connect until the host gives it a ticket. */
static inline bool plaza_reconnect_needs_ticket(const plaza_reconnect *reconnect) {
    return reconnect->ticketed && reconnect->token_size == 0 && !*reconnect->identity.ticket;
}

/* Ends an update: dials if that is due, and flushes. */
void plaza_reconnect_finish(plaza_reconnect *reconnect, int64_t now_us);

/* Sends a Leave if none has been sent and it still can, without waiting for an answer, and closes the transport. */
void plaza_reconnect_close(plaza_reconnect *reconnect, bool leave_was_sent, plaza_status reason);

/* Prefetches what every update reads. The token and the fields after it are needed only to connect. */
static inline void plaza_reconnect_prefetch(const plaza_reconnect *reconnect) {
    plaza_prefetch(reconnect, offsetof(plaza_reconnect, token));
}

#endif
