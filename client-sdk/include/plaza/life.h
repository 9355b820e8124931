/* What people do in a park besides moving: attributes, actions, interactions, messages and trades.
 * docs/park-life.md is the guide, and the events are in <plaza/client.h>.
 *
 * A function with a `request` parameter asks the server, and needs the avatar to be inside. Unless it fails, it writes
 * a number there, if that is not NULL, and exactly one PLAZA_EVENT_REPLY with that number follows. 16 may be
 * unanswered. A function with a `capacity` returns how many there are, and writes at most that many. */
#ifndef PLAZA_LIFE_API_H
#define PLAZA_LIFE_API_H

#include <plaza/client.h>
#include <plaza/values.h>

#ifdef __cplusplus
extern "C" {
#endif

/* ---- What the event that was last polled carries, besides its text. Empty if it has no such thing. */

PLAZA_API const char *plaza_client_event_name(const plaza_client *client);
/* The sender's name. The sender's id is the event's subject. */
PLAZA_API const char *plaza_client_event_sender(const plaza_client *client);
PLAZA_API uint32_t plaza_client_event_fields(const plaza_client *client, plaza_field *fields, uint32_t capacity);

/* ---- Attributes, of an avatar in view, a prop, a venue or the park. Of its own avatar, a client has the private ones
 * too. Its name and outfit are set as "name" and "outfit.0" to "outfit.7", and read through <plaza/client.h>. */

PLAZA_API uint32_t plaza_client_get_attributes(const plaza_client *client, plaza_id id, plaza_field *fields,
                                               uint32_t capacity);

/* Returns 1, or 0 without writing if it has no such attribute. */
PLAZA_API int32_t plaza_client_get_attribute(const plaza_client *client, plaza_id id, const char *key,
                                             plaza_field *field);

/* The version rises with each change that this client is told of. */
PLAZA_API uint32_t plaza_client_attributes_version(const plaza_client *client, plaza_id id);

/* Sets attributes of the client's own avatar. */
PLAZA_API plaza_status plaza_client_set_attributes(plaza_client *client, const plaza_field *fields, uint32_t count,
                                                   uint64_t *request, plaza_error *error);

/* ---- Actions */

/* The client's own avatar plays the action at once, and stops if the server refuses. An action without a name only
 * interrupts. */
PLAZA_API plaza_status plaza_client_act(plaza_client *client, const plaza_action *action, uint32_t size,
                                        uint64_t *request, plaza_error *error);

/* What an avatar is playing at the moment that is shown of it. Returns 1, or 0 without writing. */
PLAZA_API int32_t plaza_client_get_action(const plaza_client *client, plaza_avatar_id id, plaza_action *action,
                                          uint32_t size);

/* Plays the action "teleport", and then moves the avatar to the venue with this index. */
PLAZA_API plaza_status plaza_client_travel(plaza_client *client, uint32_t venue, uint64_t *request, plaza_error *error);

/* ---- Props and venues */

typedef struct plaza_prop {
    plaza_id id;
    char name[PLAZA_PARK_NAME_MAX + 1];
    char model[PLAZA_FIELD_TEXT_MAX + 1]; /* Such as an asset path. */
    plaza_vec3 position;
    float yaw;
    float reach; /* 0 if the prop cannot be interacted with. */
    uint32_t reserved;
} plaza_prop;

/* All props in the park, `size` bytes each. */
PLAZA_API uint32_t plaza_client_get_props(const plaza_client *client, plaza_prop *props, uint32_t capacity,
                                          uint32_t size);

/* Returns 1, or 0 without writing if the prop has gone. */
PLAZA_API int32_t plaza_client_get_prop(const plaza_client *client, plaza_id id, plaza_prop *prop, uint32_t size);

typedef struct plaza_venue_state {
    uint32_t occupancy; /* Up to two seconds old. */
    uint32_t capacity;  /* 0 for any number. */
    uint32_t teleport;  /* 1 if plaza_client_travel may go there. */
} plaza_venue_state;

/* Returns 1, or 0 without writing if the park's rules have not set that venue up. */
PLAZA_API int32_t plaza_client_get_venue_state(const plaza_client *client, uint32_t venue, plaza_venue_state *state,
                                               uint32_t size);

/* ---- Interactions and requests. The park's rules define their names and fields. */

/* The avatars and props that the client can interact with, nearest first. */
PLAZA_API uint32_t plaza_client_get_reachable(const plaza_client *client, plaza_id *ids, uint32_t capacity);

/* An interaction that needs consent is an offer, and its reply waits for the answer. Another offer of the same name to
 * the same person replaces it. */
PLAZA_API plaza_status plaza_client_interact(plaza_client *client, plaza_id target, const char *name,
                                             const plaza_field *fields, uint32_t count, uint64_t *request,
                                             plaza_error *error);

/* `offer` is the number of a PLAZA_EVENT_OFFER. Whoever accepts gets the same reply as the one who offered. */
PLAZA_API plaza_status plaza_client_answer(plaza_client *client, uint64_t offer, int32_t accept, uint64_t *request,
                                           plaza_error *error);

/* `offer_request` is the number that plaza_client_interact gave. */
PLAZA_API plaza_status plaza_client_withdraw(plaza_client *client, uint64_t offer_request, uint64_t *request,
                                             plaza_error *error);

PLAZA_API plaza_status plaza_client_request(plaza_client *client, const char *name, const plaza_field *fields,
                                            uint32_t count, uint64_t *request, plaza_error *error);

/* ---- Messages and contacts */

enum { PLAZA_SAY_NEARBY = 0, PLAZA_SAY_VENUE = 1, PLAZA_SAY_DIRECT = 2 };
enum { PLAZA_MESSAGE_MAX = 500 }; /* Bytes of UTF-8. */

/* `to` is for PLAZA_SAY_DIRECT: an avatar anywhere in the room, or an online contact. The speaker gets no copy. */
PLAZA_API plaza_status plaza_client_say(plaza_client *client, uint32_t scope, plaza_id to, const char *text,
                                        uint64_t *request, plaza_error *error);

enum {
    PLAZA_RELATION_NONE = 0,
    PLAZA_RELATION_PINNED = 1, /* Two who have pinned each other stay in view anywhere in the room. */
    PLAZA_RELATION_BLOCKED = 2 /* No message, interaction or pin passes between the two. */
};

/* `target` is an avatar or a contact. The relation is kept in the account. */
PLAZA_API plaza_status plaza_client_relate(plaza_client *client, plaza_id target, uint32_t relation, uint64_t *request,
                                           plaza_error *error);

typedef struct plaza_relation {
    plaza_id contact;
    plaza_avatar_id avatar;        /* The contact's avatar if it is pinned and in view, or 0. */
    char name[PLAZA_NAME_MAX + 1]; /* The name when the relation was set. */
    uint32_t relation;
    uint32_t online; /* 1 for a contact who is pinned and in view, or anywhere in the fleet if the pin is mutual. */
} plaza_relation;

PLAZA_API uint32_t plaza_client_get_relations(const plaza_client *client, plaza_relation *relations, uint32_t capacity,
                                              uint32_t size);

/* ---- The account, from PLAZA_EVENT_ACCOUNT_READY on. It shows only what has been stored. */

enum { PLAZA_HOLDING_ITEM = 0, PLAZA_HOLDING_COUNTER = 1 };

typedef struct plaza_holding {
    char name[PLAZA_KEY_MAX + 1];
    int64_t count; /* Never 0. */
    uint32_t kind; /* PLAZA_HOLDING_*. */
    uint32_t reserved;
} plaza_holding;

PLAZA_API uint32_t plaza_client_get_holdings(const plaza_client *client, plaza_holding *holdings, uint32_t capacity,
                                             uint32_t size);

/* How many of an item or a counter the account holds, or 0. */
PLAZA_API int64_t plaza_client_count(const plaza_client *client, uint32_t kind, const char *name);

#ifdef __cplusplus
}
#endif

#endif
