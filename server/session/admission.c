#include "server/session/admission.h"

#include "server/world/control.h"
#include "server/world/level_download.h"
#include "server/world/movement.h"
#include "server/world/zones.h"
#include "sim/base/bit_ops.h"
#include "sim/base/text.h"

#define REPLACED_WHY "this account has joined from somewhere else"

static uint32_t mark_of(const char *account) {
    return (uint32_t)(plaza_hash(account, strlen(account)) >> 16) | 1;
}

plaza_session *plaza_session_of(const plaza_room *room, const char *account) {
    uint32_t mark = mark_of(account);
    for (uint32_t i = 0; i < room->sessions_used; i++) {
        if (room->marks[i] == mark && strcmp(room->sessions[i].identity.account, account) == 0) {
            return &room->sessions[i];
        }
    }
    return NULL;
}

static ProtobufCBinaryData make_token(plaza_room *room, plaza_session *session, uint8_t bytes[PLAZA_MAX_TOKEN]) {
    session->vouched_us = room->now_us;
    return (ProtobufCBinaryData){room->sink.vouch(room->sink.context, &session->identity, bytes), bytes};
}

/* ---- Ending */

void plaza_say_goodbye(plaza_room *room, void *peer, plaza_status reason, const char *why) {
    char text[PLAZA_MAX_TEXT + 1];
    plaza_text_copy(text, sizeof text, why);
    Plaza__Goodbye goodbye = PLAZA__GOODBYE__INIT;
    goodbye.reason = plaza_goodbye_reason(reason);
    goodbye.message = text;
    plaza_room_send(room, peer, PLAZA_RELIABLE, &PLAZA_TO_CLIENT(GOODBYE, goodbye, &goodbye));
    room->sink.close(room->sink.context, peer);
}

static void discard_connection(plaza_room *room, plaza_connection *connection) {
    if (connection->session) {
        connection->session->connection = NULL;
        connection->session->quota_us = connection->quota_us;
    }
    *connection = (plaza_connection){.next_free = room->free_connection};
    room->free_connection = connection;
}

void plaza_connection_close(plaza_room *room, plaza_connection *connection, plaza_status reason, const char *why) {
    if (connection->peer) plaza_say_goodbye(room, connection->peer, reason, why);
    discard_connection(room, connection);
}

static void step_outside(plaza_room *room, plaza_session *session) {
    plaza_zones_leave(room, session);
    if (room->hooks) room->hooks->end(room->hooks_context, session);
    plaza_entities_remove(&room->entities, session->slot, plaza_room_now_ms(room));
}

static void discard_session(plaza_room *room, plaza_session *session) {
    plaza_outbox_release(&session->outbox, &room->allocator);
    room->due_us[session - room->sessions] = INT64_MAX;
    room->marks[session - room->sessions] = 0;
    session->active = false;
    session->next_free = room->free_session;
    room->free_session = session;
    room->stats.clients--;
}

void plaza_session_end(plaza_room *room, plaza_session *session, plaza_status reason, const char *why) {
    step_outside(room, session);
    if (session->connection) plaza_connection_close(room, session->connection, reason, why);
    room->sink.depart(room->sink.context, &session->identity, reason, why);
    discard_session(room, session);
}

void plaza_session_redirect(plaza_room *room, plaza_session *session, const plaza_server_address *site) {
    const char *address = site->addresses[session->way];
    if (!*address) {
        plaza_session_end(room, session, PLAZA_ERR_REFUSED, PLAZA_NO_WAY_WHY);
        return;
    }
    session->redirected = true;
    step_outside(room, session);
    if (session->connection) {
        Plaza__Redirect redirect = PLAZA__REDIRECT__INIT;
        uint8_t token[PLAZA_MAX_TOKEN];
        redirect.address = (char *)address;
        redirect.token = make_token(room, session, token);
        plaza_room_send(room, session->connection->peer, PLAZA_RELIABLE,
                        &PLAZA_TO_CLIENT(REDIRECT, redirect, &redirect));
        room->sink.close(room->sink.context, session->connection->peer);
        discard_connection(room, session->connection);
    }
    discard_session(room, session);
}

/* ---- Beginning */

