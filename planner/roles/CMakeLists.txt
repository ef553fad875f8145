# Worlds, states and evaluation, without protobuf: all that grounding and search need.
surefoot_library(surefoot_worlds
  SOURCES evaluate.cc evaluator.cc flat_name.cc guard.cc state.cc work.cc world.cc
  PUBLIC surefoot_expressions absl::function_ref absl::inlined_vector absl::time)

surefoot_library(surefoot_roles
  SOURCES check_role.cc check_vocabulary.cc diagnostics.cc link_invariants.cc messages.cc
  PUBLIC surefoot_worlds surefoot_proto)
