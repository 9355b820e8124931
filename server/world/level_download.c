#include "server/world/level_download.h"

/* What lies beyond the first two limits is dropped, as a full link would drop it. */
enum {
    ROOM_CHUNKS_PER_TICK = 1024, /* A few milliseconds of work, however many are joining. */
    CLIENT_CHUNKS_PER_TICK = 3 * PLAZA_MAX_FETCH,
    MOST_DOWNLOADS = 16, /* Times that one session may fetch the content over. */
};

plaza_status plaza_level_download(plaza_room_world *world, plaza_world_avatar *avatar, const Plaza__Fetch *fetch,
                                  plaza_error *error) {
    uint32_t size = plaza_chunk_size(avatar), count = (world->park->content.size + size - 1) / size;
    plaza_connection *connection = avatar->session->connection;
    if (avatar->fetch_tick != world->sessions->tick) avatar->chunks_in_tick = 0;
    avatar->fetch_tick = world->sessions->tick;
    for (size_t i = 0; connection && i < fetch->n_chunks; i++) {
        uint32_t index = fetch->chunks[i];
        if (index >= count) return PLAZA_FAIL(error, PLAZA_ERR_PROTOCOL, "a Fetch of chunk %u, of %u", index, count);
        if (world->chunks_in_tick == ROOM_CHUNKS_PER_TICK || avatar->chunks_in_tick == CLIENT_CHUNKS_PER_TICK) break;
        if (avatar->chunks_fetched / MOST_DOWNLOADS > count + PLAZA_MAX_FETCH) {
            return PLAZA_FAIL(error, PLAZA_ERR_PROTOCOL, "requests for the park %d times over", MOST_DOWNLOADS);
        }
        world->chunks_in_tick++;
        avatar->chunks_in_tick++;
        avatar->chunks_fetched++;
        Plaza__Chunk chunk = PLAZA__CHUNK__INIT;
        chunk.index = index;
        chunk.data.data = world->park->content.bytes + (size_t)index * size;
        chunk.data.len = PLAZA_MIN(size, world->park->content.size - index * size);
        plaza_send_message(connection, PLAZA_UNRELIABLE, &PLAZA_TO_CLIENT(CHUNK, chunk, &chunk));
    }
    return PLAZA_OK;
}
