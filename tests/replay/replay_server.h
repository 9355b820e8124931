/* The server on which conversations are recorded and replayed: park.json and rules.lua, with no network.
 *
 * A recording has one line for each message, and then one for each fact that its listener could draw from them:
 *
 *     MILLISECONDS VISITOR > HEX    from the visitor, numbered from 0
 *     MILLISECONDS VISITOR < HEX    to the visitor
 *     = VISITOR FACT
 */
#ifndef PLAZA_REPLAY_SERVER_H
#define PLAZA_REPLAY_SERVER_H

#include "tests/support/wire.h"

#define REPLAY_FOLDER PLAZA_SOURCE_DIR "/tests/replay"

enum { REPLAY_VISITORS = 2, REPLAY_FRAME_MS = 20 };

typedef void replay_server_listener(uint32_t visitor, const uint8_t *data, size_t size);

/* Every visitor has a connection from the start. Time passes with wire_run. */
void replay_server_open(replay_server_listener *listener);
int replay_server_close(void **state);

raw_client *replay_server_visitor(uint32_t visitor);

#endif
