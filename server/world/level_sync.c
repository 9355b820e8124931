#include "server/world/level_sync.h"

#include "server/session/sessions.h"
#include "server/world/zones.h"

enum {
    GRACE_MS = 5000,
    GRACE_PER_BATCH_MS = 2000,
    LONGEST_WAIT_MS = 1000, /* That counts toward the grace, between two acknowledgements. */
    TAKING_EFFECT_MS = 100, /* A host's physics may be a step ahead of the update that tells it of a change. */
    FIXTURE_SIZE = 150,     /* At most, encoded. */
    PER_MESSAGE = 7,
    OUT_OF_TURN = 3, /* Of those. */
    MESSAGES = 6,    /* In a batch. The next awaits the answer to the last. */
};
static_assert(PER_MESSAGE * FIXTURE_SIZE + 16 <= PLAZA_MAX_DATAGRAM, "plaza_session_tell can pack a message");
static_assert(MESSAGES * PLAZA_MAX_DATAGRAM <= PLAZA_OUTBOX_LIMIT / 2, "a batch can be resent on another link");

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

/* Leaves only the last entry of each fixture in room->changed. Doing so with each change would make a reload that
 * moves many fixtures quadratic. */
static void drop_superseded(plaza_room *room) {
    uint32_t first = room->changed_count, oldest = UINT32_MAX;
    for (uint32_t i = room->changed_count; i > 0; i--) {
        uint32_t index = room->changed[i - 1], revision = room->park->fixtures[index].revision;
        if (revision >= oldest) continue;
        oldest = revision;
        room->changed[--first] = index;
    }
    room->changed_count -= first;
    memmove(room->changed, room->changed + first, room->changed_count * sizeof *room->changed);
    room->has_superseded = false;
}

plaza_status plaza_room_set_fixture(plaza_room *room, uint32_t index, const plaza_fixture_spec *spec,
                                    plaza_error *error) {
    plaza_park *park = room->park;
    if (room->changed_count == 2 * park->fixture_limit) drop_superseded(room);
    room->has_superseded |= index < park->info.fixture_count && park->fixtures[index].revision;
    plaza_status status = plaza_park_set_fixture(park, index, spec, park->info.revision + 1, error);
    if (status != PLAZA_OK) return status;
    room->changed[room->changed_count++] = index;
    room->has_moving_zones |= plaza_is_moving_zone(spec);
    return PLAZA_OK;
}

static Plaza__Fixture change_at(const plaza_room *room, uint32_t place) {
    const plaza_park_fixture *fixture = &room->park->fixtures[room->changed[place]];
    Plaza__Fixture wire = plaza_fixture_to_wire(&fixture->spec);
    wire.index = room->changed[place];
    wire.revision = fixture->revision;
    return wire;
}

/* A fixture that changes again goes to the back of the queue, so while the park changes faster than a client confirms,
 * some would never have their turn. An `outpaced` client therefore gets a few at random too. They come first, because
 * a client confirms the revision of a message's last fixture. */
static void send_some(plaza_room *room, plaza_session *session, bool outpaced) {
    Plaza__Fixture fixtures[PER_MESSAGE], *pointers[PER_MESSAGE];
    uint32_t place = first_after(room, session->sync.sent), count = 0;
    if (outpaced && room->changed_count - place > PER_MESSAGE) {
        uint32_t later = place + PER_MESSAGE - OUT_OF_TURN;
        while (count < OUT_OF_TURN) {
            fixtures[count++] = change_at(room, later + plaza_random_below(&room->random, room->changed_count - later));
        }
    }
    while (place < room->changed_count && count < PER_MESSAGE) {
        fixtures[count] = change_at(room, place++);
        session->sync.sent = fixtures[count++].revision;
    }
    for (uint32_t i = 0; i < count; i++) pointers[i] = &fixtures[i];
    Plaza__Changes changes = PLAZA__CHANGES__INIT;
    changes.fixtures = pointers;
    changes.n_fixtures = count;
    plaza_session_tell(room, session, &PLAZA_TO_CLIENT(CHANGES, changes, &changes));
}

