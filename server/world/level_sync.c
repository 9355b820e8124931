#include "server/world/level_sync.h"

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
static_assert(PER_MESSAGE * FIXTURE_SIZE + 16 <= PLAZA_MAX_DATAGRAM, "plaza_session_send can pack a message");
static_assert(MESSAGES * PLAZA_MAX_DATAGRAM <= PLAZA_OUTBOX_LIMIT / 2, "a batch can be resent on another connection");

static Plaza__Fixture change_at(const plaza_room_world *world, uint32_t place) {
    const plaza_park_fixture *fixture = &world->park->fixtures[world->level->changed[place]];
    Plaza__Fixture wire = plaza_fixture_to_wire(&fixture->spec);
    wire.index = world->level->changed[place];
    wire.revision = fixture->revision;
    return wire;
}

/* A fixture that changes again goes to the back of the queue, so while the park changes faster than a client confirms,
 * some would never have their turn. An `outpaced` client therefore gets a few at random too. They come first, because
 * a client confirms the revision of a message's last fixture. */
static void send_some(plaza_room_world *world, plaza_world_avatar *avatar, bool outpaced) {
    Plaza__Fixture fixtures[PER_MESSAGE], *pointers[PER_MESSAGE];
    uint32_t place = plaza_level_first_change(world->level, avatar->sync.sent), count = 0;
    if (outpaced && world->level->changed_count - place > PER_MESSAGE) {
        uint32_t later = place + PER_MESSAGE - OUT_OF_TURN;
        while (count < OUT_OF_TURN) {
            fixtures[count++] =
                change_at(world, later + plaza_random_below(&world->random, world->level->changed_count - later));
        }
    }
    while (place < world->level->changed_count && count < PER_MESSAGE) {
        fixtures[count] = change_at(world, place++);
        avatar->sync.sent = fixtures[count++].revision;
    }
    for (uint32_t i = 0; i < count; i++) pointers[i] = &fixtures[i];
    Plaza__Changes changes = PLAZA__CHANGES__INIT;
    changes.fixtures = pointers;
    changes.n_fixtures = count;
    plaza_session_send(avatar->session, &PLAZA_TO_CLIENT(CHANGES, changes, &changes));
}

static void catch_up(plaza_room_world *world, plaza_world_avatar *avatar) {
    plaza_level_sync *sync = &avatar->sync;
    uint32_t newest = world->park->info.revision;
    if (!avatar->has_level || sync->known < sync->sent || sync->sent == newest) return;
    bool outpaced = sync->sent < sync->newest && sync->newest < newest;
    sync->newest = newest;
    sync->sent_ms = sync->heard_ms = plaza_world_now_ms(world);
    for (int i = 0; i < MESSAGES && sync->sent < newest; i++) send_some(world, avatar, outpaced);
    if (sync->sent == newest) sync->completed = newest;
    if (avatar->inside) plaza_zones_review(world, avatar);
}

void plaza_level_sync_announce(plaza_room_world *world) {
    if (world->announced == world->park->info.revision) return;
    world->announced = world->park->info.revision;
    FOR_EACH_SESSION(session, world->sessions) catch_up(world, &world->avatars[session->seat]);
}

plaza_status plaza_level_sync_confirm(plaza_room_world *world, plaza_world_avatar *avatar,
                                      const Plaza__ParkKnown *known, plaza_error *error) {
    plaza_level_sync *sync = &avatar->sync;
    if (known->revision > sync->sent || known->revision < sync->known) {
        return PLAZA_FAIL(error, PLAZA_ERR_PROTOCOL, "a ParkKnown for revision %u, where it has been sent %u",
                          known->revision, sync->sent);
    }
    avatar->has_level = true;
    if (known->revision > sync->known && known->revision == sync->sent) {
        sync->ignored_ms = PLAZA_MAX(sync->ignored_ms - GRACE_PER_BATCH_MS, 0);
    }
    sync->known = known->revision;
    sync->known_ms = PLAZA_MIN(known->time_ms, plaza_world_now_ms(world) + PLAZA_MAX_LEAD_MS) + TAKING_EFFECT_MS;
    /* Short of that, it still has old versions of the fixtures that changed both before and after this revision. */
    if (known->revision == sync->completed) {
        sync->whole = known->revision;
        sync->ignored_ms = 0;
    }
    catch_up(world, avatar);
    return PLAZA_OK;
}

void plaza_level_sync_note_snapshot(const plaza_room_world *world, plaza_world_avatar *avatar, uint32_t snapshot) {
    plaza_level_sync *sync = &avatar->sync;
    if (snapshot <= sync->snapshot || plaza_world_is_backlogged(world)) return;
    int64_t waited_ms = PLAZA_MIN(plaza_world_now_ms(world) - sync->heard_ms, LONGEST_WAIT_MS);
    sync->snapshot = snapshot;
    sync->heard_ms = plaza_world_now_ms(world);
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
plaza_revisions plaza_level_sync_binding(const plaza_room_world *world, plaza_world_avatar *avatar, int64_t time_ms) {
    plaza_level_sync *sync = &avatar->sync;
    if (sync->binding.footings == world->park->info.revision || time_ms <= sync->due_ms) {
        return sync->binding;
    }
    bind_what_is_due(sync);
    sync->due = (plaza_revisions){sync->known, sync->whole};
    sync->due_ms = sync->known_ms;
    if (time_ms > sync->due_ms) bind_what_is_due(sync);
    return sync->binding;
}

bool plaza_level_sync_is_overdue(const plaza_room_world *world, const plaza_world_avatar *avatar) {
    const plaza_level_sync *sync = &avatar->sync;
    return sync->known < sync->sent &&
           plaza_world_now_ms(world) - sync->sent_ms > (int64_t)world->sessions->config.timeout_s * 1000;
}
