/* The admin routes that a map of a room is drawn from. */
#ifndef PLAZA_MAP_H
#define PLAZA_MAP_H

#include "server/http/admin.h"

plaza_admin_handler plaza_admin_crowd, plaza_admin_layout;

#endif
