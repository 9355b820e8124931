#include "server/life/matters.h"

#include <stdlib.h>

enum { SLOT_BITS = 20, MOST_MATTERS = 1 << SLOT_BITS, SCAN_INTERVAL_MS = 50 };

/* It keeps half of the slots free, so the search is short. */
static plaza_matter **find_free_slot(struct plaza_matters *matters) {
    if (matters->count >= matters->used / 2) {
        if (matters->used == MOST_MATTERS) return NULL;
        plaza_matter **slots =
            plaza_reserve(NULL, matters->slots, &matters->capacity, matters->used + 1, sizeof(void *));
        if (!slots) return NULL;
        matters->slots = slots;
        return &slots[matters->used++];
    }
    while (matters->slots[matters->cursor]) matters->cursor = (matters->cursor + 1) % matters->used;
    return &matters->slots[matters->cursor];
}

static struct plaza_asker take_over(plaza_asking *asking) {
    asking->kept = true;
    asking->resident->open_asks++;
    return (struct plaza_asker){asking->resident, asking->number};
}

plaza_matter *plaza_matter_open(plaza_asking *asking, int64_t patience_ms, const void *bytes, size_t size) {
    struct plaza_matters *matters = &asking->life->matters;
    plaza_matter **slot = find_free_slot(matters), *matter = slot ? calloc(1, sizeof *matter + size) : NULL;
    if (!matter) {
        (void)PLAZA_OUT_OF_MEMORY(asking->error);
        return NULL;
    }
    matters->serial = matters->serial % UINT32_MAX + 1;
    matter->id = matters->serial << SLOT_BITS | (uint64_t)(slot - matters->slots);
    matter->askers[0] = take_over(asking);
    matter->size = size;
    if (size) memcpy(matter->bytes, bytes, size);
    plaza_matter_set_patience(asking->life, matter, patience_ms);
    matters->count++;
    return *slot = matter;
}

void plaza_matter_join(plaza_matter *matter, plaza_asking *asking) {
    matter->askers[1] = take_over(asking);
}

void plaza_matter_set_patience(plaza_life *life, plaza_matter *matter, int64_t patience_ms) {
    matter->deadline_ms = plaza_life_now_ms(life) + patience_ms;
    life->matters.due_ms = PLAZA_MIN(life->matters.due_ms, matter->deadline_ms);
}

plaza_matter *plaza_matter_find(const plaza_life *life, uint64_t id) {
    plaza_matter *matter = id % MOST_MATTERS < life->matters.used ? life->matters.slots[id % MOST_MATTERS] : NULL;
    return matter && matter->id == id ? matter : NULL;
}

void plaza_reply(plaza_life *life, plaza_resident *resident, Plaza__Reply reply) {
    life->stats.refused_asks += reply.status != PLAZA_OK;
    plaza_session_tell(life->room, resident->session, &PLAZA_TO_CLIENT(REPLY, reply, &reply));
}

void plaza_matter_end_offer(plaza_life *life, plaza_matter *matter, plaza_status status) {
    plaza_resident *offeree = matter->offeree;
    uint32_t at = 0;
    while (offeree->offers[at] != matter) at++;
    offeree->offers[at] = offeree->offers[--offeree->offer_count];
    matter->offeree = NULL;
    Plaza__OfferEnded ended = PLAZA__OFFER_ENDED__INIT;
    ended.number = matter->id;
    ended.status = status;
    plaza_session_tell(life->room, offeree->session, &PLAZA_TO_CLIENT(OFFER_ENDED, offer_ended, &ended));
}

void plaza_matter_hold(plaza_matter *matter, ProtobufCBinaryData fields) {
    free(matter->held.data);
    matter->held.data = fields.len ? malloc(fields.len) : NULL;
    matter->held.len = matter->held.data ? fields.len : 0;
    if (matter->held.data) memcpy(matter->held.data, fields.data, fields.len);
}

static void destroy(plaza_matter *matter) {
    if (matter) free(matter->held.data);
    free(matter);
}

static void end(plaza_life *life, plaza_matter *matter, Plaza__Reply reply) {
    if (!matter) return;
    if (reply.status == PLAZA_OK && reply.fields.len == 0) reply.fields = matter->held;
    if (matter->offeree) plaza_matter_end_offer(life, matter, reply.status);
    for (const struct plaza_asker *asker = matter->askers; asker < matter->askers + 2; asker++) {
        if (!asker->resident) continue;
        asker->resident->open_asks--;
        reply.number = asker->number;
        plaza_reply(life, asker->resident, reply);
    }
    life->matters.slots[matter->id % MOST_MATTERS] = NULL;
    life->matters.count--;
    destroy(matter);
}

