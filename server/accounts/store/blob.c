#include "server/accounts/store/blob.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "sim/base/status.h"
#include "sim/base/text.h"
#include "sim/base/vec.h"

enum {
    PART_BYTES = 256 << 10,
    PARTS_PER_JOB = 8,
    MAX_LARGE_JOBS = 4,
    HEADER_BYTES = 9, /* Of the head: the slot, and then the value's size in 8 little-endian bytes. */
    EMPTIED_KEEP_S = 1,
    RETRY_US = 250000,
};

static uint32_t parts_of(size_t size) {
    return (uint32_t)((size + PART_BYTES - 1) / PART_BYTES);
}

static size_t part_size(const plaza_blob *self, uint32_t part) {
    return PLAZA_MIN(self->size - (size_t)part * PART_BYTES, PART_BYTES);
}

static void name_part(const plaza_blob *self, plaza_document *document, uint32_t slot, uint32_t part) {
    snprintf(document->key, sizeof document->key, part ? "%s/%u/%u" : "%s", self->key, slot, part);
}

static void finish(plaza_blob *self, bool keeps_data) {
    self->activity = PLAZA_BLOB_IDLE;
    self->stopped = false;
    if (keeps_data) return;
    free(self->data);
    self->data = NULL;
}

/* ---- Reading */

static plaza_job *make_read(const plaza_blob *self) {
    uint32_t count = self->next_part ? PLAZA_MIN(self->stored_parts - self->next_part, PARTS_PER_JOB) : 1;
    plaza_job *job = plaza_job_create(PLAZA_JOB_READ, count, NULL);
    for (uint32_t i = 0; job && i < count; i++) name_part(self, &job->documents[i], self->slot, self->next_part + i);
    return job;
}

static plaza_status take_part(plaza_blob *self, const uint8_t *data, size_t size) {
    if (size != part_size(self, self->next_part)) {
        return PLAZA_FAIL(&self->trouble, PLAZA_ERR_FILE, "part %u is missing or cut short", self->next_part);
    }
    memcpy(self->data + (size_t)self->next_part++ * PART_BYTES, data, size);
    return PLAZA_OK;
}

static plaza_status take_head(plaza_blob *self, const plaza_document *head) {
    if (head->size == 0) return PLAZA_OK;
    bool is_valid = head->size > HEADER_BYTES && head->data[0] <= 1;
    if (!is_valid) return PLAZA_FAIL(&self->trouble, PLAZA_ERR_FILE, "its head is damaged");
    for (size_t i = HEADER_BYTES - 1; i > 0; i--) self->size = self->size << 8 | head->data[i];
    self->data = self->size ? malloc(self->size) : NULL;
    if (!self->data) return PLAZA_OUT_OF_MEMORY(&self->trouble);
    self->slot = head->data[0];
    self->stored_parts = parts_of(self->size);
    return take_part(self, head->data + HEADER_BYTES, head->size - HEADER_BYTES);
}

static void on_read(plaza_blob *self, const plaza_job *job) {
    plaza_status status = PLAZA_OK;
    for (const plaza_document *at = job->documents; status == PLAZA_OK && at < job->documents + job->count; at++) {
        status = self->next_part ? take_part(self, at->data, at->size) : take_head(self, at);
    }
    if (status != PLAZA_OK || self->next_part == self->stored_parts) finish(self, status == PLAZA_OK);
}

/* ---- Writing */

static bool has_parts_to_write(const plaza_blob *self) {
    return self->next_part < parts_of(self->size);
}

static plaza_job *make_parts(const plaza_blob *self) {
    uint32_t count = PLAZA_MIN(parts_of(self->size) - self->next_part, PARTS_PER_JOB);
    plaza_job *job = plaza_job_create(PLAZA_JOB_COMMIT, count, NULL);
    for (uint32_t i = 0, part = self->next_part; job && i < count; i++, part++) {
        plaza_document *document = &job->documents[i];
        *document = (plaza_document){.overwrites = true, .keep_s = self->keep_s};
        name_part(self, document, !self->slot, part);
        if (plaza_document_fill(document, 0, self->data + (size_t)part * PART_BYTES, part_size(self, part))) continue;
        plaza_job_destroy(job);
        return NULL;
    }
    return job;
}

