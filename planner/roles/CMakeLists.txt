surefoot_library(surefoot_roles
  SOURCES
    check_role.cc check_vocabulary.cc diagnostics.cc flat_name.cc link_invariants.cc lookup.cc
    role.cc slot_values.cc slots.cc value_messages.cc work.cc
  PUBLIC surefoot_expressions)
