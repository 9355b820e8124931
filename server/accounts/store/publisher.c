#include "server/accounts/store/publisher.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "sim/base/text.h"

enum { PAGE = 1024, CLAIM = 256, SECOND_US = 1000000 };

/* A server counts as in touch with the store while its record's renewals are no further apart than this. After a break,
 * the other servers get as long to renew theirs. */
enum { RENEWAL_PATIENCE_US = 3 * SECOND_US };

static const char lease_lost[] = "this server's lease has run out";

typedef struct event {
    struct event *next;
    char id[PLAZA_MAX_EVENT_ID + 1];
    uint8_t *data;
    size_t size;
    int64_t queued_us;
    bool in_outbox;
} event;

struct plaza_publisher {
    plaza_store *store, *stream;
    const plaza_logger *logger;
    plaza_publisher_stats stats;
    int64_t now_us;
    bool fenced;
    char last_published[PLAZA_MAX_EVENT_ID + 1];

    event *first, **end;
    size_t bytes; /* Includes the events of the page. */

    /* The job that publishes the oldest events. Only one is under way, so that a failed page is not overtaken. */
    plaza_job *page;
    bool page_sent;
    int64_t page_retry_us, page_queued_us; /* The second is when its oldest event was queued. */

    plaza_job_queue finished, failed_deletions;
    int64_t deletion_retry_us;

    /* Running totals of outbox events: those queued here, and those deleted from the outbox or given up. */
    uint64_t taken, done, taken_at_claim;
    bool claiming, outbox_has_more;
    int64_t claim_us;

    struct {
        char id[PLAZA_MAX_EVENT_ID + 1];
        plaza_job_queue finished;
        bool has_begun, is_stored, is_changing;
        int64_t due_us, renewed_us, in_touch_since_us;
    } backlog_record;

    uint64_t unreported;
    const char *why_lost;
    int64_t report_us;
};

plaza_publisher *plaza_publisher_create(plaza_store *store, plaza_store *stream, const char *server_id,
                                        const plaza_logger *logger) {
    plaza_publisher *self = malloc(sizeof *self);
    if (!self) return NULL;
    *self = (plaza_publisher){store, stream, logger, .end = &self->first};
    snprintf(self->backlog_record.id, sizeof self->backlog_record.id, PLAZA_BACKLOG_PREFIX "%s", server_id);
    return self;
}

/* ---- Losing events */

/* An event that is in the outbox is not lost, but left there to be claimed. */
static void give_up(plaza_publisher *self, bool in_outbox, const char *why) {
    if (in_outbox) {
        self->done++;
        return;
    }
    self->stats.lost++;
    self->unreported++;
    self->why_lost = why;
}

static void report_losses(plaza_publisher *self) {
    if (!self->unreported) return;
    plaza_log(self->logger, PLAZA_LOG_ERROR, "events lost: %llu, since %s", (unsigned long long)self->unreported,
              self->why_lost);
    self->unreported = 0;
    self->report_us = self->now_us + SECOND_US;
}

static event *take_oldest(plaza_publisher *self) {
    event *oldest = self->first;
    self->first = oldest->next;
    if (!self->first) self->end = &self->first;
    return oldest;
}

static void stop_waiting(plaza_publisher *self, size_t size, bool in_outbox) {
    self->stats.only_in_memory -= !in_outbox;
    self->bytes -= sizeof(event) + size;
    self->stats.waiting--;
}

/* A page that has been sent belongs to the stream until its job finishes, and is not dropped. */
static void drop_waiting(plaza_publisher *self, const char *why) {
    while (self->first) {
        event *oldest = take_oldest(self);
        stop_waiting(self, oldest->size, oldest->in_outbox);
        give_up(self, oldest->in_outbox, why);
        free(oldest->data);
        free(oldest);
    }
    if (!self->page || self->page_sent) return;
    for (uint32_t i = 0; i < self->page->count; i++) {
        stop_waiting(self, self->page->documents[i].size, self->page->documents[i].in_outbox);
        give_up(self, self->page->documents[i].in_outbox, why);
    }
    plaza_job_destroy(self->page);
    self->page = NULL;
}

