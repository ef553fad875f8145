find_package(OpenSSL REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(microhttpd REQUIRED IMPORTED_TARGET GLOBAL libmicrohttpd)

surefoot_library(surefoot_transport
  SOURCES access.cc call_queue.cc grpc_call.cc grpc_server.cc http_server.cc listener.cc
          open_calls.cc reflection.cc request_reader.cc wire.cc
  PUBLIC surefoot_services
  PRIVATE surefoot_reflection_proto gRPC::grpc++ OpenSSL::Crypto PkgConfig::microhttpd)
