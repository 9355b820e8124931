/* The functions of <plaza/play.h>. */
#include <assert.h>

#include "client-sdk/core/state.h"
#include "sim/base/alloc.h"
#include "sim/play/triangles.h"

static_assert(sizeof(plaza_shown_body) == 80 && sizeof(plaza_body_info) == 216 && sizeof(plaza_stance) == 56,
              "bindings depend on these layouts");
static_assert((int)PLAZA_FORM_KART == PLAZA_KART_FORM && (int)PLAZA_FORM_PARK == PLAZA_PARK_FORM &&
                  (int)PLAZA_CAN_CARRY == PLAZA_MAY_CARRY && (int)PLAZA_CAN_BOARD == PLAZA_MAY_BOARD &&
                  (int)PLAZA_STANCE_SEATED == PLAZA_SEATED && (int)PLAZA_STANCE_DOWN == PLAZA_KNOCKED_DOWN,
              "the public values are the protocol's");

enum {
    DEED_CLAIM_US = 1000000
}; /* After the server's answer, what the avatar has moved stays predicted for so long. */

static bool is_shown(const plaza_known_body *body) {
    return body && body->view.is_reported && !body->view.is_stale && body->spec.form != PLAZA_PERSON_FORM;
}

static plaza_known_body *find_shown(const plaza_client *client, plaza_id id) {
    plaza_known_body *body = plaza_known_body_find(&client->play.known, id);
    return is_shown(body) ? body : NULL;
}

/* ---- Drawing */

static void write_body(const plaza_client *client, const plaza_known_body *body, void *out, uint32_t size) {
    const plaza_body_view *view = &body->view;
    plaza_kart_state kart = body->kart;
    if (view->is_predicted && view->mirror && body->spec.form == PLAZA_KART_FORM) {
        kart = plaza_playfield_read_kart(&client->play.prediction->field, view->own);
    }
    const plaza_shown_body shown = {body->id,
                                    view->shown_us - client->session.clock.offset_us,
                                    plaza_key_point(&view->drawn, &body->extent, vec3(0, 0, 0)),
                                    view->drawn.rotation,
                                    view->drawn.velocity,
                                    view->drawn.spin,
                                    plaza_kart_steer(&kart),
                                    view->correction,
                                    (view->drawn.is_asleep ? PLAZA_SHOWN_ASLEEP : 0U) |
                                        (view->is_returning ? PLAZA_SHOWN_PREDICTED : 0U) |
                                        (view->has_jumped ? PLAZA_SHOWN_JUMPED : 0U)};
    plaza_copy_struct(out, size, &shown, sizeof shown);
}

uint32_t plaza_client_get_bodies(const plaza_client *client, plaza_shown_body *bodies, uint32_t capacity,
                                 uint32_t size) {
    uint32_t count = 0;
    FOR_EACH_KNOWN_BODY(body, &client->play.known) {
        if (is_shown(body) && count++ < capacity) {
            write_body(client, body, (char *)bodies + (size_t)(count - 1) * size, size);
        }
    }
    return count;
}

int32_t plaza_client_get_body(const plaza_client *client, plaza_id id, plaza_shown_body *body, uint32_t size) {
    const plaza_known_body *found = find_shown(client, id);
    if (found) write_body(client, found, body, size);
    return found != NULL;
}

/* The client knows of its own hands before any Post says so. */
static plaza_id holder_of(const plaza_client *client, const plaza_known_body *body) {
    if (body->id == plaza_play_sender_held(&client->play.sender)) return client->avatar;
    return body->holder == client->avatar ? 0 : body->holder;
}