void plaza_publisher_fence(plaza_publisher *publisher, bool fenced) {
    if (!publisher) return;
    publisher->fenced = fenced;
    if (fenced) drop_waiting(publisher, lease_lost);
}

/* ---- Publishing */

static void enqueue(plaza_publisher *self, const char *id, uint8_t *data, size_t size, bool in_outbox) {
    bool has_room = self->bytes < PLAZA_MAX_WAITING_EVENT_BYTES;
    event *newest = data && has_room && !self->fenced ? malloc(sizeof *newest) : NULL;
    self->taken += in_outbox;
    if (!newest) {
        const char *why = has_room ? "memory has run out" : "too many are waiting for the stream";
        give_up(self, in_outbox, self->fenced ? lease_lost : why);
        free(data);
        return;
    }
    *newest = (event){.data = data, .size = size, .queued_us = self->now_us, .in_outbox = in_outbox};
    plaza_text_copy(newest->id, sizeof newest->id, id);
    *self->end = newest;
    self->end = &newest->next;
    self->bytes += sizeof *newest + size;
    self->stats.waiting++;
    self->stats.only_in_memory += !in_outbox;
}

void plaza_publisher_add(plaza_publisher *publisher, const char *id, char *text, bool in_outbox) {
    enqueue(publisher, id, (uint8_t *)text, text ? strlen(text) : 0, in_outbox);
}

static void submit(plaza_publisher *self, plaza_store *store, plaza_job *job) {
    job->completions = &self->finished;
    plaza_store_submit(store, job, self->now_us);
}

/* Only while there is no page, so every waiting event is in the list. */
static plaza_job *make_page(plaza_publisher *self) {
    self->page_queued_us = self->first->queued_us;
    plaza_job *page =
        plaza_job_create(PLAZA_JOB_PUBLISH, self->stats.waiting < PAGE ? (uint32_t)self->stats.waiting : PAGE, NULL);
    for (uint32_t i = 0; page && i < page->count; i++) {
        event *oldest = take_oldest(self);
        page->documents[i] =
            (plaza_document){.data = oldest->data, .size = oldest->size, .in_outbox = oldest->in_outbox};
        plaza_text_copy(page->documents[i].key, sizeof page->documents->key, oldest->id);
        free(oldest);
    }
    return page;
}

static void send_page(plaza_publisher *self) {
    if (!self->page && self->first) self->page = make_page(self);
    if (!self->page || self->page_sent || self->now_us < self->page_retry_us) return;
    self->page_sent = true;
    submit(self, self->stream, self->page);
}

/* A page that has been published becomes the job that deletes its events from the outbox. */
static void on_page(plaza_publisher *self, plaza_job *page) {
    self->page_sent = false;
    if (page->outcome.status != PLAZA_OK) {
        self->page_retry_us = self->now_us + SECOND_US;
        if (page->fenced || self->fenced) drop_waiting(self, lease_lost);
        return;
    }
    plaza_text_copy(self->last_published, sizeof self->last_published, page->documents[page->count - 1].key);
    uint32_t kept = 0;
    for (plaza_document *document = page->documents; document < page->documents + page->count; document++) {
        stop_waiting(self, document->size, document->in_outbox);
        free(document->data);
        document->data = NULL;
        document->size = 0;
        if (document->in_outbox) page->documents[kept++] = *document;
    }
    self->stats.published += page->count;
    self->page = NULL;
    page->kind = PLAZA_JOB_DELETE_EVENTS;
    page->count = kept;
    if (kept) {
        submit(self, self->store, page);
    } else {
        plaza_job_destroy(page);
    }
}

/* ---- The backlog record */

/* NULL when out of memory. */
static plaza_job *make_record_job(const plaza_publisher *self, plaza_job_kind kind, uint64_t unsent) {
    char text[24 + sizeof self->last_published];
    int size = snprintf(text, sizeof text, "%llu %s", (unsigned long long)unsent, self->last_published);
    plaza_job *job = plaza_job_create(kind, 1, NULL);
    if (!job || (kind == PLAZA_JOB_COMMIT && !plaza_document_fill(job->documents, 0, text, (size_t)size))) {
        plaza_job_destroy(job);
        return NULL;
    }
    plaza_text_copy(job->documents->key, sizeof job->documents->key, self->backlog_record.id);
    job->documents->in_outbox = true;
    job->unfenced = true; /* A server without a lease is still alive, and counts its own losses. */
    return job;
}

