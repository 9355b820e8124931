/* Checks at start-up that a Redis can take writes and will keep them. */
#include "server/accounts/store/redis_connection.h"

#include <stdio.h>

#include "sim/base/text.h"

enum { APPENDONLY, APPENDFSYNC, NO_APPENDFSYNC_ON_REWRITE, MAXMEMORY_POLICY, FAILOVER, RISKS };

/* A hosted Redis often hides CONFIG but not INFO, which tells two of the settings under other names. */
static const struct risk {
    const char *setting, *safe, *info_field;
} risks[RISKS] = {
    [APPENDONLY] = {"appendonly", "yes", "aof_enabled"},
    [APPENDFSYNC] = {"appendfsync", "always", NULL},
    [NO_APPENDFSYNC_ON_REWRITE] = {"no-appendfsync-on-rewrite", "no", NULL},
    [MAXMEMORY_POLICY] = {"maxmemory-policy", "noeviction", "maxmemory_policy"},
    [FAILOVER] = {"failover", NULL, NULL},
};

typedef struct value {
    char text[24]; /* "" if it is unknown. */
} value;

static value info_value(const char *info, const char *field) {
    value found = {""};
    char label[40];
    snprintf(label, sizeof label, "\n%s:", field);
    const char *at = strstr(info, label);
    if (!at) return found;
    at += strlen(label);
    snprintf(found.text, sizeof found.text, "%.*s", (int)strcspn(at, "\r\n"), at);
    return found;
}

static bool info_says(const char *info, const char *field, const char *text) {
    return strcmp(info_value(info, field).text, text) == 0;
}

/* A refusal leaves the value unknown. Silence is an error. */
static plaza_status read_setting(plaza_redis_connection *redis, const char *info, const struct risk *risk, value *out,
                                 plaza_error *error) {
    *out = risk->info_field ? info_value(info, risk->info_field) : (value){""};
    if (risk == &risks[APPENDONLY] && *out->text) *out = *out->text == '1' ? (value){"yes"} : (value){"no"};
    if (*out->text) return PLAZA_OK;
    redisReply *reply = NULL;
    plaza_status status =
        plaza_redis_command(redis, 3, (const char *[]){"CONFIG", "GET", risk->setting}, NULL, &reply, error);
    if (status == PLAZA_OK && reply->elements == 2 && reply->element[1]->str) {
        plaza_text_copy(out->text, sizeof out->text, reply->element[1]->str);
    }
    freeReplyObject(reply);
    return status == PLAZA_ERR_TIMEOUT ? status : PLAZA_OK;
}

static plaza_status check_role(const plaza_redis_connection *redis, const char *info, plaza_error *error) {
    const char *why = NULL;
    if (info_says(info, "role", "slave")) why = "it is a replica (role slave); name its master";
    if (info_says(info, "redis_mode", "sentinel")) why = "it is a sentinel; name it with redis+sentinel://";
    if (info_says(info, "cluster_enabled", "1")) {
        why = "it is a node of a cluster (cluster-enabled yes), and a batch needs all keys on one Redis";
    }
    return why ? plaza_redis_fail(redis, error, PLAZA_ERR_CONFIG, "%s", why) : PLAZA_OK;
}

/* Sets bit N of the mask for risks[N]. */
static plaza_status parse_risks(const char *list, uint32_t *mask, plaza_error *error) {
    *mask = 0;
    for (size_t length; *(list += strspn(list, ", ")); list += length) {
        length = strcspn(list, ", ");
        size_t i = 0;
        while (i < RISKS && (strncmp(list, risks[i].setting, length) != 0 || risks[i].setting[length])) i++;
        if (i == RISKS) {
            return PLAZA_FAIL(error, PLAZA_ERR_CONFIG, "store_accept_risks has \"%.*s\", and takes " PLAZA_REDIS_RISKS,
                              (int)(length < 40 ? length : 40), list);
        }
        *mask |= 1U << i;
    }
    return PLAZA_OK;
}

typedef struct findings {
    char values[160], names[sizeof PLAZA_REDIS_RISKS];
} findings;

static void add_finding(findings *list, const struct risk *risk, const value *found) {
    size_t length = strlen(list->values);
    snprintf(list->values + length, sizeof list->values - length, "%s%s %s (safe: %s)", length ? ", " : "",
             risk->setting, *found->text ? found->text : "unknown", risk->safe);
    length = strlen(list->names);
    snprintf(list->names + length, sizeof list->names - length, "%s%s", length ? "," : "", risk->setting);
}

static plaza_status check_settings(plaza_redis_connection *redis, const char *info, uint32_t accepted_mask,
                                   plaza_store_notes *notes, plaza_error *error) {
    findings refused = {0}, accepted = {0};
    bool appends = true, fsync_unknown = false;
    for (uint32_t i = 0; i < FAILOVER; i++) {
        if (!appends && (i == APPENDFSYNC || i == NO_APPENDFSYNC_ON_REWRITE)) continue;
        value found;
        plaza_status status = read_setting(redis, info, &risks[i], &found, error);
        if (status != PLAZA_OK) return status;
        if (i == APPENDONLY) appends = strcmp(found.text, "no") != 0;
        if (i == APPENDFSYNC) fsync_unknown = !*found.text;
        /* A setting that INFO shows must be known. The others may be unknown, since a Redis may hide CONFIG. */
        if (strcmp(found.text, risks[i].safe) == 0 || (!*found.text && !risks[i].info_field)) continue;
        add_finding(accepted_mask & 1U << i ? &accepted : &refused, &risks[i], &found);
    }
    if (*refused.names) {
        return plaza_redis_fail(redis, error, PLAZA_ERR_CONFIG,
                                "it can lose writes: %s. %s, or add --store-accept-risks %s", refused.values,
                                *info ? "Change that" : "Allow INFO", refused.names);
    }
    snprintf(notes->warning, sizeof notes->warning, "%s%s%s%s",
             *accepted.names ? "Redis can lose acknowledged writes: " : "", accepted.values,
             *accepted.names && fsync_unknown ? "; " : "",
             fsync_unknown ? "Redis hides CONFIG, so appendfsync is unknown; make sure that it is always" : "");
    return PLAZA_OK;
}

plaza_status plaza_redis_check(plaza_redis_connection *redis, const char *accepted, uint32_t *replicas,
                               plaza_store_notes *notes, plaza_error *error) {
    uint32_t mask;
    plaza_status status = parse_risks(accepted, &mask, error);
    if (status != PLAZA_OK) return status;
    if (redis->url.sentinel_count && *replicas == 0 && !(mask & 1U << FAILOVER)) *replicas = 1;
    redisReply *reply = NULL;
    status = plaza_redis_command(redis, 1, (const char *[]){"INFO"}, NULL, &reply, error);
    const char *info = status == PLAZA_OK && reply->str ? reply->str : "";
    if (plaza_redis_refuses_with(reply, "NOPERM") || plaza_redis_refuses_with(reply, "ERR unknown")) status = PLAZA_OK;
    if (status == PLAZA_OK) status = check_role(redis, info, error);
    if (status == PLAZA_OK) status = check_settings(redis, info, mask, notes, error);
    freeReplyObject(reply);
    return status;
}
