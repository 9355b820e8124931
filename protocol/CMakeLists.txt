find_program(PLAZA_PROTOC protoc-c REQUIRED)
set(generated ${CMAKE_CURRENT_BINARY_DIR}/plaza.pb-c)
add_custom_command(
    OUTPUT ${generated}.c ${generated}.h
    COMMAND ${PLAZA_PROTOC} --c_out=${CMAKE_CURRENT_BINARY_DIR} -I${CMAKE_CURRENT_SOURCE_DIR} plaza.proto
    DEPENDS plaza.proto)
set_source_files_properties(${generated}.c PROPERTIES COMPILE_OPTIONS -w)

plaza_module(plaza_protocol
    SOURCES address.c codec.c messages.c outbox.c ${generated}.c
    USES plaza_base
    LINKS PkgConfig::protobuf-c)
target_include_directories(plaza_protocol SYSTEM PUBLIC ${CMAKE_CURRENT_BINARY_DIR})

# For the shells. The cores know nothing of cryptography.
plaza_module(plaza_secure
    SOURCES secure/keys.c secure/noise.c secure/seal.c
    USES plaza_protocol
    LINKS PkgConfig::sodium)
