// Places in a file's text.

#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "planner/expressions/text.h"
#include "planner/roles/diagnostics.h"

namespace surefoot {

// Lines and columns count from 1; columns and lengths are in characters.
struct Place {
  int line = 1;
  int column = 1;
  int length = 0;
};

void SetPlace(const Place& place, v1::Diagnostic& diagnostic);
v1::Diagnostic ErrorAt(const Place& place, std::string message, std::string hint = "");
// Names the file in each, and puts them in the order of the text.
void Arrange(Diagnostics& diagnostics, std::string_view filename);

// Walks forward through text, keeping its line and column.
class SourceCursor {
 public:
  explicit SourceCursor(std::string_view text, Place start = {}) : rest_(text), place_(start) {}

  std::string_view rest() const { return rest_; }
  Place place() const { return {place_.line, place_.column}; }

  // Passes one character, or one line end of any kind.
  void Advance();
  // Passes at least this many bytes, if there are that many.
  void Skip(size_t bytes);
  void SkipTo(const Place& place);
  void SkipLine() { SkipTo({.line = place_.line + 1}); }

 private:
  std::string_view rest_;
  Place place_;
};

std::string_view WithoutByteOrderMark(std::string_view text);
// Removes a byte-order mark. Returns an error if the file is too large, or has a zero byte.
std::optional<v1::Diagnostic> PrepareSource(std::string_view& text);
v1::Diagnostic NotUtf8Error(const Place& place);
Place PlaceAt(std::string_view text, size_t offset);

// Where the fields of a Role message were written.
class SourceMap {
 public:
  SourceMap() = default;
  explicit SourceMap(std::string_view filename) : filename_(filename) {}

  void Add(std::string field_path, const Place& place) {
    places_.insert_or_assign(std::move(field_path), place);
  }

  // The place of a field such as `actions[2].fulfills[0]`, or else of the nearest one around it.
  // That of a whole variable, goal or action is its name.
  std::optional<Place> Find(std::string_view field_path) const;
  // Gives the diagnostic the filename, and the place of its `field_path`.
  void Locate(v1::Diagnostic& diagnostic) const;

 private:
  std::string filename_;
  NameMap<Place> places_;
};

// The path of the field around this one: `actions[2]` for `actions[2].cost`, then `actions`, then
// "".
std::string_view ParentPath(std::string_view field_path);

}  // namespace surefoot
