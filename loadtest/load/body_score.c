#include "loadtest/load/body_score.h"

#include <errno.h>
#include <stdlib.h>

#include "client-sdk/core/state.h"
#include "sim/base/alloc.h"

enum { KEPT_STEPS = 128, REST_US = 2000000, MEETING_US = 1000000, LONGEST_GAP_US = 2000000 };
enum { STEP, BODY, X, Y, Z, YAW, ASLEEP, JUMPS, KICKER, KICKED, COLUMNS };
#define NEAR 15.0F
#define TOUCHING 0.1F

typedef struct true_place {
    int64_t step;
    plaza_vec3 position;
    float yaw;
    bool is_asleep;
    uint8_t jumps;
} true_place;

typedef struct plaza_true_body {
    plaza_id id;
    true_place latest, places[KEPT_STEPS];
} true_body;

/* ---- The trace */

plaza_status plaza_body_truth_open(plaza_body_truth *truth, const char *path, plaza_error *error) {
    truth->file = fopen(path, "re");
    return truth->file ? PLAZA_OK : PLAZA_FAIL(error, PLAZA_ERR_FILE, "%s: %s", path, strerror(errno));
}

void plaza_body_truth_close(plaza_body_truth *truth) {
    if (truth->file) fclose(truth->file);
    for (size_t slot = 0; slot < PLAZA_BODY_SLOTS; slot++) plaza_free(NULL, truth->bodies[slot]);
}

static bool take_row(plaza_body_truth *truth, plaza_score *score, const long long row[COLUMNS]) {
    plaza_id id = (plaza_id)row[BODY];
    true_body **entry = &truth->bodies[plaza_body_slot(id)],
              *body = *entry = *entry ? *entry : plaza_alloc(NULL, 1, sizeof *body);
    if (!body) return false;
    if (body->id != id) *body = (true_body){.id = id};
    body->latest = body->places[row[STEP] % KEPT_STEPS] =
        (true_place){row[STEP], vec3_scale(vec3((float)row[X], (float)row[Y], (float)row[Z]), 0.001F),
                     (float)row[YAW] / 1000, row[ASLEEP], (uint8_t)row[JUMPS]};
    score->bodies_awake.part += !row[ASLEEP];
    score->bodies_awake.whole += truth->step ? (double)(row[STEP] - truth->step) : 1;
    truth->step = row[STEP];
    if (row[KICKER]) {
        truth->kicks[truth->kick_count++ % PLAZA_OPEN_KICKS] =
            (struct plaza_true_kick){id, (plaza_id)row[KICKER], row[STEP], row[KICKED] * 1000};
    }
    return true;
}

plaza_status plaza_body_truth_follow(plaza_body_truth *truth, plaza_score *score, plaza_error *error) {
    if (!truth->file) return PLAZA_OK;
    clearerr(truth->file);
    for (char line[256]; fgets(line, sizeof line, truth->file);) {
        if (!strchr(line, '\n')) { /* The server is in the middle of it. */
            fseek(truth->file, -(long)strlen(line), SEEK_CUR);
            break;
        }
        long long row[COLUMNS];
        char *at = line;
        for (size_t i = 0; i < COLUMNS; i++) row[i] = strtoll(at + (i > 0), &at, 10);
        if (row[STEP] > 0 && !take_row(truth, score, row)) return PLAZA_OUT_OF_MEMORY(error);
    }
    return PLAZA_OK;
}

static const true_body *find_true(const plaza_body_truth *truth, plaza_id id) {
    const true_body *body = truth->bodies[plaza_body_slot(id)];
    return body && body->id == id ? body : NULL;
}

/* ---- Places */

static void judge_place(plaza_score *score, const true_body *body, const plaza_shown_body *shown, float distance,
                        const plaza_drawing *drawing, float view_radius) {
    int64_t now_us = drawing->now_us + drawing->server_offset_us,
            shown_us = shown->source_time_us + drawing->server_offset_us;
    if (shown->flags & PLAZA_SHOWN_PREDICTED) return;
    if (body->latest.is_asleep && now_us - plaza_step_us(body->latest.step) >= REST_US && distance <= view_radius) {
        score->body_rest_error_cm =
            fmax(score->body_rest_error_cm, 100 * vec3_distance(shown->position, body->latest.position));
        score->bodies_at_rest++;
    }
    int64_t step = plaza_step_at(shown_us);
    const true_place *from = &body->places[step % KEPT_STEPS], *to = &body->places[(step + 1) % KEPT_STEPS];
    if (distance > NEAR || from->step != step || to->step != step + 1 || to->is_asleep || from->jumps != to->jumps) {
        return;
    }
    plaza_vec3 truth =
        vec3_lerp(from->position, to->position, plaza_seconds(shown_us - plaza_step_us(step)) * PLAZA_STEP_HZ);
    plaza_histogram_add(&score->body_error_cm, 100 * vec3_distance(shown->position, truth));
}

/* ---- Driving */

