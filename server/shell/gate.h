/* Joins a room to ENet hosts. It owns no loop and no clock, so it runs on the virtual network as well. */
#ifndef PLAZA_GATE_H
#define PLAZA_GATE_H

#include "server/shell/listener.h"
#include "server/shell/log.h"

typedef struct plaza_gate {
    plaza_listener listener; /* The caller binds it. */
    plaza_room *room;
    plaza_logger *logger;
    int64_t (*clock_us)(void);
} plaza_gate;

/* The gate must stay where it is. Whatever this returns, plaza_gate_close must follow. */
plaza_status plaza_gate_open(plaza_gate *gate, const plaza_room_config *config, plaza_park *park, plaza_logger *logger,
                             int64_t (*clock_us)(void), plaza_error *error);
void plaza_gate_close(plaza_gate *gate);

/* Receives, advances the room and sends. Call it every PLAZA_TICK_US. */
void plaza_gate_tick(plaza_gate *gate);

/* Whether any peer is connected, or still being said goodbye to. */
bool plaza_gate_is_busy(const plaza_gate *gate);

#endif
