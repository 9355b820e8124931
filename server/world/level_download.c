#include "server/world/level_download.h"

/* What lies beyond the first two limits is dropped, as a full link would drop it. */
enum {
    ROOM_CHUNKS_PER_TICK = 1024, /* A few milliseconds of work, however many are joining. */
    CLIENT_CHUNKS_PER_TICK = 3 * PLAZA_MAX_FETCH,
    MOST_DOWNLOADS = 16, /* Times that one stay may fetch the content over. */
};

plaza_status plaza_content_fetch(plaza_room *room, plaza_session *session, const Plaza__Fetch *fetch,
                                 plaza_error *error) {
    uint32_t size = plaza_chunk_size(session), count = (room->content.size + size - 1) / size;
    if (session->fetch_tick != room->tick) session->chunks_in_tick = 0;
    session->fetch_tick = room->tick;
    for (size_t i = 0; i < fetch->n_chunks; i++) {
        uint32_t index = fetch->chunks[i];
        if (index >= count) return PLAZA_FAIL(error, PLAZA_ERR_PROTOCOL, "a Fetch of chunk %u, of %u", index, count);
        if (room->chunks_in_tick == ROOM_CHUNKS_PER_TICK || session->chunks_in_tick == CLIENT_CHUNKS_PER_TICK) break;
        if (session->chunks_fetched / MOST_DOWNLOADS > count + PLAZA_MAX_FETCH) {
            return PLAZA_FAIL(error, PLAZA_ERR_PROTOCOL, "requests for the park %d times over", MOST_DOWNLOADS);
        }
        room->chunks_in_tick++;
        session->chunks_in_tick++;
        session->chunks_fetched++;
        Plaza__Chunk chunk = PLAZA__CHUNK__INIT;
        chunk.index = index;
        chunk.data.data = room->content.bytes + (size_t)index * size;
        chunk.data.len = PLAZA_MIN(size, room->content.size - index * size);
        plaza_room_send(room, session->connection->peer, PLAZA_UNRELIABLE, &PLAZA_TO_CLIENT(CHUNK, chunk, &chunk));
    }
    return PLAZA_OK;
}