static size_t list_addresses(plaza_room *room, plaza_session *session, char *addresses[PLAZA_MAX_ADDRESSES]) {
    session->whereabouts_revision = room->whereabouts_revision;
    return plaza_server_list_addresses(&room->whereabouts, session->way, addresses);
}

void plaza_session_vouch(plaza_room *room, plaza_session *session) {
    uint8_t bytes[PLAZA_MAX_TOKEN];
    Plaza__Token token = PLAZA__TOKEN__INIT;
    token.token = make_token(room, session, bytes);
    token.addresses = (char *[PLAZA_MAX_ADDRESSES]){0};
    token.n_addresses = list_addresses(room, session, token.addresses);
    plaza_session_tell(room, session, &PLAZA_TO_CLIENT(TOKEN, token, &token));
}

static void attach(const plaza_room *room, plaza_session *session, plaza_connection *connection,
                   const Plaza__Hello *hello) {
    connection->session = session;
    session->connection = connection;
    session->heard_us = room->now_us;
    session->attempt = hello->resume ? hello->resume->attempt : 0;
}

static void welcome(plaza_room *room, plaza_session *session, Plaza__Welcome__Arrival arrival) {
    uint8_t token[PLAZA_MAX_TOKEN];
    Plaza__Vec3 spawn = plaza_vec3_to_wire(session->spawn.position);
    Plaza__Rates rates = plaza_room_rates_to_wire(room);
    Plaza__Welcome message = PLAZA__WELCOME__INIT;
    message.avatar_id = plaza_entities_id(&room->entities, session->slot);
    message.slot_bits = room->entities.codec.slot_bits;
    message.rates = &rates;
    message.path_step_ms = (uint32_t)room->entities.codec.step_ms;
    message.max_visible = room->most_visible;
    message.view_radius = (float)room->config.view_radius;
    message.park_hash = room->content.park_hash;
    message.park_size = room->content.park_size;
    message.content_size = room->content.size;
    message.chunk_size = plaza_chunk_size(session);
    message.park_revision = room->park->info.revision;
    message.spawn = &spawn;
    message.spawn_yaw = session->spawn.yaw;
    message.token = make_token(room, session, token);
    message.id = (uint64_t)session->joined_us;
    message.arrival = arrival;
    message.room = room->id;
    message.addresses = (char *[PLAZA_MAX_ADDRESSES]){0};
    message.n_addresses = list_addresses(room, session, message.addresses);
    plaza_room_send(room, session->connection->peer, PLAZA_RELIABLE, &PLAZA_TO_CLIENT(WELCOME, welcome, &message));
    plaza_session_log(room, session, PLAZA_LOG_DEBUG, "joined as avatar %llu", (unsigned long long)message.avatar_id);
}

static void begin(plaza_room *room, plaza_connection *connection, const Plaza__Hello *hello, const plaza_claim *claim) {
    const plaza_identity *identity = &claim->identity;
    bool moved =
        claim->arrival == PLAZA__WELCOME__ARRIVAL__MOVED && plaza_movement_has_room(room, claim->spawn.position);
    plaza_session *session = room->free_session ? room->free_session : &room->sessions[room->sessions_used++];
    room->free_session = session->next_free;
    room->due_us[session - room->sessions] = INT64_MAX;
    room->marks[session - room->sessions] = mark_of(identity->account);
    *session =
        (plaza_session){.active = true,
                        .slot = plaza_entities_add(&room->entities, identity->name, hello->outfit, hello->n_outfit),
                        .max_datagram = connection->max_datagram,
                        .chose_spawn = moved,
                        .sync.binding.solids = room->park->info.revision,
                        .spawn = moved ? claim->spawn : plaza_movement_choose_spawn(room),
                        .rates_revision = room->rates_revision,
                        .announcements = room->announcement_count,
                        .joined_us = room->now_us,
                        .way = claim->way,
                        .identity = *identity};
    session->validator = plaza_validator_make(room->park, session->spawn.position, plaza_room_now_ms(room));
    attach(room, session, connection, hello);
    room->stats.clients++;
    room->stats.joins++;
    welcome(room, session, claim->arrival);
    if (room->hooks) room->hooks->begin(room->hooks_context, session);
}

/* ---- Resuming */

