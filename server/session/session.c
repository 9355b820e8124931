#include "server/session/session.h"

#include <assert.h>
#include <string.h>

void plaza_session_send(plaza_session *session, Plaza__ServerMessage *message) {
    uint8_t bytes[PLAZA_MAX_DATAGRAM];
    message->number = session->outbox.sent + 1;
    assert(plaza__server_message__get_packed_size(message) <= sizeof bytes);
    size_t size = plaza__server_message__pack(message, bytes);
    plaza_outbox_keep(&session->outbox, &session->table->allocator, bytes, size, PLAZA_OUTBOX_LIMIT);
    if (session->connection) plaza_connection_send(session->connection, PLAZA_RELIABLE, bytes, size);
}

Plaza__Rates plaza_rates_to_wire(plaza_rates rates) {
    Plaza__Rates wire = PLAZA__RATES__INIT;
    wire.upload_interval_ms = plaza_interval_ms(rates.upload_hz);
    wire.snapshot_interval_ms = plaza_interval_ms(rates.snapshot_hz);
    wire.max_visible = rates.max_visible;
    return wire;
}

void plaza_session_welcome(plaza_session *session, const Plaza__Welcome *welcome) {
    const plaza_sessions *sessions = session->table;
    plaza_resume_terms terms;
    plaza_make_resume_terms(sessions->context, &session->identity, session->transport, &terms);
    Plaza__Rates rates = plaza_rates_to_wire(sessions->config.rates);
    Plaza__Welcome whole = *welcome;
    whole.rates = &rates;
    whole.max_visible = sessions->most_visible;
    whole.view_radius = (float)sessions->config.view_radius;
    whole.token = terms.token;
    whole.id = (uint64_t)session->joined_us;
    whole.arrival = session->arrival;
    whole.room = sessions->room_id;
    whole.addresses = terms.addresses;
    whole.n_addresses = terms.address_count;
    session->avatar_id = welcome->avatar_id;
    plaza_send_message(session->connection, PLAZA_RELIABLE, &PLAZA_TO_CLIENT(WELCOME, welcome, &whole));
    PLAZA_SESSION_LOG(session, PLAZA_LOG_DEBUG, "joined as avatar %llu", (unsigned long long)session->avatar_id);
}

/* ---- Events */

bool plaza_session_add_event(plaza_session *session, plaza_session_event_kind kind,
                             const Plaza__ClientMessage *message) {
    plaza_sessions *sessions = session->table;
    plaza_event_list *list = &sessions->events;
    bool is_essential = kind == PLAZA_SESSION_BEGAN || kind == PLAZA_SESSION_ENDED;
    if (!is_essential && !plaza_event_list_grow(list, &sessions->allocator, sizeof(plaza_session_event))) {
        sessions->context->runtime->counters.overflowed_messages++;
        return false;
    }
    ((plaza_session_event *)list->events)[list->count++] = (plaza_session_event){kind, session->seat, message};
    return true;
}

void plaza_sessions_report_endings(plaza_sessions *sessions) {
    for (; sessions->ending; sessions->ending = sessions->ending->next) {
        plaza_session_add_event(sessions->ending, PLAZA_SESSION_ENDED, NULL);
    }
}

/* ---- Ending */

static void begin_ending(plaza_session *session, const char *text) {
    plaza_sessions *sessions = session->table;
    session->is_ending = true;
    size_t size = text && *text ? strlen(text) + 1 : 0;
    session->end_text = size ? plaza_alloc(&sessions->allocator, size, 1) : NULL;
    if (session->end_text) memcpy(session->end_text, text, size);
    session->next = sessions->ending;
    sessions->ending = session;
    sessions->account_hashes[session->seat] = 0;
    sessions->count--;
}

/* Whether the session's tokens would let it straight back in. A guest could come back without them, and must not be
 * able to keep the store busy by coming and going. */
static bool ending_revokes(const plaza_identity *identity, plaza_status reason) {
    if (plaza_is_guest(identity->account)) return reason == PLAZA_ERR_KICKED;
    return reason != PLAZA_ERR_REPLACED && reason != PLAZA_ERR_TIMEOUT && reason != PLAZA_ERR_SERVER_STOPPED;
}

void plaza_session_end(plaza_session *session, plaza_status reason, const char *why) {
    if (session->is_ending) return;
    begin_ending(session, why);
    session->end_reason = reason;
    const plaza_identity *identity = &session->identity;
    if (!ending_revokes(identity, reason)) return;
    bool is_kick = reason == PLAZA_ERR_KICKED; /* After any other ending, a new ticket is all that the client needs. */
    const plaza_revocation revocation = {identity->account, &identity->session_id, is_kick ? reason : PLAZA_ERR_TICKET,
                                         is_kick ? why : NULL};
    plaza_login_request *request = plaza_logins_revoke(&session->table->context->logins, &revocation);
    if (!request) PLAZA_SESSION_LOG(session, PLAZA_LOG_ERROR, "keeps its resume token: there is no room to revoke it");
    plaza_login_release(request);
}

void plaza_session_time_out(plaza_session *session) {
    if (session->is_ending) return;
    session->table->context->runtime->counters.timeouts++;
    PLAZA_SESSION_LOG(session, PLAZA_LOG_INFO, "timed out");
    plaza_session_end(session, PLAZA_ERR_TIMEOUT, "the client was silent for too long");
}

void plaza_session_expel(plaza_session *session, plaza_status reason, const char *why) {
    if (session->is_ending) return;
    session->table->context->runtime->counters.expulsions++;
    PLAZA_SESSION_LOG(session, PLAZA_LOG_INFO, "was sent away: %s", why);
    plaza_session_end(session, reason, why);
}

void plaza_session_reject(plaza_session *session, const char *what) {
    if (session->is_ending) return;
    plaza_error error;
    plaza_error_set(&error, PLAZA_ERR_PROTOCOL, "%s", what);
    plaza_note_refusal(session->table->context->runtime, session->connection, &session->identity, &error);
    plaza_session_end(session, error.status, error.message);
}

void plaza_session_move(plaza_session *session, const plaza_server_address *server) {
    const char *address = server ? server->addresses[session->transport] : NULL;
    if (address && !*address) plaza_session_end(session, PLAZA_ERR_REFUSED, PLAZA_NO_TRANSPORT_WHY);
    if (session->is_ending) return;
    PLAZA_SESSION_LOG(session, PLAZA_LOG_DEBUG, "was sent on to %s", address ? address : "another room");
    begin_ending(session, address);
    session->is_moving = true;
}
