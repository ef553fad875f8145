surefoot_library(surefoot_catalog
  SOURCES cache.cc catalog.cc role_version.cc searches.cc
  PUBLIC surefoot_server_base surefoot_telemetry)
