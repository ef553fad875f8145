#include "planner/compile/determinize/plain_role.h"

#include <algorithm>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "planner/base/error.h"
#include "planner/compile/determinize/candidates.h"
#include "planner/semantics/goals.h"

namespace surefoot::search {
namespace {

constexpr size_t kMostPlainRoles = 6;
// The variants of all actions together may copy about this much of the role.
constexpr size_t kMostVariantBytes = size_t{32} << 20;

using Assumed = PlainRole::Assumed;

Expression Operation(Op op, Type type, std::vector<Expression> operands) {
  return {.op = op, .type = type, .operands = std::move(operands)};
}

Expression Junction(Op op, std::vector<Expression> operands) {
  if (operands.size() == 1) return std::move(operands[0]);
  if (operands.empty()) return {.constant = Value::Bool(op == Op::kAnd)};
  return Operation(op, Type::kBool, std::move(operands));
}

Expression IsUnknown(const Expression& target) {
  return Operation(Op::kNot, Type::kBool, {Operation(Op::kKnown, Type::kBool, {target})});
}

// Whether any of the entries is unknown.
Expression AnyUnknown(const Assignment& entries) {
  Expression condition = IsUnknown(entries.target);
  for (size_t level = entries.for_each.size(); level-- > 0;) {
    condition = Operation(Op::kAny, Type::kBool, {condition});
    condition.index = entries.for_each[level];
    condition.constant = Value::String(entries.for_each_names[level]);
  }
  return condition;
}

Expression BoundObject(size_t index, ObjectTypeId type) {
  return {.op = Op::kBound,
          .type = Type::kString,
          .index = static_cast<int>(index),
          .object_type = type};
}

// Which of its values each observation takes in each variant. If all the combinations are more
// than `most`, they vary one at a time.
std::vector<std::vector<size_t>> Combinations(std::span<const size_t> counts, size_t most,
                                              bool& complete) {
  double all = 1;
  for (const size_t count : counts) all *= static_cast<double>(count);
  complete = all <= static_cast<double>(most);
  if (all == 0) return {};
  std::vector<std::vector<size_t>> combinations = {std::vector<size_t>(counts.size())};
  for (size_t place = 0; place < counts.size(); ++place) {
    const size_t bases = complete ? combinations.size() : 1;
    for (size_t value = 1; value < counts[place]; ++value) {
      for (size_t base = 0; base < bases && combinations.size() < most; ++base) {
        std::vector<size_t> next = combinations[base];
        next[place] = value;
        combinations.push_back(std::move(next));
      }
    }
  }
  return combinations;
}

class Determinizer {
 public:
  Determinizer(const World& original, const Determinization& wanted)
      : world_(original),
        wanted_(wanted),
        finder_(original, wanted.goals ? *wanted.goals : original.role().goals),
        assumed_(original.role().vocabulary.variables.size(), Assumed::kNever) {}

  absl::StatusOr<std::shared_ptr<const PlainRole>> Build() && {
    auto role = std::make_shared<Role>(world_.role());
    std::vector<Action> originals = std::move(role->actions);
    AddSurcharges(originals);
    size_t observing_bytes = 1;
    for (const Action& action : originals) {
      if (!action.observes.empty()) observing_bytes += sizeof(Action) + HeapBytes(action);
    }
    const size_t most = std::clamp<size_t>(kMostVariantBytes / observing_bytes, 1, kMostCandidates);
    for (ActionId id = 0; id < std::ssize(originals); ++id) {
      AddVariants(std::move(originals[id]), most);
      origins_.resize(actions_.size(), id);
    }
    for (const Slot slot : wanted_.awaited) AddAwaited(slot);
    for (VariableId id = 0; id < std::ssize(assumed_) && wanted_.externals; ++id) {
      if (role->vocabulary.variables[id].external) AddExternal(id);
    }
    role->actions = std::move(actions_);
    role->action_ids.clear();
    SUREFOOT_ASSIGN_OR_RETURN(std::shared_ptr<const World> world, world_.WithRole(std::move(role)));
    return std::make_shared<const PlainRole>(std::move(world), std::move(origins_),
                                             std::move(assumed_));
  }

 private:
  void AddSurcharges(std::vector<Action>& actions) const {
    absl::flat_hash_map<ActionId, std::vector<Expression>> addends;
    const auto number = [](double value) {
      return Expression{.type = Type::kDouble, .constant = Value::Double(value)};
    };
    for (const auto& [call, cost] : wanted_.surcharges) {
      std::vector<Expression> matches;
      for (size_t i = 0; i < call.arguments.size(); ++i) {
        const Expression parameter = BoundObject(i, actions[call.action].parameters[i].type);
        matches.push_back(Operation(Op::kEqual, Type::kBool,
                                    {parameter, ObjectConstant(call.arguments[i], world_)}));
      }
      addends[call.action].push_back(
          Operation(Op::kConditional, Type::kDouble,
                    {Junction(Op::kAnd, std::move(matches)), number(cost), number(0)}));
    }
    for (auto& [id, terms] : addends) {
      terms.push_back(std::move(actions[id].cost));
      actions[id].cost = Operation(Op::kAdd, Type::kDouble, std::move(terms));
    }
  }

  const std::vector<Expression>& ValuesOf(VariableId variable) {
    const auto [entry, is_new] = candidates_.try_emplace(variable);
    if (!is_new) return entry->second;
    Candidates found = finder_.For(variable);
    assumed_[variable] = found.complete ? Assumed::kExactly : Assumed::kRoughly;
    if (!finder_.IsRead(variable)) assumed_[variable] = Assumed::kUnread;
    return entry->second = std::move(found.values);
  }