static bool can_resume(const plaza_session *session, const plaza_connection *connection, const Plaza__Resume *resume) {
    return resume->welcome == (uint64_t)session->joined_us && plaza_outbox_continues(&session->outbox, resume->heard) &&
           connection->max_datagram >= session->max_datagram;
}

static void resume(plaza_room *room, plaza_session *session, plaza_connection *connection, const Plaza__Hello *hello) {
    if (session->connection) plaza_connection_close(room, session->connection, PLAZA_ERR_REPLACED, REPLACED_WHY);
    attach(room, session, connection, hello);
    Plaza__Resumed resumed = PLAZA__RESUMED__INIT;
    resumed.heard = session->heard;
    plaza_room_send(room, connection->peer, PLAZA_RELIABLE, &PLAZA_TO_CLIENT(RESUMED, resumed, &resumed));

    plaza_outbox_confirm(&session->outbox, &room->allocator, hello->resume->heard);
    uint32_t cursor = 0, size;
    for (const uint8_t *missed; (missed = plaza_outbox_next(&session->outbox, &cursor, &size));) {
        room->sink.send(room->sink.context, connection->peer, PLAZA_RELIABLE, missed, size);
    }
    room->stats.resumes++;
    plaza_session_log(room, session, PLAZA_LOG_DEBUG, "resumed");
}

/* ---- Deciding */

static plaza_status check_place(const plaza_room *room, uint32_t reserved, bool is_newcomer, plaza_error *error) {
    if (room->stats.clients + reserved >= room->config.max_clients) {
        return PLAZA_FAIL(error, PLAZA_ERR_SERVER_FULL, "the server is full: all %u places are taken",
                          room->config.max_clients);
    }
    return room->busy && is_newcomer
               ? PLAZA_FAIL(error, PLAZA_ERR_SERVER_BUSY, "the server is overloaded; try again later")
               : PLAZA_OK;
}

plaza_status plaza_room_check_place(const plaza_room *room, const char *account, uint32_t reserved,
                                    plaza_error *error) {
    if (room->stopped) return PLAZA_FAIL(error, PLAZA_ERR_SERVER_STOPPED, "the server is stopping");
    return plaza_session_of(room, account) ? PLAZA_OK : check_place(room, reserved, true, error);
}

plaza_status plaza_admission_hello(plaza_room *room, plaza_connection *connection, const Plaza__Hello *hello,
                                   plaza_error *error) {
    plaza_claim claim = {0};
    plaza_status status = plaza_check_hello(hello, error);
    if (status == PLAZA_OK) status = room->sink.identify(room->sink.context, connection->peer, hello, &claim, error);
    if (status != PLAZA_OK) return status;
    if (!*claim.identity.name) plaza_text_copy(claim.identity.name, sizeof claim.identity.name, hello->name);

    plaza_session *former = plaza_session_of(room, claim.identity.account);
    if (former && hello->resume) {
        /* Only a new ticket displaces someone, or two devices would take turns for ever. */
        if (former->identity.session_id != claim.identity.session_id || hello->resume->attempt <= former->attempt) {
            return PLAZA_FAIL(error, PLAZA_ERR_REPLACED, REPLACED_WHY);
        }
    }
    bool is_newcomer = !claim.is_reserved && claim.arrival != PLAZA__WELCOME__ARRIVAL__MOVED;
    if (!former) status = check_place(room, 0, is_newcomer, error);
    if (status != PLAZA_OK) return status;
    room->sink.admit(room->sink.context, connection->peer);

    if (former) connection->quota_us = former->connection ? former->connection->quota_us : former->quota_us;
    if (former && hello->resume && can_resume(former, connection, hello->resume)) {
        former->whereabouts_revision -= former->way != claim.way;
        former->way = claim.way;
        resume(room, former, connection, hello);
        return PLAZA_OK;
    }
    if (former && hello->resume) {
        plaza_session_end(room, former, PLAZA_ERR_TIMEOUT, "the stay has begun again on another link");
    } else if (former) {
        plaza_session_log(room, former, PLAZA_LOG_INFO, "was replaced: " REPLACED_WHY);
        plaza_session_end(room, former, PLAZA_ERR_REPLACED, REPLACED_WHY);
    }
    begin(room, connection, hello, &claim);
    return PLAZA_OK;
}
