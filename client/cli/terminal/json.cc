#include "client/cli/terminal/json.h"

#include <memory>
#include <tuple>

#include "google/protobuf/io/coded_stream.h"
#include "google/protobuf/io/zero_copy_stream_impl_lite.h"
#include "google/protobuf/util/json_util.h"
#include "google/protobuf/util/type_resolver.h"
#include "google/protobuf/util/type_resolver_util.h"

namespace surefoot::cli {
namespace {

namespace protobuf = google::protobuf;

// Only this sorts the keys of maps, so that equal messages give equal text.
std::string SerializeDeterministically(const protobuf::Message& message) {
  std::string bytes;
  {
    protobuf::io::StringOutputStream sink(&bytes);
    protobuf::io::CodedOutputStream stream(&sink);
    stream.SetSerializationDeterministic(true);
    std::ignore = message.SerializeToCodedStream(&stream);  // A string is never full.
  }
  return bytes;
}

}  // namespace

std::string ToJson(const protobuf::Message& message, JsonLayout layout) {
  protobuf::util::JsonPrintOptions options;
  options.add_whitespace = layout == JsonLayout::kIndented;
#if GOOGLE_PROTOBUF_VERSION >= 5026000
  options.always_print_fields_with_no_presence = true;
#else
  options.always_print_primitive_fields = true;
#endif
  const std::unique_ptr<protobuf::util::TypeResolver> types(
      protobuf::util::NewTypeResolverForDescriptorPool("",
                                                       protobuf::DescriptorPool::generated_pool()));
  std::string json;
  // Only a message with an Any or an out-of-range time can fail, and ours have neither.
  std::ignore =
      protobuf::util::BinaryToJsonString(types.get(), "/" + std::string(message.GetTypeName()),
                                         SerializeDeterministically(message), &json, options);
  return json;
}

}  // namespace surefoot::cli
