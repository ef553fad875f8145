surefoot_library(surefoot_services
  SOURCES health.cc instance_service.cc janitor.cc paging.cc plan_service.cc requests.cc
          role_service.cc
          role_source.cc routes.cc run_service.cc run_stream.cc watch.cc
  PUBLIC surefoot_live_runs surefoot_health_proto
  PRIVATE surefoot_formats)