static bool is_in_touch(const plaza_publisher *self) {
    return self->backlog_record.is_stored && self->now_us - self->backlog_record.renewed_us <= RENEWAL_PATIENCE_US;
}

static void finish_renewal(plaza_publisher *self) {
    plaza_job *job = plaza_job_queue_pop(&self->backlog_record.finished);
    if (!job) return;
    if (job->outcome.status == PLAZA_OK) {
        if (!is_in_touch(self)) self->backlog_record.in_touch_since_us = self->now_us;
        self->backlog_record.renewed_us = self->now_us;
        self->backlog_record.is_stored = true;
    }
    self->backlog_record.is_changing = false;
    self->backlog_record.due_us = self->now_us + SECOND_US;
    plaza_job_destroy(job);
}

/* Events that have waited for less than a second will most likely be published, so they are not in the count. The
 * first record counts none, since the events from before the first tick have no time. */
static void renew_backlog_record(plaza_publisher *self) {
    if (self->backlog_record.is_changing || self->claiming || self->now_us < self->backlog_record.due_us) return;
    bool is_behind = self->backlog_record.has_begun && self->page && self->now_us - self->page_queued_us >= SECOND_US;
    plaza_job *job = make_record_job(self, PLAZA_JOB_COMMIT, is_behind ? self->stats.only_in_memory : 0);
    if (!job) return;
    job->completions = &self->backlog_record.finished;
    plaza_store_submit(self->store, job, self->now_us);
    self->backlog_record.has_begun = self->backlog_record.is_changing = true;
}

static void report_gap(plaza_publisher *self, const plaza_document *record) {
    char text[24 + sizeof self->last_published] = "", *rest = NULL;
    if (record->size && record->size < sizeof text) memcpy(text, record->data, record->size);
    unsigned long long count = strtoull(text, &rest, 10);
    const char *server = record->key + strlen(PLAZA_BACKLOG_PREFIX), *last = rest + strspn(rest, " ");
    const char *where = *last ? "after event " : "from that server's start";
    self->stats.gaps++;
    self->stats.lost_by_others += count;
    if (count) {
        plaza_log(self->logger, PLAZA_LOG_ERROR,
                  "events lost: about %llu, since server %s has gone before the stream took them; the gap is %s%s",
                  count, server, where, last);
    } else {
        plaza_log(self->logger, PLAZA_LOG_ERROR,
                  "server %s has gone without a clean stop, so the stream may have a gap %s%s", server, where, last);
    }
}

/* Reports another server's record, and deletes it as if it were a published event. An outage of the store lets the
 * records of living servers lapse too, so just after one a record is left to be claimed again. */
static void claim_backlog_record(plaza_publisher *self, const plaza_document *record) {
    if (strcmp(record->key, self->backlog_record.id) == 0) return;
    if (!is_in_touch(self) || self->now_us - self->backlog_record.in_touch_since_us < RENEWAL_PATIENCE_US) return;
    plaza_job *deletion = plaza_job_create(PLAZA_JOB_DELETE_EVENTS, 1, NULL);
    if (!deletion) return;
    report_gap(self, record);
    plaza_text_copy(deletion->documents->key, sizeof deletion->documents->key, record->key);
    self->taken++;
    submit(self, self->store, deletion);
}

/* ---- The outbox */

static void on_deletion(plaza_publisher *self, plaza_job *job) {
    if (job->outcome.status == PLAZA_OK) {
        self->done += job->count;
        plaza_job_destroy(job);
        return;
    }
    if (!self->failed_deletions.first) self->deletion_retry_us = self->now_us + SECOND_US;
    plaza_job_queue_push(&self->failed_deletions, job);
}

static void retry_deletions(plaza_publisher *self) {
    while (self->failed_deletions.first && self->now_us >= self->deletion_retry_us) {
        submit(self, self->store, plaza_job_queue_pop(&self->failed_deletions));
    }
}

