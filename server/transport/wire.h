// Messages as bytes, with what it takes to know a request's cost before paying it.

#pragma once

#include <grpcpp/support/byte_buffer.h>

#include <cstddef>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "google/protobuf/descriptor.h"
#include "google/protobuf/message_lite.h"

namespace surefoot::server {

// These two skip the streams of gRPC's own codec, which cost more than a small message does.
// Encode requires that the message's size has just been asked for.
grpc::ByteBuffer Encode(const google::protobuf::MessageLite& message, size_t size);
grpc::Slice Flatten(const grpc::ByteBuffer& bytes);

// Whether the bytes begin as gzip or deflate do, which no request does. gRPC is told not to
// inflate messages, because 1.51 checks their size only afterwards.
bool IsCompressed(std::string_view bytes);
// Stops once there are more than `most_bytes`.
absl::StatusOr<std::string> Inflate(std::string_view bytes, size_t most_bytes);

// About how much memory the bytes would take as a parsed message. It can be a hundred times their
// length, as an empty message in a list has two bytes.
size_t ParsedBytes(std::string_view bytes, const google::protobuf::Descriptor& type);

}  // namespace surefoot::server
