/* Sends the example's session through the other transport, which is opened in the same way. */
#include <plaza/enet.h>
#include <plaza/websocket.h>

#define plaza_enet_open plaza_websocket_open
#include "asker.c"