/* A publisher that still has events from before its last claim would claim them again, and publish them twice. Such a
 * publisher claims none, and only learns the size of the outbox. */
static void claim(plaza_publisher *self) {
    bool keeps_up = self->done >= self->taken_at_claim && !self->fenced;
    if (self->claiming || (self->now_us < self->claim_us && !(keeps_up && self->outbox_has_more))) return;
    plaza_job *job = plaza_job_create(PLAZA_JOB_CLAIM_EVENTS, keeps_up ? CLAIM : 0, NULL);
    if (!job) return;
    self->claiming = true;
    self->claim_us = self->now_us + SECOND_US;
    submit(self, self->store, job);
}

static void on_claim(plaza_publisher *self, plaza_job *job) {
    uint32_t count = job->outcome.status == PLAZA_OK ? job->count : 0;
    if (job->outcome.status == PLAZA_OK) self->stats.outbox_size = job->outbox_size;
    for (plaza_document *document = job->documents; document < job->documents + count; document++) {
        if (strncmp(document->key, PLAZA_BACKLOG_PREFIX, strlen(PLAZA_BACKLOG_PREFIX)) == 0) {
            claim_backlog_record(self, document);
            continue;
        }
        enqueue(self, document->key, document->data, document->size, true);
        document->data = NULL;
        self->stats.recovered++;
    }
    self->outbox_has_more = count == CLAIM;
    self->taken_at_claim = self->taken;
    self->claiming = false;
    plaza_job_destroy(job);
}

/* ---- Each tick */

static void take_finished_jobs(plaza_publisher *self) {
    plaza_store_exchange(self->stream, self->now_us);
    for (plaza_job *job; (job = plaza_job_queue_pop(&self->finished));) {
        switch (job->kind) {
        case PLAZA_JOB_PUBLISH: on_page(self, job); break;
        case PLAZA_JOB_CLAIM_EVENTS: on_claim(self, job); break;
        default: on_deletion(self, job);
        }
    }
    finish_renewal(self);
}

void plaza_publisher_advance(plaza_publisher *publisher, int64_t now_us) {
    if (!publisher) return;
    publisher->now_us = now_us;
    take_finished_jobs(publisher);
    send_page(publisher);
    plaza_store_exchange(publisher->stream, now_us);
    renew_backlog_record(publisher);
    /* A full store fails any batch with a renewal in it, and must still let its outbox be emptied. */
    if (!publisher->backlog_record.is_changing) {
        retry_deletions(publisher);
        claim(publisher);
    }
    if (now_us >= publisher->report_us) report_losses(publisher);
}

void plaza_publisher_stop(plaza_publisher *publisher) {
    if (!publisher) return;
    plaza_store_stop(publisher->stream);
    take_finished_jobs(publisher);
}

void plaza_publisher_destroy(plaza_publisher *publisher) {
    static const char why[] = "the server has stopped before the stream took them";
    if (!publisher) return;
    plaza_publisher_stop(publisher);
    report_losses(publisher);
    drop_waiting(publisher, why);
    /* A page that the stream still has was never begun, or is in doubt. */
    for (uint32_t i = 0; publisher->page && i < publisher->page->count; i++) {
        give_up(publisher, publisher->page->documents[i].in_outbox, why);
    }
    uint64_t unsent = publisher->unreported;
    report_losses(publisher);
    /* This server's counters end with it, so its last losses are left for another to count. */
    if (publisher->backlog_record.has_begun) {
        plaza_job_kind kind = unsent ? PLAZA_JOB_COMMIT : PLAZA_JOB_DELETE_EVENTS;
        plaza_store_stop_with(publisher->store, make_record_job(publisher, kind, unsent));
    }
    plaza_job_queue_clear(&publisher->finished);
    plaza_job_queue_clear(&publisher->failed_deletions);
    plaza_job_queue_clear(&publisher->backlog_record.finished);
    free(publisher);
}

bool plaza_publisher_is_busy(const plaza_publisher *publisher) {
    return publisher && (publisher->stats.waiting || publisher->done < publisher->taken);
}

plaza_publisher_stats plaza_publisher_get_stats(const plaza_publisher *publisher) {
    return publisher ? publisher->stats : (plaza_publisher_stats){0};
}
