plaza_compile_proto(accounts/stored.proto generated)
file(GLOB embedded admin/console/* fleet/directory/* accounts/store/batch.lua parks/field.json)
plaza_embed(${embedded})

file(GLOB_RECURSE sources RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.c)
list(REMOVE_ITEM sources app/main.c)
plaza_module(plaza_server
    SOURCES ${sources} ${generated}
    USES plaza_level plaza_enet plaza_json
    LINKS PkgConfig::uv PkgConfig::lua PkgConfig::sqlite PkgConfig::hiredis PkgConfig::openssl PkgConfig::websockets
          Threads::Threads ${CMAKE_DL_LIBS})
target_compile_definitions(plaza_server PUBLIC _GNU_SOURCE)
target_include_directories(plaza_server SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
plaza_program(plaza-server SOURCES app/main.c LINKS plaza_server)

# Beside the programs, where plaza-load finds the festival.
file(GLOB parks RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} parks/*)
foreach(park IN LISTS parks)
    configure_file(${park} ${PROJECT_BINARY_DIR}/share/plaza/${park} COPYONLY)
endforeach()
