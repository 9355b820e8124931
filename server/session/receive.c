#include "server/session/receive.h"

#include <stdlib.h>

#include "sim/base/prefetch.h"
#include "sim/base/vec.h"

enum {
    /* Long ticks look like jitter to clients, and more Pings in answer would make the ticks longer still. */
    BUSY_TICK_MESSAGES = 1000,
    MIN_SPACE = 256 * 1024,
    SPACE_PER_CLIENT = 512, /* For two uploads in a tick. A decoder allocates for any more. */
    MESSAGES_PER_BATCH = 512,
    LOOK_AHEAD = 8,
};

bool plaza_receiver_init(plaza_receiver *receiver, plaza_session_context *context, uint32_t max_clients) {
    uint32_t workers = plaza_pool_size(context->runtime->pool);
    *receiver = (plaza_receiver){context, .space_size = MIN_SPACE + (size_t)max_clients * SPACE_PER_CLIENT};
    receiver->space = malloc(workers * receiver->space_size);
    receiver->decoders = calloc(workers, sizeof *receiver->decoders);
    receiver->messages = calloc(plaza_net_max_events(context->net), sizeof(void *));
    return receiver->space && receiver->decoders && receiver->messages;
}

void plaza_receiver_release(plaza_receiver *receiver) {
    for (uint32_t worker = 0; receiver->decoders && worker < plaza_pool_size(receiver->context->runtime->pool);
         worker++) {
        plaza_decoder_release(&receiver->decoders[worker]);
    }
    free(receiver->decoders);
    free(receiver->messages);
    free(receiver->space);
}

/* Returns false for an upload that is early for the Enter or outdated. Other uploads carry its samples too. */
static bool take_upload(plaza_session *session, Plaza__Upload *upload) {
    if (!upload || !session->has_entered || upload->sequence <= session->upload) return false;
    session->upload = upload->sequence;
    session->upload_us = session->heard_us;
    session->table->context->runtime->counters.uploads++;
    if (upload->heard) plaza_outbox_confirm(&session->outbox, &session->table->allocator, upload->heard);
    if (upload->snapshot > session->snapshot) upload->snapshot = 0;
    return true;
}

static void answer_ping(const plaza_session *session, const Plaza__Ping *ping) {
    Plaza__Pong pong = PLAZA__PONG__INIT;
    pong.client_time_us = ping->client_time_us;
    pong.time_us = session->heard_us;
    pong.crowded = session->table->messages_in_last_tick > BUSY_TICK_MESSAGES;
    plaza_send_message(session->connection, PLAZA_UNRELIABLE, &PLAZA_TO_CLIENT(PONG, pong, &pong));
}

/* Returns how the message breaks the protocol, or NULL. */
static const char *dispatch(plaza_session *session, Plaza__ClientMessage *message) {
    if (message->kind_case == PLAZA__CLIENT_MESSAGE__KIND_HELLO) return "a second Hello";
    if (message->number && message->number != ++session->heard) return "a message out of turn";
    bool leaves = message->kind_case == PLAZA__CLIENT_MESSAGE__KIND_LEAVE;
    if (leaves) { /* The later stages see only the Leave's last upload. */
        message->kind_case = PLAZA__CLIENT_MESSAGE__KIND_UPLOAD;
        message->upload = message->leave->last;
    }
    switch (message->kind_case) {
    case PLAZA__CLIENT_MESSAGE__KIND_UPLOAD:
        if (!take_upload(session, message->upload)) message->kind_case = PLAZA__CLIENT_MESSAGE__KIND__NOT_SET;
        break;
    case PLAZA__CLIENT_MESSAGE__KIND_PING: answer_ping(session, message->ping); break;
    case PLAZA__CLIENT_MESSAGE__KIND_PARK_KNOWN: session->has_level = true; break;
    case PLAZA__CLIENT_MESSAGE__KIND_ENTER:
        if (session->has_entered) return "a second Enter";
        if (!session->has_level) return "an Enter before ParkKnown";
        session->has_entered = true;
        break;
    case PLAZA__CLIENT_MESSAGE__KIND_ASK:
        if (!message->number) return "an Ask without a number";
        break;
    default: break; /* An unknown kind may come from a newer client. */
    }
    if (!plaza_session_add_event(session, PLAZA_SESSION_MESSAGE, message) && message->number) {
        plaza_session_end(session, PLAZA_ERR_SERVER_BUSY, "out of memory");
    }
    if (leaves) {
        PLAZA_SESSION_LOG(session, PLAZA_LOG_DEBUG, "left");
        plaza_session_end(session, PLAZA_OK, "");
    }
    return NULL;
}

