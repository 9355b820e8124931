#include "client-sdk/core/prediction.h"

#include "sim/base/alloc.h"
#include "sim/play/deeds.h"
#include "sim/play/inputs.h"

enum { CONTACTS = 1024, LONGEST_REPLAY = PLAZA_TRAIL_STEPS - 4, OLDEST_NEWS_US = 1500000, JOINT_PASSES = 8 };
#define NEARBY 1.0F
#define FORESIGHT 0.6F /* Seconds. */

plaza_status plaza_prediction_create(const plaza_park *park, const plaza_allocator *allocator, plaza_prediction **out,
                                     plaza_error *error) {
    plaza_prediction *prediction = plaza_alloc(allocator, 1, sizeof *prediction);
    plaza_status status = prediction ? plaza_playfield_init(&prediction->field, park, 1, CONTACTS, allocator, error)
                                     : PLAZA_OUT_OF_MEMORY(error);
    if (status != PLAZA_OK) {
        plaza_free(allocator, prediction);
        return status;
    }
    for (uint32_t i = 0; i < park->physics.body_count; i++) {
        plaza_body_set_enabled(prediction->field.scene.dynamics, prediction->field.scene.bodies[i], false, NULL);
    }
    *out = prediction;
    return PLAZA_OK;
}

void plaza_prediction_destroy(plaza_prediction *prediction) {
    if (!prediction) return;
    plaza_allocator allocator = prediction->field.scene.allocator;
    plaza_playfield_release(&prediction->field);
    plaza_free(&allocator, prediction);
}

void plaza_prediction_adopt(plaza_prediction *prediction, const plaza_park *park, plaza_known_body *body) {
    uint32_t slot = plaza_body_slot(body->id);
    if (body->spec.form != PLAZA_PARK_FORM) {
        plaza_playfield_add(&prediction->field, &body->spec, slot, &body->view.own, NULL);
    } else if (slot < park->physics.body_count) {
        body->view.own = prediction->field.scene.bodies[slot];
    }
}

static void drop_mirror(plaza_prediction *prediction, plaza_known_body *body) {
    plaza_mirror *mirror = &prediction->mirrors[body->view.mirror - 1];
    plaza_body_set_enabled(prediction->field.scene.dynamics, body->view.own, false, NULL);
    *mirror = prediction->mirrors[--prediction->mirror_count];
    mirror->body->view.mirror = body->view.mirror;
    body->view.mirror = 0;
    if (prediction->held == body) prediction->held = NULL;
}

void plaza_prediction_forget(plaza_prediction *prediction, plaza_known_body *body) {
    if (body->view.mirror) drop_mirror(prediction, body);
    if (body->view.own && body->spec.form != PLAZA_PARK_FORM) {
        plaza_body_remove(prediction->field.scene.dynamics, body->view.own, NULL);
    }
    body->view.own = 0;
}

/* ---- Choosing what to simulate */

static bool can_mirror(const plaza_known_body *body, int64_t now_us) {
    const plaza_body_key *head = plaza_known_head(body);
    return body->view.own && body->fate == PLAZA__BODY__FATE__HERE &&
           (body->view.mirror || head->is_asleep || now_us - plaza_step_us(head->step) < OLDEST_NEWS_US);
}

static bool leads(const plaza_known_body *body, int64_t now_us) {
    return now_us < body->view.claimed_until_us || (body->view.is_predicted && !body->view.exact.is_asleep);
}

static bool may_meet(const plaza_known_body *a, const plaza_known_body *b) {
    const plaza_body_key *first = &a->view.exact, *second = plaza_known_head(b);
    float sizes = (vec3_length(aabb_size(a->extent.bounds)) + vec3_length(aabb_size(b->extent.bounds))) / 2;
    float reach = sizes + NEARBY + FORESIGHT * (vec3_length(first->velocity) + vec3_length(second->velocity));
    /* Once in, a body stays a little longer, since each change of the set costs a replay. */
    return vec3_distance(first->center, second->center) < reach + (b->view.mirror ? NEARBY : 0);
}

typedef struct choice {
    uint32_t count;
    plaza_known_body *list[PLAZA_MOST_MIRRORS];
} choice;

static void choose(choice *chosen, plaza_known_body *body, int64_t now_us) {
    if (!body || body->view.is_wanted || chosen->count == PLAZA_MOST_MIRRORS || !can_mirror(body, now_us)) return;
    body->view.is_wanted = true;
    chosen->list[chosen->count++] = body;
}

