#include "server/transport/wire.h"

#include <zlib.h>

#include "google/protobuf/io/coded_stream.h"
#include "google/protobuf/io/gzip_stream.h"
#include "google/protobuf/io/zero_copy_stream_impl_lite.h"
#include "google/protobuf/wire_format_lite.h"
#include "planner/base/error.h"

namespace surefoot::server {
namespace {

// Deeper messages are not counted, as the parser refuses them.
size_t ParsedBytesWithin(int depth, std::string_view bytes,
                         const google::protobuf::Descriptor& type) {
  using Wire = google::protobuf::internal::WireFormatLite;
  constexpr size_t kMessageBytes = 24;
  constexpr size_t kFieldBytes = 12;
  constexpr size_t kStringBytes = 48;
  constexpr size_t kUnknownFieldBytes = 24;

  size_t total = kMessageBytes + kFieldBytes * type.field_count();
  google::protobuf::io::CodedInputStream input(reinterpret_cast<const uint8_t*>(bytes.data()),
                                               static_cast<int>(bytes.size()));
  // Where the bytes are malformed it stops, as the parser will.
  while (const uint32_t tag = input.ReadTag()) {
    const auto* const field = type.FindFieldByNumber(Wire::GetTagFieldNumber(tag));
    const Wire::WireType wire_type = Wire::GetTagWireType(tag);
    if (wire_type == Wire::WIRETYPE_LENGTH_DELIMITED) {
      int length = 0;
      if (!input.ReadVarintSizeAsInt(&length) || !input.Skip(length)) break;
      const std::string_view content = bytes.substr(input.CurrentPosition() - length, length);
      const auto* const inner = field != nullptr ? field->message_type() : nullptr;
      total += inner != nullptr && depth > 0 ? ParsedBytesWithin(depth - 1, content, *inner)
                                             : kStringBytes + length;
    } else if (wire_type == Wire::WIRETYPE_START_GROUP || wire_type == Wire::WIRETYPE_END_GROUP) {
      total += kUnknownFieldBytes;
    } else {
      if (!Wire::SkipField(&input, tag)) break;
      const bool is_number = field != nullptr && field->message_type() == nullptr &&
                             field->cpp_type() != google::protobuf::FieldDescriptor::CPPTYPE_STRING;
      if (!is_number) total += kUnknownFieldBytes;
    }
  }
  return total;
}

}  // namespace

grpc::ByteBuffer Encode(const google::protobuf::MessageLite& message, size_t size) {
  grpc_slice bytes = grpc_slice_malloc(size);
  message.SerializeWithCachedSizesToArray(GRPC_SLICE_START_PTR(bytes));
  const grpc::Slice slice(bytes, grpc::Slice::STEAL_REF);
  return {&slice, 1};
}

grpc::Slice Flatten(const grpc::ByteBuffer& bytes) {
  grpc::Slice slice;
  if (!bytes.TrySingleSlice(&slice).ok()) bytes.DumpToSingleSlice(&slice).IgnoreError();
  return slice;
}

// As tags, gzip's first byte has no valid wire type, and deflate's is field 15.
bool IsCompressed(std::string_view bytes) {
  return bytes.starts_with('\x1f') || bytes.starts_with('\x78');
}

absl::StatusOr<std::string> Inflate(std::string_view bytes, size_t most_bytes) {
  google::protobuf::io::ArrayInputStream source(bytes.data(), static_cast<int>(bytes.size()));
  google::protobuf::io::GzipInputStream stream(&source);
  std::string inflated;
  const void* data = nullptr;
  for (int size = 0; inflated.size() <= most_bytes && stream.Next(&data, &size);) {
    inflated.append(static_cast<const char*>(data), size);
  }
  if (inflated.size() > most_bytes || stream.ZlibErrorCode() == Z_STREAM_END) return inflated;
  return Error(v1::ERROR_REASON_INVALID_REQUEST, "the message's compression is broken");
}

size_t ParsedBytes(std::string_view bytes, const google::protobuf::Descriptor& type) {
  return ParsedBytesWithin(google::protobuf::io::CodedInputStream::GetDefaultRecursionLimit(),
                           bytes, type);
}

}  // namespace surefoot::server
