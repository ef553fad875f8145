#include "client/cli/terminal/console.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include <cstdlib>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "client/cli/terminal/json.h"
#include "planner/expressions/text.h"

namespace surefoot::cli {
namespace {

absl::string_view Environment(const char* name) {
  return absl::NullSafeStringView(std::getenv(name));
}

const char* EscapeSequence(Style style) {
  switch (style) {
    case Style::kPlain:
      break;
    case Style::kBold:
      return "\x1b[1m";
    case Style::kDim:
      return "\x1b[2m";
    case Style::kGood:
      return "\x1b[32m";
    case Style::kBad:
      return "\x1b[1;31m";
    case Style::kWarning:
      return "\x1b[1;33m";
    case Style::kAccent:
      return "\x1b[36m";
  }
  return "\x1b[0m";
}

}  // namespace

Stream::Stream(std::FILE* file)
    : file_(file),
      interactive_(isatty(fileno(file)) != 0 && Environment("TERM") != "dumb"),
      colour_(interactive_ && Environment("NO_COLOR").empty()) {}

void Stream::Line(const std::vector<Span>& spans) {
  std::string line;
  for (const Span& span : spans) {
    const bool styled = colour_ && span.style != Style::kPlain;
    if (styled) line += EscapeSequence(span.style);
    line += Printable(span.text);
    if (styled) line += EscapeSequence(Style::kPlain);
  }
  line.erase(line.find_last_not_of(' ') + 1);
  Document(line + '\n');
}

void Stream::Document(absl::string_view text) {
  // Keeps the order of results and messages when both go to one place.
  if (file_ != stdout) std::fflush(stdout);
  std::fwrite(text.data(), 1, text.size(), file_);
}

void Stream::Json(const google::protobuf::Message& message) {
  Document(ToJson(message, JsonLayout::kIndented));
}

void Stream::JsonLine(const google::protobuf::Message& message) {
  Document(ToJson(message, JsonLayout::kOneLine) + '\n');
  Flush();
}

void Stream::Progress(const std::string& text) {
  if (interactive_) Document(absl::StrCat("\r\x1b[K", Printable(text)));
}

void Stream::Flush() { std::fflush(file_); }

int Stream::columns() const {
  winsize size{};
  return interactive_ && ioctl(fileno(file_), TIOCGWINSZ, &size) == 0 ? size.ws_col : 0;
}

bool Stream::failed() const { return std::ferror(file_) != 0; }

Stream& Out() {
  static Stream stream(stdout);
  return stream;
}

Stream& Err() {
  static Stream stream(stderr);
  return stream;
}

void PrintError(absl::string_view message) {
  Span label("error: ", Style::kBad);
  for (const absl::string_view line : absl::StrSplit(message, '\n')) {
    Err().Line({label, std::string(line)});
    label = "       ";
  }
}

void PrintWarning(const std::string& message) {
  Err().Line({{"warning: ", Style::kWarning}, message});
}

}  // namespace surefoot::cli
