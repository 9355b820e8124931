plaza_module(plaza_server_core
    SOURCES core/admission.c core/board.c core/changes.c core/content.c core/control.c core/crowd.c core/interned.c core/movement.c
            core/nearest.c core/pace.c core/packer.c core/park_message.c core/revise.c core/room.c core/rounds.c
            core/session.c core/snapshot.c core/state.c core/view.c core/zones.c
    USES plaza_protocol plaza_park)

# The core keeps to ISO C. What follows runs on Linux.
plaza_module(plaza_cli SOURCES cli/file.c cli/options.c USES plaza_json)
target_compile_definitions(plaza_cli PUBLIC _GNU_SOURCE)

plaza_module(plaza_trust
    SOURCES trust/guest.c trust/keyring.c trust/ticket.c trust/token.c trust/warden.c
    USES plaza_server_core plaza_secure plaza_cli)

add_subdirectory(store)
add_subdirectory(session)
add_subdirectory(sandbox)

plaza_compile_proto(vault/stored.proto generated)
plaza_module(plaza_vault
    SOURCES vault/account.c vault/fingerprint.c vault/lockers.c vault/vault.c ${generated}
    USES plaza_protocol plaza_store
    LINKS PkgConfig::sodium)
target_include_directories(plaza_vault SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR})

plaza_module(plaza_life
    SOURCES life/actions.c life/attributes.c life/chat.c life/commands.c life/contacts.c life/events.c life/feed.c
            life/interactions.c life/letters.c life/life.c life/matters.c life/moving.c life/props.c life/publishing.c life/residents.c life/rules.c
            life/schema.c life/subjects.c life/timers.c life/trades.c life/values.c life/venues.c
            life/backlog.c life/causes.c life/restoring.c life/save_format.c life/saving.c
            life/scheduler.c life/staging.c life/worker.c
    USES plaza_server_core plaza_vault plaza_sandbox plaza_json
    LINKS PkgConfig::sodium Threads::Threads)
target_compile_definitions(plaza_life PRIVATE _GNU_SOURCE)

plaza_embed(parks/field.json)
plaza_module(plaza_server_shell
    SOURCES shell/checkpoints.c shell/enet_pool.c  shell/gate.c shell/governor.c shell/joins.c
            shell/listener.c shell/log.c shell/log_queue.c shell/moderation.c
            shell/park_file.c shell/policy.c shell/porch.c shell/screen.c shell/service.c shell/settings.c
            net/enet/udp_driver.c shell/ticker.c shell/usher.c
    USES plaza_session plaza_level plaza_life plaza_enet
    LINKS PkgConfig::uv ${CMAKE_DL_LIBS})
target_include_directories(plaza_server_shell PRIVATE ${CMAKE_CURRENT_BINARY_DIR})

add_subdirectory(fleet)
add_subdirectory(web)

file(GLOB console console/*)
plaza_embed(${console})
plaza_module(plaza_routes SOURCES http/admin.c http/console.c http/map.c http/metrics.c http/routes.c USES plaza_fleet)
target_include_directories(plaza_routes PRIVATE ${CMAKE_CURRENT_BINARY_DIR})

plaza_program(plaza-server
    SOURCES http/http.c shell/batched_io.c shell/main.c shell/reload.c shell/server.c
    LINKS plaza_routes plaza_web)

# Beside the programs, where plaza-load finds the festival.
file(GLOB parks RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} parks/*)
foreach(park IN LISTS parks)
    configure_file(${park} ${PROJECT_BINARY_DIR}/share/plaza/${park} COPYONLY)
endforeach()