static plaza_job *make_head(const plaza_blob *self) {
    plaza_job *job = plaza_job_create(PLAZA_JOB_COMMIT, PLAZA_MAX(self->stored_parts, 1), NULL);
    for (uint32_t part = 0; job && part < job->count; part++) {
        job->documents[part] = (plaza_document){.overwrites = true, .keep_s = EMPTIED_KEEP_S};
        name_part(self, &job->documents[part], self->slot, part);
    }
    if (!job || self->size == 0) return job;
    plaza_document *head = job->documents;
    head->keep_s = self->keep_s;
    head->size = HEADER_BYTES + part_size(self, 0);
    head->data = malloc(head->size);
    if (!head->data) {
        plaza_job_destroy(job);
        return NULL;
    }
    head->data[0] = !self->slot;
    for (size_t i = 1; i < HEADER_BYTES; i++) head->data[i] = (uint8_t)((uint64_t)self->size >> 8 * (i - 1));
    memcpy(head->data + HEADER_BYTES, self->data, part_size(self, 0));
    return job;
}

static void on_written(plaza_blob *self, const plaza_job *job) {
    if (has_parts_to_write(self)) {
        self->next_part += job->count;
        return;
    }
    self->slot = !self->slot;
    self->stored_parts = parts_of(self->size);
    finish(self, false);
}

/* ---- Jobs */

static void complete(plaza_blob *self, const plaza_job *job, int64_t now_us) {
    self->waiting = false;
    self->channel->large_jobs -= self->is_large;
    self->trouble = job->outcome;
    if (job->outcome.status != PLAZA_OK) {
        self->retry_us = now_us + RETRY_US;
    } else if (self->activity == PLAZA_BLOB_READING) {
        on_read(self, job);
    } else {
        on_written(self, job);
    }
}

static void submit(plaza_blob *self, int64_t now_us) {
    bool reads = self->activity == PLAZA_BLOB_READING;
    self->is_large = reads ? self->next_part > 0 : has_parts_to_write(self);
    if (self->is_large && self->channel->large_jobs == MAX_LARGE_JOBS) return;
    plaza_job *job = reads ? make_read(self) : (self->is_large ? make_parts : make_head)(self);
    if (!job) return;
    job->completions = &self->completions;
    plaza_store_submit(self->channel->store, job, now_us);
    self->channel->large_jobs += self->is_large;
    self->waiting = true;
}

void plaza_blob_advance(plaza_blob *blob, int64_t now_us) {
    plaza_job *job = plaza_job_queue_pop(&blob->completions);
    if (job) complete(blob, job, now_us);
    plaza_job_destroy(job);
    if (blob->activity == PLAZA_BLOB_IDLE || blob->waiting) return;
    if (blob->stopped) {
        finish(blob, false);
    } else if (now_us >= blob->retry_us) {
        submit(blob, now_us);
    }
}

void plaza_blob_open(plaza_blob *blob, plaza_blob_channel *channel, const char *key, uint32_t keep_s) {
    *blob = (plaza_blob){.channel = channel, .keep_s = keep_s, .activity = PLAZA_BLOB_READING, .retry_us = INT64_MIN};
    plaza_text_copy(blob->key, sizeof blob->key, key);
}

void plaza_blob_write(plaza_blob *blob, uint8_t *data, size_t size) {
    blob->activity = PLAZA_BLOB_WRITING;
    blob->data = data;
    blob->size = size;
    blob->next_part = 1;
}

void plaza_blob_stop(plaza_blob *blob) {
    blob->stopped = blob->activity != PLAZA_BLOB_IDLE;
}

void plaza_blob_close(plaza_blob *blob) {
    plaza_job_destroy(plaza_job_queue_pop(&blob->completions));
    finish(blob, false);
}
