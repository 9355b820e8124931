#include "server/session/joins.h"

#include <stdlib.h>
#include <string.h>

#include "server/session/guest.h"
#include "server/world/control.h"
#include "sim/base/text.h"

enum { KEEP_ALIVE_US = 1000000 };

typedef struct plaza_join_list join_list;

static void push(join_list *list, plaza_join *join) {
    join->next = NULL;
    *(list->first ? &list->last->next : &list->first) = join;
    list->last = join;
    list->count++;
}

static plaza_join *pop(join_list *list) {
    plaza_join *join = list->first;
    if (!join) return NULL;
    list->first = join->next;
    list->count--;
    return join;
}

plaza_join *plaza_joins_take(plaza_joins *joins) {
    return pop(&joins->authenticated);
}

void plaza_join_destroy(plaza_join *join) {
    plaza_login_release(join->login);
    free(join);
}

/* ---- What the client is told */

void plaza_join_tell_position(const plaza_joins *joins, plaza_join *join, uint32_t position) {
    plaza_gate *gate = joins->gate;
    uint8_t token[PLAZA_MAX_TOKEN];
    char *addresses[PLAZA_MAX_ADDRESSES];
    Plaza__Queued wire = PLAZA__QUEUED__INIT;
    wire.position = position;
    wire.token.data = token;
    if (position) {
        wire.token.len =
            plaza_authenticator_issue_token(&gate->authenticator, &join->claim.identity, gate->config.unix_s(), token);
    }
    wire.addresses = addresses;
    if (joins->fleet.sites) {
        wire.n_addresses = plaza_server_list_addresses(joins->fleet.sites, join->claim.way, addresses);
    }
    plaza_gate_tell(gate, join->berth, &PLAZA_TO_CLIENT(QUEUED, queued, &wire));
    join->told_us = gate->config.steady_us();
}

void plaza_join_keep_alive(const plaza_joins *joins, plaza_join *join) {
    if (joins->gate->config.steady_us() - join->told_us >= KEEP_ALIVE_US) plaza_join_tell_position(joins, join, 0);
}

static plaza_status check_bans(const plaza_joins *joins, const plaza_join *join, plaza_error *error) {
    return plaza_bans_check(&joins->bans.bans, plaza_gate_host_of(join->berth).text, join->claim.identity.account,
                            joins->gate->config.unix_s(), error);
}

void plaza_join_show_in(const plaza_joins *joins, plaza_join *join, plaza_room *room) {
    plaza_error error;
    if (check_bans(joins, join, &error) == PLAZA_OK) {
        plaza_gate_show_in(joins->gate, join->berth, room, &join->claim, join->hello, join->size);
    } else {
        plaza_gate_refuse(joins->gate, join->berth, &error);
    }
}

/* ---- Asking the store */

/* The store may answer in any order, and an earlier login must not displace a later one. */
static bool follows_another(const plaza_joins *joins, const plaza_join *join) {
    for (const plaza_join *at = joins->authenticating.first; at; at = at->next) {
        if (at->serial < join->serial && strcmp(at->claim.identity.account, join->claim.identity.account) == 0) {
            return true;
        }
    }
    return false;
}

/* PLAZA_OK once it has passed, PLAZA_ERR_TIMEOUT while it waits, and otherwise why it is refused. A ticket is spent
 * only when nothing else stands in its way. */
static plaza_status verify(plaza_joins *joins, plaza_join *join, plaza_error *error) {
    join->may_follow = join->may_follow && follows_another(joins, join);
    if (!joins->bans.loaded || join->may_follow) return PLAZA_ERR_TIMEOUT;
    if (!join->login) {
        plaza_status status = check_bans(joins, join, error);
        if (status != PLAZA_OK || join->claim.is_new_account) return status;
        const plaza_identity *identity = &join->claim.identity;
        join->login = join->resumes
                          ? plaza_logins_check(&joins->logins, identity)
                          : plaza_logins_begin(&joins->logins, identity, *join->ticket.id ? &join->ticket : NULL,
                                               joins->gate->config.unix_s());
    }
    const plaza_error *outcome = join->login ? plaza_login_outcome(join->login) : NULL;
    if (!outcome) return PLAZA_ERR_TIMEOUT;
    *error = *outcome;
    plaza_login_release(join->login);
    join->login = NULL;
    return error->status;
}

