#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "absl/container/inlined_vector.h"

namespace surefoot {

// The parts of `health` or `distance[hall, lab]`, as views of the text.
struct FlatName {
  std::string_view variable;
  absl::InlinedVector<std::string_view, 4> keys;
};

// Takes any spacing. Returns nothing if the brackets are wrong.
std::optional<FlatName> SplitFlatName(std::string_view text);

// The one spelling that is stored and sent.
std::string ToString(const FlatName& name);

}  // namespace surefoot
