# A library of its own, so that the SDK does not need libwebsockets.
pkg_check_modules(websockets QUIET IMPORTED_TARGET libwebsockets>=4.1)
if(NOT websockets_FOUND OR WIN32)
    return()
endif()

plaza_module(plaza_client_websocket SOURCES websocket.c USES plaza_client_enet LINKS PkgConfig::websockets)
target_compile_definitions(plaza_client_websocket PRIVATE _DEFAULT_SOURCE)

add_library(plaza_websocket SHARED $<TARGET_OBJECTS:plaza_client_websocket>)
add_library(plaza::websocket ALIAS plaza_websocket)
target_link_libraries(plaza_websocket PRIVATE plaza_client_enet PkgConfig::websockets)
target_link_options(plaza_websocket PRIVATE $<$<PLATFORM_ID:Linux>:LINKER:--exclude-libs,ALL LINKER:--as-needed>)
set_target_properties(plaza_websocket PROPERTIES
    OUTPUT_NAME plaza-websocket VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
