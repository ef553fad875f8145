#include "planner/roles/check_role.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "absl/strings/str_cat.h"
#include "planner/base/times.h"
#include "planner/expressions/checker.h"
#include "planner/expressions/limits.h"
#include "planner/expressions/reads.h"
#include "planner/expressions/scalar.h"
#include "planner/roles/check_derived.h"
#include "planner/roles/check_vocabulary.h"
#include "planner/roles/link_invariants.h"
#include "planner/roles/open_invariants.h"
#include "planner/roles/work.h"

namespace surefoot {
namespace {

using GoalMessages = google::protobuf::RepeatedPtrField<v1::Goal>;

constexpr int64_t kMaxActionDays = 365;
constexpr int64_t kMaxRetentionDays = 36'500;

// `what` names it in the mistake, as "a timeout" would.
absl::Duration CheckDuration(const google::protobuf::Duration& message, const std::string& path,
                             const char* what, int64_t most_days, DiagnosticList& diagnostics) {
  const absl::Duration duration = ReadDuration(message);
  if (duration <= absl::ZeroDuration() || duration > absl::Hours(24 * most_days)) {
    diagnostics.Add(path,
                    absl::StrCat(what, " must be above zero and at most ", most_days, " days"));
  }
  return duration;
}

// Whether two assignments of one action plainly name an entry in common.
bool AlwaysMeet(const Assignment& a, const Assignment& b) {
  const auto is_whole_variable = [](const Assignment& one) {
    return !one.condition && one.for_each.size() == one.target.operands.size();
  };
  if (a.target.index != b.target.index) return false;
  return is_whole_variable(a) || is_whole_variable(b) ||
         (a.target == b.target && a.for_each.empty() && b.for_each.empty());
}

// The value of a number, if it is only arithmetic on constants.
std::optional<Scalar> ConstantNumber(const Expression& node) {
  if (node.op == Op::kConstant) return Scalar::Of(node.constant);
  if (node.op == Op::kVariable || node.op == Op::kDerived || node.op == Op::kConditional ||
      node.op == Op::kSum) {
    return std::nullopt;
  }
  std::optional<Scalar> result;
  for (const Expression& operand : node.operands) {
    const std::optional<Scalar> next = ConstantNumber(operand);
    if (!next) return std::nullopt;
    if (node.operands.size() == 1) return Calculate(node.op, *next);
    result = result ? Calculate(node.op, *result, *next) : *next;
  }
  return result;
}

// Checks everything that holds expressions.
class RoleChecker {
 public:
  RoleChecker(const Vocabulary& vocabulary, const ObjectTable& objects, Speller& speller,
              DiagnosticList& diagnostics)
      : vocabulary_(vocabulary),
        objects_(objects),
        speller_(speller),
        diagnostics_(diagnostics),
        checker_(vocabulary, objects) {}

  void Forgive(std::string_view name) { checker_.Forgive(name); }

  double most_work() const { return most_work_; }

  std::vector<Goal> Goals(const GoalMessages& messages) {
    std::vector<Goal> goals;
    for (int i = 0; i < messages.size() && !diagnostics_.full(); ++i) {
      goals.push_back(OneGoal(messages[i], ItemPath("goals", i)));
      goals.back().position = i;
    }
    RefuseNamesOfGroundGoals(goals);
    LimitWork(WorkOf(goals, objects_), "goals", "the goals");
    return goals;
  }

  // After the goals.
  void Actions(const v1::Role& definition, Role& role) {
    role.actions.reserve(definition.actions_size());
    for (int i = 0; i < definition.actions_size() && !diagnostics_.full(); ++i) {
      const v1::Action& message = definition.actions(i);
      const std::string path = ItemPath("actions", i);
      if (diagnostics_.CheckName(path + ".name", "an action", message.name(), NameKind::kLabel) &&
          !role.action_ids.try_emplace(message.name(), i).second) {
        diagnostics_.Add(path + ".name", "there are two actions named " + Quoted(message.name()),
                         "rename or remove one");
      }
      role.actions.push_back(OneAction(message, path, role.goals));
    }
  }

