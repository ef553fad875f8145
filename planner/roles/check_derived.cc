#include "planner/roles/check_derived.h"

#include <algorithm>
#include <deque>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "planner/base/components.h"
#include "planner/expressions/checker.h"
#include "planner/expressions/limits.h"
#include "planner/expressions/parser.h"
#include "planner/expressions/reads.h"
#include "planner/roles/check_vocabulary.h"
#include "planner/roles/work.h"

namespace surefoot {
namespace {

// Past this many operations, looking an entry up is quicker than evaluating it again.
constexpr double kMostInlineWork = 64;
constexpr size_t kMostNamesInCycle = 12;

// How a part of a value bears on the whole.
enum class Polarity : uint8_t {
  kPositive,  // The truer the part, the truer the whole.
  kNegative,
  kMixed,
};

Polarity PolarityOfOperand(Op op, size_t operand, Polarity whole) {
  if (op == Op::kNot && whole != Polarity::kMixed) {
    return whole == Polarity::kPositive ? Polarity::kNegative : Polarity::kPositive;
  }
  const bool keeps_it = op == Op::kAnd || op == Op::kOr || op == Op::kAll || op == Op::kAny ||
                        (op == Op::kConditional && operand > 0);
  return keeps_it ? whole : Polarity::kMixed;
}

int WrittenOutDepth(const Expression& node, int stratum) {
  int below = node.op == Op::kDerived && node.fact->stratum < stratum ? node.fact->depth : 0;
  for (const Expression& operand : node.operands) {
    below = std::max(below, WrittenOutDepth(operand, stratum));
  }
  return below + 1;
}

std::optional<double> InlineWork(const Expression& value) {
  bool is_plain = true;
  ForEachNode(value, [&](const Expression& node) {
    is_plain &= !IsQuantifier(node.op) && (node.op != Op::kDerived || node.fact->inline_work);
  });
  const double work = WorkOutsideQuantifiers(value);
  return is_plain && work <= kMostInlineWork ? std::optional(work) : std::nullopt;
}

// A fact's type follows from those of the facts that it reads, so it checks them stratum by
// stratum.
class DerivedChecker {
 public:
  DerivedChecker(Role& role, NameSet& refused, Speller& speller, DiagnosticList& diagnostics)
      : role_(role),
        vocabulary_(role.vocabulary),
        refused_(refused),
        speller_(speller),
        diagnostics_(diagnostics),
        checker_(role.vocabulary, role.objects) {
    for (const std::string& name : refused) checker_.Forgive(name);
  }

  void Check(const v1::Role& definition) {
    for (int i = 0; i < definition.derived_size(); ++i) {
      Declare(definition.derived(i), ItemPath("derived", i));
    }
    for (Draft& draft : drafts_) Parse(draft);
    int stratum = 0;
    for (const std::vector<int>& members : StrongComponents(uses_)) {
      CheckStratum(members, stratum++);
    }
  }

 private:
  struct Draft {
    const v1::DerivedFact* message;
    std::string path;
    DerivedFact* fact;
    std::optional<Syntax> syntax;  // Absent after a mistake.
  };

  void Declare(const v1::DerivedFact& message, const std::string& path) {
    const std::string& name = message.name();
    if (!diagnostics_.CheckName(path + ".name", "a derived fact", name, NameKind::kIdentifier)) {
      return;
    }
    if (vocabulary_.HasValueNamed(name)) {
      diagnostics_.Add(path + ".name",
                       Quoted(name) + " is already a " +
                           (vocabulary_.variable_ids.contains(name) ? "variable" : "derived fact"),
                       "rename or remove one");
      return;
    }
    auto fact = std::make_shared<DerivedFact>(DerivedFact{.name = name});
    positions_.emplace(name, drafts_.size());
    drafts_.push_back({&message, path, fact.get()});
    vocabulary_.derived_by_name.emplace(name, fact.get());
    vocabulary_.derived.push_back(std::move(fact));
  }

