/* Checks the settings for browsers against each other, and against the rest. */
#ifndef PLAZA_APP_WEB_SETTINGS_H
#define PLAZA_APP_WEB_SETTINGS_H

#include "server/app/settings.h"

/* Also resolves websocket_listen. It may block. */
plaza_status plaza_web_check(const plaza_settings *settings, bool has_ticket_keys, plaza_endpoint *endpoint,
                             plaza_error *error);

#endif