void plaza_matter_succeed(plaza_life *life, plaza_matter *matter, const ProtobufCBinaryData *fields) {
    Plaza__Reply reply = PLAZA__REPLY__INIT;
    if (fields) reply.fields = *fields;
    end(life, matter, reply);
}

void plaza_matter_fail(plaza_life *life, plaza_matter *matter, plaza_status status, const char *why) {
    Plaza__Reply reply = PLAZA__REPLY__INIT;
    reply.status = status;
    /* The store's own words name its address or its file, which are for the log. */
    reply.message =
        (char *)(status == PLAZA_ERR_STORE ? "the server's store is down, slow or full, so nothing has changed" : why);
    end(life, matter, reply);
}

void plaza_matter_settle(plaza_life *life, plaza_matter *matter, const plaza_error *outcome) {
    plaza_matter_fail(life, matter, outcome->status, outcome->message);
}

void plaza_matters_forget(plaza_life *life, const plaza_resident *resident) {
    static const char why[] = "the other person has left";
    while (resident->offer_count) plaza_matter_fail(life, resident->offers[0], PLAZA_ERR_STALE_ID, why);
    for (uint32_t i = 0; resident->open_asks && i < life->matters.used; i++) {
        plaza_matter *matter = life->matters.slots[i];
        if (!matter) continue;
        if (matter->askers[1].resident == resident) matter->askers[1].resident = NULL;
        if (matter->askers[0].resident != resident) continue;
        matter->askers[0].resident = NULL;
        if (matter->offeree) plaza_matter_fail(life, matter, PLAZA_ERR_STALE_ID, why);
    }
}

void plaza_matters_call_off(plaza_life *life, plaza_status status, const char *why) {
    for (uint32_t i = 0; i < life->matters.used; i++) {
        plaza_matter *matter = life->matters.slots[i];
        if (matter && !matter->storing) plaza_matter_fail(life, matter, status, why);
    }
}

static const char *explain_timeout(const plaza_matter *matter) {
    if (matter->offeree) return "the offer was not answered in time";
    return matter->storing ? "the store is slow; this will happen once or not at all"
                           : "the park did not answer in time";
}

void plaza_matters_advance(plaza_life *life) {
    struct plaza_matters *matters = &life->matters;
    int64_t now_ms = plaza_life_now_ms(life), next_ms = INT64_MAX;
    if (now_ms < matters->due_ms) return;
    for (uint32_t i = 0; i < matters->used; i++) {
        plaza_matter *matter = matters->slots[i];
        if (matter && matter->deadline_ms <= now_ms) {
            plaza_matter_fail(life, matter, PLAZA_ERR_TIMEOUT, explain_timeout(matter));
        } else if (matter) {
            next_ms = PLAZA_MIN(next_ms, matter->deadline_ms);
        }
    }
    matters->due_ms = PLAZA_MAX(next_ms, now_ms + SCAN_INTERVAL_MS);
}

void plaza_matters_release(plaza_life *life) {
    for (uint32_t i = 0; i < life->matters.used; i++) destroy(life->matters.slots[i]);
    free(life->matters.slots);
}

plaza_status plaza_command_reply(plaza_call *call) {
    PLAZA_JSON_KEYS(&call->body, "request", "fields", "refusal");
    plaza_json request = plaza_json_required(&call->body, "request"), node = plaza_json_optional(&call->body, "fields");
    uint64_t id = (uint64_t)plaza_read_integer(&request, 0, PLAZA_MAX_INTEGER, 0);
    const char *refusal = plaza_read_optional_text(&call->body, "refusal", PLAZA_MAX_TEXT);
    ProtobufCBinaryData fields = {0, (uint8_t[PLAZA_MAX_FIELD_BYTES]){0}};
    plaza_read_packed_fields(&node, &fields);
    if (plaza_call_status(call) != PLAZA_OK) return plaza_call_status(call);
    plaza_matter *matter = plaza_matter_find(call->life, id);
    if (!matter || matter->offeree) {
        return PLAZA_FAIL(call->error, PLAZA_ERR_STALE_ID, "the request has been answered, or has timed out");
    }
    if (matter->storing) return PLAZA_FAIL(call->error, PLAZA_ERR_STATE, "the request waits for its transaction");
    if (*refusal) {
        plaza_matter_fail(call->life, matter, PLAZA_ERR_REFUSED, refusal);
    } else {
        plaza_matter_succeed(call->life, matter, &fields);
    }
    return PLAZA_OK;
}
