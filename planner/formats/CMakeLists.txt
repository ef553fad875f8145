find_package(PkgConfig REQUIRED)
pkg_check_modules(LibYAML REQUIRED IMPORTED_TARGET GLOBAL yaml-0.1)

surefoot_library(surefoot_formats
  SOURCES
    role_file.cc role_reader.cc role_reader_state.cc role_writer.cc source.cc yaml.cc yaml_events.cc
    yaml_place.cc yaml_reader.cc pddl_instance.cc
    pddl/actions.cc pddl/definition.cc pddl/derived.cc pddl/form.cc pddl/formulas.cc
    pddl/initial_state.cc pddl/metric.cc pddl/negative_costs.cc pddl/pddl.cc pddl/symbols.cc
    pddl/task.cc pddl/typed_list.cc pddl/types.cc pddl/undefined_goal.cc
  PUBLIC surefoot_semantics
  PRIVATE surefoot_compile PkgConfig::LibYAML)
