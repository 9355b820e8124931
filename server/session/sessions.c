#include "server/session/sessions.h"

#include "server/replication/snapshot.h"
#include "server/session/admission.h"
#include "server/world/level_sync.h"
#include "server/world/movement.h"

enum { LEAST_VISITS = 8, BACKLOG_US = 2000000 };

static void pass_on_news(plaza_room *room, plaza_session *session) {
    if (session->rates_revision != room->rates_revision) {
        session->rates_revision = room->rates_revision;
        Plaza__Rates rates = plaza_room_rates_to_wire(room);
        plaza_session_tell(room, session, &PLAZA_TO_CLIENT(RATES, rates, &rates));
        if (session->inside) plaza_snapshots_retime(room, session);
    }
    while (session->announcements != room->announcement_count) {
        Plaza__Announcement announcement = PLAZA__ANNOUNCEMENT__INIT;
        announcement.text = room->announcements[session->announcements++ % PLAZA_ANNOUNCEMENTS].text;
        plaza_session_tell(room, session, &PLAZA_TO_CLIENT(ANNOUNCEMENT, announcement, &announcement));
    }
}

static void visit(plaza_room *room, plaza_session *session) {
    if (room->now_us - session->heard_us >= (int64_t)room->config.timeout_s * 1000000 ||
        plaza_changes_are_overdue(room, session)) {
        room->stats.timeouts++;
        plaza_session_log(room, session, PLAZA_LOG_INFO, "timed out");
        plaza_session_end(room, session, PLAZA_ERR_TIMEOUT, "the client was silent for too long");
        return;
    }
    if (session->inside) plaza_movement_review(room, session);
    pass_on_news(room, session);
    /* Only to one who has been heard of since, or a ghost would keep its token alive. */
    if (session->heard_us - session->vouched_us >= (int64_t)PLAZA_TOKEN_RENEWAL_S * 1000000 ||
        session->whereabouts_revision != room->whereabouts_revision) {
        plaza_session_vouch(room, session);
    }
}

static void dismiss_strangers(plaza_room *room) {
    for (plaza_connection *at = room->connections; at < room->connections + room->connections_used; at++) {
        if (!at->open || at->session || room->now_us < at->hello_by_us) continue;
        plaza_connection_close(room, at, PLAZA_ERR_TIMEOUT, "the client was silent for too long");
    }
}

void plaza_rounds_advance(plaza_room *room) {
    if (plaza_room_was_paused(room)) room->backlog_until_us = room->now_us + BACKLOG_US;
    room->advanced_us = room->now_us;
    uint32_t visits = PLAZA_MIN(room->sessions_used / PLAZA_ROUND_TICKS + LEAST_VISITS, room->sessions_used);
    for (; visits > 0; visits--) {
        room->round = (room->round + 1) % room->sessions_used;
        if (room->sessions[room->round].active) visit(room, &room->sessions[room->round]);
    }
    if (room->tick % PLAZA_ROUND_TICKS == 0) dismiss_strangers(room);
}