/* A joint holds only while both of its bodies are simulated. */
static void choose_joined(choice *chosen, const plaza_park *park, const plaza_known_bodies *known, int64_t now_us) {
    bool has_original = false;
    for (uint32_t i = 0; i < chosen->count; i++) has_original |= chosen->list[i]->spec.form == PLAZA_PARK_FORM;
    for (uint32_t pass = 0, before = 0; has_original && pass < JOINT_PASSES && before < chosen->count; pass++) {
        before = chosen->count;
        for (const plaza_park_joint *joint = park->physics.joints;
             joint < park->physics.joints + park->physics.joint_count; joint++) {
            plaza_known_body *a = plaza_known_body_at(known, joint->bodies[0] - 1),
                             *b = plaza_known_body_at(known, joint->bodies[1] - 1);
            if (a && b && a->view.is_wanted != b->view.is_wanted) choose(chosen, a->view.is_wanted ? b : a, now_us);
        }
    }
}

static void choose_mirrors(plaza_prediction *prediction, const plaza_park *park, const plaza_known_bodies *known,
                           const plaza_predicted_player *player, int64_t now_us) {
    choice chosen = {0};
    choose(&chosen, plaza_known_body_find(known, player->driven), now_us);
    choose(&chosen, plaza_known_body_find(known, plaza_play_sender_held(player->sender)), now_us);
    FOR_EACH_KNOWN_BODY(body, known) {
        if (leads(body, now_us)) choose(&chosen, body, now_us);
    }
    uint32_t leaders = chosen.count;
    choose_joined(&chosen, park, known, now_us);
    for (uint32_t i = 0; i < leaders; i++) {
        FOR_EACH_KNOWN_BODY(body, known) {
            if (!body->view.is_wanted && !body->holder && may_meet(chosen.list[i], body)) choose(&chosen, body, now_us);
        }
    }
    choose_joined(&chosen, park, known, now_us);
    for (uint32_t i = prediction->mirror_count; i-- > 0;) {
        if (!prediction->mirrors[i].body->view.is_wanted) drop_mirror(prediction, prediction->mirrors[i].body);
    }
    for (uint32_t i = 0; i < chosen.count; i++) {
        plaza_known_body *body = chosen.list[i];
        body->view.is_wanted = false;
        if (body->view.mirror) continue;
        plaza_mirror *mirror = &prediction->mirrors[prediction->mirror_count++];
        mirror->body = body;
        memset(mirror->trail, 0, sizeof mirror->trail);
        body->view.mirror = prediction->mirror_count;
        prediction->is_outdated = true;
    }
}

/* ---- Stepping */

static void record(plaza_prediction *prediction, plaza_mirror *mirror) {
    plaza_body_key *key = &mirror->trail[prediction->step % PLAZA_TRAIL_STEPS];
    *key = plaza_playfield_read(&prediction->field, mirror->body->view.own);
    key->step = prediction->step;
    key->jumps = plaza_known_head(mirror->body)->jumps;
    key->is_asleep = false; /* Any two keys of a trail connect. */
}

static void rewind_joints(plaza_prediction *prediction, const plaza_park *park, const plaza_known_body *body) {
    for (uint32_t joint = 0, bit = 1; joint < park->physics.joint_count && bit; joint++) {
        if (plaza_joint_owner(&park->physics.joints[joint]) != plaza_body_slot(body->id)) continue;
        plaza_playfield_set_broken(&prediction->field, joint, body->broken_joints & bit);
        bit <<= 1;
    }
}

static void rewind_mirror(plaza_prediction *prediction, const plaza_park *park, plaza_mirror *mirror) {
    plaza_known_body *body = mirror->body;
    plaza_body_key key = plaza_known_body_sample(body, park->info.gravity, plaza_step_us(prediction->step));
    plaza_play_set_held(&prediction->field, body->view.own, body == prediction->held);
    plaza_playfield_write(&prediction->field, body->view.own, &key);
    if (body->spec.form == PLAZA_KART_FORM) plaza_playfield_write_kart(&prediction->field, body->view.own, &body->kart);
    if (body->spec.form == PLAZA_PARK_FORM) rewind_joints(prediction, park, body);
    record(prediction, mirror);
    body->has_news = true;
}

static plaza_known_body *mirrored(const plaza_known_bodies *known, plaza_id id) {
    plaza_known_body *body = plaza_known_body_find(known, id);
    return body && body->view.mirror ? body : NULL;
}

static void set_held(plaza_prediction *prediction, plaza_known_body *body) {
    if (prediction->held) plaza_play_set_held(&prediction->field, prediction->held->view.own, false);
    prediction->held = body;
    if (body) plaza_play_set_held(&prediction->field, body->view.own, true);
}

static void perform(plaza_prediction *prediction, const plaza_known_bodies *known, const plaza_deed *deed) {
    plaza_known_body *body = deed->kind == PLAZA_THROW ? prediction->held : mirrored(known, deed->body);
    if (!body) return;
    if (deed->kind == PLAZA_KICK) plaza_play_kick(&prediction->field, body->view.own, deed->velocity);
    if (deed->kind == PLAZA_GRAB) set_held(prediction, body);
    if (deed->kind != PLAZA_THROW) return;
    set_held(prediction, NULL);
    plaza_play_throw(&prediction->field, body->view.own, deed->velocity);
}

