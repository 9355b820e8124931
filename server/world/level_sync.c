#include "server/world/level_sync.h"

#include "server/world/zones.h"

enum {
    GRACE_PER_BATCH_MS = 2000,
    FIXTURE_SIZE = 205, /* At most, encoded. A schedule is smaller. */
    MESSAGE_SIZE = PLAZA_MAX_DATAGRAM - 16,
    PER_MESSAGE = 7,
    RANDOM_PER_MESSAGE = 3,
    MESSAGES_PER_BATCH = 6, /* The next batch waits until this one is confirmed. */
};
static_assert((RANDOM_PER_MESSAGE + 1) * FIXTURE_SIZE <= MESSAGE_SIZE, "every message brings the client on");
static_assert(MESSAGES_PER_BATCH * PLAZA_MAX_DATAGRAM <= PLAZA_OUTBOX_LIMIT / 2,
              "a batch can be resent on another connection");

/* ---- The download */

/* Chunks beyond the two limits per tick are dropped, as a congested network would drop them. */
enum {
    ROOM_CHUNKS_PER_TICK = 1024, /* A few milliseconds of work, however many are joining. */
    CLIENT_CHUNKS_PER_TICK = 3 * PLAZA_MAX_FETCH,
    MAX_DOWNLOADS = 16, /* How often one session may fetch the whole content. */
};

plaza_status plaza_level_download(plaza_room_world *world, plaza_world_avatar *avatar, const Plaza__Fetch *fetch,
                                  plaza_error *error) {
    uint32_t size = plaza_chunk_size(avatar), count = (world->level->content->size + size - 1) / size;
    plaza_connection *connection = avatar->session->connection;
    if (avatar->fetch_tick != world->sessions->tick) avatar->chunks_in_tick = 0;
    avatar->fetch_tick = world->sessions->tick;
    for (size_t i = 0; connection && i < fetch->n_chunks; i++) {
        uint32_t index = fetch->chunks[i];
        if (index >= count) return PLAZA_FAIL(error, PLAZA_ERR_PROTOCOL, "a Fetch of chunk %u, of %u", index, count);
        if (world->chunks_in_tick == ROOM_CHUNKS_PER_TICK || avatar->chunks_in_tick == CLIENT_CHUNKS_PER_TICK) break;
        if (avatar->chunks_fetched / MAX_DOWNLOADS > count + PLAZA_MAX_FETCH) {
            return PLAZA_FAIL(error, PLAZA_ERR_PROTOCOL, "requests for the park %d times over", MAX_DOWNLOADS);
        }
        world->chunks_in_tick++;
        avatar->chunks_in_tick++;
        avatar->chunks_fetched++;
        Plaza__Chunk chunk = PLAZA__CHUNK__INIT;
        chunk.index = index;
        chunk.data.data = world->level->content->bytes + (size_t)index * size;
        chunk.data.len = PLAZA_MIN(size, world->level->content->size - index * size);
        plaza_send_message(connection, PLAZA_UNRELIABLE, &PLAZA_TO_CLIENT(CHUNK, chunk, &chunk));
    }
    return PLAZA_OK;
}

/* ---- Changes */

typedef struct wire_changes {
    Plaza__Changes message;
    plaza_wire_fixture fixtures[PER_MESSAGE];
    plaza_wire_schedule schedules[PER_MESSAGE];
} wire_changes;

static void add_change(wire_changes *wire, const plaza_level *level, uint32_t change) {
    Plaza__Changes *message = &wire->message;
    if (change < PLAZA_PLATFORM_CHANGES) {
        Plaza__Fixture *fixture =
            plaza_fixture_to_wire(&level->park->fixtures[change].spec, &wire->fixtures[message->n_fixtures]);
        fixture->index = change;
        fixture->revision = plaza_level_revision_of(level, change);
        message->fixtures[message->n_fixtures++] = fixture;
        return;
    }
    uint32_t platform = change - PLAZA_PLATFORM_CHANGES;
    Plaza__Schedule *schedule = plaza_schedule_to_wire(&level->park->platforms[platform - 1].motion->schedule,
                                                       &wire->schedules[message->n_schedules]);
    schedule->platform = platform;
    schedule->revision = plaza_level_revision_of(level, change);
    message->schedules[message->n_schedules++] = schedule;
}

