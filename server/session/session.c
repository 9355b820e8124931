#include "server/session/session.h"

#include <string.h>

#include "sim/base/bit_ops.h"
#include "sim/base/text.h"

void plaza_session_send(plaza_session *session, Plaza__ServerMessage *message) {
    uint8_t bytes[PLAZA_MAX_DATAGRAM];
    message->number = session->outbox.sent + 1;
    assert(plaza__server_message__get_packed_size(message) <= sizeof bytes);
    size_t size = plaza__server_message__pack(message, bytes);
    plaza_outbox_keep(&session->outbox, &session->table->allocator, bytes, size, PLAZA_OUTBOX_LIMIT);
    if (session->connection) plaza_connection_send(session->connection, PLAZA_RELIABLE, bytes, size);
}

static Plaza__Rates rates_to_wire(plaza_rates rates) {
    Plaza__Rates wire = PLAZA__RATES__INIT;
    wire.upload_interval_ms = plaza_interval_ms(rates.upload_hz);
    wire.snapshot_interval_ms = plaza_interval_ms(rates.snapshot_hz);
    wire.max_visible = rates.max_visible;
    return wire;
}

void plaza_session_welcome(plaza_session *session, const Plaza__Welcome *welcome) {
    const plaza_sessions *sessions = session->table;
    plaza_resume_info info;
    plaza_make_resume_info(sessions->context, &session->identity, session->transport, &info);
    Plaza__Rates rates = rates_to_wire(sessions->config.rates);
    Plaza__Welcome whole = *welcome;
    whole.rates = &rates;
    whole.max_visible = sessions->most_visible;
    whole.view_radius = (float)sessions->config.view_radius;
    whole.token = info.token;
    whole.id = (uint64_t)session->joined_us;
    whole.arrival = session->arrival;
    whole.room = sessions->room_id;
    whole.epoch_us = sessions->context->runtime->epoch_us;
    whole.addresses = info.addresses;
    whole.n_addresses = info.address_count;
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
    plaza_session_event *events = list->events;
    bool is_first = session->last_event >= list->count || events[session->last_event].seat != session->seat;
    if (!is_first) events[session->last_event].next = list->count;
    session->last_event = list->count++;
    events[session->last_event] = (plaza_session_event){kind, session->seat, message, .is_first = is_first};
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

/* Whether this ending must revoke the session's tokens. A guest could come back without a token, and must not be able
 * to keep the store busy by coming and going. */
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
    if (!request) {
        PLAZA_SESSION_LOG(session, PLAZA_LOG_ERROR, "keeps its resume token: the revocation cannot be queued");
    }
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
    PLAZA_SESSION_LOG(session, PLAZA_LOG_DEBUG, "was redirected to %s", address ? address : "another room");
    begin_ending(session, address);
    session->is_moving = true;
}

/* ---- The table */

bool plaza_sessions_init(plaza_sessions *sessions, plaza_session_context *context, const plaza_room_config *config) {
    const plaza_allocator *allocator = context->runtime->allocator;
    uint32_t capacity = config->max_clients + config->max_clients / 8 + 1; /* Ending sessions need seats too. */
    *sessions = (plaza_sessions){plaza_allocator_copy(allocator), context, *config, .capacity = capacity};
    sessions->most_visible = config->rates.max_visible;
    sessions->fastest_upload_hz = PLAZA_MAX(config->rates.upload_hz, config->near_hz);
    sessions->now_us = context->runtime->steady_us();
    sessions->list = plaza_alloc(allocator, capacity, sizeof *sessions->list);
    sessions->account_hashes = plaza_alloc(allocator, capacity, sizeof *sessions->account_hashes);
    return sessions->list && sessions->account_hashes &&
           plaza_event_list_init(&sessions->events, allocator, 2 * capacity, sizeof(plaza_session_event));
}

