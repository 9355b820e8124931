#include "sim/secondary/secondary.h"

#include <assert.h>
#include <string.h>

#include "sim/secondary/cues.h"
#include "sim/secondary/detail.h"
#include "sim/secondary/frame.h"
#include "sim/secondary/inertia.h"

static_assert(sizeof(plaza_secondary_config) == 28 && sizeof(plaza_bone_pose) == 32 && sizeof(plaza_joint) == 32 &&
                  sizeof(plaza_character_info) == 44 && sizeof(plaza_cue) == 32 && sizeof(plaza_cue_key) == 68,
              "bindings depend on these layouts");

enum { MAX_CAPACITY = 1 << 14 };

static const plaza_secondary_config default_config = {sizeof default_config, .capacity = 1024,    .substep_hz = 240,
                                                      .gravity = 9.81F,      .full_distance = 15, .spring_distance = 40,
                                                      .budget = 300000};
static const plaza_scenery no_scenery = {.ground = -INFINITY};

/* ---- The simulation */

void plaza_secondary_config_defaults(plaza_secondary_config *config, uint32_t size) {
    plaza_secondary_config whole = default_config;
    whole.size = size;
    plaza_copy_struct(config, size, &whole, sizeof whole);
}

static plaza_status read_config(const plaza_secondary_config *given, plaza_secondary_config *config,
                                plaza_error *error) {
    *config = default_config;
    plaza_status status = plaza_config_take(config, sizeof *config, given, "plaza_secondary_config_defaults", error);
    if (status != PLAZA_OK) return status;
    if (config->capacity < 1 || config->capacity > MAX_CAPACITY) {
        return PLAZA_FAIL(error, PLAZA_ERR_CONFIG, "config.capacity must be from 1 to %d, not %u", MAX_CAPACITY,
                          config->capacity);
    }
    if (config->substep_hz < 200 || config->substep_hz > 300) {
        return PLAZA_FAIL(error, PLAZA_ERR_CONFIG, "config.substep_hz must be from 200 to 300, not %u",
                          config->substep_hz);
    }
    if (!(fabsf(config->gravity) <= 1000)) {
        return PLAZA_FAIL(error, PLAZA_ERR_CONFIG, "config.gravity must be from -1000 to 1000, not %g",
                          config->gravity);
    }
    if (config->full_distance >= 0 && config->spring_distance >= 0) return PLAZA_OK;
    return PLAZA_FAIL(error, PLAZA_ERR_CONFIG, "config.full_distance and config.spring_distance must be 0 or more");
}

const char *plaza_secondary_use_instructions(plaza_secondary *secondary, uint32_t index) {
    const plaza_kernels *sets[3];
    uint32_t count = 0;
#ifdef PLAZA_KERNELS_AVX2
    if (__builtin_cpu_supports("avx2")) sets[count++] = &plaza_kernels_avx2;
#endif
#ifdef PLAZA_QUAD_LANES
    sets[count++] = &plaza_kernels_quad;
#endif
    sets[count++] = &plaza_kernels_scalar;
    if (index >= count) return NULL;
    secondary->kernels = sets[index];
    return sets[index]->name;
}

plaza_status plaza_secondary_create(const plaza_secondary_config *config, const plaza_allocator *allocator,
                                    plaza_secondary **out, plaza_error *error) {
    plaza_secondary_config whole;
    *out = NULL;
    plaza_status status = read_config(config, &whole, error);
    if (status != PLAZA_OK) return status;
    plaza_secondary *self = plaza_alloc(allocator, 1, sizeof *self);
    if (!self) return PLAZA_OUT_OF_MEMORY(error);
    *self =
        (plaza_secondary){.allocator = plaza_allocator_copy(allocator), .config = whole, .next_scenery = no_scenery};
    uint32_t capacity = self->config.capacity;
    self->by_id = plaza_alloc(allocator, 4 * capacity, sizeof(plaza_character *));
    self->tree = plaza_bvh_create(allocator, capacity);
    if (!self->by_id || !self->tree) {
        plaza_secondary_destroy(self);
        return PLAZA_OUT_OF_MEMORY(error);
    }
    self->by_distance = self->by_id + capacity;
    self->jobs = self->by_distance + capacity;
    self->by_slot = self->jobs + capacity;
    plaza_secondary_use_instructions(self, 0);
    *out = self;
    return PLAZA_OK;
}

