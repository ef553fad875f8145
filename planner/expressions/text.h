// Users' text: names, UTF-8, and quoting it in messages.

#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <string_view>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"

namespace surefoot {

// Abseil's own string hash does not take a std::string_view in every build.
struct NameHash {
  using is_transparent = void;
  size_t operator()(std::string_view name) const { return absl::Hash<std::string_view>()(name); }
};
template <typename T>
using NameMap = absl::flat_hash_map<std::string, T, NameHash, std::equal_to<>>;
using NameSet = absl::flat_hash_set<std::string, NameHash, std::equal_to<>>;

inline constexpr char32_t kNotUtf8 = 0xFFFFFFFF;

// Removes the first character of `text`, which is not empty, and returns it.
// If that is not UTF-8, removes one byte and returns kNotUtf8.
char32_t TakeCharacter(std::string_view& text);
// The length in bytes of the longest prefix that is UTF-8.
size_t Utf8Prefix(std::string_view text);
int CountCharacters(std::string_view text);

inline bool IsBlank(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }
inline bool IsDigit(char c) { return c >= '0' && c <= '9'; }
// A letter of any script, or `_`.
bool IsLetter(char32_t character);
// One that a terminal would obey instead of showing.
bool IsControl(char32_t character);

std::string_view Trim(std::string_view text);
bool EqualsIgnoringCase(std::string_view a, std::string_view b);

// `text` with control characters and bytes that are not UTF-8 written as escapes.
std::string Printable(std::string_view text);
// For a message: printable, and cut if long.
std::string Abridged(std::string_view text);
// The same, between backquotes.
std::string Quoted(std::string_view text);

}  // namespace surefoot