/* A thing that changes again goes to the back of the queue, so while the park changes faster than a client confirms,
 * some would never be sent. An `outpaced` client therefore also gets a few at random. */
static void send_some(plaza_room_world *world, plaza_world_avatar *avatar, bool outpaced) {
    plaza_level *level = world->level;
    wire_changes wire = {.message = PLAZA__CHANGES__INIT};
    wire.message.fixtures = (Plaza__Fixture *[PER_MESSAGE]){0};
    wire.message.schedules = (Plaza__Schedule *[PER_MESSAGE]){0};
    uint32_t at = plaza_level_first_change(level, avatar->sync.sent), count = 0;
    if (outpaced && level->changed_count - at > PER_MESSAGE) {
        uint32_t later = at + PER_MESSAGE - RANDOM_PER_MESSAGE, choices = level->changed_count - later;
        for (; count < RANDOM_PER_MESSAGE; count++) {
            add_change(&wire, level, level->changed[later + plaza_random_below(&world->random, choices)]);
        }
    }
    for (; at < level->changed_count && count < PER_MESSAGE; at++, count++) {
        if (plaza__changes__get_packed_size(&wire.message) + FIXTURE_SIZE > MESSAGE_SIZE) break;
        add_change(&wire, level, level->changed[at]);
        avatar->sync.sent = plaza_level_revision_of(level, level->changed[at]);
        wire.message.revision = level->changed[at] < PLAZA_PLATFORM_CHANGES ? 0 : avatar->sync.sent;
    }
    plaza_session_send(avatar->session, &PLAZA_TO_CLIENT(CHANGES, changes, &wire.message));
}

static void catch_up(plaza_room_world *world, plaza_world_avatar *avatar) {
    plaza_level_sync *sync = &avatar->sync;
    uint32_t newest = world->park->info.revision;
    if (!avatar->has_level || sync->known < sync->sent || sync->sent == newest) return;
    bool outpaced = sync->sent < sync->newest && sync->newest < newest;
    sync->newest = newest;
    sync->sent_ms = sync->heard_ms = plaza_world_now_ms(world);
    for (int i = 0; i < MESSAGES_PER_BATCH && sync->sent < newest; i++) send_some(world, avatar, outpaced);
    if (sync->sent == newest) sync->completed = newest;
    if (avatar->inside) plaza_zones_recheck(world, avatar);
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
    sync->known_ms = PLAZA_MIN(known->time_ms, plaza_world_now_ms(world) + PLAZA_MAX_LEAD_MS) + PLAZA_TAKING_EFFECT_MS;
    /* Before `completed`, the client has old versions of fixtures that changed both before and after its revision. */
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
    int64_t waited_ms = PLAZA_MIN(plaza_world_now_ms(world) - sync->heard_ms, PLAZA_LONGEST_WAIT_MS);
    sync->snapshot = snapshot;
    sync->heard_ms = plaza_world_now_ms(world);
    sync->ignored_ms = PLAZA_MIN(sync->ignored_ms + waited_ms, PLAZA_GRACE_MS);
    if (sync->ignored_ms < PLAZA_GRACE_MS) return;
    sync->binding = (plaza_revisions){sync->newest, sync->newest};
}

static void bind_what_is_due(plaza_level_sync *sync) {
    sync->binding.solids = PLAZA_MAX(sync->binding.solids, sync->due.solids);
    sync->binding.footings = PLAZA_MAX(sync->binding.footings, sync->due.footings);
}

/* Samples lag behind confirmations. `due` is replaced only once it binds, or a steady run of confirmations would
 * postpone the binding for ever. */
plaza_revisions plaza_level_sync_binding(const plaza_room_world *world, plaza_world_avatar *avatar, int64_t time_ms) {
    plaza_level_sync *sync = &avatar->sync;
    if (sync->binding.footings == world->park->info.revision || time_ms <= sync->due_ms) return sync->binding;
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
