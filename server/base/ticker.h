/* A steady tick on a libuv loop. A repeating uv_timer would add the callback's own time to every period. */
#ifndef PLAZA_BASE_TICKER_H
#define PLAZA_BASE_TICKER_H

#include <uv.h>

typedef struct plaza_ticker {
    uv_timer_t timer;
    int64_t period_us, deadline_us;
    void (*tick)(void *context);
    void *context;
} plaza_ticker;

int64_t plaza_now_us(void); /* On CLOCK_MONOTONIC. */
int64_t plaza_unix_s(void);
int64_t plaza_epoch_us(void); /* The wall clock less plaza_now_us. */

void plaza_ticker_start(plaza_ticker *ticker, uv_loop_t *loop, int64_t period_us, void (*tick)(void *), void *context);

/* May be called from the tick. The ticker must live until the loop has ended. */
void plaza_ticker_close(plaza_ticker *ticker);

#endif
