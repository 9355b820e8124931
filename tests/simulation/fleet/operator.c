/* The operator kicks, bans and makes gifts through any server, and watches the fleet's view. */
#include "tests/simulation/fleet/fleet.h"

static const char *const paths[] = {
    [ORDER_KICK] = "/v1/kick", [ORDER_BAN] = "/v1/ban", [ORDER_UNBAN] = "/v1/unban", [ORDER_GRANT] = "/v1/grant"};

static order choose_order(const person *subject) {
    if (subject->banned && (fleet.is_calm || every(12))) return ORDER_UNBAN;
    if (fleet.is_calm || !*subject->account) return ORDER_NONE;
    if (every(subject->doubled_on ? 3 : fleet.interval_s.kick)) return ORDER_KICK;
    if (!subject->banned && every(2 * fleet.interval_s.kick)) return ORDER_BAN;
    return every(10) ? ORDER_GRANT : ORDER_NONE;
}

static void send_order(person *subject) {
    json_t *body = json_pack("{ss}", "account", subject->account);
    if (subject->order == ORDER_GRANT) {
        json_object_set_new(body, "items", json_pack("{si}", "gift", 1));
        json_object_set_new(body, "key", json_sprintf("gift %lld to %s", (long long)subject->gifts, subject->name));
    }
    subject->banned &= subject->order != ORDER_UNBAN;
    subject->was_ever_banned |= subject->order == ORDER_BAN;
    subject->sessions_at_order = subject->session_count;
    admin_send(&subject->call, below(2) ? subject->doubled_on : NULL, paths[subject->order], body);
}

static void on_answer(person *subject, unsigned status) {
    tell("the operator's %s of %s has the status %u", paths[subject->order], subject->name, status);
    subject->order_due_us = plaza_network_now_us() + SECOND_US;
    if (status == 503 || status == 504) return;
    /* An earlier try may have lifted the ban. */
    assert_int_equal(status, status == 404 && subject->order == ORDER_UNBAN ? 404 : 200);
    if (subject->order == ORDER_KICK) subject->kicked_sessions = subject->sessions_at_order;
    subject->banned |= subject->order == ORDER_BAN;
    subject->gifts += subject->order == ORDER_GRANT;
    fleet.outcome.expulsions += subject->order == ORDER_KICK || subject->order == ORDER_BAN;
    subject->order = ORDER_NONE;
}

void operator_step(void) {
    for (person *subject = fleet.people; subject < fleet.people + fleet.person_count; subject++) {
        unsigned status = admin_receive(&subject->call, NULL);
        if (status) on_answer(subject, status);
        if (subject->call.server || plaza_network_now_us() < subject->order_due_us) continue;
        if (subject->order == ORDER_NONE) subject->order = choose_order(subject);
        if (subject->order != ORDER_NONE) send_order(subject);
    }
    json_t *survey = NULL;
    if (admin_receive(&fleet.survey, &survey) == 200) check_survey(survey);
    json_decref(survey);
    if (!fleet.is_calm && !fleet.survey.server && every(1)) admin_send(&fleet.survey, NULL, "/v1/fleet", NULL);
}
