#include "planner/roles/json.h"

#include <nlohmann/json.hpp>
#include <string>
#include <string_view>

#include "absl/strings/str_cat.h"
#include "planner/expressions/limits.h"

namespace surefoot {
namespace {

// Agents' parsers recurse, so deeper data could not be read back. Requires valid JSON.
bool NestsTooDeeply(std::string_view text) {
  int depth = 0;
  bool in_string = false;
  for (size_t at = 0; at < text.size() && depth <= kMaxJsonDepth; ++at) {
    const char c = text[at];
    if (c == '\\') ++at;
    if (c == '"') in_string = !in_string;
    if (in_string) continue;
    if (c == '[' || c == '{') ++depth;
    if (c == ']' || c == '}') --depth;
  }
  return depth > kMaxJsonDepth;
}

}  // namespace

absl::StatusOr<Value> AsJson(Value value) {
  if (!value.is_string()) return Value::Json(ToString(value));
  if (!value.is_json()) value = Value::Json(nlohmann::json(value.as_string()).dump());
  const std::string& text = value.as_string();
  if (text.size() > kMaxStringBytes) {
    return absl::InvalidArgumentError(absl::StrCat("is longer than ", kMaxStringBytes, " bytes"));
  }
  // The library would stop at a NUL and skip a byte order mark, where others refuse both.
  if (text.find('\0') != std::string::npos || text.starts_with("\uFEFF") ||
      !nlohmann::json::accept(text)) {
    return absl::InvalidArgumentError("is not valid JSON");
  }
  if (NestsTooDeeply(text)) {
    return absl::InvalidArgumentError(absl::StrCat("nests over ", kMaxJsonDepth, " levels deep"));
  }
  return value;
}

}  // namespace surefoot
