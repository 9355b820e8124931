plaza_module(plaza_web
    SOURCES address.c certificate.c intake.c links.c origins.c outflow.c peers.c sockets.c
    USES plaza_server_shell
    LINKS PkgConfig::openssl PkgConfig::websockets)
