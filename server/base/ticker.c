#include "server/base/ticker.h"

#include <time.h>

int64_t plaza_unix_s(void) {
    return time(NULL);
}

int64_t plaza_now_us(void) {
    struct timespec now; /* The store's thread waits on this clock, and the simulation of a fleet replaces it. */
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

int64_t plaza_epoch_us(void) {
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return (int64_t)now.tv_sec * 1000000 + now.tv_nsec / 1000 - plaza_now_us();
}

static void on_timer(uv_timer_t *timer) {
    plaza_ticker *ticker = timer->data;
    ticker->tick(ticker->context);
    if (uv_is_closing((uv_handle_t *)timer)) return;

    int64_t now_us = plaza_now_us();
    ticker->deadline_us += ticker->period_us;
    if (ticker->deadline_us < now_us) ticker->deadline_us = now_us; /* Missed ticks are not made up for. */
    int64_t wait_ms = (ticker->deadline_us - now_us + 500) / 1000;
    uv_update_time(timer->loop);
    uv_timer_start(timer, on_timer, wait_ms > 0 ? (uint64_t)wait_ms : 1, 0); /* 0 would starve the loop's I/O. */
}

void plaza_ticker_start(plaza_ticker *ticker, uv_loop_t *loop, int64_t period_us, void (*tick)(void *), void *context) {
    *ticker = (plaza_ticker){.period_us = period_us, .deadline_us = plaza_now_us(), .tick = tick, .context = context};
    uv_timer_init(loop, &ticker->timer);
    ticker->timer.data = ticker;
    uv_timer_start(&ticker->timer, on_timer, 0, 0);
}

void plaza_ticker_close(plaza_ticker *ticker) {
    uv_close((uv_handle_t *)&ticker->timer, NULL);
}
