#include "tests/support/walks.h"

#include <stdio.h>

#include "sim/base/alloc.h"
#include "sim/controller/controller.h"
#include "sim/park/validator.h"

#define RESTING 0.005F /* The most that a resting avatar travels in a second. */
#define TREMBLING 0.05F
#define LEAST_JUMP 0.5F

enum { SECONDS = 5 };

typedef struct trial {
    const plaza_park *park;
    steady_walk walk;
    plaza_controller body;
    plaza_validator validator;
    int64_t frames;
    bool was_corrected;
} trial;

steady_walk random_walk(plaza_random *random, plaza_vec3 start, plaza_vec3 goal) {
    static const int rates[] = {20, 30, 60, 60, 144};
    float speed = plaza_random_below(random, 8) ? 0.5F + 0.065F * (float)plaza_random_below(random, 100) : 0;
    return (steady_walk){start, vec3_scale(vec3_unit(vec3_flat(vec3_sub(goal, start))), speed),
                         .rate = rates[plaza_random_below(random, PLAZA_COUNT(rates))]};
}

/* The avatar's pose, rounded to the centimetre as an upload is. */
static plaza_moment sample(const trial *self) {
    plaza_vec3 at = vec3_scale(self->body.state.position, 100);
    at = vec3_scale(vec3(roundf(at.x), roundf(at.y), roundf(at.z)), 0.01F);
    return plaza_park_moment(self->park, at, 0, self->frames * 1000 / self->walk.rate);
}

/* Returns how far the avatar has moved. */
static float step(trial *self, plaza_vec3 velocity, bool jump) {
    const plaza_controller_state *state = &self->body.state;
    plaza_vec3 from = state->position;
    plaza_move_segment segment = {sample(self), .revisions = PLAZA_EVERY_REVISION};
    self->frames++;
    plaza_controller_step(&self->body, self->park->world, velocity, jump, 1 / (float)self->walk.rate,
                          self->frames * 1000000 / self->walk.rate, NULL);
    segment.to = sample(self);
    plaza_validator_hear(&self->validator, segment.to.time_ms, false);
    plaza_verdict verdict = plaza_validator_judge(&self->validator, self->park, &segment);
    self->was_corrected |= verdict != PLAZA_MOVE_ACCEPTED ||
                           (self->validator.flight.airborne &&
                            plaza_validator_is_hovering(&self->validator, self->park, segment.to.position.y, 100));
    if (self->walk.is_traced) {
        printf("%4d %9.5f %9.5f %9.5f flags %u verdict %d\n", (int)self->frames, state->position.x, state->position.y,
               state->position.z, state->flags, verdict);
    }
    return vec3_distance(from, state->position);
}

static bool can_jump(trial *self) {
    plaza_walker slim = self->park->walker;
    slim.radius -= 0.002F;
    plaza_vec3 start = self->body.state.position, top = start, up = vec3(0, 2 * LEAST_JUMP, 0);
    plaza_walker_sweep(&slim, &top, &up, &(plaza_hit){0});
    float highest = start.y;
    for (int i = 0; i < self->walk.rate / 2; i++) {
        step(self, vec3(0, 0, 0), i == 0);
        highest = fmaxf(highest, self->body.state.position.y);
    }
    /* A frame in which the avatar meets a ceiling may also take it back down. */
    return top.y - start.y < 2 * LEAST_JUMP - 0.01F || highest - start.y >= LEAST_JUMP;
}

const char *try_walk(const plaza_park *park, steady_walk walk) {
    trial self = {park, walk, plaza_controller_make(&park->avatar, walk.start),
                  .validator = plaza_validator_make(park, walk.start, 0)};
    int restless_seconds = 0; /* One restless second alone may be a turn, or the end of a slide. */
    bool was_hanging = false;
    for (int second = 0; second < SECONDS || restless_seconds || was_hanging; second++) {
        plaza_vec3 from = self.body.state.position;
        float travelled = 0;
        bool has_stood = true;
        for (int i = 0; i < walk.rate; i++) {
            travelled += step(&self, walk.velocity, false);
            has_stood &= plaza_controller_is_grounded(&self.body);
        }
        if (self.was_corrected) return "it is corrected";
        bool hangs = travelled <= RESTING && !has_stood;
        if (hangs && was_hanging) return "it hangs";
        was_hanging = hangs;
        if (travelled <= RESTING && has_stood) {
            if (!can_jump(&self)) return "it cannot jump";
            return self.was_corrected ? "its jump is corrected" : NULL;
        }
        bool gets_nowhere = vec3_distance(from, self.body.state.position) < travelled / 4;
        restless_seconds = gets_nowhere ? restless_seconds + 1 : 0;
        if (restless_seconds == 3) return travelled > TREMBLING ? "it shakes" : "it trembles";
    }
    return NULL;
}
