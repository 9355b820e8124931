#include "sim/collision/crossings.h"

/* A search that gathers the results for the pieces of one trigger, and reports them when it reaches the next
 * trigger. */
typedef struct crossing_search {
    plaza_search search;
    const plaza_scope *scope;
    const plaza_overlaps *before;
    plaza_convex end;
    const plaza_slot *compound; /* If not NULL, `end` only bounds the pieces of this collider. */
    dvec origin;                /* Where the shape's centre started. */
    uint32_t reason;
    uint32_t judged, still_in; /* One bit for each overlap in `before`. */
    float left_at[PLAZA_MAX_OVERLAPS];
    plaza_crossings *crossings;

    const plaza_slot *trigger;
    dvec delta;     /* Relative to the trigger's motion. */
    uint32_t place; /* The trigger's index in `before`, or the count of `before` if it is not there. */
    bool stays;
    double first, last; /* The fractions between which the shape touches the trigger, if first <= last. */
} crossing_search;

static bool comes_before(const plaza_crossing *a, const plaza_crossing *b) {
    if (a->fraction != b->fraction) return a->fraction < b->fraction;
    return a->entered != b->entered ? b->entered : a->overlap.trigger < b->overlap.trigger;
}

static void add_crossing(plaza_crossings *all, plaza_crossing crossing) {
    uint32_t at = all->count++;
    for (; at > 0 && comes_before(&crossing, &all->list[at - 1]); at--) all->list[at] = all->list[at - 1];
    all->list[at] = crossing;
}

static uint32_t place_of(const plaza_overlaps *overlaps, plaza_collider_id trigger) {
    uint32_t place = 0;
    while (place < overlaps->count && overlaps->list[place].trigger != trigger) place++;
    return place;
}

/* Leaves room for an exit from each overlap in `before`. */
static bool has_room(const crossing_search *move) {
    return move->crossings->count + 2 + move->before->count <= PLAZA_MAX_CROSSINGS;
}

static void report_trigger(crossing_search *move) {
    if (!move->trigger) return;
    if (move->place < move->before->count) {
        move->judged |= 1U << move->place;
        move->still_in |= (uint32_t)move->stays << move->place;
        move->left_at[move->place] = (float)fmax(move->last, 0);
        return;
    }
    if (!has_room(move) || (!move->stays && move->first > 1)) return;
    plaza_crossing crossing = {
        {move->trigger->id, move->trigger->collider.user, plaza_world_disablings(move->scope->world, move->trigger)},
        move->first > 1 ? 0 : (float)move->first,
        move->reason,
        true};
    add_crossing(move->crossings, crossing);
    if (move->stays) return;
    /* The exit follows the enter, even after a graze. */
    crossing.fraction = fmaxf((float)move->last, nextafterf(crossing.fraction, 2));
    crossing.entered = false;
    add_crossing(move->crossings, crossing);
}

static void begin_trigger(crossing_search *move, const plaza_slot *trigger) {
    move->trigger = trigger;
    move->place = place_of(move->before, trigger->id);
    move->stays = false;
    move->first = INFINITY;
    move->last = -1;
    dvec start = move->origin;
    const plaza_motion *motion = plaza_world_motion(move->scope->world, trigger);
    int64_t now_us = move->scope->filter.time_us, then_us = now_us - move->search.rewind_us;
    if (motion && then_us != now_us) {
        start = dvec_from(plaza_motion_carry(motion, dvec_round(move->origin), then_us, now_us));
    }
    move->delta = dvec_sub(move->end.center, start);
}

/* Sweeps a convex piece of the shape, which ends at `end`, past a piece of the trigger. */
static void try_pair(crossing_search *move, const plaza_convex *end, const plaza_convex *piece) {
    bool was_in = move->place < move->before->count;
    move->stays = move->stays || plaza_convex_overlap(end, piece);
    move->search.settled = was_in && move->stays;
    if (move->search.settled || dvec_dot(move->delta, move->delta) == 0) return;

    plaza_touch touch;
    plaza_convex start = *end;
    start.center = dvec_sub(end->center, move->delta);
    double first = was_in ? 0 : plaza_convex_cast(&(plaza_sweep){&start, move->delta, false}, piece, 1, &touch);
    if (first < 0) return;
    move->first = fmin(move->first, first);
    if (move->stays) return;
    /* Where the shape stops touching is where it would first touch on the way back. */
    double back = plaza_convex_cast(&(plaza_sweep){end, dvec_scale(move->delta, -1), false}, piece, 1, &touch);
    if (back >= 0) move->last = fmax(move->last, 1 - back);
}

