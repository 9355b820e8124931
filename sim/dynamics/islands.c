#include "sim/dynamics/islands.h"

#define SECONDS_TO_SLEEP 0.5F

void plaza_island_wake(plaza_dynamics *dynamics, plaza_body *body) {
    body->now.still_seconds = body->now.confined_seconds = 0;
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
        dynamics->bodies[number].parent = number;
        dynamics->bodies[number].tally = 0;
        dynamics->stepping[dynamics->stepping_count++] = number;
    }
}

void plaza_islands_dismiss(plaza_dynamics *dynamics) {
    while (dynamics->stepping_count) {
        plaza_bit_clear(dynamics->is_stepping, dynamics->stepping[--dynamics->stepping_count]);
    }
}

static uint32_t root_of(plaza_body *bodies, uint32_t number) {
    while (bodies[number].parent != number) {
        bodies[number].parent = bodies[bodies[number].parent].parent;
        number = bodies[number].parent;
    }
    return number;
}

void plaza_island_link(plaza_dynamics *dynamics, const plaza_body *body, uint32_t other) {
    plaza_island_enlist(dynamics, other);
    uint32_t a = root_of(dynamics->bodies, plaza_body_number(dynamics, body)), b = root_of(dynamics->bodies, other);
    dynamics->bodies[PLAZA_MAX(a, b)].parent = PLAZA_MIN(a, b);
}

/* A counting sort. A root comes before the rest of its island, and its tally then becomes the island's next place. */
void plaza_islands_find(plaza_dynamics *dynamics) {
    plaza_body *bodies = dynamics->bodies;
    for (uint32_t i = 0; i < dynamics->stepping_count; i++) bodies[root_of(bodies, dynamics->stepping[i])].tally++;
    uint32_t taken = 1;
    FOR_EACH_BIT(number, dynamics->is_stepping, dynamics->bodies_used) {
        plaza_body *body = &bodies[number], *root = &bodies[root_of(bodies, number)];
        if (body == root) {
            taken += root->tally;
            root->tally = taken - root->tally;
        }
        body->solver_index = root->tally++;
        dynamics->stepping[body->solver_index - 1] = number;
        dynamics->members[body->solver_index] = (plaza_member){.island = root->solver_index};
    }
}

void plaza_islands_settle(plaza_dynamics *dynamics) {
    for (uint32_t member = 1; member <= dynamics->stepping_count; member++) {
        uint32_t island = dynamics->members[member].island;
        plaza_body *body = plaza_member_body(dynamics, member);
        body->next = body->previous = plaza_body_number(dynamics, body);
        if (island != member) plaza_island_append(dynamics, plaza_member_body(dynamics, island), body);
        dynamics->members[island].is_restless |= body->now.still_seconds < SECONDS_TO_SLEEP;
    }
    for (uint32_t member = 1; member <= dynamics->stepping_count; member++) {
        if (dynamics->members[dynamics->members[member].island].is_restless) continue;
        plaza_body_motion *now = &plaza_member_body(dynamics, member)->now;
        now->flags |= PLAZA_BODY_ASLEEP;
        now->confined_seconds = 0;
        now->velocity = now->spin = vec3(0, 0, 0);
    }
}
