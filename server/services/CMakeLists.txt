surefoot_library(surefoot_services
  SOURCES dry_run.cc health.cc instance_service.cc janitor.cc list_service.cc maintain.cc paging.cc
          plan_service.cc recover_run.cc requests.cc role_service.cc role_source.cc routes.cc
          run_service.cc run_stream.cc serve.cc status_chores.cc subscription.cc wait.cc watch.cc
          work_run.cc work_stream.cc
  PUBLIC surefoot_live_runs surefoot_health_proto
  PRIVATE surefoot_formats)
