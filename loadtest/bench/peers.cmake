# Adds Jolt and Bullet to plaza-bench where they are installed.

# Jolt is built without RTTI, so a class that derives from one of its own must be too.
function(plaza_peer name source)
    add_library(plaza_peer_${name} STATIC ${source})
    set_target_properties(plaza_peer_${name} PROPERTIES CXX_STANDARD 17 CXX_STANDARD_REQUIRED ON CXX_EXTENSIONS OFF)
    target_compile_options(plaza_peer_${name} PRIVATE
        -O2 -fno-rtti -Wall -Wextra -Wpedantic -Wconversion -Wshadow $<$<BOOL:${PLAZA_WERROR}>:-Werror>)
    target_link_libraries(plaza_peer_${name} PRIVATE plaza_dynamics ${ARGN})
    target_link_libraries(plaza-bench PRIVATE plaza_peer_${name})
    target_compile_definitions(plaza-bench PRIVATE PLAZA_HAS_${name})
endfunction()

pkg_check_modules(bullet QUIET IMPORTED_TARGET bullet)
if(bullet_FOUND)
    plaza_peer(BULLET bench/bullet.cpp PkgConfig::bullet)
endif()

# scripts/bench puts Jolt in build/jolt.
find_package(Jolt CONFIG QUIET HINTS ${PROJECT_SOURCE_DIR}/build/jolt $ENV{CONDA_PREFIX})
if(Jolt_FOUND AND CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
    # Its package switches features by the consumer's build type, where they must be those of its own.
    get_target_property(built_as Jolt::Jolt IMPORTED_CONFIGURATIONS)
    get_target_property(definitions Jolt::Jolt INTERFACE_COMPILE_DEFINITIONS)
    if(built_as STREQUAL DISTRIBUTION)
        list(FILTER definitions INCLUDE REGEX "^JPH_[A-Z0-9_]+$")
        set_target_properties(Jolt::Jolt PROPERTIES INTERFACE_COMPILE_DEFINITIONS "${definitions};NDEBUG")
    endif()
    plaza_peer(JOLT "bench/jolt.cpp;bench/jolt_scene.cpp" Jolt::Jolt)
endif()