static void free_seat(plaza_sessions *sessions, plaza_session *session) {
    if (session->connection) plaza_connection_close(session->connection);
    plaza_outbox_release(&session->outbox, &sessions->allocator);
    plaza_free(&sessions->allocator, session->end_text);
    *session = (plaza_session){.next = sessions->free_session};
    sessions->free_session = session;
}

void plaza_sessions_release(plaza_sessions *sessions) {
    for (uint32_t seat = 0; seat < sessions->used; seat++) free_seat(sessions, &sessions->list[seat]);
    plaza_free(&sessions->allocator, sessions->list);
    plaza_free(&sessions->allocator, sessions->account_hashes);
    plaza_free(&sessions->allocator, sessions->events.events);
}

static uint32_t hash_account(const char *account) {
    return (uint32_t)(plaza_hash(account, strlen(account)) >> 16) | 1;
}

plaza_session *plaza_sessions_find(const plaza_sessions *sessions, const char *account) {
    uint32_t hash = hash_account(account);
    for (uint32_t seat = 0; seat < sessions->used; seat++) {
        plaza_session *session = &sessions->list[seat];
        if (sessions->account_hashes[seat] == hash && strcmp(session->identity.account, account) == 0) return session;
    }
    return NULL;
}

plaza_session *plaza_sessions_from(const plaza_sessions *sessions, uint32_t seat) {
    while (seat < sessions->used && !sessions->account_hashes[seat]) seat++;
    return seat < sessions->used ? &sessions->list[seat] : NULL;
}

plaza_session *plaza_sessions_add(plaza_sessions *sessions, const plaza_identity *identity, int64_t now_us) {
    plaza_session *session = sessions->free_session ? sessions->free_session : &sessions->list[sessions->used++];
    sessions->free_session = session->next;
    sessions->count++;
    *session = (plaza_session){.table = sessions,
                               .seat = (uint32_t)(session - sessions->list),
                               .rate_limit_us = INT64_MIN,
                               .identity = *identity,
                               .rates_revision = sessions->rates_revision,
                               .announcements = sessions->announcement_count,
                               .servers_revision = sessions->context->servers.revision,
                               .joined_us = now_us,
                               .token_us = now_us};
    sessions->account_hashes[session->seat] = hash_account(identity->account);
    return session;
}

/* ---- The stages */

static void send_token(plaza_session *session) {
    const plaza_sessions *sessions = session->table;
    plaza_resume_info info;
    plaza_make_resume_info(sessions->context, &session->identity, session->transport, &info);
    session->token_us = sessions->now_us;
    session->servers_revision = sessions->context->servers.revision;
    Plaza__Token token = PLAZA__TOKEN__INIT;
    token.token = info.token;
    token.addresses = info.addresses;
    token.n_addresses = info.address_count;
    plaza_session_send(session, &PLAZA_TO_CLIENT(TOKEN, token, &token));
}

static void sweep(plaza_sessions *sessions, plaza_session *session) {
    if (sessions->now_us - session->heard_us >= (int64_t)sessions->config.timeout_s * 1000000) {
        plaza_session_time_out(session);
        return;
    }
    if (!session->avatar_id) return; /* The Welcome must come first. */
    if (session->rates_revision != sessions->rates_revision &&
        plaza_session_add_event(session, PLAZA_SESSION_RETIMED, NULL)) {
        session->rates_revision = sessions->rates_revision;
        Plaza__Rates rates = rates_to_wire(sessions->config.rates);
        plaza_session_send(session, &PLAZA_TO_CLIENT(RATES, rates, &rates));
    }
    while (session->announcements != sessions->announcement_count) {
        Plaza__Announcement announcement = PLAZA__ANNOUNCEMENT__INIT;
        announcement.text = sessions->announcements[session->announcements++ % PLAZA_ANNOUNCEMENTS].text;
        plaza_session_send(session, &PLAZA_TO_CLIENT(ANNOUNCEMENT, announcement, &announcement));
    }
    /* Renewal goes by when the client was last heard, so that a silent session does not keep its token alive. */
    if (session->heard_us - session->token_us >= (int64_t)PLAZA_TOKEN_RENEWAL_S * 1000000 ||
        session->servers_revision != sessions->context->servers.revision) {
        send_token(session);
    }
}

