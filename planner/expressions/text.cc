#include "planner/expressions/text.h"

#include <algorithm>
#include <bit>
#include <cstdint>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"

namespace surefoot {
namespace {

bool IsContinuationByte(char byte) { return (static_cast<uint8_t>(byte) & 0xC0) == 0x80; }

}  // namespace

char32_t TakeCharacter(std::string_view& text) {
  const auto lead = static_cast<uint8_t>(text.front());
  text.remove_prefix(1);
  if (lead < 0x80) return lead;
  const size_t more = std::countl_one(lead) - 1;
  if (more < 1 || more > 3 || text.size() < more) return kNotUtf8;
  char32_t character = lead & (0x3F >> more);
  for (const char byte : text.substr(0, more)) {
    if (!IsContinuationByte(byte)) return kNotUtf8;
    character = character << 6 | (byte & 0x3F);
  }
  constexpr char32_t kLeast[] = {0, 0x80, 0x800, 0x10000};
  const bool surrogate = character >= 0xD800 && character <= 0xDFFF;
  if (character < kLeast[more] || character > 0x10FFFF || surrogate) return kNotUtf8;
  text.remove_prefix(more);
  return character;
}

size_t Utf8Prefix(std::string_view text) {
  for (std::string_view rest = text; !rest.empty();) {
    const size_t offset = text.size() - rest.size();
    if (TakeCharacter(rest) == kNotUtf8) return offset;
  }
  return text.size();
}

int CountCharacters(std::string_view text) {
  return static_cast<int>(text.size() - std::ranges::count_if(text, IsContinuationByte));
}

bool IsLetter(char32_t character) {
  const auto within = [&](char32_t low, char32_t high) {
    return character >= low && character <= high;
  };
  if (character < 0x80) return within('a', 'z') || within('A', 'Z') || character == '_';
  // All but the blocks of spaces, quotes and operators that word processors put in.
  return within(0xC0, 0x10FFFF) && character != U'×' && character != U'÷' &&
         !within(0x2000, 0x2BFF) && !within(0x3000, 0x3004) && !within(0xFEFF, 0xFF20);
}

bool IsControl(char32_t character) {
  return character < 0x20 || (character >= 0x7F && character < 0xA0) ||
         (character >= 0x2028 && character <= 0x202E) ||
         (character >= 0x2066 && character <= 0x2069);
}

std::string_view Trim(std::string_view text) {
  while (!text.empty() && IsBlank(text.front())) text.remove_prefix(1);
  while (!text.empty() && IsBlank(text.back())) text.remove_suffix(1);
  return text;
}

bool EqualsIgnoringCase(std::string_view a, std::string_view b) {
  return a.size() == b.size() && absl::EqualsIgnoreCase({a.data(), a.size()}, {b.data(), b.size()});
}

std::string Printable(std::string_view text) {
  std::string out;
  while (!text.empty()) {
    const std::string_view before = text;
    const char32_t character = TakeCharacter(text);
    if (character == kNotUtf8) {
      absl::StrAppend(&out, "\\x", absl::Hex(static_cast<uint8_t>(before[0]), absl::kZeroPad2));
    } else if (character == '\n') {
      out += "\\n";
    } else if (character == '\t') {
      out += "\\t";
    } else if (IsControl(character)) {
      absl::StrAppend(&out, "\\u", absl::Hex(uint32_t{character}, absl::kZeroPad4));
    } else {
      out += before.substr(0, before.size() - text.size());
    }
  }
  return out;
}

std::string Abridged(std::string_view text) {
  size_t shown = std::min<size_t>(text.size(), 120);
  while (shown > 0 && shown < text.size() && IsContinuationByte(text[shown])) --shown;
  return Printable(text.substr(0, shown)) + (shown < text.size() ? "…" : "");
}

std::string Quoted(std::string_view text) { return absl::StrCat("`", Abridged(text), "`"); }

}  // namespace surefoot
