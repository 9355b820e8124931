/* Events are made as they are polled, and a visitor's overlaps change only when the host is told. So whatever a handler
 * does to the world, the overlaps are exactly the enters that still need an exit. */
#include <plaza/triggers.h>

#include <assert.h>

#include "sim/base/alloc.h"
#include "sim/base/status.h"
#include "sim/collision/crossings.h"

static_assert(sizeof(plaza_trigger_event) == 48, "bindings depend on this layout");

typedef struct visitor {
    plaza_collider_id id; /* 0 once the visitor has been removed and its exits have been polled. */
    uint64_t user;
    uint32_t layers, teleports, disablings; /* `teleports` and `disablings` are the counts as of its last turn. */
    bool placed;                            /* It has a position from which to sweep. */
    dvec position;
    int64_t time_us;
    plaza_overlaps overlaps;
} visitor;

struct plaza_triggers {
    const plaza_world *world;
    visitor *visitors;
    plaza_collider_id *watched; /* Indexed by the world's slot. */
    uint32_t count, capacity;

    uint64_t invalidations; /* The world's count when the search for forced exits began. */
    uint32_t next_to_check; /* The visitor that the search for forced exits has reached. */

    int64_t time_us;
    bool in_round;
    uint32_t next_to_move;
    /* The turn in progress, which is that of the visitor before next_to_move. */
    plaza_crossings crossings;
    plaza_overlaps before;
    uint32_t next_crossing, next_stay;
    plaza_allocator allocator;
};

plaza_status plaza_triggers_create(const plaza_world *world, uint32_t max_visitors, const plaza_allocator *allocator,
                                   plaza_triggers **out, plaza_error *error) {
    plaza_triggers *triggers = plaza_alloc(allocator, 1, sizeof *triggers);
    *out = NULL;
    if (!triggers) return PLAZA_OUT_OF_MEMORY(error);
    triggers->allocator = plaza_allocator_copy(allocator);
    triggers->world = world;
    triggers->capacity = max_visitors;
    triggers->visitors = plaza_alloc(allocator, max_visitors, sizeof *triggers->visitors);
    triggers->watched = plaza_alloc(allocator, world->capacity, sizeof *triggers->watched);
    if (!triggers->visitors || !triggers->watched) {
        plaza_triggers_destroy(triggers);
        return PLAZA_OUT_OF_MEMORY(error);
    }
    *out = triggers;
    return PLAZA_OK;
}

void plaza_triggers_destroy(plaza_triggers *triggers) {
    if (!triggers) return;
    plaza_free(&triggers->allocator, triggers->visitors);
    plaza_free(&triggers->allocator, triggers->watched);
    plaza_free(&triggers->allocator, triggers);
}

/* Closes the gaps that removed visitors have left, and keeps the order. */
static void compact(plaza_triggers *triggers) {
    uint32_t kept = 0, checked = 0, moved = 0;
    for (uint32_t i = 0; i < triggers->count; i++) {
        bool has_turn = triggers->in_round && i + 1 == triggers->next_to_move;
        if (triggers->visitors[i].id == 0 && !has_turn) continue;
        if (kept != i) triggers->visitors[kept] = triggers->visitors[i];
        kept++;
        checked += i < triggers->next_to_check;
        moved += i < triggers->next_to_move;
    }
    triggers->count = kept;
    triggers->next_to_check = checked;
    triggers->next_to_move = moved;
}

static bool can_visit(const plaza_slot *slot) {
    return slot->shape && (slot->body || plaza_shape_is_convex(slot->shape));
}

plaza_status plaza_triggers_watch(plaza_triggers *triggers, plaza_collider_id id, uint32_t layers, plaza_error *error) {
    const plaza_slot *slot = plaza_world_find(triggers->world, id);
    if (!slot) return PLAZA_FAIL(error, PLAZA_ERR_STALE_ID, "the world has no collider %#llx", (unsigned long long)id);
    if (!can_visit(slot)) {
        return PLAZA_FAIL(error, PLAZA_ERR_ARGUMENT, "a visitor must be a sphere, a capsule, a box, a hull or a body");
    }
    if (triggers->watched[(uint32_t)id] == id) return PLAZA_FAIL(error, PLAZA_ERR_STATE, "it is watched already");
    if (triggers->count == triggers->capacity) compact(triggers);
    if (triggers->count == triggers->capacity) {
        return PLAZA_FAIL(error, PLAZA_ERR_LIMIT, "all %u places for visitors are taken", triggers->capacity);
    }
    triggers->watched[(uint32_t)id] = id;
    triggers->visitors[triggers->count++] = (visitor){.id = id, .user = slot->collider.user, .layers = layers};
    return PLAZA_OK;
}

void plaza_triggers_step(plaza_triggers *triggers, int64_t time_us) {
    triggers->in_round = false;
    compact(triggers);
    triggers->time_us = time_us;
    triggers->in_round = true;
    triggers->next_to_move = 0;
    triggers->crossings.count = triggers->before.count = 0;
}

/* Why the visitor must leave every trigger (it was removed or disabled), or else PLAZA_TRIGGER_MOVED. */
static uint32_t visitor_forced_exit(const plaza_triggers *triggers, const visitor *self) {
    const plaza_slot *slot = plaza_world_find(triggers->world, self->id);
    if (!slot) return PLAZA_TRIGGER_VISITOR_REMOVED;
    bool unbroken = plaza_world_disablings(triggers->world, slot) == self->disablings || !self->placed;
    return unbroken && plaza_world_is_enabled(triggers->world, slot) && can_visit(slot)
               ? PLAZA_TRIGGER_MOVED
               : PLAZA_TRIGGER_VISITOR_DISABLED;
}