  void Parse(Draft& draft) {
    const std::string& text = draft.message->value();
    auto parameters = CheckParameters(draft.message->parameters(), draft.path + ".parameters",
                                      vocabulary_, speller_, diagnostics_);
    if (Trim(text).empty()) {
      diagnostics_.Add(draft.path + ".value", Quoted(draft.fact->name) + " has no value",
                       "give it a `value`");
    } else if (parameters &&
               std::ranges::count(*parameters, kNoObjectType, &Parameter::type) == 0) {
      draft.fact->parameters = *std::move(parameters);
      Mistakes mistakes;
      draft.syntax = ParseExpression(text, mistakes);
      diagnostics_.AddAll(draft.path + ".value", text, mistakes);
    }
    std::vector<int> used;
    if (draft.syntax) {
      CollectUses(*draft.syntax, used);
    } else {
      Refuse(draft);
    }
    SortUnique(used);
    uses_.Append(used);
  }

  void CollectUses(const Syntax& node, std::vector<int>& used) const {
    if (node.op == Op::kVariable) {
      const auto found = positions_.find(node.name.text);
      if (found != positions_.end()) used.push_back(found->second);
    }
    for (const Syntax& operand : node.operands) CollectUses(operand, used);
  }

  void Refuse(const Draft& draft) {
    refused_.insert(draft.fact->name);
    checker_.Forgive(draft.fact->name);
  }

  void CheckStratum(const std::vector<int>& members, int stratum) {
    const bool recursive =
        members.size() > 1 || std::ranges::binary_search(uses_[members[0]], members[0]);
    for (const int member : members) {
      drafts_[member].fact->stratum = stratum;
      drafts_[member].fact->recursive = recursive;
    }
    // One mistake in a cycle is enough, as the others would name the same cycle.
    const bool is_sound = std::ranges::all_of(members, [&](int member) {
      const Draft& draft = drafts_[member];
      return draft.syntax && !diagnostics_.full() && (!recursive || CheckRecursion(member)) &&
             CheckValue(draft);
    });
    if (is_sound && Summarize(members)) return;
    for (const int member : members) Refuse(drafts_[member]);
  }

  bool CheckValue(const Draft& draft) {
    DerivedFact& fact = *draft.fact;
    const std::string& text = draft.message->value();
    std::optional<Expression> value = checker_.AnyValue(*draft.syntax, text, fact.parameters);
    diagnostics_.AddAll(draft.path + ".value", text, checker_.mistakes());
    if (!value) return false;
    // In `at == home`, nothing would tell a fact `home` from an object `home`.
    const ObjectTable& objects = role_.objects;
    if (value->object_type != kNoObjectType && fact.parameters.empty() &&
        objects.Has(objects.RootOf(value->object_type), objects.Find(fact.name))) {
      diagnostics_.Add(draft.path + ".name",
                       Quoted(fact.name) + " names both an object and a fact that gives one",
                       "rename one");
      return false;
    }
    fact.value = *std::move(value);
    return true;
  }

  // Recursion has one meaning only if no fact of the cycle gets falser as another gets truer. The
  // operators that allow this take and give bools, so each fact of a sound cycle is a bool.
  bool CheckRecursion(int member) {
    Mistakes mistakes;
    CheckPolarity(*drafts_[member].syntax, Polarity::kPositive, member, mistakes);
    diagnostics_.AddAll(drafts_[member].path + ".value", drafts_[member].message->value(),
                        mistakes);
    return mistakes.empty();
  }

