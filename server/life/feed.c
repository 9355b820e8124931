#include "server/life/feed.h"

#include <stdio.h>
#include <stdlib.h>

enum { PAGE = 256, MOST_BYTES = 32 << 20, RETRY_MS = 1000 };

static size_t cost_of(const plaza_document *document) {
    return sizeof *document + document->size;
}

/* NULL when out of memory. */
static plaza_document *next_document(struct plaza_feed *feed) {
    if (!feed->last || feed->last->count == PAGE) {
        plaza_job *page = plaza_job_create(PLAZA_JOB_PUBLISH, PAGE, NULL);
        if (!page) return NULL;
        page->count = 0;
        *(feed->last ? &feed->last->next : &feed->first) = page;
        feed->last = page;
    }
    return &feed->last->documents[feed->last->count++];
}

void plaza_feed_add(plaza_life *life, const char *type, json_t *event) {
    struct plaza_feed *feed = &life->feed;
    if (!life->config.stream) return;
    char id[48];
    snprintf(id, sizeof id, "%016llx-%llu", (unsigned long long)life->config.seed, (unsigned long long)++feed->serial);
    json_object_update_new(event, json_pack("{ss ss ss ss*}", "id", id, "type", type, "park",
                                            life->room->park->info.name, "room", life->config.room_id));
    char *text = feed->bytes < MOST_BYTES ? json_dumps(event, JSON_COMPACT | JSON_REAL_PRECISION(16)) : NULL;
    plaza_document *document = text ? next_document(feed) : NULL;
    if (!document) {
        free(text);
        life->stats.dropped_events++;
        plaza_life_log(life, PLAZA_LOG_ERROR, "the event %s is lost: too many are waiting for the stream", id);
        return;
    }
    plaza_text_copy(document->key, sizeof document->key, id);
    document->data = (uint8_t *)text;
    document->size = strlen(text);
    feed->bytes += cost_of(document);
    life->stats.unpublished++;
}

static void on_page(plaza_job *page) {
    plaza_life *life = page->owner;
    struct plaza_feed *feed = &life->feed;
    if (feed->sent == page) feed->sent = NULL;
    if (page->outcome.status != PLAZA_OK) {
        page->next = feed->first;
        feed->first = page;
        if (!feed->last) feed->last = page;
        feed->retry_ms = plaza_life_now_ms(life) + RETRY_MS;
        return;
    }
    for (uint32_t i = 0; i < page->count; i++) feed->bytes -= cost_of(&page->documents[i]);
    life->stats.unpublished -= page->count;
    life->stats.published_events += page->count;
    plaza_job_destroy(page);
}

/* One page is under way at a time, so that one which fails is not overtaken. */
void plaza_feed_advance(plaza_life *life) {
    struct plaza_feed *feed = &life->feed;
    for (bool again = life->config.stream != NULL; again;) {
        plaza_job *page = feed->first;
        if (page && !feed->sent && plaza_life_now_ms(life) >= feed->retry_ms) {
            feed->first = page->next;
            if (!feed->first) feed->last = NULL;
            page->next = NULL;
            page->owner = life;
            feed->sent = page;
            plaza_store_submit(life->config.stream, page, life->room->now_us);
        }
        page = plaza_store_exchange(life->config.stream, life->room->now_us);
        again = page != NULL;
        for (plaza_job *next; page; page = next) {
            next = page->next;
            on_page(page);
        }
    }
}

void plaza_life_bequeath(plaza_life *life, plaza_life *heir) {
    struct plaza_feed *from = &life->feed, *to = &heir->feed;
    if (from->sent) from->sent->owner = heir;
    if (!to->sent) to->sent = from->sent;
    if (from->first) {
        *(to->last ? &to->last->next : &to->first) = from->first;
        to->last = from->last;
    }
    to->bytes += from->bytes;
    heir->stats.unpublished += life->stats.unpublished;
    *from = (struct plaza_feed){0};
}

void plaza_feed_release(plaza_life *life) {
    for (plaza_job *page = life->feed.first, *next; page; page = next) {
        next = page->next;
        plaza_job_destroy(page);
    }
}

plaza_status plaza_command_emit(plaza_call *call) {
    PLAZA_JSON_KEYS(&call->body, "name", "data");
    const char *name = plaza_read_required_text(&call->body, "name", PLAZA_KEY_MAX);
    if (plaza_call_status(call) != PLAZA_OK) return plaza_call_status(call);
    json_t *event = json_pack("{ss sO* sI}", "name", name, "data", json_object_get(call->body.value, "data"), "time",
                              (json_int_t)call->life->config.unix_s());
    if (!event) return PLAZA_OUT_OF_MEMORY(call->error);
    plaza_feed_add(call->life, "custom", event);
    json_decref(event);
    return PLAZA_OK;
}
