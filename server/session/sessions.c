#include "server/session/sessions.h"

#include <stdlib.h>
#include <string.h>

#include "sim/base/bit_ops.h"
#include "sim/base/text.h"
#include "sim/base/vec.h"

bool plaza_sessions_init(plaza_sessions *sessions, plaza_session_context *context, const plaza_room_config *config) {
    const plaza_allocator *allocator = context->runtime->allocator;
    uint32_t capacity = config->max_clients + config->max_clients / 8 + 1; /* With seats for those that are ending. */
    *sessions = (plaza_sessions){plaza_allocator_copy(allocator),
                                 context,
                                 *config,
                                 config->rates.max_visible,
                                 config->rates.upload_hz,
                                 .now_us = context->runtime->steady_us(),
                                 .capacity = capacity};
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
                               .quota_us = INT64_MIN,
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
    plaza_resume_terms terms;
    plaza_make_resume_terms(sessions->context, &session->identity, session->transport, &terms);
    session->token_us = sessions->now_us;
    session->servers_revision = sessions->context->servers.revision;
    Plaza__Token token = PLAZA__TOKEN__INIT;
    token.token = terms.token;
    token.addresses = terms.addresses;
    token.n_addresses = terms.address_count;
    plaza_session_send(session, &PLAZA_TO_CLIENT(TOKEN, token, &token));
}

static void sweep(plaza_sessions *sessions, plaza_session *session) {
    if (sessions->now_us - session->heard_us >= (int64_t)sessions->config.timeout_s * 1000000) {
        plaza_session_time_out(session);
        return;
    }
    if (!session->avatar_id) return; /* Its Welcome comes first. */
    if (session->rates_revision != sessions->rates_revision &&
        plaza_session_add_event(session, PLAZA_SESSION_RETIMED, NULL)) {
        session->rates_revision = sessions->rates_revision;
        Plaza__Rates rates = plaza_rates_to_wire(sessions->config.rates);
        plaza_session_send(session, &PLAZA_TO_CLIENT(RATES, rates, &rates));
    }
    while (session->announcements != sessions->announcement_count) {
        Plaza__Announcement announcement = PLAZA__ANNOUNCEMENT__INIT;
        announcement.text = sessions->announcements[session->announcements++ % PLAZA_ANNOUNCEMENTS].text;
        plaza_session_send(session, &PLAZA_TO_CLIENT(ANNOUNCEMENT, announcement, &announcement));
    }
    /* It goes by when the client was last heard, so that a silent session does not keep its token alive. */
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
    next->delivered_tick = sessions->tick + 2 * PLAZA_SWEEP_TICKS; /* A sweep grows longer while people are joining. */
    sessions->announcement_count++;
    return PLAZA_OK;
}

plaza_status plaza_check_rates(const plaza_room_config *config, plaza_rates rates, plaza_error *error) {
    enum { LEAST_SNAPSHOT_BYTES = 250 }; /* Headers, a few paths and a profile. */
    if (rates.max_visible > config->rates.max_visible) {
        return PLAZA_FAIL(error, PLAZA_ERR_CONFIG, "max_visible: may not exceed the %u that the server started with",
                          config->rates.max_visible);
    }
    uint32_t least = rates.snapshot_hz * LEAST_SNAPSHOT_BYTES;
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
