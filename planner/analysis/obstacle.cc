#include "planner/analysis/obstacle.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <string>
#include <utility>

#include "absl/algorithm/container.h"
#include "planner/analysis/blockage.h"
#include "planner/analysis/formula_text.h"
#include "planner/analysis/remedies.h"
#include "planner/planning/attempt.h"
#include "planner/semantics/messages.h"

namespace surefoot::search {
namespace {

// The goal's task under one way of compiling the role.
struct View {
  const Model& model() const { return compiled->model(); }
  bool rules_out_goal() const { return !bounds.may_hold[task->goal()]; }

  std::shared_ptr<const CompiledRole> compiled;
  Valuation values;
  std::shared_ptr<const Task> task;
  Bounds bounds;
};

class ObstacleFinder {
 public:
  ObstacleFinder(const Compiler& compiler, const State& state, const PlanQuery& query, int goal,
                 Budget& budget)
      : compiler_(compiler),
        state_(state),
        world_(state.world()),
        query_(query),
        goal_(goal),
        budget_(budget) {}

  void Explain(v1::GoalVerdict& out) {
    v1::Obstacle& obstacle = *out.mutable_obstacle();
    obstacle.set_kind(v1::OBSTACLE_KIND_EXHAUSTED);
    const Goal& goal = (query_.goals ? *query_.goals : world_.role().goals)[goal_];
    obstacle.add_chain()->set_condition(world_.Describe(goal.condition));
    std::optional<View> view = Look(Detail::kLiteral);
    if (!view) view = Look(Detail::kFolded);
    if (!view) return;

    std::vector<Fact> suspects;
    if (view->rules_out_goal()) {
      const Blockage blockage = FindBlockage(*view->task, view->bounds);
      Write(*view, blockage, obstacle);
      if (blockage.invariant == kNone) WriteUnknowns(*view, blockage.chain.back(), out);
      for (const Blockage::Link& link : blockage.chain) suspects.push_back(link.fact);
      std::ranges::reverse(suspects);
    } else if (!view->model().guards.empty()) {
      BlameAnInvariant(*view, obstacle);
    }
    for (const Change& change :
         FindRemedies(*view->task, view->values, view->bounds, suspects, world_, budget_)) {
      std::string name = world_.SlotName(change.slot);
      // A number that is wanted is to be measured, and any value named here would be made up.
      if (IsNumber(change.value.type()) && absl::c_linear_search(out.unknown_variables(), name)) {
        continue;
      }
      v1::Remedy& remedy = *out.add_remedies();
      remedy.set_variable(std::move(name));
      *remedy.mutable_value() = ToMessage(change.value);
    }
  }

 private:
  std::optional<View> Look(Detail detail) {
    View view;
    auto compiled = compiler_.Compile(state_, query_.goals, detail, budget_, view.values);
    if (!compiled.ok()) return std::nullopt;
    view.compiled = *std::move(compiled);
    const Request request(*view.compiled, state_, view.values, query_);
    view.task = view.compiled->TaskFor({goal_}, request.excluded, budget_);
    if (view.task == nullptr) return std::nullopt;
    std::optional<Bounds> bounds =
        FindBounds(*view.task, view.task->Pack(view.values).data(), budget_);
    if (!bounds) return std::nullopt;
    view.bounds = *std::move(bounds);
    CompleteRanges(*view.task, view.values, view.bounds);
    return view;
  }

  void Write(const View& view, const Blockage& blockage, v1::Obstacle& out) const {
    out.Clear();
    out.set_kind(blockage.kind);
    for (const auto& [op, fact, writes] : blockage.chain) {
      v1::Need& need = *out.add_chain();
      need.set_condition(TextOf(view.task->conditions[fact], writes, view.model(), world_));
      if (op != kNone) WriteCall(view.model().calls[view.task->calls[op]], need);
    }
    if (blockage.invariant != kNone) WriteInvariant(view.model(), blockage.invariant, out);
    if (blockage.variable == kNone) return;
    out.set_variable(world_.SlotName(view.model().variables[blockage.variable].slot));
    if (std::isfinite(blockage.range.low)) out.set_lowest(blockage.range.low);
    if (std::isfinite(blockage.range.high)) out.set_highest(blockage.range.high);
  }

  // Those that the last link reads, and that only a report can make known.
  void WriteUnknowns(const View& view, const Blockage::Link& last, v1::GoalVerdict& out) const {
    const Model& model = view.model();
    for (Var variable : model.formulas.variables(view.task->conditions[last.fact])) {
      if (view.values[variable].known() || !view.bounds.ranges[variable].empty()) continue;
      out.add_unknown_variables(world_.SlotName(model.variables[variable].slot));
    }
  }

  void WriteCall(const Call& call, v1::Need& out) const {
    out.set_action(world_.role().actions[call.action].name);
    for (ObjectId object : call.arguments) out.add_arguments(world_.ObjectName(object));
  }

  // The last link of the chain is the call that would break it.
  void WriteInvariant(const Model& model, int invariant, v1::Obstacle& out) const {
    const GroundInvariant& ground = model.ground_invariants[invariant];
    out.set_kind(v1::OBSTACLE_KIND_INVARIANT);
    out.set_invariant(world_.Describe(*ground.expression, ground.bound));
    out.mutable_chain()->rbegin()->set_condition(out.invariant());
  }

  // If there would be a plan without the invariants, names the first that it breaks.
  void BlameAnInvariant(const View& view, v1::Obstacle& out) {
    Valuation values;
    const auto lawless =
        compiler_.Compile(state_, query_.goals, Detail::kUnguarded, budget_, values);
    if (!lawless.ok()) return;
    Request request(**lawless, state_, values, query_);
    request.strategy = Strategy::kAuto;
    Attempt attempt(request, {goal_}, budget_);
    if (attempt.Find(budget_.left() / 2) != Outcome::kSolved) return;
    const CallSequence calls = attempt.calls();
    const Model& model = view.model();
    values = view.values;
    for (CallId id : calls) {
      const Call& call = request.model().calls[id];
      const CallId guarded = view.compiled->Find(call);
      if (guarded == kNone) return;
      for (const FormulaId& condition : model.preconditions[guarded]) {
        const auto guard = model.guards.find({guarded, condition});
        if (guard == model.guards.end() || model.Holds({&condition, 1}, values)) continue;
        WriteCall(call, *out.add_chain());
        return WriteInvariant(model, guard->second, out);
      }
      model.Apply(guarded, values);
    }
  }

  const Compiler& compiler_;
  const State& state_;
  const World& world_;
  const PlanQuery& query_;
  const int goal_;
  Budget& budget_;
};

}  // namespace

void ExplainUnreachable(const Compiler& compiler, const State& state, const PlanQuery& query,
                        int goal, Budget& budget, v1::GoalVerdict& out) {
  ObstacleFinder(compiler, state, query, goal, budget).Explain(out);
}

}  // namespace surefoot::search
