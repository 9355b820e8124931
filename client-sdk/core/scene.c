/* What follows from where everyone is shown: their actions, whom they face, and what the client can reach. */
#include "client-sdk/core/state.h"

/* NULL if the client does not know. */
static const plaza_vec3 *position_of(const plaza_client *client, plaza_id id) {
    const plaza_park *park = client->stream.park;
    if (id == client->visit.terms.avatar) return &client->body.pose.position;
    if (id - PLAZA_VENUE_ID(0) < park->info.venue_count) return &park->venues[(uint32_t)id].position;
    const plaza_posted_prop *posted = plaza_posts_prop(&client->posts, id);
    const plaza_member *member = plaza_roster_find(&client->roster, id);
    if (posted) return &posted->prop.position;
    return member ? &member->avatar.pose.position : NULL;
}

/* Returns the yaw to draw. */
static float perform(plaza_client *client, plaza_performance *performance, const plaza_timeline *timeline,
                     const plaza_avatar *avatar) {
    const plaza_visit *visit = &client->visit;
    if (plaza_performance_is_idle(performance, timeline)) return avatar->pose.yaw;
    const plaza_performer performer = {&client->events, avatar->id, avatar->source_time_us + visit->clock.offset_us,
                                       visit->now_us, visit->elapsed_us};
    plaza_performance_advance(performance, timeline, &performer);
    return plaza_performance_face(performance, &performer, &avatar->pose,
                                  position_of(client, performance->booking.action.target));
}

void plaza_scene_advance(plaza_client *client) {
    const plaza_avatar own = {
        .id = client->visit.terms.avatar, .source_time_us = client->visit.now_us, .pose = client->body.pose};
    const plaza_reacher reacher = {client->stream.park, &client->events, own.pose.position, client->visit.now_us};
    client->drawn_yaw = perform(client, &client->performance, &client->dealings.timeline, &own);
    for (uint32_t place = 0; place < client->roster.count; place++) {
        plaza_member *member = client->roster.members[place];
        plaza_avatar *avatar = &member->avatar;
        if (!member->playback.shown) continue;
        avatar->pose.yaw = perform(client, &member->performance, &member->appearance.timeline, avatar);
        plaza_reach_update(&member->reach, &reacher, avatar->id, avatar->pose.position,
                           plaza_posts_reach(&client->posts));
    }
    for (uint32_t i = 0; i < client->posts.props_used; i++) {
        plaza_posted_prop *posted = &client->posts.props[i];
        if (posted->prop.id) {
            plaza_reach_update(&posted->reach, &reacher, posted->prop.id, posted->prop.position, posted->prop.reach);
        }
    }
}
