surefoot_library(surefoot_semantics
  SOURCES
    evaluate.cc evaluator.cc goals.cc guard.cc messages.cc rounding.cc state.cc world.cc
  PUBLIC surefoot_roles)
