surefoot_library(surefoot_instances
  SOURCES instance.cc instances.cc
  PUBLIC surefoot_catalog)
