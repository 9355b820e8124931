# What `cpack` makes: a Debian package of each component of Install.cmake, and one archive of them all.

set(CPACK_GENERATOR TGZ)
if(EXISTS /etc/debian_version AND NOT CMAKE_CROSSCOMPILING)
    list(APPEND CPACK_GENERATOR DEB)
endif()
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR}/packages)
set(CPACK_PACKAGE_FILE_NAME plaza-${PROJECT_VERSION}-${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR})
string(TOLOWER ${CPACK_PACKAGE_FILE_NAME} CPACK_PACKAGE_FILE_NAME)
set(CPACK_PACKAGE_CONTACT "The Plaza authors" CACHE STRING "The maintainer that the packages name")
set(CPACK_RESOURCE_FILE_LICENSE ${PROJECT_SOURCE_DIR}/LICENSE)
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)

set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS_PRIVATE_DIRS ${CMAKE_LIBRARY_OUTPUT_DIRECTORY})
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON) # It also has ldconfig run.
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS_POLICY ">=")
set(CPACK_DEBIAN_ENABLE_COMPONENT_DEPENDS ON)

set(CPACK_COMPONENT_SERVER_DESCRIPTION "The server, and its parks.")
set(CPACK_DEBIAN_SERVER_PACKAGE_SECTION net)
# libwebsockets loads this plugin while it runs, where dpkg-shlibdeps cannot see it.
set(CPACK_DEBIAN_SERVER_PACKAGE_DEPENDS libwebsockets-evlib-uv)

set(CPACK_COMPONENT_TOOLS_DESCRIPTION "The load tool, the live map and the example clients.")
set(CPACK_DEBIAN_TOOLS_PACKAGE_SECTION net)
set(CPACK_COMPONENT_TOOLS_DEPENDS server library)

set(CPACK_COMPONENT_LIBRARY_DESCRIPTION "The client SDK's shared library.")
set(CPACK_DEBIAN_LIBRARY_PACKAGE_SECTION libs)

set(CPACK_COMPONENT_WEBSOCKET_DESCRIPTION "The client SDK's WebSocket transport.")
set(CPACK_DEBIAN_WEBSOCKET_PACKAGE_SECTION libs)

set(CPACK_COMPONENT_DEVELOPMENT_DESCRIPTION "Headers, static libraries, example rigs, and files for CMake and pkg-config.")
set(CPACK_DEBIAN_DEVELOPMENT_PACKAGE_SECTION libdevel)
if(PLAZA_BUILD_SDK)
    set(CPACK_COMPONENT_DEVELOPMENT_DEPENDS library)
    set(CPACK_DEBIAN_DEVELOPMENT_PACKAGE_DEPENDS "libenet-dev, libjansson-dev, libprotobuf-c-dev, libsodium-dev, pkg-config")
endif()
if(TARGET plaza_websocket)
    list(APPEND CPACK_COMPONENT_DEVELOPMENT_DEPENDS websocket)
endif()

include(CPack)
