find_package(OpenSSL REQUIRED)

surefoot_library(surefoot_transport
  SOURCES access.cc call_queue.cc grpc_call.cc listener.cc open_calls.cc reflection.cc
          request_reader.cc wire.cc
  PUBLIC surefoot_services
  PRIVATE surefoot_reflection_proto gRPC::grpc++ OpenSSL::Crypto)
