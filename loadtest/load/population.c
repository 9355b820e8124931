#include "loadtest/load/population.h"

#include "sim/base/alloc.h"

enum {
    WARDROBE = 12, /* Items to choose from for each slot. */
    IDLE_ONE_IN = 10,
    PLAYERS_ONE_IN = 10, /* At the fair, of each kind. */
    LOCATING_US = 100000,
};
#define HOTSPOT_SIDE 30.0F
#define CRUSH_SIDE 2.0F
#define AUDIENCE_PER_M2 2.0F
#define STAGE_DEPTH 6.0F
#define STAGE_GAP 2.0F

bool plaza_population_init(plaza_population *population, const plaza_plan *plan, const plaza_trace *trace) {
    *population = (plaza_population){
        .plan = plan, .trace = trace, .lock = PTHREAD_MUTEX_INITIALIZER, .capacity = plan->clients + trace->count};
    if (plan->scenario == PLAZA_CHURN) population->capacity += plan->clients / 4 + 16;
    population->people = plaza_alloc(NULL, population->capacity, sizeof *population->people);
    population->chains = plaza_alloc(NULL, population->capacity, sizeof(void *));
    population->walks = plaza_alloc(NULL, population->capacity, PLAZA_WALK_MEMORY * sizeof *population->walks);
    return population->people && population->chains && population->walks;
}

void plaza_population_release(plaza_population *population) {
    plaza_free(NULL, population->people);
    plaza_free(NULL, population->chains);
    plaza_free(NULL, population->walks);
}

/* The hash chain's pointer to this avatar's person, or the NULL that ends the chain. */
static plaza_person **entry_of(const plaza_population *population, uint64_t room, plaza_avatar_id avatar) {
    plaza_person **entry = &population->chains[(avatar + room) % population->capacity];
    while (*entry && ((*entry)->avatar != avatar || (*entry)->room != room)) entry = &(*entry)->next_in_chain;
    return entry;
}

plaza_person *plaza_population_find(const plaza_population *population, uint64_t room, plaza_avatar_id avatar) {
    return *entry_of(population, room, avatar);
}

static void unlink_person(const plaza_population *population, plaza_person *person) {
    if (person->avatar) *entry_of(population, person->room, person->avatar) = person->next_in_chain;
    person->avatar = 0;
    person->next_in_chain = NULL;
}

static void dress(const plaza_population *population, const plaza_person *person, plaza_profile *profile) {
    static const char *const slots[PLAZA_PERSON_OUTFIT_SLOTS] = {"hair", "face", "top", "bottom", "shoes", "extra"};
    plaza_random random = {(uint64_t)population->plan->seed << 32 | person->serial};
    *profile = (plaza_profile){0};
    snprintf(profile->name, sizeof profile->name, "%s", person->name);
    for (size_t i = 0; i < PLAZA_PERSON_OUTFIT_SLOTS; i++) {
        snprintf(profile->outfit[i], sizeof profile->outfit[i], "outfits/%s/%02u", slots[i],
                 plaza_random_below(&random, WARDROBE));
    }
}

/* Reuses the record that has been free longest, which under churn is for over ten seconds. */
plaza_person *plaza_population_add(plaza_population *population, plaza_profile *profile) {
    plaza_person *person = &population->people[population->serials % population->capacity];
    for (uint32_t i = 0; population->serials >= population->capacity && i < population->capacity; i++) {
        if (!population->people[i].active && (person->active || population->people[i].left_us < person->left_us)) {
            person = &population->people[i];
        }
    }
    unlink_person(population, person);
    *person = (plaza_person){
        .serial = ++population->serials, .active = true, .entered_us = PLAZA_NEVER, .left_us = PLAZA_NEVER};
    person->route.walk = &population->walks[(person - population->people) * PLAZA_WALK_MEMORY];
    snprintf(person->name, sizeof person->name, "guest%07u", person->serial % 10000000);
    if (plaza_person_performs(population, person)) snprintf(person->name, sizeof person->name, "performer001");
    person->fairgoer.role = PLAZA_MIN(person->serial % PLAYERS_ONE_IN, PLAZA_FAIR_STROLLER);
    person->fairgoer.random.state = (uint64_t)population->plan->seed << 40 ^ person->serial;
    dress(population, person, profile);
    population->tally.active++;
    return person;
}

