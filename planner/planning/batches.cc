#include "planner/planning/batches.h"

#include <algorithm>
#include <memory>
#include <utility>

#include "planner/compile/model/build_model.h"
#include "planner/semantics/evaluate.h"

namespace surefoot::search {
namespace {

// Each try adds to the batch the protected goals that the last one broke.
constexpr int kMostTries = 3;
// Tidying ends after so many turns in a row that save nothing.
constexpr int kPatientTurns = 2;
constexpr int64_t kBatchTidyingPerStep = 2'500;
constexpr int64_t kMostBatchTidying = 150'000;
// After so many batches in a row in which it saved nothing, only one in several is tidied.
constexpr int kPatientBatches = 4;
constexpr int kSampledBatches = 8;

}  // namespace

Batches::Batches(const Request& request, Ambition ambition, Budget& budget)
    : request_(request),
      model_(request.model()),
      ambition_(ambition),
      budget_(budget),
      own_calls_(request.compiled, request.state.world()),
      index_(request.state.world().role()),
      goals_reading_(model_.goal_reads.Inverted<int>(std::ssize(model_.variables))),
      is_protected_(request.compiled.goals().size()),
      start_(request.state),
      end_(request.state) {
  for (const CallId call : request.taken) Take(call, start_);
  end_ = start_;
}

std::optional<CallSequence> Batches::Extend(const Plan& plan, const GoalSet& goals, Calls calls) {
  GoalSet sought;
  for (const int goal : goals) {
    if (!model_.Holds(model_.goals[goal], plan.end)) sought.push_back(goal);
  }
  if (sought.empty()) return CallSequence();
  CatchUp(plan.calls);
  for (int tries = 0; tries < kMostTries; ++tries) {
    std::optional<CallSequence> found =
        calls == Calls::kOwn ? SearchOwnCalls(sought, plan.banned) : SearchAllCalls(sought, plan);
    if (!found) break;
    const GoalSet broken = BrokenBy(*found, goals);
    if (broken.empty()) return found;
    sought.insert(sought.end(), broken.begin(), broken.end());
  }
  return std::nullopt;
}

// The plan has mostly just grown since the last time.
void Batches::CatchUp(const CallSequence& calls) {
  if (calls.size() < taken_.size() || !std::equal(taken_.begin(), taken_.end(), calls.begin())) {
    taken_.clear();
    end_ = start_;
  }
  for (const CallId call : std::span(calls).subspan(taken_.size())) {
    Take(call, end_);
    taken_.push_back(call);
  }
}

void Batches::Take(CallId call, State& state) const {
  state.Apply(OutcomeOf(model_.calls[call], state, Predict(model_.calls[call], state)));
}

std::optional<CallSequence> Batches::SearchOwnCalls(const GoalSet& goals,
                                                    std::span<const CallId> banned) {
  auto own_goals = std::make_shared<std::vector<Goal>>();
  GoalSet all;
  for (const int goal : goals) {
    all.push_back(static_cast<int>(own_goals->size()));
    own_goals->push_back(request_.compiled.goals()[goal]);
  }
  absl::StatusOr<Model> model =
      BuildModel(end_, *own_goals, own_calls_.For(goals, banned), {.statics = &index_}, budget_);
  if (!model.ok()) return std::nullopt;
  const CompiledRole compiled(end_.world().role(), std::move(own_goals), *std::move(model));
  Valuation values;
  compiled.model().Read(end_, values);
  const Request request(compiled, end_, values, {.strategy = request_.strategy});
  Attempt attempt(request, std::move(all), budget_);
  if (attempt.Find(budget_.left()) != Outcome::kSolved) return std::nullopt;
  Tidy(attempt);
  CallSequence calls = attempt.calls();
  for (CallId& call : calls) call = request_.compiled.Find(compiled.model().calls[call]);
  return calls;
}

std::optional<CallSequence> Batches::SearchAllCalls(const GoalSet& goals, const Plan& plan) {
  Attempt attempt(request_, goals, plan.end, plan.banned, budget_);
  if (attempt.Find(budget_.left()) != Outcome::kSolved) return std::nullopt;
  Tidy(attempt);
  return attempt.calls();
}

// The whole plan will be too long for local search to get far with, so this is the time for it.
void Batches::Tidy(Attempt& attempt) {
  ++batches_since_saving_;
  if (batches_since_saving_ > kPatientBatches && batches_since_saving_ % kSampledBatches != 0)
    return;
  // Where one trip serves all, A* soon has the cheapest plan, which annealing only nears.
  const double first_cost = attempt.cost();
  attempt.Improve(std::min(ambition_, Ambition::kWhileItPays),
                  kBatchTidyingPerStep * std::ssize(attempt.calls()));
  if (attempt.cost() < first_cost) batches_since_saving_ = 0;
  const int64_t turn =
      std::min(kBatchTidyingPerStep * std::ssize(attempt.calls()), kMostBatchTidying);
  for (int fruitless = 0; fruitless < kPatientTurns && !attempt.optimal() && budget_.left() > 0;) {
    const double cost = attempt.cost();
    attempt.Improve(std::min(ambition_, Ambition::kTidy), turn);
    ++fruitless;
    if (attempt.cost() < cost) fruitless = batches_since_saving_ = 0;
  }
}

// Of the protected goals and those of the batch.
GoalSet Batches::BrokenBy(const CallSequence& calls, const GoalSet& batch) const {
  State state = end_;
  std::vector<Var> assigned;
  for (const CallId call : calls) {
    Take(call, state);
    assigned.insert(assigned.end(), model_.assigns[call].begin(), model_.assigns[call].end());
  }
  SortUnique(assigned);
  GoalSet broken = batch;
  for (const Var variable : assigned) {
    for (const int goal : goals_reading_[variable]) {
      if (is_protected_[goal]) broken.push_back(goal);
    }
  }
  SortUnique(broken);
  const auto holds = [&](int goal) { return Holds(request_.compiled.goals()[goal], state); };
  broken.erase(std::remove_if(broken.begin(), broken.end(), holds), broken.end());
  return broken;
}

}  // namespace surefoot::search