static void spread_claims(plaza_prediction *prediction, const plaza_known_bodies *known) {
    for (plaza_body_event event; plaza_dynamics_poll(prediction->field.scene.dynamics, &event, sizeof event);) {
        if (event.kind != PLAZA_CONTACT_HIT || !plaza_user_is_body(event.body_user) ||
            !plaza_user_is_body(event.other_user)) {
            continue;
        }
        plaza_known_body *a = plaza_known_body_at(known, (uint32_t)event.body_user),
                         *b = plaza_known_body_at(known, (uint32_t)event.other_user);
        if (a && b) {
            a->view.claimed_until_us = b->view.claimed_until_us =
                PLAZA_MAX(a->view.claimed_until_us, b->view.claimed_until_us);
        }
    }
}

/* As the server takes it. `is_first` adds the deeds that the server should have done by now, and has not. */
static void step(plaza_prediction *prediction, const plaza_park *park, const plaza_known_bodies *known,
                 const plaza_predicted_player *player, bool is_first) {
    const plaza_play_sender *sender = player->sender;
    plaza_playfield *field = &prediction->field;
    int64_t next = ++prediction->step;
    const plaza_play_input *input = sender->is_active ? plaza_play_sender_input(sender, next) : NULL;
    for (const plaza_deed *deed = sender->deeds; deed < sender->deeds + sender->deed_count; deed++) {
        if (deed->step == next || (is_first && deed->step && deed->step < next)) perform(prediction, known, deed);
    }
    if (input && player->is_on_foot) {
        plaza_walk walk = plaza_input_walk(input, next);
        plaza_play_walk(field, park, &prediction->walker, 0, &walk, player->scale);
        if (prediction->held) plaza_play_carry(field, park, prediction->held->view.own, &walk, player->scale);
    } else if (prediction->walker) {
        plaza_body_remove(field->scene.dynamics, prediction->walker, NULL);
        prediction->walker = 0;
    }
    const plaza_known_body *kart = mirrored(known, player->driven);
    if (input && kart) plaza_play_drive(field, kart->view.own, (plaza_vehicle_input[]){plaza_input_controls(input)});
    plaza_park_scene_step(&field->scene, plaza_step_us(next));
    for (uint32_t i = 0; i < prediction->mirror_count; i++) record(prediction, &prediction->mirrors[i]);
    spread_claims(prediction, known);
}

void plaza_prediction_advance(plaza_prediction *prediction, const plaza_park *park, const plaza_known_bodies *known,
                              const plaza_predicted_player *player, int64_t now_us) {
    const plaza_play_sender *sender = player->sender;
    int64_t due = sender->is_active ? sender->step : plaza_step_at(sender->time_us) + 1;
    choose_mirrors(prediction, park, known, player, now_us);
    bool is_lost = prediction->step < due - LONGEST_REPLAY || prediction->step > due + LONGEST_REPLAY;
    bool replays = prediction->is_outdated && sender->news_step >= due - LONGEST_REPLAY && sender->news_step < due;
    if (replays) {
        prediction->step = sender->news_step;
        prediction->held = mirrored(known, sender->held);
    } else if (is_lost || prediction->mirror_count == 0) {
        prediction->step = due - 1;
    }
    /* Without recent news, those that are under way go on as they are. */
    for (plaza_mirror *mirror = prediction->mirrors; mirror < prediction->mirrors + prediction->mirror_count;
         mirror++) {
        if (replays || mirror->trail[prediction->step % PLAZA_TRAIL_STEPS].step != prediction->step) {
            rewind_mirror(prediction, park, mirror);
        }
    }
    prediction->is_outdated = false;
    for (bool is_first = replays; prediction->mirror_count && prediction->step < due; is_first = false) {
        step(prediction, park, known, player, is_first);
    }
}

bool plaza_prediction_sample(const plaza_prediction *prediction, const plaza_known_body *body, int64_t time_us,
                             plaza_body_key *key) {
    if (!body->view.mirror || time_us <= plaza_step_us(plaza_known_head(body)->step)) return false;
    const plaza_body_key *trail = prediction->mirrors[body->view.mirror - 1].trail;
    int64_t step = PLAZA_MIN(plaza_step_at(time_us), prediction->step - 1);
    const plaza_body_key *from = &trail[step % PLAZA_TRAIL_STEPS], *to = &trail[(step + 1) % PLAZA_TRAIL_STEPS];
    if (from->step != step || to->step != step + 1) return false;
    *key = plaza_key_between(from, to, time_us);
    key->is_asleep = vec3_length(to->velocity) == 0 && plaza_known_head(body)->is_asleep;
    return true;
}
