#include "client-sdk/core/bodies.h"

enum { LONGEST_TRIP_US = 600000, TRIP_DECAY = 100 };
#define PLAYING_GAP 2.5F
#define PLAYING_SECONDS 0.6F

/* The root of someone who is down is no body to the host. */
static void report(plaza_client_play *play, plaza_known_body *body, bool is_there) {
    if (body->view.is_reported == is_there) return;
    body->view.is_reported = is_there;
    body->view.has_jumped |= is_there;
    if (body->spec.form == PLAZA_PERSON_FORM) return;
    plaza_events_push(play->events, (plaza_event){is_there ? PLAZA_EVENT_BODY_ADDED : PLAZA_EVENT_BODY_REMOVED,
                                                  body->fate == PLAZA__BODY__FATE__BROKEN, body->id,
                                                  .time_us = play->session->now_us});
}

static void forget(void *context, plaza_known_body *body) {
    plaza_client_play *play = context;
    report(play, body, false);
    if (play->prediction) plaza_prediction_forget(play->prediction, body);
    body->id = 0;
}

void plaza_client_play_init(plaza_client_play *play, const plaza_allocator *allocator, plaza_client_session *session,
                            plaza_events *events) {
    *play = (plaza_client_play){events, session, .known = {allocator, forget, .context = play}};
}

void plaza_client_play_clear(plaza_client_play *play, plaza_park *park) {
    FOR_EACH_KNOWN_BODY(body, &play->known) report(play, body, false);
    plaza_proxies_clear(&play->proxies, park);
    plaza_prediction_destroy(play->prediction);
    plaza_known_bodies_clear(&play->known);
    plaza_client_play_init(play, play->known.allocator, play->session, play->events);
}

/* ---- What arrives */

plaza_status plaza_client_play_take_news(plaza_client_play *play, const Plaza__Bodies *news, plaza_error *error) {
    plaza_status status = plaza_known_bodies_take_news(&play->known, news, error);
    if (status != PLAZA_OK) return status;
    if (plaza_play_sender_hear(&play->sender, news) && play->prediction) play->prediction->is_outdated = true;
    /* A stall says nothing about the trips to come, so one message raises the peak only so much. */
    int64_t now_us = plaza_client_session_server_us(play->session), trip_us = now_us - plaza_step_us(news->step);
    int64_t least_us = play->trip_us - (now_us - play->trip_noted_us) / TRIP_DECAY;
    trip_us = PLAZA_MIN(trip_us, PLAZA_MAX(play->trip_us, play->session->clock.round_trip_us / 2) + PLAZA_TICK_US);
    play->trip_us = plaza_clamp(PLAZA_MAX(trip_us, least_us), 0, LONGEST_TRIP_US);
    play->trip_noted_us = now_us;
    return PLAZA_OK;
}

void plaza_client_play_take_changes(plaza_client_play *play, const Plaza__Changes *changes) {
    if (!play->prediction) return;
    plaza_park_scene *scene = &play->prediction->field.scene;
    for (size_t i = 0; i < changes->n_fixtures; i++) {
        plaza_park_scene_update_fixture(scene, play->session->park, changes->fixtures[i]->index, NULL);
    }
    for (size_t i = 0; i < changes->n_schedules; i++) {
        plaza_park_scene_update_platform(scene, play->session->park, changes->schedules[i]->platform);
    }
}

/* ---- An update */

const plaza_known_body *plaza_client_play_mount(const plaza_client_play *play, const plaza_posture *posture) {
    const plaza_known_body *body = posture->kind ? plaza_known_body_find(&play->known, posture->target) : NULL;
    return body && body->view.has_begun && !body->view.is_stale ? body : NULL;
}

static plaza_body_frame frame_of(const plaza_client_play *play, const plaza_remote_avatars *remotes, plaza_vec3 feet) {
    const plaza_client_session *session = play->session;
    const plaza_known_body *mount = plaza_client_play_mount(play, &session->posture);
    bool drives = mount && mount->spec.form == PLAZA_KART_FORM && session->posture.seat == 0;
    return (plaza_body_frame){session,
                              remotes,
                              &play->sender,
                              play->prediction,
                              plaza_client_session_server_us(session),
                              PLAZA_MAX(play->trip_us, session->clock.round_trip_us / 2),
                              feet,
                              plaza_play_sender_held(&play->sender),
                              drives ? mount->id : 0,
                              session->posture.kind == PLAZA_ON_FOOT};
}

static plaza_walk walk_of(plaza_client_play *play, const plaza_local_avatar *local, bool was_placed) {
    plaza_walk walk = {local->pose.position, .yaw = local->pose.yaw};
    float seconds = plaza_seconds(play->session->elapsed_us);
    if (!was_placed && seconds > 0) walk.velocity = vec3_scale(vec3_sub(walk.feet, play->last_feet), 1 / seconds);
    walk.wanted =
        vec3_limit(vec3_flat(local->follows_input ? local->input.velocity : walk.velocity), local->movement.max_speed);
    if (local->follows_input) walk.wanted = vec3_add(walk.wanted, vec3_flat(local->controller.carried));
    play->last_feet = walk.feet;
    return walk;
}

