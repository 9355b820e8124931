plaza_module(plaza_sandbox
    SOURCES convert.c library.c limits.c patterns.c sandbox.c saving.c
    USES plaza_base
    LINKS PkgConfig::lua PkgConfig::jansson)
