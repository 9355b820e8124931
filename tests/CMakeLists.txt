pkg_check_modules(cmocka REQUIRED IMPORTED_TARGET cmocka>=1.1.5)

# plaza_test(folder/name libraries...) builds folder/test_name.c. A program that exits with 77 was skipped.
function(plaza_test path)
    cmake_path(GET path PARENT_PATH folder)
    cmake_path(GET path FILENAME name)
    plaza_program(test_${name} SOURCES ${folder}/test_${name}.c LINKS ${ARGN} ${test_support})
    set_target_properties(test_${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
    add_test(NAME ${path} COMMAND test_${name})
    set_tests_properties(${path} PROPERTIES SKIP_RETURN_CODE 77)
endfunction()

add_test(NAME layout
    COMMAND ${CMAKE_COMMAND} -DSCRATCH=${CMAKE_CURRENT_BINARY_DIR}/layout -P ${CMAKE_CURRENT_SOURCE_DIR}/layout.cmake)

plaza_module(plaza_checks
    SOURCES support/bodies.c support/checks.c support/humanoid.c support/playground.c support/puppet.c support/scene.c
    USES plaza_ragdoll
    LINKS PkgConfig::cmocka)
set(test_support plaza_checks)
plaza_test(sim/bvh)
plaza_test(sim/convex)
plaza_test(sim/world)
plaza_test(sim/threads Threads::Threads)
plaza_test(sim/triggers)
plaza_test(sim/controller)
plaza_test(sim/manifolds)
plaza_test(sim/bodies)
plaza_test(sim/body_world)
plaza_test(sim/joints)
plaza_test(sim/vehicles)
plaza_test(sim/ragdoll)
plaza_test(sim/destruction)
plaza_test(sim/body_faults)
plaza_test(sim/determinism)
plaza_test(sim/rewind)
# Their results are the same to the bit wherever sim/determinism passes, so scripts/test-arm64 leaves them out.
set_tests_properties(sim/manifolds sim/bodies sim/body_world sim/joints sim/vehicles sim/ragdoll sim/destruction
    sim/body_faults sim/rewind PROPERTIES LABELS follows-from-hash)
plaza_test(sim/rig)
plaza_test(sim/springs)
plaza_test(sim/rods)
plaza_test(sim/cloth)
plaza_test(sim/characters)
plaza_test(sim/direction)
plaza_test(sim/crowd Threads::Threads)
if(NOT PLAZA_BUILD_SDK)
    return()
endif()

if(PLAZA_BUILD_PROGRAMS)
    plaza_module(plaza_testing SOURCES support/keys.c support/testing.c USES plaza_checks plaza_server_app)
else()
    # Of the server, the SDK's tests need only the files that read and encode a park, and none of its libraries.
    plaza_embed(../server/parks/field.json)
    plaza_module(plaza_testing
        SOURCES support/testing.c ../server/base/file.c ../server/world/park_message.c ../server/world/park_file.c
        USES plaza_checks plaza_level plaza_park_protocol plaza_secure)
    target_include_directories(plaza_testing PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
endif()
target_compile_definitions(plaza_testing PUBLIC
    _GNU_SOURCE PLAZA_SOURCE_DIR="${PROJECT_SOURCE_DIR}" PLAZA_BIN_DIR="${CMAKE_RUNTIME_OUTPUT_DIRECTORY}")
plaza_module(plaza_fake_server SOURCES support/fake_server.c USES plaza_testing plaza_client_core)
set(test_support plaza_testing)

plaza_test(sim/base)
plaza_test(sim/park)
plaza_test(sim/gltf)
plaza_test(sim/rig_file plaza_rig_file)
plaza_test(sim/validator)
plaza_module(plaza_test_walks SOURCES support/walks.c USES plaza_testing)
plaza_test(sim/corners plaza_test_walks)
plaza_test(protocol/codec)
plaza_test(protocol/outbox)
plaza_test(protocol/values)
plaza_test(protocol/secure)
plaza_test(client-sdk/client plaza_fake_server plaza_client_enet)
if(NOT PLAZA_BUILD_PROGRAMS)
    return()
endif()

plaza_module(plaza_stage
    SOURCES support/shaky_store.c support/stage.c
    USES plaza_testing plaza_network plaza_client_core plaza_client_enet)
plaza_module(plaza_game_stage SOURCES support/game.c USES plaza_stage)
plaza_module(plaza_admin_stage SOURCES support/admin.c USES plaza_stage)
plaza_module(plaza_test_redis SOURCES support/redis.c USES plaza_testing plaza_process)
plaza_module(plaza_test_jobs SOURCES support/jobs.c USES plaza_testing)
plaza_module(plaza_wire SOURCES support/wire.c USES plaza_testing)
plaza_module(plaza_rogue SOURCES support/rogue.c USES plaza_testing plaza_client_core plaza_client_enet)
plaza_module(plaza_programs SOURCES support/programs.c USES plaza_testing plaza_process)
plaza_module(plaza_test_fleet
    SOURCES support/fleet.c support/visitors.c support/web.c
    USES plaza_programs plaza_test_redis plaza_client_core plaza_client_websocket)
add_dependencies(plaza_test_fleet plaza-server plaza-load)

plaza_test(client-sdk/dressing plaza_stage)

plaza_test(loadtest/disruptions plaza_load)
target_link_options(test_disruptions PRIVATE LINKER:--wrap=plaza_virtual_server_advance,--wrap=plaza_link_carry)
plaza_test(loadtest/link plaza_network)
plaza_test(loadtest/load plaza_load)
plaza_test(loadtest/report plaza_load)
plaza_test(loadtest/scenes plaza_body_scenes)
plaza_test(loadtest/score plaza_load)
plaza_test(loadtest/shared_levels plaza_load plaza_test_walks)
plaza_test(loadtest/shared_rigs plaza_cloth_trials)
plaza_test(loadtest/shared_traces plaza_load)
plaza_test(loadtest/threads_agree plaza_load plaza_room_bench)
plaza_test(loadtest/trace plaza_load)
plaza_test(loadtest/trials plaza_cloth_trials)

plaza_test(server/accounts/blob plaza_test_jobs)
plaza_test(server/accounts/durability plaza_test_fleet plaza_test_jobs)
plaza_test(server/accounts/publisher plaza_test_jobs plaza_test_redis)
plaza_test(server/accounts/store)
plaza_test(server/accounts/store_drivers plaza_test_jobs plaza_test_redis)
plaza_test(server/accounts/store_redis plaza_test_jobs plaza_test_redis)
plaza_test(server/accounts/store_sqlite plaza_test_jobs)

plaza_test(server/admin/routes plaza_admin_stage)

plaza_test(server/app/load_shedder)
plaza_test(server/app/settings)

plaza_test(server/base/log plaza_test_fleet)
plaza_test(server/base/pool)

plaza_test(server/fleet/guests plaza_test_fleet)
plaza_test(server/fleet/local_rooms plaza_admin_stage)
plaza_test(server/fleet/moderation plaza_test_fleet)
plaza_test(server/fleet/moves plaza_test_fleet)
plaza_test(server/fleet/reach plaza_test_fleet)
plaza_test(server/fleet/saved_rooms plaza_game_stage)
plaza_test(server/fleet/saves plaza_test_fleet)
plaza_test(server/fleet/seating plaza_test_fleet)

plaza_test(server/game/actions plaza_game_stage)
plaza_test(server/game/attributes plaza_game_stage)
plaza_test(server/game/featured plaza_game_stage)
plaza_test(server/game/festival plaza_game_stage)
plaza_test(server/game/places plaza_game_stage)
plaza_test(server/game/play plaza_game_stage)
plaza_test(server/game/shaping plaza_game_stage)
plaza_test(server/game/rules plaza_game_stage)
plaza_test(server/game/sandbox)
plaza_test(server/game/society plaza_game_stage)
plaza_test(server/game/trades plaza_game_stage)

plaza_test(server/net/intruders plaza_stage plaza_rogue)
plaza_test(server/net/proxies plaza_test_fleet)
plaza_test(server/net/websocket plaza_test_fleet)

plaza_test(server/replication/close plaza_stage)
plaza_test(server/replication/far_crowd plaza_game_stage)
plaza_test(server/replication/interest plaza_stage)
plaza_test(server/replication/motion plaza_stage)
plaza_test(server/replication/names plaza_game_stage)
plaza_test(server/replication/scratch plaza_stage)
plaza_test(server/replication/tracking plaza_game_stage)

plaza_test(server/session/ban_store)
plaza_test(server/session/credentials)
plaza_test(server/session/logins plaza_game_stage)
plaza_test(server/session/messages plaza_wire)
plaza_test(server/session/resume plaza_stage)
plaza_test(server/session/revocations plaza_admin_stage)
plaza_test(server/session/sessions plaza_stage)
plaza_test(server/session/tickets)

plaza_test(server/world/cheating plaza_wire)
plaza_test(server/world/geometry plaza_stage)
plaza_test(server/world/tables)
plaza_test(server/world/terrain plaza_stage)

plaza_test(end-to-end/allocation plaza_stage plaza_rig_file)
target_link_options(test_allocation PRIVATE LINKER:--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=free)
plaza_test(sim/compression)
plaza_test(sim/park_bodies)
plaza_test(end-to-end/programs plaza_programs)
plaza_test(end-to-end/operation plaza_programs plaza_rogue)

add_dependencies(test_programs plaza-server plaza-load plaza-bench plaza-settle plaza-walker plaza-twirl plaza-courtyard
    plaza-skittles)
add_dependencies(test_load plaza-load)
add_dependencies(test_operation plaza-server plaza-load plaza-walker)
# These run in real time, so each gets the machine to itself.
set_tests_properties(end-to-end/programs end-to-end/operation PROPERTIES RUN_SERIAL ON)

plaza_module(plaza_replay SOURCES replay/facts.c replay/replay_server.c USES plaza_wire plaza_client_core)
plaza_test(replay/recordings plaza_replay)
plaza_program(plaza-record SOURCES replay/record.c LINKS plaza_replay)

add_subdirectory(simulation)

plaza_module(plaza_traders SOURCES drills/traders.c USES plaza_programs plaza_client_core plaza_client_enet)
plaza_program(plaza-drill-trades SOURCES drills/trades.c LINKS plaza_traders plaza_test_redis)
add_dependencies(plaza-drill-trades plaza-server)
plaza_program(plaza-drill-fleet SOURCES drills/fleet.c LINKS plaza_traders plaza_test_fleet)

# The targets are always compiled, so that they cannot rot. Only the preset "fuzz" links them.
plaza_module(plaza_fuzz_targets
    SOURCES fuzz/files.c fuzz/game.c fuzz/main.c fuzz/trust.c fuzz/wire.c
    USES plaza_game_stage plaza_wire plaza_rogue plaza_fake_server plaza_load plaza_cloth_trials)
target_include_directories(plaza_fuzz_targets PRIVATE ${PROJECT_BINARY_DIR}/loadtest)
if(PLAZA_FUZZ)
    add_executable(plaza-fuzz $<TARGET_OBJECTS:plaza_fuzz_targets>)
    target_link_libraries(plaza-fuzz PRIVATE plaza_fuzz_targets)
    target_link_options(plaza-fuzz PRIVATE -fsanitize=fuzzer)
endif()
