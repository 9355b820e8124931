plaza_compile_proto(plaza.proto generated)

plaza_module(plaza_protocol
    SOURCES address.c backlog.c codec.c crowd_map.c fields.c messages.c outbox.c timeline.c tracking.c ${generated}
    USES plaza_base
    LINKS PkgConfig::protobuf-c)
target_include_directories(plaza_protocol PUBLIC include)
target_include_directories(plaza_protocol SYSTEM PUBLIC ${CMAKE_CURRENT_BINARY_DIR})

# For the shells. The cores know nothing of cryptography.
plaza_module(plaza_secure
    SOURCES secure/keys.c secure/noise.c secure/seal.c
    USES plaza_protocol
    LINKS PkgConfig::sodium)

# What both ends know of ENet.
plaza_module(plaza_enet SOURCES enet/fast_path.c USES plaza_secure LINKS PkgConfig::enet)

# A park's contents and its bodies on the wire.
file(GLOB sources RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS park/*.c)
plaza_module(plaza_park_protocol SOURCES ${sources} USES plaza_protocol plaza_play)
