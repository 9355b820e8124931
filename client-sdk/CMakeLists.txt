plaza_module(plaza_client_core
    SOURCES core/known_bodies.c core/bodies.c core/prediction.c core/proxies.c core/play_sender.c
            core/body_timing.c core/play.c
            core/action_player.c core/avatars.c core/client.c core/clock.c core/curve.c core/download.c core/drive.c core/events.c core/far_crowd.c
            core/global_state.c core/life.c core/local_avatar.c core/login.c core/park_loader.c core/park_message.c
            core/playback.c core/profiles.c core/reach.c core/reconnect.c core/remote_avatars.c core/requests.c
            core/sampler.c core/scene.c core/session.c core/snapshot_receiver.c core/tracked_curve.c
    USES plaza_park_protocol plaza_secondary)
target_include_directories(plaza_client_core PUBLIC include)

plaza_module(plaza_client_enet
    SOURCES transports/dns.c transports/enet/connection.c transports/enet/transport.c
    USES plaza_enet
    LINKS Threads::Threads)
target_include_directories(plaza_client_enet PUBLIC include)

# For the load tool's bots. It is not part of the public library.
plaza_module(plaza_client_shared_sockets SOURCES transports/enet/shared_sockets.c USES plaza_client_enet)

add_subdirectory(transports/websocket)

# The public headers are also gathered in one folder, for hosts that do not build with CMake.
set(public_folders base collision controller dynamics park secondary ragdoll rig_file)
list(TRANSFORM public_folders REPLACE "(.+)" "${PROJECT_SOURCE_DIR}/sim/\\1/include")
list(APPEND public_folders ${PROJECT_SOURCE_DIR}/protocol/include ${CMAKE_CURRENT_SOURCE_DIR}/include)
foreach(folder IN LISTS public_folders)
    file(GLOB headers ${folder}/plaza/*.h)
    foreach(header IN LISTS headers)
        cmake_path(GET header FILENAME name)
        configure_file(${header} ${PROJECT_BINARY_DIR}/include/plaza/${name} COPYONLY)
    endforeach()
endforeach()

# The SDK as a host links it: one library that shows only the public headers.
set(parts base bvh collision park controller dynamics secondary ragdoll play json gltf_document rig_file protocol
    park_protocol secure enet client_core client_enet)
list(TRANSFORM parts REPLACE "(.+)" "$<TARGET_OBJECTS:plaza_\\1>")
foreach(kind static shared)
    string(TOUPPER ${kind} type)
    add_library(plaza_${kind} ${type} ${parts})
    add_library(plaza::${kind} ALIAS plaza_${kind})
    target_include_directories(plaza_${kind} INTERFACE ${public_folders})
    # Once it is installed, cmake/plaza-config.cmake.in finds these again.
    foreach(library PkgConfig::protobuf-c PkgConfig::enet PkgConfig::jansson PkgConfig::sodium Threads::Threads)
        target_link_libraries(plaza_${kind} PRIVATE $<BUILD_INTERFACE:${library}>)
    endforeach()
    target_link_libraries(plaza_${kind} PRIVATE $<$<BOOL:${UNIX}>:m> $<$<BOOL:${WIN32}>:ws2_32> $<$<BOOL:${WIN32}>:winmm>)
    set_target_properties(plaza_${kind} PROPERTIES OUTPUT_NAME plaza ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
endforeach()
set_target_properties(plaza_shared PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})

# The examples see only what a host sees. Both kinds of library get used.
if(PLAZA_BUILD_PROGRAMS)
    plaza_program(plaza-walker SOURCES examples/walker.c LINKS plaza::shared m)
    plaza_program(plaza-asker SOURCES examples/asker.c LINKS plaza::shared)
    plaza_program(plaza-map SOURCES examples/map/draw.c examples/map/main.c examples/map/screen.c LINKS plaza::static m)
    plaza_program(plaza-twirl SOURCES examples/twirl/main.c examples/twirl/svg.c LINKS plaza::shared m)
    set_property(TARGET plaza-walker plaza-asker plaza-map plaza-twirl APPEND PROPERTY COMPILE_DEFINITIONS _DEFAULT_SOURCE)
endif()
