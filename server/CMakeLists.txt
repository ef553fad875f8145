# Each folder may use only those above it. Only transport/ knows gRPC.
add_subdirectory(base)
add_subdirectory(telemetry)
add_subdirectory(store)
add_subdirectory(catalog)
add_subdirectory(instances)
add_subdirectory(runs)
add_subdirectory(services)
add_subdirectory(transport)

find_package(prometheus-cpp CONFIG REQUIRED)
find_package(CLI11 CONFIG REQUIRED)

surefoot_library(surefoot_server
  SOURCES server.cc
  PUBLIC absl::statusor absl::time
  PRIVATE surefoot_transport prometheus-cpp::core)

surefoot_program(surefootd
  SOURCES flags.cc main.cc
  PRIVATE surefoot_server surefoot_store surefoot_telemetry absl::synchronization CLI11::CLI11)

# Messages are allocated on one thread and freed on another, where jemalloc saves a sixth of a
# step's time. Sanitizers bring their own allocator.
find_library(SUREFOOT_JEMALLOC jemalloc)
find_path(SUREFOOT_JEMALLOC_HEADERS jemalloc/jemalloc.h)
if(SUREFOOT_JEMALLOC AND SUREFOOT_JEMALLOC_HEADERS AND NOT CMAKE_CXX_FLAGS MATCHES "-fsanitize")
  add_library(surefoot_allocator INTERFACE)
  target_sources(surefoot_allocator INTERFACE allocator.cc)
  target_include_directories(surefoot_allocator SYSTEM INTERFACE ${SUREFOOT_JEMALLOC_HEADERS})
  target_link_libraries(surefoot_allocator INTERFACE ${SUREFOOT_JEMALLOC})
  target_link_libraries(surefootd PRIVATE surefoot_allocator)
endif()
