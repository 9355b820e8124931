# What `cmake --install` puts where. Nothing in it names the prefix, so an installed tree can be moved.

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/plaza)
file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
file(RELATIVE_PATH lib_to_include ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
set(static_needs "libenet>=1.3.17" "libprotobuf-c>=1.4" "jansson>=2.14" "libsodium>=1.0.18")

# Each component becomes one Debian package, and carries the licence under that package's name.
function(plaza_component component package)
    install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DATAROOTDIR}/doc/${package} RENAME copyright COMPONENT ${component})
    string(TOUPPER ${component} upper)
    set(CPACK_DEBIAN_${upper}_PACKAGE_NAME ${package} PARENT_SCOPE)
endfunction()

# plaza_install_library(name [COMPONENT of its shared object] MODULE pkg-config-name ABOUT text LIBS flags [REQUIRES ...])
# Installs plaza::name with its headers, its part of the CMake package, and its pkg-config file.
function(plaza_install_library name)
    cmake_parse_arguments(arg "" "COMPONENT;MODULE;ABOUT;LIBS" "REQUIRES" ${ARGN})
    if(NOT arg_COMPONENT)
        set(arg_COMPONENT development)
    endif()

    get_property(folders TARGET plaza_${name} PROPERTY INTERFACE_INCLUDE_DIRECTORIES)
    foreach(folder IN LISTS folders)
        install(DIRECTORY ${folder}/plaza TYPE INCLUDE COMPONENT development ${absent_headers})
    endforeach()
    list(TRANSFORM folders REPLACE "(.+)" "$<BUILD_INTERFACE:\\1>")
    set_target_properties(plaza_${name} PROPERTIES EXPORT_NAME ${name} INTERFACE_INCLUDE_DIRECTORIES "${folders}")

    install(TARGETS plaza_${name} EXPORT plaza-${name}
        RUNTIME COMPONENT ${arg_COMPONENT}
        LIBRARY COMPONENT ${arg_COMPONENT} NAMELINK_COMPONENT development
        ARCHIVE COMPONENT development
        INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
    # A folder for each, since CMake finds the files of a target's configurations by their prefix.
    install(EXPORT plaza-${name} NAMESPACE plaza:: DESTINATION ${package_folder}/${name} FILE targets.cmake
        COMPONENT development)

    list(JOIN arg_REQUIRES ", " requires)
    string(REPLACE ">=" " >= " requires "${requires}")
    configure_file(cmake/plaza.pc.in package/${arg_MODULE}.pc @ONLY)
    install(FILES ${PROJECT_BINARY_DIR}/package/${arg_MODULE}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig
        COMPONENT development)
endfunction()

if(NOT TARGET plaza_websocket)
    set(absent_headers PATTERN websocket.h EXCLUDE)
endif()

plaza_component(development libplaza-dev)
plaza_install_library(sim MODULE plaza-sim ABOUT "Collision, bodies, hair and cloth, without the network" LIBS "-lplaza-sim -lm")
configure_package_config_file(cmake/plaza-config.cmake.in package/plaza-config.cmake INSTALL_DESTINATION ${package_folder})
write_basic_package_version_file(package/plaza-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/package/plaza-config.cmake ${PROJECT_BINARY_DIR}/package/plaza-config-version.cmake
    DESTINATION ${package_folder} COMPONENT development)

if(PLAZA_BUILD_SDK)
    plaza_component(library libplaza${PROJECT_VERSION_MAJOR})
    plaza_install_library(shared COMPONENT library MODULE plaza ABOUT "The client SDK" LIBS -lplaza)
    set(system_libraries "-pthread -lm")
    if(WIN32)
        set(system_libraries "-lws2_32 -lwinmm")
    endif()
    plaza_install_library(static MODULE plaza-static ABOUT "The client SDK, linked statically"
        LIBS "-l:libplaza.a ${system_libraries}" REQUIRES ${static_needs})
    install(DIRECTORY client-sdk/rigs DESTINATION ${CMAKE_INSTALL_DATADIR}/plaza COMPONENT development)
endif()

if(TARGET plaza_websocket)
    plaza_component(websocket libplaza-websocket${PROJECT_VERSION_MAJOR})
    plaza_install_library(websocket COMPONENT websocket MODULE plaza-websocket
        ABOUT "The client SDK's WebSocket transport" LIBS -lplaza-websocket)
endif()

if(PLAZA_BUILD_PROGRAMS)
    plaza_component(server plaza-server)
    install(TARGETS plaza-server COMPONENT server)
    # Not CMAKE_INSTALL_DATADIR: plaza-load looks in ../share from where it is.
    install(DIRECTORY server/parks DESTINATION share/plaza COMPONENT server)

    plaza_component(tools plaza-tools)
    set(tools plaza-load plaza-settle plaza-map plaza-walker plaza-asker plaza-twirl)
    set_target_properties(${tools} PROPERTIES INSTALL_RPATH $ORIGIN/${bin_to_lib})
    install(TARGETS ${tools} COMPONENT tools)
endif()
