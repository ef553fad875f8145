include(static_link.cmake)
find_package(CLI11 CONFIG REQUIRED)

# The messages that only `--json` uses.
set(reports "${PROJECT_BINARY_DIR}/proto/client/cli/reports.pb")
add_custom_command(
  OUTPUT "${reports}.cc" "${reports}.h"
  COMMAND protobuf::protoc -I "${PROJECT_SOURCE_DIR}/proto" -I "${PROJECT_SOURCE_DIR}"
          "--cpp_out=${PROJECT_BINARY_DIR}/proto" client/cli/reports.proto
  DEPENDS reports.proto
  VERBATIM)
add_custom_target(surefoot_cli_reports_sources DEPENDS "${reports}.cc")
add_dependencies(surefoot_generated surefoot_cli_reports_sources)
add_library(surefoot_cli_reports STATIC "${reports}.cc")
add_dependencies(surefoot_cli_reports surefoot_cli_reports_sources)
target_link_libraries(surefoot_cli_reports PUBLIC surefoot_proto)
set_target_properties(surefoot_cli_reports PROPERTIES UNITY_BUILD OFF)

foreach(kind role scenario bindings)
  file(READ schemas/${kind}.schema.json ${kind}_schema)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS schemas/${kind}.schema.json)
endforeach()
configure_file(schemas/schemas.h.in "${PROJECT_BINARY_DIR}/proto/client/cli/schemas/schemas.h" @ONLY)

surefoot_library(surefoot_cli_offline
  SOURCES
    exit.cc
    terminal/console.cc terminal/diagnostics.cc terminal/interrupt.cc terminal/json.cc
    terminal/layout.cc terminal/plan_view.cc terminal/table.cc terminal/words.cc
    input/file_kind.cc input/files.cc input/loaded_role.cc input/reading.cc input/role_key.cc
    input/situation.cc
    graph/diagrams.cc graph/role_graph.cc
    offline/check_command.cc offline/commands.cc offline/graph_command.cc
    offline/plan_command.cc offline/schema_command.cc offline/search.cc
    scenarios/case_reader.cc scenarios/judge.cc scenarios/name_reader.cc
    scenarios/report_formats.cc scenarios/scenario_file.cc scenarios/scripts.cc
    scenarios/simulated_instance.cc scenarios/simulator.cc scenarios/test_command.cc
    think/bindings.cc
  PUBLIC surefoot_cli_reports surefoot_runs surefoot_formats absl::str_format absl::time)

surefoot_library(surefoot_cli_command_line
  SOURCES
    command_line/authoring_commands.cc command_line/command_line.cc
    command_line/operating_commands.cc command_line/subcommand.cc
  PUBLIC surefoot_cli_offline
  PRIVATE CLI11::CLI11)

surefoot_program(surefoot-grpc
  SOURCES
    grpc_main.cc
    remote/advice.cc remote/connection.cc remote/fetch.cc remote/health_command.cc
    remote/instance_commands.cc remote/results.cc remote/role_commands.cc remote/run_commands.cc
    remote/status_commands.cc remote/watch_command.cc terminal/run_view.cc terminal/status_view.cc
    scenarios/scripted_agent.cc scenarios/server_driver.cc
    think/agent_setup.cc think/narrator.cc think/serve_command.cc think/shell.cc
    think/shell_agent.cc think/shell_data.cc think/think_command.cc
  PRIVATE surefoot_cli_command_line surefoot_client surefoot_health_stubs surefoot_server)

# Most of their compile time goes into library headers, so each is one unity file.
set_target_properties(surefoot_cli_offline surefoot-grpc PROPERTIES UNITY_BUILD_BATCH_SIZE 0)

surefoot_program(surefoot SOURCES main.cc PRIVATE surefoot_cli_command_line)
surefoot_link_statically(surefoot)
add_dependencies(surefoot surefoot-grpc)
