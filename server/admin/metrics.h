#ifndef PLAZA_ADMIN_METRICS_H
#define PLAZA_ADMIN_METRICS_H

#include <stdio.h>

#include "server/fleet/state.h"

/* The runtime's, with those that the publisher and the log keep themselves. */
plaza_counters plaza_metrics_counters(const plaza_fleet *fleet);

/* In Prometheus's text format. Nothing that a client has chosen is in them. */
void plaza_metrics_write(const plaza_fleet *fleet, FILE *out);

#endif
