/* The room in which conversations are recorded and replayed: park.json and rules.lua, with no network.
 *
 * A recording has one line for each message, and then one for each fact that its listener could draw from them:
 *
 *     MILLISECONDS VISITOR > HEX    from the visitor, numbered from 0
 *     MILLISECONDS VISITOR < HEX    to the visitor
 *     = VISITOR FACT
 */
#ifndef PLAZA_BOOTH_H
#define PLAZA_BOOTH_H

#include "tests/support/wire.h"

#define BOOTH_FOLDER PLAZA_SOURCE_DIR "/tests/replay"

enum { BOOTH_VISITORS = 2, BOOTH_FRAME_MS = 20 };

typedef void booth_listener(uint32_t visitor, const uint8_t *data, size_t size);

/* Every visitor has a link from the start. Time passes with wire_run. */
void booth_open(booth_listener *listener);
int booth_close(void **state);

caller *booth_visitor(uint32_t visitor);

#endif
