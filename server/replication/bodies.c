#include "server/replication/bodies.h"

#include "protocol/park/records.h"

enum {
    OVERHEAD = 52, /* The envelope, the step, the status, and the tag and length of the records. */
    MOST_POSTS = 24,
    LEAST_RATION = 200,
    MOST_DATAGRAMS = 4, /* In a turn. What does not fit comes first in a later one. */
};

#define OWN_REACH 3.0F
#define VIEW_MARGIN 12.0F /* So that a body is right by the time that a kart brings it into view. */

typedef struct writer {
    const plaza_viewer_turn *turn;
    Plaza__Bodies message;
    size_t size;
    uint32_t datagrams, most_datagrams, most_size;
    uint32_t ration;
    bool is_rationed;
    bool is_far_turn;
    ProtobufCBinaryData posts[MOST_POSTS];
    uint8_t records[PLAZA_MAX_DATAGRAM];
} writer;

static void flush(writer *w) {
    uint8_t bytes[PLAZA_MAX_DATAGRAM];
    size_t size = plaza__server_message__pack(&PLAZA_TO_CLIENT(BODIES, bodies, &w->message), bytes);
    plaza_viewer *viewer = w->turn->viewer;
    /* A debt beyond the ration would grow for as long as the link is weak, and then starve the snapshots. */
    if (w->is_rationed) {
        plaza_scheduler_spend(&viewer->scheduler, PLAZA_MIN((uint32_t)size + PLAZA_DATAGRAM_OVERHEAD, w->ration));
    }
    plaza_connection_send_in_batch(viewer->session->connection, w->turn->batch, bytes, size);
    w->turn->scratch->motions++;
    w->size = w->message.n_posts = w->message.records.len = 0;
    w->datagrams++;
}

/* Returns false once the turn is full. */
static bool add(writer *w, const plaza_body_item *item) {
    const plaza_global_entry *post = w->is_rationed ? NULL : item->post; /* Snapshots bring it too. */
    size_t size = item->size + (post ? post->size + 3 : 0);
    if (OVERHEAD + size > w->most_size) return true;
    if (OVERHEAD + w->size + size > w->most_size || w->message.n_posts == MOST_POSTS) flush(w);
    if (w->datagrams == w->most_datagrams) return false;
    if (post) w->posts[w->message.n_posts++] = (ProtobufCBinaryData){post->size, (uint8_t *)post->bytes};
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
        uint64_t rest = news->items[at].rest_revision;
        bool waits = rest && (!w->is_far_turn || rest <= w->turn->viewer->cursor.known);
        if (squared < from * from || squared >= to * to || waits || add(w, &news->items[at])) continue;
        *first = at;
        return false;
    }
    return true;
}

/* News comes on top of a budget that was derived from the rates. On a connection that has proved narrow, or under an
 * operator's max_bytes_per_s, it is cut to the nearest bodies and paid for out of the budget. It cannot stop
 * altogether, or a driver would be left alone with its prediction. Returns false if nothing may be sent. */
static bool set_limits(writer *w, const plaza_viewer_turn *turn) {
    plaza_viewer *viewer = turn->viewer;
    w->turn = turn;
    w->size = w->datagrams = 0;
    w->is_rationed = turn->config->max_bytes_per_s || plaza_scheduler_is_narrow(&viewer->scheduler, turn->now_us);
    w->most_datagrams = w->is_rationed ? 1 : MOST_DATAGRAMS;
    w->most_size = PLAZA_MIN(viewer->session->max_datagram, PLAZA_MAX_DATAGRAM);
    int64_t interval_us =
        w->is_rationed ? PLAZA_MAX(turn->frame->snapshot_interval_ms * 1000, PLAZA_BODY_NEWS_US) : PLAZA_BODY_NEWS_US;
    viewer->bodies_us = turn->now_us + interval_us - PLAZA_TICK_US / 2;
    if (!w->is_rationed) return viewer->session->connection;
    w->ration = plaza_scheduler_ration(&viewer->scheduler, turn->now_us);
    w->most_size = (uint32_t)plaza_clamp(w->ration, LEAST_RATION, w->most_size);
    return w->ration && viewer->session->connection;
}

void plaza_bodies_send(const plaza_viewer_turn *turn) {
    const plaza_body_news *news = turn->frame->bodies;
    plaza_viewer *viewer = turn->viewer;
    /* News that is nearly due leaves with whatever else is being sent, in the same datagram if that fits. */
    if (!news || viewer->bodies_us > turn->now_us + PLAZA_TICK_US) return;
    const plaza_play_status *status = &news->statuses[viewer->session->seat];
    writer w;
    if (!set_limits(&w, turn)) return;
    plaza__bodies__init(&w.message);
    w.message.step = news->step;
    w.message.records.data = w.records;
    w.message.posts = w.posts;
    w.message.done = status->done;
    w.message.held = status->held;
    w.message.lead_ms = status->lead_ms;
    const plaza_entities *entities = turn->frame->entities;
    plaza_vec3 center =
        plaza_entities_moment(entities, plaza_entities_latest(entities, viewer->slot), turn->frame->published_ms)
            .position;
    w.is_far_turn = turn->now_us >= viewer->far_bodies_us;
    if (w.is_far_turn) {
        viewer->far_bodies_us = turn->now_us + PLAZA_FAR_BODY_TURNS * PLAZA_BODY_NEWS_US - PLAZA_BODY_NEWS_US / 2;
    }
    float view = (float)turn->config->view_radius + VIEW_MARGIN;
    bool has_room = add_ring(&w, center, 0, OWN_REACH) && add_ring(&w, center, OWN_REACH, PLAZA_NEAR_BODIES / 3) &&
                    add_ring(&w, center, PLAZA_NEAR_BODIES / 3, PLAZA_NEAR_BODIES);
    if (has_room && w.is_far_turn) add_ring(&w, center, PLAZA_NEAR_BODIES, view);
    if (w.size || (status->is_playing && w.datagrams == 0)) flush(&w);
}

bool plaza_bodies_hasten(const plaza_body_news *news, plaza_viewer *viewer, int64_t now_us) {
    if (!plaza_scheduler_is_clear(&viewer->scheduler, now_us) || viewer->session->table->config.max_bytes_per_s) {
        return false;
    }
    for (uint32_t i = 0; i < viewer->close.count; i++) {
        for (uint32_t j = 0; j < news->hurler_count; j++) {
            if (viewer->close.entries[i].slot != news->hurlers[j]) continue;
            viewer->bodies_us = now_us;
            return true;
        }
    }
    return false;
}
