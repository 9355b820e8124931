#include "server/world/level_diff.h"

#include <stdlib.h>
#include <string.h>

#include "protocol/park/physics.h"
#include "sim/base/alloc.h"
#include "sim/base/bit_ops.h"
#include "sim/base/random.h"
#include "sim/play/lift.h"

#define NONE UINT32_MAX

/* A shape or a fixture. Two lists that are sorted by key are matched in one pass. */
typedef struct entry {
    uint64_t key;
    uint32_t index;
} entry;

typedef struct plaza_level_diff {
    const plaza_park *old, *next;
    entry *old_entries, *new_entries;
    uint64_t *old_keys; /* Of each old shape. */
    uint32_t *shapes;   /* For each new shape, the equal old shape, or NONE. */
    uint32_t *origins;  /* For each new fixture, the old fixture that it continues, or NONE. */
    bool *kept;         /* For each old fixture. */
} diff;

static bool same_bytes(const void *a, const void *b, size_t size) {
    return size == 0 || memcmp(a, b, size) == 0;
}

static const char *find_fixed_difference(const plaza_park *old, const plaza_park *next) {
    size_t settings = offsetof(plaza_park_info, venue_count) - offsetof(plaza_park_info, min);
    if (strcmp(old->info.name, next->info.name) != 0) return "name";
    if (!vec3_equal(old->info.min, next->info.min) || !vec3_equal(old->info.max, next->info.max)) return "boundary";
    if (!same_bytes(&old->info.min, &next->info.min, settings)) return "rules for avatars";
    if (old->info.venue_count != next->info.venue_count ||
        !same_bytes(old->venues, next->venues, old->info.venue_count * sizeof *old->venues)) {
        return "venues";
    }
    if (!same_bytes(old->keys, next->keys, sizeof old->keys)) return "keys";
    if (old->info.platform_count != next->info.platform_count) return "platforms";
    for (uint32_t i = 0; i < old->info.platform_count; i++) {
        const plaza_motion *a = old->platforms[i].motion, *b = next->platforms[i].motion;
        if (strcmp(old->platforms[i].platform.name, next->platforms[i].platform.name) != 0 || a->count != b->count ||
            !same_bytes(a, b, sizeof *a + a->count * sizeof *a->keyframes)) {
            return "platforms";
        }
    }
    return NULL;
}

static uint64_t mix(uint64_t key, const void *data, size_t size) {
    return plaza_random_next(&(plaza_random){key}) ^ plaza_hash(data, size);
}

static void hash_part(void *key, Plaza__Physics *part) {
    uint8_t bytes[2 * sizeof(plaza_wire_item)];
    *(uint64_t *)key = mix(*(uint64_t *)key, bytes, plaza__physics__pack(part, bytes));
}

static uint64_t physics_key(const plaza_park *park) {
    uint64_t key = 0;
    plaza_physics_to_wire(&park->physics, hash_part, &key);
    return key;
}

static uint64_t shape_key(const plaza_shape *shape) {
    uint64_t key = mix(shape->kind, shape->points, shape->point_count * sizeof *shape->points);
    if (shape->indices) key = mix(key, shape->indices, 3 * sizeof *shape->indices * shape->count);
    for (uint32_t i = 0; shape->children && i < shape->count; i++) {
        key = mix(key ^ shape_key(shape->children[i]), &shape->transforms[i], sizeof *shape->transforms);
    }
    return key;
}

static int compare_entries(const void *first, const void *second) {
    const entry *a = first, *b = second;
    if (a->key != b->key) return a->key < b->key ? -1 : 1;
    return a->index < b->index ? -1 : a->index > b->index;
}

