#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace surefoot::cli {

// How many terminal columns Printable(text) takes.
int DisplayWidth(std::string_view text);

// `words` joined by spaces, in lines no wider than `width` unless a single word is.
std::vector<std::string> WrapWords(const std::vector<std::string>& words, int width);

// The same, with a comma after each item but the last.
std::vector<std::string> WrapList(std::vector<std::string> items, int width);

}  // namespace surefoot::cli
