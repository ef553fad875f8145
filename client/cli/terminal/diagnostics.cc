#include "client/cli/terminal/diagnostics.h"

#include <algorithm>
#include <map>
#include <string>
#include <tuple>
#include <utility>

#include "absl/strings/str_cat.h"
#include "client/cli/terminal/console.h"
#include "client/cli/terminal/layout.h"
#include "planner/expressions/text.h"
#include "planner/formats/source.h"

namespace surefoot::cli {
namespace {

// Of a long line, such as a whole file of JSON, this many characters are shown around the place.
constexpr int kExcerptLength = 120;

Span SeverityLabel(v1::Severity severity) {
  if (severity == v1::SEVERITY_NOTE) return {"note: ", Style::kAccent};
  if (severity == v1::SEVERITY_WARNING) return {"warning: ", Style::kWarning};
  return {"error: ", Style::kBad};
}

std::string PlaceOf(const v1::Diagnostic& diagnostic) {
  std::string place = diagnostic.filename();
  if (diagnostic.line() > 0) {
    absl::StrAppend(&place, ":", diagnostic.line(), ":", std::max(diagnostic.column(), 1));
  } else if (!diagnostic.field_path().empty()) {
    absl::StrAppend(&place, place.empty() ? "" : ": ", diagnostic.field_path());
  }
  return place.empty() ? place : place + ": ";
}

// Ends lines where the readers do, and leaves the line ends out.
std::vector<std::string_view> LinesOf(std::string_view text) {
  std::ignore = PrepareSource(text);
  std::vector<std::string_view> lines;
  for (SourceCursor cursor(text); !cursor.rest().empty();) {
    const std::string_view start = cursor.rest();
    cursor.SkipLine();
    const std::string_view line = start.substr(0, start.size() - cursor.rest().size());
    lines.push_back(line.substr(0, line.find_last_not_of("\r\n") + 1));
  }
  return lines;
}

std::vector<std::string_view> CharactersOf(std::string_view line) {
  std::vector<std::string_view> characters;
  for (std::string_view rest = line; !rest.empty();) {
    const std::string_view before = rest;
    TakeCharacter(rest);
    characters.push_back(before.substr(0, before.size() - rest.size()));
  }
  return characters;
}

void PrintExcerpt(const v1::Diagnostic& diagnostic,
                  const std::vector<std::string_view>& characters) {
  const int count = static_cast<int>(characters.size());
  const int place = std::clamp(diagnostic.column() - 1, 0, count);
  const int first = std::max(0, std::min(place - kExcerptLength / 2, count - kExcerptLength));
  const int last = std::min(count, first + kExcerptLength);
  const int place_end = std::min(last, place + std::max(diagnostic.length(), 1));
  const auto piece = [&](int from, int to) {
    std::string text;
    for (int i = from; i < to; ++i) text += characters[i] == "\t" ? "  " : characters[i];
    return text;
  };

  const std::string before = (first > 0 ? "..." : "") + piece(first, place);
  const std::string marked = piece(place, place_end);
  const std::string after = piece(place_end, last) + (last < count ? "..." : "");
  const std::string number = absl::StrCat(absl::Dec(diagnostic.line(), absl::kSpacePad5));
  Err().Line({{number + " | ", Style::kDim}, before + marked + after});
  Err().Line({{std::string(number.size(), ' ') + " | ", Style::kDim},
              std::string(DisplayWidth(before), ' '),
              {"^" + std::string(std::max(DisplayWidth(marked) - 1, 0), '~'),
               SeverityLabel(diagnostic.severity()).style}});
}

}  // namespace

void PrintDiagnostics(const std::vector<v1::Diagnostic>& diagnostics,
                      const std::vector<v1::Source>& sources) {
  if (diagnostics.empty()) return;
  std::map<std::string, std::vector<std::string_view>> lines_by_file;
  for (const v1::Source& source : sources) {
    lines_by_file[source.filename()] = LinesOf(source.text());
  }
  const std::string_view* split_line = nullptr;
  std::vector<std::string_view> characters;
  for (const v1::Diagnostic& diagnostic : diagnostics) {
    Err().Line({{PlaceOf(diagnostic), Style::kBold},
                SeverityLabel(diagnostic.severity()),
                {diagnostic.message(), Style::kBold}});
    const std::vector<std::string_view>& lines = lines_by_file[diagnostic.filename()];
    if (diagnostic.line() > 0 && diagnostic.line() <= std::ssize(lines)) {
      // One line of JSON may have all the mistakes, so it is split only once.
      const std::string_view* line = &lines[diagnostic.line() - 1];
      if (std::exchange(split_line, line) != line) characters = CharactersOf(*line);
      PrintExcerpt(diagnostic, characters);
    }
    if (!diagnostic.hint().empty()) Err().Line({{"      = ", Style::kDim}, diagnostic.hint()});
    Err().Line();
  }
}

}  // namespace surefoot::cli