static void attend(plaza_joins *joins, plaza_join *join) {
    plaza_gate *gate = joins->gate;
    plaza_error error;
    plaza_status status = verify(joins, join, &error);
    if (status == PLAZA_ERR_TIMEOUT && gate->config.steady_us() >= join->overdue_us) {
        status = PLAZA_FAIL(&error, PLAZA_ERR_SERVER_BUSY, "the server cannot reach its store; try again later");
    }
    if (status == PLAZA_ERR_TIMEOUT) {
        plaza_join_keep_alive(joins, join);
        push(&joins->authenticating, join);
    } else if (status == PLAZA_OK && joins->fleet.context) {
        push(&joins->authenticated, join);
    } else {
        if (status == PLAZA_OK) plaza_join_show_in(joins, join, gate->room);
        if (status != PLAZA_OK) plaza_gate_refuse(gate, join->berth, &error);
        plaza_join_destroy(join);
    }
}

static void advance(void *context) {
    plaza_joins *joins = context;
    plaza_logins_advance(&joins->logins, joins->gate->config.steady_us());
    for (uint32_t left = joins->authenticating.count; left > 0; left--) {
        plaza_join *join = pop(&joins->authenticating);
        if (plaza_join_is_waiting(join)) {
            attend(joins, join);
        } else {
            plaza_join_destroy(join);
        }
    }
    if (joins->fleet.advance) joins->fleet.advance(joins->fleet.context);
}

/* ---- A Hello */

static plaza_status authenticate(const plaza_joins *joins, plaza_join *join, const Plaza__Hello *hello,
                                 plaza_error *error) {
    const Plaza__Resume *resume = hello->resume;
    join->resumes = resume != NULL;
    if (resume && resume->position) {
        join->last_pose = (plaza_pose){plaza_vec3_from_wire(resume->position), .yaw = resume->yaw};
        join->has_last_pose = vec3_is_finite(join->last_pose.position) && isfinite(resume->yaw);
    }
    plaza_status status = plaza_check_hello(hello, error);
    if (status != PLAZA_OK) return status;
    status = plaza_authenticator_identify(&joins->gate->authenticator, hello, joins->gate->config.unix_s(),
                                          &join->claim, &join->ticket, error);
    join->claim.way = plaza_way_of(join->berth);
    if (status == PLAZA_OK && join->claim.is_new_account && hello->credential) {
        const Plaza__ServerMessage credential = plaza_guest_credential(&join->claim, &(Plaza__Credential){0});
        plaza_gate_tell(joins->gate, join->berth, &credential);
    }
    return status;
}

static plaza_status read_hello(plaza_joins *joins, plaza_join *join, plaza_error *error) {
    plaza_decoder decoder;
    const Plaza__ClientMessage *message =
        plaza_decode(&decoder, NULL, &plaza__client_message__descriptor, join->hello, join->size);
    plaza_status status;
    if (!message) {
        status = PLAZA_FAIL(error, PLAZA_ERR_PROTOCOL, "a message that is not protobuf");
    } else if (message->kind_case != PLAZA__CLIENT_MESSAGE__KIND_HELLO) {
        status = PLAZA_FAIL(error, PLAZA_ERR_PROTOCOL, "a message before Hello");
    } else {
        status = authenticate(joins, join, message->hello, error);
    }
    plaza_decoder_release(&decoder);
    return status;
}

static plaza_room *find_session(const plaza_joins *joins, const plaza_identity *identity) {
    if (joins->fleet.context) return joins->fleet.find_session(joins->fleet.context, identity);
    plaza_visitor former;
    plaza_room *room = joins->gate->room;
    bool found = plaza_room_find_visitor(room, identity->account, &former, NULL) == PLAZA_OK;
    return found && former.identity->session_id == identity->session_id ? room : NULL;
}

/* A single server holds a place for each who waits for the store, so that no ticket is spent on a refusal. */
static plaza_status reserve_place(const plaza_joins *joins, plaza_join *join, plaza_error *error) {
    if (joins->fleet.context) return PLAZA_OK;
    join->claim.is_reserved = true;
    return plaza_room_check_place(joins->gate->room, join->claim.identity.account, joins->authenticating.count, error);
}

