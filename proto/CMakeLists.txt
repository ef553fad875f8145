# Generates C++ for the named files of surefoot/v1, and appends the sources to `out`.
function(surefoot_generate out suffix)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "" "FILES;OPTIONS")
  foreach(name IN LISTS arg_FILES)
    set(stem "${CMAKE_CURRENT_BINARY_DIR}/surefoot/v1/${name}${suffix}")
    add_custom_command(
      OUTPUT "${stem}.cc" "${stem}.h"
      COMMAND protobuf::protoc -I "${CMAKE_CURRENT_SOURCE_DIR}" ${arg_OPTIONS} "surefoot/v1/${name}.proto"
      DEPENDS "surefoot/v1/${name}.proto"
      COMMENT "Generating ${name}${suffix}.cc"
      VERBATIM)
    list(APPEND ${out} "${stem}.cc")
  endforeach()
  set(${out} ${${out}} PARENT_SCOPE)
endfunction()

set(services planner_service role_service instance_service run_service)
surefoot_generate(message_sources .pb
  FILES value role plan run stream error ${services}
  OPTIONS "--cpp_out=${CMAKE_CURRENT_BINARY_DIR}")
surefoot_generate(stub_sources .grpc.pb
  FILES ${services}
  OPTIONS "--grpc_out=${CMAKE_CURRENT_BINARY_DIR}"
          "--plugin=protoc-gen-grpc=$<TARGET_FILE:gRPC::grpc_cpp_plugin>")

# The messages, as plain data.
add_library(surefoot_proto STATIC ${message_sources})
target_include_directories(surefoot_proto SYSTEM PUBLIC "$<BUILD_INTERFACE:${CMAKE_CURRENT_BINARY_DIR}>")
target_link_libraries(surefoot_proto PUBLIC protobuf::libprotobuf)

# The gRPC stubs.
add_library(surefoot_stubs STATIC ${stub_sources})
target_link_libraries(surefoot_stubs PUBLIC surefoot_proto gRPC::grpc++)

# Generated files repeat each other's private names.
set_target_properties(surefoot_proto PROPERTIES UNITY_BUILD OFF)

# Only the generating, for tools that read the sources without building them.
add_custom_target(surefoot_generated DEPENDS ${message_sources} ${stub_sources})
add_dependencies(surefoot_proto surefoot_generated)
