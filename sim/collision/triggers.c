#include "sim/collision/triggers.h"

typedef struct passage {
    plaza_capsule capsule;
    plaza_vec3 from, to;
    plaza_trigger_reason reason;
    const plaza_overlaps *before;
    plaza_overlaps after;
    plaza_trigger_events *events;
} passage;

static bool comes_before(const plaza_trigger_event *a, const plaza_trigger_event *b) {
    if (a->fraction != b->fraction) return a->fraction < b->fraction;
    return a->entered != b->entered ? b->entered : a->trigger < b->trigger;
}

static void add_event(plaza_trigger_events *events, plaza_trigger_event event) {
    uint32_t at = events->count++;
    for (; at > 0 && comes_before(&event, &events->list[at - 1]); at--) events->list[at] = events->list[at - 1];
    events->list[at] = event;
}

static bool touches(const passage *move, plaza_vec3 feet, const plaza_collider *trigger) {
    plaza_vec3 normal;
    return plaza_capsule_gap(move->capsule, feet, &trigger->box, &normal) < 0;
}

/* Where the capsule stops touching a trigger is where it would first touch it on the way back. */
static float exit_fraction(const passage *move, const plaza_collider *trigger) {
    plaza_hit hit;
    bool found = plaza_capsule_cast(move->capsule, move->to, vec3_sub(move->from, move->to), &trigger->box, &hit);
    return found ? 1 - hit.fraction : 0;
}

static void find_exits(passage *move, const plaza_world *world) {
    for (uint32_t i = 0; i < move->before->count; i++) {
        struct plaza_overlap overlap = move->before->list[i];
        const plaza_collider *trigger = plaza_world_find(world, overlap.trigger);
        if (trigger && touches(move, move->to, trigger)) {
            move->after.list[move->after.count++] = overlap;
            continue;
        }
        add_event(move->events, (plaza_trigger_event){.trigger = overlap.trigger,
                                                      .tag = overlap.tag,
                                                      .fraction = trigger ? exit_fraction(move, trigger) : 0,
                                                      .reason = trigger ? move->reason : PLAZA_TRIGGER_REMOVED});
    }
}

static float find_enter(void *context, const plaza_collider *trigger) {
    passage *move = context;
    for (uint32_t i = 0; i < move->before->count; i++) {
        if (move->before->list[i].trigger == trigger->id) return 1;
    }
    if (move->events->count + 2 > PLAZA_MAX_TRIGGER_EVENTS || move->after.count == PLAZA_MAX_OVERLAPS) return 1;

    plaza_hit hit = {0};
    bool stays = touches(move, move->to, trigger);
    bool crossed = plaza_capsule_cast(move->capsule, move->from, vec3_sub(move->to, move->from), &trigger->box, &hit);
    if (!stays && !crossed) return 1;
    plaza_trigger_event event = {trigger->id, trigger->tag, hit.fraction, move->reason, true};
    add_event(move->events, event);
    if (stays) {
        move->after.list[move->after.count++] = (struct plaza_overlap){trigger->id, trigger->tag};
    } else {
        float left_at = exit_fraction(move, trigger);
        event.fraction = left_at > event.fraction ? left_at : nextafterf(event.fraction, 2); /* Even if only grazed. */
        event.entered = false;
        add_event(move->events, event);
    }
    return 1;
}

static void pass(plaza_overlaps *overlaps, const plaza_world *world, plaza_capsule capsule, plaza_vec3 from,
                 plaza_vec3 to, plaza_trigger_reason reason, plaza_trigger_events *events) {
    passage move; /* Set field by field: this runs for every sample, and zeroing the lists would double its cost. */
    move.capsule = capsule;
    move.from = from;
    move.to = to;
    move.reason = reason;
    move.before = overlaps;
    move.after.count = 0;
    move.events = events;
    events->count = 0;
    find_exits(&move, world);
    plaza_world_nearby(world, PLAZA_LAYER_TRIGGER, capsule, from, vec3_sub(to, from), find_enter, &move);
    if (events->count) *overlaps = move.after;
}

void plaza_triggers_sweep(plaza_overlaps *overlaps, const plaza_world *world, plaza_capsule capsule, plaza_vec3 from,
                          plaza_vec3 to, plaza_trigger_events *events) {
    pass(overlaps, world, capsule, from, to, PLAZA_TRIGGER_MOVED, events);
}

void plaza_triggers_place(plaza_overlaps *overlaps, const plaza_world *world, plaza_capsule capsule, plaza_vec3 feet,
                          plaza_trigger_events *events) {
    pass(overlaps, world, capsule, feet, feet, PLAZA_TRIGGER_PLACED, events);
}

void plaza_triggers_clear(plaza_overlaps *overlaps, plaza_trigger_events *events) {
    events->count = 0;
    for (uint32_t i = 0; i < overlaps->count; i++) {
        add_event(events, (plaza_trigger_event){.trigger = overlaps->list[i].trigger,
                                                .tag = overlaps->list[i].tag,
                                                .reason = PLAZA_TRIGGER_OCCUPANT_GONE});
    }
    overlaps->count = 0;
}
