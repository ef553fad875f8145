#include "planner/formats/pddl/definition.h"

#include <algorithm>
#include <array>
#include <utility>

namespace surefoot::pddl {
namespace {

constexpr auto kDomainSections = std::to_array<std::string_view>(
    {":requirements", ":types", ":constants", ":predicates", ":functions", ":action", ":derived"});
constexpr auto kProblemSections = std::to_array<std::string_view>(
    {":domain", ":requirements", ":objects", ":init", ":goal", ":metric", ":length"});

constexpr auto kUnsupportedSections = std::to_array<std::pair<std::string_view, std::string_view>>({
    {":durative-action", "durative actions"},
    {":axiom", "axioms in the form of PDDL 1.2"},
    {":process", "processes"},
    {":event", "events"},
    {":constraints", "trajectory constraints"},
    {":constraint", "state constraints"},
    {":task", "task networks"},
    {":method", "task networks"},
    {":htn", "task networks"},
});

// A requirement only permits some syntax, so one that is not supported is refused where it is used.
constexpr auto kRequirements = std::to_array<std::string_view>({
    ":strips",
    ":typing",
    ":negative-preconditions",
    ":disjunctive-preconditions",
    ":equality",
    ":existential-preconditions",
    ":universal-preconditions",
    ":quantified-preconditions",
    ":conditional-effects",
    ":adl",
    ":action-costs",
    ":fluents",
    ":numeric-fluents",
    ":object-fluents",
    ":durative-actions",
    ":duration-inequalities",
    ":continuous-effects",
    ":derived-predicates",
    ":domain-axioms",
    ":timed-initial-literals",
    ":preferences",
    ":goal-utilities",
    ":constraints",
    ":time",
    ":non-deterministic",
    ":probabilistic-effects",
    ":hierarchy",
});

void CheckRequirements(const Form& section, Errors& errors) {
  for (const Form& flag : section.rest()) {
    if (std::ranges::count(kRequirements, flag.word) > 0) continue;
    errors.Report(flag, "the requirement " + Quoted(flag.word) + " is not supported",
                  DidYouMean(errors.speller().Closest(flag.word, kRequirements)));
  }
}

void CheckSections(const Definition& definition, File file, Errors& errors) {
  using Keywords = std::span<const std::string_view>;
  const Keywords known =
      file == File::kDomain ? Keywords(kDomainSections) : Keywords(kProblemSections);
  NameSet seen;
  for (const Form& section : definition.sections) {
    const std::string_view keyword = section.head();
    const auto* const unsupported = std::ranges::find(kUnsupportedSections, keyword,
                                                      [](const auto& pair) { return pair.first; });
    if (unsupported != kUnsupportedSections.end()) {
      errors.Unsupported(section, unsupported->second);
    } else if (!keyword.starts_with(':')) {
      errors.Report(
          section, "expected a section such as " + Quoted("(" + std::string(known[3]) + " …)"),
          section.is_list() ? "look for an extra `)` before this"
                            : "look for an extra `)` before this, or begin a comment with `;`");
    } else if (std::ranges::count(known, keyword) == 0) {
      errors.Report(section, "unknown section " + Quoted(keyword),
                    DidYouMean(errors.speller().Closest(keyword, known)));
    } else if (keyword != ":action" && keyword != ":derived" && !seen.emplace(keyword).second) {
      errors.Report(section, Quoted(keyword) + " is given twice", "join the two");
    } else if (keyword == ":requirements") {
      CheckRequirements(section, errors);
    }
  }
}

}  // namespace

const Form* Definition::Find(std::string_view keyword) const {
  const auto found = std::ranges::find(sections, keyword, &Form::head);
  return found == sections.end() ? nullptr : &*found;
}

std::span<const Form> Definition::ItemsOf(std::string_view keyword) const {
  const Form* const section = Find(keyword);
  return section == nullptr ? std::span<const Form>() : section->rest();
}

std::optional<Definition> ReadDefinition(const Document& document, File file, Errors& errors) {
  if (document.root() == nullptr) return std::nullopt;
  std::span<const Form> forms = document.root()->items;
  // The earliest competitions' files were Lisp programs.
  if (!forms.empty() && forms[0].head() == "in-package") forms = forms.subspan(1);
  const std::string kind = file == File::kDomain ? "domain" : "problem";
  const std::string outline = "expected `(define (" + kind + " name) …)`";
  if (forms.empty() || forms[0].head() != "define" || forms[0].rest().empty()) {
    errors.Report(forms.empty() ? *document.root() : forms[0], outline);
    return std::nullopt;
  }
  const Form& title = forms[0].rest()[0];
  if (title.head() != kind || title.rest().size() != 1 || title.rest()[0].is_list()) {
    const bool swapped = title.head() == (file == File::kDomain ? "problem" : "domain");
    errors.Report(title, outline, swapped ? "give the domain first, and then the problem" : "");
    return std::nullopt;
  }
  if (forms.size() > 1) {
    errors.Report(forms[1], "this comes after the end of the " + kind,
                  "look for an extra `)` before it");
  }
  const Definition definition = {&title.rest()[0], forms[0].rest().subspan(1)};
  CheckSections(definition, file, errors);
  return definition;
}

}  // namespace surefoot::pddl