int32_t plaza_client_get_body_info(const plaza_client *client, plaza_id id, plaza_body_info *info, uint32_t size) {
    const plaza_known_body *body = plaza_known_body_find(&client->play.known, id);
    if (!body || !body->view.is_reported) return 0;
    plaza_body_info whole = {.holder = holder_of(client, body),
                             body->extent.bounds.min,
                             body->extent.bounds.max,
                             isinf(body->extent.mass) ? 0 : body->extent.mass,
                             body->spec.piece ? PLAZA_FORM_PIECE : body->spec.form,
                             body->spec.traits,
                             body->spec.seat_count,
                             body->seats_taken};
    memcpy(whole.name, body->name, sizeof whole.name);
    memcpy(whole.model, body->model, sizeof whole.model);
    plaza_copy_struct(info, size, &whole, sizeof whole);
    return 1;
}

uint32_t plaza_client_get_body_triangles(const plaza_client *client, plaza_id id, plaza_vec3 *corners,
                                         uint32_t capacity) {
    const plaza_known_body *body = plaza_known_body_find(&client->play.known, id);
    if (!body || !body->view.own) return 0;
    return plaza_shape_triangles(plaza_playfield_shape(&client->play.prediction->field, body->view.own), corners,
                                 capacity);
}

/* ---- Playing */

static bool is_free_for(const plaza_client *client, const plaza_known_body *body, uint32_t uses) {
    if (body->seats_taken == (1U << body->spec.seat_count) - 1) uses &= ~(uint32_t)PLAZA_CAN_BOARD;
    /* Someone else's kick has been heard of, and is about to be shown. */
    if (body->view.yielded_step == body->mover.step && body->view.shown_us < plaza_step_us(body->mover.step)) {
        uses &= PLAZA_CAN_BOARD;
    }
    return (body->spec.traits & uses) && !holder_of(client, body) && body->fate == PLAZA__BODY__FATE__HERE;
}

static float gap_to(const plaza_client *client, const plaza_known_body *body) {
    return plaza_key_gap(&body->view.drawn, &body->extent, client->loader.park, client->local.pose.position);
}

static float reach_of(const plaza_client *client) {
    return PLAZA_BODY_REACH * fmaxf(client->local.movement.scale, 1);
}

plaza_id plaza_client_body_in_reach(const plaza_client *client, uint32_t uses) {
    plaza_id nearest = 0;
    float least = client->session.posture.kind ? -INFINITY : reach_of(client);
    FOR_EACH_KNOWN_BODY(body, &client->play.known) {
        if (!is_shown(body) || !is_free_for(client, body, uses) || !(gap_to(client, body) <= least)) continue;
        nearest = body->id;
        least = gap_to(client, body);
    }
    return nearest;
}

static plaza_status add_deed(plaza_client *client, plaza_deed deed, plaza_error *error) {
    if (!isfinite(vec3_length(deed.velocity))) {
        return PLAZA_FAIL(error, PLAZA_ERR_ARGUMENT, "the velocity is not finite");
    }
    deed.velocity = vec3_limit(deed.velocity, PLAZA_KICK_SPEED);
    if (!plaza_play_sender_add(&client->play.sender, deed)) {
        return PLAZA_FAIL(error, PLAZA_ERR_LIMIT, "the server has yet to answer %d kicks, grabs and the like",
                          PLAZA_MOST_DEEDS);
    }
    plaza_known_body *body = deed.kind <= PLAZA_THROW ? plaza_known_body_find(&client->play.known, deed.body) : NULL;
    if (!body) return PLAZA_OK;
    body->view.claimed_until_us =
        plaza_client_session_server_us(&client->session) + client->session.clock.round_trip_us + DEED_CLAIM_US;
    body->view.is_hurried = true;
    return PLAZA_OK;
}

static plaza_status use_body(plaza_client *client, plaza_deed deed, uint32_t use, const char *verb,
                             plaza_error *error) {
    const plaza_known_body *body = client->session.state == PLAZA_CLIENT_INSIDE ? find_shown(client, deed.body) : NULL;
    if (!body) return PLAZA_FAIL(error, PLAZA_ERR_STALE_ID, "no body with that id is shown");
    if (client->session.posture.kind) return PLAZA_FAIL(error, PLAZA_ERR_STATE, "the avatar is not on foot");
    if (!(body->spec.traits & use)) return PLAZA_FAIL(error, PLAZA_ERR_REFUSED, "nobody may %s that body", verb);
    if (!is_free_for(client, body, use)) return PLAZA_FAIL(error, PLAZA_ERR_CONFLICT, "that body is taken");
    if (gap_to(client, body) > reach_of(client)) {
        return PLAZA_FAIL(error, PLAZA_ERR_OUT_OF_REACH, "that body is out of reach");
    }
    return add_deed(client, deed, error);
}