static plaza_status check_trace(const plaza_population *population, const plaza_park *park, plaza_error *error) {
    if (population->trace->count && !park->info.enter_anywhere) {
        return PLAZA_FAIL(error, PLAZA_ERR_CONFIG, "a trace needs a park with \"enter_anywhere\", which \"%s\" lacks",
                          park->info.name);
    }
    for (uint32_t i = 0; i < population->trace->count; i++) {
        const plaza_traced *traced = &population->trace->people[i];
        for (const plaza_waypoint *point = traced->waypoints; point < traced->waypoints + traced->count; point++) {
            plaza_vec3 at = point->position;
            if (plaza_park_has_room(park, at)) continue;
            return PLAZA_FAIL(
                error, PLAZA_ERR_CONFIG, "%s: %.2f s into the trace, id %s is at [%g, %g, %g], %s of the park \"%s\"",
                population->plan->trace, (double)point->time_us * 1e-6, traced->id, at.x, at.y, at.z,
                plaza_park_contains(park, at) ? "inside a solid" : "outside the boundary", park->info.name);
        }
    }
    return PLAZA_OK;
}

/* The side of the square in which the scenario gathers people, or 0. */
static float gathering_side(const plaza_plan *plan) {
    switch (plan->scenario) {
    case PLAZA_HOTSPOT: return HOTSPOT_SIDE;
    case PLAZA_CRUSH: return CRUSH_SIDE;
    case PLAZA_CONCERT: return sqrtf((float)plan->clients / AUDIENCE_PER_M2) + STAGE_DEPTH + STAGE_GAP;
    default: return 0;
    }
}

/* The stage takes the square's side of least z, and the audience a smaller square before it. */
static void set_stage(plaza_population *population) {
    plaza_aabb *audience = &population->area;
    plaza_vec3 middle = vec3(aabb_center(*audience).x, audience->min.y, audience->min.z + STAGE_DEPTH / 2);
    population->stage = aabb_around(middle, vec3(fminf(STAGE_DEPTH, aabb_size(*audience).x / 2), 0, STAGE_DEPTH / 2));
    audience->min = vec3_add(audience->min, vec3((STAGE_DEPTH + STAGE_GAP) / 2, 0, STAGE_DEPTH + STAGE_GAP));
    audience->max.x -= (STAGE_DEPTH + STAGE_GAP) / 2;
}

static plaza_status survey(plaza_population *population, const plaza_park *park, plaza_vec3 spawn) {
    population->park = park->info;
    population->area = plaza_whole_ground(park);
    float side = gathering_side(population->plan);
    if (side > 0 && !plaza_find_open_ground(park, spawn, side, &population->area)) {
        return PLAZA_FAIL(&population->fatal, PLAZA_ERR_CONFIG,
                          "the scenario needs %g x %g m of open ground, which \"%s\" lacks", side, side,
                          park->info.name);
    }
    if (population->plan->scenario == PLAZA_CONCERT) set_stage(population);
    if (population->plan->scenario == PLAZA_FAIR) {
        return plaza_fair_map_read(&population->fair, park, &population->fatal);
    }
    return check_trace(population, park, &population->fatal);
}

bool plaza_population_ready(plaza_population *population, plaza_person *person, const plaza_client_info *info,
                            const plaza_park *park, plaza_vec3 spawn, int64_t now_us) {
    if (population->server.avatar == 0) {
        population->server = *info;
        survey(population, park, spawn);
    }
    if (population->fatal.status != PLAZA_OK) return false;
    /* When a room has moved, its ids are given out anew. */
    plaza_person *former = plaza_population_find(population, info->room, info->avatar);
    if (former) unlink_person(population, former);
    *entry_of(population, info->room, info->avatar) = person;
    person->avatar = info->avatar;
    person->room = info->room;
    if (person->moving) {
        person->route.park = park;
        plaza_route_divert(&person->route, spawn, now_us);
    }
    if (person->route.traced || person->moving) return true;

    bool in_pairs = population->plan->scenario == PLAZA_MARKET;
    bool listens = population->plan->scenario == PLAZA_CONCERT;
    bool stands =
        in_pairs || ((listens || population->plan->scenario == PLAZA_IDLE) && person->serial % IDLE_ONE_IN != 1);
    plaza_random seeds = {
        ~((uint64_t)population->plan->seed << 32 | (in_pairs ? (person->serial + 1) / 2 : person->serial))};
    plaza_aabb area = plaza_person_performs(population, person) ? population->stage : population->area;
    bool is_fair = population->plan->scenario == PLAZA_FAIR;
    if (is_fair) area = plaza_fair_start(&population->fair, person->fairgoer.role);
    if (plaza_route_walk(&person->route, park, area, spawn, stands, plaza_random_next(&seeds), now_us)) {
        plaza_vec3 to_stage = vec3_sub(aabb_center(population->stage), person->route.walk->position);
        person->route.wanderer.is_led = is_fair;
        person->route.wanderer.movement = plaza_park_movement(park);
        if (listens) person->route.walk->yaw = atan2f(to_stage.x, to_stage.z);
        return true;
    }
    plaza_error_set(&population->fatal, PLAZA_ERR_CONFIG, "the park \"%s\" has no free ground to walk on",
                    park->info.name);
    return false;
}

