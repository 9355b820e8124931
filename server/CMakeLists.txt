plaza_module(plaza_server_core
    SOURCES core/crowd.c core/interned.c core/movement.c core/nearest.c core/pace.c core/packer.c core/park_message.c
            core/room.c core/session.c core/snapshot.c core/state.c core/view.c
    USES plaza_protocol plaza_controller)