void plaza_sessions_step(plaza_sessions *sessions, int64_t now_us) {
    sessions->now_us = now_us;
    sessions->tick++;
    sessions->messages_in_last_tick = sessions->messages_in_tick;
    sessions->messages_in_tick = 0;
    for (uint32_t left = plaza_sweep_share(sessions); left > 0; left--) {
        sessions->swept = (sessions->swept + 1) % sessions->used;
        if (sessions->account_hashes[sessions->swept]) sweep(sessions, &sessions->list[sessions->swept]);
    }
    plaza_sessions_report_endings(sessions);
}

void plaza_sessions_finish(plaza_sessions *sessions) {
    for (uint32_t i = 0; i < sessions->events.count; i++) {
        const plaza_session_event *event = &plaza_session_events(sessions)[i];
        if (event->kind != PLAZA_SESSION_ENDED) continue;
        plaza_session *session = &sessions->list[event->seat];
        plaza_connection *connection = session->connection;
        if (connection && !session->is_moving) {
            plaza_send_goodbye(connection, session->end_reason, session->end_text ? session->end_text : "");
        } else if (connection && session->end_text) {
            plaza_send_redirect(sessions->context, connection, &session->identity, session->end_text);
        }
        free_seat(sessions, session);
    }
    sessions->events.count = 0;
}

/* ---- For everyone */

plaza_status plaza_sessions_announce(plaza_sessions *sessions, const char *text, plaza_error *error) {
    struct plaza_announcement *next = &sessions->announcements[sessions->announcement_count % PLAZA_ANNOUNCEMENTS];
    if (!*text || !plaza_text_is_plain(text, PLAZA_MAX_TEXT)) {
        return PLAZA_FAIL(error, PLAZA_ERR_ARGUMENT, "an announcement must be 1 to %d bytes without control characters",
                          PLAZA_MAX_TEXT);
    }
    if (sessions->tick < next->delivered_tick) {
        return PLAZA_FAIL(error, PLAZA_ERR_LIMIT, "there may be %d announcements in two seconds", PLAZA_ANNOUNCEMENTS);
    }
    plaza_text_copy(next->text, sizeof next->text, text);
    next->delivered_tick = sessions->tick + 2 * PLAZA_SWEEP_TICKS; /* A sweep takes longer while clients are joining. */
    sessions->announcement_count++;
    return PLAZA_OK;
}

plaza_status plaza_check_rates(const plaza_room_config *config, plaza_rates rates, plaza_error *error) {
    enum { MIN_SNAPSHOT_BYTES = 250 }; /* Headers, a few paths and a profile. */
    if (rates.max_visible > config->rates.max_visible) {
        return PLAZA_FAIL(error, PLAZA_ERR_CONFIG, "max_visible: may not exceed the %u that the server started with",
                          config->rates.max_visible);
    }
    uint32_t least = rates.snapshot_hz * MIN_SNAPSHOT_BYTES;
    if (config->max_bytes_per_s == 0 || config->max_bytes_per_s >= least) return PLAZA_OK;
    return PLAZA_FAIL(error, PLAZA_ERR_CONFIG, "max_bytes_per_s: %u snapshots a second need at least %u, not %u",
                      rates.snapshot_hz, least, config->max_bytes_per_s);
}

void plaza_sessions_set_rates(plaza_sessions *sessions, plaza_rates rates) {
    if (memcmp(&rates, &sessions->config.rates, sizeof rates) == 0) return;
    sessions->config.rates = rates;
    sessions->rates_revision++;
    sessions->fastest_upload_hz = PLAZA_MAX(sessions->fastest_upload_hz, rates.upload_hz);
}
