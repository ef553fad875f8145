#include "planner/formats/source.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "planner/expressions/limits.h"

namespace surefoot {

void SetPlace(const Place& place, v1::Diagnostic& diagnostic) {
  diagnostic.set_line(place.line);
  diagnostic.set_column(place.column);
  diagnostic.set_length(place.length);
}

v1::Diagnostic ErrorAt(const Place& place, std::string message, std::string hint) {
  v1::Diagnostic diagnostic = MakeError(std::move(message), std::move(hint));
  SetPlace(place, diagnostic);
  return diagnostic;
}

void Arrange(Diagnostics& diagnostics, std::string_view filename) {
  for (v1::Diagnostic& diagnostic : diagnostics) diagnostic.set_filename(std::string(filename));
  std::ranges::stable_sort(diagnostics, {}, [](const v1::Diagnostic& diagnostic) {
    return std::pair(diagnostic.line(), diagnostic.column());
  });
}

void SourceCursor::Advance() {
  if (rest_.empty()) return;
  const char32_t character = TakeCharacter(rest_);
  if (character == '\r' && rest_.starts_with('\n')) rest_.remove_prefix(1);
  // These are the line ends that libyaml counts.
  if (character == '\n' || character == '\r' || character == 0x85 || character == 0x2028 ||
      character == 0x2029) {
    place_ = {.line = place_.line + 1};
  } else {
    ++place_.column;
  }
}

void SourceCursor::Skip(size_t bytes) {
  const size_t left = rest_.size() - std::min(bytes, rest_.size());
  while (rest_.size() > left) {
    if (rest_.front() >= ' ' && rest_.front() <= '~') {
      rest_.remove_prefix(1);
      ++place_.column;
    } else {
      Advance();
    }
  }
}

void SourceCursor::SkipTo(const Place& place) {
  while (!rest_.empty() &&
         std::pair(place_.line, place_.column) < std::pair(place.line, place.column)) {
    Advance();
  }
}

std::optional<v1::Diagnostic> PrepareSource(std::string_view& text) {
  if (text.size() > kMaxRoleBytes) {
    return ErrorAt({}, absl::StrCat("the file is larger than ", kMaxRoleBytes >> 20, " MiB"));
  }
  text = WithoutByteOrderMark(text);
  const size_t zero = text.find('\0');
  if (zero == std::string_view::npos) return std::nullopt;
  return NotUtf8Error(PlaceAt(text, zero));
}

std::string_view WithoutByteOrderMark(std::string_view text) {
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  return text.substr(text.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0);
}

v1::Diagnostic NotUtf8Error(const Place& place) {
  return ErrorAt(place, "the file is not UTF-8 text", "save it as UTF-8");
}

Place PlaceAt(std::string_view text, size_t offset) {
  SourceCursor cursor(text);
  cursor.Skip(offset);
  return cursor.place();
}

std::string_view ParentPath(std::string_view field_path) {
  const size_t last = field_path.find_last_of(".[");
  return field_path.substr(0, last == std::string_view::npos ? 0 : last);
}

std::optional<Place> SourceMap::Find(std::string_view field_path) const {
  for (;; field_path = ParentPath(field_path)) {
    if (const auto found = places_.find(field_path); found != places_.end()) return found->second;
    if (field_path.empty()) return std::nullopt;
  }
}

void SourceMap::Locate(v1::Diagnostic& diagnostic) const {
  diagnostic.set_filename(filename_);
  if (const std::optional<Place> place = Find(diagnostic.field_path())) {
    SetPlace(*place, diagnostic);
  }
}

}  // namespace surefoot
