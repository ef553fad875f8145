surefoot_library(surefoot_catalog
  SOURCES role_catalog.cc searches.cc
  PUBLIC surefoot_server_base surefoot_store surefoot_telemetry)
