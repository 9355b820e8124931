#include "server/session/context.h"

#include <stdarg.h>
#include <stdio.h>

#include "sim/base/text.h"

void plaza_make_resume_info(const plaza_session_context *context, const plaza_identity *identity,
                            plaza_transport_kind transport, plaza_resume_info *info) {
    size_t size =
        plaza_authenticator_issue_token(&context->authenticator, identity, context->runtime->unix_s(), info->bytes);
    info->token = (ProtobufCBinaryData){size, info->bytes};
    info->address_count = 0;
    for (uint32_t i = 0; i < context->servers.count; i++) {
        const char *address = context->servers.list[i].addresses[transport];
        if (*address) info->addresses[info->address_count++] = (char *)address;
    }
}

void plaza_send_message(plaza_connection *connection, plaza_channel channel, const Plaza__ServerMessage *message) {
    uint8_t bytes[PLAZA_MAX_DATAGRAM];
    assert(plaza__server_message__get_packed_size(message) <= sizeof bytes);
    plaza_connection_send(connection, channel, bytes, plaza__server_message__pack(message, bytes));
}

void plaza_send_goodbye(plaza_connection *connection, plaza_status reason, const char *why) {
    char text[PLAZA_MAX_TEXT + 1];
    plaza_text_copy(text, sizeof text, why);
    Plaza__Goodbye goodbye = PLAZA__GOODBYE__INIT;
    goodbye.reason = plaza_goodbye_reason(reason);
    goodbye.message = text;
    plaza_send_message(connection, PLAZA_RELIABLE, &PLAZA_TO_CLIENT(GOODBYE, goodbye, &goodbye));
    plaza_connection_close(connection);
}

void plaza_send_redirect(const plaza_session_context *context, plaza_connection *connection,
                         const plaza_identity *identity, const char *address) {
    plaza_resume_info info;
    plaza_make_resume_info(context, identity, connection->transport->kind, &info);
    Plaza__Redirect redirect = PLAZA__REDIRECT__INIT;
    redirect.address = (char *)address;
    redirect.token = info.token;
    redirect.addresses = info.addresses;
    redirect.n_addresses = connection->session ? 0 : info.address_count; /* A session has the list already. */
    plaza_send_message(connection, PLAZA_RELIABLE, &PLAZA_TO_CLIENT(REDIRECT, redirect, &redirect));
    plaza_connection_close(connection);
}

void plaza_log_connection(plaza_runtime *runtime, const plaza_connection *connection, const plaza_identity *identity,
                          plaza_log_level level, const char *format, ...) {
    if (level < runtime->logger.level) return;
    char text[640];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    plaza_endpoint_text address;
    plaza_log_subject client = {NULL, identity ? identity->account : NULL, identity ? identity->name : NULL};
    if (connection) {
        address = plaza_describe_endpoint(&connection->address);
        client.address = connection->address.v4.sin_port ? address.whole : address.host;
    }
    plaza_log_client(&runtime->logger, level, client, "%s", text);
}

void plaza_note_refusal(plaza_runtime *runtime, const plaza_connection *connection, const plaza_identity *identity,
                        plaza_error *error) {
    if (error->status == PLAZA_ERR_PROTOCOL) {
        runtime->counters.bad_messages++;
        plaza_error_prefix(error, "the server cannot accept what the client sent");
    } else {
        runtime->counters.refusals++;
    }
    plaza_log_connection(runtime, connection, identity, PLAZA_LOG_WARN, "was sent away: %s", error->message);
}
