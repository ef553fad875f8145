#include "planner/compile/grounding/rules.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include "planner/expressions/reads.h"
#include "planner/expressions/scalar.h"
#include "planner/roles/work.h"

namespace surefoot {
namespace {

// Past these a condition is left out of the join, which only lets more calls through.
constexpr size_t kMaxAlternatives = 32;
constexpr size_t kMaxJoinedAtoms = 32;
constexpr int kMaxWitnesses = 4;
// Tracking objects lists the entries that were never set too, if they have a default.
constexpr double kMaxDefaultEntries = 1'000'000;

std::vector<Tracking> ChooseTracking(const World& world) {
  std::vector<Tracking> tracking;
  double default_entries = 0;
  for (const Variable& variable : world.role().vocabulary.variables) {
    const bool keyed = !variable.keys.empty();
    Tracking choice = keyed ? Tracking::kSet : Tracking::kNone;
    if (variable.type == Type::kBool && !(keyed && variable.initial.is_true())) {
      choice = Tracking::kTrue;
    } else if (variable.object_type != kNoObjectType) {
      double entries = variable.initial.known() ? 1 : 0;
      for (const ObjectTypeId key : variable.keys)
        entries *= std::max(1, world.objects().Count(key));
      if (default_entries + entries <= kMaxDefaultEntries) {
        default_entries += entries;
        choice = Tracking::kObject;
      }
    }
    tracking.push_back(choice);
  }
  return tracking;
}

bool IsPlainObject(const Expression& node) {
  return node.op == Op::kBound || node.op == Op::kConstant;
}

// Makes the rules for one head: one rule for each way in which its conditions can hold.
class RuleBuilder {
 public:
  RuleBuilder(const World& world, const std::vector<bool>& unchanging, RuleSet& set,
              ActionId action)
      : world_(world), unchanging_(unchanging), set_(set), action_(action), bodies_(1) {
    for (const Parameter& parameter : world.role().actions[action].parameters) {
      scope_.push_back(NewRegister({parameter.type}));
    }
    call_ = {static_cast<int>(unchanging.size()) + action, scope_};
  }

  void AddCallRules() && {
    const std::optional<Expression>& precondition = world_.role().actions[action_].precondition;
    if (precondition) Require(*precondition, true, kMaxAlternatives);
    Finish(call_);
  }

  void AddFactRules(const Assignment& assignment) && {
    AddAtom(call_);
    for (const ObjectTypeId type : assignment.for_each) scope_.push_back(NewRegister({type}));
    if (assignment.condition) Require(*assignment.condition, true, kMaxAlternatives);
    Atom head = AtomOf(assignment.target);
    if (Is(assignment.target, Tracking::kObject)) {
      head.terms.push_back(TermOf(assignment.value));
    } else if (assignment.target.type == Type::kBool && assignment.value.op != Op::kConstant) {
      Require(assignment.value, Is(assignment.target, Tracking::kTrue), kMaxAlternatives);
    }
    Finish(head);
  }

 private:
  void Finish(const Atom& head) {
    for (RuleBody& body : bodies_)
      set_.rules.push_back({action_, registers_, head, std::move(body)});
  }

  int NewRegister(Register held) {
    registers_.push_back(held);
    return static_cast<int>(registers_.size()) - 1;
  }

  // Narrows the bodies towards those in which `node` has `value`, making at most `most` of them.
  void Require(const Expression& node, bool value, size_t most) {
    const bool is_junction = node.op == Op::kAnd || node.op == Op::kOr;
    if (node.op == Op::kNot) {
      Require(node.operands[0], !value, most);
    } else if (is_junction && (node.op == Op::kAnd) == value) {
      for (const Expression& operand : node.operands) Require(operand, value, most);
    } else if (is_junction && bodies_.size() * node.operands.size() <= most) {
      RequireOneOf(node.operands, value, most);
    } else if (node.op == (value ? Op::kAny : Op::kAll) && witnesses_ < kMaxWitnesses) {
      ++witnesses_;
      scope_.push_back(NewRegister({node.index}));
      Require(node.operands[0], value, most);
      scope_.pop_back();
    } else if (node.op == Op::kDerived && node.fact->inline_work) {
      Registers arguments;
      for (const Expression& argument : node.operands) arguments.push_back(TermOf(argument));
      std::swap(scope_, arguments);
      Require(node.fact->value, value, most);
      std::swap(scope_, arguments);
    } else if (!RequireRows(node, value) && IsUnchanging(node)) {
      AddFilter(node, value);
    }
  }