static void match_shapes(const diff *self) {
    uint32_t count = self->old->shape_count, at = 0;
    for (uint32_t i = 0; i < count; i++) {
        self->old_keys[i] = shape_key(self->old->shapes[i].shape);
        self->old_entries[i] = (entry){self->old_keys[i], i};
    }
    for (uint32_t i = 0; i < self->next->shape_count; i++) {
        self->new_entries[i] = (entry){shape_key(self->next->shapes[i].shape), i};
    }
    qsort(self->old_entries, count, sizeof(entry), compare_entries);
    qsort(self->new_entries, self->next->shape_count, sizeof(entry), compare_entries);
    for (const entry *next = self->new_entries; next < self->new_entries + self->next->shape_count; next++) {
        while (at < count && self->old_entries[at].key < next->key) at++;
        self->shapes[next->index] =
            at < count && self->old_entries[at].key == next->key ? self->old_entries[at].index : NONE;
    }
}

static uint64_t fixture_key(const plaza_park *park, const plaza_fixture_spec *spec, bool exact) {
    uint64_t key = mix((uint64_t)spec->venue << 32 | spec->platform << 8 | spec->kind, spec->name, strlen(spec->name));
    if (!exact) return key;
    /* A shape's bounds and size tell it from the others of a mesh, without hashing its triangles for every instance. */
    const plaza_shape *shape = park->shapes[spec->shape].shape;
    key = mix(key + shape->kind, &shape->bounds, sizeof shape->bounds);
    return mix(key + shape->point_count, &spec->transform, sizeof spec->transform);
}

/* Pairs, in order, the unmatched fixtures that have the same key. */
static void match_fixtures(const diff *self, bool exact) {
    uint32_t old_count = 0, new_count = 0, at = 0;
    for (uint32_t i = 0; i < self->old->info.fixture_count; i++) {
        const plaza_fixture_spec *spec = &self->old->fixtures[i].spec;
        if (!spec->kind || self->kept[i]) continue;
        self->old_entries[old_count++] = (entry){fixture_key(self->old, spec, exact), i};
    }
    for (uint32_t i = 0; i < self->next->info.fixture_count; i++) {
        const plaza_fixture_spec *spec = &self->next->fixtures[i].spec;
        if (spec->kind && self->origins[i] == NONE) {
            self->new_entries[new_count++] = (entry){fixture_key(self->next, spec, exact), i};
        }
    }
    qsort(self->old_entries, old_count, sizeof(entry), compare_entries);
    qsort(self->new_entries, new_count, sizeof(entry), compare_entries);
    for (const entry *next = self->new_entries; next < self->new_entries + new_count; next++) {
        while (at < old_count && self->old_entries[at].key < next->key) at++;
        if (at == old_count || self->old_entries[at].key != next->key) continue;
        self->origins[next->index] = self->old_entries[at++].index;
        self->kept[self->origins[next->index]] = true;
    }
}

static plaza_status plan(const diff *self, plaza_error *error) {
    const char *difference = find_fixed_difference(self->old, self->next);
    if (!difference && physics_key(self->old) != physics_key(self->next)) difference = "bodies, joints or materials";
    if (difference) return PLAZA_FAIL(error, PLAZA_ERR_CONFIG, "a change to its %s needs a restart", difference);
    if (self->next->info.fixture_count > self->old->fixture_limit) {
        return PLAZA_FAIL(error, PLAZA_ERR_LIMIT, "more than %u solids and zones need a restart",
                          self->old->fixture_limit);
    }
    match_shapes(self);
    for (uint32_t i = 0; i < self->next->info.fixture_count; i++) {
        const plaza_fixture_spec *spec = &self->next->fixtures[i].spec;
        self->origins[i] = NONE;
        if (self->shapes[spec->shape] != NONE) continue;
        plaza_vec3 at = aabb_center(self->next->fixtures[i].reach);
        return PLAZA_FAIL(error, PLAZA_ERR_CONFIG,
                          "a new mesh, hull or compound needs a restart, such as %s at [%.4g, %.4g, %.4g]",
                          *spec->name ? spec->name : "the one", at.x, at.y, at.z);
    }
    match_fixtures(self, true);
    match_fixtures(self, false);
    return PLAZA_OK;
}

