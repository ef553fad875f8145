#include "planner/formats/pddl/task.h"

#include <utility>

#include "planner/expressions/limits.h"
#include "planner/formats/pddl/actions.h"
#include "planner/formats/pddl/derived.h"
#include "planner/formats/pddl/metric.h"

namespace surefoot::pddl {
namespace {

class RoleMaker {
 public:
  RoleMaker(Symbols& symbols, Errors& errors) : symbols_(symbols), errors_(errors) {}

  RoleFile Make(const Definition& domain, const Definition* problem, std::string_view filename) && {
    total_cost_ = symbols_.Function("total-cost");
    if (total_cost_ != nullptr && !total_cost_->keys.empty()) total_cost_ = nullptr;

    const std::vector<DerivedPredicate> derived = ReadDerivedPredicates(domain, symbols_, errors_);
    std::vector<ActionDraft> drafts;
    for (const Form& section : domain.sections) {
      if (section.head() != ":action") continue;
      drafts.push_back(ReadAction(section, symbols_, errors_));
    }
    if (problem != nullptr) {
      ReadGoal(*problem);
      if (const Form* metric = problem->Find(":metric"))
        metric_ = Metric(*metric, symbols_, errors_);
    } else if (total_cost_ != nullptr) {
      metric_ = Metric(*total_cost_);
    }

    file_.definition.set_name(std::string(domain.name->word));
    origins_[""] = domain.name;
    if (errors_.empty()) {
      WriteTypes();
      WriteVariables();
      WriteDerived(derived);
      WriteActions(drafts);
    }
    if (errors_.empty()) Check();
    file_.places = SourceMap(filename);
    for (const auto& [path, form] : origins_) file_.places.Add(path, form->place);
    return std::move(file_);
  }

 private:
  void ReadGoal(const Definition& problem) {
    const Form* const section = problem.Find(":goal");
    if (section == nullptr) {
      errors_.Report(*problem.name, "the problem has no `:goal`");
    } else if (errors_.HasOperands(*section, 1)) {
      v1::Goal& goal = *file_.definition.add_goals();
      goal.set_name("goal");
      goal.set_condition(Formulas(symbols_, errors_).Condition(section->rest()[0]).text);
      origins_["goals"] = section;
    }
  }

  // A function that only counts the cost would make every state differ from every other.
  bool OnlyCountsCost(const Fluent& fluent) const {
    return !fluent.read && (&fluent == total_cost_ || metric_.Counts(fluent));
  }

  void WriteTypes() {
    for (const TypeSymbol& symbol : symbols_.types().all()) {
      origins_[ItemPath("types", file_.definition.types_size())] = &symbol.form;
      v1::ObjectType& type = *file_.definition.add_types();
      type.set_name(symbol.name);
      if (symbol.parent != kNoObjectType) type.set_parent(symbols_.types()[symbol.parent].name);
    }
    for (const ObjectSymbol& object : symbols_.objects()) {
      file_.definition.mutable_types(object.type)->add_objects(std::string(object.form->word));
    }
  }

  void WriteVariables() {
    for (const Fluent& fluent : symbols_.fluents()) {
      if (fluent.derived || OnlyCountsCost(fluent)) continue;
      origins_[ItemPath("state", file_.definition.state_size())] = fluent.form;
      v1::Variable& variable = *file_.definition.add_state();
      variable.set_name(fluent.name);
      variable.set_type(fluent.numeric ? v1::VALUE_TYPE_DOUBLE : v1::VALUE_TYPE_BOOL);
      if (!fluent.numeric) variable.mutable_initial()->set_bool_value(false);
      if (&fluent == total_cost_) variable.mutable_initial()->set_double_value(0);
      for (const ObjectTypeId key : fluent.keys) variable.add_keys(symbols_.types()[key].name);
    }
  }

  void WriteDerived(const std::vector<DerivedPredicate>& predicates) {
    for (const DerivedPredicate& predicate : predicates) {
      origins_[ItemPath("derived", file_.definition.derived_size())] =
          &predicate.rules[0]->rest()[0];
      *file_.definition.add_derived() = MakeDerivedFact(predicate, symbols_, errors_);
    }
  }

  void WriteActions(std::vector<ActionDraft>& drafts) {
    size_t cost_bytes = 0;  // Past the limit, CheckRole refuses the role.
    for (ActionDraft& draft : drafts) {
      if (cost_bytes > kMaxRoleBytes) return;
      origins_[ItemPath("actions", file_.definition.actions_size())] = draft.form;
      draft.message.set_cost(metric_.CostOf(draft, errors_));
      cost_bytes += draft.message.cost().size();
      std::erase_if(draft.effects,
                    [&](const Effect& effect) { return OnlyCountsCost(*effect.target.fluent); });
      draft.message.set_postcondition(Postcondition(std::move(draft.effects)));
      *file_.definition.add_actions() = std::move(draft.message);
    }
  }

  // What is left to find is names and limits, which are reported at the declaration.
  void Check() {
    CheckedRole checked = CheckRole(file_.definition);
    file_.role = std::move(checked.role);
    for (const v1::Diagnostic& diagnostic : checked.diagnostics) {
      std::string_view path = diagnostic.field_path();
      while (!origins_.contains(path)) path = ParentPath(path);
      errors_.Report(*origins_.find(path)->second, diagnostic.message(), diagnostic.hint());
    }
  }

  Symbols& symbols_;
  Errors& errors_;
  const Fluent* total_cost_ = nullptr;
  Metric metric_;
  RoleFile file_;
  NameMap<const Form*> origins_;  // By field path.
};

}  // namespace

RoleFile MakeRole(const Definition& domain, const Definition* problem, std::string_view filename,
                  Symbols& symbols, Errors& errors) {
  return RoleMaker(symbols, errors).Make(domain, problem, filename);
}

}  // namespace surefoot::pddl
