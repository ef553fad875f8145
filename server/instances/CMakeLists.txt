surefoot_library(surefoot_instances
  SOURCES definition.cc edit.cc group_commit.cc instance.cc instance_loader.cc instances.cc
          mailbox.cc recovery.cc role_change.cc role_fit.cc role_loader.cc status.cc
  PUBLIC surefoot_catalog surefoot_store)