  void CheckPolarity(const Syntax& node, Polarity polarity, int member, Mistakes& mistakes) const {
    for (size_t i = 0; i < node.operands.size() && mistakes.empty(); ++i) {
      CheckPolarity(node.operands[i], PolarityOfOperand(node.op, i, polarity), member, mistakes);
    }
    if (node.op != Op::kVariable || polarity == Polarity::kPositive || !mistakes.empty()) return;
    const DerivedFact& fact = *drafts_[member].fact;
    const DerivedFact* const used = vocabulary_.FindDerived(node.name.text);
    if (used == nullptr || !used->recursive || used->stratum != fact.stratum) return;
    const std::string way = absl::StrJoin(Path(positions_.at(used->name), member), " → ");
    if (polarity == Polarity::kNegative) {
      mistakes.push_back({node.span,
                          absl::StrCat(Quoted(fact.name),
                                       " depends on its own negation: ", fact.name, " → not ", way),
                          "no value follows from that; make one of them a variable"});
    } else {
      mistakes.push_back(
          {node.span,
           absl::StrCat(Quoted(fact.name), " is computed from itself: ", fact.name, " → ", way),
           "only a bool may be recursive, and only through `and`, `or`, `all`, "
           "`any` and the branches of `? :`"});
    }
  }

  // The names on a shortest way from one fact to another that it depends on, with both ends.
  std::vector<std::string> Path(int from, int to) const {
    std::vector<int> previous(drafts_.size(), kNone);
    previous[from] = from;
    for (std::deque<int> queue = {from}; previous[to] == kNone; queue.pop_front()) {
      for (const int next : uses_[queue.front()]) {
        if (previous[next] != kNone) continue;
        previous[next] = queue.front();
        queue.push_back(next);
      }
    }
    std::vector<std::string> names = {drafts_[to].fact->name};
    for (int at = to; at != from; at = previous[at])
      names.push_back(drafts_[previous[at]].fact->name);
    std::ranges::reverse(names);
    if (names.size() > kMostNamesInCycle) {
      names.erase(names.begin() + kMostNamesInCycle - 1, names.end() - 1);
      names[kMostNamesInCycle - 2] = "…";
    }
    return names;
  }

  // Fills in what the facts of one stratum share. False if that passes a limit.
  bool Summarize(const std::vector<int>& members) {
    std::vector<VariableId> reads;
    int depth = 0;
    for (const int member : members) {
      const DerivedFact& fact = *drafts_[member].fact;
      const std::vector<VariableId> own = VariablesRead(fact.value);
      reads.insert(reads.end(), own.begin(), own.end());
      depth = std::max(depth, WrittenOutDepth(fact.value, fact.stratum));
    }
    SortUnique(reads);
    const Draft& first = drafts_[members[0]];
    if (depth > kMaxExpressionDepth) {
      diagnostics_.Add(
          first.path + ".value",
          absl::StrCat("with the facts that it reads written out, ", Quoted(first.fact->name),
                       " is over ", kMaxExpressionDepth, " deep"));
      return false;
    }
    links_ += members.size() * reads.size();
    if (links_ > kMaxDerivedLinks) {
      diagnostics_.Add(first.path + ".value", absl::StrCat("derived facts read variables in over ",
                                                           kMaxDerivedLinks, " ways"));
      return false;
    }
    for (const int member : members) {
      DerivedFact& fact = *drafts_[member].fact;
      fact.reads = reads;
      fact.depth = depth;
      if (!fact.recursive) fact.inline_work = InlineWork(fact.value);
    }
    return true;
  }

  Role& role_;
  Vocabulary& vocabulary_;
  NameSet& refused_;
  Speller& speller_;
  DiagnosticList& diagnostics_;
  Checker checker_;
  std::vector<Draft> drafts_;
  NameMap<int> positions_;  // In `drafts_`.
  Lists<int> uses_;         // By draft: those that its value names, in ascending order.
  size_t links_ = 0;
};

}  // namespace

void CheckDerived(const v1::Role& definition, Role& role, NameSet& refused, Speller& speller,
                  DiagnosticList& diagnostics) {
  if (definition.derived().empty()) return;
  DerivedChecker(role, refused, speller, diagnostics).Check(definition);
}

}  // namespace surefoot
