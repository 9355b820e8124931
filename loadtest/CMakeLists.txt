plaza_module(plaza_network
    SOURCES network/delay_queue.c network/link.c network/lua_seed.c network/network.c network/stream.c
            network/virtual_server.c
    USES plaza_server_app plaza_client_core)
target_link_options(plaza_network INTERFACE LINKER:--wrap=lua_newstate)

plaza_module(plaza_process SOURCES process/child.c USES plaza_server_base)

plaza_embed(report/page.css)
plaza_module(plaza_report
    SOURCES report/chart.c report/limits.c report/merge.c report/page.c report/recording.c report/report.c
    USES plaza_server_base)
target_include_directories(plaza_report PRIVATE ${CMAKE_CURRENT_BINARY_DIR})

plaza_module(plaza_routes SOURCES load/route.c load/wandering_bot.c USES plaza_park)
plaza_module(plaza_load
    SOURCES load/body_score.c load/fair_bot.c load/fairgoer.c
            load/bot_threads.c load/bots.c load/capacity.c load/crowd_score.c load/csv.c load/gameplay_bot.c load/metrics.c load/observer.c load/plan.c
            load/population.c load/run.c load/score.c load/target.c load/trace.c
    USES plaza_routes plaza_network plaza_process plaza_report plaza_client_core plaza_client_shared_sockets plaza_client_websocket)

plaza_program(plaza-load SOURCES load/main.c LINKS plaza_load)
add_dependencies(plaza-load plaza-server)

plaza_program(plaza-settle SOURCES settle/main.c LINKS plaza_server_world)

set(rigs body cape necklace ponytail skirt)
list(TRANSFORM rigs REPLACE "(.+)" "../client-sdk/rigs/\\1.json")
plaza_embed(${rigs})
plaza_module(plaza_cloth_trials SOURCES cloth/mocap.c cloth/specimens.c cloth/trials.c USES plaza_server_base plaza_rig_file)
target_include_directories(plaza_cloth_trials PRIVATE ${CMAKE_CURRENT_BINARY_DIR})

plaza_module(plaza_body_scenes SOURCES bench/own_scene.c bench/scenes.c USES plaza_ragdoll)
plaza_module(plaza_room_bench SOURCES bench/room.c bench/room_transport.c USES plaza_routes plaza_server_app)
plaza_program(plaza-bench
    SOURCES bench/bodies.c bench/bvh.c bench/controller.c bench/film.c bench/floor.c bench/floor_server.c bench/main.c
            bench/own.c bench/secondary.c bench/workload.c
    LINKS plaza_process plaza_cloth_trials plaza_room_bench plaza_body_scenes)
include(bench/peers.cmake)
