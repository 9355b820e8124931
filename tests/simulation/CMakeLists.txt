plaza_embed(fleet/clock.lua)
plaza_program(plaza-simulate
    SOURCES faults.c invariants.c main.c run.c trading.c
            fleet/accounts.c fleet/faults.c fleet/invariants.c fleet/operator.c fleet/redis.c fleet/run.c
            fleet/servers.c fleet/threads.c fleet/visitors.c
    LINKS plaza_stage plaza_routes plaza_test_redis)
target_include_directories(plaza-simulate PRIVATE ${CMAKE_CURRENT_BINARY_DIR})

# fleet/threads.c and fleet/redis.c stand in for these.
foreach(name pthread_create pthread_join pthread_cond_wait pthread_cond_signal nanosleep
        redisConnectWithTimeout redisSetTimeout redisEnableKeepAlive redisCommandArgv redisFree)
    target_link_options(plaza-simulate PRIVATE LINKER:--wrap=${name})
endforeach()

add_test(NAME simulation COMMAND plaza-simulate --seeds=12)
