# How Plaza's libraries and programs are declared.

set(CMAKE_C_STANDARD 17)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

function(plaza_compile_options target)
    if(MSVC)
        return()
    endif()
    # Contraction is off so that a client and the server round alike when they validate the same move.
    target_compile_options(${target} PRIVATE
        -ffp-contract=off -fno-math-errno
        -Wall -Wextra -Wpedantic -Wconversion -Wshadow -Wvla -Wundef
        "$<$<COMPILE_LANGUAGE:C>:-Wstrict-prototypes;-Wmissing-prototypes>"
        -Wformat=2 -Wwrite-strings $<$<BOOL:${PLAZA_WERROR}>:-Werror>)
    if(CMAKE_SYSTEM_PROCESSOR STREQUAL wasm32)
        # Clang 14 can move a load that its SLP vectoriser has made a splat past a store to the same place. A later -O
        # turns that vectoriser on again.
        target_compile_options(${target} PRIVATE -fno-slp-vectorize)
    endif()
    if(MINGW)
        # Its isfinite converts a double to float in a branch that is not taken.
        target_compile_options(${target} PRIVATE -Wno-float-conversion)
        target_compile_definitions(${target} PRIVATE __USE_MINGW_ANSI_STDIO=1)
    endif()
endfunction()

# Fails unless every "folder/header.h" that the sources and their headers include lies in one of `folders`.
function(plaza_check_includes target folders)
    foreach(source IN LISTS ARGN)
        string(REGEX REPLACE "\\.c$" ".h" header ${source})
        foreach(file ${source} ${header})
            if(NOT EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/${file})
                continue()
            endif()
            file(STRINGS ${file} lines REGEX "^#include \".*/")
            foreach(line IN LISTS lines)
                string(REGEX REPLACE "^#include \"(.*)/.*" "\\1" folder "${line}")
                if(NOT folder IN_LIST folders)
                    message(FATAL_ERROR "${file}: ${target} does not use ${folder}, so it may not ${line}")
                endif()
            endforeach()
        endforeach()
    endforeach()
endfunction()

# plaza_module(name SOURCES ... [USES modules...] [LINKS libraries...])
# A library for one folder. It may include headers of its own folders and of the modules that it uses.
function(plaza_module name)
    cmake_parse_arguments(arg "" "" "SOURCES;USES;LINKS" ${ARGN})
    add_library(${name} STATIC ${arg_SOURCES})
    target_include_directories(${name} PUBLIC ${PROJECT_SOURCE_DIR})
    target_link_libraries(${name} PUBLIC ${arg_USES} ${arg_LINKS})
    target_compile_definitions(${name} PRIVATE PLAZA_BUILDING)
    plaza_compile_options(${name})

    foreach(source IN LISTS arg_SOURCES)
        cmake_path(ABSOLUTE_PATH source NORMALIZE)
        cmake_path(RELATIVE_PATH source BASE_DIRECTORY ${PROJECT_SOURCE_DIR})
        cmake_path(GET source PARENT_PATH folder)
        list(APPEND folders ${folder})
    endforeach()
    foreach(used IN LISTS arg_USES)
        get_target_property(theirs ${used} PLAZA_FOLDERS)
        list(APPEND folders ${theirs})
    endforeach()
    list(REMOVE_DUPLICATES folders)
    set_target_properties(${name} PROPERTIES PLAZA_FOLDERS "${folders}")
    plaza_check_includes(${name} "${folders}" ${arg_SOURCES})
endfunction()

# plaza_program(name SOURCES ... LINKS ...)
function(plaza_program name)
    cmake_parse_arguments(arg "" "" "SOURCES;LINKS" ${ARGN})
    add_executable(${name} ${arg_SOURCES})
    target_link_libraries(${name} PRIVATE ${arg_LINKS})
    plaza_compile_options(${name})
endfunction()

# Writes each file's bytes as a C initialiser to NAME.inc in the current build folder.
function(plaza_embed)
    foreach(path IN LISTS ARGN)
        file(READ ${path} bytes HEX)
        string(REGEX REPLACE "(..)" "0x\\1," bytes ${bytes})
        cmake_path(GET path FILENAME name)
        file(CONFIGURE OUTPUT ${name}.inc CONTENT "${bytes}\n")
        set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${path})
    endforeach()
endfunction()

# Generates NAME.pb-c.c and its header in the current build folder, and sets `variable` to the former's path.
function(plaza_compile_proto path variable)
    find_program(PLAZA_PROTOC protoc-c REQUIRED)
    cmake_path(ABSOLUTE_PATH path)
    cmake_path(GET path PARENT_PATH folder)
    cmake_path(GET path STEM name)
    set(generated ${CMAKE_CURRENT_BINARY_DIR}/${name}.pb-c)
    add_custom_command(
        OUTPUT ${generated}.c ${generated}.h
        COMMAND ${PLAZA_PROTOC} --c_out=${CMAKE_CURRENT_BINARY_DIR} -I${folder} ${name}.proto
        DEPENDS ${path})
    set_source_files_properties(${generated}.c PROPERTIES COMPILE_OPTIONS -w)
    set(${variable} ${generated}.c PARENT_SCOPE)
endfunction()
