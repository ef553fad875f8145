#include "planner/search/local/editor.h"

#include <algorithm>
#include <cmath>
#include <tuple>

namespace surefoot::search {
namespace {

// The chances in this file only give the edits variety. Little depends on their exact values.

constexpr int kMostPointsTried = 8;
constexpr int kStepsCompared = 6;
// In choosing a point, a condition that fails there counts as this share of the plan's cost.
constexpr double kPriceOfUnmet = 0.2;

// kNone if the task has no such operator.
OperatorId FindOperator(const Task& task, const Call& call) {
  const auto key = [](const Call& one) { return std::tie(one.action, one.arguments); };
  const auto found = std::ranges::lower_bound(
      task.calls, key(call), std::less(), [&](CallId id) { return key(task.model->calls[id]); });
  if (found == task.calls.end() || task.model->calls[*found] != call) return kNone;
  return OperatorId(found - task.calls.begin());
}

}  // namespace

Editor::Editor(const Task& source, const FlatTask& task, const MeansTable& means, Routes& routes,
               Random& random)
    : source_(source), task_(task), means_(means), routes_(routes), random_(random) {
  for (const FlatOperator& op : task.operators) {
    if (op.is_move() || (!insertable_.empty() && insertable_.back() == op.source)) continue;
    insertable_.push_back(op.source);
  }
}

void Editor::Apply(Edit edit, const Draft& draft, FlatSteps& steps) {
  draft_ = &draft;
  steps_ = &steps;
  steps = draft.steps();
  work_ += 15 + size() / 8;
  if (steps.empty()) return InsertAny(true);
  switch (edit) {
    case Edit::kDelete: {
      const Stretch stretch = AnyStretch();
      steps.erase(steps.begin() + stretch.first, steps.begin() + stretch.end);
      return;
    }
    case Edit::kDeleteDear:
      steps.erase(steps.begin() + DearStep());
      return;
    case Edit::kDeleteObject:
      return DeleteObject();
    case Edit::kDeleteRelated:
      return DeleteRelated();
    case Edit::kCutShort:
      return steps.resize(AnyStep());
    case Edit::kShift: {
      const Stretch stretch = AnyStretch();
      return Move(stretch, random_.Below(size() + 1));
    }
    case Edit::kShiftNearby: {
      const int step = AnyStep();
      const int distance = 1 + random_.Below(4);
      return Move({step, step + 1}, random_.Chance(0.5) ? std::max(step - distance, 0)
                                                        : std::min(step + 1 + distance, size()));
    }
    case Edit::kJoinVisit:
      return JoinVisit();
    case Edit::kShiftVisit: {
      Stretch visit = VisitAround(AnyStep());
      while (visit.end < size() && random_.Chance(0.35)) visit.end = VisitAround(visit.end).end;
      const Stretch other = VisitAround(AnyStep());
      return Move(visit, random_.Chance(0.5) ? other.first : other.end);
    }
    case Edit::kGather:
      return Gather();
    case Edit::kExchange:
      return Exchange();
    case Edit::kReplace:
      return Replace(false);
    case Edit::kReplaceAll:
      return Replace(true);
    case Edit::kChangeArguments: {
      FlatOperatorId& step = steps[AnyStep()];
      step = VariantLike(OtherCall(task_.operators[step].source), step);
      return;
    }
    case Edit::kExchangeObjects:
      return ExchangeObjects();
    case Edit::kRepeat:
      return Repeat();
    case Edit::kInsert:
      return InsertAny(false);
    case Edit::kInsertPair:
      return InsertAny(true);
    case Edit::kSupply:
      return Supply();
    case Edit::kDetour:
      return Detour();
  }
}

Editor::Stretch Editor::AnyStretch() {
  const int first = AnyStep();
  int end = first + 1;
  while (end < size() && random_.Chance(StepAt(end) == StepAt(end - 1) ? 0.7 : 0.5)) ++end;
  return {first, end};
}

bool Editor::NeedsTravel(FlatOperatorId op, int point) const {
  const double* state = draft_->StateAfter(point);
  return std::ranges::any_of(task_.operators[op].positions, [&](const Position& position) {
    return state[position.variable] != position.place;
  });
}

// The neighbouring steps between which there is no travel.
Editor::Stretch Editor::VisitAround(int step) const {
  Stretch visit = {step, step + 1};
  while (visit.first > 0 && !NeedsTravel(StepAt(visit.first), visit.first)) --visit.first;
  while (visit.end < size() && !NeedsTravel(StepAt(visit.end), visit.end)) ++visit.end;
  return visit;
}

void Editor::Move(Stretch stretch, int point) {
  const auto at = [&](int index) { return steps_->begin() + index; };
  if (point < stretch.first) std::rotate(at(point), at(stretch.first), at(stretch.end));
  if (point > stretch.end) std::rotate(at(stretch.first), at(stretch.end), at(point));
}

int Editor::ChoosePoint(FlatOperatorId id, const Draft& draft, int last) {
  const FlatOperator& op = task_.operators[id];
  int best = 0;
  double least = HUGE_VAL;
  const int samples = 1 + random_.Below(kMostPointsTried);
  for (int sample = 0; sample < samples; ++sample) {
    const int point = random_.Below(last + 1);
    const double* state = draft.StateAfter(point);
    double detour = draft.DetourFor(op, point);
    for (const Condition& condition : op.conditions) {
      if (!task_.quantities.Holds(condition, state)) detour += kPriceOfUnmet * draft.ScoreSoFar();
    }
    work_ += 8 + op.work;
    if (sample > 0 && !(detour < least)) continue;
    best = point;
    least = detour;
    if (detour <= 0) break;
  }
  return best;
}

// The dearest of a few steps, travel included.
int Editor::DearStep() {
  const auto cost_of = [&](int step) {
    return draft_->ScoreAfter(step + 1) - draft_->ScoreAfter(step);
  };
  int dearest = AnyStep();
  for (int sample = 0; sample < kStepsCompared; ++sample) {
    if (const int step = AnyStep(); cost_of(step) > cost_of(dearest)) dearest = step;
  }
  return dearest;
}

void Editor::DeleteObject() {
  const int step = AnyStep();
  const Arguments& arguments = CallOf(StepAt(step)).arguments;
  if (arguments.empty()) return;
  const ObjectId object = random_.Pick(arguments);
  const auto names_it = [&](FlatOperatorId op) {
    return std::ranges::count(CallOf(op).arguments, object) > 0;
  };
  const auto first = steps_->begin() + (random_.Chance(0.5) ? step : 0);
  steps_->erase(std::remove_if(first, steps_->end(), names_it), steps_->end());
  work_ += 2 * size();
}

void Editor::DeleteRelated() {
  const int step = AnyStep();
  const FlatOperator& op = task_.operators[StepAt(step)];
  if (op.effects.empty()) return;
  const Quantity variable = random_.Pick(op.effects).variable;
  const auto first = steps_->begin() + (random_.Chance(0.5) ? step : 0);
  const auto is_related = [&](FlatOperatorId id) { return task_.operators[id].Assigns(variable); };
  steps_->erase(std::remove_if(first, steps_->end(), is_related), steps_->end());
  work_ += 2 * size();
}

void Editor::JoinVisit() {
  Stretch stretch = AnyStretch();
  const Stretch visit = VisitAround(stretch.first);
  stretch.end = std::min(stretch.end, visit.end);
  if (random_.Chance(0.3)) stretch = visit;
  for (int sample = 0; sample < 16; ++sample) {
    const int point = random_.Below(size() + 1);
    work_ += 3;
    if ((point < visit.first || point > visit.end) && !NeedsTravel(StepAt(stretch.first), point)) {
      return Move(stretch, point);
    }
  }
}

void Editor::Gather() {
  const auto anchor = steps_->begin() + AnyStep();
  const FlatOperatorId op = *anchor;
  if (random_.Chance(0.7)) {
    const auto freed = std::remove(steps_->rbegin(), std::make_reverse_iterator(anchor), op);
    std::fill(freed, std::make_reverse_iterator(anchor), op);
  } else {
    std::fill(std::remove(steps_->begin(), anchor, op), anchor, op);
  }
}

void Editor::Exchange() {
  const bool visits = !task_.movers.empty() && random_.Chance(0.5);
  Stretch early = visits ? VisitAround(AnyStep()) : AnyStretch();
  Stretch late = visits ? VisitAround(AnyStep()) : AnyStretch();
  if (late.first < early.first) std::swap(early, late);
  if (late.first < early.end) return;
  const int late_length = late.end - late.first;
  Move(late, early.first);
  Move({early.first + late_length, early.end + late_length}, late.end);
}

// The same operator if there is no other.
FlatOperatorId Editor::OtherMeans(FlatOperatorId op) {
  const std::span<const Gain> gains = means_.GainsOf(op);
  for (int sample = 0; sample < 4 && !gains.empty(); ++sample) {
    const Means& other = random_.Pick(means_.MeansTo(random_.Pick(gains).aim));
    if (other.op != op && other.gain > 0) return other.op;
  }
  return op;
}

void Editor::Replace(bool everywhere) {
  const int step = AnyStep();
  const FlatOperatorId old = StepAt(step);
  const FlatOperatorId other = OtherMeans(old);
  if (other == old) return;
  if (everywhere)
    return std::replace(steps_->begin() + (random_.Chance(0.5) ? step : 0), steps_->end(), old,
                        other);
  if (!NeedsTravel(other, step + 1) || random_.Chance(0.3)) {
    (*steps_)[step] = other;
    return;
  }
  const int point = ChoosePoint(other, *draft_, size());
  Insert(point, other);
  steps_->erase(steps_->begin() + step + (point <= step ? 1 : 0));
}

// Any call of the same action.
OperatorId Editor::OtherCall(OperatorId source) {
  const auto action_of = [&](CallId call) { return source_.model->calls[call].action; };
  const auto calls =
      std::ranges::equal_range(source_.calls, action_of(source_.calls[source]), {}, action_of);
  work_ += 15;
  return OperatorId(&random_.Pick(calls) - source_.calls.data());
}

// A variant of `source`: at the positions of `model` if possible. `model` itself if there is none.
FlatOperatorId Editor::VariantLike(OperatorId source, FlatOperatorId model) {
  const auto [first, end] = task_.VariantsOf(source);
  if (first == end) return model;
  for (FlatOperatorId id = first; id < end && source != task_.operators[model].source; ++id) {
    if (task_.operators[id].positions == task_.operators[model].positions) return id;
  }
  return FlatOperatorId(first + random_.Below(end - first));
}

void Editor::ExchangeObjects() {
  const int step = AnyStep();
  const OperatorId chosen = task_.operators[StepAt(step)].source;
  if (CallOf(chosen).arguments.empty()) return;
  const int parameter = random_.Below(std::ssize(CallOf(chosen).arguments));
  const ObjectId one = CallOf(chosen).arguments[parameter];
  const ObjectId other = CallOf(OtherCall(chosen)).arguments[parameter];
  if (one == other) return;
  Stretch stretch = {random_.Chance(0.5) ? step : 0, size()};
  if (stretch.first == step && random_.Chance(0.5))
    stretch.end = std::min(size(), step + 2 + random_.Below(6));
  for (FlatOperatorId& op :
       std::span(*steps_).subspan(stretch.first, stretch.end - stretch.first)) {
    const Call& call = CallOf(op);
    work_ += 2;
    const auto is_either = [&](ObjectId object) { return object == one || object == other; };
    if (std::ranges::none_of(call.arguments, is_either)) continue;
    Call changed = call;
    for (ObjectId& object : changed.arguments) {
      if (is_either(object)) object = object == one ? other : one;
    }
    const OperatorId found = FindOperator(source_, changed);
    if (found != kNone) op = VariantLike(found, op);
    work_ += 30;
  }
}

void Editor::Repeat() {
  const Stretch stretch = AnyStretch();
  const FlatSteps& original = draft_->steps();
  const int point =
      random_.Chance(0.5) ? stretch.end : ChoosePoint(StepAt(stretch.first), *draft_, size());
  steps_->insert(steps_->begin() + point, original.begin() + stretch.first,
                 original.begin() + stretch.end);
}

// Means to push the condition's quantity away from the nearer of its bounds, or kNone.
FlatOperatorId Editor::MeansFor(const Condition& condition, const double* state) {
  const std::span<const Conjunction> alternatives =
      task_.quantities.Alternatives(condition.quantity);
  if (!alternatives.empty()) return MeansFor(random_.Pick(random_.Pick(alternatives)), state);
  const double value = task_.quantities.Value(condition.quantity, state);
  const bool wants_more = value - condition.low < condition.high - value;
  Aim chosen;
  int count = 0;
  means_.ForEachAim(condition, wants_more ? -HUGE_VAL : HUGE_VAL, state, [&](Aim aim, double) {
    if (!means_.MeansTo(aim).empty() && random_.Below(++count) == 0) chosen = aim;
  });
  work_ += 10 + 2 * count;
  return chosen == kNone ? FlatOperatorId() : random_.Pick(means_.MeansTo(chosen)).op;
}

void Editor::InsertAny(bool with_supplier) {
  if (insertable_.empty()) return;
  const auto [first, end] = task_.VariantsOf(random_.Pick(insertable_));
  const FlatOperatorId id(first + random_.Below(end - first));
  const int point = ChoosePoint(id, *draft_, size());
  Insert(point, id);
  if (!with_supplier) return;
  for (const Condition& condition : task_.operators[id].conditions) {
    const double* state = draft_->StateAfter(point);
    if (task_.quantities.Holds(condition, state)) continue;
    const FlatOperatorId supplier = MeansFor(condition, state);
    if (supplier != kNone) return Insert(ChoosePoint(supplier, *draft_, point), supplier);
  }
}

// Aims at a flaw if there is one.
void Editor::Supply() {
  int step = random_.Below(size() + 1);
  const Conjunction& conditions =
      (step < size() ? task_.operators[StepAt(step)] : task_.goal).conditions;
  const Condition* condition = conditions.empty() ? nullptr : &random_.Pick(conditions);
  if (!draft_->flaws().empty()) {
    const Flaw& flaw = random_.Chance(0.5) ? draft_->flaws()[0] : random_.Pick(draft_->flaws());
    step = flaw.step;
    condition = flaw.condition;
  }
  if (condition == nullptr) return;
  const FlatOperatorId supplier = MeansFor(*condition, draft_->StateAfter(step));
  if (supplier != kNone) Insert(ChoosePoint(supplier, *draft_, step), supplier);
}

void Editor::Detour() {
  if (task_.movers.empty()) return;
  int point = random_.Below(size() + 1);
  if (point < size() && random_.Chance(0.8)) point = VisitAround(point).first;
  Quantity variable = random_.Pick(task_.movers).variable;
  const auto& next = (point < size() ? task_.operators[StepAt(point)] : task_.goal).positions;
  Position position = {variable, draft_->StateAfter(point)[variable]};
  if (!next.empty() && random_.Chance(0.8)) {
    // It leaves the usual route to the next step somewhere along the way.
    const Position& target = random_.Pick(next);
    position = {target.variable, draft_->StateAfter(point)[target.variable]};
    while (random_.Chance(0.4)) {
      const FlatOperatorId move = routes_.Usual(position.place, target).first_move;
      if (move == kNone || task_.operators[move].destination == target.place) break;
      position.place = task_.operators[move].destination;
    }
  }
  const std::span<const FlatOperatorId> moves = routes_.MovesFrom(position);
  if (!moves.empty()) Insert(point, random_.Pick(moves));
}

}  // namespace surefoot::search