/* A client that cannot build the scene still shows every body, only without foresight. */
static void prepare_prediction(plaza_client_play *play) {
    const plaza_park *park = play->session->park;
    if (play->prediction || play->cannot_predict || !play->known.used || park->info.missing_meshes) return;
    play->cannot_predict = plaza_prediction_create(park, play->known.allocator, &play->prediction, NULL) != PLAZA_OK;
}

void plaza_client_play_predict(plaza_client_play *play, const plaza_remote_avatars *remotes,
                               const plaza_local_avatar *local, bool was_placed) {
    const plaza_park *park = play->session->park;
    prepare_prediction(play);
    plaza_body_frame frame = frame_of(play, remotes, local->pose.position);
    plaza_walk walk = walk_of(play, local, was_placed);
    bool plays = frame.held || frame.driven || play->sender.deed_count;
    FOR_EACH_KNOWN_BODY(body, &play->known) {
        if (play->prediction && !body->view.is_adopted) plaza_prediction_adopt(play->prediction, park, body);
        body->view.is_adopted = play->prediction != NULL;
        plaza_body_timing_claim(&frame, body);
        plays |= frame.is_on_foot && body->view.has_begun &&
                 body->view.gap < PLAYING_GAP + PLAYING_SECONDS * vec3_length(body->view.exact.velocity);
    }
    if (!frame.is_on_foot) walk = (plaza_walk){0};
    plaza_play_sender_advance(&play->sender, play->session, plays ? &walk : NULL,
                              frame.driven ? &play->controls : NULL);
    if (!play->prediction) return;
    const plaza_predicted_player player = {&play->sender, frame.is_on_foot,
                                           local->movement.scale > 0 ? local->movement.scale : 1, frame.driven};
    plaza_prediction_advance(play->prediction, park, &play->known, &player, frame.now_us);
}

static void ride(const plaza_client_play *play, const plaza_posture *posture, plaza_pose *pose) {
    const plaza_known_body *mount = plaza_client_play_mount(play, posture);
    if (!mount) return;
    plaza_pose seat = plaza_key_rider(&mount->view.drawn, &mount->spec, &mount->extent, posture->seat);
    *pose = (plaza_pose){seat.position, seat.yaw, .user = pose->user};
}

static void report_stance(plaza_client_play *play, plaza_id avatar, plaza_stance_kind kind,
                          plaza_stance_kind *reported) {
    if (kind == *reported) return;
    *reported = kind;
    plaza_events_push(play->events, (plaza_event){PLAZA_EVENT_STANCE_CHANGED, (int32_t)kind, avatar,
                                                  .time_us = play->session->now_us});
}

/* Someone's posture changes when their path is shown to reach that moment, which is marked by a teleport. */
static void show_rider(plaza_client_play *play, plaza_remote_avatar *remote) {
    const plaza_posture *known = &remote->appearance.posture;
    if (remote->playback.shown_us >= known->since_ms * 1000) remote->posture = *known;
    report_stance(play, remote->avatar.id, remote->posture.kind, &remote->reported_stance);
    if (!plaza_client_play_mount(play, &remote->posture)) return;
    ride(play, &remote->posture, &remote->avatar.pose);
    remote->avatar.velocity = vec3(0, 0, 0);
    remote->avatar.source_time_us =
        plaza_client_play_mount(play, &remote->posture)->view.shown_us - play->session->clock.offset_us;
}

void plaza_client_play_show(plaza_client_play *play, plaza_park *park, plaza_remote_avatars *remotes,
                            plaza_local_avatar *local) {
    const plaza_client_session *session = play->session;
    plaza_body_frame frame = frame_of(play, remotes, local->pose.position);
    FOR_EACH_KNOWN_BODY(body, &play->known) {
        plaza_body_timing_show(&frame, body);
        if (body->fate != PLAZA__BODY__FATE__HERE &&
            (body->view.shown_us >= plaza_step_us(body->gone_step) || body->view.is_stale)) {
            forget(play, body);
        } else if (body->view.shown_us >= plaza_step_us(body->keys->step)) {
            report(play, body, true);
        }
    }
    for (uint32_t i = 0; i < remotes->count; i++) {
        plaza_remote_avatar *remote = remotes->list[i];
        if (remote->playback.shown && (remote->appearance.posture.kind || remote->posture.kind)) {
            show_rider(play, remote);
        }
    }
    ride(play, &session->posture, &local->pose);
    report_stance(play, session->params.avatar, session->posture.kind, &play->reported_stance);
    if (play->prediction) {
        plaza_proxies_update(&play->proxies, park, &play->known, &play->prediction->field, frame.held);
    }
}
