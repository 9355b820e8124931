#include "server/world/level.h"

#include <string.h>

#include "sim/base/alloc.h"
#include "sim/play/lift.h"

static bool is_moving_zone(const plaza_fixture_spec *spec) {
    return spec->kind == PLAZA_FIXTURE_ZONE && spec->platform;
}

static size_t change_capacity(const plaza_park *park) {
    return 2 * ((size_t)park->fixture_limit + park->info.platform_count);
}

plaza_status plaza_level_init(plaza_level *level, plaza_park *park, plaza_error *error) {
    *level = (plaza_level){park, &park->content,
                           .changed = plaza_alloc(NULL, change_capacity(park), sizeof *level->changed)};
    for (uint32_t i = 0; park->info.platform_count && i < park->info.fixture_count; i++) {
        level->has_moving_zones |= is_moving_zone(&park->fixtures[i].spec);
    }
    plaza_status status = level->changed ? plaza_park_lift_bodies(park, error) : PLAZA_OUT_OF_MEMORY(error);
    return status == PLAZA_OK ? plaza_prepare_content(park, error) : status;
}

plaza_status plaza_level_fork(plaza_level *fork, plaza_level *level, plaza_error *error) {
    *fork = *level;
    fork->changed = NULL;
    if (!level->base) {
        fork->base = level;
        fork->followed = level->park->info.revision;
    }
    uint32_t limit = fork->base->park->fixture_limit + PLAZA_RULE_FIXTURES;
    plaza_status status = plaza_park_copy(level->park, limit, &fork->park, error);
    if (status != PLAZA_OK) return status;
    fork->changed = plaza_alloc(NULL, change_capacity(fork->park), sizeof *fork->changed);
    if (!fork->changed) return PLAZA_OUT_OF_MEMORY(error);
    memcpy(fork->changed, level->changed, level->changed_count * sizeof *fork->changed);
    return PLAZA_OK;
}

void plaza_level_release(plaza_level *level) {
    if (level->base) plaza_park_destroy(level->park);
    plaza_free(NULL, level->changed);
    *level = (plaza_level){0};
}

bool plaza_level_follow(plaza_level *level) {
    plaza_level *base = level->base;
    if (!base || level->followed == base->park->info.revision) return false;
    for (uint32_t at = plaza_level_first_change(base, level->followed); at < base->changed_count; at++) {
        plaza_level_set_fixture(level, base->changed[at], &base->park->fixtures[base->changed[at]].spec, NULL);
    }
    level->followed = base->park->info.revision;
    return true;
}

/* Leaves only the last entry of each thing. Doing so with each change would make a large reload quadratic. */
static void drop_superseded(plaza_level *level) {
    uint32_t first = level->changed_count, oldest = UINT32_MAX;
    for (uint32_t i = level->changed_count; i > 0; i--) {
        uint32_t index = level->changed[i - 1], revision = plaza_level_revision_of(level, index);
        if (revision >= oldest) continue;
        oldest = revision;
        level->changed[--first] = index;
    }
    level->changed_count -= first;
    memmove(level->changed, level->changed + first, level->changed_count * sizeof *level->changed);
    level->has_superseded = false;
}

plaza_status plaza_level_set_fixture(plaza_level *level, uint32_t index, const plaza_fixture_spec *spec,
                                     plaza_error *error) {
    plaza_park *park = level->park;
    if (level->changed_count == change_capacity(park)) drop_superseded(level);
    level->has_superseded |= index < park->info.fixture_count && park->fixtures[index].revision;
    plaza_status status = plaza_park_set_fixture(park, index, spec, park->info.revision + 1, error);
    if (status != PLAZA_OK) return status;
    level->changed[level->changed_count++] = index;
    level->has_moving_zones |= is_moving_zone(spec);
    return PLAZA_OK;
}

plaza_status plaza_level_schedule(plaza_level *level, uint32_t platform, const plaza_schedule *schedule,
                                  plaza_error *error) {
    plaza_park *park = level->park;
    if (level->changed_count == change_capacity(park)) drop_superseded(level);
    level->has_superseded |= park->platforms[platform - 1].revision != 0;
    plaza_status status = plaza_park_schedule(park, platform, schedule, park->info.revision + 1, error);
    if (status == PLAZA_OK) level->changed[level->changed_count++] = PLAZA_PLATFORM_CHANGES + platform;
    return status;
}

uint32_t plaza_level_first_change(plaza_level *level, uint32_t revision) {
    if (level->has_superseded) drop_superseded(level);
    uint32_t low = 0, high = level->changed_count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (plaza_level_revision_of(level, level->changed[middle]) <= revision) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}
