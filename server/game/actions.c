#include "server/game/actions.h"

#include <stdlib.h>

#include "server/game/attributes.h"
#include "server/game/requests.h"
#include "server/game/subjects.h"
#include "server/game/updates.h"

enum {
    OLDEST_START_MS = 1000,
    WATCH_INTERVAL_MS = 100,
    SETTLE_MS = 700, /* For an avatar to come to rest, when the server began its action while it walked. */
    SERVER_PRIORITY = PLAZA_CLIENT_PRIORITY_MAX + 1,
};
#define STILL_RADIUS 0.3F

void plaza_avatar_state_init(plaza_game *game, plaza_avatar_state *avatar, uint32_t slot, plaza_player *player) {
    *avatar =
        (plaza_avatar_state){.subject.id = plaza_entities_id(game->entities, slot), .slot = slot, .player = player};
    game->avatars[slot] = avatar;
}

void plaza_avatar_state_release(plaza_game *game, plaza_avatar_state *avatar) {
    game->avatars[avatar->slot] = NULL;
    plaza_subject_release(&avatar->subject);
    free(avatar->timeline);
    *avatar = (plaza_avatar_state){0};
}

static void publish_timeline(plaza_game *game, plaza_avatar_state *avatar) {
    plaza_subject_changed(game, &avatar->subject);
    if (!avatar->player) return;
    plaza_send_own_timeline(avatar->player);
    plaza_player_wake(game, avatar->player, plaza_game_now_ms(game));
}

plaza_status plaza_actions_play(plaza_game *game, plaza_avatar_state *avatar, const plaza_action *action,
                                int64_t time_ms, plaza_error *error) {
    if (!plaza_game_avatar(game, avatar->subject.id)) {
        return PLAZA_FAIL(error, PLAZA_ERR_STATE, "the avatar has yet to enter");
    }
    if (!avatar->timeline) avatar->timeline = calloc(1, sizeof *avatar->timeline);
    if (!avatar->timeline) return PLAZA_OUT_OF_MEMORY(error);
    plaza_status status = plaza_timeline_add(avatar->timeline, action, time_ms, error);
    if (status == PLAZA_OK) publish_timeline(game, avatar);
    return status;
}

/* Goes by the times of the samples, so that viewers see the action end as the avatar sets off. */
static void interrupt_if_moved(plaza_game *game, plaza_avatar_state *avatar) {
    const plaza_sample *latest = plaza_entities_latest(game->entities, avatar->slot);
    int64_t time_ms = latest->resting ? PLAZA_MAX(latest->time_ms, plaza_game_now_ms(game)) : latest->time_ms;
    const plaza_booking *present = plaza_timeline_at(avatar->timeline, time_ms);
    if (!present || !(present->action.flags & PLAZA_ACTION_STILL)) return;
    plaza_vec3 position = plaza_codec_position(&game->entities->codec, latest);
    if (avatar->watched_action != present->action.number) {
        avatar->anchor = position;
        if (latest->resting || time_ms >= present->start_ms + SETTLE_MS) {
            avatar->watched_action = present->action.number;
        }
    } else if (vec3_distance(position, avatar->anchor) > STILL_RADIUS) {
        plaza_timeline_interrupt(avatar->timeline, time_ms);
        publish_timeline(game, avatar);
    }
}

int64_t plaza_actions_advance(plaza_game *game, plaza_avatar_state *avatar) {
    plaza_timeline *timeline = avatar->timeline;
    if (!timeline || timeline->count == 0) return INT64_MAX;
    int64_t now_ms = plaza_game_now_ms(game), due_ms = INT64_MAX;
    uint32_t count = timeline->count;
    interrupt_if_moved(game, avatar);
    plaza_timeline_prune(timeline, now_ms);
    if (timeline->count != count) plaza_rewrite_profile(game, avatar);
    for (const plaza_booking *at = timeline->list; at < timeline->list + timeline->count; at++) {
        if ((at->action.flags & PLAZA_ACTION_STILL) && at->end_ms > now_ms) return now_ms + WATCH_INTERVAL_MS;
        if (at->end_ms != PLAZA_ENDLESS) due_ms = PLAZA_MIN(due_ms, at->end_ms + PLAZA_ACTION_LINGER_MS);
    }
    return due_ms;
}

plaza_status plaza_request_act(plaza_request_context *request, const Plaza__Action *wire) {
    plaza_action action;
    if (!plaza_action_from_wire(wire, &action) || action.priority > PLAZA_CLIENT_PRIORITY_MAX) {
        return PLAZA_FAIL(request->error, PLAZA_ERR_ARGUMENT, "the action is malformed, or its priority is above %d",
                          PLAZA_CLIENT_PRIORITY_MAX);
    }
    if (*action.name && !plaza_schema_allows_action(&request->game->schema, action.name)) {
        return PLAZA_FAIL(request->error, PLAZA_ERR_REFUSED, "the park does not let clients play \"%s\"", action.name);
    }
    plaza_status status = plaza_limit_visible_changes(request);
    if (status != PLAZA_OK) return status;
    int64_t now_ms = plaza_game_now_ms(request->game);
    int64_t start_ms = plaza_clamp(wire->start_ms, now_ms - OLDEST_START_MS, now_ms + PLAZA_MAX_LEAD_MS);
    return plaza_actions_play(request->game, &request->player->avatar, &action, start_ms, request->error);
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
    plaza_subject *actor = NULL, *target_subject = NULL;
    plaza_status status = plaza_read_subject(call, body, &actor);
    if (status == PLAZA_OK && target.value) status = plaza_read_subject(call, &target, &target_subject);
    if (status != PLAZA_OK) return status;
    action.target = target_subject ? target_subject->id : 0;
    return plaza_actions_play(call->game, (plaza_avatar_state *)actor, &action, plaza_game_now_ms(call->game),
                              call->error);
}