static plaza_trigger_event make_event(const visitor *self, uint32_t kind, const plaza_crossing *crossing) {
    return (plaza_trigger_event){.trigger = crossing->overlap.trigger,
                                 .visitor = self->id,
                                 .trigger_user = crossing->overlap.user,
                                 .visitor_user = self->user,
                                 .kind = kind,
                                 .reason = crossing->reason,
                                 .fraction = crossing->fraction};
}

/* Finds an overlap that a removal or a disabling has ended. Those exits come before anything else. */
static bool next_forced_exit(plaza_triggers *triggers, plaza_trigger_event *event) {
    if (triggers->invalidations != triggers->world->invalidations) triggers->next_to_check = 0;
    triggers->invalidations = triggers->world->invalidations;
    for (; triggers->next_to_check < triggers->count; triggers->next_to_check++) {
        visitor *self = &triggers->visitors[triggers->next_to_check];
        uint32_t own = visitor_forced_exit(triggers, self);
        for (uint32_t i = 0; i < self->overlaps.count; i++) {
            plaza_overlap overlap = self->overlaps.list[i];
            plaza_crossing exit = {overlap, .reason = own ? own : plaza_trigger_forced_exit(triggers->world, &overlap)};
            if (exit.reason == PLAZA_TRIGGER_MOVED) continue;
            *event = make_event(self, PLAZA_TRIGGER_EXIT, &exit);
            return plaza_overlaps_apply(&self->overlaps, &exit);
        }
        if (own) self->placed = false;
        if (own == PLAZA_TRIGGER_VISITOR_REMOVED) self->id = 0;
    }
    return false;
}

static plaza_convex box_around(const plaza_shape *shape, const plaza_transform *transform) {
    plaza_vec3 half = vec3_scale(aabb_size(shape->bounds), 0.5F);
    return (plaza_convex){.center = dvec_from(transform_point(transform, aabb_center(shape->bounds))),
                          .axes = {dvec_from(vec3_scale(transform->x, half.x)),
                                   dvec_from(vec3_scale(transform->y, half.y)),
                                   dvec_from(vec3_scale(transform->z, half.z))},
                          .count = 3};
}

static void begin_turn(plaza_triggers *triggers, visitor *self) {
    const plaza_world *world = triggers->world;
    triggers->crossings.count = triggers->before.count = triggers->next_crossing = triggers->next_stay = 0;
    if (visitor_forced_exit(triggers, self)) return;
    const plaza_slot *slot = plaza_world_find(world, self->id);

    plaza_transform transform = plaza_world_transform(world, slot, triggers->time_us);
    const plaza_slot *compound = plaza_shape_is_convex(slot->shape) ? NULL : slot;
    plaza_convex shape = compound ? box_around(slot->shape, &transform) : plaza_shape_place(slot->shape, &transform);
    bool moved = self->placed && self->teleports == plaza_world_teleports(world, slot);
    plaza_collider_id own = slot->collider.owner ? slot->collider.owner : slot->id;
    plaza_scope scope = {.world = world,
                         .filter = {.time_us = triggers->time_us, .except = own, .layers = self->layers}};
    plaza_find_crossings(&scope, &self->overlaps, &shape, compound,
                         moved ? dvec_round(dvec_sub(shape.center, self->position)) : vec3(0, 0, 0),
                         moved ? triggers->time_us - self->time_us : 0,
                         moved ? PLAZA_TRIGGER_MOVED : PLAZA_TRIGGER_PLACED, &triggers->crossings);
    triggers->before = self->overlaps;
    self->placed = true;
    self->disablings = plaza_world_disablings(world, slot);
    self->position = shape.center;
    self->time_us = triggers->time_us;
    self->teleports = plaza_world_teleports(world, slot);
}

static bool go_on_with_turn(plaza_triggers *triggers, visitor *self, plaza_trigger_event *event) {
    /* A visitor that a handler has taken elsewhere does not finish its move. */
    if (!self->placed || visitor_forced_exit(triggers, self)) return false;
    if (self->teleports != plaza_world_teleports(triggers->world, plaza_world_find(triggers->world, self->id))) {
        return false;
    }
    while (triggers->next_crossing < triggers->crossings.count) {
        const plaza_crossing *crossing = &triggers->crossings.list[triggers->next_crossing++];
        if (plaza_trigger_forced_exit(triggers->world, &crossing->overlap)) continue;
        *event = make_event(self, crossing->entered ? PLAZA_TRIGGER_ENTER : PLAZA_TRIGGER_EXIT, crossing);
        if (plaza_overlaps_apply(&self->overlaps, crossing)) return true;
    }
    while (triggers->next_stay < triggers->before.count) {
        plaza_crossing stay = {triggers->before.list[triggers->next_stay++], .fraction = 1};
        *event = make_event(self, PLAZA_TRIGGER_STAY, &stay);
        for (uint32_t i = 0; i < self->overlaps.count; i++) {
            if (self->overlaps.list[i].trigger == stay.overlap.trigger) return true;
        }
    }
    return false;
}

static bool next_event(plaza_triggers *triggers, plaza_trigger_event *event) {
    if (next_forced_exit(triggers, event)) return true;
    while (triggers->in_round) {
        uint32_t next = triggers->next_to_move;
        if (next > 0 && go_on_with_turn(triggers, &triggers->visitors[next - 1], event)) return true;
        triggers->in_round = next < triggers->count;
        if (triggers->in_round) begin_turn(triggers, &triggers->visitors[triggers->next_to_move++]);
    }
    return false;
}

int32_t plaza_triggers_poll(plaza_triggers *triggers, plaza_trigger_event *event, uint32_t size) {
    plaza_trigger_event next;
    if (!next_event(triggers, &next)) return 0;
    plaza_copy_struct(event, size, &next, sizeof next);
    return 1;
}
