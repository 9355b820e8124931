/* What the wrapper calls besides the SDK's own functions. */
#ifndef PLAZA_WEB_GLUE_H
#define PLAZA_WEB_GLUE_H

#include <plaza/client.h>
#include <plaza/query.h>

/* ---- The transport */

typedef struct plaza_web_connection plaza_web_connection;

/* Connects over the wrapper's connection with this handle. The connection is closed on failure too. */
plaza_status plaza_web_connect(plaza_client *client, uint32_t handle, const char *address, plaza_error *error);

/* Gives room for the next message, or for the reason why the connection has closed. NULL if there is no memory. */
uint8_t *plaza_web_reserve(plaza_web_connection *connection, uint32_t size);

/* ---- The park */

/* NULL unless the client is ready or inside. The functions below need the client to be in one of those states. */
const plaza_park *plaza_web_park(const plaza_client *client);

typedef struct plaza_web_platform {
    char name[PLAZA_PARK_NAME_MAX + 1];
    plaza_transform transform; /* The platform's place at the last update. */
} plaza_web_platform;

void plaza_web_get_platform(const plaza_client *client, uint32_t number, plaza_web_platform *platform);

int32_t plaza_web_cast(const plaza_client *client, const plaza_vec3 *origin, const plaza_vec3 *delta, float radius,
                       plaza_hit *hit);

/* A piece's shape is a PLAZA_UNIT_*, or one of these. */
enum { PLAZA_WEB_HULL = 4, PLAZA_WEB_MESH = 5, PLAZA_WEB_PENDING = 6 };

typedef struct plaza_web_piece {
    uint32_t shape;
    plaza_transform transform;
    float length; /* Between the centres of a capsule's caps. */
    const plaza_vec3 *points;
    uint32_t point_count;
    const uint32_t *indices;
    uint32_t index_count;
} plaza_web_piece;

/* Both need a fixture that exists. */
const plaza_transform *plaza_web_fixture_transform(const plaza_park *park, uint32_t fixture);
uint32_t plaza_web_get_pieces(const plaza_park *park, uint32_t fixture, plaza_web_piece *pieces, uint32_t capacity);

#endif