static void catch_up(plaza_room *room, plaza_session *session) {
    if (room->has_superseded) drop_superseded(room);
    plaza_level_sync *sync = &session->sync;
    uint32_t newest = room->park->info.revision;
    if (!session->has_park || sync->known < sync->sent || sync->sent == newest) return;
    bool outpaced = sync->sent < sync->newest && sync->newest < newest;
    sync->newest = newest;
    sync->sent_ms = sync->heard_ms = plaza_room_now_ms(room);
    for (int i = 0; i < MESSAGES && sync->sent < newest; i++) send_some(room, session, outpaced);
    if (sync->sent == newest) sync->completed = newest;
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
    plaza_level_sync *sync = &session->sync;
    if (known->revision > sync->sent || known->revision < sync->known) {
        return PLAZA_FAIL(error, PLAZA_ERR_PROTOCOL, "a ParkKnown for revision %u, where it has been sent %u",
                          known->revision, sync->sent);
    }
    session->has_park = true;
    if (known->revision > sync->known && known->revision == sync->sent) {
        sync->ignored_ms = PLAZA_MAX(sync->ignored_ms - GRACE_PER_BATCH_MS, 0);
    }
    sync->known = known->revision;
    sync->known_ms = PLAZA_MIN(known->time_ms, plaza_room_now_ms(room) + PLAZA_MAX_LEAD_MS) + TAKING_EFFECT_MS;
    /* Short of that, it still has old versions of the fixtures that changed both before and after this revision. */
    if (known->revision == sync->completed) {
        sync->whole = known->revision;
        sync->ignored_ms = 0;
    }
    catch_up(room, session);
    return PLAZA_OK;
}

void plaza_changes_hear(const plaza_room *room, plaza_session *session, uint32_t snapshot) {
    plaza_level_sync *sync = &session->sync;
    if (snapshot <= sync->snapshot || snapshot > session->scheduler.sequence || plaza_room_is_backlogged(room)) return;
    int64_t waited_ms = PLAZA_MIN(plaza_room_now_ms(room) - sync->heard_ms, LONGEST_WAIT_MS);
    sync->snapshot = snapshot;
    sync->heard_ms = plaza_room_now_ms(room);
    sync->ignored_ms = PLAZA_MIN(sync->ignored_ms + waited_ms, GRACE_MS);
    if (sync->ignored_ms < GRACE_MS) return;
    sync->binding = (plaza_revisions){sync->newest, sync->newest};
}

static void bind_what_is_due(plaza_level_sync *sync) {
    sync->binding.solids = PLAZA_MAX(sync->binding.solids, sync->due.solids);
    sync->binding.footings = PLAZA_MAX(sync->binding.footings, sync->due.footings);
}

/* Samples lag behind confirmations. What is due is replaced only once it binds, or a steady run of confirmations would
 * put it off for ever. */
plaza_revisions plaza_changes_binding(const plaza_room *room, plaza_session *session, int64_t time_ms) {
    plaza_level_sync *sync = &session->sync;
    if (sync->binding.footings == room->park->info.revision || time_ms <= sync->due_ms) {
        return sync->binding;
    }
    bind_what_is_due(sync);
    sync->due = (plaza_revisions){sync->known, sync->whole};
    sync->due_ms = sync->known_ms;
    if (time_ms > sync->due_ms) bind_what_is_due(sync);
    return sync->binding;
}

bool plaza_changes_are_overdue(const plaza_room *room, const plaza_session *session) {
    const plaza_level_sync *sync = &session->sync;
    return sync->known < sync->sent && plaza_room_now_ms(room) - sync->sent_ms > (int64_t)room->config.timeout_s * 1000;
}
