#include "client-sdk/core/posts.h"

#include "sim/base/alloc.h"
#include "sim/base/text.h"

static plaza_status senseless(plaza_error *error) {
    return PLAZA_FAIL(error, PLAZA_ERR_PROTOCOL, "the server sent a Post that makes no sense");
}

static void take_attributes(plaza_posts *posts, plaza_attributes *attributes, plaza_id id, const Plaza__Post *post,
                            int64_t now_us) {
    if (plaza_attributes_take(attributes, post->attributes, post->version)) {
        plaza_events_tell(posts->events, PLAZA_EVENT_ATTRIBUTES_CHANGED, id, now_us);
    }
}

static plaza_status on_venue(plaza_posts *posts, const plaza_park *park, const Plaza__Post *post, int64_t now_us,
                             plaza_error *error) {
    if (post->index >= park->info.venue_count) return senseless(error);
    if (!posts->venues) posts->venues = plaza_alloc(posts->allocator, park->info.venue_count, sizeof *posts->venues);
    if (!posts->venues) return PLAZA_OUT_OF_MEMORY(error);
    posts->venue_count = park->info.venue_count;
    plaza_posted_venue *venue = &posts->venues[post->index];
    plaza_venue_state next = {venue->state.occupancy, post->count, post->teleport != 0};
    if (post->kind == PLAZA__POST__KIND__OCCUPANCY) {
        next = venue->state;
        next.occupancy = post->count;
    }
    bool whole = venue->known || post->kind == PLAZA__POST__KIND__VENUE;
    if (whole && (!venue->known || memcmp(&next, &venue->state, sizeof next) != 0)) {
        plaza_events_tell(posts->events, PLAZA_EVENT_VENUE_CHANGED, PLAZA_VENUE_ID(post->index), now_us);
    }
    venue->known = whole;
    venue->state = next;
    if (post->kind == PLAZA__POST__KIND__VENUE) {
        take_attributes(posts, &venue->attributes, PLAZA_VENUE_ID(post->index), post, now_us);
    }
    return PLAZA_OK;
}

static void remove_prop(plaza_posts *posts, plaza_posted_prop *posted, int64_t now_us) {
    if (!posted->prop.id) return;
    plaza_reach_end(&posted->reach, posts->events, posted->prop.id, now_us);
    plaza_events_tell(posts->events, PLAZA_EVENT_PROP_REMOVED, posted->prop.id, now_us);
    *posted = (plaza_posted_prop){0};
}

static bool look_alike(const plaza_prop *a, const plaza_prop *b) {
    return strcmp(a->model, b->model) == 0 && vec3_equal(a->position, b->position) && a->yaw == b->yaw &&
           a->reach == b->reach;
}

static plaza_status on_prop(plaza_posts *posts, const Plaza__Post *post, int64_t now_us, plaza_error *error) {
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
    if (!posts->props) posts->props = plaza_alloc(posts->allocator, PLAZA_MAX_PROPS, sizeof *posts->props);
    if (!posts->props) return PLAZA_OUT_OF_MEMORY(error);
    posts->props_used = PLAZA_MAX(posts->props_used, post->index + 1);

    plaza_posted_prop *posted = &posts->props[post->index];
    if (posted->prop.id != next.id) remove_prop(posts, posted, now_us);
    if (!next.id) return PLAZA_OK;
    if (!posted->prop.id || !look_alike(&posted->prop, &next)) {
        plaza_events_tell(posts->events, posted->prop.id ? PLAZA_EVENT_PROP_CHANGED : PLAZA_EVENT_PROP_ADDED, next.id,
                          now_us);
    }
    posted->prop = next;
    take_attributes(posts, &posted->attributes, next.id, post, now_us);
    return PLAZA_OK;
}

static plaza_status on_post(plaza_posts *posts, const plaza_park *park, const Plaza__Post *post, int64_t now_us,
                            plaza_error *error) {
    switch (post->kind) {
    case PLAZA__POST__KIND__PARK:
        posts->reach = post->reach;
        take_attributes(posts, &posts->park, PLAZA_PARK_ID, post, now_us);
        return PLAZA_OK;
    case PLAZA__POST__KIND__VENUE:
    case PLAZA__POST__KIND__OCCUPANCY: return on_venue(posts, park, post, now_us, error);
    case PLAZA__POST__KIND__PROP:
    case PLAZA__POST__KIND__NO_PROP: return on_prop(posts, post, now_us, error);
    default: return PLAZA_OK; /* From a newer server. */
    }
}

plaza_status plaza_posts_apply(plaza_posts *posts, const plaza_park *park, ProtobufCBinaryData bytes, int64_t now_us,
                               plaza_error *error) {
    plaza_decoder decoder;
    const Plaza__Post *post = plaza_decode(&decoder, posts->allocator, &plaza__post__descriptor, bytes.data, bytes.len);
    plaza_status status = post ? on_post(posts, park, post, now_us, error) : senseless(error);
    plaza_decoder_release(&decoder);
    return status;
}

void plaza_posts_clear(plaza_posts *posts, int64_t now_us) {
    for (uint32_t i = 0; i < posts->props_used; i++) remove_prop(posts, &posts->props[i], now_us);
    plaza_free(posts->allocator, posts->venues);
    plaza_free(posts->allocator, posts->props);
    *posts = (plaza_posts){.allocator = posts->allocator, .events = posts->events};
}

const plaza_posted_prop *plaza_posts_prop(const plaza_posts *posts, plaza_id id) {
    const plaza_posted_prop *posted = posts->props ? &posts->props[id % PLAZA_MAX_PROPS] : NULL;
    return posted && id && posted->prop.id == id ? posted : NULL;
}

const plaza_posted_venue *plaza_posts_venue(const plaza_posts *posts, plaza_id id) {
    uint64_t index = id - PLAZA_VENUE_ID(0);
    return index < posts->venue_count && posts->venues[index].known ? &posts->venues[index] : NULL;
}