typedef struct compound_search {
    plaza_search search;
    crossing_search *move;
    const plaza_convex *trigger_piece;
} compound_search;

static void try_own_piece(plaza_search *search, const plaza_convex *piece) {
    const compound_search *self = (compound_search *)search;
    try_pair(self->move, piece, self->trigger_piece);
}

static void try_piece(plaza_search *search, const plaza_convex *piece) {
    crossing_search *move = (crossing_search *)search;
    if (search->slot != move->trigger) {
        report_trigger(move);
        begin_trigger(move, search->slot);
    }
    if (move->place == move->before->count && !has_room(move)) {
        search->reach = -1;
    } else if (move->compound) {
        compound_search own = {{.visit = try_own_piece}, move, piece};
        plaza_search_collider(&own.search, move->scope->world, move->compound, plaza_convex_bounds(&move->end));
    } else {
        try_pair(move, &move->end, piece);
    }
}

uint32_t plaza_trigger_forced_exit(const plaza_world *world, const plaza_overlap *overlap) {
    const plaza_slot *slot = plaza_world_find(world, overlap->trigger);
    if (!slot) return PLAZA_TRIGGER_REMOVED;
    return plaza_world_disablings(world, slot) == overlap->disablings ? PLAZA_TRIGGER_MOVED : PLAZA_TRIGGER_DISABLED;
}

static void search_triggers(crossing_search *move, plaza_collider_id only, plaza_vec3 delta) {
    plaza_scope triggers = *move->scope;
    triggers.filter.flags = PLAZA_FIND_TRIGGERS | PLAZA_SKIP_SOLIDS;
    triggers.filter.only = only;
    plaza_search_run(&move->search, &triggers, plaza_convex_bounds(&move->end), vec3_scale(delta, -1));
    report_trigger(move);
    move->trigger = NULL;
}

static void judge_overlaps(crossing_search *move, plaza_vec3 delta) {
    for (uint32_t i = 0; i < move->before->count; i++) {
        if (!(move->judged >> i & 1)) search_triggers(move, move->before->list[i].trigger, delta);
    }
}

void plaza_find_crossings(const plaza_scope *scope, const plaza_overlaps *overlaps, const plaza_convex *shape,
                          const plaza_slot *compound, plaza_vec3 delta, int64_t elapsed_us, uint32_t reason,
                          plaza_crossings *crossings) {
    crossing_search move = {.search = {.visit = try_piece, .rewind_us = elapsed_us},
                            .scope = scope,
                            .before = overlaps,
                            .end = *shape,
                            .compound = compound,
                            .origin = dvec_sub(shape->center, dvec_from(delta)),
                            .reason = reason,
                            .crossings = crossings};
    crossings->count = 0;
    /* A shape that stays in PLAZA_MAX_OVERLAPS triggers can enter no more, however many overlap here. */
    if (overlaps->count == PLAZA_MAX_OVERLAPS) judge_overlaps(&move, delta);
    if (move.still_in == (1U << PLAZA_MAX_OVERLAPS) - 1) return;
    search_triggers(&move, 0, delta);
    if (!has_room(&move)) judge_overlaps(&move, delta); /* The search ended early. */

    for (uint32_t i = 0; i < overlaps->count; i++) {
        if (move.still_in >> i & 1) continue;
        uint32_t forced_exit = plaza_trigger_forced_exit(scope->world, &overlaps->list[i]);
        add_crossing(crossings,
                     (plaza_crossing){overlaps->list[i], move.left_at[i], forced_exit ? forced_exit : reason, false});
    }
}

bool plaza_overlaps_apply(plaza_overlaps *overlaps, const plaza_crossing *crossing) {
    uint32_t place = place_of(overlaps, crossing->overlap.trigger);
    if (crossing->entered == (place < overlaps->count) || place == PLAZA_MAX_OVERLAPS) return false;
    if (crossing->entered) {
        overlaps->list[overlaps->count++] = crossing->overlap;
    } else {
        for (overlaps->count--; place < overlaps->count; place++) overlaps->list[place] = overlaps->list[place + 1];
    }
    return true;
}
