#include "planner/formats/pddl/form.h"

#include <algorithm>
#include <charconv>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "planner/expressions/limits.h"
#include "planner/expressions/names.h"

namespace surefoot::pddl {
namespace {

// Text pasted from a web page has these for spaces.
constexpr std::string_view kNoBreakSpace = "\u00A0";

// A `?` begins a new word, as in `(aircraft?a)`.
size_t LengthOfWord(std::string_view text) {
  size_t length = 1;
  for (; length < text.size(); ++length) {
    const char c = text[length];
    if (IsBlank(c) || c == '(' || c == ')' || c == ';' || c == '?') break;
    if (text.substr(length).starts_with(kNoBreakSpace)) break;
  }
  return length;
}

// A word processor puts these for a `-`, and in `a – room` one would pass for an object.
bool BeginsWithLongDash(std::string_view word) {
  return word.starts_with("\u2013") || word.starts_with("\u2014") || word.starts_with("\u2212");
}

const Place& PlaceOf(const Form& form) {
  return form.head().empty() ? form.place : form.items[0].place;
}

}  // namespace

std::optional<double> Form::number() const {
  const std::string_view digits = word.substr(word.starts_with('-') ? 1 : 0);
  if (digits.empty() || (!IsDigit(digits.front()) && digits.front() != '.')) return std::nullopt;
  double value = 0;
  const auto [stop, error] = std::from_chars(word.data(), word.data() + word.size(), value);
  if (error != std::errc() || stop != word.data() + word.size()) return std::nullopt;
  return value + 0.0;
}

void Errors::Report(const Form& form, std::string message, std::string hint) {
  Report(form.file, ErrorAt(PlaceOf(form), std::move(message), std::move(hint)));
}

void Errors::Warn(const Form& form, std::string message, std::string hint) {
  v1::Diagnostic warning = ErrorAt(PlaceOf(form), std::move(message), std::move(hint));
  warning.set_severity(v1::SEVERITY_WARNING);
  warnings_.Add(std::move(warning));
}

void Errors::Report(File file, v1::Diagnostic diagnostic) {
  (file == File::kDomain ? domain_ : problem_).Add(std::move(diagnostic));
}

void Errors::Unsupported(const Form& form, std::string_view what, std::string hint) {
  const std::string_view word = form.is_list() ? form.head() : form.word;
  Report(form, std::string(what) + " (" + Quoted(word) + ") are not supported", std::move(hint));
}

bool Errors::HasOperands(const Form& list, size_t count) {
  if (list.rest().size() == count) return true;
  Report(list, absl::StrCat(Quoted(list.head()), " takes ", count,
                            count == 1 ? " argument" : " arguments", ", but has ",
                            list.rest().size(), " here"));
  return false;
}

bool Errors::Repeat(const Form& form, size_t bytes) {
  if (repeated_bytes_ > kMaxRoleBytes) return false;
  repeated_bytes_ += bytes;
  if (repeated_bytes_ <= kMaxRoleBytes) return true;
  Report(form,
         absl::StrCat("written out as a role, this comes to over ", kMaxRoleBytes >> 20, " MiB"));
  return false;
}

Diagnostics Errors::Take(File file, std::string_view filename) {
  Diagnostics taken = std::exchange(file == File::kDomain ? domain_ : problem_, {}).Take();
  Arrange(taken, filename);
  return taken;
}

Diagnostics Errors::TakeWarnings(std::string_view filename) {
  Diagnostics taken = std::exchange(warnings_, {}).Take();
  Arrange(taken, filename);
  return taken;
}

Document::Document(std::string_view text, File file, Errors& errors) {
  if (std::optional<v1::Diagnostic> error = PrepareSource(text)) {
    errors.Report(file, *std::move(error));
    return;
  }
  text_ = text;
  absl::AsciiStrToLower(&text_);
  Parse(file, errors);
}

void Document::Parse(File file, Errors& errors) {
  std::vector<Form> forms;    // Each open list, followed by its items so far.
  std::vector<size_t> opens;  // Where those lists are.
  const auto fail = [&](const Place& place, std::string message, std::string hint = "") {
    errors.Report(file, ErrorAt(place, std::move(message), std::move(hint)));
  };
  size_t count = 0;
  for (SourceCursor cursor(text_); !cursor.rest().empty();) {
    const std::string_view rest = cursor.rest();
    Place place = cursor.place();
    place.length = 1;
    size_t length = 1;
    if (rest.front() == ';') {
      length = rest.find_first_of("\r\n");
    } else if (rest.front() == ')') {
      if (opens.empty())
        return fail(place, "this `)` closes nothing", "look for an extra one above");
      forms[opens.back()].items = Keep(std::span(forms).subspan(opens.back() + 1));
      forms.resize(opens.back() + 1);
      opens.pop_back();
    } else if (!IsBlank(rest.front()) && !rest.starts_with(kNoBreakSpace)) {
      if (++count > kMaxForms) {
        return fail(place, absl::StrCat("the file has over ", kMaxForms, " words and lists"));
      }
      Form& form = forms.emplace_back(Form{.place = place, .file = file});
      if (rest.front() == '(') {
        opens.push_back(forms.size() - 1);
      } else {
        length = LengthOfWord(rest);
        form.word = rest.substr(0, length);
        form.place.length = CountCharacters(form.word);
      }
      if (opens.size() > kMaxDepth) {
        return fail(place, absl::StrCat("lists are nested over ", kMaxDepth, " deep"));
      }
      if (length > kMaxNameBytes) {
        return fail(place, absl::StrCat("this word is longer than ", kMaxNameBytes, " bytes"));
      }
      if (BeginsWithLongDash(form.word)) return fail(place, "this dash is not a `-`", "write `-`");
      // Only words: old files have other encodings in their comments.
      if (Utf8Prefix(form.word) < form.word.size()) return errors.Report(file, NotUtf8Error(place));
    }
    cursor.Skip(length);
  }
  if (!opens.empty()) return fail(forms[opens.back()].place, "this `(` is never closed");
  root_ = Form{.items = Keep(forms), .file = file};
}

std::span<const Form> Document::Keep(std::span<const Form> items) {
  constexpr size_t kBlockSize = 1024;
  if (blocks_.empty() || blocks_.back().capacity() - blocks_.back().size() < items.size()) {
    blocks_.emplace_back().reserve(std::max(kBlockSize, items.size()));
  }
  std::vector<Form>& block = blocks_.back();
  block.insert(block.end(), items.begin(), items.end());
  return std::span(block).last(items.size());
}

std::string LegalName(std::string_view word) {
  if (IsReservedWord(word)) return std::string(word) + "_";
  return (word.empty() || IsDigit(word.front()) ? "_" : "") + std::string(word);
}

std::string UnusedName(std::string_view word, NameSet& used) {
  std::string name = LegalName(word);
  while (!used.insert(name).second && name.size() <= kMaxNameBytes) name += '_';
  return name;
}

}  // namespace surefoot::pddl