plaza_status plaza_secondary_configure(plaza_secondary *secondary, const plaza_secondary_config *config,
                                       plaza_error *error) {
    plaza_secondary_config whole;
    plaza_status status = read_config(config, &whole, error);
    if (status != PLAZA_OK) return status;
    whole.capacity = secondary->config.capacity;
    secondary->config = whole;
    for (uint32_t i = 0; i < secondary->count; i++) secondary->by_id[i]->state->flags |= CHARACTER_DIRTY;
    return PLAZA_OK;
}

void plaza_secondary_destroy(plaza_secondary *secondary) {
    if (!secondary) return;
    for (uint32_t i = 0; i < secondary->count; i++) plaza_character_destroy(&secondary->allocator, secondary->by_id[i]);
    for (uint32_t i = 0; i < secondary->cue_count; i++) plaza_free(&secondary->allocator, secondary->cues[i].keys);
    plaza_free(&secondary->allocator, secondary->cues);
    plaza_free(&secondary->allocator, secondary->by_id);
    plaza_bvh_destroy(secondary->tree);
    plaza_free(&secondary->allocator, secondary);
}

plaza_status plaza_secondary_set_view(plaza_secondary *secondary, plaza_vec3 eye, plaza_vec3 forward, float half_angle,
                                      plaza_error *error) {
    if (!isfinite(vec3_length(eye)) || !isfinite(vec3_length(forward)) || !(half_angle >= 0)) {
        return PLAZA_FAIL(error, PLAZA_ERR_ARGUMENT, "the view is not finite, or its angle is negative");
    }
    secondary->has_view = true;
    secondary->eye = eye;
    secondary->forward = vec3_unit(forward);
    secondary->half_angle = half_angle;
    return PLAZA_OK;
}

void plaza_secondary_set_world(plaza_secondary *secondary, const plaza_world *world, int64_t time_us, float ground) {
    secondary->next_scenery = (plaza_scenery){world, time_us, isfinite(ground) ? ground : -INFINITY};
}

/* ---- Adding and removing characters */

