/* The sessions of one room, as a whole. */
#ifndef PLAZA_SESSION_SESSIONS_H
#define PLAZA_SESSION_SESSIONS_H

#include "server/session/session.h"

/* Work that is due for everyone, but not at once, is spread over a sweep of so many ticks. */
enum { PLAZA_SWEEP_TICKS = 1000000 / PLAZA_TICK_US };

static inline uint32_t plaza_sweep_share(const plaza_sessions *sessions) {
    uint32_t share = sessions->used / PLAZA_SWEEP_TICKS + 8;
    return share < sessions->used ? share : sessions->used;
}

/* It must stay where it is. Returns false when out of memory. Either way, plaza_sessions_release must follow. */
bool plaza_sessions_init(plaza_sessions *sessions, plaza_session_context *context, const plaza_room_config *config);
void plaza_sessions_release(plaza_sessions *sessions);

/* Times out the silent, sends fresh tokens, new rates and announcements, and completes the tick's events. */
void plaza_sessions_step(plaza_sessions *sessions, int64_t now_us);

/* After the last stage that reads those events. Says goodbye to the sessions that have ended, and frees their seats. */
void plaza_sessions_finish(plaza_sessions *sessions);

/* NULL if the account is not here, or its session is ending. */
plaza_session *plaza_sessions_find(const plaza_sessions *sessions, const char *account);

/* The first from this seat on that is not ending, or NULL. */
plaza_session *plaza_sessions_from(const plaza_sessions *sessions, uint32_t seat);

#define FOR_EACH_SESSION(session, sessions)                                                                            \
    for (plaza_session * (session) = plaza_sessions_from(sessions, 0); (session);                                      \
         (session) = plaza_sessions_from(sessions, (session)->seat + 1))

static inline bool plaza_sessions_are_gone(const plaza_sessions *sessions) {
    return sessions->count == 0 && !sessions->ending && sessions->events.count == 0;
}

/* A zeroed session for this identity. There must be a free seat. */
plaza_session *plaza_sessions_add(plaza_sessions *sessions, const plaza_identity *identity, int64_t now_us);

/* It is false only within a tick in which many sessions have ended. */
static inline bool plaza_sessions_have_free_seat(const plaza_sessions *sessions) {
    return sessions->free_session || sessions->used < sessions->capacity;
}

/* Everyone who is here gets it within a second. PLAZA_ERR_LIMIT if too many are still on their way. */
plaza_status plaza_sessions_announce(plaza_sessions *sessions, const char *text, plaza_error *error);

/* Whether a room that was created with this config could go over to these rates. */
plaza_status plaza_check_rates(const plaza_room_config *config, plaza_rates rates, plaza_error *error);

/* They must pass that check, but for the byte budget. Everyone follows within a second. */
void plaza_sessions_set_rates(plaza_sessions *sessions, plaza_rates rates);

#endif
