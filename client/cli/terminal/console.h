// Standard output, for results, and standard error, for messages.

#pragma once

#include <cstdint>
#include <cstdio>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/string_view.h"
#include "google/protobuf/message.h"

namespace surefoot::cli {

enum class Style : uint8_t { kPlain, kBold, kDim, kGood, kBad, kWarning, kAccent };

// A run of text in one style. It converts from plain text, so that a line reads as a list.
struct Span {
  Span(std::string content, Style look = Style::kPlain)  // NOLINT(google-explicit-constructor)
      : text(std::move(content)), style(look) {}
  Span(const char* content) : text(content) {}  // NOLINT(google-explicit-constructor)

  std::string text;
  Style style = Style::kPlain;
};

class Stream {
 public:
  // Has colour if `file` is a terminal, unless NO_COLOR is set or TERM is `dumb`.
  explicit Stream(std::FILE* file);

  // Writes one line. Its text is made Printable, so any text may be passed.
  void Line(const std::vector<Span>& spans = {});

  // Writes text that its own format has escaped.
  void Document(absl::string_view text);

  // Writes protobuf JSON with default values: indented, or as one line of a stream.
  void Json(const google::protobuf::Message& message);
  void JsonLine(const google::protobuf::Message& message);

  // On a terminal, shows `text` in place of the previous progress. Empty text removes it.
  void Progress(const std::string& text);

  // Standard output is buffered. Call this before waiting for anything.
  void Flush();

  // The width of the terminal, or 0 if there is none.
  int columns() const;

  // Whether something could not be written, as on a full disk.
  bool failed() const;

 private:
  std::FILE* file_;
  bool interactive_;
  bool colour_;
};

Stream& Out();
Stream& Err();

// Writes "error: …" to standard error.
void PrintError(absl::string_view message);
// Likewise "warning: …", on one line.
void PrintWarning(const std::string& message);

}  // namespace surefoot::cli
