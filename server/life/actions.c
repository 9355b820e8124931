#include "server/life/actions.h"

#include <stdlib.h>

#include "server/life/attributes.h"
#include "server/life/publishing.h"
#include "server/life/residents.h"
#include "server/life/subjects.h"

enum {
    OLDEST_START_MS = 1000,
    WATCH_INTERVAL_MS = 100,
    SETTLE_MS = 700, /* For an avatar to come to rest, when the server began its action while it walked. */
    SERVER_PRIORITY = PLAZA_CLIENT_PRIORITY_MAX + 1,
};
#define STILL_RADIUS 0.3F

void plaza_persona_init(plaza_life *life, plaza_persona *persona, uint32_t slot, plaza_resident *resident) {
    *persona =
        (plaza_persona){.holder.id = plaza_crowd_id(&life->room->crowd, slot), .slot = slot, .resident = resident};
    life->personas[slot] = persona;
}

void plaza_persona_release(plaza_life *life, plaza_persona *persona) {
    life->personas[persona->slot] = NULL;
    plaza_holder_release(&persona->holder);
    free(persona->timeline);
    *persona = (plaza_persona){0};
}

static void announce(plaza_life *life, plaza_persona *persona) {
    plaza_publish(life, &persona->holder);
    if (!persona->resident) return;
    plaza_tell_own_timeline(life, persona->resident);
    plaza_resident_wake(life, persona->resident, plaza_life_now_ms(life));
}

plaza_status plaza_persona_act(plaza_life *life, plaza_persona *persona, const plaza_action *action, int64_t time_ms,
                               plaza_error *error) {
    if (!plaza_life_persona(life, persona->holder.id)) {
        return PLAZA_FAIL(error, PLAZA_ERR_STATE, "the avatar has yet to enter");
    }
    if (!persona->timeline) persona->timeline = calloc(1, sizeof *persona->timeline);
    if (!persona->timeline) return PLAZA_OUT_OF_MEMORY(error);
    plaza_status status = plaza_timeline_add(persona->timeline, action, time_ms, error);
    if (status == PLAZA_OK) announce(life, persona);
    return status;
}

/* It goes by the times of the samples, so that viewers see the action end as the avatar sets off. */
static void watch(plaza_life *life, plaza_persona *persona) {
    const plaza_crowd *crowd = &life->room->crowd;
    const plaza_sample *latest = plaza_crowd_latest(crowd, persona->slot);
    int64_t time_ms = latest->resting ? PLAZA_MAX(latest->time_ms, plaza_life_now_ms(life)) : latest->time_ms;
    const plaza_booking *present = plaza_timeline_at(persona->timeline, time_ms);
    if (!present || !(present->action.flags & PLAZA_ACTION_STILL)) return;
    plaza_vec3 at_rest = plaza_codec_position(&crowd->codec, latest);
    if (persona->watched_action != present->action.number) {
        persona->anchor = at_rest;
        if (latest->resting || time_ms >= present->start_ms + SETTLE_MS) {
            persona->watched_action = present->action.number;
        }
    } else if (vec3_distance(at_rest, persona->anchor) > STILL_RADIUS) {
        plaza_timeline_interrupt(persona->timeline, time_ms);
        announce(life, persona);
    }
}

int64_t plaza_persona_advance(plaza_life *life, plaza_persona *persona) {
    plaza_timeline *timeline = persona->timeline;
    if (!timeline || timeline->count == 0) return INT64_MAX;
    int64_t now_ms = plaza_life_now_ms(life), due_ms = INT64_MAX;
    uint32_t count = timeline->count;
    watch(life, persona);
    plaza_timeline_prune(timeline, now_ms);
    if (timeline->count != count) plaza_publish_quietly(life, persona);
    for (const plaza_booking *at = timeline->list; at < timeline->list + timeline->count; at++) {
        if ((at->action.flags & PLAZA_ACTION_STILL) && at->end_ms > now_ms) return now_ms + WATCH_INTERVAL_MS;
        if (at->end_ms != PLAZA_ENDLESS) due_ms = PLAZA_MIN(due_ms, at->end_ms + PLAZA_ACTION_LINGER_MS);
    }
    return due_ms;
}

static plaza_status check_clients_action(plaza_asking *asking, const Plaza__Action *wire, plaza_action *action) {
    if (!plaza_action_from_wire(wire, action) || action->priority > PLAZA_CLIENT_PRIORITY_MAX) {
        return PLAZA_FAIL(asking->error, PLAZA_ERR_ARGUMENT, "the action is malformed, or its priority is above %d",
                          PLAZA_CLIENT_PRIORITY_MAX);
    }
    if (*action->name && !plaza_schema_allows_action(&asking->life->schema, action->name)) {
        return PLAZA_FAIL(asking->error, PLAZA_ERR_REFUSED, "the park does not let clients play \"%s\"", action->name);
    }
    return plaza_asking_take_show(asking);
}

plaza_status plaza_ask_act(plaza_asking *asking, const Plaza__Action *wire) {
    int64_t now_ms = plaza_life_now_ms(asking->life);
    plaza_action action;
    plaza_status status = check_clients_action(asking, wire, &action);
    if (status != PLAZA_OK) return status;
    return plaza_persona_act(asking->life, &asking->resident->persona, &action,
                             plaza_clamp(wire->start_ms, now_ms - OLDEST_START_MS, now_ms + PLAZA_MAX_LEAD_MS),
                             asking->error);
}

plaza_status plaza_command_act(plaza_call *call) {
    const plaza_json *body = &call->body;
    PLAZA_JSON_KEYS(body, "account", "npc", "name", "target", "seconds", "priority", "face", "still");
    plaza_json target = plaza_json_optional(body, "target"), priority = plaza_json_optional(body, "priority");
    PLAZA_JSON_KEYS(&target, "account", "npc", "prop", "venue");
    plaza_action action = {0};
    plaza_text_copy(action.name, sizeof action.name, plaza_read_optional_text(body, "name", PLAZA_KEY_MAX));
    action.duration_ms = (uint32_t)plaza_read_ms(body, "seconds", 0.001, PLAZA_LONGEST_ACTION_MS * 1e-3, 0);
    action.priority = plaza_json_count(&priority, 0, PLAZA_PRIORITY_MAX, SERVER_PRIORITY);
    if (plaza_read_flag(body, "face")) action.flags |= PLAZA_ACTION_FACE;
    if (plaza_read_flag(body, "still")) action.flags |= PLAZA_ACTION_STILL;
    plaza_holder *actor = NULL, *aim = NULL;
    plaza_status status = plaza_read_subject(call, body, &actor);
    if (status == PLAZA_OK && target.value) status = plaza_read_subject(call, &target, &aim);
    if (status != PLAZA_OK) return status;
    action.target = aim ? aim->id : 0;
    return plaza_persona_act(call->life, (plaza_persona *)actor, &action, plaza_life_now_ms(call->life), call->error);
}
