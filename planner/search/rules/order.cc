#include "planner/search/rules/order.h"

#include <algorithm>
#include <functional>
#include <tuple>

namespace surefoot::search {

Ties::Ties(const Model& model, std::span<const CallId> calls) : starts_(calls.size() + 1) {
  // Going backward: the next step that assigns each variable, and those that read it until then.
  struct Users {
    int writer = kNone;
    int reader = kNone;  // The head of a list in `readers`.
  };
  struct Reader {
    int step;
    int next;
  };
  absl::InlinedVector<Users, 32> users(model.variables.size());
  absl::InlinedVector<Reader, 48> readers;
  for (int step = std::ssize(calls) - 1; step >= 0; --step) {
    for (Var variable : model.assigns[calls[step]]) {
      Users& use = users[variable];
      for (int at = use.reader; at != kNone; at = readers[at].next) {
        ties_.push_back({readers[at].step, true});
      }
      if (use.writer != kNone) ties_.push_back({use.writer, false});
      use = {step, kNone};
    }
    model.ForEachRead(calls[step], [&](Var variable) {
      Users& use = users[variable];
      if (use.writer != kNone && use.writer != step) ties_.push_back({use.writer, false});
      readers.push_back({step, use.reader});
      use.reader = std::ssize(readers) - 1;
    });
    starts_[step] = std::ssize(ties_);
  }
}

void OrderSteps(const Model& model, std::span<const GoalVerdict> goals, CallSequence& calls) {
  if (calls.size() < 2) return;
  const int unranked = std::ssize(goals);
  absl::InlinedVector<int, 32> best_reader(model.variables.size(), unranked);
  for (int rank = unranked - 1; rank >= 0; --rank) {
    if (goals[rank].verdict != Verdict::kPlanned) continue;
    for (Var variable : model.goal_reads[goals[rank].goal]) best_reader[variable] = rank;
  }

  struct Step {
    CallId call;
    int rank;
    int waiting;  // For this many ties.
  };
  const Ties ties(model, calls);
  absl::InlinedVector<Step, 16> steps(calls.size());
  for (int step = std::ssize(calls) - 1; step >= 0; --step) {
    int rank = unranked;
    for (Var variable : model.assigns[calls[step]]) rank = std::min(rank, best_reader[variable]);
    for (const Ties::Tie& tie : ties.From(step)) {
      rank = std::min(rank, steps[tie.later].rank);
      ++steps[tie.later].waiting;
    }
    steps[step] = {calls[step], rank, 0};
  }

  const auto after = [&](int a, int b) {
    return std::tie(steps[a].rank, steps[a].call, a) > std::tie(steps[b].rank, steps[b].call, b);
  };
  absl::InlinedVector<int, 16> ready;
  const auto release = [&](int step) {
    if (steps[step].waiting > 0) return;
    ready.push_back(step);
    std::push_heap(ready.begin(), ready.end(), after);
  };
  for (int step = 0; step < std::ssize(steps); ++step) release(step);
  for (CallId& call : calls) {
    std::pop_heap(ready.begin(), ready.end(), after);
    const int step = ready.back();
    ready.pop_back();
    call = steps[step].call;
    for (const Ties::Tie& tie : ties.From(step)) {
      --steps[tie.later].waiting;
      release(tie.later);
    }
  }
}

}  // namespace surefoot::search
