pkg_check_modules(cmocka REQUIRED IMPORTED_TARGET cmocka>=1.1.5)

plaza_module(plaza_testing SOURCES support/testing.c USES plaza_server_shell LINKS PkgConfig::cmocka)
target_compile_definitions(plaza_testing PUBLIC
    PLAZA_SOURCE_DIR="${PROJECT_SOURCE_DIR}" PLAZA_BIN_DIR="${CMAKE_RUNTIME_OUTPUT_DIRECTORY}")
plaza_module(plaza_stage
    SOURCES support/stage.c
    USES plaza_testing plaza_network plaza_client_core plaza_client_enet)
plaza_module(plaza_wire SOURCES support/wire.c USES plaza_testing)

# plaza_test(folder/name libraries...) builds folder/test_name.c. A program that exits with 77 was skipped.
function(plaza_test path)
    cmake_path(GET path PARENT_PATH folder)
    cmake_path(GET path FILENAME name)
    plaza_program(test_${name} SOURCES ${folder}/test_${name}.c LINKS ${ARGN} plaza_testing)
    set_target_properties(test_${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
    add_test(NAME ${path} COMMAND test_${name})
    set_tests_properties(${path} PROPERTIES SKIP_RETURN_CODE 77)
endfunction()

plaza_test(sim/base)
plaza_test(sim/bvh)
plaza_test(sim/collision)
plaza_test(sim/controller)
plaza_test(sim/park)
plaza_test(protocol/codec)
plaza_test(server/tables)
plaza_test(server/room plaza_wire)
plaza_test(server/settings)
plaza_test(client-sdk/client plaza_client_core plaza_client_enet)
plaza_test(loadtest/link plaza_network)
plaza_test(loadtest/score plaza_load)
plaza_test(loadtest/trace plaza_load)
plaza_test(end-to-end/motion plaza_stage)
plaza_test(end-to-end/visits plaza_stage)
plaza_test(end-to-end/views plaza_stage)
plaza_test(end-to-end/load plaza_load)
plaza_test(end-to-end/shared_traces plaza_load)
plaza_test(end-to-end/programs plaza_process)

add_dependencies(test_programs plaza-server plaza-load plaza-bench plaza-walker)
# It runs in real time, so it gets the machine to itself.
set_tests_properties(end-to-end/programs PROPERTIES RUN_SERIAL ON)