  void Invariants(const v1::Role& definition, Role& role) {
    std::vector<Expression>& invariants = role.invariants;
    InvariantOpener opener;
    double work = 0;
    for (int i = 0; i < definition.invariants_size() && !diagnostics_.full(); ++i) {
      const std::string& text = definition.invariants(i);
      std::optional<Expression> condition = checker_.Condition(text);
      diagnostics_.AddAll(ItemPath("invariants", i), text, checker_.mistakes());
      if (!condition) continue;
      if (!opener.Open(*condition)) {
        diagnostics_.Add(ItemPath("invariants", i),
                         "with its derived facts written out, this invariant is too large");
        break;
      }
      work += WorkOf(*condition, objects_);
      if (condition->op == Op::kAnd) {
        std::ranges::move(condition->operands, std::back_inserter(invariants));
      } else {
        invariants.push_back(*std::move(condition));
      }
    }
    LimitWork(work, "invariants", "the invariants");
    role.facts_in_invariants.assign(opener.opened().begin(), opener.opened().end());
  }

  std::optional<Expression> Finish(const std::string& text) {
    if (Trim(text).empty()) return std::nullopt;
    std::optional<Expression> condition = checker_.Condition(text);
    diagnostics_.AddAll("finish", text, checker_.mistakes());
    if (condition) LimitWork(WorkOf(*condition, objects_), "finish", "`finish`");
    return condition;
  }

 private:
  void LimitWork(double work, const std::string& path, const char* what) {
    most_work_ = std::max(most_work_, work);
    if (const std::string fault = WorkFault(work); !fault.empty()) {
      diagnostics_.Add(path, absl::StrCat(what, " ", fault),
                       "nest fewer quantifiers, or use narrower types");
    }
  }

  Goal OneGoal(const v1::Goal& message, const std::string& path) {
    Goal goal = {.name = message.name()};
    const auto [reads, is_new] = goal_reads_.try_emplace(goal.name);
    if (diagnostics_.CheckName(path + ".name", "a goal", goal.name, NameKind::kLabel) && !is_new) {
      diagnostics_.Add(path + ".name", "there are two goals named " + Quoted(goal.name),
                       "rename or remove one");
    }
    if (!v1::Priority_IsValid(message.priority())) {
      diagnostics_.Add(path + ".priority", absl::StrCat("unknown priority ", message.priority()));
    } else if (message.priority() != v1::PRIORITY_UNSPECIFIED) {
      goal.priority = static_cast<Priority>(message.priority() - v1::PRIORITY_CRITICAL);
    }
    if (Trim(message.condition()).empty()) {
      diagnostics_.Add(path + ".condition", "the goal " + Quoted(goal.name) + " has no condition",
                       "give it a `condition`");
      return goal;
    }
    if (!Parameters(message.each(), path + ".each", goal.each)) return goal;
    if (!Trim(message.when()).empty()) {
      goal.when = checker_.Condition(message.when(), goal.each);
      diagnostics_.AddAll(path + ".when", message.when(), checker_.mistakes());
    }
    if (!Trim(message.utility()).empty()) {
      goal.utility = checker_.Number(message.utility(), goal.each);
      diagnostics_.AddAll(path + ".utility", message.utility(), checker_.mistakes());
    }
    std::optional<Expression> condition = checker_.Condition(message.condition(), goal.each);
    diagnostics_.AddAll(path + ".condition", message.condition(), checker_.mistakes());
    if (!condition) return goal;

    if (is_new) reads->second = VariablesRead(*condition);
    goal.condition = *std::move(condition);
    return goal;
  }

  // Verdicts and the instance's memory go by name.
  void RefuseNamesOfGroundGoals(const std::vector<Goal>& goals) {
    NameSet with_each;
    for (const Goal& goal : goals) {
      if (!goal.each.empty()) with_each.insert(goal.name);
    }
    for (const Goal& goal : goals) {
      const std::string_view name = goal.name;
      for (size_t end = name.find('('); end != std::string::npos; end = name.find('(', end + 1)) {
        if (!with_each.contains(name.substr(0, end))) continue;
        diagnostics_.Add(ItemPath("goals", goal.position) + ".name",
                         absl::StrCat(Quoted(name), " is named like the goals that ",
                                      Quoted(name.substr(0, end)), " makes for its objects"),
                         "rename one");
      }
    }
  }

