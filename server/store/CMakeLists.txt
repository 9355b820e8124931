plaza_embed(batch.lua)
plaza_module(plaza_store
    SOURCES blob.c drivers.c publisher.c redis.c redis_check.c redis_link.c redis_url.c sqlite.c store.c
    USES plaza_base
    LINKS PkgConfig::sqlite PkgConfig::hiredis Threads::Threads)
target_include_directories(plaza_store PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_compile_definitions(plaza_store PRIVATE _GNU_SOURCE)
