#include "server/game/body_events.h"

#include "server/game/event_queue.h"
#include "server/game/subjects.h"
#include "server/game/updates.h"
#include "server/world/bodies.h"

static const char *or_null(const char *text) {
    return *text ? text : NULL;
}

static const char *body_name(const plaza_game *game, plaza_id id) {
    const plaza_room_body *body = plaza_bodies_recall(game->world->bodies, id);
    return body ? or_null(body->terms.name) : NULL;
}

static const char *account_of(const plaza_game *game, plaza_id id) {
    const plaza_avatar_state *avatar = id ? plaza_game_avatar(game, id) : NULL;
    return avatar && avatar->player && avatar->player->joined ? plaza_player_account(avatar->player) : NULL;
}

/* The prop may just have been removed. */
static const char *prop_name(const plaza_game *game, plaza_id id) {
    for (uint32_t i = 0; PLAZA_ID_KIND(id) == PLAZA_ID_PROP && i < game->props_used; i++) {
        if (plaza_prop_id(i, game->props[i].generation) == id) return game->props[i].name;
    }
    return NULL;
}

static void report(plaza_game *game, const plaza_play_event *event) {
    static const plaza_event_kind kinds[] = {
        [PLAZA_BODY_WAS_HIT] = PLAZA_ON_HIT,           [PLAZA_BODY_WAS_BROKEN] = PLAZA_ON_BROKE,
        [PLAZA_BODY_WAS_LOST] = PLAZA_ON_LOST,         [PLAZA_BODY_ENTERED_ZONE] = PLAZA_ON_BODY_ENTER,
        [PLAZA_BODY_EXITED_ZONE] = PLAZA_ON_BODY_EXIT, [PLAZA_BODY_HOLD_CHANGED] = PLAZA_ON_HOLD,
        [PLAZA_POSTURE_CHANGED] = PLAZA_ON_SEAT};
    plaza_event_kind kind = kinds[event->kind];
    const char *body = body_name(game, event->body), *account = account_of(game, event->avatar);
    const char *fixture = event->fixture ? or_null(game->world->park->fixtures[event->fixture - 1].spec.name) : NULL;
    bool is_personal = kind == PLAZA_ON_HOLD || kind == PLAZA_ON_SEAT;
    if (!plaza_events_wanted(game, kind) || (kind != PLAZA_ON_SEAT && !body) || (is_personal && !account)) return;
    json_t *json = json_pack("{ss* ss* ss* ss*}", "body", body, "account", account, "by",
                             account_of(game, event->mover), kind == PLAZA_ON_HIT ? "solid" : "zone", fixture);
    json_t *more = NULL;
    if (kind == PLAZA_ON_HIT) {
        more = json_pack("{ss* sf so sb}", "other", body_name(game, event->other), "speed", (double)event->speed,
                         "point", plaza_vec3_to_json(event->point), "kicked", event->begins);
    } else if (kind == PLAZA_ON_BROKE || kind == PLAZA_ON_LOST) {
        more = json_pack("{so}", "point", plaza_vec3_to_json(event->point));
    } else if (kind == PLAZA_ON_HOLD) {
        more = json_pack("{sb}", "held", event->begins);
    } else if (kind == PLAZA_ON_SEAT) {
        more = json_pack("{ss* sI sb}", "prop", prop_name(game, event->body), "seat",
                         (json_int_t)event->posture.seat + 1, "seated", event->begins);
    }
    if (more) json_object_update_new(json, more);
    plaza_events_add(game, (plaza_queued_event){json, .kind = kind});
}

void plaza_body_events_read(plaza_game *game) {
    plaza_room_bodies *bodies = game->world->bodies;
    if (!bodies) return;
    game->changed |= bodies->active_count > 0;
    for (plaza_play_event event; plaza_bodies_poll(bodies, &event);) {
        plaza_avatar_state *avatar = event.kind == PLAZA_POSTURE_CHANGED ? plaza_game_avatar(game, event.avatar) : NULL;
        if (avatar) plaza_subject_changed(game, &avatar->subject);
        if (event.posture.kind != PLAZA_KNOCKED_DOWN) report(game, &event);
    }
}
