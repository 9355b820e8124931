#include "client-sdk/core/play_sender.h"

#include "protocol/park/records.h"
#include "sim/play/inputs.h"

enum {
    SEND_STEPS = 4,
    IDLE_STEPS = 30,
    REPEATS = 3,
    LONGEST_CATCH_UP = 16, /* Steps. After a longer frame, those before have no input. */
    LEAD_MARGIN_US = 4000,
};

bool plaza_play_sender_add(plaza_play_sender *sender, plaza_deed deed) {
    if (sender->deed_count == PLAZA_MOST_DEEDS) return false;
    deed.number = ++sender->last_deed;
    deed.step = 0;
    sender->deeds[sender->deed_count++] = deed;
    return true;
}

bool plaza_play_sender_hear(plaza_play_sender *sender, const Plaza__Bodies *news) {
    if (news->step < sender->news_step) return false;
    sender->news_step = news->step;
    sender->held = news->held;
    if (news->lead_ms) {
        sender->wanted_lead_us = (int64_t)PLAZA_MIN(news->lead_ms, PLAZA_MOST_LEAD_MS) * 1000 + LEAD_MARGIN_US;
    }
    uint32_t done = 0;
    while (done < sender->deed_count && sender->deeds[done].number <= news->done) done++;
    sender->deed_count -= done;
    memmove(sender->deeds, sender->deeds + done, sender->deed_count * sizeof *sender->deeds);
    return true;
}

static void add_input(plaza_play_sender *sender, const plaza_play_input *input, bool drives) {
    const plaza_play_input *last = sender->input_count ? &sender->inputs[sender->input_count - 1] : NULL;
    bool is_news = drives || !last || memcmp(last->values, input->values, sizeof input->values) != 0;
    if (!is_news && input->step - last->step < IDLE_STEPS && !sender->deed_count) return;
    if (sender->input_count == PLAZA_SENT_INPUTS) {
        memmove(sender->inputs, sender->inputs + 1, --sender->input_count * sizeof *input);
    }
    sender->inputs[sender->input_count++] = *input;
    sender->repeats = PLAZA_MAX(sender->repeats, is_news ? REPEATS : 1U);
}

static void send(plaza_play_sender *sender, plaza_client_session *session) {
    uint8_t bytes[PLAZA_INPUTS_MAX_SIZE];
    uint32_t count = PLAZA_MIN(sender->input_count, PLAZA_PLAY_INPUTS);
    const plaza_play_input *last = &sender->inputs[sender->input_count - 1];
    while (last->step - last[1 - (int)count].step > IDLE_STEPS) count--;
    Plaza__Play play = PLAZA__PLAY__INIT;
    play.step = last->step;
    play.inputs = (ProtobufCBinaryData){plaza_write_inputs(last + 1 - count, count, bytes), bytes};
    play.lead_ms = (uint32_t)plaza_clamp(
        (plaza_step_us(last->step - 1) - plaza_client_session_server_us(session)) / 1000, 0, PLAZA_MOST_LEAD_MS);
    Plaza__Play__Deed deeds[PLAZA_MOST_DEEDS], *list[PLAZA_MOST_DEEDS];
    Plaza__Vec3 velocities[PLAZA_MOST_DEEDS];
    for (play.deeds = list; play.n_deeds < sender->deed_count && sender->deeds[play.n_deeds].step; play.n_deeds++) {
        const plaza_deed *deed = &sender->deeds[play.n_deeds];
        Plaza__Play__Deed *wire = list[play.n_deeds] = &deeds[play.n_deeds];
        plaza__play__deed__init(wire);
        velocities[play.n_deeds] = plaza_vec3_to_wire(deed->velocity);
        wire->number = deed->number;
        wire->kind = (Plaza__Play__Deed__Kind)deed->kind;
        wire->step = deed->step;
        wire->body = deed->body;
        wire->velocity = &velocities[play.n_deeds];
        wire->made_ms = deed->made_ms;
    }
    plaza_reconnect_send(&session->reconnect, PLAZA_UNRELIABLE, &PLAZA_TO_SERVER(PLAY, play, &play));
    sender->sent_step = sender->step;
    sender->repeats -= sender->repeats > 0;
}

/* Whatever is predicted runs faster or slower while the lead changes, so it changes gently, and falls most gently. */
static void follow_lead(plaza_play_sender *sender, const plaza_client_session *session) {
    int64_t wanted_us =
        sender->wanted_lead_us ? sender->wanted_lead_us : session->clock.round_trip_us / 2 + PLAZA_TICK_US;
    wanted_us = PLAZA_MIN(wanted_us, PLAZA_MOST_LEAD_MS * 1000);
    sender->lead_us = sender->is_active ? plaza_clamp(wanted_us, sender->lead_us - session->elapsed_us / 16,
                                                      sender->lead_us + session->elapsed_us / 4)
                                        : wanted_us;
    sender->time_us = plaza_client_session_server_us(session) + sender->lead_us;
}

void plaza_play_sender_advance(plaza_play_sender *sender, plaza_client_session *session, const plaza_walk *walk,
                               const plaza_vehicle_input *controls) {
    follow_lead(sender, session);
    int64_t due = plaza_step_at(sender->time_us) + 1;
    bool begins = !sender->is_active || due < sender->step - PLAZA_STEP_HZ;
    sender->is_active = walk != NULL;
    if (!walk) return;
    if (begins) sender->input_count = 0;
    sender->step = begins ? due - 1 : PLAZA_MAX(sender->step, due - LONGEST_CATCH_UP);
    bool has_new_deed = false;
    for (uint32_t i = 0; i < sender->deed_count && due > sender->step; i++) {
        if (sender->deeds[i].step) continue;
        sender->deeds[i].step = due;
        sender->deeds[i].made_ms = plaza_client_session_server_us(session) / 1000;
        has_new_deed = true;
    }
    while (sender->step < due) {
        bool is_turn = ++sender->step % PLAZA_INPUT_STEPS == 0 || !sender->input_count;
        if (!is_turn && !(has_new_deed && sender->step == due)) continue;
        plaza_walk then = *walk;
        then.feet = vec3_add_scaled(walk->feet, walk->velocity,
                                    plaza_seconds(plaza_step_us(sender->step - 1) - sender->time_us));
        plaza_play_input input = plaza_input_pack(sender->step, &then, controls ? controls : &(plaza_vehicle_input){0});
        add_input(sender, &input, controls != NULL);
    }
    bool has_more = sender->repeats || sender->deed_count;
    bool is_due =
        has_more && (sender->step - sender->sent_step >= SEND_STEPS || sender->sent_step > sender->step) &&
        (sender->inputs[sender->input_count - 1].step == sender->step || sender->step - sender->sent_step > SEND_STEPS);
    if (has_new_deed || is_due) send(sender, session);
}

const plaza_play_input *plaza_play_sender_input(const plaza_play_sender *sender, int64_t step) {
    uint32_t count = sender->input_count;
    while (count > 0 && sender->inputs[count - 1].step > step) count--;
    return count ? &sender->inputs[count - 1] : NULL;
}

plaza_id plaza_play_sender_held(const plaza_play_sender *sender) {
    plaza_id held = sender->held;
    for (const plaza_deed *deed = sender->deeds; deed < sender->deeds + sender->deed_count; deed++) {
        if (deed->kind != PLAZA_KICK) held = deed->kind == PLAZA_GRAB ? deed->body : 0;
    }
    return held;
}
