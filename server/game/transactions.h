/* The commands that go through the vault, and what becomes of their settlements. */
#ifndef PLAZA_GAME_TRANSACTIONS_H
#define PLAZA_GAME_TRANSACTIONS_H

#include "server/game/state.h"

/* With nothing else set, and no upper bound. */
plaza_change plaza_change_of(const char *account, plaza_change_kind kind);

/* The settlement is the ask's reply. */
plaza_status plaza_store_for_request(plaza_request_context *request, const plaza_change *changes, uint32_t count);

/* The settlement keeps the call's promise, and becomes a `stored` event. The key, if any, is read from the call. */
plaza_status plaza_store_for_call(plaza_call *call, plaza_transaction transaction);

/* Each takes the owner of a transaction, and frees it. The second is for one that will never be settled. */
void plaza_transaction_finish(plaza_game *game, void *owner, const plaza_transaction_result *result);
void plaza_transaction_abandon(void *owner);

plaza_command_handler plaza_command_grant, plaza_command_spend, plaza_command_give, plaza_command_swap,
    plaza_command_transact, plaza_command_read;

#endif
