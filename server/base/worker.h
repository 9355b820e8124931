/* A thread for work that takes time in proportion to a room's state: saving it, restoring it and freeing it.
 * Every function accepts a NULL worker, which runs each task at once. That keeps a simulation repeatable. */
#ifndef PLAZA_BASE_WORKER_H
#define PLAZA_BASE_WORKER_H

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>

/* As pthread_create, but the thread blocks every signal. That leaves signals to the event loop, and makes a write to a
 * dead socket a mere error. */
int plaza_thread_start(pthread_t *thread, void *(*run)(void *), void *context);

typedef struct plaza_worker plaza_worker;

/* From its submission until it is done, whatever `run` uses belongs to the worker. */
typedef struct plaza_task {
    void (*run)(void *context);
    void *context;
    size_t bytes; /* Roughly how many bytes the task processes. */
    struct plaza_task *next;
    bool detached;
    atomic_bool done;
} plaza_task;

/* NULL if no thread can be started. */
plaza_worker *plaza_worker_create(void);
/* Finishes the queued tasks first. */
void plaza_worker_destroy(plaza_worker *worker);

/* Whether a task would begin soon. A room checks first, so that its handlers do not pause for other rooms' tasks. */
bool plaza_worker_is_available(const plaza_worker *worker);

void plaza_worker_submit(plaza_worker *worker, plaza_task *task);
void plaza_worker_wait(plaza_worker *worker, const plaza_task *task);

/* Calls `destroy` with the object, on the thread. Accepts a NULL object. */
void plaza_worker_dispose(plaza_worker *worker, void (*destroy)(void *object), void *object);

static inline bool plaza_task_is_done(const plaza_task *task) {
    return atomic_load(&task->done);
}

#endif
