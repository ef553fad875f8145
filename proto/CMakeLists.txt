set(generated_dir "${CMAKE_CURRENT_BINARY_DIR}")

# A library of the C++ generated for FILES: their messages or, with STUBS, their gRPC stubs.
function(surefoot_generated_library target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "STUBS" "" "FILES;PUBLIC")
  if(arg_STUBS)
    set(suffix .grpc.pb)
    set(options "--grpc_out=${generated_dir}" "--plugin=protoc-gen-grpc=$<TARGET_FILE:gRPC::grpc_cpp_plugin>")
  else()
    set(suffix .pb)
    set(options "--cpp_out=${generated_dir}")
  endif()
  set(sources)
  foreach(name IN LISTS arg_FILES)
    set(stem "${generated_dir}/${name}${suffix}")
    add_custom_command(
      OUTPUT "${stem}.cc" "${stem}.h"
      COMMAND protobuf::protoc -I "${CMAKE_CURRENT_SOURCE_DIR}" ${options} "${name}.proto"
      DEPENDS "${name}.proto"
      COMMENT "Generating ${name}${suffix}.cc"
      VERBATIM)
    list(APPEND sources "${stem}.cc")
  endforeach()
  add_custom_target(${target}_sources DEPENDS ${sources})
  add_dependencies(surefoot_generated ${target}_sources)

  add_library(${target} STATIC ${sources})
  add_dependencies(${target} ${target}_sources)
  target_include_directories(${target} SYSTEM PUBLIC "$<BUILD_INTERFACE:${generated_dir}>")
  target_link_libraries(${target} PUBLIC ${arg_PUBLIC})
  if(NOT arg_STUBS)
    # Generated messages repeat each other's private names.
    set_target_properties(${target} PROPERTIES UNITY_BUILD OFF)
  endif()
endfunction()

# Only the generating, for tools that read the sources without building them.
add_custom_target(surefoot_generated)

set(services planner_service role_service instance_service run_service)
set(shared value role plan status memory run stream work error)
list(TRANSFORM services PREPEND surefoot/v1/)
list(TRANSFORM shared PREPEND surefoot/v1/)
surefoot_generated_library(surefoot_proto FILES ${shared} ${services} PUBLIC protobuf::libprotobuf)
surefoot_generated_library(surefoot_stubs STUBS FILES ${services} PUBLIC surefoot_proto gRPC::grpc++)

# Apart from the rest, because a program that uses the client library may have its own copy.
if(SUREFOOT_BUILD_SERVICE)
  surefoot_generated_library(surefoot_health_proto FILES grpc/health/v1/health PUBLIC protobuf::libprotobuf)
  surefoot_generated_library(surefoot_health_stubs STUBS FILES grpc/health/v1/health
    PUBLIC surefoot_health_proto gRPC::grpc++)
  surefoot_generated_library(surefoot_reflection_proto FILES grpc/reflection/v1/reflection
    PUBLIC protobuf::libprotobuf)
endif()
