include(CheckCSourceCompiles)

plaza_module(plaza_base
    SOURCES base/alloc.c base/hash_index.c base/histogram.c base/plain_text.c base/status.c base/text.c
            base/transform.c base/trig.c
    LINKS $<$<BOOL:${UNIX}>:m>)
target_include_directories(plaza_base PUBLIC base/include)
target_compile_definitions(plaza_base PRIVATE PLAZA_VERSION="${PROJECT_VERSION}")

plaza_module(plaza_bvh SOURCES bvh/bvh.c bvh/build.c bvh/walk_quad.c bvh/walk_scalar.c USES plaza_base)
check_c_source_compiles([[
    #if !defined(__x86_64__) || !defined(__GNUC__) || defined(PLAZA_NO_SIMD)
    #error
    #endif
    int main(void) { return __builtin_cpu_supports("avx2"); }]] PLAZA_CAN_CHOOSE_AVX2)
if(PLAZA_CAN_CHOOSE_AVX2)
    target_sources(plaza_bvh PRIVATE bvh/walk_avx2.c)
    target_compile_definitions(plaza_bvh PRIVATE PLAZA_BVH_AVX2)
    set_source_files_properties(bvh/walk_avx2.c PROPERTIES COMPILE_OPTIONS "-mavx2;-mpopcnt")
endif()
plaza_module(plaza_collision
    SOURCES collision/contacts.c collision/convex.c collision/convex_shape.c collision/crossings.c collision/epa.c
            collision/gjk.c collision/hull.c collision/motion.c collision/polytope.c collision/query.c collision/search.c collision/shape.c
            collision/triggers.c collision/world.c
    USES plaza_bvh)
target_include_directories(plaza_collision PUBLIC collision/include)

plaza_module(plaza_controller
    SOURCES controller/controller.c controller/footing.c controller/ride.c controller/steering.c controller/step.c
            controller/walker.c
    USES plaza_collision)
target_include_directories(plaza_controller PUBLIC controller/include)

set(sources
    character cloth cues detail frame grid humanoid inertia inputs plan plan_bundles plan_links plan_skeleton plan_surfaces projection
    results rig rig_builder saving scenery secondary skeleton step surfaces surroundings topology triangle volume
    kernels/quad kernels/scalar)
list(TRANSFORM sources REPLACE "(.+)" "secondary/\\1.c")
plaza_module(plaza_secondary SOURCES ${sources} USES plaza_collision)
target_include_directories(plaza_secondary PUBLIC secondary/include)
if(PLAZA_CAN_CHOOSE_AVX2)
    target_sources(plaza_secondary PRIVATE secondary/kernels/avx2.c)
    target_compile_definitions(plaza_secondary PRIVATE PLAZA_KERNELS_AVX2)
    set_source_files_properties(secondary/kernels/avx2.c PROPERTIES COMPILE_OPTIONS -mavx2)
endif()

file(GLOB_RECURSE sources RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS dynamics/*.c)
list(FILTER sources EXCLUDE REGEX "avx2\\.c$")
plaza_module(plaza_dynamics SOURCES ${sources} USES plaza_controller)
target_include_directories(plaza_dynamics PUBLIC dynamics/include)
if(PLAZA_CAN_CHOOSE_AVX2)
    target_sources(plaza_dynamics PRIVATE dynamics/solver/kernels/avx2.c)
    target_compile_definitions(plaza_dynamics PRIVATE PLAZA_KERNELS_AVX2)
    set_source_files_properties(dynamics/solver/kernels/avx2.c PROPERTIES COMPILE_OPTIONS -mavx2)
endif()

plaza_module(plaza_ragdoll
    SOURCES ragdoll/create.c ragdoll/layout.c ragdoll/pose.c ragdoll/ragdoll.c USES plaza_dynamics plaza_secondary)
target_include_directories(plaza_ragdoll PUBLIC ragdoll/include)

# Collision, bodies and secondary motion by themselves, as a game links them. The SDK holds all of that too.
set(parts base bvh collision controller dynamics secondary ragdoll)
list(TRANSFORM parts REPLACE "(.+)" "$<TARGET_OBJECTS:plaza_\\1>")
add_library(plaza_sim STATIC ${parts})
add_library(plaza::sim ALIAS plaza_sim)
target_include_directories(plaza_sim INTERFACE
    base/include collision/include controller/include dynamics/include secondary/include ragdoll/include)
target_link_libraries(plaza_sim PRIVATE $<$<BOOL:${UNIX}>:m>)
set_target_properties(plaza_sim PROPERTIES OUTPUT_NAME plaza-sim ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

plaza_module(plaza_park
    SOURCES park/copy.c park/fixtures.c park/flight.c park/grants.c park/park.c park/physics.c park/clearance.c park/validator.c
    USES plaza_controller)
target_include_directories(plaza_park PUBLIC park/include)

file(GLOB sources RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS play/*.c)
plaza_module(plaza_play SOURCES ${sources} USES plaza_park plaza_dynamics)

if(PLAZA_BUILD_SDK)
    plaza_module(plaza_json SOURCES json/reader.c USES plaza_base LINKS PkgConfig::jansson)
    plaza_module(plaza_gltf_document SOURCES gltf/document.c gltf/nodes.c USES plaza_json)
    plaza_module(plaza_rig_file
        SOURCES rig_file/members.c rig_file/read.c rig_file/rig_json.c rig_file/strands_json.c rig_file/vrm.c
        USES plaza_gltf_document plaza_secondary)
    target_include_directories(plaza_rig_file PUBLIC rig_file/include)
endif()

if(PLAZA_BUILD_PROGRAMS OR (PLAZA_BUILD_SDK AND PLAZA_BUILD_TESTS))
    if(PLAZA_BUILD_PROGRAMS)
        plaza_module(plaza_gltf_codecs
            SOURCES gltf/draco.cpp gltf/meshopt.c USES plaza_base LINKS PkgConfig::draco meshoptimizer::meshoptimizer)
    else()
        plaza_module(plaza_gltf_codecs SOURCES gltf/no_codecs.c USES plaza_base)
    endif()
    set(sources accessor aside buffers extensions geometry joints markup model motion parts physics placement report
        shapes surfaces)
    list(TRANSFORM sources REPLACE "(.+)" "gltf/\\1.c")
    plaza_module(plaza_gltf SOURCES ${sources} USES plaza_gltf_document plaza_gltf_codecs plaza_park)
    set(sources bodies_json carries contents_json ground joints_json level materials_json park_json
        physics_check spawns values_json)
    list(TRANSFORM sources REPLACE "(.+)" "level/\\1.c")
    plaza_module(plaza_level SOURCES ${sources} USES plaza_gltf plaza_play)
endif()

if(PLAZA_BUILD_PROGRAMS)
    plaza_program(plaza-courtyard SOURCES examples/courtyard.c LINKS plaza::sim)
    plaza_program(plaza-skittles SOURCES examples/skittles.c LINKS plaza::sim)
endif()