/* A token bucket: twice the upload rate and a burst of Pings, of which half a minute may arrive at once. */
static bool check_rate_limit(plaza_session *session) {
    int64_t earliest_us = session->heard_us - 30000000;
    int64_t cost_us = 1000000 / (2 * session->table->fastest_upload_hz + 80);
    session->rate_limit_us = PLAZA_MAX(session->rate_limit_us, earliest_us) + cost_us;
    return session->rate_limit_us <= session->heard_us;
}

static void receive_message(plaza_session *session, const plaza_net_event *event, Plaza__ClientMessage *message) {
    session->heard_us = PLAZA_MAX(session->heard_us, event->time_us);
    session->table->messages_in_tick++;
    plaza_error error;
    const char *fault;
    if (plaza_check_message_size(event->size, &error) != PLAZA_OK) {
        fault = error.message;
    } else if (!check_rate_limit(session)) {
        fault = "too many messages";
    } else {
        fault = message ? dispatch(session, message) : "a message that is not protobuf";
    }
    if (fault) plaza_session_reject(session, fault);
}

/* The connection's session waits for a resume until it times out. */
static void forget_connection(plaza_connection *connection) {
    plaza_session *session = connection->session;
    plaza_join *join = connection->join;
    if (session) {
        if (!session->is_ending) PLAZA_SESSION_LOG(session, PLAZA_LOG_DEBUG, "lost its connection");
        session->connection = NULL;
    }
    if (join) join->connection = NULL;
    plaza_connection_close(connection);
}

static void decode(void *context, plaza_batch batch) {
    plaza_receiver *receiver = context;
    for (uint32_t i = batch.first; i < batch.end; i++) {
        const plaza_net_event *event = &receiver->context->net->events[i];
        bool is_fit = event->kind == PLAZA_NET_MESSAGE && event->size <= PLAZA_MAX_CLIENT_MESSAGE;
        receiver->messages[i] = is_fit
                                    ? plaza_decoder_unpack(&receiver->decoders[batch.worker],
                                                           &plaza__client_message__descriptor, event->data, event->size)
                                    : NULL;
    }
}

static void decode_all(plaza_receiver *receiver) {
    plaza_pool *pool = receiver->context->runtime->pool;
    for (uint32_t worker = 0; worker < plaza_pool_size(pool); worker++) {
        plaza_decoder_release(&receiver->decoders[worker]);
        plaza_decoder_start(&receiver->decoders[worker], NULL, receiver->space + worker * receiver->space_size,
                            receiver->space_size);
    }
    plaza_pool_run(pool, receiver->context->net->event_count, MESSAGES_PER_BATCH, decode, receiver);
}

plaza_join *plaza_receive(plaza_receiver *receiver) {
    const plaza_net *net = receiver->context->net;
    decode_all(receiver);
    plaza_join *joins = NULL, **last_join = &joins;
    for (const plaza_net_event *event = net->events, *end = event + net->event_count; event < end; event++) {
        if (end - event > 2 * LOOK_AHEAD) plaza_prefetch_line(event[2 * LOOK_AHEAD].connection);
        const plaza_session *next = end - event > LOOK_AHEAD ? event[LOOK_AHEAD].connection->session : NULL;
        Plaza__ClientMessage *const *message = &receiver->messages[event - net->events];
        if (next) plaza_prefetch(next, offsetof(plaza_session, identity));
        if (next) plaza_prefetch(message[LOOK_AHEAD], sizeof **message + sizeof(Plaza__Upload));

        plaza_connection *connection = event->connection;
        plaza_session *session = connection->session;
        if (event->kind != PLAZA_NET_MESSAGE) {
            forget_connection(connection);
        } else if (session) {
            if (!session->is_ending) receive_message(session, event, *message);
        } else if (connection->state == PLAZA_CONNECTION_OPEN && !connection->join) {
            *last_join = plaza_join_create(receiver->context, connection, event->data, event->size);
            if (*last_join) last_join = &(*last_join)->next;
        }
    }
    return joins;
}