  void RequireOneOf(const std::vector<Expression>& options, bool value, size_t most) {
    const std::vector<RuleBody> before = std::move(bodies_);
    std::vector<RuleBody> after;
    for (const Expression& option : options) {
      bodies_ = before;
      Require(option, value, most / options.size());
      std::ranges::move(bodies_, std::back_inserter(after));
    }
    bodies_ = std::move(after);
  }

  // Adds the atoms that follow from `node` having `value`. Returns whether they say it all.
  bool RequireRows(const Expression& node, bool value) {
    if (Is(node, Tracking::kTrue)) {
      return value && AddAtom(AtomOf(node)) && std::ranges::all_of(node.operands, IsPlainObject);
    }
    if (Is(node, Tracking::kSet) && !value) AddAtom(AtomOf(node));
    if (node.op == Op::kKnown && value && Is(node.operands[0], Tracking::kSet) &&
        !DefaultOf(node.operands[0]).known()) {
      AddAtom(AtomOf(node.operands[0]));
    }
    if (!IsComparison(node.op)) return false;
    const bool equal = node.op == (value ? Op::kEqual : Op::kNotEqual);
    for (const int side : {0, 1}) {
      const Expression& entry = node.operands[side];
      const Expression& other = node.operands[1 - side];
      if (equal && Is(entry, Tracking::kObject) && other.object_type != kNoObjectType) {
        Atom atom = AtomOf(entry);
        atom.terms.push_back(TermOf(other));
        AddAtom(atom);
        break;
      }
      const bool must_be_true = other.op == Op::kConstant && equal == other.constant.is_true();
      if ((Is(entry, Tracking::kTrue) && must_be_true) ||
          (Is(entry, Tracking::kSet) && DefaultFails(node, side, value))) {
        AddAtom(AtomOf(entry));
      }
    }
    return false;
  }

  bool Is(const Expression& node, Tracking tracking) const {
    return node.op == Op::kVariable && set_.tracking[node.index] == tracking;
  }

  const Value& DefaultOf(const Expression& entry) const {
    return world_.role().vocabulary.variables[entry.index].initial;
  }

  // Whether `comparison` cannot have `value` while the entry on one `side` has its default.
  bool DefaultFails(const Expression& comparison, int side, bool value) const {
    const Value& initial = DefaultOf(comparison.operands[side]);
    const Expression& other = comparison.operands[1 - side];
    if (!initial.known()) return true;
    if (other.op != Op::kConstant) return false;
    const Scalar left = Scalar::Of(side == 0 ? initial : other.constant);
    const Scalar right = Scalar::Of(side == 0 ? other.constant : initial);
    return Compare(comparison.op, left, right).is_true() != value;
  }

  Atom AtomOf(const Expression& entry) {
    Atom atom = {entry.index};
    for (const Expression& key : entry.operands) atom.terms.push_back(TermOf(key));
    return atom;
  }

  // A register that can hold whatever object `node` may name.
  int TermOf(const Expression& node) {
    if (node.op == Op::kBound) return scope_[node.index];
    if (node.op == Op::kConstant) {
      return NewRegister({node.object_type, world_.objects().Find(node.constant.as_string())});
    }
    const int term = NewRegister({node.object_type});
    if (Is(node, Tracking::kObject)) {
      Atom atom = AtomOf(node);
      atom.terms.push_back(term);
      AddAtom(atom);
    }
    return term;
  }

  // Returns whether every body had room for it.
  bool AddAtom(const Atom& atom) {
    const bool ground = std::ranges::all_of(
        atom.terms, [&](int term) { return registers_[term].constant != kNoObject; });
    bool added = true;
    for (RuleBody& body : bodies_) {
      if (ground) {
        body.ground.push_back(atom);
      } else if (body.atoms.size() < kMaxJoinedAtoms) {
        body.atoms.push_back(atom);
      } else {
        added = false;
      }
    }
    return added;
  }

