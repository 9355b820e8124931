#include <stdlib.h>
#include <unistd.h>

#include "server/shell/park_file.h"
#include "server/shell/server.h"

static plaza_status resolve_listen(const plaza_settings *settings, ENetAddress *address, plaza_error *error) {
    plaza_status status = plaza_resolve(settings->listen, address, error);
    if (status == PLAZA_OK && ENET_NET_TO_HOST_32(address->host) >> 24 != 127 && !settings->allow_guests) {
        status = PLAZA_FAIL(error, PLAZA_ERR_CONFIG,
                            "anyone who can reach %s could join, unchecked and unencrypted; if that is what you want, "
                            "add --allow-guests",
                            settings->listen);
    }
    if (status != PLAZA_OK) plaza_error_prefix(error, "listen");
    return status;
}

static void describe(const plaza_settings *settings, const plaza_park *park) {
    const plaza_park_info *info = &park->info;
    const plaza_room_config *room = &settings->room;
    plaza_vec3 size = vec3_sub(info->max, info->min);
    printf("Park      \"%s\" (%s), %.5g x %.5g m and %.5g m high\n", info->name,
           *settings->park ? settings->park : "built in", size.x, size.z, size.y);
    uint32_t zones = 0;
    uint64_t triangles = 0;
    for (const plaza_park_fixture *fixture = park->fixtures; fixture < park->fixtures + info->fixture_count;
         fixture++) {
        const plaza_shape *shape = park->shapes[fixture->spec.shape].shape;
        zones += fixture->spec.kind == PLAZA_FIXTURE_ZONE;
        triangles += shape->kind == PLAZA_MESH ? shape->count : 0;
    }
    printf("Contents  venues: %u, solids: %u, zones: %u, platforms: %u, spawn points: %u\n", info->venue_count,
           info->fixture_count - zones, zones, info->platform_count, park->spawn_count);
    if (triangles) {
        printf("Meshes    %llu triangles, of which %u are distinct\n", (unsigned long long)triangles,
               park->triangle_count);
    }
    plaza_vec3 spawn = park->spawns->position;
    printf("Extent    from [%.5g, %.5g, %.5g] to [%.5g, %.5g, %.5g]; the first spawn point is at [%.5g, %.5g, %.5g]\n",
           info->min.x, info->min.y, info->min.z, info->max.x, info->max.y, info->max.z, spawn.x, spawn.y, spawn.z);
    printf("Avatars   up to %g m/s, jumps of %g m, steps of %g m, slopes of %.3g degrees, %sentering %s\n",
           info->max_speed, info->jump_height, info->step_height, info->slope_limit * 180 / PLAZA_PI,
           info->can_fly ? "flying, " : "", info->enter_anywhere ? "anywhere" : "at the spawn points");
    printf("Server    %s, %u places, %u Hz up, %u Hz down\n", settings->listen, room->max_clients, room->upload_hz,
           room->snapshot_hz);
    printf("View      the nearest %u within %u m, in at most %u bytes a second\n", room->max_visible, room->view_radius,
           plaza_room_bytes_per_s(room));
    puts("OK");
}

static plaza_status run(const plaza_settings *settings, plaza_error *error) {
    ENetAddress address;
    plaza_park *park = NULL;
    plaza_status status = resolve_listen(settings, &address, error);
    if (status == PLAZA_OK) status = plaza_load_park(settings->park, &park, error);
    if (status != PLAZA_OK) return status;
    if (settings->check) {
        describe(settings, park);
    } else {
        status = plaza_serve(settings, park, address, error);
    }
    plaza_park_destroy(park);
    return status;
}

int main(int argc, char **argv) {
    plaza_settings settings;
    plaza_error error;
    plaza_status status = plaza_settings_load(&settings, argc - 1, argv + 1, environ, stderr, &error);
    if (status == PLAZA_OK && settings.help) {
        plaza_settings_print_help(stdout);
    } else if (status == PLAZA_OK && settings.version) {
        printf("plaza-server %s (protocol %d)\n", plaza_version(), PLAZA_PROTOCOL_VERSION);
    } else if (status == PLAZA_OK) {
        status = run(&settings, &error);
    }
    if (status == PLAZA_OK) return EXIT_SUCCESS;
    fprintf(stderr, "plaza-server: %s (%s)\n", error.message, plaza_status_name(status));
    return EXIT_FAILURE;
}
