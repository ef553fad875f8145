// libyaml's parser, with its errors put in words that help. For the loader alone.

#pragma once

#include <yaml.h>

#include <string>
#include <string_view>

#include "planner/formats/source.h"

namespace surefoot {

inline Place PlaceOf(const yaml_mark_t& mark) {
  return {static_cast<int>(mark.line) + 1, static_cast<int>(mark.column) + 1};
}

class YamlEvents {
 public:
  // `text` is UTF-8, and must outlive this.
  explicit YamlEvents(std::string_view text);
  ~YamlEvents();
  YamlEvents(const YamlEvents&) = delete;
  YamlEvents& operator=(const YamlEvents&) = delete;

  // The next event, good until the one after; or null, and then Error() says why.
  const yaml_event_t* Next();
  v1::Diagnostic Error() const;

 private:
  std::string_view text_;
  std::string rewritten_;  // As libyaml can read it, with every value still in its place.
  yaml_parser_t parser_{};
  yaml_event_t event_{};
};

// The error for text that begins with `!` at the start of `source`.
v1::Diagnostic TagError(std::string_view source, Place place);
v1::Diagnostic OpenQuoteError(Place place);

// Whether `text` begins with an escaped UTF-16 surrogate pair, as JSON writes an emoji.
bool StartsWithSurrogatePair(std::string_view text);
inline constexpr size_t kSurrogatePairLength = 12;

}  // namespace surefoot
