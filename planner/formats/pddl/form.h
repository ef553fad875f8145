// PDDL text as nested lists, and the mistakes found in them.

#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "planner/expressions/spelling.h"
#include "planner/formats/source.h"

namespace surefoot::pddl {

inline constexpr size_t kMaxDepth = 200;
inline constexpr size_t kMaxForms = 4'000'000;

enum class File : uint8_t { kDomain, kProblem };

// A word, in lower case, or a list in parentheses.
struct Form {
  std::string_view word;  // Empty for a list.
  std::span<const Form> items;
  Place place;
  File file = File::kDomain;

  bool is_list() const { return word.empty(); }
  // The word that a list begins with, or empty.
  std::string_view head() const { return items.empty() ? std::string_view() : items[0].word; }
  std::span<const Form> rest() const { return items.empty() ? items : items.subspan(1); }
  std::optional<double> number() const;
};

// Gathers the mistakes in a domain and a problem.
class Errors {
 public:
  bool empty() const { return domain_.empty() && problem_.empty(); }
  Speller& speller() { return speller_; }

  // A list is reported at its first word.
  void Report(const Form& form, std::string message, std::string hint = "");
  void Report(File file, v1::Diagnostic diagnostic);
  // For a form of the problem.
  void Warn(const Form& form, std::string message, std::string hint = "");
  // "`what` are not supported".
  void Unsupported(const Form& form, std::string_view what, std::string hint = "");
  // Whether the list has this many items after its first word. Reports it if not.
  bool HasOperands(const Form& list, size_t count);

  // A role repeats some text that PDDL writes once, such as the condition of a `when`. Counts
  // those bytes, and returns whether they are still within the limit. Reports it if not.
  bool Repeat(const Form& form, size_t bytes);

  Diagnostics Take(File file, std::string_view filename);
  Diagnostics TakeWarnings(std::string_view filename);

 private:
  DiagnosticList domain_;
  DiagnosticList problem_;
  DiagnosticList warnings_;
  Speller speller_;
  size_t repeated_bytes_ = 0;
};

// Owns the forms of one file.
class Document {
 public:
  Document(std::string_view text, File file, Errors& errors);
  Document(const Document&) = delete;
  Document& operator=(const Document&) = delete;

  // A list of all that is at the top level; null if the text could not be read.
  const Form* root() const { return root_ ? &*root_ : nullptr; }

 private:
  void Parse(File file, Errors& errors);
  std::span<const Form> Keep(std::span<const Form> items);

  std::string text_;
  std::vector<std::vector<Form>> blocks_;  // Each is reserved once, so its forms never move.
  std::optional<Form> root_;
};

// `word`, changed only if a role could not use it as a name.
std::string LegalName(std::string_view word);
// A legal name for `word` that is not yet among `used`, to which it is added.
std::string UnusedName(std::string_view word, NameSet& used);

}  // namespace surefoot::pddl
