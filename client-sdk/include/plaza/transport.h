/* What carries a client's messages. <plaza/enet.h> is the usual one; a host may supply its own. */
#ifndef PLAZA_TRANSPORT_H
#define PLAZA_TRANSPORT_H

#include <plaza/base.h>

#ifdef __cplusplus
extern "C" {
#endif

enum {
    PLAZA_CHANNEL_RELIABLE = 0,  /* Delivered once and in order. */
    PLAZA_CHANNEL_UNRELIABLE = 1 /* May be lost or reordered, and should never wait. At most 1,186 bytes. */
};

/* What `receive` has to report. */
enum {
    PLAZA_TRANSPORT_IDLE = 0,    /* Nothing more for now. */
    PLAZA_TRANSPORT_OPENED = 1,  /* A connection has opened, and has taken the place of any other. */
    PLAZA_TRANSPORT_MESSAGE = 2, /* *data and *size hold one, which is valid until the next call on the transport. */
    PLAZA_TRANSPORT_CLOSED = 3   /* The connection is gone, or never opened. *error says why. */
};

/* The open connection is over. It is closed first, and nothing more of it is reported. */
enum { PLAZA_REDIAL_HANG_UP = 1 };

/* A transport must keep messages secret and unaltered, since they carry the ticket.
 * The client calls these from its own functions, on the caller's thread. None of them may block. */
typedef struct plaza_transport {
    uint32_t size; /* sizeof(plaza_transport), as the caller knows it. */
    uint32_t reserved;
    void *context;
    const char *address; /* Names the server in error messages. Valid until `close`. */
    int32_t (*receive)(void *context, const uint8_t **data, uint32_t *size, plaza_error *error);
    void (*send)(void *context, uint32_t channel, const uint8_t *data, uint32_t size);
    void (*flush)(void *context); /* Called at the end of an update that sent messages, which should leave now. */
    void (*close)(void *context); /* The last call. Hangs up, and frees the context. */
    /* Starts to open another connection, in place of any earlier try: to `address`, which a server of a fleet has
     * named, or with NULL to the one that the transport was opened with. If a connection is still open and a message
     * arrives on it, the try may be given up. Without this function a session ends with its connection, and cannot
     * enter a fleet. */
    void (*redial)(void *context, const char *address, uint32_t flags);
} plaza_transport;

#ifdef __cplusplus
}
#endif

#endif