  // A larger derived fact is left to the model, which has a limit for the work of all of them.
  bool IsUnchanging(const Expression& node) const {
    if (node.op == Op::kDerived && !(node.fact->inline_work && IsUnchanging(node.fact->value))) {
      return false;
    }
    if (node.op == Op::kVariable && !unchanging_[node.index]) return false;
    return std::ranges::all_of(node.operands,
                               [&](const auto& below) { return IsUnchanging(below); });
  }

  void AddFilter(const Expression& condition, bool value) {
    Filter filter = {&condition, value, scope_};
    filter.work = static_cast<int64_t>(WorkOf(condition, world_.objects()));
    for (const VariableId variable : VariablesRead(condition)) set_.filtered[variable] = true;
    ForEachNode(condition, [&](const Expression& node) {
      if (node.op == Op::kBound && node.index < std::ssize(scope_) &&
          std::ranges::count(filter.used, scope_[node.index]) == 0) {
        filter.used.push_back(scope_[node.index]);
      }
    });
    filter.equates = condition.op == (value ? Op::kEqual : Op::kNotEqual) &&
                     filter.used.size() == 2 &&
                     std::ranges::all_of(condition.operands, IsPlainObject);
    for (RuleBody& body : bodies_) body.filters.push_back(filter);
  }

  const World& world_;
  const std::vector<bool>& unchanging_;
  RuleSet& set_;
  ActionId action_;
  std::vector<RuleBody> bodies_;
  std::vector<Register> registers_;
  Registers scope_;  // By the index of a kBound node.
  Atom call_;
  int witnesses_ = 0;  // Registers for the objects that make an `any` true.
};

// Whether the assignment can give its target's relation a new row.
bool MayAddRow(const Assignment& assignment, Tracking tracking, const Value& initial) {
  const Expression& value = assignment.value;
  if (tracking != Tracking::kSet) {
    return tracking != Tracking::kNone && value.constant != Value::Bool(false);
  }
  if (assignment.additive) return initial.known();  // Adding to an unknown leaves it unknown.
  return value.op != Op::kConstant ||
         !Compare(Op::kEqual, Scalar::Of(value.constant), Scalar::Of(initial)).is_true();
}

// Rows that no rule joins would only take time, and make Covers refuse harmless reports.
void ForgetUnjoinedSets(RuleSet& set, size_t actions) {
  std::vector<bool> joined(set.tracking.size() + actions);
  for (const Rule& rule : set.rules) {
    for (const Atom& atom : rule.body.ground) joined[atom.relation] = true;
    for (const Atom& atom : rule.body.atoms) joined[atom.relation] = true;
  }
  for (size_t id = 0; id < set.tracking.size(); ++id) {
    if (set.tracking[id] == Tracking::kSet && !joined[id]) set.tracking[id] = Tracking::kNone;
  }
  std::erase_if(set.rules, [&](const Rule& rule) {
    return rule.head.relation < std::ssize(set.tracking) &&
           set.tracking[rule.head.relation] == Tracking::kNone;
  });
}

}  // namespace

RuleSet MakeRules(const World& world, const std::vector<bool>& unchanging) {
  RuleSet set = {ChooseTracking(world), std::vector<bool>(unchanging.size())};
  for (ActionId action = 0; action < std::ssize(world.role().actions); ++action) {
    RuleBuilder(world, unchanging, set, action).AddCallRules();
    const auto add_rules = [&](const Assignment& assignment) {
      const VariableId target = assignment.target.index;
      const Value& initial = world.role().vocabulary.variables[target].initial;
      if (!MayAddRow(assignment, set.tracking[target], initial)) return;
      RuleBuilder(world, unchanging, set, action).AddFactRules(assignment);
    };
    std::ranges::for_each(world.role().actions[action].postcondition, add_rules);
    std::ranges::for_each(world.role().actions[action].assumes, add_rules);
  }
  ForgetUnjoinedSets(set, world.role().actions.size());
  return set;
}

}  // namespace surefoot
