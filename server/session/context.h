/* What the sessions of all of a server's rooms share, and the messages that need no session. */
#ifndef PLAZA_SESSION_CONTEXT_H
#define PLAZA_SESSION_CONTEXT_H

#include "server/net/net.h"
#include "server/session/authenticator.h"
#include "server/session/ban_store.h"
#include "server/session/logins.h"

/* The address is "" for a transport that the server does not offer. */
typedef struct plaza_server_address {
    char addresses[PLAZA_TRANSPORT_KINDS][PLAZA_MAX_ADDRESS + 1];
} plaza_server_address;

/* This server, and then some others that a client can turn to if this server dies. Empty outside a fleet. */
typedef struct plaza_server_list {
    uint32_t count, revision;
    plaza_server_address list[PLAZA_MAX_ADDRESSES];
} plaza_server_list;

#define PLAZA_NO_TRANSPORT_WHY "the server that has the room takes no WebSocket clients"

typedef struct plaza_session_context {
    plaza_runtime *runtime;
    plaza_net *net;
    plaza_authenticator authenticator;
    plaza_logins logins;
    plaza_ban_store bans;
    plaza_server_list servers;
} plaza_session_context;

/* A fresh resume token and the servers that accept it, which several messages carry. It points into itself. */
typedef struct plaza_resume_info {
    ProtobufCBinaryData token;
    size_t address_count;
    char *addresses[PLAZA_MAX_ADDRESSES];
    uint8_t bytes[PLAZA_MAX_TOKEN];
} plaza_resume_info;

void plaza_make_resume_info(const plaza_session_context *context, const plaza_identity *identity,
                            plaza_transport_kind transport, plaza_resume_info *info);

/* For a message that concerns only this connection, or may be lost. */
void plaza_send_message(plaza_connection *connection, plaza_channel channel, const Plaza__ServerMessage *message);

/* These two also close the connection. */
void plaza_send_goodbye(plaza_connection *connection, plaza_status reason, const char *why);
void plaza_send_redirect(const plaza_session_context *context, plaza_connection *connection,
                         const plaza_identity *identity, const char *address);

/* Logs "a client", followed by the text. The connection or the identity may be NULL. */
PLAZA_PRINTF(5)
void plaza_log_connection(plaza_runtime *runtime, const plaza_connection *connection, const plaza_identity *identity,
                          plaza_log_level level, const char *format, ...);

/* Logs and counts the reason for which a client is about to be sent away, and completes a protocol error's message. */
void plaza_note_refusal(plaza_runtime *runtime, const plaza_connection *connection, const plaza_identity *identity,
                        plaza_error *error);

#endif
