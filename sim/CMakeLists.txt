plaza_module(plaza_base
    SOURCES base/alloc.c base/histogram.c base/status.c base/text.c
    LINKS $<$<BOOL:${UNIX}>:m>)
target_include_directories(plaza_base PUBLIC base/include)
target_compile_definitions(plaza_base PRIVATE PLAZA_VERSION="${PROJECT_VERSION}")

plaza_module(plaza_bvh SOURCES bvh/bvh.c bvh/build.c USES plaza_base)
plaza_module(plaza_collision SOURCES collision/shapes.c collision/triggers.c collision/world.c USES plaza_bvh)

plaza_module(plaza_park SOURCES park/park.c USES plaza_collision)
target_include_directories(plaza_park PUBLIC park/include)

plaza_module(plaza_controller SOURCES controller/controller.c controller/validator.c USES plaza_park)

if(PLAZA_BUILD_PROGRAMS)
    plaza_module(plaza_json SOURCES json/park_json.c json/reader.c USES plaza_park LINKS PkgConfig::jansson)
endif()
