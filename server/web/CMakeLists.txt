plaza_module(plaza_web
    SOURCES address.c line.c links.c outflow.c sockets.c
    USES plaza_server_shell
    LINKS PkgConfig::websockets)
