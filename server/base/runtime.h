/* What every stage of one server shares: its clocks, its threads, its log and its metrics. */
#ifndef PLAZA_BASE_RUNTIME_H
#define PLAZA_BASE_RUNTIME_H

#include "server/base/log.h"
#include "server/base/pool.h"

/* The name of each counter, and its help text in /metrics. */
#define PLAZA_COUNTERS(X)                                                                                              \
    X(joins, "Sessions that began")                                                                                    \
    X(resumes, "Sessions that moved to a new connection")                                                              \
    X(refusals, "Clients turned away for their ticket, their version, a ban or a lack of room")                        \
    X(timeouts, "Sessions that ended in silence")                                                                      \
    X(expulsions, "Sessions that a kick or a ban ended")                                                               \
    X(bad_messages, "Clients sent away for a malformed message or too many")                                           \
    X(uploads, "Uploads taken in")                                                                                     \
    X(snapshots, "Snapshots sent")                                                                                     \
    X(repairs, "Snapshots that made good a loss")                                                                      \
    X(motions, "Updates of close or tracked avatars that were sent between snapshots")                                 \
    X(crowd_maps, "Maps of the far crowd that were sent")                                                              \
    X(corrections, "Moves that were refused")                                                                          \
    X(zone_events, "Enters and exits")                                                                                 \
    X(requests, "Requests of every kind from clients")                                                                 \
    X(refused_requests, "Requests whose reply was a failure")                                                          \
    X(messages, "Messages between people that went out")                                                               \
    X(transactions, "Transactions that were settled")                                                                  \
    X(failed_transactions, "Transactions that changed nothing")                                                        \
    X(script_errors, "Handlers that failed")                                                                           \
    X(shed_requests, "Requests that were refused because the script was behind")                                       \
    X(room_saves, "Checkpoints and last saves of rooms that reached the store")                                        \
    X(failed_room_saves, "Saves of rooms that could not be made")                                                      \
    X(dropped_events, "Events that the script or the stream has missed")                                               \
    X(cookies, "Cookies sent to addresses that had yet to prove themselves")                                           \
    X(deferred_connects, "Attempts to connect that were put off")                                                      \
    X(handshakes, "Key exchanges")                                                                                     \
    X(unfit_datagrams, "Datagrams dropped as malformed or as belonging to no connection")                              \
    X(unsealed_messages, "Messages dropped as forged, damaged or replayed")                                            \
    X(overflowed_messages, "Messages dropped because a queue between two stages of the tick was full")                 \
    X(dropped_log_lines, "Lines that the reader of the log did not take")                                              \
    X(published_events, "Events that reached the stream")                                                              \
    X(recovered_events, "Events that were claimed from the outbox")                                                    \
    X(stream_gaps, "Servers that have gone and may have left a gap in the stream")                                     \
    X(received_bytes, "Payload received, of UDP and of WebSocket")                                                     \
    X(sent_bytes, "Payload sent, of UDP and of WebSocket")

typedef struct plaza_counters {
#define PLAZA_FIELD(name, help) uint64_t name;
    PLAZA_COUNTERS(PLAZA_FIELD)
#undef PLAZA_FIELD
} plaza_counters;

enum { PLAZA_TICK_BUCKETS = 9 };
extern const double plaza_tick_bounds_s[PLAZA_TICK_BUCKETS];

typedef struct plaza_runtime {
    int64_t (*steady_us)(void), (*unix_s)(void); /* A simulation supplies virtual ones. */
    const plaza_allocator *allocator;            /* For sessions, worlds and replication. NULL is the default one. */
    plaza_pool *pool;                            /* NULL for one thread. */
    plaza_logger logger;
    plaza_counters counters;
    int64_t started_s;
    int64_t epoch_us; /* Added to the steady clock, it gives the park's clock: the time since 1970, without steps. */
    uint64_t ticks, ticks_within[PLAZA_TICK_BUCKETS];
    double tick_seconds;
    double load;       /* The share of the last second that ticks took. */
    float close_share; /* From 0 to 1: how much of the close tier there is capacity for. */
} plaza_runtime;

/* Of the whole process. */
double plaza_cpu_seconds(void);
double plaza_resident_bytes(void);

#endif
