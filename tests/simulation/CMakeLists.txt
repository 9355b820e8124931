plaza_embed(fleet/clock.lua)
add_library(plaza_simulated_fleet OBJECT
    fleet/accounts.c fleet/faults.c fleet/invariants.c fleet/operator.c fleet/redis.c fleet/run.c fleet/servers.c
    fleet/threads.c fleet/visitors.c)
target_link_libraries(plaza_simulated_fleet PUBLIC plaza_stage plaza_test_redis)
target_include_directories(plaza_simulated_fleet PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
plaza_compile_options(plaza_simulated_fleet)

# fleet/threads.c and fleet/redis.c stand in for these.
foreach(name pthread_create pthread_join pthread_cond_wait pthread_cond_timedwait pthread_cond_signal clock_gettime nanosleep
        redisConnectWithTimeout redisSetTimeout redisEnableKeepAlive redisCommandArgv redisFree)
    target_link_options(plaza_simulated_fleet INTERFACE LINKER:--wrap=${name})
endforeach()

plaza_program(plaza-simulate SOURCES faults.c invariants.c main.c playing.c run.c trading.c
    LINKS plaza_game_stage plaza_simulated_fleet)
add_test(NAME simulation COMMAND plaza-simulate --seeds=12)
# A caller outlasts the last server; a kick meets a new login; a kick is read late; a paused server takes a portal;
# a login that the store has held up meets a later one.
foreach(seed 99 165 183 222 390)
    add_test(NAME simulation/fleet_${seed} COMMAND plaza-simulate --kind=fleet --seed=${seed})
endforeach()
# Two logins of one account wait for the store; an app is suspended in a jump until its session times out.
foreach(seed 358 724)
    add_test(NAME simulation/server_${seed} COMMAND plaza-simulate --kind=server --seed=${seed})
endforeach()
# Someone who sits is granted a key; someone is launched from a seat; someone small stands close by a step;
# a weak link runs up a debt of bytes.
foreach(seed 1 3 26 88)
    add_test(NAME simulation/play_${seed} COMMAND plaza-simulate --kind=play --seed=${seed})
endforeach()
plaza_test(fleet/slow_redis plaza_simulated_fleet)
