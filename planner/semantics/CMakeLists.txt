surefoot_library(surefoot_semantics
  SOURCES
    derivations.cc evaluate.cc evaluator.cc goals.cc guard.cc messages.cc rounding.cc state.cc
    witnesses.cc world.cc
  PUBLIC surefoot_roles)
