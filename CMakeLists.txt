cmake_minimum_required(VERSION 3.25)
project(Surefoot VERSION 0.1.0 DESCRIPTION "A gRPC planning service for goal-oriented agents" LANGUAGES C CXX)

option(SUREFOOT_BUILD_SERVICE "Build surefootd and surefoot, not only the client library" ${PROJECT_IS_TOP_LEVEL})
option(SUREFOOT_BUILD_TESTS "Build the tests, benchmarks and examples" ${PROJECT_IS_TOP_LEVEL})

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")

# Debian 12 ships no CMake package for Protobuf, so fall back on CMake's own module.
find_package(Protobuf CONFIG QUIET)
if(NOT Protobuf_FOUND)
  find_package(Protobuf REQUIRED)
endif()
find_package(gRPC CONFIG REQUIRED)
find_package(absl CONFIG REQUIRED)

# Gives a target its sources, dependencies and the settings that all of ours share.
function(surefoot_configure target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;PUBLIC;PRIVATE")
  target_sources(${target} PRIVATE ${arg_SOURCES})
  target_link_libraries(${target} PUBLIC ${arg_PUBLIC} PRIVATE ${arg_PRIVATE})
  target_include_directories(${target} PRIVATE "${PROJECT_SOURCE_DIR}")
  target_compile_definitions(${target} PRIVATE SUREFOOT_VERSION="${PROJECT_VERSION}")
  # GCC 12 raises -Wrestrict falsely inside std::string, -Wmaybe-uninitialized inside
  # absl::InlinedVector, and -Wsubobject-linkage in unity builds.
  target_compile_options(${target} PRIVATE
    -Wall -Wextra -Wno-missing-field-initializers
    "$<$<CXX_COMPILER_ID:GNU>:-Wno-restrict;-Wno-maybe-uninitialized;-Wno-subobject-linkage>")
endfunction()

function(surefoot_library target)
  add_library(${target} STATIC)
  surefoot_configure(${target} ${ARGN})
endfunction()

function(surefoot_program target)
  add_executable(${target})
  surefoot_configure(${target} ${ARGN})
endfunction()

add_subdirectory(proto)
add_subdirectory(client/cpp)
if(SUREFOOT_BUILD_SERVICE)
  add_subdirectory(planner)
  add_subdirectory(server)
  add_subdirectory(client/cli)
  add_subdirectory(deploy/debian)
endif()
if(SUREFOOT_BUILD_TESTS)
  enable_testing()
  add_subdirectory(examples)
  add_subdirectory(tests)
endif()
