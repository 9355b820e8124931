/* plaza-server's settings. docs/settings.md describes each. */
#ifndef PLAZA_APP_SETTINGS_H
#define PLAZA_APP_SETTINGS_H

#include "server/base/log.h"
#include "server/base/options.h"
#include "server/game/config.h"
#include "server/net/websocket/transport.h"
#include "server/session/keyring.h"
#include "server/session/room_config.h"
#include "sim/base/vec.h"

enum { PLAZA_MAX_CLIENTS = 200000 };

#define PLAZA_DEFAULT_STORE "plaza.db"

typedef struct plaza_settings {
    plaza_option_text config, park, listen, http_listen, keys, audience, rules, store, events, body_trace;
    plaza_option_text store_accept_risks;
    uint32_t guest_keep_days;
    plaza_script_limits script;
    bool allow_guests, fleet;
    plaza_option_text advertise, parks;
    plaza_websocket_config websocket;
    uint32_t room_size, private_room_size, drain_s, store_replicas;
    plaza_room_config room;
    uint32_t threads; /* 0 for one on each core. */
    uint32_t handshakes_per_tick, overload_percent;
    uint32_t log_level, log_format, stats_interval_s;
    plaza_option_text generate_keys, mint_ticket, claims;
    bool fresh_room, check, help, version;
} plaza_settings;

extern const plaza_settings plaza_default_settings;

/* Flags override the environment, which overrides the config file. `arguments` omits the program's name. */
plaza_status plaza_settings_load(plaza_settings *settings, int count, char *const *arguments, char *const *environment,
                                 FILE *warnings, plaza_error *error);

/* In web_settings.c. Checks the settings for browsers, and resolves websocket_listen, which may block. */
plaza_status plaza_web_check(const plaza_settings *settings, bool has_ticket_keys, plaza_endpoint *endpoint,
                             plaza_error *error);

void plaza_settings_print_help(FILE *out);

static inline plaza_logger plaza_settings_logger(const plaza_settings *settings) {
    return (plaza_logger){.level = (plaza_log_level)settings->log_level,
                          .format = (plaza_log_format)settings->log_format};
}

static inline uint32_t plaza_settings_room_size(const plaza_settings *settings) {
    uint32_t usual = settings->fleet ? 1000 : UINT32_MAX;
    return PLAZA_MIN(settings->room_size ? settings->room_size : usual, settings->room.max_clients);
}

static inline bool plaza_settings_admit_guests(const plaza_settings *settings, const plaza_keyring *keyring) {
    return settings->allow_guests || keyring->ticket_key_count == 0;
}

static inline const char *plaza_settings_describe_admission(const plaza_settings *settings,
                                                            const plaza_keyring *keyring) {
    if (keyring->ticket_key_count == 0) return "guests";
    return settings->allow_guests ? "tickets and guests" : "tickets only";
}

#endif
