#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "protocol/address.h"
#include "server/app/run.h"
#include "server/app/server.h"
#include "server/replication/snapshot.h"
#include "server/session/ticket.h"

enum { DEVELOPMENT_TICKET_S = 3600 };

static plaza_status resolve_listen(const plaza_settings *settings, plaza_setup *setup, plaza_error *error) {
    plaza_status status = plaza_resolve(settings->listen, &setup->address, error);
    if (status != PLAZA_OK) return plaza_blame_option("listen", status, error);
    bool is_private = plaza_host_is_loopback(plaza_describe_endpoint(&setup->address).host);
    if (is_private || setup->keyring.ticket_key_count > 0 || settings->allow_guests) return PLAZA_OK;
    return PLAZA_FAIL(error, PLAZA_ERR_CONFIG,
                      "listen: anyone who can reach %s could join; give --keys a file with ticket_keys, which "
                      "--generate-keys makes, or add --allow-guests",
                      settings->listen);
}

static plaza_status resolve_http(const plaza_settings *settings, plaza_setup *setup, plaza_error *error) {
    setup->serves_http = strcmp(settings->http_listen, "off") != 0;
    setup->http_address = setup->address;
    setup->http_address.v4.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
    if (!setup->serves_http || !*settings->http_listen) return PLAZA_OK;
    return plaza_blame_option("http_listen", plaza_resolve(settings->http_listen, &setup->http_address, error), error);
}

static plaza_status check_advertise(const plaza_settings *settings, const plaza_setup *setup, plaza_error *error) {
    plaza_address address;
    if (settings->fleet && !*settings->advertise && setup->address.v4.sin_addr.s_addr == INADDR_ANY) {
        return PLAZA_FAIL(error, PLAZA_ERR_CONFIG, "advertise: is needed, since clients cannot be sent to %s",
                          settings->listen);
    }
    if (!*settings->advertise) return PLAZA_OK;
    plaza_status status = plaza_address_parse(settings->advertise, &address, error);
    if (status != PLAZA_OK) return plaza_blame_option("advertise", status, error);
    if (strlen(settings->advertise) <= PLAZA_MAX_ADDRESS && address.port != 0) return PLAZA_OK;
    return PLAZA_FAIL(error, PLAZA_ERR_CONFIG, "advertise: may have %d bytes, and a port from 1 to 65535",
                      PLAZA_MAX_ADDRESS);
}

static void describe_park(const plaza_catalog_entry *hosted) {
    const plaza_park *park = hosted->level.park;
    const plaza_park_info *info = &park->info;
    plaza_vec3 size = vec3_sub(info->max, info->min);
    printf("Park      \"%s\" (%s), %.5g x %.5g m and %.5g m high\n", info->name,
           *hosted->path ? hosted->path : "built in", size.x, size.z, size.y);
    uint32_t zones = 0;
    uint64_t triangles = 0;
    for (uint32_t i = 0; i < info->fixture_count; i++) {
        const plaza_park_fixture *fixture = &park->fixtures[i];
        const plaza_shape *shape = park->shapes[fixture->spec.shape].shape;
        zones += fixture->spec.kind == PLAZA_FIXTURE_ZONE;
        triangles += shape->kind == PLAZA_MESH ? shape->count : 0;
    }
    printf("Contents  venues: %u, solids: %u, zones: %u, platforms: %u, spawn points: %u\n", info->venue_count,
           info->fixture_count - zones, zones, info->platform_count, park->spawn_count);
    if (park->physics.body_count) {
        printf("Physics   bodies: %u, joints: %u\n", park->physics.body_count, park->physics.joint_count);
    }
    if (triangles) {
        printf("Meshes    %llu triangles, of which %u are distinct\n", (unsigned long long)triangles,
               park->triangle_count);
    }
    if (park->notes.text) fputs(park->notes.text, stdout);
    plaza_vec3 spawn = park->spawns->position;
    printf("Extent    from [%.5g, %.5g, %.5g] to [%.5g, %.5g, %.5g]; the first spawn point is at [%.5g, %.5g, %.5g]\n",
           info->min.x, info->min.y, info->min.z, info->max.x, info->max.y, info->max.z, spawn.x, spawn.y, spawn.z);
    printf("Avatars   up to %g m/s, jumps of %g m, steps of %g m, slopes of %.3g degrees, %sentering %s\n",
           info->max_speed, info->jump_height, info->step_height, info->slope_limit * 180 / PLAZA_PI,
           info->can_fly ? "flying, " : "", info->enter_anywhere ? "anywhere" : "at the spawn points");
}