static uint32_t place_of(const plaza_secondary *secondary, plaza_character_id id) {
    uint32_t low = 0, high = secondary->count;
    while (low < high) {
        uint32_t middle = (low + high) / 2;
        if (secondary->by_id[middle]->id < id) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

plaza_character *plaza_secondary_find(const plaza_secondary *secondary, plaza_character_id id) {
    uint32_t place = place_of(secondary, id);
    return place < secondary->count && secondary->by_id[place]->id == id ? secondary->by_id[place] : NULL;
}

plaza_status plaza_secondary_expect(const plaza_secondary *secondary, plaza_character_id id,
                                    plaza_character **character, plaza_error *error) {
    *character = plaza_secondary_find(secondary, id);
    if (*character) return PLAZA_OK;
    return PLAZA_FAIL(error, PLAZA_ERR_STALE_ID, "there is no character %llu", (unsigned long long)id);
}

static void add_character(plaza_secondary *self, plaza_character *character) {
    uint32_t place = place_of(self, character->id);
    memmove(self->by_id + place + 1, self->by_id + place, (self->count - place) * sizeof(plaza_character *));
    while (self->by_slot[character->slot]) character->slot++;
    self->by_id[place] = self->by_slot[character->slot] = self->by_distance[self->count++] = character;
}

static void remove_from_list(plaza_character **list, uint32_t count, const plaza_character *character) {
    uint32_t place = 0;
    while (list[place] != character) place++;
    memmove(list + place, list + place + 1, (count - place - 1) * sizeof(plaza_character *));
}

static void remove_character(plaza_secondary *self, plaza_character *character) {
    remove_from_list(self->by_id, self->count, character);
    remove_from_list(self->by_distance, self->count--, character);
    self->by_slot[character->slot] = NULL;
    self->job_count = 0;
    if (character->in_tree) plaza_bvh_remove(self->tree, character->slot);
    self->in_tree -= character->in_tree;
    plaza_character_destroy(&self->allocator, character);
}

plaza_status plaza_secondary_dress(plaza_secondary *secondary, plaza_character_id id, plaza_rig *rig,
                                   plaza_error *error) {
    if (id == 0) return PLAZA_FAIL(error, PLAZA_ERR_ARGUMENT, "a character's id cannot be 0");
    if (!rig || rig->stage != RIG_FINISHED) {
        return PLAZA_FAIL(error, PLAZA_ERR_STATE, "the rig is not finished; see plaza_rig_finish");
    }
    plaza_character *former = plaza_secondary_find(secondary, id);
    if (former && former->rig == rig) return PLAZA_OK;
    if (!former && secondary->count == secondary->config.capacity) {
        return PLAZA_FAIL(error, PLAZA_ERR_LIMIT, "there are %u characters already; raise config.capacity",
                          secondary->count);
    }
    plaza_character *character = plaza_character_create(&secondary->allocator, id, rig);
    if (!character) return PLAZA_OUT_OF_MEMORY(error);
    if (former) {
        character->state->place = former->state->place;
        character->state->platform = former->state->platform;
        character->state->riding = former->state->riding;
        character->state->detail_limit = former->state->detail_limit;
        if (!(former->state->flags & CHARACTER_NEW)) character->state->flags = CHARACTER_DRESSED;
        remove_character(secondary, former);
    }
    add_character(secondary, character);
    return PLAZA_OK;
}

void plaza_secondary_remove(plaza_secondary *secondary, plaza_character_id id) {
    plaza_character *character = plaza_secondary_find(secondary, id);
    if (!character) return;
    remove_character(secondary, character);
    plaza_cues_forget(secondary, id);
}

/* ---- A frame */

static void move_in_tree(plaza_secondary *self, plaza_character *character) {
    plaza_aabb bounds = aabb_empty();
    for (uint32_t i = 0; i < character->rig->shared.count; i++) {
        bounds = aabb_union(bounds, plaza_volume_bounds(&character->shared[i].now));
    }
    if (!aabb_is_finite(bounds)) return;
    (character->in_tree ? plaza_bvh_move : plaza_bvh_insert)(self->tree, character->slot, bounds);
    self->in_tree += !character->in_tree;
    character->in_tree = true;
}

plaza_status plaza_secondary_begin(plaza_secondary *secondary, float seconds, uint32_t *job_count, plaza_error *error) {
    *job_count = secondary->job_count = 0;
    if (!(seconds >= 0 && seconds < INFINITY)) {
        return PLAZA_FAIL(error, PLAZA_ERR_ARGUMENT, "a frame cannot last %g seconds", seconds);
    }
    if (seconds < SHORTEST_FRAME) seconds = 0;
    secondary->scenery = secondary->next_scenery;
    secondary->next_scenery = no_scenery;
    plaza_cues_advance(secondary, seconds);
    for (uint32_t i = 0; i < secondary->count; i++) {
        plaza_character *character = secondary->by_id[i];
        /* In a frame of no length, only the characters that have yet to start do anything. */
        character->frame.idle = seconds == 0 && !(character->state->flags & (CHARACTER_NEW | CHARACTER_DRESSED));
        if (character->frame.idle) continue;
        plaza_inertia_begin(character, seconds);
        move_in_tree(secondary, character);
    }
    plaza_choose_details(secondary, seconds);
    *job_count = secondary->job_count;
    return PLAZA_OK;
}

void plaza_secondary_run_job(plaza_secondary *secondary, uint32_t job) {
    if (job < secondary->job_count) plaza_frame_run(secondary, secondary->jobs[job]);
}

plaza_status plaza_secondary_update(plaza_secondary *secondary, float seconds, plaza_error *error) {
    uint32_t job_count;
    plaza_status status = plaza_secondary_begin(secondary, seconds, &job_count, error);
    for (uint32_t job = 0; job < job_count; job++) plaza_secondary_run_job(secondary, job);
    return status;
}
