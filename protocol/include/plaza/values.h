/* What a client and a park's rules talk about: ids, typed values and actions. docs/park-life.md is the guide. */
#ifndef PLAZA_VALUES_H
#define PLAZA_VALUES_H

#include <plaza/base.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Names an avatar, the park, a venue, a prop or a contact. An avatar's is its plaza_avatar_id, and 0 names nothing. */
typedef uint64_t plaza_id;

enum {
    PLAZA_ID_AVATAR = 0,
    PLAZA_ID_PARK = 1,
    PLAZA_ID_VENUE = 2,
    PLAZA_ID_PROP = 3,
    PLAZA_ID_CONTACT = 4,
    PLAZA_ID_BODY = 5
};

#define PLAZA_ID_KIND(id) ((uint32_t)((id) >> 60))
#define PLAZA_MAKE_ID(kind, number) ((plaza_id)(kind) << 60 | (plaza_id)(number))
#define PLAZA_PARK_ID PLAZA_MAKE_ID(PLAZA_ID_PARK, 0)
#define PLAZA_VENUE_ID(index) PLAZA_MAKE_ID(PLAZA_ID_VENUE, index) /* The index is the id's low 32 bits. */

enum {
    PLAZA_KEY_MAX = 31, /* Bytes in the name of a field, an item, an action, an interaction or a request. */
    PLAZA_FIELD_TEXT_MAX = 95,
    PLAZA_MAX_FIELDS = 16
};

enum {
    PLAZA_FIELD_NONE = 0, /* Setting an attribute to this removes it. */
    PLAZA_FIELD_FLAG = 1,
    PLAZA_FIELD_INTEGER = 2,
    PLAZA_FIELD_NUMBER = 3,
    PLAZA_FIELD_TEXT = 4,
    PLAZA_FIELD_VECTOR = 5
};

/* A value with a name. This struct's size never changes. */
typedef struct plaza_field {
    char key[PLAZA_KEY_MAX + 1];
    uint32_t type; /* PLAZA_FIELD_*. */
    plaza_vec3 vector;
    int64_t integer; /* Also holds a flag, as 0 or 1. */
    double number;   /* Also holds a received integer, so that a host need not tell 2 from 2.0. */
    char text[PLAZA_FIELD_TEXT_MAX + 1];
} plaza_field;

/* A key or a text that is too long is not cut: the call that is given the field refuses it. */
PLAZA_API plaza_field plaza_field_none(const char *key);
PLAZA_API plaza_field plaza_field_flag(const char *key, int32_t flag);
PLAZA_API plaza_field plaza_field_integer(const char *key, int64_t integer);
PLAZA_API plaza_field plaza_field_number(const char *key, double number);
PLAZA_API plaza_field plaza_field_text(const char *key, const char *text);
PLAZA_API plaza_field plaza_field_vector(const char *key, plaza_vec3 vector);

/* NULL if no field has the key. */
PLAZA_API const plaza_field *plaza_field_find(const plaza_field *fields, uint32_t count, const char *key);

enum {
    PLAZA_ACTION_FACE = 1, /* The avatar first turns to its target, and faces it throughout. */
    PLAZA_ACTION_STILL = 2 /* Walking away interrupts the action. */
};

enum { PLAZA_CLIENT_PRIORITY_MAX = 99, PLAZA_PRIORITY_MAX = 255 };

/* An emote, a greeting or anything else that an avatar plays. It interrupts an action of its own priority or lower, and
 * waits for one of a higher priority to end. */
typedef struct plaza_action {
    char name[PLAZA_KEY_MAX + 1];
    plaza_id target;      /* An avatar, a prop or a venue, or 0. */
    uint32_t duration_ms; /* Excludes the turn to the target. With 0, the action lasts until it is interrupted. */
    uint32_t priority;
    uint32_t flags;  /* PLAZA_ACTION_*. */
    uint32_t number; /* Given by the server: it counts the avatar's actions. */
    double played_s; /* How far the action has played at the moment shown. Negative during the turn to the target. */
} plaza_action;

#ifdef __cplusplus
}
#endif

#endif
