/* Asks whose replies come later: from another person, the rules, the backend or the store. Each has a deadline, so
 * every ask gets exactly one reply. Others refer to a matter by its id, since it may end at any time.  */
#ifndef PLAZA_LIFE_MATTERS_H
#define PLAZA_LIFE_MATTERS_H

#include "server/life/state.h"

struct plaza_matter {
    uint64_t id; /* Below 2^53, for JSON. */
    int64_t deadline_ms;
    struct plaza_asker {
        plaza_resident *resident; /* NULL once it has left. */
        uint32_t number;
    } askers[2];              /* The second has accepted the first's offer. */
    plaza_resident *offeree;  /* While it is an offer. */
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
plaza_matter *plaza_matter_open(plaza_asking *asking, int64_t patience_ms, const void *bytes, size_t size);

/* Likewise for the second. */
void plaza_matter_join(plaza_matter *matter, plaza_asking *asking);

void plaza_matter_set_patience(plaza_life *life, plaza_matter *matter, int64_t patience_ms);

/* NULL if it has ended. */
plaza_matter *plaza_matter_find(const plaza_life *life, uint64_t id);

/* It is no longer before its offeree, who is told so with this status. */
void plaza_matter_end_offer(plaza_life *life, plaza_matter *matter, plaza_status status);

/* These reply and free it. They accept NULL, and so does `fields`. */
void plaza_matter_succeed(plaza_life *life, plaza_matter *matter, const ProtobufCBinaryData *fields);
void plaza_matter_fail(plaza_life *life, plaza_matter *matter, plaza_status status, const char *why);

void plaza_matter_settle(plaza_life *life, plaza_matter *matter, const plaza_error *outcome);

/* Keeps the fields of its reply until its transaction has succeeded. */
void plaza_matter_hold(plaza_matter *matter, ProtobufCBinaryData fields);

void plaza_reply(plaza_life *life, plaza_resident *resident, Plaza__Reply reply);

/* Ends the offers to and from someone who is leaving. What else it has asked for goes on without it. */
void plaza_matters_forget(plaza_life *life, const plaza_resident *resident);

/* Fails all but those that wait for the store. */
void plaza_matters_call_off(plaza_life *life, plaza_status status, const char *why);

/* Ends those that are overdue. */
void plaza_matters_advance(plaza_life *life);
void plaza_matters_release(plaza_life *life);

plaza_command_handler plaza_command_reply;

#endif