plaza_status plaza_client_kick(plaza_client *client, plaza_id body, plaza_vec3 velocity, plaza_error *error) {
    return use_body(client, (plaza_deed){.kind = PLAZA_KICK, .body = body, .velocity = velocity}, PLAZA_CAN_KICK,
                    "kick", error);
}

plaza_status plaza_client_grab(plaza_client *client, plaza_id body, plaza_error *error) {
    return use_body(client, (plaza_deed){.kind = PLAZA_GRAB, .body = body}, PLAZA_CAN_CARRY, "carry", error);
}

plaza_status plaza_client_board(plaza_client *client, plaza_id body, plaza_error *error) {
    return use_body(client, (plaza_deed){.kind = PLAZA_BOARD, .body = body}, PLAZA_CAN_BOARD, "board", error);
}

plaza_status plaza_client_throw(plaza_client *client, plaza_vec3 velocity, plaza_error *error) {
    plaza_id held = plaza_play_sender_held(&client->play.sender);
    if (!held) return PLAZA_FAIL(error, PLAZA_ERR_STATE, "the avatar holds nothing");
    return add_deed(client, (plaza_deed){.kind = PLAZA_THROW, .body = held, .velocity = velocity}, error);
}

plaza_status plaza_client_leave_seat(plaza_client *client, plaza_error *error) {
    if (client->session.state != PLAZA_CLIENT_INSIDE || client->session.posture.kind != PLAZA_SEATED) {
        return PLAZA_FAIL(error, PLAZA_ERR_STATE, "the avatar is not seated");
    }
    return add_deed(client, (plaza_deed){.kind = PLAZA_ALIGHT}, error);
}

plaza_status plaza_client_set_controls(plaza_client *client, const plaza_vehicle_input *controls, plaza_error *error) {
    if (!isfinite(controls->throttle + controls->steer + controls->brake + controls->handbrake)) {
        return PLAZA_FAIL(error, PLAZA_ERR_ARGUMENT, "the controls are not finite");
    }
    client->play.controls = *controls;
    return PLAZA_OK;
}

/* ---- Stances */

int32_t plaza_client_get_stance(const plaza_client *client, plaza_avatar_id id, plaza_stance *stance, uint32_t size) {
    const plaza_remote_avatar *remote = plaza_remote_avatars_find(&client->remotes, id);
    if (!remote && (id != client->avatar || client->session.state < PLAZA_CLIENT_READY)) return 0;
    const plaza_posture *posture = remote ? &remote->posture : &client->session.posture;
    const plaza_pose *pose = remote ? &remote->avatar.pose : &client->local.pose;
    const plaza_known_body *mount = plaza_client_play_mount(&client->play, posture);
    float scale = remote ? remote->appearance.scale : client->local.movement.scale;
    plaza_stance whole = {.seat_of = posture->kind == PLAZA_SEATED ? posture->target : 0,
                          .root =
                              mount && posture->kind == PLAZA_KNOCKED_DOWN ? mount->view.drawn.center : pose->position,
                          .rotation = mount ? mount->view.drawn.rotation : quat_about(vec3(0, 1, 0), pose->yaw),
                          .scale = scale > 0 ? scale : 1,
                          .kind = posture->kind,
                          .seat = posture->seat};
    FOR_EACH_KNOWN_BODY(body, &client->play.known) {
        if (holder_of(client, body) == id && is_shown(body)) whole.held = body->id;
    }
    plaza_copy_struct(stance, size, &whole, sizeof whole);
    return 1;
}
