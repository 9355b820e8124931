#include "tests/simulation/fleet/threads.h"

#include <errno.h>
#include <pthread.h>
#include <time.h>
#include <ucontext.h>

#include "loadtest/network/network.h"
#include "tests/support/checks.h"

enum { MOST_THREADS = 64, STACK_BYTES = 1 << 20 };

typedef struct thread {
    fleet_server *owner; /* NULL in a free slot. */
    void *(*body)(void *argument);
    void *argument, *stack;
    ucontext_t context;
    const pthread_cond_t *condition;
    const bool *done;
    int64_t until_us;
    bool signalled, joined, ended;
} thread;

fleet_server *running_server;
static thread threads[MOST_THREADS], *current;
static ucontext_t main_loop;

static void resume(thread *self) {
    current = self;
    REQUIRE(swapcontext(&main_loop, &self->context) == 0);
    current = NULL;
}

static bool can_go_on(const thread *self) {
    return !self->ended && ((self->done && *self->done) || plaza_network_now_us() >= self->until_us);
}

void threads_run(void) {
    for (thread *self = threads; self < threads + MOST_THREADS; self++) {
        if (self->owner == running_server && can_go_on(self)) resume(self);
    }
}

bool thread_can_wait(void) {
    return current != NULL;
}

void thread_wait(const bool *done, int64_t until_us) {
    thread *self = current;
    self->done = done;
    self->until_us = until_us;
    if (!self->joined) REQUIRE(swapcontext(&self->context, &main_loop) == 0);
    self->done = NULL;
}

static void enter(void) {
    current->body(current->argument);
    current->ended = true;
}

static void wake(const pthread_cond_t *condition) {
    for (thread *self = threads; self < threads + MOST_THREADS; self++) self->signalled |= self->condition == condition;
}

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker's --wrap sets these names. */
__typeof__(pthread_create) __real_pthread_create, __wrap_pthread_create;
__typeof__(pthread_join) __real_pthread_join, __wrap_pthread_join;
__typeof__(pthread_cond_wait) __real_pthread_cond_wait, __wrap_pthread_cond_wait;
__typeof__(pthread_cond_timedwait) __real_pthread_cond_timedwait, __wrap_pthread_cond_timedwait;
__typeof__(clock_gettime) __real_clock_gettime, __wrap_clock_gettime;
__typeof__(pthread_cond_signal) __real_pthread_cond_signal, __wrap_pthread_cond_signal;
__typeof__(nanosleep) __real_nanosleep, __wrap_nanosleep;

int __wrap_pthread_create(pthread_t *id, const pthread_attr_t *attributes, void *(*body)(void *), void *argument) {
    if (!running_server) return __real_pthread_create(id, attributes, body, argument);
    thread *self = threads;
    while (self->owner) REQUIRE(++self < threads + MOST_THREADS);
    *self = (thread){.owner = running_server, .body = body, .argument = argument, .stack = malloc(STACK_BYTES)};
    REQUIRE(self->stack && getcontext(&self->context) == 0);
    self->context.uc_stack = (stack_t){.ss_sp = self->stack, .ss_size = STACK_BYTES};
    self->context.uc_link = &main_loop;
    makecontext(&self->context, enter, 0);
    *id = (pthread_t)(self - threads);
    return 0;
}

int __wrap_pthread_join(pthread_t id, void **result) {
    if (!running_server) return __real_pthread_join(id, result);
    thread *self = &threads[id];
    self->joined = true;
    if (!self->ended) resume(self);
    free(self->stack);
    *self = (thread){0};
    return 0;
}

static int await_signal(const pthread_cond_t *condition, pthread_mutex_t *mutex, int64_t until_us) {
    pthread_mutex_unlock(mutex);
    current->condition = condition;
    current->signalled = false;
    thread_wait(&current->signalled, until_us);
    current->condition = NULL;
    pthread_mutex_lock(mutex);
    return current->signalled ? 0 : ETIMEDOUT;
}

int __wrap_pthread_cond_wait(pthread_cond_t *condition, pthread_mutex_t *mutex) {
    return current ? await_signal(condition, mutex, INT64_MAX) : __real_pthread_cond_wait(condition, mutex);
}

int __wrap_pthread_cond_timedwait(pthread_cond_t *condition, pthread_mutex_t *mutex, const struct timespec *until) {
    if (!current) return __real_pthread_cond_timedwait(condition, mutex, until);
    return await_signal(condition, mutex, until->tv_sec * 1000000 + until->tv_nsec / 1000);
}

int __wrap_clock_gettime(clockid_t clock, struct timespec *time) {
    if (!current) return __real_clock_gettime(clock, time);
    *time = (struct timespec){plaza_network_now_us() / 1000000, plaza_network_now_us() % 1000000 * 1000};
    return 0;
}

int __wrap_pthread_cond_signal(pthread_cond_t *condition) {
    wake(condition);
    return __real_pthread_cond_signal(condition);
}

int __wrap_nanosleep(const struct timespec *duration, struct timespec *left) {
    if (!current) return __real_nanosleep(duration, left);
    thread_wait(NULL, plaza_network_now_us() + duration->tv_sec * 1000000 + duration->tv_nsec / 1000);
    return 0;
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
