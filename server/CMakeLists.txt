plaza_module(plaza_server_core
    SOURCES core/changes.c core/content.c core/crowd.c core/interned.c core/movement.c core/nearest.c core/pace.c core/packer.c core/park_message.c core/revise.c
            core/room.c core/session.c core/snapshot.c core/state.c core/view.c core/zones.c
    USES plaza_protocol plaza_park)

# The core keeps to ISO C. What follows runs on Linux.
plaza_module(plaza_cli SOURCES cli/file.c cli/options.c USES plaza_json)
target_compile_definitions(plaza_cli PUBLIC _GNU_SOURCE)

plaza_embed(parks/field.json)
plaza_module(plaza_server_shell
    SOURCES shell/gate.c shell/listener.c shell/log.c shell/park_file.c shell/settings.c shell/ticker.c
    USES plaza_server_core plaza_cli plaza_level
    LINKS PkgConfig::enet PkgConfig::uv)
target_include_directories(plaza_server_shell PRIVATE ${CMAKE_CURRENT_BINARY_DIR})

plaza_program(plaza-server
    SOURCES shell/batched_io.c shell/enet_pool.c shell/main.c shell/server.c
    LINKS plaza_server_shell)
