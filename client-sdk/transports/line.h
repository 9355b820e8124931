/* A client's way to one server over ENet: the cookie, the handshake, and sealed messages. The caller owns the hosts.
 *
 * A new link is dialled beside the open one and replaces it only once it is sealed. If the open one speaks first, it
 * was an outage, and the new one is dropped before it has cost the server a key exchange. */
#ifndef PLAZA_LINE_H
#define PLAZA_LINE_H

#include <plaza/transport.h>

#include "protocol/enet/handshake.h"

enum { PLAZA_MAX_PINS = 8 };

/* The keys that a server may prove. With none, only a server on this machine is trusted. */
typedef struct plaza_pins {
    bool any;
    uint32_t count;
    plaza_key keys[PLAZA_MAX_PINS];
} plaza_pins;

/* The text is as plaza_enet_open takes it. */
plaza_status plaza_pins_parse(const char *text, plaza_pins *pins, plaza_error *error);

/* Whether any server at this address could be trusted. */
plaza_status plaza_pins_check_address(const plaza_pins *pins, const ENetAddress *server, plaza_error *error);

/* It is the `data` of its peers. Zeroed but for the pins, it has no link. */
typedef struct plaza_line {
    const plaza_pins *pins;
    ENetPeer *peer, *next; /* The open link and the one that is being dialled. Either may be NULL. */
    bool turned_away;      /* The server has no slot for the next. */
    plaza_seal seal;
    plaza_noise noise;
} plaza_line;

/* A host for lines. Each takes up to two of its peers. */
ENetHost *plaza_line_host(size_t peers);

/* Gives up any link that was being dialled. Returns false when out of memory. */
bool plaza_line_dial(plaza_line *line, ENetHost *host, const ENetAddress *server);
void plaza_line_stop_dialling(plaza_line *line);

/* An event of one of its peers, as a transport's `receive` reports it. A message stays in the event's packet. */
int32_t plaza_line_handle(plaza_line *line, const ENetEvent *event, const uint8_t **data, uint32_t *size,
                          plaza_error *error);

/* Does nothing while no link is open. */
void plaza_line_send(plaza_line *line, plaza_channel channel, const uint8_t *data, size_t size);

void plaza_line_hang_up(plaza_line *line);

#endif
