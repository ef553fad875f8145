find_package(OpenSSL REQUIRED)

surefoot_library(surefoot_transport
  SOURCES access.cc call_queue.cc grpc_call.cc listener.cc open_calls.cc
  PUBLIC surefoot_services
  PRIVATE gRPC::grpc++ gRPC::grpc++_reflection OpenSSL::Crypto)
