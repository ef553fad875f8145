#pragma once

#include <cstdint>
#include <string>

#include "google/protobuf/message.h"

namespace surefoot::cli {

enum class JsonLayout : uint8_t { kIndented, kOneLine };

// Protobuf's JSON for `message`, default values included. Indented text ends with a newline.
std::string ToJson(const google::protobuf::Message& message, JsonLayout layout);

}  // namespace surefoot::cli
