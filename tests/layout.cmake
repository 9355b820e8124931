# The layout check refuses each kind of wrong include. Usage: cmake -DSCRATCH=FOLDER -P layout.cmake

# expect(MESSAGE FILE HEADER [FILE HEADER]...) checks a tree in which each file includes its header.
function(expect message)
    file(REMOVE_RECURSE ${SCRATCH})
    while(ARGN)
        list(POP_FRONT ARGN file header)
        file(APPEND ${SCRATCH}/${file} "#include ${header}\n")
    endwhile()
    execute_process(COMMAND ${CMAKE_COMMAND} -DROOT=${SCRATCH} -P ${CMAKE_CURRENT_LIST_DIR}/../cmake/CheckLayout.cmake
        RESULT_VARIABLE failed ERROR_VARIABLE output)
    string(REGEX REPLACE "[ \n]+" " " output "${output}")
    if(NOT failed)
        set(output accepted)
    endif()
    if(NOT output MATCHES "${message}")
        message(SEND_ERROR "expected \"${message}\", but got: ${output}")
    endif()
endfunction()

expect(accepted server/game/a.c [["server/world/b.h"]] server/net/enet/c.c <enet/enet.h>)
expect("server/world/a.h may not include server/game/b.h" server/world/a.h [["server/game/b.h"]])
expect("not among the stages" server/misc/a.c [["sim/base/b.h"]])
expect("knows ENet" server/session/a.c <enet/enet.h>)
expect("knows ENet" loadtest/load/a.c [["protocol/enet/host.h"]])
expect("circle: server/game/a -> server/game/b -> server/game/c -> server/game/a"
    server/game/a.c [["server/game/b.h"]] server/game/b.c [["server/game/c.h"]] server/game/c.h [["server/game/a.h"]])
expect("circle: sim/one/ -> sim/two/ -> sim/one/" sim/one/a.c [["sim/two/b.h"]] sim/two/c.c [["sim/one/d.h"]])
