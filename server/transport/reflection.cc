#include "server/transport/reflection.h"

#include <algorithm>
#include <memory>
#include <set>
#include <string>

#include "google/protobuf/descriptor.pb.h"
#include "grpc/reflection/v1/reflection.pb.h"
#include "surefoot/v1/error.pb.h"

namespace surefoot::server {
namespace {

using google::protobuf::DescriptorPool;
using google::protobuf::FileDescriptor;
using grpc::reflection::v1::ServerReflectionRequest;
using grpc::reflection::v1::ServerReflectionResponse;
using ServiceNames = std::set<std::string>;

// Declares the service again, under the name that older tools know it by.
google::protobuf::FileDescriptorProto OlderReflectionFile() {
  const FileDescriptor& current = *ServerReflectionRequest::descriptor()->file();
  google::protobuf::FileDescriptorProto file;
  file.set_name("grpc/reflection/v1alpha/reflection.proto");
  file.set_package("grpc.reflection.v1alpha");
  file.set_syntax("proto3");
  file.add_dependency(std::string(current.name()));
  current.service(0)->CopyTo(file.add_service());
  return file;
}

// Declares ErrorInfo under the name that errors give it, so that tools can show their details.
google::protobuf::FileDescriptorProto ErrorDetailsFile() {
  google::protobuf::FileDescriptorProto file;
  file.set_name("google/rpc/error_details.proto");
  file.set_package("google.rpc");
  file.set_syntax("proto3");
  google::protobuf::DescriptorProto& message = *file.add_message_type();
  v1::ErrorInfo::descriptor()->CopyTo(&message);
  for (google::protobuf::FieldDescriptorProto& field : *message.mutable_field()) {
    if (field.name() == "metadata") field.set_type_name(".google.rpc.ErrorInfo.MetadataEntry");
  }
  return file;
}

const DescriptorPool& AllFiles() {
  static const DescriptorPool& pool = []() -> const DescriptorPool& {
    auto* const files = new DescriptorPool(DescriptorPool::generated_pool());
    files->BuildFile(OlderReflectionFile());
    files->BuildFile(ErrorDetailsFile());
    return *files;
  }();
  return pool;
}

void WriteError(absl::StatusCode code, const char* message, ServerReflectionResponse& response) {
  response.mutable_error_response()->set_error_code(static_cast<int>(code));
  response.mutable_error_response()->set_error_message(message);
}

void WriteWithImports(const FileDescriptor* wanted, ServerReflectionResponse& response) {
  if (wanted == nullptr) return WriteError(absl::StatusCode::kNotFound, "not found", response);
  std::vector<const FileDescriptor*> files = {wanted};
  for (size_t next = 0; next < files.size(); ++next) {
    const FileDescriptor& file = *files[next];
    google::protobuf::FileDescriptorProto message;
    file.CopyTo(&message);
    response.mutable_file_descriptor_response()->add_file_descriptor_proto(
        message.SerializeAsString());
    for (int i = 0; i < file.dependency_count(); ++i) {
      if (std::ranges::count(files, file.dependency(i)) == 0) files.push_back(file.dependency(i));
    }
  }
}

// None of the server's messages has extensions.
ServerReflectionResponse Reflect(const ServerReflectionRequest& request,
                                 const ServiceNames& services) {
  const DescriptorPool& pool = AllFiles();
  ServerReflectionResponse response;
  response.set_valid_host(request.host());
  *response.mutable_original_request() = request;
  switch (request.message_request_case()) {
    case ServerReflectionRequest::kListServices:
      for (const std::string& name : services) {
        response.mutable_list_services_response()->add_service()->set_name(name);
      }
      break;
    case ServerReflectionRequest::kFileByFilename:
      WriteWithImports(pool.FindFileByName(request.file_by_filename()), response);
      break;
    case ServerReflectionRequest::kFileContainingSymbol:
      WriteWithImports(pool.FindFileContainingSymbol(request.file_containing_symbol()), response);
      break;
    case ServerReflectionRequest::kFileContainingExtension:
      WriteError(absl::StatusCode::kNotFound, "not found", response);
      break;
    case ServerReflectionRequest::kAllExtensionNumbersOfType:
      response.mutable_all_extension_numbers_response()->set_base_type_name(
          request.all_extension_numbers_of_type());
      break;
    case ServerReflectionRequest::MESSAGE_REQUEST_NOT_SET:
      WriteError(absl::StatusCode::kInvalidArgument, "the request asks for nothing", response);
      break;
  }
  return response;
}

void ReflectUntilEnd(const std::shared_ptr<const ServiceNames>& services, const RpcPtr& rpc) {
  Receive<ServerReflectionRequest>(
      *rpc,
      [services, rpc](const absl::StatusOr<std::unique_ptr<ServerReflectionRequest>>& request) {
        if (absl::IsOutOfRange(request.status())) return rpc->Finish(absl::OkStatus());
        if (!request.ok()) return rpc->Finish(request.status());
        rpc->Send(Reflect(**request, *services));
        rpc->Flush(nullptr);
        ReflectUntilEnd(services, rpc);
      });
}

}  // namespace

void AddReflection(std::vector<Route>& routes) {
  const auto services = std::make_shared<ServiceNames>();
  for (const char* name :
       {"grpc.reflection.v1.ServerReflection", "grpc.reflection.v1alpha.ServerReflection"}) {
    routes.push_back({AllFiles().FindServiceByName(name)->method(0), Scope::kNone,
                      [services](const RpcPtr& rpc) { ReflectUntilEnd(services, rpc); }});
  }
  for (const Route& route : routes) services->emplace(route.method->service()->full_name());
}

}  // namespace surefoot::server
