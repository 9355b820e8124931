#include "loadtest/load/observer.h"

#include "client-sdk/core/state.h"
#include "loadtest/load/crowd_score.h"
#include "server/base/ticker.h"
#include "server/replication/packer.h"

enum {
    MAX_DRAWN = 4 * PLAZA_MAX_VISIBLE,
    CROWD_SCORING_US = 370000, /* It does not lock with the maps, so every age of a map is judged. */
};

static plaza_status connect_client(plaza_observer *observer, const plaza_population *population,
                                   const plaza_profile *profile, const plaza_target *target, plaza_error *error) {
    if (!plaza_scorer_init(&observer->scorer, population)) return PLAZA_OUT_OF_MEMORY(error);
    plaza_client_config config;
    plaza_client_config_defaults(&config, sizeof config);
    config.playback = population->plan->playback;
    const char *outfit[PLAZA_PERSON_OUTFIT_SLOTS];
    for (size_t i = 0; i < PLAZA_PERSON_OUTFIT_SLOTS; i++) outfit[i] = profile->outfit[i];

    char ticket[PLAZA_MAX_TICKET + 1];
    plaza_status status = plaza_client_create(&config, NULL, &observer->client, error);
    if (status != PLAZA_OK) return status;
    status = plaza_client_set_profile(observer->client, profile->name, outfit, PLAZA_PERSON_OUTFIT_SLOTS, error);
    uint32_t figures = population->plan->far_crowd ? PLAZA_MIN(2 * population->capacity, PLAZA_FIGURES_MAX) : 0;
    if (status == PLAZA_OK) status = plaza_client_set_far_crowd(observer->client, figures, error);
    if (status == PLAZA_OK) status = plaza_target_mint(target, observer->person->serial, ticket, error);
    if (status == PLAZA_OK) status = plaza_client_set_ticket(observer->client, ticket, error);
    if (status == PLAZA_OK) status = plaza_target_dial(target, &observer->transport, error);
    return status == PLAZA_OK ? plaza_client_connect(observer->client, &observer->transport, error) : status;
}

void plaza_observer_join(plaza_observer *observer, plaza_population *population, const plaza_target *target,
                         const plaza_traced *traced, int64_t offset_us, int64_t now_us) {
    plaza_profile profile;
    *observer = (plaza_observer){.person = plaza_population_add(population, &profile)};
    observer->person->fairgoer.role = observer->person->serial % PLAZA_FAIR_STROLLER; /* They all play. */
    plaza_random phase = {(uint64_t)population->plan->seed << 32 | observer->person->serial};
    observer->next_frame_us = now_us + plaza_random_below(&phase, PLAZA_FRAME_US);
    if (traced) plaza_route_follow(&observer->person->route, traced, offset_us);
    if (connect_client(observer, population, &profile, target, &population->fatal) != PLAZA_OK) {
        plaza_observer_release(observer);
    }
}

void plaza_observer_leave(plaza_observer *observer, plaza_population *population) {
    if (!observer->client || observer->person->asked_to_leave) return;
    plaza_population_leaving(population, observer->person, observer->posed_us);
    plaza_client_disconnect(observer->client);
}

void plaza_observer_release(plaza_observer *observer) {
    plaza_client_destroy(observer->client);
    plaza_scorer_release(&observer->scorer);
    observer->client = NULL;
}

static void move(plaza_observer *observer, plaza_population *population, int64_t now_us) {
    plaza_person *person = observer->person;
    plaza_route *route = &person->route;
    const plaza_traced *traced = route->traced;
    bool inside = person->entered_us != PLAZA_NEVER;
    /* After a room's move, the SDK re-enters by itself. */
    if (person->moving) plaza_population_entered(population, person, now_us);
    if (traced && now_us < route->offset_us + traced->waypoints[0].time_us) return;
    if (traced && inside && now_us > route->offset_us + traced->waypoints[traced->count - 1].time_us) {
        plaza_observer_leave(observer, population);
        return;
    }
    plaza_route_extend(route, now_us, observer->server_offset_us);
    plaza_pose pose = plaza_route_at(route, now_us).pose;
    observer->posed_us = now_us;
    if (inside) {
        if (!route->rides) plaza_client_set_pose(observer->client, &pose, &population->fatal);
    } else if (plaza_client_enter(observer->client, population->park.enter_anywhere ? &pose : NULL,
                                  &population->fatal) == PLAZA_OK) {
        plaza_population_entered(population, person, now_us);
    }
}

/* A deed that the SDK refuses is one that a person would have missed too. */
static void play(plaza_observer *observer, const plaza_population *population) {
    plaza_client *client = observer->client;
    const plaza_fair_sight sight = {&population->fair,
                                    client->loader.park,
                                    &client->play.known,
                                    true,
                                    plaza_client_session_server_us(&client->session),
                                    0,
                                    client->local.pose.position,
                                    client->session.posture,
                                    plaza_play_sender_held(&client->play.sender)};
    plaza_fair_intent intent = plaza_person_go_on(observer->person, &sight, &client->session);
    const plaza_deed *deed = &intent.deed;
    plaza_client_set_controls(client, &intent.controls, NULL);
    if (!intent.has_deed) return;
    switch (deed->kind) {
    case PLAZA_KICK: plaza_client_kick(client, deed->body, deed->velocity, NULL); break;
    case PLAZA_GRAB: plaza_client_grab(client, deed->body, NULL); break;
    case PLAZA_THROW: plaza_client_throw(client, deed->velocity, NULL); break;
    case PLAZA_BOARD: plaza_client_board(client, deed->body, NULL); break;
    default: plaza_client_leave_seat(client, NULL);
    }
}

