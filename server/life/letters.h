/* What passes between rooms about one person: that an account has changed, that a friend is there, or a message.
 * The last two count only between people who have pinned each other, since nobody could block a stranger from afar. */
#ifndef PLAZA_LIFE_LETTERS_H
#define PLAZA_LIFE_LETTERS_H

#include "server/life/state.h"

/* For the vault's sink. */
void plaza_letters_touch(void *context, const char *account);

/* To its friends in other rooms. The first does so only when that is due. */
void plaza_letters_greet(plaza_life *life, plaza_resident *resident);
void plaza_letters_say_goodbye(plaza_life *life, const plaza_resident *resident);

void plaza_letters_whisper(plaza_life *life, const plaza_resident *speaker, const char *account, const char *text);

#endif
