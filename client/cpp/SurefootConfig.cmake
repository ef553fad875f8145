# find_package(Surefoot) gives the target Surefoot::client.
include(CMakeFindDependencyMacro)

# Debian 12 ships no CMake package for Protobuf, so fall back on CMake's own module.
find_package(Protobuf CONFIG QUIET)
if(NOT Protobuf_FOUND)
  find_dependency(Protobuf)
endif()
find_dependency(gRPC CONFIG)
find_dependency(absl CONFIG)

include("${CMAKE_CURRENT_LIST_DIR}/SurefootTargets.cmake")
