# A game's own project, which scripts/test-packages builds outside the checkout from copies of the examples.
cmake_minimum_required(VERSION 3.21)
project(game C)

if(FETCH_FROM)
    include(FetchContent)
    FetchContent_Declare(plaza GIT_REPOSITORY ${FETCH_FROM} GIT_TAG main)
    FetchContent_MakeAvailable(plaza)
else()
    find_package(plaza 0.1 REQUIRED COMPONENTS sim ${KINDS})
endif()

foreach(kind IN LISTS KINDS)
    add_executable(asker-${kind} asker.c)
    target_link_libraries(asker-${kind} PRIVATE plaza::${kind})
endforeach()

if(TARGET plaza::websocket)
    add_executable(asker-websocket over_websocket.c)
    target_link_libraries(asker-websocket PRIVATE plaza::websocket plaza::shared)
endif()

add_executable(courtyard courtyard.c)
target_link_libraries(courtyard PRIVATE plaza::sim)
