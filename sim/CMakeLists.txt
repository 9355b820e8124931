include(CheckCSourceCompiles)

plaza_module(plaza_base
    SOURCES base/alloc.c base/histogram.c base/status.c base/text.c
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
plaza_module(plaza_collision SOURCES collision/shapes.c collision/triggers.c collision/world.c USES plaza_bvh)

plaza_module(plaza_park SOURCES park/park.c USES plaza_collision)
target_include_directories(plaza_park PUBLIC park/include)

plaza_module(plaza_controller SOURCES controller/controller.c controller/validator.c USES plaza_park)

if(PLAZA_BUILD_PROGRAMS)
    plaza_module(plaza_json SOURCES json/park_json.c json/reader.c USES plaza_park LINKS PkgConfig::jansson)
endif()
