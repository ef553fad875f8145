surefoot_library(surefoot_grounding
  SOURCES fixpoint.cc grounding.cc join_order.cc relation.cc rules.cc
  PUBLIC surefoot_worlds)
