#ifndef PLAZA_ADMIN_METRICS_H
#define PLAZA_ADMIN_METRICS_H

#include <stdio.h>

#include "server/app/server.h"

/* In Prometheus's text format. Nothing that a client has chosen is in them. */
void plaza_metrics_write(const plaza_service *service, FILE *out);

#endif
