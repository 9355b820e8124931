/* The transport of native clients: ENet on one UDP port, with messages sealed by Noise's keys. */
#ifndef PLAZA_NET_ENET_TRANSPORT_H
#define PLAZA_NET_ENET_TRANSPORT_H

#include "protocol/secure/keys.h"
#include "server/net/net.h"

/* Listens. The net owns the transport even if that fails. The key is read for each handshake, so it may be replaced.
 * Installs the batching UDP driver, unless the thread has a driver already. */
plaza_status plaza_enet_transport_open(plaza_net *net, plaza_endpoint address, const plaza_key_pair *key,
                                       plaza_error *error);

#endif
