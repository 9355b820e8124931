#include "server/session/join.h"

#include <stdlib.h>

#include "sim/base/text.h"
#include "sim/base/vec.h"

enum { KEEP_ALIVE_US = 1000000 };

static int64_t now_us(const plaza_join *join) {
    return join->context->runtime->steady_us();
}

void plaza_join_destroy(plaza_join *join) {
    if (join->connection) plaza_connection_close(join->connection);
    if (join->message) plaza__client_message__free_unpacked(join->message, NULL);
    plaza_login_release(join->login);
    free(join);
}

/* ---- What the client is told */

void plaza_join_send_position(plaza_join *join, uint32_t position) {
    plaza_resume_info info;
    plaza_make_resume_info(join->context, &join->claim.identity, join->connection->transport->kind, &info);
    Plaza__Queued wire = PLAZA__QUEUED__INIT;
    wire.position = position;
    if (position) wire.token = info.token;
    wire.addresses = info.addresses;
    wire.n_addresses = info.address_count;
    plaza_send_message(join->connection, PLAZA_RELIABLE, &PLAZA_TO_CLIENT(QUEUED, queued, &wire));
    join->notified_us = now_us(join);
}

void plaza_join_keep_alive(plaza_join *join) {
    if (now_us(join) - join->notified_us >= KEEP_ALIVE_US) plaza_join_send_position(join, 0);
}

void plaza_join_refuse(plaza_join *join, plaza_error error) {
    plaza_note_refusal(join->context->runtime, join->connection, NULL, &error);
    plaza_send_goodbye(join->connection, error.status, error.message);
    join->connection = NULL;
}

void plaza_join_redirect(plaza_join *join, const plaza_server_address *server) {
    const char *address = server->addresses[join->connection->transport->kind];
    if (*address) {
        plaza_send_redirect(join->context, join->connection, &join->claim.identity, address);
        join->connection = NULL;
    } else {
        plaza_join_refuse(join, (plaza_error){PLAZA_ERR_REFUSED, 0, PLAZA_NO_TRANSPORT_WHY});
    }
}

/* ---- Authenticating and verifying */

static plaza_status authenticate(plaza_join *join, const uint8_t *data, size_t size, plaza_error *error) {
    const plaza_session_context *context = join->context;
    plaza_status status = plaza_check_message_size(size, error);
    if (status != PLAZA_OK) return status;
    join->message = plaza__client_message__unpack(NULL, size, data);
    if (!join->message) return PLAZA_FAIL(error, PLAZA_ERR_PROTOCOL, "a message that is not protobuf");
    if (join->message->kind_case != PLAZA__CLIENT_MESSAGE__KIND_HELLO) {
        return PLAZA_FAIL(error, PLAZA_ERR_PROTOCOL, "a message before Hello");
    }
    const Plaza__Hello *hello = join->message->hello;
    status = plaza_check_hello(hello, error);
    if (status != PLAZA_OK) return status;
    status = plaza_authenticator_identify(&context->authenticator, hello, context->runtime->unix_s(), &join->claim,
                                          &join->ticket, error);
    if (status == PLAZA_OK && join->claim.is_new_account && hello->credential) {
        /* This goes before any other answer to the Hello, since only this server knows the secret. */
        Plaza__Credential wire = PLAZA__CREDENTIAL__INIT;
        wire.secret = (ProtobufCBinaryData){sizeof join->claim.credential, join->claim.credential};
        plaza_send_message(join->connection, PLAZA_RELIABLE, &PLAZA_TO_CLIENT(CREDENTIAL, credential, &wire));
    }
    return status;
}

plaza_join *plaza_join_create(plaza_session_context *context, plaza_connection *connection, const uint8_t *data,
                              size_t size) {
    plaza_join *join = malloc(sizeof *join);
    if (!join) {
        plaza_send_goodbye(connection, PLAZA_ERR_SERVER_BUSY, "out of memory");
        return NULL;
    }
    *join = (plaza_join){.context = context, .connection = connection, .notified_us = context->runtime->steady_us()};
    join->overdue_us = join->notified_us + PLAZA_JOIN_TIMEOUT_US;
    connection->join = join;
    connection->deadline_us = PLAZA_MAX(connection->deadline_us, join->notified_us + PLAZA_HELLO_TIMEOUT_US);
    plaza_error error;
    if (authenticate(join, data, size, &error) == PLAZA_OK) return join;
    plaza_join_refuse(join, error);
    plaza_join_destroy(join);
    return NULL;
}

static plaza_status check_bans(const plaza_join *join, plaza_error *error) {
    return plaza_bans_check(&join->context->bans.bans, plaza_describe_endpoint(&join->connection->address).host,
                            join->claim.identity.account, join->context->runtime->unix_s(), error);
}

