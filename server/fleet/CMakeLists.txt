plaza_embed(directory/rooms.lua directory/seating.lua directory/people.lua directory/servers.lua)
plaza_module(plaza_fleet
    SOURCES ban_migration.c directory.c errands.c fleet.c lobby.c offerings.c post.c shutdown.c tenancies.c
    USES plaza_server_shell)
target_include_directories(plaza_fleet PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
