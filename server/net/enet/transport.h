/* The transport of native clients: ENet on one UDP port, with messages sealed by Noise's keys. */
#ifndef PLAZA_NET_ENET_TRANSPORT_H
#define PLAZA_NET_ENET_TRANSPORT_H

#include "protocol/secure/keys.h"
#include "server/net/net.h"

/* Listens, and adds itself to the net, even if it fails. The key is read for each handshake, so it may be replaced.
 * Unless the thread has a UDP driver already, it installs the one that batches system calls. */
plaza_status plaza_enet_transport_open(plaza_net *net, plaza_endpoint address, const plaza_key_pair *key,
                                       plaza_error *error);

#endif