static void describe(const plaza_settings *settings, const plaza_setup *setup, const plaza_stores *stores) {
    const plaza_catalog_entry *first = setup->catalog.list;
    const plaza_room_config *room = &settings->room;
    describe_park(first);
    printf("Server    %s, %u places, %u Hz up, %u Hz down\n", settings->listen, room->max_clients,
           room->rates.upload_hz, room->rates.snapshot_hz);
    printf("View      the nearest %u within %u m, in at most %u bytes a second\n", room->rates.max_visible,
           room->view_radius, plaza_snapshot_bytes_per_s(room));
    printf("Rules     %s\n", *first->rules ? first->rules : "none");
    for (const plaza_catalog_entry *at = first + 1; at < first + setup->catalog.count; at++) {
        printf("Also      \"%s\" (%s), rules: %s\n", at->level.park->info.name, at->path,
               *at->rules ? at->rules : "none");
    }
    if (settings->fleet) printf("Fleet     at %s\n", *settings->advertise ? settings->advertise : settings->listen);
    printf("Rooms     of %u, and private ones of %u\n", plaza_settings_room_size(settings),
           PLAZA_MIN(settings->private_room_size, room->max_clients));
    printf("Accounts  %s%s%s\n", stores->store_notes.name, *stores->store_notes.warning ? "; " : "",
           stores->store_notes.warning);
    if (stores->stream) printf("Events    %s\n", stores->stream_notes.name);
    printf("HTTP      %s\n", setup->serves_http ? plaza_describe_endpoint(&setup->http_address).whole : "off");
    const plaza_websocket_config *web = &settings->websocket;
    if (*web->listen) {
        printf("WebSocket %s, %s TLS, for pages of %s\n", web->listen, *web->tls_cert ? "with" : "without",
               *web->origins ? web->origins : "its own and of localhost");
    }
    printf("Admits    %s\n", plaza_settings_describe_admission(settings, &setup->keyring));
    for (uint32_t i = 0; *settings->keys && i < setup->keyring.server_key_count; i++) {
        printf("Key       %s, which clients pin%s\n", plaza_key_spell(&setup->keyring.server_keys[i].public).text,
               i ? "" : "; it is in use");
    }
    puts("OK");
}

static plaza_status check(const plaza_settings *settings, const plaza_setup *setup, plaza_error *error) {
    plaza_stores stores;
    plaza_status status = plaza_open_stores(settings, settings->fleet ? "check" : NULL, &stores, error);
    if (status != PLAZA_OK) return status;
    describe(settings, setup, &stores);
    plaza_store_destroy(stores.store);
    plaza_store_destroy(stores.stream);
    return PLAZA_OK;
}

static plaza_status generate_keys(const char *path, plaza_keyring *keyring, plaza_error *error) {
    plaza_status status = plaza_keyring_generate(path, error);
    if (status == PLAZA_OK) status = plaza_keyring_load(keyring, path, error);
    if (status != PLAZA_OK) return status;
    fprintf(stderr, "Keep %s secret, and give it to --keys. Clients pin this public key:\n", path);
    puts(plaza_key_spell(&keyring->server_keys->public).text);
    return PLAZA_OK;
}

static plaza_status mint_ticket(const plaza_settings *settings, const plaza_setup *setup, plaza_error *error) {
    if (!*settings->keys) return PLAZA_FAIL(error, PLAZA_ERR_CONFIG, "--mint-ticket needs --keys");
    plaza_ticket_terms terms = {settings->audience, setup->catalog.list->level.park->info.name, time(NULL)};
    json_t *claims = json_loads(*settings->claims ? settings->claims : "{}", 0, NULL);
    char ticket[PLAZA_MAX_TICKET + 1];
    plaza_status status = json_is_object(claims)
                              ? plaza_ticket_mint_with(&setup->keyring, &terms, settings->mint_ticket,
                                                       DEVELOPMENT_TICKET_S, claims, ticket, error)
                              : PLAZA_FAIL(error, PLAZA_ERR_CONFIG, "claims: must be a JSON object");
    json_decref(claims);
    terms.park = NULL;
    if (status == PLAZA_OK) status = plaza_ticket_verify(&setup->keyring, &terms, ticket, &(plaza_ticket){0}, error);
    if (status == PLAZA_OK) puts(ticket);
    return status;
}

static plaza_status run(const plaza_settings *settings, plaza_setup *setup, plaza_error *error) {
    if (*settings->generate_keys) return generate_keys(settings->generate_keys, &setup->keyring, error);
    plaza_status status = plaza_keyring_load(&setup->keyring, settings->keys, error);
    if (status == PLAZA_OK) status = resolve_listen(settings, setup, error);
    if (status == PLAZA_OK) status = resolve_http(settings, setup, error);
    bool has_ticket_keys = setup->keyring.ticket_key_count > 0;
    if (status == PLAZA_OK) status = plaza_web_check(settings, has_ticket_keys, &setup->websocket_address, error);
    if (status == PLAZA_OK) status = check_advertise(settings, setup, error);
    if (status != PLAZA_OK) return status;
    status = plaza_catalog_load(&setup->catalog, settings->park, settings->rules, settings->parks, error);
    if (status != PLAZA_OK) return status;
    if (*settings->mint_ticket) return mint_ticket(settings, setup, error);
    /* A fleet opens its rooms on demand, which is too late to find an error in the rules. */
    if (settings->check || settings->fleet) status = plaza_try_rules(settings, setup, error);
    if (status != PLAZA_OK) return status;
    return settings->check ? check(settings, setup, error) : plaza_serve(settings, setup, error);
}

int main(int argc, char **argv) {
    plaza_settings settings;
    plaza_setup setup = {0};
    plaza_error error;
    plaza_status status = plaza_settings_load(&settings, argc - 1, argv + 1, environ, stderr, &error);
    if (status == PLAZA_OK && settings.help) {
        plaza_settings_print_help(stdout);
    } else if (status == PLAZA_OK && settings.version) {
        printf("plaza-server %s (protocol %d)\n", plaza_version(), PLAZA_PROTOCOL_VERSION);
    } else if (status == PLAZA_OK) {
        status = run(&settings, &setup, &error);
    }
    plaza_catalog_release(&setup.catalog);
    plaza_keyring_wipe(&setup.keyring);
    if (status == PLAZA_OK) return EXIT_SUCCESS;
    plaza_log_fatal((plaza_log_format)settings.log_format, "plaza-server", status, error.message);
    return EXIT_FAILURE;
}
