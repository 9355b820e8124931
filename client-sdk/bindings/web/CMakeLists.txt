# plaza.wasm. This is a project of its own, which scripts/build-web runs with toolchain.cmake.
cmake_minimum_required(VERSION 3.21)
cmake_path(SET root NORMALIZE ${CMAKE_CURRENT_SOURCE_DIR}/../../..)
file(READ ${root}/CMakeLists.txt text)
string(REGEX MATCH "project\\(plaza VERSION ([0-9.]+)" _ "${text}")
project(plaza-web VERSION ${CMAKE_MATCH_1} LANGUAGES C)

set(PLAZA_SOURCES "" CACHE PATH "The folder that holds the sources of jansson and protobuf-c")
option(PLAZA_WERROR "Treat warnings as errors" OFF)
include(${root}/cmake/Targets.cmake)
set(CMAKE_POSITION_INDEPENDENT_CODE OFF)
# With -mbulk-memory, Clang 14 would make errno thread-local, which it is not in wasi-libc.
add_compile_options(-msimd128 -mnontrapping-fptoint -msign-ext -DNDEBUG)

# Jansson's own build probes for a system that is not there.
set(jansson ${PLAZA_SOURCES}/jansson/src)
set(json_inline inline)
set(json_have_long_long 1)
set(json_have_localeconv 0)
set(json_have_atomic_builtins 0)
set(json_have_sync_builtins 0)
configure_file(${jansson}/jansson_config.h.in include/jansson_config.h)
file(CONFIGURE OUTPUT include/jansson_private_config.h CONTENT "#define HAVE_STDINT_H 1\n#define HAVE_UNISTD_H 1\n")
file(GLOB jansson_sources ${jansson}/*.c)
list(FILTER jansson_sources EXCLUDE REGEX "hashtable_seed")
add_library(libraries OBJECT ${jansson_sources} ${PLAZA_SOURCES}/protobuf-c/protobuf-c/protobuf-c.c)
target_include_directories(libraries SYSTEM PUBLIC ${jansson} ${PLAZA_SOURCES}/protobuf-c ${PROJECT_BINARY_DIR}/include)
target_compile_definitions(libraries PRIVATE HAVE_CONFIG_H _DEFAULT_SOURCE)
target_compile_options(libraries PRIVATE -Oz -w)

# Whole folders, since the linker keeps only what the wrapper reaches.
set(patterns sim/base sim/bvh sim/collision sim/controller sim/park sim/secondary sim/secondary/kernels sim/json
    sim/dynamics sim/dynamics/fracture sim/dynamics/manifold sim/dynamics/solver sim/dynamics/solver/kernels sim/play
    sim/rig_file protocol protocol/park client-sdk/core client-sdk/bindings/web/glue)
list(TRANSFORM patterns REPLACE "(.+)" "${root}/\\1/*.c")
file(GLOB sources CONFIGURE_DEPENDS ${patterns} ${root}/sim/gltf/document.c ${root}/sim/gltf/nodes.c)
list(FILTER sources EXCLUDE REGEX "avx2\\.c$")
file(GLOB headers ${root}/sim/*/include ${root}/protocol/include ${root}/client-sdk/include)
plaza_compile_proto(${root}/protocol/plaza.proto generated)

add_executable(plaza.wasm ${sources} ${generated})
target_include_directories(plaza.wasm PRIVATE ${root} ${headers})
target_include_directories(plaza.wasm SYSTEM PRIVATE ${PROJECT_BINARY_DIR})
target_compile_definitions(plaza.wasm PRIVATE PLAZA_BUILDING PLAZA_VERSION="${PROJECT_VERSION}")
# A client predicts too few bodies to fill four lanes, and those kernels would add 15 KB to the download.
target_compile_definitions(plaza.wasm PRIVATE PLAZA_SOLVER_SCALAR_ONLY)
target_compile_options(plaza.wasm PRIVATE -Os)
# What runs only while a park or a rig is loaded is as small as can be, and the inner loops are fast.
set(loaders ${sources})
list(FILTER loaders INCLUDE REGEX "/sim/(json/|gltf/|rig_file/|secondary/(rig_builder|plan|topology))")
set_source_files_properties(${loaders} PROPERTIES COMPILE_OPTIONS -Oz)
list(FILTER sources INCLUDE REGEX "/sim/(bvh/walk_quad|secondary/(kernels/quad|cloth|step))\\.c$")
set_source_files_properties(${sources} PROPERTIES COMPILE_OPTIONS "-O2;-fno-slp-vectorize")
plaza_compile_options(plaza.wasm)
target_link_libraries(plaza.wasm PRIVATE libraries)

# It exports the functions that the wrapper calls.
file(GLOB scripts CONFIGURE_DEPENDS src/*.js)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${scripts} ${root}/CMakeLists.txt)
foreach(script IN LISTS scripts)
    file(READ ${script} text)
    string(REGEX MATCHALL "c\\.plaza_[a-z_]+" calls "${text}")
    list(APPEND exports ${calls})
endforeach()
list(TRANSFORM exports REPLACE "^c\\." "LINKER:--export=")
# With the stack first, an overflow traps instead of overwriting data.
target_link_options(plaza.wasm PRIVATE ${exports} -mexec-model=reactor
    LINKER:--export=calloc,--export=free,--strip-all,--stack-first,-z,stack-size=1048576)
# Otherwise every call and address is padded to five bytes.
target_link_options(plaza.wasm PRIVATE LINKER:--compress-relocations)

configure_file(package.json.in package.json @ONLY)