static bool has_changed(const diff *self, const plaza_fixture_spec *was, const plaza_fixture_spec *now) {
    return !same_bytes(&was->transform, &now->transform, sizeof now->transform) || was->key != now->key ||
           !same_bytes(&was->surface, &now->surface, sizeof now->surface) ||
           !plaza_patch_equal(&was->patch, &now->patch) || self->old_keys[was->shape] != self->old_keys[now->shape];
}

plaza_status plaza_level_diff_apply(const diff *self, plaza_level *level, plaza_diff_summary *summary,
                                    plaza_error *error) {
    const plaza_park *park = level->park;
    *summary = (plaza_diff_summary){0};
    plaza_status status = PLAZA_OK;
    for (uint32_t i = 0, count = park->info.fixture_count; status == PLAZA_OK && i < count; i++) {
        plaza_fixture_spec spec = park->fixtures[i].spec;
        if (!spec.kind || self->kept[i]) continue;
        spec.kind = PLAZA_FIXTURE_REMOVED;
        status = plaza_level_set_fixture(level, i, &spec, error);
        summary->removed++;
    }
    for (uint32_t i = 0; status == PLAZA_OK && i < self->next->info.fixture_count; i++) {
        plaza_fixture_spec spec = self->next->fixtures[i].spec;
        if (!spec.kind) continue;
        spec.shape = self->shapes[spec.shape];
        bool is_new = self->origins[i] == NONE;
        uint32_t index = is_new ? plaza_park_free_fixture(park) : self->origins[i];
        if (is_new || has_changed(self, &park->fixtures[index].spec, &spec)) {
            ++*(is_new ? &summary->added : &summary->changed);
            status = plaza_level_set_fixture(level, index, &spec, error);
        }
    }
    if (status == PLAZA_OK) level->park->spawn_count = 0;
    for (uint32_t i = 0; status == PLAZA_OK && i < self->next->spawn_count; i++) {
        status = plaza_park_add_spawn(level->park, self->next->spawns[i], error);
    }
    return status;
}

plaza_status plaza_level_diff_create(const plaza_park *old, plaza_park *next, diff **out, plaza_error *error) {
    *out = NULL;
    if (plaza_park_lift_bodies(next, error) != PLAZA_OK) return PLAZA_ERR_MEMORY;
    const plaza_allocator *allocator = &next->allocator;
    diff *self = *out = plaza_alloc(allocator, 1, sizeof *self);
    if (!self) return PLAZA_OUT_OF_MEMORY(error);
    *self = (diff){.old = old, .next = next};
    self->old_entries = plaza_alloc(allocator, (size_t)old->shape_count + old->info.fixture_count, sizeof(entry));
    self->new_entries = plaza_alloc(allocator, (size_t)next->shape_count + next->info.fixture_count, sizeof(entry));
    self->old_keys = plaza_alloc(allocator, old->shape_count, sizeof *self->old_keys);
    self->shapes = plaza_alloc(allocator, next->shape_count, sizeof *self->shapes);
    self->origins = plaza_alloc(allocator, next->info.fixture_count, sizeof *self->origins);
    self->kept = plaza_alloc(allocator, old->info.fixture_count, sizeof *self->kept);
    bool whole =
        self->old_entries && self->new_entries && self->old_keys && self->shapes && self->origins && self->kept;
    plaza_status status = whole ? plan(self, error) : PLAZA_OUT_OF_MEMORY(error);
    if (status == PLAZA_OK) return PLAZA_OK;
    plaza_level_diff_destroy(self);
    *out = NULL;
    return status;
}

void plaza_level_diff_destroy(diff *self) {
    if (!self) return;
    const plaza_allocator *allocator = &self->next->allocator;
    void *blocks[] = {
        self->old_entries, self->new_entries, self->old_keys, self->shapes, self->origins, self->kept, self};
    for (size_t i = 0; i < PLAZA_COUNT(blocks); i++) plaza_free(allocator, blocks[i]);
}
