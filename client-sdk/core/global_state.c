#include "client-sdk/core/global_state.h"

#include "sim/base/alloc.h"
#include "sim/base/text.h"

static plaza_status senseless(plaza_error *error) {
    return PLAZA_FAIL(error, PLAZA_ERR_PROTOCOL, "the server sent a Post that makes no sense");
}

static void take_attributes(plaza_client_global_state *global, plaza_attributes *attributes, plaza_id id,
                            const Plaza__Post *post, int64_t now_us) {
    if (plaza_attributes_take(attributes, post->attributes, post->version)) {
        plaza_events_report(global->events, PLAZA_EVENT_ATTRIBUTES_CHANGED, id, now_us);
    }
}

static plaza_status on_venue(plaza_client_global_state *global, const plaza_park *park, const Plaza__Post *post,
                             int64_t now_us, plaza_error *error) {
    if (post->index >= park->info.venue_count) return senseless(error);
    if (!global->venues) {
        global->venues = plaza_alloc(global->allocator, park->info.venue_count, sizeof *global->venues);
    }
    if (!global->venues) return PLAZA_OUT_OF_MEMORY(error);
    global->venue_count = park->info.venue_count;
    plaza_known_venue *venue = &global->venues[post->index];
    plaza_venue_state next = {venue->state.occupancy, post->count, post->teleport != 0};
    if (post->kind == PLAZA__POST__KIND__OCCUPANCY) {
        next = venue->state;
        next.occupancy = post->count;
    }
    bool whole = venue->known || post->kind == PLAZA__POST__KIND__VENUE;
    if (whole && (!venue->known || memcmp(&next, &venue->state, sizeof next) != 0)) {
        plaza_events_report(global->events, PLAZA_EVENT_VENUE_CHANGED, PLAZA_VENUE_ID(post->index), now_us);
    }
    venue->known = whole;
    venue->state = next;
    if (post->kind == PLAZA__POST__KIND__VENUE) {
        take_attributes(global, &venue->attributes, PLAZA_VENUE_ID(post->index), post, now_us);
    }
    return PLAZA_OK;
}

static void remove_prop(plaza_client_global_state *global, plaza_known_prop *known, int64_t now_us) {
    if (!known->prop.id) return;
    plaza_reach_end(&known->reach, global->events, known->prop.id, now_us);
    plaza_events_report(global->events, PLAZA_EVENT_PROP_REMOVED, known->prop.id, now_us);
    *known = (plaza_known_prop){0};
}

static bool look_alike(const plaza_prop *a, const plaza_prop *b) {
    return strcmp(a->model, b->model) == 0 && vec3_equal(a->position, b->position) && a->yaw == b->yaw &&
           a->reach == b->reach;
}

static plaza_status on_prop(plaza_client_global_state *global, const Plaza__Post *post, int64_t now_us,
                            plaza_error *error) {
    plaza_prop next = {.id = post->kind == PLAZA__POST__KIND__PROP ? plaza_prop_id(post->index, post->count) : 0,
                       .position = plaza_vec3_from_wire(post->position),
                       .yaw = post->yaw,
                       .reach = post->reach};
    if (post->index >= PLAZA_MAX_PROPS || !vec3_is_finite(next.position) || !isfinite(next.yaw + next.reach) ||
        !plaza_text_is_plain(post->name, PLAZA_PARK_NAME_MAX) || !plaza_text_is_plain(post->model, PLAZA_MAX_STRING)) {
        return senseless(error);
    }
    plaza_text_copy(next.name, sizeof next.name, post->name);
    plaza_text_copy(next.model, sizeof next.model, post->model);
    if (!global->props) global->props = plaza_alloc(global->allocator, PLAZA_MAX_PROPS, sizeof *global->props);
    if (!global->props) return PLAZA_OUT_OF_MEMORY(error);
    global->props_used = PLAZA_MAX(global->props_used, post->index + 1);

    plaza_known_prop *known = &global->props[post->index];
    if (known->prop.id != next.id) remove_prop(global, known, now_us);
    if (!next.id) return PLAZA_OK;
    if (!known->prop.id || !look_alike(&known->prop, &next)) {
        plaza_events_report(global->events, known->prop.id ? PLAZA_EVENT_PROP_CHANGED : PLAZA_EVENT_PROP_ADDED, next.id,
                            now_us);
    }
    known->prop = next;
    take_attributes(global, &known->attributes, next.id, post, now_us);
    return PLAZA_OK;
}

static plaza_status on_post(plaza_client_global_state *global, const plaza_park *park, const Plaza__Post *post,
                            int64_t now_us, plaza_error *error) {
    switch (post->kind) {
    case PLAZA__POST__KIND__PARK:
        global->reach = post->reach;
        take_attributes(global, &global->park, PLAZA_PARK_ID, post, now_us);
        return PLAZA_OK;
    case PLAZA__POST__KIND__VENUE:
    case PLAZA__POST__KIND__OCCUPANCY: return on_venue(global, park, post, now_us, error);
    case PLAZA__POST__KIND__PROP:
    case PLAZA__POST__KIND__NO_PROP: return on_prop(global, post, now_us, error);
    case PLAZA__POST__KIND__BODY:
    case PLAZA__POST__KIND__BODY_PLACE: return plaza_known_bodies_take_post(global->bodies, post, error);
    default: return PLAZA_OK; /* From a newer server. */
    }
}

plaza_status plaza_client_global_state_apply(plaza_client_global_state *global, const plaza_park *park,
                                             ProtobufCBinaryData bytes, int64_t now_us, plaza_error *error) {
    plaza_decoder decoder;
    const Plaza__Post *post =
        plaza_decode(&decoder, global->allocator, &plaza__post__descriptor, bytes.data, bytes.len);
    plaza_status status = post ? on_post(global, park, post, now_us, error) : senseless(error);
    plaza_decoder_release(&decoder);
    return status;
}

void plaza_client_global_state_clear(plaza_client_global_state *global, int64_t now_us) {
    for (uint32_t i = 0; i < global->props_used; i++) remove_prop(global, &global->props[i], now_us);
    plaza_free(global->allocator, global->venues);
    plaza_free(global->allocator, global->props);
    *global =
        (plaza_client_global_state){.allocator = global->allocator, .events = global->events, .bodies = global->bodies};
}

const plaza_known_prop *plaza_client_global_state_prop(const plaza_client_global_state *global, plaza_id id) {
    const plaza_known_prop *known = global->props ? &global->props[id % PLAZA_MAX_PROPS] : NULL;
    return known && id && known->prop.id == id ? known : NULL;
}

const plaza_known_venue *plaza_client_global_state_venue(const plaza_client_global_state *global, plaza_id id) {
    uint64_t index = id - PLAZA_VENUE_ID(0);
    return index < global->venue_count && global->venues[index].known ? &global->venues[index] : NULL;
}