plaza_status plaza_join_verify(plaza_join *join, plaza_error *error) {
    plaza_session_context *context = join->context;
    if (!context->bans.loaded) return PLAZA_ERR_TIMEOUT;
    if (!join->login) {
        plaza_status status = check_bans(join, error);
        if (status != PLAZA_OK || join->claim.is_new_account) return status;
        const plaza_identity *identity = &join->claim.identity;
        const plaza_ticket *ticket = *join->ticket.id ? &join->ticket : NULL;
        bool resumes = join->message->hello->resume != NULL;
        join->login = resumes ? plaza_logins_check(&context->logins, identity)
                              : plaza_logins_begin(&context->logins, identity, ticket, context->runtime->unix_s());
    }
    const plaza_error *outcome = join->login ? plaza_login_outcome(join->login) : NULL;
    if (!outcome) return PLAZA_ERR_TIMEOUT;
    *error = *outcome;
    plaza_login_release(join->login);
    join->login = NULL;
    return error->status;
}

/* ---- Admitting */

static void attach(plaza_join *join, plaza_session *session) {
    const Plaza__Resume *resume = join->message->hello->resume;
    session->connection = join->connection;
    session->transport = join->connection->transport->kind;
    session->heard_us = now_us(join);
    session->attempt = resume ? resume->attempt : 0;
    plaza_connection_admit(join->connection, session);
    join->connection = NULL;
}

static bool can_resume(const plaza_session *session, const plaza_join *join, const Plaza__Resume *resume) {
    return resume->welcome == (uint64_t)session->joined_us && plaza_outbox_continues(&session->outbox, resume->heard) &&
           join->connection->max_datagram >= session->max_datagram && session->avatar_id;
}

static void resume_session(plaza_join *join, plaza_session *session) {
    if (session->connection) plaza_send_goodbye(session->connection, PLAZA_ERR_REPLACED, PLAZA_REPLACED_WHY);
    /* Another transport needs other addresses, so the client's list becomes outdated. */
    session->servers_revision -= session->transport != join->connection->transport->kind;
    attach(join, session);
    Plaza__Resumed resumed = PLAZA__RESUMED__INIT;
    resumed.heard = session->heard;
    plaza_send_message(session->connection, PLAZA_RELIABLE, &PLAZA_TO_CLIENT(RESUMED, resumed, &resumed));
    plaza_outbox_confirm(&session->outbox, &session->table->allocator, join->message->hello->resume->heard);
    uint32_t cursor = 0, size;
    for (const uint8_t *missed; (missed = plaza_outbox_next(&session->outbox, &cursor, &size));) {
        plaza_connection_send(session->connection, PLAZA_RELIABLE, missed, size);
    }
    join->context->runtime->counters.resumes++;
    PLAZA_SESSION_LOG(session, PLAZA_LOG_DEBUG, "resumed");
}

static void begin_session(plaza_join *join, plaza_sessions *sessions, const plaza_session *former) {
    plaza_identity *identity = &join->claim.identity;
    if (!*identity->name) plaza_text_copy(identity->name, sizeof identity->name, join->message->hello->name);
    plaza_sessions_report_endings(sessions); /* The later stages must see the former session end first. */
    plaza_session *session = plaza_sessions_add(sessions, identity, now_us(join));
    if (former) session->rate_limit_us = former->rate_limit_us;
    session->max_datagram = join->connection->max_datagram;
    session->arrival = join->arrival;
    session->former_pose = join->former_pose;
    attach(join, session);
    plaza_session_add_event(session, PLAZA_SESSION_BEGAN, join->message);
    join->context->runtime->counters.joins++;
}

bool plaza_join_admit(plaza_join *join, plaza_sessions *sessions) {
    const Plaza__Resume *resume = join->message->hello->resume;
    plaza_session *former = plaza_sessions_find(sessions, join->claim.identity.account);
    plaza_error error;
    plaza_status status = check_bans(join, &error);
    /* Only a new login displaces someone, or two devices would take turns for ever. */
    if (status == PLAZA_OK && former && resume &&
        (former->identity.session_id != join->claim.identity.session_id || resume->attempt <= former->attempt)) {
        status = PLAZA_FAIL(&error, PLAZA_ERR_REPLACED, PLAZA_REPLACED_WHY);
    }
    if (status != PLAZA_OK) {
        plaza_join_refuse(join, error);
        return false;
    }
    if (former && resume && can_resume(former, join, resume)) {
        resume_session(join, former);
        return false;
    }
    if (former && resume) {
        plaza_session_end(former, PLAZA_ERR_TIMEOUT, "the session has begun again on another connection");
    } else if (former) {
        PLAZA_SESSION_LOG(former, PLAZA_LOG_INFO, "was replaced: " PLAZA_REPLACED_WHY);
        plaza_session_end(former, PLAZA_ERR_REPLACED, PLAZA_REPLACED_WHY);
    }
    begin_session(join, sessions, former);
    return true;
}
