#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace surefoot::cli {

// How many terminal columns Printable(text) takes.
int DisplayWidth(std::string_view text);

// `items` joined by ", ", in lines no wider than `width` unless a single item is.
std::vector<std::string> WrapList(const std::vector<std::string>& items, int width);

}  // namespace surefoot::cli
