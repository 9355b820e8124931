#include "sim/dynamics/islands.h"

#define SECONDS_TO_SLEEP 0.5F

void plaza_island_wake(plaza_dynamics *dynamics, plaza_body *body) {
    body->now.still_seconds = 0;
    if (!plaza_body_is_enabled(body)) return;
    for (plaza_body *each = body; each->now.flags & PLAZA_BODY_ASLEEP; each = &dynamics->bodies[each->next]) {
        each->now.flags &= ~(uint32_t)PLAZA_BODY_ASLEEP;
        plaza_bit_set(dynamics->awake, plaza_body_number(dynamics, each));
    }
}

void plaza_island_leave(plaza_dynamics *dynamics, plaza_body *body) {
    plaza_island_wake(dynamics, &dynamics->bodies[body->next]);
    dynamics->bodies[body->previous].next = body->next;
    dynamics->bodies[body->next].previous = body->previous;
    body->next = body->previous = plaza_body_number(dynamics, body);
}

void plaza_island_append(plaza_dynamics *dynamics, plaza_body *first, plaza_body *body) {
    uint32_t number = plaza_body_number(dynamics, body);
    body->next = plaza_body_number(dynamics, first);
    body->previous = first->previous;
    dynamics->bodies[first->previous].next = number;
    first->previous = number;
}

void plaza_island_enlist(plaza_dynamics *dynamics, uint32_t number) {
    for (; !plaza_bit_get(dynamics->is_stepping, number); number = dynamics->bodies[number].next) {
        plaza_bit_set(dynamics->is_stepping, number);
        dynamics->stepping[dynamics->stepping_count++] = number;
    }
}

void plaza_islands_dismiss(plaza_dynamics *dynamics) {
    while (dynamics->stepping_count) {
        plaza_bit_clear(dynamics->is_stepping, dynamics->stepping[--dynamics->stepping_count]);
    }
}

uint32_t plaza_island_of(plaza_dynamics *dynamics, uint32_t member) {
    plaza_member *members = dynamics->members;
    while (members[member].parent != member) {
        members[member].parent = members[members[member].parent].parent;
        member = members[member].parent;
    }
    return member;
}

void plaza_islands_unite(plaza_dynamics *dynamics, uint32_t a, uint32_t b) {
    a = plaza_island_of(dynamics, a);
    b = plaza_island_of(dynamics, b);
    dynamics->members[PLAZA_MAX(a, b)].parent = PLAZA_MIN(a, b);
}

static plaza_body *body_of(const plaza_dynamics *dynamics, uint32_t member) {
    return &dynamics->bodies[dynamics->stepping[member - 1]];
}

void plaza_islands_settle(plaza_dynamics *dynamics) {
    for (uint32_t member = 1; member <= dynamics->stepping_count; member++) {
        uint32_t island = plaza_island_of(dynamics, member);
        plaza_body *body = body_of(dynamics, member);
        body->next = body->previous = plaza_body_number(dynamics, body);
        if (island != member) plaza_island_append(dynamics, body_of(dynamics, island), body);
        dynamics->members[island].is_restless |= body->now.still_seconds < SECONDS_TO_SLEEP;
    }
    for (uint32_t member = 1; member <= dynamics->stepping_count; member++) {
        if (dynamics->members[plaza_island_of(dynamics, member)].is_restless) continue;
        plaza_body_motion *now = &body_of(dynamics, member)->now;
        now->flags |= PLAZA_BODY_ASLEEP;
        now->velocity = now->spin = vec3(0, 0, 0);
    }
}