  Action OneAction(const v1::Action& message, const std::string& path,
                   const std::vector<Goal>& goals) {
    Action action = {.name = message.name(),
                     .idempotent = message.idempotent(),
                     .interruptible = message.interruptible()};
    Timing(message, path, action);
    if (!Parameters(message.parameters(), path + ".parameters", action.parameters)) return action;
    if (!Trim(message.precondition()).empty()) {
      action.precondition = checker_.Condition(message.precondition(), action.parameters);
      diagnostics_.AddAll(path + ".precondition", message.precondition(), checker_.mistakes());
    }
    std::optional<std::vector<Assignment>> postcondition(std::in_place);
    if (!Trim(message.postcondition()).empty()) {
      postcondition = checker_.Postcondition(message.postcondition(), action.parameters);
      diagnostics_.AddAll(path + ".postcondition", message.postcondition(), checker_.mistakes());
    }
    bool is_sound = postcondition.has_value();
    if (postcondition) action.postcondition = *std::move(postcondition);
    is_sound &= Entries(message.observes(), path + ".observes", action, action.observes);
    is_sound &= Entries(message.forgets(), path + ".forgets", action, action.forgets);
    Fulfills(message, path, is_sound, goals, action);
    Cost(message, path, action);
    LimitWork(WorkOf(action, objects_), path, "this action");
    return action;
  }

  // False if there are too many to go on with.
  bool Parameters(const google::protobuf::RepeatedPtrField<v1::Parameter>& messages,
                  const std::string& path, std::vector<Parameter>& parameters) {
    auto checked = CheckParameters(messages, path, vocabulary_, speller_, diagnostics_);
    if (!checked) return false;
    parameters = *std::move(checked);
    return true;
  }

  void Cost(const v1::Action& message, const std::string& path, Action& action) {
    action.cost = {.type = Type::kInt, .constant = Value::Int(1)};
    if (Trim(message.cost()).empty()) return;
    std::optional<Expression> cost = checker_.Number(message.cost(), action.parameters);
    diagnostics_.AddAll(path + ".cost", message.cost(), checker_.mistakes());
    if (!cost) return;
    const std::optional<Scalar> constant = ConstantNumber(*cost);
    if (constant && !constant->known()) {
      diagnostics_.Add(path + ".cost", "this cost overflows or divides by zero");
    } else if (constant && constant->as_number() < 0) {
      diagnostics_.Add(path + ".cost", "a cost cannot be negative", "0 makes an action free");
    }
    action.cost = *std::move(cost);
  }

  // Adds to `list`, which is one of the action's own. Returns whether there was no mistake.
  bool Entries(const google::protobuf::RepeatedPtrField<std::string>& texts,
               const std::string& path, const Action& action, std::vector<Assignment>& list) {
    if (texts.size() > kMaxListedEntries) {
      diagnostics_.Add(path, absl::StrCat("over ", kMaxListedEntries, " names are listed"));
      return false;
    }
    for (int i = 0; i < texts.size(); ++i) {
      std::optional<Assignment> entries = checker_.Entries(texts[i], action.parameters);
      diagnostics_.AddAll(ItemPath(path, i), texts[i], checker_.mistakes());
      if (!entries) continue;
      const auto is_in = [&](const std::vector<Assignment>& others) {
        return std::ranges::any_of(others, [&](auto& one) { return AlwaysMeet(one, *entries); });
      };
      if (is_in(list)) {
        diagnostics_.Add(ItemPath(path, i), Quoted(texts[i]) + " is listed twice", "remove one");
      } else if (is_in(action.postcondition) || is_in(action.observes)) {
        diagnostics_.Add(
            ItemPath(path, i),
            absl::StrCat(Quoted(texts[i]), " is also ",
                         is_in(action.observes) ? "observed" : "assigned", " by this action"),
            "an action assigns a variable, observes it or forgets it, but only one");
      } else {
        list.push_back(*std::move(entries));
      }
    }
    return std::ssize(list) == texts.size();
  }

  void Timing(const v1::Action& message, const std::string& path, Action& action) {
    const auto check = [&](const google::protobuf::Duration& given, const char* key,
                           const char* what) {
      return CheckDuration(given, path + "." + key, what, kMaxActionDays, diagnostics_);
    };
    if (message.has_timeout()) action.timeout = check(message.timeout(), "timeout", "a timeout");
    if (message.has_within()) action.within = check(message.within(), "within", "`within`");
    if (message.has_backoff()) action.backoff = check(message.backoff(), "backoff", "a backoff");
    if (message.has_cooldown()) {
      action.cooldown = check(message.cooldown(), "cooldown", "a cooldown");
    }
    if (message.max_attempts() < 0) {
      diagnostics_.Add(path + ".max_attempts", "`max_attempts` cannot be negative");
    }
    action.max_attempts = std::max(1, message.max_attempts());
  }

