// Random edits to the steps of a draft. An edit need not leave a valid plan: whoever takes the
// steps again mends it, or throws it away.

#pragma once

#include <cstdint>
#include <vector>

#include "planner/base/random.h"
#include "planner/search/local/draft.h"

namespace surefoot::search {

enum class Edit : uint8_t {
  kDelete,           // A few neighbouring steps.
  kDeleteDear,       // A step that costs much.
  kDeleteObject,     // The steps that name one object, from some point on.
  kDeleteRelated,    // The steps that change one variable, from some point on.
  kCutShort,         // All the steps from some point on.
  kShift,            // A few neighbouring steps, to any other point.
  kShiftNearby,      // One step, past a few others.
  kJoinVisit,        // A few neighbouring steps, to another visit to their place.
  kShiftVisit,       // All the steps of one visit, to between two others.
  kGather,           // The repetitions of a step, to one of them.
  kExchange,         // Two stretches of steps.
  kReplace,          // A step, with other means to one of its aims.
  kReplaceAll,       // The same, for all the repetitions of the step.
  kChangeArguments,  // A step, with another call of its action.
  kExchangeObjects,  // Two objects, in all the steps from some point on.
  kRepeat,           // A step or a few, once more.
  kInsert,           // Any operator.
  kInsertPair,       // An operator, and earlier one that supplies it.
  kSupply,           // Means to something that a step needs, earlier on.
  kDetour,           // An explicit move.
};
inline constexpr int kEditCount = static_cast<int>(Edit::kDetour) + 1;

class Editor {
 public:
  // The arguments must outlive this.
  Editor(const Task& source, const FlatTask& task, const MeansTable& means, Routes& routes,
         Random& random);

  // Replaces `steps` with those of a concluded draft, edited. They may come out the same.
  void Apply(Edit edit, const Draft& draft, FlatSteps& steps);

  // A point, up to `last`, at which the operator could be taken with little travel.
  int ChoosePoint(FlatOperatorId id, const Draft& draft, int last);
  int64_t TakeWork() { return std::exchange(work_, 0); }

 private:
  // Steps `first` up to, but not including, `end`.
  struct Stretch {
    int first = 0;
    int end = 0;
  };

  int size() const { return static_cast<int>(steps_->size()); }
  FlatOperatorId StepAt(int point) const { return (*steps_)[point]; }
  int AnyStep() { return random_.Below(size()); }
  const Call& CallOf(OperatorId op) const { return source_.model->calls[source_.calls[op]]; }
  const Call& CallOf(FlatOperatorId op) const { return CallOf(task_.operators[op].source); }
  int DearStep();
  Stretch AnyStretch();
  Stretch VisitAround(int step) const;
  bool NeedsTravel(FlatOperatorId op, int point) const;
  void Insert(int point, FlatOperatorId op) { steps_->insert(steps_->begin() + point, op); }
  void Move(Stretch stretch, int point);
  FlatOperatorId OtherMeans(FlatOperatorId op);
  FlatOperatorId MeansFor(const Condition& condition, const double* state);
  FlatOperatorId VariantLike(OperatorId source, FlatOperatorId model);
  OperatorId OtherCall(OperatorId source);

  void DeleteObject();
  void DeleteRelated();
  void JoinVisit();
  void Gather();
  void Exchange();
  void Replace(bool everywhere);
  void ExchangeObjects();
  void Repeat();
  void InsertAny(bool with_supplier);
  void Supply();
  void Detour();

  const Task& source_;
  const FlatTask& task_;
  const MeansTable& means_;
  Routes& routes_;
  Random& random_;
  std::vector<OperatorId> insertable_;
  int64_t work_ = 0;

  // For the edit at hand.
  const Draft* draft_ = nullptr;
  FlatSteps* steps_ = nullptr;
};

}  // namespace surefoot::search
