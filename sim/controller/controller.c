#include "sim/controller/controller.h"

enum { MAX_CONTACTS = 4 };
#define STANDABLE 0.7F /* The least upward part of a normal that carries an avatar: a slope of 45 degrees. */
#define TERMINAL_SPEED 50.0F

static plaza_capsule padded(const plaza_park *park) {
    return (plaza_capsule){park->info.avatar_radius + PLAZA_SKIN, park->info.avatar_height + 2 * PLAZA_SKIN};
}

static plaza_vec3 padded_feet(plaza_vec3 feet) {
    return vec3(feet.x, feet.y - PLAZA_SKIN, feet.z);
}

/* Keeps the whole capsule inside. One that starts nearer to the edge than that is not pulled in. */
static plaza_vec3 within_boundary(const plaza_park *park, plaza_vec3 feet, plaza_vec3 delta) {
    float radius = park->info.avatar_radius;
    plaza_vec3 back = vec3_sub(vec3_add(park->info.min, vec3(radius, 0, radius)), feet);
    plaza_vec3 ahead = vec3_sub(vec3_sub(park->info.max, vec3(radius, park->info.avatar_height, radius)), feet);
    return vec3_clamp(delta, vec3_min(back, vec3(0, 0, 0)), vec3_max(ahead, vec3(0, 0, 0)));
}

static plaza_vec3 along_plane(plaza_vec3 delta, plaza_vec3 normal) {
    return vec3_add_scaled(delta, normal, -vec3_dot(delta, normal) / vec3_dot(normal, normal));
}

static plaza_vec3 walk(const plaza_park *park, plaza_vec3 feet, plaza_vec3 delta) {
    plaza_vec3 previous_wall = {0};
    for (int contact = 0; contact < MAX_CONTACTS; contact++) {
        delta = within_boundary(park, feet, delta);
        plaza_hit hit;
        if (!plaza_world_cast(park->world, padded(park), padded_feet(feet), delta, &hit)) return vec3_add(feet, delta);
        feet = vec3_add_scaled(feet, delta, hit.fraction);
        plaza_vec3 wall = vec3_flat(hit.normal); /* Not zero: a level move cannot hit a level face. */
        delta = along_plane(vec3_scale(delta, 1 - hit.fraction), wall);
        if (vec3_dot(delta, previous_wall) < 0) break; /* Wedged: each wall leads into the other. */
        previous_wall = wall;
    }
    return feet;
}

/* Moves up or down, slipping off edges too steep to stand on. Returns whether the ground or a ceiling stopped it. */
static bool rise(const plaza_park *park, plaza_vec3 *feet, float height) {
    plaza_vec3 delta = vec3(0, height, 0);
    for (int contact = 0; contact < MAX_CONTACTS; contact++) {
        plaza_vec3 allowed = within_boundary(park, *feet, delta);
        plaza_hit hit;
        bool blocked = plaza_world_cast(park->world, padded(park), padded_feet(*feet), allowed, &hit);
        *feet = vec3_add_scaled(*feet, allowed, hit.fraction);
        feet->y = PLAZA_MAX(feet->y, park->info.min.y);
        if (!blocked) return allowed.y != delta.y;
        if (fabsf(hit.normal.y) >= STANDABLE) return true;
        delta = along_plane(vec3_scale(allowed, 1 - hit.fraction), hit.normal);
    }
    return true;
}

/* Restores the skin, which rounding wears away, and which a place chosen by someone else may lack. */
static plaza_vec3 push_out(const plaza_park *park, plaza_vec3 feet) {
    plaza_vec3 normal;
    float depth = plaza_world_penetration(park->world, padded(park), padded_feet(feet), &normal);
    if (depth < PLAZA_SKIN / 2) return feet;
    plaza_vec3 delta = within_boundary(park, feet, vec3_scale(normal, PLAZA_MIN(depth, PLAZA_SKIN)));
    plaza_hit hit;
    plaza_world_cast(park->world, padded(park), padded_feet(feet), delta, &hit);
    return vec3_add_scaled(feet, delta, hit.fraction);
}

plaza_vec3 plaza_controller_slide(const plaza_park *park, plaza_vec3 feet, plaza_vec3 delta) {
    feet = walk(park, feet, vec3_flat(delta));
    if (delta.y != 0) rise(park, &feet, delta.y);
    return feet;
}

void plaza_controller_step(plaza_controller *controller, const plaza_park *park, plaza_vec3 velocity, bool jump,
                           float seconds) {
    if (seconds <= 0) return;
    plaza_vec3 stride = vec3_scale(vec3_limit(vec3_flat(velocity), park->info.max_speed), seconds);
    controller->position = walk(park, push_out(park, controller->position), stride);

    if (jump && controller->grounded) controller->vertical_speed = sqrtf(2 * PLAZA_GRAVITY * park->info.jump_height);
    float before = controller->vertical_speed, after = fmaxf(before - PLAZA_GRAVITY * seconds, -TERMINAL_SPEED);
    float height = (before + after) / 2 * seconds; /* Exact for a parabola, so a jump is the same at any frame rate. */
    bool stopped = rise(park, &controller->position, height);
    controller->vertical_speed = stopped ? 0 : after;
    controller->grounded = stopped && height < 0;
}
