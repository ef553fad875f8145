#include "planner/analysis/obstacle.h"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <optional>
#include <string>
#include <tuple>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"
#include "planner/analysis/blockage.h"
#include "planner/analysis/formula_text.h"
#include "planner/analysis/near_calls.h"
#include "planner/analysis/remedies.h"
#include "planner/compile/model/build_model.h"
#include "planner/compile/model/calls.h"
#include "planner/expressions/reads.h"
#include "planner/planning/attempt.h"
#include "planner/semantics/messages.h"

namespace surefoot::search {
namespace {

constexpr int64_t kNearCallsEffort = 40'000'000;
// Of many goals, only so many are explained by the whole model, which takes time by its size.
constexpr int kMostWholeLooks = 16;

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

  // Only by the bounds of a model of few calls. False if they do not rule the goal out.
  bool ExplainBriefly(const std::shared_ptr<const CompiledRole>& small, v1::GoalVerdict& out) {
    const std::optional<View> view = Look(small);
    if (!view || !view->rules_out_goal()) return false;
    Explain(small, out);
    return true;
  }

  // `literal` may be null.
  void Explain(const std::shared_ptr<const CompiledRole>& literal, v1::GoalVerdict& out) {
    v1::Obstacle& obstacle = *out.mutable_obstacle();
    obstacle.set_kind(v1::OBSTACLE_KIND_EXHAUSTED);
    const Goal& goal = GoalsOf(query_, world_)[goal_];
    obstacle.add_chain()->set_condition(world_.Describe(goal.condition));
    std::optional<View> view = Look(literal);
    if (Valuation values; !view) {
      view = Look(compiler_.Compile(state_, query_.goals, Detail::kFolded, budget_, values)
                      .value_or(nullptr));
    }
    if (!view) return;

    Suspects suspects;
    // What the deepest cause reads, if that is not in the goal's own condition.
    std::optional<std::span<const Var>> cause;
    const Model& model = view->model();
    if (view->rules_out_goal()) {
      const Blockage blockage = FindBlockageIn(*view);
      Write(*view, blockage, obstacle);
      bool lacks_call = false;
      if (blockage.invariant == kNone) {
        WriteUnknowns(*view, blockage.chain.back(), out);
        lacks_call = out.lacks_calls() && RemarkOnAMissingCall(*view, blockage.chain.back());
        if (!out.lacks_calls()) RemarkOnAnAnswer(*view, blockage.chain.back());
      }
      for (const Blockage::Link& link : blockage.chain) suspects.facts.push_back(link.fact);
      std::ranges::reverse(suspects.facts);
      if (blockage.chain.size() > 1) cause = VariablesOfCause(*view, blockage);
      if (lacks_call) cause.emplace();
    } else if (const int invariant = BlameAnInvariant(*view, obstacle); invariant != kNone) {
      cause = model.invariant_reads[invariant];
    }
    if (cause) {
      std::ranges::set_difference(model.goal_reads[goal_], *cause,
                                  std::back_inserter(suspects.symptoms));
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

  const std::string& remark() const { return remark_; }

 private:
  std::optional<View> Look(std::shared_ptr<const CompiledRole> compiled) {
    if (compiled == nullptr) return std::nullopt;
    View view = {std::move(compiled)};
    view.model().Read(state_, view.values);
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

  Blockage FindBlockageIn(const View& view) {
    std::vector<Var> external;
    for (Var variable(0); variable < std::ssize(view.model().variables); ++variable) {
      const Slot slot = view.model().variables[variable].slot;
      // Where an action would bring the change about, what blocks that action is the cause.
      const bool only_comes = view.model().writes_to[variable].empty();
      if (world_.VariableOf(slot).external && only_comes) external.push_back(variable);
    }
    std::optional<Bounds> hoped;
    if (!external.empty()) {
      hoped = FindBounds(*view.task, view.task->Pack(view.values).data(), budget_, external);
    }
    return FindBlockage(*view.task, view.bounds, hoped ? *hoped : view.bounds, external);
  }

  // None where the last link only repeats an earlier one.
  static std::span<const Var> VariablesOfCause(const View& view, const Blockage& blockage) {
    const Blockage::Link& last = blockage.chain.back();
    if (blockage.kind == v1::OBSTACLE_KIND_CYCLE || !last.writes.empty()) return {};
    return view.model().formulas.variables(view.task->conditions[last.fact]);
  }

  // `out` comes with one link, the goal as it was written. That stays if no words are left of it.
  void Write(const View& view, const Blockage& blockage, v1::Obstacle& out) const {
    out.set_kind(blockage.kind);
    if (view.task->conditions[blockage.chain[0].fact] == Formulas::kFalse) return;
    out.clear_chain();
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

  // Names an excluded call that would help with the last link. False if there is none.
  bool RemarkOnAMissingCall(const View& view, const Blockage::Link& last) {
    const Model& model = view.model();
    const FormulaId condition = view.task->conditions[last.fact];
    const auto helps = [&](const Effect& effect) {
      return std::ranges::binary_search(model.formulas.variables(condition),
                                        model.writes[effect.write].variable) &&
             model.Helps(effect.write, condition);
    };
    const Request request(*view.compiled, state_, view.values, query_);
    for (const CallId id : request.excluded) {
      if (std::ranges::none_of(model.effects[id], helps)) continue;
      const Call& call = model.calls[id];
      const bool is_suspended = absl::c_linear_search(query_.suspended, call.action);
      remark_ =
          Quoted(world_.CallName(call)) + (is_suspended ? " is suspended." : " was given up.");
      return true;
    }
    return false;
  }

  // Where the last link reads what has been observed, a reader will ask why it is not observed
  // anew.
  void RemarkOnAnAnswer(const View& view, const Blockage::Link& last) {
    for (Var variable : view.model().formulas.variables(view.task->conditions[last.fact])) {
      const Slot slot = view.model().variables[variable].slot;
      if (!view.values[variable].known()) continue;
      for (const Action& action : world_.role().actions) {
        if (!absl::c_linear_search(VariablesAssigned(action.observes), slot.variable())) continue;
        remark_ = absl::StrCat(Quoted(action.name), " observes ", Quoted(world_.SlotName(slot)),
                               " only while it is unknown.");
        return;
      }
    }
  }

  void WriteCall(const Call& call, v1::Need& out) const {
    out.set_action(world_.role().actions[call.action].name);
    for (ObjectId object : call.arguments) out.add_arguments(world_.ObjectName(object));
  }

  // The last link of the chain is the call that would break it.
  void WriteInvariant(const Model& model, int invariant, v1::Obstacle& out) const {
    const GroundExpression& ground = model.ground_invariants[invariant];
    out.set_kind(v1::OBSTACLE_KIND_INVARIANT);
    out.set_invariant(world_.Describe(*ground.expression, ground.bound));
    out.mutable_chain()->rbegin()->set_condition(out.invariant());
  }

  // If there would be a plan without the invariants, names and returns the first that it breaks.
  int BlameAnInvariant(const View& view, v1::Obstacle& out) {
    if (view.model().guards.empty()) return kNone;
    Valuation values;
    const auto lawless =
        compiler_.Compile(state_, query_.goals, Detail::kUnguarded, budget_, values);
    if (!lawless.ok()) return kNone;
    Request request(**lawless, state_, values, query_);
    request.strategy = Strategy::kAuto;
    Attempt attempt(request, {goal_}, budget_);
    if (attempt.Find(budget_.left() / 2) != Outcome::kSolved) return kNone;
    const CallSequence calls = attempt.calls();
    const Model& model = view.model();
    values = view.values;
    for (CallId id : calls) {
      const Call& call = request.model().calls[id];
      const CallId guarded = view.compiled->Find(call);
      if (guarded == kNone) return kNone;
      for (const FormulaId& condition : model.preconditions[guarded]) {
        const auto guard = model.guards.find({guarded, condition});
        if (guard == model.guards.end() || model.Holds({&condition, 1}, values)) continue;
        WriteCall(call, *out.add_chain());
        WriteInvariant(model, guard->second, out);
        return guard->second;
      }
      model.Apply(guarded, values);
    }
    return kNone;
  }

  const Compiler& compiler_;
  const State& state_;
  const World& world_;
  const PlanQuery& query_;
  const int goal_;
  Budget& budget_;
  std::string remark_;
};

// What the obstacles of two objects' goals have in common, if they have the same cause.
std::string ShapeOf(const Goal& goal, const v1::Obstacle& obstacle) {
  std::string shape = absl::StrCat(goal.position, " ", obstacle.kind());
  for (const v1::Need& need : obstacle.chain()) absl::StrAppend(&shape, "\n", need.action());
  return shape;
}

}  // namespace

ObstacleExplainer::ObstacleExplainer(const Compiler& compiler, const State& state,
                                     const PlanQuery& query, std::vector<int> unreachable,
                                     const SearchLimits& limits)
    : compiler_(compiler),
      state_(state),
      query_(query),
      unreachable_(std::move(unreachable)),
      limits_(limits) {}

std::string ObstacleExplainer::Explain(int goal, Budget& budget, v1::GoalVerdict& out) {
  if (!literal_) literal_ = CompileLiterally();
  const std::vector<Goal>& goals = GoalsOf(query_, state_.world());
  const bool is_one_of_many = std::ssize(goals) > kManyGoals && !goals[goal].objects.empty();
  if (is_one_of_many && *literal_ != nullptr && !shapes_.empty()) {
    if (std::optional<std::string> remark = ExplainLikeAnother(goal, budget, out)) return *remark;
  }
  if (is_one_of_many && ++whole_looks_ > kMostWholeLooks) {
    out.mutable_obstacle()->set_kind(v1::OBSTACLE_KIND_EXHAUSTED);
    out.mutable_obstacle()->add_chain()->set_condition(
        state_.world().Describe(goals[goal].condition));
    return "";
  }
  ObstacleFinder finder(compiler_, state_, query_, goal, budget);
  finder.Explain(*literal_, out);
  if (is_one_of_many) shapes_.insert(ShapeOf(goals[goal], out.obstacle()));
  return finder.remark();
}

// A model of the goal's own calls is quick to make, but may blame what another object's call would
// mend. So it is believed only where the whole model gave an obstacle of the same shape.
std::optional<std::string> ObstacleExplainer::ExplainLikeAnother(int goal, Budget& budget,
                                                                 v1::GoalVerdict& out) {
  const CompiledRole& literal = **literal_;
  if (!own_calls_) own_calls_.emplace(literal, state_.world());
  const Goal& own = GoalsOf(query_, state_.world())[goal];
  const PlanQuery alone = {.goals = std::make_shared<const std::vector<Goal>>(1, own),
                           .excluded = query_.excluded,
                           .suspended = query_.suspended};
  absl::StatusOr<Model> model =
      BuildModel(state_, *alone.goals, own_calls_->For({goal}, {}), {}, budget);
  if (!model.ok()) return std::nullopt;
  const auto small =
      std::make_shared<const CompiledRole>(state_.world().role(), alone.goals, *std::move(model));
  ObstacleFinder finder(compiler_, state_, alone, 0, budget);
  v1::GoalVerdict found = out;
  if (!finder.ExplainBriefly(small, found) || !shapes_.contains(ShapeOf(own, found.obstacle()))) {
    return std::nullopt;
  }
  out = std::move(found);
  return finder.remark();
}

std::shared_ptr<const CompiledRole> ObstacleExplainer::CompileLiterally() const {
  Budget budget(limits_);
  Valuation values;
  auto whole = compiler_.Compile(state_, query_.goals, Detail::kLiteral, budget, values);
  if (whole.ok() || budget.interrupted()) return whole.value_or(nullptr);

  const Role& role = state_.world().role();
  auto goals = query_.goals != nullptr
                   ? query_.goals
                   : std::shared_ptr<const std::vector<Goal>>(state_.shared_world(), &role.goals);
  std::shared_ptr<const Grounding> grounding;
  auto calls = ReachableCalls(state_, RoleIndex(role).ActionsBehind(*goals), grounding, budget);
  if (!calls.ok() || grounding == nullptr) return nullptr;
  std::vector<const Expression*> conditions;
  conditions.reserve(unreachable_.size());
  for (int goal : unreachable_) conditions.push_back(&(*goals)[goal].condition);
  const Budget::Share share(budget, kNearCallsEffort);
  std::ranges::move(FindNearCalls(*grounding, conditions, *calls, budget),
                    std::back_inserter(*calls));
  std::ranges::sort(*calls, {},
                    [](const Call& call) { return std::tie(call.action, call.arguments); });
  calls->erase(std::unique(calls->begin(), calls->end()), calls->end());
  absl::StatusOr<Model> model = BuildModel(state_, *goals, *std::move(calls), {}, budget);
  if (!model.ok()) return nullptr;
  return std::make_shared<const CompiledRole>(role, std::move(goals), *std::move(model));
}

}  // namespace surefoot::search
