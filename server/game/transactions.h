/* The commands that change or read accounts through transactions, and the handling of their outcomes. */
#ifndef PLAZA_GAME_TRANSACTIONS_H
#define PLAZA_GAME_TRANSACTIONS_H

#include "server/game/state.h"

/* A change with only its account and kind set, and no upper bound. */
plaza_change plaza_change_of(const char *account, plaza_change_kind kind);

/* Moves the changes of stored attributes to `stored`, and returns their number. */
uint32_t plaza_split_off_stored(const plaza_game *game, const plaza_player *player, plaza_fields *changes,
                                plaza_change stored[PLAZA_MAX_FIELDS]);

/* The transaction's outcome becomes the request's reply. */
plaza_status plaza_store_for_request(plaza_request_context *request, const plaza_change *changes, uint32_t count);

/* The outcome resolves the call's promise, and becomes a `stored` event. The key, if any, is read from the call. */
plaza_status plaza_store_for_call(plaza_call *call, plaza_transaction transaction);

/* Both free a transaction's owner. Abandoning is for a transaction that will never be settled. */
void plaza_transaction_finish(plaza_game *game, void *owner, const plaza_transaction_result *result);
void plaza_transaction_abandon(void *owner);

plaza_command_handler plaza_command_grant, plaza_command_spend, plaza_command_give, plaza_command_swap,
    plaza_command_transact, plaza_command_read;

#endif