  // `is_sound` says that there was no mistake in what the action assigns.
  void Fulfills(const v1::Action& message, const std::string& path, bool is_sound,
                const std::vector<Goal>& goals, Action& action) {
    if (message.fulfills().empty()) return;
    const std::vector<VariableId> assigned = VariablesChanged(action);
    NameSet seen;
    for (int i = 0; i < message.fulfills_size(); ++i) {
      const std::string& name = message.fulfills(i);
      const std::string place = ItemPath(path + ".fulfills", i);
      const auto reads = goal_reads_.find(name);
      if (reads == goal_reads_.end()) {
        const std::string_view closest = speller_.Closest(name, goals, &Goal::name);
        diagnostics_.Add(place, "unknown goal " + Quoted(name),
                         closest.empty() ? "declare it under `goals`" : DidYouMean(closest));
      } else if (!seen.insert(name).second) {
        diagnostics_.Add(place, Quoted(name) + " is listed twice", "remove one");
      } else if (is_sound && reads->second && !Overlap(assigned, *reads->second)) {
        diagnostics_.Add(place,
                         absl::StrCat(Quoted(action.name), " fulfills ", Quoted(name),
                                      ", but assigns nothing that this goal reads"),
                         reads->second->empty()
                             ? "remove it from `fulfills`"
                             : "assign " +
                                   Quoted(vocabulary_.variables[reads->second->front()].name) +
                                   " in the postcondition, or remove the goal from `fulfills`");
      }
      action.fulfills.push_back(name);
    }
  }

  // Of two sorted lists.
  static bool Overlap(const std::vector<VariableId>& a, const std::vector<VariableId>& b) {
    if (a.size() > b.size()) return Overlap(b, a);
    return std::ranges::any_of(a, [&](VariableId id) { return std::ranges::binary_search(b, id); });
  }

  const Vocabulary& vocabulary_;
  const ObjectTable& objects_;
  Speller& speller_;
  DiagnosticList& diagnostics_;
  Checker checker_;
  double most_work_ = 0;
  NameMap<std::optional<std::vector<VariableId>>> goal_reads_;  // Absent after a mistake.
};

}  // namespace

CheckedRole CheckRole(const v1::Role& definition) {
  DiagnosticList diagnostics;
  if (definition.ByteSizeLong() > kMaxRoleBytes) {
    diagnostics.Add("", absl::StrCat("the role is larger than ", kMaxRoleBytes >> 20, " MiB"));
    return {nullptr, std::move(diagnostics).Take()};
  }
  auto role = std::make_shared<Role>();
  role->name = definition.name();
  diagnostics.CheckName("name", "a role", role->name, NameKind::kLabel);
  Speller speller;
  if (auto refused = CheckVocabulary(definition, *role, speller, diagnostics)) {
    CheckDerived(definition, *role, *refused, speller, diagnostics);
    RoleChecker checker(role->vocabulary, role->objects, speller, diagnostics);
    for (const std::string& name : *refused) checker.Forgive(name);
    role->goals = checker.Goals(definition.goals());
    checker.Actions(definition, *role);
    checker.Invariants(definition, *role);
    role->finish = checker.Finish(definition.finish());
    role->evaluation_work = checker.most_work() + DerivationWork(role->vocabulary, role->objects);
    LinkInvariants(*role, diagnostics);
  }
  if (definition.has_retention()) {
    role->retention = CheckDuration(definition.retention(), "retention", "the retention time",
                                    kMaxRetentionDays, diagnostics);
  }
  if (!diagnostics.empty()) return {nullptr, std::move(diagnostics).Take()};
  return {std::move(role), {}};
}

CheckedGoals CheckGoals(const GoalMessages& goals, const Vocabulary& vocabulary,
                        const ObjectTable& objects) {
  DiagnosticList diagnostics;
  Speller speller;
  std::vector<Goal> checked = RoleChecker(vocabulary, objects, speller, diagnostics).Goals(goals);
  return {std::move(checked), std::move(diagnostics).Take()};
}

}  // namespace surefoot
