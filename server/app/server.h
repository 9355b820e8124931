/* A running server as its operator sees it: the gate, the halls, the load, and its figures. It owns no loop and no
 * socket. */
#ifndef PLAZA_APP_SERVER_H
#define PLAZA_APP_SERVER_H

#include "server/app/load_shedder.h"
#include "server/fleet/checkpoints.h"
#include "server/game/scheduler.h"
#include "server/net/enet/transport.h"
#include "server/session/joins.h"
#include "sim/base/histogram.h"

/* Everything that only ever rises: its name, where it is kept, and what it counts. */
#define PLAZA_HALL_COUNTERS(X)                                                                                         \
    X(joins, room.joins, "Stays that began")                                                                           \
    X(resumes, room.resumes, "Stays that moved to a new link")                                                         \
    X(refusals, room.refusals, "Clients turned away for their ticket, their version, a ban or a lack of room")         \
    X(timeouts, room.timeouts, "Stays that ended in silence")                                                          \
    X(expulsions, room.expulsions, "Stays that a kick or a ban ended")                                                 \
    X(bad_messages, room.bad_messages, "Clients sent away for a malformed message or too many")                        \
    X(uploads, room.uploads, "Uploads taken in")                                                                       \
    X(snapshots, room.snapshots, "Snapshots sent")                                                                     \
    X(repairs, room.repairs, "Snapshots that made good a loss")                                                        \
    X(corrections, room.corrections, "Moves that were refused")                                                        \
    X(zone_events, room.zone_events, "Enters and exits")                                                               \
    X(requests, life.requests, "Requests of every kind from clients")                                                  \
    X(refused_requests, life.refused_requests, "Those whose reply was a failure")                                      \
    X(messages, life.messages, "Messages between people that went out")                                                \
    X(transactions, life.transactions, "Transactions that were settled")                                               \
    X(failed_transactions, life.failed_transactions, "Those that changed nothing")                                     \
    X(script_errors, life.script_errors, "Handlers that failed")                                                       \
    X(shed_requests, life.shed_requests, "Requests that were refused because the script was behind")                   \
    X(room_saves, hall->checkpoints.saves, "Checkpoints and last saves of rooms that reached the store")               \
    X(failed_room_saves, hall->checkpoints.failed_saves, "Those that could not be made")                               \
    X(dropped_events, life.dropped_events, "Events that the script or the stream has missed")
#define PLAZA_GATE_COUNTERS(X)                                                                                         \
    X(cookies, gate->porch.cookies, "Cookies sent to addresses that had yet to prove themselves")                      \
    X(deferred_connects, gate->porch.deferred_connects, "Attempts to connect that were put off")                       \
    X(handshakes, gate->porch.handshakes, "Key exchanges")                                                             \
    X(unfit_datagrams, gate->unfit_datagrams, "Datagrams dropped as malformed or as belonging to no link")             \
    X(unsealed_messages, gate->unsealed_messages, "Messages dropped as forged, damaged or replayed")                   \
    X(dropped_log_lines, plaza_log_queue_dropped(), "Lines that the reader of the log did not take")                   \
    X(published_events, events.published, "Events that reached the stream")                                            \
    X(recovered_events, events.recovered, "Events that were claimed from the outbox")                                  \
    X(received_bytes, service->received_bytes, "Payload received, of UDP and of WebSocket")                            \
    X(sent_bytes, service->sent_bytes, "Payload sent, likewise")
#define PLAZA_COUNTERS(X) PLAZA_HALL_COUNTERS(X) PLAZA_GATE_COUNTERS(X)

typedef struct plaza_counters {
#define PLAZA_FIELD(name, source, help) uint64_t name;
    PLAZA_COUNTERS(PLAZA_FIELD)
#undef PLAZA_FIELD
} plaza_counters;

enum { PLAZA_TICK_BUCKETS = 9 };
extern const double plaza_tick_bounds_s[PLAZA_TICK_BUCKETS];

typedef struct plaza_service_config {
    uint32_t overload_percent;
    plaza_store *store, *stream; /* The second may be NULL. */
    plaza_script_limits script;
    const char *rules;                       /* Of the first hall, or NULL. */
    const plaza_game_neighbours *neighbours; /* In a fleet. */
    uint32_t guest_keep_days;
    bool fresh_room;
    plaza_worker *worker; /* NULL does its work on the loop, which keeps a simulation repeatable. */
} plaza_service_config;

/* A room and its life. */
typedef struct plaza_hall {
    struct plaza_hall *next;
    plaza_room *room;
    plaza_game *life;
    struct plaza_hall_config {
        const char *id; /* In a fleet, or NULL. */
        plaza_park *park;
        const char *rules; /* A path, or "". */
        uint32_t size;
    } config;
    plaza_checkpoints checkpoints;
    bool is_reloading; /* Its rules. */
} plaza_hall;

typedef struct plaza_service {
    plaza_gate gate;
    plaza_service_config config;
    plaza_hall hall; /* The first, with the gate's own room. In a fleet it stays empty, and serves roomless commands. */
    plaza_counters retired;     /* Of halls that have closed. */
    struct plaza_fleet *fleet;  /* Or NULL. */
    plaza_publisher *publisher; /* NULL without a stream. */
    plaza_script_scheduler scheduler;
    plaza_blob_channel saves;
    plaza_joins joins;
    struct {
        struct plaza_moderation_task *tasks; /* Kicks and bans that wait for the store. */
        uint32_t count;
        bool troubled;
    } moderation;
    bool store_troubled, stream_troubled;
    plaza_load_shedder shedder;
    bool stopping;
    int64_t started_s;
    uint64_t received_bytes, sent_bytes;
    uint64_t ticks, ticks_within[PLAZA_TICK_BUCKETS];
    double tick_seconds;

    struct plaza_period { /* Since the last line of statistics. */
        int64_t start_us;
        double cpu_s;
        plaza_counters counters;
        plaza_histogram ticks_ms;
    } period;
} plaza_service;

/* Once its gate is open. It takes over the stores and the worker, even on failure. */
plaza_status plaza_service_start(plaza_service *service, const plaza_service_config *config, plaza_error *error);

/* With its gate, however far either has come. */
void plaza_service_close(plaza_service *service);

/* What the config points to must outlive the hall. The caller opens it, as with the next function, and advances its
 * room. */
plaza_status plaza_service_open_hall(plaza_service *service, const struct plaza_hall_config *config, plaza_hall **out,
                                     plaza_error *error);
/* From its save, and with its rules. See plaza_checkpoints_config for the handoff. If the rules cannot be read, it
 * opens without them and fails. */
plaza_status plaza_service_restore_hall(plaza_service *service, plaza_hall *hall, const char *handoff,
                                        plaza_error *error);
void plaza_service_close_hall(plaza_service *service, plaza_hall *hall);

uint32_t plaza_service_clients(const plaza_service *service);

/* Reads each hall's rules again. The log gives the outcome some ticks later. */
void plaza_service_reload_rules(plaza_service *service);

/* For how long the script that is furthest behind has kept an event waiting. */
int64_t plaza_service_backlog_ms(const plaza_service *service);

/* Call it every PLAZA_TICK_US. */
void plaza_service_tick(plaza_service *service);

plaza_status plaza_service_set_rates(plaza_service *service, plaza_rates rates, plaza_error *error);

/* NULL if a newcomer would be let in. */
const char *plaza_service_obstacle(const plaza_service *service);

plaza_counters plaza_service_counters(const plaza_service *service);
void plaza_service_log_stats(plaza_service *service);

/* Of the whole process. */
double plaza_cpu_seconds(void);
double plaza_resident_bytes(void);

#endif
