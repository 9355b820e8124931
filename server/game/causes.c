#include "server/game/causes.h"

#include <stdio.h>

enum { MAX_USED = 1 << 20, DELETED_PER_TICK = 64 }; /* Keys beyond the maximum are left to expire. */

/* A cause fits a JSON integer, and is never 0. */
static plaza_cause as_cause(uint64_t bits) {
    return bits >> 1 | 1;
}

static uint64_t mix(uint64_t first, uint64_t second) {
    plaza_random mixer = {first};
    mixer.state = plaza_random_next(&mixer) ^ second;
    return plaza_random_next(&mixer);
}

plaza_cause plaza_cause_create(plaza_game *game) {
    return as_cause(plaza_random_next(&game->random));
}

void plaza_causes_set_current(plaza_game *game, plaza_cause cause) {
    game->causes.current = cause;
    game->causes.subjects.count = 0;
}

static bool append(struct plaza_hash_list *list, uint64_t hash) {
    uint64_t *all = plaza_reserve(NULL, list->all, &list->capacity, list->count + 1, sizeof *all);
    if (!all) return false;
    list->all = all;
    all[list->count++] = hash;
    return true;
}

plaza_cause plaza_cause_derive(plaza_game *game, uint64_t subject_hash) {
    struct plaza_hash_list *subjects = &game->causes.subjects;
    uint64_t earlier = 0;
    for (uint32_t i = 0; i < subjects->count; i++) earlier += subjects->all[i] == subject_hash;
    if (!game->causes.current || !append(subjects, subject_hash)) return 0;
    return as_cause(mix(mix(game->causes.current, subject_hash), earlier));
}

plaza_cause_key plaza_cause_to_key(plaza_cause cause) {
    plaza_cause_key key;
    snprintf(key.text, sizeof key.text, "cause/%016llx", (unsigned long long)cause);
    return key;
}

void plaza_causes_mark_used(plaza_game *game, plaza_cause cause) {
    if (game->causes.used.count < MAX_USED) append(&game->causes.used, cause);
}

void plaza_game_confirm_save(plaza_game *game) {
    game->causes.deletable = game->causes.before_save;
}

void plaza_causes_advance(plaza_game *game) {
    struct plaza_causes *causes = &game->causes;
    uint64_t *used = causes->used.all;
    for (uint32_t i = 0; i < DELETED_PER_TICK && causes->deletable; i++) {
        plaza_accounts_forget(game->accounts, plaza_cause_to_key(used[--causes->deletable]).text);
        /* Each later part of the list gives its last entry to close the gap before it. */
        used[causes->deletable] = used[--causes->before_save];
        used[causes->before_save] = used[--causes->used.count];
    }
}

void plaza_causes_release(plaza_game *game) {
    plaza_free(NULL, game->causes.subjects.all);
    plaza_free(NULL, game->causes.used.all);
}