static plaza_status create_join(const plaza_joins *joins, plaza_berth *berth, const uint8_t *data, size_t size,
                                plaza_join **out, plaza_error *error) {
    if (size > PLAZA_MAX_CLIENT_MESSAGE) {
        return PLAZA_FAIL(error, PLAZA_ERR_PROTOCOL, "a message of %zu bytes, where the limit is %d", size,
                          PLAZA_MAX_CLIENT_MESSAGE);
    }
    plaza_join *join = *out = malloc(sizeof *join + size);
    if (!join) return PLAZA_FAIL(error, PLAZA_ERR_SERVER_BUSY, "out of memory");
    int64_t now_us = joins->gate->config.steady_us();
    *join =
        (plaza_join){.berth = berth, .overdue_us = now_us + PLAZA_JOIN_PATIENCE_US, .told_us = now_us, .size = size};
    if (size) memcpy(join->hello, data, size);
    return PLAZA_OK;
}

static void on_hello(void *context, plaza_berth *berth, const uint8_t *data, size_t size) {
    plaza_joins *joins = context;
    plaza_join *join = NULL;
    plaza_error error;
    plaza_status status = create_join(joins, berth, data, size, &join, &error);
    if (status == PLAZA_OK) status = read_hello(joins, join, &error);
    /* A session that is still in its room has been neither replaced nor revoked, so its resume needs no store. */
    plaza_room *home = status == PLAZA_OK && join->resumes ? find_session(joins, &join->claim.identity) : NULL;
    if (status == PLAZA_OK && !home) status = reserve_place(joins, join, &error);
    if (status == PLAZA_OK && !home) {
        berth->caller = join;
        join->serial = ++joins->serial;
        join->may_follow = !join->claim.is_new_account;
        berth->deadline_us = PLAZA_MAX(berth->deadline_us, join->told_us + PLAZA_HELLO_TIMEOUT_US);
        attend(joins, join);
        return;
    }
    if (status == PLAZA_ERR_PROTOCOL) plaza_error_prefix(&error, "the server cannot accept what the client sent");
    if (home) plaza_join_show_in(joins, join, home);
    if (!home) plaza_gate_refuse(joins->gate, berth, &error);
    free(join);
}

/* ---- A departure */

/* Whether the session's tokens would let it straight back in. A guest could come back without them, and must not be
 * able to keep the store busy by coming and going. */
static bool ending_revokes(const plaza_identity *identity, plaza_status reason) {
    if (plaza_is_guest(identity->account)) return reason == PLAZA_ERR_KICKED;
    return reason != PLAZA_ERR_REPLACED && reason != PLAZA_ERR_TIMEOUT && reason != PLAZA_ERR_SERVER_STOPPED;
}

static void on_departure(void *context, const plaza_identity *identity, plaza_status reason, const char *why) {
    plaza_joins *joins = context;
    if (joins->fleet.context) joins->fleet.depart(joins->fleet.context, identity);
    if (!ending_revokes(identity, reason)) return;
    bool is_kick = reason == PLAZA_ERR_KICKED;
    /* After any other ending, a new ticket is all that the client needs. */
    const plaza_revocation revocation = {identity->account, &identity->session_id, is_kick ? reason : PLAZA_ERR_TICKET,
                                         is_kick ? why : NULL};
    plaza_login_request *request = plaza_logins_revoke(&joins->logins, &revocation);
    if (!request) {
        plaza_log_client(joins->gate->config.logger, PLAZA_LOG_ERROR, NULL, identity,
                         "keeps its resume token: there is no room to revoke it");
    }
    plaza_login_release(request);
}

/* ---- The whole */

void plaza_joins_start(plaza_joins *joins, plaza_gate *gate, plaza_store *store) {
    *joins = (plaza_joins){.gate = gate};
    plaza_logins_init(&joins->logins, store, gate->config.steady_us());
    plaza_ban_store_init(&joins->bans, store);
    gate->lobby = (plaza_lobby){joins, on_hello, on_departure, advance};
}

void plaza_joins_release(plaza_joins *joins) {
    while (joins->authenticating.first) plaza_join_destroy(pop(&joins->authenticating));
    while (joins->authenticated.first) plaza_join_destroy(pop(&joins->authenticated));
    plaza_logins_release(&joins->logins);
    plaza_ban_store_release(&joins->bans);
    *joins = (plaza_joins){0};
}
