/* A light client's part in the fair. It sends inputs and deeds as the SDK does, but it predicts and draws nothing, and
 * all the bots of one thread share what they hear of bodies. */
#ifndef PLAZA_LOAD_FAIR_BOT_H
#define PLAZA_LOAD_FAIR_BOT_H

#include "client-sdk/core/play_sender.h"
#include "loadtest/load/population.h"

/* Fails for a malformed message. */
plaza_status plaza_fair_bot_receive(plaza_known_bodies *bodies, plaza_play_sender *sender, plaza_person *person,
                                    const Plaza__ServerMessage *message, plaza_error *error);

/* Returns whether the bot is playing, and so needs frequent turns. */
bool plaza_fair_bot_turn(const plaza_known_bodies *bodies, plaza_play_sender *sender, plaza_person *person,
                         const plaza_fair_map *map, plaza_client_session *session);

#endif
