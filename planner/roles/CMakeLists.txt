find_package(nlohmann_json CONFIG REQUIRED)

surefoot_library(surefoot_roles
  SOURCES
    check_derived.cc check_role.cc check_vocabulary.cc diagnostics.cc flat_name.cc json.cc
    link_invariants.cc lookup.cc open_invariants.cc role.cc slot_values.cc
    slots.cc value_messages.cc work.cc
  PUBLIC surefoot_expressions
  PRIVATE nlohmann_json::nlohmann_json)
# Its large header would slow every other file of a unity build.
set_source_files_properties(json.cc PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
