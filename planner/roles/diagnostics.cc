#include "planner/roles/diagnostics.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "planner/expressions/limits.h"
#include "planner/expressions/text.h"

namespace surefoot {

std::string ToString(const v1::Diagnostic& diagnostic) {
  std::string text = Printable(diagnostic.filename());
  if (diagnostic.line() > 0) {
    absl::StrAppend(&text, text.empty() ? "" : ":", diagnostic.line(), ":", diagnostic.column());
  } else if (!diagnostic.field_path().empty()) {
    absl::StrAppend(&text, text.empty() ? "" : ": ", Abridged(diagnostic.field_path()));
    if (diagnostic.column() > 0) absl::StrAppend(&text, ", column ", diagnostic.column());
  }
  absl::StrAppend(&text, text.empty() ? "" : ": ", diagnostic.message());
  if (!diagnostic.hint().empty()) absl::StrAppend(&text, "; ", diagnostic.hint());
  return text;
}

std::string ItemPath(std::string_view list, int index) {
  return absl::StrCat(std::string(list), "[", index, "]");
}

v1::Diagnostic MakeError(std::string message, std::string hint) {
  v1::Diagnostic diagnostic;
  diagnostic.set_severity(v1::SEVERITY_ERROR);
  diagnostic.set_message(std::move(message));
  diagnostic.set_hint(std::move(hint));
  return diagnostic;
}

bool DiagnosticList::full() const { return list_.size() > kMaxMistakes; }

void DiagnosticList::Add(v1::Diagnostic diagnostic) {
  if (full()) return;
  if (list_.size() == kMaxMistakes) {
    diagnostic.set_message(absl::StrCat("there are more mistakes than these ", kMaxMistakes));
    diagnostic.set_hint("repair them, and check again");
  }
  list_.push_back(std::move(diagnostic));
}

void DiagnosticList::Add(std::string field_path, std::string message, std::string hint) {
  v1::Diagnostic diagnostic = MakeError(std::move(message), std::move(hint));
  diagnostic.set_field_path(std::move(field_path));
  Add(std::move(diagnostic));
}

void DiagnosticList::AddAll(const std::string& field_path, std::string_view text,
                            const Mistakes& mistakes) {
  Mistakes sorted = mistakes;
  std::ranges::stable_sort(sorted, {}, [](const Mistake& mistake) { return mistake.span.begin; });
  for (Mistake& mistake : sorted) {
    if (full()) return;
    v1::Diagnostic diagnostic = MakeError(std::move(mistake.message), std::move(mistake.hint));
    diagnostic.set_field_path(field_path);
    diagnostic.set_column(1 + CountCharacters(text.substr(0, mistake.span.begin)));
    diagnostic.set_length(CountCharacters(mistake.span.In(text)));
    Add(std::move(diagnostic));
  }
}

bool DiagnosticList::CheckName(const std::string& field_path, std::string_view what,
                               std::string_view name, NameKind kind) {
  const std::string fault = NameFault(name, kind);
  if (fault.empty()) return true;
  if (name.empty()) {
    Add(field_path, std::string(what) + " needs a name", "give it a `name`");
  } else {
    Add(field_path, absl::StrCat("the name ", Quoted(name), " ", fault), "choose another name");
  }
  return false;
}

}  // namespace surefoot