static plaza_vec3 own_position(const plaza_observer *observer) {
    plaza_pose pose;
    plaza_client_get_pose(observer->client, &pose);
    return pose.position;
}

static void on_ready(plaza_observer *observer, plaza_population *population, const plaza_client_info *info) {
    observer->ready = plaza_population_ready(population, observer->person, info, plaza_client_park(observer->client),
                                             own_position(observer), observer->next_frame_us + 1000);
}

static void end(plaza_observer *observer, plaza_population *population, const plaza_error *reason, int64_t now_us) {
    plaza_population_ended(population, observer->person, reason, now_us);
    plaza_observer_release(observer);
}

static void poll_events(plaza_observer *observer, plaza_population *population, const plaza_client_info *info,
                        int64_t now_us) {
    plaza_event event;
    plaza_error reason;
    while (observer->client && plaza_client_poll(observer->client, &event, sizeof event)) {
        switch (event.kind) {
        case PLAZA_EVENT_PARK_COMPLETE: on_ready(observer, population, info); break;
        case PLAZA_EVENT_PLACED:
            plaza_population_placed(population, observer->person, event.reason, own_position(observer), now_us);
            break;
        case PLAZA_EVENT_ZONE_ENTERED:
        case PLAZA_EVENT_ZONE_EXITED:
            /* An exit that the SDK had to make up is not one that the server sent. */
            if (event.reason == PLAZA_ZONE_CONNECTION_LOST) break;
            plaza_population_zone_event(population, observer->person, event.fixture,
                                        event.kind == PLAZA_EVENT_ZONE_ENTERED);
            break;
        case PLAZA_EVENT_INTERRUPTED: population->tally.interruptions++; break;
        case PLAZA_EVENT_RESTARTED:
            observer->ready = false;
            if (plaza_population_restarted(population, observer->person, event.reason, own_position(observer), now_us,
                                           &reason) != PLAZA_OK) {
                end(observer, population, &reason, now_us);
            }
            break;
        case PLAZA_EVENT_DISCONNECTED:
            end(observer, population, plaza_client_disconnect_reason(observer->client), now_us);
            break;
        default: break;
        }
    }
}

static void score_crowd(plaza_observer *observer, plaza_population *population, plaza_score *score,
                        const plaza_drawing *drawing) {
    const plaza_client_far_crowd *crowd = &observer->client->far_crowd; /* No host needs its count of bytes. */
    uint64_t bytes = crowd->received_bytes + crowd->received_maps * PLAZA_DATAGRAM_OVERHEAD;
    if (observer->crowd_scored_us) {
        score->crowd_bytes.part += (double)(bytes - observer->crowd_bytes);
        score->crowd_bytes.whole += plaza_seconds(drawing->now_us - observer->crowd_scored_us);
    }
    observer->crowd_bytes = bytes;
    observer->crowd_scored_us = drawing->now_us;
    if (!plaza_score_crowd(score, population, drawing)) (void)PLAZA_OUT_OF_MEMORY(&population->fatal);
}

void plaza_observer_step(plaza_observer *observer, plaza_population *population, const plaza_body_truth *truth,
                         plaza_score *score, int64_t now_us) {
    if (observer->client && population->plan->websocket) observer->transport.flush(observer->transport.context);
    if (!observer->client || now_us < observer->next_frame_us) return;
    observer->next_frame_us += ((now_us - observer->next_frame_us) / PLAZA_FRAME_US + 1) * PLAZA_FRAME_US;
    if (observer->ready && !observer->person->asked_to_leave) move(observer, population, now_us);
    int64_t start_us = plaza_now_us();
    plaza_client_update(observer->client, now_us);
    score->update_us =
        (plaza_ratio){score->update_us.part + (double)(plaza_now_us() - start_us), score->update_us.whole + 1};
    plaza_client_info info;
    plaza_client_get_info(observer->client, &info, sizeof info);
    observer->server_offset_us = info.server_time_us - now_us;
    plaza_population_count_snapshots(population, observer->person, info.snapshots, now_us);
    poll_events(observer, population, &info, now_us);
    if (!observer->client || info.state != PLAZA_CLIENT_INSIDE) return;

    plaza_avatar avatars[MAX_DRAWN];
    uint32_t count = plaza_client_get_avatars(observer->client, avatars, MAX_DRAWN, sizeof *avatars);
    plaza_drawing drawing = {observer->client, observer->person,          avatars, PLAZA_MIN(count, MAX_DRAWN),
                             now_us,           observer->server_offset_us};
    plaza_score_bodies(score, &observer->body_scorer, truth, &drawing);
    if (population->plan->scenario == PLAZA_FAIR && observer->ready) play(observer, population);
    plaza_score_frame(score, &observer->scorer, population, &drawing);
    if (population->plan->far_crowd && now_us - observer->crowd_scored_us >= CROWD_SCORING_US) {
        score_crowd(observer, population, score, &drawing);
    }
}
