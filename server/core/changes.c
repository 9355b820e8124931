#include "server/core/changes.h"

#include "server/core/zones.h"

enum {
    GRACE_MS = 5000,
    FIXTURE_SIZE = 150, /* At most, encoded. */
    PER_MESSAGE = 7,
    MESSAGES = 3, /* That are sent before the answer to the last is awaited. */
};
static_assert(PER_MESSAGE * FIXTURE_SIZE + 16 <= PLAZA_MAX_DATAGRAM, "plaza_session_tell can pack a message");

/* The place in room->changed of the first fixture that has changed since a revision. */
static uint32_t first_after(const plaza_room *room, uint32_t revision) {
    uint32_t low = 0, high = room->changed_count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (room->park->fixtures[room->changed[middle]].revision <= revision) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

plaza_status plaza_room_set_fixture(plaza_room *room, uint32_t index, const plaza_fixture_spec *spec,
                                    plaza_error *error) {
    plaza_park *park = room->park;
    uint32_t before = index < park->info.fixture_count ? park->fixtures[index].revision : 0;
    uint32_t place = before ? first_after(room, before - 1) : room->changed_count;
    plaza_status status = plaza_park_set_fixture(park, index, spec, park->info.revision + 1, error);
    if (status != PLAZA_OK) return status;
    if (!before) room->changed_count++;
    memmove(&room->changed[place], &room->changed[place + 1],
            (room->changed_count - 1 - place) * sizeof *room->changed);
    room->changed[room->changed_count - 1] = index;
    room->has_moving_zones |= plaza_is_moving_zone(spec);
    return PLAZA_OK;
}

static void start_grace(const plaza_room *room, plaza_knowledge *knowledge) {
    if (knowledge->binding < knowledge->due) return;
    knowledge->due = room->park->info.revision;
    knowledge->due_ms = plaza_room_now_ms(room) + GRACE_MS;
}

static void send_some(plaza_room *room, plaza_session *session) {
    Plaza__Fixture fixtures[PER_MESSAGE], *pointers[PER_MESSAGE];
    Plaza__Changes changes = PLAZA__CHANGES__INIT;
    changes.fixtures = pointers;
    uint32_t place = first_after(room, session->knowledge.sent);
    for (; place < room->changed_count && changes.n_fixtures < PER_MESSAGE; place++) {
        const plaza_park_fixture *fixture = &room->park->fixtures[room->changed[place]];
        Plaza__Fixture *wire = pointers[changes.n_fixtures] = &fixtures[changes.n_fixtures];
        *wire = plaza_fixture_to_wire(&fixture->spec);
        wire->index = room->changed[place];
        wire->revision = session->knowledge.sent = fixture->revision;
        changes.n_fixtures++;
    }
    plaza_session_tell(room, session, &PLAZA_TO_CLIENT(CHANGES, changes, &changes));
}

static void catch_up(plaza_room *room, plaza_session *session) {
    plaza_knowledge *knowledge = &session->knowledge;
    uint32_t newest = room->park->info.revision;
    start_grace(room, knowledge);
    if (!session->has_park || knowledge->known < knowledge->sent || knowledge->sent == newest) return;
    knowledge->sent_ms = plaza_room_now_ms(room);
    for (int i = 0; i < MESSAGES && knowledge->sent < newest; i++) send_some(room, session);
    if (knowledge->sent == newest) knowledge->completed = newest;
    if (session->inside) plaza_zones_review(room, session);
}

void plaza_changes_announce(plaza_room *room) {
    if (room->announced == room->park->info.revision) return;
    room->announced = room->park->info.revision;
    for (plaza_session *session = room->sessions; session < room->sessions + room->sessions_used; session++) {
        if (session->active) catch_up(room, session);
    }
}

plaza_status plaza_changes_confirm(plaza_room *room, plaza_session *session, const Plaza__ParkKnown *known,
                                   plaza_error *error) {
    plaza_knowledge *knowledge = &session->knowledge;
    if (known->revision > knowledge->sent || known->revision < knowledge->known) {
        return PLAZA_FAIL(error, PLAZA_ERR_PROTOCOL, "a ParkKnown for revision %u, where it has been sent %u",
                          known->revision, knowledge->sent);
    }
    session->has_park = true;
    knowledge->known = known->revision;
    /* Short of that, it still has old versions of the fixtures that changed both before and after this revision. */
    if (known->revision == knowledge->completed) {
        knowledge->whole = known->revision;
        knowledge->whole_ms = PLAZA_MIN(known->time_ms, plaza_room_now_ms(room) + PLAZA_MAX_LEAD_MS);
    }
    catch_up(room, session);
    return PLAZA_OK;
}

uint32_t plaza_changes_binding(const plaza_room *room, plaza_session *session, int64_t time_ms) {
    plaza_knowledge *knowledge = &session->knowledge;
    if (knowledge->binding == room->park->info.revision) return knowledge->binding;
    if (time_ms > knowledge->whole_ms) knowledge->binding = PLAZA_MAX(knowledge->binding, knowledge->whole);
    if (time_ms > knowledge->due_ms) knowledge->binding = PLAZA_MAX(knowledge->binding, knowledge->due);
    start_grace(room, knowledge);
    return knowledge->binding;
}

bool plaza_changes_are_overdue(const plaza_room *room, const plaza_session *session) {
    const plaza_knowledge *knowledge = &session->knowledge;
    return knowledge->known < knowledge->sent &&
           plaza_room_now_ms(room) - knowledge->sent_ms > (int64_t)room->config.timeout_s * 1000;
}
