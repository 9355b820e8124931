#include "server/life/causes.h"

#include <stdio.h>

#include "server/life/hosting.h"

enum { MOST_SPENT = 1 << 20, DELETED_PER_TICK = 64 }; /* Any more keys are left to expire. */

/* It fits a JSON integer, and is never 0. */
static plaza_cause as_cause(uint64_t bits) {
    return bits >> 1 | 1;
}

static uint64_t mix(uint64_t first, uint64_t second) {
    plaza_random mixer = {first};
    mixer.state = plaza_random_next(&mixer) ^ second;
    return plaza_random_next(&mixer);
}

plaza_cause plaza_cause_create(plaza_life *life) {
    return as_cause(plaza_random_next(&life->random));
}

void plaza_causes_begin_handler(plaza_life *life, plaza_cause cause) {
    life->causes.current = cause;
}

void plaza_causes_end_handler(plaza_life *life) {
    life->causes.current = 0;
    life->causes.subjects.count = 0;
}

static bool append(struct plaza_hash_list *list, uint64_t hash) {
    uint64_t *all = plaza_reserve(NULL, list->all, &list->capacity, list->count + 1, sizeof *all);
    if (!all) return false;
    list->all = all;
    all[list->count++] = hash;
    return true;
}

plaza_cause plaza_cause_derive(plaza_life *life, uint64_t subject_hash) {
    struct plaza_hash_list *subjects = &life->causes.subjects;
    uint64_t earlier = 0;
    for (uint32_t i = 0; i < subjects->count; i++) earlier += subjects->all[i] == subject_hash;
    if (!life->causes.current || !append(subjects, subject_hash)) return 0;
    return as_cause(mix(mix(life->causes.current, subject_hash), earlier));
}

plaza_cause_key plaza_cause_to_key(plaza_cause cause) {
    plaza_cause_key key;
    snprintf(key.text, sizeof key.text, "cause/%016llx", (unsigned long long)cause);
    return key;
}

void plaza_causes_spend(plaza_life *life, plaza_cause cause) {
    if (life->causes.spent.count < MOST_SPENT) append(&life->causes.spent, cause);
}

void plaza_causes_begin_save(plaza_life *life) {
    life->causes.before_save = life->causes.spent.count;
}

void plaza_life_confirm_save(plaza_life *life) {
    life->causes.needless = life->causes.before_save;
}

void plaza_causes_advance(plaza_life *life) {
    struct plaza_causes *causes = &life->causes;
    uint64_t *spent = causes->spent.all;
    for (uint32_t i = 0; i < DELETED_PER_TICK && causes->needless; i++) {
        plaza_vault_forget(life->vault, plaza_cause_to_key(spent[--causes->needless]).text);
        /* Each later part of the list gives its last entry to close the gap before it. */
        spent[causes->needless] = spent[--causes->before_save];
        spent[causes->before_save] = spent[--causes->spent.count];
    }
}

void plaza_causes_release(plaza_life *life) {
    plaza_free(NULL, life->causes.subjects.all);
    plaza_free(NULL, life->causes.spent.all);
}
