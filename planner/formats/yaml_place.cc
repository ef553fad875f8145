// From a place in a scalar's text to its place in the file. Quoting, folding and indenting change
// only white space and how single characters are spelt, so the nth visible character of the text
// is the nth visible one in the source.

#include <algorithm>
#include <charconv>

#include "planner/formats/yaml.h"
#include "planner/formats/yaml_events.h"

namespace surefoot {
namespace {

// The source of one character of a scalar.
struct SourceUnit {
  size_t bytes = 1;
  bool visible = true;
};

SourceUnit EscapeAt(std::string_view source) {
  if (StartsWithSurrogatePair(source)) return {kSurrogatePairLength};
  const char letter = source[1];
  const size_t digits = letter == 'x' ? 2 : letter == 'u' ? 4 : letter == 'U' ? 8 : 0;
  if (digits == 0) {
    return {2,
            !IsBlank(letter) && std::string_view("tnvfr").find(letter) == std::string_view::npos};
  }
  const std::string_view hex = source.substr(2, digits);
  uint32_t code = 0;
  std::from_chars(hex.data(), hex.data() + hex.size(), code, 16);
  return {2 + digits, code > ' ' || !IsBlank(static_cast<char>(code))};
}

// `opener` is the scalar's quote, if it has one.
SourceUnit UnitAt(std::string_view source, char opener) {
  if (source.empty()) return {};
  if (opener == '"' && source.size() > 1 && source.front() == '\\') return EscapeAt(source);
  if (opener == '\'' && source.starts_with("''")) return {2};
  return {1, !IsBlank(source.front())};
}

// Removes `characters` from `text`, and counts the visible ones.
int TakeVisible(std::string_view& text, int characters) {
  int visible = 0;
  for (; characters > 0 && !text.empty(); --characters) {
    visible += IsBlank(text.front()) ? 0 : 1;
    TakeCharacter(text);
  }
  return visible;
}

}  // namespace

Place PlaceWithin(const YamlNode& scalar, int offset, int length) {
  std::string_view text = scalar.text;
  const int before = TakeVisible(text, offset);
  const int within = TakeVisible(text, length);
  if (within == 0 || scalar.source.empty()) return scalar.place;

  SourceCursor cursor(scalar.source, scalar.place);
  const char opener = scalar.source.front();
  if (opener == '"' || opener == '\'') cursor.Advance();
  if (opener == '|' || opener == '>') cursor.SkipLine();
  Place place = scalar.place;
  for (int seen = 0; seen < before + within && !cursor.rest().empty();) {
    const Place at = cursor.place();
    const SourceUnit unit = UnitAt(cursor.rest(), opener);
    cursor.Skip(unit.bytes);
    if (!unit.visible) continue;
    if (seen++ == before) place = at;
    if (seen <= before) continue;
    if (cursor.place().line != place.line) break;
    place.length = cursor.place().column - place.column;
  }
  return place;
}

}  // namespace surefoot
