# What `cmake --install build --component service` installs, and the .deb that holds it.
include(GNUInstallDirs)

install(TARGETS surefootd surefoot surefoot-grpc COMPONENT service)
install(FILES surefoot.service DESTINATION lib/systemd/system COMPONENT service)

set(CPACK_GENERATOR DEB)
set(CPACK_INSTALL_CMAKE_PROJECTS "${PROJECT_BINARY_DIR};${PROJECT_NAME};service;/")
set(CPACK_PACKAGE_NAME surefoot)
set(CPACK_PACKAGE_CONTACT "The Surefoot project")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_COMPRESSION_TYPE xz)
set(CPACK_DEBIAN_PACKAGE_SECTION net)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
  "The server, surefootd, with a systemd unit that is not enabled, and the surefoot command.")
include(CPack)
