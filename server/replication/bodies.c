#include "server/replication/bodies.h"

#include "protocol/park/records.h"

enum {
    OVERHEAD = 52, /* The envelope, the step, the status, and the tag and length of the records. */
    MOST_POSTS = 24,
    MOST_DATAGRAMS = 4, /* In a turn. What does not fit comes first in a later one. */
};

typedef struct writer {
    const plaza_viewer_turn *turn;
    Plaza__Bodies message;
    size_t size;
    uint32_t datagrams;
    ProtobufCBinaryData posts[MOST_POSTS];
    uint8_t records[PLAZA_MAX_DATAGRAM];
} writer;

static void flush(writer *w) {
    uint8_t bytes[PLAZA_MAX_DATAGRAM];
    size_t size = plaza__server_message__pack(&PLAZA_TO_CLIENT(BODIES, bodies, &w->message), bytes);
    w->turn->scratch->motions += plaza_viewer_send_extra(w->turn, bytes, size);
    w->size = w->message.n_posts = w->message.records.len = 0;
    w->datagrams++;
}

/* Returns false once the turn is full. */
static bool add(writer *w, const plaza_body_item *item) {
    size_t size = item->size + (item->post ? item->post->size + 3 : 0);
    if (OVERHEAD + w->size + size > PLAZA_MIN(w->turn->viewer->session->max_datagram, PLAZA_MAX_DATAGRAM) ||
        w->message.n_posts == MOST_POSTS)
        flush(w);
    if (w->datagrams == MOST_DATAGRAMS) return false;
    if (item->post)
        w->posts[w->message.n_posts++] = (ProtobufCBinaryData){item->post->size, (uint8_t *)item->post->bytes};
    memcpy(w->records + w->message.records.len, item->record, item->size);
    w->message.records.len += item->size;
    w->size += size;
    return true;
}

/* Adds the bodies from one distance up to another. */
static bool add_ring(writer *w, plaza_vec3 center, float from, float to) {
    const plaza_body_news *news = w->turn->frame->bodies;
    uint32_t *first = &w->turn->viewer->first_body;
    for (uint32_t i = 0, at = news->count ? *first % news->count : 0; i < news->count;
         i++, at = at + 1 < news->count ? at + 1 : 0) {
        plaza_vec3 way = vec3_sub(news->items[at].center, center);
        float squared = vec3_dot(way, way);
        if (squared < from * from || squared >= to * to || add(w, &news->items[at])) continue;
        *first = at;
        return false;
    }
    return true;
}

void plaza_bodies_send(const plaza_viewer_turn *turn) {
    const plaza_body_news *news = turn->frame->bodies;
    plaza_viewer *viewer = turn->viewer;
    /* News that is nearly due leaves with whatever else is being sent, in the same datagram if that fits. */
    if (!news || viewer->bodies_us > turn->now_us + PLAZA_TICK_US) return;
    viewer->bodies_us = turn->now_us + PLAZA_BODY_NEWS_US - PLAZA_TICK_US / 2;
    const plaza_play_status *status = &news->statuses[viewer->session->seat];
    writer w;
    w.turn = turn;
    w.size = w.datagrams = 0;
    plaza__bodies__init(&w.message);
    w.message.step = news->step;
    w.message.records.data = w.records;
    w.message.posts = w.posts;
    w.message.done = status->done;
    w.message.held = status->held;
    w.message.lead_ms = status->lead_ms;
    plaza_vec3 center = turn->frame->locations[viewer->slot].center;
    bool is_far_turn = viewer->body_turns++ % PLAZA_FAR_BODY_TURNS == 0;
    float view = fminf((float)turn->config->view_radius, PLAZA_BODY_VIEW);
    bool has_room = add_ring(&w, center, 0, PLAZA_NEAR_BODIES / 3) &&
                    add_ring(&w, center, PLAZA_NEAR_BODIES / 3, PLAZA_NEAR_BODIES);
    if (has_room && is_far_turn) add_ring(&w, center, PLAZA_NEAR_BODIES, view);
    if (w.size || (status->is_playing && w.datagrams == 0)) flush(&w);
}
