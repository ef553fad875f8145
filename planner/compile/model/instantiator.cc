#include "planner/compile/model/instantiator.h"

#include <algorithm>

#include "planner/roles/work.h"

namespace surefoot::search {

Instantiator::Instantiator(const State& state, const RoleIndex* index, Model& model,
                           std::function<bool()> keep_going)
    : state_(state),
      world_(state.world()),
      index_(index),
      model_(model),
      formulas_(model.formulas),
      has_objects_(!world_.role().vocabulary.types.empty()),
      keep_going_(std::move(keep_going)) {
  for (const Action& action : world_.role().actions) {
    for (const Assignment& one : action.assumes) assumed_.insert(one.target.index);
    for (const Assignment& one : action.forgets) forgotten_.insert(one.target.index);
  }
}

FormulaId Instantiator::Instantiate(const Expression& node, Arguments& bound) {
  if (node.op == Op::kConstant) return Constant(node.constant, node.type);
  if (node.op == Op::kBound) {
    return Constant(Value::String(world_.ObjectName(bound[node.index])), Type::kString);
  }
  if (node.op == Op::kVariable || node.op == Op::kDerived) {
    return Named(node, bound, Extreme::kNeither);
  }
  if (node.op == Op::kAnd || node.op == Op::kOr || node.op == Op::kAll || node.op == Op::kAny) {
    return Junction(node, bound);
  }
  if (node.op == Op::kSum) return Sum(node, bound);
  if (node.has_bounds && IsComparison(node.op)) return CompareByBounds(node, bound);
  // Most comparisons of objects are between parameters, and need no strings.
  if (IsComparison(node.op) && node.operands[0].op == Op::kBound &&
      node.operands[1].op == Op::kBound) {
    const auto object = [&](int side) { return Scalar::Int(bound[node.operands[side].index]); };
    return formulas_.Constant(Type::kBool, Compare(node.op, object(0), object(1)));
  }
  FormulaList operands;
  for (const Expression& operand : node.operands) operands.push_back(Instantiate(operand, bound));
  if (node.op != Op::kIn) return formulas_.Make(node.op, node.type, operands);
  FormulaList matches;
  for (FormulaId item : std::span(operands).subspan(1)) {
    matches.push_back(formulas_.Test(Op::kEqual, operands[0], item));
  }
  return formulas_.Make(Op::kOr, Type::kBool, matches);
}

FormulaId Instantiator::Constant(const Value& value, Type type) {
  const auto intern = [this](const std::string& text) {
    const auto [entry, added] = model_.string_ids.try_emplace(text, model_.strings.size());
    if (added) model_.strings.push_back(text);
    return entry->second;
  };
  return formulas_.Constant(type, ToScalar(value, intern).WidenedTo(type));
}

FormulaId Instantiator::Junction(const Expression& node, Arguments& bound) {
  const bool conjunction = node.op == Op::kAnd || node.op == Op::kAll;
  const FormulaId decisive = conjunction ? Formulas::kFalse : Formulas::kTrue;
  FormulaList parts;
  // Where static facts decide the whole, the rest would only add variables that do not matter.
  const auto add = [&](const Expression& operand) {
    parts.push_back(Instantiate(operand, bound));
    return parts.back() != decisive || !has_objects_;
  };
  if (node.op == Op::kAnd || node.op == Op::kOr) {
    for (const Expression& operand : node.operands) {
      if (!add(operand)) break;
    }
  } else {
    ForEachObject(node, bound, [&] { return add(node.operands[0]); });
  }
  return formulas_.Make(conjunction ? Op::kAnd : Op::kOr, Type::kBool, parts);
}

FormulaId Instantiator::Named(const Expression& node, Arguments& bound, Extreme extreme) {
  Arguments keys;
  const FormulaId entry = Entry(node, bound, keys, extreme);
  const std::span<const Var> read = formulas_.variables(entry);
  reads_.insert(reads_.end(), read.begin(), read.end());
  return node.op == Op::kDerived ? Label(entry, node, bound) : entry;
}

void Instantiator::ForEachObject(const Expression& quantifier, Arguments& bound,
                                 absl::FunctionRef<bool()> visit) {
  const double work = deriving_ != nullptr ? WorkOutsideQuantifiers(quantifier.operands[0]) : 0;
  const auto visit_all = [&](const auto& objects) {
    for (const ObjectId object : objects) {
      bound.push_back(object);
      const bool go_on = visit();
      bound.pop_back();
      SpendOnDerived(work);
      if (!go_on || !KeepGoing()) return;
    }
  };
  if (const auto witnesses = Witnesses(quantifier, bound)) return visit_all(*witnesses);
  visit_all(world_.ObjectsOf(quantifier.index));
}

ObjectId Instantiator::FixedKey(const Expression& key, Arguments& bound, FormulaId& formula) {
  if (key.op == Op::kBound) return bound[key.index];
  formula = Instantiate(key, bound);
  const Scalar name = formulas_[formula].constant;
  return name.known() ? world_.objects().Find(model_.strings[name.as_int()]) : kNoObject;
}

// `keys` are those of the node's keys that have been chosen so far.
FormulaId Instantiator::Entry(const Expression& node, Arguments& bound, Arguments& keys,
                              Extreme extreme) {
  if (keys.size() == node.operands.size()) {
    return node.op == Op::kDerived ? Derive({node.fact, keys, extreme}) : Place(node.index, keys);
  }
  const auto entry = [&](ObjectId object) {
    keys.push_back(object);
    const FormulaId found = Entry(node, bound, keys, extreme);
    keys.pop_back();
    return found;
  };
  const Expression& key = node.operands[keys.size()];
  FormulaId chosen = kNone;
  if (const ObjectId object = FixedKey(key, bound, chosen); object != kNoObject) {
    return entry(object);
  }
  const ObjectRange range = world_.ObjectsOf(key.object_type);
  const std::vector<ObjectId> objects(range.begin(), range.end());
  const FormulaId unknown = formulas_.Constant(node.type, {});
  if (objects.empty()) return unknown;
  if (objects.size() > 1) return Select(chosen, objects, entry);
  const std::string& only = world_.ObjectName(objects[0]);
  return formulas_.If(IsAmong(chosen, std::span(&only, 1)), entry(objects[0]), unknown);
}

// Halving the objects keeps the formula shallow, however many there are.
FormulaId Instantiator::Select(FormulaId key, std::span<const ObjectId> objects,
                               absl::FunctionRef<FormulaId(ObjectId)> entry) {
  if (objects.size() == 1) return entry(objects[0]);
  const size_t half = objects.size() / 2;
  std::vector<std::string> names;
  for (ObjectId object : objects.first(half)) names.push_back(world_.ObjectName(object));
  const FormulaId in_first = IsAmong(key, names);
  const FormulaId first = Select(key, objects.first(half), entry);
  return formulas_.If(in_first, first, Select(key, objects.subspan(half), entry));
}

FormulaId Instantiator::IsAmong(FormulaId subject, std::span<const std::string> texts) {
  FormulaList matches;
  for (const std::string& text : texts) {
    const FormulaId item = Constant(Value::String(text), Type::kString);
    matches.push_back(formulas_.Test(Op::kEqual, subject, item));
  }
  return formulas_.Make(Op::kOr, Type::kBool, matches);
}

FormulaId Instantiator::Place(VariableId variable, std::span<const ObjectId> keys) {
  const Slot slot = world_.SlotOf(variable, keys);
  const auto [place, added] = places_.try_emplace(slot, kNone);
  if (!added) return place->second;
  const Type type = world_.role().vocabulary.variables[variable].type;
  const Value& value = state_.Get(slot);
  if (index_ != nullptr && !index_->IsAssigned(variable) &&
      (!keys.empty() || index_->IsAmount(variable))) {
    model_.static_slots.emplace_back(slot, value);
    return place->second = Constant(value, type);
  }
  ModelVariable added_variable{.slot = slot, .type = type, .start = KindOfValue(value)};
  added_variable.formula = formulas_.Variable(type, Var(model_.variables.size()));
  if (!value.known() || MayBeForgotten(variable)) {
    added_variable.known = formulas_.Make(Op::kKnown, Type::kBool, {added_variable.formula});
  }
  model_.variables.push_back(added_variable);
  return place->second = added_variable.formula;
}

void Instantiator::ForEachTarget(const Expression& target, Arguments& bound,
                                 absl::FunctionRef<void(Var, FormulaId)> visit) {
  Arguments keys;
  ChooseKeys(target, bound, keys, Formulas::kTrue, visit);
}

void Instantiator::ChooseKeys(const Expression& target, Arguments& bound, Arguments& keys,
                              FormulaId condition, absl::FunctionRef<void(Var, FormulaId)> visit) {
  if (keys.size() == target.operands.size()) {
    return visit(formulas_[Place(target.index, keys)].variable, condition);
  }
  const Expression& key = target.operands[keys.size()];
  FormulaId chosen = kNone;
  const ObjectId fixed = FixedKey(key, bound, chosen);
  const auto choose = [&](ObjectId object) {
    const FormulaId narrower =
        fixed == kNoObject
            ? formulas_.And(condition, IsAmong(chosen, std::span(&world_.ObjectName(object), 1)))
            : condition;
    keys.push_back(object);
    ChooseKeys(target, bound, keys, narrower, visit);
    keys.pop_back();
  };
  if (fixed != kNoObject) return choose(fixed);
  std::ranges::for_each(world_.ObjectsOf(key.object_type), choose);
}

std::span<const Var> Instantiator::TakeReads() {
  taken_reads_.swap(reads_);
  reads_.clear();
  SortUnique(taken_reads_);
  return taken_reads_;
}

}  // namespace surefoot::search
