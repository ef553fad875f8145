include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

surefoot_library(surefoot_client
  SOURCES src/agent.cc src/attach.cc src/binding.cc src/client.cc src/errors.cc src/instances.cc
          src/maintainer.cc src/mirror.cc src/objects.cc src/readings.cc src/recovery.cc src/run.cc
          src/session.cc src/stream.cc src/support.cc src/timing.cc src/transport.cc src/value.cc
          src/work.cc src/worker.cc
  PUBLIC surefoot_stubs absl::status absl::statusor absl::time
  PRIVATE absl::cleanup absl::random_random absl::strings)
add_library(Surefoot::client ALIAS surefoot_client)
target_compile_features(surefoot_client PUBLIC cxx_std_20)
target_include_directories(surefoot_client PUBLIC "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>")
set_target_properties(surefoot_client PROPERTIES EXPORT_NAME client)
set_target_properties(surefoot_proto PROPERTIES EXPORT_NAME proto)
set_target_properties(surefoot_stubs PROPERTIES EXPORT_NAME stubs)
# Most of the time goes into gRPC's headers, so spare the projects that embed these too.
set_target_properties(surefoot_client surefoot_stubs PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)

set(package_dir "${CMAKE_INSTALL_LIBDIR}/cmake/Surefoot")
write_basic_package_version_file(SurefootConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(TARGETS surefoot_client surefoot_stubs surefoot_proto EXPORT SurefootTargets
  COMPONENT client INCLUDES DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
install(DIRECTORY include/surefoot "${PROJECT_BINARY_DIR}/proto/surefoot" TYPE INCLUDE
  COMPONENT client FILES_MATCHING PATTERN "*.h")
install(EXPORT SurefootTargets NAMESPACE Surefoot:: DESTINATION "${package_dir}" COMPONENT client)
install(FILES SurefootConfig.cmake "${CMAKE_CURRENT_BINARY_DIR}/SurefootConfigVersion.cmake"
  DESTINATION "${package_dir}" COMPONENT client)
