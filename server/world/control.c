#include "server/world/control.h"

#include "server/session/admission.h"
#include "server/session/sessions.h"
#include "server/world/movement.h"
#include "sim/base/text.h"

static plaza_visitor describe(const plaza_room *room, const plaza_session *session) {
    plaza_visitor visitor = {.identity = &session->identity,
                             .peer = session->connection ? session->connection->peer : NULL,
                             .avatar = plaza_entities_id(&room->entities, session->slot),
                             .inside = session->inside,
                             .pose = session->spawn,
                             .stayed_us = room->now_us - session->joined_us,
                             .silent_us = room->now_us - session->heard_us};
    if (!session->inside) return visitor;
    plaza_pose last = plaza_codec_pose(&room->entities.codec, plaza_entities_latest(&room->entities, session->slot));
    visitor.pose = plaza_park_pose_in_motion(room->park, last, room->now_us);
    return visitor;
}

bool plaza_room_next_visitor(const plaza_room *room, uint32_t *cursor, plaza_visitor *visitor) {
    while (*cursor < room->sessions_used && !room->marks[*cursor]) ++*cursor;
    if (*cursor >= room->sessions_used) return false;
    *visitor = describe(room, &room->sessions[(*cursor)++]);
    return true;
}

static plaza_status find(const plaza_room *room, const char *account, plaza_session **session, plaza_error *error) {
    *session = plaza_session_of(room, account);
    return *session ? PLAZA_OK : PLAZA_FAIL(error, PLAZA_ERR_STALE_ID, "the account \"%s\" is not here", account);
}

plaza_status plaza_room_find_visitor(const plaza_room *room, const char *account, plaza_visitor *visitor,
                                     plaza_error *error) {
    plaza_session *session;
    plaza_status status = find(room, account, &session, error);
    if (status == PLAZA_OK) *visitor = describe(room, session);
    return status;
}

plaza_status plaza_room_expel(plaza_room *room, const char *account, plaza_status reason, const char *why,
                              plaza_error *error) {
    plaza_session *session;
    plaza_status status = find(room, account, &session, error);
    if (status != PLAZA_OK) return status;
    room->stats.expulsions++;
    plaza_session_log(room, session, PLAZA_LOG_INFO, "was sent away: %s", why);
    plaza_session_end(room, session, reason, why);
    return PLAZA_OK;
}

void plaza_room_redirect(plaza_room *room, const char *account, const plaza_server_address *site, const char *park) {
    plaza_session *session = plaza_session_of(room, account);
    if (!session) return;
    if (park) plaza_text_copy(session->identity.park, sizeof session->identity.park, park);
    plaza_session_log(room, session, PLAZA_LOG_DEBUG, "was sent on to %s", site->addresses[session->way]);
    plaza_session_redirect(room, session, site);
}

void plaza_room_set_whereabouts(plaza_room *room, uint64_t id, const plaza_server_list *whereabouts) {
    room->id = id;
    room->whereabouts = *whereabouts;
    room->whereabouts_revision++;
}

plaza_status plaza_room_teleport(plaza_room *room, const char *account, plaza_vec3 position, float yaw,
                                 plaza_error *error) {
    plaza_session *session;
    plaza_status status = find(room, account, &session, error);
    if (status != PLAZA_OK) return status;
    if (!session->inside) return PLAZA_FAIL(error, PLAZA_ERR_STATE, "the account \"%s\" has yet to enter", account);
    if (!isfinite(yaw) || !plaza_movement_has_room(room, position)) {
        return PLAZA_FAIL(error, PLAZA_ERR_ARGUMENT, "[%g, %g, %g] is outside the park or inside a solid", position.x,
                          position.y, position.z);
    }
    plaza_movement_teleport(room, session, position, yaw, PLAZA__PLACEMENT__REASON__TELEPORT);
    return PLAZA_OK;
}

plaza_status plaza_room_announce(plaza_room *room, const char *text, plaza_error *error) {
    struct plaza_announcement *next = &room->announcements[room->announcement_count % PLAZA_ANNOUNCEMENTS];
    if (!*text || !plaza_text_is_plain(text, PLAZA_MAX_TEXT)) {
        return PLAZA_FAIL(error, PLAZA_ERR_ARGUMENT, "an announcement must be 1 to %d bytes without control characters",
                          PLAZA_MAX_TEXT);
    }
    if (room->tick < next->delivered_tick) {
        return PLAZA_FAIL(error, PLAZA_ERR_LIMIT, "there may be %d announcements in two seconds", PLAZA_ANNOUNCEMENTS);
    }
    plaza_text_copy(next->text, sizeof next->text, text);
    next->delivered_tick = room->tick + 2 * PLAZA_ROUND_TICKS; /* A round grows longer while people are joining. */
    room->announcement_count++;
    return PLAZA_OK;
}

plaza_rates plaza_room_get_rates(const plaza_room *room) {
    return room->config.rates;
}

plaza_status plaza_room_check_rates(const plaza_room_config *config, plaza_rates rates, plaza_error *error) {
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

void plaza_room_set_rates(plaza_room *room, plaza_rates rates) {
    if (memcmp(&rates, &room->config.rates, sizeof rates) == 0) return;
    room->config.rates = rates;
    room->rates_revision++;
    room->fastest_upload_hz = PLAZA_MAX(room->fastest_upload_hz, rates.upload_hz);
    room->entities.upload_interval_ms = plaza_interval_ms(rates.upload_hz);
    room->entities.snapshot_interval_ms = plaza_interval_ms(rates.snapshot_hz);
}

void plaza_room_set_busy(plaza_room *room, bool busy) {
    room->busy = busy;
}
