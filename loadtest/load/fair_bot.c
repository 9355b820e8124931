#include "loadtest/load/fair_bot.h"

plaza_status plaza_fair_bot_receive(plaza_known_bodies *bodies, plaza_play_sender *sender, plaza_person *person,
                                    const Plaza__ServerMessage *message, plaza_error *error) {
    if (person->fairgoer.role == PLAZA_FAIR_STROLLER) return PLAZA_OK;
    if (message->kind_case == PLAZA__SERVER_MESSAGE__KIND_BODIES) {
        plaza_play_sender_hear(sender, message->bodies);
        return plaza_known_bodies_take_news(bodies, message->bodies, error);
    }
    plaza_status status = PLAZA_OK;
    for (size_t i = 0; message->kind_case == PLAZA__SERVER_MESSAGE__KIND_SNAPSHOT && status == PLAZA_OK &&
                       i < message->snapshot->n_posts;
         i++) {
        plaza_decoder decoder;
        ProtobufCBinaryData bytes = message->snapshot->posts[i];
        const Plaza__Post *post = plaza_decode(&decoder, NULL, &plaza__post__descriptor, bytes.data, bytes.len);
        if (post && post->body) status = plaza_known_bodies_take_post(bodies, post, error);
        plaza_decoder_release(&decoder);
    }
    return status;
}

bool plaza_fair_bot_turn(const plaza_known_bodies *bodies, plaza_play_sender *sender, plaza_person *person,
                         const plaza_fair_map *map, plaza_client_session *session) {
    const plaza_pose pose = plaza_route_at(&person->route, session->now_us).pose;
    const plaza_fair_sight sight = {map,
                                    session->park,
                                    bodies,
                                    false,
                                    plaza_client_session_server_us(session),
                                    sender->lead_us,
                                    pose.position,
                                    session->posture,
                                    plaza_play_sender_held(sender)};
    plaza_fair_intent intent = plaza_person_go_on(person, &sight, session);
    if (intent.has_deed) plaza_play_sender_add(sender, intent.deed);
    plaza_walk walk = {0};
    if (!session->posture.kind) {
        walk = (plaza_walk){pose.position, person->route.wanderer.controller.state.velocity, intent.velocity, pose.yaw};
    }
    bool plays = intent.is_playing || sender->deed_count;
    plaza_play_sender_advance(sender, session, plays ? &walk : NULL, intent.drives ? &intent.controls : NULL);
    return plays;
}
