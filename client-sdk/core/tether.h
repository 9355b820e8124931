/* Keeps a stay going from link to link: it says who the client is, dials again when a link fails, and sees to it that
 * each reliable message arrives once whatever link it went on. Times are the host's. */
#ifndef PLAZA_TETHER_H
#define PLAZA_TETHER_H

#include <plaza/client.h>

#include "client-sdk/core/login.h"
#include "protocol/messages.h"
#include "protocol/outbox.h"
#include "sim/base/random.h"

typedef struct plaza_profile {
    char name[PLAZA_NAME_MAX + 1];
    char outfit[PLAZA_OUTFIT_SLOTS][PLAZA_OUTFIT_ITEM_MAX + 1];
} plaza_profile;

/* What a visit borrows. */
typedef struct plaza_papers {
    const plaza_allocator *allocator;
    const plaza_profile *profile;
    char *ticket;       /* "" for none. It is wiped once it is spent. */
    plaza_login *login; /* With NULL, nothing is remembered between visits. */
} plaza_papers;

/* Servers of a fleet, the first of which has the stay. */
typedef struct plaza_whereabouts {
    uint32_t count;
    char addresses[PLAZA_MAX_ADDRESSES][PLAZA_MAX_ADDRESS + 1];
} plaza_whereabouts;

typedef struct plaza_tether {
    plaza_transport transport;
    plaza_papers papers;
    bool joined; /* The server has accepted the present link. */
    bool unflushed;
    bool interrupted;
    bool ticketed;          /* It holds tickets, and so never joins as a guest. */
    bool spent_ticket;      /* In this visit. */
    bool owes_hello;        /* On a link that opened while it had no ticket. */
    bool logging_in;        /* A Hello with a guest's credential has had no answer yet. */
    uint32_t showings;      /* Of the present ticket. */
    int64_t stray_login_us; /* Until then such a Hello, sent on an earlier link, may still arrive. 0 for none. */
    uint32_t heard, attempt, redials;
    uint32_t queue_position;
    int64_t redial_us;
    bool welcomed;
    uint64_t welcome; /* The id of the last. */
    plaza_outbox outbox;
    plaza_random random;
    uint32_t token_size;
    uint8_t token[PLAZA_MAX_TOKEN];
    plaza_whereabouts whereabouts; /* They are tried in turn, and then the transport's own. */
    uint32_t turn;
    bool has_pose; /* The caller sets these before a Hello. */
    plaza_pose pose;
} plaza_tether;

/* Takes over the transport, and decides who the client is for this visit. */
void plaza_tether_open(plaza_tether *tether, plaza_papers papers, const plaza_transport *transport);

/* With the first update. The transport is dialling already. */
void plaza_tether_start(plaza_tether *tether, int64_t now_us);

/* On a link that has just opened. */
void plaza_tether_hello(plaza_tether *tether, int64_t now_us);

/* The server's answers. They return false for one that makes no sense. */
bool plaza_tether_credential(plaza_tether *tether, const Plaza__Credential *credential);
bool plaza_tether_welcome(plaza_tether *tether, const Plaza__Welcome *welcome);
bool plaza_tether_resume(plaza_tether *tether, const Plaza__Resumed *resumed);
bool plaza_tether_renew(plaza_tether *tether, const Plaza__Token *token);
bool plaza_tether_queue(plaza_tether *tether, const Plaza__Queued *queued, int64_t now_us);
bool plaza_tether_redirect(plaza_tether *tether, const Plaza__Redirect *redirect, int64_t now_us);

/* A message of the stay has arrived. Returns false if its number is out of turn. */
bool plaza_tether_hear(plaza_tether *tether, uint32_t number);

/* Between links, a reliable message waits and an unreliable one is dropped. */
void plaza_tether_send(plaza_tether *tether, plaza_channel channel, Plaza__ClientMessage *message);

/* The link has been silent for too long, but may yet come back. */
void plaza_tether_doubt(plaza_tether *tether, int64_t now_us);

/* The link has ended for this reason. Returns whether another is worth trying. */
bool plaza_tether_lose(plaza_tether *tether, plaza_status reason, int64_t now_us);

/* It can go no further until it is given one. */
static inline bool plaza_tether_needs_ticket(const plaza_tether *tether) {
    return tether->ticketed && tether->token_size == 0 && !*tether->papers.ticket;
}

/* Ends an update: dials if that is due, and flushes. */
void plaza_tether_finish(plaza_tether *tether, int64_t now_us);

/* Says that it is leaving if it still can, without waiting for an answer, and closes the transport. */
void plaza_tether_cut(plaza_tether *tether, bool has_said_so, plaza_status reason);

#endif
