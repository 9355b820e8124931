#include "tests/simulation/fleet/fleet.h"

enum { FAULTS_S = 90, CALM_S = 90, STEP_US = 2000, CHECK_US = 20000, RANDOM_STEP_US = 100000 };

fleet_simulation fleet;

void tell(const char *format, ...) {
    if (!fleet.tells) return;
    va_list arguments;
    va_start(arguments, format);
    printf("%.3f s: ", (double)plaza_network_now_us() * 1e-6);
    vprintf(format, arguments);
    putchar('\n');
    va_end(arguments);
}

void fleet_open(uint32_t seed, int redis_port) {
    fleet.random.state = seed;
    fleet.redis_port = redis_port;
    assert_ok(plaza_network_start(true, &(plaza_link){0}, seed, NULL));
    virtual_redis_open(redis_port);
    fleet.keyring = keyring_from(TEST_KEYS);
    for (int i = 0; i < SERVERS; i++) {
        snprintf(fleet.servers[i].address, sizeof fleet.servers[i].address, "127.0.0.1:%d", 7000 + i);
    }
}

void fleet_close(void) {
    for (fleet_server *server = fleet.servers; server < fleet.servers + SERVERS; server++) {
        if (server->running) server_crash(server);
    }
    virtual_redis_close();
    plaza_network_stop();
}

void fleet_advance(void) {
    plaza_network_advance(plaza_network_now_us() + STEP_US);
    if (!fleet.redis_is_stalled) virtual_redis_advance();
    for (fleet_server *server = fleet.servers; server < fleet.servers + SERVERS; server++) server_advance(server);
}

static void step(void) {
    fleet_advance();
    int64_t now_us = plaza_network_now_us();
    visitors_advance();
    if (now_us % CHECK_US == 0) check_places(CHECK_US);
    if (now_us % SECOND_US == 0) check_accounts();
    if (now_us % RANDOM_STEP_US != 0) return;
    faults_step();
    visitors_step();
    operator_step();
}

static void run_for(int64_t seconds) {
    for (int64_t end_us = plaza_network_now_us() + seconds * SECOND_US; plaza_network_now_us() < end_us;) step();
}

static void check_convergence(void) {
    admin_call call = {0};
    json_t *survey = NULL;
    admin_send(&call, NULL, "/v1/fleet", NULL);
    run_for(1);
    assert_int_equal(admin_receive(&call, &survey), 200);
    check_fleet_converged(survey);
    check_accounts_converged();
    json_decref(survey);
}

/* Picks the usual interval, a quarter of it, or four times as much. */
static uint32_t draw_interval(uint32_t usual_s) {
    return (usual_s << 2 * below(3)) / 4;
}

static void draw_intervals(void) {
    fleet.interval_s.server_fault = draw_interval(16);
    fleet.interval_s.redis_fault = draw_interval(60);
    fleet.interval_s.link_fault = draw_interval(20);
    fleet.interval_s.portal = draw_interval(16);
    fleet.interval_s.second_device = draw_interval(32);
    fleet.interval_s.kick = draw_interval(48);
}

outcome simulate_fleet(uint32_t seed, bool tells, int redis_port) {
    fleet.tells = tells;
    fleet.outcome.fleets = 1;
    fleet_open(seed, redis_port);
    accounts_open();
    draw_intervals();
    fleet.redis_latency_us = (int64_t)500 << 3 * below(3);
    visitors_create();
    run_for(FAULTS_S);
    tell("the faults end");
    fleet.is_calm = true;
    run_for(CALM_S);
    check_convergence();
    visitors_destroy();
    accounts_close();
    fleet_close();
    return fleet.outcome;
}
