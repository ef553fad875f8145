#include "planner/formats/yaml_events.h"

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <new>

#include "absl/strings/str_format.h"
#include "planner/expressions/names.h"
#include "planner/formats/yaml.h"

namespace surefoot {
namespace {

void StartParser(yaml_parser_t& parser, std::string_view text) {
  if (yaml_parser_initialize(&parser) == 0) throw std::bad_alloc();
  yaml_parser_set_encoding(&parser, YAML_UTF8_ENCODING);
  yaml_parser_set_input_string(&parser, reinterpret_cast<const unsigned char*>(text.data()),
                               text.size());
}

// The code unit of a `\uXXXX` that begins `text`, or 0.
uint32_t EscapedUnit(std::string_view text) {
  uint32_t unit = 0;
  if (text.size() >= 6 && text.starts_with("\\u"))
    std::from_chars(&text[2], &text[5] + 1, unit, 16);
  return unit;
}

// A double-quoted scalar with each pair as one `\U` escape, and spaces after it to keep its length.
std::string JoinPairsIn(std::string_view scalar) {
  std::string out;
  for (std::string_view rest = scalar; !rest.empty();) {
    size_t length = std::min<size_t>(rest.size(), rest.front() == '\\' ? 2 : 1);
    if (StartsWithSurrogatePair(rest)) {
      const uint32_t bits =
          (EscapedUnit(rest) & 0x3FF) << 10 | (EscapedUnit(rest.substr(6)) & 0x3FF);
      absl::StrAppendFormat(&out, "\\U%08X", 0x10000 + bits);
      length = kSurrogatePairLength;
    } else {
      out += rest.substr(0, length);
    }
    rest.remove_prefix(length);
  }
  out.resize(scalar.size(), ' ');
  return out;
}

// libyaml refuses surrogate escapes, which JSON needs. They are escapes only between double
// quotes, so a first scan, with the pairs masked, finds where those are.
void JoinSurrogatePairs(std::string& text) {
  std::string masked;
  for (size_t at = text.find("\\u"); at != std::string_view::npos; at = text.find("\\u", at + 1)) {
    if (!StartsWithSurrogatePair(std::string_view(text).substr(at))) continue;
    if (masked.empty()) masked = text;
    masked[at + 2] = masked[at + 8] = '0';
  }
  if (masked.empty()) return;
  SourceCursor cursor(masked);
  const auto offset_of = [&](const yaml_mark_t& mark) {
    cursor.SkipTo(PlaceOf(mark));
    return text.size() - cursor.rest().size();
  };
  yaml_parser_t scanner;
  StartParser(scanner, masked);
  yaml_token_t token;
  while (scanner.flow_level <= static_cast<int>(kMaxYamlDepth) &&
         yaml_parser_scan(&scanner, &token) != 0 && token.type != YAML_NO_TOKEN) {
    if (token.type == YAML_SCALAR_TOKEN &&
        token.data.scalar.style == YAML_DOUBLE_QUOTED_SCALAR_STYLE) {
      const size_t begin = offset_of(token.start_mark);
      const size_t length = offset_of(token.end_mark) - begin;
      text.replace(begin, length, JoinPairsIn(text.substr(begin, length)));
    }
    yaml_token_delete(&token);
  }
  yaml_parser_delete(&scanner);
}

// libyaml takes every tab at the start of a line for indentation, and refuses it. It is none on a
// line that is blank or a comment, nor before the brace that opens a JSON file.
void ReplaceIdleTabs(std::string& text) {
  const size_t first = text.find_first_not_of(" \t\r\n");
  for (size_t line = 0; line < text.size(); line = text.find_first_of("\r\n", line)) {
    line = std::min(text.find_first_not_of("\r\n", line), text.size());
    const size_t end = std::min(text.find_first_not_of(" \t", line), text.size());
    const char next = end < text.size() ? text[end] : '\n';
    if (IsBlank(next) || next == '#' || (end == first && next == '{')) {
      std::fill(text.begin() + line, text.begin() + end, ' ');
    }
  }
}

// The offset of a `!` that begins a value in `line`, or npos.
size_t FindTag(std::string_view line) {
  for (size_t at = line.find('!'); at != std::string_view::npos; at = line.find('!', at + 1)) {
    const size_t before = at == 0 ? std::string_view::npos : line.find_last_not_of(' ', at - 1);
    if (before == std::string_view::npos ||
        std::string_view(":-[,").find(line[before]) != std::string_view::npos) {
      return at;
    }
  }
  return std::string_view::npos;
}

// `found` is the text at the problem's mark.
std::string HintForProblem(std::string_view problem, std::string_view found) {
  if (found.starts_with('\t')) return "indent with spaces, not tabs";
  if (found.starts_with("```")) return "remove the Markdown fence";
  if (problem.starts_with("mapping values")) {
    return "put text that has `: ` in quotes, or line this key up with its neighbours";
  }
  if (problem.starts_with("did not find expected ','")) {
    if (found.starts_with('[') || found.starts_with(':')) {
      return "within `{…}` or `[…]`, put text that has brackets, commas or `: ` in quotes";
    }
    return "look for a missing comma, quote or closing bracket, here or above";
  }
  if (problem.starts_with("did not find expected")) {
    return "check the indentation; text that begins with a quote or a sign must be quoted whole";
  }
  if (problem.ends_with("start any token")) return "put this text in quotes";
  if (problem.find("escape") != std::string_view::npos) return R"(write `\\` for a backslash)";
  return "";
}

}  // namespace

bool StartsWithSurrogatePair(std::string_view text) {
  return (EscapedUnit(text) & 0xFC00) == 0xD800 && (EscapedUnit(text.substr(6)) & 0xFC00) == 0xDC00;
}

v1::Diagnostic TagError(std::string_view source, Place place) {
  const size_t start = std::min(source.find_first_not_of("! "), source.size());
  const std::string_view name = source.substr(start, WordLength(source.substr(start)));
  place.length = CountCharacters(source.substr(0, name.empty() ? 1 : start + name.size()));
  return ErrorAt(place, "YAML reads a `!` at the start of a value as a tag, not as \"not\"",
                 "write " + Quoted("not " + std::string(name.empty() ? "…" : name)) +
                     ", or put the whole value in quotes");
}

v1::Diagnostic OpenQuoteError(Place place) {
  place.length = 1;
  return ErrorAt(place, "this quote is never closed, and would swallow what follows",
                 "close it; if the text goes on, indent its next lines further");
}

YamlEvents::YamlEvents(std::string_view text) : text_(text), rewritten_(text) {
  if (text.find('\t') != std::string_view::npos) ReplaceIdleTabs(rewritten_);
  JoinSurrogatePairs(rewritten_);
  StartParser(parser_, rewritten_);
}

YamlEvents::~YamlEvents() {
  yaml_event_delete(&event_);
  yaml_parser_delete(&parser_);
}

const yaml_event_t* YamlEvents::Next() {
  yaml_event_delete(&event_);
  return yaml_parser_parse(&parser_, &event_) != 0 ? &event_ : nullptr;
}

v1::Diagnostic YamlEvents::Error() const {
  const std::string problem = parser_.problem != nullptr ? parser_.problem : "out of memory";
  const std::string_view context = parser_.context != nullptr ? parser_.context : "";
  SourceCursor cursor(text_);
  if (parser_.error == YAML_READER_ERROR) {
    cursor.Skip(parser_.problem_offset);
    return ErrorAt(cursor.place(), "bad YAML: " + problem, "remove it, or write it as an escape");
  }
  if (context == "while scanning a quoted scalar") {
    return OpenQuoteError(PlaceOf(parser_.context_mark));
  }
  if (const size_t space = text_.find(":\u00A0"); space != std::string_view::npos) {
    const Place place = PlaceAt(text_, space + 1);
    if (place.line <= PlaceOf(parser_.problem_mark).line) {
      return ErrorAt(place, "bad YAML: this is a no-break space", "write an ordinary space");
    }
  }
  if (context == "while scanning a simple key") {
    return ErrorAt(PlaceOf(parser_.context_mark), "bad YAML: expected `key: value` here",
                   "add the `: `, or indent the line further if it continues the one above");
  }
  Place place = PlaceOf(parser_.problem_mark);
  cursor.SkipTo({.line = place.line});
  SourceCursor line = cursor;
  cursor.SkipTo(place);
  if (cursor.rest().empty() && context.starts_with("while parsing a flow") &&
      problem.starts_with("did not find expected ','")) {
    return ErrorAt(PlaceOf(parser_.context_mark), "this bracket is never closed");
  }
  // The scanner runs ahead of the events, and trips on `!(a && b)` before it yields the tag.
  const size_t tag = FindTag(line.rest().substr(0, line.rest().size() - cursor.rest().size()));
  if (tag != std::string_view::npos && parser_.error == YAML_SCANNER_ERROR) {
    line.Skip(tag);
    return TagError(line.rest(), line.place());
  }
  place.length = 1;
  return ErrorAt(place, "bad YAML: " + problem, HintForProblem(problem, cursor.rest()));
}

}  // namespace surefoot