  void AddVariants(Action action, size_t most) {
    if (action.observes.empty()) return actions_.push_back(std::move(action));
    std::vector<Expression> unknowns;
    std::vector<size_t> counts;
    for (const Assignment& entries : action.observes) {
      unknowns.push_back(AnyUnknown(entries));
      counts.push_back(ValuesOf(entries.target.index).size());
    }
    std::vector<Expression> conditions;
    if (action.precondition) conditions.push_back(*std::move(action.precondition));
    conditions.push_back(Junction(Op::kOr, std::move(unknowns)));
    action.precondition = Junction(Op::kAnd, std::move(conditions));

    action.assumes = action.observes;
    bool complete = true;
    const auto combinations = Combinations(counts, most, complete);
    for (size_t i = 0; i < counts.size(); ++i) {
      Assignment& one = action.assumes[i];
      // All the entries of a whole variable are assumed alike.
      const bool is_whole = !one.for_each.empty();
      if (counts[i] > 1 && (is_whole || !complete)) assumed_[one.target.index] = Assumed::kRoughly;
      if (is_whole || counts.size() > 1) one.condition = IsUnknown(one.target);
    }
    for (const std::vector<size_t>& chosen : combinations) {
      Action& variant = actions_.emplace_back(action);
      for (size_t i = 0; i < chosen.size(); ++i) {
        variant.assumes[i].value = ValuesOf(variant.assumes[i].target.index)[chosen[i]];
      }
    }
  }

  Expression EntryOf(VariableId id) const {
    const Variable& variable = world_.role().vocabulary.variables[id];
    return {.op = Op::kVariable,
            .type = variable.type,
            .index = id,
            .object_type = variable.object_type};
  }

  void AddAwaited(Slot slot) {
    Expression target = EntryOf(slot.variable());
    for (const ObjectId key : world_.KeysOf(slot)) {
      target.operands.push_back(ObjectConstant(key, world_));
    }
    AddFromOutside({.precondition = IsUnknown(target)}, target);
  }

  void AddExternal(VariableId id) {
    Action action;
    Expression target = EntryOf(id);
    for (const ObjectTypeId key : world_.role().vocabulary.variables[id].keys) {
      target.operands.push_back(BoundObject(action.parameters.size(), key));
      action.parameters.push_back({world_.role().vocabulary.types[key].name, key});
    }
    AddFromOutside(std::move(action), target);
  }

  void AddFromOutside(Action action, const Expression& target) {
    action.cost = {.type = Type::kInt, .constant = Value::Int(0)};
    for (const Expression& value : ValuesOf(target.index)) {
      action.assumes = {{.target = target, .value = value}};
      actions_.push_back(action);
    }
  }

  const World& world_;
  const Determinization& wanted_;
  const CandidateFinder finder_;
  absl::flat_hash_map<VariableId, std::vector<Expression>> candidates_;
  std::vector<Action> actions_;
  std::vector<ActionId> origins_;
  std::vector<Assumed> assumed_;
};

bool AreAlike(const Determinization& a, const Determinization& b) {
  const auto same = [](const Goal& x, const Goal& y) {
    return x.condition == y.condition && x.when == y.when;
  };
  const bool same_goals = a.goals == b.goals || (a.goals != nullptr && b.goals != nullptr &&
                                                 std::ranges::equal(*a.goals, *b.goals, same));
  return a.externals == b.externals && a.awaited == b.awaited && same_goals;
}

}  // namespace

absl::StatusOr<std::shared_ptr<const PlainRole>> PlainRole::Create(const World& original,
                                                                   const Determinization& wanted) {
  return Determinizer(original, wanted).Build();
}

PlainRole::PlainRole(std::shared_ptr<const World> world, std::vector<ActionId> origins,
                     std::vector<Assumed> assumed)
    : world_(std::move(world)),
      compiler_(world_),
      origins_(std::move(origins)),
      assumed_(std::move(assumed)),
      bytes_(sizeof(PlainRole) + sizeof(Role) + world_->bytes() +
             HeapBytes(world_->role(), origins_, assumed_)) {}

std::optional<ActionId> PlainRole::OriginOf(ActionId action) const {
  if (action >= std::ssize(origins_)) return std::nullopt;
  return origins_[action];
}

std::vector<ActionId> PlainRole::VariantsOf(ActionId original) const {
  std::vector<ActionId> variants;
  for (const ActionId& origin : std::ranges::equal_range(origins_, original)) {
    variants.push_back(static_cast<ActionId>(&origin - origins_.data()));
  }
  return variants;
}

absl::StatusOr<std::shared_ptr<const PlainRole>> PlainRoles::Get(
    const World& original, const Determinization& wanted) const {
  // Surcharges shrink with time, so no later request would have the same.
  if (!wanted.surcharges.empty()) return PlainRole::Create(original, wanted);
  {
    const std::lock_guard lock(mutex_);
    const auto found = std::ranges::find_if(
        entries_, [&](const Entry& entry) { return AreAlike(entry.wanted, wanted); });
    if (found != entries_.end()) {
      std::rotate(entries_.begin(), found, found + 1);
      return entries_.front().role;
    }
  }
  SUREFOOT_ASSIGN_OR_RETURN(std::shared_ptr<const PlainRole> role,
                            PlainRole::Create(original, wanted));
  const std::lock_guard lock(mutex_);
  entries_.insert(entries_.begin(), {wanted, role});
  if (entries_.size() > kMostPlainRoles) entries_.pop_back();
  return role;
}

size_t PlainRoles::bytes() const {
  const std::lock_guard lock(mutex_);
  size_t total = 0;
  for (const auto& [wanted, role] : entries_) {
    total += role->bytes() + BlockBytes(wanted.awaited);
    if (wanted.goals != nullptr) total += HeapBytes(*wanted.goals);
  }
  return total;
}

}  // namespace surefoot::search
