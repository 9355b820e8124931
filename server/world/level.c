#include "server/world/level.h"

#include <string.h>

#include "sim/base/alloc.h"

static bool is_moving_zone(const plaza_fixture_spec *spec) {
    return spec->kind == PLAZA_FIXTURE_ZONE && spec->platform;
}

plaza_status plaza_level_init(plaza_level *level, plaza_park *park, plaza_error *error) {
    *level = (plaza_level){park, .changed = plaza_alloc(NULL, 2 * (size_t)park->fixture_limit, sizeof *level->changed)};
    for (uint32_t i = 0; park->info.platform_count && i < park->info.fixture_count; i++) {
        level->has_moving_zones |= is_moving_zone(&park->fixtures[i].spec);
    }
    return level->changed ? plaza_prepare_content(park, error) : PLAZA_OUT_OF_MEMORY(error);
}

void plaza_level_release(plaza_level *level) {
    plaza_free(NULL, level->changed);
}

/* Leaves only the last entry of each fixture. Doing so with each change would make a large reload quadratic. */
static void drop_superseded(plaza_level *level) {
    uint32_t first = level->changed_count, oldest = UINT32_MAX;
    for (uint32_t i = level->changed_count; i > 0; i--) {
        uint32_t index = level->changed[i - 1], revision = level->park->fixtures[index].revision;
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
    if (level->changed_count == 2 * park->fixture_limit) drop_superseded(level);
    level->has_superseded |= index < park->info.fixture_count && park->fixtures[index].revision;
    plaza_status status = plaza_park_set_fixture(park, index, spec, park->info.revision + 1, error);
    if (status != PLAZA_OK) return status;
    level->changed[level->changed_count++] = index;
    level->has_moving_zones |= is_moving_zone(spec);
    return PLAZA_OK;
}

uint32_t plaza_level_first_change(plaza_level *level, uint32_t revision) {
    if (level->has_superseded) drop_superseded(level);
    uint32_t low = 0, high = level->changed_count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (level->park->fixtures[level->changed[middle]].revision <= revision) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}
