// Takes the steps of an edited plan again, and mends what the edit has broken.

#pragma once

#include <cstdint>

#include "planner/search/local/means_ends.h"
#include "planner/search/local/needless_steps.h"
#include "planner/search/local/supplier.h"

namespace surefoot::search {

// What is done about a step that no longer applies, and about a goal that is then missed.
enum class Mending : uint8_t {
  kWait,           // The step is taken as soon as it applies again, if ever.
  kWaitAndFinish,  // The same, and means-ends analysis reaches the goal.
  kMeansEnds,      // Means-ends analysis gets what each lacks, then and there.
  kSupplyEarlier,  // What each lacks is got wherever in the plan that is cheapest.
};
inline constexpr int kMendingCount = static_cast<int>(Mending::kSupplyEarlier) + 1;

class Mender {
 public:
  // The arguments must outlive this.
  Mender(const FlatTask& task, const MeansTable& means, Prices& prices, MeansEnds& means_ends,
         Random& random);

  // Makes `draft` a concluded draft of `steps`, which are those of `original`, edited. Returns
  // whether its score is at most `limit`. It gives up early on one that seems to pass that.
  bool Retake(const Draft& original, const FlatSteps& steps, Mending mending, double limit,
              Draft& draft);
  // Leaves the needless steps out of a concluded draft.
  void Prune(Draft& draft);

  int64_t TakeWork();

 private:
  bool TakePending();
  bool HasRejoinedAtALoss();
  FlatOperatorId FromHere(FlatOperatorId id) const;
  void TakeWaiting();
  bool Mend(FlatOperatorId op);
  bool SupplyEarlier(FlatOperatorId op);
  bool Finish();

  const FlatTask& task_;
  MeansEnds& means_ends_;
  Random& random_;
  NeedlessSteps needless_;
  Supplier supplier_;
  FlatSteps unpruned_;
  FlatSteps pruned_;
  int64_t work_ = 0;

  // For the edit at hand.
  const Draft* original_ = nullptr;
  Draft* draft_ = nullptr;
  Mending mending_ = Mending::kWait;
  double limit_ = 0;
  bool in_batches_ = true;
  FlatSteps pending_;  // The next step is last.
  FlatSteps waiting_;
  int unedited_tail_ = 0;  // This many steps at the end are the original's.
  int comparisons_left_ = 0;
  int mends_left_ = 0;
};

}  // namespace surefoot::search
