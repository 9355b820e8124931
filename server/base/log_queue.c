#include "server/base/log_queue.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "server/base/worker.h"
#include "sim/base/alloc.h"
#include "sim/base/status.h"
#include "sim/base/vec.h"

enum { STALLED_MS = 1000, MAX_FLUSH_MS = 3000 };

static const int crash_signals[] = {SIGABRT, SIGBUS, SIGFPE, SIGILL, SIGSEGV};
static struct sigaction former_actions[NSIG];

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t has_lines = PTHREAD_COND_INITIALIZER;
static struct {
    bool started;
    bool overflowing;
    bool failing; /* The last write failed. */
    uint64_t unreported;
    atomic_uint_least64_t dropped;
    atomic_size_t pushed, finished; /* Byte totals, atomic because a signal handler cannot take the lock. */
    char ring[PLAZA_LOG_QUEUE_BYTES];
} queue;

/* ---- The writing thread */

/* Waits for lines, and copies as many whole ones as fit one write. */
static size_t take_lines(char lines[PLAZA_MAX_LOG_LINE]) {
    pthread_mutex_lock(&lock);
    while (queue.pushed == queue.finished) pthread_cond_wait(&has_lines, &lock);
    size_t start = queue.finished, size = PLAZA_MIN(queue.pushed - start, PLAZA_MAX_LOG_LINE);
    pthread_mutex_unlock(&lock);
    for (size_t i = 0; i < size; i++) lines[i] = queue.ring[(start + i) % sizeof queue.ring];
    const char *last = memrchr(lines, '\n', size);
    return last ? (size_t)(last - lines) + 1 : size;
}

/* Returns how many bytes were written before any failure. */
static size_t write_all(const char *bytes, size_t size) {
    size_t written = 0;
    while (written < size) {
        ssize_t count = write(STDERR_FILENO, bytes + written, size - written);
        if (count > 0) {
            written += (size_t)count;
        } else if (count < 0 && errno == EAGAIN) { /* Another process has made the descriptor non-blocking. */
            poll(&(struct pollfd){.fd = STDERR_FILENO, .events = POLLOUT}, 1, -1);
        } else if (count == 0 || errno != EINTR) {
            break;
        }
    }
    return written;
}

static void *write_lines(void *unused) {
    bool torn = false; /* A full disk has cut a line short, and the next must not be joined to it. */
    for (;;) {
        char lines[PLAZA_MAX_LOG_LINE] = "";
        size_t size = take_lines(lines), lost = 0;
        if (torn) torn = write_all("\n", 1) == 0;
        size_t written = torn ? 0 : write_all(lines, size);
        if (written > 0) torn = lines[written - 1] != '\n';
        for (size_t i = written; i < size; i++) lost += lines[i] == '\n';
        pthread_mutex_lock(&lock);
        queue.failing = written < size;
        queue.unreported += lost;
        queue.dropped += lost;
        queue.finished += size;
        pthread_mutex_unlock(&lock);
    }
    return unused;
}

/* ---- Starting and ending */

/* Counts sleeps instead of reading a clock, so that a pause of the whole process does not count as a stall. */
void plaza_log_queue_flush(void) {
    for (int waited_ms = 0, stalled_ms = 0; waited_ms < MAX_FLUSH_MS && stalled_ms < STALLED_MS; waited_ms++) {
        size_t finished = queue.finished;
        if (finished == queue.pushed) return;
        poll(NULL, 0, 1);
        stalled_ms = queue.finished == finished ? stalled_ms + 1 : 0;
    }
}

/* The last lines before a crash are the ones that explain it. */
static void on_crash(int number, siginfo_t *info, void *context) {
    (void)context;
    plaza_log_queue_flush();
    sigaction(number, &former_actions[number], NULL);
    if (info->si_code <= 0) raise(number); /* A processor fault recurs by itself, with its address. */
}

plaza_status plaza_log_queue_start(plaza_error *error) {
    pthread_t writer;
    int cause = plaza_thread_start(&writer, write_lines, NULL);
    if (cause) return PLAZA_FAIL(error, PLAZA_ERR_LIMIT, "cannot start the log's thread: %s", strerror(cause));
    pthread_detach(writer); /* The thread may never return from a write, so it ends with the process. */
    queue.started = true;
    const struct sigaction action = {.sa_sigaction = on_crash, .sa_flags = SA_SIGINFO | SA_ONSTACK};
    for (size_t i = 0; i < PLAZA_COUNT(crash_signals); i++) {
        sigaction(crash_signals[i], &action, &former_actions[crash_signals[i]]);
    }
    return PLAZA_OK;
}

/* ---- The logging threads */

void plaza_log_queue_push(const char *line, size_t size) {
    if (!queue.started) {
        fwrite(line, 1, size, stderr);
        return;
    }
    pthread_mutex_lock(&lock);
    queue.overflowing |= plaza_log_queue_bytes() + size > sizeof queue.ring;
    if (queue.overflowing) {
        queue.unreported++;
        queue.dropped++;
    } else {
        size_t end = queue.pushed;
        for (size_t i = 0; i < size; i++) queue.ring[(end + i) % sizeof queue.ring] = line[i];
        queue.pushed += size;
        pthread_cond_signal(&has_lines);
    }
    pthread_mutex_unlock(&lock);
}

uint64_t plaza_log_queue_resume(void) {
    pthread_mutex_lock(&lock);
    bool has_room = plaza_log_queue_bytes() <= sizeof queue.ring / 2;
    uint64_t count = has_room && !queue.failing ? queue.unreported : 0;
    queue.overflowing &= !has_room;
    queue.unreported -= count;
    pthread_mutex_unlock(&lock);
    return count;
}

uint64_t plaza_log_queue_dropped(void) {
    return queue.dropped;
}

size_t plaza_log_queue_bytes(void) {
    size_t finished = queue.finished; /* Read first, so that it cannot be ahead of `pushed`. */
    return queue.pushed - finished;
}
