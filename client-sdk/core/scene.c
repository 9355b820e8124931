/* What follows from where everyone is shown: their actions, whom they face, and what the client can reach. */
#include "client-sdk/core/state.h"

/* Where an avatar, a venue or a prop is, or NULL if the client does not know. */
static const plaza_vec3 *position_of(const plaza_client *client, plaza_id id) {
    const plaza_park *park = client->loader.park;
    if (id == client->session.params.avatar) return &client->local.pose.position;
    if (id - PLAZA_VENUE_ID(0) < park->info.venue_count) return &park->venues[(uint32_t)id].position;
    const plaza_known_prop *known = plaza_client_global_state_prop(&client->global, id);
    const plaza_remote_avatar *remote = plaza_remote_avatars_find(&client->remotes, id);
    if (known) return &known->prop.position;
    return remote ? &remote->avatar.pose.position : NULL;
}

/* Returns the yaw to draw. */
static float play_actions(plaza_client *client, plaza_action_player *action_player, const plaza_timeline *timeline,
                          const plaza_avatar *avatar) {
    const plaza_client_session *session = &client->session;
    if (plaza_action_player_is_idle(action_player, timeline)) return avatar->pose.yaw;
    const plaza_action_context context = {&client->events, avatar->id,
                                          avatar->source_time_us + session->clock.offset_us, session->now_us,
                                          session->elapsed_us};
    plaza_action_player_advance(action_player, timeline, &context);
    return plaza_action_player_face(action_player, &context, &avatar->pose,
                                    position_of(client, action_player->booking.action.target));
}

void plaza_scene_advance(plaza_client *client) {
    const plaza_avatar own = {
        .id = client->session.params.avatar, .source_time_us = client->session.now_us, .pose = client->local.pose};
    const plaza_reach_origin origin = {client->loader.park, &client->events, own.pose.position, client->session.now_us};
    client->drawn_yaw = play_actions(client, &client->action_player, &client->requests.timeline, &own);
    for (uint32_t place = 0; place < client->remotes.count; place++) {
        plaza_remote_avatar *remote = client->remotes.list[place];
        plaza_avatar *avatar = &remote->avatar;
        if (!remote->playback.shown) continue;
        avatar->pose.yaw = play_actions(client, &remote->action_player, &remote->appearance.timeline, avatar);
        plaza_reach_update(&remote->reach, &origin, avatar->id, avatar->pose.position,
                           plaza_client_global_state_reach(&client->global));
    }
    for (uint32_t i = 0; i < client->global.props_used; i++) {
        plaza_known_prop *known = &client->global.props[i];
        if (known->prop.id) {
            plaza_reach_update(&known->reach, &origin, known->prop.id, known->prop.position, known->prop.reach);
        }
    }
}
