/* Sends unreliable messages from the batches of a loop that the pool shares out. What a transport cannot send on a
 * worker waits until the loop is over, and then leaves in the order that one thread would have given it. */
#ifndef PLAZA_NET_WORKERS_H
#define PLAZA_NET_WORKERS_H

#include "server/net/net.h"

/* No other batch of the loop may use the connection. */
void plaza_connection_send_in_batch(plaza_connection *connection, plaza_batch batch, const uint8_t *data, size_t size);

/* Call the first at the end of each batch, and the second after the loop. */
void plaza_net_end_batch(plaza_net *net, plaza_batch batch);
void plaza_net_end_loop(plaza_net *net);

#endif
