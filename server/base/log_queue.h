/* The way from the log to standard error. A thread does the writing, so a reader that stops holds up only that thread.
 * O_NONBLOCK would not do: it is shared with every process that has the descriptor, and files ignore it.
 *
 * There is one queue, as there is one standard error. Until it is started, lines are written at once. */
#ifndef PLAZA_BASE_LOG_QUEUE_H
#define PLAZA_BASE_LOG_QUEUE_H

#include <limits.h>
#include <stddef.h>

#include <plaza/base.h>

/* A pipe takes a line of this size whole or not at all, so it is never mixed with another process's lines. */
enum { PLAZA_MAX_LOG_LINE = PIPE_BUF, PLAZA_LOG_QUEUE_BYTES = 1 << 20 };

/* Call it once in a process. From then on, a crash flushes the queue. */
plaza_status plaza_log_queue_start(plaza_error *error);

/* The line ends with its line feed. It is dropped if the queue is full, and so are those that follow it until
 * plaza_log_queue_resume finds the queue half empty. */
void plaza_log_queue_push(const char *line, size_t size);

/* Returns how many dropped lines have yet to be reported, or 0 while the reader is still stalled. */
uint64_t plaza_log_queue_resume(void);

/* Waits until all is written, but at most about 3 s, and only 1 s for a reader that takes nothing. */
void plaza_log_queue_flush(void);

/* Lines that found the queue full, or that standard error refused. */
uint64_t plaza_log_queue_dropped(void);
size_t plaza_log_queue_bytes(void);

#endif