void plaza_population_entered(plaza_population *population, plaza_person *person, int64_t now_us) {
    plaza_tally *tally = &population->tally;
    if (person->moving) {
        person->moving = false;
        person->teleported_us = now_us;
        tally->moves++;
        return;
    }
    person->entered_us = now_us;
    tally->joins++;
    tally->inside++;
    tally->peak_inside = PLAZA_MAX(tally->peak_inside, tally->inside);
}

void plaza_population_placed(plaza_population *population, plaza_person *person, int32_t reason, plaza_vec3 position,
                             int64_t now_us) {
    bool teleported =
        reason == PLAZA_PLACED_TELEPORT || reason == PLAZA_PLACED_VENUE_FULL || reason == PLAZA_PLACED_STANCE;
    population->tally.corrections += !teleported;
    if (teleported) person->teleported_us = now_us;
    plaza_route_divert(&person->route, position, now_us);
}

plaza_fair_intent plaza_person_go_on(plaza_person *person, const plaza_fair_sight *sight,
                                     plaza_client_session *session) {
    plaza_fair_intent intent = plaza_fairgoer_think(&person->fairgoer, sight);
    plaza_wandering_bot *wanderer = &person->route.wanderer;
    wanderer->velocity = intent.velocity;
    wanderer->jumps |= intent.jumps;
    wanderer->movement = plaza_client_session_movement(session);
    session->sampler.limits = plaza_limits_of(session->park, &wanderer->movement);
    person->route.rides = session->posture.kind != PLAZA_ON_FOOT;
    if (!person->route.rides || session->now_us - person->located_us < LOCATING_US) return intent;
    /* A rider's path is the server's, so there is no truth to score it against. Its body is scored instead. */
    plaza_vec3 position = sight->feet;
    plaza_fair_locate_rider(sight, &position);
    plaza_route_divert(&person->route, position, session->now_us);
    person->teleported_us = person->located_us = session->now_us;
    return intent;
}

void plaza_population_zone_event(plaza_population *population, plaza_person *person, uint32_t zone, bool entered) {
    uint32_t place = 0;
    while (place < person->zone_count && person->zones[place] != zone) place++;
    population->tally.zone_events++;
    if (entered == (place < person->zone_count) || place == PLAZA_MAX_OVERLAPS) {
        population->tally.unpaired_events++;
    } else if (entered) {
        person->zones[person->zone_count++] = zone;
    } else {
        person->zones[place] = person->zones[--person->zone_count];
    }
}

void plaza_population_count_snapshots(plaza_population *population, plaza_person *person, uint64_t so_far,
                                      int64_t now_us) {
    plaza_tally *tally = &population->tally;
    if (so_far > person->snapshots) {
        if (person->snapshot_us) tally->longest_gap_us = PLAZA_MAX(tally->longest_gap_us, now_us - person->snapshot_us);
        person->snapshot_us = now_us;
        tally->snapshots += so_far - person->snapshots;
    }
    person->snapshots = so_far;
}

plaza_status plaza_population_restarted(plaza_population *population, plaza_person *person, int32_t reason,
                                        plaza_vec3 spawn, int64_t now_us, plaza_error *error) {
    if (reason != PLAZA_RESTART_MOVED && person->entered_us != PLAZA_NEVER) {
        return PLAZA_FAIL(error, PLAZA_ERR_TIMEOUT, "the server lost the session, and began another");
    }
    unlink_person(population, person);
    person->zone_count = 0;
    if (person->entered_us == PLAZA_NEVER || person->moving) return PLAZA_OK;
    person->moving = true;
    float distance = vec3_distance(plaza_route_at(&person->route, now_us).pose.position, spawn);
    population->tally.worst_move_m = fmaxf(population->tally.worst_move_m, distance);
    return PLAZA_OK;
}

static void step_outside(plaza_population *population, plaza_person *person, int64_t time_us) {
    if (person->left_us != PLAZA_NEVER) return;
    person->left_us = time_us;
    population->tally.inside -= person->entered_us != PLAZA_NEVER;
}

void plaza_population_leaving(plaza_population *population, plaza_person *person, int64_t last_pose_us) {
    person->asked_to_leave = true;
    step_outside(population, person, last_pose_us);
}

void plaza_population_ended(plaza_population *population, plaza_person *person, const plaza_error *reason,
                            int64_t now_us) {
    plaza_tally *tally = &population->tally;
    if (!person->asked_to_leave) {
        ++*(person->entered_us == PLAZA_NEVER ? &tally->failed_joins : &tally->disconnects);
        if (tally->first_failure.status == PLAZA_OK) tally->first_failure = *reason;
    } else if (now_us - person->left_us < PLAZA_LEAVE_TIMEOUT_US) {
        /* The server answered the Leave, so it should have sent an exit for every zone. */
        tally->unpaired_events += person->zone_count;
    }
    step_outside(population, person, now_us);
    tally->falls += person->route.wanderer.falls;
    person->active = false;
    tally->active--;
}
