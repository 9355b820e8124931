/* The admin routes that a map of a room is drawn from. */
#ifndef PLAZA_ADMIN_MAP_H
#define PLAZA_ADMIN_MAP_H

#include "server/admin/api.h"

plaza_admin_handler plaza_admin_crowd, plaza_admin_layout;

#endif