/* Whether two bodies' bounds touch, seen from above. */
static bool touch(const plaza_aabb bounds[2], const plaza_vec3 positions[2], const float yaws[2]) {
    plaza_vec3 way = vec3_sub(positions[1], positions[0]), axes[4];
    for (size_t i = 0; i < 4; i++) {
        axes[i] = vec3_turn(i % 2 ? vec3(0, 0, 1) : vec3(1, 0, 0), sinf(yaws[i / 2]), cosf(yaws[i / 2]));
    }
    for (size_t i = 0; i < 4; i++) {
        float reach = TOUCHING;
        for (size_t j = 0; j < 4; j++) {
            reach += fabsf(vec3_dot(axes[i], axes[j])) * vec3_axis(aabb_size(bounds[j / 2]), j % 2 ? 2 : 0) / 2;
        }
        if (fabsf(vec3_dot(way, axes[i])) > reach) return false;
    }
    return true;
}

static float yaw_of(plaza_quat rotation) {
    plaza_vec3 forward = quat_rotate(rotation, vec3(0, 0, 1));
    return atan2f(forward.x, forward.z);
}

/* A meeting counts whether the server has had it, or only the driver's prediction. */
static bool meets(const plaza_body_truth *truth, const plaza_known_body *kart, const plaza_known_body *other) {
    const plaza_aabb bounds[] = {kart->extent.bounds, other->extent.bounds};
    const true_body *first = find_true(truth, kart->id), *second = find_true(truth, other->id);
    if (!first || !second || other->fate != PLAZA__BODY__FATE__HERE ||
        (second->latest.is_asleep && !other->seats_taken)) {
        return false;
    }
    return touch(bounds, (plaza_vec3[]){first->latest.position, second->latest.position},
                 (float[]){first->latest.yaw, second->latest.yaw}) ||
           (other->view.is_predicted &&
            touch(bounds, (plaza_vec3[]){kart->view.exact.center, other->view.exact.center},
                  (float[]){yaw_of(kart->view.exact.rotation), yaw_of(other->view.exact.rotation)}));
}

static void judge_driving(plaza_score *score, plaza_body_scorer *scorer, const plaza_body_truth *truth,
                          const plaza_drawing *drawing) {
    const plaza_client *client = drawing->client;
    const plaza_known_body *kart = plaza_client_play_mount(&client->play, &client->session.posture);
    if (!kart || kart->spec.form != PLAZA_KART_FORM || client->session.posture.seat != 0) return;
    FOR_EACH_KNOWN_BODY(other, &client->play.known) {
        if (other != kart && other->view.gap < NEAR && meets(truth, kart, other)) scorer->met_us = drawing->now_us;
    }
    if (kart->view.correction > 0 && drawing->now_us - scorer->met_us > MEETING_US) {
        plaza_histogram_add(&score->drive_correction_cm, 100 * kart->view.correction);
    }
}

/* ---- Kicks */

static void judge_kick(plaza_score *score, struct plaza_seen_kick *seen, const struct plaza_true_kick *kick,
                       const plaza_drawing *drawing, plaza_vec3 feet) {
    const plaza_known_body *body = plaza_known_body_find(&drawing->client->play.known, kick->body);
    plaza_avatar kicker;
    if (!body || !plaza_client_get_avatar(drawing->client, kick->kicker, &kicker, sizeof kicker) ||
        !kicker.source_time_us) {
        seen->is_settled = true;
        return;
    }
    int64_t past_us = kicker.source_time_us + drawing->server_offset_us - kick->made_us;
    if (!seen->reached_us && past_us >= 0) {
        seen->reached_us = drawing->now_us - past_us;
        seen->is_settled = vec3_distance(body->view.drawn.center, feet) > NEAR;
    }
    /* A body that is shown at that time before its client has heard of the kick has not left. */
    if (!seen->left_us && plaza_known_head(body)->step >= kick->step &&
        body->view.shown_us > plaza_step_us(kick->step - 1)) {
        seen->left_us = drawing->now_us;
    }
    if (!seen->left_us && seen->reached_us && drawing->now_us - seen->reached_us > LONGEST_GAP_US) {
        seen->left_us = drawing->now_us;
    }
    if (seen->is_settled || !seen->reached_us || !seen->left_us) return;
    plaza_histogram_add(&score->contact_gap_ms, fabs((double)(seen->left_us - seen->reached_us)) / 1000);
    seen->is_settled = true;
}

void plaza_score_bodies(plaza_score *score, plaza_body_scorer *scorer, const plaza_body_truth *truth,
                        const plaza_drawing *drawing) {
    if (!truth->file) return;
    const plaza_client *client = drawing->client;
    plaza_vec3 feet = client->local.pose.position;
    FOR_EACH_KNOWN_BODY(known, &client->play.known) {
        const true_body *body = find_true(truth, known->id);
        plaza_shown_body shown;
        if (body && plaza_client_get_body(client, known->id, &shown, sizeof shown)) {
            judge_place(score, body, &shown, vec3_distance(shown.position, feet), drawing,
                        client->session.params.view_radius);
        }
    }
    judge_driving(score, scorer, truth, drawing);
    for (uint64_t number = truth->kick_count; number > 0 && truth->kick_count - number < PLAZA_OPEN_KICKS; number--) {
        struct plaza_seen_kick *seen = &scorer->kicks[(number - 1) % PLAZA_OPEN_KICKS];
        const struct plaza_true_kick *kick = &truth->kicks[(number - 1) % PLAZA_OPEN_KICKS];
        /* A kick from before the observer was here, or knew the body, is not one that it sees. */
        if (seen->number != number) {
            *seen = (struct plaza_seen_kick){number, .is_settled = truth->step - kick->step > PLAZA_STEP_HZ / 4};
        }
        if (!seen->is_settled) judge_kick(score, seen, kick, drawing, feet);
    }
}
